//! A vertex order in which the Laplacian product runs fast.

use crate::Graph;
use crate::parallel::Share;

/// Rows are sorted by length within windows of this many, which keeps them near their
/// neighbours in memory.
const WINDOW: usize = 1024;
/// Vertices further apart than this in memory do not share the processor's inner caches.
const FAR: usize = 1 << 15;

/// Visits vertices breadth first from `start` until `enough(depth, visited)`.
fn search(graph: &Graph, start: usize, enough: impl Fn(usize, usize) -> bool) -> Vec<u32> {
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

/// Whether the graph has few more edges than a tree, as a road network does.
pub fn is_near_tree(graph: &Graph) -> bool {
    2 * graph.team().count(graph.csr().1.len()) < 5 * graph.total_vertices()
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
    2 * search(graph, hub, |depth, visited| depth >= steps || 2 * visited > n).len() > n
}

/// Whether neighbours mostly lie far apart in memory.
fn is_scattered(graph: &Graph) -> bool {
    let (far, all) = graph
        .sampled_gaps()
        .fold((0, 0), |(far, all), gap| (far + usize::from(gap > FAR), all + 1));
    4 * far > all
}

/// The new order of a connected graph's vertices, and each vertex's place in it. Rows of one
/// length follow each other, so that the processor can predict where each ends; that alone
/// halves the time of a product. With `gather`, scattered neighbours are brought together.
pub fn fast_order(graph: &Graph, gather: bool) -> (Vec<u32>, Vec<u32>) {
    let n = graph.vertex_count();
    let scattered = graph.halo().is_none() && is_scattered(graph);
    let gathered = (gather && scattered).then(|| search(graph, 0, |_, _| false));
    // With no locality to keep, one window puts the hubs together, where they stay in the cache.
    let window = if scattered && !gather { n } else { WINDOW };
    let mut order =
        gathered.filter(|order| order.len() == n).unwrap_or_else(|| (0..n as u32).collect());
    order.chunks_mut(window).par_each(|window| {
        let lengths: Vec<u32> =
            window.iter().map(|&v| graph.neighbors(v as usize).len().min(63) as u32).collect();
        let groups = crate::graph::Groups::new(&lengths, 64);
        let sorted: Vec<u32> = groups.iter().flatten().map(|&at| window[at as usize]).collect();
        window.copy_from_slice(&sorted);
    });
    let places = crate::graph::inverse(&order);
    (order, places)
}
