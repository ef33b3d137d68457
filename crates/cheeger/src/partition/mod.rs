//! Balanced partitions: k parts of given weights with a small cut.

mod connect;
mod hypergraph;
mod nested;
mod options;
mod promise;
mod ranks;
mod regroup;
mod separator;
mod solve;
mod tree;
mod tuning;

use std::borrow::Cow;

pub use hypergraph::partition_hypergraph;
pub use options::{Method, Objective, PartitionOptions};
use serde::Serialize;

use crate::measure::Parts;
pub use crate::multilevel::balanced::Effort;
use crate::multilevel::balanced::{Level, Limits, Loads, Structure};
use crate::{Graph, NONE, NetCut, Result, Trace, parallel};

/// Balanced parts, with their measures.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Partition {
    /// The part of each vertex, from 0 to `k − 1`.
    #[serde(skip)]
    pub labels: Vec<u32>,
    /// The number of parts.
    pub k: usize,
    /// The weight of the edges between parts, or of the nets that are cut.
    pub cut: f64,
    /// For parts within parts, the objective between the groups of each level, outermost first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level_cuts: Option<Vec<f64>>,
    /// The number of vertices in each part.
    pub sizes: Vec<usize>,
    /// The weight of each part; of several weights, the first.
    pub part_weights: Vec<f64>,
    /// With several weights per vertex, all of them for each part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub constraint_weights: Option<Vec<Vec<f64>>>,
    /// The largest ratio of a part's weight to its target, less 1. Targets are not rounded here.
    pub imbalance: f64,
    /// Over all vertices, the number of other parts that each has a neighbour in. For a
    /// hypergraph, its connectivity, rounded.
    pub communication_volume: usize,
    /// For each part, the number of parts that it touches.
    pub neighboring_parts: Vec<usize>,
    /// The number of parts that are in more than one piece.
    pub disconnected_parts: usize,
    /// For a hypergraph, what is cut of its nets.
    #[serde(flatten)]
    pub nets: Option<NetCut>,
    /// What changed parts, given an old partition.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved: Option<Moved>,
    /// The plan that was followed, with its levels and times.
    pub plan: Trace,
}

/// The vertices that are no longer in their old part.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Moved {
    /// Their number.
    pub vertices: usize,
    /// Their weight; of several weights, the first.
    pub weight: f64,
    /// Their share of the total weight.
    pub fraction: f64,
}

/// Splits `graph` into `options.k` parts, none empty and none over its limit.
///
/// ```
/// use cheeger::Graph;
/// use cheeger::partition::{PartitionOptions, partition};
///
/// let ring = Graph::from_edges(12, (0..12).map(|v| (v, (v + 1) % 12)))?;
/// let parts = partition(&ring, &PartitionOptions { k: 3, ..Default::default() })?;
/// assert_eq!((parts.cut, parts.sizes), (3.0, vec![4, 4, 4]));
/// # Ok::<(), cheeger::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Unbalanced`](crate::Error::Unbalanced) or [`Error::Infeasible`](crate::Error::Infeasible)
/// if the limits cannot be met, or no way to meet them was found, and
/// [`Error::Vertex`](crate::Error::Vertex) if one vertex is to blame.
pub fn partition(graph: &Graph, options: &PartitionOptions) -> Result<Partition> {
    let options = &*options.resolved();
    parallel::enter(|| {
        if options.objective == Objective::Separator {
            return separator::partition(graph, options);
        }
        let (mut level, limits) = promised(graph, options)?;
        let (labels, plan) = nested::solve_nested(&mut level, &limits, options, solve::solve)?;
        let parts = Parts::new(graph, &labels, options.k);
        let level_cuts = nested::level_cuts(graph, &labels, &options.hierarchy);
        let loads = Loads::new(&level, &limits, &labels);
        Ok(Partition { level_cuts, ..Partition::new(&loads, labels, parts, plan, options)? })
    })
}

/// The finest level and its limits, unless no partition can meet those.
fn promised<'a, G: Structure>(
    graph: &'a G,
    options: &PartitionOptions,
) -> Result<(Level<'a, G>, Limits)> {
    options.validate_for(graph)?;
    let mut level = Level::new(Cow::Borrowed(graph));
    level.fixed = options.fixed.clone().unwrap_or_default();
    let limits = promise::limits(&level, options)?;
    promise::check_possible(&level, &limits, options.connected)?;
    Ok((level, limits))
}

impl Partition {
    /// Fails unless the labels keep the promise.
    fn new(
        loads: &Loads<impl Structure>,
        labels: Vec<u32>,
        parts: Parts,
        plan: Trace,
        options: &PartitionOptions,
    ) -> Result<Self> {
        promise::check_kept(loads, options)?;
        let width = loads.limits.width();
        let by_part = || loads.weights.chunks(width);
        Ok(Self {
            k: options.k,
            cut: parts.cut,
            level_cuts: None,
            sizes: parts.sizes,
            part_weights: by_part().map(|weights| weights[0]).collect(),
            constraint_weights: (width > 1).then(|| by_part().map(Vec::from).collect()),
            imbalance: loads.imbalance(),
            communication_volume: parts.communication_volume,
            neighboring_parts: parts.neighboring_parts,
            disconnected_parts: parts.disconnected_parts,
            nets: None,
            moved: options.init.as_ref().map(|old| Moved::new(loads.level, old, &labels)),
            plan,
            labels,
        })
    }
}

impl Moved {
    fn new(level: &Level<impl Structure>, old: &[u32], new: &[u32]) -> Self {
        let moved = || (0..old.len()).filter(|&v| old[v] != NONE && old[v] != new[v]);
        let weight = moved().fold(0.0, |sum, v| sum + level.weight(v)[0]);
        let fraction = weight / level.totals[0].max(f64::MIN_POSITIVE);
        Self { vertices: moved().count(), weight, fraction }
    }
}
