//! The size of a Cholesky factor, in time that is almost linear in the matrix's.
//!
//! Reference: Gilbert, Ng and Peyton, *An efficient algorithm to compute row and column counts
//! for sparse Cholesky factorization* (1994).

use serde::Serialize;

use crate::graph::{find, inverse};
use crate::{Graph, NONE};

/// What an ordering costs: the Cholesky factor `L` of a matrix with the graph's pattern and a
/// full diagonal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Fill {
    /// The nonzeros of `L`, with its diagonal.
    pub factor_nonzeros: u64,
    /// The sum over the columns of `L` of their squared nonzeros.
    pub factor_flops: f64,
    /// The vertices on the longest path from a leaf of the elimination tree to a root.
    pub tree_height: usize,
}

/// An ordering with its elimination tree and its cost.
pub struct Analysis {
    /// The vertex at each position.
    pub order: Vec<u32>,
    /// The position of each position's parent, or [`NONE`].
    pub parents: Vec<u32>,
    pub fill: Fill,
}

impl Analysis {
    pub fn new(graph: &Graph, order: Vec<u32>) -> Self {
        Self::with_tree(graph, order).0
    }

    /// The analysis, and the columns of the factor.
    pub fn with_tree(graph: &Graph, order: Vec<u32>) -> (Self, ColumnTree) {
        let mut positions = inverse(&order);
        let parents = elimination_tree(graph, &order, &positions);
        let n = order.len();
        let (mut sizes, mut heights) = (vec![1u32; n], vec![1u32; n]);
        for (child, &parent) in parents.iter().enumerate().filter(|(_, parent)| **parent != NONE) {
            sizes[parent as usize] += sizes[child];
            heights[parent as usize] = heights[parent as usize].max(heights[child] + 1);
        }
        let tree_height = heights.iter().max().map_or(0, |&height| height as usize);

        // In postorder a subtree is a range that ends at its root. `free` is where the range of
        // a position's next child ends.
        let (mut free, mut roots_end) = (heights, n as u32);
        let mut columns = vec![Column::default(); n];
        for at in (0..n).rev() {
            let (end, parent) = match parents[at] {
                NONE => (&mut roots_end, NONE),
                above => (&mut free[above as usize], positions[order[above as usize] as usize]),
            };
            let (place, first) = (*end - 1, *end - sizes[at]);
            *end = first;
            (free[at], positions[order[at] as usize]) = (place, place);
            columns[place as usize] = Column { vertex: order[at], parent, first };
        }
        drop((sizes, free));
        let counts = column_counts(graph, &columns, &positions);
        let fill = Fill {
            factor_nonzeros: counts.iter().map(|&count| u64::from(count)).sum(),
            factor_flops: counts.iter().map(|&count| u128::from(count).pow(2)).sum::<u128>() as f64,
            tree_height,
        };
        (Self { order, parents, fill }, ColumnTree { columns, counts, fill })
    }
}

/// The elimination tree in postorder, with the nonzeros of each column of the factor.
pub struct ColumnTree {
    pub columns: Vec<Column>,
    pub counts: Vec<u32>,
    pub fill: Fill,
}

/// A column of the factor, in postorder.
#[derive(Clone, Copy, Default)]
pub struct Column {
    pub vertex: u32,
    pub parent: u32,
    /// Its first descendant.
    first: u32,
}

fn elimination_tree(graph: &Graph, order: &[u32], positions: &[u32]) -> Vec<u32> {
    let mut parents = vec![NONE; order.len()];
    let mut sets: Vec<u32> = (0..order.len() as u32).collect();
    let mut earlier = vec![0; order.len()];
    for (&v, own) in order.iter().zip(0..) {
        for &below in select(graph.neighbors(v as usize), positions, &mut earlier, |at| at < own) {
            let root = find(&mut sets, below) as usize;
            (parents[root], sets[root]) = (own, own);
        }
        parents[own as usize] = NONE;
    }
    parents
}

/// The positions of a row that `keep` accepts, with no branch, as it could not be predicted.
#[inline(always)]
fn select<'a>(
    row: &[u32],
    positions: &[u32],
    kept: &'a mut [u32],
    keep: impl Fn(u32) -> bool,
) -> &'a [u32] {
    let mut count = 0;
    for &u in row {
        kept[count] = positions[u as usize];
        count += usize::from(keep(positions[u as usize]));
    }
    &kept[..count]
}

/// Row `i` of the factor is a subtree, which gets +1 at each leaf, and −1 where two leaves meet
/// and above `i`. Sums over descendants then count the rows of each column. Terms may wrap.
fn column_counts(graph: &Graph, columns: &[Column], positions: &[u32]) -> Vec<u32> {
    let n = columns.len();
    let (mut counts, mut last_seen, mut later) = (vec![0u32; n], vec![NONE; n], vec![0; n]);
    let mut sets: Vec<u32> = (0..n as u32).collect();
    for (column, own) in columns.iter().zip(0u32..) {
        let rows = graph.neighbors(column.vertex as usize);
        let rows = select(rows, positions, &mut later, |at| at > own);
        // An entry that is no leaf meets the one before it here, and so cancels itself.
        for &row in rows {
            let before = std::mem::replace(&mut last_seen[row as usize], own);
            if before != NONE {
                let meeting = &mut counts[find(&mut sets, before) as usize];
                *meeting = meeting.wrapping_sub(1);
            }
        }
        let leaves = rows.len() as u32 + u32::from(column.first == own);
        let count = counts[own as usize].wrapping_add(leaves);
        counts[own as usize] = count;
        if column.parent != NONE {
            let parent = &mut counts[column.parent as usize];
            *parent = parent.wrapping_add(count - 1);
            sets[own as usize] = column.parent;
        }
    }
    counts
}
