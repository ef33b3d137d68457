//! Groups that no neck parts, found as points.
//!
//! Where every vertex has many ties, a slight preference for its own group shows that group beyond
//! doubt, though the boundary outweighs a cut through the middle. The eigenvectors that stand above
//! the noise gather such a group in one spot, and spread a continuum out.

use super::Candidate;
use super::embedding::{Embedding, embedding, squares};
use super::ground::Ground;
use super::settle::{is_chance, scattered_length, settled};
use super::tuning::BLOCKS;
use crate::cluster::kmeans::kmeans;
use crate::cluster::{Beginning, ClusterOptions, Outcome, Reduction, Task, seeds};
use crate::multilevel::coarsen::overlay;
use crate::{Laplacian, NeighborGraph, NeighborOptions, Points, Result, measure};

/// The mean number of neighbours, or 0 if the task is not one for this search.
fn breadth(task: &Task<'_>) -> usize {
    let (graph, options) = (&task.graph, task.options);
    let is_free = options.min_size.is_none() && options.max_size.is_none();
    let is_plain = task.density.is_none() && task.known.is_empty() && task.init.is_empty();
    let suits = is_free && is_plain && task.k != 1 && graph.team().is_alone();
    if suits { 2 * graph.edge_count() / task.size() } else { 0 }
}

/// The answer for a dense graph, on which atoms would be single vertices and slow to merge.
pub fn if_dense(task: &Task<'_>, ground: &Ground<'_>) -> Result<Option<Outcome>> {
    let least = BLOCKS.dense_degree.max(task.size() / BLOCKS.dense_reach);
    let is_full = task.size() >= BLOCKS.dense_size && breadth(task) >= least;
    // A narrow kernel lists every pair, but its weights reach only a few.
    let is_dense = is_full && squares(&task.graph)? <= BLOCKS.dense_reach as f64;
    if is_dense { search(task, ground) } else { Ok(None) }
}

/// A second opinion on `merged`, if nearly all vertices lie in one of its real `groups`, or if it
/// may be crumbs round the edges that chance has made heavy.
pub fn reconsider(
    task: &Task<'_>,
    ground: &Ground<'_>,
    merged: Outcome,
    groups: &[u32],
) -> Result<Outcome> {
    if !task.small_world || breadth(task) < BLOCKS.least_degree {
        return Ok(merged);
    }
    let (graph, largest) = (&task.graph, measure::sizes(groups, groups.len()).into_iter().max());
    let is_whole = largest.unwrap_or(0) as f64 >= BLOCKS.whole * groups.len() as f64;
    let is_crumbled = graph.csr().2.is_some()
        && measure::cut(graph, groups) > BLOCKS.crumbled * graph.total(|v| graph.degree(v)) / 2.0;
    let is_void = is_crumbled && is_open(task) && is_chance(task, &merged);
    if !is_whole && !is_crumbled {
        return Ok(merged);
    }
    let outweighs = |rival: &Outcome| {
        let is_coarser = (graph.components().count() + 1..merged.k).contains(&rival.k);
        is_coarser && scattered_length(task, rival, 2) < scattered_length(task, &merged, 2).min(0.0)
    };
    let may_be_coarser = is_crumbled && is_open(task);
    let rival = search(task, ground)?.filter(|rival| may_be_coarser || rival.k >= merged.k);
    match rival {
        Some(rival) if is_void || is_better(task, &rival, &merged) || outweighs(&rival) => {
            Ok(rival)
        }
        // They agree or nearly so, and the points know better whether the boundaries are real.
        Some(rival) if task.k > 0 && is_whole => Ok(Outcome { notes: rival.notes, ..merged }),
        None if is_void => {
            let (components, description) = (graph.components(), "the components");
            let (k, labels) = (components.count(), components.labels);
            let start = Beginning { labels: labels.clone(), description };
            let candidates = vec![Candidate { k, separation: 1.0 }];
            settled(task, ground, Outcome { labels, k, candidates, start, ..merged })
        }
        _ => Ok(merged),
    }
}

/// Whether the data alone is to set the number of clusters.
fn is_open(task: &Task<'_>) -> bool {
    task.k == 0 && task.options.resolution.is_none_or(|resolution| resolution == 1.0)
}

/// A description takes weights for counts. Similarities are far more exact than that, so groups
/// that stand clear of their noise beat one cluster in any case.
fn is_better(task: &Task<'_>, one: &Outcome, other: &Outcome) -> bool {
    let is_clear = one.candidates.first().is_some_and(|found| found.separation >= BLOCKS.clear);
    is_shorter(one, other) || (other.k == 1 && is_clear && task.graph.csr().2.is_some())
}

/// Whether one answer describes the edges more briefly than another.
fn is_shorter(one: &Outcome, other: &Outcome) -> bool {
    one.history.last() < other.history.last()
}

fn search(task: &Task<'_>, ground: &Ground<'_>) -> Result<Option<Outcome>> {
    let Some(Embedding { vectors, signal, clarity }) = embedding(task, breadth(task))? else {
        return Ok(None);
    };
    let options = ClusterOptions { keep_fields: false, ..task.options.clone() };
    let (width, asked, monitor) =
        (vectors.width, Some(task.k).filter(|&k| k > 0), &options.monitor);
    let neighbors = NeighborOptions { monitor: monitor.clone(), ..Default::default() };
    let points = NeighborGraph::new(&Points::new(vectors.values(), width)?, &neighbors)?;
    if points.distinct < task.k {
        return Ok(None);
    }
    let masses = Laplacian::Normalized.masses(&points.graph)?;
    let reduction = Reduction::new(&points.graph, &masses, asked, &options)?;
    let Outcome { labels, candidates, hierarchy, notes, .. } =
        reduction.expand(super::cluster(&reduction.task)?);
    let finish = |mut labels: Vec<u32>, description, mut candidates: Vec<Candidate>| {
        if task.k == 0 {
            labels = overlay(&labels, &task.graph.components().labels);
        }
        let k = labels.iter().max().map_or(0, |&top| top as usize + 1);
        candidates.iter_mut().take(1).for_each(|found| found.k = k);
        let (start, hierarchy) =
            (Beginning { labels: labels.clone(), description }, hierarchy.clone());
        let parameters = vec![("eigenvectors", width as f64)];
        settled(
            task,
            ground,
            Outcome { labels, k, candidates, hierarchy, parameters, ..start.outcome() },
        )
    };
    let found = finish(labels, "the groups among the leading eigenvectors", candidates)?;
    let found = Outcome { notes: if task.k > 0 { notes } else { Vec::new() }, ..found };

    // Spots that overlap, or have too few points to be seen, are still blocks if they account for
    // all the signal, or with k for far more of it.
    let k = asked.unwrap_or(width + 1);
    let whole = signal.filter(|_| task.k > width || is_open(task));
    let needed = whole.map(|signal| BLOCKS.explained * signal).into_iter();
    let needed =
        needed.chain(asked.map(|_| BLOCKS.lead * explained(task, &found))).reduce(f64::min);
    let Some(mut needed) = needed else { return Ok(Some(found)) };
    let means = |k: usize| {
        let labels = kmeans(task.graph.team(), &vectors, k, BLOCKS.starts, 0, monitor)?.labels;
        let candidates =
            Vec::from_iter((task.k == 0).then_some(Candidate { k, separation: clarity }));
        finish(
            seeds::complete(&task.graph, labels, k, &[]),
            "k-means on the leading eigenvectors",
            candidates,
        )
    };
    let mut rival: Option<Outcome> = None;
    // The last eigenvectors may belong to single odd vertices, which account for next to nothing.
    for k in (asked.unwrap_or(2)..=k).rev() {
        let next = means(k)?;
        let share = explained(task, &next);
        if share < needed || rival.as_ref().is_some_and(|last| !is_shorter(&next, last)) {
            break;
        }
        (rival, needed) = (Some(next), needed.max(BLOCKS.kept * share));
    }
    Ok(Some(rival.filter(|rival| is_better(task, rival, &found)).unwrap_or(found)))
}

/// The sum of the squared eigenvalues of the walk among the clusters, but for the trivial ones.
fn explained(task: &Task<'_>, Outcome { labels, k, .. }: &Outcome) -> f64 {
    let (between, volumes) =
        (task.graph.contract(labels, *k), measure::totals(labels, *k, &task.graph.degrees()));
    let row = |a: usize| {
        let stay = if volumes[a] > 0.0 { 1.0 - between.degree(a) / volumes[a] } else { 1.0 };
        between
            .edges_of(a)
            .fold(stay * stay, |sum, (b, cut)| sum + cut / volumes[a] * cut / volumes[b])
    };
    (0..*k).map(row).sum::<f64>() - between.components().count() as f64
}
