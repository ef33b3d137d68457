//! Species that diffuse and compete, with `E = ½ Σ pⱼᵀLpⱼ + (γ/4) Σ ⟨pⱼ², Qⱼ⟩`, where `Qⱼ` is the
//! sum of the other species' squares.
//!
//! Every species takes its implicit step at once, so that one pass over the edges serves all.
//! Such steps can overshoot together, so the step is halved until the energy falls.

use super::{Flow, Stop, run};
use crate::cluster::fields::{Fields, Medium, Potential, Quad, Solver, flat_mut};
use crate::cluster::{Beginning, Constraint, Outcome, Task};
use crate::eigen::{self, Request};
use crate::{NONE, Result};

crate::tuning::tuning! {
    COMPETITION: Competition {
        /// The default competition is its starting value times 4 to this power.
        raises: i32 = 4,
        /// The starting competition over eigenvalue k + 1, at a density's typical value. With much
        /// less, the species mix and forget the start.
        first: f64 = 16.0,
    }
}

struct Species<'a, 'b> {
    medium: &'a Medium<'a>,
    solver: &'a mut Solver<'b>,
    known: &'a [u32],
    constraint: Constraint,
    gamma: f32,
    inverse_tau: f32,
    /// What turns an energy here into one of the true graph.
    unit: f64,
    /// The mean of each density, or of its square, is 1.
    densities: Fields,
    potential: Fields,
    right: Fields,
    target: Fields,
}

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let (options, n, k) = (task.options, task.size(), task.k);
    let start = Beginning::of(task)?;
    let mut labels = start.labels.clone();
    let medium = Medium::new(&task.graph, &task.masses, task.small_world);
    let request = Request::rough(k + 1, options.seed, &options.monitor);
    let value =
        eigen::eigenpairs(&task.graph, &task.masses, &request)?.values[k].max(1e-7 * task.rate());
    let constraint = options.flow.constraint.unwrap_or_default();
    // The true densities are those here times `size`, and are about `peak` where they live.
    let total = medium.mass_unit * n as f64;
    let (size, peak) = match constraint {
        Constraint::Norm => (total.sqrt().recip(), (k as f64 / total).sqrt()),
        Constraint::Mass => (total.recip(), k as f64 / total),
    };
    let first = COMPETITION.first * value / (peak * peak);
    let last = options.flow.gamma.unwrap_or(first * 4f64.powi(COMPETITION.raises));
    let steps = options.flow.steps.unwrap_or(10);
    let tau = options.flow.tau.unwrap_or(10.0 / value);
    medium.with_solver(k, value, &options.monitor, |solver| {
        let mut densities = Fields::zeros(n, k);
        densities.set_by_label(&labels, 1.01, 0.01);
        let mut flow = Species {
            medium: &medium,
            solver,
            known: &task.known,
            constraint,
            gamma: 0.0,
            inverse_tau: medium.rate(tau.recip()),
            unit: medium.weight_unit * size * size,
            target: densities.clone(),
            densities,
            potential: Fields::zeros(n, k),
            right: Fields::zeros(n, k),
        };
        flow.blend(0.0);
        let mut history = Vec::new();
        let raises = (last / first).log(4.0).round().clamp(0.0, 40.0) as i32;
        for gamma in (0..=raises).rev().map(|left| last / 4f64.powi(left)) {
            flow.gamma = medium.rate(gamma * size * size);
            let stop = Stop { steps, change: 1e-7, moved: 0.0 };
            history.extend(run(
                &mut flow,
                &task.graph,
                &mut labels,
                &task.known,
                stop,
                &options.monitor,
            )?);
        }
        Ok(Outcome {
            labels,
            objective: "competition energy, which rises with each raise of gamma",
            history,
            fields: options.keep_fields.then(|| flow.densities.to_block(|_| size)),
            parameters: vec![("gamma", last), ("tau", tau), ("steps", steps as f64)],
            ..start.outcome()
        })
    })
}

/// For each field of a row, the sum of the squares of the others. The greatest is left out of
/// the total first, as taking it away afterwards would cancel.
#[inline(always)]
fn others(row: &[Quad], mut visit: impl FnMut(usize, Quad)) {
    let top = row
        .iter()
        .fold(Quad::zero(), |top, &p| top.zip(p, f32::max))
        .0
        .into_iter()
        .fold(0.0, f32::max);
    let (mut rest, mut tops) = (Quad::zero(), Quad::zero());
    for &p in row {
        rest += p.zip(p, |p, _| if p < top { p * p } else { 0.0 });
        tops += p.zip(p, |p, _| if p < top { 0.0 } else { top * top });
    }
    let (rest, tops) = (rest.total(), tops.total());
    for (q, &p) in row.iter().enumerate() {
        visit(
            q,
            p.zip(p, |p, _| if p < top { tops + (rest - p * p) } else { rest + (tops - p * p) }),
        );
    }
}

impl Species<'_, '_> {
    /// Makes the densities nonnegative, clears other species from known vertices, and scales
    /// each to its constraint.
    fn constrain(&self, fields: &mut Fields) {
        let (mass, known, real) = (&self.medium.mass, self.known, fields.row_of(|_| 1e-12));
        let [totals, squares] = fields.update(
            #[inline(always)]
            |v, row, sums| {
                // The floor keeps the tails clear of the subnormal numbers, which are slow.
                row.iter_mut().zip(&real).for_each(|(p, &floor)| *p = p.zip(floor, f32::max));
                if let Some(&class) = known.get(v).filter(|&&class| class != NONE) {
                    flat_mut(row)
                        .iter_mut()
                        .zip(0..)
                        .for_each(|(p, j)| *p *= f32::from(j == class));
                }
                for (q, &p) in row.iter().enumerate() {
                    sums[q] += p * mass[v];
                    sums[sums.len() / 2 + q] += p * p * mass[v];
                }
            },
        );
        let n = mass.len() as f64;
        fields.scale(|j| match self.constraint {
            Constraint::Norm => (n / squares[j]).sqrt(),
            Constraint::Mass => n / totals[j],
        });
    }

    /// Moves the target to this share of the way from the densities, under the constraint.
    fn blend(&mut self, share: f32) {
        let mut target = std::mem::replace(&mut self.target, Fields::zeros(0, 1));
        target.update(
            #[inline(always)]
            |v, row, _| {
                row.iter_mut()
                    .zip(self.densities.quads(v))
                    .for_each(|(next, &p)| *next = p + (*next - p) * share);
            },
        );
        self.constrain(&mut target);
        if share == 0.0 {
            self.densities.clone_from(&target);
        }
        self.target = target;
    }

    /// For each species, `pᵀLp` and `γ ⟨p², Q⟩`. Leaves `γQ` in `potential`.
    fn measure(
        medium: &Medium<'_>,
        gamma: f32,
        fields: &Fields,
        potential: &mut Fields,
    ) -> [Vec<f64>; 2] {
        medium.apply(
            fields,
            potential,
            #[inline(always)]
            |v, product, row, sums| {
                let own = fields.quads(v);
                others(
                    own,
                    #[inline(always)]
                    |q, rivals| {
                        row[q] = rivals * gamma;
                        sums[q] += own[q] * product[q];
                        sums[sums.len() / 2 + q] += own[q] * own[q] * row[q] * medium.mass[v];
                    },
                );
            },
        )
    }
}

impl Flow for Species<'_, '_> {
    fn advance(&mut self, _: &[u32]) -> Result<f64> {
        let Self { medium, gamma, known, constraint, .. } = *self;
        let energy = |[smooth, overlap]: &[Vec<f64>; 2]| {
            smooth.iter().sum::<f64>() / 2.0 + overlap.iter().sum::<f64>() / 4.0
        };
        let terms = Self::measure(medium, gamma, &self.densities, &mut self.potential);
        let before = energy(&terms);
        // The right side is scaled so that a stationary density solves its own system, and is
        // a good first guess otherwise.
        let shift = if constraint == Constraint::Norm { self.inverse_tau } else { 0.0 };
        let rates = self
            .densities
            .row_of(|j| (terms[0][j] + terms[1][j]) / medium.size() as f64 + f64::from(shift));
        let wall = 1e3 * medium.max_degree();
        self.potential.update(
            #[inline(always)]
            |v, row, _| {
                row.iter_mut().for_each(|potential| *potential += Quad::splat(shift));
                if let Some(&class) = known.get(v).filter(|&&class| class != NONE) {
                    flat_mut(row)
                        .iter_mut()
                        .zip(0..)
                        .for_each(|(potential, j)| *potential += wall * f32::from(j != class));
                }
            },
        );
        let densities = &self.densities;
        self.right.update(
            #[inline(always)]
            |v, row, _| {
                for ((right, &p), &rate) in row.iter_mut().zip(densities.quads(v)).zip(&rates) {
                    *right = if constraint == Constraint::Norm { p * rate } else { rate }
                        * medium.mass[v];
                }
            },
        );
        self.target.clone_from(densities);
        self.solver.solve(
            &mut self.target,
            Potential::Each(&self.potential),
            &self.right,
            10,
            0.03,
        )?;
        for share in [1.0, 0.5, 0.5, 0.5, 0.25, 0.25] {
            self.blend(share);
            let after = energy(&Self::measure(medium, gamma, &self.target, &mut self.potential));
            if after < before {
                std::mem::swap(&mut self.densities, &mut self.target);
                return Ok(after * self.unit);
            }
        }
        Ok(before * self.unit)
    }

    fn fields(&self) -> &Fields {
        &self.densities
    }
}
