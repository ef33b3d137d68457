//! The balance promise on random inputs, known optima, and what each option is for.

use cheeger::partition::{Effort, Method, Objective, Partition, PartitionOptions, partition};
use cheeger::{Error, Graph, NONE};
use fastrand::Rng;

fn grid(width: u32, height: u32) -> Graph {
    let n = width * height;
    let across = (0..n).filter(|v| (v + 1) % width != 0).map(|v| (v, v + 1));
    Graph::from_edges(n as usize, across.chain((width..n).map(|v| (v - width, v)))).unwrap()
}

/// Heavy-tailed degrees, with most edges inside blocks of 100.
fn network(n: u32, rng: &mut Rng) -> Graph {
    let edges = (0..6 * n).map(|edge| {
        let u = edge % n;
        let block = if rng.u8(..10) == 0 { rng.u32(..n) } else { u } / 100 * 100;
        (u, (block + (100.0 * rng.f64().powi(4)) as u32).min(n - 1))
    });
    Graph::from_edges(n as usize, edges).unwrap()
}

fn parts(k: usize) -> PartitionOptions {
    PartitionOptions { k, ..Default::default() }
}

fn weight(graph: &Graph, vertex: usize, c: usize) -> f64 {
    graph.vertex_weights().map_or(1.0, |all| all[vertex * graph.constraints() + c])
}

fn cut(graph: &Graph, labels: &[u32]) -> f64 {
    graph.edges().filter(|&(u, v, _)| labels[u] != labels[v]).map(|edge| edge.2).sum()
}

/// The promise, worked out without the library.
fn is_valid(graph: &Graph, options: &PartitionOptions, labels: &[u32]) -> bool {
    let (n, k) = (graph.vertex_count(), options.k);
    let sizes = options.targets.clone().unwrap_or(vec![1.0; k]);
    let members = |part: usize| (0..n).filter(move |&v| labels[v] as usize == part);
    let balanced = (0..graph.constraints()).all(|c| {
        let total: f64 = (0..n).map(|v| weight(graph, v, c)).sum();
        let whole = (0..n).all(|v| weight(graph, v, c).fract() == 0.0);
        (0..k).all(|part| {
            let target = total * sizes[part] / sizes.iter().sum::<f64>();
            // The slack covers rounding only.
            let target = if whole { target.ceil() } else { target * (1.0 + 1e-10) };
            members(part).map(|v| weight(graph, v, c)).sum::<f64>()
                <= (1.0 + options.imbalance) * target
        })
    });
    let pinned =
        options.fixed.iter().flatten().zip(labels).all(|(&pin, &l)| pin == NONE || pin == l);
    let connected = || {
        let inside = graph.edges().filter(|&(u, v, _)| labels[u] == labels[v]);
        let kept = Graph::from_edges(n, inside.map(|(u, v, _)| (u as u32, v as u32))).unwrap();
        kept.components().count() == k
    };
    let filled = (0..k).all(|part| members(part).next().is_some());
    balanced
        && pinned
        && filled
        && labels.iter().all(|&l| (l as usize) < k)
        && (!options.connected || connected())
}

fn solve(graph: &Graph, options: &PartitionOptions) -> Partition {
    let found = partition(graph, options).unwrap();
    assert!(is_valid(graph, options, &found.labels));
    found
}

fn random_job(n: usize, most_parts: usize, rng: &mut Rng) -> (Graph, PartitionOptions) {
    let unit = [1.0, 1.0, 1e-200, 1e200][rng.usize(..4)];
    let (spread, reach) = (rng.i32(0..4), [3, n, n][rng.usize(..3)]);
    let hubs = if rng.bool() { n } else { n.div_ceil(20) };
    let edges: Vec<_> = (0..rng.usize(..4 * n))
        .map(|_| {
            let u = rng.usize(..hubs);
            (
                u as u32,
                ((u + rng.usize(..=reach)) % n) as u32,
                unit * (0.01 + rng.f64()).powi(spread),
            )
        })
        .collect();
    let mut graph = Graph::from_weighted_edges(n, edges).unwrap();
    if rng.bool() {
        let (width, kind) = ([1, 1, 2, 3][rng.usize(..4)], rng.u8(..3));
        let weights = (0..n * width).map(|_| match kind {
            0 => f64::from(rng.u8(..4)),
            1 => rng.f64(),
            _ => rng.u64(1 << 33..1 << 35) as f64,
        });
        graph = graph.with_vertex_weights(weights.collect(), width).unwrap();
    }
    let k = rng.usize(1..=n.min(most_parts));
    let labels = |share: f64, rng: &mut Rng| -> Vec<u32> {
        (0..n).map(|_| if rng.f64() < share { rng.u32(..k as u32) } else { NONE }).collect()
    };
    let init = (rng.u8(..5) == 0).then(|| labels(0.9, rng));
    let options = PartitionOptions {
        k,
        imbalance: [0.0, 0.03, 0.03, 0.5][rng.usize(..4)],
        effort: [Effort::Fast, Effort::Default, Effort::Best][rng.usize(..3)],
        targets: (rng.u8(..4) == 0).then(|| (0..k).map(|_| f64::from(rng.u8(1..5))).collect()),
        connected: rng.u8(..5) == 0,
        objective: if rng.u8(..4) == 0 { Objective::Volume } else { Objective::Cut },
        method: if init.is_none() && rng.u8(..6) == 0 {
            Method::Spectral
        } else {
            Method::Multilevel
        },
        fixed: (rng.u8(..4) == 0).then(|| labels(0.1, rng)),
        init,
        seed: rng.u64(..),
        ..Default::default()
    };
    (graph, options)
}

#[test]
fn every_answer_keeps_the_promise() {
    let mut answers = 0;
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let n = if seed % 8 == 0 { rng.usize(300..900) } else { rng.usize(1..100) };
        let (graph, options) = random_job(n, if seed % 3 == 0 { n } else { 8 }, &mut rng);
        match partition(&graph, &options) {
            Ok(found) => {
                assert!(is_valid(&graph, &options, &found.labels), "seed {seed}");
                assert!((found.cut - cut(&graph, &found.labels)).abs() <= 1e-9 * found.cut);
                answers += 1;
            }
            Err(Error::Unbalanced { .. } | Error::Infeasible(_) | Error::Vertex { .. }) => {
                let is_hard = graph.vertex_weights().is_some()
                    || options.connected
                    || options.fixed.is_some();
                assert!(is_hard, "seed {seed}: unit weights can always be balanced");
            }
            Err(error) => panic!("seed {seed}: {error}"),
        }
    }
    assert!(answers > 200, "only {answers} inputs were feasible");
}

#[test]
fn tiny_graphs_agree_with_enumeration() {
    let (mut compared, mut optimal) = (0, 0);
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let n = rng.usize(2..8);
        let (graph, options) = random_job(n, 3, &mut rng);
        let k = options.k as u32;
        let all = (0..k.pow(n as u32))
            .map(|code| (0..n as u32).map(|v| code / k.pow(v) % k).collect::<Vec<_>>());
        let valid = all.filter(|labels| is_valid(&graph, &options, labels));
        let least = valid.map(|labels| cut(&graph, &labels)).min_by(f64::total_cmp);
        let found = partition(&graph, &options);
        assert_eq!(found.is_ok(), least.is_some(), "seed {seed}: {found:?}");
        if let (Ok(found), Some(least), None, Objective::Cut) =
            (found, least, &options.init, options.objective)
        {
            compared += 1;
            optimal += usize::from(found.cut <= least * (1.0 + 1e-9));
        }
    }
    assert!(100 * optimal >= 95 * compared, "{optimal} of {compared} are optimal");
}

#[test]
fn grids_are_cut_nearly_into_blocks() {
    let graph = grid(40, 24);
    for (effort, slack) in [(Effort::Default, 1.25), (Effort::Best, 1.15)] {
        for seed in 0..4 {
            // Fifteen blocks of 8 by 8 cut 176 edges.
            let found =
                solve(&graph, &PartitionOptions { imbalance: 0.0, effort, seed, ..parts(15) });
            assert!(found.cut <= 176.0 * slack, "{effort:?} cut {}", found.cut);
        }
    }
    for method in [Method::Multilevel, Method::Spectral] {
        let options = PartitionOptions { effort: Effort::Best, method, ..parts(3) };
        assert_eq!(solve(&grid(90, 20), &options).cut, 40.0);
    }
}

#[test]
fn a_scattered_numbering_costs_no_cut() {
    let mut places: Vec<u32> = (0..24_000).collect();
    Rng::with_seed(3).shuffle(&mut places);
    let plain = grid(400, 60);
    let edges = plain.edges().map(|(u, v, _)| (places[u], places[v]));
    // Three straight cuts have 180 edges.
    assert!(solve(&Graph::from_edges(24_000, edges).unwrap(), &parts(4)).cut <= 1.25 * 180.0);
}

#[test]
fn the_centre_of_a_star_keeps_all_the_leaves_it_may() {
    let star = Graph::from_edges(8000, (1..8000).map(|leaf| (0, leaf))).unwrap();
    assert_eq!(solve(&star, &parts(8)).cut, 8000.0 - 1030.0);
}

#[test]
fn a_ring_of_cliques_is_cut_between_them() {
    let inside = (0..63u32).flat_map(|u| (u / 9 * 9..u).map(move |v| (u, v)));
    let graph =
        Graph::from_edges(63, inside.chain((0..7).map(|c| (9 * c, (9 * c + 10) % 63)))).unwrap();
    assert_eq!(solve(&graph, &parts(7)).cut, 7.0);
}

#[test]
fn a_light_seam_is_found_at_any_scale() {
    for unit in [1e-300, 0.5, 1e13, 1e300] {
        let plain = grid(60, 8);
        let seam = |u: usize, v: usize| u / 60 == 3 && v / 60 == 4;
        let edges = plain
            .edges()
            .map(|(u, v, _)| (u as u32, v as u32, unit * if seam(u, v) { 0.01 } else { 1.0 }));
        let found = solve(&Graph::from_weighted_edges(480, edges).unwrap(), &parts(2));
        assert!((found.cut / unit - 0.6).abs() < 1e-9);
    }
}

#[test]
fn labels_do_not_depend_on_the_thread_count() {
    for graph in [grid(150, 120), network(12_000, &mut Rng::with_seed(1))] {
        for (effort, k) in [(Effort::Default, 37), (Effort::Best, 3)] {
            let [one, many] = [1, 3].map(|threads| {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                pool.install(|| solve(&graph, &PartitionOptions { effort, ..parts(k) }).labels)
            });
            assert!(one == many);
        }
    }
}

#[test]
fn several_weights_are_balanced_together() {
    // The second weight lies in one corner, which every part must therefore reach.
    let weights =
        (0..6400).flat_map(|v| [1.0, f64::from(v % 80 < 30 && v < 2400), f64::from(v / 80 % 7)]);
    let graph = grid(80, 80).with_vertex_weights(weights.collect(), 3).unwrap();
    let found = solve(&graph, &parts(8));
    assert!(found.cut < 800.0, "cut {}", found.cut);
}

#[test]
fn a_tree_splits_into_the_connected_parts_it_was_made_of() {
    for seed in 0..10 {
        let mut rng = Rng::with_seed(seed);
        let edges = (1..300).map(|v| (v, rng.u32(if v % 50 == 0 { 0..v } else { v / 50 * 50..v })));
        let options = PartitionOptions { connected: true, imbalance: 0.0, ..parts(6) };
        assert_eq!(solve(&Graph::from_edges(300, edges).unwrap(), &options).cut, 5.0);
    }
}

#[test]
fn connected_parts_reach_distant_pins() {
    let mut fixed = vec![NONE; 1600];
    (fixed[0], fixed[39], fixed[1599], fixed[820]) = (0, 0, 1, 2);
    solve(&grid(40, 40), &PartitionOptions { connected: true, fixed: Some(fixed), ..parts(4) });
}

#[test]
fn rebalancing_moves_little() {
    let old = solve(&grid(80, 80), &parts(8));
    let options = PartitionOptions { init: Some(old.labels.clone()), ..parts(8) };
    assert!(solve(&grid(80, 80), &options).moved.unwrap().fraction < 0.02);

    let weights = old.labels.iter().map(|&part| if part == 0 { 1.5 } else { 1.0 }).collect();
    let new = solve(&grid(80, 80).with_vertex_weights(weights, 1).unwrap(), &options);
    // Part 0 must give up 5% of the total, and its neighbours have to pass most of that on.
    assert!(
        new.moved.unwrap().fraction < 0.15 && new.cut < 1.2 * old.cut,
        "{:?}, cut {}",
        new.moved,
        new.cut
    );
}

#[test]
fn the_volume_objective_lowers_the_volume() {
    let graph = network(3000, &mut Rng::with_seed(2));
    let [by_cut, by_volume] = [Objective::Cut, Objective::Volume].map(|objective| {
        solve(&graph, &PartitionOptions { objective, ..parts(7) }).communication_volume
    });
    assert!(by_volume < by_cut, "{by_volume} against {by_cut}");
}

#[test]
fn refusals_give_the_numbers() {
    let refusal = |graph: &Graph, options| partition(graph, &options).unwrap_err().to_string();
    let weighted = |weights: &[f64]| grid(3, 1).with_vertex_weights(weights.to_vec(), 1).unwrap();
    assert!(refusal(&grid(4, 3), parts(20)).contains("12 vertices cannot fill 20 parts"));
    assert!(
        refusal(&weighted(&[1.0, 100.0, 1.0]), parts(2))
            .contains("weighs 100, but a part may hold only 52")
    );
    assert!(refusal(&weighted(&[10.0; 3]), parts(2)).contains("the best reached 0.3334"));
    let pinned = PartitionOptions { fixed: Some(vec![0, 0, 0, NONE]), ..parts(2) };
    assert!(refusal(&grid(2, 2), pinned).contains("fixed to part 0 weigh 3"));
    let apart = PartitionOptions { connected: true, ..parts(2) };
    assert!(refusal(&Graph::from_edges(3, []).unwrap(), apart).contains("3 components"));
}

#[test]
fn a_cancelled_search_stops() {
    let options = PartitionOptions { effort: Effort::Best, time_limit: Some(1e6), ..parts(4) };
    std::thread::scope(|scope| {
        scope.spawn(|| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            options.monitor.cancel();
        });
        assert!(matches!(partition(&grid(30, 30), &options), Err(Error::Cancelled)));
    });
}

#[test]
fn connected_parts_keep_clear_of_heavy_edges() {
    let mut rng = fastrand::Rng::with_seed(0);
    let grid = cheeger::generate::grid(35, 35).unwrap();
    let edges =
        grid.edges().map(|(u, v, _)| (u as u32, v as u32, 10f64.powf(12.0 * rng.f64() - 6.0)));
    let graph = Graph::from_weighted_edges(35 * 35, edges).unwrap();
    let cut = |connected| {
        partition(&graph, &PartitionOptions { k: 4, connected, ..Default::default() }).unwrap().cut
    };
    // One edge from the heavier half of the decades would cost far more than this slack.
    assert!(cut(true) <= 10.0 * cut(false));
}

#[test]
fn tiny_weighted_graphs_get_the_least_cut_and_the_least_ratio() {
    let mut rng = Rng::with_seed(20);
    for _ in 0..30 {
        let n = rng.u32(8..13);
        let mut edge = |at: u32| {
            let other = if at < n { (at + 1) % n } else { rng.u32(..n) };
            (at % n, other, [1.0, 1.0, 2.0, 100.0][rng.usize(..4)])
        };
        let graph = Graph::from_weighted_edges(n as usize, (0..2 * n).map(&mut edge)).unwrap();
        let all = || (1..1 << (n - 1)).map(|bits| Vec::from_iter((0..n).map(|v| bits >> v & 1)));
        let ratio = |labels: Vec<u32>| {
            let size: u32 = labels.iter().sum();
            cut(&graph, &labels) / f64::from(size.min(n - size))
        };
        let found = cheeger::bisect(&graph, &Default::default()).unwrap();
        assert_eq!(found.ratio, all().map(ratio).fold(f64::MAX, f64::min));

        let weights = (0..n).map(|_| f64::from(rng.u8(1..10))).collect();
        let graph = graph.clone().with_vertex_weights(weights, 1).unwrap();
        let valid = all().filter(|labels| is_valid(&graph, &parts(2), labels));
        let least = valid.map(|labels| cut(&graph, &labels)).reduce(f64::min);
        assert_eq!(partition(&graph, &parts(2)).ok().map(|found| found.cut), least);
    }
}

#[test]
fn paths_and_rings_are_cut_once_for_each_part() {
    let mut rng = Rng::with_seed(20);
    for _ in 0..20 {
        let (k, closed) = (rng.usize(3..80), rng.usize(..2));
        let n = k * rng.usize(5..60);
        let mut order = Vec::from_iter(0..n as u32);
        rng.shuffle(&mut order);
        let edges = (0..n - 1 + closed).map(|at| (order[at], order[(at + 1) % n]));
        let found = solve(&Graph::from_edges(n, edges).unwrap(), &parts(k));
        assert_eq!(found.cut, (k - 1 + closed) as f64);
    }
}

#[test]
fn the_best_effort_finds_the_nine_squares_of_a_grid() {
    let options = PartitionOptions { imbalance: 0.0, effort: Effort::Best, ..parts(9) };
    assert_eq!(solve(&grid(30, 30), &options).cut, 120.0);
}

#[test]
fn joined_trees_and_a_wheel_split_into_exact_connected_parts() {
    let (mut rng, k, size) = (Rng::with_seed(20), 12, 20);
    let connected = |k| PartitionOptions { connected: true, ..parts(k) };
    for _ in 0..5 {
        let first = |v: u32| if v.is_multiple_of(size) { 0 } else { v / size * size };
        let mut edges = Vec::from_iter((1..k * size).map(|v| (v, rng.u32(first(v)..v))));
        edges.extend((0..k).map(|_| (rng.u32(..k * size), rng.u32(..k * size))));
        solve(&Graph::from_edges((k * size) as usize, edges).unwrap(), &connected(k as usize));
    }
    let wheel = (1..1000).flat_map(|v| [(0, v), (v, v % 999 + 1)]);
    solve(&Graph::from_edges(1000, wheel).unwrap(), &connected(100));
}

#[test]
fn no_part_is_starved() {
    let uneven = PartitionOptions { targets: Some(vec![1.0, 49.0]), ..parts(2) };
    assert!(solve(&grid(30, 30), &uneven).sizes[0] >= 15);
    for graph in [network(4000, &mut Rng::with_seed(20)), grid(80, 50)] {
        for (two_sided, least) in [(false, 50), (true, 61)] {
            let found = solve(&graph, &PartitionOptions { two_sided, ..parts(64) });
            assert!(found.sizes.iter().all(|&size| size >= least), "{:?}", found.sizes);
        }
    }
    // Weights that leave one part light are refused only when both sides are asked for.
    let coarse = grid(12, 1).with_vertex_weights([vec![100.0; 11], vec![1.0]].concat(), 1).unwrap();
    let loose = PartitionOptions { imbalance: 0.1, ..parts(12) };
    solve(&coarse, &loose);
    let refusal = partition(&coarse, &PartitionOptions { two_sided: true, ..loose }).unwrap_err();
    assert!(refusal.to_string().contains("both sides"), "{refusal}");
}

#[test]
fn nested_parts_cut_least_between_their_groups() {
    let (graph, mut fixed) = (grid(96, 24), vec![NONE; 96 * 24]);
    let nested = PartitionOptions { hierarchy: vec![4, 2, 3], ..parts(24) };
    let found = solve(&graph, &nested);
    let cuts =
        [6, 3, 1].map(|each| cut(&graph, &Vec::from_iter(found.labels.iter().map(|l| l / each))));
    assert_eq!(found.level_cuts.unwrap(), cuts);
    assert!(cuts[0] <= 1.1 * 72.0, "{cuts:?}");
    (fixed[0], fixed[95]) = (23, 2);
    let init = Some(found.labels);
    solve(&graph, &PartitionOptions { fixed: Some(fixed), ..nested.clone() });
    solve(&graph, &PartitionOptions { init, connected: true, ..nested });
}
