//! The one contraction, under multigrid, partitioning and clustering.

use std::hint::black_box;
use std::ops::Range;

use super::{Graph, Groups};
use crate::graph::Ties;
use crate::parallel::{self, Share};

/// Coarse rows whose members are fetched together.
const AHEAD: usize = 64;

/// Consecutive rows of the coarse graph.
#[derive(Default)]
struct Rows {
    /// 0, and then where each row ends.
    ends: Vec<u32>,
    neighbors: Vec<u32>,
    weights: Vec<f64>,
}

impl Graph {
    /// Merges the vertices that share a label below `count`, and adds up parallel edges.
    /// Edges inside a group are dropped, and so are vertex weights and areas.
    pub(crate) fn contract(&self, labels: &[u32], count: usize) -> Self {
        self.contract_groups(labels, &Groups::new(labels, count))
    }

    /// [`contract`](Self::contract), for a caller that has the groups of `labels` already.
    pub(crate) fn contract_groups(&self, labels: &[u32], groups: &Groups) -> Self {
        let Some(halo) = self.halo() else {
            return self.contract_all(labels, groups, groups.count());
        };
        let (halo, ghosts) = halo.derive(groups.count(), &|vertex| labels[vertex]);
        let extent = groups.count() + halo.ghosts().len();
        self.contract_all(&[labels, &ghosts].concat(), groups, extent).with_halo(Some(halo))
    }

    /// Labels are below `extent`. Those past the groups belong to ghosts.
    pub(super) fn contract_all(&self, labels: &[u32], groups: &Groups, extent: usize) -> Self {
        let count = groups.count();
        // A row does not depend on its block, so blocks may follow the thread count.
        let blocks = if self.neighbors.len() < 20_000 { 1 } else { rayon::current_num_threads() };
        let mut blocks: Vec<Rows> = parallel::spans(count, count.div_ceil(blocks).max(1))
            .par_map(|rows| self.contract_rows(labels, groups, extent, rows));
        let Some((whole, rest)) = blocks.split_first_mut() else {
            return Self::from_rows(vec![0], Vec::new(), Some(Vec::new()));
        };
        // The first block stays where it is: fresh pages cost more than the copying.
        let Rows { mut ends, mut neighbors, mut weights } = std::mem::take(whole);
        for block in &*rest {
            let before = neighbors.len() as u32;
            ends.extend(block.ends[1..].iter().map(|end| before + end));
            parallel::append(&mut neighbors, &block.neighbors);
            parallel::append(&mut weights, &block.weights);
        }
        neighbors.shrink_to_fit();
        weights.shrink_to_fit();
        Self::from_rows(ends, neighbors, Some(weights))
    }

    /// Brings the rows of scattered vertices into the cache. These loops have no branch to
    /// mispredict, so their misses overlap, which those of the real work cannot.
    pub(crate) fn preload(&self, vertices: &[u32]) {
        let last = self.neighbors.len().saturating_sub(1);
        let entry = |at: u32| self.neighbors.get((at as usize).min(last)).copied().unwrap_or(0);
        black_box(vertices.iter().fold(0, |sum, &v| sum ^ self.offsets[v as usize]));
        black_box(vertices.iter().fold(0, |sum, &v| {
            sum ^ entry(self.offsets[v as usize]) ^ entry(self.offsets[v as usize + 1])
        }));
    }

    fn contract_rows(
        &self,
        labels: &[u32],
        groups: &Groups,
        extent: usize,
        rows: Range<usize>,
    ) -> Rows {
        // Room that is never written costs nothing, while growing would copy.
        let share = if rows.start == 0 { groups.count() } else { rows.len() };
        let room = (self.neighbors.len().div_ceil(groups.count()).min(extent)) * share;
        let mut ends = Vec::with_capacity(share + 1);
        ends.push(0);
        let (mut neighbors, mut weights) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let mut ties = Ties::new(extent);
        ties.touch(rows.clone());
        let mut ahead = Vec::new();
        for row in rows.clone() {
            if row % AHEAD == 0 && is_scattered(groups, row) {
                ahead.clear();
                (row..rows.end.min(row + AHEAD)).for_each(|row| ahead.extend(groups.members(row)));
                self.preload(&ahead);
            }
            ties.clear();
            // The row's own group comes first, where it is easy to leave out.
            ties.add(row as u32, 1.0);
            for &vertex in groups.members(row) {
                ties.add_edges(self, vertex as usize, |u| labels[u]);
            }
            let others = &ties.parts()[1..];
            neighbors.extend_from_slice(others);
            weights.extend(others.iter().map(|&group| ties.to(group)));
            ends.push(neighbors.len() as u32);
        }
        Rows { ends, neighbors, weights }
    }
}

/// Whether a group's members lie far apart in memory.
fn is_scattered(groups: &Groups, row: usize) -> bool {
    matches!(groups.members(row), [first, .., last] if last - first > 10_000)
}
