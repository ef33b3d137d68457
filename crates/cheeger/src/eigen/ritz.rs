//! The small dense half of LOBPCG: the best vectors in a subspace, from its Gram matrices.

use cheeger_linalg::{Matrix, SymmetricEigen};

use crate::laplacian::Lanes;

/// New directions with less than this share of their squared length outside the rest of the
/// basis are dropped.
const DEPENDENT: f64 = 1e-12;
/// Below this share, orthogonalising through Gram matrices has lost digits.
const DELICATE: f64 = 1e-6;

/// A basis `[1, Z, W]`. The constant and `Z` are orthonormal; the directions `W` are not.
pub struct Subspace<'a> {
    /// `ZᵀAZ`.
    pub known: &'a Matrix,
    /// `[1, Z, W]ᵀ [AW, MW]`.
    pub grams: &'a Matrix,
    /// How many leading columns of `Z` are the vectors found so far.
    pub found: usize,
}

/// Orthonormal combinations of a [`Subspace`].
pub struct Step {
    /// One column for each new vector, then one for each search direction.
    pub coefficients: Matrix,
    /// `A` in the new basis. It starts with the Ritz values on its diagonal.
    pub projected: Matrix,
    /// Whether the new basis may have lost some orthogonality.
    pub delicate: bool,
}

impl Subspace<'_> {
    /// The `width` least Ritz vectors, and directions along which those in `moving` moved.
    /// `None` if the subspace is too small or not finite.
    pub fn step(&self, width: usize, moving: &[usize]) -> Option<Step> {
        let (old, new) = (1 + self.known.rows(), self.grams.columns() / 2);
        let (basis, delicate) = self.orthonormal_basis()?;
        let energy = Matrix::from_fn(old + new, old + new, |i, j| match (i.min(j), i.max(j)) {
            (0, _) => 0.0,
            (i, j) if j < old => self.known[(i - 1, j - 1)],
            (i, j) => self.grams[(i, j - old)],
        });
        let size = basis.columns();
        let ritz = SymmetricEigen::new(&basis.transposed_times(&energy.times(&basis)))?;
        let spare = size.checked_sub(width)?;

        // The old vectors' components along the discarded Ritz vectors span the step that was
        // just taken, and are orthogonal to the new vectors for free (Duersch et al., 2018).
        // With no old vectors, all of the subspace is kept.
        let moved = moving.iter().filter(|&&i| i < self.found);
        let directions = match self.found {
            0 => (0..spare).map(|i| (0..spare).map(|j| f64::from(i == j)).collect()).collect(),
            _ => orthonormalise(
                moved.map(|&i| (width..size).map(|j| ritz.vectors[(i, j)]).collect()),
            ),
        };
        let kept = width + directions.len();
        let choice = Matrix::from_fn(size, kept, |i, j| {
            match (i.checked_sub(width), j.checked_sub(width)) {
                (Some(i), Some(j)) => directions[j][i],
                _ => f64::from(i == j && j < width),
            }
        });

        let weighted = Matrix::from_fn(size, kept, |i, j| ritz.values[i] * choice[(i, j)]);
        Some(Step {
            coefficients: basis.times(&ritz.vectors.times(&choice)),
            projected: choice.transposed_times(&weighted),
            delicate,
        })
    }

    /// `[1, Z]ᵀMW`, if it is nearly all of some direction.
    pub fn drowning_overlap(&self) -> Option<Matrix> {
        let (old, new) = (1 + self.known.rows(), self.grams.columns() / 2);
        let overlap = self.grams.part(0..old, new..2 * new);
        let shared = |j: usize| (0..old).map(|i| overlap[(i, j)].powi(2)).sum::<f64>();
        (0..new).any(|j| shared(j) > 0.999 * self.grams[(old + j, new + j)]).then_some(overlap)
    }

    /// Coefficients of `Z` and of an orthonormal basis for what `W` adds to it.
    fn orthonormal_basis(&self) -> Option<(Matrix, bool)> {
        let (old, new) = (1 + self.known.rows(), self.grams.columns() / 2);
        let overlap = self.grams.part(0..old, new..2 * new);
        let inner = self.grams.part(old..old + new, new..2 * new);
        let shared = overlap.transposed_times(&overlap);
        // Gram–Schmidt from the smoothest direction up. Any other order, or a rotation, would mix
        // rough directions into smooth ones, whose tiny energies would drown.
        let roughness = |j: usize| self.grams[(old + j, j)] / inner[(j, j)];
        let mut order: Vec<usize> = (0..new).filter(|&j| inner[(j, j)] > 1e-290).collect();
        order.sort_by(|&a, &b| roughness(a).total_cmp(&roughness(b)));

        let (mut columns, mut delicate) = (Vec::<Vec<f64>>::new(), false);
        for j in order {
            let outside: Vec<f64> = (0..new).map(|i| inner[(j, i)] - shared[(j, i)]).collect();
            let (mut column, mut square) = (vec![0.0; new], outside[j]);
            column[j] = 1.0;
            for unit in &columns {
                let share = dot(unit, &outside);
                column.iter_mut().zip(unit).for_each(|(value, unit)| *value -= share * unit);
                square -= share * share;
            }
            // What is left, against the size of the terms that cancelled.
            let left = square / (0..new).map(|i| column[i].powi(2) * inner[(i, i)]).sum::<f64>();
            if left > DEPENDENT {
                delicate |= left < DELICATE;
                columns.push(column.iter().map(|value| value / square.sqrt()).collect());
            }
        }
        let combine = Matrix::from_fn(new, columns.len(), |i, j| columns[j][i]);
        let correction = overlap.times(&combine);
        let basis = Matrix::from_fn(old + new, old - 1 + columns.len(), |i, j| {
            match (i.checked_sub(old), j.checked_sub(old - 1)) {
                (Some(i), Some(j)) => combine[(i, j)],
                (None, Some(j)) => -correction[(i, j)],
                (_, None) => f64::from(i == j + 1),
            }
        });
        Some((basis, delicate))
    }
}

/// Several running sums let it vectorise, which counts for wide blocks.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let sums = a_blocks
        .iter()
        .zip(b_blocks)
        .fold(Lanes::zero(), |sum, (&a, &b)| sum + Lanes(a) * Lanes(b));
    a_rest.iter().zip(b_rest).fold(sums.total(), |sum, (a, b)| sum + a * b)
}

/// Gram–Schmidt, twice over, dropping what is dependent.
fn orthonormalise(vectors: impl Iterator<Item = Vec<f64>>) -> Vec<Vec<f64>> {
    let mut basis: Vec<Vec<f64>> = Vec::new();
    for mut vector in vectors {
        let before = dot(&vector, &vector);
        for unit in basis.iter().chain(&basis) {
            let share = dot(unit, &vector);
            vector.iter_mut().zip(unit).for_each(|(value, unit)| *value -= share * unit);
        }
        let after = dot(&vector, &vector);
        if after > 1e-20 * before && after > 1e-290 {
            basis.push(vector.iter().map(|value| value / after.sqrt()).collect());
        }
    }
    basis
}
