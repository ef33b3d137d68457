//! Sparse `L D Lᵀ` without pivoting, with the inertia and a bound on the rounding error.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::perm::PermRef;
use faer::sparse::linalg::SupernodalThreshold;
use faer::sparse::linalg::cholesky::supernodal::{SupernodalLdltRef, SymbolicSupernodalCholesky};
use faer::sparse::linalg::cholesky::{
    CholeskySymbolicParams, LdltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering,
    factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Conj, MatMut, Par, Side};

/// The fill-reducing analysis of a symmetric pattern.
pub struct LdltPattern {
    lower: SymbolicSparseColMat<usize>,
    symbolic: SymbolicCholesky<usize>,
}

/// A factored matrix.
pub struct Ldlt<'a> {
    pattern: &'a LdltPattern,
    values: Vec<f64>,
}

/// What a factorisation proves of a matrix `A`.
#[derive(Clone, Copy, Debug)]
pub struct Inertia {
    /// The number of negative eigenvalues of some symmetric `A + E`.
    pub negative: usize,
    /// A bound on `‖E‖₂`.
    pub error: f64,
}

impl LdltPattern {
    /// Analyses a lower triangle, diagonal included, given by columns with ascending rows.
    /// `order` has the row at each position of the elimination. `None` if memory runs out.
    pub fn new(offsets: Vec<usize>, rows: Vec<usize>, order: &[u32]) -> Option<Self> {
        let n = offsets.len() - 1;
        let order: Vec<usize> = order.iter().map(|&row| row as usize).collect();
        let mut positions = vec![0; n];
        order.iter().enumerate().for_each(|(position, &row)| positions[row] = position);
        let lower = SymbolicSparseColMat::new_checked(n, n, offsets, None, rows);
        let params = CholeskySymbolicParams {
            supernodal_flop_ratio_threshold: SupernodalThreshold::FORCE_SUPERNODAL,
            ..Default::default()
        };
        let symbolic = factorize_symbolic_cholesky(
            lower.as_ref(),
            Side::Lower,
            SymmetricOrdering::Custom(PermRef::new_checked(&order, &positions, n)),
            params,
        );
        let pattern = Self { symbolic: symbolic.ok()?, lower };
        pattern.supernodal().is_some().then_some(pattern)
    }

    fn supernodal(&self) -> Option<&SymbolicSupernodalCholesky<usize>> {
        match self.symbolic.raw() {
            SymbolicCholeskyRaw::Supernodal(symbolic) => Some(symbolic),
            SymbolicCholeskyRaw::Simplicial(_) => None,
        }
    }

    /// The number of entries that the factor stores.
    pub fn entries(&self) -> usize {
        self.symbolic.len_val()
    }

    /// Factors the matrix with these entries, in the pattern's order. `None` on a zero pivot.
    pub fn factor(&self, entries: &[f64]) -> Option<Ldlt<'_>> {
        let mut values = vec![0.0; self.entries()];
        let scratch =
            self.symbolic.factorize_numeric_ldlt_scratch::<f64>(Par::Seq, Default::default());
        self.symbolic
            .factorize_numeric_ldlt(
                &mut values,
                SparseColMatRef::new(self.lower.as_ref(), entries),
                Side::Lower,
                Default::default(),
                Par::Seq,
                MemStack::new(&mut MemBuffer::try_new(scratch).ok()?),
                Default::default(),
            )
            .ok()?;
        Some(Ldlt { pattern: self, values })
    }
}

impl Ldlt<'_> {
    /// Overwrites a row-major block of `width` columns with `A⁻¹` times it.
    pub fn solve(&self, block: &mut [f64], width: usize) {
        let symbolic = &self.pattern.symbolic;
        let mut scratch = MemBuffer::new(symbolic.solve_in_place_scratch::<f64>(width, Par::Seq));
        LdltRef::new(symbolic, &self.values).solve_in_place_with_conj(
            Conj::No,
            MatMut::from_row_major_slice_mut(block, symbolic.nrows(), width),
            Par::Seq,
            MemStack::new(&mut scratch),
        );
    }

    /// Counts the negative pivots. `None` if the factor overflowed.
    ///
    /// In any order of summation `|E| ≤ γ |L| |D| |Lᵀ|`, where `γ` is the unit roundoff times
    /// a little more than the longest row of `L` (Higham, *Accuracy and Stability of Numerical
    /// Algorithms*, §9.3). That matrix is symmetric, so its largest row sum bounds its norm.
    pub fn inertia(&self) -> Option<Inertia> {
        let symbolic = self.pattern.supernodal()?;
        let factor = SupernodalLdltRef::new(symbolic, &self.values);
        let mut sums = vec![0.0; symbolic.nrows()];
        let mut lengths = vec![0usize; symbolic.nrows()];
        let mut negative = 0;
        for node in (0..symbolic.n_supernodes()).map(|node| factor.supernode(node)) {
            let (block, start) = (node.val(), node.start());
            let width = block.ncols();
            for column in 0..width {
                let pivot = block[(column, column)];
                negative += usize::from(pivot < 0.0);
                let below = column + 1..block.nrows();
                let length: f64 = below.clone().map(|row| block[(row, column)].abs()).sum();
                let weight = pivot.abs() * (1.0 + length);
                sums[start + column] += weight;
                for row in below {
                    let at = if row < width { start + row } else { node.pattern()[row - width] };
                    sums[at] += block[(row, column)].abs() * weight;
                    lengths[at] += 1;
                }
            }
        }
        // EPSILON is twice the unit roundoff, which also covers the rounding of these sums.
        let gamma = (lengths.iter().max()? + 4) as f64 * f64::EPSILON;
        let finite = sums.iter().all(|sum| sum.is_finite());
        finite.then(|| Inertia { negative, error: gamma * sums.into_iter().fold(0.0, f64::max) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pivots_give_the_inertia_and_the_error_bound() {
        // [[4, 6], [6, 4]] has the eigenvalues -2 and 10, L₂₁ = 1.5 and D = (4, -5).
        let pattern = LdltPattern::new(vec![0, 2, 3], vec![0, 1, 1], &[0, 1]).unwrap();
        let factor = pattern.factor(&[4.0, 6.0, 4.0]).unwrap();
        let inertia = factor.inertia().unwrap();
        assert_eq!(inertia.negative, 1);
        assert_eq!(inertia.error, 5.0 * f64::EPSILON * (1.5 * 4.0 * 2.5 + 5.0));
        let mut block = [10.0, 10.0];
        factor.solve(&mut block, 1);
        assert_eq!(block, [1.0, 1.0]);
    }
}
