//! The points as the metric sees them, without a copy.

use super::{FEW_DIMENSIONS, Metric, NeighborOptions};
use crate::laplacian::{Lanes, Real};
use crate::parallel::Share;
use crate::parallel::{self, simd};
use crate::points::with_values;
use crate::{Coordinates, Points, random};

/// Points in the sample that sets the centre and the unit.
const SAMPLE: usize = 127;
/// Coordinates stay under this many units, so that single precision holds their squares.
const REACH: f64 = 1e15;

/// The map `(x − centre) · scale` for each column, which brings typical points near 1.
pub struct Frame {
    centre: Vec<f64>,
    scale: Vec<f64>,
    /// The same in single precision, if that loses nothing.
    single: Option<(Vec<f32>, Vec<f32>)>,
    cosine: bool,
}

impl Frame {
    pub fn new(points: &Points<'_>, options: &NeighborOptions) -> Self {
        let (n, dimension) = (points.count(), points.dimension());
        let cosine = options.metric == Metric::Cosine;
        let sample: Vec<Vec<f64>> =
            (0..n.min(SAMPLE)).map(|i| points.point(i * n / n.min(SAMPLE))).collect();
        // A median is not dragged away by far outliers, which would cost the rest their digits.
        let median = |mut values: Vec<f64>| {
            let middle = values.len() / 2;
            *values.select_nth_unstable_by(middle, f64::total_cmp).1
        };
        let mut centre: Vec<f64> =
            (0..dimension).map(|c| median(sample.iter().map(|point| point[c]).collect())).collect();
        if cosine && !options.standardize {
            centre.fill(0.0);
        }
        let reach = with_values!(points.coordinates(), values => column_reach(values, &centre));
        let mut scale: Vec<f64> = reach
            .iter()
            .map(|&reach| if reach > 0.0 { reach.recip().min(f64::MAX) } else { 0.0 })
            .collect();
        if options.standardize {
            let moments = with_values!(points.coordinates(), values => column_moments(values, &centre, &scale));
            for (c, [sum, squares]) in moments.into_iter().enumerate() {
                let mean = sum / n as f64;
                let deviation = (squares / n as f64 - mean * mean).sqrt();
                centre[c] += mean * reach[c];
                scale[c] = if deviation > 0.0 { scale[c] / deviation } else { 0.0 };
            }
        } else {
            let offset = |point: &Vec<f64>| {
                point.iter().zip(&centre).map(|(x, c)| (x - c).abs()).fold(0.0, f64::max)
            };
            let unit = median(sample.iter().map(offset).collect())
                .max(reach.iter().fold(0.0, |most, r| r.max(most)) / REACH);
            // A power of two scales exactly, so ties in distance stay ties.
            scale.fill((-unit.log2().floor()).clamp(-1000.0, 1000.0).exp2());
        }
        let narrow = |values: &[f64]| values.iter().map(|&value| value as f32).collect::<Vec<_>>();
        let fits = !matches!(points.coordinates(), Coordinates::F64(_))
            && scale.iter().all(|&s| s == 0.0 || (1e-30..1e30).contains(&s));
        Self { single: fits.then(|| (narrow(&centre), narrow(&scale))), centre, scale, cosine }
    }
}

/// Combines the rows into one value for each column, in a fixed order.
fn fold_columns<T: Copy + Into<f64> + Sync, A: Copy + Default + Send>(
    values: &[T],
    dimension: usize,
    add: impl Fn(&mut [A], &[T]) + Sync,
    merge: impl Fn(A, A) -> A,
) -> Vec<A> {
    let block = |rows: &[T]| {
        simd(
            #[inline(always)]
            || {
                let mut totals = vec![A::default(); dimension];
                for row in rows.chunks_exact(dimension) {
                    add(&mut totals, row);
                }
                totals
            },
        )
    };
    let blocks: Vec<Vec<A>> = values.chunks(dimension * parallel::CHUNK).par_map(block);
    (0..dimension)
        .map(|c| blocks.iter().fold(A::default(), |total, block| merge(total, block[c])))
        .collect()
}

fn column_reach<T: Copy + Into<f64> + Sync>(values: &[T], centre: &[f64]) -> Vec<f64> {
    fold_columns(
        values,
        centre.len(),
        #[inline(always)]
        |reach: &mut [f64], row| {
            for ((reach, &x), centre) in reach.iter_mut().zip(row).zip(centre) {
                let offset = (x.into() - centre).abs();
                *reach = if offset > *reach { offset } else { *reach };
            }
        },
        |a, b| a.max(b).min(f64::MAX),
    )
}

fn column_moments<T: Copy + Into<f64> + Sync>(
    values: &[T],
    centre: &[f64],
    scale: &[f64],
) -> Vec<[f64; 2]> {
    fold_columns(
        values,
        centre.len(),
        #[inline(always)]
        |moments: &mut [[f64; 2]], row| {
            for (c, (moments, &x)) in moments.iter_mut().zip(row).enumerate() {
                let offset = (x.into() - centre[c]) * scale[c];
                *moments = [moments[0] + offset, moments[1] + offset * offset];
            }
        },
        |a, b| [a[0] + b[0], a[1] + b[1]],
    )
}

/// Some rows of a point set, in a frame.
pub struct Space<'a> {
    points: &'a Points<'a>,
    frame: &'a Frame,
    /// The row of each point of the space.
    pub rows: Vec<u32>,
}

impl<'a> Space<'a> {
    /// Every row.
    pub fn whole(points: &'a Points<'a>, frame: &'a Frame) -> Self {
        Self { points, frame, rows: (0..points.count() as u32).collect() }
    }

    /// The first copy of each row, and for each row the point of the space that it equals.
    pub fn distinct(points: &'a Points<'a>, frame: &'a Frame) -> (Self, Vec<u32>) {
        let mut space = Self::whole(points, frame);
        let mut originals = match points.dimension() <= FEW_DIMENSIONS {
            true => space.first_copies::<f64>(),
            false => space.first_copies::<f32>(),
        };
        space.rows.clear();
        for row in 0..originals.len() {
            originals[row] = if originals[row] as usize == row {
                space.rows.push(row as u32);
                space.rows.len() as u32 - 1
            } else {
                originals[originals[row] as usize]
            };
        }
        (space, originals)
    }

    fn first_copies<T: Real>(&self) -> Vec<u32> {
        let buffer = || vec![T::default(); self.dimension()];
        let factors: Vec<u32> = (0..size_of::<T>() / 4 * self.dimension())
            .map(|c| random::hash(0, c as u64) as u32 | 1)
            .collect();
        let hash = |point: &mut Vec<T>, row: usize| {
            simd(
                #[inline(always)]
                || {
                    self.load(row, point);
                    let words = bytemuck::cast_slice::<T, u32>(point).iter().zip(&factors);
                    let hash = words.fold(0u64, |hash, (&word, &factor)| {
                        hash.wrapping_add(u64::from(word) * u64::from(factor))
                    });
                    (hash, row as u32)
                },
            )
        };
        let mut keys = vec![(0, 0); self.count()];
        parallel::fill_chunks(&mut keys, 512, &|first, keys| {
            let mut point = buffer();
            (first..).zip(keys).for_each(|(row, key)| *key = hash(&mut point, row));
        });
        parallel::sort(&mut keys);
        let mut originals: Vec<u32> = (0..self.count() as u32).collect();
        let mut point = buffer();
        for run in keys.chunk_by(|a, b| a.0 == b.0).filter(|run| run.len() > 1) {
            let mut kinds: Vec<(Vec<T>, u32)> = Vec::new();
            for &(_, row) in run {
                self.load(row as usize, &mut point);
                match kinds.iter().find(|(kind, _)| *kind == point) {
                    Some(&(_, first)) => originals[row as usize] = first,
                    None => kinds.push((point.clone(), row)),
                }
            }
        }
        originals
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn dimension(&self) -> usize {
        self.points.dimension()
    }

    /// Writes a point's coordinates, with no negative zeros.
    #[inline(always)]
    pub fn load<T: Real>(&self, point: usize, out: &mut [T]) {
        let Frame { centre, scale, single, cosine } = self.frame;
        let row =
            self.rows[point] as usize * out.len()..(self.rows[point] as usize + 1) * out.len();
        match (self.points.coordinates(), single.as_ref().filter(|_| size_of::<T>() == 4)) {
            (Coordinates::U8(values), Some((centre, scale))) => {
                shift(&values[row], centre, scale, out)
            }
            (Coordinates::F32(values), Some((centre, scale))) => {
                shift(&values[row], centre, scale, out)
            }
            (coordinates, _) => {
                with_values!(coordinates, values => shift(&values[row], centre, scale, out))
            }
        }
        if *cosine {
            let square: f64 = sum_of_squares(
                out,
                out,
                #[inline(always)]
                |x, _| x,
            )
            .into();
            let inverse = T::of(if square > 0.0 { square.sqrt().recip() } else { 0.0 });
            for x in out {
                *x = *x * inverse;
            }
        }
    }

    /// Writes several points, one after the other.
    pub fn load_all<T: Real>(&self, points: impl Iterator<Item = usize>, out: &mut [T]) {
        simd(
            #[inline(always)]
            || {
                for (point, out) in points.zip(out.chunks_exact_mut(self.dimension())) {
                    self.load(point, out);
                }
            },
        );
    }

    /// Every point, one after the other.
    pub fn to_vec<T: Real>(&self) -> Vec<T> {
        let mut values = bytemuck::zeroed_vec(self.count() * self.dimension());
        let blocks = values.chunks_mut(256 * self.dimension()).enumerate();
        blocks.par_each(|(block, out)| self.load_all(256 * block.., out));
        values
    }

    /// The squared distance from a loaded point to another, which `scratch` has room for.
    #[inline(always)]
    pub fn square(&self, from: &[f32], to: usize, scratch: &mut [f32]) -> f32 {
        self.load(to, scratch);
        square_between(from, scratch)
    }
}

#[inline(always)]
fn shift<S: Copy + Into<W>, W: Real, T: Real>(row: &[S], centre: &[W], scale: &[W], out: &mut [T]) {
    for (((out, &x), &centre), &scale) in out.iter_mut().zip(row).zip(centre).zip(scale) {
        *out = T::of(((x.into() - centre) * scale).into()) + T::default();
    }
}

/// The squared distance between two loaded points.
#[inline(always)]
pub fn square_between(a: &[f32], b: &[f32]) -> f32 {
    sum_of_squares(
        a,
        b,
        #[inline(always)]
        |a, b| a - b,
    )
}

#[inline(always)]
fn sum_of_squares<T: Real>(a: &[T], b: &[T], term: impl Fn(T, T) -> T + Copy) -> T {
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut sums = Lanes::<T, 16>::zero();
    for (&a, &b) in a_blocks.iter().zip(b_blocks) {
        let terms = Lanes(a).zip(Lanes(b), term);
        sums += terms * terms;
    }
    let mut total = sums.total();
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        total = total + term(a, b) * term(a, b);
    }
    total
}
