//! Leiden, modularity, and the community round a few vertices.

use cheeger::cluster::Quality;
use cheeger::graph::Relation;
use cheeger::{
    ClusterOptions, Graph, Laplacian, Method, NONE, ScoreOptions, around, cluster, generate, score,
};
use fastrand::Rng;

use crate::groups::assert_nested;
use crate::support::*;

type Link = (u32, u32, f64);

fn leiden(resolution: f64, steps: usize) -> ClusterOptions {
    let mut options = ClusterOptions {
        method: Method::Leiden,
        resolution: Some(resolution),
        ..Default::default()
    };
    options.flow.steps = Some(steps);
    options
}

/// The sum over all pairs of the dense matrix, as the papers write it.
fn dense_modularity(links: &[Link], relation: Relation, labels: &[u32], resolution: f64) -> f64 {
    let n = labels.len();
    let of_sign = |sign: f64| {
        let mut matrix = vec![vec![0.0; n]; n];
        for &(u, v, weight) in links {
            matrix[u as usize][v as usize] += (sign * weight).max(0.0);
            matrix[v as usize][u as usize] +=
                (sign * weight).max(0.0) * f64::from(relation == Relation::Undirected);
        }
        let total: f64 = matrix.iter().flatten().sum();
        let expected = |i: usize, j: usize| {
            matrix[i].iter().sum::<f64>() * matrix.iter().map(|row| row[j]).sum::<f64>()
                / total.max(1e-300)
        };
        let pairs = (0..n)
            .flat_map(|i| (0..n).map(move |j| (i, j)))
            .filter(|&(i, j)| labels[i] == labels[j]);
        (pairs.map(|(i, j)| matrix[i][j] - resolution * expected(i, j)).sum::<f64>(), total)
    };
    let (positive, negative) = (of_sign(1.0), of_sign(-1.0));
    (positive.0 - negative.0) / (positive.1 + negative.1)
}

/// Links with loops where they make sense, and no pair twice.
fn draw(n: u32, relation: Relation, is_signed: bool, rng: &mut Rng) -> Vec<Link> {
    let allows = |u: u32, v: u32| match relation {
        Relation::Undirected => u <= v,
        Relation::Directed => true,
        Relation::TwoMode => u < n / 2 && v >= n / 2,
    };
    let pairs = (0..n).flat_map(|u| (0..n).map(move |v| (u, v))).filter(|&(u, v)| allows(u, v));
    let weigh = |(u, v)| {
        ((u, v) == (0, n - 1) || rng.f64() < 0.4).then(|| {
            (
                u,
                v,
                if is_signed && u > 0 && rng.u8(..4) == 0 { -rng.f64() } else { 0.1 + rng.f64() },
            )
        })
    };
    pairs.filter_map(weigh).collect()
}

/// The number of connected pieces of all parts.
fn pieces(graph: &Graph, labels: &[u32]) -> usize {
    let inside = graph
        .edges()
        .filter(|&(u, v, _)| labels[u] == labels[v])
        .map(|(u, v, _)| (u as u32, v as u32));
    Graph::from_edges(labels.len(), inside).unwrap().components().count()
}

fn partitions(n: usize) -> Vec<Vec<u32>> {
    (1..n).fold(vec![vec![0]], |shorter, _| {
        let longer = |labels: &Vec<u32>| {
            (0..=labels.iter().max().unwrap() + 1)
                .map(|next| [&labels[..], &[next]].concat())
                .collect::<Vec<_>>()
        };
        shorter.iter().flat_map(longer).collect()
    })
}

#[test]
fn modularity_is_that_of_the_dense_formula_and_nearly_always_the_best() {
    let (all, mut rng, mut optimal) = (partitions(7), Rng::with_seed(0), 0);
    for trial in 0..60 {
        let relation = [Relation::Undirected, Relation::Directed, Relation::TwoMode][trial % 3];
        let (links, resolution) = (draw(7, relation, trial % 2 == 1, &mut rng), 0.5 + rng.f64());
        let graph = Graph::from_links(7, links.clone(), relation).unwrap();
        let found = cluster(&graph, &leiden(resolution, 5)).unwrap();
        let own = dense_modularity(&links, relation, &found.labels, resolution);
        assert!((found.modularity.unwrap() - own).abs() < 1e-12, "{relation:?}: {own}");
        let best = all
            .iter()
            .filter(|labels| pieces(&graph, labels) == 1 + *labels.iter().max().unwrap() as usize)
            .map(|labels| dense_modularity(&links, relation, labels, resolution))
            .fold(f64::MIN, f64::max);
        assert!(own <= best + 1e-12 && own > best - 0.06, "{own} of {best}");
        optimal += usize::from(own > best - 1e-12);
    }
    assert!(optimal >= 50, "{optimal} of 60");
}

#[test]
fn a_score_counts_loops_at_any_resolution() {
    for_seeds(10, |rng| {
        let (links, labels) = (
            draw(12, Relation::Undirected, false, rng),
            (0..12).map(|v| v % 3).collect::<Vec<_>>(),
        );
        let graph = Graph::from_links(12, links.clone(), Relation::Undirected).unwrap();
        let found = score(&graph, &labels, &ScoreOptions { resolution: 1.7, ..Default::default() })
            .unwrap();
        assert!(
            (found.modularity - dense_modularity(&links, Relation::Undirected, &labels, 1.7)).abs()
                < 1e-12
        );
    });
}

/// Two cliques with one edge between them and volumes of 22 merge once `2 m > γ · 22²`.
#[test]
fn modularity_has_its_resolution_limit_and_the_potts_model_has_none() {
    let ring = |count: u32| {
        let cliques = union(&vec![complete(5); count as usize]);
        let links = (0..count).map(|at| (5 * at, (5 * at + 6) % (5 * count)));
        Graph::from_edges(
            5 * count as usize,
            cliques.edges().map(|(u, v, _)| (u as u32, v as u32)).chain(links),
        )
        .unwrap()
    };
    assert_eq!(cluster(&ring(20), &leiden(1.0, 2)).unwrap().k, 20);
    assert!(cluster(&ring(30), &leiden(1.0, 2)).unwrap().k < 20);
    assert_eq!(cluster(&ring(30), &leiden(1.5, 2)).unwrap().k, 30);
    let mut potts = leiden(0.1, 1);
    potts.flow.quality = Some(Quality::Cpm);
    let found = cluster(&ring(500), &potts).unwrap();
    assert_eq!(found.sizes, [5; 500]);
    assert_close(found.energy_history[0], -500.0 * (10.0 - 0.1 * 10.0), 1e-12);
}

#[test]
fn communities_are_connected_nested_and_the_same_on_any_threads() {
    let mut rng = Rng::with_seed(1);
    for graph in [
        planted(&[900; 20], 4, &mut rng).0,
        generate::grid(200, 150).unwrap(),
        connected(9000, 4000, 2.0, &mut rng),
    ] {
        let options = ClusterOptions { keep_hierarchy: true, ..leiden(1.0, 2) };
        assert_repeatable(|| {
            cluster(&graph, &options).map(|found| (found.labels, found.hierarchy)).unwrap()
        });
        let found = cluster(&graph, &options).unwrap();
        assert_eq!(pieces(&graph, &found.labels), found.k);
        assert!(found.hierarchy.len() > 1 && found.hierarchy.contains(&found.labels));
        assert_nested(&found.hierarchy);
    }
}

#[test]
fn known_labels_stay_and_a_start_is_not_worsened() {
    for_seeds(5, |rng| {
        let (graph, truth) = planted(&[100, 100, 100], 5, rng);
        let mut known = vec![NONE; 300];
        (known[0], known[1], known[100], known[250]) = (1, 0, 1, 2);
        let found =
            cluster(&graph, &ClusterOptions { labels: Some(known), ..leiden(1.0, 1) }).unwrap();
        assert_eq!([0, 1, 100, 250].map(|v| found.labels[v]), [1, 0, 1, 2]);
        assert!(found.labels[200..].iter().filter(|&&label| label == 2).count() > 95);
        let start = score(&graph, &truth, &Default::default()).unwrap().modularity;
        let found =
            cluster(&graph, &ClusterOptions { init: Some(truth), ..leiden(1.0, 1) }).unwrap();
        assert_at_most(start, found.modularity.unwrap());
    });
}

#[test]
fn the_community_round_a_seed_is_its_own_and_is_found_nearby() {
    let mut rng = Rng::with_seed(0);
    let sizes: Vec<u32> = (0..2000).map(|_| rng.u32(30..200)).collect();
    let (graph, truth) = planted(&sizes, 6, &mut rng);
    for_seeds(10, |rng| {
        let seed = rng.usize(..truth.len());
        let found = around(&graph, &[seed as u32], &Default::default()).unwrap();
        let own =
            found.members.iter().filter(|&&v| truth[v as usize] == truth[seed]).count() as f64;
        assert!(
            own > 0.95 * found.members.len().max(sizes[truth[seed] as usize] as usize) as f64,
            "{own} of {}",
            found.members.len()
        );
        assert!(found.explored < graph.vertex_count() / 2);
    });
}

#[test]
fn the_local_cheeger_bounds_hold_for_every_subset() {
    for_seeds(30, |rng| {
        let graph = connected(14, rng.usize(..12), 1.0, rng);
        let found = around(&graph, &[rng.u32(..14)], &Default::default()).unwrap();
        let conductance = |mask: usize| {
            let members = found.members.iter().enumerate().filter(|(at, _)| mask >> at & 1 == 1);
            let inside: Vec<usize> = members.map(|(_, &v)| v as usize).collect();
            let leaving = inside
                .iter()
                .flat_map(|&v| graph.edges_of(v))
                .filter(|edge| !inside.contains(&edge.0));
            leaving.map(|edge| edge.1).sum::<f64>()
                / inside.iter().map(|&v| graph.degree(v)).sum::<f64>()
        };
        let whole = (1 << found.members.len()) - 1;
        let least = (1..=whole).map(conductance).fold(f64::MAX, f64::min);
        let members: Vec<usize> = found.members.iter().map(|&v| v as usize).collect();
        assert_close(found.conductance, conductance(whole), 1e-12);
        assert_at_most(found.conductance, found.sweep_conductance);
        assert_at_most(found.lower, dense_values(&graph, Laplacian::Normalized, &members)[0]);
        assert_at_most(found.lower, least);
        assert_at_most(least, found.upper);
    });
}

#[test]
fn large_planted_blocks_are_not_merged() {
    let options = generate::BlocksOptions { vertices: 100_000, k: 5, ..Default::default() };
    let graph = generate::blocks(&options).unwrap().0;
    for seed in 1..3 {
        let found = cluster(&graph, &ClusterOptions { seed, ..leiden(1.0, 1) }).unwrap();
        assert_eq!(found.k, 5, "seed {seed}");
    }
}
