//! The running cut and mass of each part.

use super::Level;
use crate::search::{Move, Objective};
use crate::{Graph, NONE, measure};

/// What one part costs.
pub trait Cost: Copy + Send + Sync {
    /// The cost of a part of this mass, with this weight on the edges that leave it.
    fn of(&self, cut: f64, mass: f64) -> f64;
}

/// A part's cut over the lesser of `k − 1` times its mass and the mass of the rest. It is least at
/// equal masses, and for two parts is the Cheeger ratio.
#[derive(Clone, Copy)]
pub struct Isoperimetric {
    k: usize,
    total: f64,
}

impl Isoperimetric {
    pub fn new(k: usize, total: f64) -> Self {
        Self { k, total }
    }

    /// The cost of a partition on one machine.
    pub fn sum(&self, graph: &Graph, masses: &[f64], labels: &[u32]) -> f64 {
        let totals = measure::totals(labels, self.k, masses);
        let cuts = measure::boundaries(graph, labels, self.k);
        cuts.into_iter().zip(totals).map(|(cut, mass)| self.of(cut, mass)).sum()
    }
}

impl Cost for Isoperimetric {
    #[inline]
    fn of(&self, cut: f64, mass: f64) -> f64 {
        let lighter = ((self.k - 1) as f64 * mass).min(self.total - mass);
        if lighter > 0.0 { cut / lighter } else { f64::INFINITY }
    }
}

#[derive(Clone, Copy)]
struct Part {
    cut: f64,
    mass: f64,
    cost: f64,
    size: usize,
}

/// The total cost of a partition under moves. No part empties and no pinned vertex moves.
#[derive(Clone)]
pub struct Tally<'a, C> {
    level: &'a Level<'a>,
    cost: C,
    parts: Vec<Part>,
}

impl<'a, C: Cost> Tally<'a, C> {
    /// `border` is the boundary of `labels`, which cover the ghosts too.
    pub fn new(level: &'a Level<'a>, labels: &[u32], border: &[u32], k: usize, cost: C) -> Self {
        let cuts = measure::leaving_each(&level.graph, labels, border, k);
        let (team, own) = (level.graph.team(), &labels[..level.size()]);
        let (masses, sizes) =
            (team.sums(measure::totals(own, k, &level.mass)), team.counts(measure::sizes(own, k)));
        let part = |p: usize| {
            let value = if sizes[p] == 0 { f64::INFINITY } else { cost.of(cuts[p], masses[p]) };
            Part { cut: cuts[p], mass: masses[p], cost: value, size: sizes[p] }
        };
        Self { level, cost, parts: (0..k).map(part).collect() }
    }

    pub fn total(&self) -> f64 {
        self.parts.iter().map(|part| part.cost).sum()
    }

    /// The two parts that a move touches, as they would be after it.
    #[inline]
    fn after(&self, step: &Move) -> [Part; 2] {
        let (mass, degree) =
            (self.level.mass[step.vertex as usize], self.level.degree[step.vertex as usize]);
        let (from, to) = (&self.parts[step.from as usize], &self.parts[step.to as usize]);
        let part = |cut: f64, mass, size| Part { cut, mass, cost: self.cost.of(cut, mass), size };
        [
            part(from.cut + (2.0 * step.tie_from - degree), from.mass - mass, from.size - 1),
            part(to.cut + (degree - 2.0 * step.tie_to), to.mass + mass, to.size + 1),
        ]
    }
}

impl<C: Cost> Objective for Tally<'_, C> {
    #[inline]
    fn gain(&self, step: &Move) -> Option<f64> {
        let pinned = self.level.pins.get(step.vertex as usize).is_some_and(|&pin| pin != NONE);
        let [from, to] = self.after(step);
        let before = self.parts[step.from as usize].cost + self.parts[step.to as usize].cost;
        (!pinned && from.size > 0 && from.mass > 0.0).then_some(before - from.cost - to.cost)
    }

    #[inline]
    fn apply(&mut self, step: &Move) {
        [self.parts[step.from as usize], self.parts[step.to as usize]] = self.after(step);
    }
}
