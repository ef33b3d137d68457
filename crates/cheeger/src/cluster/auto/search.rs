//! The multilevel search: many small communities, the best grouping of those, and refinement.

use std::sync::Arc;

use super::coarse;
use super::objective::{CLEANER, HANDFUL, Kind, Objective};
use crate::Result;
use crate::cluster::{ClusterOptions, Task};
use crate::eigen::aggregate;
use crate::graph::restrict;
use crate::measure::normalized_cut;
use crate::random::{self, Rng};
use crate::refine::{Level, Pyramid, communities};

/// Each level aims at this many vertices to a community, in this many rounds of moves.
const SHRINKAGE: usize = 8;
const ROUNDS: usize = 3;
/// A level with more vertices is coarsened even if it has no small communities.
const LARGEST_COARSEST: usize = 1000;
/// The most cycles after the first.
const CYCLES: usize = 2;
/// A small graph gets as many starts as make up this much work, which nobody waits for.
const SMALL_WORK: usize = 40_000;
/// Past this much work, the first communities are found once and serve every cycle.
const LARGE_WORK: usize = 1_000_000;

/// A partition, the objective that found it, and its value after each cycle.
pub struct Found {
    pub labels: Vec<u32>,
    pub kind: Kind,
    pub history: Vec<f64>,
}

/// The search for `k` clusters of one graph.
pub struct Search<'a> {
    pub level: Level<'a>,
    pub k: usize,
    pub objective: Objective,
    /// The first communities of a large graph, and their number.
    first: Option<Arc<(Vec<u32>, usize)>>,
    options: &'a ClusterOptions,
}

impl<'a> Search<'a> {
    pub fn new(task: &'a Task<'_>, k: usize) -> Self {
        let level = Level { pins: task.known.clone(), ..Level::new(&task.graph, &task.masses) };
        let objective = Objective::new(&level, k);
        let mut search = Self { objective, level, k, first: None, options: task.options };
        if work(&search.level) > LARGE_WORK && search.level.total() > 100 * SHRINKAGE * k {
            let (mut resolution, mut rng) =
                (f64::INFINITY, random::stream(task.options.seed, u64::MAX));
            search.first = search
                .group(&search.level, &[], search.coarsest_size(), &mut resolution, &mut rng)
                .map(Arc::new);
        }
        search
    }

    /// The same search with no vertex pinned.
    pub fn unpinned(&self) -> Search<'_> {
        Search {
            level: Level::new(&self.level.graph, &self.level.mass),
            first: self.first.clone(),
            ..*self
        }
    }

    pub fn for_each_kind(&self, find: impl Fn(Kind) -> Result<Found> + Sync) -> Result<Vec<Found>> {
        self.level.graph.team().run([Kind::Modularity, Kind::NormalizedCut].into_iter(), find)
    }

    /// The partition with the best rating.
    pub fn best(&self, mut found: Vec<Found>) -> Found {
        let ratings: Vec<f64> = found
            .iter()
            .map(|found| self.objective.rating(&self.level, &found.labels, self.k))
            .collect();
        let best = (0..found.len()).min_by(|&a, &b| ratings[a].total_cmp(&ratings[b])).unwrap_or(0);
        found.swap_remove(best)
    }

    /// Communities of communities, down to about `goal` of them. If `labels` are given, none
    /// straddles them, and they follow down.
    pub fn coarsen(
        &self,
        labels: &mut Option<Vec<u32>>,
        goal: usize,
        rng: &mut Rng,
    ) -> Result<Pyramid<'_>> {
        let (mut resolution, mut first) = (f64::INFINITY, self.first.as_deref());
        Pyramid::new(&self.level, labels, &self.options.monitor, |level, labels| {
            match first.take() {
                Some((groups, count)) => Some(split_along(groups, *count, labels)),
                None => self.group(level, labels, goal, &mut resolution, rng),
            }
        })
    }

    /// The communities of one level, unless it is coarse enough. It lowers `resolution` to theirs.
    fn group(
        &self,
        level: &Level<'_>,
        labels: &[u32],
        goal: usize,
        resolution: &mut f64,
        rng: &mut Rng,
    ) -> Option<(Vec<u32>, usize)> {
        let n = level.total();
        if 2 * n <= 3 * goal {
            return None;
        }
        // A community of mass share s holds together up to a resolution of about 1 / s.
        *resolution = resolution.min(0.4 * (n / SHRINKAGE).max(goal) as f64);
        for _ in 0..12 {
            let price = self.objective.price(*resolution);
            let (groups, count) = communities(level, [price, f64::INFINITY], labels, ROUNDS, rng);
            let total = level.graph.team().count(count);
            if 10 * total <= 8 * n {
                if total >= self.k.max(goal / 4) {
                    return Some((groups, count));
                }
                break;
            }
            *resolution /= 3.0;
        }
        (n > (8 * goal).max(LARGEST_COARSEST)).then(|| small_groups(level, labels))
    }

    /// How many communities the coarsest graph should have.
    fn coarsest_size(&self) -> usize {
        let n = self.level.total();
        (8 * self.k).max((n / 12).clamp(30, 100)).max((n / 100).min(300))
    }

    /// The best partition for each objective.
    pub fn unsupervised(&self) -> Result<Vec<Found>> {
        let (seed, monitor) = (self.options.seed, &self.options.monitor);
        let starts =
            self.options.starts.unwrap_or((SMALL_WORK / work(&self.level)).clamp(1, 4)) as u64;
        let start = |start: u64| {
            let mut pyramid =
                self.coarsen(&mut None, self.coarsest_size(), &mut random::stream(seed, start))?;
            pyramid.gather(None);
            monitor.report("clusters", 0.3)?;
            let rng = |kind| random::stream(random::hash(seed, start), kind as u64);
            let mut found = self.for_each_kind(|kind| {
                self.ascend(&pyramid, self.search_coarsest(&pyramid, kind, &mut rng(kind))?, kind)
            })?;
            if start == 0 {
                found.extend(self.separate_groups(
                    &pyramid,
                    found[1].history[0],
                    &mut rng(Kind::BareCut),
                )?);
            }
            Ok(found)
        };
        let mut found: Vec<Found> =
            self.level.graph.team().run(0..starts, start)?.into_iter().flatten().collect();
        found.sort_by(|a, b| a.history[0].total_cmp(&b.history[0]));
        monitor.report("clusters", 0.6)?;
        let mut polished = self.for_each_kind(|kind| {
            let best = found.iter().find(|found| found.kind == kind).unwrap_or(&found[0]);
            self.polish(best.labels.clone(), kind)
        })?;
        polished.extend(found.into_iter().filter(|found| found.kind == Kind::BareCut));
        Ok(polished)
    }

    /// A partition with small clusters that stand well apart, if its cut is far under `rival`.
    fn separate_groups(
        &self,
        pyramid: &Pyramid<'_>,
        rival: f64,
        rng: &mut Rng,
    ) -> Result<Option<Found>> {
        // With more clusters, any that is more than a handful goes uncharged anyway.
        if self.k as f64 * HANDFUL > 0.2 {
            return Ok(None);
        }
        let (level, bare) = (pyramid.coarsest(), self.objective.with(Kind::BareCut));
        let labels = coarse::search(level, self.k, bare, self.k, rng, &self.options.monitor)?;
        let cut = normalized_cut(&level.graph, &level.mass, &labels, self.k);
        (CLEANER * cut < rival).then(|| self.ascend(pyramid, labels, Kind::BareCut)).transpose()
    }

    /// Spends about as much on the coarsest graph as a few passes over the finest would cost.
    pub fn search_coarsest(
        &self,
        pyramid: &Pyramid<'_>,
        kind: Kind,
        rng: &mut Rng,
    ) -> Result<Vec<u32>> {
        let (fine, coarse) = (work(&self.level), work(pyramid.coarsest()));
        let least = (2 * self.k).clamp(8, 100).min((4 * fine).max(50 * SMALL_WORK) / coarse);
        let trials = (fine / coarse).clamp(least, 30 * self.k);
        coarse::search(
            pyramid.coarsest(),
            self.k,
            self.objective.with(kind),
            trials,
            rng,
            &self.options.monitor,
        )
    }

    /// Refines labels of the coarsest level on the way to the finest.
    pub fn ascend(&self, pyramid: &Pyramid<'_>, labels: Vec<u32>, kind: Kind) -> Result<Found> {
        let (mut value, objective) = (0.0, self.objective.with(kind));
        let labels = pyramid.ascend(labels, &self.options.monitor, |level, labels| {
            value = level.improve(labels, self.k, objective, 1)
        })?;
        Ok(Found { labels, kind, history: vec![value] })
    }

    /// Cycles that coarsen within the clusters, so that whole communities can change sides.
    pub fn polish(&self, mut labels: Vec<u32>, kind: Kind) -> Result<Found> {
        let mut rng = random::stream(!self.options.seed, kind as u64);
        let mut history =
            vec![self.level.improve(&mut labels, self.k, self.objective.with(kind), 0)];
        // Clusters that hardly touch have no communities to trade.
        let (graph, all) = (&*self.level.graph, self.level.graph.with_ghosts(&labels, 1));
        let touching = graph.team().count(crate::search::boundary(graph, &all).len());
        for _ in 0..if 2000 * touching < self.level.total() { 0 } else { CYCLES } {
            let mut coarse = Some(labels);
            let pyramid = self.coarsen(&mut coarse, 4 * self.k, &mut rng)?;
            let found = self.ascend(&pyramid, coarse.unwrap_or_default(), kind)?;
            let before = history[history.len() - 1];
            labels = found.labels;
            history.push(found.history[0].min(before));
            if found.history[0] > 0.995 * before {
                break;
            }
        }
        Ok(Found { labels, kind, history })
    }
}

/// The groups, with those that straddle `labels` in pieces, and their number.
fn split_along(groups: &[u32], count: usize, labels: &[u32]) -> (Vec<u32>, usize) {
    let (main, mut groups) = (restrict(labels, groups, count), groups.to_vec());
    let mut pieces = foldhash::HashMap::default();
    for (group, &label) in groups.iter_mut().zip(labels) {
        if main[*group as usize] != label {
            let next = (count + pieces.len()) as u32;
            *group = *pieces.entry((*group, label)).or_insert(next);
        }
    }
    (groups, count + pieces.len())
}

/// Groups of a few vertices for a level whose communities are all or nothing, such as a clique
/// or the leaves of a hub. None straddles `within`.
fn small_groups(level: &Level<'_>, within: &[u32]) -> (Vec<u32>, usize) {
    let joins = |u: usize, v: usize| within.get(u) == within.get(v);
    let (mut groups, mut count) = aggregate(&level.graph, SHRINKAGE, 0..level.size(), joins);
    // Each aggregate's latest group, and how full that is.
    let mut open: Vec<(u32, usize)> = (0..count as u32).map(|group| (group, 0)).collect();
    for group in &mut groups {
        let (name, size) = &mut open[*group as usize];
        if *size == 2 * SHRINKAGE {
            (*name, *size, count) = (count as u32, 0, count + 1);
        }
        (*group, *size) = (*name, *size + 1);
    }
    (groups, count)
}

/// The cost of one pass over a level.
fn work(level: &Level<'_>) -> usize {
    level.graph.team().count(level.size() + level.graph.edge_count())
}
