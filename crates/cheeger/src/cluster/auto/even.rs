//! A second opinion on k clusters. In a small sample, noise can make a false neck as
//! thin as a true one, and of two cuts of about one weight the more even is more often right.

use super::settle::lower_cost;
use crate::cluster::{Task, seeds, spectral};
use crate::multilevel::ratio::Isoperimetric;
use crate::{Graph, Result, measure, parallel, random};

/// How much heavier than those they replace the boundaries of a more even answer may be.
const ALLOWANCE: f64 = 1.6;
/// Real boundaries that cut less than this share of the weight are too clean to be due to noise.
const CLEAN: f64 = 0.02;
/// The most points times clusters that the starts may come to together.
const BUDGET: usize = 120_000;
const MOST_STARTS: usize = 12;

/// An answer of lower [`Isoperimetric`] cost whose own boundaries weigh little more.
pub fn reconsider(task: &Task<'_>, labels: &[u32], are_real: bool) -> Result<Option<Vec<u32>>> {
    let (graph, k): (&Graph, _) = (&task.graph, task.k);
    // Random starts know nothing of labels.
    let most = if task.known.is_empty() { MOST_STARTS } else { 2 };
    let starts = most.min(BUDGET / (task.size() * k));
    let cost = Isoperimetric::new(k, task.masses.iter().sum());
    let present = cost.sum(graph, &task.masses, labels);
    if starts == 0 || present == 0.0 || (are_real && is_clean(graph, labels)) {
        return Ok(None);
    }
    let search = |start: usize| -> Result<Vec<u32>> {
        let rival = match start {
            0 if task.known.is_empty() => spectral::search(task)?.labels,
            0 => {
                let mut grown = task.known.clone();
                seeds::grow_from_labels(graph, &mut grown);
                seeds::complete(graph, grown, k, &task.known)
            }
            1 => labels.to_vec(),
            _ => seeds::voronoi(graph, k, &mut random::stream(0, start as u64)),
        };
        (0..2).try_fold(rival, |rival, _| lower_cost(task, (graph, &task.masses), (rival, k), cost))
    };
    // A whisker or a crumb costs little, but to give it a cluster is not more even.
    let smallest = |labels: &[u32]| measure::sizes(labels, k).into_iter().min();
    let (mut best, mut least) = (None, present);
    for rival in parallel::tabulate_by(starts, 1, |start| search(start).ok()).into_iter().flatten()
    {
        let cut = cost.sum(graph, &task.masses, &rival);
        if cut < least
            && smallest(&rival) >= smallest(labels)
            && cut_only_by(graph, &rival, labels) < ALLOWANCE * cut_only_by(graph, labels, &rival)
        {
            (best, least) = (Some(rival), cut);
        }
    }
    task.options.monitor.check()?;
    Ok(best)
}

pub fn is_clean(graph: &Graph, labels: &[u32]) -> bool {
    let cut = cut_only_by(graph, labels, &vec![0; labels.len()]);
    cut < CLEAN * graph.edges().map(|edge| edge.2).sum::<f64>()
}

/// The weight of the edges that `one` cuts and `other` does not.
fn cut_only_by(graph: &Graph, one: &[u32], other: &[u32]) -> f64 {
    let own = graph.edges().filter(|&(u, v, _)| one[u] != one[v] && other[u] == other[v]);
    own.map(|edge| edge.2).sum()
}
