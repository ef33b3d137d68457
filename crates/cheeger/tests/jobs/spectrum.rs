use std::f64::consts::PI;

use cheeger::{Error, Graph, Laplacian, Monitor, Spectrum, SpectrumOptions, generate, spectrum};
use fastrand::Rng;

use crate::support::*;

/// Solves, and checks the promise from the vectors alone.
pub fn solve(graph: &Graph, laplacian: Laplacian, k: usize) -> Spectrum {
    let found = spectrum(
        graph,
        &SpectrumOptions { k, laplacian: Some(laplacian), largest: true, ..Default::default() },
    )
    .unwrap();
    let (masses, n) = (laplacian.masses(graph).unwrap(), graph.vertex_count());
    let columns: Vec<_> = (0..k).map(|j| found.eigenvectors.column(j)).collect();
    for (j, (x, value)) in columns.iter().zip(&found.eigenvalues).enumerate() {
        let miss = |v: usize| {
            graph.edges_of(v).map(|(u, w)| w * (x[v] - x[u])).sum::<f64>()
                - value * masses[v] * x[v]
        };
        let residual = (0..n).map(|v| miss(v).powi(2) / masses[v]).sum::<f64>().sqrt();
        assert!(
            residual <= 1.1 * found.tolerance * value || !found.notes.is_empty(),
            "pair {j} misses by {residual}"
        );
        for (i, y) in columns.iter().enumerate() {
            let overlap: f64 = (0..n).map(|v| masses[v] * x[v] * y[v]).sum();
            assert!(
                (overlap - f64::from(i == j)).abs() < 1e-7,
                "vectors {i} and {j} overlap by {overlap}"
            );
        }
    }
    found
}

#[track_caller]
pub fn assert_spectrum(graph: &Graph, k: usize, all: impl Iterator<Item = f64>) {
    let mut all: Vec<f64> = all.collect();
    all.sort_by(f64::total_cmp);
    let found = solve(graph, Laplacian::Combinatorial, k);
    found
        .eigenvalues
        .iter()
        .zip(&all)
        .for_each(|(&found, &expected)| assert_close(found, expected, 1e-6));
    assert_close(found.largest_eigenvalue.unwrap(), all[all.len() - 1], found.tolerance.max(1e-7));
}

pub fn wave(j: usize, period: usize) -> f64 {
    4.0 * (PI * j as f64 / period as f64).sin().powi(2)
}

#[test]
fn paths_cycles_and_grids_have_their_closed_forms() {
    for n in [2, 3, 7, 65, 1000, 30_000] {
        assert_spectrum(&generate::path(n).unwrap(), n.min(6), (0..n).map(|j| wave(j, 2 * n)));
    }
    for n in [3, 12, 999] {
        assert_spectrum(&cycle(n as u32), 3, (0..n).map(|j| wave(j, n)));
    }
    for (a, b, k) in [(30, 30, 2), (40, 25, 12), (160, 140, 4), (20, 21, 60)] {
        let sums =
            |factor| (0..a * b).map(move |at| wave(at / b, factor * a) + wave(at % b, factor * b));
        assert_spectrum(&generate::grid(a, b).unwrap(), k, sums(2));
        assert_spectrum(&generate::torus(a, b).unwrap(), k, sums(1));
    }
}

#[test]
fn repeated_eigenvalues_are_found_with_their_multiplicity() {
    assert_spectrum(&complete(150), 5, (0..150).map(|j| if j == 0 { 0.0 } else { 150.0 }));
    let star = Graph::from_edges(2000, (1..2000).map(|v| (0, v))).unwrap();
    assert_spectrum(
        &star,
        6,
        (0..2000).map(|j| if j == 1999 { 2000.0 } else { f64::from(j.min(1)) }),
    );
    let cube =
        Graph::from_edges(1024, (0..1024).flat_map(|v| (0..10).map(move |bit| (v, v ^ 1 << bit))))
            .unwrap();
    assert_spectrum(&cube, 14, (0..1024u32).map(|v| 2.0 * f64::from(v.count_ones())));
}

#[test]
fn a_tight_cluster_of_eigenvalues_is_resolved() {
    // A hub adds 1 to each eigenvalue of the rim, so the least differ in their sixth digit.
    let n = 5000;
    let wheel = Graph::from_edges(
        n + 1,
        (0..n as u32).flat_map(|v| [(v, (v + 1) % n as u32), (v, n as u32)]),
    )
    .unwrap();
    assert_spectrum(&wheel, 4, (1..n).map(|j| 1.0 + wave(j, n)).chain([0.0, n as f64 + 1.0]));
}

#[test]
fn random_graphs_agree_with_a_dense_solver() {
    for_seeds(60, |rng| {
        let n = rng.usize(2..220);
        let graph = connected(n, rng.usize(..4), [0.0, 2.0, 5.0][rng.usize(..3)], rng);
        let (laplacian, k) = (LAPLACIANS[rng.usize(..3)], rng.usize(2..=n.min(12)));
        let (found, all) = (
            solve(&graph, laplacian, k),
            dense_values(&graph, laplacian, &(0..n).collect::<Vec<_>>()),
        );
        assert_eq!(found.eigenvalues[0], 0.0);
        (1..k).for_each(|j| assert_close(found.eigenvalues[j], all[j], 1e-6));
        assert_close(found.largest_eigenvalue.unwrap(), all[n - 1], 1e-6);
    });
}

#[test]
fn weights_over_twelve_decades_converge() {
    for_seeds(12, |rng| {
        let graph = match rng.bool() {
            true => reweighted(&generate::grid(50, 40).unwrap(), |_, _| {
                10f64.powf(12.0 * rng.f64() - 6.0)
            }),
            false => connected(1500, rng.usize(..3), 12.0, rng),
        };
        let laplacian = LAPLACIANS[rng.usize(..3)];
        assert_close(
            solve(&graph, laplacian, 2).eigenvalues[1],
            solve(&graph, laplacian, 7).eigenvalues[1],
            1e-6,
        );
    });
}

#[test]
fn weak_bridges_keep_six_digits() {
    // Stiff blocks of m vertices in a row act as a path of single vertices of mass m.
    for (side, weight) in [(3, 1e-13), (30, 1e-12)] {
        let (m, block) = (side * side, generate::grid(side, side).unwrap());
        let blocks = union(&[block.clone(), block.clone(), block]);
        let edges = blocks.edges().chain([(0, m, weight), (m + 1, 2 * m, weight)]);
        let graph =
            Graph::from_weighted_edges(3 * m, edges.map(|(u, v, w)| (u as u32, v as u32, w)))
                .unwrap();
        let found = solve(&graph, Laplacian::Combinatorial, 4).eigenvalues;
        for (found, expected) in
            found[1..].iter().zip([weight / m as f64, 3.0 * weight / m as f64, wave(1, 2 * side)])
        {
            assert_close(*found, expected, 1e-6);
        }
    }
}

#[test]
fn the_scale_of_the_weights_only_scales_the_spectrum() {
    for scale in [1e-150, 1e-15, 1e150] {
        let graph = reweighted(&generate::grid(30, 20).unwrap(), |_, _| scale);
        let value = |laplacian| {
            spectrum(&graph, &SpectrumOptions { laplacian: Some(laplacian), ..Default::default() })
                .unwrap()
                .eigenvalues[1]
        };
        assert_close(value(Laplacian::Combinatorial), scale * wave(1, 60), 1e-9);
        assert_close(
            value(Laplacian::Normalized),
            solve(&generate::grid(30, 20).unwrap(), Laplacian::Normalized, 2).eigenvalues[1],
            1e-9,
        );
    }
}

#[test]
fn each_component_gives_one_exact_zero() {
    let graph = union(&[generate::path(300).unwrap(), generate::path(1).unwrap(), cycle(500)]);
    let values = (0..300).map(|j| wave(j, 600)).chain([0.0]).chain((0..500).map(|j| wave(j, 500)));
    assert_spectrum(&graph, 9, values);
    assert_eq!(solve(&graph, Laplacian::Normalized, 3).eigenvalues, [0.0; 3]);
}

#[test]
fn threads_do_not_change_the_answer() {
    for graph in
        [generate::grid(150, 100).unwrap(), connected(12_000, 4, 1.0, &mut Rng::with_seed(0))]
    {
        for k in [2, 6] {
            let options = SpectrumOptions { k, tolerance: Some(1e-3), ..Default::default() };
            assert_repeatable(|| spectrum(&graph, &options).unwrap().eigenvectors);
        }
    }
}

#[test]
fn impossible_requests_are_errors() {
    let run = |n, options| spectrum(&generate::path(n).unwrap(), &options).unwrap_err();
    assert!(run(1, Default::default()).to_string().contains("one vertex"));
    assert!(matches!(run(5, SpectrumOptions { k: 6, ..Default::default() }), Error::Input(_)));
    assert!(matches!(
        run(5, SpectrumOptions { tolerance: Some(f64::NAN), ..Default::default() }),
        Error::Option(_)
    ));
    assert!(
        run(9000, SpectrumOptions { k: 9000, ..Default::default() }).to_string().contains("limit")
    );
    let monitor = Monitor::default();
    monitor.cancel();
    assert!(matches!(
        run(500, SpectrumOptions { monitor, ..Default::default() }),
        Error::Cancelled
    ));
}

/// Across an edge of weight w between halves of n vertices, λ₂ = 2w / n to first order.
#[test]
fn a_feather_between_two_expanders_is_found_beside_ordinary_eigenvalues() {
    let half = connected(1500, 6, 0.0, &mut fastrand::Rng::with_seed(0));
    let both = union(&[half.clone(), half]);
    let edges = both.edges().map(|(u, v, w)| (u as u32, v as u32, w));
    let graph = Graph::from_weighted_edges(3000, edges.chain([(0, 1500, 1e-14)])).unwrap();
    for k in [2, 6, 50] {
        let options = SpectrumOptions { k, tolerance: Some(1e-3), ..Default::default() };
        assert_close(spectrum(&graph, &options).unwrap().eigenvalues[1], 2e-14 / 1500.0, 1e-5);
    }
}

#[test]
fn a_dense_graph_is_shared_among_threads_without_a_trace() {
    let mut rng = fastrand::Rng::with_seed(0);
    let graph = reweighted(&complete(700), |u, v| rng.f64() / (1 + u.abs_diff(v)) as f64);
    let exact = dense_values(&graph, Laplacian::Combinatorial, &(0..700).collect::<Vec<_>>());
    assert_repeatable(|| {
        let found = spectrum(&graph, &SpectrumOptions { k: 3, ..Default::default() }).unwrap();
        assert_close(found.eigenvalues[2], exact[2], 1e-6);
        found.eigenvalues
    });
}

#[test]
fn components_that_span_the_blocks_of_threads_are_whole() {
    for strands in [1, 7] {
        assert_repeatable(|| {
            let edges = (strands..40_000).map(|v| (v - strands, v));
            let found = Graph::from_edges(40_000, edges).unwrap().components();
            assert!(found.labels.iter().zip(0..).all(|(&label, v)| label == v % strands));
            found.sizes
        });
    }
}
