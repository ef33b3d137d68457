//! Single moves that lower the exact Dirichlet energy, which the relaxed one only approximates.
//!
//! The cells' eigenvectors do not overlap, so they share one vector. The best value at a vertex
//! for a cell with eigenvalue λ is `s / (d − λm)`, where `s` sums that cell's values over the
//! vertex's edges, and it lowers the cell's Rayleigh quotient by about `s² / (d − λm)`.

use crate::cluster::Task;
use crate::dirichlet::Cells;
use crate::eigen::Request;
use crate::search::{Ties, boundary};
use crate::{NONE, Result, measure};

/// Exact solves, and sweeps over the boundary after each.
const ROUNDS: usize = 1;
const SWEEPS: usize = 5;

pub fn polish(task: &Task<'_>, labels: &mut Vec<u32>) -> Result<()> {
    let (graph, k, options) = (&task.graph, task.k, task.options);
    let solve = |labels: &[u32]| {
        let request =
            Request { tolerance: 0.02, ..Request::rough(1, options.seed, &options.monitor) };
        Cells::new(graph, &task.masses, labels, None, &request)
    };
    let mut cells = solve(labels)?;
    for _ in 0..ROUNDS {
        let (values, least) = (cells.eigenvalues(k), cells.least_pieces(k));
        let own =
            |v: usize| cells.vector[v] * f64::from(least[labels[v] as usize] == cells.piece_of[v]);
        let mut x: Vec<f64> = (0..labels.len()).map(own).collect();
        let (mut next, mut sizes, mut ties) =
            (labels.clone(), measure::sizes(labels, k), Ties::new(k));
        for _ in 0..SWEEPS {
            for v in boundary(graph, &next).into_iter().map(|v| v as usize) {
                ties.clear();
                graph
                    .edges_of(v)
                    .filter(|&(u, w)| w * x[u] > 0.0)
                    .for_each(|(u, w)| ties.add(next[u], w * x[u]));
                let stiffness =
                    |cell: u32| graph.degree(v) - values[cell as usize] * task.masses[v];
                let gain = |cell: u32| {
                    if stiffness(cell) > 0.0 {
                        ties.to(cell).powi(2) / stiffness(cell)
                    } else {
                        f64::NAN
                    }
                };
                let is_free = task.known.get(v).is_none_or(|&class| class == NONE)
                    && sizes[next[v] as usize] > 1;
                let best = ties.iter().fold(next[v], |best, (cell, _)| {
                    if is_free && gain(cell) > gain(best) { cell } else { best }
                });
                if stiffness(best) > 0.0 {
                    sizes[next[v] as usize] -= 1;
                    sizes[best as usize] += 1;
                    (next[v], x[v]) = (best, ties.to(best) / stiffness(best));
                }
            }
        }
        if next == *labels {
            break;
        }
        cells = solve(&next)?;
        if cells.eigenvalues(k).iter().sum::<f64>() >= values.iter().sum() {
            break;
        }
        *labels = next;
    }
    Ok(())
}
