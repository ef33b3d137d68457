use cheeger::{Extension, Graph, Metric, NeighborGraph, NeighborOptions, Points};
use fastrand::Rng;

use crate::support::*;

fn build(values: &[f64], dimension: usize, options: &NeighborOptions) -> NeighborGraph {
    NeighborGraph::new(&Points::new(values, dimension).unwrap(), options).unwrap()
}

/// The share of the ten nearest points of a sample that the graph joins to them.
fn recall(values: &[f64], dimension: usize, graph: &Graph) -> f64 {
    let points: Vec<&[f64]> = values.chunks(dimension).collect();
    let sample: Vec<usize> = (0..points.len()).step_by(1 + points.len() / 300).collect();
    let found = sample.iter().map(|&v| {
        let square =
            |u: usize| points[u].iter().zip(points[v]).map(|(a, b)| (a - b).powi(2)).sum::<f64>();
        let mut others: Vec<(f64, u32)> =
            (0..points.len()).filter(|&u| u != v).map(|u| (square(u), u as u32)).collect();
        others.select_nth_unstable_by(9, |a, b| a.0.total_cmp(&b.0));
        others[..10].iter().filter(|other| graph.neighbors(v).contains(&other.1)).count()
    });
    found.sum::<usize>() as f64 / (10 * sample.len()) as f64
}

/// Points near a random subspace of `inner` dimensions, in groups `apart` from each other.
fn cloud(n: usize, dimension: usize, inner: usize, apart: f64, rng: &mut Rng) -> Vec<f64> {
    let axes: Vec<f64> = (0..(inner + 5) * dimension).map(|_| normal(rng)).collect();
    let mut values = Vec::new();
    for v in 0..n {
        let weights: Vec<f64> =
            (0..inner + 5)
                .map(|axis| {
                    if axis < inner {
                        normal(rng)
                    } else {
                        apart * f64::from(axis - inner == v % 5)
                    }
                })
                .collect();
        values.extend((0..dimension).map(|c| {
            weights.iter().zip(axes.chunks(dimension)).map(|(w, axis)| w * axis[c]).sum::<f64>()
                + 0.1 * normal(rng)
        }));
    }
    values
}

#[test]
fn small_sets_and_few_dimensions_are_exact() {
    for_seeds(20, |rng| {
        let (n, dimension) = (rng.usize(12..900), [1, 2, 3, 7, 9, 50][rng.usize(..6)]);
        let values = cloud(n, dimension, 4, [0.0, 300.0][rng.usize(..2)], rng);
        let found = build(&values, dimension, &Default::default());
        assert_eq!(
            (
                recall(&values, dimension, &found.graph),
                found.recall,
                found.graph.components().count()
            ),
            (1.0, None, 1)
        );
    });
}

#[test]
fn large_sets_keep_the_promised_recall() {
    // A projection, a plain sketch, and groups so far apart that a sketch is useless.
    for (dimension, inner, apart) in [(130, 10, 2.0), (40, 20, 0.0), (40, 8, 1000.0)] {
        let values = cloud(20_000, dimension, inner, apart, &mut Rng::with_seed(0));
        let found = build(&values, dimension, &Default::default());
        assert!(
            found.recall.is_some() && recall(&values, dimension, &found.graph) >= 0.97,
            "{dimension} {inner} {apart}"
        );
    }
}

#[track_caller]
fn assert_same(a: &Graph, b: &Graph) {
    assert_eq!(a.csr().1, b.csr().1);
    a.edges().zip(b.edges()).for_each(|(a, b)| assert_close(a.2, b.2, 1e-3));
}

#[test]
fn units_offsets_and_constant_columns_do_not_matter() {
    for dimension in [3, 20] {
        let values = cloud(400, dimension, 3, 0.0, &mut Rng::with_seed(1));
        let mapped = |map: &dyn Fn(usize, usize, f64) -> f64| {
            values
                .iter()
                .enumerate()
                .map(|(at, &x)| map(at / dimension, at % dimension, x))
                .collect::<Vec<_>>()
        };
        let plain = build(&values, dimension, &Default::default()).graph;
        for (scale, offset) in [(1e-200, 0.0), (1e200, 0.0), (1.0, 1e9)] {
            assert_same(
                &plain,
                &build(&mapped(&|_, _, x| x * scale + offset), dimension, &Default::default())
                    .graph,
            );
        }
        let standardize = NeighborOptions { standardize: true, ..Default::default() };
        let with_constant = |scale: f64| {
            build(
                &mapped(&|_, c, x| if c == 0 { scale } else { x * scale.powi(c as i32) }),
                dimension,
                &standardize,
            )
            .graph
        };
        assert_same(&with_constant(1.0), &with_constant(7.0));
        let cosine = NeighborOptions { metric: Metric::Cosine, ..Default::default() };
        assert_same(
            &build(&values, dimension, &cosine).graph,
            &build(&mapped(&|v, _, x| x * (1 + v) as f64), dimension, &cosine).graph,
        );
    }
}

#[test]
fn every_number_type_gives_the_same_graph() {
    let mut rng = Rng::with_seed(2);
    let bytes: Vec<u8> = (0..300 * 30).map(|_| rng.u8(..)).collect();
    let graph =
        |points: Points<'_>| NeighborGraph::new(&points, &Default::default()).unwrap().graph;
    let of_bytes = graph(Points::new(&bytes[..], 30).unwrap());
    assert_eq!(
        of_bytes,
        graph(Points::new(bytes.iter().map(|&x| f32::from(x)).collect::<Vec<_>>(), 30).unwrap())
    );
    assert_eq!(
        of_bytes,
        graph(Points::new(bytes.iter().map(|&x| f64::from(x)).collect::<Vec<_>>(), 30).unwrap())
    );
}

#[test]
fn copies_count_once() {
    let found = build(&[0.0, 1.0, -0.0, 5.0, 1.0], 1, &Default::default());
    assert_eq!((found.distinct, found.graph.originals()), (3, Some(&[0, 1, 0, 2, 1][..])));
    assert_eq!(build(&[2.5; 40], 1, &Default::default()).graph.components().count(), 1);
}

#[test]
fn new_points_take_the_labels_of_their_neighbours() {
    for dimension in [4, 30] {
        let values = cloud(600, dimension, 3, 50.0, &mut Rng::with_seed(3));
        let (fitted, new) = values.split_at(500 * dimension);
        let (fitted, new) =
            (Points::new(fitted, dimension).unwrap(), Points::new(new, dimension).unwrap());
        let labels: Vec<u32> = (0..500).map(|v| v % 5).collect();
        assert_eq!(
            Extension::new(&fitted, &new, &Default::default()).unwrap().labels(&labels).unwrap(),
            labels[..100]
        );
        let own: Vec<f64> = (0..500).map(f64::from).collect();
        assert_eq!(
            Extension::new(&fitted, &fitted, &Default::default()).unwrap().values(&own, 1).unwrap(),
            own
        );
    }
}

#[test]
fn threads_do_not_change_the_graph() {
    let values = cloud(10_000, 70, 6, 2.0, &mut Rng::with_seed(4));
    assert_repeatable(|| build(&values, 70, &Default::default()).graph);
}

#[test]
fn sparse_points_give_the_graph_and_the_labels_of_their_dense_copy() {
    for_seeds(9, |rng| {
        let (n, dimension) = (300, [20, 200, 400][rng.usize(..3)]);
        // Column 0 is shared, so that no two distances tie. The last row copies the first.
        let mut entries: Vec<(u32, u32, f64)> = (0..12 * (n - 1))
            .map(|at| (at / 12, rng.u32(..dimension) * u32::from(at % 12 > 0), normal(rng)))
            .collect();
        entries.extend(entries[..12].iter().map(|e| (n - 1, e.1, e.2)).collect::<Vec<_>>());
        let sparse = Points::sparse(n as usize, dimension as usize, entries).unwrap();
        let values: Vec<f64> = (0..n as usize).flat_map(|v| sparse.point(v)).collect();
        let dense = Points::new(values, dimension as usize).unwrap();
        for (metric, standardize) in
            [(Metric::Euclidean, false), (Metric::Euclidean, true), (Metric::Cosine, false)]
        {
            let options = NeighborOptions { metric, standardize, ..Default::default() };
            let [ours, theirs] =
                [&sparse, &dense].map(|p| NeighborGraph::new(p, &options).unwrap());
            assert_same(&ours.graph, &theirs.graph);
            assert_eq!(ours.distinct, 299);
            let (old, new): (Vec<u32>, Vec<u32>) = ((0..250).collect(), (240..n).collect());
            let [ours, theirs] = [&sparse, &dense].map(|points| {
                let (fitted, new) = (points.select(&old).unwrap(), points.select(&new).unwrap());
                Extension::new(&fitted, &new, &options).unwrap().labels(&old).unwrap()
            });
            assert_eq!(ours, theirs);
        }
    });
}

#[test]
fn sparse_groups_without_a_shared_column_are_bridged() {
    let entries = (0..90).map(|v| (v, 1_000_000 * (v / 30), 100.0 + f64::from(v)));
    let points = Points::sparse(90, 1 << 30, entries).unwrap();
    let found = NeighborGraph::new(&points, &Default::default()).unwrap();
    assert_eq!((found.groups, found.graph.components().count()), (3, 1));
}

#[test]
fn common_columns_are_searched_within_a_budget_and_keep_the_recall() {
    let (rng, n, words) = (&mut Rng::with_seed(0), 6000, 2000);
    // Every row has four light columns, and words of its topic.
    let mut entries = Vec::new();
    for v in 0..n {
        entries.extend((0..4).map(|column| (v, words + column, 0.2 * rng.f64())));
        entries.extend((0..8).map(|_| (v, v % 50 * 40 + rng.u32(..40), 0.5 + rng.f64())));
    }
    let points = Points::sparse(n as usize, words as usize + 4, entries).unwrap();
    let found = NeighborGraph::new(&points, &Default::default()).unwrap();
    assert_at_most(0.97, found.recall.unwrap());
    let rows: Vec<Vec<f64>> = (0..n as usize).map(|v| points.point(v)).collect();
    let hits = |v: usize| {
        let square = |u: usize| rows[u].iter().zip(&rows[v]).map(|(a, b)| (a - b).powi(2)).sum();
        let mut all: Vec<(f64, u32)> = (0..n).map(|u| (square(u as usize), u)).collect();
        all.sort_by(|a, b| a.0.total_cmp(&b.0));
        all[1..=10].iter().filter(|near| found.graph.neighbors(v).contains(&near.1)).count()
    };
    assert_at_most(0.95 * 200.0, (0..20).map(|at| hits(7 + 297 * at)).sum::<usize>() as f64);
}
