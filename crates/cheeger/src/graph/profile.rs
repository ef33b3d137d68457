//! What kind of graph this is. Every choice of method by the graph's kind asks here.
//!
//! The traits are separate functions, since each costs a search or a pass and no job needs all.
//! On many ranks, every rank must ask, and gets the same answer unless it concerns memory.

use serde::Serialize;

use super::Graph;
use crate::parallel::Share;

/// Vertices further apart than this in memory do not share the processor's inner caches.
const FAR: usize = 1 << 15;

/// The traits that a plan for a cut depends on.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Profile {
    /// Degrees vary widely or there are no small cuts, as in a social network and unlike a mesh.
    pub irregular: bool,
    /// The mean degree is under 3, as on roads and among the triangles of a surface, so a border
    /// can shift only along chains of vertices.
    pub thin: bool,
    /// It has even degrees and few short cycles, so that from any vertex it looks like a tree, yet
    /// has too many edges to be one.
    pub sparse_expander: bool,
}

impl Profile {
    pub fn new(graph: &Graph) -> Self {
        // Ranks vote with their vertices.
        let (degree, leaving) = (mean_degree(graph), (!has_hubs(graph)).then(|| expansion(graph)));
        let votes = usize::from(leaving.is_none_or(|share| share > 0.5)) * graph.vertex_count();
        let irregular = is_tangled(graph) || 2 * graph.team().count(votes) > graph.total_vertices();
        // A ball in a tree is left by all but two in every `degree` of its edges.
        let is_tree_like = degree >= 2.5 && leaving > Some(0.75 * (degree - 2.0) / degree);
        let sparse_expander = !irregular && is_tree_like && graph.team().is_alone();
        Self { irregular, thin: degree < 3.0, sparse_expander }
    }
}

/// Whether the graph has few more edges than a tree, so that eliminating its leaves and chains
/// leaves little.
pub fn is_near_tree(graph: &Graph) -> bool {
    mean_degree(graph) < 2.5
}

fn mean_degree(graph: &Graph) -> f64 {
    graph.team().count(graph.csr().1.len()) as f64 / graph.total_vertices() as f64
}

/// Whether the graph is spread over ranks with many edges between them.
pub fn is_tangled(graph: &Graph) -> bool {
    graph.halo().is_some_and(|halo| halo.tangled)
}

/// Whether the degrees' standard deviation is over two thirds of their mean.
fn has_hubs(graph: &Graph) -> bool {
    let degrees = graph.csr().0.windows(2).map(|row| u64::from(row[1] - row[0]));
    let squares = degrees.map(|degree| degree * degree).sum::<u64>() as f64;
    let sum = 2.0 * graph.edge_count() as f64;
    squares * graph.vertex_count() as f64 > sum * sum * (1.0 + 4.0 / 9.0)
}

/// The share of the edges of a ball of up to some thousand vertices that leave it.
fn expansion(graph: &Graph) -> f64 {
    let n = graph.vertex_count();
    // Any small ball is mostly surface, and on a small, sparse graph either search is quick.
    if n < 2000 && graph.edge_count() < 30_000 {
        return 0.0;
    }
    let (size, mut inside) = ((n / 6).min(4000), vec![false; graph.extent()]);
    let (mut ball, mut roots) = (Vec::with_capacity(size), (n / 2..n).chain(0..n / 2));
    let (mut leaving, mut all) = (0, 0);
    for next in 0..size {
        if next == ball.len() {
            ball.extend(roots.find(|&v| !std::mem::replace(&mut inside[v], true)));
        }
        for u in graph.neighbors(ball[next]).iter().map(|&u| u as usize) {
            if !inside[u] && ball.len() < size {
                inside[u] = true;
                ball.push(u);
            }
            (leaving, all) = (leaving + usize::from(!inside[u]), all + 1);
        }
    }
    leaving as f64 / all.max(1) as f64
}

/// Whether half of the graph lies within a few steps of its best-connected vertex. Such a
/// graph is well conditioned, and its coarse graphs are nearly as costly as it is.
pub fn is_small_world(graph: &Graph) -> bool {
    if let Some(halo) = graph.halo() {
        return halo.tangled;
    }
    let n = graph.vertex_count();
    // A shallow tree is small too, but it is ill conditioned and easy to eliminate.
    if is_near_tree(graph) {
        return false;
    }
    let hub = (0..n).max_by_key(|&v| graph.neighbors(v).len()).unwrap_or(0);
    // A mesh of any size needs more steps than this, which grows as in a random graph.
    let steps = (0.8 * (n as f64).log2()) as usize;
    2 * breadth_first(graph, hub, |depth, visited| depth >= steps || 2 * visited > n).len() > n
}

/// Whether neighbours mostly lie far apart in memory.
pub fn is_scattered(graph: &Graph) -> bool {
    let (far, all) =
        sampled_gaps(graph).fold((0, 0), |(far, all), gap| (far + usize::from(gap > FAR), all + 1));
    graph.halo().is_none() && 4 * far > all
}

/// The distance in memory that nine of ten edges stay within.
pub fn usual_gap(graph: &Graph) -> usize {
    let mut gaps: Vec<usize> = sampled_gaps(graph).collect();
    let at = 9 * gaps.len() / 10;
    if gaps.is_empty() { 0 } else { *gaps.select_nth_unstable(at).1 }
}

/// How far apart in memory the ends of an edge lie, for the edges of about a thousand vertices.
fn sampled_gaps(graph: &Graph) -> impl Iterator<Item = usize> + '_ {
    let sample = (0..graph.vertex_count()).step_by(1 + graph.vertex_count() / 1000);
    sample.flat_map(|v| graph.neighbors(v).iter().map(move |&u| v.abs_diff(u as usize)))
}

/// The least and the greatest edge weight.
pub fn weight_range(graph: &Graph) -> (f64, f64) {
    let widen = |(low, high): (f64, f64), (a, b): (f64, f64)| {
        (if a < low { a } else { low }, if b > high { b } else { high })
    };
    let range = |weights: &[f64]| weights.iter().map(|&w| (w, w)).fold((f64::MAX, 0.0), widen);
    let weights = graph.csr().2.unwrap_or_default();
    let (low, high) =
        weights.chunks(1 << 16).par_map(range).into_iter().fold((f64::MAX, 0.0), widen);
    let (low, high) = (-graph.team().max(-low), graph.team().max(high));
    if high > 0.0 { (low, high) } else { (1.0, 1.0) }
}

/// Visits vertices breadth first from `start` until `enough(depth, visited)`.
pub fn breadth_first(
    graph: &Graph,
    start: usize,
    enough: impl Fn(usize, usize) -> bool,
) -> Vec<u32> {
    let mut seen = vec![false; graph.vertex_count()];
    let mut order = vec![0; graph.vertex_count() + 1];
    (seen[start], order[0]) = (true, start as u32);
    let (mut next, mut count, mut depth, mut level_end) = (0, 1, 0, 1);
    while next < count && !enough(depth, count) {
        for &u in graph.neighbors(order[next] as usize) {
            order[count] = u;
            count += usize::from(!std::mem::replace(&mut seen[u as usize], true));
        }
        next += 1;
        if next == level_end {
            (depth, level_end) = (depth + 1, count);
        }
    }
    order.truncate(count);
    order
}
