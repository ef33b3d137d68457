//! Mean curvature flow by minimising movements (after van Gennip et al., 2014).
//!
//! One step between two clusters minimises `cut + Σ m g / τ` over the vertices that change
//! sides, where `g` is the number of hops to the other side. That is a minimum s–t cut. With
//! more clusters, each pair that touches takes such a step in turn.

use super::FLOOR;
use crate::cluster::{Beginning, Outcome, Task};
use crate::graph::flow::{Network, Side};
use crate::graph::{Ties, boundary};
use crate::measure::{self, ensure_one_each};
use crate::parallel::Share;
use crate::{Graph, Laplacian, NONE, Result};

crate::tuning::tuning! {
    FLOW: Flow {
        /// By default a frozen flow doubles its time step this often.
        doublings: usize = 2,
    }
}

/// The curvature `Δχ` of each vertex's own cluster: the weight that leaves the vertex for other
/// clusters, over its mass.
///
/// For two clusters, the curvature of one at a vertex of the other is minus this.
pub fn curvature(graph: &Graph, laplacian: Laplacian, labels: &[u32]) -> Result<Vec<f64>> {
    ensure_one_each(graph, labels.len(), "labels")?;
    Ok(curvatures(graph, &laplacian.masses(graph)?, labels))
}

fn curvatures(graph: &Graph, masses: &[f64], labels: &[u32]) -> Vec<f64> {
    graph.tabulate(|v| measure::leaving(graph, labels, v) / masses[v])
}

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let (options, graph, k) = (task.options, &task.graph, task.k);
    let start = Beginning::of(task)?;
    let mut labels = start.labels.clone();
    let sharpest = curvatures(graph, &task.masses, &labels).into_iter().fold(0.0, f64::max);
    let mut tau =
        options.flow.tau.unwrap_or(2.0 / if sharpest > 0.0 { sharpest } else { task.rate() });
    let mut doublings = if options.flow.tau.is_some() { 0 } else { FLOW.doublings };
    let share = options.flow.floor.unwrap_or(FLOOR);
    let mut sizes = measure::sizes(&labels, k);
    let floors: Vec<usize> =
        sizes.iter().map(|&size| ((share * size as f64) as usize).max(1)).collect();
    let mut history = vec![measure::cut(graph, &labels)];
    let steps = options.flow.steps.unwrap_or(100);
    for step in 0..steps {
        let mut moved = false;
        for round in rounds(graph, &labels, k) {
            options.monitor.report("flow", step as f64 / steps as f64)?;
            let flips: Vec<Vec<u32>> =
                round.iter().par_map(|border| border.flips(task, &labels, tau));
            for (Border { pair: [a, b], .. }, flips) in round.iter().zip(flips) {
                let leaving = flips.iter().filter(|&&v| labels[v as usize] == *a).count();
                let (a, b, arriving) = (*a as usize, *b as usize, flips.len() - leaving);
                let after = [sizes[a] + arriving - leaving, sizes[b] + leaving - arriving];
                if !flips.is_empty() && after[0] >= floors[a] && after[1] >= floors[b] {
                    flips.iter().for_each(|&v| labels[v as usize] ^= (a ^ b) as u32);
                    (sizes[a], sizes[b], moved) = (after[0], after[1], true);
                }
            }
        }
        if moved {
            history.push(measure::cut(graph, &labels));
        } else if doublings > 0 {
            (tau, doublings) = (2.0 * tau, doublings - 1);
        } else {
            break;
        }
    }
    Ok(Outcome {
        labels,
        objective: "cut",
        history,
        parameters: vec![("tau", tau), ("floor", share), ("steps", steps as f64)],
        ..start.outcome()
    })
}

/// Two clusters, and the vertices of each that touched the other when the step began.
struct Border {
    pair: [u32; 2],
    vertices: Vec<u32>,
}

/// Every border, in rounds within which no cluster occurs twice.
fn rounds(graph: &Graph, labels: &[u32], k: usize) -> Vec<Vec<Border>> {
    let (mut ties, mut touching) = (Ties::new(k), Vec::new());
    for vertex in boundary(graph, labels) {
        let own = labels[vertex as usize];
        ties.gather(graph, labels, vertex as usize);
        touching.extend(
            ties.iter()
                .filter(|&(other, _)| other != own)
                .map(|(other, _)| ([own.min(other), own.max(other)], vertex)),
        );
    }
    touching.sort_unstable();
    let (mut rounds, mut busy): (Vec<Vec<Border>>, _) = (Vec::new(), vec![Vec::new(); k]);
    for run in touching.chunk_by(|a, b| a.0 == b.0) {
        let pair = run[0].0;
        let round = (0..rounds.len())
            .find(|round| pair.iter().all(|&c| !busy[c as usize].contains(round)))
            .unwrap_or(rounds.len());
        rounds.resize_with(rounds.len().max(round + 1), Vec::new);
        pair.iter().for_each(|&cluster| busy[cluster as usize].push(round));
        rounds[round].push(Border { pair, vertices: run.iter().map(|entry| entry.1).collect() });
    }
    rounds
}

impl Border {
    /// The vertices that change sides in one step.
    fn flips(&self, task: &Task<'_>, labels: &[u32], tau: f64) -> Vec<u32> {
        let graph = &task.graph;
        let inside = |v: usize| self.pair.contains(&labels[v]);
        let faces_other = |&v: &u32| {
            inside(v as usize)
                && graph
                    .neighbors(v as usize)
                    .iter()
                    .any(|&u| inside(u as usize) && labels[u as usize] != labels[v as usize])
        };
        // A vertex whose price is above its degree cannot move, which bounds the band.
        let reach = tau * task.max_degree;
        let mut band: Vec<(u32, f64)> =
            self.vertices.iter().copied().filter(faces_other).map(|v| (v, 1.0)).collect();
        let mut places: foldhash::HashMap<u32, u32> =
            band.iter().zip(0..).map(|(entry, place)| (entry.0, place)).collect();
        let (mut edges, mut ties, mut next) = (Vec::new(), Vec::new(), 0);
        while let Some(&(vertex, hops)) = band.get(next) {
            let is_known = task.known.get(vertex as usize).is_some_and(|&class| class != NONE);
            let mut hold = if is_known {
                2.0 * graph.degree(vertex as usize)
            } else {
                task.masses[vertex as usize] * hops / tau
            };
            for (u, weight) in graph.edges_of(vertex as usize).filter(|&(u, _)| inside(u)) {
                if hops + 1.0 < reach && !places.contains_key(&(u as u32)) {
                    places.insert(u as u32, band.len() as u32);
                    band.push((u as u32, hops + 1.0));
                }
                match places.get(&(u as u32)) {
                    Some(&place) if place as usize > next => {
                        edges.push((next as u32, place, weight))
                    }
                    Some(_) => {}
                    None if labels[u] == labels[vertex as usize] => hold += weight,
                    None => hold -= weight,
                }
            }
            // A hair more keeps the old side on a tie.
            ties.push(hold + 1e-9 * hold.abs());
            next += 1;
        }
        let mut network = Network::new(band.len(), &edges);
        let is_source = |vertex: u32| labels[vertex as usize] == self.pair[0];
        for (node, (&(vertex, _), &hold)) in band.iter().zip(&ties).enumerate() {
            let pull = if is_source(vertex) { hold } else { -hold };
            network.tie(node, pull.max(0.0), (-pull).max(0.0));
        }
        network.solve();
        let flips = |&(node, &(vertex, _)): &(usize, &(u32, f64))| {
            (network.side(node) == Side::Source) != is_source(vertex)
        };
        band.iter().enumerate().filter(flips).map(|(_, entry)| entry.0).collect()
    }
}
