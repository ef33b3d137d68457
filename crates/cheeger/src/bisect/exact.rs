//! The best of all cuts, where that can be had.

use crate::{Graph, NONE};

/// A graph of up to this many vertices gets the best of all cuts.
const MOST_ENUMERATED: usize = 20;

/// The sides with the least ratio of all, if the connected graph is tiny or a tree.
pub fn least_ratio(graph: &Graph, masses: &[f64]) -> Option<Vec<u32>> {
    match graph.vertex_count() {
        _ if !graph.team().is_alone() => None,
        ..=MOST_ENUMERATED => Some(by_branch_and_bound(graph, masses)),
        n if graph.edge_count() + 1 == n => Some(of_tree(graph, masses)),
        _ => None,
    }
}

/// Some best cut leaves both sides connected, so in a tree it is a single edge.
fn of_tree(graph: &Graph, masses: &[f64]) -> Vec<u32> {
    let (mut order, mut next) = (vec![(0, NONE, 0.0)], 0);
    while let Some(&(v, parent, _)) = order.get(next) {
        let children = graph.edges_of(v as usize).filter(|edge| edge.0 as u32 != parent);
        order.extend(children.map(|(child, weight)| (child as u32, v, weight)));
        next += 1;
    }
    let (mut below, total) = (masses.to_vec(), masses.iter().sum::<f64>());
    let mut best = (f64::INFINITY, 0);
    for &(v, parent, weight) in order[1..].iter().rev() {
        let mass = below[v as usize];
        below[parent as usize] += mass;
        let ratio = weight / mass.min(total - mass).max(0.0);
        best = if ratio < best.0 { (ratio, v) } else { best };
    }
    let mut sides = vec![0; masses.len()];
    for &(v, parent, _) in &order[1..] {
        sides[v as usize] = sides[parent as usize] | u32::from(v == best.1);
    }
    sides
}

fn by_branch_and_bound(graph: &Graph, masses: &[f64]) -> Vec<u32> {
    let (n, half) = (graph.vertex_count(), masses.iter().sum::<f64>() / 2.0);
    let mut best = (f64::INFINITY, 2);
    // The next vertex, a bit for the side of each before it, their cut and their masses.
    let mut stack = vec![(1, 0u32, 0.0, [masses[0], 0.0])];
    while let Some((v, sides, cut, held)) = stack.pop() {
        if v == n && cut / held[0].min(held[1]) < best.0 {
            best = (cut / held[0].min(held[1]), sides);
        }
        for side in (0..2).filter(|_| v < n && cut / half < best.0) {
            let across = graph.edges_of(v).filter(|&(u, _)| u < v && sides >> u & 1 != side);
            let mut held = held;
            held[side as usize] += masses[v];
            stack.push((
                v + 1,
                sides | side << v,
                across.fold(cut, |sum, edge| sum + edge.1),
                held,
            ));
        }
    }
    (0..n).map(|v| best.1 >> v & 1).collect()
}
