//! Cutting polygons into triangles.

use crate::Result;
use crate::error::ensure;

/// The most corners of a polygon that is not convex, since clipping ears is worse than quadratic.
const MAX_CONCAVE: usize = 2000;

pub(super) type Vector = [f64; 3];

pub(super) fn minus(a: Vector, b: Vector) -> Vector {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

pub(super) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// Appends triangles that cover the polygon once, also where it is not convex.
pub(super) fn triangulate(
    corners: &[u32],
    positions: &[Vector],
    triangles: &mut Vec<[u32; 3]>,
) -> Result<()> {
    if let &[a, b, c] = corners {
        triangles.push([a, b, c]);
        return Ok(());
    }
    let at = |vertex: u32| positions[vertex as usize];
    let spanned = |a, b, c| cross(minus(at(b), at(a)), minus(at(c), at(a)));
    let normal = corners
        .windows(2)
        .fold([0.0; 3], |sum, side| minus(sum, spanned(corners[0], side[1], side[0])));
    let turn = |[a, b, c]: [u32; 3]| dot(normal, spanned(a, b, c));
    let corner =
        |left: &[u32], i: usize| [left.len() - 1, 0, 1].map(|step| left[(i + step) % left.len()]);
    let mut left = corners.to_vec();
    // A corner that is straight but for rounding does not make a polygon concave.
    let slack = -1e-12 * dot(normal, normal);
    let dents: Vec<_> =
        (0..left.len()).filter(|&i| turn(corner(&left, i)) < slack).map(|i| left[i]).collect();
    if !dents.is_empty() {
        ensure!(
            left.len() <= MAX_CONCAVE,
            Input,
            "a concave face has {} corners, above the limit of {MAX_CONCAVE}; export triangles",
            left.len()
        );
        let is_ear = |ear @ [a, b, c]: [u32; 3]| {
            let inside = |&p: &u32| {
                !ear.contains(&p)
                    && [[a, b, p], [b, c, p], [c, a, p]].into_iter().all(|t| turn(t) >= 0.0)
            };
            turn(ear) > 0.0 && !dents.iter().any(inside)
        };
        let mut last = 0;
        while left.len() > 3 {
            let mut around = (0..left.len()).map(|step| (last + step) % left.len());
            // A polygon that crosses itself may have no ear, and no right answer either.
            let Some(ear) = around.find(|&i| is_ear(corner(&left, i))) else { break };
            triangles.push(corner(&left, ear));
            left.remove(ear);
            last = ear;
        }
    }
    triangles.extend(left.windows(2).skip(1).map(|side| [left[0], side[0], side[1]]));
    Ok(())
}
