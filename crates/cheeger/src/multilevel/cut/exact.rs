//! The least cut of a tiny graph, by branch and bound.

use super::tuning::EXACT;
use crate::NONE;
use crate::multilevel::balanced::{Level, Limits, Loads};

/// Replaces `labels` by any better partition within the limits that the search finds: one that
/// is less starved or, failing that, cheaper.
pub fn improve_exactly(level: &Level, limits: &Limits, labels: Vec<u32>) -> Vec<u32> {
    let n = level.len();
    if n > EXACT.most_vertices {
        return labels;
    }
    // Each vertex is the most tied to those before it, so that costs show early.
    let (mut order, mut left) = (Vec::new(), (0..n).collect::<Vec<_>>());
    let mut pulls: Vec<f64> = (0..n).map(|v| 1e-3 * level.graph.degree(v)).collect();
    while let Some(at) = (0..left.len()).max_by(|&a, &b| pulls[left[a]].total_cmp(&pulls[left[b]]))
    {
        let v = left.swap_remove(at);
        level.graph.edges_of(v).for_each(|(u, weight)| pulls[u] += weight);
        order.push((v, level.graph.edges_of(v).filter(|(u, _)| !left.contains(u)).collect()));
    }
    let loads = Loads::new(level, limits, &labels);
    let is_alike =
        |values: &[f64]| values.chunks(limits.width()).all(|part| *part == values[limits.of(0)]);
    let mut search = Search {
        loads: Loads::new(level, limits, &[]),
        order: &order,
        labels: vec![0; n],
        shortfall: if loads.overload() > 0.0 { f64::INFINITY } else { loads.shortfall() },
        cost: level.cost(&labels),
        best: labels,
        symmetric: is_alike(&limits.limits)
            && is_alike(&limits.floors)
            && level.fixed.is_empty()
            && level.homes.is_empty(),
        budget: EXACT.budget,
    };
    search.place(0, 0.0, limits.parts());
    search.best
}

struct Search<'a> {
    loads: Loads<'a>,
    /// Each vertex with its edges to those before it.
    order: &'a [(usize, Vec<(usize, f64)>)],
    labels: Vec<u32>,
    best: Vec<u32>,
    shortfall: f64,
    cost: f64,
    /// Whether the parts' numbers mean nothing, so that one empty part stands for all.
    symmetric: bool,
    budget: usize,
}

impl Search<'_> {
    fn place(&mut self, depth: usize, cost: f64, empty: usize) {
        let is_cheaper = cost < self.cost * (1.0 - 1e-12);
        if (!is_cheaper && self.shortfall == 0.0) || empty > self.order.len() - depth {
            return;
        }
        let Some((v, edges)) = self.order.get(depth) else {
            let shortfall = self.loads.shortfall();
            if shortfall < self.shortfall * (1.0 - 1e-9)
                || (shortfall <= self.shortfall && is_cheaper)
            {
                (self.shortfall, self.cost) = (shortfall, cost);
                self.best.clone_from(&self.labels);
            }
            return;
        };
        let (level, v) = (self.loads.level, *v);
        for part in self.loads.parts() {
            let Some(budget) = self.budget.checked_sub(1) else { return };
            self.budget = budget;
            let opens = self.loads.counts[part as usize] == 0;
            if [NONE, part].contains(&level.pin(v)) && self.loads.fits(v, part) {
                let away = level.homes.get(v).filter(|home| home.0 != part);
                let cut = edges.iter().filter(|&&(u, _)| self.labels[u] != part);
                let added = cut.fold(away.map_or(0.0, |home| home.1), |sum, edge| sum + edge.1);
                self.labels[v] = part;
                self.loads.book(v, part, 1);
                self.place(depth + 1, cost + added, empty - usize::from(opens));
                self.loads.book(v, part, -1);
            }
            if opens && self.symmetric {
                break;
            }
        }
    }
}
