//! Threshold dynamics: diffuse each cluster's indicator, then give each vertex to the greatest.
//!
//! The heat that leaves the clusters, `J = Σ ⟨1 − χ, Hχ⟩`, falls whenever a vertex moves.
//! References: Merkurjev, Kostić and Bertozzi (2013); with sizes, Jacobs, Merkurjev and
//! Esedoḡlu (2018).

use std::f64::consts::PI;

use cheeger_linalg::{Matrix, multiply};

use super::{FLOOR, Flow, Stop, run};
use crate::cluster::fields::{Fields, Medium, flat_mut};
use crate::cluster::{Beginning, Outcome, Task};
use crate::eigen::{self, Pairs, Request};
use crate::{NONE, Result, measure, parallel, random};

crate::tuning::tuning! {
    DIFFUSION: Diffusion {
        /// The default time, in steps of a random walk: on the whole graph, and in eigenvectors,
        /// where the truncation does most of the smoothing.
        time: f64 = 3.0,
        truncated_time: f64 = 0.1,
    }
}

enum Heat {
    /// The Chebyshev coefficients of `exp(−τΔ)` on `[0, 2δ]`, and two fields to work in.
    Full(Vec<f64>, [Fields; 2]),
    Truncated(Pairs),
}

struct Mbo<'a> {
    task: &'a Task<'a>,
    medium: Medium<'a>,
    heat: Heat,
    tau: f64,
    /// The least size of each cluster.
    floors: Vec<usize>,
    fields: Fields,
}

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let (options, n, k) = (task.options, task.size(), task.k);
    let start = Beginning::of(task)?;
    let mut labels = start.labels.clone();
    let medium = Medium::new(&task.graph, &task.masses, task.small_world);
    let default =
        if options.flow.eigenvectors.is_some() { DIFFUSION.truncated_time } else { DIFFUSION.time };
    let tau = options.flow.tau.unwrap_or(default / task.rate());
    let heat = match options.flow.eigenvectors.map(|count| count.min(n)) {
        Some(count) => {
            crate::spectrum::ensure_room(&task.graph, count)?;
            Heat::Truncated(eigen::eigenpairs(
                &task.graph,
                &task.masses,
                &Request::rough(count, options.seed, &options.monitor),
            )?)
        }
        None => {
            let spread = tau * f64::from(medium.max_degree()) * medium.rate_unit();
            crate::error::ensure!(
                spread <= 1e7,
                Option,
                "tau is {tau}, over 10⁷ steps of a walk; lower it, or diffuse in eigenvectors"
            );
            Heat::Full(exponential_series(spread), [Fields::zeros(n, k), Fields::zeros(n, k)])
        }
    };
    let mut parameters = vec![("tau", tau)];
    parameters.extend(options.flow.eigenvectors.map(|count| ("eigenvectors", count.min(n) as f64)));
    let floors = if let Some(sizes) = &options.flow.class_sizes {
        let total: f64 = sizes.iter().sum();
        sizes.iter().map(|size| (size / total * n as f64 + 1e-6) as usize).collect()
    } else {
        let floor = options.flow.floor.unwrap_or(FLOOR);
        parameters.push(("floor", floor));
        measure::sizes(&labels, k).iter().map(|&size| (floor * size as f64) as usize).collect()
    };
    let mut flow = Mbo { task, medium, heat, tau, floors, fields: Fields::zeros(n, k) };
    if options.flow.class_sizes.is_some() {
        // The start need not have the sizes, so its energy is no mark for the later steps.
        flow.advance(&labels)?;
        flow.fields.relabel(task.graph.team(), &mut labels, &task.known);
    }
    let stop =
        Stop { steps: options.flow.steps.unwrap_or(100), change: f64::INFINITY, moved: 1e-4 };
    parameters.push(("steps", stop.steps as f64));
    let history = run(&mut flow, &task.graph, &mut labels, &task.known, stop, &options.monitor)?;
    Ok(Outcome {
        labels,
        objective: "heat content",
        history,
        fields: options.keep_fields.then(|| flow.fields.to_block(|_| 1.0)),
        parameters,
        ..start.outcome()
    })
}

/// The Chebyshev series of `exp(−spread · (1 + t))` on `[−1, 1]`, to single precision.
fn exponential_series(spread: f64) -> Vec<f64> {
    let terms = (30.0 * spread).sqrt() as usize + 5;
    let angles: Vec<f64> =
        (0..2 * terms).map(|i| PI * (i as f64 + 0.5) / (2 * terms) as f64).collect();
    let values: Vec<f64> =
        angles.iter().map(|angle| (-spread * (1.0 + angle.cos())).exp()).collect();
    let coefficient = |order: usize| {
        let sum: f64 = angles
            .iter()
            .zip(&values)
            .map(|(angle, value)| value * (order as f64 * angle).cos())
            .sum();
        sum / terms as f64 / if order == 0 { 2.0 } else { 1.0 }
    };
    parallel::tabulate(terms, coefficient)
}

impl Flow for Mbo<'_> {
    fn advance(&mut self, labels: &[u32]) -> Result<f64> {
        self.diffuse(labels)?;
        let lost = |v: usize| {
            let row = self.fields.row(v).iter().zip(0..).filter(|&(_, j)| j != labels[v]);
            self.task.masses[v] * row.map(|(&heat, _)| f64::from(heat)).sum::<f64>()
        };
        let energy = parallel::sum(labels.len(), lost);
        self.raise_small_clusters()?;
        Ok(energy)
    }

    fn fields(&self) -> &Fields {
        &self.fields
    }
}

impl Mbo<'_> {
    fn diffuse(&mut self, labels: &[u32]) -> Result<()> {
        let (medium, k) = (&self.medium, self.task.k);
        match &mut self.heat {
            Heat::Full(series, [current, previous]) => {
                current.set_by_label(labels, 1.0, 0.0);
                self.fields.set_by_label(labels, series[0] as f32, 0.0);
                let max_degree = medium.max_degree();
                for (order, &coefficient) in series.iter().enumerate().skip(1) {
                    self.task.options.monitor.check()?;
                    let (twice, keep) = if order == 1 { (1.0, 0.0) } else { (2.0, 1.0) };
                    medium.apply(
                        current,
                        previous,
                        #[inline(always)]
                        |v, product, row, _| {
                            let scale = 1.0 / (max_degree * medium.mass[v]);
                            for ((old, &x), &product) in
                                row.iter_mut().zip(current.quads(v)).zip(product)
                            {
                                *old = (product * scale - x) * twice - *old * keep;
                            }
                        },
                    );
                    std::mem::swap(current, previous);
                    self.fields.update(
                        #[inline(always)]
                        |v, row, _| {
                            row.iter_mut()
                                .zip(current.quads(v))
                                .for_each(|(sum, &x)| *sum += x * coefficient as f32);
                        },
                    );
                }
            }
            Heat::Truncated(Pairs { values, vectors, .. }) => {
                let mut overlaps = Matrix::zeros(k, values.len());
                for (v, &label) in labels.iter().enumerate() {
                    let sums = &mut overlaps.values_mut()[label as usize * values.len()..];
                    sums.iter_mut()
                        .zip(vectors.row(v))
                        .for_each(|(sum, x)| *sum += self.task.masses[v] * x);
                }
                let damped = Matrix::from_fn(values.len(), k, |i, j| {
                    (-self.tau * values[i]).exp() * overlaps[(j, i)]
                });
                let mut heat = vec![0.0; labels.len() * k];
                multiply(vectors.values(), &damped, &mut heat);
                self.fields.update(|v, row, _| {
                    flat_mut(row)
                        .iter_mut()
                        .zip(&heat[v * k..][..k])
                        .for_each(|(x, &heat)| *x = heat as f32)
                });
            }
        }
        Ok(())
    }

    /// An auction: the field of a cluster under its floor is raised until enough vertices prefer it.
    fn raise_small_clusters(&mut self) -> Result<()> {
        let (n, k, known) = (self.task.size(), self.task.k, &self.task.known);
        for round in 0..200 {
            let (mut labels, mut raised) = (self.fields.strongest(), false);
            crate::cluster::seeds::impose(&mut labels, known);
            let mut sizes = vec![0; k];
            labels
                .iter()
                .filter(|&&label| label != NONE)
                .for_each(|&label| sizes[label as usize] += 1);
            for cluster in (0..k).filter(|&cluster| sizes[cluster] < self.floors[cluster]) {
                self.task.options.monitor.check()?;
                if round == 0 && !raised {
                    // Deep in a cluster the fields are flat, and ties would move all at once.
                    let noise = |at: usize| 1e-4 * random::uniform(0, at as u64) as f32;
                    self.fields.update(|v, row, _| {
                        flat_mut(row)[..k]
                            .iter_mut()
                            .enumerate()
                            .for_each(|(j, x)| *x += noise(v * k + j))
                    });
                }
                let mut lags = parallel::tabulate(n, |v| match known.get(v) {
                    Some(&class) if class != NONE => {
                        if class as usize == cluster {
                            -1.0
                        } else {
                            f32::MAX
                        }
                    }
                    _ => {
                        self.fields.row(v).iter().copied().fold(f32::MIN, f32::max)
                            - self.fields.row(v)[cluster]
                    }
                });
                let lag = *lags.select_nth_unstable_by(self.floors[cluster] - 1, f32::total_cmp).1;
                if lag < f32::MAX {
                    self.fields.update(|_, row, _| flat_mut(row)[cluster] += lag + 3e-6);
                    raised = true;
                }
            }
            if !raised {
                break;
            }
        }
        Ok(())
    }
}
