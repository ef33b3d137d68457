//! Single moves that lower the exact Dirichlet energy, which the relaxed one only approximates.
//!
//! The cells' eigenvectors do not overlap, so they share one vector. The best value at a vertex
//! for a cell with eigenvalue λ is `s / (d − λm)`, where `s` sums that cell's values over the
//! vertex's edges, and it lowers the cell's Rayleigh quotient by about `s² / (d − λm)`.

use super::tuning::POLISH;
use crate::cluster::Task;
use crate::dirichlet::Cells;
use crate::eigen::{Problem, Request};
use crate::graph::{Ties, boundary};
use crate::{NONE, Result, measure};

fn solve(task: &Task<'_>, problem: &Problem<'_>, labels: &[u32]) -> Result<Cells> {
    let request =
        Request { tolerance: 0.02, ..Request::rough(1, task.options.seed, &task.options.monitor) };
    Cells::new(&problem.graph, &problem.mass, labels, None, &request)
}

/// The Dirichlet energy, to a few digits.
pub fn energy(task: &Task<'_>, labels: &[u32]) -> Result<f64> {
    energy_on(task, &Problem::free(&task.graph, &task.masses), labels)
}

/// The same on a coarse graph.
pub fn energy_on(task: &Task<'_>, problem: &Problem<'_>, labels: &[u32]) -> Result<f64> {
    Ok(solve(task, problem, labels)?.eigenvalues(task.k).iter().sum())
}

/// Returns the energy that it reached. It leaves a graph on many ranks as it is, unmeasured.
pub fn polish(task: &Task<'_>, labels: &mut Vec<u32>) -> Result<Option<f64>> {
    if task.graph.halo().is_some() {
        return Ok(None);
    }
    let problem = Problem::free(&task.graph, &task.masses);
    let rated = |labels: &[u32]| -> Result<(f64, Cells)> {
        let cells = solve(task, &problem, labels)?;
        Ok((cells.eigenvalues(task.k).iter().sum::<f64>(), cells))
    };
    let mut best = rated(labels)?;
    // Takes labels of less energy, and returns the share that they save.
    let offer = |labels: &mut Vec<u32>, best: &mut (f64, Cells), next: Vec<u32>| -> Result<f64> {
        if next == *labels {
            return Ok(0.0);
        }
        let found = rated(&next)?;
        if found.0 >= (1.0 - 1e-9) * best.0 {
            return Ok(0.0);
        }
        let gain = 1.0 - found.0 / best.0;
        (*labels, *best) = (next, found);
        Ok(gain)
    };
    for _ in 0..POLISH.rounds {
        let next = swept(task, labels, &best.1);
        if offer(labels, &mut best, next)? < POLISH.least_gain {
            break;
        }
    }
    let mut improving = task.size() <= POLISH.tiny;
    while std::mem::take(&mut improving) {
        for v in (0..task.size()).filter(|&v| is_free(task, v)) {
            let mut cells: Vec<u32> =
                task.graph.neighbors(v).iter().map(|&u| labels[u as usize]).collect();
            cells.sort_unstable();
            cells.dedup();
            for cell in cells {
                let (old, mut next) = (labels[v], labels.clone());
                next[v] = cell;
                improving |= next.contains(&old) && offer(labels, &mut best, next)? > 0.0;
            }
        }
    }
    Ok(Some(best.0))
}

fn is_free(task: &Task<'_>, vertex: usize) -> bool {
    task.known.get(vertex).is_none_or(|&class| class == NONE)
}

/// Gives each boundary vertex to the cell whose quotient it lowers most.
fn swept(task: &Task<'_>, labels: &[u32], cells: &Cells) -> Vec<u32> {
    let (graph, k) = (&task.graph, task.k);
    let (values, least) = (cells.eigenvalues(k), cells.least_pieces(k));
    let own =
        |v: usize| cells.vector[v] * f64::from(least[labels[v] as usize] == cells.piece_of[v]);
    let mut x: Vec<f64> = (0..labels.len()).map(own).collect();
    let (mut next, mut sizes, mut ties) =
        (labels.to_vec(), measure::sizes(labels, k), Ties::new(k));
    for _ in 0..POLISH.sweeps {
        for v in boundary(graph, &next).into_iter().map(|v| v as usize) {
            ties.clear();
            graph
                .edges_of(v)
                .filter(|&(u, w)| w * x[u] > 0.0)
                .for_each(|(u, w)| ties.add(next[u], w * x[u]));
            let degree = graph.degree(v) + graph.ground().map_or(0.0, |ground| ground[v]);
            let stiffness = |cell: u32| degree - values[cell as usize] * task.masses[v];
            let gain = |cell: u32| {
                if stiffness(cell) > 0.0 {
                    ties.to(cell).powi(2) / stiffness(cell)
                } else {
                    f64::NAN
                }
            };
            let may_move = is_free(task, v) && sizes[next[v] as usize] > 1;
            let best = ties.iter().fold(next[v], |best, (cell, _)| {
                if may_move && gain(cell) > gain(best) { cell } else { best }
            });
            if stiffness(best) > 0.0 {
                sizes[next[v] as usize] -= 1;
                sizes[best as usize] += 1;
                (next[v], x[v]) = (best, ties.to(best) / stiffness(best));
            }
        }
    }
    next
}
