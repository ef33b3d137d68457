//! Walls, volumes, clouds and masses.

use std::f64::consts::{PI, TAU};

use cheeger::construct::{Cloud, Lists, Mesh, Shape};
use cheeger::{Boundary, Graph, Laplacian, Monitor, Points, Spectrum, SpectrumOptions, generate};
use cheeger_linalg::{Matrix, SymmetricEigen};
use fastrand::Rng;

use crate::spectrum::wave;
use crate::support::*;

fn solve(graph: &Graph, k: usize) -> Spectrum {
    cheeger::spectrum(graph, &SpectrumOptions { k, ..Default::default() }).unwrap()
}

#[track_caller]
fn assert_values(graph: &Graph, unit: f64, exact: &[f64], tolerance: f64) {
    let found = solve(graph, exact.len()).eigenvalues;
    found
        .iter()
        .zip(exact)
        .for_each(|(&found, exact)| assert_close(found, unit * exact, tolerance));
}

/// The unit cube in tetrahedra, with its inner nodes moved by up to `jitter` of a cell.
fn cube(cells: usize, jitter: f64, rng: &mut Rng) -> (Mesh, Vec<[f64; 3]>) {
    let ticks = cells + 1;
    let strides = [ticks * ticks, ticks, 1];
    let steps = |node: usize| strides.map(|stride| node / stride % ticks);
    let mut place = |step: usize| {
        let offset =
            if step.is_multiple_of(cells) { 0.0 } else { jitter * (2.0 * rng.f64() - 1.0) };
        (step as f64 + offset) / cells as f64
    };
    let nodes: Vec<[f64; 3]> = (0..ticks.pow(3)).map(|node| steps(node).map(&mut place)).collect();
    let firsts = (0..nodes.len()).filter(|&node| !steps(node).contains(&cells));
    let paths = [[0, 1], [0, 2], [1, 0], [1, 2], [2, 0], [2, 1]];
    let far: usize = strides.iter().sum();
    let corners = |first: usize, [a, b]: [usize; 2]| {
        [0, strides[a], strides[a] + strides[b], far].map(|step| (first + step) as u32)
    };
    let elements: Lists = firsts.flat_map(|first| paths.map(|path| corners(first, path))).collect();
    let shapes = vec![Shape::Tetrahedron; elements.count()];
    (Mesh::new(nodes.len(), elements, shapes).unwrap(), nodes)
}

/// The eigenvalues of the matrices that a result exposes, by a dense solver.
fn exposed_values(graph: &Graph, masses: &[f64]) -> Vec<f64> {
    let (matrix, n) = (graph.stiffness(), masses.len());
    let mut dense = Matrix::zeros(n, n);
    for row in 0..n {
        for at in matrix.offsets[row]..matrix.offsets[row + 1] {
            let column = matrix.columns[at] as usize;
            dense[(row, column)] = matrix.values[at] / (masses[row] * masses[column]).sqrt();
        }
    }
    let free: Vec<usize> = (0..n).filter(|&v| graph.held().is_none_or(|held| !held[v])).collect();
    let inner = Matrix::from_fn(free.len(), free.len(), |i, j| dense[(free[i], free[j])]);
    SymmetricEigen::new(&inner).unwrap().values
}

#[test]
fn a_cube_has_its_closed_forms_with_good_and_poor_tetrahedra() {
    for jitter in [0.0, 0.24] {
        let (mesh, nodes) = cube(18, jitter, &mut Rng::with_seed(0));
        let graph = mesh.domain_graph(&nodes).unwrap().0;
        assert_eq!(graph.negative_weights() > 0, jitter > 0.0);
        assert_close(graph.areas().unwrap().iter().sum(), 1.0, 1e-4);
        assert_values(&graph, PI * PI, &[0.0, 1.0, 1.0, 1.0, 2.0], 0.015);
        let walled = graph.with_held(&mesh.border().unwrap()).unwrap();
        assert_eq!(walled.held_count(), 19usize.pow(3) - 17usize.pow(3));
        assert_values(&walled, PI * PI, &[3.0, 6.0, 6.0, 6.0], 0.015);
    }
}

#[test]
fn negative_weights_are_solved_exactly_and_break_no_bound() {
    for_seeds(6, |rng| {
        let (mesh, nodes) = cube(6, 0.45, rng);
        let mut graph = mesh.domain_graph(&nodes).unwrap().0;
        assert!(graph.negative_weights() > 100);
        let cut =
            cheeger::bisect(&graph, &cheeger::BisectOptions { prove: true, ..Default::default() })
                .unwrap();
        assert!(
            cut.bounds.proven
                && cut.bounds.lower <= cut.ratio
                && cut.unrefined_ratio <= cut.bounds.upper
        );
        if rng.bool() {
            graph = graph.with_held(&mesh.border().unwrap()).unwrap();
        }
        let k = [3, 25][rng.usize(..2)];
        let options = SpectrumOptions { k, largest: true, ..Default::default() };
        let found = cheeger::spectrum(&graph, &options).unwrap();
        let exact = exposed_values(&graph, &found.masses);
        (1..k).for_each(|j| assert_close(found.eigenvalues[j], exact[j], 1e-7));
        assert_close(found.largest_eigenvalue.unwrap(), exact[exact.len() - 1], 1e-7);
        let rated = cheeger::score(&graph, &cut.labels, &Default::default()).unwrap();
        assert_at_most(rated.bounds.energy_lower, rated.dirichlet_energy);
        assert_at_most(rated.dirichlet_energy, rated.bounds.energy_upper);
        assert_at_most(rated.bounds.dirichlet_lower[0], rated.dirichlet_eigenvalues[0]);
        assert_at_most(rated.bounds.normalized_cut_lower, rated.normalized_cut);
    });
}

fn cloud(n: usize, point: impl Fn(&mut Rng) -> Vec<f64>) -> Cloud {
    let rng = &mut Rng::with_seed(1);
    let rows: Vec<Vec<f64>> = (0..n).map(|_| point(rng)).collect();
    Cloud::new(&Points::new(rows.concat(), rows[0].len()).unwrap(), &Monitor::default()).unwrap()
}

#[test]
fn a_cloud_has_the_spectrum_of_its_shape_at_any_density() {
    // Thirty times as dense in the north as in the south, and of radius 2.
    let sphere = cloud(30_000, |rng| {
        let (height, (sine, cosine)) =
            (rng.f64() * if rng.u32(..31) == 0 { -1.0 } else { 1.0 }, (TAU * rng.f64()).sin_cos());
        let radius = 2.0 * (1.0 - height * height).sqrt();
        vec![radius * sine, radius * cosine, 2.0 * height]
    });
    assert_eq!(sphere.dimension, 2);
    assert_values(&sphere.graph, 0.25, &[0.0, 2.0, 2.0, 2.0, 6.0, 6.0, 6.0, 6.0, 6.0], 0.04);
    let circle = cloud(2000, |rng| {
        let (sine, cosine) = (TAU * (rng.f64() + rng.f64().powi(2)) / 1.5).sin_cos();
        (0..40).map(|axis| [sine, cosine][axis % 2] / 20f64.sqrt()).collect()
    });
    assert_eq!((circle.dimension, circle.border.len()), (1, 0));
    assert_values(&circle.graph, 1.0, &[0.0, 1.0, 1.0, 4.0, 4.0], 1e-3);
}

#[test]
fn a_lattice_of_points_with_copies_has_a_border_and_closed_forms() {
    for (dimension, ticks) in [(2, 41usize), (3, 15)] {
        let count = ticks.pow(dimension);
        let point = |v: usize| {
            (0..dimension)
                .map(move |axis| (v / ticks.pow(axis) % ticks) as f64 / (ticks - 1) as f64)
        };
        let coordinates: Vec<f64> = (0..count).chain([count / 2; 3]).flat_map(point).collect();
        let found =
            Cloud::new(&Points::new(coordinates, dimension as usize).unwrap(), &Monitor::default())
                .unwrap();
        assert_eq!((found.dimension, found.followers), (dimension as usize, 3));
        assert_eq!(found.border.len(), count - (ticks - 2).pow(dimension));
        assert_values(&found.graph, PI * PI, &[0.0, 1.0, 1.0], 0.01);
        let (walled, lowest) =
            (found.graph.with_held(&found.border).unwrap(), f64::from(dimension));
        assert_values(&walled, PI * PI, &[lowest, lowest + 3.0], 0.02);
    }
}

#[test]
fn held_vertices_split_a_path_and_leave_free_pieces_their_zero() {
    let graph =
        union(&[generate::path(302).unwrap(), cycle(50)]).with_held(&[0, 100, 301]).unwrap();
    let mut exact: Vec<f64> =
        (1..9).flat_map(|j| [wave(j, 200), wave(j, 402), wave(j - 1, 50), wave(j, 50)]).collect();
    exact.sort_by(f64::total_cmp);
    assert_values(&graph, 1.0, &exact[..9], 1e-8);
    let found = solve(&graph, 9);
    assert_eq!(
        (found.boundary, found.held, found.eigenvectors.row(100)),
        (Boundary::Dirichlet, 3, &[0.0; 9][..])
    );
    let halves: Vec<u32> = (0..101).map(|v| v / 51).collect();
    let walled = generate::path(101).unwrap().with_held(&[0, 100]).unwrap();
    let options =
        cheeger::ScoreOptions { laplacian: Some(Laplacian::Combinatorial), ..Default::default() };
    let rated = cheeger::score(&walled, &halves, &options).unwrap();
    assert_close(rated.dirichlet_energy, wave(1, 102) + wave(1, 100), 1e-6);
}

#[test]
fn a_laplacian_plus_a_diagonal_is_read_as_such() {
    let second_difference = |diagonal: f64| {
        let rows = (0..200u32).map(|v| {
            (v.saturating_sub(1)..200.min(v + 2))
                .map(move |u| (u, if u == v { diagonal } else { -1.0 }))
        });
        let (columns, values) = rows.flatten().unzip();
        Graph::from_csr(
            (0..=200u32).map(|v| (3 * v).saturating_sub(1).min(598)).collect(),
            columns,
            Some(values),
        )
    };
    assert_values(&second_difference(2.0).unwrap(), 1.0, &[wave(1, 402), wave(2, 402)], 1e-9);
    assert_values(&second_difference(2.5).unwrap(), 1.0, &[0.5 + wave(1, 402)], 1e-9);
    assert!(second_difference(1.9).is_err());
}

#[test]
fn given_masses_and_grounds_agree_with_a_dense_solver() {
    for_seeds(20, |rng| {
        let n = rng.usize(5..150);
        let masses: Vec<f64> = (0..n).map(|_| 10f64.powf(2.0 * rng.f64())).collect();
        let ground = (0..n).map(|v| f64::from(v % 7 == 0) * rng.f64()).collect();
        let graph = connected(n, 1, 2.0, rng).with_masses(masses.clone()).unwrap();
        let graph = graph.with_ground(ground).unwrap().with_held(&[1]).unwrap();
        let found = solve(&graph, 4);
        assert_eq!((found.laplacian, &found.masses), (Laplacian::Given, &masses));
        assert_values(&graph, 1.0, &exposed_values(&graph, &masses)[..4], 1e-7);
    });
    assert!(cycle(3).with_masses(vec![1.0, 0.0, 1.0]).is_err());
}

#[test]
fn a_walled_rectangle_falls_into_two_squares() {
    let (rows, columns) = (42, 82);
    let is_border = |&v: &u32| v / columns % (rows - 1) == 0 || v % columns % (columns - 1) == 0;
    let border: Vec<u32> = (0..rows * columns).filter(is_border).collect();
    let graph =
        generate::grid(rows as usize, columns as usize).unwrap().with_held(&border).unwrap();
    let laplacian = Some(Laplacian::Combinatorial);
    let settings = cheeger::ClusterOptions { laplacian, ..options(cheeger::Method::Dirichlet, 2) };
    let found = cheeger::cluster(&graph, &settings).unwrap();
    assert_close(found.dirichlet_energy.unwrap(), 4.0 * wave(1, 82), 0.005);
    assert_eq!((found.held, found.sizes.iter().sum()), (border.len(), graph.vertex_count()));
    assert!(found.representatives.iter().all(|&v| (19..23).contains(&(v / columns as usize))));
    let rated = cheeger::score(
        &graph,
        &found.labels,
        &cheeger::ScoreOptions { laplacian, ..Default::default() },
    );
    assert_close(rated.unwrap().dirichlet_energy, found.dirichlet_energy.unwrap(), 1e-5);
}

#[test]
fn a_jump_in_density_is_no_wall() {
    let square = cloud(23_000, |rng| {
        let (start, side) = if rng.u32(..23) < 3 { (0.0, 1.0) } else { (0.3, 0.4) };
        vec![start + side * rng.f64(), start + side * rng.f64()]
    });
    let walled = square.graph.with_held(&square.border).unwrap();
    assert_values(&walled, PI * PI, &[2.0, 5.0, 5.0], 0.05);
}
