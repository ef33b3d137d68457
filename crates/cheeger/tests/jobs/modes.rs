//! Many pairs, and the clustered ones that hubs make.

use cheeger::{Error, Graph, Laplacian, SpectrumOptions, generate, spectrum};

use crate::spectrum::{assert_spectrum, solve, wave};
use crate::support::*;

/// The graph with one more vertex, tied to every `step`-th of the others.
fn with_hub(graph: &Graph, step: usize) -> Graph {
    let n = graph.vertex_count();
    let edges = graph.edges().chain((0..n).step_by(step).map(|v| (v, n, 1.0)));
    Graph::from_weighted_edges(n + 1, edges.map(|(u, v, w)| (u as u32, v as u32, w))).unwrap()
}

fn assert_by_factor(graph: &Graph, k: usize, all: impl Iterator<Item = f64>) {
    let mut all: Vec<f64> = all.collect();
    all.sort_by(f64::total_cmp);
    let options =
        SpectrumOptions { k, laplacian: Some(Laplacian::Combinatorial), ..Default::default() };
    let found = spectrum(graph, &options).unwrap();
    assert_eq!(found.plan.strategy, "shift-invert");
    found
        .eigenvalues
        .iter()
        .zip(&all)
        .for_each(|(&found, &exact)| assert_close(found, exact, 1e-9));
}

#[test]
fn no_copy_of_a_repeated_eigenvalue_is_missed() {
    // These have eigenvalues with more copies than a block has vectors.
    let torus = (0..1600).map(|at| wave(at / 40, 40) + wave(at % 40, 40));
    assert_by_factor(&generate::torus(40, 40).unwrap(), 150, torus);
    let corners = (0..2048).flat_map(|v| (0..11).map(move |bit| (v, v ^ 1 << bit)));
    let cube = Graph::from_edges(2048, corners).unwrap();
    assert_by_factor(&cube, 100, (0..2048u32).map(|v| 2.0 * f64::from(v.count_ones())));
    // Forty legs of thirty vertices: each mode with a node at the centre comes 39 times.
    let legs = (1..=1200).map(|v| (v, if v % 30 == 1 { 0 } else { v - 1 }));
    let still = (0..39 * 30).map(|at| wave(2 * (at / 39) + 1, 122));
    let found = solve(&Graph::from_edges(1201, legs).unwrap(), Laplacian::Combinatorial, 81);
    let moving = |&(j, _): &(usize, &f64)| j % 40 != 0;
    for ((_, &found), exact) in found.eigenvalues.iter().enumerate().filter(moving).zip(still) {
        assert_close(found, exact, 1e-9);
    }
}

#[test]
fn a_long_spectrum_is_taken_in_slices() {
    let torus = (0..1296).map(|at| wave(at / 36, 36) + wave(at % 36, 36));
    assert_by_factor(&generate::torus(36, 36).unwrap(), 700, torus);
    assert_by_factor(&generate::path(1100).unwrap(), 1100, (0..1100).map(|j| wave(j, 2200)));
}

#[test]
fn a_sphere_has_every_harmonic_of_each_degree() {
    let graph = generate::sphere(5000).unwrap().graph().unwrap().0;
    for (j, &value) in solve(&graph, Laplacian::Area, 121).eigenvalues.iter().enumerate() {
        // The degrees lie a sixth apart, and the mesh is off by under a thirtieth.
        let degree = j.isqrt() as f64;
        assert_close(value, degree * (degree + 1.0), 0.03);
    }
}

#[test]
fn many_pairs_of_random_graphs_agree_with_a_dense_solver() {
    for_seeds(6, |rng| {
        let (n, k) = (rng.usize(400..600), rng.usize(21..40));
        let graph = connected(n, rng.usize(..3), [0.0, 3.0][rng.usize(..2)], rng);
        let laplacian = LAPLACIANS[rng.usize(..3)];
        let (found, all) =
            (solve(&graph, laplacian, k), dense_values(&graph, laplacian, &Vec::from_iter(0..n)));
        (1..k).for_each(|j| assert_close(found.eigenvalues[j], all[j], 1e-8));
    });
}

#[test]
fn threads_leave_no_trace_in_a_factorisation() {
    let (graph, options) =
        (generate::grid(110, 90).unwrap(), SpectrumOptions { k: 30, ..Default::default() });
    assert_repeatable(|| {
        let found = spectrum(&graph, &options).unwrap();
        assert_eq!(found.plan.strategy, "shift-invert");
        found.eigenvectors
    });
}

#[test]
fn a_hub_adds_one_to_every_eigenvalue() {
    let lifted = |values: Vec<f64>| {
        let top = values.len() as f64 + 1.0;
        values.into_iter().skip(1).map(|value| 1.0 + value).chain([0.0, top])
    };
    for n in [16_000, 25_000] {
        let rim = (0..n).map(|j| wave(j, n)).collect();
        assert_spectrum(&with_hub(&cycle(n as u32), 1), 2, lifted(rim));
    }
    let grid = (0..24_000).map(|at| wave(at / 40, 1200) + wave(at % 40, 80)).collect();
    assert_spectrum(&with_hub(&generate::grid(600, 40).unwrap(), 1), 5, lifted(grid));
}

#[test]
fn a_hub_on_part_of_a_ring_leaves_six_digits() {
    // With every other vertex tied, a wave of the ring mixes with the one half a period away.
    let n = 30_000;
    let gap = 2.0 * (2.0 * std::f64::consts::PI / n as f64).cos();
    let found = spectrum(&with_hub(&cycle(n), 2), &Default::default()).unwrap();
    assert_close(found.eigenvalues[1], 2.5 - gap.hypot(0.5), 1e-6);
}

#[test]
fn hubs_that_are_tied_at_random_give_the_values_of_a_factor() {
    let rng = &mut fastrand::Rng::with_seed(0);
    let (grid, n) = (generate::grid(80, 60).unwrap(), 4800);
    let mut edges: Vec<_> = grid.edges().map(|(u, v, _)| (u as u32, v as u32)).collect();
    edges.extend((0..2000).map(|spoke| (n + spoke % 4, rng.u32(..n))));
    let graph = Graph::from_edges(n as usize + 4, edges).unwrap();
    let [few, many] = [4, 30].map(|k| solve(&graph, Laplacian::Combinatorial, k));
    assert_eq!([few.plan.strategy, many.plan.strategy], ["chebyshev", "shift-invert"]);
    (1..4).for_each(|j| assert_close(few.eigenvalues[j], many.eigenvalues[j], 1e-7));
}

#[test]
fn the_largest_eigenvalue_settles_among_close_ones() {
    for_seeds(10, |rng| {
        let pieces: Vec<Graph> =
            (0..6).map(|_| connected(rng.usize(20..40), 1, 12.0, rng)).collect();
        let graph = union(&pieces);
        let all =
            dense_values(&graph, Laplacian::Normalized, &Vec::from_iter(0..graph.vertex_count()));
        assert_close(
            solve(&graph, Laplacian::Normalized, 3).largest_eigenvalue.unwrap(),
            all[all.len() - 1],
            1e-7,
        );
    });
}

#[test]
fn vectors_that_cannot_fit_are_refused_with_their_size() {
    let graph = Graph::from_edges(30_000_000, []).unwrap();
    let refusal = spectrum(&graph, &SpectrumOptions { k: 5000, ..Default::default() }).unwrap_err();
    assert!(
        matches!(&refusal, Error::Memory { needed, message } if *needed > 2.9e12 && message.contains("3000.0 GB")),
        "{refusal}"
    );
}
