//! The default method without k, and its finer and coarser answers.

use std::collections::{HashMap, HashSet};

use cheeger::{
    ClusterOptions, Graph, Method, NONE, NeighborGraph, Points, cluster, generate, score,
};
use fastrand::Rng;

use crate::cluster::blobs;
use crate::support::*;

fn ring_of_cliques(count: u32, size: u32) -> Graph {
    let cliques = union(&vec![complete(size); count as usize]);
    let links = (0..count).map(|at| (at * size, ((at + 1) * size + 1) % (count * size)));
    let edges = cliques.edges().map(|(u, v, _)| (u as u32, v as u32)).chain(links);
    Graph::from_edges((count * size) as usize, edges).unwrap()
}

pub fn assert_nested(levels: &[Vec<u32>]) {
    for pair in levels.windows(2) {
        let mut parents = HashMap::new();
        assert!(
            pair[0]
                .iter()
                .zip(&pair[1])
                .all(|(fine, coarse)| *parents.entry(fine).or_insert(coarse) == coarse)
        );
        assert!(parents.len() > pair[1].iter().collect::<HashSet<_>>().len());
    }
}

#[test]
fn blobs_of_any_sizes_are_found_with_k_and_without() {
    for_seeds(3, |rng| {
        let (graph, truth) =
            blobs(&[(0.0, 0.0, 3000), (7.5, 0.0, 600), (0.0, 7.5, 300), (7.5, 7.5, 150)], rng);
        for options in [options(Method::Auto, 4), ClusterOptions::default()] {
            let found = cluster(&graph, &options).unwrap();
            assert!(found.k == 4 && accuracy(&found.labels, &truth) > 0.99, "{:?}", found.sizes);
        }
    });
}

#[test]
fn what_has_no_groups_is_one_cluster() {
    for_seeds(2, |rng| {
        for dimension in [1, 2, 30] {
            let points = Points::new(
                (0..2000 * dimension).map(|_| normal(rng)).collect::<Vec<_>>(),
                dimension,
            )
            .unwrap();
            let graph = NeighborGraph::new(&points, &Default::default()).unwrap().graph;
            assert_eq!(
                cluster(&graph, &Default::default()).unwrap().k,
                1,
                "{dimension} dimensions"
            );
        }
        assert_eq!(cluster(&planted(&[3000], 5, rng).0, &Default::default()).unwrap().k, 1);
    });
    for graph in [generate::grid(60, 40).unwrap(), cycle(500), complete(40)] {
        assert_eq!(cluster(&graph, &Default::default()).unwrap().k, 1);
    }
}

#[test]
fn hundreds_of_cliques_and_unrelated_components_each_get_a_cluster() {
    assert_eq!(cluster(&ring_of_cliques(300, 6), &Default::default()).unwrap().sizes, [6; 300]);
    let pieces = union(&[complete(30), cycle(4), generate::path(1).unwrap(), complete(3)]);
    assert_eq!(cluster(&pieces, &Default::default()).unwrap().sizes, [30, 4, 1, 3]);
    assert_eq!(cluster(&pieces, &options(Method::Auto, 4)).unwrap().cut, 0.0);
}

#[test]
fn triangles_on_one_hub_are_one_cluster() {
    let blades =
        (0..25_000).flat_map(|at| [(0, 2 * at + 1), (0, 2 * at + 2), (2 * at + 1, 2 * at + 2)]);
    let found = cluster(&Graph::from_edges(50_001, blades).unwrap(), &Default::default()).unwrap();
    assert_eq!((found.k, found.representatives), (1, vec![0]));
}

#[test]
fn clusters_of_a_connected_graph_are_connected() {
    for_seeds(20, |rng| {
        let graph = connected(rng.usize(30..600), rng.usize(..200), 1.0, rng);
        let found = cluster(&graph, &options(Method::Auto, rng.usize(2..12))).unwrap();
        assert_eq!(
            score(&graph, &found.labels, &Default::default()).unwrap().disconnected_parts,
            0
        );
    });
}

#[test]
fn resolution_orders_the_counts_and_the_hierarchy_is_nested() {
    let groups: Vec<_> = (0..9).map(|at| (f64::from(at / 3 * 40 + at % 3 * 6), 0.0, 200)).collect();
    let (graph, truth) = blobs(&groups, &mut Rng::with_seed(0));
    let at = |resolution| {
        cluster(&graph, &ClusterOptions { resolution: Some(resolution), ..Default::default() })
            .unwrap()
            .k
    };
    assert!(at(1e-4) < at(1.0) && at(1.0) == 9 && at(20.0) > 9, "{:?}", [1e-4, 1.0, 20.0].map(at));
    let found =
        cluster(&graph, &ClusterOptions { keep_hierarchy: true, ..Default::default() }).unwrap();
    assert_nested(&found.hierarchy);
    assert!(found.hierarchy.contains(&found.labels) && accuracy(&found.labels, &truth) > 0.98);
    let count = |level: &Vec<u32>| *level.iter().max().unwrap() as usize + 1;
    let counts: Vec<usize> = found.hierarchy.iter().map(count).collect();
    assert!(found.k_candidates.iter().all(|level| counts.contains(&level.k)), "{counts:?}");
    let thirds: Vec<u32> = truth.iter().map(|group| group / 3).collect();
    assert_eq!(accuracy(&cluster(&graph, &options(Method::Auto, 3)).unwrap().labels, &thirds), 1.0);
}

#[test]
fn limits_on_sizes_hold() {
    for_seeds(8, |rng| {
        let graph = union(&[planted(&[300, 120, 40, 20], 5, rng).0, complete(3)]);
        for method in [Method::Auto, Method::Leiden] {
            let limited = ClusterOptions {
                method,
                min_size: Some(30),
                max_size: Some(150),
                ..Default::default()
            };
            let found = cluster(&graph, &limited).unwrap();
            assert!(
                found.sizes.iter().all(|size| (30..=150).contains(size)),
                "{method}: {:?}",
                found.sizes
            );
            assert_eq!(found.labels[480..], [NONE; 3]);
        }
        let found =
            cluster(&graph, &ClusterOptions { max_size: Some(130), ..options(Method::Auto, 4) })
                .unwrap();
        assert!(found.k == 4 && found.sizes.iter().all(|&size| size <= 130), "{:?}", found.sizes);
    });
}

#[test]
fn thousands_of_classes_share_a_path_and_the_unreached_get_none() {
    let graph = union(&[generate::path(200_000).unwrap(), cycle(5)]);
    let known =
        (0..200_005).map(|v| if v % 50 == 25 && v < 200_000 { v / 50 } else { NONE }).collect();
    let found =
        cluster(&graph, &ClusterOptions { labels: Some(known), ..Default::default() }).unwrap();
    assert!(found.sizes.len() == 4000 && found.sizes.iter().all(|size| (45..=55).contains(size)));
    assert!(
        found.labels[200_000..] == [NONE; 5] && found.notes[0].contains("no known label reaches")
    );
}

#[test]
fn representatives_are_central_and_outliers_are_doubted() {
    let centre = cluster(&generate::grid(41, 41).unwrap(), &options(Method::Auto, 1))
        .unwrap()
        .representatives[0];
    assert!((centre / 41).abs_diff(20) + (centre % 41).abs_diff(20) <= 4, "{centre}");
    for_seeds(3, |rng| {
        let groups = [(0.0, 0.0, 800), (9.0, 0.0, 400), (0.0, 30.0, 1), (-25.0, 0.0, 1)];
        let graph = blobs(&groups, rng).0;
        let found =
            cluster(&graph, &ClusterOptions { outliers: true, ..Default::default() }).unwrap();
        assert!(found.k == 2 && found.labels[1200..] == [NONE; 2]);
        assert!(found.sizes.iter().sum::<usize>() > 1140);
        assert!(found.confidence[1200..].iter().all(|&confidence| confidence < 0.1));
        assert!(found.representatives.iter().all(|&v| found.confidence[v] > 0.99));
    });
}

#[test]
fn a_false_neck_near_the_tip_of_a_noisy_moon_is_passed_over() {
    for seed in [0, 1] {
        let options = cheeger::generate::MoonsOptions { seed, ..Default::default() };
        let (points, truth) = cheeger::generate::moons(&options).unwrap();
        let graph = cheeger::NeighborGraph::new(&points, &Default::default()).unwrap().graph;
        let options = cheeger::ClusterOptions { k: Some(2), ..Default::default() };
        assert!(accuracy(&cheeger::cluster(&graph, &options).unwrap().labels, &truth) > 0.94);
    }
}

/// Five moons touch, and chance leaves gaps across them that are as thin as where they meet.
#[test]
fn touching_moons_are_parted_where_points_are_sparse() {
    let share = |seed| {
        let options = cheeger::generate::MoonsOptions { k: 5, seed, ..Default::default() };
        let (points, truth) = cheeger::generate::moons(&options).unwrap();
        let graph = cheeger::NeighborGraph::new(&points, &Default::default()).unwrap().graph;
        let options = ClusterOptions { k: Some(5), ..Default::default() };
        accuracy(&cluster(&graph, &options).unwrap().labels, &truth)
    };
    let shares: Vec<f64> = (0..6).map(share).collect();
    assert!(shares.iter().sum::<f64>() > 6.0 * 0.95, "{shares:?}");
}

/// Each pair is an edge, with one chance within a group and another between groups.
fn blocks(sizes: &[usize], [inside, between]: [f64; 2], rng: &mut Rng) -> (Graph, Vec<u32>) {
    let truth: Vec<u32> = sizes.iter().zip(0..).flat_map(|(&size, at)| vec![at; size]).collect();
    let pairs = (0..truth.len()).flat_map(|v| (0..v).map(move |u| (u, v)));
    let edges =
        pairs.filter(|&(u, v)| rng.f64() < if truth[u] == truth[v] { inside } else { between });
    (Graph::from_edges(truth.len(), edges.map(|(u, v)| (u as u32, v as u32))).unwrap(), truth)
}

#[test]
fn blocks_are_found_though_no_neck_parts_them() {
    let rng = &mut Rng::with_seed(0);
    for (sizes, chances) in [
        (&[500, 150, 100][..], [0.45, 0.2]),
        (&[60; 9], [0.6, 0.15]),
        (&[700, 700], [0.045, 0.016]),
        (&[600, 12, 8], [0.9, 0.002]),
    ] {
        let (graph, truth) = blocks(sizes, chances, rng);
        for k in [None, Some(sizes.len())] {
            let options = ClusterOptions { k, keep_hierarchy: true, ..Default::default() };
            let found = cluster(&graph, &options).unwrap();
            assert_eq!(found.k, sizes.len(), "{sizes:?}");
            assert_at_most(0.98, accuracy(&found.labels, &truth));
            assert_nested(&found.hierarchy);
        }
        let apart = union(&[graph, complete(3), complete(1)]);
        assert_eq!(cluster(&apart, &Default::default()).unwrap().k, sizes.len() + 2, "{sizes:?}");
    }
}

#[test]
fn a_dense_graph_of_noise_or_of_a_continuum_is_one_cluster() {
    let rng = &mut Rng::with_seed(0);
    // With no groups, nothing is saved of the description.
    assert!(cluster(&complete(300), &Default::default()).unwrap().energy_history[0].abs() < 1e-6);
    let line: Vec<f64> = (0..500).map(|_| normal(rng)).collect();
    let kernel = reweighted(&complete(500), |u, v| (-(line[u] - line[v]).powi(2)).exp());
    for graph in [blocks(&[500], [0.3; 2], rng).0, blocks(&[900], [0.03; 2], rng).0, kernel] {
        assert_eq!(cluster(&graph, &Default::default()).unwrap().k, 1);
    }
}

#[test]
fn noise_in_the_weights_makes_no_groups_and_hides_none() {
    let rng = &mut Rng::with_seed(0);
    let graph = blocks(&[1200], [0.04; 2], rng).0;
    for (groups, boost) in [(1, 1.0), (3, 6.0)] {
        let scale = |u: usize, v: usize| if u % groups == v % groups { boost } else { 1.0 };
        let weighted = reweighted(&graph, |u, v| -scale(u, v) * (1.0 - rng.f64()).ln());
        let truth: Vec<u32> = (0..1200).map(|v| v % groups as u32).collect();
        let found = cluster(&weighted, &Default::default()).unwrap();
        assert!(found.k == groups && accuracy(&found.labels, &truth) > 0.98, "{:?}", found.sizes);
    }
}

#[test]
fn a_small_table_of_similarities_shows_its_groups() {
    let rng = &mut Rng::with_seed(0);
    let table =
        reweighted(&complete(45), |u, v| if u % 3 == v % 3 { 0.7 } else { 0.4 } + 0.1 * rng.f64());
    let truth: Vec<u32> = (0..45).map(|v| v % 3).collect();
    assert_eq!(cluster(&table, &Default::default()).unwrap().labels, truth);
}
