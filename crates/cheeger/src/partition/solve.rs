//! From the options to the steps that serve them.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use super::connect::connect;
use super::hypergraph::lower_volume_as_nets;
use super::tuning::{ATTEMPTS, TUNING};
use super::{Effort, Method, Objective, PartitionOptions};
use crate::multilevel::Watch;
use crate::multilevel::balanced::{
    Fiedler, Level, Limits, Loads, Model, Structure, best_of, cycle, evolve, feed, spectral,
    spread, until_agreed,
};
use crate::multilevel::cut::{self, Cooling, Plan, anneal, improve_exactly, lower_volume, slices};
use crate::{Graph, Monitor, NONE, Result, Trace, eigen, parallel, random};

/// The best labels that the options' effort finds. They may be out of balance.
pub fn solve(
    level: &mut Level,
    limits: &Limits,
    options: &PartitionOptions,
) -> Result<(Vec<u32>, Trace)> {
    let (monitor, seed) = (&options.monitor, options.seed);
    monitor.report("partition", 0.0)?;
    if options.k == 1 {
        return Ok((vec![0; level.len()], Trace::default()));
    }
    if !level.graph.team().is_alone() {
        return super::ranks::solve(level, limits, options);
    }
    let watch = watch(options);
    rescale(level);
    let start = options.init.as_ref().map(|old| settle(level, limits, old, options));
    let (level, start) = (&*level, start.as_deref());
    let plan = Plan::new(&level.graph, options.k, options.effort, watch);

    let may_slice =
        options.method == Method::Multilevel && level.fixed.is_empty() && start.is_none();
    let (labels, sliced) = parallel::join(
        || search(level, limits, &plan, start, options),
        || may_slice.then(|| slices(level, limits, false)).flatten(),
    );
    let mut labels = labels?;
    let overload = |labels: &[u32]| Loads::new(level, limits, labels).overload();
    // Unit weights always fit. Others may do so only if floors are left for later.
    if (level.graph.vertex_weights().is_some() || !level.fixed.is_empty())
        && overload(&labels) > 0.0
    {
        let other = search(level, &limits.without_floors(), &plan, start, options)?;
        labels = if overload(&other) < overload(&labels) { other } else { labels };
    }
    if feed(&mut Loads::new(level, limits, &labels), &mut labels) {
        let refined = plan.refine(level, limits, labels.clone().into(), true, seed)?.labels;
        labels = better(level, limits, labels, refined);
    }
    if options.method == Method::Multilevel {
        if let Some(sliced) = sliced
            && level.cost(&sliced) < ATTEMPTS.promising_slices * level.cost(&labels)
        {
            let sliced = plan.refine(level, limits, sliced.into(), true, seed)?.labels;
            if level.cost(&sliced) < level.cost(&labels) {
                let cycled = cycle(level, limits, &plan, &[&sliced], seed)?;
                labels = better(level, limits, labels, better(level, limits, sliced, cycled));
            }
        }
        for round in 0..plan.further_cycles {
            let next = cycle(level, limits, &plan, &[&labels], random::hash(!seed, round))?;
            labels = better(level, limits, labels, next);
        }
        labels = improve_exactly(level, limits, labels);
    }
    if options.connected {
        labels = connect(level, limits, &plan, labels, seed)?;
    }
    if options.objective == Objective::Volume
        && Loads::new(level, limits, &labels).overload() == 0.0
    {
        lower_volume(level, limits, &mut labels, options.connected, plan.rounds, monitor)?;
        // The cycle on nets takes as long again as all else, or longer. That saves some 6% on
        // networks and roads, but only 1% on meshes.
        let pays =
            plan.profile.irregular || plan.profile.thin || level.work() < ATTEMPTS.quick_work;
        let effort = match options.effort {
            Effort::Best => Some(Effort::Best),
            Effort::Default if pays => Some(Effort::Fast),
            _ => None,
        };
        if let Some(effort) = effort.filter(|_| !options.connected) {
            labels = lower_volume_as_nets(level, limits, labels, effort, &plan.watch, seed)?;
        }
    }
    monitor.report("partition", 1.0)?;
    Ok((labels, plan.watch.trace(&plan).tuned(&[cut::tuning::TUNING, TUNING])))
}

/// The cycles of the options' method and effort.
fn search(
    level: &Level,
    limits: &Limits,
    plan: &Plan,
    start: Option<&[u32]>,
    options: &PartitionOptions,
) -> Result<Vec<u32>> {
    let seed = options.seed;
    match (options.method, options.effort) {
        (Method::Spectral, _) => {
            let fiedler: Fiedler<Graph> =
                |level, seed, monitor| fiedler(&level.graph, level, seed, monitor);
            spectral(level, limits, [plan, &plan.for_halves()], fiedler, seed)
        }
        (Method::Multilevel, Effort::Best) => {
            let evolved = evolve(level, limits, plan, start, seed)?;
            if level.work() > ATTEMPTS.annealed_work || start.is_some() || plan.watch.is_late() {
                return Ok(evolved);
            }
            let sweeps = (6 * level.len()).min(ATTEMPTS.swept_work / level.work());
            let annealed = best_of(level, limits, ATTEMPTS.annealings, |run| {
                let (seed, monitor) = (random::hash(!seed, run), &plan.watch.monitor);
                let melted =
                    anneal(level, limits, evolved.clone(), (Cooling::SLOW, sweeps), monitor, seed)?;
                let set = plan.refine(level, limits, melted.into(), true, seed)?.labels;
                cycle(level, limits, plan, &[&set], seed)
            })?;
            Ok(better(level, limits, evolved, annealed))
        }
        (Method::Multilevel, _) => {
            let most = options.attempts.unwrap_or((ATTEMPTS.least_work / level.work()).min(8));
            until_agreed(level, limits, most, |attempt| {
                cycle(level, limits, plan, start.as_slice(), random::hash(seed, attempt))
            })
        }
    }
}

/// The less overloaded, then the less starved, then the cheaper; of equals, the first.
pub fn better(level: &Level, limits: &Limits, first: Vec<u32>, second: Vec<u32>) -> Vec<u32> {
    let rank = |labels: &[u32]| {
        let loads = Loads::new(level, limits, labels);
        (loads.overload(), loads.shortfall(), level.cost(labels))
    };
    if rank(&second) < rank(&first) { second } else { first }
}

/// The Fiedler vector of a graph whose first vertices are those of `level`.
pub fn fiedler(
    graph: &Graph,
    level: &Level<impl Structure>,
    seed: u64,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let n = level.len();
    // The eigenproblem needs positive masses, and vertex weights may be 0.
    let mass = |v: usize| if v < n { level.share(v) * n as f64 } else { 0.0 }.max(0.01);
    eigen::fiedler_vector(
        graph,
        &parallel::tabulate(graph.vertex_count(), mass),
        seed,
        &monitor.silent(),
    )
}

/// The watch of a job that begins now.
pub fn watch(options: &PartitionOptions) -> Watch {
    let deadline = options
        .time_limit
        .and_then(|seconds| Instant::now().checked_add(Duration::try_from_secs_f64(seconds).ok()?));
    Watch::new(&options.monitor, deadline)
}

/// Brings edge weights of extreme size near 1, since gains are ranked in single precision.
fn rescale(level: &mut Level) {
    if let (offsets, neighbors, Some(weights)) = level.graph.csr()
        && !(1e-9..1e9).contains(&level.edge_weight)
    {
        let unit = level.edge_weight.max(f64::MIN_POSITIVE);
        let weights = weights.iter().map(|weight| (weight / unit).clamp(1e-30, 1e30)).collect();
        let mut graph = Graph::from_rows(offsets.to_vec(), neighbors.to_vec(), Some(weights));
        if let Some(weights) = level.graph.vertex_weights() {
            let Ok(weighted) = graph.with_vertex_weights(weights.to_vec(), level.totals.len())
            else {
                return;
            };
            graph = weighted;
        }
        (level.graph, level.edge_weight) = (Cow::Owned(graph), 1.0);
    }
}

/// Prices each move away from the old partition, and returns that partition made whole: pins
/// obeyed, and new vertices in a part nearby.
pub fn settle(
    level: &mut Level<impl Structure>,
    limits: &Limits,
    old: &[u32],
    options: &PartitionOptions,
) -> Vec<u32> {
    let price = options.migration_cost.min(1e12) * level.edge_weight * level.len() as f64;
    level.homes = old.iter().enumerate().map(|(v, &home)| (home, price * level.share(v))).collect();
    let pinned = |(v, &home): (usize, &u32)| if level.pin(v) == NONE { home } else { level.pin(v) };
    spread(level, limits, old.iter().enumerate().map(pinned).collect(), options.seed)
}
