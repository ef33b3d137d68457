//! Orthogonal nonnegative factorisation of a similarity, by multiplicative updates.
//!
//! With `A = I − Δ/δ`, the similarity is `(I − βA)⁻¹` (Yang et al., 2012) or `I + A`, which has
//! the minimisers of `A` and no negative eigenvalue. The factor `U` is held as `F = M^(−1/2) U`.
//!
//! With smoothing, `(n / 4k) Σ m ‖Fᵢ‖⁴` is added, after that paper. It flattens each column over
//! its cluster; without it a column peaks in the cluster's core and gives up the fringe.

use super::{Flow, Stop, run};
use crate::cluster::fields::{Fields, Medium, Potential, Quad, Solver, flat_mut};
use crate::cluster::{Beginning, Outcome, Task};
use crate::dirichlet::Cells;
use crate::eigen::Request;
use crate::parallel::Share;
use crate::{Block, NONE, Result, parallel};
use cheeger_linalg::{Matrix, add_gram};

crate::tuning::tuning! {
    FACTOR: Factor {
        /// The default β.
        smoothing: f64 = 0.8,
        /// No entry falls under this over √n, or it would take hundreds of steps to grow back.
        least: f32 = 0.02,
        /// The similarity's solver goes on from its last answer, so a few steps keep up with the
        /// factor.
        solver_steps: usize = 4,
    }
}

struct Factor<'a, 'b> {
    medium: &'a Medium<'a>,
    solver: &'a mut Solver<'b>,
    known: &'a [u32],
    beta: f64,
    factor: Fields,
    /// The similarity times the factor.
    image: Fields,
    right: Fields,
}

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let (options, n, k) = (task.options, task.size(), task.k);
    let start = Beginning::of(task)?;
    let mut labels = start.labels.clone();
    let medium = Medium::new(&task.graph, &task.masses, task.small_world);
    let beta = options.flow.smoothing.unwrap_or(FACTOR.smoothing);
    let steps = options.flow.steps.unwrap_or(500);
    let decay = f64::from(medium.max_degree()) * medium.rate_unit() * (1.0 - beta) / beta;
    let (history, factor) = medium.with_solver(k, decay, &options.monitor, |solver| {
        let mut factor = Fields::indicators(&labels, k);
        let norms = medium.energies(&factor, &mut solver.scratch)[1].clone();
        // A zero would stay zero under multiplicative updates.
        let (scales, floor) = (
            factor.row_of(|j| norms[j].sqrt().recip()),
            factor.row_of(|_| 0.2 / (n as f64).sqrt()),
        );
        factor.update(|_, row, _| {
            (0..row.len()).for_each(|q| row[q] = row[q] * scales[q] + floor[q])
        });
        let mut flow = Factor {
            medium: &medium,
            solver,
            known: &task.known,
            beta,
            image: factor.clone(),
            factor,
            right: Fields::zeros(n, k),
        };
        let stop = Stop { steps, change: 1e-4, moved: 1e-4 };
        let history =
            run(&mut flow, &task.graph, &mut labels, &task.known, stop, &options.monitor)?;
        Ok((history, flow.factor))
    })?;
    let fields = match (options.keep_fields, beta) {
        (false, _) => None,
        (true, 0.0) => Some(exact_factor(task, &labels)?),
        (true, _) => Some(factor.to_block(|v| f64::from(medium.mass[v]).sqrt())),
    };
    Ok(Outcome {
        labels,
        objective: if beta == 0.0 {
            "factorisation error, less a constant"
        } else {
            "factorisation error and a term that evens out the rows, less a constant"
        },
        history,
        fields,
        parameters: vec![("smoothing", beta), ("steps", steps as f64)],
        ..start.outcome()
    })
}

/// The best orthogonal factor of the plain similarity for these labels: `M^(1/2)` times their
/// Dirichlet eigenvectors.
fn exact_factor(task: &Task<'_>, labels: &[u32]) -> Result<Block> {
    let request = Request::exact(1, task.options.seed, &task.options.monitor);
    let cells = Cells::new(&task.graph, &task.masses, labels, None, &request)?;
    let least = cells.least_pieces(task.k);
    Ok(Block::from_rows(labels.len(), task.k, |v, row| {
        if least[labels[v] as usize] == cells.piece_of[v] {
            row[labels[v] as usize] = cells.vector[v] * task.masses[v].sqrt();
        }
    }))
}

impl Factor<'_, '_> {
    fn multiply_by_similarity(&mut self) -> Result<()> {
        let (medium, factor, max_degree) = (self.medium, &self.factor, self.medium.max_degree());
        if self.beta == 0.0 {
            medium.apply(
                factor,
                &mut self.image,
                #[inline(always)]
                |v, product, row, _| {
                    for ((image, &f), &product) in row.iter_mut().zip(factor.quads(v)).zip(product)
                    {
                        *image = f * 2.0 - product * (1.0 / (max_degree * medium.mass[v]));
                    }
                },
            );
            return Ok(());
        }
        // Scaled by 1 − β, so that the constant is its own image, the product is a resolvent.
        let decay = (f64::from(max_degree) * (1.0 - self.beta) / self.beta).min(1e12) as f32;
        self.right.update(
            #[inline(always)]
            |v, row, _| {
                row.iter_mut()
                    .zip(factor.quads(v))
                    .for_each(|(right, &f)| *right = f * (decay * medium.mass[v]));
            },
        );
        self.solver.solve(
            &mut self.image,
            Potential::Uniform(decay),
            &self.right,
            FACTOR.solver_steps,
            0.1,
        )
    }

    /// The weight of the term that evens out the rows. At twice this it would outweigh the
    /// similarity, and the columns would drift into each other.
    fn evenness(&self) -> f32 {
        if self.beta == 0.0 { 0.0 } else { self.medium.size() as f32 / (4 * self.factor.k) as f32 }
    }

    /// `Fᵀ M [G, F, VF]`, where `G` is the image and `V` holds the squared lengths of the rows.
    fn grams(&self) -> Matrix {
        let (factor, image) = (&self.factor, &self.image);
        let (k, mass) = (factor.k, &self.medium.mass);
        let parts = parallel::spans(mass.len(), 1024.max(16 * k)).par_map(|rows| {
            let (mut left, mut right) =
                (Vec::with_capacity(rows.len() * k), Vec::with_capacity(rows.len() * 3 * k));
            for v in rows {
                let square: f32 = factor.row(v).iter().map(|f| f * f).sum();
                left.extend(factor.row(v).iter().map(|&f| f64::from(f * mass[v])));
                right.extend(image.row(v).iter().map(|&g| f64::from(g)));
                right.extend(factor.row(v).iter().map(|&f| f64::from(f)));
                right.extend(factor.row(v).iter().map(|&f| f64::from(f * square)));
            }
            let mut sums = Matrix::zeros(k, 3 * k);
            add_gram(&left, &right, &mut sums);
            sums
        });
        let mut grams = Matrix::zeros(k, 3 * k);
        parts.iter().for_each(|part| grams.add(part));
        grams
    }
}

impl Flow for Factor<'_, '_> {
    fn advance(&mut self, _: &[u32]) -> Result<f64> {
        self.multiply_by_similarity()?;
        let (k, grams) = (self.factor.k, self.grams());
        let mixing = |first: usize| -> Vec<Vec<Quad>> {
            (0..k).map(|i| self.factor.row_of(|j| grams[(i, first + j)])).collect()
        };
        let (by_image, by_length, evenness) = (mixing(0), mixing(2 * k), self.evenness());
        let (image, known, factor) = (&self.image, self.known, &self.factor);
        let least = FACTOR.least / (self.medium.size() as f32).sqrt();
        let mass = &self.medium.mass;
        let [norms, _] =
            self.right.update(
                #[inline(always)]
                |v, row, sums| {
                    let square: f32 = factor.row(v).iter().map(|f| f * f).sum();
                    for (q, next) in row.iter_mut().enumerate() {
                        let (mut above, mut below) = (Quad::zero(), Quad::splat(1e-30));
                        for (i, &f) in factor.row(v).iter().enumerate() {
                            above += by_length[i][q] * f;
                            below += by_image[i][q] * f;
                        }
                        let above = image.quads(v)[q] + above * (2.0 * evenness);
                        let below = below + factor.quads(v)[q] * (2.0 * evenness * square);
                        let growth = above.zip(below, |above, below| {
                            if above > 0.0 { (above / below).sqrt() } else { 0.0 }
                        });
                        // The ratio to the power ¾. The paper's ¼ takes three times the steps.
                        let growth = if evenness > 0.0 {
                            growth.zip(growth, |growth, _| growth * growth.sqrt())
                        } else {
                            growth
                        };
                        *next = factor.quads(v)[q].zip(growth, |f, growth| {
                            if f > 0.0 && f * growth < least { least } else { f * growth }
                        });
                    }
                    if let Some(&class) = known.get(v).filter(|&&class| class != NONE) {
                        flat_mut(row)
                            .iter_mut()
                            .zip(0..)
                            .for_each(|(f, j)| *f *= f32::from(j == class));
                    }
                    row.iter().zip(sums).for_each(|(&f, sum)| *sum += f * f * mass[v]);
                },
            );
        if evenness > 0.0 {
            // The quartic term would let the scale run away.
            self.right.scale(|j| norms[j].sqrt().recip());
        }
        std::mem::swap(&mut self.factor, &mut self.right);
        // ‖S − UUᵀ‖² = ‖S‖² − 2 tr UᵀSU + ‖UᵀU‖², less its value for k separate components.
        let overlap: f64 = grams.part(0..k, k..2 * k).values().iter().map(|x| x * x).sum();
        let shift = if self.beta == 0.0 { 1.0 } else { 0.0 };
        let gain = |j: usize| {
            grams[(j, j)] - shift * grams[(j, k + j)] - f64::from(evenness) * grams[(j, 2 * k + j)]
        };
        Ok(k as f64 + overlap - 2.0 * (0..k).map(gain).sum::<f64>())
    }

    fn fields(&self) -> &Fields {
        &self.factor
    }

    /// The iterates are only nearly orthogonal, and their error may rise.
    fn is_monotone(&self) -> bool {
        false
    }
}
