//! Finds the cuts and groups in a graph, and says how good the answer is.
//!
//! Build a [`Graph`], then make one call per job. Each job takes an options struct whose
//! defaults need no tuning, and returns its answer with the evidence for it.
//!
//! Jobs run on the current [rayon] pool. One seed gives one output at any thread count.

pub mod construct;
mod error;
pub mod generate;
pub mod graph;
mod monitor;
mod parallel;
pub mod partition;
mod points;
mod random;
mod search;

pub use error::{Error, Result};
pub use graph::Graph;
pub use monitor::{Monitor, Progress};
pub use points::{Coordinates, Points};

/// Stands for "no vertex" or "no label" in a vector of indices.
pub const NONE: u32 = u32::MAX;
