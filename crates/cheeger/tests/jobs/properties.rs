//! What must hold for every input, on seeded graphs of many kinds.

use cheeger::partition::{Effort, PartitionOptions, partition};
use cheeger::{Graph, NONE, bisect, generate};
use fastrand::Rng;

use crate::support::*;

/// A mesh, a tree, a network or a union of those, with or without weights on its edges.
fn any_graph(rng: &mut Rng) -> Graph {
    let piece = |rng: &mut Rng| match rng.u8(..3) {
        0 => generate::grid(rng.usize(4..30), rng.usize(4..30)).unwrap(),
        1 => connected(rng.usize(16..600), 0, 2.0, rng),
        _ => connected(rng.usize(16..600), 3, 0.0, rng),
    };
    union(&(0..rng.usize(1..3)).map(|_| piece(rng)).collect::<Vec<_>>())
}

fn any_options(rng: &mut Rng) -> PartitionOptions {
    PartitionOptions {
        k: rng.usize(2..9),
        imbalance: [0.0, 0.03, 0.3][rng.usize(..3)],
        effort: [Effort::Fast, Effort::Default, Effort::Best][rng.usize(..3)],
        seed: rng.u64(..),
        ..Default::default()
    }
}

#[test]
fn a_partition_keeps_its_promise_and_reports_its_true_cut() {
    for_seeds(60, |rng| {
        let (graph, mut options) = (any_graph(rng), any_options(rng));
        let (n, k) = (graph.vertex_count(), options.k);
        let fixed: Vec<u32> = (0..n).map(|v| if v < k { v as u32 } else { NONE }).collect();
        options.fixed = rng.bool().then_some(fixed);
        let found = partition(&graph, &options).unwrap();
        let limit = (1.0 + options.imbalance) * n.div_ceil(k) as f64;
        for part in 0..k as u32 {
            assert!((1..=limit as usize).contains(&members(&found.labels, part).len()));
            assert!(options.fixed.is_none() || found.labels[part as usize] == part);
        }
        assert_close(found.cut, cut(&graph, &found.labels), 1e-9);
    });
}

/// Scaling by a power of two is exact, so every comparison of gains comes out the same.
#[test]
fn the_unit_of_the_edge_weights_does_not_matter() {
    for_seeds(20, |rng| {
        let (graph, options) = (connected(rng.usize(16..600), 1, 2.0, rng), any_options(rng));
        let scaled = |unit: f64| {
            let edges = graph.edges().map(|(u, v, w)| (u as u32, v as u32, unit * w));
            Graph::from_weighted_edges(graph.vertex_count(), edges).unwrap()
        };
        let [small, large] = [1.0, 1024.0].map(|unit| partition(&scaled(unit), &options).unwrap());
        assert_eq!(small.labels, large.labels);
    });
}

#[test]
fn the_levels_of_a_plan_shrink_from_the_graph_itself() {
    for_seeds(20, |rng| {
        let graph = generate::grid(rng.usize(30..60), rng.usize(30..60)).unwrap();
        let plan = partition(&graph, &any_options(rng)).unwrap().plan;
        let finest = (plan.levels[0].vertices, plan.levels[0].edges);
        assert_eq!(finest, (graph.vertex_count(), graph.edge_count()));
        assert_eq!(plan.settings["coarseners"][0], "growth");
        for plan in [plan, bisect(&graph, &Default::default()).unwrap().plan] {
            assert!(plan.cycles > 0 && plan.levels.len() > 1);
            assert!(plan.levels.is_sorted_by(|fine, coarse| fine.vertices > coarse.vertices));
        }
    });
}
