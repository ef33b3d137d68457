//! Clusters for irregular graphs, by label propagation under a size limit.
//!
//! Reference: Meyerhenke, Sanders and Schulz, *Partitioning complex networks via
//! size-constrained clustering* (2014).

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::Rules;
use crate::graph::{Groups, Ties};
use crate::parallel::Share;
use crate::{NONE, random};

/// Clusters no larger than `cap`, and their number. With `siblings`, vertices that are left
/// alone also merge with others that wanted the same cluster, as the leaves of a star do.
pub fn propagate(
    rules: &Rules,
    cap: f32,
    rounds: usize,
    siblings: bool,
    seed: u64,
) -> (Vec<u32>, usize) {
    let (graph, n) = (rules.graph, rules.graph.vertex_count());
    // Low degrees go first, so that hubs choose among clusters that have already formed.
    let classes: Vec<u32> = (0..n)
        .map(|v| {
            let class = (graph.neighbors(v).len() + 1).ilog2();
            4 * class + (random::hash(seed, v as u64 / 4) % 4) as u32
        })
        .collect();
    let order: Vec<u32> = Groups::new(&classes, 4 * 33).iter().flatten().copied().collect();
    let mut clusters: Vec<u32> = (0..n as u32).collect();
    let mut sizes: Vec<f32> = (0..n).map(|v| rules.size(v)).collect();

    // The choices of one wave are made at once from the same state, then applied in order.
    let wave = if n + 2 * graph.edge_count() < 100_000 { 1 } else { (n / 128).clamp(64, 8192) };
    let spare = Mutex::new(Vec::new());
    let lock = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    let mut ties = Ties::new(n);
    let mut choices = vec![0; wave];
    for round in 0..rounds {
        let salt = random::hash(seed, round as u64) as u32 | 1;
        for vertices in order.chunks(wave) {
            let choose = |ties: &mut Ties, v: usize| {
                ties.gather(graph, &clusters, v);
                let (own, room, key) = (clusters[v], cap - rules.size(v), rules.key(v));
                let mut best = 0;
                for (cluster, tie) in ties.iter() {
                    let allowed = (cluster == own) | (sizes[cluster as usize] <= room);
                    let allowed = allowed & (rules.key(cluster as usize) == key);
                    // The last bits of the tie are random, to break ties.
                    let noise = (cluster ^ v as u32).wrapping_mul(salt) >> 24;
                    let rank = u64::from((tie as f32).to_bits() ^ noise) << 32 | u64::from(cluster);
                    best = best.max(if allowed { rank } else { 0 });
                }
                if best == 0 { own } else { best as u32 }
            };
            if let [v] = vertices {
                choices[0] = choose(&mut ties, *v as usize);
            } else {
                let piece = wave / 8;
                vertices.chunks(piece).zip(choices.chunks_mut(piece)).par_each(
                    |(vertices, choices)| {
                        let taken = lock().pop();
                        let mut ties = taken.unwrap_or_else(|| Ties::new(n));
                        for (&v, choice) in vertices.iter().zip(choices) {
                            *choice = choose(&mut ties, v as usize);
                        }
                        lock().push(ties);
                    },
                );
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
    if siblings {
        merge_siblings(rules, cap, &mut clusters, &mut sizes, &mut ties);
    }
    let (mut numbers, mut count) = (classes, 0);
    numbers.fill(NONE);
    for cluster in &mut clusters {
        let number = &mut numbers[*cluster as usize];
        if *number == NONE {
            (*number, count) = (count, count + 1);
        }
        *cluster = *number;
    }
    (clusters, count as usize)
}

fn merge_siblings(
    rules: &Rules,
    cap: f32,
    clusters: &mut [u32],
    sizes: &mut [f32],
    ties: &mut Ties,
) {
    let n = clusters.len();
    // By the cluster that they wanted; isolated vertices want none.
    let mut open = vec![NONE; n];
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
        if *host != NONE && sizes[*host as usize] + size <= cap && rules.key(*host as usize) == key
        {
            sizes[*host as usize] += size;
            clusters[v] = *host;
        } else {
            *host = own;
        }
    }
}
