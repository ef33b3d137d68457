//! A second opinion on k clusters of points. In a small sample, noise can make a false neck as
//! thin as a true one, and of two cuts of about one weight the more even is more often right.

use super::settle::move_pieces;
use crate::cluster::{Task, seeds, spectral};
use crate::{Graph, Result, parallel, random};

/// How much heavier than those they replace the boundaries of a more even answer may be.
const ALLOWANCE: f64 = 1.6;
/// The most points times clusters that the starts may come to together.
const BUDGET: usize = 60_000;
const MOST_STARTS: usize = 12;

/// `labels`, or an answer of lower normalised cut whose own boundaries weigh little more.
pub fn reconsider(task: &Task<'_>, labels: Vec<u32>) -> Result<Vec<u32>> {
    let (graph, k): (&Graph, _) = (&task.graph, task.k);
    let starts = MOST_STARTS.min(BUDGET / (task.size() * k));
    let present = normalised_cut(graph, &labels, k);
    if starts == 0 || present == 0.0 {
        return Ok(labels);
    }
    let search = |start: usize| -> Result<Vec<u32>> {
        let rival = match start {
            0 => spectral::cluster(task)?.labels,
            _ => seeds::voronoi(graph, k, &mut random::stream(0, start as u64)),
        };
        (0..2)
            .try_fold(rival, |rival, _| move_pieces(task, (graph, &task.masses), (rival, k), true))
    };
    let (mut best, mut least) = (None, present);
    for rival in parallel::tabulate_by(starts, 1, |start| search(start).ok()).into_iter().flatten()
    {
        let cut = normalised_cut(graph, &rival, k);
        if cut < least
            && cut_only_by(graph, &rival, &labels) < ALLOWANCE * cut_only_by(graph, &labels, &rival)
        {
            (best, least) = (Some(rival), cut);
        }
    }
    task.options.monitor.check()?;
    Ok(best.unwrap_or(labels))
}

fn normalised_cut(graph: &Graph, labels: &[u32], k: usize) -> f64 {
    let mut clusters = vec![(0.0, 0.0); k];
    for (u, v, weight) in graph.edges() {
        for end in [u, v] {
            let (cut, volume) = &mut clusters[labels[end] as usize];
            *cut += if labels[u] == labels[v] { 0.0 } else { weight };
            *volume += weight;
        }
    }
    clusters.iter().filter(|cluster| cluster.1 > 0.0).map(|(cut, volume)| cut / volume).sum()
}

/// The weight of the edges that `one` cuts and `other` does not.
fn cut_only_by(graph: &Graph, one: &[u32], other: &[u32]) -> f64 {
    let own = graph.edges().filter(|&(u, v, _)| one[u] != one[v] && other[u] == other[v]);
    own.map(|edge| edge.2).sum()
}
