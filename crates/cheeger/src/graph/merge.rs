//! Sorting entries into rows, and merging those of one pair.

use std::ops::Range;

use super::build::sort_row;
use super::{Entries, Graph, MAX_EDGES, Refusal, Symmetrize, Tally};
use crate::parallel::{self, CHUNK, Share};

/// How the entries of one pair become one edge.
#[derive(Clone, Copy)]
pub(super) struct Merge {
    /// Multiplies each weight. `None` gives every edge the weight 1.
    pub sign: Option<f64>,
    pub symmetrize: Option<Symmetrize>,
    /// Whether a pair that is listed one way has the weight 0 the other way.
    pub both_ways: bool,
}

/// The graph of entries whose ends are below `n`.
pub(super) fn merge(n: usize, runs: &[Entries], how: Merge) -> Result<(Graph, Tally), Refusal> {
    let stored = how.sign.is_some() && runs.iter().any(Entries::has_weights);
    let (starts, mut keys, mut weights) = scatter(n, runs, how.sign.filter(|_| stored));
    if how.sign.is_some() && !stored && !adds_nothing(&starts, &mut keys, how) {
        weights = vec![1.0; keys.len()];
    }
    let weighted = usize::from(!weights.is_empty());
    let lengths = || (0..n).step_by(CHUNK).map(|u| starts[n.min(u + CHUNK)] - starts[u]);
    let mut offsets = vec![0u32; n + 1];
    let merged = parallel::spans(n, CHUNK)
        .zip(offsets[1..].chunks_mut(CHUNK))
        .zip(parallel::split(&mut keys, lengths()))
        .zip(parallel::split(&mut weights, lengths().map(|length| length * weighted)))
        .par_map(|(((rows, counts), keys), weights)| {
            merge_rows(rows, &starts, counts, keys, weights, how)
        });
    let (mut tally, mut total) = (Tally::default(), 0);
    for (chunk, outcome) in merged.into_iter().enumerate() {
        let (length, part) = outcome?;
        let start = starts[chunk * CHUNK];
        if start != total {
            keys.copy_within(start..start + length, total);
            weights.copy_within(start * weighted..(start + length) * weighted, total * weighted);
        }
        total += length;
        tally.repeats += part.repeats;
        tally.mirrored += part.mirrored;
        tally.symmetrized += part.symmetrized;
    }
    if total / 2 > MAX_EDGES {
        return Err(Refusal::TooLarge);
    }
    for u in 0..n {
        offsets[u + 1] += offsets[u];
    }
    keys.truncate(total);
    keys.shrink_to_fit();
    weights.truncate(total);
    weights.shrink_to_fit();
    Ok((Graph::finished(offsets, keys, (weighted == 1).then_some(weights))?, tally))
}

/// Lists each entry in the rows of both its ends, under the key `2 · other end + reversed`.
///
/// Each thread owns a range of rows and reads every entry, so that a row keeps the order of the
/// source, and with it the rounding of its sums, at any thread count.
fn scatter(n: usize, runs: &[Entries], sign: Option<f64>) -> (Vec<usize>, Vec<u32>, Vec<f64>) {
    let count: usize = runs.iter().map(|run| run.pairs.len()).sum();
    let owners = rayon::current_num_threads().min(1 + count / 100_000).min(16);
    let size = n.div_ceil(owners).max(1);
    let mut starts = vec![0; n + 1];
    starts[1..].chunks_mut(size).enumerate().par_each(|(owner, counts)| {
        for_each_end(runs, owner * size, counts.len(), |row, _, _| counts[row] += 1);
    });
    // `starts[u + 1]` is where the next entry of row `u` goes, and so ends as that row's end.
    let mut total = 0;
    for next in &mut starts[1..] {
        total += std::mem::replace(next, total);
    }
    let start = |u: usize| starts.get(u + 1).copied().unwrap_or(total);
    let lengths: Vec<_> = (0..n).step_by(size).map(|u| start(u + size) - start(u)).collect();
    let weighted = usize::from(sign.is_some());
    let (mut keys, mut weights) = (vec![0; total], vec![0.0; total * weighted]);
    starts[1..]
        .chunks_mut(size)
        .zip(parallel::split(&mut keys, lengths.iter().copied()))
        .zip(parallel::split(&mut weights, lengths.iter().map(|length| length * weighted)))
        .enumerate()
        .par_each(|(owner, ((next, keys), weights))| {
            let base = next[0];
            for_each_end(runs, owner * size, next.len(), |row, key, weight| {
                let at = next[row] - base;
                next[row] += 1;
                keys[at] = key;
                if let Some(sign) = sign {
                    weights[at] = sign * weight;
                }
            });
        });
    (starts, keys, weights)
}

/// Visits the ends in `first..first + count` of every entry that is neither a loop nor zero.
#[inline(always)]
fn for_each_end(
    runs: &[Entries],
    first: usize,
    count: usize,
    mut visit: impl FnMut(usize, u32, f64),
) {
    for run in runs {
        for (u, v, weight) in run.iter() {
            if u == v || weight == 0.0 {
                continue;
            }
            let (row, mirror) =
                ((u as usize).wrapping_sub(first), (v as usize).wrapping_sub(first));
            if row < count {
                visit(row, v << 1, weight);
            }
            if mirror < count {
                visit(mirror, u << 1 | 1, weight);
            }
        }
    }
}

/// Whether entries that all weigh 1 give edges that all weigh 1, which then need no weights.
fn adds_nothing(starts: &[usize], keys: &mut [u32], how: Merge) -> bool {
    let n = starts.len() - 1;
    let lengths = (0..n).step_by(CHUNK).map(|u| starts[n.min(u + CHUNK)] - starts[u]);
    let shift = u32::from(how.symmetrize == Some(Symmetrize::Sum));
    let is_plain = |(mut rows, keys): (Range<usize>, &mut [u32])| {
        let base = starts[rows.start];
        rows.all(|u| {
            let row = &mut keys[starts[u] - base..starts[u + 1] - base];
            sort_row(row, &mut [], &mut Vec::new());
            row.is_sorted_by(|a, b| a >> shift < b >> shift)
        })
    };
    if how.both_ways && how.symmetrize == Some(Symmetrize::Mean) {
        return false;
    }
    let pieces = parallel::spans(n, CHUNK).zip(parallel::split(keys, lengths));
    pieces.par_map(is_plain).into_iter().all(|plain| plain)
}

/// Merges rows in place, packing them to the front. Gives their new total length.
fn merge_rows(
    rows: Range<usize>,
    starts: &[usize],
    counts: &mut [u32],
    keys: &mut [u32],
    weights: &mut [f64],
    how: Merge,
) -> Result<(usize, Tally), Refusal> {
    let (base, weighted) = (starts[rows.start], usize::from(!weights.is_empty()));
    let (mut tally, mut next, mut scratch) = (Tally::default(), 0, Vec::new());
    for (u, count) in rows.zip(counts) {
        let (mut at, end, first) = (starts[u] - base, starts[u + 1] - base, next);
        sort_row(&mut keys[at..end], &mut weights[at * weighted..end * weighted], &mut scratch);
        while at < end {
            let (v, start) = (keys[at] >> 1, at);
            at += 1;
            while at < end && keys[at] >> 1 == v {
                at += 1;
            }
            if at - start > 1 || how.both_ways {
                let middle = start + keys[start..at].iter().filter(|&&key| key & 1 == 0).count();
                let both = start < middle && middle < at;
                let sum = |part: Range<usize>| match weighted {
                    0 => f64::from(!part.is_empty()),
                    _ => weights[part].iter().fold(0.0, |sum, weight| sum + weight),
                };
                let (there, back) = (sum(start..middle), sum(middle..at));
                let unequal = (both || how.both_ways) && !equal(there, back);
                let weight = match how.symmetrize {
                    None if unequal => {
                        return Err(Refusal::Unequal {
                            pair: [u as u32, v],
                            weights: [there, back],
                        });
                    }
                    Some(Symmetrize::Sum) => there + back,
                    Some(Symmetrize::Mean) if unequal => {
                        there.midpoint(back).max(f64::from_bits(1))
                    }
                    _ => there.max(back),
                };
                if weighted == 1 {
                    weights[next] = weight;
                }
                if u < v as usize {
                    tally.repeats += at - start - 1 - usize::from(both);
                    tally.mirrored += usize::from(both && !unequal && !how.both_ways);
                    tally.symmetrized += usize::from(unequal);
                }
            } else if weighted == 1 {
                weights[next] = weights[start];
            }
            keys[next] = v;
            next += 1;
        }
        *count = (next - first) as u32;
    }
    Ok((next, tally))
}

/// Whether two weights differ by no more than the rounding of the precision they came in.
#[inline]
fn equal(a: f64, b: f64) -> bool {
    let single = |x: f64| f64::from(x as f32) == x && x.fract() != 0.0;
    a == b || (a - b).abs() <= a.min(b) * if single(a) && single(b) { 1e-6 } else { 1e-13 }
}
