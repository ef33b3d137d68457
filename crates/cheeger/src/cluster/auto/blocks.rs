//! Groups that no neck parts, found as points.
//!
//! Where every vertex has many ties, a slight preference for its own group shows that group beyond
//! doubt, though the boundary outweighs a cut through the middle. The eigenvectors that stand above
//! the noise gather such a group in one spot, and spread a continuum out.

use super::Candidate;
use super::ground::Ground;
use super::settle::{is_chance, settled};
use super::tuning::BLOCKS;
use crate::cluster::kmeans::kmeans;
use crate::cluster::{Beginning, ClusterOptions, Outcome, Reduction, Task, seeds};
use crate::eigen::{Request, eigenpairs};
use crate::multilevel::coarsen::overlay;
use crate::{Block, Graph, Laplacian, NeighborGraph, NeighborOptions, Points, Result, measure};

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

/// The sum of the squared eigenvalues of the random walk: the vertices over those that one step reaches.
fn squares(graph: &Graph) -> Result<f64> {
    let inverses: Vec<f64> =
        Laplacian::Normalized.masses(graph)?.into_iter().map(f64::recip).collect();
    let row = |v: usize| {
        graph.edges_of(v).map(|(u, weight)| weight * inverses[u] * (weight * inverses[v])).sum()
    };
    Ok(graph.total(row))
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
    let is_void = is_crumbled && is_open(task) && is_chance(task, &merged.labels, merged.k);
    if !is_whole && !is_crumbled {
        return Ok(merged);
    }
    Ok(
        match search(task, ground)?
            .filter(|rival| (is_crumbled && is_open(task)) || rival.k >= merged.k)
        {
            Some(rival) if is_void || is_better(task, &rival, &merged) => rival,
            // They agree or nearly so, and the points know better whether the boundaries are real.
            Some(rival) if task.k > 0 && is_whole => Outcome { notes: rival.notes, ..merged },
            None if is_void => {
                let (components, description) = (graph.components(), "the components");
                let (k, start) =
                    (components.count(), Beginning { labels: components.labels, description });
                let (labels, candidates) =
                    (start.labels.clone(), vec![Candidate { k, separation: 1.0 }]);
                settled(task, ground, Outcome { labels, k, candidates, start, ..merged })?
            }
            _ => merged,
        },
    )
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
    let Some(Embedding { vectors, signal, clarity }) = embedding(task)? else { return Ok(None) };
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

struct Embedding {
    vectors: Block,
    /// The sum of their squared eigenvalues without the noise's part, if all the rest is noise.
    signal: Option<f64>,
    /// The least of those eigenvalues over the noise.
    clarity: f64,
}

/// The eigenvectors of the random walk, each as long as it stands above the noise or the last of
/// them. `None` if too many are of one height, as along a manifold.
fn embedding(task: &Task<'_>) -> Result<Option<Embedding>> {
    // Crumbs would each take an eigenvector. They stay at the origin.
    let (components, options) = (task.graph.components(), task.options);
    let is_large = |&size: &usize| BLOCKS.crumb * size >= task.size();
    let sizes = &components.sizes;
    let vertices = (0..task.size() as u32)
        .filter(|&v| is_large(&sizes[components.labels[v as usize] as usize]));
    let vertices: Vec<u32> = vertices.collect();
    let (n, large) = (vertices.len(), sizes.iter().filter(|size| is_large(size)).count());
    if 2 * n < task.size() || (task.k > 0 && n < task.size()) {
        return Ok(None);
    }
    let core = (n < task.size()).then(|| task.graph.subgraph(&vertices)).transpose()?;
    let graph = core.as_ref().unwrap_or(&task.graph);
    let masses = Laplacian::Normalized.masses(graph)?;
    let squares = squares(graph)?;
    // It takes many ties to tell many blocks apart.
    let most = BLOCKS.widths[0].max(breadth(task) / 2);
    let fits = |&&width: &&usize| (task.k..=most).contains(&width) && 3 * (1 + width) <= n;
    let mut widths = BLOCKS.widths.iter().filter(fits).peekable();
    while let Some(width) = widths.next() {
        let rough = Request::rough(1 + width, options.seed, &options.monitor);
        let pairs = eigenpairs(graph, &masses, &Request { tolerance: BLOCKS.tolerance, ..rough })?;
        let heights: Vec<f64> = pairs.values.iter().map(|value| 1.0 - value).collect();
        // What these leave of the squares would fill a semicircle out to here (Wigner).
        let rest = squares - heights.iter().map(|height| height * height).sum::<f64>();
        let noise = BLOCKS.margin * 2.0 * (rest.max(0.0) / n as f64).sqrt();
        let (top, last) = (heights[1], heights[*width]);
        let is_cut_short = last > noise.max(BLOCKS.faint * top);
        let may_widen = *width == BLOCKS.widths[0] && widths.peek().is_some();
        if is_cut_short && (may_widen || last > BLOCKS.tail * top) {
            continue;
        }
        let floor = noise.max(last).max(BLOCKS.faint * top);
        let kept: Vec<f64> =
            heights[1..].iter().copied().filter(|&height| height > floor).collect();
        let Some(least) = kept.last() else { break };
        let lengths: Vec<f64> =
            kept.iter().map(|height| (height * height - floor * floor).sqrt()).collect();
        let scaled = |v: usize, row: &mut [f64]| {
            let Ok(place) = vertices.binary_search(&(v as u32)) else { return row.fill(0.0) };
            let entries = pairs.vectors.row(place)[1..].iter().zip(&lengths);
            row.iter_mut().zip(entries).for_each(|(out, (x, length))| *out = x * length);
        };
        // Noise lifts an eigenvalue θ to θ + noise² / 4θ (Baik, Ben Arous and Péché).
        let bare = |height: &f64| (height + (height * height - noise * noise).sqrt()) / 2.0;
        return Ok(Some(Embedding {
            vectors: Block::from_rows(task.size(), kept.len(), scaled),
            signal: (!is_cut_short)
                .then(|| kept.iter().skip(large - 1).map(|height| bare(height).powi(2)).sum()),
            clarity: least / floor,
        }));
    }
    Ok(None)
}
