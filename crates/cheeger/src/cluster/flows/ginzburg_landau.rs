//! Phase fields in a double well, by convex splitting (Bertozzi and Flenner, 2012).
//!
//! Each cluster has a field `p` in `[0, 1]`, and the fields sum to 1. With `u = 2p − 1`, each
//! pays half of `uᵀLu + Σ m (u² − 1)² / 2ε + Σ m μ (u − y)²`. For two clusters the halves are
//! equal, and this is the two-class functional.

use super::{Flow, Stop, run};
use crate::cluster::fields::{
    Fields, Medium, Potential, Quad, Solver, flat_mut, project_on_simplex,
};
use crate::cluster::{Beginning, Outcome, Task};
use crate::{NONE, Result};

crate::tuning::tuning! {
    PHASES: Phases {
        /// From an even mixture, ε comes down through these multiples, with up to this many steps
        /// at each.
        widenings: [f64; 4] = [64.0, 16.0, 4.0, 2.0],
        wide_steps: usize = 12,
    }
}

struct Phases<'a, 'b> {
    medium: &'a Medium<'a>,
    solver: &'a mut Solver<'b>,
    known: &'a [u32],
    inverse_epsilon: f32,
    fidelity: f32,
    potential: Fields,
    right: Fields,
    fields: Fields,
    /// Without labels the least energy is a constant, so each field keeps this total.
    totals: Option<Vec<f64>>,
}

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let (options, n, k) = (task.options, task.size(), task.k);
    let mut start = Beginning::of(task)?;
    let mut labels = start.labels.clone();
    let mut fields = Fields::indicators(&labels, k);
    let is_mixed = task.starts_alone() && !task.known.is_empty();
    if is_mixed {
        start = Beginning {
            labels: task.known.clone(),
            description: "the known labels, and an even mixture elsewhere, with epsilon lowered in stages",
        };
        for v in (0..n).filter(|&v| task.known[v] == NONE) {
            fields.row_mut(v).fill(1.0 / k as f32);
        }
    }
    let medium = Medium::new(&task.graph, &task.masses, task.small_world);
    let epsilon = options.flow.epsilon.unwrap_or(task.rate().recip());
    let fidelity = options.flow.fidelity.unwrap_or(100.0 / epsilon);
    medium.with_solver(k, 2.0 / epsilon, &options.monitor, |solver| {
        let mut flow = Phases {
            medium: &medium,
            solver,
            known: &task.known,
            inverse_epsilon: 0.0,
            fidelity: medium.rate(fidelity),
            potential: Fields::zeros(n, k),
            right: Fields::zeros(n, k),
            fields,
            totals: None,
        };
        flow.totals = task.known.is_empty().then(|| flow.current_totals());
        let stop = Stop { steps: options.flow.steps.unwrap_or(300), change: 1e-4, moved: 1e-4 };
        // A narrow well would freeze an even mixture before the labels had reached it.
        for widening in PHASES.widenings.into_iter().filter(|_| is_mixed) {
            flow.set_epsilon(widening * epsilon);
            let stop = Stop { steps: PHASES.wide_steps, ..stop };
            run(&mut flow, &task.graph, &mut labels, &task.known, stop, &options.monitor)?;
        }
        flow.set_epsilon(epsilon);
        let history =
            run(&mut flow, &task.graph, &mut labels, &task.known, stop, &options.monitor)?;
        Ok(Outcome {
            labels,
            objective: "Ginzburg–Landau energy",
            history,
            fields: options.keep_fields.then(|| flow.fields.to_block(|_| 1.0)),
            parameters: vec![
                ("epsilon", epsilon),
                ("fidelity", fidelity),
                ("steps", stop.steps as f64),
            ],
            ..start.outcome()
        })
    })
}

impl Phases<'_, '_> {
    fn set_epsilon(&mut self, epsilon: f64) {
        self.inverse_epsilon = self.medium.rate(epsilon.recip());
        let pull = |v: usize| 2.0 * self.inverse_epsilon + self.pull(v);
        let pulls: Vec<f32> = (0..self.medium.size()).map(pull).collect();
        self.potential.update(|v, row, _| row.fill(Quad::splat(pulls[v])));
    }

    fn pull(&self, vertex: usize) -> f32 {
        if self.known.get(vertex).is_some_and(|&class| class != NONE) { self.fidelity } else { 0.0 }
    }

    fn current_totals(&mut self) -> Vec<f64> {
        let mass = &self.medium.mass;
        let [totals, _] = self.fields.update(
            #[inline(always)]
            |v, row, sums| {
                row.iter().zip(sums).for_each(|(&p, sum)| *sum += p * mass[v]);
            },
        );
        totals
    }
}

impl Flow for Phases<'_, '_> {
    fn advance(&mut self, _: &[u32]) -> Result<f64> {
        let Self { medium, known, inverse_epsilon, fidelity, .. } = *self;
        let (k, one, fields) = (self.fields.k, Quad::splat(1.0), &self.fields);
        let class =
            |v: usize| known.get(v).filter(|&&class| class != NONE).map(|&class| class as usize);
        // In terms of p, the concave part 3u − u³ becomes 2p² (3 − 2p).
        self.right.update(
            #[inline(always)]
            |v, row, _| {
                for (right, &p) in row.iter_mut().zip(fields.quads(v)) {
                    *right =
                        p * p * (one * 3.0 - p * 2.0) * (2.0 * inverse_epsilon * medium.mass[v]);
                }
                if let Some(class) = class(v) {
                    flat_mut(row)[class] += fidelity * medium.mass[v];
                }
            },
        );
        self.solver.solve(
            &mut self.fields,
            Potential::Each(&self.potential),
            &self.right,
            10,
            0.05,
        )?;
        let now = self.current_totals();
        let shifts = self.fields.row_of(|j| {
            self.totals.as_ref().map_or(0.0, |totals| (totals[j] - now[j]) / medium.size() as f64)
        });
        self.fields.update(
            #[inline(always)]
            |_, row, _| {
                row.iter_mut().zip(&shifts).for_each(|(p, &shift)| *p += shift);
                project_on_simplex(row, k);
            },
        );

        let fields = &self.fields;
        let [terms, _] = medium.apply(
            fields,
            &mut self.right,
            #[inline(always)]
            |v, product, _, sums| {
                for ((sum, &p), &product) in sums.iter_mut().zip(fields.quads(v)).zip(product) {
                    let well = p * (one - p);
                    *sum +=
                        p * product * 2.0 + well * well * (4.0 * inverse_epsilon * medium.mass[v]);
                }
                if let Some(class) = class(v) {
                    let miss = fields
                        .row(v)
                        .iter()
                        .enumerate()
                        .map(|(j, p)| (p - f32::from(j == class)).powi(2));
                    sums[0].0[0] += 2.0 * fidelity * medium.mass[v] * miss.sum::<f32>();
                }
            },
        );
        Ok(terms.iter().sum::<f64>() * medium.weight_unit)
    }

    fn fields(&self) -> &Fields {
        &self.fields
    }
}
