//! The width of a group: the weight of a typical cut across its middle.

use crate::{Graph, NONE};

/// Scratch space for measuring groups of one graph.
#[derive(Default)]
pub struct Gauge {
    offsets: Vec<usize>,
    edges: Vec<(u32, f32)>,
    heights: Vec<f32>,
    order: Vec<u32>,
}

impl Gauge {
    /// Sweeps along the longest direction of `members`, found by distance from one end and then
    /// smoothed, and averages the cuts with most weight on the even ones. The least of them would
    /// be as much a matter of chance as the boundary that it is held against.
    ///
    /// `place` gives a vertex's index among the members, or [`NONE`].
    pub fn width(
        &mut self,
        graph: &Graph,
        members: &[u32],
        place: impl Fn(usize) -> u32,
        size: impl Fn(usize) -> f64,
        smoothing: usize,
    ) -> f64 {
        let n = members.len();
        if n < 2 {
            return 0.0;
        }
        // Weights relative to one of them fit single precision.
        let unit = members
            .iter()
            .find_map(|&v| graph.edges_of(v as usize).next())
            .map_or(1.0, |edge| edge.1);
        let (scale, mut count) = (unit.recip(), 0);
        let room = members.iter().map(|&v| graph.neighbors(v as usize).len()).sum::<usize>() + 1;
        self.edges.resize(room.max(self.edges.len()), (0, 0.0));
        self.offsets.clear();
        self.offsets.push(0);
        for &v in members {
            // No branch, as it could not be predicted.
            graph.for_each_edge(v as usize, |u, weight| {
                self.edges[count] = (place(u), (weight * scale) as f32);
                count += usize::from(self.edges[count].0 != NONE);
            });
            self.offsets.push(count);
        }
        let end = self.climb_from(0);
        self.climb_from(end);
        let Self { offsets, edges, heights, order } = self;
        let row = |v: usize| &edges[offsets[v]..offsets[v + 1]];
        for v in (0..if n > 2 { smoothing } else { 0 }).flat_map(|_| 0..n) {
            let add = |(sum, degree): (f32, f32), &(u, w): &(u32, f32)| {
                (sum + w * heights[u as usize], degree + w)
            };
            let (sum, degree) = row(v).iter().fold((0.0, 0.0), add);
            if degree > 0.0 {
                heights[v] = 0.2 * heights[v] + 0.8 * sum / degree;
            }
        }
        order.sort_by(|&a, &b| heights[a as usize].total_cmp(&heights[b as usize]));

        // From here on a height is the sign with which an edge to that vertex changes the cut.
        heights.fill(1.0);
        let total: f64 = members.iter().map(|&v| size(v as usize)).sum();
        let (mut cut, mut behind, mut sum, mut weights) = (0.0, 0.0, 0.0, 0.0);
        for v in order[..n - 1].iter().map(|&v| v as usize) {
            cut += row(v).iter().map(|&(u, w)| f64::from(w * heights[u as usize])).sum::<f64>();
            heights[v] = -1.0;
            behind += size(members[v] as usize) / total;
            let evenness = (4.0 * behind * (1.0 - behind)).max(1e-9);
            sum += evenness.powi(4) * cut / evenness.sqrt();
            weights += evenness.powi(4);
        }
        unit * (sum / weights).max(0.0)
    }

    /// Sets the heights to the steps from `start`, with further pieces on top. Returns the highest.
    fn climb_from(&mut self, start: usize) -> usize {
        let Self { offsets, edges, heights, order } = self;
        let n = offsets.len() - 1;
        heights.clear();
        heights.resize(n, -1.0);
        order.clear();
        for root in std::iter::once(start).chain(0..n) {
            if heights[root] >= 0.0 {
                continue;
            }
            heights[root] = order.last().map_or(0.0, |&top| heights[top as usize] + 1.0);
            let mut next = order.len();
            order.push(root as u32);
            while let Some(v) = order.get(next).filter(|_| order.len() < n).map(|&v| v as usize) {
                next += 1;
                for &(u, _) in &edges[offsets[v]..offsets[v + 1]] {
                    if heights[u as usize] < 0.0 {
                        heights[u as usize] = heights[v] + 1.0;
                        order.push(u);
                    }
                }
            }
        }
        order[n - 1] as usize
    }
}
