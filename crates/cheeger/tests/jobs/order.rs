//! Orderings and separators, against elimination by hand and enumeration.

use std::collections::BTreeSet;

use cheeger::order::{Method, OrderOptions, Ordering, fill, order, refine_separator};
use cheeger::partition::{Effort, Objective, PartitionOptions, partition};
use cheeger::{Error, Graph};
use fastrand::Rng;

use crate::support::{assert_repeatable, complete, connected, cycle, for_seeds, union};

/// A grid with `unknowns` vertices at each node, which all touch those of the nodes next to it.
fn grid([x, y, z]: [u32; 3], unknowns: u32) -> Graph {
    let mut edges = Vec::new();
    for node in 0..x * y * z {
        let steps =
            [(1, node % x + 1 < x), (x, node / x % y + 1 < y), (x * y, node / x / y + 1 < z)];
        for (step, _) in steps.into_iter().filter(|step| step.1).chain([(0, true)]) {
            let pair =
                |at| (node * unknowns + at / unknowns, (node + step) * unknowns + at % unknowns);
            edges.extend((0..unknowns * unknowns).map(pair));
        }
    }
    Graph::from_edges((x * y * z * unknowns) as usize, edges).unwrap()
}

/// The nonzeros, flops and tree height, by eliminating one vertex after another.
fn eliminated(graph: &Graph, positions: &[u32]) -> (u64, f64, usize) {
    let mut columns = vec![BTreeSet::new(); positions.len()];
    for (u, v, _) in graph.edges() {
        columns[positions[u].min(positions[v]) as usize].insert(positions[u].max(positions[v]));
    }
    let (mut nonzeros, mut flops, mut heights) = (0, 0, vec![1; positions.len()]);
    for at in 0..positions.len() {
        let mut rows = std::mem::take(&mut columns[at]);
        let count = rows.len() as u64 + 1;
        (nonzeros, flops) = (nonzeros + count, flops + count * count);
        if let Some(parent) = rows.pop_first().map(|parent| parent as usize) {
            columns[parent].extend(rows);
            heights[parent] = heights[parent].max(heights[at] + 1);
        }
    }
    (nonzeros, flops as f64, heights.into_iter().max().unwrap_or(0))
}

/// Orders a graph, and checks the measures and the tree.
fn checked(graph: &Graph, effort: Effort) -> Ordering {
    let found = order(graph, &OrderOptions { effort, ..Default::default() }).unwrap();
    assert_eq!(fill(graph, &found.positions).unwrap(), found.fill);
    assert!(found.permutation.iter().zip(0..).all(|(&v, at)| found.positions[v as usize] == at));
    let (tree, n) = (&found.tree, graph.vertex_count());
    assert!(tree.windows(2).all(|pair| pair[0].end == pair[1].start && pair[0].parent.is_some()));
    assert_eq!((tree[0].start, tree[tree.len() - 1].end), (0, n));
    let node = |v: usize| tree.partition_point(|node| node.end <= found.positions[v] as usize);
    for (u, v, _) in graph.edges() {
        let (low, high) = (node(u).min(node(v)), node(u).max(node(v)));
        assert!(std::iter::successors(Some(low), |&at| tree[at].parent).any(|at| at == high));
    }
    found
}

fn random_graph(rng: &mut Rng, most: usize) -> Graph {
    let piece = |rng: &mut Rng| {
        let n = rng.usize(2..most);
        connected(n, rng.usize(..3 * n), 1.0, rng)
    };
    union(&(0..rng.usize(1..4)).map(|_| piece(rng)).collect::<Vec<_>>())
}

#[test]
fn fill_is_that_of_elimination() {
    for_seeds(40, |rng| {
        let graph = random_graph(rng, 40);
        let mut positions: Vec<u32> = (0..graph.vertex_count() as u32).collect();
        rng.shuffle(&mut positions);
        let found = fill(&graph, &positions).unwrap();
        let measures = (found.factor_nonzeros, found.factor_flops, found.tree_height);
        assert_eq!(measures, eliminated(&graph, &positions));
    });
    assert!(matches!(fill(&cycle(3), &[0, 2, 2]), Err(Error::Vertex { vertex: 2, .. })));
    assert!(matches!(fill(&cycle(3), &[0, 3, 1]), Err(Error::Vertex { vertex: 1, .. })));
}

#[test]
fn trees_cycles_and_cliques_have_their_least_fill() {
    let nonzeros = |graph: &Graph| checked(graph, Effort::Default).fill.factor_nonzeros;
    assert_eq!(nonzeros(&connected(3000, 0, 0.0, &mut Rng::with_seed(1))), 3000 + 2999);
    assert_eq!(nonzeros(&cycle(2000)), 2000 + 2000 + 1997);
    assert_eq!(nonzeros(&complete(300)), 300 * 301 / 2);
    for n in [0, 1, 700] {
        assert_eq!(nonzeros(&Graph::from_edges(n, []).unwrap()), n as u64);
    }
}

#[test]
fn no_ordering_is_worse_than_minimum_degree() {
    for_seeds(12, |rng| {
        let graph = random_graph(rng, 900);
        let (offsets, neighbors, _) = graph.csr();
        let greedy = cheeger_linalg::minimum_degree(offsets, neighbors).unwrap();
        let mut positions = vec![0; greedy.len()];
        greedy.iter().zip(0..).for_each(|(&v, at)| positions[v as usize] = at);
        let effort = [Effort::Fast, Effort::Default, Effort::Best][rng.usize(..3)];
        let flops = checked(&graph, effort).fill.factor_flops;
        assert!(flops <= fill(&graph, &positions).unwrap().factor_flops);
    });
}

#[test]
fn a_grid_is_within_georges_bound() {
    let graph = grid([128, 128, 1], 1);
    let found = checked(&graph, Effort::Default);
    assert!(found.fill.factor_nonzeros as f64 <= 31.0 / 8.0 * 16384.0 * 7.0);
    assert_repeatable(|| order(&graph, &OrderOptions::default()).unwrap().positions);
}

#[test]
fn unknowns_dense_rows_and_components_cost_what_they_must() {
    let plain = checked(&grid([16, 16, 16], 1), Effort::Default);
    assert_eq!(plain.method, Method::NestedDissection);
    let nonzeros = plain.fill.factor_nonzeros;
    // Each entry becomes a block, and each diagonal entry a triangle. The slack is for the seeds.
    let blocks = checked(&grid([16, 16, 16], 3), Effort::Default).fill.factor_nonzeros;
    assert!(blocks <= (9 * nonzeros - 3 * 4096) * 11 / 10);

    let pieces = union(&[grid([16, 16, 16], 1), cycle(5), grid([16, 16, 16], 1), cycle(4)]);
    let n = pieces.vertex_count() as u32;
    let edges = pieces.edges().map(|(u, v, _)| (u as u32, v as u32)).chain((0..n).map(|v| (v, n)));
    let found = checked(&Graph::from_edges(n as usize + 1, edges).unwrap(), Effort::Default);
    assert_eq!(found.positions[n as usize], n);
    assert!(found.fill.factor_nonzeros <= (2 * nonzeros + u64::from(n)) * 11 / 10);
}

fn separator_options() -> PartitionOptions {
    PartitionOptions { objective: Objective::Separator, ..Default::default() }
}

#[test]
fn separators_separate_within_their_limits() {
    for_seeds(60, |rng| {
        let most = if rng.bool() { 12 } else { 400 };
        let graph = union(&[random_graph(rng, most), cycle(4)]);
        let weights: Vec<f64> = (0..graph.vertex_count()).map(|_| rng.u8(..4).into()).collect();
        let graph = graph.with_vertex_weights(weights.clone(), 1).unwrap();
        let found = partition(&graph, &separator_options()).unwrap();
        assert!(graph.edges().all(|(u, v, _)| found.labels[u] + found.labels[v] != 1));
        let mut sums = [0.0; 3];
        found.labels.iter().zip(&weights).for_each(|(&side, weight)| sums[side as usize] += weight);
        let limit = 1.03 * (weights.iter().sum::<f64>() / 2.0).ceil();
        assert!(sums[0] <= limit && sums[1] <= limit && found.sizes[0] * found.sizes[1] > 0);
        assert_eq!((found.cut, found.part_weights), (sums[2], sums.to_vec()));
    });
}

#[test]
fn separators_find_the_known_best() {
    let cut = |graph: &Graph| partition(graph, &separator_options()).map(|found| found.cut);
    assert_eq!(cut(&grid([90, 20, 1], 1)).unwrap(), 20.0);
    assert_eq!(cut(&cycle(500)).unwrap(), 2.0);
    assert_eq!(cut(&Graph::from_edges(501, (1..501).map(|v| (0, v))).unwrap()).unwrap(), 1.0);
    assert!(matches!(cut(&complete(6)), Err(Error::Infeasible(_))));
    // Light vertices make a ring's best separator, wherever they are.
    let weights = (0..400).map(|v| if v % 200 == 37 { 1.0 } else { 10.0 }).collect();
    assert_eq!(cut(&cycle(400).with_vertex_weights(weights, 1).unwrap()).unwrap(), 2.0);
}

#[test]
fn refinement_thins_a_separator_where_it_may() {
    let (path, thick) = (grid([7, 1, 1], 1), vec![0, 0, 2, 2, 2, 1, 1]);
    let refined = |only| refine_separator(&path, thick.clone(), only, 1.5).unwrap();
    assert_eq!(refined(vec![]), [0, 0, 0, 2, 1, 1, 1]);
    assert_eq!(refined(vec![2; 7]), thick);
}
