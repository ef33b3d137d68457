//! What can be measured of a partition.

mod parts;

pub use parts::{Parts, boundaries, cut, sizes, totals};
