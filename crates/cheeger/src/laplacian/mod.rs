//! The Laplacian: its vertex masses, and the one product that every solver applies.

mod lanes;
mod mass;
mod product;

pub(crate) use lanes::{Lanes, Real, with_lanes};
pub use mass::Laplacian;
pub(crate) use mass::max_degree;
pub(crate) use product::{Operator, for_each_row};
