//! Grouping vertices that a smooth vector cannot tell apart.

use crate::{Graph, NONE, parallel};

/// An edge is strong if it has this share of the heaviest weight at each of its ends.
const STRONG: f64 = 0.25;

/// Labels each vertex of a graph with its aggregate, and counts them. Every aggregate but that
/// of an isolated vertex has at least two members.
///
/// A vertex with free strong neighbours founds an aggregate with them. The others join across
/// their heaviest edge, so no weak vertex ever welds two strong groups together.
///
/// An aggregate is founded with at most `most` members. Only edges that `joins` accepts count, and vertices are visited in this `order`.
pub fn aggregate(
    graph: &Graph,
    most: usize,
    order: impl Iterator<Item = usize> + Clone,
    joins: impl Fn(usize, usize) -> bool,
) -> (Vec<u32>, usize) {
    let n = graph.vertex_count();
    let weighted = graph.csr().2.is_some();
    let floor = parallel::tabulate_by(if weighted { n } else { 0 }, 2 * graph.chunk(), |v| {
        (STRONG * graph.edges_of(v).fold(0.0, |most, (_, w)| if w > most { w } else { most }))
            .min(f64::MAX)
    });
    let mut labels = vec![NONE; n];
    let mut sizes: Vec<u32> = Vec::new();
    let mut free: Vec<(f64, u32)> = Vec::new();
    // Full aggregates are placed first, so that pairs only fill the gaps between them.
    for first_pass in [true, false] {
        for v in order.clone() {
            if labels[v] != NONE {
                continue;
            }
            free.clear();
            let mut strong = 0;
            let mut anchor = (0.0, NONE);
            graph.for_each_edge(v, |u, weight| {
                if u >= n || !joins(v, u) {
                    return;
                }
                let is_strong = !weighted || (weight >= floor[v] && weight >= floor[u]);
                strong += usize::from(is_strong);
                if is_strong && labels[u] == NONE {
                    free.push((weight, u as u32));
                }
                if !first_pass {
                    let size = sizes.get(labels[u] as usize).map_or(1, |&size| size);
                    let pull = weight * (1.0 + 1.0 / f64::from(size));
                    if pull > anchor.0 {
                        anchor = (pull, u as u32);
                    }
                }
            });
            if first_pass && free.len() < strong.clamp(1, most / 2) {
                continue;
            }
            if free.len() >= most {
                if weighted {
                    free.select_nth_unstable_by(most - 2, |a, b| b.0.total_cmp(&a.0));
                }
                free.truncate(most - 1);
            }
            if free.is_empty() && anchor.1 != NONE {
                if let Some(size) = sizes.get_mut(labels[anchor.1 as usize] as usize) {
                    *size += 1;
                    labels[v] = labels[anchor.1 as usize];
                    continue;
                }
                free.push(anchor);
            }
            labels[v] = sizes.len() as u32;
            free.iter().for_each(|&(_, u)| labels[u as usize] = labels[v]);
            sizes.push(1 + free.len() as u32);
        }
    }
    // Numbering by first member keeps the coarse graph in the fine one's memory order.
    crate::measure::number_by_first(&mut labels, sizes.len());
    (labels, sizes.len())
}
