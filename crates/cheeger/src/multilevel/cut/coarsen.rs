//! One step down the hierarchy: which vertices merge.

use serde::Serialize;

use super::plan::Plan;
use crate::multilevel::balanced::Level;
use crate::multilevel::coarsen::{Rules, grow, propagate, propagate_on_ranks};
use crate::parallel;

/// A way to group vertices. Of those that a plan lists, the first that shrinks a level is used.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Coarsener {
    /// Small, compact clusters, for meshes and roads.
    Growth,
    /// Label propagation, for irregular graphs and whatever growth cannot shrink.
    Propagation,
}

/// The cluster of each vertex and the number of clusters, on the way to a graph of about
/// `goal` vertices. `None` if merging has come to an end, or if a rank's rows need more than
/// growth.
pub fn clusters(
    level: &Level,
    keys: &[u32],
    (goal, cap): (usize, f64),
    plan: &Plan,
    seed: u64,
) -> Option<(Vec<u32>, usize)> {
    let n = level.len();
    if 2 * n < 3 * goal {
        return None;
    }
    let rules = rules(level, keys, cap);
    plan.coarseners.iter().find_map(|coarsener| {
        let (found, percent) = match coarsener {
            Coarsener::Growth => {
                let is_plain = level.graph.csr().2.is_none();
                let members = if is_plain { plan.first_members } else { plan.members };
                (grow(&rules, members.min(n.div_ceil(goal)), seed), 75)
            }
            Coarsener::Propagation if !level.graph.team().is_alone() => return None,
            Coarsener::Propagation => {
                let cap = rules.cap.min(rules.mean * plan.growth);
                (propagate(&rules, cap, plan.propagation_rounds, !plan.connected, seed), 90)
            }
        };
        (100 * found.1 <= percent * n).then_some(found)
    })
}

/// The name of each vertex's cluster, where those must grow across ranks.
pub fn spanning_clusters(level: &Level, cap: f64, plan: &Plan, seed: u64) -> Vec<u64> {
    let rules = rules(level, &[], cap);
    propagate_on_ranks(
        &rules,
        rules.cap.min(rules.mean * plan.growth),
        plan.propagation_rounds,
        seed,
    )
}

fn rules<'a>(level: &'a Level, keys: &'a [u32], cap: f64) -> Rules<'a> {
    let mean = 1.0 / level.graph.total_vertices() as f32;
    // Weightless vertices get a little size, or they would merge without end.
    let sizes = level.graph.vertex_weights().map_or(Vec::new(), |_| {
        parallel::tabulate(level.len(), |v| (level.share(v) as f32).max(0.02 * mean))
    });
    Rules { graph: &level.graph, keys, cap: cap as f32, mean, sizes }
}
