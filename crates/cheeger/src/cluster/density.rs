//! How closely points lie. Lengths are logarithms, so that differences are ratios.

use super::tuning::DENSITY;
use crate::graph::nearest::{Near, Nearest};
use crate::{Graph, parallel};

/// The distances between the points of a task, in its order.
pub struct Density {
    pub nearest: Nearest,
    /// The mean distance to the closest few. It shows narrow gaps.
    pub spacing: Vec<f32>,
    /// The mean distance to a whole list, which varies less by chance.
    pub radius: Vec<f32>,
    /// The same, averaged over neighbours. It shows shallow valleys.
    pub smooth_radius: Vec<f32>,
}

pub fn log_length(square: f32) -> f32 {
    0.5 * square.clamp(f32::MIN_POSITIVE, f32::MAX).ln()
}

fn log_mean_length(list: &[Near]) -> f32 {
    let mean = list.iter().map(|near| near.square().sqrt()).sum::<f32>() / list.len() as f32;
    log_length(mean * mean)
}

/// One over the dimension that the growth of a list's distances shows (Levina and Bickel, 2004).
fn inverse_dimension(list: &[Near]) -> f64 {
    let [inner @ .., last] = list else { return 0.0 };
    let reach = f64::from(last.square().clamp(f32::MIN_POSITIVE, f32::MAX));
    let ratio = |near: &Near| (f64::from(near.square()) / reach).clamp(1e-6, 1.0);
    // One logarithm serves as many ratios as cannot underflow.
    let logs = inner.chunks(40).map(|run| run.iter().map(ratio).product::<f64>().ln());
    -0.5 * logs.sum::<f64>() / inner.len().max(1) as f64
}

impl Density {
    /// `graph` has the same points, two or more.
    pub fn new(nearest: Nearest, graph: &Graph) -> Self {
        let (n, lists) = (graph.vertex_count(), &nearest.lists);
        let closest = DENSITY.closest.min(nearest.wide / 2).max(1);
        let spacing = parallel::tabulate(n, |v| log_mean_length(&lists.at(v)[..closest]));
        // Among few points, a whole list would reach into other groups.
        let length = lists.width.min(2 * nearest.wide).max(1);
        let radius = parallel::tabulate(n, |v| log_mean_length(&lists.at(v)[..length]));
        let mut smooth_radius = radius.clone();
        for _ in 0..DENSITY.smoothing {
            smooth_radius = graph.tabulate(|v| {
                let (mut sum, mut degree) = (0.0, 0.0);
                graph.for_each_edge(v, |u, weight| {
                    sum += weight * f64::from(smooth_radius[u]);
                    degree += weight;
                });
                (DENSITY.kept * f64::from(smooth_radius[v]) + (1.0 - DENSITY.kept) * sum / degree)
                    as f32
            });
        }
        Self { nearest, spacing, radius, smooth_radius }
    }

    /// Only in few dimensions do the lists reach past the wide kernel.
    pub fn has_few_dimensions(&self) -> bool {
        self.nearest.lists.width > self.nearest.wide
    }

    /// How one point's surroundings look.
    pub fn texture(&self, point: usize) -> Texture {
        let (list, spacing) = (self.nearest.lists.at(point), self.spacing[point]);
        let wide = &list[..list.len().min(2 * self.nearest.wide).max(1)];
        let close = &list[..DENSITY.close.min(wide.len())];
        let steps = close.iter().map(|near| (self.spacing[near.point()] - spacing).abs());
        Texture {
            spacing: spacing.into(),
            radius: self.smooth_radius[point].into(),
            inverse_dimension: inverse_dimension(wide),
            inverse_close_dimension: inverse_dimension(close),
            roughness: f64::from(steps.sum::<f32>()) / close.len() as f64,
        }
    }
}

/// Sums over some points.
#[derive(Clone, Copy, Debug, Default)]
pub struct Texture {
    pub spacing: f64,
    pub radius: f64,
    pub inverse_dimension: f64,
    pub inverse_close_dimension: f64,
    /// How much the spacing differs between neighbours: little on a lattice.
    pub roughness: f64,
}

impl std::ops::Add for Texture {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            spacing: self.spacing + other.spacing,
            radius: self.radius + other.radius,
            inverse_dimension: self.inverse_dimension + other.inverse_dimension,
            inverse_close_dimension: self.inverse_close_dimension + other.inverse_close_dimension,
            roughness: self.roughness + other.roughness,
        }
    }
}
