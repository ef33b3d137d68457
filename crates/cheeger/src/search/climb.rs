//! Moves that may go uphill for a while, with rollback (Fiduccia and Mattheyses, 1982).

use std::collections::BinaryHeap;

use super::{Objective, Ties, best_move};
use crate::Graph;

/// Neighbours with more edges than this are rated again only when their turn comes.
const HUB: usize = 64;

/// One pass from `seeds`: makes the best move, good or bad, and locks its vertex, until
/// `patience` moves bring no new best; then returns to the best. Returns the gain.
pub fn climb(
    graph: &Graph,
    labels: &mut [u32],
    parts: usize,
    objective: &mut impl Objective,
    seeds: &[u32],
    patience: usize,
) -> f64 {
    let mut ties = Ties::new(parts);
    let mut locked = vec![false; labels.len()];
    let mut stamps = vec![0u32; labels.len()];
    let mut queue: BinaryHeap<(i64, u32, u32)> = seeds
        .iter()
        .filter_map(|&v| {
            let (gain, _) = best_move(graph, labels, objective, &mut ties, v as usize)?;
            Some((rank(gain), 0, v))
        })
        .collect();
    let (mut moves, mut clock) = (Vec::new(), 0);
    let (mut total, mut best, mut kept) = (0.0, 0.0, 0);
    while let Some((_, stamp, vertex)) = queue.pop().filter(|_| moves.len() - kept < patience) {
        let vertex = vertex as usize;
        if locked[vertex] || stamps[vertex] != stamp {
            continue;
        }
        let Some((gain, step)) = best_move(graph, labels, objective, &mut ties, vertex) else {
            continue;
        };
        objective.apply(&step);
        (labels[vertex], locked[vertex]) = (step.to, true);
        moves.push(step);
        total += gain;
        if total > best {
            (best, kept) = (total, moves.len());
        }
        for &u in graph.neighbors(vertex) {
            if !locked[u as usize] && graph.neighbors(u as usize).len() <= HUB {
                clock += 1;
                stamps[u as usize] = clock;
                if let Some((gain, _)) = best_move(graph, labels, objective, &mut ties, u as usize)
                {
                    queue.push((rank(gain), clock, u));
                }
            }
        }
    }
    for step in moves[kept..].iter().rev() {
        objective.apply(&step.reversed());
        labels[step.vertex as usize] = step.from;
    }
    best
}

/// An integer with the order of `gain`.
fn rank(gain: f64) -> i64 {
    let bits = gain.to_bits() as i64;
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}
