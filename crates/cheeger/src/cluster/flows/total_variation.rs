//! Multiclass total variation (Bresson, Laurent, Uminsky and von Brecht, 2013).
//!
//! It relaxes `Σ cut / min((k − 1) |V|, n − |V|)` to `Σ T(f) / B(f)` over rows on the simplex,
//! where `T` is the total variation and `B` the asymmetric distance from a median. Each outer
//! step solves a proximal problem by accelerated primal–dual iteration.

use super::{Flow, Stop, run};
use crate::cluster::fields::{Fields, Medium, Potential, Quad, flat_mut, project_on_simplex};
use crate::cluster::{Beginning, Outcome, Task};
use crate::graph::Groups;
use crate::laplacian::{Lanes, with_lanes};
use crate::multilevel::ratio::Isoperimetric;
use crate::parallel::Share;
use crate::parallel::{self, CHUNK, simd};
use crate::{NONE, Result, random};

crate::tuning::tuning! {
    DESCENT: Descent {
        /// The outer time step times the mean degree. It gives the step of the paper on ten
        /// neighbours.
        reach: f64 = 14.0,
        /// Inner steps between two tests of the descent, and the most tests.
        burst: usize = 10,
        bursts: usize = 10,
        /// The paper's number of starts, as far as they visit this many edges and fields in one
        /// step each.
        own_starts: usize = 30,
        own_work: usize = 24_000_000,
        /// The same for further starts within the answer of `auto`, which seldom gain.
        further_work: usize = 1_000_000,
    }
}

/// One field's terms of the energy.
#[derive(Clone, Copy)]
struct Terms {
    variation: f64,
    balance: f64,
    median: f32,
    /// The subgradient of the balance where the field equals its median.
    at_median: f32,
}

struct Relaxation<'a> {
    task: &'a Task<'a>,
    medium: &'a Medium<'a>,
    fields: Fields,
    terms: Vec<Terms>,
    /// One row for each end of each edge. The two mirror each other, so that a vertex updates
    /// its own without sharing.
    duals: Vec<f32>,
}

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let (options, k) = (task.options, task.k);
    let first = Beginning::of(task)?;
    let medium = Medium::new(&task.graph, &task.masses, task.small_world);
    let work = (task.size() + task.graph.edge_count()) * k;
    let starts = options.starts.unwrap_or(match task.starts_alone() {
        _ if !task.init.is_empty() || !task.known.is_empty() => 1,
        true => (DESCENT.own_work / work).min(task.size() / 10).clamp(2, DESCENT.own_starts),
        false => (DESCENT.further_work / work).min(task.size() / 10).clamp(1, 10),
    });
    let (cost, ones) = (Isoperimetric::new(k, task.size() as f64), vec![1.0; task.size()]);
    let stop = Stop { steps: options.flow.steps.unwrap_or(200), change: 1e-4, moved: 1.0 };
    let attempt = |index: usize| -> Result<(f64, Outcome)> {
        let (mut start, mut labels) = (first.clone(), first.labels.clone());
        let fields = if index == 0 && !task.starts_alone() {
            Fields::indicators(&labels, k)
        } else {
            let (sources, description) = sources(task, &labels, index);
            let fields = diffused(task, &medium, &sources)?;
            fields.relabel(task.graph.team(), &mut labels, &task.known);
            start = Beginning { labels: labels.clone(), description };
            fields
        };
        let duals = vec![0.0; 2 * task.graph.edge_count() * fields.width()];
        let mut flow =
            Relaxation { task, medium: &medium, terms: terms(&medium, &fields), fields, duals };
        let history =
            run(&mut flow, &task.graph, &mut labels, &task.known, stop, &options.monitor)?;
        let energy = cost.sum(&task.graph, &ones, &labels);
        let outcome = Outcome {
            labels,
            objective: "relaxed balanced cut",
            history,
            fields: options.keep_fields.then(|| flow.fields.to_block(|_| 1.0)),
            parameters: vec![("starts", starts as f64), ("steps", stop.steps as f64)],
            ..start.outcome()
        };
        Ok((energy, outcome))
    };
    // A small graph is one chunk, so its starts run side by side. A large one has memory for one.
    let mut best: Option<(f64, Outcome)> = None;
    for lot in parallel::spans(starts, if task.size() < 2 * CHUNK { DESCENT.own_starts } else { 1 })
    {
        best = best.into_iter().chain(lot.par_try(attempt)?).min_by(|a, b| a.0.total_cmp(&b.0));
    }
    Ok(best.map(|(_, outcome)| outcome).unwrap_or_default())
}

/// Unit sources: the known labels of an own start, and one random vertex of each other cluster.
fn sources(task: &Task<'_>, labels: &[u32], index: usize) -> (Fields, &'static str) {
    let mut rng = random::stream(task.options.seed, index as u64);
    let mut sources = Fields::zeros(labels.len(), task.k);
    let uses_labels = task.starts_alone() && !task.known.is_empty();
    let known = Groups::new(if uses_labels { &task.known } else { &[] }, task.k);
    for (cluster, members) in Groups::new(labels, task.k).iter().enumerate() {
        let drawn = [members[rng.usize(..members.len())]];
        let chosen = Some(known.members(cluster)).filter(|known| !known.is_empty());
        let chosen = chosen.unwrap_or(&drawn);
        chosen
            .iter()
            .for_each(|&v| sources.row_mut(v as usize)[cluster] = 1.0 / chosen.len() as f32);
    }
    let description = match (uses_labels, task.starts_alone()) {
        (true, _) => "the known labels, diffused",
        (false, true) => "one random vertex of each spectral cluster, diffused",
        _ if task.init.is_empty() => "one random vertex of each cluster of auto, diffused",
        _ => "one random vertex of each given part, diffused",
    };
    (sources, description)
}

/// The share of each source in their sum, after diffusion by a resolvent.
fn diffused(task: &Task<'_>, medium: &Medium<'_>, sources: &Fields) -> Result<Fields> {
    let (mut fields, decay) = (Fields::zeros(task.size(), task.k), task.rate() / 100.0);
    medium.with_solver(task.k, decay, &task.options.monitor, |solver| {
        solver.solve(&mut fields, Potential::Uniform(medium.rate(decay)), sources, 100, 1e-3)
    })?;
    fields.update(|v, row, _| {
        let total = row.iter().map(|quad| quad.total().abs()).sum::<f32>().max(1e-30);
        row.iter_mut().for_each(|quad| *quad = *quad * total.recip());
        constrain(row, task, v);
    });
    Ok(fields)
}

#[inline(always)]
fn constrain(row: &mut [Quad], task: &Task<'_>, vertex: usize) {
    match task.known.get(vertex) {
        Some(&class) if class != NONE => {
            flat_mut(row).iter_mut().zip(0..).for_each(|(f, j)| *f = f32::from(j == class))
        }
        _ => project_on_simplex(row, task.k),
    }
}

fn terms(medium: &Medium<'_>, fields: &Fields) -> Vec<Terms> {
    let (n, k, (_, neighbors, _)) = (fields.rows(), fields.k, medium.graph.csr());
    let variations: Vec<Vec<Lanes<f64, 4>>> = parallel::spans(n, CHUNK).par_map(|rows| {
        simd(
            #[inline(always)]
            || {
                let mut sums = Lanes::zeros(fields.width() / 4);
                for v in rows {
                    for (q, (total, &own)) in sums.iter_mut().zip(fields.quads(v)).enumerate() {
                        let mut sum = Quad::zero();
                        for at in medium.graph.row(v) {
                            sum += own
                                .zip(fields.quads(neighbors[at] as usize)[q], |a, b| (a - b).abs())
                                * medium.weights().map_or(1.0, |w| w[at]);
                        }
                        *total += sum.cast();
                    }
                }
                sums
            },
        )
    });
    let theta = (k - 1) as f64;
    let of_field = |j: usize| {
        let mut column: Vec<f32> = (0..n).map(|v| fields.row(v)[j]).collect();
        let (above, &mut median, below) =
            column.select_nth_unstable_by(n / k, |a, b| b.total_cmp(a));
        let beyond = |side: &[f32]| {
            side.iter().fold((0.0, 0.0), |(count, sum), &f| {
                (count + f64::from(f != median), sum + f64::from((f - median).abs()))
            })
        };
        let ((higher, excess), (lower, lack)) = (beyond(above), beyond(below));
        Terms {
            variation: variations.iter().map(|sums| sums[j / 4].0[j % 4]).sum::<f64>() / 2.0,
            balance: theta * excess + lack,
            median,
            at_median: ((lower - theta * higher) / (n as f64 - lower - higher)) as f32,
        }
    };
    (0..k).par_map(of_field)
}

impl Terms {
    fn energy(&self) -> f64 {
        self.variation / self.balance
    }
}

impl Flow for Relaxation<'_> {
    fn advance(&mut self, _: &[u32]) -> Result<f64> {
        let (task, medium, old, k) = (self.task, self.medium, self.terms.clone(), self.task.k);
        let total =
            |terms: &[Terms]| terms.iter().map(Terms::energy).sum::<f64>() * medium.weight_unit;
        // The time step is in units of the mean degree, so that the scale of the weights drops out.
        let mean_degree = medium.degree.iter().map(|&degree| f64::from(degree)).sum::<f64>()
            / medium.size() as f64;
        let reach =
            DESCENT.reach / mean_degree * old.iter().map(|terms| terms.balance).fold(0.0, f64::max);
        let gains = self.fields.row_of(|j| reach / old[j].balance);
        let mut anchor = self.fields.clone();
        anchor.update(|_, row, _| {
            for (f, terms) in flat_mut(row).iter_mut().zip(&old) {
                let slope = if *f > terms.median {
                    (k - 1) as f32
                } else if *f < terms.median {
                    -1.0
                } else {
                    terms.at_median
                };
                *f += slope * (terms.energy() * reach / terms.balance) as f32;
            }
        });

        let squares = |v: usize| {
            medium
                .graph
                .row(v)
                .map(|at| medium.weights().map_or(1.0, |w| w[at] * w[at]))
                .sum::<f32>()
        };
        let norm = (2.0 * (0..medium.size()).map(squares).fold(0.0, f32::max)).sqrt();
        let top = gains.iter().flat_map(|quad| quad.0).fold(0.0, f32::max);
        let (mut primal, mut dual) = (1.0 / (norm * top), 1.0 / (norm * top));
        let (mut x, mut ahead, mut next) =
            (self.fields.clone(), self.fields.clone(), self.fields.clone());
        for burst in 1..=DESCENT.bursts {
            for _ in 0..DESCENT.burst {
                task.options.monitor.check()?;
                self.update_duals(&ahead, &gains, dual, &mut next);
                let (damping, momentum) = (1.0 / (1.0 + primal), 1.0 / (1.0 + 2.0 * primal).sqrt());
                next.update(
                    #[inline(always)]
                    |v, row, _| {
                        for (q, next) in row.iter_mut().enumerate() {
                            *next = (x.quads(v)[q]
                                + (anchor.quads(v)[q] - *next * gains[q]) * primal)
                                * damping;
                        }
                        constrain(row, task, v);
                    },
                );
                ahead.update(
                    #[inline(always)]
                    |v, row, _| {
                        for ((ahead, &next), &x) in
                            row.iter_mut().zip(next.quads(v)).zip(x.quads(v))
                        {
                            *ahead = next + (next - x) * momentum;
                        }
                    },
                );
                std::mem::swap(&mut x, &mut next);
                (primal, dual) = (primal * momentum, dual / momentum);
            }
            let new = terms(medium, &x);
            let descent: f64 = old
                .iter()
                .zip(&new)
                .map(|(old, new)| new.balance / old.balance * (old.energy() - new.energy()))
                .sum();
            let moved = parallel::sum(x.rows(), |v| {
                x.row(v)
                    .iter()
                    .zip(self.fields.row(v))
                    .map(|(a, b)| f64::from((a - b).powi(2)))
                    .sum()
            });
            if (descent >= 0.99 * moved / reach || burst == DESCENT.bursts)
                && total(&new) < total(&old)
            {
                (self.fields, self.terms) = (x, new);
                break;
            }
        }
        Ok(total(&self.terms))
    }

    fn fields(&self) -> &Fields {
        &self.fields
    }
}

impl Relaxation<'_> {
    /// `Y ← clip(Y + step · K z Γ)`, and `divergence ← KᵀY`.
    fn update_duals(&mut self, z: &Fields, gains: &[Quad], step: f32, divergence: &mut Fields) {
        with_lanes!(z.width(), L => self.update_duals_in::<L>(z, gains, step, divergence));
    }

    fn update_duals_in<const L: usize>(
        &mut self,
        z: &Fields,
        gains: &[Quad],
        step: f32,
        divergence: &mut Fields,
    ) {
        let (graph, weights, panels) = (self.medium.graph, self.medium.weights(), z.width() / L);
        let (offsets, neighbors, _) = graph.csr();
        let ends = |chunk: usize| offsets[z.rows().min(chunk * CHUNK)] as usize;
        let lengths =
            (0..z.rows().div_ceil(CHUNK)).map(|chunk| (ends(chunk + 1) - ends(chunk)) * panels);
        let duals: &mut [Lanes<f32, L>] = bytemuck::cast_slice_mut(&mut self.duals);
        let out: &mut [Lanes<f32, L>] = bytemuck::cast_slice_mut(divergence.values_mut());
        let chunks =
            parallel::split(duals, lengths).into_iter().zip(out.chunks_mut(CHUNK * panels));
        let (z, gains): (&[Lanes<f32, L>], &[Lanes<f32, L>]) =
            (bytemuck::cast_slice(z.values()), bytemuck::cast_slice(gains));
        let clip = |y: f32, _| {
            let y = if y < -1.0 { -1.0 } else { y };
            if y > 1.0 { 1.0 } else { y }
        };
        chunks.enumerate().par_each(|(chunk, (duals, out))| {
            simd(
                #[inline(always)]
                || {
                    let mut duals = duals.iter_mut();
                    for (v, out) in (chunk * CHUNK..).zip(out.chunks_exact_mut(panels)) {
                        for (panel, out) in out.iter_mut().enumerate() {
                            let (own, gain, mut sum) =
                                (z[v * panels + panel], gains[panel] * step, Lanes::zero());
                            for (at, y) in graph.row(v).zip(&mut duals) {
                                let weight =
                                    if let Some(weights) = weights { weights[at] } else { 1.0 };
                                let rise = own - z[neighbors[at] as usize * panels + panel];
                                let free = *y + rise * gain * weight;
                                *y = free.zip(free, clip);
                                sum += *y * weight;
                            }
                            *out = sum;
                        }
                    }
                },
            )
        });
    }
}
