//! Clusters that honour known labels.
//!
//! With few labels the graph's own clusters are the best guess, and the labels only name them.
//! With many, or where classes are not the natural clusters, spreading the labels is better.
//! Both are refined with the known vertices pinned, and the rating picks one.

use super::objective::Kind;
use super::search::{Found, Search};
use crate::cluster::fields::{Fields, Medium, Potential};
use crate::cluster::{Task, seeds};
use crate::parallel::Share;
use crate::{NONE, Result, measure};

/// Two guesses are alike if they share all but this much of each class.
const ALIKE: f64 = 0.1;

pub fn candidates(task: &Task<'_>, search: &Search<'_>) -> Result<Vec<Found>> {
    let (scores, natural) =
        crate::parallel::join(|| poisson(task), || search.unpinned().unsupervised());
    let (scores, k) = (scores?, task.k);
    let complete = |labels: Vec<u32>| seeds::complete(&task.graph, labels, k, &task.known);
    let spread = complete(scores.strongest());

    let mut found = natural?.into_iter().par_map(|Found { labels, kind, .. }| {
        let names = name_clusters(&labels, &task.known, &spread, k);
        let mut labels = complete(labels.iter().map(|&label| names[label as usize]).collect());
        let history = vec![search.level.improve(&mut labels, k, search.objective.with(kind), 1)];
        Found { labels, kind, history }
    });
    // Where the two guesses agree, a search from the second would end at the first.
    if !found.iter().any(|found| are_alike(&found.labels, &spread, k)) {
        found.splice(..0, search.for_each_kind(|kind| search.polish(spread.clone(), kind))?);
    }
    let (mut labels, kind) = (spread, Kind::NormalizedCut);
    let history = vec![search.level.improve(&mut labels, k, search.objective.with(kind), 0)];
    found.push(Found { labels, kind, history });
    Ok(found)
}

fn are_alike(first: &[u32], second: &[u32], k: usize) -> bool {
    let mut shared = vec![0usize; k];
    first.iter().zip(second).for_each(|(&a, &b)| shared[a as usize] += usize::from(a == b));
    let is_kept = |(size, shared): (usize, &usize)| *shared as f64 >= (1.0 - ALIKE) * size as f64;
    [first, second]
        .iter()
        .all(|labels| measure::sizes(labels, k).into_iter().zip(&shared).all(is_kept))
}

/// Poisson learning (Calder et al., 2020): each class is a source at its own labels and a sink
/// at the others, which unlike harmonic interpolation does not flatten out when labels are few.
fn poisson(task: &Task<'_>) -> Result<Fields> {
    let mut counts = vec![0usize; task.k];
    task.known
        .iter()
        .filter(|&&class| class != NONE)
        .for_each(|&class| counts[class as usize] += 1);
    let classes = counts.iter().filter(|&&count| count > 0).count() as f32;
    let medium = Medium::new(&task.graph, &task.masses, task.small_world);
    let mut sources = Fields::zeros(task.size(), task.k);
    for (v, &class) in task.known.iter().enumerate().filter(|(_, class)| **class != NONE) {
        for (j, source) in sources.row_mut(v).iter_mut().enumerate() {
            // A class with no label is a sink only, and gets the vertices that no label reaches.
            let own = f32::from(j == class as usize)
                - if counts[j] > 0 && classes > 1.0 { 1.0 / classes } else { 0.0 };
            *source = if counts[j] > 0 { own / counts[class as usize] as f32 } else { 0.0 };
        }
    }
    // A slight decay keeps the problem definite where a component lacks some class.
    let decay = task.rate() * if task.small_world { 1e-4 } else { 0.1 / task.size() as f64 };
    let mut scores = Fields::zeros(task.size(), task.k);
    medium.with_solver(task.k, decay, &task.options.monitor, |solver| {
        solver.solve(&mut scores, Potential::Uniform(medium.rate(decay)), &sources, 100, 0.01)
    })?;
    Ok(scores)
}

/// The class of each cluster. Known labels vote first, and the spread ones break ties.
fn name_clusters(clusters: &[u32], known: &[u32], spread: &[u32], k: usize) -> Vec<u32> {
    let mut votes = vec![std::collections::BTreeMap::new(); k];
    let weight = (clusters.len() / k / 4).max(1) as u64;
    for ((&cluster, &known), &class) in clusters.iter().zip(known).zip(spread) {
        *votes[cluster as usize].entry(class).or_insert(0) +=
            if known == NONE { 1 } else { weight };
    }
    let rows: Vec<Vec<(u32, u64)>> =
        votes.into_iter().map(|votes| votes.into_iter().collect()).collect();
    let mut names = measure::best_matching(&rows, k);
    let mut unused: Vec<u32> = (0..k as u32).filter(|class| !names.contains(class)).collect();
    names
        .iter_mut()
        .filter(|name| **name == NONE)
        .for_each(|name| *name = unused.pop().unwrap_or(0));
    names
}
