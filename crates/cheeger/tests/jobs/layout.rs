//! Layouts, the pattern of a factor, and quick floors.

use cheeger::layout::{Entry, FactorPattern, Layout, Method, layout};
use cheeger::{Floor, Graph, Laplacian, NeighborGraph, Points, generate};
use fastrand::Rng;

use crate::support::{
    assert_at_most, assert_close, assert_repeatable, complete, connected, cut, for_seeds, normal,
    planted, splits, union,
};

fn lay_out(graph: &Graph) -> Layout {
    layout(graph, &Default::default()).unwrap()
}

fn distance(a: [f32; 3], b: [f32; 3]) -> f32 {
    (0..3).map(|axis| (a[axis] - b[axis]).powi(2)).sum::<f32>().sqrt()
}

/// The share of a sample of the vertices whose nearest in the picture is of their own class.
fn purity(places: &[[f32; 3]], classes: &[u32]) -> f64 {
    let agrees = |&v: &usize| {
        let others = (0..places.len()).filter(|&u| u != v);
        let nearest = others.min_by_key(|&u| distance(places[u], places[v]).to_bits());
        classes[nearest.unwrap()] == classes[v]
    };
    (0..places.len()).step_by(7).filter(agrees).count() as f64 / places.len().div_ceil(7) as f64
}

/// The triangles of a tube, whose first ring is closed by a lid if `is_cup`.
fn tube(around: u32, along: u32, is_cup: bool) -> Vec<[u32; 3]> {
    let at = |ring: u32, step: u32| ring * around + step % around;
    let mut triangles = Vec::new();
    for (ring, step) in (0..along - 1).flat_map(|ring| (0..around).map(move |step| (ring, step))) {
        triangles.push([at(ring, step), at(ring, step + 1), at(ring + 1, step)]);
        triangles.push([at(ring, step + 1), at(ring + 1, step + 1), at(ring + 1, step)]);
        triangles.extend((is_cup && ring == 0).then_some([
            at(0, step + 1),
            at(0, step),
            around * along,
        ]));
    }
    triangles
}

#[test]
fn a_mesh_that_would_fold_is_spread_out_with_no_triangle_turned_over() {
    for is_cup in [false, true] {
        let triangles = tube(70, 24, is_cup);
        let edges = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        let found = lay_out(&Graph::from_edges(70 * 24 + usize::from(is_cup), edges).unwrap());
        assert_eq!(found.dimension, 2);
        let area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|corner| found.positions[corner as usize]);
            (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        };
        let mean = triangles.iter().map(area).sum::<f32>() / triangles.len() as f32;
        let least = triangles.iter().map(|corners| area(corners) / mean).fold(f32::MAX, f32::min);
        assert!(least > 0.02, "{:?} leaves a triangle with {least} of the mean area", found.method);
    }
}

#[test]
fn a_flat_mesh_keeps_its_shape_and_a_closed_one_goes_into_space() {
    let grid = lay_out(&generate::grid(30, 90).unwrap());
    assert_eq!((grid.method, grid.dimension), (Method::Distances, 2));
    let side = |corner: usize| distance(grid.positions[0], grid.positions[corner]);
    assert!((2.0..4.0).contains(&(side(89) / side(29 * 90))));
    assert_eq!(lay_out(&generate::sphere(3000).unwrap().edge_graph().unwrap()).dimension, 3);
}

#[test]
fn communities_lie_apart_at_any_thread_count() {
    let (graph, truth) = planted(&[3000, 1500, 400, 100], 6, &mut Rng::with_seed(1));
    assert!(purity(&lay_out(&graph).positions, &truth) > 0.97);
    assert_repeatable(|| lay_out(&graph).positions);
}

#[test]
fn groups_in_many_dimensions_lie_apart() {
    let mut rng = Rng::with_seed(2);
    let classes: Vec<u32> = (0..2400).map(|_| rng.u32(..8).min(rng.u32(..8))).collect();
    let mut coordinates = Vec::new();
    for &class in &classes {
        coordinates
            .extend((0..20).map(|axis| normal(&mut rng) + if axis == class { 6.0 } else { 0.0 }));
    }
    let points = Points::new(coordinates, 20).unwrap();
    let found = lay_out(&NeighborGraph::new(&points, &Default::default()).unwrap().graph);
    assert_eq!(found.method, Method::Neighbors);
    assert!(purity(&found.positions, &classes) > 0.98);
}

#[test]
fn awkward_graphs_give_every_vertex_a_place_of_its_own() {
    let star = Graph::from_edges(3000, (1..3000).map(|v| (0, v))).unwrap();
    let mut rng = Rng::with_seed(3);
    let mut graphs = vec![
        star,
        complete(90),
        complete(3),
        generate::path(5000).unwrap(),
        connected(1500, 0, 200.0, &mut rng),
    ];
    graphs.extend([Graph::from_edges(5, []).unwrap(), connected(300, 2, 200.0, &mut rng)]);
    graphs.push(union(&graphs));
    for graph in graphs {
        let places = lay_out(&graph).positions;
        assert!(places.as_flattened().iter().all(|at| at.is_finite()));
        let distinct: std::collections::HashSet<_> =
            places.iter().map(|place| place.map(f32::to_bits)).collect();
        assert!(
            100 * distinct.len() >= 99 * graph.vertex_count(),
            "{} of {}",
            distinct.len(),
            places.len()
        );
    }
}

#[test]
fn the_pattern_of_a_factor_is_that_of_dense_elimination() {
    for_seeds(20, |rng| {
        let n = rng.usize(2..60);
        let graph = union(&[connected(n - 1, rng.usize(..2), 0.0, rng), complete(1)]);
        let mut positions: Vec<u32> = (0..n as u32).collect();
        rng.shuffle(&mut positions);
        let mut dense = vec![vec![Entry::Zero; n]; n];
        for (u, v) in graph.edges().map(|(u, v, _)| (u, v)).chain((0..n).map(|v| (v, v))) {
            dense[positions[u].max(positions[v]) as usize]
                [positions[u].min(positions[v]) as usize] = Entry::Matrix;
        }
        for (pivot, row) in (0..n).flat_map(|pivot| (pivot + 1..n).map(move |row| (pivot, row))) {
            for column in pivot + 1..row {
                if dense[row][pivot] != Entry::Zero
                    && dense[column][pivot] != Entry::Zero
                    && dense[row][column] == Entry::Zero
                {
                    dense[row][column] = Entry::Fill;
                }
            }
        }
        for side in [n, n.div_ceil(3)] {
            let mut expected = vec![Entry::Zero; side * side];
            for (row, column) in (0..n * n).map(|at| (at / n, at % n)) {
                let cell = &mut expected[row * side / n * side + column * side / n];
                if *cell != Entry::Matrix && dense[row][column] != Entry::Zero {
                    *cell = dense[row][column];
                }
            }
            assert_eq!(FactorPattern::new(&graph, &positions, side).unwrap().cells, expected);
        }
    });
}

#[test]
fn a_floor_is_under_every_cut_and_is_nearly_met_by_a_complete_graph() {
    let floor = |graph: &Graph, labels: &[u32]| {
        Floor::estimate(graph, labels, Laplacian::Combinatorial, &Default::default()).unwrap()
    };
    let graph = connected(8, 1, 2.0, &mut Rng::with_seed(4));
    for labels in splits(8) {
        assert_at_most(floor(&graph, &labels).cut, cut(&graph, &labels));
    }
    // Every eigenvalue but the first is 6, and the estimate gives up 2% for its loose solve.
    let found = floor(&complete(6), &[0, 0, 1, 1, 2, 2]);
    assert_close(found.cut, 0.98 * 12.0, 1e-6);
    assert_close(found.normalized_cut, 0.98 * 12.0, 1e-6);
}
