use std::f64::consts::PI;

use cheeger::{ClusterOptions, Graph, Laplacian, Method, NONE, cluster, dirichlet, generate};
use fastrand::Rng;

use crate::support::*;

fn subset(n: usize, rng: &mut Rng) -> Vec<u32> {
    let mut all: Vec<u32> = (0..n as u32).collect();
    rng.shuffle(&mut all);
    all[..rng.usize(1..n)].to_vec()
}

#[test]
fn stretches_of_a_path_and_a_clique_have_their_closed_forms() {
    let value = |graph, range: std::ops::Range<u32>| {
        dirichlet::eigenpair(graph, Laplacian::Combinatorial, &range.collect::<Vec<_>>())
            .unwrap()
            .value
    };
    let (path, clique) = (generate::path(1000).unwrap(), complete(100));
    for s in [1, 5, 400] {
        assert_close(value(&path, 9..9 + s), 2.0 - 2.0 * (PI / f64::from(s + 1)).cos(), 1e-8);
        assert_close(value(&path, 0..s), 2.0 - 2.0 * (PI / f64::from(2 * s + 1)).cos(), 1e-8);
    }
    assert_close(value(&clique, 0..80), 20.0, 1e-9);
}

#[test]
fn the_relaxation_rises_to_the_dirichlet_eigenvalue() {
    for_seeds(40, |rng| {
        let (n, laplacian) = (rng.usize(3..200), LAPLACIANS[rng.usize(..3)]);
        let (graph, subset) = (connected(n, rng.usize(..3), 1.0, rng), subset(n, rng));
        let exact = dirichlet::eigenpair(&graph, laplacian, &subset).unwrap();
        assert_close(
            exact.value,
            dense_values(
                &graph,
                laplacian,
                &subset.iter().map(|&v| v as usize).collect::<Vec<_>>(),
            )[0],
            1e-7,
        );
        let values = [0.1, 1.0, 10.0, 1e6].map(|alpha| {
            dirichlet::relaxed_eigenpair(&graph, laplacian, &subset, alpha).unwrap().value
        });
        assert!(values.is_sorted() && values[0] <= 0.1);
        assert_at_most(values[3], exact.value);
        assert_close(values[3], exact.value, 1e-3);
    });
}

#[test]
fn the_relaxed_eigenvector_is_a_pagerank() {
    for_seeds(20, |rng| {
        let n = rng.usize(3..150);
        let (graph, subset) = (connected(n, 2, 1.0, rng), subset(n, rng));
        let dirichlet::PageRank { ranks, restart, damping, .. } =
            dirichlet::pagerank(&graph, &subset, 0.3).unwrap();
        for v in 0..n {
            let walked: f64 = graph.edges_of(v).map(|(u, w)| w * ranks[u] / graph.degree(u)).sum();
            assert!((ranks[v] - damping * walked - (1.0 - damping) * restart[v]).abs() < 1e-8);
        }
    });
}

#[test]
fn tiny_graphs_come_near_the_best_partition_by_enumeration() {
    let excess = |seed| {
        let rng = &mut Rng::with_seed(seed);
        let graph = connected(rng.usize(4..11), 1, 1.0, rng);
        let energy = |labels: &[u32]| dense_energy(&graph, Laplacian::Normalized, labels, 2);
        let found = cluster(&graph, &options(Method::Dirichlet, 2)).unwrap();
        let best =
            splits(graph.vertex_count()).map(|labels| energy(&labels)).fold(f64::MAX, f64::min);
        assert_close(found.dirichlet_energy.unwrap(), energy(&found.labels), 1e-6);
        found.dirichlet_energy.unwrap() / best - 1.0
    };
    // Rearrangement is a local search, so it may miss the best, but mostly not and never by much.
    let excesses: Vec<f64> = (0..40).map(excess).collect();
    assert!(excesses.iter().filter(|&&excess| excess < 1e-6).count() > 24, "{excesses:?}");
    assert!(excesses.iter().all(|&excess| (-1e-9..0.1).contains(&excess)), "{excesses:?}");
}

#[test]
fn rearrangement_keeps_its_invariants() {
    for_seeds(30, |rng| {
        let (n, k) = (rng.usize(12..300), rng.usize(2..6));
        let (graph, laplacian) =
            (connected(n, rng.usize(..3), 1.0, rng), LAPLACIANS[rng.usize(..3)]);
        let labels = rng
            .bool()
            .then(|| (0..n).map(|v| if v < k { v as u32 } else { NONE }).collect::<Vec<_>>());
        let found = cluster(
            &graph,
            &ClusterOptions {
                laplacian: Some(laplacian),
                labels: labels.clone(),
                ..options(Method::Dirichlet, k)
            },
        )
        .unwrap();
        assert!(!found.sizes.contains(&0));
        assert!(
            labels
                .iter()
                .flatten()
                .zip(&found.labels)
                .all(|(&known, &label)| known == NONE || known == label)
        );
        let energy = found.dirichlet_energy.unwrap();
        assert_close(energy, dense_energy(&graph, laplacian, &found.labels, k as u32), 1e-5);
        assert_at_most(
            dense_values(&graph, laplacian, &(0..n).collect::<Vec<_>>())[..k].iter().sum(),
            energy,
        );
        assert_at_most(energy, found.normalized_cut);
        for (&vertex, cluster) in found.representatives.iter().zip(0..) {
            assert_eq!((found.labels[vertex], found.confidence[vertex]), (cluster, 1.0));
        }
    });
}

#[test]
fn a_path_is_cut_into_cells_of_equal_eigenvalue() {
    // An end cell reflects, so the cells that minimise the sum have lengths 1 : ∛4 : 1.
    let found = cluster(&generate::path(3000).unwrap(), &options(Method::Dirichlet, 3)).unwrap();
    assert_close(found.sizes[1] as f64, 3000.0 * 4f64.cbrt() / (2.0 + 4f64.cbrt()), 0.1);
    assert!(found.labels.is_sorted());
}

#[test]
fn large_cells_are_rearranged_on_the_full_mesh() {
    let options = ClusterOptions {
        laplacian: Some(Laplacian::Combinatorial),
        ..options(Method::Dirichlet, 2)
    };
    let grid = generate::grid(150, 400).unwrap();
    let found = cluster(&grid, &options).unwrap();
    let half = 2.0 - 2.0 * (PI / 401.0).cos();
    assert_close(found.dirichlet_energy.unwrap(), 2.0 * half, 0.01);
    let [left, right] = [0, 1].map(|cell| {
        let cell: Vec<u32> = members(&found.labels, cell).into_iter().map(|v| v as u32).collect();
        let alpha = found.parameters["alpha"];
        dirichlet::relaxed_eigenpair(&grid, Laplacian::Combinatorial, &cell, alpha).unwrap()
    });
    assert_close(*found.energy_history.last().unwrap(), left.value + right.value, 2e-3);
    let prefers_other =
        |v: &usize| u32::from(right.vector[*v] > left.vector[*v]) != found.labels[*v];
    // Steps end when under a hundredth of the vertices move.
    assert!((0..60_000).filter(prefers_other).count() < 600);
}

#[test]
fn seeds_agree_on_the_energy_of_a_mesh() {
    let grid = generate::grid(70, 110).unwrap();
    let energy = |seed| {
        let options = ClusterOptions { seed, ..options(Method::Dirichlet, 11) };
        cluster(&grid, &options).unwrap().dirichlet_energy.unwrap()
    };
    let energies = [0, 1, 2, 3].map(energy);
    energies.iter().for_each(|&energy| assert_close(energy, energies[0], 0.02));
}

#[test]
fn cells_on_a_torus_beat_squares() {
    let found =
        cluster(&generate::torus(80, 80).unwrap(), &options(Method::Dirichlet, 16)).unwrap();
    let square = (2.0 - 2.0 * (PI / 21.0).cos()) / 2.0;
    assert!(found.dirichlet_energy.unwrap() < 16.0 * square, "{:?}", found.dirichlet_energy);
}

/// The normalised cut of any partition bounds its Dirichlet energy, and a tree has tiny cuts.
#[test]
fn cells_on_trees_and_roads_beat_the_default_cut() {
    for_seeds(4, |rng| {
        let tree = connected(3000, 0, 0.0, rng);
        // Every edge becomes a chain of three, and a few shortcuts close loops.
        let chains = tree.edges().zip((3000..).step_by(2)).flat_map(|((u, v, _), middle)| {
            [(u as u32, middle), (middle, middle + 1), (middle + 1, v as u32)]
        });
        let shortcuts: Vec<_> = (0..20).map(|_| (rng.u32(..3000), rng.u32(..3000))).collect();
        let roads = Graph::from_edges(8998, chains.chain(shortcuts)).unwrap();
        for graph in [tree, roads] {
            let cells = cluster(&graph, &options(Method::Dirichlet, 8)).unwrap();
            let cut = cluster(&graph, &options(Method::Auto, 8)).unwrap().normalized_cut;
            assert_at_most(cells.dirichlet_energy.unwrap(), cut);
        }
    });
}
