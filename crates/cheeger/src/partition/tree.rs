//! Connected parts from a random spanning forest.
//!
//! Cutting off the heaviest subtrees wherever a subtree outgrows the limit gives the fewest
//! pieces, so on a tree with equal limits this finds balanced, connected parts if there are any.
//! Reference: Kundu and Misra, *A linear tree partitioning algorithm* (1977).

use std::collections::BinaryHeap;

use crate::graph::Groups;
use crate::multilevel::balanced::{Level, Limits};
use crate::{NONE, random};

/// Labels whose parts are mostly subtrees. The forest prefers edges inside the parts of `guide`.
pub fn cut_tree(level: &Level, limits: &Limits, guide: Option<&Vec<u32>>, seed: u64) -> Vec<u32> {
    let (n, k) = (level.len(), limits.parts());
    let (order, mut parents) = spanning_forest(level, guide, seed);
    let limit = |part: usize| level.share_of(&limits.limits[limits.of(part as u32)]);
    let cap = (0..k).map(limit).fold(0.0, f64::max) * (1.0 + 1e-12);

    let children = Groups::new(&parents, n);
    let mut shares: Vec<f64> = (0..n).map(|v| level.share(v)).collect();
    for &v in order.iter().rev() {
        let mut below: Vec<usize> = children.members(v).iter().map(|&u| u as usize).collect();
        below.sort_by(|&a, &b| shares[a].total_cmp(&shares[b]));
        for u in below {
            if shares[v] + shares[u] <= cap {
                shares[v] += shares[u];
            } else {
                parents[u] = NONE;
            }
        }
    }
    // Too few pieces: cut off further subtrees, the nearest to half a part first.
    let mut inner: Vec<usize> = (0..n).filter(|&v| parents[v] != NONE).collect();
    let missing = k.saturating_sub(n - inner.len());
    inner.sort_by(|&a, &b| (shares[a] - cap / 2.0).abs().total_cmp(&(shares[b] - cap / 2.0).abs()));
    inner[..missing].iter().for_each(|&v| parents[v] = NONE);

    // The heaviest piece goes to the largest part. Pieces beyond the k-th are left for mending.
    let (mut roots, mut pins) = (vec![0; n], vec![NONE; n]);
    shares.fill(0.0);
    for &v in &order {
        roots[v] = if parents[v] == NONE { v } else { roots[parents[v] as usize] };
        shares[roots[v]] += level.share(v);
        pins[roots[v]] = pins[roots[v]].min(level.pin(v));
    }
    let mut pieces: Vec<usize> = (0..n).filter(|&v| parents[v] == NONE).collect();
    pieces.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
    let mut parts: Vec<usize> = (0..k).collect();
    let mut claimed = vec![false; k];
    pins.iter().filter(|&&pin| pin != NONE).for_each(|&pin| claimed[pin as usize] = true);
    parts.sort_by(|&a, &b| limit(b).total_cmp(&limit(a)));
    let mut unclaimed = parts.into_iter().filter(|&part| !claimed[part]);
    for root in pieces {
        if pins[root] == NONE {
            pins[root] = unclaimed.next().unwrap_or(0) as u32;
        }
    }
    roots.into_iter().map(|root| pins[root]).collect()
}

/// The vertices with every parent before its children, and the parents, by Prim's algorithm on
/// the weights times random factors.
fn spanning_forest(level: &Level, guide: Option<&Vec<u32>>, seed: u64) -> (Vec<usize>, Vec<u32>) {
    let (n, mut rng) = (level.len(), random::stream(seed, 0));
    let (mut order, mut parents, mut seen) = (Vec::with_capacity(n), vec![NONE; n], vec![false; n]);
    let mut heap = BinaryHeap::new();
    let first = rng.usize(..n);
    for root in (first..n).chain(0..first) {
        heap.push((true, 0, root as u32, NONE));
        while let Some((_, _, v, parent)) = heap.pop() {
            if std::mem::replace(&mut seen[v as usize], true) {
                continue;
            }
            parents[v as usize] = parent;
            order.push(v as usize);
            for (u, weight) in level.graph.edges_of(v as usize).filter(|&(u, _)| !seen[u]) {
                let inside = guide.is_some_and(|labels| labels[u] == labels[v as usize]);
                heap.push((inside, (weight as f32 * rng.f32()).to_bits(), u as u32, v));
            }
        }
    }
    (order, parents)
}
