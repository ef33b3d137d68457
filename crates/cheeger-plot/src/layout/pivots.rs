//! Classical scaling of the distances to a few pivots (Brandes and Pich, 2006).

use rayon::prelude::*;

use super::{Piece, Place};

/// The pivots that are searched from side by side.
const BATCH: usize = 2;
const CHUNK: usize = 4096;

/// A place for each vertex, and the longest distance that was met.
pub fn lay_out(piece: &Piece) -> (Vec<Place>, u32) {
    let n = piece.size();
    let wanted = n.min(if n > 200_000 { 12 } else { 40 });
    let (mut nearest, mut columns, mut diameter) = (piece.hops(0), Vec::<Vec<f32>>::new(), 0);
    while columns.len() < wanted {
        // The farthest vertex finds the corners, and evenly spaced ones weigh the bulk.
        let farthest = (0..n).max_by_key(|&vertex| nearest[vertex]).unwrap_or(0);
        let pivots: [usize; BATCH] = [farthest, (columns.len() + 1) * n / (wanted + 1)];
        for hops in pivots.par_iter().map(|&pivot| piece.hops(pivot)).collect::<Vec<_>>() {
            nearest.iter_mut().zip(&hops).for_each(|(least, &steps)| *least = steps.min(*least));
            diameter = hops.iter().copied().fold(diameter, u32::max);
            let mean = hops.iter().map(|&steps| f64::from(steps).powi(2)).sum::<f64>() / n as f64;
            columns
                .push(hops.iter().map(|&steps| (f64::from(steps).powi(2) - mean) as f32).collect());
        }
    }
    let count = columns.len();
    let centred = |vertex: usize, row: &mut Vec<f64>| {
        row.clear();
        row.extend(columns.iter().map(|column| f64::from(column[vertex])));
        let mean = row.iter().sum::<f64>() / count as f64;
        row.iter_mut().for_each(|value| *value -= mean);
    };
    let (mut gram, mut row) = (vec![vec![0.0; count]; count], Vec::new());
    for vertex in (0..n).step_by(n.div_ceil(20_000) | 1) {
        centred(vertex, &mut row);
        for (sums, factor) in gram.iter_mut().zip(&row) {
            sums.iter_mut().zip(&row).for_each(|(sum, value)| *sum += factor * value);
        }
    }
    let axes = principal_axes(&gram);
    let mut places = vec![[0.0; 3]; n];
    places.par_chunks_mut(CHUNK).enumerate().for_each(|(chunk, places)| {
        let mut row = Vec::new();
        for (at, place) in places.iter_mut().enumerate() {
            centred(chunk * CHUNK + at, &mut row);
            *place = [0, 1, 2].map(|axis| dot(&axes[axis], &row) as f32);
        }
    });
    (places, diameter)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(x, y)| x * y).sum()
}

/// The three leading eigenvectors, each scaled so that projecting on it gives lengths.
fn principal_axes(gram: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let (mut random, mut found) = (fastrand::Rng::with_seed(0), Vec::<(Vec<f64>, f64)>::new());
    for _ in 0..3 {
        let (mut axis, mut value): (Vec<f64>, _) =
            (gram.iter().map(|_| random.f64() - 0.5).collect(), 0.0);
        for _ in 0..(2 * gram.len()).min(60) {
            axis = gram.iter().map(|row| dot(row, &axis)).collect();
            for (earlier, _) in &found {
                let overlap = dot(earlier, &axis);
                axis.iter_mut().zip(earlier).for_each(|(x, y)| *x -= overlap * y);
            }
            value = dot(&axis, &axis).sqrt().max(1e-100);
            axis.iter_mut().for_each(|x| *x /= value);
        }
        found.push((axis, value));
    }
    // The matrix holds fourth powers of lengths. Rounding noise is not blown up into an axis.
    let top = found[0].1;
    let scale = |value: f64| if value > 1e-9 * top { value.powf(-0.25) } else { 0.0 };
    found.into_iter().map(|(axis, value)| axis.iter().map(|x| x * scale(value)).collect()).collect()
}
