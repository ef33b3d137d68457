//! Communication volume as the objective: over all vertices, the other parts that each touches.

use super::detour::has_detours;
use super::tuning::MOVES;
use crate::graph::boundary;
use crate::multilevel::balanced::{Level, Limits, Loads};
use crate::search::{self, Move, Objective};
use crate::{Graph, Monitor, Result};

/// Lowers the volume of a balanced partition, keeping the parts `connected` if asked.
pub fn lower_volume(
    level: &Level,
    limits: &Limits,
    labels: &mut [u32],
    connected: bool,
    passes: usize,
    monitor: &Monitor,
) -> Result<()> {
    let (graph, k) = (&*level.graph, limits.parts());
    let mut volume = Volume::new(Loads::new(level, limits, labels), labels, connected);
    for _ in 0..passes {
        let (border, mut gain) = (boundary(graph, labels), 0.0);
        // In stretches, so that a cancellation is soon noticed.
        for seeds in border.chunks((labels.len() / 16).max(4096)) {
            monitor.check()?;
            gain += search::greedy(graph, labels, k, &mut volume, seeds.to_vec(), 4, 1e-9);
            gain += search::climb(graph, labels, k, &mut volume, seeds, 50 + seeds.len() / 8);
        }
        if gain < 0.003 * border.len() as f64 {
            break;
        }
    }
    Ok(())
}

struct Volume<'a> {
    loads: Loads<'a>,
    graph: &'a Graph,
    labels: Vec<u32>,
    connected: bool,
    /// For each vertex, the parts of its neighbours with their numbers. Empty while all are in
    /// its own part, as most are.
    tallies: Vec<Vec<(u32, u32)>>,
}

impl<'a> Volume<'a> {
    fn new(loads: Loads<'a>, labels: &[u32], connected: bool) -> Self {
        let graph = &*loads.level.graph;
        let mut tallies = vec![Vec::new(); labels.len()];
        for v in boundary(graph, labels) {
            for &u in graph.neighbors(v as usize) {
                add(&mut tallies[v as usize], labels[u as usize], 1);
            }
        }
        Self { loads, graph, labels: labels.to_vec(), connected, tallies }
    }

    /// The neighbours of `vertex` in `part`.
    #[inline(always)]
    fn count(&self, vertex: usize, part: u32) -> u32 {
        let tally = &self.tallies[vertex];
        if tally.is_empty() && self.labels[vertex] == part {
            return self.graph.neighbors(vertex).len() as u32;
        }
        tally.iter().find(|entry| entry.0 == part).map_or(0, |entry| entry.1)
    }

    /// Writes out the tally of a vertex that has none yet.
    fn open(&mut self, vertex: usize) -> &mut Vec<(u32, u32)> {
        let tally = &mut self.tallies[vertex];
        if tally.is_empty() {
            tally.push((self.labels[vertex], self.graph.neighbors(vertex).len() as u32));
        }
        tally
    }
}

fn add(tally: &mut Vec<(u32, u32)>, part: u32, change: i32) {
    match tally.iter_mut().find(|entry| entry.0 == part) {
        Some(entry) => entry.1 = entry.1.wrapping_add_signed(change),
        None => tally.push((part, 1)),
    }
}

impl Objective for Volume<'_> {
    fn gain(&self, step: &Move) -> Option<f64> {
        if self.graph.neighbors(step.vertex as usize).len() > MOVES.volume_hub {
            return None;
        }
        let cut_gain = self.loads.gain(step)? / self.loads.level.edge_weight;
        let &Move { vertex, from, to, tie_from, tie_to } = step;
        let mut gain = 1 - i32::from(tie_from > 0.0);
        for u in self.graph.neighbors(vertex as usize).iter().map(|&u| u as usize) {
            gain += i32::from(self.labels[u] != from && self.count(u, from) == 1);
            gain -= i32::from(self.labels[u] != to && self.count(u, to) == 0);
        }
        if self.connected && !has_detours(self.graph, vertex as usize, |u| self.labels[u] == from) {
            return None;
        }
        // The cut decides among the many moves that leave the volume as it is.
        let migration = cut_gain - (tie_to - tie_from) / self.loads.level.edge_weight;
        Some(f64::from(gain) + migration + 1e-3 * cut_gain)
    }

    fn apply(&mut self, step: &Move) {
        self.loads.apply(step);
        self.open(step.vertex as usize);
        for &u in self.graph.neighbors(step.vertex as usize) {
            let tally = self.open(u as usize);
            add(tally, step.from, -1);
            add(tally, step.to, 1);
        }
        self.labels[step.vertex as usize] = step.to;
    }
}
