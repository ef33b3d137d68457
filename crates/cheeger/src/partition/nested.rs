//! Parts within parts, as for the nodes of a machine and then their cores.

use std::borrow::Cow;

use super::PartitionOptions;
use super::tuning::ATTEMPTS;
use crate::graph::Groups;
use crate::multilevel::balanced::{Level, Limits, Loads, Structure, feed, fill_empty, pack};
use crate::parallel::Share;
use crate::{NONE, Result, Trace, random};

/// Finds parts that are not nested.
pub type Solver<G> = fn(&mut Level<G>, &Limits, &PartitionOptions) -> Result<(Vec<u32>, Trace)>;

/// Splits the level into groups, and each group into parts with consecutive numbers. The plan is
/// that of the outermost split.
pub fn solve_nested<G: Structure>(
    level: &mut Level<G>,
    limits: &Limits,
    options: &PartitionOptions,
    solve: Solver<G>,
) -> Result<(Vec<u32>, Trace)> {
    let [groups, _, ..] = options.hierarchy[..] else { return solve(level, limits, options) };
    let each = (options.k / groups) as u32;
    let parts = |group: usize| group as u32 * each..(group as u32 + 1) * each;
    let group_of = |&part: &u32| if part == NONE { NONE } else { part / each };
    let outer = PartitionOptions {
        k: groups,
        init: options.init.as_ref().map(|old| old.iter().map(group_of).collect()),
        time_limit: options.time_limit.map(|seconds| seconds / 2.0),
        ..options.clone()
    };
    let mut whole = Level::new(Cow::Borrowed(&*level.graph));
    whole.fixed = level.fixed.iter().map(group_of).collect();
    let merged = limits
        .merged(level, 0..options.k as u32, (0..groups).map(parts), |_| 1.0 / ATTEMPTS.outer_slack);
    let (mut labels, plan) = solve(&mut whole, &merged, &outer)?;

    let members = Groups::new(&labels, groups);
    let template = PartitionOptions { fixed: None, init: None, ..outer };
    let split = |group: usize| -> Result<Vec<u32>> {
        let (vertices, parts) = (members.members(group), parts(group));
        let within = |labels: &[u32]| -> Vec<u32> {
            let own = vertices.iter().filter_map(|&v| labels.get(v as usize));
            own.map(|part| if parts.contains(part) { part - parts.start } else { NONE }).collect()
        };
        let fixed = within(&level.fixed);
        if vertices.len() < each as usize {
            let pin = |at: usize| fixed.get(at).copied().filter(|&pin| pin != NONE);
            return Ok((0..vertices.len()).map(|at| pin(at).unwrap_or(at as u32)).collect());
        }
        let mut inner = Level { fixed, ..Level::new(Cow::Owned(level.graph.subgraph(vertices)?)) };
        let options = PartitionOptions {
            k: each as usize,
            hierarchy: options.hierarchy[1..].to_vec(),
            init: options.init.as_deref().map(within),
            time_limit: template.time_limit.map(|seconds| seconds / groups as f64),
            seed: random::hash(options.seed, group as u64),
            monitor: options.monitor.silent(),
            ..template.clone()
        };
        let limits =
            limits.merged(&inner, parts.clone(), parts.map(|part| part..part + 1), |_| 1.0);
        Ok(solve_nested(&mut inner, &limits, &options, solve)?.0)
    };
    for (group, inner) in (0..groups).par_try(split)?.into_iter().enumerate() {
        for (&v, part) in members.members(group).iter().zip(inner) {
            labels[v as usize] = parts(group).start + part;
        }
    }
    // Coarse weights that fit a group need not fit its parts.
    let mut loads = Loads::new(level, limits, &labels);
    if !options.connected {
        if loads.overload() > 0.0 {
            fill_empty(&mut loads, &mut labels);
            pack(&mut loads, &mut labels, &options.monitor, options.seed)?;
        }
        feed(&mut loads, &mut labels);
    }
    Ok((labels, plan))
}

/// What is cut between the groups of each level, from the outermost to the parts themselves.
pub fn level_cuts(graph: &impl Structure, labels: &[u32], hierarchy: &[usize]) -> Option<Vec<f64>> {
    let cut = |depth: usize| {
        let each = hierarchy[depth + 1..].iter().product::<usize>() as u32;
        graph.cost(&labels.iter().map(|part| part / each).collect::<Vec<_>>())
    };
    (hierarchy.len() > 1).then(|| (0..hierarchy.len()).map(cut).collect())
}
