//! The ways to group the vertices of a graph. Each gives a group for every vertex, and their
//! number.

mod aggregate;
mod communities;
mod grow;
mod propagate;

use std::collections::HashMap;

pub use aggregate::aggregate;
pub use communities::{communities, gather_communities};
pub use grow::grow;
pub use propagate::{propagate, propagate_on_ranks};

use crate::Graph;

/// What a clustering must respect. Sizes are shares of the total weight.
pub struct Rules<'a> {
    pub graph: &'a Graph,
    /// Only vertices with equal keys may merge. Empty if any may.
    pub keys: &'a [u32],
    /// The size of the largest cluster that the coarsest graph should have.
    pub cap: f32,
    /// The mean size of a vertex.
    pub mean: f32,
    /// Empty if all are the mean.
    pub sizes: Vec<f32>,
}

impl Rules<'_> {
    #[inline(always)]
    pub fn size(&self, vertex: usize) -> f32 {
        self.sizes.get(vertex).copied().unwrap_or(self.mean)
    }

    #[inline(always)]
    pub fn key(&self, vertex: usize) -> u32 {
        self.keys.get(vertex).copied().unwrap_or(0)
    }
}

/// Labels that agree exactly where both `first` and `second` do. An empty list agrees everywhere.
pub fn overlay(first: &[u32], second: &[u32]) -> Vec<u32> {
    if first.is_empty() || second.is_empty() {
        return [first, second].concat();
    }
    let (mut numbers, mut last) = (HashMap::new(), None);
    let number = |pair| match last {
        Some((known, number)) if known == pair => number,
        _ => {
            let next = numbers.len() as u32;
            last.insert((pair, *numbers.entry(pair).or_insert(next))).1
        }
    };
    first.iter().zip(second).map(number).collect()
}
