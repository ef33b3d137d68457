//! The record of how eigenpairs were found.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde::Serialize;

use super::tuning::TUNING;
use crate::Tuning;
use crate::multilevel::LevelSize;

/// How the eigensolver went about its work. On a graph in pieces, it tells of the largest.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SolverPlan {
    /// The method that gave the answer. The names may change between releases.
    pub strategy: &'static str,
    /// The settings that choose and steer the methods.
    pub tuning: Tuning,
    /// The levels of the multigrid hierarchy, from the finest, if there was one.
    pub levels: Vec<LevelSize>,
    /// The nonzeros of the sparse factor, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub factor_nonzeros: Option<u64>,
    /// The steps on the graph itself, each on a block of vectors.
    pub iterations: usize,
    /// Those steps for each method that was tried.
    pub steps: BTreeMap<&'static str, usize>,
    /// The time of each phase.
    pub seconds: BTreeMap<&'static str, f64>,
}

/// A plan that is being written.
pub struct Log(Mutex<SolverPlan>);

impl Default for Log {
    fn default() -> Self {
        Self(Mutex::new(SolverPlan { tuning: Tuning(vec![TUNING]), ..Default::default() }))
    }
}

impl Log {
    pub fn plan(&self) -> MutexGuard<'_, SolverPlan> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn time<T>(&self, name: &'static str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        *self.plan().seconds.entry(name).or_default() += start.elapsed().as_secs_f64();
        result
    }

    pub fn count(&self, name: &'static str, steps: usize) {
        let mut plan = self.plan();
        plan.iterations += steps;
        *plan.steps.entry(name).or_default() += steps;
    }
}
