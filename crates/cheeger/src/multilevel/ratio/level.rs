//! One graph of the hierarchy, and the moves on it.

use std::borrow::Cow;

use super::{Cost, Tally};
use crate::graph::{boundary, moved_boundary, restrict};
use crate::search::{climb, greedy};
use crate::{Graph, measure};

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
