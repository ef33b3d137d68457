//! A small copy of the points to search in: their principal components, one byte each.

use super::space::{Space, square_between};
use crate::parallel::Share;
use crate::parallel::simd;
use crate::random;
use cheeger_linalg::{Matrix, SymmetricEigen, multiply_transposed};

/// Coordinates that one step of the distance takes.
const STEP: usize = 32;
/// Points in the sample that the sketch is fitted to.
const SAMPLE: usize = 1536;
/// The most components that are looked for.
const COMPONENTS: usize = 128;
/// A projection is used if it keeps this share of the variance.
const KEPT_VARIANCE: f64 = 0.9;

/// Squared distances between points that are numbered from 0.
pub trait Ruler: Sync {
    /// A point made ready for many comparisons.
    type Query;

    fn query(&self, point: usize) -> Self::Query;

    fn square(&self, query: &mut Self::Query, point: usize) -> f32;
}

/// The exact distances, with point `i` standing for `order[i]` of the space.
pub struct Exact<'a> {
    pub space: &'a Space<'a>,
    pub order: &'a [u32],
}

impl Ruler for Exact<'_> {
    type Query = [Vec<f32>; 2];

    #[inline(always)]
    fn query(&self, point: usize) -> Self::Query {
        let mut query = [vec![0.0; self.space.dimension()], vec![0.0; self.space.dimension()]];
        self.space.load(self.order[point] as usize, &mut query[0]);
        query
    }

    #[inline(always)]
    fn square(&self, [from, scratch]: &mut Self::Query, point: usize) -> f32 {
        self.space.square(from, self.order[point] as usize, scratch)
    }
}

/// The rounded points.
pub struct Sketch {
    codes: Vec<[i8; STEP]>,
    steps: usize,
    #[cfg(target_arch = "x86_64")]
    simd: Option<pulp::x86::V3>,
}

impl Sketch {
    pub fn new(space: &Space<'_>) -> Self {
        let (n, dimension) = (space.count(), space.dimension());
        let rows = n.min(SAMPLE);
        let mut sample = vec![0.0; rows * dimension];
        space.load_all((0..rows).map(|i| i * n / rows), &mut sample);
        let axes = principal_axes(&sample, dimension);
        let width = axes.as_ref().map_or(dimension, |axes| axes.len() / dimension);
        let project = |points: Vec<f32>| match &axes {
            None => points,
            Some(axes) => times_transposed(&points, axes, dimension),
        };

        // One unit serves every coordinate, or distances would bend. A few far points are clipped.
        let sample = project(sample);
        let range = |c: usize| {
            let mut column: Vec<f32> = sample.iter().skip(c).step_by(width).copied().collect();
            let low = *column.select_nth_unstable_by(rows / 500, f32::total_cmp).1;
            (low, *column.select_nth_unstable_by(rows - 1 - rows / 500, f32::total_cmp).1)
        };
        let ranges: Vec<(f32, f32)> = (0..width).par_map(range);
        let centre: Vec<f32> = ranges.iter().map(|&(low, high)| f32::midpoint(low, high)).collect();
        let scale = 220.0 / ranges.iter().map(|(low, high)| high - low).fold(1e-20, f32::max);

        let steps = width.div_ceil(STEP);
        let mut codes = vec![[0; STEP]; n * steps];
        codes.chunks_mut(256 * steps).enumerate().par_each(|(block, codes)| {
            let mut points = vec![0.0; codes.len() / steps * dimension];
            space.load_all(256 * block.., &mut points);
            let points = project(points);
            simd(
                #[inline(always)]
                || {
                    for (codes, point) in codes.chunks_mut(steps).zip(points.chunks(width)) {
                        for ((code, x), centre) in
                            codes.as_flattened_mut().iter_mut().zip(point).zip(&centre)
                        {
                            // Adding 1.5 · 2²³ leaves the rounded value in the low bits.
                            *code = (((x - centre) * scale).clamp(-127.0, 127.0) + 12_582_912.0)
                                .to_bits() as i8;
                        }
                    }
                },
            );
        });
        Self {
            codes,
            steps,
            #[cfg(target_arch = "x86_64")]
            simd: pulp::x86::V3::try_new(),
        }
    }

    /// Renumbers the points, so that point `i` is the old `order[i]`.
    pub fn reorder(&mut self, order: &[u32]) {
        // Following each cycle of the permutation needs no second copy.
        let (steps, mut placed) = (self.steps, vec![false; order.len()]);
        for start in 0..order.len() {
            let mut at = start;
            while !std::mem::replace(&mut placed[at], true) && order[at] as usize != start {
                (0..steps).for_each(|step| {
                    self.codes.swap(at * steps + step, order[at] as usize * steps + step)
                });
                at = order[at] as usize;
            }
        }
    }
}

impl Ruler for Sketch {
    type Query = Vec<[i16; STEP]>;

    #[inline(always)]
    fn query(&self, point: usize) -> Self::Query {
        let mut query = vec![[0; STEP]; self.steps];
        for (wide, &code) in
            query.as_flattened_mut().iter_mut().zip(self.codes[point * self.steps..].as_flattened())
        {
            *wide = code.into();
        }
        query
    }

    #[inline(always)]
    fn square(&self, query: &mut Self::Query, point: usize) -> f32 {
        let codes = &self.codes[point * self.steps..][..self.steps];
        #[cfg(target_arch = "x86_64")]
        if let Some(simd) = self.simd {
            return square_in_avx2(simd, query, codes) as f32;
        }
        let pairs = query.as_flattened().iter().zip(codes.as_flattened());
        pairs.map(|(&a, &b)| i32::from(a - i16::from(b)).pow(2) as u32).fold(0, u32::wrapping_add)
            as f32
    }
}

/// The compiler does not find the multiply-and-add of pairs, which is eight times as fast.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn square_in_avx2(simd: pulp::x86::V3, query: &[[i16; STEP]], codes: &[[i8; STEP]]) -> u32 {
    use pulp::cast;
    let (avx2, mut sums) = (simd.avx2, cast([0i32; 8]));
    for (query, codes) in query.iter().zip(codes) {
        for (&own, &other) in query.as_chunks::<16>().0.iter().zip(codes.as_chunks::<16>().0) {
            let difference =
                avx2._mm256_sub_epi16(cast(own), avx2._mm256_cvtepi8_epi16(cast(other)));
            sums = avx2._mm256_add_epi32(sums, avx2._mm256_madd_epi16(difference, difference));
        }
    }
    let sums: [u32; 8] = cast(sums);
    sums.into_iter().fold(0, u32::wrapping_add)
}

fn times_transposed(a: &[f32], b: &[f32], width: usize) -> Vec<f32> {
    let mut product = vec![0.0; a.len() / width * (b.len() / width)];
    let blocks = product.chunks_mut(256 * (b.len() / width)).zip(a.chunks(256 * width));
    blocks.par_each(|(out, a)| multiply_transposed(a, b, width, out));
    product
}

fn transposed(values: &[f32], width: usize) -> Vec<f32> {
    let rows = values.len() / width;
    crate::parallel::tabulate(values.len(), |at| values[at % rows * width + at / rows])
}

/// The eigenpairs of the Gram matrix of some rows.
fn gram_eigen(rows: &[f32], width: usize) -> Option<SymmetricEigen> {
    let (gram, count) = (times_transposed(rows, rows, width), rows.len() / width);
    SymmetricEigen::new(&Matrix::from_fn(count, count, |i, j| f64::from(gram[i * count + j])))
}

/// Orthonormal rows along which the sample keeps most of its variance, if there are few enough
/// to pay. They come from subspace iteration on a random start (Halko, Martinsson and Tropp, 2011).
fn principal_axes(sample: &[f32], dimension: usize) -> Option<Vec<f32>> {
    let (rows, most) = (sample.len() / dimension, COMPONENTS.min(dimension / 2 / STEP * STEP));
    if most == 0 {
        return None;
    }
    let mut columns = transposed(sample, dimension);
    for column in columns.chunks_mut(rows) {
        let mean = column.iter().sum::<f32>() / rows as f32;
        column.iter_mut().for_each(|x| *x -= mean);
    }
    let sample = transposed(&columns, rows);
    let mut axes: Vec<f32> =
        (0..most * dimension).map(|at| random::uniform(0, at as u64) as f32 - 0.5).collect();
    for _ in 0..2 {
        let images = times_transposed(&times_transposed(&axes, &sample, dimension), &columns, rows);
        let top = images.iter().fold(f32::MIN_POSITIVE, |top, x| x.abs().max(top));
        let images: Vec<f32> = images.iter().map(|x| x / top).collect();
        let eigen = gram_eigen(&images, dimension)?;
        // The strongest direction comes first. Those lost in rounding get next to no weight.
        let entry = |at: usize| {
            let (axis, image) = (most - 1 - at / most, at % most);
            (eigen.vectors[(image, axis)]
                / (eigen.values[axis].max(0.0) + 1e-7 * eigen.values[most - 1]).sqrt())
                as f32
        };
        axes = times_transposed(
            &(0..most * most).map(entry).collect::<Vec<_>>(),
            &transposed(&images, dimension),
            most,
        );
    }
    let energy = |values: &[f32]| f64::from(square_between(values, &vec![0.0; values.len()]));
    let (scores, goal) =
        (times_transposed(&axes, &sample, dimension), KEPT_VARIANCE * energy(&sample));
    let width =
        (STEP..=most).step_by(STEP).find(|width| energy(&scores[..width * rows]) >= goal)?;
    axes.truncate(most.min(width + STEP) * dimension);
    Some(axes)
}
