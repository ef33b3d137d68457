//! Moves that only go downhill.

use super::{Objective, Ties, best_move};
use crate::Graph;

/// Makes each move that gains more than `threshold`, in up to `rounds` rounds. The first round
/// visits `active` in its order, and each later one the neighbours of what moved.
/// Returns the total gain.
pub fn greedy(
    graph: &Graph,
    labels: &mut [u32],
    parts: usize,
    objective: &mut impl Objective,
    mut active: Vec<u32>,
    rounds: usize,
    threshold: f64,
) -> f64 {
    let mut ties = Ties::new(parts);
    let mut waiting = vec![false; labels.len()];
    active.iter().for_each(|&vertex| waiting[vertex as usize] = true);
    let (mut total, mut next) = (0.0, Vec::new());
    for _ in 0..rounds {
        for vertex in active.drain(..).map(|vertex| vertex as usize) {
            waiting[vertex] = false;
            let best = best_move(graph, labels, objective, &mut ties, vertex);
            let Some((gain, step)) = best.filter(|(gain, _)| *gain > threshold) else { continue };
            objective.apply(&step);
            labels[vertex] = step.to;
            total += gain;
            for &u in graph.neighbors(vertex) {
                if labels[u as usize] != step.to
                    && !std::mem::replace(&mut waiting[u as usize], true)
                {
                    next.push(u);
                }
            }
        }
        std::mem::swap(&mut active, &mut next);
    }
    total
}
