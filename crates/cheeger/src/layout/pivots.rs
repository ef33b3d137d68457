//! Classical scaling of the distances to a few pivots (Brandes and Pich, 2006).

use cheeger_linalg::{Matrix, SymmetricEigen, add_gram};

use super::{Place, extent};
use crate::parallel::{self, Share};
use crate::{Graph, Monitor, Result, random};

/// The number of steps from `source` to each vertex of a connected graph.
pub fn hops(graph: &Graph, source: usize) -> Vec<u32> {
    let (mut hops, mut next) = (vec![u32::MAX; graph.vertex_count()], 0);
    let mut queue = Vec::with_capacity(hops.len());
    queue.push(source as u32);
    hops[source] = 0;
    while let Some(&vertex) = queue.get(next) {
        next += 1;
        let steps = hops[vertex as usize] + 1;
        for &other in graph.neighbors(vertex as usize) {
            if hops[other as usize] == u32::MAX {
                hops[other as usize] = steps;
                queue.push(other);
            }
        }
    }
    hops
}

fn farthest(hops: &[u32]) -> usize {
    let most = hops.iter().max();
    hops.iter().position(|steps| Some(steps) == most).unwrap_or(0)
}

/// The steps from each pivot to each vertex.
pub struct Pivots(Vec<Vec<u32>>);

impl Pivots {
    pub fn new(graph: &Graph, monitor: &Monitor) -> Result<Self> {
        let n = graph.vertex_count();
        let wanted = n.min(if n > 200_000 { 12 } else { 40 });
        let (mut nearest, mut columns) = (hops(graph, 0), Vec::new());
        while columns.len() < wanted {
            monitor.report("layout", columns.len() as f64 / wanted as f64)?;
            // The farthest vertex finds the corners, and evenly spaced ones weigh the bulk.
            let pair = [farthest(&nearest), (columns.len() + 1) * n / (wanted + 1)];
            for column in pair.into_iter().map_if(n > 2000, |pivot| hops(graph, pivot)) {
                nearest
                    .iter_mut()
                    .zip(&column)
                    .for_each(|(least, &steps)| *least = steps.min(*least));
                columns.push(column);
            }
        }
        Ok(Self(columns))
    }

    /// The steps across the graph, or a little fewer.
    pub fn diameter(&self) -> u32 {
        self.0[0].iter().max().copied().unwrap_or(0)
    }

    /// Places whose axes are in descending order of extent.
    pub fn places(&self) -> Vec<Place> {
        let squares =
            |vertex: usize| self.0.iter().map(move |column| f64::from(column[vertex]).powi(2));
        let (n, count) = (self.0[0].len(), self.0.len());
        let mut sample: Vec<f64> =
            (0..n).step_by(n.div_ceil(20_000) | 1).flat_map(squares).collect();
        let rows = (sample.len() / count) as f64;
        let means: Vec<f64> = (0..count)
            .map(|pivot| sample.iter().skip(pivot).step_by(count).sum::<f64>() / rows)
            .collect();
        for row in sample.chunks_mut(count) {
            row.iter_mut().zip(&means).for_each(|(value, mean)| *value -= mean);
            let mean = row.iter().sum::<f64>() / count as f64;
            row.iter_mut().for_each(|value| *value -= mean);
        }
        // The matrix holds fourth powers of lengths. Its axes sum to 0, which centres each row.
        let axes = principal_axes::<3>(&sample, count, -0.25);
        parallel::tabulate(n, |vertex| {
            let mut place = [0.0; 3];
            for ((square, mean), weights) in squares(vertex).zip(&means).zip(&axes) {
                (0..3).for_each(|axis| place[axis] += (square - mean) * weights[axis]);
            }
            place.map(|coordinate| coordinate as f32)
        })
    }

    /// The share of the vertices that, seen along the third axis, lie on one that is far away in
    /// the graph. The difference of two distances to a pivot is a lower bound on how far.
    pub fn folded_share(&self, places: &[Place]) -> f64 {
        let n = places.len();
        let ([left, right], [low, high]) = (extent(places, 0), extent(places, 1));
        let side = ((n as f32 / 4.0).sqrt() as usize).clamp(2, 256);
        let width = (right - left).max(high - low).max(f32::MIN_POSITIVE) / side as f32;
        let cell = |v: usize| {
            let [x, y] = [places[v][0] - left, places[v][1] - low]
                .map(|at| ((at / width) as usize).min(side - 1));
            y * side + x
        };
        let far = 3 + 4 * self.diameter() / side as u32;
        let sample: Vec<usize> =
            (0..n).filter(|&v| random::uniform(0, v as u64) * (n as f64) < 2e5).collect();
        let mut tops = vec![usize::MAX; side * side];
        for &v in &sample {
            let top = &mut tops[cell(v)];
            if *top == usize::MAX || places[v][2] > places[*top][2] {
                *top = v;
            }
        }
        let is_covered =
            |&&v: &&usize| self.0.iter().any(|steps| steps[v].abs_diff(steps[tops[cell(v)]]) > far);
        sample.iter().filter(is_covered).count() as f64 / sample.len() as f64
    }
}

/// For each column of centred rows, its weight in the `N` leading principal axes. Each axis is
/// scaled by its eigenvalue to this `power`.
pub fn principal_axes<const N: usize>(rows: &[f64], width: usize, power: f64) -> Vec<[f64; N]> {
    let mut gram = Matrix::zeros(width, width);
    add_gram(rows, rows, &mut gram);
    let Some(eigen) = SymmetricEigen::new(&gram) else { return vec![[0.0; N]; width] };
    let weight = |column: usize, axis: usize| match width.checked_sub(axis + 1) {
        // Rounding noise is not blown up into an axis.
        Some(at) if eigen.values[at] > 1e-9 * eigen.values[width - 1] => {
            eigen.vectors[(column, at)] * eigen.values[at].powf(power)
        }
        _ => 0.0,
    };
    (0..width).map(|column| std::array::from_fn(|axis| weight(column, axis))).collect()
}
