//! Sparse factorisations of the shifted operator: the solver's last resort, and its proofs.

use cheeger_linalg::{Ldlt, LdltPattern};

use super::lobpcg::Preconditioner;
use super::problem::Problem;
use crate::laplacian::Lanes;
use crate::{Monitor, Result};

/// The most entries that a factor may have: 4 GiB of them.
const MAX_FACTOR_ENTRIES: usize = 1 << 29;

/// The pattern and entries of `M^(−1/2) A M^(−1/2)`, analysed for factoring.
pub struct Factorable {
    pattern: LdltPattern,
    entries: Vec<f64>,
    diagonal_at: Vec<usize>,
    inverse_roots: Vec<f64>,
    /// A bound on the norm of the rounding in the entries.
    rounding: f64,
}

impl Factorable {
    /// `None` if the factor would be too large, or the graph is spread over ranks.
    pub fn new(problem: &Problem<'_>) -> Option<Self> {
        if problem.graph.halo().is_some() {
            return None;
        }
        let n = problem.size();
        let inverse_roots: Vec<f64> = problem.mass.iter().map(|mass| mass.sqrt().recip()).collect();
        let (mut offsets, mut rows, mut entries) = (vec![0], Vec::new(), Vec::new());
        let (mut column, mut rounding) = (Vec::new(), 0.0);
        for v in 0..n {
            let diagonal = problem.diagonal(v) / problem.mass[v];
            let scaled =
                |(u, weight): (usize, f64)| (u, -weight * inverse_roots[u] * inverse_roots[v]);
            column.push((v, diagonal));
            column.extend(problem.graph.edges_of(v).filter(|&(u, _)| u > v).map(scaled));
            column.sort_unstable_by_key(|&(row, _)| row);
            for (row, entry) in column.drain(..) {
                rows.push(row);
                entries.push(entry);
            }
            offsets.push(rows.len());
            // The degree and the mass each carry the rounding of a sum over the row.
            let terms = 2 * problem.graph.neighbors(v).len() + 8;
            rounding = f64::max(rounding, terms as f64 * f64::EPSILON * diagonal);
        }
        let diagonal_at = offsets[..n].to_vec();
        let order = crate::order::for_factoring(&problem.graph).ok()?;
        let pattern = LdltPattern::new(offsets, rows, &order)
            .filter(|p| p.entries() <= MAX_FACTOR_ENTRIES)?;
        Some(Self { pattern, entries, diagonal_at, inverse_roots, rounding })
    }

    /// The number of entries of the factor.
    pub fn fill(&self) -> usize {
        self.pattern.entries()
    }

    /// `(A − shift · M)⁻¹`, unless a pivot is zero.
    pub fn inverse(&self, shift: f64) -> Option<Inverse<'_>> {
        let mut entries = self.entries.clone();
        self.diagonal_at.iter().for_each(|&at| entries[at] -= shift);
        Some(Inverse { factor: self.pattern.factor(&entries)?, inverse_roots: &self.inverse_roots })
    }

    /// A verified lower bound on eigenvalue `index`, counted from 0, near its `estimate`.
    ///
    /// If `A − σM` factors with at most `index` negative pivots, then by Sylvester's law of
    /// inertia that eigenvalue is at least `σ` less the error of the factorisation.
    pub fn lower_bound(
        &self,
        index: usize,
        estimate: f64,
        monitor: &Monitor,
    ) -> Result<Option<f64>> {
        let mut best: Option<f64> = None;
        // A shift can come close to an eigenvalue of a leading block, which makes the error large.
        for (attempt, share) in [0.995, 0.987, 0.96, 0.8, 0.5, 0.1].into_iter().enumerate() {
            let shift = share * estimate;
            if best.is_some_and(|bound| bound >= shift) {
                break;
            }
            monitor.report("proof", attempt as f64 / 6.0)?;
            let inertia = self.inverse(shift).and_then(|inverse| inverse.factor.inertia());
            if let Some(inertia) = inertia.filter(|inertia| inertia.negative <= index) {
                let bound = (shift - inertia.error - self.rounding) * (1.0 - 4.0 * f64::EPSILON);
                if bound > best.unwrap_or(0.0) {
                    best = Some(bound);
                }
            }
        }
        Ok(best)
    }
}

/// The inverse of a shifted operator.
pub struct Inverse<'a> {
    factor: Ldlt<'a>,
    inverse_roots: &'a [f64],
}

impl Inverse<'_> {
    /// How many eigenvalues lie below the shift, up to rounding.
    pub fn negative(&self) -> Option<usize> {
        Some(self.factor.inertia()?.negative)
    }
}

impl<const L: usize> Preconditioner<f64, L> for &Inverse<'_> {
    fn apply(&mut self, residual: &[Lanes<f64, L>], _: Lanes<f64, L>, out: &mut [Lanes<f64, L>]) {
        for (i, out) in out.iter_mut().enumerate() {
            *out = residual[i] * self.inverse_roots[i];
        }
        self.factor.solve(bytemuck::cast_slice_mut(out), L);
        out.iter_mut().zip(self.inverse_roots).for_each(|(out, &root)| *out = *out * root);
    }
}
