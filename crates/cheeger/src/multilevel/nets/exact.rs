//! The best partition of a tiny hypergraph, by branch and bound.

use super::tuning::EXACT;
use super::{Level, Loads, Metric};
use crate::NONE;
use crate::multilevel::balanced::{Limits, Solution};

/// Replaces `labels` by any cheaper partition within the limits that the search finds.
pub fn improve_exactly(level: &Level, limits: &Limits, labels: Vec<u32>) -> Vec<u32> {
    let (nets, n, k) = (&*level.graph, level.len(), limits.parts());
    if n > EXACT.most_cells {
        return labels;
    }
    // Each cell shares most with those before it, so that costs show early.
    let (mut order, mut pulls) = (Vec::new(), vec![0.0; n]);
    let rank = |pulls: &[f64], v: usize| (level.pin(v) != NONE, pulls[v], nets.of(v).len());
    while let Some(v) = (0..n)
        .filter(|v| !order.contains(v))
        .reduce(|a, b| if rank(&pulls, b) > rank(&pulls, a) { b } else { a })
    {
        order.push(v);
        for &net in nets.of(v) {
            let pins = nets.pins.row(net as usize);
            pins.iter()
                .for_each(|&u| pulls[u as usize] += nets.weights[net as usize] / pins.len() as f64);
        }
    }
    let Solution { labels: best, overload, cost } = Solution::new(level, limits, labels);
    let are_alike =
        limits.limits.chunks(limits.width()).all(|part| *part == limits.limits[limits.of(0)]);
    let mut search = Search {
        loads: Loads::new(level, limits, &[]),
        order,
        labels: vec![0; n],
        touched: vec![vec![0; nets.pins.count()]; n + 1],
        best,
        bound: if overload > 0.0 { f64::INFINITY } else { cost * (1.0 - 1e-12) },
        symmetric: are_alike && level.fixed.is_empty() && level.homes.is_empty(),
        budget: EXACT.budget,
    };
    search.place(0, 0.0, k);
    search.best
}

struct Search<'a> {
    loads: Loads<'a>,
    order: Vec<usize>,
    labels: Vec<u32>,
    /// At each depth, a bit for each part that each net touches.
    touched: Vec<Vec<u32>>,
    best: Vec<u32>,
    bound: f64,
    /// Whether the parts' numbers mean nothing, so that one empty part stands for all.
    symmetric: bool,
    budget: usize,
}

impl Search<'_> {
    fn place(&mut self, depth: usize, cost: f64, empty: usize) {
        if cost >= self.bound || empty > self.order.len() - depth {
            return;
        }
        let Some(&v) = self.order.get(depth) else {
            (self.bound, self.best) = (cost * (1.0 - 1e-12), self.labels.clone());
            return;
        };
        let (level, limits) = (self.loads.level, self.loads.limits);
        let nets = &*level.graph;
        for part in self.loads.parts() {
            if self.budget == 0 {
                return;
            }
            self.budget = self.budget.saturating_sub(4 + nets.of(v).len() + nets.pins.count() / 16);
            let opens = self.loads.counts[part as usize] == 0;
            if [NONE, part].contains(&level.pin(v)) && self.loads.fits(v, part) {
                let away = level.homes.get(v).filter(|home| home.0 != part);
                let mut cost = cost + away.map_or(0.0, |home| home.1);
                let (before, after) = self.touched.split_at_mut(depth + 1);
                after[0].copy_from_slice(&before[depth]);
                for net in nets.of(v).iter().map(|&net| net as usize) {
                    let others = after[0][net];
                    after[0][net] |= 1 << part;
                    let counts = nets.metric == Metric::Connectivity || others.is_power_of_two();
                    if others != 0 && others != after[0][net] && counts {
                        cost += nets.weights[net];
                    }
                }
                let book = |loads: &mut Loads, sign: i32| {
                    let sums = loads.weights[limits.of(part)].iter_mut();
                    sums.zip(level.weight(v)).for_each(|(sum, w)| *sum += f64::from(sign) * w);
                    loads.counts[part as usize] =
                        loads.counts[part as usize].wrapping_add_signed(sign);
                };
                book(&mut self.loads, 1);
                self.labels[v] = part;
                self.place(depth + 1, cost, empty - usize::from(opens));
                book(&mut self.loads, -1);
            }
            if opens && self.symmetric {
                break;
            }
        }
    }
}
