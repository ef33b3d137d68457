//! Floors under the cut of any partition, from the least eigenvalues.

use crate::eigen::{Request, eigenpairs};
use crate::measure::{compact, ensure_one_each, totals};
use crate::spectrum::ensure_two_vertices;
use crate::{Graph, Laplacian, Monitor, Result, parallel};

/// A loose solve is enough for a bound, which is lowered by as much. A looser one may stop between
/// two eigenvalues.
pub const TOLERANCE: f64 = 0.02;

/// Quick estimates of two of the bounds of [`score`](crate::score). They hold unless the solver
/// missed an eigenvalue.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Floor {
    /// No partition with these masses cuts less: the greater of the bounds of Donath and Hoffman
    /// and of λ₂.
    pub cut: f64,
    /// No partition into as many parts has a lower normalised cut (Ky Fan).
    pub normalized_cut: f64,
}

impl Floor {
    /// The floors for a partition, given as any label for each vertex. On a large graph only a few
    /// eigenvalues are found, and the last of them stands for the rest.
    pub fn estimate(
        graph: &Graph,
        labels: &[u32],
        laplacian: Laplacian,
        monitor: &Monitor,
    ) -> Result<Self> {
        ensure_one_each(graph, labels.len(), "labels")?;
        let (labels, names) = compact(labels);
        let affordable = 2_000_000 / (graph.vertex_count() + graph.edge_count()).max(1);
        ensure_two_vertices(graph)?;
        let (masses, count) = (laplacian.masses(graph)?, names.len().min(affordable).clamp(2, 64));
        let request = Request { tolerance: TOLERANCE, ..Request::exact(count, 0, monitor) };
        // The eigenvalues within a wall would bound no cut.
        let values = parallel::enter(|| eigenpairs(graph.signed(), &masses, &request))?.values;
        let least = |index: usize| values[index.min(values.len() - 1)] * (1.0 - TOLERANCE);
        Ok(Self::new(&totals(&labels, names.len(), &masses), least))
    }

    /// From the mass of each part, and a lower bound on each eigenvalue, counted from 0.
    pub(crate) fn new(masses: &[f64], least: impl Fn(usize) -> f64) -> Self {
        let (total, mut descending) = (masses.iter().sum::<f64>(), masses.to_vec());
        descending.sort_by(|a, b| b.total_cmp(a));
        let paired: f64 = descending.iter().enumerate().map(|(j, mass)| mass * least(j)).sum();
        let spread: f64 = masses.iter().map(|mass| mass * (1.0 - mass / total)).sum();
        Self {
            cut: paired.max(least(1) * spread) / 2.0,
            normalized_cut: (0..masses.len()).map(least).sum(),
        }
    }
}
