//! Coarsening within the parts, on one machine or many.

use std::borrow::Cow;

use super::{Cost, Level};
use crate::Result;
use crate::graph::restrict;
use crate::multilevel::{Draft, LevelSize, Scheme, Step, Watch, cycle};

/// A group for each vertex and their number, or `None` to stop coarsening.
type Grouping = Option<(Vec<u32>, usize)>;

/// Contracts by `group(level, labels)`, if that shrinks the level. `labels` follow down, if
/// given; groups must then not straddle them. A small level on many ranks is gathered instead.
fn step(
    level: &Level<'_>,
    finest: usize,
    labels: &mut Option<Vec<u32>>,
    group: &mut impl FnMut(&Level<'_>, &[u32]) -> Grouping,
) -> Option<Step<Level<'static>>> {
    let team = level.graph.team();
    if !team.is_alone() && level.graph.may_gather(finest, 0) {
        return Some(gathered(level, labels.as_mut()));
    }
    let (groups, count) = group(level, labels.as_deref().unwrap_or_default())
        .filter(|(_, count)| 20 * team.count(*count) < 19 * level.total())?;
    if let Some(labels) = labels {
        *labels = restrict(labels, &groups, count);
    }
    let coarse = level.contracted(&groups, count);
    Some((groups, coarse))
}

/// The whole of a level, on each rank.
fn gathered(level: &Level<'_>, labels: Option<&mut Vec<u32>>) -> Step<Level<'static>> {
    let Level { graph, mass, degree, .. } = level;
    let team = graph.team();
    if let Some(labels) = labels {
        *labels = team.gather(labels);
    }
    let whole = Level {
        graph: Cow::Owned(graph.gathered()),
        mass: Cow::Owned(team.gather(mass)),
        degree: team.gather(degree),
        pins: Vec::new(),
    };
    ((graph.first_vertex() as u32..).take(mass.len()).collect(), whole)
}

/// One cycle from `labels`, with up to `climbs` uphill passes on each level. Returns the total
/// cost too.
pub fn improve_by_cycle<'a>(
    level: &'a Level<'a>,
    (labels, k): (Vec<u32>, usize),
    (cost, climbs): (impl Cost, usize),
    (watch, seed): (&Watch, u64),
    group: impl FnMut(&Level<'_>, &[u32]) -> Grouping,
) -> Result<(f64, Vec<u32>)> {
    let mut scheme =
        Within { finest: level, labels: Some(labels), k, cost, climbs, group, total: 0.0 };
    let labels = cycle(&mut scheme, level, watch, seed)?;
    Ok((scheme.total, labels))
}

struct Within<'a, C, F> {
    finest: &'a Level<'a>,
    labels: Option<Vec<u32>>,
    k: usize,
    cost: C,
    climbs: usize,
    group: F,
    total: f64,
}

impl<'a, C: Cost, F: FnMut(&Level<'_>, &[u32]) -> Grouping> Scheme for Within<'a, C, F> {
    type Level = Level<'a>;

    fn size(level: &Level<'a>) -> LevelSize {
        LevelSize::of(&level.graph)
    }

    fn coarsen(&mut self, level: &Level<'a>, _: usize) -> Result<Option<Step<Level<'a>>>> {
        Ok(step(level, self.finest.total(), &mut self.labels, &mut self.group))
    }

    fn start(&mut self, _: &Level<'a>, _: usize) -> Result<Draft> {
        Ok(self.labels.take().unwrap_or_default().into())
    }

    fn refine(&mut self, level: &Level<'a>, mut draft: Draft, _: usize) -> Result<Draft> {
        self.total = level.improve(&mut draft.labels, self.k, self.cost, self.climbs);
        Ok(draft)
    }
}
