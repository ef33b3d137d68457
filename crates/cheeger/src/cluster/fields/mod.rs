//! One real field for each cluster, and the linear algebra that the flows do on them.

mod medium;
mod solver;

use crate::comm::Team;
use crate::laplacian::Lanes;
use crate::parallel::Share;
use crate::parallel::{self, CHUNK, simd};
use crate::{Block, NONE};
pub use medium::Medium;
pub use solver::{Potential, Solver};

/// Four fields at one vertex. Rows are whole quads, so that loops over them are SIMD at any k.
pub type Quad = Lanes<f32, 4>;

/// Rows whose sums are taken in single precision before they are added in double.
const TILE: usize = 64;

/// `k` values for each vertex, padded with zeros.
#[derive(Clone)]
pub struct Fields {
    values: Vec<Quad>,
    quads: usize,
    pub k: usize,
}

impl Fields {
    pub fn zeros(n: usize, k: usize) -> Self {
        // Past one pass of 16 lanes, rows are cut into passes of 12 or 16.
        let width = if k <= 16 {
            k.next_multiple_of(4)
        } else {
            k.next_multiple_of(12).min(k.next_multiple_of(16))
        };
        Self { values: Lanes::zeros(n * width / 4), quads: width / 4, k }
    }

    /// 1 in each vertex's own field and 0 in the others.
    pub fn indicators(labels: &[u32], k: usize) -> Self {
        let mut fields = Self::zeros(labels.len(), k);
        fields.set_by_label(labels, 1.0, 0.0);
        fields
    }

    /// Sets each vertex's own field to `own` and the others to `other`.
    pub fn set_by_label(&mut self, labels: &[u32], own: f32, other: f32) {
        let mut blank = Self::zeros(1, self.k);
        blank.row_mut(0).fill(other);
        self.update(
            #[inline(always)]
            |v, row, _| {
                row.iter_mut().zip(&blank.values).for_each(|(quad, blank)| *quad = *blank);
                if let Some(value) = flat_mut(row).get_mut(labels[v] as usize) {
                    *value = own;
                }
            },
        );
    }

    /// Every value, padding included.
    pub fn values(&self) -> &[f32] {
        bytemuck::cast_slice(&self.values)
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        flat_mut(&mut self.values)
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.quads
    }

    /// The number of values in a padded row.
    pub fn width(&self) -> usize {
        4 * self.quads
    }

    #[inline(always)]
    pub fn quads(&self, vertex: usize) -> &[Quad] {
        &self.values[vertex * self.quads..][..self.quads]
    }

    #[inline(always)]
    pub fn row(&self, vertex: usize) -> &[f32] {
        &bytemuck::cast_slice(self.quads(vertex))[..self.k]
    }

    pub fn row_mut(&mut self, vertex: usize) -> &mut [f32] {
        &mut flat_mut(&mut self.values[vertex * self.quads..][..self.quads])[..self.k]
    }

    /// One padded row of `entry(field)`.
    pub fn row_of(&self, entry: impl Fn(usize) -> f64) -> Vec<Quad> {
        let lane = |j: usize| if j < self.k { entry(j) as f32 } else { 0.0 };
        (0..self.quads).map(|quad| Lanes::from_fn(|i| lane(4 * quad + i))).collect()
    }

    /// Calls `visit(vertex, row, sums)` for every row, in parallel. Returns what the calls added
    /// to `sums`, which is as long as two rows.
    pub fn update(
        &mut self,
        visit: impl Fn(usize, &mut [Quad], &mut [Quad]) + Sync,
    ) -> [Vec<f64>; 2] {
        let quads = self.quads;
        self.update_tiles(
            CHUNK,
            #[inline(always)]
            |first, tile, sums, _| {
                for (v, row) in (first..).zip(tile.chunks_exact_mut(quads)) {
                    visit(v, row, sums);
                }
            },
        )
    }

    /// [`update`](Self::update) by tiles of rows, each with as much scratch space. A row of
    /// fields costs about two of a `chunk`.
    fn update_tiles(
        &mut self,
        chunk: usize,
        visit: impl Fn(usize, &mut [Quad], &mut [Quad], &mut [Quad]) + Sync,
    ) -> [Vec<f64>; 2] {
        let (quads, k, size) = (self.quads, self.k, (chunk / 2).next_multiple_of(TILE));
        let update = |(chunk, rows): (usize, &mut [Quad])| {
            simd(
                #[inline(always)]
                || {
                    let mut totals = Lanes::<f64, 4>::zeros(2 * quads);
                    let mut space = Lanes::zeros((2 + TILE) * quads);
                    let (sums, scratch) = space.split_at_mut(2 * quads);
                    for (first, tile) in
                        (chunk * size..).step_by(TILE).zip(rows.chunks_mut(TILE * quads))
                    {
                        visit(first, tile, sums, &mut scratch[..tile.len()]);
                        for (total, sum) in totals.iter_mut().zip(&mut *sums) {
                            *total += std::mem::replace(sum, Lanes::zero()).cast();
                        }
                    }
                    totals
                },
            )
        };
        let parts: Vec<_> = self.values.chunks_mut(size * quads).enumerate().par_map(update);
        [0, quads].map(|start| {
            (0..k).map(|j| parts.iter().map(|part| part[start + j / 4].0[j % 4]).sum()).collect()
        })
    }

    /// Multiplies each field by its factor.
    pub fn scale(&mut self, factor: impl Fn(usize) -> f64) {
        let factors = self.row_of(factor);
        self.update(
            #[inline(always)]
            |_, row, _| row.iter_mut().zip(&factors).for_each(|(x, &factor)| *x = *x * factor),
        );
    }

    /// The fields on a finer graph, each of whose vertices has the values of its group.
    pub fn prolonged(&self, groups: &[u32]) -> Self {
        let mut fine = Self::zeros(groups.len(), self.k);
        fine.update(
            #[inline(always)]
            |v, row, _| row.copy_from_slice(self.quads(groups[v] as usize)),
        );
        fine
    }

    /// For each vertex, its greatest field, or [`NONE`] if all are 0.
    pub fn strongest(&self) -> Vec<u32> {
        parallel::tabulate(self.rows(), |v| {
            if self.row(v).iter().all(|&x| x == 0.0) { NONE } else { greatest(self.row(v), 0) }
        })
    }

    /// Moves each vertex that is not pinned to its greatest field, and returns how many moved.
    /// Ties stay. A cluster that would empty keeps the member where its field is greatest.
    pub fn relabel(&self, team: Team<'_>, labels: &mut Vec<u32>, pins: &[u32]) -> usize {
        let mut next = parallel::tabulate(labels.len(), |v| match pins.get(v) {
            Some(&pin) if pin != NONE => pin,
            _ => greatest(self.row(v), labels[v]),
        });
        while let Some(empty) =
            team.counts(crate::measure::sizes(&next, self.k)).iter().position(|&size| size == 0)
        {
            let members = (0..labels.len()).filter(|&v| labels[v] as usize == empty);
            let kept = members.max_by(|&a, &b| self.row(a)[empty].total_cmp(&self.row(b)[empty]));
            kept.into_iter().for_each(|kept| next[kept] = empty as u32);
            if !team.any(kept.is_some()) {
                break;
            }
        }
        let moved = next.iter().zip(&*labels).filter(|(new, old)| new != old).count();
        *labels = next;
        team.count(moved)
    }

    /// The fields in double precision, each row times its factor.
    pub fn to_block(&self, factor: impl Fn(usize) -> f64 + Sync) -> Block {
        Block::from_rows(self.rows(), self.k, |v, row| {
            let factor = factor(v);
            row.iter_mut().zip(self.row(v)).for_each(|(value, &x)| *value = f64::from(x) * factor);
        })
    }
}

/// The field that is greatest by more than rounding, or else `current`.
#[inline]
fn greatest(row: &[f32], current: u32) -> u32 {
    let own = row[current as usize];
    let mut best = (own + 1e-6 * own.abs(), current);
    for (j, &value) in row.iter().enumerate() {
        best = if value > best.0 { (value, j as u32) } else { best };
    }
    best.1
}

/// A row as plain values, padding included.
#[inline(always)]
pub fn flat_mut(row: &mut [Quad]) -> &mut [f32] {
    bytemuck::cast_slice_mut(row)
}

/// Replaces the first `k` values of a row by the nearest point with no negative entry and a
/// sum of 1 (Michelot, 1986), and the padding by 0.
#[inline(always)]
pub fn project_on_simplex(row: &mut [Quad], k: usize) {
    flat_mut(row)[k..].fill(f32::MIN);
    let (mut level, mut before) = (f32::MIN, f32::MAX);
    loop {
        let (mut sum, mut count) = (Quad::zero(), Quad::zero());
        for quad in &*row {
            sum += quad.zip(Lanes::splat(level), |x, level| if x > level { x } else { 0.0 });
            count += quad.zip(Lanes::splat(level), |x, level| if x > level { 1.0 } else { 0.0 });
        }
        let count = count.total();
        if count >= before || count == 0.0 {
            break;
        }
        (level, before) = ((sum.total() - 1.0) / count, count);
    }
    for quad in row {
        *quad = quad.zip(Lanes::splat(level), |x, level| if x > level { x - level } else { 0.0 });
    }
}
