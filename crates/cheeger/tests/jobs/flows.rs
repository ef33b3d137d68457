use cheeger::cluster::{Constraint, FlowOptions, Start, curvature};
use cheeger::{ClusterOptions, Clustering, Graph, Laplacian, Method, cluster, dirichlet, generate};
use fastrand::Rng;

use crate::support::*;

type Energy<'a, T> = &'a dyn Fn(&[T]) -> f64;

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

fn own(method: Method, k: usize) -> ClusterOptions {
    ClusterOptions { start: Some(Start::Own), ..options(method, k) }
}

#[test]
fn every_method_finds_the_moons_from_its_own_start() {
    for count in [2, 3, 5] {
        let (graph, truth) = moons(count);
        let known = reveal(&truth, 25, &mut Rng::with_seed(0));
        for method in Method::ALL {
            for labels in [Some(known.clone()), None] {
                let is_labelled = labels.is_some();
                let mut options = ClusterOptions { labels, ..own(method, count) };
                options.flow.jumps = (method == Method::Particles).then_some(200);
                options.starts = (method == Method::Tv && !is_labelled).then_some(4);
                let found = cluster(&graph, &options).unwrap();
                let share = accuracy(&found.labels, &truth);
                // Without labels, most methods keep the compact cells of their start, which trim the
                // tips of a moon. So do those that lower an eigenvalue.
                let goal = match method {
                    Method::Spectral | Method::ReactionDiffusion | Method::Particles => 0.75,
                    Method::Nmf | Method::Dirichlet => 0.8,
                    _ if is_labelled => 0.92,
                    Method::Auto | Method::Tv => 0.85,
                    _ => 0.8,
                };
                assert!(share >= goal, "{method} has {share} on {count} moons, not {goal}");
                assert!(!found.start.contains("auto"), "{method} starts from {}", found.start);
            }
        }
    }
}

/// The nearest label is often wrong where classes mix, so a method that did nothing would fail.
#[test]
fn every_method_beats_the_nearest_label_that_it_starts_from() {
    let rng = &mut Rng::with_seed(0);
    let (graph, truth) = planted(&[150, 120, 130, 100], 6, rng);
    let (few, many) = (reveal(&truth, 3, rng), reveal(&truth, 15, rng));
    for method in &Method::ALL[1..] {
        // A phase field starts from a mixture, which a few labels cannot pull apart.
        let labels = Some(if *method == Method::GinzburgLandau { &many } else { &few }.clone());
        let found = cluster(&graph, &ClusterOptions { labels, ..own(*method, 4) });
        let found = found.unwrap();
        let wrong = found.labels.iter().zip(&truth).filter(|(a, b)| a != b).count();
        // Total variation starts from the diffused labels, which are right already.
        let has_worked = found.moved > 30 || *method == Method::Tv;
        assert!(wrong <= 15 && has_worked, "{method}: {wrong} wrong, {} moved", found.moved);
    }
}

#[test]
fn a_result_says_how_it_started_and_what_moved() {
    let (graph, init) = scrambled(3, &mut Rng::with_seed(1));
    for method in Method::ALL {
        let found = evolve(&graph, method, &init, FlowOptions::default());
        let moved = found.labels.iter().zip(&init).filter(|(now, before)| now != before).count();
        assert_eq!((&*found.start, found.moved), ("the given partition", moved), "{method}");
        assert!(moved > 0, "{method}");
        assert_eq!(found.energy_graph.size.vertices, graph.vertex_count());
    }
    let start = |options| cluster(&graph, &options).map(|found| found.start);
    assert_eq!(start(options(Method::Mbo, 3)).unwrap(), "the answer of auto");
    assert_eq!(start(own(Method::Mbo, 3)).unwrap(), "the spectral clusters");
    let from_auto = ClusterOptions { start: Some(Start::Auto), ..options(Method::Spectral, 3) };
    assert_eq!(start(from_auto).unwrap(), "the answer of auto");
    assert!(start(ClusterOptions { k: None, ..own(Method::Mbo, 3) }).is_err());
}

#[test]
fn particles_do_not_depend_on_the_threads() {
    let graph = generate::grid(60, 50).unwrap();
    let mut options = ClusterOptions { keep_fields: true, ..own(Method::Particles, 3) };
    options.flow.jumps = Some(60);
    assert_repeatable(|| cluster(&graph, &options).unwrap().fields.unwrap().into_values());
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

/// `Σ ⟨1 − χ, exp(−τΔ) χ⟩` for the normalised Laplacian, by the series of the exponential.
fn heat_content(graph: &Graph, labels: &[u32], tau: f64) -> f64 {
    let of_cluster = |cluster: u32| {
        let mut term: Vec<f64> = labels.iter().map(|&label| f64::from(label == cluster)).collect();
        let mut lost = 0.0;
        for order in 1..40 {
            let mean =
                |v| graph.edges_of(v).map(|(u, w)| w * term[u]).sum::<f64>() / graph.degree(v);
            term = (0..labels.len()).map(|v| mean(v) * tau / f64::from(order)).collect();
            let outside = (0..labels.len()).filter(|&v| labels[v] != cluster);
            lost += outside.map(|v| graph.degree(v) * term[v]).sum::<f64>();
        }
        lost * (-tau).exp()
    };
    (0..=*labels.iter().max().unwrap()).map(of_cluster).sum()
}

/// The energies are worked out here from the labels, and not read from the history.
#[test]
fn each_step_that_moves_a_vertex_lowers_the_energy() {
    for_seeds(8, |rng| {
        let (graph, init) = scrambled(2, rng);
        let relaxed = |labels: &[u32]| {
            let value = |cell: u32| {
                let cell: Vec<u32> = members(labels, cell).into_iter().map(|v| v as u32).collect();
                dirichlet::relaxed_eigenpair(&graph, Laplacian::Normalized, &cell, 0.5).unwrap()
            };
            value(0).value + value(1).value
        };
        let timed = FlowOptions { tau: Some(3.0), floor: Some(0.0), ..Default::default() };
        let energies: [(_, _, Energy<u32>); 3] = [
            (Method::Mbo, timed.clone(), &|labels| heat_content(&graph, labels, 3.0)),
            (Method::CurvatureFlow, FlowOptions { tau: Some(1.7), ..timed }, &|labels| {
                cut(&graph, labels)
            }),
            (Method::Dirichlet, FlowOptions { alpha: Some(0.5), ..Default::default() }, &relaxed),
        ];
        for (method, flow, energy) in energies {
            let after = |steps| {
                let flow = FlowOptions { steps: Some(steps), ..flow.clone() };
                let found = evolve(&graph, method, &init, flow);
                // These are the labels of the last step, before any polish.
                let fields = found.fields.filter(|_| method == Method::Dirichlet);
                let greater = |f: cheeger::Block| {
                    (0..init.len()).map(|v| u32::from(f.row(v)[1] > f.row(v)[0])).collect()
                };
                fields.map_or(found.labels, greater)
            };
            let mut path: Vec<Vec<u32>> =
                [init.clone()].into_iter().chain((1..5).map(after)).collect();
            path.dedup();
            let energies: Vec<f64> = path.iter().map(|labels| energy(labels)).collect();
            assert!(
                path.len() > 1 && energies.is_sorted_by(|a, b| a > b),
                "{method}: {energies:?}"
            );
        }
    });
}

#[test]
fn the_last_energy_is_that_of_the_fields_and_under_that_of_the_start() {
    for_seeds(10, |rng| {
        let (graph, init) = scrambled(2, rng);
        let sharp: Vec<f64> = init.iter().map(|&label| f64::from(label)).collect();
        let edges = |p: &[f64], power| -> f64 {
            graph.edges().map(|(u, v, w)| w * (p[u] - p[v]).abs().powi(power)).sum()
        };
        // Two fields add up to 1, so each has half of the energy.
        let balanced = |p: &[f64]| {
            let mut sorted = p.to_vec();
            sorted.sort_by(f64::total_cmp);
            2.0 * edges(p, 1) / p.iter().map(|p| (p - sorted[sorted.len() / 2]).abs()).sum::<f64>()
        };
        let phase = |p: &[f64]| {
            let wells =
                p.iter().enumerate().map(|(v, p)| graph.degree(v) * (p * (1.0 - p)).powi(2));
            4.0 * edges(p, 2) + 8.0 * wells.sum::<f64>()
        };
        let energies: [(_, Energy<f64>); 2] =
            [(Method::Tv, &balanced), (Method::GinzburgLandau, &phase)];
        for (method, energy) in energies {
            let found = evolve(&graph, method, &init, FlowOptions::default());
            let reached = energy(&found.fields.unwrap().column(1));
            assert_close(*found.energy_history.last().unwrap(), reached, 2e-2);
            assert!(reached < 0.95 * energy(&sharp), "{method}");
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
            evolve(
                &graph,
                method,
                &init,
                FlowOptions { tau: Some(tau), floor: Some(0.0), ..Default::default() },
            )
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
            FlowOptions { tau: Some(tau), floor: Some(0.0), steps: Some(1), ..Default::default() },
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
fn a_disc_on_a_grid_shrinks_unless_it_has_a_floor() {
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
                FlowOptions {
                    tau: Some(tau),
                    floor: Some(0.0),
                    steps: Some(steps),
                    ..Default::default()
                },
            )
        };
        let held =
            evolve(&grid, method, &disc, FlowOptions { tau: Some(tau), ..Default::default() });
        assert!(5 * (held.sizes[1] + 1) >= 4 * members(&disc, 1).len(), "{method}");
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
