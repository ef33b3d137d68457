//! Clusters that honour known labels.
//!
//! Where the labels agree with the graph's own k clusters, they only name them, so that a label
//! on the wrong side of a boundary does no harm. Otherwise a real group takes the class of its
//! labels, and the classes compete by Poisson learning in a group that has several.

use std::collections::BTreeMap;

use super::ground::Ground;
use super::merge::{Merger, Phase};
use super::tuning::LABELS;
use crate::cluster::fields::{Fields, Medium, Potential};
use crate::cluster::{Task, seeds};
use crate::community::within;
use crate::{Graph, NONE, Result, measure};

/// The class of each vertex. `natural` is on its way to `k` groups, and `merger` to the real ones.
pub fn classify(
    task: &Task<'_>,
    ground: &Ground<'_>,
    mut natural: Merger<'_>,
    mut merger: Merger<'_>,
) -> Result<(Vec<u32>, &'static str)> {
    let k = task.k;
    natural.merge_components_too(Phase::down_to(k))?;
    merger.merge(Phase { threshold: ground.threshold(), ..Phase::down_to(1) })?;
    // In a small world no boundary is sharp, and a weak one is still the best guess.
    if natural.count() == k && (merger.count() >= k || task.small_world) {
        let clusters = natural.labels();
        if let Some(names) = name_clusters(task, &ground.graph, &clusters) {
            let labels = clusters.iter().map(|&cluster| names[cluster as usize]).collect();
            return Ok((labels, "the graph's own clusters, named by the labels"));
        }
    }

    let known = || task.known.iter().enumerate().filter(|(_, class)| **class != NONE);
    let roots = merger.roots();
    for (v, _) in known() {
        let root = roots[merger.atom_of(v)];
        merger.tags[root as usize] = 0;
    }
    let labelled = merger.tags.iter().filter(|&&tag| tag != NONE).count();
    let unnamed: Vec<u32> = task.unnamed_clusters();
    merger.merge_components_too(Phase {
        permits: &|a, b| a.1 == NONE || b.1 == NONE,
        ..Phase::down_to(labelled + unnamed.len())
    })?;
    let groups = merger.labels();
    let mut classes = vec![Vec::new(); merger.count()];
    known().for_each(|(v, &class)| classes[groups[v] as usize].push(class));
    for own in &mut classes {
        own.sort_unstable();
        own.dedup();
    }
    classes
        .iter_mut()
        .filter(|own| own.is_empty())
        .zip(unnamed)
        .for_each(|(own, name)| own.push(name));

    let mut labels = task.known.clone();
    if k > LABELS.most_fields {
        seeds::grow_from_labels(&within(&task.graph, &groups), &mut labels);
    }
    let scores = (k <= LABELS.most_fields && classes.iter().any(|own| own.len() > 1))
        .then(|| poisson(task))
        .transpose()?;
    for (v, label) in labels.iter_mut().enumerate().filter(|(_, label)| **label == NONE) {
        let score =
            |class: &&u32| scores.as_ref().map_or(0.0, |scores| scores.row(v)[**class as usize]);
        *label = classes[groups[v] as usize]
            .iter()
            .max_by(|a, b| score(a).total_cmp(&score(b)))
            .map_or(NONE, |&class| class);
    }
    Ok((labels, "the labels, spread within real groups"))
}

/// The class of each of `k` clusters, if the labels agree with them.
fn name_clusters(task: &Task<'_>, graph: &Graph, clusters: &[u32]) -> Option<Vec<u32>> {
    let (k, classes) = (task.k, crate::graph::Groups::new(&task.known, task.k));
    let shares = |known: &[u32]| {
        let mut walk: BTreeMap<usize, f64> =
            known.iter().map(|&v| (v as usize, 1.0 / known.len() as f64)).collect();
        for _ in 0..if known.len() <= LABELS.few { LABELS.steps } else { 0 } {
            let mut next = BTreeMap::new();
            for (v, share) in walk {
                let goes_on = share > LABELS.faint * graph.neighbors(v).len() as f64;
                *next.entry(v).or_insert(0.0) += if goes_on { share / 4.0 } else { share };
                let rate = 0.75 * share / graph.degree(v);
                graph
                    .edges_of(v)
                    .filter(|_| goes_on)
                    .for_each(|(u, w)| *next.entry(u).or_insert(0.0) += rate * w);
            }
            walk = next;
        }
        let mut shares = BTreeMap::new();
        walk.into_iter().for_each(|(v, share)| *shares.entry(clusters[v]).or_insert(0.0) += share);
        shares
    };
    let shares: Vec<BTreeMap<u32, f64>> = classes.iter().map(shares).collect();
    let votes = |own: &BTreeMap<u32, f64>| {
        own.iter().map(|(&cluster, share)| (cluster, (1e6 * share.sqrt()) as u64)).collect()
    };
    let homes = measure::best_matching(&shares.iter().map(votes).collect::<Vec<Vec<_>>>(), k);
    let (mut names, mut strays, mut total) = (vec![NONE; k], 0, 0);
    for (class, known) in classes.iter().enumerate().filter(|(_, known)| !known.is_empty()) {
        let needed = if known.len() <= LABELS.few { LABELS.plausible } else { LABELS.clear };
        shares[class].get(&homes[class]).filter(|&&share| share >= needed)?;
        names[homes[class] as usize] = class as u32;
        strays += known.iter().filter(|&&v| clusters[v as usize] != homes[class]).count();
        total += known.len();
    }
    names
        .iter_mut()
        .filter(|name| **name == NONE)
        .zip(task.unnamed_clusters())
        .for_each(|(name, unused)| *name = unused);
    (strays as f64 <= 2.0 + LABELS.strays * total as f64).then_some(names)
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
