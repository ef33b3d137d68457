//! The vertices on the borders between parts.

use super::Graph;
use crate::parallel;

#[inline]
fn crosses(graph: &Graph, labels: &[u32], vertex: usize) -> bool {
    graph.neighbors(vertex).iter().any(|&u| labels[u as usize] != labels[vertex])
}

/// The vertices with a neighbour in another part, ascending.
pub fn boundary(graph: &Graph, labels: &[u32]) -> Vec<u32> {
    parallel::filter(graph.vertex_count(), 4 * graph.chunk(), |v| crosses(graph, labels, v))
}

/// The [`boundary`] of `labels`, from the `border` of labels that differ at some of the graph's
/// own vertices. A short one is found without a pass over the edges.
pub fn moved_boundary(graph: &Graph, labels: &[u32], before: &[u32], border: &[u32]) -> Vec<u32> {
    let n = graph.vertex_count();
    if 16 * border.len() > n {
        return boundary(graph, labels);
    }
    let mut near = border.to_vec();
    for rows in parallel::spans(n, 256).filter(|rows| labels[rows.clone()] != before[rows.clone()])
    {
        for v in rows.filter(|&v| labels[v] != before[v]) {
            near.push(v as u32);
            near.extend(graph.neighbors(v));
        }
    }
    near.retain(|&v| crosses(graph, labels, v as usize));
    near.sort();
    near.dedup();
    near
}
