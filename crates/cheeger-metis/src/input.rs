//! The caller's arrays, checked and copied.

use cheeger::Graph;

use crate::{Index, Result, require};

/// Compressed rows as the caller gave them.
#[derive(Clone, Copy)]
pub struct Rows {
    pub offsets: &'static [Index],
    pub entries: &'static [Index],
    /// What the caller counts from.
    pub base: Index,
}

impl Rows {
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    pub fn work(&self) -> usize {
        self.offsets.len() + self.entries.len()
    }

    /// The offsets and the entries counted from 0. The entries must be below `columns`.
    pub fn copied(&self, columns: usize) -> Result<(Vec<u32>, Vec<u32>)> {
        let from_zero = |value: &Index| value.wrapping_sub(self.base);
        let is_outside = |entry| from_zero(entry) as u64 >= columns as u64;
        require(!self.entries.iter().fold(false, |any, entry| any | is_outside(entry)))?;
        let copy = |values: &[Index]| values.iter().map(|value| from_zero(value) as u32).collect();
        Ok((copy(self.offsets), copy(self.entries)))
    }

    /// The graph with these rows. The list of weights may be empty.
    pub fn graph(&self, edge_weights: &[Index]) -> Result<Graph> {
        let (offsets, neighbors) = self.copied(self.count())?;
        if neighbors.is_empty() {
            return Ok(Graph::from_edges(self.count(), [])?);
        }
        Ok(Graph::from_csr(offsets, neighbors, weights(edge_weights)?)?)
    }
}

/// `None` if there are none, or all are 1.
pub fn weights(given: &[Index]) -> Result<Option<Vec<f64>>> {
    if given.iter().all(|&weight| weight == 1) {
        return Ok(None);
    }
    require(given.iter().all(|&weight| weight >= 0))?;
    Ok(Some(given.iter().map(|&weight| weight as f64).collect()))
}

/// Gives each vertex one weight, if the caller did.
pub fn weighted(graph: Graph, given: &[Index]) -> Result<Graph> {
    match weights(given)?.filter(|weights| weights.iter().any(|&weight| weight > 0.0)) {
        Some(weights) => Ok(graph.with_vertex_weights(weights, 1)?),
        None => Ok(graph),
    }
}
