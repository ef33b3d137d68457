//! One step down the hierarchy: which vertices merge.

use std::collections::HashMap;

use super::aggregate::aggregate;
use super::level::Level;
use super::plan::Plan;
use super::propagate::propagate;
use crate::parallel;

/// What a clustering must respect. Sizes are shares of the total weight.
pub struct Rules<'a> {
    pub level: &'a Level<'a>,
    /// Only vertices with equal keys may merge. Empty if any may.
    pub keys: &'a [u32],
    /// The size of the largest cluster that the coarsest graph should have.
    pub cap: f32,
    /// The mean size of a vertex.
    pub mean: f32,
    /// Empty if all are the mean.
    sizes: Vec<f32>,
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

/// The cluster of each vertex and the number of clusters, on the way to a graph of about
/// `goal` vertices. `None` if merging has come to an end, or if a rank's rows need more than
/// aggregation.
pub fn clusters(
    level: &Level,
    keys: &[u32],
    goal: usize,
    cap: f64,
    plan: &Plan,
    seed: u64,
) -> Option<(Vec<u32>, usize)> {
    let n = level.len();
    if 2 * n < 3 * goal {
        return None;
    }
    let mean = 1.0 / level.graph.total_vertices() as f32;
    // Weightless vertices get a little size, or they would merge without end.
    let sizes = level.graph.vertex_weights().map_or(Vec::new(), |_| {
        parallel::tabulate(n, |v| (level.share(v) as f32).max(0.02 * mean))
    });
    let rules = Rules { level, keys, cap: cap as f32, mean, sizes };
    let shrinks = |(_, count): &(Vec<u32>, usize), percent| 100 * count <= percent * n;
    if !plan.irregular {
        let members = if level.graph.csr().2.is_none() { plan.first_members } else { plan.members };
        let grown = aggregate(&rules, members.min(n.div_ceil(goal)), seed);
        if shrinks(&grown, 75) {
            return Some(grown);
        }
    }
    if level.graph.halo().is_some() {
        return None;
    }
    let cap = rules.cap.min(mean * plan.growth);
    Some(propagate(&rules, cap, plan.propagation_rounds, !plan.connected, seed))
        .filter(|found| shrinks(found, 90))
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
