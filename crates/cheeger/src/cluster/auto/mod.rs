//! The default method: cut too finely, then keep only the boundaries that are real.
//!
//! Small communities, the atoms, merge across their weakest boundary until each that is left is a
//! bottleneck beyond chance. With k given the same hierarchy goes on, or stops early.

mod atoms;
mod blocks;
mod embedding;
mod even;
mod evidence;
mod ground;
mod labelled;
mod levels;
mod merge;
mod plan;
mod settle;
pub mod tuning;
mod width;

use serde::Serialize;

use super::{Beginning, EnergyGraph, Outcome, Task, seeds};
use crate::Result;
use crate::error::ensure;
use crate::multilevel::Watch;
use atoms::{Atoms, Group};
use ground::Ground;
use merge::{Merger, Phase};
pub use settle::move_pieces;
use tuning::ATOMS;

/// The values of k that are named beside the one that was found.
const RUNNERS_UP: usize = 3;

/// One level of the hierarchy.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The number of clusters.
    pub k: usize,
    /// How many times clearer than chance the next boundary to go is. Over 1, it is real.
    pub separation: f64,
}

/// Finds `task.k` clusters, or if that is 0 as many as there are.
pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let (options, watch) = (task.options, Watch::new(&task.options.monitor, None));
    let mut ground = Ground::new(task, (2 * task.k).min(task.total()), &watch)?;
    let mut outcome = match blocks::if_dense(task, &ground)? {
        Some(blocks) => blocks,
        None => {
            let (merged, groups) = from_atoms(task, &mut ground)?;
            blocks::reconsider(task, &ground, settle::settled(task, &ground, merged)?, &groups)?
        }
    };
    if let Some(atoms) = outcome.hierarchy.first() {
        let Outcome { labels, k, candidates, .. } = &outcome;
        outcome.hierarchy = levels::levels(&ground, atoms, labels, *k, candidates)?;
    }
    outcome.parameters.push(("resolution", options.resolution.unwrap_or(1.0)));
    let plan = watch.trace(&ground.plan).tuned(&[tuning::TUNING]);
    Ok(Outcome { objective: settle::objective(task), plan, ..outcome })
}

/// The atoms after the last pass, and the number of passes.
fn atoms(task: &Task<'_>, ground: &mut Ground<'_>) -> Result<(Atoms, usize)> {
    let (options, k) = (task.options, task.k);
    let passes = options
        .starts
        .filter(|_| options.method == super::Method::Auto)
        .unwrap_or(ground.plan.passes);
    let mut outer = ground.outer_communities()?;
    let split = ground.split(&outer, 0)?;
    ground.adapt(&split.0);
    let (mut atoms, mut made) = (Atoms::new(ground, split), 1);
    // Vertices cannot move on the coarse graph of many ranks, so further passes would gain nothing.
    while made < passes && ground.places.is_none() && task.init.is_empty() {
        options.monitor.report("clusters", made as f64 / passes as f64)?;
        // Boundaries that are still ragged look weaker than they are, so not all weak ones go yet.
        let count = outer.iter().max().map_or(0, |&top| top as usize + 1);
        let mut merger = Merger::new(ground, &atoms);
        merger.merge(Phase { threshold: ground.threshold(), ..Phase::down_to(count.max(k)) })?;
        let merged = merger.labels();
        outer.clone_from(&merged);
        settle::settle(task, ground, &mut outer, merger.count())?;
        if ATOMS.settled * merged.iter().zip(&outer).filter(|(old, new)| old != new).count()
            < task.size()
        {
            break;
        }
        atoms = Atoms::new(ground, ground.split(&outer, made as u64)?);
        made += 1;
    }

    Ok((atoms, made))
}

/// The clusters, whose hierarchy is only their atoms, and the real group of each vertex if known.
fn from_atoms(task: &Task<'_>, ground: &mut Ground<'_>) -> Result<(Outcome, Vec<u32>)> {
    let (options, k) = (task.options, task.k);
    let ((atoms, made), ground) = (atoms(task, ground)?, &*ground);
    let mut outcome = Outcome { parameters: vec![("passes", made as f64)], ..Outcome::default() };
    let mut groups = Vec::new();
    outcome.start.description = "the given partition";
    let (mut labels, mut real_groups) = (task.init.clone(), k);
    if labels.is_empty() {
        let mut merger = Merger::new(ground, &atoms);
        if let Some(size) = options.min_size {
            let permits = |a: (&Group, _), b: (&Group, _)| a.0.rows.min(b.0.rows) < size;
            merger.merge(Phase { permits: &permits, ..Phase::down_to(1) })?;
        }
        let real = Phase { threshold: ground.threshold(), ..Phase::down_to(k.max(1)) };
        let lenient = (k > 0).then(|| merger.clone());
        merger.merge(real)?;
        groups = merger.labels();
        outcome.start.description = "merged atoms";
        match lenient {
            None => (labels, outcome.candidates) = (groups.clone(), candidates(merger)?),
            Some(mut lenient) => {
                lenient.merge(Phase { is_lenient: true, ..real })?;
                if task.known.is_empty() {
                    outcome.cores.clone_from(&groups);
                    merger.merge(Phase { least: 1, ..real })?;
                    (real_groups, groups) = (merger.count(), merger.labels());
                    outcome.notes.extend(reach_k(task, &mut lenient, real_groups)?);
                    labels = lenient.labels();
                } else {
                    (labels, outcome.start.description) =
                        labelled::classify(task, ground, lenient, merger)?;
                }
            }
        }
    }
    if let Some(places) = &ground.places {
        labels = places.iter().map(|&v| labels[v as usize]).collect();
        outcome.cores.clear();
    }
    let k = if k > 0 { k } else { outcome.candidates[0].k };
    if let Some(size) = options.max_size.filter(|_| task.k > 0) {
        labels = super::limits::fit_sizes(task, labels, size)?;
    }
    labels = seeds::complete(&task.graph, labels, k, &task.known);
    outcome.start.labels.clone_from(&labels);
    if task.density.is_some() {
        outcome.energy_graph =
            Some(EnergyGraph::of(&ground.graph, "the points' wider neighbourhoods"));
    }
    if task.k > 0 && task.init.is_empty() && (task.known.is_empty() || task.density.is_some()) {
        labels = settle::straighten(task, ground, labels, real_groups == 1)?;
        let is_limited = options.min_size.is_some() || options.max_size.is_some();
        let is_open = task.density.is_some()
            || (task.small_world && real_groups > k && ground.places.is_none());
        if is_open
            && !is_limited
            && let Some(rival) = even::reconsider(task, &labels, real_groups >= k)?
        {
            let description = "a more even partition than the merged atoms";
            (outcome.start, labels) = (Beginning { labels: rival.clone(), description }, rival);
        }
    }
    outcome.hierarchy.extend(options.keep_hierarchy.then_some(atoms.labels));
    Ok((Outcome { labels, k, ..outcome }, groups))
}

/// Merges on to k groups, and says if some of their boundaries are not real.
fn reach_k(task: &Task<'_>, merger: &mut Merger<'_>, real_groups: usize) -> Result<Option<String>> {
    let (k, count) = (task.k, merger.count());
    ensure!(
        count >= k,
        Input,
        "only {count} clusters of {} vertices or more were found; lower k or the least size",
        task.options.min_size.unwrap_or(1)
    );
    if real_groups < k {
        merger.merge(Phase::down_to(k))?;
        return Ok((task.options.method == super::Method::Auto).then(|| {
            format!(
                "only {real_groups} of the {k} clusters stand apart; the other boundaries could be chance"
            )
        }));
    }
    let components = task.graph.components().count();
    merger.merge_components_too(Phase::down_to(k))?;
    Ok((merger.joined_components > 0).then(|| {
        format!(
            "{} of the {components} components took no cluster, and joined the largest",
            merger.joined_components
        )
    }))
}

/// The number of groups, and the coarser levels whose boundaries stand out most from the last to go.
fn candidates(mut merger: Merger<'_>) -> Result<Vec<Candidate>> {
    let (k, done) = (merger.count(), merger.evidence.len());
    merger.merge_components_too(Phase::down_to(1))?;
    let evidence = &merger.evidence[done..];
    let at = |step: usize| Candidate {
        k: k - step,
        separation: evidence.get(step).map_or(1.0, |evidence| evidence.exp()),
    };
    let mut steps: Vec<usize> = (1..evidence.len()).collect();
    let rise = |step: usize| evidence[step] - evidence[step - 1];
    steps.sort_by(|&a, &b| rise(b).total_cmp(&rise(a)));
    Ok(std::iter::once(0).chain(steps.into_iter().take(RUNNERS_UP)).map(at).collect())
}
