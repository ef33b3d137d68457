//! Graphs whose rows are spread over the ranks of a job.
//!
//! The algorithms are those of one machine. A rank's rows are a [`Graph`] with a halo, whose
//! contraction, subgraphs and components talk to the other ranks. Solvers share ghost values
//! before each product and add up their sums over the [`Team`]. Multilevel methods coarsen within
//! each rank, and gather only a small coarsest graph.
//!
//! This module needs no MPI. The `cheeger-mpi` crate has the [`Communicator`] for it.

mod migration;
mod placement;
mod rows;

use std::sync::Arc;

use bytemuck::Pod;

pub use crate::comm::{Communicator, Team, owner, sort};
use crate::partition::{self, Effort, Objective, Partition, PartitionOptions};
use crate::{
    BisectOptions, Bisection, ClusterOptions, Clustering, Error, Graph, Method, Result, Rounding,
    Spectrum, SpectrumOptions, parallel,
};
use migration::Migration;
pub use rows::Rows;

/// A graph on many ranks. Every rank makes the same calls with the same options.
///
/// Each result is the same on every rank, except that its values for each vertex are those of
/// the rows that the rank gave. One seed and one distribution of the rows give one output.
/// A monitor must not cancel, as the other ranks would wait.
pub struct DistributedGraph {
    communicator: Arc<dyn Communicator>,
    graph: Graph,
    migration: Option<Migration>,
}

impl DistributedGraph {
    /// Takes this rank's rows. If few neighbours share a rank, or the ranks are unevenly loaded,
    /// the rows are redistributed.
    pub fn new(communicator: Arc<dyn Communicator>, mut rows: Rows) -> Result<Self> {
        parallel::enter(|| {
            let team = Team::new(&communicator);
            let starts = team.starts(rows.count());
            let constraints = rows.validate(team)?;
            let places = placement::placement(team, &rows, &starts)?;
            let migration =
                places.map(|places| Migration::new(team, &mut rows, starts, &places, constraints));
            let graph = rows.into_graph(&communicator, constraints)?;
            Ok(Self { communicator, graph, migration })
        })
    }

    fn team(&self) -> Team<'_> {
        Team::new(&self.communicator)
    }

    /// The number of vertices on all ranks.
    pub fn vertex_count(&self) -> u64 {
        self.graph.total_vertices() as u64
    }

    /// The number of edges on all ranks.
    pub fn edge_count(&self) -> u64 {
        self.team().count(self.graph.csr().1.len()) as u64 / 2
    }

    /// The number of connected components.
    pub fn component_count(&self) -> usize {
        self.graph.components().count()
    }

    /// The number of vertices of other ranks that this rank's edges lead to.
    pub fn ghost_count(&self) -> usize {
        self.graph.extent() - self.graph.vertex_count()
    }

    /// See [`spectrum`](crate::spectrum()).
    pub fn spectrum(&self, options: &SpectrumOptions) -> Result<Spectrum> {
        let mut found = crate::spectrum(&self.graph, options)?;
        self.send_back(&mut found.eigenvectors.values, options.k);
        Ok(found)
    }

    /// See [`bisect`](crate::bisect()). It cannot prove, or round at zero.
    pub fn bisect(&self, options: &BisectOptions) -> Result<Bisection> {
        refuse([("prove", options.prove), ("rounding=zero", options.rounding == Rounding::Zero)])?;
        let mut found = crate::bisect(&self.graph, options)?;
        self.send_back(&mut found.labels, 1);
        self.send_back(&mut found.fiedler_vector, 1);
        Ok(found)
    }

    /// See [`cluster`](crate::cluster()). It takes no labels and no starting partition, and has
    /// the methods `auto`, `leiden`, `spectral` and `dirichlet`.
    pub fn cluster(&self, options: &ClusterOptions) -> Result<Clustering> {
        let is_other = !matches!(
            options.method,
            Method::Auto | Method::Leiden | Method::Spectral | Method::Dirichlet
        );
        let method = format!("method={}", options.method);
        refuse([
            (&*method, is_other),
            ("labels", options.labels.is_some()),
            ("init", options.init.is_some()),
            ("min_size", options.min_size.is_some()),
            ("max_size", options.max_size.is_some()),
            ("hierarchy", options.keep_hierarchy),
            ("outliers", options.outliers),
        ])?;
        let mut found = crate::cluster(&self.graph, options)?;
        self.send_back(&mut found.labels, 1);
        self.send_back(&mut found.confidence, 1);
        if let Some(fields) = &mut found.fields {
            self.send_back(&mut fields.values, found.k);
        }
        self.name(&mut found.representatives);
        Ok(found)
    }

    /// See [`partition`](partition::partition). It takes k, the imbalance, the targets, the seed
    /// and the efforts `fast` and `default`.
    pub fn partition(&self, options: &PartitionOptions) -> Result<Partition> {
        refuse([
            ("effort=best", options.effort == Effort::Best),
            ("time_limit", options.time_limit.is_some()),
            ("connected", options.connected),
            ("objective=volume", options.objective == Objective::Volume),
            ("objective=separator", options.objective == Objective::Separator),
            ("method=spectral", options.method == partition::Method::Spectral),
            ("fixed", options.fixed.is_some()),
            ("init", options.init.is_some()),
        ])?;
        let mut found = partition::partition(&self.graph, options).map_err(|mut error| {
            if let Error::Vertex { vertex, .. } = &mut error {
                self.name(std::slice::from_mut(vertex));
            }
            error
        })?;
        self.send_back(&mut found.labels, 1);
        Ok(found)
    }

    fn send_back<T: Pod>(&self, values: &mut Vec<T>, width: usize) {
        if let Some(migration) = &self.migration {
            *values = migration.send_back(self.team(), values, width);
        }
    }

    /// Turns global numbers into the caller's.
    fn name(&self, vertices: &mut [usize]) {
        if let Some(migration) = &self.migration {
            let own = |&vertex: &usize| {
                migration
                    .origins
                    .get(vertex.wrapping_sub(self.graph.first_vertex()))
                    .map_or(0, |&origin| origin as usize)
            };
            let names = self.team().counts(vertices.iter().map(own).collect());
            vertices.copy_from_slice(&names);
        }
    }
}

fn refuse<const N: usize>(options: [(&str, bool); N]) -> Result<()> {
    match options.iter().find(|(_, given)| *given) {
        Some((name, _)) => Err(Error::Option(format!(
            "`{name}` is not available on many ranks; leave it out, or run on one machine"
        ))),
        None => Ok(()),
    }
}
