//! The intrinsic Delaunay triangulation of a surface, whose cotangent weights are never negative.
//!
//! Edges are flipped inside the surface, which keeps its shape and its vertices. A surface with
//! a boundary, mixed orientations or three faces at an edge is first covered by both sides of
//! each face, which closes it, so that every edge can be flipped.
//!
//! References: Bobenko and Springborn, *A discrete Laplace–Beltrami operator for simplicial
//! surfaces* (2007); Sharp and Crane, *A Laplacian for nonmanifold triangle meshes* (2020).

use super::polygon::{Vector, dot, minus};
use crate::graph::Groups;
use crate::parallel;

/// The least slack in a triangle inequality, as a share of the mean edge length.
const MOLLIFICATION: f64 = 1e-6;
/// A cotangent weight this close to 0 is rounding.
pub(super) const FLAT: f64 = 1e-10;

/// The sides that lie on one edge, each after the higher vertex of that edge.
type EdgeSides = [(u32, u32)];

/// Closed, oriented triangles known by their side lengths. Side `3t + i` of triangle `t` runs
/// from its corner `i` to the next.
pub(super) struct Intrinsic {
    /// The vertex at which each side starts.
    pub starts: Vec<u32>,
    /// The side that each is glued to.
    pub twins: Vec<u32>,
    /// In units of `scale`.
    lengths: Vec<f64>,
    pub scale: f64,
    /// How many times the surface is covered.
    pub sheets: usize,
}

pub(super) fn next(side: usize) -> usize {
    if side % 3 == 2 { side - 2 } else { side + 1 }
}

impl Intrinsic {
    /// The triangles must each have three different vertices. `None` if all are points.
    pub fn new(positions: &[Vector], triangles: &[[u32; 3]]) -> Option<Self> {
        let mut starts = triangles.as_flattened().to_vec();
        let count = starts.len();
        let mut lengths = parallel::tabulate(count, |side| {
            let step =
                minus(positions[starts[side] as usize], positions[starts[next(side)] as usize]);
            dot(step, step).sqrt()
        });
        let scale = parallel::sum(count, |side| lengths[side]) / count as f64;
        if !(1e-140..1e140).contains(&scale) {
            return None;
        }
        // One amount added to every length gives each degenerate triangle some area.
        let slack = |l: &[f64]| (l[0] + l[1] + l[2] - 2.0 * l[0].max(l[1]).max(l[2])) / scale;
        let least = lengths.chunks(3).map(slack).fold(MOLLIFICATION, f64::min);
        lengths.iter_mut().for_each(|length| *length = *length / scale + (MOLLIFICATION - least));

        let ends = |side: u32| [starts[side as usize], starts[next(side as usize)]];
        let lower = parallel::tabulate(count, |side| starts[side].min(starts[next(side)]));
        let by_lower = Groups::new(&lower, positions.len());
        let for_each_edge = |visit: &mut dyn FnMut(&EdgeSides)| {
            let mut sides = Vec::new();
            for members in by_lower.iter() {
                sides.clear();
                sides.extend(members.iter().map(|&side| (ends(side)[0].max(ends(side)[1]), side)));
                sides.sort_unstable();
                sides.chunk_by(|a, b| a.0 == b.0).for_each(&mut *visit);
            }
        };
        let (mut twins, mut sheets) = (vec![0; count], 1);
        for_each_edge(&mut |edge| match *edge {
            [(_, a), (_, b)] if ends(a) != ends(b) => {
                (twins[a as usize], twins[b as usize]) = (b, a)
            }
            _ => sheets = 2,
        });
        if sheets == 2 {
            // The back of a triangle `a b c` is `a c b`, whose sides come in the opposite order.
            let back = |side: u32| count as u32 + side + 2 - 2 * (side % 3);
            let rising_and_falling = |side| {
                if ends(side)[0] < ends(side)[1] { [side, back(side)] } else { [back(side), side] }
            };
            twins.resize(2 * count, 0);
            for_each_edge(&mut |edge| {
                for (at, &(_, side)) in edge.iter().enumerate() {
                    let (a, b) = (
                        rising_and_falling(side)[0],
                        rising_and_falling(edge[(at + 1) % edge.len()].1)[1],
                    );
                    (twins[a as usize], twins[b as usize]) = (b, a);
                }
            });
            starts.extend(triangles.iter().flat_map(|&[a, b, c]| [a, c, b]));
            lengths.extend_from_within(..);
            lengths[count..].chunks_mut(3).for_each(<[f64]>::reverse);
        }
        Some(Self { starts, twins, lengths, scale, sheets })
    }

    /// The length of a side and of the two after it.
    #[inline]
    fn sides(&self, side: usize) -> [f64; 3] {
        [side, next(side), next(next(side))].map(|side| self.lengths[side])
    }

    /// The area of a side's triangle, in units of `scale²`.
    #[inline]
    pub fn area(&self, side: usize) -> f64 {
        let [a, b, c] = self.sides(side / 3 * 3);
        ((a + b + c) * (b + c - a) * (a + c - b) * (a + b - c)).max(1e-300).sqrt() / 4.0
    }

    /// `½ (cot α + cot β)` over the two angles that face a side and its twin.
    #[inline]
    pub fn weight(&self, side: usize) -> f64 {
        let half_cotangent = |side| {
            let [a, b, c] = self.sides(side);
            (b * b + c * c - a * a) / (8.0 * self.area(side))
        };
        half_cotangent(side) + half_cotangent(self.twins[side] as usize)
    }

    /// Flips edges until no weight is negative, and gives the number of flips.
    pub fn make_delaunay(&mut self) -> usize {
        let count = self.starts.len();
        let negative = |side: usize| side < self.twins[side] as usize && self.weight(side) < -FLAT;
        let mut waiting: Vec<_> = parallel::filter(count, 1 << 15, negative)
            .into_iter()
            .map(|side| side as usize)
            .collect();
        // Exact flips always end. The cap keeps rounding from making them cycle.
        let (mut flips, most) = (0, 1_000_000 + 100 * count);
        while let Some(side) = waiting.pop().filter(|_| flips < most) {
            if self.weight(side) < -FLAT && side / 3 != self.twins[side] as usize / 3 {
                waiting.extend(self.flip(side));
                flips += 1;
            }
        }
        flips
    }

    /// Turns the triangles `a b c` and `b a d` into `d c a` and `c d b`, and gives their four
    /// outer sides.
    fn flip(&mut self, ab: usize) -> [usize; 4] {
        let ba = self.twins[ab] as usize;
        let outer @ [bc, ca, ad, db] = [next(ab), next(next(ab)), next(ba), next(next(ba))];
        // Lay the two triangles flat, with a at the origin and b on the x axis.
        let base = self.lengths[ab];
        let along = |from_a: usize, from_b: usize| {
            let (near, far) = (self.lengths[from_a], self.lengths[from_b]);
            (base * base + (near - far) * (near + far)) / (2.0 * base)
        };
        let across = 2.0 * (self.area(ab) + self.area(ba)) / base;
        let diagonal = across.hypot(along(ca, bc) - along(ad, db));
        let (c, d) = (self.starts[ca], self.starts[db]);
        // Each outer side moves one place, and may be glued to another that moves too.
        let moves = [(ca, bc), (ad, ca), (db, ad), (bc, db)];
        let moved =
            |side: usize| moves.iter().find(|step| step.0 == side).map_or(side, |step| step.1);
        let old = moves.map(|(from, to)| {
            (to, self.starts[from], self.lengths[from], moved(self.twins[from] as usize))
        });
        for (side, start, length, twin) in old {
            (self.starts[side], self.lengths[side]) = (start, length);
            (self.twins[side], self.twins[twin]) = (twin as u32, side as u32);
        }
        (self.starts[ab], self.starts[ba]) = (d, c);
        (self.lengths[ab], self.lengths[ba]) = (diagonal, diagonal);
        outer
    }
}
