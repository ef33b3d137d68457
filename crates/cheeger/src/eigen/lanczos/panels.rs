//! Dense work on vectors that are stored in panels of eight.

use cheeger_linalg::{Matrix, multiply};

use super::kernels::{add_overlap, add_product};
use crate::laplacian::Lanes;
use crate::parallel::{self, Share};
use crate::{Monitor, Result, random};

/// The vectors in a panel. A solve takes little longer for this many than for one.
pub const WIDTH: usize = 8;
/// Rows in one unit of work. This many of one panel stay in the innermost cache.
const ROWS: usize = 256;

pub type Row = Lanes<f64, WIDTH>;
pub type Panel = Vec<Row>;
/// A matrix with a row for each vector of one panel, and a column for each of another.
pub type Square = [Row; WIDTH];

/// `row · square`.
#[inline(always)]
fn times(row: &Row, square: &Square) -> Row {
    let pair = |i: usize| square[i] * row.0[i] + square[i + 1] * row.0[i + 1];
    (pair(0) + pair(2)) + (pair(4) + pair(6))
}

/// Rows in one task: enough that its partial sums are small beside them, and few enough that one
/// panel of them stays in the cache.
fn task_rows(n: usize) -> usize {
    (n / 16).next_multiple_of(ROWS).clamp(ROWS, 16 * ROWS)
}

/// `basisᵀ · panel`, one square for each panel of the basis.
pub fn overlaps(basis: &[&[Row]], panel: &[Row]) -> Vec<Square> {
    let parts = parallel::spans(panel.len(), task_rows(panel.len())).par_map(|rows| {
        let mut sums = vec![[Row::zero(); WIDTH]; basis.len()];
        for (other, sum) in basis.iter().zip(&mut sums) {
            add_overlap(&other[rows.clone()], &panel[rows.clone()], sum);
        }
        sums
    });
    let entry = |at: usize, i: usize| parts.iter().fold(Row::zero(), |sum, part| sum + part[at][i]);
    (0..basis.len()).map(|at| std::array::from_fn(|i| entry(at, i))).collect()
}

/// Takes the span of an orthonormal basis out of a panel, and gives the overlaps.
pub fn project(basis: &[&[Row]], panel: &mut [Row]) -> Vec<Square> {
    let shares = overlaps(basis, panel);
    let negated: Vec<Square> = shares.iter().map(|square| square.map(|row| -row)).collect();
    parallel::fill_chunks(panel, task_rows(panel.len()), &|first, rows| {
        for (other, square) in basis.iter().zip(&negated) {
            add_product(&other[first..], square, rows);
        }
    });
    shares
}

/// Adds noise of about this norm to each of the first `live` vectors.
pub fn shake(panel: &mut [Row], live: usize, norm: f64, seed: u64) {
    let scale = Row::from_fn(|j| f64::from(j < live) * norm * (12.0 / panel.len() as f64).sqrt());
    parallel::fill_chunks(panel, 4 * ROWS, &|first, rows| {
        for (i, row) in (first..).zip(rows) {
            *row += Row::from_fn(|j| random::uniform(seed, (i * WIDTH + j) as u64) - 0.5) * scale;
        }
    });
}

/// Makes the first `live` vectors orthonormal and orthogonal to `basis`, and the others 0. Gives
/// `R` such that the new panel times `R` is what the old one had outside the basis.
///
/// A pass of Cholesky QR cannot resolve what nearly cancels. It scales that up for the next pass,
/// with noise of the size of rounding, so that a dependent vector ends as a random one.
pub fn orthonormalise(basis: &[&[Row]], panel: &mut [Row], live: usize, seed: u64) -> Square {
    let mut whole: Square = std::array::from_fn(|i| Row::from_fn(|j| f64::from(i == j)));
    for pass in 0..8 {
        let shares = project(basis, panel);
        let lost = shares.iter().flatten().fold(Row::zero(), |sum, &row| sum + row * row);
        let mut rest = overlaps(&[&*panel], panel)[0];
        let before = lost + Row::from_fn(|j| rest[j].0[j]);
        let (mut upper, mut is_sound) = ([Row::zero(); WIDTH], true);
        for j in 0..live {
            is_sound &= rest[j].0[j] > 1e-3 * before.0[j];
            let floor = (1e-13 * (before.0[j] - lost.0[j])).max(1e-30 * before.0[j]).max(1e-280);
            let is_resolved = rest[j].0[j] > floor;
            let root = rest[j].0[j].max(floor).sqrt();
            let row =
                Row::from_fn(|i| if i > j && is_resolved { rest[j].0[i] / root } else { 0.0 });
            (j + 1..WIDTH).for_each(|i| rest[i] -= row * row.0[i]);
            (upper[j], upper[j].0[j]) = (row, root);
        }
        // Vectors with no room left are spent only once the others are right.
        (live..WIDTH).for_each(|j| upper[j].0[j] = 1.0);
        let kept = Row::from_fn(|j| f64::from(j < live || !is_sound));
        let inverse = invert(&upper).map(|row| row * kept);
        transform(panel, &inverse);
        whole = std::array::from_fn(|i| times(&upper[i], &whole) * kept.0[i]);
        if is_sound {
            break;
        }
        shake(panel, live, 1e-16, random::hash(seed, pass));
    }
    whole
}

/// Multiplies a panel by a square.
fn transform(panel: &mut [Row], square: &Square) {
    parallel::fill_chunks(panel, 4 * ROWS, &|_, rows| {
        let mut old = [Row::zero(); ROWS / 4];
        for rows in rows.chunks_mut(old.len()) {
            old[..rows.len()].copy_from_slice(rows);
            rows.fill(Row::zero());
            add_product(&old, square, rows);
        }
    });
}

fn invert(upper: &Square) -> Square {
    let mut inverse = [Row::zero(); WIDTH];
    for i in (0..WIDTH).rev() {
        let unit = Row::from_fn(|j| f64::from(i == j));
        let rest = (i + 1..WIDTH).fold(unit, |rest, j| rest - inverse[j] * upper[i].0[j]);
        inverse[i] = rest * upper[i].0[i].recip();
    }
    inverse
}

/// Replaces the basis by its product with `coefficients`, whose sides are multiples of the width.
pub fn combine(basis: &mut Vec<Panel>, coefficients: &Matrix, monitor: &Monitor) -> Result<()> {
    let (old, new) = (basis.len(), coefficients.columns() / WIDTH);
    let size = task_rows(basis[0].len()).min(8 * ROWS);
    let mut tasks: Vec<Vec<&mut [Row]>> = Vec::new();
    tasks.resize_with(basis[0].len().div_ceil(size), Vec::new);
    for panel in basis.iter_mut() {
        tasks.iter_mut().zip(panel.chunks_mut(size)).for_each(|(task, rows)| task.push(rows));
    }
    tasks.into_iter().par_try(|mut panels| {
        let (mut left, mut out) = (Row::zeros(ROWS * old), Row::zeros(ROWS * new));
        for tile in parallel::spans(panels[0].len(), ROWS) {
            monitor.check()?;
            for (at, panel) in panels.iter().enumerate() {
                let slots = left[at..].iter_mut().step_by(old);
                slots.zip(&panel[tile.clone()]).for_each(|(slot, row)| *slot = *row);
            }
            let out = &mut out[..tile.len() * new];
            let left = bytemuck::cast_slice(&left[..tile.len() * old]);
            multiply(left, coefficients, bytemuck::cast_slice_mut(out));
            for (at, panel) in panels[..new].iter_mut().enumerate() {
                let rows = panel[tile.clone()].iter_mut();
                rows.zip(out[at..].iter().step_by(new)).for_each(|(row, found)| *row = *found);
            }
        }
        Ok(())
    })?;
    basis.truncate(new);
    Ok(())
}
