//! Finds the cuts and groups in a graph, and says how good the answer is.
//!
//! Build a [`Graph`], then make one call per job. Each job takes an options struct whose
//! defaults need no tuning, and returns its answer with the evidence for it.
//!
//! Jobs run on the current [rayon] pool. One seed gives one output at any thread count.

mod bisect;
mod block;
pub mod cluster;
mod comm;
mod community;
pub mod construct;
pub mod dirichlet;
pub mod distributed;
mod eigen;
mod error;
mod floor;
pub mod generate;
pub mod graph;
mod laplacian;
pub mod layout;
mod measure;
mod memory;
mod monitor;
mod multilevel;
mod neighbors;
pub mod order;
mod parallel;
pub mod partition;
mod points;
mod random;
mod score;
mod search;
mod spectrum;
mod tuning;

pub use bisect::{
    BisectOptions, Bisection, Bounds, Community, Rounding, around, bisect, sweep_profile,
};
pub use block::Block;
pub use cluster::{ClusterOptions, Clustering, Method, cluster};
pub use eigen::SolverPlan;
pub use error::{Error, Range, Result};
pub use floor::Floor;
pub use graph::{Boundary, Graph, Hypergraph, NetCut};
pub use laplacian::Laplacian;
pub use measure::{Agreement, match_labels};
pub use monitor::{Monitor, Progress};
pub use multilevel::{LevelSize, PhaseSeconds, Trace};
pub use neighbors::{Extension, Metric, NeighborGraph, NeighborOptions};
pub use points::{Coordinates, Points};
pub use score::{NetScore, Score, ScoreBounds, ScoreOptions, score, score_hypergraph};
pub use spectrum::{Spectrum, SpectrumOptions, spectrum};
pub use tuning::Tuning;

/// Stands for "no vertex" or "no label" in a vector of indices.
pub const NONE: u32 = u32::MAX;
