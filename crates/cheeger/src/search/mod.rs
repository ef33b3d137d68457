//! The one local-move search. What a move gains is left to an [`Objective`].

mod climb;
mod exchange;
mod greedy;
mod queue;

pub use climb::climb;
pub use exchange::{Local, OUTSIDE, Outcome, Patience, Sides, exchange};
pub use greedy::greedy;
pub use queue::{Queue, bucket};

use crate::Graph;
use crate::graph::Ties;

/// One vertex changing its part.
#[derive(Clone, Copy, Debug)]
pub struct Move {
    pub vertex: u32,
    pub from: u32,
    pub to: u32,
    /// The weight of the vertex's edges into `from`.
    pub tie_from: f64,
    /// The weight of the vertex's edges into `to`.
    pub tie_to: f64,
}

impl Move {
    /// The move that undoes this one.
    pub fn reversed(self) -> Self {
        Self { from: self.to, to: self.from, tie_from: self.tie_to, tie_to: self.tie_from, ..self }
    }
}

/// A quantity to lower, with whatever totals it keeps for each part.
pub trait Objective {
    /// How far the move would lower the objective, or `None` if it is not allowed.
    fn gain(&self, step: &Move) -> Option<f64>;

    /// Records a move that is made, or undone by its reverse.
    fn apply(&mut self, step: &Move);
}

/// The allowed move of `vertex` to a neighbouring part that gains most, with its gain.
#[inline]
pub fn best_move(
    graph: &Graph,
    labels: &[u32],
    objective: &impl Objective,
    ties: &mut Ties,
    vertex: usize,
) -> Option<(f64, Move)> {
    ties.gather(graph, labels, vertex);
    let from = labels[vertex];
    let tie_from = ties.to(from);
    let mut best: Option<(f64, Move)> = None;
    for (to, tie_to) in ties.iter().filter(|&(to, _)| to != from) {
        let step = Move { vertex: vertex as u32, from, to, tie_from, tie_to };
        if let Some(gain) = objective.gain(&step)
            && best.is_none_or(|(most, _)| gain > most)
        {
            best = Some((gain, step));
        }
    }
    best
}
