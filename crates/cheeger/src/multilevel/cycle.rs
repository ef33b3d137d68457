//! The hierarchy of levels, and the way down and up it.

use std::time::Instant;

use super::{LevelSize, Watch};
use crate::parallel::{self, CHUNK};
use crate::{Monitor, Result};

/// A partition on its way up the hierarchy.
pub struct Draft {
    pub labels: Vec<u32>,
    /// A list that holds every vertex with a neighbour in another part, if one is known.
    pub near: Option<Vec<u32>>,
}

impl From<Vec<u32>> for Draft {
    fn from(labels: Vec<u32>) -> Self {
        Self { labels, near: None }
    }
}

impl Draft {
    /// Turns each vertex's group into the group's label, in place.
    fn project(self, mut groups: Vec<u32>) -> Self {
        let near = self.near.map(|near| {
            let mut is_near = vec![false; self.labels.len()];
            near.iter().for_each(|&group| is_near[group as usize] = true);
            parallel::filter(groups.len(), 8 * CHUNK, |v| is_near[groups[v] as usize])
        });
        parallel::fill_chunks(&mut groups, 8 * CHUNK, &|_, chunk| {
            chunk.iter_mut().for_each(|group| *group = self.labels[*group as usize]);
        });
        Self { labels: groups, near }
    }
}

/// The group of each vertex of a level, and the level that the groups make.
pub type Step<L> = (Vec<u32>, L);

/// The three phases of a cycle on one type of level. Depth 0 is the finest.
pub trait Scheme {
    type Level;

    fn size(level: &Self::Level) -> LevelSize;

    /// The next coarser level, or `None` if this one is the coarsest.
    fn coarsen(&mut self, level: &Self::Level, depth: usize) -> Result<Option<Step<Self::Level>>>;

    /// A first answer on the coarsest level.
    fn start(&mut self, level: &Self::Level, depth: usize) -> Result<Draft>;

    /// Improves the answer on a level. The coarsest comes first.
    fn refine(&mut self, level: &Self::Level, draft: Draft, depth: usize) -> Result<Draft>;
}

/// Runs a scheme once, and books it under `seed`. Each level is freed as soon as it is left.
pub fn cycle<S: Scheme>(
    scheme: &mut S,
    finest: &S::Level,
    watch: &Watch,
    seed: u64,
) -> Result<Vec<u32>> {
    let began = Instant::now();
    let mut levels =
        Hierarchy::build(finest, &watch.monitor, |level, depth| scheme.coarsen(level, depth))?;
    let sizes = (0..=levels.depth()).map(|depth| S::size(levels.level(depth))).collect();
    let coarsened = Instant::now();
    let mut draft = scheme.start(levels.coarsest(), levels.depth())?;
    let started = Instant::now();
    loop {
        watch.monitor.check()?;
        draft = scheme.refine(levels.coarsest(), draft, levels.depth())?;
        let Some((groups, _)) = levels.coarser.pop() else { break };
        draft = draft.project(groups);
    }
    watch.record(seed, sizes, [began, coarsened, started, Instant::now()]);
    Ok(draft.labels)
}

/// A level and its ever coarser contractions.
pub struct Hierarchy<'a, L> {
    finest: &'a L,
    coarser: Vec<Step<L>>,
}

impl<'a, L> Hierarchy<'a, L> {
    /// Adds levels for as long as `coarsen(level, depth)` has one.
    pub fn build(
        finest: &'a L,
        monitor: &Monitor,
        mut coarsen: impl FnMut(&L, usize) -> Result<Option<Step<L>>>,
    ) -> Result<Self> {
        let mut levels = Self { finest, coarser: Vec::new() };
        loop {
            monitor.check()?;
            let Some(step) = coarsen(levels.coarsest(), levels.depth())? else { return Ok(levels) };
            levels.push(step);
        }
    }

    pub fn push(&mut self, step: Step<L>) {
        self.coarser.push(step);
    }

    /// The depth of the coarsest level.
    fn depth(&self) -> usize {
        self.coarser.len()
    }

    fn level(&self, depth: usize) -> &L {
        depth.checked_sub(1).map_or(self.finest, |above| &self.coarser[above].1)
    }

    pub fn coarsest(&self) -> &L {
        self.level(self.depth())
    }
}
