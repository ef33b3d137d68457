//! The multilevel cycle: contract, partition the coarsest graph, refine on the way back.

use super::coarsen::{clusters, overlay};
use super::initial::initial;
use super::level::Level;
use super::limits::{Limits, Loads};
use super::plan::Plan;
use super::refine::{Draft, refine};
use crate::graph::restrict;
use crate::parallel::{self, CHUNK, Share};
use crate::{Result, random};

/// A partition with what ranks it: first the overload, then the cost.
#[derive(Clone)]
pub struct Solution {
    pub labels: Vec<u32>,
    pub overload: f64,
    pub cost: f64,
}

impl Solution {
    pub fn new(level: &Level, limits: &Limits, labels: Vec<u32>) -> Self {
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
    level: &Level,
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
    level: &Level,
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
pub fn cycle(
    level: &Level,
    limits: &Limits,
    plan: &Plan,
    parents: &[&[u32]],
    seed: u64,
) -> Result<Vec<u32>> {
    let homes: Vec<u32> = level.homes.iter().map(|&(home, _)| home).collect();
    let bounds = [&level.fixed[..], &homes].into_iter().chain(parents.iter().copied());
    let keys = bounds
        .filter(|labels| !labels.is_empty())
        .fold(Vec::new(), |keys, labels| overlay(&keys, labels));
    let (goal, cap) = plan.coarsest(level.len(), limits.parts());
    // With a start in hand, nothing is lost by contracting further.
    let (goal, cap) = if parents.is_empty() {
        (goal, cap)
    } else {
        (4 * limits.parts(), 0.2 / limits.parts() as f64)
    };
    let start = parents.first().map(|labels| labels.to_vec());
    Ok(Cycle { limits, plan, goal, cap, seed }.descend(level, &keys, start, 0)?.labels)
}

struct Cycle<'a> {
    limits: &'a Limits,
    plan: &'a Plan<'a>,
    goal: usize,
    cap: f64,
    seed: u64,
}

impl Cycle<'_> {
    fn descend(
        &self,
        level: &Level,
        keys: &[u32],
        start: Option<Vec<u32>>,
        depth: u64,
    ) -> Result<Draft> {
        self.plan.monitor.check()?;
        let seed = random::hash(self.seed, depth);
        let relaxed = (depth > 0).then(|| self.limits.relaxed(level));
        let limits = relaxed.as_ref().unwrap_or(self.limits);
        let found = clusters(level, keys, self.goal, self.cap, self.plan, seed);
        let draft = match found.filter(|(_, count)| *count >= 2 * limits.parts()) {
            Some((clusters, count)) => {
                let coarse = level.contract(&clusters, count)?;
                let start = start.map(|labels| restrict(&labels, &clusters, count));
                let draft =
                    self.descend(&coarse, &restrict(keys, &clusters, count), start, depth + 1)?;
                drop(coarse);
                project(draft, clusters)
            }
            None => match start {
                Some(labels) => labels.into(),
                None => initial(level, limits, self.plan, seed)?.into(),
            },
        };
        refine(level, limits, self.plan, draft, depth == 0, seed)
    }
}

/// Turns each vertex's cluster into the cluster's label, in place.
pub fn project(coarse: Draft, mut clusters: Vec<u32>) -> Draft {
    let near = coarse.near.map(|near| {
        let mut is_near = vec![false; coarse.labels.len()];
        near.iter().for_each(|&cluster| is_near[cluster as usize] = true);
        parallel::filter(clusters.len(), 8 * CHUNK, |v| is_near[clusters[v] as usize])
    });
    parallel::fill_chunks(&mut clusters, 8 * CHUNK, &|_, chunk| {
        chunk.iter_mut().for_each(|cluster| *cluster = coarse.labels[*cluster as usize]);
    });
    Draft { labels: clusters, near }
}
