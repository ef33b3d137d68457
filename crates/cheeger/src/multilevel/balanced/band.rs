//! The least balanced cut of a flow network on the vertices near a border.
//!
//! While the minimum cut is out of balance, the terminal of its lighter side takes more of the
//! band, and the flow continues. Reference: Hamann and Strasser, *Graph bisection with Pareto
//! optimization* (2018).

use super::{Level, Structure};
use crate::Monitor;
use crate::graph::flow::{Network, Side};

/// The vertices near a border: those of side 0 by distance from it, then those of side 1.
pub struct Band {
    pub vertices: Vec<u32>,
    /// Where side 1 starts.
    pub middle: usize,
}

impl Band {
    /// The vertices that change sides for a smaller or better balanced cut, and whether it is
    /// smaller. They are the first nodes of `network`, whose present cut is `cut`. The sides have
    /// these `weights`, and `excess(side, weights)` is how far one would be over its limits.
    pub fn recut(
        &self,
        level: &Level<impl Structure>,
        (mut network, cut): (Network, f64),
        weights: [&[f64]; 2],
        excess: impl Fn(usize, &[f64]) -> f64,
        monitor: &Monitor,
    ) -> (Vec<u32>, bool) {
        let before = excess(0, weights[0]).max(excess(1, weights[1]));
        let found = self.balance(level, (&mut network, cut), weights, excess, monitor);
        let Some((flow, free_side, after)) = found else { return (Vec::new(), false) };
        let improved = flow < cut * (1.0 - 1e-9);
        let moves = |&node: &usize| {
            (improved || after < before)
                && [0, 1, free_side][network.side(node) as usize]
                    != usize::from(node >= self.middle)
        };
        ((0..self.vertices.len()).filter(moves).map(|node| self.vertices[node]).collect(), improved)
    }

    /// Solves until a minimum cut is balanced. Returns its value, the side of the free nodes
    /// and the larger excess, or `None` once the flow is above `cut`.
    fn balance(
        &self,
        level: &Level<impl Structure>,
        (network, cut): (&mut Network, f64),
        weights: [&[f64]; 2],
        excess_with: impl Fn(usize, &[f64]) -> f64,
        monitor: &Monitor,
    ) -> Option<(f64, usize, f64)> {
        let (count, width) = (self.vertices.len(), weights[0].len());
        let weight = |node: usize| level.weight(self.vertices[node] as usize);
        let allowed = [0, 1].map(|side| excess_with(side, weights[side]).max(0.0));
        // From the far end of side 0, across the border, to the far end of side 1.
        let order = |at: usize| if at < self.middle { self.middle - 1 - at } else { at };
        let mut taken = vec![false; count];
        let mut cursors = [0; 2];
        loop {
            let flow = network.solve();
            if flow > cut * (1.0 + 1e-12) || monitor.check().is_err() {
                return None;
            }
            // The weights that are bound to each side, then those that are free.
            let mut sums = [weights[0], weights[1], &vec![0.0; width]].concat();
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
                excess_with(side, &weights) - allowed[side]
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
                    wanted -= level.share(self.vertices[node] as usize);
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

/// Sorts pairs into groups in which no part occurs twice.
pub fn matchings(mut pairs: Vec<[u32; 2]>, parts: usize) -> Vec<Vec<[u32; 2]>> {
    let mut groups: Vec<Vec<[u32; 2]>> = Vec::new();
    while !pairs.is_empty() {
        let (first, mut taken) = (groups.len(), vec![0u128; parts]);
        pairs.retain(|&pair| {
            let color =
                (taken[pair[0] as usize] | taken[pair[1] as usize]).trailing_ones() as usize;
            if color < 128 {
                pair.iter().for_each(|&part| taken[part as usize] |= 1 << color);
                groups.resize_with(groups.len().max(first + color + 1), Vec::new);
                groups[first + color].push(pair);
            }
            color == 128
        });
    }
    groups
}
