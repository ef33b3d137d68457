//! A neighbour embedding: sampled edges pull and random pairs push, as in LargeVis and UMAP.

use cheeger::NONE;
use fastrand::Rng;

use super::{Piece, Place, bounds};

/// The edges to sample for each thing that moves.
const SAMPLES_EACH: usize = 150;
const PUSHES: usize = 4;

/// Moves the vertices from their starting places, with a budget of `samples` edges. If that is
/// too little for each vertex, patches of neighbours from one part move as one.
pub fn embed(
    piece: &Piece,
    places: &mut [Place],
    samples: usize,
    label: &dyn Fn(usize) -> u32,
    stretched: &dyn Fn(usize, usize) -> bool,
) {
    let (n, mut random) = (piece.size(), Rng::with_seed(0));
    let count = (samples / SAMPLES_EACH).clamp(2, n);
    let mut seeds: Vec<u32> = (0..n as u32).collect();
    random.shuffle(&mut seeds);
    seeds.truncate(count);
    seeds.sort_unstable();
    let patches = grow_patches(piece, &seeds, label);
    let scales = bounds(places).map(|[low, high]| 12.0 / (high - low).max(1e-20));
    let mut start = |seed: u32| [0, 1].map(|i| places[seed as usize][i] * scales[i] + random.f32());
    let mut spots: Vec<[f32; 2]> = seeds.iter().map(|&seed| start(seed)).collect();
    let rounds = samples.div_ceil(n);
    for round in 0..rounds {
        for vertex in 0..n {
            let rate = 1.0 - (round * n + vertex) as f32 / (rounds * n) as f32;
            // Patches must all move early and late, so their vertices are not taken in order.
            let vertex = if count < n { random.usize(..n) } else { vertex };
            let row = piece.row(vertex);
            let mut edge = random.usize(row.clone());
            if let Some(weights) = piece.weights {
                let rival = random.usize(row);
                if random.f64() * (weights[edge] + weights[rival]) > weights[edge] {
                    edge = rival;
                }
            }
            let [own, other] = [vertex, piece.targets[edge] as usize].map(|v| patches[v] as usize);
            let (apart, square) = separation(spots[own], spots[other]);
            let strength = if stretched(vertex, piece.targets[edge] as usize) { 0.9 } else { 2.0 };
            let pull = rate * strength / (1.0 + square);
            for axis in 0..2 {
                spots[own][axis] -= 0.5 * pull * apart[axis];
                spots[other][axis] += 0.5 * pull * apart[axis];
            }
            for _ in 0..PUSHES {
                let (apart, square) = separation(spots[own], spots[random.usize(..count)]);
                let push = 2.0 / ((0.01 + square) * (1.0 + square));
                for axis in 0..2 {
                    spots[own][axis] += rate * (push * apart[axis]).clamp(-4.0, 4.0);
                }
            }
        }
    }
    let blur = if count < n { 0.5 } else { 0.0 };
    for (place, &patch) in places.iter_mut().zip(&patches) {
        let [x, y] = spots[patch as usize].map(|at| at + blur * (random.f32() - random.f32()));
        *place = [x, y, random.f32()];
    }
}

fn separation(a: [f32; 2], b: [f32; 2]) -> ([f32; 2], f32) {
    let apart = [a[0] - b[0], a[1] - b[1]];
    (apart, apart[0] * apart[0] + apart[1] * apart[1])
}

/// The nearest seed of each vertex, within its part if a seed can be reached there.
fn grow_patches(piece: &Piece, seeds: &[u32], label: &dyn Fn(usize) -> u32) -> Vec<u32> {
    let (mut patches, mut queue) = (vec![NONE; piece.size()], seeds.to_vec());
    seeds.iter().zip(0..).for_each(|(&seed, patch)| patches[seed as usize] = patch);
    for within_parts in [true, false] {
        let mut next = 0;
        while next < queue.len() && queue.len() < piece.size() {
            let vertex = queue[next] as usize;
            next += 1;
            for &other in &piece.targets[piece.row(vertex)] {
                let other = other as usize;
                if patches[other] == NONE && (!within_parts || label(other) == label(vertex)) {
                    patches[other] = patches[vertex];
                    queue.push(other as u32);
                }
            }
        }
    }
    patches
}
