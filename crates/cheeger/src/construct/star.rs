//! The Delaunay simplices round one point, from its Voronoi cell in up to three dimensions.
//!
//! The cell starts as a box and is clipped by one neighbour after another. Each of its corners is
//! the circumcentre of a simplex.

use crate::NONE;

pub type Vector = [f64; 3];

/// The half-space `normal · x ≤ offset`, which is nearer to the origin than to `point`.
#[derive(Clone, Copy)]
pub struct Side {
    /// [`NONE`] for a side of the box.
    pub point: u32,
    pub normal: Vector,
    pub offset: f64,
}

#[derive(Clone, Copy)]
struct Corner {
    /// Ascending indices of the sides that meet there. The unused ones are [`NONE`].
    sides: [u32; 3],
    place: Vector,
}

#[derive(Default)]
pub struct Star {
    dimension: usize,
    sides: Vec<Side>,
    corners: Vec<Corner>,
    ridges: Vec<[u32; 3]>,
}

fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

fn axis(index: usize, sign: f64) -> Vector {
    std::array::from_fn(|at| if at == index { sign } else { 0.0 })
}

impl Star {
    /// Starts again, with a box that reaches this far.
    pub fn reset(&mut self, dimension: usize, reach: f64) {
        let side = |at: usize| Side {
            point: NONE,
            normal: axis(at / 2, [1.0, -1.0][at % 2]),
            offset: reach,
        };
        self.dimension = dimension;
        self.sides.clear();
        self.sides.extend((0..2 * dimension).map(side));
        self.corners.clear();
        for signs in 0..1u32 << dimension {
            let side =
                |at: u32| if (at as usize) < dimension { 2 * at + (signs >> at & 1) } else { NONE };
            self.corners.push(self.corner([0, 1, 2].map(side)));
        }
    }

    /// By Cramer's rule. The unused axes stand in for the sides that a lower dimension lacks.
    fn corner(&self, sides: [u32; 3]) -> Corner {
        let [a, b, c] = [0, 1, 2].map(|at| {
            let unused = Side { point: NONE, normal: axis(at, 1.0), offset: 0.0 };
            self.sides.get(sides[at] as usize).copied().unwrap_or(unused)
        });
        let [bc, ca, ab] =
            [cross(b.normal, c.normal), cross(c.normal, a.normal), cross(a.normal, b.normal)];
        let volume = dot(a.normal, bc);
        let place = [0, 1, 2]
            .map(|at| (a.offset * bc[at] + b.offset * ca[at] + c.offset * ab[at]) / volume);
        Corner { sides, place }
    }

    pub fn clip(&mut self, side: Side) {
        let (dimension, new) = (self.dimension, self.sides.len() as u32);
        self.ridges.clear();
        for corner in
            self.corners.extract_if(.., |corner| dot(corner.place, side.normal) > side.offset)
        {
            // A ridge leads to a corner that stays unless two of the lost ones share it.
            for left_out in 0..dimension {
                let mut ridge = corner.sides;
                ridge.copy_within(left_out + 1..dimension, left_out);
                ridge[dimension - 1] = new;
                match self.ridges.iter().position(|&other| other == ridge) {
                    Some(at) => drop(self.ridges.swap_remove(at)),
                    None => self.ridges.push(ridge),
                }
            }
        }
        self.sides.push(side);
        for at in 0..self.ridges.len() {
            self.corners.push(self.corner(self.ridges[at]));
        }
    }

    /// The other points of each simplex, with [`NONE`] where the cell is open, and its circumradius.
    pub fn simplices(&self) -> impl Iterator<Item = ([u32; 3], f64)> {
        self.corners.iter().map(|corner| {
            let point = |side: u32| self.sides.get(side as usize).map_or(NONE, |side| side.point);
            (corner.sides.map(point), dot(corner.place, corner.place).sqrt())
        })
    }
}
