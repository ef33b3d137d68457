//! What each part should weigh, may weigh and does weigh.

use std::borrow::Cow;
use std::ops::Range;

use super::{Level, Structure};
use crate::Graph;
use crate::search::{Move, Objective};

/// The target and the limit of each weight of each part, a part's values side by side.
#[derive(Clone)]
pub struct Limits {
    pub targets: Vec<f64>,
    pub limits: Vec<f64>,
    /// The least that each weight should be. Unlike a limit, it gives way where it must.
    pub floors: Vec<f64>,
    /// One over each total, which makes the weights comparable.
    scales: Vec<f64>,
}

impl Limits {
    pub fn new(targets: Vec<f64>, limits: Vec<f64>, totals: &[f64]) -> Self {
        let scales = totals.iter().map(|total| 1.0 / total.max(f64::MIN_POSITIVE)).collect();
        Self { floors: vec![0.0; limits.len()], targets, limits, scales }
    }

    /// The number of weights of a vertex.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.scales.len()
    }

    pub fn parts(&self) -> usize {
        self.limits.len() / self.width()
    }

    /// Where the values of a part are.
    #[inline(always)]
    pub fn of(&self, part: u32) -> Range<usize> {
        part as usize * self.width()..(part as usize + 1) * self.width()
    }

    /// How far `loads` are over `limits`, as shares of the totals; if nowhere, then minus the
    /// least room.
    #[inline(always)]
    pub fn excess(&self, loads: &[f64], limits: &[f64]) -> f64 {
        if let ([load], [limit], [scale]) = (loads, limits, &self.scales[..]) {
            return (load - limit) * scale;
        }
        let (mut over, mut most) = (0.0, -1.0f64);
        for ((load, limit), scale) in loads.iter().zip(limits).zip(&self.scales) {
            let excess = (load - limit) * scale;
            over += excess.max(0.0);
            // A weight that is 0 everywhere says nothing about room.
            most = if *limit > 0.0 { most.max(excess) } else { most };
        }
        if over > 0.0 { over } else { most }
    }

    /// The limits at a depth of the hierarchy. On a coarse level they leave each part room for a
    /// typical vertex, since exact balance there would cost cut for nothing.
    pub fn at(&self, level: &Level<impl Structure>, depth: usize) -> Cow<'_, Self> {
        if depth == 0 {
            return Cow::Borrowed(self);
        }
        let mut relaxed = self.clone();
        for (at, limit) in relaxed.limits.iter_mut().enumerate() {
            let vertex = level.totals[at % self.width()] / level.graph.total_vertices() as f64;
            *limit = limit.max(self.targets[at] + vertex);
            relaxed.floors[at] =
                self.floors[at].min(self.targets[at] - vertex).max(0.5 * self.floors[at]);
        }
        Cow::Owned(relaxed)
    }

    /// The same with room for at least this share over each target.
    pub fn with_slack(&self, share: f64) -> Self {
        let pairs = self.limits.iter().zip(&self.targets);
        let limits = pairs.map(|(limit, target)| limit.max((1.0 + share) * target)).collect();
        Self { limits, ..self.clone() }
    }

    /// The limits for splitting `level` into the first `middle` of `parts` and the rest. The
    /// slack is shared with the splits still to come, which count half: their cuts are smaller.
    pub fn halves(&self, level: &Level<impl Structure>, parts: Range<u32>, middle: u32) -> Self {
        let halves = [parts.start..middle, middle..parts.end].into_iter();
        self.merged(level, parts, halves, |count| 1.0 + (count as f64).log2().ceil() * 0.5)
    }

    /// The limits for splitting `level`, which is to hold `parts`, into `groups` of them. A group's
    /// slack is divided by `splits` of its number of parts.
    pub fn merged(
        &self,
        level: &Level<impl Structure>,
        parts: Range<u32>,
        groups: impl Iterator<Item = Range<u32>>,
        splits: impl Fn(usize) -> f64,
    ) -> Self {
        let sum = |values: &[f64], parts: &Range<u32>, c: usize| -> f64 {
            parts.clone().map(|part| values[self.of(part)][c]).sum()
        };
        let wholes: Vec<f64> = (0..self.width()).map(|c| sum(&self.targets, &parts, c)).collect();
        let (mut targets, mut limits, mut floors) = (Vec::new(), Vec::new(), Vec::new());
        for group in groups {
            let splits = splits(group.len());
            for (c, total) in level.totals.iter().enumerate() {
                let target =
                    total * (sum(&self.targets, &group, c) / wholes[c].max(f64::MIN_POSITIVE));
                let (limit, floor) = (sum(&self.limits, &group, c), sum(&self.floors, &group, c));
                targets.push(target);
                limits.push(target + (limit - target).max(0.0) / splits);
                floors.push(if floor > 0.0 {
                    target - (target - floor).max(0.0) / splits
                } else {
                    0.0
                });
            }
        }
        Self { floors, ..Self::new(targets, limits, &level.totals) }
    }

    /// The same limits with no floors.
    pub fn without_floors(&self) -> Self {
        Self { floors: vec![0.0; self.floors.len()], ..self.clone() }
    }
}

/// The weights and the number of vertices in each part. As an [`Objective`], it is the cut
/// under the limits.
#[derive(Clone)]
pub struct Loads<'a, G: Structure = Graph> {
    pub level: &'a Level<'a, G>,
    pub limits: &'a Limits,
    pub weights: Vec<f64>,
    pub counts: Vec<u32>,
}

impl<'a, G: Structure> Loads<'a, G> {
    pub fn new(level: &'a Level<'a, G>, limits: &'a Limits, labels: &[u32]) -> Self {
        let (mut weights, mut counts) = (vec![0.0; limits.limits.len()], vec![0; limits.parts()]);
        let (width, mut first) = (limits.width(), 0);
        // By runs, so that one sum in memory is not waited for at every vertex.
        for run in labels.chunk_by(|a, b| a == b) {
            counts[run[0] as usize] += run.len() as u32;
            for (c, sum) in weights[limits.of(run[0])].iter_mut().enumerate() {
                *sum += level.graph.vertex_weights().map_or(run.len() as f64, |all| {
                    (first..first + run.len()).map(|v| all[v * width + c]).sum()
                });
            }
            first += run.len();
        }
        let team = level.graph.team();
        if !team.is_alone() {
            team.add_up(&mut weights);
            let sums = team.sums(counts.iter().map(|&count| count.into()).collect());
            counts = sums.into_iter().map(|count| count as u32).collect();
        }
        Self { level, limits, weights, counts }
    }

    /// See [`Limits::excess`].
    #[inline(always)]
    pub fn excess(&self, part: u32) -> f64 {
        let at = self.limits.of(part);
        self.limits.excess(&self.weights[at.clone()], &self.limits.limits[at])
    }

    pub fn parts(&self) -> Range<u32> {
        0..self.counts.len() as u32
    }

    /// The sum of all excess, and 1 for each empty part. It is 0 when the promise is kept.
    pub fn overload(&self) -> f64 {
        let empty = self.counts.iter().filter(|&&count| count == 0).count();
        self.parts().map(|part| self.excess(part).max(0.0)).sum::<f64>() + empty as f64
    }

    /// How far all parts are under their floors, as shares of the totals.
    pub fn shortfall(&self) -> f64 {
        let lacks = self.limits.floors.iter().zip(&self.weights).map(|(f, w)| (f - w).max(0.0));
        lacks.zip(self.limits.scales.iter().cycle()).map(|(lack, scale)| lack * scale).sum()
    }

    pub fn is_starved(&self, part: u32) -> bool {
        self.limits.of(part).any(|at| self.weights[at] < self.limits.floors[at])
    }

    /// Whether `part` can lose `vertex` and be neither empty nor more starved.
    #[inline(always)]
    pub fn spares(&self, vertex: usize, part: u32) -> bool {
        let mut weights = self.limits.of(part).zip(self.level.weight(vertex));
        self.counts[part as usize] > 1
            && weights.all(|(at, &w)| self.weights[at] - w >= self.limits.floors[at] || w == 0.0)
    }

    /// The largest ratio of a weight to its target, less 1.
    pub fn imbalance(&self) -> f64 {
        let pairs = self.weights.iter().zip(&self.limits.targets);
        pairs.filter(|(_, target)| **target > 0.0).map(|(w, t)| w / t - 1.0).fold(0.0, f64::max)
    }

    /// Whether `part` has room for every weight that `vertex` would add.
    #[inline(always)]
    pub fn fits(&self, vertex: usize, part: u32) -> bool {
        let first = part as usize * self.limits.width();
        let mut weights = (first..).zip(self.level.weight(vertex));
        weights.all(|(at, &w)| self.weights[at] + w <= self.limits.limits[at] || w == 0.0)
    }

    /// Whether `part` can spare `vertex`, and is over a limit that the vertex counts towards.
    #[inline(always)]
    pub fn relieves(&self, vertex: usize, part: u32) -> bool {
        let mut weights = self.limits.of(part).zip(self.level.weight(vertex));
        self.counts[part as usize] > 1
            && weights.any(|(at, &w)| w > 0.0 && self.weights[at] > self.limits.limits[at])
    }

    /// On many ranks, keeps only this rank's share of each weight's distance from a `mark`.
    pub fn take_share(&mut self, mark: impl Fn(usize, &Limits) -> f64) {
        let ranks = self.level.graph.team().ranks() as f64;
        for (at, weight) in self.weights.iter_mut().enumerate() {
            let mark = mark(at, self.limits);
            *weight = mark + (*weight - mark) / ranks;
        }
    }

    /// Records a move.
    #[inline(always)]
    pub fn shift(&mut self, vertex: usize, from: u32, to: u32) {
        let (from, to, width) = (from as usize, to as usize, self.limits.width());
        for (c, weight) in self.level.weight(vertex).iter().enumerate() {
            self.weights[from * width + c] -= weight;
            self.weights[to * width + c] += weight;
        }
        self.counts[from] -= 1;
        self.counts[to] += 1;
    }

    /// Adds a vertex to a part, or with a `sign` of −1 takes it out.
    pub fn book(&mut self, vertex: usize, part: u32, sign: i32) {
        let sums = self.weights[self.limits.of(part)].iter_mut();
        sums.zip(self.level.weight(vertex)).for_each(|(sum, w)| *sum += f64::from(sign) * w);
        self.counts[part as usize] = self.counts[part as usize].wrapping_add_signed(sign);
    }

    /// Makes a move.
    #[inline(always)]
    pub fn relabel(&mut self, labels: &mut [u32], vertex: usize, to: u32) {
        self.shift(vertex, std::mem::replace(&mut labels[vertex], to), to);
    }
}

impl Objective for Loads<'_> {
    #[inline(always)]
    fn gain(&self, step: &Move) -> Option<f64> {
        let bias = self.level.bias(step.vertex as usize, step.from, step.to)?;
        (self.fits(step.vertex as usize, step.to) && self.spares(step.vertex as usize, step.from))
            .then_some(step.tie_to - step.tie_from + bias)
    }

    #[inline(always)]
    fn apply(&mut self, step: &Move) {
        self.shift(step.vertex as usize, step.from, step.to);
    }
}
