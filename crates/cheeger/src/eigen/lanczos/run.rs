//! One run of block Lanczos on the inverse at one shift, with full reorthogonalisation.

use cheeger_linalg::{Matrix, SymmetricEigen};

use super::panels::{self, Panel, Row, Square, WIDTH};
use super::shifted::Shifted;
use crate::{Monitor, Result, random};

/// The error that rounding leaves in a run, as a share of its greatest Ritz value.
const NOISE: f64 = 3e-14;
/// A Ritz value under this has drowned in what is left of the vectors that are projected out.
const FLOOR: f64 = 1e-14;

/// What a run is to find.
pub struct Run<'a> {
    /// The vectors that are known, which it stays orthogonal to.
    pub locked: &'a [Panel],
    /// The dimension that they leave.
    pub room: usize,
    pub wanted: usize,
    /// The most vectors in its basis.
    pub limit: usize,
    /// The largest accepted residual of the inverse, relative to the Ritz value.
    pub tolerance: f64,
    pub seed: u64,
    pub monitor: &'a Monitor,
}

/// Why a run ended.
pub enum End {
    Done,
    /// The basis is full. The next eigenvalue is at most `value`, and should be within `distance`.
    Slow {
        value: f64,
        distance: f64,
    },
    /// The next eigenvalue is too far from the shift to be resolved, at about this value or above.
    Far(f64),
}

/// The leading pairs that converged.
pub struct Found {
    pub values: Vec<f64>,
    pub vectors: Vec<Panel>,
    pub steps: usize,
    pub end: End,
}

impl Run<'_> {
    /// `None` if the numbers overflow. `progress` gets the share of the work that is done.
    pub fn go(
        &self,
        inverse: &mut Shifted<'_>,
        progress: impl Fn(f64) -> Result<()>,
    ) -> Result<Option<Found>> {
        let live = |step: usize| self.room.saturating_sub(step * WIDTH).min(WIDTH);
        let (mut basis, mut next) = (Vec::<Panel>::new(), Row::zeros(inverse.size()));
        panels::shake(&mut next, live(0), 1.0, self.seed);
        let locked = || self.locked.iter().map(Vec::as_slice);
        panels::orthonormalise(&locked().collect::<Vec<_>>(), &mut next, live(0), !self.seed);
        let (mut blocks, mut check_at) = (Vec::new(), 2 * self.wanted + 4 * WIDTH);
        loop {
            let image = inverse.apply(&next);
            basis.push(std::mem::replace(&mut next, image));
            let all: Vec<&[Row]> = locked().chain(basis.iter().map(Vec::as_slice)).collect();
            // Nearly all that is known lies in the last two panels. With that gone, one pass over
            // the whole basis is enough.
            let near = panels::project(&all[all.len() - basis.len().min(2)..], &mut next);
            let seed = random::hash(self.seed, basis.len() as u64);
            let beside = panels::orthonormalise(&all, &mut next, live(basis.len()), seed);
            blocks.push([near[near.len() - 1], beside]);

            let size = self.room.min(basis.len() * WIDTH);
            progress((size as f64 / (3 * self.wanted + 8 * WIDTH) as f64).min(1.0))?;
            let is_full = size >= self.limit.min(self.room);
            if size < check_at && !is_full {
                continue;
            }
            let Some(ritz) = Ritz::new(&blocks, size) else { return Ok(None) };
            let count = (0..size).take_while(|&j| ritz.is_accurate(j, self.tolerance)).count();
            let end = if count >= self.wanted.min(size) {
                End::Done
            } else if !ritz.is_resolved(count, self.tolerance) {
                End::Far(inverse.eigenvalue(ritz.value(count).max(FLOOR)))
            } else if is_full {
                let value = |j: usize| inverse.eigenvalue(ritz.value(j.min(size - 1)).max(FLOOR));
                let error = 2.0 * ritz.residual(count) / ritz.value(count);
                // A shift that hugs one eigenvalue would push its neighbours out of the window.
                let spread = (value(count + WIDTH / 2) - value(count)) / 4.0;
                let distance = spread.max(error * (value(count) - inverse.shift));
                End::Slow { value: value(count), distance }
            } else {
                check_at = size + 3 * (self.wanted - count) / 2;
                continue;
            };
            let count = count.min(self.wanted + 2 * WIDTH);
            if count == 0 {
                basis.clear();
            } else {
                let entry = |i, j| if i < size && j < count { ritz.entry(i, j) } else { 0.0 };
                let shape = [basis.len() * WIDTH, count.next_multiple_of(WIDTH)];
                let coefficients = Matrix::from_fn(shape[0], shape[1], entry);
                panels::combine(&mut basis, &coefficients, self.monitor)?;
            }
            let values = (0..count).map(|j| inverse.eigenvalue(ritz.value(j))).collect();
            return Ok(Some(Found { values, vectors: basis, steps: blocks.len(), end }));
        }
    }
}

/// The eigenpairs of the block tridiagonal matrix, counted from the greatest.
struct Ritz {
    eigen: SymmetricEigen,
    /// The block that leads out of the basis, and the first row that it applies to.
    onward: (Square, usize),
}

impl Ritz {
    fn new(blocks: &[[Square; 2]], size: usize) -> Option<Self> {
        let matrix = Matrix::from_fn(size, size, |i, j| {
            let (row, column) = (i.max(j), i.min(j));
            let block = blocks[column / WIDTH].get(row / WIDTH - column / WIDTH);
            block.map_or(0.0, |block| block[row % WIDTH].0[column % WIDTH])
        });
        let onward = (blocks.last()?[1], (blocks.len() - 1) * WIDTH);
        Some(Self { eigen: SymmetricEigen::normwise(&matrix)?, onward })
    }

    fn value(&self, j: usize) -> f64 {
        self.eigen.values[self.eigen.values.len() - 1 - j]
    }

    fn entry(&self, i: usize, j: usize) -> f64 {
        self.eigen.vectors[(i, self.eigen.values.len() - 1 - j)]
    }

    fn residual(&self, j: usize) -> f64 {
        let ((block, first), size) = (&self.onward, self.eigen.values.len());
        let last = Row::from_fn(|i| if first + i < size { self.entry(first + i, j) } else { 0.0 });
        block.iter().map(|&row| (row * last).total().powi(2)).sum::<f64>().sqrt()
    }

    fn is_resolved(&self, j: usize, tolerance: f64) -> bool {
        self.value(j) > ((NOISE / tolerance).clamp(1e-6, 1e-3) * self.value(0)).max(FLOOR)
    }

    fn is_accurate(&self, j: usize, tolerance: f64) -> bool {
        let rounding = 8.0 * f64::EPSILON * self.value(0);
        self.is_resolved(j, tolerance)
            && self.residual(j) <= (tolerance * self.value(j)).max(rounding)
    }
}
