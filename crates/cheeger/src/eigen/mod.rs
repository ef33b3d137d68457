//! The one eigensolver, for `L + diag(ground)` against a mass.
//!
//! `components` splits a graph into connected problems, and `strategy` picks a method for each:
//! `iterate` runs `lobpcg` with a preconditioner, and `lanczos` works on a sparse `factor`.

mod chebyshev;
mod components;
mod converge;
mod dense;
mod factor;
mod faint;
mod hubs;
mod iterate;
mod lanczos;
mod largest;
mod lobpcg;
mod multigrid;
mod ordering;
mod plan;
mod problem;
mod ritz;
mod strategy;
mod tuning;

pub use components::{eigenpairs, eigenpairs_of, fiedler_vector};
pub use factor::{Ordered, lower_bound};
pub use faint::FAINT;
pub use largest::largest_eigenvalue;
pub use lobpcg::Preconditioner;
pub use multigrid::{Cycle, Hierarchy, Levels};
pub use ordering::fast_order;
pub use plan::SolverPlan;
pub use problem::Problem;
pub use strategy::{GATHERED_EDGES, smallest};

use crate::{Block, Monitor};

/// The residual, relative to the eigenvalue, that leaves the eigenvalue good to about six digits.
pub const DEFAULT_TOLERANCE: f64 = 1e-3;

/// What a caller wants of the solver.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The number of pairs.
    pub count: usize,
    /// The largest accepted `‖Ax − λMx‖ / λ`.
    pub tolerance: f64,
    /// A pair is also accepted, whatever its residual, once a step changes its value by less
    /// than this share. On a large mesh that comes many steps sooner.
    pub settled: f64,
    /// Whether to fail rather than return pairs that miss the tolerance. Vectors that only
    /// start another search need not meet it.
    pub strict: bool,
    pub seed: u64,
    pub monitor: &'a Monitor,
}

impl<'a> Request<'a> {
    /// Pairs that will be reported.
    pub fn exact(count: usize, seed: u64, monitor: &'a Monitor) -> Self {
        Self { count, tolerance: DEFAULT_TOLERANCE, settled: 0.0, strict: true, seed, monitor }
    }

    /// Pairs that only guide a search.
    pub fn rough(count: usize, seed: u64, monitor: &'a Monitor) -> Self {
        Self { count, tolerance: 0.05, settled: 0.0, strict: false, seed, monitor }
    }
}

/// Eigenpairs in ascending order.
#[derive(Clone, Debug, Default)]
pub struct Pairs {
    pub values: Vec<f64>,
    /// `‖Ax − λMx‖ / λ`.
    pub residuals: Vec<f64>,
    /// Orthonormal under the masses.
    pub vectors: Block,
    /// Rough vectors for the next values, if those are so close to the last that any mixture
    /// of them is nearly an eigenvector too.
    pub ties: Vec<Vec<f64>>,
    pub plan: SolverPlan,
}
