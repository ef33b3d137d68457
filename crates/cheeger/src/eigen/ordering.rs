//! A vertex order in which the Laplacian product runs fast.

use crate::Graph;
use crate::graph::profile::{breadth_first, is_scattered};
use crate::parallel::Share;

/// Rows are sorted by length within windows of this many, which keeps them near their
/// neighbours in memory.
const WINDOW: usize = 1024;

/// The new order of a connected graph's vertices, and each vertex's place in it. Rows of one
/// length follow each other, so that the processor can predict where each ends; that alone
/// halves the time of a product. With `gather`, scattered neighbours are brought together.
pub fn fast_order(graph: &Graph, gather: bool) -> (Vec<u32>, Vec<u32>) {
    let n = graph.vertex_count();
    let scattered = is_scattered(graph);
    let gathered = (gather && scattered).then(|| breadth_first(graph, 0, |_, _| false));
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
