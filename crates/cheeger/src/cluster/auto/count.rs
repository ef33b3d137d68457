//! Choosing the number of clusters.
//!
//! At a resolution γ, modularity merges two groups whose tie, `weight / (mass · mass)`, is above
//! γ and splits a group that has a cut with a tie below it. A partition is stable between its
//! strongest tie across clusters and its weakest tie inside one, and the k with the widest such
//! range wins. The dendrogram of small communities proposes the values to try.

use serde::Serialize;

use super::dendrogram::Dendrogram;
use super::objective::{HANDFUL, SEPARATE};
use super::search::Search;
use crate::bisect::sweep;
use crate::cluster::Task;
use crate::graph::Groups;
use crate::parallel::Share;
use crate::refine::{Level, Pyramid, communities};
use crate::{NONE, Result, eigen, random};

/// How many gaps of the dendrogram are tried.
const PROPOSALS: usize = 4;

/// A number of clusters, and the evidence for it.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Candidate {
    /// The number of clusters.
    pub k: usize,
    /// The weakest tie inside a cluster over the strongest tie between two, each per product of
    /// masses. A uniform mesh reaches about 4, and a random graph about 1.
    pub separation: f64,
}

/// The best k, and every value that was weighed, best first.
pub fn choose_k(task: &Task<'_>) -> Result<(usize, Vec<Candidate>)> {
    let (n, options) = (task.size(), task.options);
    if n < 4 || task.graph.edge_count() == 0 {
        return Ok((1, vec![Candidate { k: 1, separation: 1.0 }]));
    }
    let search = Search::new(task, 2);
    let mut rng = random::stream(options.seed, 0);
    let pyramid = search.coarsen(&mut None, (n / 20).clamp(30, 2000), &mut rng)?;
    let floor = search.objective.price(SEPARATE);
    let (dendrogram, size) = (Dendrogram::new(pyramid.coarsest()), pyramid.coarsest().size());
    let tie = |k: usize| dendrogram.merges.get(size - k).map_or(floor, |merge| merge.0.max(floor));
    let gap = |k: usize| tie(k + 1) / tie(k);
    let mut proposals: Vec<usize> = (2..size.min(n / 2 + 1)).collect();
    proposals.sort_by(|&a, &b| gap(b).total_cmp(&gap(a)));
    proposals.truncate(PROPOSALS);
    // Where communities are noisy the gaps blur, but plain modularity still counts them.
    for resolution in [1.0, 2.0] {
        let price = search.objective.price(resolution);
        let merge = |level: &Level<'_>, _: &[u32]| {
            Some(communities(level, [price, f64::INFINITY], &[], 10, &mut rng))
        };
        proposals.push(
            Pyramid::new(&search.level, &mut None, &options.monitor, merge)?.coarsest().size(),
        );
    }
    // The communities may each be a separate group already.
    proposals.extend(Some(size).filter(|&k| tie(k) <= floor));
    proposals.retain(|&k| k <= n / 2);
    proposals.push(2);
    proposals.retain(|&k| k >= 2);
    proposals.sort_unstable();
    // Large values that hardly differ would each cost a search, and tell the same.
    proposals.dedup_by(|k, kept| *k <= *kept + *kept / 100);

    let weigh = |&k: &usize| {
        let search = Search::new(task, k);
        let found = search.best(search.unsupervised()?);
        Ok(Candidate { k, separation: separation(task, &search.level, &found.labels, k, floor)? })
    };
    let mut candidates: Vec<Candidate> = proposals.iter().par_try(weigh)?;
    candidates.sort_by(|a, b| b.separation.total_cmp(&a.separation));
    Ok((candidates[0].k, candidates))
}

fn separation(
    task: &Task<'_>,
    level: &Level<'_>,
    labels: &[u32],
    k: usize,
    floor: f64,
) -> Result<f64> {
    let tie = |weight: f64, mass: f64, other: f64| weight / mass / other;
    let parts = level.contracted(labels, k);
    let across = parts
        .graph
        .edges()
        .map(|(a, b, weight)| tie(weight, parts.mass[a], parts.mass[b]))
        .fold(floor, f64::max);
    let groups = Groups::new(labels, k);
    let places = groups.places(labels.len());
    let total_mass: f64 = parts.mass.iter().sum();
    let quiet = task.options.monitor.silent();
    let weakest = |cluster: usize| {
        let members = groups.members(cluster);
        if members.len() < 2 {
            return Ok(across);
        }
        let graph = task
            .graph
            .induced(members, |v| if labels[v] as usize == cluster { places[v] } else { NONE });
        let masses: Vec<f64> = members.iter().map(|&v| task.masses[v as usize]).collect();
        let x = eigen::fiedler_vector(&graph, &masses, task.options.seed, &quiet)?;
        // A small share is no reason to split a cluster, unless it is a separate group.
        let handful = HANDFUL * total_mass;
        let balanced = |cut: f64, a: f64, b: f64| {
            let is_group = a.min(b) >= handful && tie(cut, a, b) < 100.0 * floor;
            if 20.0 * a.min(b) < a + b && !is_group { f64::MAX } else { tie(cut, a, b) }
        };
        Ok(sweep(&graph, &masses, &x, balanced).1.max(floor))
    };
    let inside: Vec<f64> = (0..k).par_try(weakest)?;
    Ok((inside.into_iter().fold(f64::MAX, f64::min) / across).min(1e12))
}
