//! Two parts, as one thread sees them while other threads work on other pairs.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::detour::has_detours;
use crate::Graph;
use crate::multilevel::balanced::{Level, Limits, Loads};
use crate::search::{OUTSIDE, Sides};

/// Two parts with their own copy of their weights and limits.
///
/// Other threads only move vertices among other parts, which are all [`OUTSIDE`] here, so what
/// happens to a pair does not depend on timing.
pub struct Pair<'a> {
    pub level: &'a Level<'a>,
    pub graph: &'a Graph,
    pub parts: [u32; 2],
    pub counts: [u32; 2],
    scales: &'a Limits,
    labels: &'a [AtomicU32],
    /// The weights of both sides, then their limits.
    values: Vec<f64>,
    /// How much excess on side 1 counts for, beside that on side 0.
    pub stiffness: f64,
    /// Whether moves must keep both parts connected.
    pub connected: bool,
}

impl<'a> Pair<'a> {
    pub fn new(loads: &Loads<'a>, labels: &'a [AtomicU32], parts: [u32; 2]) -> Self {
        let mut values: Vec<f64> = Vec::with_capacity(4 * loads.limits.width());
        for source in [&loads.weights, &loads.limits.limits] {
            parts.iter().for_each(|&part| values.extend(&source[loads.limits.of(part)]));
        }
        // Between two parts, the floor of one is a limit on the other.
        let (width, floors) = (loads.limits.width(), &loads.limits.floors);
        for (side, c) in [0, 1].into_iter().flat_map(|side| (0..width).map(move |c| (side, c))) {
            let [own, other] =
                [side, 1 - side].map(|side| floors[parts[side] as usize * width + c]);
            let rest = if other > 0.0 { values[c] + values[width + c] - other } else { f64::MAX };
            let limit = &mut values[(2 + side) * width + c];
            *limit = limit.min(rest.max(own));
        }
        Self {
            level: loads.level,
            graph: &loads.level.graph,
            parts,
            counts: parts.map(|part| loads.counts[part as usize]),
            scales: loads.limits,
            labels,
            values,
            stiffness: 1.0,
            connected: false,
        }
    }

    #[inline(always)]
    pub fn weights(&self, side: usize) -> &[f64] {
        &self.values[self.scales.of(side as u32)]
    }

    #[inline(always)]
    pub fn limits(&self, side: usize) -> &[f64] {
        &self.values[self.scales.of(2 + side as u32)]
    }

    pub fn limits_mut(&mut self, side: usize) -> &mut [f64] {
        &mut self.values[self.scales.of(2 + side as u32)]
    }

    /// The excess that `side` would have with these weights.
    #[inline(always)]
    pub fn excess_with(&self, side: usize, weights: &[f64]) -> f64 {
        self.scales.excess(weights, self.limits(side))
    }

    fn keeps_connected(&self, vertex: usize, side: usize) -> bool {
        self.graph.neighbors(vertex).iter().any(|&u| self.side(u as usize) == 1 - side)
            && has_detours(self.graph, vertex, |u| self.side(u) == side)
    }
}

impl Sides for Pair<'_> {
    #[inline(always)]
    fn side(&self, vertex: usize) -> usize {
        let label = self.labels[vertex].load(Relaxed);
        OUTSIDE - 2 * usize::from(label == self.parts[0]) - usize::from(label == self.parts[1])
    }

    #[inline(always)]
    fn bias(&self, vertex: usize, side: usize) -> Option<f64> {
        self.level.bias(vertex, self.parts[side % 2], self.parts[1 - side % 2])
    }

    #[inline(always)]
    fn excess(&self) -> [f64; 2] {
        [
            self.excess_with(0, self.weights(0)),
            self.stiffness * self.excess_with(1, self.weights(1)),
        ]
    }

    #[inline(always)]
    fn allows(&self, vertex: usize, side: usize) -> bool {
        self.counts[side] > 1 && (!self.connected || self.keeps_connected(vertex, side))
    }

    #[inline(always)]
    fn flip(&mut self, vertex: usize, side: usize) {
        let width = self.scales.width();
        for (c, weight) in self.level.weight(vertex).iter().enumerate() {
            self.values[side * width + c] -= weight;
            self.values[(1 - side) * width + c] += weight;
        }
        self.counts[side] -= 1;
        self.counts[1 - side] += 1;
        self.labels[vertex].store(self.parts[1 - side], Relaxed);
    }
}
