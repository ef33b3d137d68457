//! Vertex separators: two sides, labelled 0 and 1, with no edge between them.
//!
//! A level is a graph with one weight for each vertex, or none. Its edge weights only guide the
//! coarsening. The separator itself is refined on every level, by `moves`, and on the finest by
//! a minimum vertex cut in a `band` round it.

mod band;
mod moves;
mod scheme;
mod sides;

pub use scheme::{Plan, refine, separate};
pub use sides::{Goal, SEPARATOR, side_weights, total_weight};
