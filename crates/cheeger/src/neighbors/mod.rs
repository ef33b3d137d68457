//! The graph of nearest neighbours of a point set.
//!
//! | Points | Search |
//! |---|---|
//! | few dimensions | exact, in a k-d tree |
//! | sparse | through the rows that share a column: all, or the strongest until a sample shows the recall |
//! | few points | exact, by matrix products |
//! | many of both | on a graph, in an 8-bit sketch, re-ranked exactly until a sample shows the recall |

mod approximate;
mod bridges;
mod exhaustive;
mod extend;
mod forest;
mod kdtree;
mod sketch;
mod space;
mod sparse;
mod walk;
mod weights;

use serde::Serialize;

use crate::error::ensure;
use crate::graph::nearest::{Lists, Nearest};
use crate::{Graph, Monitor, Points, Result, parallel};
use approximate::Lengths;
pub use extend::Extension;
use space::{Frame, Space};
pub(crate) use weights::Kernel;

/// Up to this many dimensions a k-d tree prunes well.
const FEW_DIMENSIONS: usize = 8;
/// The fewest neighbours that clustering tests a boundary on, and that it takes a density from in
/// few dimensions. With fewer, chance gaps pass for bottlenecks.
const WIDE: usize = 15;
const DENSITY: usize = 24;
/// Up to this many multiplications, comparing every pair is quick.
const SMALL_PRODUCT: f64 = 4e9;

/// How far apart two points are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// The straight-line distance.
    #[default]
    Euclidean,
    /// The angle, which ignores length. It suits text embeddings.
    Cosine,
}

/// Settings for [`NeighborGraph::new`].
#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct NeighborOptions {
    /// How many nearest points each point is joined to.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N", default_value_t = Self::default().neighbors))]
    pub neighbors: usize,
    /// How far apart two points are.
    #[cfg_attr(feature = "clap", arg(long, value_enum, ignore_case = true, default_value_t))]
    pub metric: Metric,
    /// Give each column mean 0 and variance 1 first, for columns in different units.
    #[cfg_attr(feature = "clap", arg(long))]
    pub standardize: bool,
    /// Progress and cancellation.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub monitor: Monitor,
}

impl Default for NeighborOptions {
    fn default() -> Self {
        Self {
            neighbors: 10,
            metric: Metric::default(),
            standardize: false,
            monitor: Monitor::default(),
        }
    }
}

/// A connected graph with one vertex for each point.
///
/// A point gives the weight `½ exp(−4 d² / σ²)` to each of its neighbours, where `σ` is the
/// distance to the furthest of them, so the units of the points do not matter. Copies of a
/// point count once among the neighbours. Separate groups are joined by light edges, lighter
/// for those further apart. The graph depends on the points and the options alone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NeighborGraph {
    /// The graph. It knows which points are [copies](Graph::originals), and clustering keeps
    /// those together.
    pub graph: Graph,
    /// The number of distinct points.
    pub distinct: usize,
    /// The number of separate groups that light edges join.
    pub groups: usize,
    /// For an approximate search, the share of true neighbours that it found for a sample.
    pub recall: Option<f64>,
}

impl NeighborGraph {
    /// Joins each point to its nearest neighbours.
    ///
    /// ```
    /// use cheeger::{NeighborGraph, Points};
    /// let points = Points::new(vec![0.0, 0.0, 1.0, 0.0, 0.0, 1.0], 2)?;
    /// assert_eq!(NeighborGraph::new(&points, &Default::default())?.graph.edge_count(), 3);
    /// # Ok::<(), cheeger::Error>(())
    /// ```
    pub fn new(points: &Points<'_>, options: &NeighborOptions) -> Result<Self> {
        validate(points, options)?;
        parallel::enter(|| {
            let (wanted, monitor) = (options.neighbors, &options.monitor);
            let wide = (wanted + wanted / 2).max(WIDE);
            let longest =
                if points.dimension() <= FEW_DIMENSIONS { wide.max(DENSITY) } else { wide };
            let lengths =
                |n: usize| Lengths { listed: longest.min(n - 1), promised: wanted.min(n - 1) };
            // `space` has one point for each of `rows`, and serves to place bridges.
            let join = |space: &Space<'_>, rows: &[u32], originals: Vec<u32>, (lists, recall)| {
                let (distinct, kernel) = (rows.len(), Kernel::narrow(wanted.min(rows.len() - 1)));
                let (bridges, groups) = bridges::bridges(space, (&lists, kernel.count), monitor)?;
                // Among few points, a wide kernel would reach across every gap.
                let nearest = Nearest { lists, wide: wide.min(distinct / 3), bridges };
                let mut graph = kernel.graph(&nearest, rows, &originals)?.with_nearest(nearest);
                if distinct < originals.len() {
                    graph = graph.with_originals(originals);
                }
                Ok(Self { graph, distinct, groups, recall })
            };
            if let Some(index) = sparse::Index::new(points, options) {
                let lengths = lengths(index.rows.len());
                let found = match sparse::strongest::search(&index, lengths, monitor)? {
                    Some((lists, recall)) => (lists, Some(recall)),
                    None => (index.search(None, lengths.listed, monitor)?, None),
                };
                let folded = index.folded()?;
                let frame = Frame::new(&folded, &NeighborOptions::default());
                let space = Space::whole(&folded, &frame);
                return join(&space, &index.rows, index.originals, found);
            }
            let points = points.to_dense();
            let frame = Frame::new(&points, options);
            let (space, originals) = Space::distinct(&points, &frame);
            let found = search(&space, lengths(space.count()), monitor)?;
            join(&space, &space.rows, originals, found)
        })
    }
}

/// The first copy of each point, and for each point its place among those.
pub(crate) fn distinct(points: &Points<'_>) -> (Vec<u32>, Vec<u32>) {
    let points = points.to_dense();
    let frame = Frame::new(&points, &NeighborOptions::default());
    let (space, originals) = Space::distinct(&points, &frame);
    (space.rows, originals)
}

/// The `count` nearest others of each of some distinct points.
pub(crate) fn nearest(points: &Points<'_>, count: usize, monitor: &Monitor) -> Result<Lists> {
    let points = points.to_dense();
    let frame = Frame::new(&points, &NeighborOptions::default());
    Ok(search(&Space::whole(&points, &frame), Lengths { listed: count, promised: count }, monitor)?
        .0)
}

fn validate(points: &Points<'_>, options: &NeighborOptions) -> Result<()> {
    let (n, count) = (points.count(), options.neighbors);
    crate::Range::AtLeast(1.0).check("neighbors", count as f64)?;
    ensure!(n > 0, Input, "there are no points; give at least one row");
    ensure!(
        n.saturating_mul(count.min(n) + 1) <= crate::graph::MAX_EDGES,
        Input,
        "{n} points with {count} neighbours each are past the limit of {} edges; use fewer neighbours",
        crate::graph::MAX_EDGES
    );
    Ok(())
}

/// The nearest other points of each point, and the recall if that is not exact.
fn search(space: &Space<'_>, lengths: Lengths, monitor: &Monitor) -> Result<(Lists, Option<f64>)> {
    let (n, count) = (space.count() as f64, lengths.listed);
    let small =
        n * n * (space.dimension() + 16) as f64 <= SMALL_PRODUCT || 200 * count >= space.count();
    if space.dimension() <= FEW_DIMENSIONS || small {
        return Ok((search_exactly(space, None, count, monitor)?, None));
    }
    approximate::search(space, lengths, monitor)
}

/// The `count` points of `space` nearest to each query, or to each other if there are none.
fn search_exactly(
    space: &Space<'_>,
    queries: Option<&Space<'_>>,
    count: usize,
    monitor: &Monitor,
) -> Result<Lists> {
    if count == 0 {
        Ok(Lists::new(0, 0))
    } else if space.dimension() <= FEW_DIMENSIONS {
        kdtree::search(space, queries, count, monitor)
    } else {
        exhaustive::search(space, queries, count, monitor)
    }
}
