//! The least balanced cut in a band around a border, by maximum flow.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::pair::Pair;
use super::plan::Plan;
use crate::graph::flow::Network;
use crate::multilevel::balanced::Band;
use crate::search::{OUTSIDE, Outcome, Sides};

/// A [`Band`] as it grows, with the place of each vertex in it.
struct Growing<'a> {
    slots: &'a [AtomicU32],
    vertices: Vec<u32>,
    /// Where side 1 starts.
    middle: usize,
}

/// Replaces the border of `pair` by a smaller or better balanced one, if the band has one.
pub fn cut_band(
    pair: &mut Pair,
    slots: &[AtomicU32],
    seeds: impl Iterator<Item = u32> + Clone,
    plan: &Plan,
) -> Outcome {
    let mut band = Growing { slots, vertices: Vec::new(), middle: 0 };
    band.grow(pair, 0, seeds.clone(), plan);
    band.middle = band.vertices.len();
    band.grow(pair, 1, seeds, plan);
    let network = band.network(pair);
    let (level, weights) = (pair.level, [pair.weights(0), pair.weights(1)]);
    let excess = |side: usize, weights: &[f64]| pair.excess_with(side, weights);
    let (moved, improved) = Band { vertices: band.vertices, middle: band.middle }.recut(
        level,
        network,
        weights,
        excess,
        &plan.watch.monitor,
    );
    moved.iter().for_each(|&v| pair.flip(v as usize, pair.side(v as usize)));
    Outcome { moved, improved }
}

impl Growing<'_> {
    #[inline(always)]
    fn node(&self, vertex: usize) -> Option<usize> {
        let slot = self.slots[vertex].load(Relaxed) as usize;
        (self.vertices.get(slot) == Some(&(vertex as u32))).then_some(slot)
    }

    /// Adds layers of one side, up to the plan's depth but well short of half the side.
    fn grow(&mut self, pair: &Pair, side: usize, seeds: impl Iterator<Item = u32>, plan: &Plan) {
        let first = self.vertices.len();
        let mut room = (f64::from(pair.counts[side]) * 0.4) as usize;
        let mut add = |band: &mut Self, vertex: usize| {
            if pair.side(vertex) == side
                && room > 0
                && band.node(vertex).is_none()
                && pair.bias(vertex, side).is_some()
            {
                band.slots[vertex].store(band.vertices.len() as u32, Relaxed);
                band.vertices.push(vertex as u32);
                room -= 1;
            }
        };
        seeds.for_each(|vertex| add(self, vertex as usize));
        // The constant lets a border of a few vertices, as on a road, look far enough.
        let most = first + (self.vertices.len() - first) * plan.band_depth + 50;
        let mut next = first;
        while next < self.vertices.len() && self.vertices.len() < most {
            for &u in pair.graph.neighbors(self.vertices[next] as usize) {
                add(self, u as usize);
            }
            next += 1;
        }
    }

    /// The band with the rest of each side as a terminal, and the value of the present cut.
    fn network(&self, pair: &Pair) -> (Network, f64) {
        let (mut edges, mut ties, mut cut) = (Vec::new(), Vec::new(), 0.0);
        for (node, &vertex) in self.vertices.iter().enumerate() {
            let side = usize::from(node >= self.middle);
            let mut tie = [0.0; 2];
            let bias = pair.bias(vertex as usize, side).unwrap_or(0.0);
            tie[side ^ usize::from(bias > 0.0)] = bias.abs();
            pair.graph.for_each_edge(vertex as usize, |u, weight| match pair.side(u) {
                OUTSIDE => {}
                other => match self.node(u) {
                    None => tie[other] += weight,
                    Some(end) if end > node => {
                        edges.push((node as u32, end as u32, weight));
                        cut += if other == side { 0.0 } else { weight };
                    }
                    Some(_) => {}
                },
            });
            cut += tie[1 - side];
            if tie != [0.0; 2] {
                ties.push((node, tie));
            }
        }
        let mut network = Network::new(self.vertices.len(), &edges);
        ties.into_iter().for_each(|(node, [source, sink])| network.tie(node, source, sink));
        (network, cut)
    }
}
