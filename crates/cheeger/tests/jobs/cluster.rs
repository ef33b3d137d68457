use cheeger::{ClusterOptions, Graph, Method, NONE, NeighborGraph, Points, cluster, generate};
use fastrand::Rng;

use crate::support::*;

/// Round groups in the plane, each given as `(x, y, points)`.
pub fn blobs(groups: &[(f64, f64, usize)], rng: &mut Rng) -> (Graph, Vec<u32>) {
    let truth: Vec<u32> =
        groups.iter().zip(0..).flat_map(|(group, class)| vec![class; group.2]).collect();
    let values = truth
        .iter()
        .map(|&class| groups[class as usize])
        .flat_map(|(x, y, _)| [x + normal(rng), y + normal(rng)]);
    (graph_of(values.collect()), truth)
}

fn graph_of(values: Vec<f64>) -> Graph {
    NeighborGraph::new(&Points::new(values, 2).unwrap(), &Default::default()).unwrap().graph
}

#[test]
fn a_large_cluster_is_not_chopped_for_the_sake_of_small_ones() {
    for_seeds(5, |rng| {
        let (graph, truth) = blobs(&[(0.0, 0.0, 1500), (9.0, 0.0, 100), (0.0, 9.0, 60)], rng);
        assert!(
            accuracy(&cluster(&graph, &options(Method::Auto, 3)).unwrap().labels, &truth) > 0.99
        );
    });
}

#[test]
fn whiskers_outliers_and_crumbs_get_no_cluster() {
    for_seeds(5, |rng| {
        let (core, truth) = planted(&[200, 150, 100], 4, rng);
        let all = union(&[core, complete(8), complete(6), cycle(3), generate::path(1).unwrap()]);
        let edges = all.edges().map(|(u, v, _)| (u as u32, v as u32)).chain([(0, 450), (300, 458)]);
        let found =
            cluster(&Graph::from_edges(468, edges).unwrap(), &options(Method::Auto, 3)).unwrap();
        assert!(accuracy(&found.labels[..450], &truth) > 0.97);
        let (graph, truth) = blobs(&[(0.0, 0.0, 200), (6.0, 0.0, 200), (500.0, 90.0, 3)], rng);
        assert!(
            accuracy(
                &cluster(&graph, &options(Method::Auto, 2)).unwrap().labels[..400],
                &truth[..400]
            ) > 0.97
        );
    });
}

#[test]
fn separate_groups_merge_by_distance_not_by_size() {
    let groups = [0.0, 20.0, 40.0, 60.0, 80.0, 400.0, 420.0].map(|x| (x, 0.0, 40));
    let found =
        cluster(&blobs(&groups, &mut Rng::with_seed(0)).0, &options(Method::Auto, 2)).unwrap();
    assert_eq!(found.sizes, [200, 80]);
}

#[test]
fn k_is_chosen_on_blobs_rings_and_communities() {
    for_seeds(6, |rng| {
        let k = rng.usize(2..9);
        let groups: Vec<_> = (0..k)
            .map(|i| (9.0 * (i % 3) as f64, 9.0 * (i / 3) as f64, rng.usize(80..300)))
            .collect();
        let rings: Vec<u32> = (0..1500).map(|v| v % 3).collect();
        let around = |(v, &ring): (usize, &u32)| {
            [(v as f64).cos(), (v as f64).sin()]
                .map(|x| x * f64::from(1 + ring) + 0.05 * normal(rng))
        };
        let rings = (graph_of(rings.iter().enumerate().flat_map(around).collect()), rings);
        let sizes: Vec<u32> = (0..rng.usize(2..25)).map(|_| rng.u32(50..150)).collect();
        for (graph, truth) in [blobs(&groups, rng), rings, planted(&sizes, 5, rng)] {
            let found = cluster(&graph, &Default::default()).unwrap();
            assert_eq!(
                found.k,
                1 + *truth.iter().max().unwrap() as usize,
                "{:?}",
                found.k_candidates
            );
            assert!(found.k_candidates[0].k == found.k && accuracy(&found.labels, &truth) > 0.97);
        }
    });
}

#[test]
fn one_label_a_class_names_the_clusters() {
    for_seeds(5, |rng| {
        for (graph, truth) in
            [planted(&[400, 100, 250, 60], 5, rng), blobs(&[(0.0, 0.0, 900), (8.0, 0.0, 90)], rng)]
        {
            let found = cluster(
                &graph,
                &ClusterOptions { labels: Some(reveal(&truth, 1, rng)), ..Default::default() },
            )
            .unwrap();
            assert!(
                100 * found.labels.iter().zip(&truth).filter(|(a, b)| a == b).count()
                    > 97 * truth.len()
            );
        }
    });
}

#[test]
fn labels_win_over_the_natural_clusters() {
    // Each class is two separate groups, far from each other and near one of the other class.
    for_seeds(3, |rng| {
        let (graph, groups) =
            blobs(&[(0.0, 0.0, 200), (7.0, 0.0, 200), (90.0, 0.0, 200), (97.0, 0.0, 200)], rng);
        let known = reveal(&groups, 5, rng)
            .iter()
            .map(|&group| if group == NONE { NONE } else { group % 2 })
            .collect();
        let found =
            cluster(&graph, &ClusterOptions { labels: Some(known), ..Default::default() }).unwrap();
        assert!(
            found.labels.iter().zip(&groups).filter(|(label, group)| **label == *group % 2).count()
                > 780
        );
    });
}

#[test]
fn every_method_gives_k_clusters_on_any_graph() {
    for_seeds(60, |rng| {
        let pieces: Vec<Graph> = (0..rng.usize(1..4))
            .map(|_| {
                connected(
                    [1, 2, 5, 40][rng.usize(..4)],
                    rng.usize(..3),
                    [0.0, 2.0, 30.0][rng.usize(..3)],
                    rng,
                )
            })
            .collect();
        let graph = union(&pieces);
        let n = graph.vertex_count();
        let k = if rng.u8(..5) == 0 { n } else { rng.usize(1..=n.min(6)) };
        let labels = rng
            .bool()
            .then(|| (0..n).map(|v| if v < k { v as u32 } else { NONE }).collect::<Vec<_>>());
        let init = rng.bool().then(|| (0..n).map(|_| rng.u32(..k as u32)).collect::<Vec<_>>());
        for method in Method::ALL {
            let mut options = ClusterOptions {
                labels: labels.clone(),
                init: init.clone(),
                keep_fields: true,
                ..options(method, k)
            };
            options.flow.jumps = (method == Method::Particles).then_some(20);
            let found =
                cluster(&graph, &options).unwrap_or_else(|error| panic!("{method}: {error}"));
            assert!(
                found.sizes.len() == k && !found.sizes.contains(&0),
                "{method}: {:?}",
                found.sizes
            );
            assert!(
                labels
                    .iter()
                    .flatten()
                    .zip(&found.labels)
                    .all(|(&known, &label)| known == NONE || known == label),
                "{method}"
            );
            assert!(found.confidence.iter().all(|value| (0.0..=1.0).contains(value)), "{method}");
            assert!(
                !found.energy_history.is_empty()
                    && found.energy_history.iter().all(|energy| energy.is_finite()),
                "{method}"
            );
            assert!(
                found
                    .representatives
                    .iter()
                    .zip(0..)
                    .all(|(&v, cluster)| found.labels[v] == cluster),
                "{method}"
            );
        }
    });
}

#[test]
fn copies_stay_together_and_limit_k() {
    let graph = graph_of((0..400).map(|at| f64::from(at / 2 % 5)).collect());
    let found = cluster(&graph, &options(Method::Auto, 5)).unwrap();
    assert_eq!(found.labels, (0..200).map(|v| v % 5).collect::<Vec<_>>());
    assert!(
        cluster(&graph, &options(Method::Auto, 6))
            .unwrap_err()
            .to_string()
            .contains("distinct points is 5")
    );
}

#[test]
fn a_parameter_of_another_method_is_refused() {
    let mut options = options(Method::Mbo, 2);
    options.flow.alpha = Some(1.0);
    assert!(
        cluster(&cycle(9), &options).unwrap_err().to_string().contains("`alpha` has no effect")
    );
}

#[test]
fn threads_do_not_change_the_answer() {
    let graphs = [
        planted(&[2500, 2000, 1000], 3, &mut Rng::with_seed(0)).0,
        generate::grid(80, 60).unwrap(),
    ];
    for (graph, method) in graphs.iter().flat_map(|graph| Method::ALL.map(|method| (graph, method)))
    {
        let mut options = ClusterOptions { keep_fields: true, ..options(method, 3) };
        options.flow.jumps = (method == Method::Particles).then_some(5);
        options.flow.steps =
            matches!(method, Method::Tv | Method::Nmf | Method::ReactionDiffusion).then_some(2);
        assert_repeatable(|| {
            cluster(graph, &options)
                .map(|found| (found.labels, found.confidence, found.energy_history, found.fields))
                .unwrap()
        });
    }
}

#[test]
fn two_large_stars_part_at_the_edge_between_their_hubs() {
    let spokes = (2..40_000).map(|leaf| (leaf % 2, leaf));
    let stars = Graph::from_edges(40_000, spokes.chain([(0, 1)])).unwrap();
    let found = cluster(&stars, &options(Method::Auto, 2)).unwrap();
    assert_eq!((found.cut, found.sizes), (1.0, vec![20_000, 20_000]));
    let many = cluster(&stars, &options(Method::Auto, 2000)).unwrap();
    assert!(many.sizes.len() == 2000 && !many.sizes.contains(&0));
}

#[test]
fn a_small_group_that_stands_apart_keeps_its_cluster() {
    for_seeds(3, |rng| {
        let (graph, truth) = blobs(&[(0.0, 0.0, 3000), (60.0, 0.0, 300), (0.0, 60.0, 30)], rng);
        let labelled =
            ClusterOptions { labels: Some(reveal(&truth, 1, rng)), ..Default::default() };
        for options in [options(Method::Auto, 3), labelled, ClusterOptions::default()] {
            assert_eq!(accuracy(&cluster(&graph, &options).unwrap().labels, &truth), 1.0);
        }
    });
    let cliques = union(&[5, 10, 40, 160].map(complete));
    let edges = cliques.edges().map(|(u, v, _)| (u as u32, v as u32));
    let chain = Graph::from_edges(215, edges.chain([(4, 5), (14, 15), (54, 55)])).unwrap();
    assert_eq!(cluster(&chain, &options(Method::Auto, 4)).unwrap().sizes, [5, 10, 40, 160]);
}

/// The graph is large enough to be searched in blocks, with its first communities kept.
#[test]
fn large_rooms_part_at_their_doors_on_any_number_of_threads() {
    let room = generate::grid(350, 350).unwrap();
    let n = room.vertex_count() as u32;
    let rooms = union(&[room.clone(), room.clone(), room]);
    let doors = (0..5).flat_map(|at| [(n - 1 - at, n + at), (2 * n - 1 - at, 2 * n + at)]);
    let edges = rooms.edges().map(|(u, v, _)| (u as u32, v as u32)).chain(doors);
    let house = Graph::from_edges(3 * n as usize, edges).unwrap();
    assert_repeatable(|| {
        let found = cluster(&house, &options(Method::Auto, 3)).unwrap();
        assert_eq!((found.cut, found.sizes), (10.0, vec![n as usize; 3]));
        found.confidence
    });
}
