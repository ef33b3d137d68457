//! Where the nonzeros of a Cholesky factor lie, at the resolution of a picture.

use crate::graph::{find, inverse};
use crate::{Graph, NONE, Result};

/// What a cell of a [`FactorPattern`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Only zeros.
    Zero,
    /// A nonzero of the factor, where the matrix has none.
    Fill,
    /// A nonzero of the matrix.
    Matrix,
}

/// The lower triangle of an ordered matrix and of its factor, in square cells.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FactorPattern {
    /// The cells along a side. Position `p` of `n` is in cell `p · side / n`.
    pub side: usize,
    /// The cells, row after row.
    pub cells: Vec<Entry>,
}

impl FactorPattern {
    /// The pattern for these positions of the vertices, in at most `side` cells each way.
    pub fn new(graph: &Graph, positions: &[u32], side: usize) -> Result<Self> {
        // This refuses what is no permutation.
        crate::order::fill(graph, positions)?;
        let (n, order) = (positions.len(), inverse(positions));
        let side = side.max(1).min(n);
        let cell = |position: u32| position as usize * side / n;
        let (mut cells, mut parents) = (vec![Entry::Zero; side * side], vec![NONE; n]);
        let (mut roots, mut seen_from): (Vec<u32>, _) =
            ((0..n as u32).collect(), vec![usize::MAX; n]);
        for (&vertex, row) in order.iter().zip(0..) {
            let (band, around) = (cell(row), graph.neighbors(vertex as usize));
            let cells = &mut cells[band * side..][..side];
            cells[band] = Entry::Matrix;
            for mut column in around.iter().map(|&u| positions[u as usize]).filter(|&at| at < row) {
                cells[cell(column)] = Entry::Matrix;
                let root = find(&mut roots, column);
                if root != row {
                    (parents[root as usize], roots[root as usize]) = (row, row);
                }
                // A row of the factor is the paths up the elimination tree from the matrix's
                // entries. The rows of one band share their cells, so each path is walked once.
                while column < row
                    && std::mem::replace(&mut seen_from[column as usize], band) != band
                {
                    if cells[cell(column)] == Entry::Zero {
                        cells[cell(column)] = Entry::Fill;
                    }
                    column = parents[column as usize];
                }
            }
        }
        Ok(Self { side, cells })
    }
}
