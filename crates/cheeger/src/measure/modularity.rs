//! Modularity, with loops, directions and signs where the graph has them.

use super::cut;
use crate::Graph;

/// `Σ (w − γ out · in / m) / m` over the parts, where `w` is the weight inside a part and `m` that
/// of the graph (Leicht and Newman, 2008). An edge is half an arc each way, which gives Newman's
/// modularity, and arcs between two modes give Barber's. Negative weights have their own sum, which
/// is subtracted, over the `m` of both signs (Gómez, Jensen and Arenas, 2009).
pub fn modularity(graph: &Graph, labels: &[u32], k: usize, resolution: f64) -> f64 {
    let mut parts = vec![0.0; 4 * k];
    for (strengths, &label) in graph.strengths().iter().zip(labels) {
        (0..4).for_each(|at| parts[4 * label as usize + at] += strengths[at]);
    }
    let parts = graph.team().sums(parts);
    let surplus = |edges: Option<&Graph>, at: usize| {
        let total: f64 = parts.chunks(4).map(|part| part[at]).sum();
        let expected = parts.chunks(4).map(|part| part[at] / total * part[at + 1]).sum::<f64>();
        let inside = total - edges.map_or(0.0, |edges| cut(edges, labels));
        (if total > 0.0 { inside - resolution * expected } else { 0.0 }, total)
    };
    let (positive, negative) = (
        surplus(Some(graph), 0),
        surplus(graph.links().and_then(|links| links.repulsion.as_ref()), 2),
    );
    (positive.0 - negative.0) / (positive.1 + negative.1).max(f64::MIN_POSITIVE)
}
