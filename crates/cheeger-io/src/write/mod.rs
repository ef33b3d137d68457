//! The one way out: results and graphs, in files that appear whole or not at all.

pub mod colour;
mod columnar;
mod decomposition;
mod fields;
mod geometry;
mod gmsh;
mod graph;
mod listing;
mod network;
mod picture;
mod results;
mod sink;
mod split;
mod values;
mod vtu;

pub use decomposition::Decomposition;
pub(crate) use fields::Line;
pub use graph::{write_graph, write_stiffness};
pub use results::{
    check_plain_output, check_values_output, write_points, write_shards, write_values,
};
pub use sink::{INTERRUPT, Interrupt, check_output, write_whole};
pub use values::Values;
