//! Threads and SIMD whose results do not depend on the thread count.
//!
//! Work is cut into chunks by the input's size alone, and partial sums are added in chunk order.

use std::ops::Range;

use rayon::prelude::*;

/// Rows in one unit of parallel work.
pub const CHUNK: usize = 2048;

/// Runs a job on a worker of the current pool. From outside the pool, every parallel step
/// would put the caller to sleep and wake it again.
pub fn enter<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    rayon::scope(|_| job())
}

/// Compiles `kernel` for the widest SIMD that the processor has. Only code that is inlined
/// into it gains, so mark the closure and its helpers `#[inline(always)]`.
#[inline(always)]
pub fn simd<T>(kernel: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(kernel)
}

/// `0..n` in ranges of `size`.
pub fn ranges(n: usize, size: usize) -> impl IndexedParallelIterator<Item = Range<usize>> {
    (0..n.div_ceil(size)).into_par_iter().map(move |chunk| chunk * size..n.min((chunk + 1) * size))
}

/// `Σ term(i)` over `0..n`.
pub fn sum(n: usize, term: impl Fn(usize) -> f64 + Sync) -> f64 {
    let parts: Vec<f64> = ranges(n, 4 * CHUNK).map(|range| range.map(&term).sum()).collect();
    parts.iter().sum()
}

/// The vector of `entry(i)` over `0..n`.
pub fn tabulate<T: Send>(n: usize, entry: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
    (0..n).into_par_iter().with_min_len(CHUNK).map(entry).collect()
}

/// Cuts `slice` into consecutive pieces of the given lengths, for threads to fill.
pub fn split<T>(mut slice: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.filter_map(|length| slice.split_off_mut(..length)).collect()
}
