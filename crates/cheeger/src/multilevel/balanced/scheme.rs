//! The phases of a balanced cycle, and the choice among several cycles.

use super::{Level, Limits, Loads, Structure};
use crate::graph::restrict;
use crate::multilevel::coarsen::overlay;
use crate::multilevel::{self, Draft, LevelSize, Scheme, Step, Watch};
use crate::parallel::{self, Share};
use crate::{Result, random};

/// A plan that knows the gains of one objective: how to group, start and refine.
pub trait Model: Sync + Sized {
    type Graph: Structure;

    fn watch(&self) -> &Watch;

    /// The number of vertices at which coarsening stops, and the largest share of the weight
    /// that a cluster may have. With a start in hand, nothing is lost by contracting further.
    fn coarsest(&self, n: usize, parts: usize, has_start: bool) -> (usize, f64);

    /// The cluster of each vertex and the number of clusters, on the way to that size. Only
    /// vertices with equal `keys` may merge, unless there are none. `None` ends the coarsening.
    fn clusters(
        &self,
        level: &Level<Self::Graph>,
        keys: &[u32],
        coarsest: (usize, f64),
        seed: u64,
    ) -> Option<(Vec<u32>, usize)>;

    /// Labels of the finest level that no cluster should straddle, unless a start is in hand.
    fn communities(&self, _: &Level<Self::Graph>, _seed: u64) -> Option<Vec<u32>> {
        None
    }

    /// A partition that respects the fixed vertices and is near balance.
    fn start(&self, level: &Level<Self::Graph>, limits: &Limits, seed: u64) -> Result<Vec<u32>>;

    /// Balances the draft and lowers its cost. Only when `last` is balance worth any price.
    fn refine(
        &self,
        level: &Level<Self::Graph>,
        limits: &Limits,
        draft: Draft,
        last: bool,
        seed: u64,
    ) -> Result<Draft>;

    /// Partitions that the best effort makes before it combines them.
    fn founders(&self) -> usize;

    /// The plan for one of many independent cycles.
    fn varied(&self, index: usize) -> Self;
}

/// A partition with what ranks it: first the overload, then the cost.
#[derive(Clone)]
pub struct Solution {
    pub labels: Vec<u32>,
    pub overload: f64,
    pub cost: f64,
}

impl Solution {
    pub fn new(level: &Level<impl Structure>, limits: &Limits, labels: Vec<u32>) -> Self {
        let overload = Loads::new(level, limits, &labels).overload();
        Self { overload, cost: level.cost(&labels), labels }
    }

    /// Orders the better one first.
    pub fn compare(&self, other: &Self) -> std::cmp::Ordering {
        self.overload.total_cmp(&other.overload).then(self.cost.total_cmp(&other.cost))
    }
}

/// The best of `count` attempts, made in parallel if the level is large enough to pay for it.
pub fn best_of(
    level: &Level<impl Structure>,
    limits: &Limits,
    count: usize,
    attempt: impl Fn(u64) -> Result<Vec<u32>> + Sync,
) -> Result<Vec<u32>> {
    if count <= 1 {
        return attempt(0);
    }
    let solve = |index: usize| Ok(Solution::new(level, limits, attempt(index as u64)?));
    let solutions: Result<Vec<_>> =
        (0..count).map_if(level.work() > 2000, solve).into_iter().collect();
    Ok(solutions?.into_iter().min_by(Solution::compare).map_or(Vec::new(), |best| best.labels))
}

/// The best of up to `most` attempts, two at a time. Once two have reached the same best cost,
/// more are unlikely to beat it.
pub fn until_agreed(
    level: &Level<impl Structure>,
    limits: &Limits,
    most: usize,
    attempt: impl Fn(u64) -> Result<Vec<u32>> + Sync,
) -> Result<Vec<u32>> {
    if most <= 1 {
        return attempt(0);
    }
    let mut found: Vec<Solution> = Vec::new();
    for pair in parallel::spans(most, 2) {
        found.extend(pair.par_try(|at| Ok(Solution::new(level, limits, attempt(at as u64)?)))?);
        found.sort_by(Solution::compare);
        if found[0].overload == 0.0 && found[0].compare(&found[1]).is_eq() {
            break;
        }
    }
    Ok(found.swap_remove(0).labels)
}

/// One cycle. Given `parents`, it starts from the first and contracts no edge that any of them
/// cuts, so it can take the best stretches of border from each.
pub fn cycle<M: Model>(
    level: &Level<M::Graph>,
    limits: &Limits,
    plan: &M,
    parents: &[&[u32]],
    seed: u64,
) -> Result<Vec<u32>> {
    let homes: Vec<u32> = level.homes.iter().map(|&(home, _)| home).collect();
    let bounds = [&level.fixed[..], &homes].into_iter().chain(parents.iter().copied());
    let keys = bounds
        .filter(|labels| !labels.is_empty())
        .fold(Vec::new(), |keys, labels| overlay(&keys, labels));
    let coarsest = plan.coarsest(level.len(), limits.parts(), !parents.is_empty());
    let start = parents.first().map(|labels| labels.to_vec());
    let mut scheme = Balanced { limits, plan, coarsest, keys, start, seed };
    multilevel::cycle(&mut scheme, level, plan.watch(), seed)
}

struct Balanced<'a, M> {
    limits: &'a Limits,
    plan: &'a M,
    coarsest: (usize, f64),
    /// These two are of the coarsest level so far.
    keys: Vec<u32>,
    start: Option<Vec<u32>>,
    seed: u64,
}

impl<'a, M: Model> Scheme for Balanced<'a, M> {
    type Level = Level<'a, M::Graph>;

    fn size(level: &Self::Level) -> LevelSize {
        level.graph.size()
    }

    fn coarsen(&mut self, level: &Self::Level, depth: usize) -> Result<Option<Step<Self::Level>>> {
        let seed = random::hash(self.seed, depth as u64);
        if depth == 0
            && self.start.is_none()
            && let Some(communities) = self.plan.communities(level, seed)
        {
            self.keys = overlay(&self.keys, &communities);
        }
        let found = self.plan.clusters(level, &self.keys, self.coarsest, seed);
        let Some((clusters, count)) = found.filter(|(_, count)| *count >= 2 * self.limits.parts())
        else {
            return Ok(None);
        };
        for labels in [&mut self.keys].into_iter().chain(&mut self.start) {
            *labels = restrict(labels, &clusters, count);
        }
        let coarse = level.contract(&clusters, count)?;
        Ok(Some((clusters, coarse)))
    }

    fn start(&mut self, level: &Self::Level, depth: usize) -> Result<Draft> {
        let (limits, seed) = (self.limits.at(level, depth), random::hash(self.seed, depth as u64));
        Ok(self.start.take().map_or_else(|| self.plan.start(level, &limits, seed), Ok)?.into())
    }

    fn refine(&mut self, level: &Self::Level, draft: Draft, depth: usize) -> Result<Draft> {
        let (limits, seed) = (self.limits.at(level, depth), random::hash(self.seed, depth as u64));
        self.plan.refine(level, &limits, draft, depth == 0, seed)
    }
}
