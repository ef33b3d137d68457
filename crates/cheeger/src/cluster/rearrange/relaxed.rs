//! Rearrangement on the relaxed energy: the least eigenvalues of `Δ + α (1 − χ)`.
//!
//! The eigenvectors need not be exact. A few steps of inverse iteration lower each Rayleigh
//! quotient, and giving each vertex to its greatest field lowers their sum again.

use crate::cluster::fields::{Fields, Medium, Potential, Quad, Solver};
use crate::cluster::flows::{Flow, Stop, run};
use crate::cluster::{Beginning, Task};
use crate::{Result, parallel};

/// The most steps on one graph, by default.
pub const STEPS: usize = 100;

/// A partition with its fields, whose mean square is 1, and its relaxed energy after each step.
pub struct State {
    pub labels: Vec<u32>,
    pub fields: Fields,
    pub history: Vec<f64>,
    pub start: Beginning,
    /// Whether the fields are still indicators.
    pub is_fresh: bool,
}

impl State {
    pub fn new(start: Beginning, k: usize) -> Self {
        let labels = start.labels.clone();
        Self {
            fields: Fields::indicators(&labels, k),
            labels,
            history: Vec::new(),
            start,
            is_fresh: true,
        }
    }

    pub fn energy(&self) -> f64 {
        self.history.last().copied().unwrap_or(f64::INFINITY)
    }

    /// Moves to a finer graph, and smooths the steps out of the fields.
    pub fn prolong(&mut self, groups: &[u32], medium: &Medium<'_>) {
        for labels in [&mut self.labels, &mut self.start.labels] {
            *labels = parallel::tabulate(groups.len(), |v| labels[groups[v] as usize]);
        }
        self.fields = self.fields.prolonged(groups);
        let mut smoothed = Fields::zeros(groups.len(), self.fields.k);
        for damping in [0.6, 1.0, 0.6] {
            let fields = &self.fields;
            medium.apply(
                fields,
                &mut smoothed,
                #[inline(always)]
                |v, product, row, _| {
                    let step = damping / (medium.degree[v] + 1e-20);
                    row.iter_mut()
                        .zip(fields.quads(v))
                        .zip(product)
                        .for_each(|((out, &x), &product)| *out = x - product * step);
                },
            );
            std::mem::swap(&mut self.fields, &mut smoothed);
        }
        self.fields.relabel(medium.graph.team(), &mut self.labels, &[]);
    }
}

/// The relaxed problem on one graph.
#[derive(Clone, Copy)]
pub struct Relaxed<'a> {
    pub task: &'a Task<'a>,
    pub medium: &'a Medium<'a>,
    pub alpha: f64,
    pub pins: &'a [u32],
    /// The share of the energy that a step must save for another to follow.
    pub precision: f64,
}

impl Relaxed<'_> {
    /// Rearranges until the labels are at rest.
    pub fn settle(&self, state: &mut State) -> Result<()> {
        let (options, medium, k) = (self.task.options, self.medium, self.task.k);
        medium.with_solver(k, self.alpha / 2.0, &options.monitor, |solver| {
            let (potential, right) =
                (Fields::zeros(medium.size(), k), Fields::zeros(medium.size(), k));
            let mut flow = Rearrangement {
                medium,
                solver,
                alpha: medium.rate(self.alpha),
                fields: &mut state.fields,
                potential,
                right,
            };
            // Fields that are still indicators would hold every vertex where it is.
            for _ in 0..if state.is_fresh { 2 } else { 0 } {
                flow.advance(&state.labels)?;
            }
            state.is_fresh = false;
            let stop = Stop {
                steps: options.flow.steps.unwrap_or(STEPS),
                change: self.precision,
                moved: 10.0 * self.precision,
            };
            state.history =
                run(&mut flow, medium.graph, &mut state.labels, self.pins, stop, &options.monitor)?;
            Ok(())
        })
    }
}

struct Rearrangement<'a, 'b> {
    medium: &'a Medium<'a>,
    solver: &'a mut Solver<'b>,
    alpha: f32,
    fields: &'a mut Fields,
    potential: Fields,
    right: Fields,
}

impl Rearrangement<'_, '_> {
    /// The Rayleigh quotient and the squared norm of each field.
    fn measure(&mut self) -> [Vec<f64>; 2] {
        let (medium, fields, potential) = (self.medium, &*self.fields, &self.potential);
        let [energies, norms] = medium.apply(
            fields,
            &mut self.right,
            #[inline(always)]
            |v, product, _, sums| {
                for (q, (&x, &potential)) in
                    fields.quads(v).iter().zip(potential.quads(v)).enumerate()
                {
                    let weighted: Quad = x * x * medium.mass[v];
                    sums[q] += x * product[q] + weighted * potential;
                    sums[sums.len() / 2 + q] += weighted;
                }
            },
        );
        [energies.iter().zip(&norms).map(|(energy, norm)| energy.max(0.0) / norm).collect(), norms]
    }
}

impl Flow for Rearrangement<'_, '_> {
    fn advance(&mut self, labels: &[u32]) -> Result<f64> {
        let medium = self.medium;
        self.potential.set_by_label(labels, 0.0, self.alpha);
        let [values, _] = self.measure();
        let (fields, rates) = (&*self.fields, self.fields.row_of(|j| values[j]));
        self.right.update(
            #[inline(always)]
            |v, row, _| {
                row.iter_mut()
                    .zip(fields.quads(v))
                    .zip(&rates)
                    .for_each(|((right, &x), &rate)| *right = x * rate * medium.mass[v]);
            },
        );
        let steps = if self.solver.has_multigrid() { 1 } else { 4 };
        self.solver.solve(
            self.fields,
            Potential::Each(&self.potential),
            &self.right,
            steps,
            0.0,
        )?;
        // A field's absolute value has no more energy. The floor keeps far tails clear of the
        // subnormal numbers, which are slow.
        let floor = self.fields.row_of(|_| 1e-10);
        self.fields.update(
            #[inline(always)]
            |_, row, _| {
                row.iter_mut()
                    .zip(&floor)
                    .for_each(|(x, &floor)| *x = x.zip(floor, |x, floor| x.abs().max(floor)))
            },
        );
        let [values, norms] = self.measure();
        self.fields.scale(|j| (medium.graph.total_vertices() as f64 / norms[j]).sqrt());
        Ok(values.iter().sum::<f64>() * medium.rate_unit())
    }

    fn fields(&self) -> &Fields {
        self.fields
    }
}
