//! The sparse factorisation `A − σM = L D Lᵀ`, for solves, counts of eigenvalues and proofs.
//!
//! It eliminates vertices of the graph. A pivot is the sum of the weights that remain at its
//! vertex, the tie to the ground included, and never the difference that Cholesky takes. For
//! `σ ≤ 0` nothing is subtracted, so weights of any range keep their digits (Grassmann, Taksar and
//! Heyman, 1985).

mod fronts;
mod pattern;
mod proof;
mod solve;

use pattern::Pattern;
pub use proof::lower_bound;

use super::problem::Problem;
use crate::order::{self, ColumnTree, Fill};
use crate::{Monitor, Result, memory};

/// The most entries that a factor may have: 4 GiB of them.
const MAX_ENTRIES: u64 = 1 << 29;

/// An order of elimination, which tells what a factorisation would cost.
pub struct Ordered<'a> {
    problem: &'a Problem<'a>,
    tree: ColumnTree,
}

impl<'a> Ordered<'a> {
    /// `None` if the factor would be too large, or the graph is spread over ranks.
    pub fn new(problem: &'a Problem<'a>, monitor: &Monitor) -> Result<Option<Self>> {
        if problem.graph.halo().is_some() {
            return Ok(None);
        }
        let tree = order::for_factoring(&problem.graph, monitor)?;
        Ok((tree.fill.factor_nonzeros <= MAX_ENTRIES).then_some(Self { problem, tree }))
    }

    pub fn fill(&self) -> Fill {
        self.tree.fill
    }

    /// Lays the factor out, if there is memory for it and for `beside` more bytes.
    pub fn analysed(self, beside: f64, monitor: &Monitor) -> Result<Factorable<'a>> {
        let pattern = Pattern::new(&self.problem.graph, &self.tree, monitor)?;
        let job = || format!("solving with a factor of {} entries", pattern.entries());
        memory::ensure_free(pattern.bytes() + beside, job, "ask for less, or free some memory")?;
        Ok(Factorable { problem: self.problem, pattern })
    }
}

/// A problem that is ready to be factored at any shift.
pub struct Factorable<'a> {
    pub problem: &'a Problem<'a>,
    pattern: Pattern,
}

impl Factorable<'_> {
    /// The factor of `A − shift · M`, unless a pivot is zero or overflows.
    pub fn factor(&self, shift: f64, monitor: &Monitor) -> Result<Option<Factor<'_>>> {
        self.factor_of(self.problem, shift, monitor)
    }

    /// The factor of another operator on the same edges.
    pub fn reweighted(
        &self,
        problem: &Problem<'_>,
        monitor: &Monitor,
    ) -> Result<Option<Factor<'_>>> {
        self.factor_of(problem, 0.0, monitor)
    }

    fn factor_of(
        &self,
        problem: &Problem<'_>,
        shift: f64,
        monitor: &Monitor,
    ) -> Result<Option<Factor<'_>>> {
        let found = fronts::eliminate((problem, &self.pattern), shift, true, monitor)?;
        Ok(found.map(|(shares, negative)| Factor { pattern: &self.pattern, shares, negative }))
    }

    /// How many eigenvalues lie below `shift`, up to rounding, by Sylvester's law of inertia.
    pub fn count_below(&self, shift: f64, monitor: &Monitor) -> Result<Option<usize>> {
        Ok(fronts::eliminate((self.problem, &self.pattern), shift, false, monitor)?
            .map(|(_, negative)| negative))
    }
}

/// A factored matrix.
pub struct Factor<'a> {
    pattern: &'a Pattern,
    /// For each branch, its panels row by row: `−L` below the diagonal and `D` on it.
    shares: Vec<Vec<f64>>,
    /// The number of negative pivots.
    pub negative: usize,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, Graph};

    #[test]
    fn pivots_count_the_eigenvalues_under_a_shift_until_it_is_cancelled() {
        // The cube of 9 dimensions has the eigenvalue 2j, 9 choose j times.
        let edges = (0..512).flat_map(|v| (0..9).map(move |bit| (v, v ^ 1 << bit)));
        let (cube, monitor) = (Graph::from_edges(512, edges).unwrap(), Monitor::default());
        let problem = Problem::free(&cube, &[1.0; 512]);
        let ordered = Ordered::new(&problem, &monitor).unwrap().unwrap();
        let factorable = ordered.analysed(0.0, &monitor).unwrap();
        for (shift, count) in [(-1.0, 0), (1e-40, 1), (2.3, 10), (5.9, 46), (18.1, 512)] {
            assert_eq!(factorable.count_below(shift, &monitor).unwrap(), Some(count));
        }
        monitor.cancel();
        assert!(matches!(factorable.factor(-1.0, &monitor), Err(Error::Cancelled)));
    }
}
