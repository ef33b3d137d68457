//! Carrying an answer over to new points.

use super::space::{Frame, Space};
use super::weights::Kernel;
use super::{NeighborOptions, search_exactly, sparse, validate};
use crate::error::ensure;
use crate::graph::nearest::{Lists, Near};
use crate::{Points, Result, parallel};

/// The ties of new points to the nearest of the points that a graph was built on.
///
/// ```
/// use cheeger::{Extension, Points};
/// let fitted = Points::new(vec![0.0, 1.0, 10.0, 11.0], 1)?;
/// let new = Points::new(vec![10.4, 0.2], 1)?;
/// let extension = Extension::new(&fitted, &new, &Default::default())?;
/// assert_eq!(extension.labels(&[0, 0, 1, 1])?, [1, 0]);
/// # Ok::<(), cheeger::Error>(())
/// ```
pub struct Extension {
    lists: Lists,
    rows: Vec<u32>,
    fitted: usize,
}

impl Extension {
    /// Finds the exact neighbours of each `new` point, under the options that built the graph.
    pub fn new(fitted: &Points<'_>, new: &Points<'_>, options: &NeighborOptions) -> Result<Self> {
        validate(fitted, options)?;
        ensure!(
            new.dimension() == fitted.dimension(),
            Input,
            "the new points have {} coordinates and the fitted ones {}; give the same columns",
            new.dimension(),
            fitted.dimension()
        );
        parallel::enter(|| {
            if let Some(index) = sparse::Index::new(fitted, options) {
                let count = options.neighbors.min(index.rows.len());
                let lists = index.search(Some(new), count, &options.monitor)?;
                return Ok(Self { lists, rows: index.rows, fitted: fitted.count() });
            }
            let (fitted, new) = (&*fitted.to_dense(), &*new.to_dense());
            let frame = Frame::new(fitted, options);
            let space = Space::distinct(fitted, &frame).0;
            let count = options.neighbors.min(space.count());
            let lists =
                search_exactly(&space, Some(&Space::whole(new, &frame)), count, &options.monitor)?;
            Ok(Self { lists, rows: space.rows, fitted: fitted.count() })
        })
    }

    /// How many times further each `new` point lies from its neighbours than they lie from theirs,
    /// as in the local outlier factor (Breunig et al., 2000). It is about 1 inside a group.
    pub fn novelty(
        fitted: &Points<'_>,
        new: &Points<'_>,
        options: &NeighborOptions,
    ) -> Result<Vec<f64>> {
        // A fitted point finds itself first.
        let options = NeighborOptions { neighbors: options.neighbors + 1, ..options.clone() };
        let own = Self::new(fitted, new, &options)?;
        let mut rows: Vec<u32> = own
            .lists
            .entries
            .iter()
            .filter_map(|near| own.rows.get(near.point()))
            .copied()
            .collect();
        rows.sort_unstable();
        rows.dedup();
        let theirs = Self::new(fitted, &fitted.select(&rows)?, &options)?;
        let radius =
            |list: &[Near]| list.iter().map(|near| f64::from(near.square()).sqrt()).sum::<f64>();
        Ok(parallel::tabulate(own.count(), |point| {
            let places = own
                .others(point)
                .iter()
                .filter_map(|near| rows.binary_search(own.rows.get(near.point())?).ok());
            let usual = places.map(|at| radius(theirs.others(at))).sum::<f64>()
                / own.others(point).len() as f64;
            if usual > 0.0 { radius(own.others(point)) / usual } else { 1.0 }
        }))
    }

    /// A point's list without the point itself, or else without its last.
    fn others(&self, point: usize) -> &[Near] {
        let list = self.lists.of(point);
        if list[0].square() == 0.0 { &list[1..] } else { &list[..list.len() - 1] }
    }

    fn count(&self) -> usize {
        self.lists.entries.len() / self.lists.width
    }

    /// The rows that a new point is tied to. A fitted point is tied to itself alone, so that it
    /// keeps its own answer.
    fn ties(&self, point: usize) -> impl Iterator<Item = (usize, f64)> {
        let list = self.lists.of(point);
        let list = if list[0].square() == 0.0 { &list[..1] } else { list };
        Kernel::narrow(list.len())
            .affinities(list)
            .filter_map(|(other, weight)| Some((*self.rows.get(other)? as usize, weight)))
    }

    fn ensure_rows(&self, rows: usize) -> Result<()> {
        ensure!(
            rows == self.fitted,
            Input,
            "there are {rows} rows for {} fitted points; give one for each",
            self.fitted
        );
        Ok(())
    }

    /// The label that each new point is tied to most.
    pub fn labels(&self, labels: &[u32]) -> Result<Vec<u32>> {
        self.ensure_rows(labels.len())?;
        Ok(parallel::tabulate(self.count(), |point| {
            let mut votes: Vec<(u32, f64)> =
                self.ties(point).map(|(row, weight)| (labels[row], weight)).collect();
            votes.sort_by_key(|vote| vote.0);
            let totals = votes
                .chunk_by(|a, b| a.0 == b.0)
                .map(|run| (run[0].0, run.iter().map(|vote| vote.1).sum::<f64>()));
            totals.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(labels[0], |(label, _)| label)
        }))
    }

    /// For each new point, the weighted mean of its neighbours' rows of `width` values.
    pub fn values(&self, values: &[f64], width: usize) -> Result<Vec<f64>> {
        self.ensure_rows(values.len() / width.max(1))?;
        let means = crate::Block::from_rows(self.count(), width, |point, mean| {
            let total: f64 = self.ties(point).map(|(_, weight)| weight).sum();
            for (row, weight) in self.ties(point) {
                mean.iter_mut()
                    .zip(&values[row * width..])
                    .for_each(|(mean, value)| *mean += weight / total * value);
            }
        });
        Ok(means.into_values())
    }
}
