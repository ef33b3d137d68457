//! Starting vectors: exact ones for a small problem, random ones otherwise.

use cheeger_linalg::{Matrix, SymmetricEigen};

use super::problem::Problem;
use crate::{Block, random};

/// Whether a dense decomposition is quicker than iterating on a block this wide.
pub fn is_small(problem: &Problem<'_>, width: usize) -> bool {
    problem.total() <= (8 * width).clamp(64, 1000)
}

/// The eigenvectors of the `width` least positive eigenvalues, by a dense decomposition.
pub fn dense_vectors(problem: &Problem<'_>, width: usize) -> Option<Block> {
    let n = problem.size();
    let roots: Vec<f64> = problem.mass.iter().map(|mass| mass.sqrt()).collect();
    let diagonal: Vec<f64> = (0..n).map(|v| problem.diagonal(v) / problem.mass[v]).collect();
    // The null vector is lifted above the spectrum, or a tiny λ₂ would mix with it.
    let top = diagonal.iter().copied().fold(0.0, f64::max);
    let lift = if problem.ground.is_none() { 5.0 * top } else { 0.0 };
    let total_root = problem.total_mass().sqrt();
    let mut matrix = Matrix::from_fn(n, n, |i, j| {
        lift * (roots[i] / total_root) * (roots[j] / total_root)
            + if i == j { diagonal[i] } else { 0.0 }
    });
    for u in 0..n {
        problem.graph.for_each_edge(u, |v, weight| matrix[(u, v)] -= weight / roots[u] / roots[v]);
    }
    let vectors = SymmetricEigen::new(&matrix)?.vectors;
    let values =
        (0..n * width).map(|at| vectors[(at / width, at % width)] * total_root / roots[at / width]);
    Some(Block { values: values.collect(), width })
}

/// The columns of `known`, then random ones up to `width`. Each vertex gets the same share of
/// a random column's norm, so light vertices are not overlooked.
pub fn padded(problem: &Problem<'_>, known: &Block, width: usize, seed: u64) -> Block {
    let (mean, first) =
        (problem.total_mass() / problem.total() as f64, problem.graph.first_vertex());
    Block::from_rows(problem.size(), width, |v, row| {
        let scale = (mean / problem.mass[v]).sqrt();
        for (j, value) in row.iter_mut().enumerate() {
            let noise = || scale * (random::uniform(seed, ((first + v) * width + j) as u64) - 0.5);
            *value = known.row(v).get(j).copied().unwrap_or_else(noise);
        }
    })
}
