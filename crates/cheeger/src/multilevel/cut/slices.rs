//! Slices across a long, thin graph or a ring.
//!
//! Halving must place its first cuts blind to the later ones, and a part that ends up in two
//! stretches cannot be mended by moves. Here every part is one stretch from the start.

use std::collections::BinaryHeap;

use crate::multilevel::balanced::{Level, Limits};
use crate::{Graph, NONE};

/// Parts that follow each other along the graph, if it is connected and narrow for their number.
/// They follow its layers and, if asked, also its dense `blocks`; the smaller cut counts.
pub fn slices(level: &Level, limits: &Limits, blocks: bool) -> Option<Vec<u32>> {
    let (graph, n, k) = (&*level.graph, level.len(), limits.parts());
    let degree = (level.work() - n) / n;
    // A search from the middle has two fronts. A wider graph is better cut lengthwise too.
    let widest = (8 * n / k.max(16)).isqrt().max(6 * degree).min(12 * n / k);
    let search = |roots: &[u32], last: &[u32]| layers(graph, roots, last, widest);
    let end = *search(&[0], &[])?.0.last()?;
    let (mut order, depths) = search(&[end], &[])?;

    // Halfway round a ring, two layers fall apart. One arm is then opened between them.
    let half = depths[order[n - 1] as usize] / 2;
    let is_halfway = |v: usize| depths[v] == half || depths[v] == half + 1;
    let arms = graph.components_where(|u, v| is_halfway(u) && is_halfway(v)).labels;
    let arm = arms[order[order.partition_point(|&v| depths[v as usize] < half)] as usize];
    if (0..n).any(|v| is_halfway(v) && arms[v] != arm) {
        let on_arm = (0..n as u32).filter(|&v| arms[v as usize] == arm);
        let (behind, ahead): (Vec<u32>, Vec<u32>) =
            on_arm.partition(|&v| depths[v as usize] == half);
        order = search(&ahead, &behind).map_or(order, |opened| opened.0);
    }
    let by_blocks = blocks.then(|| crawl(graph, order[0], (n / k).max(1)));
    let all = [order].into_iter().chain(by_blocks).map(|order| divide(level, limits, order));
    all.min_by(|a, b| level.cost(a).total_cmp(&level.cost(b)))
}

/// Fills the parts in turn with the vertices in this order.
fn divide(level: &Level, limits: &Limits, order: Vec<u32>) -> Vec<u32> {
    let (n, k) = (level.len(), limits.parts());
    let target = |part: usize| level.share_of(&limits.targets[limits.of(part as u32)]);
    let (mut labels, mut part, mut lacking) = (vec![0; n], 0, target(0));
    for v in order.into_iter().map(|v| v as usize) {
        if part + 1 < k && lacking < 0.5 * level.share(v) {
            part += 1;
            lacking += target(part);
        }
        labels[v] = part as u32;
        lacking -= level.share(v);
    }
    labels
}

/// An order of a connected graph that always goes on to the vertex most tied to those before.
/// Ties fade by a factor e in so many steps as `memory`, so it finishes a dense block before it
/// leaves, and keeps its direction round a ring.
fn crawl(graph: &Graph, start: u32, memory: usize) -> Vec<u32> {
    // Each tie as of a step, until its vertex is taken.
    let mut ties = vec![Some((0.0, 0.0)); graph.vertex_count()];
    let (mut order, mut front) = (Vec::new(), BinaryHeap::from([(0, start)]));
    while let Some((_, v)) = front.pop() {
        if ties[v as usize].take().is_none() {
            continue;
        }
        order.push(v);
        let now = order.len() as f64 / memory as f64;
        for (u, weight) in graph.edges_of(v as usize) {
            let Some((tie, then)) = &mut ties[u] else { continue };
            (*tie, *then) = (*tie * f64::exp(*then - now) + weight, now);
            let rank = (*tie
                / graph
                    .vertex_weights()
                    .map_or(1.0, |all| all[u * graph.constraints()].max(1e-30)))
            .ln();
            front.push((((rank + now) * 1e6) as i64, u as u32));
        }
    }
    order
}

/// All vertices by their distance from `roots`, with `last` at the end, and those distances.
/// `None` if some are out of reach, or a layer is wider than `widest`.
fn layers(
    graph: &Graph,
    roots: &[u32],
    last: &[u32],
    widest: usize,
) -> Option<(Vec<u32>, Vec<u32>)> {
    let (mut order, mut depths) = (roots.to_vec(), vec![NONE; graph.vertex_count()]);
    roots.iter().for_each(|&v| depths[v as usize] = 1);
    last.iter().for_each(|&v| depths[v as usize] = 0);
    let mut next = 0;
    while let Some(&v) = order.get(next) {
        for &u in graph.neighbors(v as usize) {
            if depths[u as usize] == NONE {
                depths[u as usize] = depths[v as usize] + 1;
                order.push(u);
            }
        }
        next += 1;
        if order.len() - next > widest {
            return None;
        }
    }
    order.extend(last);
    (order.len() == depths.len()).then_some((order, depths))
}
