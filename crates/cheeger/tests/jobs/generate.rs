use std::f64::consts::PI;

use cheeger::generate::{self, BlocksOptions, MoonsOptions};

use crate::support::*;

#[test]
fn lattices_have_their_counts_of_edges() {
    assert_eq!(generate::path(1).unwrap().edge_count(), 0);
    assert_eq!(generate::grid(4, 7).unwrap().edge_count(), 3 * 7 + 4 * 6);
    assert_eq!(generate::torus(4, 7).unwrap().degrees(), [4.0; 28]);
    assert_eq!(generate::torus(1, 9).unwrap(), cycle(9));
    assert!(generate::grid(0, 3).is_err() && generate::grid(1 << 20, 1 << 20).is_err());
}

#[test]
fn surfaces_have_the_area_and_the_euler_characteristic_of_their_shape() {
    let (sphere, ring) = (generate::sphere(4000).unwrap(), generate::ring(90, 40).unwrap());
    for (surface, area, characteristic) in [(sphere, 4.0 * PI, 2), (ring, 1.6 * PI * PI, 0)] {
        let edges = surface.edge_graph().unwrap().edge_count();
        assert_eq!(surface.positions().len() + surface.triangles().len(), edges + characteristic);
        assert_close(surface.graph().unwrap().0.areas().unwrap().iter().sum(), area, 0.01);
    }
}

#[test]
fn blocks_have_the_degrees_that_were_asked_for() {
    let options = BlocksOptions { vertices: 20_000, k: 5, inside: 12.0, outside: 3.0, seed: 1 };
    let (graph, truth) = generate::blocks(&options).unwrap();
    // The slack is five standard deviations of the rarer count.
    assert_close(cut(&graph, &truth), 30_000.0, 0.03);
    assert_close(graph.edge_count() as f64, 150_000.0, 0.03);
    assert_eq!(graph, generate::blocks(&options).unwrap().0);
}

#[test]
fn moons_without_noise_lie_in_a_plane_and_share_the_points_evenly() {
    let options = MoonsOptions { k: 3, points: Some(90), noise: Some(0.0), ..Default::default() };
    let (points, truth) = generate::moons(&options).unwrap();
    assert!((0..90).all(|v| points.point(v)[2..].iter().all(|&x| x == 0.0)));
    assert!((0..3).all(|moon| members(&truth, moon).len() == 30));
}
