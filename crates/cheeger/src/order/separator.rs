//! One separator, for callers that dissect on their own.

use super::OrderOptions;
use super::tuning::SEPARATOR_SEARCH;
use crate::error::ensure;
use crate::graph::profile::Profile;
use crate::multilevel::Watch;
use crate::multilevel::balanced::Effort;
use crate::multilevel::separator::{
    Goal, Plan, SEPARATOR, refine, separate, side_weights, total_weight,
};
use crate::{Graph, Result};

/// Two sides, 0 and 1, with no edge between them, and the separator, 2. No side weighs more than
/// `1 + imbalance` times half of the graph, and within that the separator's weight is traded
/// against balance, as suits a dissection. A side may be empty, as in a complete graph.
///
/// For the lightest separator within the limits, use [`partition`](crate::partition::partition).
pub fn separator(graph: &Graph, imbalance: f64, options: &OrderOptions) -> Result<Vec<u32>> {
    check(graph, imbalance)?;
    let n = graph.vertex_count();
    if n == 0 {
        return Ok(Vec::new());
    }
    let limit = (1.0 + imbalance) * total_weight(graph) / 2.0;
    let mut plan =
        Plan::ladder(options.effort)[SEPARATOR_SEARCH.sizes.partition_point(|&size| size <= n)];
    // The caller orders the leaves, so all gain must come from the separators.
    if n >= SEPARATOR_SEARCH.tiny && options.effort != Effort::Fast {
        (plan.patience, plan.band_rounds) = (plan.patience.max(60), plan.band_rounds.max(1));
        if !Profile::new(graph).irregular {
            plan.members = 3;
        }
    }
    let watch = Watch::new(&options.monitor, None).inner();
    separate(graph, &Goal { limits: [limit; 2], sparsest: true }, &plan, &watch, options.seed)
}

/// Makes a separator lighter by local moves. No side grows past `growth` times the heavier one.
/// A vertex leaves the separator only for the side that `only` names, unless that is empty or
/// has [`NONE`](crate::NONE).
pub fn refine_separator(
    graph: &Graph,
    labels: Vec<u32>,
    only: Vec<u32>,
    growth: f64,
) -> Result<Vec<u32>> {
    check(graph, growth)?;
    ensure!(
        labels.len() == graph.vertex_count()
            && labels.iter().all(|&label| label <= SEPARATOR)
            && graph.edges().all(|(u, v, _)| labels[u] + labels[v] != 1),
        Input,
        "the labels are no separator; give each vertex 0, 1 or 2, with no edge from a 0 to a 1"
    );
    let [first, second, _] = side_weights(graph, &labels);
    let limit = growth.max(1.0) * first.max(second);
    Ok(refine(graph, labels, only, &Goal { limits: [limit; 2], sparsest: false }))
}

fn check(graph: &Graph, tolerance: f64) -> Result<()> {
    ensure!(
        tolerance.is_finite() && tolerance >= 0.0,
        Option,
        "the tolerance is {tolerance}; give a number of 0 or more"
    );
    ensure!(
        graph.halo().is_none() && graph.constraints() == 1 && total_weight(graph) < 1e150,
        Input,
        "a separator needs the whole graph on one machine, with one moderate weight for each vertex"
    );
    Ok(())
}
