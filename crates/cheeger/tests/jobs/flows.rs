use cheeger::cluster::{Constraint, FlowOptions, curvature};
use cheeger::{ClusterOptions, Clustering, Graph, Laplacian, Method, cluster, dirichlet, generate};
use fastrand::Rng;

use crate::support::*;

fn evolve(graph: &Graph, method: Method, init: &[u32], flow: FlowOptions) -> Clustering {
    cluster(
        graph,
        &ClusterOptions {
            method,
            init: Some(init.to_vec()),
            flow,
            keep_fields: true,
            ..Default::default()
        },
    )
    .unwrap()
}

/// A random graph, and random labels that use each of `k`.
fn scrambled(k: u32, rng: &mut Rng) -> (Graph, Vec<u32>) {
    let graph = connected(rng.usize(10..120), rng.usize(1..3), 1.0, rng);
    let labels =
        (0..graph.vertex_count() as u32).map(|v| if v < k { v } else { rng.u32(..k) }).collect();
    (graph, labels)
}

#[test]
fn every_method_finds_the_moons() {
    for count in [2, 3, 5] {
        let (graph, truth) = moons(count);
        let known = reveal(&truth, 25, &mut Rng::with_seed(0));
        for method in Method::ALL {
            // Methods that lower an eigenvalue prefer compact cells, and trim the tips of a moon.
            let is_compact = matches!(
                method,
                Method::Spectral
                    | Method::Dirichlet
                    | Method::Nmf
                    | Method::ReactionDiffusion
                    | Method::Particles
            );
            let goal = if is_compact { if count == 2 { 0.78 } else { 0.9 } } else { 0.95 };
            for labels in [Some(known.clone()), None] {
                let mut options = ClusterOptions { labels, ..options(method, count) };
                options.flow.jumps = (method == Method::Particles).then_some(100);
                options.starts = (method == Method::Tv).then_some(1);
                let found = accuracy(&cluster(&graph, &options).unwrap().labels, &truth);
                assert!(found >= goal, "{method} has {found} on {count} moons, not {goal}");
            }
        }
    }
}

#[test]
fn every_flow_cleans_up_a_noisy_start() {
    let rng = &mut Rng::with_seed(0);
    let (graph, truth) = planted(&[150, 120, 130, 100], 6, rng);
    let noisy: Vec<u32> =
        truth.iter().map(|&class| if rng.f64() < 0.3 { rng.u32(..4) } else { class }).collect();
    for method in Method::ALL {
        let found = evolve(&graph, method, &noisy, FlowOptions::default());
        assert!(found.labels.iter().zip(&truth).filter(|(a, b)| a == b).count() >= 485, "{method}");
    }
}

#[test]
fn energies_fall_from_a_random_start() {
    for_seeds(15, |rng| {
        let (graph, init) = scrambled(rng.u32(2..4), rng);
        for method in [
            Method::Tv,
            Method::Mbo,
            Method::GinzburgLandau,
            Method::CurvatureFlow,
            Method::Dirichlet,
        ] {
            let history = evolve(&graph, method, &init, FlowOptions::default()).energy_history;
            // Curvature flow records a step only when it moves, and then the cut falls strictly.
            let falls = if method == Method::CurvatureFlow {
                history.is_sorted_by(|a, b| a > b)
            } else {
                history[history.len() - 1] < history[0]
            };
            assert!(history.is_sorted_by(|a, b| a >= b) && falls, "{method}: {history:?}");
        }
    });
}

#[test]
fn total_variation_equals_the_balanced_cut_on_indicators() {
    let graph = planted(&[60, 40, 30], 8, &mut Rng::with_seed(0));
    let found = evolve(&graph.0, Method::Tv, &graph.1, FlowOptions::default());
    let fields = found.fields.unwrap();
    assert!((0..130).all(|v| fields.row(v).iter().all(|&f| f >= 0.0)
        && (fields.row(v).iter().sum::<f64>() - 1.0).abs() < 1e-5));
    let term = |(class, size): (u32, f64)| {
        cut(&graph.0, &graph.1.iter().map(|&c| u32::from(c == class)).collect::<Vec<_>>())
            / (2.0 * size).min(130.0 - size)
    };
    assert_close(
        found.energy_history[0],
        [(0, 60.0), (1, 40.0), (2, 30.0)].map(term).iter().sum(),
        1e-3,
    );
}

#[test]
fn a_sharp_phase_field_costs_four_times_the_cut() {
    let (graph, init) = scrambled(2, &mut Rng::with_seed(0));
    let found = evolve(
        &graph,
        Method::GinzburgLandau,
        &init,
        FlowOptions { epsilon: Some(1e-5), ..Default::default() },
    );
    assert_close(found.energy_history[0], 4.0 * cut(&graph, &init), 1e-3);
    assert!(found.fields.unwrap().values().iter().all(|p| (0.0..=1.0 + 1e-6).contains(p)));
}

#[test]
fn short_steps_freeze_mbo_and_curvature_flow() {
    for_seeds(30, |rng| {
        let (graph, init) = scrambled(2, rng);
        let sharpest = curvature(&graph, Laplacian::Normalized, &init)
            .unwrap()
            .into_iter()
            .fold(0.0, f64::max);
        let moves = |method, tau| {
            evolve(&graph, method, &init, FlowOptions { tau: Some(tau), ..Default::default() })
                .labels
                != init
        };
        assert!(
            !moves(Method::Mbo, 0.99 * 2f64.ln()) && !moves(Method::Mbo, 0.99 / (2.0 * sharpest))
        );
        assert!(!moves(Method::CurvatureFlow, 0.99 / sharpest));
        assert!(moves(Method::CurvatureFlow, 1.5 / sharpest) && moves(Method::Mbo, 4.0));
    });
}

#[test]
fn a_step_of_curvature_flow_is_the_best_by_enumeration() {
    for_seeds(60, |rng| {
        let (n, tau) = (rng.usize(6..12), 1.0 + 3.0 * rng.f64());
        let graph = connected(n, 1, 1.0, rng);
        let init: Vec<u32> = (0..n).map(|v| u32::from(v >= n / 2)).collect();
        let mut hops = vec![f64::MAX; n];
        for (u, v, _) in
            (0..n).flat_map(|_| graph.edges()).flat_map(|(u, v, w)| [(u, v, w), (v, u, w)])
        {
            hops[u] = hops[u].min(if init[u] == init[v] { hops[v] + 1.0 } else { 1.0 });
        }
        let cost = |labels: &[u32]| {
            cut(&graph, labels)
                + (0..n)
                    .filter(|&v| labels[v] != init[v])
                    .map(|v| graph.degree(v) * hops[v] / tau)
                    .sum::<f64>()
        };
        let all = (0u32..1 << n).map(|mask| (0..n).map(|v| mask >> v & 1).collect::<Vec<_>>());
        let best = all.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap();
        let found = evolve(
            &graph,
            Method::CurvatureFlow,
            &init,
            FlowOptions { tau: Some(tau), steps: Some(1), ..Default::default() },
        );
        // A step that would empty a cluster is not taken.
        assert_close(
            cost(&found.labels),
            cost(if best.contains(&0) && best.contains(&1) { &best } else { &init }),
            1e-8,
        );
    });
}

#[test]
fn a_disc_on_a_grid_shrinks() {
    let grid = generate::grid(41, 41).unwrap();
    let disc: Vec<u32> = (0..41 * 41)
        .map(|v: i32| u32::from((v / 41 - 20).pow(2) + (v % 41 - 20).pow(2) <= 100))
        .collect();
    for (method, tau) in [(Method::CurvatureFlow, 40.0), (Method::Mbo, 20.0)] {
        let after = |steps| {
            evolve(
                &grid,
                method,
                &disc,
                FlowOptions { tau: Some(tau), steps: Some(steps), ..Default::default() },
            )
        };
        let (one, three) = (after(1), after(3));
        assert!(
            three.sizes[1] < one.sizes[1] && one.sizes[1] < members(&disc, 1).len(),
            "{method}"
        );
        assert!(
            three.labels.iter().zip(&disc).all(|(now, before)| now <= before)
                && three.labels[20 * 41 + 20] == 1
        );
    }
}

#[test]
fn mbo_meets_class_sizes_and_can_diffuse_in_eigenvectors() {
    let (graph, truth) = planted(&[200, 200, 200], 5, &mut Rng::with_seed(0));
    let sized = evolve(
        &graph,
        Method::Mbo,
        &truth,
        FlowOptions { class_sizes: Some(vec![3.0, 2.0, 1.0]), ..Default::default() },
    );
    assert_eq!(sized.sizes, [300, 200, 100]);
    let noisy: Vec<u32> =
        truth.iter().zip(0..).map(|(class, v)| (class + u32::from(v % 4 == 0)) % 3).collect();
    assert!(
        accuracy(
            &evolve(
                &graph,
                Method::Mbo,
                &noisy,
                FlowOptions { eigenvectors: Some(10), ..Default::default() }
            )
            .labels,
            &truth
        ) > 0.98
    );
}

#[test]
fn the_error_of_the_plain_factor_is_twice_the_dirichlet_energy() {
    for_seeds(10, |rng| {
        let (graph, init) = scrambled(3, rng);
        let found = evolve(
            &graph,
            Method::Nmf,
            &init,
            FlowOptions { smoothing: Some(0.0), ..Default::default() },
        );
        let (factor, n) = (found.fields.unwrap(), graph.vertex_count());
        let similarity = |u: usize, v| {
            graph.edges_of(u).find(|edge| edge.0 == v).map_or(0.0, |edge| edge.1)
                / (graph.degree(u) * graph.degree(v)).sqrt()
        };
        let product =
            |u, v| factor.row(u).iter().zip(factor.row(v)).map(|(a, b)| a * b).sum::<f64>();
        let excess: f64 = (0..n * n)
            .map(|at| (at / n, at % n))
            .map(|(u, v)| (similarity(u, v) - product(u, v)).powi(2) - similarity(u, v).powi(2))
            .sum();
        assert_close(
            excess + 3.0,
            2.0 * dense_energy(&graph, Laplacian::Normalized, &found.labels, 3),
            1e-5,
        );
    });
}

#[test]
fn strong_competition_gives_eigenvectors_under_unit_norm_only() {
    let path = generate::path(6).unwrap();
    for (constraint, profile) in
        [(Constraint::Norm, [2.247, 1.802, 1.0]), (Constraint::Mass, [6.0, 5.0, 3.0])]
    {
        let flow = FlowOptions {
            constraint: Some(constraint),
            gamma: Some(1e6),
            steps: Some(100),
            ..Default::default()
        };
        let init = Some(vec![0, 0, 0, 1, 1, 1]);
        let options = ClusterOptions {
            init,
            flow,
            keep_fields: true,
            laplacian: Some(Laplacian::Combinatorial),
            ..options(Method::ReactionDiffusion, 2)
        };
        let density = cluster(&path, &options).unwrap().fields.unwrap().column(0);
        (0..3).for_each(|v| assert_close(density[v] / density[2], profile[v] / profile[2], 3e-3));
        assert_close(
            density.iter().map(|p| if constraint == Constraint::Norm { p * p } else { *p }).sum(),
            1.0,
            1e-5,
        );
    }
}

#[test]
fn one_species_settles_on_the_dirichlet_eigenvector() {
    let graph = connected(30, 1, 1.0, &mut Rng::with_seed(0));
    for laplacian in [Laplacian::Normalized, Laplacian::Combinatorial] {
        let flow = FlowOptions {
            absorbing: Some((0..30).map(|v| v >= 27).collect()),
            particles: Some(5000),
            jumps: Some(600),
            ..Default::default()
        };
        let found = cluster(
            &graph,
            &ClusterOptions {
                flow,
                keep_fields: true,
                laplacian: Some(laplacian),
                ..options(Method::Particles, 1)
            },
        )
        .unwrap();
        let exact = dirichlet::eigenpair(&graph, laplacian, &(0..27).collect::<Vec<_>>()).unwrap();
        let law: Vec<f64> = laplacian
            .masses(&graph)
            .unwrap()
            .iter()
            .zip(&exact.vector)
            .map(|(m, x)| m * x)
            .collect();
        let distance: f64 = law
            .iter()
            .zip(found.fields.unwrap().values())
            .map(|(p, seen)| (p / law.iter().sum::<f64>() - seen).abs())
            .sum();
        assert!(distance < 0.05, "{distance}");
        assert_close(found.energy_history[10..].iter().sum::<f64>() / 10.0, exact.value, 0.05);
    }
}
