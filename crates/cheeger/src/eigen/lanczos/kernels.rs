//! The two inner loops of reorthogonalisation, which take most of the time for many pairs.
//!
//! They name their SIMD instructions. Left to itself, the compiler vectorises them across rows,
//! which is three times slower.

use bytemuck::{cast_slice, cast_slice_mut};
use pulp::{Arch, Simd, WithSimd};

use super::panels::{Row, Square, WIDTH};

/// Calls `$kernel::<S, N>`, where `N` registers make a row.
macro_rules! by_registers {
    ($kernel:ident $arguments:tt) => {
        match size_of::<Row>() / size_of::<S::f64s>() {
            1 => $kernel::<S, 1> $arguments,
            2 => $kernel::<S, 2> $arguments,
            4 => $kernel::<S, 4> $arguments,
            _ => $kernel::<S, 8> $arguments,
        }
    };
}

/// `sum += leftᵀ · right`.
pub fn add_overlap(left: &[Row], right: &[Row], sum: &mut Square) {
    struct Call<'a>(&'a [Row], &'a [Row], &'a mut Square);
    impl WithSimd for Call<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            by_registers!(overlap(simd, self.0, self.1, self.2));
        }
    }
    Arch::new().dispatch(Call(left, right, sum));
}

/// `out += left · square`.
pub fn add_product(left: &[Row], square: &Square, out: &mut [Row]) {
    struct Call<'a>(&'a [Row], &'a Square, &'a mut [Row]);
    impl WithSimd for Call<'_> {
        type Output = ();

        #[inline(always)]
        fn with_simd<S: Simd>(self, simd: S) {
            by_registers!(product(simd, self.0, self.1, self.2));
        }
    }
    Arch::new().dispatch(Call(left, square, out));
}

#[inline(always)]
fn load<S: Simd, const N: usize>(row: &Row) -> [S::f64s; N] {
    bytemuck::pod_read_unaligned(cast_slice(&row.0))
}

#[inline(always)]
fn store<S: Simd, const N: usize>(registers: [S::f64s; N], row: &mut Row) {
    cast_slice_mut::<f64, u8>(&mut row.0).copy_from_slice(cast_slice(&registers));
}

#[inline(always)]
fn overlap<S: Simd, const N: usize>(simd: S, left: &[Row], right: &[Row], sum: &mut Square) {
    // Half of the square fills the registers. The rows stay in the cache for the other half.
    for (left, right) in left.chunks(32).zip(right.chunks(32)) {
        for first in [0, WIDTH / 2] {
            let mut half = [0, 1, 2, 3].map(
                #[inline(always)]
                |i| load::<S, N>(&sum[first + i]),
            );
            for (left, right) in left.iter().zip(right) {
                let right = load::<S, N>(right);
                for i in 0..WIDTH / 2 {
                    let factor = simd.splat_f64s(left.0[first + i]);
                    for part in 0..N {
                        half[i][part] = simd.mul_add_e_f64s(right[part], factor, half[i][part]);
                    }
                }
            }
            for i in 0..WIDTH / 2 {
                store::<S, N>(half[i], &mut sum[first + i]);
            }
        }
    }
}

#[inline(always)]
fn product<S: Simd, const N: usize>(simd: S, left: &[Row], square: &Square, out: &mut [Row]) {
    for (left, out) in left.chunks(32).zip(out.chunks_mut(32)) {
        for first in [0, WIDTH / 2] {
            let half = [0, 1, 2, 3].map(
                #[inline(always)]
                |i| load::<S, N>(&square[first + i]),
            );
            for (left, out) in left.iter().zip(&mut *out) {
                let mut sum = load::<S, N>(out);
                for i in 0..WIDTH / 2 {
                    let factor = simd.splat_f64s(left.0[first + i]);
                    for part in 0..N {
                        sum[part] = simd.mul_add_e_f64s(half[i][part], factor, sum[part]);
                    }
                }
                store::<S, N>(sum, out);
            }
        }
    }
}
