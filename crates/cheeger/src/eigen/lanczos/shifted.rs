//! The operator that Lanczos sees, on vectors that are scaled by the roots of the masses.

use super::panels::{self, Panel, Row};
use crate::eigen::factor::{Factor, Factorable};
use crate::eigen::lobpcg::Estimate;
use crate::eigen::problem::Problem;
use crate::laplacian::for_each_row;
use crate::{Monitor, Result, parallel};

/// `|σ| M^½ (A − σM)⁻¹ M^½`, whose eigenvalues are `|σ| / (λ − σ)`. The first factor keeps it in
/// range, whatever the scale of the weights.
pub struct Shifted<'a> {
    problem: &'a Problem<'a>,
    roots: &'a [f64],
    inverse_roots: Vec<f64>,
    /// The greatest diagonal entry over its mass, which sets the scale of rounding.
    stiffest: f64,
    pub shift: f64,
    /// An indefinite factor loses digits at small pivots, and a second solve wins them back, unless
    /// the residual is all rounding.
    needs_refinement: bool,
    pub factor: Factor<'a>,
    slots: Vec<u32>,
    work: Panel,
}

impl<'a> Shifted<'a> {
    /// `None` if the shift makes a pivot zero.
    pub fn new(
        factorable: &'a Factorable<'a>,
        roots: &'a [f64],
        shift: f64,
        monitor: &Monitor,
    ) -> Result<Option<Self>> {
        Ok(factorable.factor(shift, monitor)?.map(|factor| {
            let (problem, slots) = (factorable.problem, factor.slots());
            let inverse_roots = parallel::tabulate(roots.len(), |v| roots[v].recip());
            let stiffest = problem.max_diagonal();
            let needs_refinement = shift > 1e-12 * stiffest;
            Self {
                problem,
                roots,
                inverse_roots,
                stiffest,
                shift,
                needs_refinement,
                factor,
                slots,
                work: Vec::new(),
            }
        }))
    }

    pub fn size(&self) -> usize {
        self.roots.len()
    }

    /// The eigenvalue of the problem that belongs to one of this operator.
    pub fn eigenvalue(&self, own: f64) -> f64 {
        self.shift + self.shift.abs() / own
    }

    pub fn apply(&mut self, panel: &[Row]) -> Panel {
        let mut image = Row::zeros(panel.len());
        self.add_solution(panel, &mut image);
        if self.needs_refinement {
            let mut miss = self.residuals(&image, Row::splat(self.shift));
            for_each_row(&mut miss, move |v, row| *row = panel[v] - *row);
            self.add_solution(&miss, &mut image);
        }
        image
    }

    fn add_solution(&mut self, panel: &[Row], image: &mut [Row]) {
        let (roots, unit) = (self.roots, self.shift.abs().sqrt());
        self.factor.solve(|v| panel[v] * (roots[v] * unit), &mut self.work);
        let (work, slots) = (&self.work[..], &self.slots[..]);
        for_each_row(
            image,
            #[inline(always)]
            move |v, row| *row += work[slots[v] as usize] * (roots[v] * unit),
        );
    }

    /// One step of inverse iteration on Ritz vectors. It turns their small residuals for the inverse
    /// into small ones for the operator itself.
    pub fn purify(&mut self, panel: &mut Panel, locked: &[&[Row]]) {
        *panel = self.apply(panel);
        panels::project(locked, panel);
        let squares = panels::overlaps(&[panel], panel)[0];
        let scale = Row::from_fn(|j| squares[j].0[j].max(f64::MIN_POSITIVE).sqrt().recip());
        for_each_row(panel, move |_, row| *row = *row * scale);
    }

    /// `(Ax − λMx) / λ`, in the scaling of the vectors' own norm.
    fn residuals(&self, panel: &[Row], values: Row) -> Panel {
        let (operator, mut out) = (self.problem.operator(), Row::zeros(panel.len()));
        let (scales, inverse) = (&self.inverse_roots[..], Row::from_fn(|j| values.0[j].recip()));
        operator.for_each_row(
            &mut out,
            #[inline(always)]
            move |v, row| {
                let product = operator.row(
                    v,
                    #[inline(always)]
                    |u| panel[u] * scales[u],
                );
                *row = product * scales[v] * inverse - panel[v];
            },
        );
        out
    }

    /// What is known of each vector, and whether it meets the tolerance as far as rounding lets it.
    pub fn measure(&self, panel: &[Row], values: Row, tolerance: f64) -> Vec<(Estimate, bool)> {
        let residuals = self.residuals(panel, values);
        let squares = panels::overlaps(&[&residuals], &residuals)[0];
        let estimate = |j: usize| {
            let value = values.0[j];
            // The squares overflow where rounding is that many times the eigenvalue.
            let residual = match squares[j].0[j].sqrt() {
                residual if residual.is_finite() => residual,
                _ => parallel::sum(panel.len(), |v| residuals[v].0[j].abs()).min(f64::MAX),
            };
            let is_met =
                residual <= tolerance || residual * value <= 256.0 * f64::EPSILON * self.stiffest;
            (Estimate { value, residual, change: 0.0 }, is_met)
        };
        (0..panels::WIDTH).map(estimate).collect()
    }
}
