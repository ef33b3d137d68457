//! Every eigenpair of a small symmetric matrix.

use faer::Side;

use crate::Matrix;
use crate::product::view;

/// A diagonal that spans more than this loses its small eigenvalues to QR iteration.
const GRADED: f64 = 1e7;
/// Past this size, rotations take too long.
const LARGEST_ROTATED: usize = 160;

/// Eigenvalues, ascending, and unit eigenvectors in columns.
#[derive(Clone, Debug)]
pub struct SymmetricEigen {
    /// The eigenvalues.
    pub values: Vec<f64>,
    /// One column for each eigenvalue.
    pub vectors: Matrix,
}

impl SymmetricEigen {
    /// Decomposes the symmetric part of `matrix`. `None` if an entry is not finite.
    pub fn new(matrix: &Matrix) -> Option<Self> {
        Self::decompose(matrix, LARGEST_ROTATED)
    }

    /// The same, for a caller that needs no eigenvalue far below the greatest.
    pub fn normwise(matrix: &Matrix) -> Option<Self> {
        Self::decompose(matrix, 0)
    }

    fn decompose(matrix: &Matrix, largest_rotated: usize) -> Option<Self> {
        let n = matrix.rows();
        if !matrix.values().iter().all(|value| value.is_finite()) {
            return None;
        }
        let scale = matrix.values().iter().fold(f64::MIN_POSITIVE, |most, v| most.max(v.abs()));
        let scaled =
            Matrix::from_fn(n, n, |i, j| (matrix[(i, j)] / scale + matrix[(j, i)] / scale) / 2.0);
        let graded = (0..n).any(|i| scaled[(i, i)].abs() * GRADED < 1.0);
        let mut eigen = if n <= 4 || (graded && n <= largest_rotated) {
            rotate(scaled)
        } else {
            let eigen = view(scaled.values(), n).self_adjoint_eigen(Side::Lower).ok()?;
            Self {
                values: eigen.S().column_vector().iter().copied().collect(),
                vectors: Matrix::from_fn(n, n, |i, j| eigen.U()[(i, j)]),
            }
        };
        eigen.values.iter_mut().for_each(|value| *value *= scale);
        Some(eigen)
    }
}

/// Cyclic Jacobi rotations, which give each eigenvalue of a graded definite matrix to full
/// relative accuracy (Demmel and Veselić, 1992).
fn rotate(mut a: Matrix) -> SymmetricEigen {
    let n = a.rows();
    let mut rows = Matrix::from_fn(n, n, |i, j| f64::from(i == j));
    for _ in 0..60 {
        let mut settled = true;
        for (p, q) in (0..n).flat_map(|p| (p + 1..n).map(move |q| (p, q))) {
            let (low, high, off) = (a[(p, p)], a[(q, q)], a[(p, q)]);
            if off.abs() <= f64::EPSILON * low.abs().sqrt() * high.abs().sqrt() {
                continue;
            }
            settled = false;
            let angle = (high - low) / (2.0 * off);
            let tangent = angle.signum() / (angle.abs() + angle.hypot(1.0));
            let cosine = 1.0 / tangent.hypot(1.0);
            let sine = tangent * cosine;
            for matrix in [&mut a, &mut rows] {
                let (above, below) = matrix.values_mut().split_at_mut(q * n);
                for (x, y) in above[p * n..][..n].iter_mut().zip(below) {
                    (*x, *y) = (cosine * *x - sine * *y, sine * *x + cosine * *y);
                }
            }
            for i in 0..n {
                (a[(i, p)], a[(i, q)]) = (a[(p, i)], a[(q, i)]);
            }
            (a[(p, p)], a[(q, q)]) = (low - tangent * off, high + tangent * off);
            (a[(p, q)], a[(q, p)]) = (0.0, 0.0);
        }
        if settled {
            break;
        }
    }
    let mut order: Vec<usize> = (0..n).collect();
    order.sort_by(|&i, &j| a[(i, i)].total_cmp(&a[(j, j)]));
    SymmetricEigen {
        values: order.iter().map(|&i| a[(i, i)]).collect(),
        vectors: Matrix::from_fn(n, n, |i, j| rows[(order[j], i)]),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_graded_matrix_keeps_its_tiny_eigenvalues() {
        // D A D, with A = 1 on the diagonal and ½ off it. The eigenvalues are the pivots of A
        // times D², up to the square of the grading.
        let scale = [1e-20, 1.0, 1e-10, 1e-30, 1e-40];
        let matrix =
            Matrix::from_fn(5, 5, |i, j| scale[i] * scale[j] * if i == j { 1.0 } else { 0.5 });
        let values = SymmetricEigen::new(&matrix).unwrap().values;
        let pivots = [0.6e-80, 0.625e-60, 2e-40 / 3.0, 0.75e-20, 1.0];
        for (value, pivot) in values.iter().zip(pivots) {
            assert!((value / pivot - 1.0).abs() < 1e-12, "{value} is not {pivot}");
        }
    }
}
