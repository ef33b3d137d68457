//! What is seen of a job's cycles from outside: progress, the deadline, levels and times.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use serde::Serialize;

use crate::tuning::{Sections, Tuning};
use crate::{Graph, Monitor};

/// How a multilevel job went about its work.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Trace {
    /// The settings that were chosen for this input. The keys may change between releases.
    #[serde(flatten)]
    pub settings: serde_json::Map<String, serde_json::Value>,
    /// The settings that depend on neither the input nor the options.
    pub tuning: Tuning,
    /// The number of cycles that ran.
    pub cycles: usize,
    /// The levels of one of them, from the finest.
    pub levels: Vec<LevelSize>,
    /// The time of each phase, summed over the cycles, of which several may run at once.
    pub seconds: PhaseSeconds,
}

impl Trace {
    pub(crate) fn tuned(mut self, sections: &[Sections]) -> Self {
        self.tuning.0.extend(sections);
        self
    }
}

/// The size of one level of a hierarchy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct LevelSize {
    /// Its vertices.
    pub vertices: usize,
    /// Its edges or nets.
    pub edges: usize,
}

impl LevelSize {
    /// The size of a graph, on all ranks.
    pub(crate) fn of(graph: &Graph) -> Self {
        let edges = graph.team().count(graph.csr().1.len()) / 2;
        Self { vertices: graph.total_vertices(), edges }
    }
}

/// The time spent in each phase of a cycle.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PhaseSeconds {
    /// Grouping vertices and contracting.
    pub coarsen: f64,
    /// The first answer on the coarsest level.
    pub start: f64,
    /// Improving it on every level.
    pub refine: f64,
}

/// A job's monitor and deadline, and the record of its cycles. Clones share that record.
#[derive(Clone)]
pub struct Watch {
    pub monitor: Monitor,
    pub deadline: Option<Instant>,
    record: Option<Arc<Mutex<Record>>>,
}

#[derive(Default)]
struct Record {
    trace: Trace,
    /// The seed of the cycle whose levels are kept: the least, whichever ends first.
    seed: Option<u64>,
}

impl Watch {
    pub fn new(monitor: &Monitor, deadline: Option<Instant>) -> Self {
        Self { monitor: monitor.clone(), deadline, record: Some(Arc::default()) }
    }

    /// The watch of cycles inside a phase of another, whose time already counts there.
    pub fn inner(&self) -> Self {
        Self { monitor: self.monitor.clone(), deadline: self.deadline, record: None }
    }

    /// Whether the time limit has passed.
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn lock(&self) -> Option<MutexGuard<'_, Record>> {
        Some(self.record.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Books a cycle, given the times at which it began and at which each phase ended.
    pub(super) fn record(&self, seed: u64, levels: Vec<LevelSize>, times: [Instant; 4]) {
        let Some(mut record) = self.lock() else { return };
        if record.seed.is_none_or(|kept| seed < kept) {
            (record.seed, record.trace.levels) = (Some(seed), levels);
        }
        let (trace, phase) = (&mut record.trace, |at: usize| times[at + 1] - times[at]);
        trace.cycles += 1;
        trace.seconds.coarsen += phase(0).as_secs_f64();
        trace.seconds.start += phase(1).as_secs_f64();
        trace.seconds.refine += phase(2).as_secs_f64();
    }

    /// The record so far, with the settings of `plan`.
    pub fn trace(&self, plan: &impl Serialize) -> Trace {
        let mut trace = self.lock().map(|record| record.trace.clone()).unwrap_or_default();
        if let Ok(serde_json::Value::Object(settings)) = serde_json::to_value(plan) {
            trace.settings = settings;
        }
        trace
    }
}
