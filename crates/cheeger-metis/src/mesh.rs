//! The two graphs of a mesh, by METIS's rules.

use cheeger::{Graph, NONE};
use rayon::prelude::*;

use crate::input::Rows;
use crate::{Failure, Result};

/// Compressed rows, counted from 0.
pub struct Lists {
    pub offsets: Vec<u32>,
    pub entries: Vec<u32>,
}

impl Lists {
    fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    fn row(&self, row: usize) -> &[u32] {
        &self.entries[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    /// Keeps the first of the equal entries of each row, as a collapsed element has.
    fn drop_repeats(&mut self, columns: usize) {
        let (mut seen_by, mut start, mut kept) = (vec![usize::MAX; columns], 0, 0);
        for row in 0..self.count() {
            for at in std::mem::replace(&mut start, self.offsets[row + 1])..self.offsets[row + 1] {
                let entry = self.entries[at as usize];
                self.entries[kept] = entry;
                kept += usize::from(std::mem::replace(&mut seen_by[entry as usize], row) != row);
            }
            self.offsets[row + 1] = kept as u32;
        }
        self.entries.truncate(kept);
    }

    /// Lists each row under its entries.
    fn transposed(&self, columns: usize) -> Self {
        let pairs = || {
            (0..self.count()).flat_map(|row| {
                self.row(row).iter().map(move |&entry| (row as u32, entry as usize))
            })
        };
        let mut offsets = vec![0; columns + 2];
        pairs().for_each(|(_, column)| offsets[column + 2] += 1);
        (0..columns).for_each(|column| offsets[column + 2] += offsets[column + 1]);
        let mut entries = vec![0; offsets[columns + 1] as usize];
        pairs().for_each(|(row, column)| {
            entries[offsets[column + 1] as usize] = row;
            offsets[column + 1] += 1;
        });
        offsets.pop();
        Self { offsets, entries }
    }

    /// Joins the rows that share entries, where `joins(row, other, shared)`.
    fn overlaps(
        &self,
        transposed: &Self,
        joins: impl Fn(usize, usize, usize) -> bool + Sync,
    ) -> Result<Self> {
        let (n, threads) = (self.count(), rayon::current_num_threads());
        let block = |block: usize| {
            let (mut ends, mut entries) = (Vec::new(), Vec::new());
            let (mut shared, mut met) = (vec![0u32; n], vec![0; n + 1]);
            for row in block * n / threads..(block + 1) * n / threads {
                let mut count = 0;
                for &entry in self.row(row) {
                    for &other in transposed.row(entry as usize) {
                        met[count] = other as usize;
                        count += usize::from(shared[other as usize] == 0);
                        shared[other as usize] += 1;
                    }
                }
                for &other in &met[..count] {
                    let shared = std::mem::take(&mut shared[other]) as usize;
                    if other != row && joins(row, other, shared) {
                        entries.push(other as u32);
                    }
                }
                ends.push(entries.len());
            }
            (ends, entries)
        };
        let (mut offsets, mut entries) = (vec![0], Vec::new());
        for (ends, more) in (0..threads).into_par_iter().map(block).collect::<Vec<_>>() {
            i32::try_from(entries.len() + more.len()).map_err(|_| Failure::Memory)?;
            offsets.extend(ends.iter().map(|end| (entries.len() + end) as u32));
            entries.extend(more);
        }
        Ok(Self { offsets, entries })
    }

    pub fn into_graph(self) -> Result<Graph> {
        match self.entries.is_empty() {
            true => Ok(Graph::from_edges(self.count(), [])?),
            false => Ok(Graph::from_csr(self.offsets, self.entries, None)?),
        }
    }

    /// Gives each row the part that most of its entries have, and on a tie the one with the
    /// fewest rows so far. An empty row has [`NONE`].
    pub fn induced_parts(&self, parts: &[u32]) -> Vec<u32> {
        let count = parts.iter().max().map_or(0, |&last| last as usize + 1);
        let (mut votes, mut loads) = (vec![0u32; count], vec![0usize; count]);
        let choose = |row: usize| {
            let around = || self.row(row).iter().map(|&entry| parts[entry as usize] as usize);
            around().for_each(|part| votes[part] += 1);
            let best = around().max_by_key(|&part| (votes[part], !loads[part]));
            around().for_each(|part| votes[part] = 0);
            best.inspect(|&part| loads[part] += 1).map_or(NONE, |part| part as u32)
        };
        (0..self.count()).map(choose).collect()
    }
}

/// The nodes of each element, and the elements of each node.
pub struct Mesh {
    pub elements: Lists,
    pub nodes: Lists,
}

impl Mesh {
    pub fn new(rows: Rows, nodes: usize) -> Result<Self> {
        let (offsets, entries) = rows.copied(nodes)?;
        let mut elements = Lists { offsets, entries };
        elements.drop_repeats(nodes);
        Ok(Self { nodes: elements.transposed(nodes), elements })
    }

    /// Joins elements that share `common` nodes, or all but one of either's.
    pub fn dual(&self, common: usize) -> Result<Lists> {
        let face = |element: usize| self.elements.row(element).len() - 1;
        self.elements
            .overlaps(&self.nodes, |a, b, shared| shared >= common.min(face(a)).min(face(b)))
    }

    /// Joins nodes that share an element.
    pub fn nodal(&self) -> Result<Lists> {
        self.nodes.overlaps(&self.elements, |_, _, _| true)
    }
}
