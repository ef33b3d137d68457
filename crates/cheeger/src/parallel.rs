//! Threads and SIMD whose results do not depend on the thread count.
//!
//! Work is cut into chunks by the input's size alone, and partial sums are added in chunk order.
//!
//! Every loop reaches rayon through a few functions that are not generic. Rayon's plumbing for
//! each closure would otherwise be half of the binary and of its build time.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use crate::Result;

/// Rows in one unit of parallel work.
pub const CHUNK: usize = 2048;

type Job<'a> = &'a mut (dyn FnMut() + Send);

fn run_each(count: usize, job: &(dyn Fn(usize) + Sync)) {
    // Jobs are coarse and may be uneven, so they are stolen in small lots.
    (0..count).into_par_iter().with_max_len(1 + count / 32).for_each(job);
}

fn run_both(first: Job<'_>, second: Job<'_>) {
    rayon::join(first, second);
}

fn run_inside(job: Job<'_>) {
    rayon::scope(|_| job());
}

/// A job that can be called through a reference, and that leaves its result in `slot`.
fn once<T: Send>(job: impl FnOnce() -> T + Send, slot: &mut Option<T>) -> impl FnMut() + Send {
    let mut job = Some(job);
    move || *slot = job.take().map(|job| job())
}

fn finished<T>(slot: Option<T>) -> T {
    slot.expect("rayon runs every job before it returns")
}

/// Runs a job on a worker of the current pool. From outside the pool, every parallel step
/// would put the caller to sleep and wake it again.
pub fn enter<T: Send>(job: impl FnOnce() -> T + Send) -> T {
    let mut slot = None;
    run_inside(&mut once(job, &mut slot));
    finished(slot)
}

/// Runs two jobs, at once if a thread is free.
pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    let (mut a, mut b) = (None, None);
    run_both(&mut once(first, &mut a), &mut once(second, &mut b));
    (finished(a), finished(b))
}

/// Shares out the items of an iterator, each of which should be microseconds of work or more.
pub trait Share: Iterator<Item: Send> + Sized {
    /// The results in the order of the items.
    fn par_map<R: Send>(self, job: impl Fn(Self::Item) -> R + Sync) -> Vec<R> {
        let slots: Vec<_> = self.map(|item| Mutex::new((Some(item), None))).collect();
        run_each(slots.len(), &|index| {
            let mut slot = slots[index].lock().unwrap_or_else(PoisonError::into_inner);
            slot.1 = slot.0.take().map(&job);
        });
        slots.into_iter().filter_map(|slot| slot.into_inner().ok()?.1).collect()
    }

    /// The same, on this thread unless `shared`.
    fn map_if<R: Send>(self, shared: bool, job: impl Fn(Self::Item) -> R + Sync) -> Vec<R> {
        if shared { self.par_map(job) } else { self.map(job).collect() }
    }

    fn par_each(self, job: impl Fn(Self::Item) + Sync) {
        self.par_map(job);
    }

    /// The results, or the error of the first item that has one.
    fn par_try<R: Send>(self, job: impl Fn(Self::Item) -> Result<R> + Sync) -> Result<Vec<R>> {
        self.par_map(job).into_iter().collect()
    }
}

impl<I: Iterator<Item: Send>> Share for I {}

/// Compiles `kernel` for the widest SIMD that the processor has. Only code that is inlined
/// into it gains, so mark the closure and its helpers `#[inline(always)]`.
#[inline(always)]
pub fn simd<T>(kernel: impl FnOnce() -> T) -> T {
    pulp::Arch::new().dispatch(kernel)
}

/// `0..n` in ranges of `size`.
pub fn spans(n: usize, size: usize) -> impl Iterator<Item = Range<usize>> {
    (0..n).step_by(size).map(move |start| start..n.min(start + size))
}

/// The indices below `n` that `keep` accepts, ascending, looked at in ranges of `size`.
pub fn filter(n: usize, size: usize, keep: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
    let kept =
        |range: Range<usize>| range.filter(|&i| keep(i)).map(|i| i as u32).collect::<Vec<_>>();
    if n <= size { kept(0..n) } else { spans(n, size).par_map(kept).concat() }
}

/// `Σ term(i)` over `0..n`.
pub fn sum(n: usize, term: impl Fn(usize) -> f64 + Sync) -> f64 {
    sum_by(n, 4 * CHUNK, term)
}

/// [`sum`] in chunks of `size`.
pub fn sum_by(n: usize, size: usize, term: impl Fn(usize) -> f64 + Sync) -> f64 {
    sum_spans(n, size, &|range| range.fold(0.0, |sum, i| sum + term(i)))
}

fn sum_spans(n: usize, size: usize, part: &(dyn Fn(Range<usize>) -> f64 + Sync)) -> f64 {
    if n <= size { part(0..n) } else { spans(n, size).par_map(part).iter().sum() }
}

/// Calls `fill(first index, chunk)` on chunks of `size`. It is compiled once for each type.
pub fn fill_chunks<T: Send>(
    values: &mut [T],
    size: usize,
    fill: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    if values.len() <= size {
        return fill(0, values);
    }
    (0..).step_by(size).zip(values.chunks_mut(size)).par_each(|(first, chunk)| fill(first, chunk));
}

/// The vector of `entry(i)` over `0..n`.
pub fn tabulate<T: Clone + Default + Send>(n: usize, entry: impl Fn(usize) -> T + Sync) -> Vec<T> {
    tabulate_by(n, 2 * CHUNK, entry)
}

/// [`tabulate`] in chunks of `size`.
pub fn tabulate_by<T: Clone + Default + Send>(
    n: usize,
    size: usize,
    entry: impl Fn(usize) -> T + Sync,
) -> Vec<T> {
    let mut values = vec![T::default(); n];
    fill_chunks(&mut values, size, &|first, chunk| {
        for (i, value) in (first..).zip(chunk) {
            *value = entry(i);
        }
    });
    values
}

/// Copies `more` to the end of `values`. Threads share the first touch of the new pages.
pub fn append<T: Copy + Send + Sync>(values: &mut Vec<T>, more: &[T]) {
    values.par_extend(more.par_iter().with_min_len(1 << 15));
}

/// Cuts `slice` into consecutive pieces of the given lengths, for threads to fill.
pub fn split<T>(mut slice: &mut [T], lengths: impl Iterator<Item = usize>) -> Vec<&mut [T]> {
    lengths.filter_map(|length| slice.split_off_mut(..length)).collect()
}

/// Sorts by splitting at the median until each thread has a piece for the standard sort.
pub fn sort<T: Ord + Send>(values: &mut [T]) {
    fn halves<T: Ord + Send>(values: &mut [T], pieces: usize) {
        if pieces < 2 || values.len() < 4 * CHUNK {
            return values.sort_unstable();
        }
        let (low, _, high) = values.select_nth_unstable(values.len() / 2);
        join(|| halves(low, pieces.div_ceil(2)), || halves(high, pieces.div_ceil(2)));
    }
    halves(values, rayon::current_num_threads());
}
