//! The locally optimal block preconditioned conjugate gradient method (Knyazev, 2001).
//!
//! Only the vectors `X`, the last step `P` and the preconditioned residuals `W` are stored.
//! Their products with the operator are formed row by row where they are used, which costs less
//! than carrying them along and cannot drift.

use super::problem::Problem;
use super::ritz::Subspace;
use crate::laplacian::{Lanes, Real};
use crate::parallel::Share;
use crate::parallel::{self, CHUNK, simd};
use crate::{Block, Monitor, memory};
use cheeger_linalg::{Matrix, add_gram, multiply};

/// Rows that go through one dense product, which keeps them in the inner caches.
const TILE: usize = 256;

/// An approximate inverse of the operator.
pub trait Preconditioner<T, const L: usize> {
    /// Applies it to the residuals of vectors with these eigenvalue estimates. `out` has room for ghosts.
    fn apply(&mut self, residual: &[Lanes<T, L>], values: Lanes<f64, L>, out: &mut [Lanes<T, L>]);
}

/// What is known of one vector.
#[derive(Clone, Copy, Debug)]
pub struct Estimate {
    /// Its Rayleigh quotient.
    pub value: f64,
    /// `‖Ax − λMx‖ / λ` in the mass norms.
    pub residual: f64,
    /// The share by which the value fell in the last step.
    pub change: f64,
}

/// A block of vectors on its way to the least eigenvectors, in panels of `L` columns. The
/// vectors are orthonormal under the masses divided by their total.
pub struct Lobpcg<'a, T, const L: usize> {
    problem: &'a Problem<'a>,
    /// One step on a wide block can take many seconds, so it breaks down when this is cancelled.
    monitor: &'a Monitor,
    total_mass: f64,
    panels: usize,
    x: Vec<f64>,
    p: Vec<f64>,
    /// `A` in the basis `[X, P]`, which says how many columns of `P` are in use.
    projected: Matrix,
    /// For each panel, its residuals and then its directions.
    w: Vec<Vec<Lanes<T, L>>>,
    spare: Vec<Lanes<T, L>>,
    /// Whether the basis may have lost some orthogonality.
    pub delicate: bool,
    pub estimates: Vec<Estimate>,
}

impl<'a, T: Real, const L: usize> Lobpcg<'a, T, L> {
    /// Starts from the span of `start`, whose width is a multiple of `L`. `None` if its
    /// columns are dependent.
    pub fn new(problem: &'a Problem<'a>, mut start: Block, monitor: &'a Monitor) -> Option<Self> {
        let (n, width) = (problem.graph.extent(), start.width);
        start.values.reserve_exact(n * width - start.values.len());
        start.values.resize(n * width, 0.0);
        let mut solver = Self {
            problem,
            monitor,
            total_mass: problem.total_mass(),
            panels: width / L,
            p: vec![0.0; n * width],
            x: start.values,
            projected: Matrix::default(),
            w: (0..width / L).map(|_| Lanes::zeros(n)).collect(),
            spare: Lanes::zeros(n),
            delicate: false,
            estimates: vec![Estimate { value: f64::INFINITY, residual: 1.0, change: 1.0 }; width],
        };
        if width == 1 {
            parallel::join(|| memory::touch(&mut solver.p), || memory::touch(&mut solver.w[0]));
        }
        problem.graph.share(&mut solver.x, width);
        solver.refresh()?;
        if solver.delicate {
            solver.refresh()?;
        }
        Some(solver)
    }

    fn width(&self) -> usize {
        self.panels * L
    }

    /// Makes the basis orthonormal Ritz vectors again. Steps take its Gram matrices on trust,
    /// and their rounding builds up.
    pub fn refresh(&mut self) -> Option<()> {
        let (width, panels) = (self.width(), self.panels);
        let used = std::mem::take(&mut self.projected).rows().saturating_sub(width);
        if used > 0 {
            self.p.chunks_mut(width).for_each(|row| row[used..].fill(0.0));
            self.problem.graph.share(&mut self.p, width);
        }
        let blocks: [&[Lanes<f64, L>]; 2] =
            [bytemuck::cast_slice(&self.x), bytemuck::cast_slice(&self.p)];
        let count = if used > 0 { 2 } else { 1 };
        let grams = self.grams(count * panels, move |at| {
            let (block, panel) = (blocks[at / panels], at % panels);
            move |i| block[i * panels + panel]
        });
        self.monitor.check().ok()?;
        let step = Subspace { known: &self.projected, grams: &grams, found: 0 }.step(width, &[])?;
        self.combine(&step.coefficients, count * width, &[]);
        (self.projected, self.delicate) = (step.projected, step.delicate);
        Some(())
    }

    /// Brings the estimates up to date, and leaves the residuals ready for a step.
    pub fn measure(&mut self) {
        let (operator, mass) = (self.problem.operator(), &self.problem.mass[..]);
        let (x, panels): (&[Lanes<f64, L>], _) = (bytemuck::cast_slice(&self.x), self.panels);
        let (n, total, team) =
            (self.problem.total() as f64, self.total_mass, self.problem.graph.team());
        for (panel, residuals) in self.w.iter_mut().enumerate() {
            let estimates = &mut self.estimates[panel * L..][..L];
            let values = Lanes::<f64, L>::from_fn(|lane| {
                self.projected[(panel * L + lane, panel * L + lane)].abs().max(f64::MIN_POSITIVE)
            });
            let inverse = Lanes::from_fn(|lane| 1.0 / (values.0[lane] * total));
            // Residuals are stored near 1, so that single precision holds them.
            let boost = Lanes::from_fn(|lane| n / estimates[lane].residual.max(1e-12));
            let inverse_total = 1.0 / total;
            let mut sums = operator.sum_rows(
                &mut residuals[..mass.len()],
                #[inline(always)]
                move |i, out| {
                    let (own, share) = (x[i * panels + panel], mass[i] * inverse_total);
                    let product = operator.row(
                        i,
                        #[inline(always)]
                        |j| x[j * panels + panel],
                    ) * inverse;
                    let residual = product - own * share;
                    *out = (residual * boost).cast();
                    [residual * (residual * (1.0 / share)), own * product, own * (own * share)]
                },
            );
            team.add_up(bytemuck::cast_slice_mut(&mut sums));
            let [squares, energies, norms] = sums;
            for (lane, estimate) in estimates.iter_mut().enumerate() {
                let correction = energies.0[lane] / norms.0[lane];
                let value = values.0[lane] * correction;
                let residual = (squares.0[lane] / norms.0[lane]).sqrt() / correction;
                *estimate =
                    Estimate { value, residual, change: ((estimate.value - value) / value).abs() };
                self.projected[(panel * L + lane, panel * L + lane)] = value;
            }
        }
    }

    /// One step on the `active` panels, after [`measure`](Self::measure). `None` on breakdown.
    pub fn step(
        &mut self,
        preconditioner: &mut dyn Preconditioner<T, L>,
        active: &[usize],
    ) -> Option<()> {
        for &panel in active {
            self.monitor.check().ok()?;
            let values = Lanes::from_fn(|lane| self.estimates[panel * L + lane].value);
            preconditioner.apply(&self.w[panel], values, &mut self.spare);
            std::mem::swap(&mut self.w[panel], &mut self.spare);
            self.problem.graph.share(&mut self.w[panel], 1);
        }
        let mut grams = self.direction_grams(active);
        // Beside a tiny eigenvalue, a direction can be almost wholly the vector that is known
        // already. Gram matrices would lose the rest of it, so that part is taken out first.
        for _ in 0..if size_of::<T>() == size_of::<f64>() { 3 } else { 0 } {
            let Some(overlap) =
                (Subspace { known: &self.projected, grams: &grams, found: 0 }).drowning_overlap()
            else {
                break;
            };
            self.subtract(&overlap, active);
            grams = self.direction_grams(active);
        }
        self.monitor.check().ok()?;
        let moving: Vec<usize> =
            active.iter().flat_map(|panel| panel * L..(panel + 1) * L).collect();
        let subspace = Subspace { known: &self.projected, grams: &grams, found: self.width() };
        let step = subspace.step(self.width(), &moving)?;
        self.combine(&step.coefficients, self.projected.rows(), active);
        (self.projected, self.delicate) = (step.projected, self.delicate || step.delicate);
        Some(())
    }

    fn direction_grams(&self, active: &[usize]) -> Matrix {
        let w = &self.w;
        self.grams(
            active.len(),
            #[inline(always)]
            move |at| {
                let w = &w[active[at]][..];
                move |i| w[i].cast()
            },
        )
    }

    /// `W ← W − [1, X, P] overlap`.
    fn subtract(&mut self, overlap: &Matrix, active: &[usize]) {
        let (x, p, width) = (&self.x, &self.p, self.width());
        for (at, &panel) in active.iter().enumerate() {
            let shares: Vec<Lanes<f64, L>> = (0..overlap.rows())
                .map(|row| Lanes::from_fn(|lane| overlap[(row, at * L + lane)]))
                .collect();
            parallel::fill_chunks(
                &mut self.w[panel][..self.problem.size()],
                CHUNK,
                &|first, rows| {
                    for (i, w) in (first..).zip(rows) {
                        let basis = [1.0]
                            .iter()
                            .chain(&x[i * width..][..width])
                            .chain(&p[i * width..][..width]);
                        *w = basis
                            .zip(&shares)
                            .fold(w.cast::<f64>(), |w, (&value, &share)| w - share * value)
                            .cast();
                    }
                },
            );
            self.problem.graph.share(&mut self.w[panel], 1);
        }
    }

    /// `[1, X, P, W]ᵀ [AW, MW]` for `count` panels of `W`, whose rows `panel(at)` looks up.
    /// With a ground, the constant is no eigenvector and counts as 0.
    fn grams<Rows: Fn(usize) -> Lanes<f64, L> + Copy>(
        &self,
        count: usize,
        panel: impl Fn(usize) -> Rows + Sync,
    ) -> Matrix {
        let (operator, mass) = (self.problem.operator(), &self.problem.mass[..]);
        let (x, p, width) = (&self.x[..], &self.p[..], self.width());
        let (old, new) = (self.projected.rows(), count * L);
        let (from_x, from_p) = (old.min(width), old.saturating_sub(width));
        let size = 1 + old + new;
        let constant = f64::from(self.problem.ground.is_none());
        // Wide blocks get long chunks, so that the partial sums stay small beside the block.
        let parts: Vec<Matrix> = parallel::spans(
            mass.len(),
            self.problem.graph.chunk().max(64 * width),
        )
        .par_map(|rows| {
            simd(
                #[inline(always)]
                || {
                    if width == 1 && count == 1 {
                        let (w, mut sums) = (panel(0), [Lanes::<f64, 2>::zero(); 4]);
                        for i in rows {
                            let own = w(i).0[0];
                            let right = Lanes([operator.row(i, w).0[0], own * mass[i]]);
                            for (sum, left) in sums.iter_mut().zip([constant, x[i], p[i], own]) {
                                *sum += right * left;
                            }
                        }
                        return Matrix::from_fn(size, 2, |i, j| {
                            sums[if i > old { 3 } else { i }].0[j]
                        });
                    }
                    let mut sums = Matrix::zeros(size, 2 * new);
                    let (mut left, mut right) =
                        (vec![constant; TILE * size], vec![0.0; TILE * 2 * new]);
                    for first in
                        rows.clone().step_by(TILE).take_while(|_| self.monitor.check().is_ok())
                    {
                        let tile = first..rows.end.min(first + TILE);
                        for (i, left) in tile.clone().zip(left.chunks_exact_mut(size)) {
                            copy::<L>(&x[i * width..][..from_x], &mut left[1..]);
                            copy::<L>(&p[i * width..][..from_p], &mut left[1 + from_x..]);
                        }
                        for at in 0..count {
                            let w = panel(at);
                            let rows =
                                left.chunks_exact_mut(size).zip(right.chunks_exact_mut(2 * new));
                            for (i, (left, right)) in tile.clone().zip(rows) {
                                left[1 + old + at * L..][..L].copy_from_slice(&w(i).0);
                                right[at * L..][..L].copy_from_slice(&operator.row(i, w).0);
                                right[new + at * L..][..L].copy_from_slice(&(w(i) * mass[i]).0);
                            }
                        }
                        add_gram(
                            &left[..tile.len() * size],
                            &right[..tile.len() * 2 * new],
                            &mut sums,
                        );
                    }
                    sums
                },
            )
        });
        let mut grams = Matrix::zeros(size, 2 * new);
        parts.iter().for_each(|part| grams.add(part));
        self.problem.graph.team().add_up(grams.values_mut());
        grams.values_mut().iter_mut().for_each(|value| *value /= self.total_mass);
        grams
    }

    /// `[X, P] ← [1, X, P, W] coefficients`, with `old` columns from `X` and `P`.
    fn combine(&mut self, coefficients: &Matrix, old: usize, active: &[usize]) {
        let (width, w, monitor) = (self.width(), &self.w, self.monitor);
        let (size, kept) = (coefficients.rows(), coefficients.columns());
        let chunks = self.x[..self.problem.size() * width]
            .chunks_mut(CHUNK * width)
            .zip(self.p.chunks_mut(CHUNK * width));
        chunks.enumerate().par_each(|(chunk, (x, p))| {
            if monitor.check().is_err() {
                return;
            }
            simd(
                #[inline(always)]
                || {
                    if width == 1 {
                        let row = |i: usize, used: bool| {
                            Lanes::<f64, 2>::from_fn(|j| {
                                if used && j < kept { coefficients[(i, j)] } else { 0.0 }
                            })
                        };
                        let c = [
                            row(0, true),
                            row(1, true),
                            row(2, old == 2),
                            row(size - 1, !active.is_empty()),
                        ];
                        for ((x, p), w) in x.iter_mut().zip(p).zip(&w[0][chunk * CHUNK..]) {
                            [*x, *p] = (c[0] + c[1] * *x + c[2] * *p + c[3] * w.0[0].into()).0;
                        }
                        return;
                    }
                    let (mut left, mut out) = (vec![1.0; TILE * size], vec![0.0; TILE * kept]);
                    let tiles = x.chunks_mut(TILE * width).zip(p.chunks_mut(TILE * width));
                    for (first, (x, p)) in (chunk * CHUNK..).step_by(TILE).zip(tiles) {
                        let rows = x.len() / width;
                        for (i, left) in left.chunks_exact_mut(size).take(rows).enumerate() {
                            copy::<L>(&x[i * width..][..width], &mut left[1..]);
                            copy::<L>(&p[i * width..][..old - width], &mut left[1 + width..]);
                            for (at, &panel) in active.iter().enumerate() {
                                left[1 + old + at * L..][..L]
                                    .copy_from_slice(&w[panel][first + i].cast::<f64>().0);
                            }
                        }
                        multiply(&left[..rows * size], coefficients, &mut out[..rows * kept]);
                        for (i, out) in out.chunks_exact(kept).take(rows).enumerate() {
                            copy::<L>(&out[..width], &mut x[i * width..]);
                            copy::<L>(&out[width..], &mut p[i * width..]);
                        }
                    }
                },
            )
        });
        self.problem.graph.share(&mut self.x, width);
    }

    /// The vectors, row after row.
    pub fn vectors(&self) -> &[f64] {
        &self.x
    }

    pub fn into_block(mut self) -> Block {
        self.x.truncate(self.problem.size() * self.width());
        Block { width: self.width(), values: self.x }
    }
}

/// Copies a short row without a call to `memcpy` in the common case.
#[inline(always)]
fn copy<const L: usize>(from: &[f64], to: &mut [f64]) {
    match from.len() {
        0 => {}
        length if length == L => to[..L].copy_from_slice(&from[..L]),
        length => to[..length].copy_from_slice(from),
    }
}
