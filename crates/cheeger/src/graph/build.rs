//! Building a graph from a list of edges.

use super::Graph;
use crate::Result;

impl Graph {
    /// The graph on `n` vertices with these edges, each of weight 1.
    pub fn from_edges(n: usize, edges: impl IntoIterator<Item = (u32, u32)>) -> Result<Self> {
        let mut pairs: Vec<_> = edges.into_iter().map(|(u, v)| (u.min(v), u.max(v))).collect();
        pairs.sort_unstable();
        pairs.dedup();
        Self::from_weighted_edges(n, pairs.into_iter().map(|(u, v)| (u, v, 1.0)))
    }

    /// The graph on `n` vertices with these weighted edges.
    pub fn from_weighted_edges(
        n: usize,
        edges: impl IntoIterator<Item = (u32, u32, f64)>,
    ) -> Result<Self> {
        let mut rows = vec![std::collections::BTreeMap::new(); n];
        for (u, v, weight) in edges.into_iter().filter(|&(u, v, w)| u != v && w > 0.0) {
            crate::error::ensure!(
                (u.max(v) as usize) < n,
                Input,
                "edge {u}-{v} is outside the graph"
            );
            *rows[u as usize].entry(v).or_insert(0.0) += weight;
            *rows[v as usize].entry(u).or_insert(0.0) += weight;
        }
        let mut offsets = vec![0];
        let (mut neighbors, mut weights) = (Vec::new(), Vec::new());
        for row in rows {
            neighbors.extend(row.keys());
            weights.extend(row.values());
            offsets.push(neighbors.len() as u32);
        }
        let weighted = weights.iter().any(|&w: &f64| w != 1.0);
        Ok(Self::from_rows(offsets, neighbors, weighted.then_some(weights)))
    }
}
