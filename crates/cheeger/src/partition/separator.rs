//! Two sides and the lightest vertex separator between them.

use super::solve::watch;
use super::{Effort, Method, Partition, PartitionOptions, promise};
use crate::error::ensure;
use crate::measure::Parts;
use crate::multilevel::balanced::Level;
use crate::multilevel::separator::{Goal, Plan, SEPARATOR, separate, side_weights};
use crate::{Graph, Result, random};

/// Labels the sides 0 and 1 and the separator 2. The limits are those of two parts of the whole
/// graph, so what the separator takes leaves the sides more room.
pub fn partition(graph: &Graph, options: &PartitionOptions) -> Result<Partition> {
    let conflicts = [
        ("a k other than 2", options.k != 2 || options.hierarchy.len() > 1),
        ("a two-sided imbalance", options.two_sided),
        ("fixed vertices", options.fixed.is_some()),
        ("an old partition", options.init.is_some()),
        ("connected parts", options.connected),
        ("the spectral method", options.method == Method::Spectral),
        ("several weights for each vertex", graph.constraints() > 1),
    ];
    for (what, is_asked) in conflicts {
        ensure!(!is_asked, Option, "a separator cannot have {what}; use the objective cut");
    }
    options.validate_for(graph)?;
    options.monitor.report("partition", 0.0)?;
    let level = Level::new(std::borrow::Cow::Borrowed(graph));
    let limits = promise::limits(&level, options)?;
    let goal = Goal { limits: [limits.limits[0], limits.limits[1]], sparsest: false };
    // Edge weights mean nothing to a separator, and would mislead the coarsening.
    let (offsets, neighbors, _) = graph.csr();
    let mut pattern = Graph::from_rows(offsets.to_vec(), neighbors.to_vec(), None);
    if let Some(weights) = graph.vertex_weights() {
        pattern = pattern.with_vertex_weights(weights.to_vec(), 1)?;
    }
    let [.., long] = Plan::ladder(options.effort);
    let (plan, watch) = match options.effort {
        Effort::Fast => (long, watch(options)),
        _ => (
            Plan { attempts: 2 * long.attempts, starts: 8, band_rounds: 4, ..long },
            watch(options),
        ),
    };
    let cost = |labels: &[u32]| goal.cost(side_weights(graph, labels));
    let mut labels = separate(&pattern, &goal, &plan, &watch, options.seed)?;
    for round in 0.. {
        if options.effort != Effort::Best || watch.deadline.is_none() || watch.is_late() {
            break;
        }
        let next = separate(&pattern, &goal, &plan, &watch, random::hash(options.seed, round))?;
        if cost(&next) < cost(&labels) {
            labels = next;
        }
    }
    if !(labels.contains(&0) && labels.contains(&1)) {
        labels = round_one_vertex(graph, &goal).unwrap_or(labels);
    }
    ensure!(
        labels.contains(&0) && labels.contains(&1) && cost(&labels).0 == 0.0,
        Infeasible,
        "found no separator that leaves a vertex on each side within an imbalance of {}; allow more imbalance, unless the graph is complete and has none",
        options.imbalance
    );
    options.monitor.report("partition", 1.0)?;
    let (weights, parts) = (side_weights(graph, &labels), Parts::new(graph, &labels, 3));
    let over = |side: usize| weights[side] / limits.targets[side].max(f64::MIN_POSITIVE) - 1.0;
    Ok(Partition {
        k: 2,
        cut: weights[2],
        sizes: parts.sizes,
        part_weights: weights.into(),
        constraint_weights: None,
        imbalance: over(0).max(over(1)).max(0.0),
        communication_volume: parts.communication_volume,
        neighboring_parts: parts.neighboring_parts,
        disconnected_parts: parts.disconnected_parts,
        level_cuts: None,
        nets: None,
        moved: None,
        plan: watch.trace(&plan),
        labels,
    })
}

/// For a graph so dense that the search emptied a side: the vertex of least degree on its own,
/// and across from it whatever fits of the vertices that it does not touch.
fn round_one_vertex(graph: &Graph, goal: &Goal) -> Option<Vec<u32>> {
    let (n, weight) = (graph.vertex_count(), |v| graph.vertex_weights().map_or(1.0, |w| w[v]));
    let fitting = (0..n).filter(|&v| weight(v) <= goal.limits[0]);
    let alone = fitting.min_by_key(|&v| graph.neighbors(v).len())?;
    let (mut labels, mut room) = (vec![1; n], goal.limits[1]);
    graph.neighbors(alone).iter().for_each(|&u| labels[u as usize] = SEPARATOR);
    labels[alone] = 0;
    for v in 0..n {
        match labels[v] {
            1 if weight(v) <= room => room -= weight(v),
            1 => labels[v] = SEPARATOR,
            _ => {}
        }
    }
    Some(labels)
}
