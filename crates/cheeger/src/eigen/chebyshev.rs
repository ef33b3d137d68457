//! A polynomial preconditioner, for well-conditioned graphs on which coarsening does not pay.

use super::lobpcg::Preconditioner;
use super::problem::{Problem, Scaled};
use super::tuning::CHOICE;
use crate::laplacian::{Lanes, Real, for_each_row};
use crate::parallel;

/// The operator and the masses in the precision `T`.
pub struct Polynomial<'a, T> {
    scaled: Scaled<'a, T>,
    /// Each mass over its diagonal entry, over the greatest such ratio.
    lightness: Vec<T>,
    /// The least diagonal entry over its mass, which is about the most that λ₂ can be.
    ceiling: f64,
    /// The total diagonal over the total mass, which is about the mean eigenvalue.
    pub mean: f64,
    /// The least diagonal entry.
    pub lightest: f64,
    /// The highest degree that pays at first.
    affordable: usize,
}

impl<'a, T: Real> Polynomial<'a, T> {
    pub fn new(problem: &'a Problem<'_>, scale: f64) -> Self {
        let n = problem.size();
        let diagonal = problem.graph.tabulate(|v| problem.diagonal(v));
        let team = problem.graph.team();
        let row = team.count(problem.graph.csr().1.len()) / problem.total();
        let ceiling = -team
            .max(-diagonal.iter().zip(&*problem.mass).map(|(d, m)| d / m).fold(f64::MAX, f64::min));
        Self {
            scaled: Scaled::new(problem, scale),
            lightness: parallel::tabulate(n, |v| T::of(problem.mass[v] / diagonal[v] * ceiling)),
            ceiling,
            affordable: if row > CHOICE.short_row {
                CHOICE.filter_entries / row
            } else {
                usize::MAX
            },
            lightest: -team.max(-diagonal.iter().copied().fold(f64::MAX, f64::min)),
            mean: team.total(n, |v| diagonal[v]) / problem.total_mass(),
        }
    }
}

/// Some steps of Chebyshev iteration on `(A − θM) w = r`, scaled by the diagonal. With the
/// shift, `x − w` is a Chebyshev filter applied to `x`, but the rounding is relative to `r`.
pub struct Chebyshev<'a, T, const L: usize> {
    polynomial: &'a Polynomial<'a, T>,
    spare: Vec<Lanes<T, L>>,
    /// Whether the block has many panels.
    wide: bool,
    /// Many steps show that a higher degree would pay after all.
    steps: usize,
}

impl<'a, T: Real, const L: usize> Chebyshev<'a, T, L> {
    pub fn new(polynomial: &'a Polynomial<'a, T>, wide: bool) -> Self {
        Self { polynomial, wide, steps: 0, spare: Lanes::zeros(polynomial.scaled.graph.extent()) }
    }
}

impl<T: Real, const L: usize> Preconditioner<T, L> for Chebyshev<'_, T, L> {
    fn apply(&mut self, b: &[Lanes<T, L>], values: Lanes<f64, L>, out: &mut [Lanes<T, L>]) {
        let Polynomial { scaled, lightness, ceiling, mean, affordable, .. } = self.polynomial;
        let (operator, inverse, lightness) =
            (scaled.operator(), &scaled.inverse_diagonal[..], &lightness[..]);
        let shifts = Lanes::<T, L>::from_fn(|lane| T::of((values.0[lane] / ceiling).min(1.0)));
        // The filter grows below the shift. Past a gain of about 10⁴ at 0, the constant vector
        // and converged pairs would drown what is wanted.
        let depth = values.0.iter().fold(0.0, |most, value| value.min(*ceiling).max(most)) / mean;
        let safe = (9.0 / (1.0 + depth).acosh()) as usize;
        // The dense work of a step grows with the block, and the steps with the condition.
        let useful = match L {
            _ if self.wide => 60,
            ..=4 => (depth.sqrt().recip() as usize).clamp(9, 16),
            _ => 16,
        };
        let degree = safe.min(useful).min(affordable.saturating_add(self.steps / 2)).max(2);
        self.steps += 1;
        let low = 2.0 * (1.3 / degree as f64).powi(2);
        let (centre, radius) = ((2.0 + low) / 2.0, (2.0 - low) / 2.0);

        // The steps alternate between two vectors, and the last must write `out`.
        let spare = &mut self.spare[..];
        let (mut current, mut previous) = if degree % 2 == 1 { (out, spare) } else { (spare, out) };
        let first = T::of(1.0 / centre);
        for_each_row(
            &mut current[..inverse.len()],
            #[inline(always)]
            move |i, x| *x = b[i] * (first * inverse[i]),
        );
        previous.fill(Lanes::zero());
        let mut rho = radius / centre;
        for _ in 1..degree {
            let next = 1.0 / (2.0 * centre / radius - rho);
            let (momentum, step) = (T::of(next * rho), T::of(2.0 * next / radius));
            scaled.graph.share(current, 1);
            let x = &*current;
            operator.for_each_row(
                &mut previous[..inverse.len()],
                #[inline(always)]
                move |i, old| {
                    let residual = (b[i]
                        - operator.row(
                            i,
                            #[inline(always)]
                            |j| x[j],
                        ))
                        * inverse[i]
                        + x[i] * shifts * lightness[i];
                    *old = x[i] + (x[i] - *old) * momentum + residual * step;
                },
            );
            std::mem::swap(&mut current, &mut previous);
            rho = next;
        }
    }
}
