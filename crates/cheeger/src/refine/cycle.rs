//! Coarsen, then improve the labels on every level on the way back.

use std::borrow::Cow;

use super::{Cost, Tally};
use crate::distributed::may_gather;
use crate::graph::restrict;
use crate::search::{boundary, climb, greedy, moved_boundary};
use crate::{Graph, Monitor, Result, measure, parallel};

/// A graph whose vertices may stand for groups of the original ones.
pub struct Level<'a> {
    pub graph: Cow<'a, Graph>,
    pub mass: Cow<'a, [f64]>,
    /// The weight of the edges that leave each group.
    pub degree: Vec<f64>,
    /// The part that each vertex must stay in, or [`NONE`](crate::NONE). Empty if all are free.
    pub pins: Vec<u32>,
}

impl<'a> Level<'a> {
    pub fn new(graph: &'a Graph, mass: &'a [f64]) -> Self {
        Self {
            degree: graph.degrees(),
            graph: Cow::Borrowed(graph),
            mass: Cow::Borrowed(mass),
            pins: Vec::new(),
        }
    }

    pub fn size(&self) -> usize {
        self.mass.len()
    }

    /// The number of vertices on all ranks.
    pub fn total(&self) -> usize {
        self.graph.total_vertices()
    }

    /// Merges the vertices that share a group below `count`. A pin holds its whole group.
    pub fn contracted(&self, groups: &[u32], count: usize) -> Level<'static> {
        let graph = self.graph.contract(groups, count);
        Level {
            mass: Cow::Owned(measure::totals(groups, count, &self.mass)),
            degree: graph.degrees(),
            graph: Cow::Owned(graph),
            pins: restrict(&self.pins, groups, count),
        }
    }

    /// Improves the labels by single moves: downhill, then in up to `climbs` passes that may go
    /// uphill. Returns the total cost.
    pub fn improve(&self, labels: &mut [u32], k: usize, cost: impl Cost, climbs: usize) -> f64 {
        let (graph, team) = (&*self.graph, self.graph.team());
        let mut all = graph.with_ghosts(labels, 1).into_owned();
        let mut border = boundary(graph, &all);
        let mut tally = Tally::new(self, &all, &border, k, cost);
        if team.is_alone() {
            return self.search(labels, (&all, &border), k, &mut tally, climbs);
        }
        // Ranks that move at once each count on the others standing still, so the result is
        // measured, and kept only if it is better. Then they take turns.
        let turns = team.ranks().min(4);
        for round in 0..=2 * turns {
            let mut next = all.clone();
            if round == 0 || team.rank() % turns == round % turns {
                self.search(&mut next, (&all, &border), k, &mut tally.clone(), climbs);
            }
            graph.share(&mut next, 1);
            let edge = match next[self.size()..] == all[self.size()..] {
                true => moved_boundary(graph, &next, &all, &border),
                false => boundary(graph, &next),
            };
            let found = Tally::new(self, &next, &edge, k, cost);
            if found.total() <= tally.total() {
                (all, border, tally) = (next, edge, found);
                if round == 0 && !graph.borders_cross_ranks(&all, &border) {
                    break;
                }
            }
        }
        labels.copy_from_slice(&all[..self.size()]);
        tally.total()
    }

    /// `start` is a copy of `labels`, and `border` their boundary.
    fn search<C: Cost>(
        &self,
        labels: &mut [u32],
        (start, border): (&[u32], &[u32]),
        k: usize,
        tally: &mut Tally<'_, C>,
        climbs: usize,
    ) -> f64 {
        let negligible = 1e-10 * tally.total().abs();
        greedy(&self.graph, labels, k, tally, border.to_vec(), 10, negligible);
        for _ in 0..climbs {
            let seeds = moved_boundary(&self.graph, labels, start, border);
            let patience = (seeds.len() / 2).clamp(10, 400);
            if climb(&self.graph, labels, k, tally, &seeds, patience) <= 1e6 * negligible {
                break;
            }
        }
        tally.total()
    }
}

/// A graph and its ever coarser contractions.
pub struct Pyramid<'a> {
    finest: &'a Level<'a>,
    /// The group of each vertex of the level above, and the level that they make.
    coarser: Vec<(Vec<u32>, Level<'static>)>,
}

impl<'a> Pyramid<'a> {
    /// Contracts by `group(level, labels)` for as long as that returns groups that shrink the
    /// level. `labels` follow down, if given; groups must then not straddle them.
    pub fn new(
        finest: &'a Level<'a>,
        labels: &mut Option<Vec<u32>>,
        monitor: &Monitor,
        mut group: impl FnMut(&Level<'_>, &[u32]) -> Option<(Vec<u32>, usize)>,
    ) -> Result<Self> {
        let mut pyramid = Self { finest, coarser: Vec::new() };
        loop {
            monitor.check()?;
            if may_gather(&pyramid.coarsest().graph, finest.total(), 0) {
                pyramid.gather(labels.as_mut());
            }
            let level = pyramid.coarsest();
            let shrinks = |count: usize| 20 * level.graph.team().count(count) < 19 * level.total();
            let Some((groups, count)) = group(level, labels.as_deref().unwrap_or_default())
                .filter(|(_, count)| shrinks(*count))
            else {
                return Ok(pyramid);
            };
            if let Some(labels) = labels {
                *labels = restrict(labels, &groups, count);
            }
            let coarse = level.contracted(&groups, count);
            pyramid.coarser.push((groups, coarse));
        }
    }

    /// If the coarsest level is spread over ranks, adds the whole of it as a level on each.
    pub fn gather(&mut self, labels: Option<&mut Vec<u32>>) {
        let Level { graph, mass, degree, .. } = self.coarsest();
        let team = graph.team();
        if team.is_alone() {
            return;
        }
        if let Some(labels) = labels {
            *labels = team.gather(labels);
        }
        let whole = Level {
            graph: Cow::Owned(graph.gathered()),
            mass: Cow::Owned(team.gather(mass)),
            degree: team.gather(degree),
            pins: Vec::new(),
        };
        let places = (graph.first_vertex() as u32..).take(mass.len()).collect();
        self.coarser.push((places, whole));
    }

    fn level(&self, depth: usize) -> &Level<'a> {
        depth.checked_sub(1).map_or(self.finest, |above| &self.coarser[above].1)
    }

    pub fn coarsest(&self) -> &Level<'a> {
        self.level(self.coarser.len())
    }

    /// Carries labels from the coarsest level to the finest, calling `improve` on each level.
    pub fn ascend(
        &self,
        mut labels: Vec<u32>,
        monitor: &Monitor,
        mut improve: impl FnMut(&Level<'_>, &mut [u32]),
    ) -> Result<Vec<u32>> {
        improve(self.coarsest(), &mut labels);
        for (depth, (groups, _)) in self.coarser.iter().enumerate().rev() {
            monitor.check()?;
            labels = parallel::tabulate(groups.len(), |v| labels[groups[v] as usize]);
            improve(self.level(depth), &mut labels);
        }
        Ok(labels)
    }
}
