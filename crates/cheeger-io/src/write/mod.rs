//! The one way out: results and graphs, in files that appear whole or not at all.

mod fields;
mod graph;
mod sink;
mod values;

pub(crate) use fields::needs_guard;
pub use graph::write_graph;
pub use sink::{INTERRUPT, Interrupt, check_output, write_whole};
pub use values::{Values, write_values};
