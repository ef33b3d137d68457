//! The weight of the edges between parts, as the model of a balanced cycle.

mod anneal;
mod band;
mod borders;
mod coarsen;
mod detour;
pub mod diffuse;
mod exact;
mod jet;
mod pair;
mod plan;
mod refine;
mod slices;
mod start;
pub mod tuning;
mod volume;

pub use anneal::{Cooling, anneal};
pub use coarsen::spanning_clusters;
pub use exact::improve_exactly;
pub use jet::Jet;
pub use plan::Plan;
pub use slices::slices;
pub use volume::lower_volume;

use super::LevelSize;
use super::balanced::Structure;
use crate::comm::Team;
use crate::graph::{Components, Groups};
use crate::random::Rng;
use crate::{Graph, Result, measure};

impl Structure for Graph {
    #[inline(always)]
    fn vertex_count(&self) -> usize {
        self.vertex_count()
    }

    fn size(&self) -> LevelSize {
        LevelSize::of(self)
    }

    fn work(&self) -> usize {
        self.vertex_count() + 2 * self.edge_count()
    }

    #[inline(always)]
    fn vertex_weights(&self) -> Option<&[f64]> {
        self.vertex_weights()
    }

    fn constraints(&self) -> usize {
        self.constraints()
    }

    fn mean_weight(&self) -> f64 {
        // A sample will do.
        self.csr().2.filter(|all| !all.is_empty()).map_or(1.0, |all| {
            let sample = all.iter().step_by((all.len() / 1024) | 1);
            let count = sample.len() as f64;
            sample.map(|weight| weight / count).sum()
        })
    }

    fn cost(&self, labels: &[u32]) -> f64 {
        measure::cut(self, labels)
    }

    fn attachment(&self, labels: &[u32], vertex: usize) -> f64 {
        let inside = self.edges_of(vertex).filter(|&(u, _)| labels[u] == labels[vertex]);
        inside.fold(0.0, |sum, (_, weight)| sum + weight)
    }

    fn adjacent(&self, vertex: usize) -> impl Iterator<Item = u32> {
        self.neighbors(vertex).iter().copied()
    }

    fn random_neighbor(&self, vertex: usize, rng: &mut Rng) -> Option<u32> {
        rng.choice(self.neighbors(vertex)).copied()
    }

    fn components(&self) -> Components {
        self.components()
    }

    fn subgraph(&self, vertices: &[u32]) -> Result<Self> {
        self.subgraph(vertices)
    }

    fn contracted(&self, clusters: &[u32], groups: &Groups, weights: Vec<f64>) -> Result<Self> {
        self.contract_groups(clusters, groups).with_vertex_weights(weights, self.constraints())
    }

    fn team(&self) -> Team<'_> {
        self.team()
    }

    fn total_vertices(&self) -> usize {
        self.total_vertices()
    }

    fn global(&self, vertex: usize) -> usize {
        self.global(vertex)
    }
}
