//! Stress minimisation by stochastic gradient descent (Zheng, Pawar and Goodman, 2018).

use super::pivots::hops;
use super::{Place, extent};
use crate::{Graph, random};

const ROUNDS: i32 = 30;

/// Moves the vertices from a start until their distances are close to those in the graph.
pub fn relax(graph: &Graph, start: &[Place], seed: u64) -> Vec<[f32; 2]> {
    let mut pairs = Vec::new();
    for u in 0..start.len() {
        pairs
            .extend(hops(graph, u)[..u].iter().enumerate().map(|(v, &steps)| (u, v, steps as f32)));
    }
    let longest = pairs.iter().map(|pair| pair.2).fold(1.0, f32::max);
    let ([left, right], mut random) = (extent(start, 0), random::stream(seed, 0));
    let scale = longest / (right - left).max(1e-6);
    let mut places: Vec<[f32; 2]> = start
        .iter()
        .map(|place| [0, 1].map(|axis| place[axis] * scale + 0.1 * random.f32()))
        .collect();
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
    places
}
