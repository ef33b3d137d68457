//! Stress minimisation by stochastic gradient descent (Zheng, Pawar and Goodman, 2018).

use super::{Piece, Place, bounds};

const ROUNDS: i32 = 30;
/// The steps that are added between vertices which are to lie apart.
const STRETCH: f32 = 1.5;

/// Moves the vertices until their distances are close to those in the graph.
pub fn relax(piece: &Piece, places: &mut [Place], stretched: &dyn Fn(usize, usize) -> bool) {
    let mut pairs = Vec::new();
    for u in 0..piece.size() {
        pairs.extend(
            piece.hops(u)[..u].iter().enumerate().map(|(v, &steps)| {
                (u, v, steps as f32 + if stretched(u, v) { STRETCH } else { 0.0 })
            }),
        );
    }
    let longest = pairs.iter().map(|pair| pair.2).fold(1.0, f32::max);
    let ([[left, right], _], mut random) = (bounds(places), fastrand::Rng::with_seed(0));
    let scale = longest / (right - left).max(f32::MIN_POSITIVE);
    for place in places.iter_mut() {
        *place =
            [place[0] * scale + 0.1 * random.f32(), place[1] * scale + 0.1 * random.f32(), 0.0];
    }
    let (first, last) = (longest * longest, 0.02);
    for round in 0..ROUNDS {
        let rate = first * (last / first).powf(round as f32 / (ROUNDS - 1) as f32);
        random.shuffle(&mut pairs);
        for &(u, v, wanted) in &pairs {
            let apart = [0, 1].map(|axis| places[u][axis] - places[v][axis]);
            let length = (apart[0] * apart[0] + apart[1] * apart[1]).sqrt().max(1e-6);
            let step = (rate / (wanted * wanted)).min(1.0) * (length - wanted) / (2.0 * length);
            for axis in 0..2 {
                places[u][axis] -= step * apart[axis];
                places[v][axis] += step * apart[axis];
            }
        }
    }
}
