//! Finds the cuts and groups in a graph, and says how good the answer is.
//!
//! Build a [`Graph`], then make one call per job. Each job takes an options struct whose
//! defaults need no tuning, and returns its answer with the evidence for it.
//!
//! Jobs run on the current [rayon] pool. One seed gives one output at any thread count.

mod block;
pub mod construct;
mod eigen;
mod error;
pub mod generate;
pub mod graph;
mod laplacian;
mod measure;
mod monitor;
mod parallel;
pub mod partition;
mod points;
mod random;
mod search;
mod spectrum;

pub use block::Block;
pub use error::{Error, Result};
pub use graph::Graph;
pub use laplacian::Laplacian;
pub use monitor::{Monitor, Progress};
pub use points::{Coordinates, Points};
pub use spectrum::{Spectrum, SpectrumOptions, spectrum};

/// Stands for "no vertex" or "no label" in a vector of indices.
pub const NONE: u32 = u32::MAX;

pub(crate) fn tune(name: &str, default: f64) -> f64 {
    std::env::var(name).map_or(default, |v| v.parse().unwrap())
}
