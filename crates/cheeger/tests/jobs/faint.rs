//! Links below rounding.

use cheeger::{BisectOptions, Graph, Laplacian, ScoreOptions, bisect, generate, score};

use crate::spectrum::{solve, wave};
use crate::support::*;

fn joined(pieces: &[Graph], links: &[(usize, usize, f64)]) -> Graph {
    let all = union(pieces);
    let edges = all.edges().chain(links.iter().copied());
    Graph::from_weighted_edges(all.vertex_count(), edges.map(|(u, v, w)| (u as u32, v as u32, w)))
        .unwrap()
}

/// The Gaussian kernel of points that are spread round `blobs` centres, `apart` from each other.
fn kernel(n: usize, blobs: usize, (spread, apart): (f64, f64), rng: &mut fastrand::Rng) -> Graph {
    let point =
        |v: usize| [apart * (v % blobs) as f64 + spread * normal(rng), spread * normal(rng)];
    let points: Vec<[f64; 2]> = (0..n).map(point).collect();
    reweighted(&complete(n as u32), |u, v| {
        (-(points[u][0] - points[v][0]).hypot(points[u][1] - points[v][1]).powi(2) / 2.0).exp()
    })
}

#[test]
fn rigid_pieces_act_as_single_vertices_on_every_scale() {
    for (side, light, lighter) in [(2, 1e-30, 1e-60), (30, 1e-40, 1e-300)] {
        let (m, block) = (side * side, generate::grid(side, side).unwrap());
        let graph = joined(&vec![block; 3], &[(0, m, light), (m + 1, 2 * m, lighter)]);
        let found = solve(&graph, Laplacian::Combinatorial, 4);
        let exact = [0.0, 1.5 * lighter / m as f64, 2.0 * light / m as f64, wave(1, 2 * side)];
        found
            .eigenvalues
            .iter()
            .zip(exact)
            .for_each(|(&found, exact)| assert_close(found, exact, 1e-9));
        assert!(found.notes[0].contains("below the rounding"), "{:?}", found.notes);
    }
}

/// The nonzero eigenvalues of a tree multiply to n times the product of its weights.
#[test]
fn weights_that_fade_without_a_gap_keep_every_eigenvalue() {
    for_seeds(20, |rng| {
        let n = rng.usize(3..90);
        let tree = connected(n, 0, 200.0, rng);
        let values = solve(&tree, Laplacian::Combinatorial, n).eigenvalues;
        let weights: f64 = tree.edges().map(|edge| edge.2.ln()).sum();
        let product: f64 = values[1..].iter().map(|value| value.ln()).sum();
        assert!((product - weights - (n as f64).ln()).abs() < 1e-6, "{values:?}");
    });
}

#[test]
fn far_blobs_are_separated_within_true_bounds() {
    for_seeds(30, |rng| {
        let graph = kernel(60, 2, (1.0, 14.0 + 26.0 * rng.f64()), rng);
        let laplacian = Some(LAPLACIANS[rng.usize(..3)]);
        let found = bisect(&graph, &BisectOptions { laplacian, ..Default::default() }).unwrap();
        assert!((0..60).all(|v| (found.labels[v] == found.labels[0]) == (v % 2 == 0)));
        let bounds = found.bounds;
        assert!(0.0 <= bounds.lower && bounds.lower <= found.ratio && found.ratio <= bounds.upper);
        if found.cut > 1e-290 {
            let rigid = found.cut / found.masses[0] + found.cut / found.masses[1];
            assert_close(found.algebraic_connectivity, rigid, 1e-6);
        }
    });
}

#[test]
fn every_bound_holds_on_kernels_with_strays() {
    for_seeds(40, |rng| {
        let shape = ([1.0, 4.0][rng.usize(..2)], 3.0 + 12.0 * rng.f64());
        let graph = kernel(rng.usize(6..100), rng.usize(1..5), shape, rng);
        let laplacian = Some(LAPLACIANS[rng.usize(..3)]);
        let found = bisect(&graph, &BisectOptions { laplacian, prove: true, ..Default::default() })
            .unwrap();
        let rated = score(&graph, &found.labels, &ScoreOptions { laplacian, ..Default::default() })
            .unwrap();
        let (bounds, energy) = (&rated.bounds, rated.dirichlet_energy);
        assert_eq!(rated.notes, [""; 0]);
        for chain in [
            [0.0, found.bounds.lower, found.unrefined_ratio, found.bounds.upper],
            [0.0, bounds.energy_lower, energy, bounds.energy_upper],
            [0.0, bounds.cut_lower, rated.cut, bounds.cut_upper],
            [
                0.0,
                bounds.dirichlet_lower[0],
                rated.dirichlet_eigenvalues[0],
                bounds.local_cheeger[0],
            ],
        ] {
            assert!(chain.windows(2).all(|pair| pair[0] <= pair[1] * (1.0 + 1e-6)), "{chain:?}");
        }
    });
}

#[test]
fn a_faint_link_between_expanders_needs_no_factor() {
    let half = connected(20_000, 5, 0.0, &mut fastrand::Rng::with_seed(0));
    let graph = joined(&[half.clone(), half], &[(0, 20_000, 1e-50)]);
    let found = cheeger::spectrum(&graph, &Default::default()).unwrap();
    assert_close(found.algebraic_connectivity, 1e-54, 1e-9);
    assert_eq!(found.plan.factor_nonzeros, None);
}
