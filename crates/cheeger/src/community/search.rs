//! One iteration: move, refine and aggregate down the levels, and move again on the way up.

use serde::Serialize;

use super::level::{Level, Null, Surplus};
use super::moves::{local_moves, visiting_order};
use super::subsets::subsets;
use crate::multilevel::{Draft, LevelSize, Scheme, Step, Watch, cycle};
use crate::{Result, measure, random};

/// How thoroughly communities are searched.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Plan {
    /// Aggregate well-connected subsets, as Leiden does, and not whole communities, as Louvain does.
    pub refines: bool,
    /// The most rounds of moves on each level on the way down, and on the way up.
    pub rounds_down: usize,
    pub rounds_up: usize,
}

impl Plan {
    /// With the moves on the way up, one iteration is as good as two without.
    pub const ITERATIONS: usize = 1;
    /// In many rounds on the way down, one label could sweep through a large group and on into the
    /// next, which no later level can part again. The way up makes the moves that are left.
    pub const LEIDEN: Self = Self { refines: true, rounds_down: 2, rounds_up: 10 };
    /// For communities that are only a start, and are merged and refined afterwards.
    pub const ROUGH: Self = Self { refines: false, rounds_down: 4, rounds_up: 2 };
}

struct Search<'a, const D: usize> {
    null: Null<D>,
    plan: Plan,
    seed: u64,
    /// The communities of the level that was reached.
    labels: Vec<u32>,
    coarsest: usize,
    finest: std::marker::PhantomData<&'a ()>,
}

/// Improves `start`, whose labels are below the level's size, or else single vertices. Returns
/// communities that are numbered by their first vertex, and their number.
pub fn search<const D: usize>(
    level: &Level<'_, D>,
    (null, plan): (Null<D>, Plan),
    start: Option<Vec<u32>>,
    (watch, seed): (&Watch, u64),
) -> Result<(Vec<u32>, usize)> {
    let labels = start.unwrap_or_else(|| (0..level.size() as u32).collect());
    let mut scheme = Search { null, plan, seed, labels, coarsest: 0, finest: Default::default() };
    let mut labels = cycle(&mut scheme, level, watch, seed)?;
    let count = measure::number_by_first(&mut labels, level.size()).len();
    Ok((labels, count))
}

impl<const D: usize> Search<'_, D> {
    fn improve(&self, level: &Level<'_, D>, labels: &mut [u32], depth: usize, rounds: usize) {
        let mut quality = Surplus::new(level, self.null, labels);
        let order = visiting_order(&level.graph, random::hash(self.seed, depth as u64));
        local_moves(level.edges(), (labels, level.size()), &mut quality, (&order, None), rounds);
    }
}

impl<'a, const D: usize> Scheme for Search<'a, D> {
    type Level = Level<'a, D>;

    fn size(level: &Self::Level) -> LevelSize {
        LevelSize::of(&level.graph)
    }

    fn coarsen(&mut self, level: &Self::Level, depth: usize) -> Result<Option<Step<Self::Level>>> {
        let (n, mut labels) = (level.size(), std::mem::take(&mut self.labels));
        self.improve(level, &mut labels, depth, self.plan.rounds_down);
        let count = measure::number_by_first(&mut labels, n).len();
        if count == n {
            (self.labels, self.coarsest) = (labels, depth);
            return Ok(None);
        }
        let seed = random::hash(!self.seed, depth as u64);
        // Subsets that hardly shrink the level would make many levels, each as costly as this.
        let (groups, total) = (self.plan.refines)
            .then(|| subsets(level, self.null, (&labels, count), seed))
            .filter(|&(_, total)| 20 * (n - total) > n - count)
            .unwrap_or_else(|| (labels.clone(), count));
        self.labels = crate::graph::restrict(&labels, &groups, total);
        let mut coarse = level.contracted(&groups, total);
        if self.null.cohesion > 0.0 {
            let volumes = level
                .graph
                .tabulate(|v| level.graph.degree(v) + level.inside.get(v).unwrap_or(&0.0));
            let volumes = measure::totals(&groups, total, &volumes);
            coarse.inside =
                coarse.graph.tabulate(|group| volumes[group] - coarse.graph.degree(group));
        }
        Ok(Some((groups, coarse)))
    }

    fn start(&mut self, _: &Self::Level, _: usize) -> Result<Draft> {
        Ok(std::mem::take(&mut self.labels).into())
    }

    fn refine(&mut self, level: &Self::Level, mut draft: Draft, depth: usize) -> Result<Draft> {
        if depth < self.coarsest {
            self.improve(level, &mut draft.labels, depth, self.plan.rounds_up);
        }
        Ok(draft)
    }
}
