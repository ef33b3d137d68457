//! A partition of a graph on many ranks, which changes by moves that all ranks have weighed.

use crate::graph::boundary;
use crate::multilevel::Draft;
use crate::multilevel::balanced::{Level, Limits, Loads};
use crate::{Graph, measure};

/// The labels with their measures. Each step costs as much as the borders, not the graph.
pub struct State<'a> {
    pub loads: Loads<'a>,
    /// Of the vertices, then of the ghosts.
    pub labels: Vec<u32>,
    /// Holds every vertex that is on a border or next to a ghost, ascending.
    pub near: Vec<u32>,
    pub cut: f64,
}

impl<'a> State<'a> {
    pub fn new(level: &'a Level<'a>, limits: &'a Limits, draft: Draft) -> Self {
        let (graph, loads) = (&*level.graph, Loads::new(level, limits, &draft.labels));
        let mut labels = draft.labels;
        labels.resize(graph.extent(), 0);
        graph.share(&mut labels, 1);
        let near = draft.near.unwrap_or_else(|| boundary(graph, &labels));
        let cut = near.iter().map(|&v| measure::leaving(graph, &labels, v as usize)).sum::<f64>();
        let mut state = Self { loads, labels, near, cut: graph.team().sum(cut) / 2.0 };
        state.tidy(&[]);
        state
    }

    fn graph(&self) -> &'a Graph {
        &self.loads.level.graph
    }

    fn is_on_border(&self, vertex: u32) -> bool {
        let own = self.labels[vertex as usize];
        self.graph().neighbors(vertex as usize).iter().any(|&u| self.labels[u as usize] != own)
    }

    /// Makes `near` exact again after moves that concern `touched`.
    fn tidy(&mut self, touched: &[u32]) {
        let (graph, mut near) = (self.graph(), std::mem::take(&mut self.near));
        near.extend(touched);
        near.retain(|&v| self.is_on_border(v));
        near.extend(graph.frontier());
        near.sort();
        near.dedup();
        self.near = near;
    }

    /// The rank's vertices within `depth` edges of a border, ascending.
    pub fn band(&self, depth: usize) -> Vec<u32> {
        let (graph, n) = (self.graph(), self.graph().vertex_count());
        if depth == usize::MAX {
            return (0..n as u32).collect();
        }
        let mut band: Vec<u32> =
            self.near.iter().copied().filter(|&v| self.is_on_border(v)).collect();
        let (mut inside, mut next) = (vec![false; n], 0);
        band.iter().for_each(|&v| inside[v as usize] = true);
        for _ in 1..depth {
            for at in std::mem::replace(&mut next, band.len())..band.len() {
                let fresh = |&&u: &&u32| {
                    inside
                        .get_mut(u as usize)
                        .is_some_and(|inside| !std::mem::replace(inside, true))
                };
                band.extend(graph.neighbors(band[at] as usize).iter().filter(fresh));
            }
        }
        band.sort_unstable();
        band
    }

    /// Gives the vertices of each rank's `band` their new `parts`, if together that lowers the
    /// overload or, failing that, the cut.
    pub fn offer(&mut self, band: &[u32], parts: &[u32]) {
        let (graph, n, old) = (self.graph(), self.graph().vertex_count(), &self.labels);
        let moves = band.iter().zip(parts).filter(|&(&v, &to)| old[v as usize] != to);
        let mut next = old.clone();
        moves.clone().for_each(|(&v, &to)| next[v as usize] = to);
        graph.share(&mut next, 1);
        let (mut change, mut touched) = (0.0, Vec::new());
        for v in moves.map(|(&v, _)| v as usize) {
            touched.push(v as u32);
            for (u, weight) in graph.edges_of(v) {
                // An edge between two moved vertices is seen from both.
                let share = if next[u] == old[u] { weight } else { weight / 2.0 };
                change += share * (f64::from(next[u] != next[v]) - f64::from(old[u] != old[v]));
                touched.extend((u < n).then_some(u as u32));
            }
        }
        let loads = Loads::new(self.loads.level, self.loads.limits, &next[..n]);
        let change = graph.team().sum(change);
        if [loads.overload(), change] < [self.loads.overload(), 0.0] {
            (self.loads, self.labels, self.cut) = (loads, next, self.cut + change);
            touched.sort_unstable();
            touched.dedup();
            self.tidy(&touched);
        }
    }
}
