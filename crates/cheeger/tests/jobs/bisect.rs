use std::f64::consts::PI;

use cheeger::{
    BisectOptions, Bisection, Graph, Laplacian, Rounding, bisect, generate, sweep_profile,
};

use crate::support::*;

fn run(graph: &Graph, rounding: Rounding, no_refine: bool) -> Bisection {
    bisect(graph, &BisectOptions { rounding, no_refine, ..Default::default() }).unwrap()
}

fn ratio(graph: &Graph, masses: &[f64], labels: &[u32]) -> f64 {
    let mass = |side| members(labels, side).iter().map(|&v| masses[v]).sum::<f64>();
    cut(graph, labels) / mass(0).min(mass(1))
}

#[test]
fn the_bounds_enclose_the_best_cut_by_enumeration() {
    for_seeds(150, |rng| {
        let (n, laplacian) = (rng.usize(2..12), LAPLACIANS[rng.usize(..3)]);
        let graph = connected(n, rng.usize(..3), 2.0 * f64::from(rng.bool()), rng);
        let masses = laplacian.masses(&graph).unwrap();
        let found = bisect(
            &graph,
            &BisectOptions { laplacian: Some(laplacian), prove: true, ..Default::default() },
        )
        .unwrap();
        let best = splits(n).map(|labels| ratio(&graph, &masses, &labels)).fold(f64::MAX, f64::min);
        assert!(
            found.bounds.proven
                && found.bounds.lower <= best
                && found.bounds.cut_lower <= found.cut
        );
        assert_close(found.ratio, ratio(&graph, &masses, &found.labels), 1e-12);
        assert_at_most(best, found.ratio);
        assert_at_most(found.ratio, found.unrefined_ratio);
        assert_at_most(found.unrefined_ratio, found.bounds.upper);
    });
}

#[test]
fn the_sweep_of_any_vector_meets_cheegers_bound() {
    for_seeds(100, |rng| {
        let graph = connected(rng.usize(2..60), 2, 3.0, rng);
        let (degrees, x): (_, Vec<f64>) =
            (graph.degrees(), (0..graph.vertex_count()).map(|_| normal(rng)).collect());
        let mean =
            x.iter().zip(&degrees).map(|(x, d)| x * d).sum::<f64>() / degrees.iter().sum::<f64>();
        let spread: f64 = x.iter().zip(&degrees).map(|(x, d)| d * (x - mean).powi(2)).sum();
        let energy: f64 = graph.edges().map(|(u, v, w)| w * (x[u] - x[v]).powi(2)).sum();
        let least = sweep_profile(&graph, Laplacian::Normalized, &x)
            .unwrap()
            .into_iter()
            .fold(f64::MAX, f64::min);
        assert_at_most(least, (2.0 * energy / spread).sqrt());
    });
}

#[test]
fn the_median_has_equal_halves_with_ties_and_in_pieces() {
    let pendant = Graph::from_edges(
        6,
        complete(5).edges().map(|(u, v, _)| (u as u32, v as u32)).chain([(0, 5)]),
    )
    .unwrap();
    assert_eq!(run(&pendant, Rounding::Median, true).sizes, [3, 3]);
    for_seeds(40, |rng| {
        let pieces: Vec<Graph> =
            (0..rng.usize(1..4)).map(|_| connected(rng.usize(2..90), 1, 1.0, rng)).collect();
        let graph = union(&pieces);
        let (n, found) = (graph.vertex_count(), run(&graph, Rounding::Median, false));
        assert_eq!(found.sizes, [n.div_ceil(2), n / 2]);
        assert_at_most(found.ratio, run(&graph, Rounding::Median, true).ratio);
    });
}

#[test]
fn the_side_that_is_not_positive_is_connected() {
    let star = Graph::from_edges(4, [(0, 1), (0, 2), (0, 3)]).unwrap();
    let check = |graph: &Graph| {
        let found = run(graph, Rounding::Zero, false);
        assert_eq!(found.ratio, found.unrefined_ratio);
        let side: Vec<u32> = members(&found.labels, 0).into_iter().map(|v| v as u32).collect();
        assert_eq!(graph.subgraph(&side).unwrap().components().count(), 1);
    };
    [star, generate::path(3).unwrap(), generate::grid(21, 11).unwrap()].iter().for_each(check);
    for_seeds(40, |rng| check(&connected(rng.usize(2..150), rng.usize(..2), 0.0, rng)));
}

#[test]
fn a_square_grid_is_cut_straight_at_every_seed() {
    let grid = generate::grid(60, 60).unwrap();
    for seed in 0..5 {
        let found = bisect(&grid, &BisectOptions { seed, ..Default::default() }).unwrap();
        assert_eq!((found.cut, found.sizes), (60.0, [1800, 1800]));
    }
}

#[test]
fn a_light_cut_is_not_lost_among_heavy_edges() {
    let mut rng = fastrand::Rng::with_seed(0);
    let graph = reweighted(&generate::grid(20, 30).unwrap(), |u, v| {
        if u % 30 == 11 && v % 30 == 12 { 1e-9 } else { 1e3 * (1.0 + rng.f64()) }
    });
    assert_close(run(&graph, Rounding::Sweep, true).cut, 20e-9, 1e-12);
}

#[test]
fn components_are_separated_with_proven_bounds_of_zero() {
    let found = run(&union(&[cycle(30), cycle(20), cycle(10)]), Rounding::Sweep, false);
    assert_eq!(
        (found.cut, found.sizes, found.bounds.upper, found.bounds.proven),
        (0.0, [30, 30], 0.0, true)
    );
}

#[test]
fn a_proven_bound_is_just_under_the_true_one() {
    let found = bisect(
        &generate::grid(40, 70).unwrap(),
        &BisectOptions { prove: true, ..Default::default() },
    )
    .unwrap();
    let share = found.bounds.lower / (1.0 - (PI / 70.0).cos());
    assert!(found.bounds.proven && (0.98..1.0).contains(&share), "{share}");
}

#[test]
fn threads_do_not_change_the_answer() {
    let mut rng = fastrand::Rng::with_seed(1);
    let graph = reweighted(&generate::grid(130, 100).unwrap(), |_, _| 0.5 + rng.f64());
    assert_repeatable(|| run(&graph, Rounding::Sweep, false).labels);
}

#[test]
fn a_tree_gets_its_best_edge() {
    for_seeds(10, |rng| {
        let n = 150;
        let edges: Vec<_> = (1..n).map(|v| (v, rng.u32(..v), 0.1 + 3.0 * rng.f64())).collect();
        let without = |gone: usize| {
            let rest = edges.iter().enumerate().filter(|edge| edge.0 != gone).map(|edge| *edge.1);
            let sizes = Graph::from_weighted_edges(n as usize, rest).unwrap().components().sizes;
            edges[gone].2 / sizes[0].min(sizes[1]) as f64
        };
        let tree = Graph::from_weighted_edges(n as usize, edges.clone()).unwrap();
        let least = (0..edges.len()).map(without).fold(f64::MAX, f64::min);
        assert_close(bisect(&tree, &Default::default()).unwrap().ratio, least, 1e-12);
    });
}
