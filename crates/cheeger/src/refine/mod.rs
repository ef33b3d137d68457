//! Multilevel local search on objectives that add up a cost for each part: the isoperimetric
//! ratio, the normalised cut and modularity.

mod communities;
mod cycle;
mod tally;

pub use communities::communities;
pub use cycle::{Level, Pyramid};
pub use tally::{Cost, Tally};
