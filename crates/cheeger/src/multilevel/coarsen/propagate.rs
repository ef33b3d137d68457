//! Clusters for irregular graphs, by label propagation under a size limit.
//!
//! Reference: Meyerhenke, Sanders and Schulz, *Partitioning complex networks via
//! size-constrained clustering* (2014).

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::Rules;
use crate::graph::{Groups, Names, Ties};
use crate::parallel::{self, Share};
use crate::{Graph, NONE, measure, random};

/// Clusters no larger than `cap`, and their number. With `siblings`, vertices that are left
/// alone also merge with others that wanted the same cluster, as the leaves of a star do.
pub fn propagate(
    rules: &Rules,
    cap: f32,
    rounds: usize,
    siblings: bool,
    seed: u64,
) -> (Vec<u32>, usize) {
    let (mut state, order) = (Propagation::new(rules, cap), by_degree(rules.graph, seed));
    (0..rounds).for_each(|round| state.sweep(&order, random::hash(seed, round as u64)));
    if siblings {
        state.merge_siblings();
    }
    let count = measure::number_by_first(&mut state.clusters, order.len()).len();
    (state.clusters, count)
}

/// The [name](Names) of each vertex's cluster, which may span ranks. They meet twice in a
/// round, and in between each may fill only a share of a cluster's room.
pub fn propagate_on_ranks(rules: &Rules, cap: f32, rounds: usize, seed: u64) -> Vec<u64> {
    let (mut state, order) = (Propagation::new(rules, cap), by_degree(rules.graph, seed));
    let mut names = Names::new(rules.graph);
    state.clusters.resize(rules.graph.extent(), NONE);
    // Few clusters are wanted by every rank at once, so the shares overlap.
    let share = (rules.graph.team().ranks() as f32).sqrt().recip();
    let mut meet = |state: &mut Propagation, share: f32| {
        let totals = names.meet(&mut state.clusters, |v| rules.size(v).into());
        state.sizes = totals.iter().map(|&total| cap - share * (cap - total as f32)).collect();
        state.ties.reserve(totals.len());
    };
    for round in 0..rounds {
        for half in <[_; 2]>::from(order.split_at(order.len() / 2)) {
            meet(&mut state, share);
            state.sweep(half, random::hash(seed, round as u64));
        }
    }
    meet(&mut state, 1.0);
    state.merge_siblings();
    names.of(&state.clusters)
}

/// Low degrees go first, so that hubs choose among clusters that have already formed.
fn by_degree(graph: &Graph, seed: u64) -> Vec<u32> {
    let class = |v: usize| {
        4 * (graph.neighbors(v).len() + 1).ilog2() + (random::hash(seed, v as u64 / 4) % 4) as u32
    };
    let classes = parallel::tabulate(graph.vertex_count(), class);
    Groups::new(&classes, 4 * 33).iter().flatten().copied().collect()
}

struct Propagation<'a> {
    rules: &'a Rules<'a>,
    cap: f32,
    clusters: Vec<u32>,
    sizes: Vec<f32>,
    ties: Ties,
    /// Those of other threads.
    spare: Mutex<Vec<Ties>>,
}

impl<'a> Propagation<'a> {
    fn new(rules: &'a Rules<'a>, cap: f32) -> Self {
        let n = rules.graph.vertex_count();
        let (clusters, sizes) = ((0..n as u32).collect(), (0..n).map(|v| rules.size(v)).collect());
        Self { rules, cap, clusters, sizes, ties: Ties::new(n), spare: Mutex::default() }
    }

    /// The choices of one wave are made at once from the same state, then applied in order.
    fn sweep(&mut self, order: &[u32], seed: u64) {
        let Self { rules, cap, clusters, sizes, ties, spare } = self;
        let (graph, n, cap, salt) =
            (rules.graph, rules.graph.vertex_count(), *cap, seed as u32 | 1);
        let wave = if n + 2 * graph.edge_count() < 100_000 { 1 } else { (n / 128).clamp(64, 8192) };
        let lock = || Mutex::lock(spare).unwrap_or_else(PoisonError::into_inner);
        let mut choices = vec![0; wave];
        for vertices in order.chunks(wave) {
            let (labels, held) = (&clusters[..], &sizes[..]);
            let choose = |ties: &mut Ties, v: usize| {
                ties.gather(graph, labels, v);
                let (own, room, key) = (labels[v], cap - rules.size(v), rules.key(v));
                let mut best = 0;
                for (cluster, tie) in ties.iter() {
                    let allowed = (cluster == own) | (held[cluster as usize] <= room);
                    let allowed = allowed & (rules.key(cluster as usize) == key);
                    // The last bits of the tie are random, to break ties.
                    let noise = (cluster ^ v as u32).wrapping_mul(salt) >> 24;
                    let rank = u64::from((tie as f32).to_bits() ^ noise) << 32 | u64::from(cluster);
                    best = best.max(if allowed { rank } else { 0 });
                }
                if best == 0 { own } else { best as u32 }
            };
            if let [v] = vertices {
                choices[0] = choose(ties, *v as usize);
            } else {
                let pieces = vertices.chunks(wave / 8).zip(choices.chunks_mut(wave / 8));
                pieces.par_each(|(vertices, choices)| {
                    let taken = lock().pop();
                    let mut ties = taken.unwrap_or_else(|| Ties::new(0));
                    ties.reserve(held.len());
                    graph.preload(vertices);
                    for (&v, choice) in vertices.iter().zip(choices) {
                        *choice = choose(&mut ties, v as usize);
                    }
                    lock().push(ties);
                });
            }
            for (&v, &to) in vertices.iter().zip(&choices) {
                let (size, from) = (rules.size(v as usize), clusters[v as usize]);
                let joint = sizes[to as usize] + size;
                // A cluster that its last vertex has left in this wave is no longer a neighbour.
                if to != from && joint <= cap && joint > size * 1.0001 {
                    sizes[from as usize] -= size;
                    (sizes[to as usize], clusters[v as usize]) = (joint, to);
                }
            }
        }
    }

    fn merge_siblings(&mut self) {
        let Self { rules, clusters, sizes, ties, .. } = self;
        let (n, cap) = (rules.graph.vertex_count(), self.cap);
        // By the cluster that they wanted; isolated vertices want none.
        let mut open = vec![NONE; sizes.len()];
        let mut isolated = HashMap::new();
        for v in 0..n {
            let (own, size, key) = (clusters[v], rules.size(v), rules.key(v));
            if sizes[own as usize] > size * 1.0001 || 2.0 * size > cap {
                continue;
            }
            ties.gather(rules.graph, clusters, v);
            let host = match ties.iter().max_by(|a, b| a.1.total_cmp(&b.1)) {
                // Siblings that are mostly tied elsewhere have little in common.
                Some((_, tie)) if tie < 0.3 * rules.graph.degree(v) => continue,
                Some((wanted, _)) => &mut open[wanted as usize],
                None => isolated.entry(key).or_insert(NONE),
            };
            if *host != NONE
                && sizes[*host as usize] + size <= cap
                && rules.key(*host as usize) == key
            {
                sizes[*host as usize] += size;
                clusters[v] = *host;
            } else {
                *host = own;
            }
        }
    }
}
