//! Which rank should hold each vertex.
//!
//! Cells are grown breadth first from random vertices on all ranks at once. The small graph of
//! cells is then partitioned. This needs no locality to start from, and no ghosts.

use super::{Rows, Team};
use crate::comm::owner;
use crate::partition::{PartitionOptions, partition};
use crate::{Graph, NONE, Result, random};

/// Cells for each rank.
const CELLS: usize = 1000;
/// Rows stay where they are if at most this share of the edges cross between ranks,
const LOCAL: f64 = 0.02;
/// and no rank has more than this many times its share of the work.
const EVEN: f64 = 1.25;
/// Cells grow for at most this many rounds, and whatever they have not reached stays.
const ROUNDS: usize = 2000;

/// For each vertex its new rank and a key to order by there, or `None` if moving would not pay.
pub fn placement(team: Team<'_>, rows: &Rows, starts: &[u64]) -> Result<Option<Vec<(u32, u32)>>> {
    let (n, first, ranks) = (rows.count(), starts[team.rank()], team.ranks());
    let crossing = team
        .count(rows.neighbors.iter().filter(|&&u| u.wrapping_sub(first) >= n as u64).count())
        as f64;
    let (entries, work) =
        (team.count(rows.neighbors.len()) as f64, (n + rows.neighbors.len()) as f64);
    let is_even = team.max(work) <= EVEN * team.sum(work) / ranks as f64;
    let total = starts[ranks] as usize;
    if (is_even && crossing <= LOCAL * entries) || total < 200 * ranks {
        return Ok(None);
    }

    let spacing = (total / (CELLS * ranks).min(200_000)).max(10) as u64;
    let mut front: std::collections::VecDeque<u32> = (0..n as u32)
        .filter(|&v| random::hash(0, first + u64::from(v)).is_multiple_of(spacing))
        .collect();
    let cell_starts = team.starts(front.len());
    let (count, mut cells) = (cell_starts[ranks] as usize, vec![NONE; n]);
    front
        .iter()
        .zip(cell_starts[team.rank()] as u32..)
        .for_each(|(&v, cell)| cells[v as usize] = cell);
    let mut touching = foldhash::HashMap::<(u32, u32), f64>::default();
    let is_expander = |touching: &foldhash::HashMap<_, _>| team.any(touching.len() >= 100 * CELLS);
    for _ in 0..ROUNDS {
        let mut claims = vec![Vec::new(); ranks];
        // An expander shows long before its front, which soon holds every vertex, is through.
        let mut room = (rows.neighbors.len() / 16).max(10 * CELLS);
        while let Some(v) = front.pop_front_if(|_| room > 0).map(|v| v as usize) {
            room = room.saturating_sub(rows.row(v).len());
            for &u in &rows.neighbors[rows.row(v)] {
                let rank = owner(starts, u);
                claims[rank].push([(u - starts[rank]) as u32, cells[v]]);
            }
        }
        for [v, cell] in team.route(claims).into_iter().flatten() {
            match cells[v as usize] {
                NONE => {
                    cells[v as usize] = cell;
                    front.push_back(v);
                }
                // A sample of the meetings will do, and bounds the table on an expander.
                own if own > cell && touching.len() < 100 * CELLS => {
                    *touching.entry((own, cell)).or_default() += 1.0
                }
                _ => {}
            }
        }
        if is_even && is_expander(&touching) {
            return Ok(None);
        }
        if !team.any(!front.is_empty()) {
            break;
        }
    }
    let mut loads = vec![0.0; count];
    (0..n)
        .filter(|&v| cells[v] != NONE)
        .for_each(|v| loads[cells[v] as usize] += (1 + rows.row(v).len()) as f64);
    let loads = team.sums(loads);
    let is_expander = is_expander(&touching);
    if count < 2 * ranks {
        return Ok(None);
    }
    let mut pairs: Vec<[f64; 3]> =
        touching.into_iter().map(|((a, b), weight)| [a.into(), b.into(), weight]).collect();
    pairs.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    pairs.truncate(if is_expander { 0 } else { pairs.len() });
    let edges = team.gather(&pairs).into_iter().map(|[a, b, weight]| (a as u32, b as u32, weight));
    let graph = Graph::from_weighted_edges(count, edges)?.with_vertex_weights(loads, 1)?;
    // Cells too heavy to balance are no reason to fail: the rows can stay.
    let Ok(parts) = partition(&graph, &PartitionOptions { k: ranks, ..Default::default() }) else {
        return Ok(None);
    };
    if is_even && 4.0 * parts.cut > crossing {
        return Ok(None);
    }
    Ok(Some(
        cells
            .iter()
            .map(|&cell| {
                (parts.labels.get(cell as usize).copied().unwrap_or(team.rank() as u32), cell)
            })
            .collect(),
    ))
}
