//! Balanced partitions of a hypergraph.

use std::borrow::Cow;

use super::connect::connect;
use super::nested::{level_cuts, solve_nested};
use super::solve::{fiedler, settle, watch};
use super::tuning::{ATTEMPTS, TUNING};
use super::{Effort, Method, Objective, Partition, PartitionOptions, promised};
use crate::graph::{Entries, Listing, MAX_PINS, Rules};
use crate::measure::Parts;
use crate::multilevel::balanced::{
    Fiedler, Level, Limits, Loads, Solution, Structure, cycle, evolve, feed, spectral, until_agreed,
};
use crate::multilevel::nets::{self, Metric, Nets, Plan, improve_exactly};
use crate::multilevel::{Watch, cut};
use crate::{Hypergraph, Result, Trace, parallel, random};

const FIEDLER: Fiedler<Nets> =
    |level, seed, monitor| fiedler(&level.graph.expansion()?, level, seed, monitor);

/// Splits the cells into `options.k` parts, none empty and none over its limit. It makes the
/// weight of the nets cut small or, for [`Objective::Volume`], their connectivity.
///
/// ```
/// use cheeger::Hypergraph;
/// use cheeger::partition::{PartitionOptions, partition_hypergraph};
///
/// let circuit = Hypergraph::new(6, [[0, 1, 2], [1, 2, 3], [3, 4, 5]])?;
/// let parts = partition_hypergraph(&circuit, &PartitionOptions { k: 2, ..Default::default() })?;
/// assert_eq!((parts.cut, parts.sizes), (1.0, vec![3, 3]));
/// # Ok::<(), cheeger::Error>(())
/// ```
///
/// # Errors
///
/// As for [`partition`](super::partition).
pub fn partition_hypergraph(
    hypergraph: &Hypergraph,
    options: &PartitionOptions,
) -> Result<Partition> {
    let options = &*options.resolved();
    parallel::enter(|| {
        options.monitor.report("partition", 0.0)?;
        let metric = match options.objective {
            Objective::Cut => Metric::Cut,
            Objective::Volume => Metric::Connectivity,
            Objective::Separator => {
                let remedy = "a separator needs a graph; cut nets by the objective cut or volume";
                return Err(crate::Error::Option(remedy.into()));
            }
        };
        let nets = Nets::new(hypergraph, metric);
        let (mut level, limits) = promised(&nets, options)?;
        let (labels, trace) = solve_nested(&mut level, &limits, options, solve)?;
        options.monitor.report("partition", 1.0)?;
        let cut = hypergraph.measure(&labels)?;
        let parts = Parts::of_nets(hypergraph, &cut, &labels, options.k);
        let loads = Loads::new(&level, &limits, &labels);
        let level_cuts = level_cuts(&nets, &labels, &options.hierarchy);
        Ok(Partition {
            nets: Some(cut),
            level_cuts,
            ..Partition::new(&loads, labels, parts, trace, options)?
        })
    })
}

/// The best labels that the options' effort finds. They may be out of balance.
fn solve(
    level: &mut Level<Nets>,
    limits: &Limits,
    options: &PartitionOptions,
) -> Result<(Vec<u32>, Trace)> {
    let plan = &Plan::new(options.k, options.effort, FIEDLER, watch(options));
    if options.k == 1 {
        return Ok((vec![0; level.len()], plan.watch.trace(plan)));
    }
    let start = options.init.as_ref().map(|old| settle(level, limits, old, options));
    let (level, start, seed) = (&*level, start.as_deref(), options.seed);
    let labels = match (options.method, options.effort) {
        (Method::Spectral, _) => {
            spectral(level, limits, [plan, &plan.for_halves()], FIEDLER, seed)?
        }
        (Method::Multilevel, Effort::Best) => evolve(level, limits, plan, start, seed)?,
        (Method::Multilevel, _) => {
            until_agreed(level, limits, (ATTEMPTS.least_work / level.work()).min(8), |attempt| {
                cycle(level, limits, plan, start.as_slice(), random::hash(seed, attempt))
            })?
        }
    };
    let mut labels = match options.method {
        Method::Multilevel => improve_exactly(level, limits, labels),
        Method::Spectral => labels,
    };
    if level.len() > ATTEMPTS.few_cells || options.two_sided {
        feed(&mut Loads::new(level, limits, &labels), &mut labels);
    }
    if options.connected {
        labels = connect_cells(level, limits, labels, options)?;
    }
    Ok((labels, plan.watch.trace(plan).tuned(&[nets::tuning::TUNING, TUNING])))
}

/// A graph's communication volume is the connectivity of one net for each vertex and its
/// neighbours. Returns what a cycle on those makes of `labels`, if that has less volume.
pub fn lower_volume_as_nets(
    level: &Level,
    limits: &Limits,
    labels: Vec<u32>,
    effort: Effort,
    watch: &Watch,
    seed: u64,
) -> Result<Vec<u32>> {
    let (graph, n) = (&*level.graph, level.len());
    if level.work() > MAX_PINS {
        return Ok(labels);
    }
    let mut hypergraph =
        Hypergraph::new(n, (0..n).map(|v| [graph.neighbors(v), &[v as u32]].concat()))?;
    if let Some(weights) = graph.vertex_weights() {
        hypergraph = hypergraph.with_cell_weights(weights.to_vec(), graph.constraints())?;
    }
    let homes = level.homes.iter().map(|&(home, price)| (home, price / level.edge_weight));
    let nets = Level::new(Cow::Owned(Nets::new(&hypergraph, Metric::Connectivity)));
    let nets = Level { fixed: level.fixed.clone(), homes: homes.collect(), ..nets };
    drop(hypergraph);
    let plan = Plan::new(limits.parts(), effort, FIEDLER, watch.inner());
    let mut lower = cycle(&nets, limits, &plan, &[&labels], seed)?;
    feed(&mut Loads::new(&nets, limits, &lower), &mut lower);
    let [old, new] = [labels, lower].map(|labels| Solution::new(&nets, limits, labels));
    Ok(std::cmp::min_by(old, new, Solution::compare).labels)
}

/// Makes every part connected through its nets. The search is that for graphs, on the edges
/// between cells that share a net, of which a large net gives only some.
fn connect_cells(
    level: &Level<Nets>,
    limits: &Limits,
    labels: Vec<u32>,
    options: &PartitionOptions,
) -> Result<Vec<u32>> {
    let (nets, n, k) = (&*level.graph, level.len(), limits.parts());
    let pieces = nets.pins.components(n, k, |cell| labels[cell as usize]);
    if pieces.count() == k && Loads::new(level, limits, &labels).overload() == 0.0 {
        return Ok(labels);
    }
    let mut entries = Entries::default();
    for (pins, weight) in nets.pins.rows().zip(&nets.weights) {
        // Sorted by part, the pins that a part has on this net stay joined.
        let (mut pins, share) = (pins.to_vec(), weight / (pins.len() - 1) as f64);
        pins.sort_by_key(|&pin| labels[pin as usize]);
        for (at, &u) in pins.iter().enumerate() {
            pins[at + 1..].iter().take(8).for_each(|&v| entries.push(u, v, share));
        }
    }
    let mut graph = Rules::default().read(n, &[entries], Listing::Summed, true)?.0;
    if let Some(weights) = nets.vertex_weights() {
        graph = graph.with_vertex_weights(weights.to_vec(), nets.constraints())?;
    }
    let (fixed, homes) = (level.fixed.clone(), level.homes.clone());
    let level = Level { fixed, homes, ..Level::new(Cow::Owned(graph)) };
    let plan = cut::Plan::new(&level.graph, k, options.effort, Watch::new(&options.monitor, None));
    connect(&level, limits, &plan, labels, options.seed)
}
