//! Neighbours of many sparse rows whose columns are common, as words in text are.
//!
//! A row adds up only its greatest products with the others, within a budget, and measures the
//! rows that lead. The true neighbours of a sample set that budget.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Index, Row};
use crate::graph::nearest::{Lists, Near, insert};
use crate::neighbors::approximate::{Lengths, PROBES, RECALL};
use crate::parallel::Share;
use crate::{Monitor, Result};

/// Products are taken from a column in runs of this many.
const RUN: usize = 64;
/// The least budget of products for a row.
const LEAST_BUDGET: usize = 512;
/// One row is measured for this many products.
const PRODUCTS_PER_ROW: usize = 16;
/// A product within a budget costs this many of those of the exact search, which are in order.
const PRICE: usize = 8;

/// Lists of entries in single precision, one after another.
struct Packed {
    starts: Vec<usize>,
    entries: Vec<(u32, f32)>,
}

impl Packed {
    fn new(rows: &[Row]) -> Self {
        let (mut starts, mut entries) = (vec![0], Vec::new());
        for row in rows {
            entries.extend(row.iter().map(|&(at, x)| (at, x as f32)));
            starts.push(entries.len());
        }
        Self { starts, entries }
    }

    #[inline(always)]
    fn of(&self, at: usize) -> &[(u32, f32)] {
        &self.entries[self.starts[at]..self.starts[at + 1]]
    }
}

struct Strongest<'a> {
    index: &'a Index,
    points: Packed,
    norms: Vec<f32>,
    /// For each column its users, from the greatest in size.
    users: Packed,
}

/// Zeros for each point and each column.
type Scratch = (Vec<f32>, Vec<f32>);

impl<'a> Strongest<'a> {
    fn new(index: &'a Index) -> Self {
        let mut users = Packed::new(&index.users);
        let columns = users
            .starts
            .windows(2)
            .scan(&mut users.entries[..], |rest, ends| rest.split_off_mut(..ends[1] - ends[0]));
        let mut columns: Vec<_> = columns.collect();
        columns.chunks_mut(64).par_each(|columns| {
            for column in columns {
                column.sort_unstable_by_key(|&(point, y)| (Reverse(y.abs().to_bits()), point));
            }
        });
        let norms = index.norms.iter().map(|&norm| norm as f32).collect();
        Self { index, points: Packed::new(&index.points), norms, users }
    }

    fn scratch(&self) -> Scratch {
        (vec![0.0; self.index.points.len()], vec![0.0; self.index.users.len()])
    }

    /// Adds the greatest products of `query` to `sums`, and returns the points that they reach.
    fn accumulate(&self, query: &[(u32, f32)], budget: usize, sums: &mut [f32]) -> Vec<u32> {
        // Of columns with equal products the rarer says more, and is sooner done with.
        let head = |at: usize, done: usize| {
            let (column, x) = query[at];
            let users = self.users.of(column as usize);
            let worth = |y: f32| (x * y).abs() / (users.len() as f32).sqrt();
            users.get(done).map(|&(_, y)| (worth(y).to_bits(), at as u32, done as u32))
        };
        let mut heads: BinaryHeap<_> = (0..query.len()).filter_map(|at| head(at, 0)).collect();
        let (mut reached, mut count, mut spent) = (vec![0; budget + RUN], 0, 0);
        while let Some((_, at, done)) = heads.pop().filter(|_| spent < budget) {
            let (at, done) = (at as usize, done as usize);
            let (column, x) = query[at];
            let rest = &self.users.of(column as usize)[done..];
            for &(point, y) in &rest[..rest.len().min(RUN)] {
                let sum = &mut sums[point as usize];
                reached[count] = point;
                count += usize::from(*sum == 0.0);
                *sum += x * y;
            }
            spent += rest.len().min(RUN);
            heads.extend(head(at, done + RUN));
        }
        reached.truncate(count);
        reached
    }

    fn rank(&self, point: usize, budget: usize, (sums, dense): &mut Scratch, list: &mut [Near]) {
        let (query, norms) = (self.points.of(point), &self.norms[..]);
        let square = |other: usize, product: f32| {
            Near::new((norms[point] + norms[other] - 2.0 * product).max(0.0), other)
        };
        let reached = self.accumulate(query, budget, sums).into_iter().map(|other| other as usize);
        let mut leaders: Vec<Near> =
            reached.map(|other| square(other, std::mem::take(&mut sums[other]))).collect();
        let wanted = budget / PRODUCTS_PER_ROW + list.len();
        if leaders.len() > wanted {
            leaders.select_nth_unstable(wanted);
            leaders.truncate(wanted);
        }
        let shortest = self.index.shortest.iter().take(list.len() + 1).map(|&other| other as usize);
        let mut others: Vec<usize> = leaders.into_iter().map(Near::point).chain(shortest).collect();
        others.sort_unstable();
        others.dedup();

        query.iter().for_each(|&(column, x)| dense[column as usize] = x);
        // All rows are on their way from memory before the first is needed.
        let first = |&other: &usize| self.points.of(other).iter().step_by(8).map(|entry| entry.0);
        std::hint::black_box(others.iter().flat_map(first).fold(0, |all, at| all ^ at));
        for other in others.into_iter().filter(|&other| other != point) {
            let (fours, rest) = self.points.of(other).as_chunks::<4>();
            let product = |&(at, y): &(u32, f32)| dense[at as usize] * y;
            let sum = fours
                .iter()
                .map(|[a, b, c, d]| (product(a) + product(b)) + (product(c) + product(d)));
            insert(list, square(other, sum.sum::<f32>() + rest.iter().map(product).sum::<f32>()));
        }
        query.iter().for_each(|&(column, _)| dense[column as usize] = 0.0);
        self.index.measure(&self.index.points[point], 1e-2, list);
    }
}

/// The nearest other points of each point with their recall, if that is faster than the truth.
pub fn search(index: &Index, lengths: Lengths, monitor: &Monitor) -> Result<Option<(Lists, f64)>> {
    let (n, Lengths { listed, promised }) = (index.points.len(), lengths);
    let products: f64 = index.users.iter().map(|users| (users.len() as f64).powi(2)).sum();
    let most = (products / n as f64) as usize / PRICE;
    if most < 2 * LEAST_BUDGET || n < 20 * PROBES {
        return Ok(None);
    }
    let (strongest, probe) = (Strongest::new(index), |at: usize| (2 * at + 1) * n / (2 * PROBES));
    let truth = index.exactly(PROBES, |at| index.own(probe(at)), promised, &monitor.silent())?;
    let mut budget = LEAST_BUDGET;
    while budget <= most {
        let lists = |count: usize, point: &(dyn Fn(usize) -> usize + Sync), monitor: &Monitor| {
            let rank = |scratch: &mut Scratch, at: usize, list: &mut [Near]| {
                strongest.rank(point(at), budget, scratch, list);
            };
            super::fill(count, listed, || strongest.scratch(), rank, monitor)
        };
        let sample = lists(PROBES, &probe, &monitor.silent())?;
        // Of neighbours at one distance, any will do.
        let hits = |at: usize| {
            let last = truth.of(at)[promised - 1].square() * (1.0 + 1e-4);
            sample.of(at)[..promised].iter().filter(|near| near.square() <= last).count()
        };
        let recall = (0..PROBES).map(hits).sum::<usize>() as f64 / (PROBES * promised) as f64;
        if recall >= RECALL {
            return Ok(Some((lists(n, &|point| point, monitor)?, recall)));
        }
        budget += budget / 2;
    }
    Ok(None)
}
