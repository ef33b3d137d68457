//! Objectives that add up a cost for each part: the isoperimetric ratio, the normalised cut and
//! modularity.

mod level;
mod scheme;
mod tally;

pub use level::Level;
pub use scheme::improve_by_cycle;
pub use tally::{Cost, Isoperimetric, Tally};
