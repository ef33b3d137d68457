//! The sphere and the ring, as triangles.

use std::collections::HashMap;
use std::f64::consts::{GOLDEN_RATIO, TAU};

use crate::Result;
use crate::construct::{Lists, Surface};
use crate::error::ensure;

const MAX_VERTICES: usize = 100_000_000;

/// The unit sphere with about `n` vertices: an icosahedron whose edges are each cut into `f`
/// pieces, which gives `10 f² + 2`.
pub fn sphere(n: usize) -> Result<Surface> {
    ensure!(
        (1..=MAX_VERTICES).contains(&n),
        Option,
        "the sphere cannot have {n} vertices; give 12 to {MAX_VERTICES}"
    );
    let pieces = ((n as f64 / 10.0).sqrt().round() as usize).max(1);
    let corners: [[f64; 3]; 12] = std::array::from_fn(|i| {
        let mut corner = [0.0, [1.0, -1.0][i % 2], [GOLDEN_RATIO, -GOLDEN_RATIO][i / 2 % 2]];
        corner.rotate_left(i / 4);
        corner
    });
    let (mut positions, mut triangles, mut shared) = (Vec::new(), Vec::new(), HashMap::new());
    for face in icosahedron_faces(&corners) {
        let mut vertex = |row: usize, step: usize| {
            let parts = [pieces - row, row - step, step];
            let mut add = || {
                let point = [0, 1, 2].map(|axis| {
                    (0..3).map(|i| parts[i] as f64 * corners[face[i]][axis]).sum::<f64>()
                });
                let length = point.iter().map(|x| x * x).sum::<f64>().sqrt();
                positions.push(point.map(|x| x / length));
                positions.len() as u32 - 1
            };
            let mut key = [0, 1, 2].map(|i| (parts[i], if parts[i] > 0 { face[i] } else { 0 }));
            key.sort_unstable();
            if parts.contains(&0) { *shared.entry(key).or_insert_with(add) } else { add() }
        };
        let mut above = vec![vertex(0, 0)];
        for row in 1..=pieces {
            let below: Vec<_> = (0..=row).map(|step| vertex(row, step)).collect();
            triangles.extend((0..row).map(|i| [above[i], below[i], below[i + 1]]));
            triangles.extend((1..row).map(|i| [above[i - 1], below[i], above[i]]));
            above = below;
        }
    }
    Surface::new(positions, &triangles.into_iter().collect())
}

/// The triples of neighbouring corners that turn anticlockwise when seen from outside.
fn icosahedron_faces(corners: &[[f64; 3]; 12]) -> impl Iterator<Item = [usize; 3]> {
    let near =
        |a: usize, b: usize| (0..3).map(|i| corners[a][i] * corners[b][i]).sum::<f64>() > 0.0;
    let volume = |[a, b, c]: [[f64; 3]; 3]| {
        (0..3)
            .map(|i| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]))
            .sum::<f64>()
    };
    let triples = (0..12 * 12 * 12).map(|i| [i / 144, i / 12 % 12, i % 12]);
    triples.filter(move |&face| {
        let [a, b, c] = face;
        a < b
            && a < c
            && b != c
            && near(a, b)
            && near(b, c)
            && near(c, a)
            && volume(face.map(|i| corners[i])) > 0.0
    })
}

/// The torus in space whose tube, of radius 0.4, circles the axis at distance 1. It has `rows`
/// vertices around the axis and `columns` around the tube.
pub fn ring(rows: usize, columns: usize) -> Result<Surface> {
    const TUBE: f64 = 0.4;
    ensure!(
        rows.min(columns) >= 3 && rows.saturating_mul(columns) <= MAX_VERTICES,
        Option,
        "a torus in space cannot have {rows} × {columns} vertices; give at least 3 × 3 and at most {MAX_VERTICES}"
    );
    let places = || (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
    let positions = places().map(|(row, column)| {
        let (around, tube) = (TAU * row as f64 / rows as f64, TAU * column as f64 / columns as f64);
        let radius = 1.0 + TUBE * tube.cos();
        [radius * around.cos(), radius * around.sin(), TUBE * tube.sin()]
    });
    let quadrangle = |(row, column): (usize, usize)| {
        [(0, 0), (1, 0), (1, 1), (0, 1)]
            .map(|(i, j)| ((row + i) % rows * columns + (column + j) % columns) as u32)
    };
    Surface::new(positions.collect(), &places().map(quadrangle).collect::<Lists>())
}
