//! The least balanced cut in a band around a border, by maximum flow.
//!
//! While the minimum cut is out of balance, the terminal of its lighter side takes more of the
//! band, and the flow continues. Reference: Hamann and Strasser, *Graph bisection with Pareto
//! optimization* (2018).

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::pair::Pair;
use super::plan::Plan;
use crate::graph::flow::{Network, Side};
use crate::search::{OUTSIDE, Outcome, Sides};

/// The vertices near a border: those of side 0 by distance from it, then those of side 1.
struct Band<'a> {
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
    let mut band = Band { slots, vertices: Vec::new(), middle: 0 };
    band.grow(pair, 0, seeds.clone(), plan);
    band.middle = band.vertices.len();
    band.grow(pair, 1, seeds, plan);
    let (mut network, cut) = band.network(pair);
    let fullness = |excess: [f64; 2]| excess[0].max(excess[1]);
    let before = fullness(pair.excess());
    let Some((flow, free_side, after)) = band.balance(pair, &mut network, cut, plan) else {
        return Outcome::default();
    };
    let improved = flow < cut * (1.0 - 1e-9);
    let mut moved = Vec::new();
    if improved || after < before {
        for (node, &vertex) in band.vertices.iter().enumerate() {
            let side = usize::from(node >= band.middle);
            if [0, 1, free_side][network.side(node) as usize] != side {
                pair.flip(vertex as usize, side);
                moved.push(vertex);
            }
        }
    }
    Outcome { moved, improved }
}

impl Band<'_> {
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

    /// Solves until a minimum cut is balanced. Returns its value, the side of the free nodes
    /// and the larger excess, or `None` once the flow is above `cut`.
    fn balance(
        &self,
        pair: &Pair,
        network: &mut Network,
        cut: f64,
        plan: &Plan,
    ) -> Option<(f64, usize, f64)> {
        let (count, width) = (self.vertices.len(), pair.weights(0).len());
        let weight = |node: usize| pair.level.weight(self.vertices[node] as usize);
        let allowed = pair.excess().map(|excess| excess.max(0.0));
        // From the far end of side 0, across the border, to the far end of side 1.
        let order = |at: usize| if at < self.middle { self.middle - 1 - at } else { at };
        let mut taken = vec![false; count];
        let mut cursors = [0; 2];
        loop {
            let flow = network.solve();
            if flow > cut * (1.0 + 1e-12) || plan.watch.monitor.check().is_err() {
                return None;
            }
            // The weights that are bound to each side, then those that are free.
            let mut sums = [pair.weights(0), pair.weights(1), &vec![0.0; width]].concat();
            for node in 0..count {
                let (old, new) = (usize::from(node >= self.middle), network.side(node) as usize);
                if old != new {
                    for (c, weight) in weight(node).iter().enumerate() {
                        sums[old * width + c] -= weight;
                        sums[new * width + c] += weight;
                    }
                }
            }
            let excess = |side: usize, with_free: bool| {
                let free = |c| if with_free { sums[2 * width + c] } else { 0.0 };
                let weights: Vec<f64> =
                    (0..width).map(|c| sums[side * width + c] + free(c)).collect();
                pair.excess_with(side, &weights) - allowed[side]
            };
            let (bound, full) = ([0, 1].map(|s| excess(s, false)), [0, 1].map(|s| excess(s, true)));
            let worst = [full[0].max(bound[1]), full[1].max(bound[0])];
            let free_side = usize::from(worst[1] < worst[0]);
            if worst[free_side] <= 0.0 {
                return Some((flow, free_side, worst[free_side]));
            }

            let light = usize::from(bound[1] < bound[0]);
            let terminal = [[f64::INFINITY, 0.0], [0.0, f64::INFINITY]][light];
            // Free nodes come at no cost. Past them, a part of the shortfall is taken at a time.
            let only_free = bound[1 - light] <= 0.0;
            let mut wanted = if only_free { full[1 - light] } else { bound[1 - light] };
            wanted *= 0.3;
            let (mut any, start) = (false, if only_free { 0 } else { cursors[light] });
            for step in start..count {
                let node = order(if light == 0 { step } else { count - 1 - step });
                let side = network.side(node);
                if taken[node] || (only_free && side != Side::Free) {
                    continue;
                }
                (taken[node], any) = (true, true);
                network.tie(node, terminal[0], terminal[1]);
                if !only_free {
                    cursors[light] = step;
                }
                if side as usize != light {
                    wanted -= pair.level.share(self.vertices[node] as usize);
                    if wanted <= 0.0 {
                        break;
                    }
                }
            }
            if !any {
                return None;
            }
        }
    }
}
