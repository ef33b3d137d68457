//! The one contraction, under multigrid, partitioning and clustering.

use std::ops::Range;

use rayon::prelude::*;

use super::{Graph, Groups};
use crate::parallel;

/// Consecutive rows of the coarse graph.
struct Rows {
    ends: Vec<u32>,
    neighbors: Vec<u32>,
    weights: Vec<f64>,
}

impl Graph {
    /// Merges the vertices that share a label below `count`, and adds up parallel edges.
    /// Edges inside a group are dropped, and so are vertex weights and areas.
    pub(crate) fn contract(&self, labels: &[u32], count: usize) -> Self {
        let groups = Groups::new(labels, count);
        // A row does not depend on its block, so blocks may follow the thread count.
        let blocks =
            if self.neighbors.len() < 20_000 { 1 } else { 2 * rayon::current_num_threads() };
        let blocks: Vec<Rows> = parallel::ranges(count, count.div_ceil(blocks).max(1))
            .map(|rows| self.contract_rows(labels, &groups, rows))
            .collect();

        let mut offsets = Vec::with_capacity(count + 1);
        offsets.push(0);
        let mut total = 0;
        for block in &blocks {
            offsets.extend(block.ends.iter().map(|end| total + end));
            total += block.neighbors.len() as u32;
        }
        let (mut neighbors, mut weights) = (vec![0; total as usize], vec![0.0; total as usize]);
        let lengths = || blocks.iter().map(|block| block.neighbors.len());
        (
            &blocks,
            parallel::split(&mut neighbors, lengths()),
            parallel::split(&mut weights, lengths()),
        )
            .into_par_iter()
            .for_each(|(block, neighbors, weights)| {
                neighbors.copy_from_slice(&block.neighbors);
                weights.copy_from_slice(&block.weights);
            });
        Self::from_rows(offsets, neighbors, Some(weights))
    }

    fn contract_rows(&self, labels: &[u32], groups: &Groups, rows: Range<usize>) -> Rows {
        let mut ends = Vec::with_capacity(rows.len());
        let (mut neighbors, mut weights) = (Vec::new(), Vec::new());
        let mut ties = vec![0.0; groups.count()];
        let mut touched = vec![0u32; groups.count() + 1];
        for row in rows {
            let mut count = 0;
            for &vertex in groups.members(row) {
                // No branch here, as it could not be predicted. Weights are positive, so a
                // tie of 0 marks a group that is new to this row.
                self.for_each_edge(vertex as usize, |u, weight| {
                    let group = labels[u];
                    let tie = &mut ties[group as usize];
                    touched[count] = group;
                    count += usize::from(f64::to_bits(*tie) == 0);
                    *tie += weight;
                });
            }
            for &group in &touched[..count] {
                let tie = std::mem::take(&mut ties[group as usize]);
                if group as usize != row {
                    neighbors.push(group);
                    weights.push(tie);
                }
            }
            ends.push(neighbors.len() as u32);
        }
        Rows { ends, neighbors, weights }
    }
}
