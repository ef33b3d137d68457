//! Neighbours of sparse rows, through the list of the rows that use each column.
//!
//! The exact search is linear while no column is common, and otherwise quadratic. Then
//! [`strongest`] takes over, if it can.

pub mod strongest;

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{Metric, NeighborOptions};
use crate::graph::nearest::{Lists, Near, insert};
use crate::parallel::{self, Share, simd};
use crate::{Monitor, NONE, Points, Result, random};

/// Queries in one unit of work, and distances that are ruled out together.
const QUERIES: usize = 64;
const RUN: usize = 16;
/// The coordinates of [`Index::folded`].
const FOLDED: usize = 32;

/// The places of a point's columns among the fitted ones, ascending, and its values there.
type Row = Vec<(u32, f64)>;

/// A row, and the point that it is, if any.
type Query<'a> = (Cow<'a, [(u32, f64)]>, Option<usize>);

/// The points that use one column of a query, and the query's value there.
type Shared<'a> = (&'a [(u32, f64)], f64);

/// The columns that the fitted points use, and the factor for each.
struct Columns {
    used: Vec<u32>,
    scales: Vec<f64>,
    /// The factor for any other column.
    unit: f64,
    cosine: bool,
}

impl Columns {
    fn new(points: &Points<'_>, options: &NeighborOptions) -> Self {
        let n = points.count();
        let entries = || (0..n).flat_map(|point| points.nonzeros(point));
        let mut used: Vec<u32> = entries().map(|(column, _)| column).collect();
        parallel::sort(&mut used);
        used.dedup();
        let unit = 1.0 / entries().fold(f64::MIN_POSITIVE, |most, (_, x)| x.abs().max(most));
        let (scales, cosine) = (vec![unit; used.len()], options.metric == Metric::Cosine);
        let mut columns = Self { used, scales, unit, cosine: false };
        // Centring would fill the rows in, and does not change distances.
        if options.standardize {
            let mut moments = vec![[0.0; 2]; columns.used.len()];
            for (place, x) in (0..n).flat_map(|point| columns.row(points, point)) {
                let [mean, square] = &mut moments[place as usize];
                (*mean, *square) = (*mean + x / n as f64, *square + x * x / n as f64);
            }
            for (scale, [mean, square]) in columns.scales.iter_mut().zip(moments) {
                let variance = square - mean * mean;
                *scale = if variance > 1e-12 * square { unit / variance.sqrt() } else { 0.0 };
            }
            columns.unit = 0.0;
        }
        Self { cosine, ..columns }
    }

    /// Columns that no fitted point uses come last, as [`NONE`].
    fn row(&self, points: &Points<'_>, point: usize) -> Row {
        let placed = |(column, x): (u32, f64)| match self.used.binary_search(&column) {
            Ok(place) => (place as u32, x * self.scales[place]),
            Err(_) => (NONE, x * self.unit),
        };
        let mut row: Row = points.nonzeros(point).map(placed).filter(|e| e.1 != 0.0).collect();
        row.sort_by_key(|entry| entry.0);
        if self.cosine {
            let length = row.iter().fold(0.0, |length, entry| entry.1.hypot(length));
            row.iter_mut().for_each(|entry| entry.1 /= length);
        }
        row
    }
}

/// The distinct rows of a sparse set, by row and by column.
pub struct Index {
    columns: Columns,
    points: Vec<Row>,
    norms: Vec<f64>,
    /// The points by ascending norm. Among those that share no column with a row, they are nearest first.
    shortest: Vec<u32>,
    /// For each column, the points that use it with their values.
    users: Vec<Row>,
    /// The row of each point, and the point of each row.
    pub rows: Vec<u32>,
    pub originals: Vec<u32>,
}

impl Index {
    /// `None` if the points are dense, or so full that a dense copy is the faster way.
    pub fn new(points: &Points<'_>, options: &NeighborOptions) -> Option<Self> {
        let n = points.count();
        if n.saturating_mul(points.dimension()) <= 8 * (points.stored() + n) {
            return None;
        }
        let columns = Columns::new(points, options);
        let mut all = parallel::tabulate(n, |point| columns.row(points, point));
        let (mut firsts, mut rows) = (foldhash::HashMap::default(), Vec::new());
        let number = |(row, entries): (u32, &Row)| {
            // Single precision hides the rounding between rows that are multiples of each other.
            let key: Vec<_> = entries.iter().map(|&(at, x)| (at, (x as f32).to_bits())).collect();
            *firsts.entry(key).or_insert_with(|| {
                rows.push(row);
                rows.len() as u32 - 1
            })
        };
        let originals = (0..).zip(&all).map(number).collect();
        let points: Vec<Row> = rows.iter().map(|&r| std::mem::take(&mut all[r as usize])).collect();
        let mut users = vec![Row::new(); columns.used.len()];
        for (point, row) in (0..).zip(&points) {
            row.iter().for_each(|&(place, x)| users[place as usize].push((point, x)));
        }
        let norms: Vec<f64> = points.iter().map(|row| square_between(row, &[])).collect();
        let mut shortest: Vec<u32> = (0..points.len() as u32).collect();
        shortest.sort_by(|&a, &b| norms[a as usize].total_cmp(&norms[b as usize]));
        Some(Self { columns, points, norms, shortest, users, rows, originals })
    }

    /// The `count` points nearest to each query, or to each other if there are none.
    pub fn search(
        &self,
        queries: Option<&Points<'_>>,
        count: usize,
        monitor: &Monitor,
    ) -> Result<Lists> {
        let query = |point: usize| match queries {
            Some(new) => (Cow::Owned(self.columns.row(new, point)), None),
            None => self.own(point),
        };
        self.exactly(queries.map_or(self.points.len(), Points::count), query, count, monitor)
    }

    fn own(&self, point: usize) -> Query<'_> {
        (Cow::Borrowed(&self.points[point]), Some(point))
    }

    fn exactly<'a>(
        &self,
        asked: usize,
        query: impl Fn(usize) -> Query<'a> + Sync,
        count: usize,
        monitor: &Monitor,
    ) -> Result<Lists> {
        let n = self.points.len();
        let rank = |(squares, products): &mut (Vec<f64>, Vec<f64>), at, list: &mut [Near]| {
            let (query, skip) = query(at);
            let known = query.iter().filter(|entry| entry.0 != NONE);
            let shared: Vec<_> = known.map(|&(at, x)| (&self.users[at as usize][..], x)).collect();
            let all: usize = shared.iter().map(|column| column.0.len()).sum();
            let norm = square_between(&query, &[]);
            if all > n / 8 {
                self.rank_all(&shared, (norm, skip), squares, list);
            } else {
                self.rank_touched(&shared, (norm, skip), products, list);
            }
            self.measure(&query, 1e-6, list);
        };
        fill(asked, count, || (vec![0.0; n], vec![f64::NAN; n]), rank, monitor)
    }

    /// Norms and products cancel, so squares under this `share` of the norm are measured directly.
    fn measure(&self, query: &[(u32, f64)], share: f64, list: &mut [Near]) {
        let doubtful = share * square_between(query, &[]);
        for entry in list.iter_mut().take_while(|entry| f64::from(entry.square()) <= doubtful) {
            *entry = near(square_between(query, &self.points[entry.point()]), entry.point());
        }
        list.sort_unstable();
    }

    /// Ranks the points that share a column with the query, and the shortest of the others.
    /// `products` is NaN for every point, before and after.
    fn rank_touched(
        &self,
        shared: &[Shared<'_>],
        (norm, skip): (f64, Option<usize>),
        products: &mut [f64],
        list: &mut [Near],
    ) {
        let mut touched = Vec::new();
        for &(users, x) in shared {
            for &(point, y) in users {
                let product = &mut products[point as usize];
                if product.is_nan() {
                    *product = 0.0;
                    touched.push(point as usize);
                }
                *product += x * y;
            }
        }
        let others = self.shortest.iter().map(|&point| point as usize);
        let others = others.filter(|&point| products[point].is_nan() && Some(point) != skip);
        for point in others.take(list.len()) {
            insert(list, near(norm + self.norms[point], point));
        }
        for point in touched {
            let product = std::mem::replace(&mut products[point], f64::NAN);
            if Some(point) != skip {
                insert(list, near(norm + self.norms[point] - 2.0 * product, point));
            }
        }
    }

    fn rank_all(
        &self,
        shared: &[Shared<'_>],
        (norm, skip): (f64, Option<usize>),
        squares: &mut [f64],
        list: &mut [Near],
    ) {
        squares.copy_from_slice(&self.norms);
        for &(users, x) in shared {
            users.iter().for_each(|&(point, y)| squares[point as usize] -= 2.0 * x * y);
        }
        let last = list.len() - 1;
        simd(
            #[inline(always)]
            || {
                for (run, squares) in squares.chunks(RUN).enumerate() {
                    let bound = f64::from(list[last].square()) - norm;
                    if squares.iter().fold(false, |any, &square| any | (square <= bound)) {
                        for (point, square) in (run * RUN..).zip(squares) {
                            if Some(point) != skip {
                                insert(list, near(square + norm, point));
                            }
                        }
                    }
                }
            },
        );
    }

    /// A few dense coordinates for each point, which keep distances roughly: the columns are
    /// added up in random groups, with random signs.
    pub fn folded(&self) -> Result<Points<'static>> {
        let mut values = vec![0.0; self.points.len() * FOLDED];
        for (folded, row) in values.chunks_mut(FOLDED).zip(&self.points) {
            for &(place, x) in row {
                let hash = random::hash(0, place.into()) as usize;
                folded[hash / 2 % FOLDED] += [x, -x][hash % 2];
            }
        }
        Points::new(values, FOLDED)
    }
}

/// Lets `rank` write the list of each of `asked` queries.
fn fill<S>(
    asked: usize,
    count: usize,
    scratch: impl Fn() -> S + Sync,
    rank: impl Fn(&mut S, usize, &mut [Near]) + Sync,
    monitor: &Monitor,
) -> Result<Lists> {
    let block = QUERIES.max(asked / 256);
    let (mut lists, done) = (Lists::new(asked, count), AtomicUsize::new(0));
    lists.entries.chunks_mut(block * count.max(1)).enumerate().par_try(|(at, lists)| {
        let mut scratch = scratch();
        for (query, list) in (at * block..).zip(lists.chunks_mut(count)) {
            monitor.check()?;
            rank(&mut scratch, query, list);
        }
        let done = done.fetch_add(block, Relaxed) as f64 / asked as f64;
        monitor.report("neighbours", done.min(1.0))
    })?;
    Ok(lists)
}

#[inline(always)]
fn near(square: f64, point: usize) -> Near {
    Near::new(square.clamp(0.0, f32::MAX.into()) as f32, point)
}

fn square_between(mut a: &[(u32, f64)], mut b: &[(u32, f64)]) -> f64 {
    let mut sum = 0.0;
    while let ([first, a_rest @ ..], [second, b_rest @ ..]) = (a, b) {
        let (left, right) = (first.0 <= second.0, second.0 <= first.0);
        sum += (f64::from(left) * first.1 - f64::from(right) * second.1).powi(2);
        (a, b) = (if left { a_rest } else { a }, if right { b_rest } else { b });
    }
    a.iter().chain(b).fold(sum, |sum, entry| sum + entry.1 * entry.1)
}
