//! The heaviest matching of a sparse table's rows to its columns.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::NONE;

/// Renames the labels of one partition after those of another: for each label of `from`, counted
/// from 0, its label of `to` in the one-to-one matching under which most vertices agree, or
/// [`NONE`]. Vertices where either is [`NONE`] do not count.
pub fn match_labels(from: &[u32], to: &[u32]) -> Vec<u32> {
    let (to, names) = super::compact(to);
    let matched = best_matching(&contingency(from, &to), names.len());
    matched.into_iter().map(|column| names.get(column as usize).copied().unwrap_or(NONE)).collect()
}

/// For each label of `rows`, the labels of `columns` that occur with it, and how often.
pub fn contingency(rows: &[u32], columns: &[u32]) -> Vec<Vec<(u32, u64)>> {
    let mut pairs: Vec<(u32, u32)> = rows
        .iter()
        .copied()
        .zip(columns.iter().copied())
        .filter(|&(a, b)| a != NONE && b != NONE)
        .collect();
    pairs.sort_unstable();
    let mut table = vec![Vec::new(); pairs.last().map_or(0, |last| last.0 as usize + 1)];
    for run in pairs.chunk_by(|a, b| a == b) {
        table[run[0].0 as usize].push((run[0].1, run.len() as u64));
    }
    table
}

/// For each row, the column that it gets in a matching of greatest total weight, or [`NONE`].
/// `rows` lists each row's `(column, weight)`, with columns below `columns`.
///
/// Shortest augmenting paths with prices (the Hungarian method), on the listed entries only,
/// so that thousands of parts need no dense table.
pub fn best_matching(rows: &[Vec<(u32, u64)>], columns: usize) -> Vec<u32> {
    // Row r may also take the private column `columns + r`, which is worth nothing.
    let entries = |row: usize| {
        rows[row].iter().map(|&(c, w)| (c as usize, w as i64)).chain([(columns + row, 0)])
    };
    let total = columns + rows.len();
    let (mut price, mut owner) = (vec![0i64; total], vec![usize::MAX; total]);
    let (mut profit, mut taken) = (vec![0i64; rows.len()], vec![usize::MAX; rows.len()]);
    let (mut distance, mut reached_from) = (vec![i64::MAX; total], vec![0; total]);
    for root in 0..rows.len() {
        profit[root] =
            entries(root).map(|(column, weight)| weight - price[column]).max().unwrap_or(0);
        let (mut queue, mut touched) = (BinaryHeap::new(), Vec::new());
        let (mut row, mut reach, mut column) = (root, 0, columns + root);
        while row != usize::MAX {
            for (next, weight) in entries(row) {
                let through = reach + profit[row] + price[next] - weight;
                if through < distance[next] {
                    if distance[next] == i64::MAX {
                        touched.push(next);
                    }
                    (distance[next], reached_from[next]) = (through, row);
                    // Among equals a free column comes first, which ends the search.
                    queue.push(Reverse((through, owner[next] != usize::MAX, next)));
                }
            }
            let nearest = std::iter::from_fn(|| queue.pop())
                .find(|Reverse((at, _, next))| *at == distance[*next]);
            let Some(Reverse((at, _, next))) = nearest else { break };
            (row, reach, column) = (owner[next], at, next);
        }
        profit[root] -= reach;
        for seen in touched {
            let lead = reach - std::mem::replace(&mut distance[seen], i64::MAX);
            if lead > 0 {
                price[seen] += lead;
                profit[owner[seen]] -= lead;
            }
        }
        while column != usize::MAX {
            owner[column] = reached_from[column];
            column = std::mem::replace(&mut taken[reached_from[column]], column);
        }
    }
    taken.into_iter().map(|column| if column < columns { column as u32 } else { NONE }).collect()
}

/// How many vertices change parts between two partitions, under the best matching of the parts.
pub fn moved(from: &[u32], to: &[u32]) -> usize {
    let names = match_labels(from, to);
    from.iter().zip(to).filter(|&(&old, new)| names.get(old as usize) != Some(new)).count()
}
