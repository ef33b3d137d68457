//! The partition that a named method starts from.

use super::{Method, Outcome, Start, Task, auto, seeds, spectral};
use crate::{Result, random};

/// A partition, and how it was made.
#[derive(Clone, Default)]
pub struct Beginning {
    pub labels: Vec<u32>,
    pub description: &'static str,
}

impl Beginning {
    /// The user's partition, the answer of `auto`, or what the method's paper starts from.
    pub fn of(task: &Task<'_>) -> Result<Self> {
        let (graph, k, options) = (&task.graph, task.k, task.options);
        let complete = |labels: &[u32]| seeds::complete(graph, labels.to_vec(), k, &task.known);
        let (labels, description) = if !task.init.is_empty() {
            (complete(&task.init), "the given partition")
        } else if !task.starts_alone() {
            (auto::cluster(task)?.labels, "the answer of auto")
        } else if !task.known.is_empty() {
            (complete(&task.known), "the class of the nearest known label")
        } else if matches!(options.method, Method::ReactionDiffusion | Method::Particles) {
            let rng = &mut random::stream(options.seed, 0);
            (seeds::voronoi(graph, k, rng), "Voronoi cells of random centres")
        } else {
            (spectral::search(task)?.labels, "the spectral clusters")
        };
        Ok(Self { labels, description })
    }

    /// An outcome that records this start, for a method to fill in.
    pub fn outcome(self) -> Outcome {
        Outcome { start: self, ..Outcome::default() }
    }
}

impl Task<'_> {
    /// Whether nothing may come from `auto`.
    pub fn starts_alone(&self) -> bool {
        self.options.start == Some(Start::Own)
    }

    /// Whether a method that can search many starts is given none.
    pub fn is_unguided(&self) -> bool {
        self.init.is_empty() && self.known.is_empty() && self.options.start != Some(Start::Auto)
    }
}
