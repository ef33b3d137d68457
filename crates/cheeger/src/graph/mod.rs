//! The one graph type, and the ways to build, split and contract it.

mod border;
mod build;
mod components;
mod contract;
mod domain;
pub(crate) mod flow;
mod ghosts;
mod groups;
mod hypergraph;
mod joined;
mod links;
mod merge;
pub(crate) mod nearest;
#[cfg(feature = "petgraph")]
mod petgraph;
pub(crate) mod profile;
mod rules;
mod spanning;
mod subgraph;
mod ties;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use border::{boundary, moved_boundary};
pub use build::Entries;
pub(crate) use build::edge_hash;
pub use components::Components;
pub(crate) use components::find;
pub use domain::{Boundary, Stiffness};
pub(crate) use groups::{Groups, compact, inverse, number_by_first, restrict};
pub use hypergraph::{Hypergraph, MAX_PINS, NetCut};
pub(crate) use hypergraph::{Incidence, expand};
pub use links::Relation;
pub use rules::{Listing, Refusal, Rules, Symmetrize, Tally};
pub(crate) use spanning::{Merged, Names};
pub(crate) use ties::Ties;

use crate::comm::Halo;
use crate::error::ensure;
use crate::parallel::{self, CHUNK};
use crate::{Error, Result};

/// The most vertices that a graph may have.
pub const MAX_VERTICES: usize = (1 << 31) - 1;
/// The most edges that a graph may have: each is stored twice, under a 32-bit index.
pub const MAX_EDGES: usize = (1 << 31) - 1;

/// An undirected graph with positive, finite weights and no loops, in compressed sparse rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    offsets: Vec<u32>,
    neighbors: Vec<u32>,
    /// Absent when every edge weighs 1.
    weights: Option<Vec<f64>>,
    /// `constraints` values for each vertex; absent when every vertex weighs 1.
    vertex_weights: Option<Vec<f64>>,
    constraints: usize,
    areas: Option<Vec<f64>>,
    domain: Option<Arc<domain::Domain>>,
    originals: Option<Vec<u32>>,
    /// Present when the vertices are points.
    nearest: Option<Arc<nearest::Nearest>>,
    links: Option<Arc<links::Links>>,
    connected: components::Connected,
    /// Present when these are one rank's rows. Its ghosts follow them, as empty rows.
    halo: Option<Arc<Halo>>,
    vertices: usize,
}

/// [`Graph::chunk`] for these numbers of rows and entries.
#[inline]
fn row_chunk(rows: usize, entries: usize) -> usize {
    (32 * CHUNK / (entries / rows.max(1)).max(32)).max(16)
}

fn check_vertex_weights(n: usize, weights: &[f64], constraints: usize) -> Result<()> {
    ensure!(
        constraints > 0 && n.checked_mul(constraints) == Some(weights.len()),
        Input,
        "there are {} vertex weights for {n} vertices; give {} for each vertex",
        weights.len(),
        constraints.max(1)
    );
    if let Some(at) = weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
        let problem = format!("weighs {}; give it a finite weight of 0 or more", weights[at]);
        return Err(Error::Vertex { vertex: at / constraints, problem });
    }
    Ok(())
}

impl Graph {
    /// Wraps rows that are known to be symmetric, with no loops and no repeats.
    pub(crate) fn from_rows(
        offsets: Vec<u32>,
        neighbors: Vec<u32>,
        weights: Option<Vec<f64>>,
    ) -> Self {
        Self {
            halo: None,
            vertices: offsets.len() - 1,
            offsets,
            neighbors,
            weights,
            vertex_weights: None,
            constraints: 1,
            areas: None,
            domain: None,
            originals: None,
            nearest: None,
            links: None,
            connected: Default::default(),
        }
    }

    /// Gives each vertex `constraints` weights, side by side, for a partition to balance.
    pub fn with_vertex_weights(mut self, weights: Vec<f64>, constraints: usize) -> Result<Self> {
        check_vertex_weights(self.vertex_count(), &weights, constraints)?;
        (self.vertex_weights, self.constraints) = (Some(weights), constraints);
        Ok(self)
    }

    /// Marks the graph as a domain, whose vertices have these areas or volumes as their default mass.
    pub fn with_areas(mut self, areas: Vec<f64>) -> Result<Self> {
        self.check_each(&areas, "area", false)?;
        self.areas = Some(areas);
        Ok(self)
    }

    pub(crate) fn with_originals(self, originals: Vec<u32>) -> Self {
        Self { originals: Some(originals), ..self }
    }

    /// The same edges, with none lighter than `floor`.
    pub(crate) fn with_least_weight(mut self, floor: f64) -> Self {
        self.weights.iter_mut().flatten().for_each(|weight| *weight = weight.max(floor));
        self
    }

    /// For a graph of points that repeat, which distinct point each vertex is, counted from 0.
    pub fn originals(&self) -> Option<&[u32]> {
        self.originals.as_deref()
    }

    /// The number of vertices.
    #[inline]
    pub fn vertex_count(&self) -> usize {
        self.vertices
    }

    /// The number of vertices and ghosts, which is the length of a vector that a product reads.
    #[inline]
    pub(crate) fn extent(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    pub(crate) fn halo(&self) -> Option<&Halo> {
        self.halo.as_deref()
    }

    pub(crate) fn with_halo(mut self, halo: Option<Arc<Halo>>) -> Self {
        let ghosts = halo.as_ref().map_or(0, |halo| halo.ghosts().len());
        self.offsets.reserve_exact(ghosts);
        self.offsets.resize(self.vertices + 1 + ghosts, self.neighbors.len() as u32);
        Self { halo, ..self }
    }

    /// The same edges with other weights, which must be positive and symmetric.
    pub(crate) fn with_weights(self, weights: Vec<f64>) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// The number of edges, each counted once.
    #[inline]
    pub fn edge_count(&self) -> usize {
        self.neighbors.len() / 2
    }

    /// The rows: offsets, neighbours and, unless every edge weighs 1, weights.
    #[inline]
    pub fn csr(&self) -> (&[u32], &[u32], Option<&[f64]>) {
        (&self.offsets[..=self.vertices], &self.neighbors, self.weights.as_deref())
    }

    /// The weights to balance, [`constraints`](Self::constraints) for each vertex, if given.
    #[inline]
    pub fn vertex_weights(&self) -> Option<&[f64]> {
        self.vertex_weights.as_deref()
    }

    /// How many weights each vertex has.
    #[inline]
    pub fn constraints(&self) -> usize {
        self.constraints
    }

    /// The area or volume of each vertex of a domain.
    pub fn areas(&self) -> Option<&[f64]> {
        self.areas.as_deref()
    }

    #[inline(always)]
    pub(crate) fn row(&self, vertex: usize) -> Range<usize> {
        self.offsets[vertex] as usize..self.offsets[vertex + 1] as usize
    }

    /// The neighbours of a vertex.
    #[inline(always)]
    pub fn neighbors(&self, vertex: usize) -> &[u32] {
        &self.neighbors[self.row(vertex)]
    }

    /// The neighbours of a vertex with the weights of its edges to them.
    #[inline]
    pub fn edges_of(&self, vertex: usize) -> impl Iterator<Item = (usize, f64)> + '_ {
        let weights = self.weights.as_deref();
        self.row(vertex)
            .map(move |at| (self.neighbors[at] as usize, weights.map_or(1.0, |w| w[at])))
    }

    /// [`edges_of`](Self::edges_of) for hot loops: the test for weights is made once a row.
    #[inline(always)]
    pub(crate) fn for_each_edge(&self, vertex: usize, mut visit: impl FnMut(usize, f64)) {
        let row = self.row(vertex);
        let neighbors = &self.neighbors[row.clone()];
        match &self.weights {
            None => {
                for &u in neighbors {
                    visit(u as usize, 1.0);
                }
            }
            Some(weights) => {
                for (&u, &weight) in neighbors.iter().zip(&weights[row]) {
                    visit(u as usize, weight);
                }
            }
        }
    }

    /// Every edge once, as `(u, v, weight)` with `u < v`.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize, f64)> + '_ {
        (0..self.vertex_count()).flat_map(move |u| {
            self.edges_of(u).filter(move |&(v, _)| u < v).map(move |(v, weight)| (u, v, weight))
        })
    }

    /// The total weight of a vertex's edges.
    #[inline]
    pub fn degree(&self, vertex: usize) -> f64 {
        match &self.weights {
            None => self.row(vertex).len() as f64,
            Some(weights) => {
                // One running sum would wait on itself all along a long row.
                let (runs, rest) = weights[self.row(vertex)].as_chunks::<16>();
                let runs = runs.iter().map(|run| run.iter().sum::<f64>());
                runs.chain(rest.iter().copied()).fold(0.0, |sum, w| sum + w)
            }
        }
    }

    /// The [`degree`](Self::degree) of every vertex.
    pub fn degrees(&self) -> Vec<f64> {
        self.tabulate(|vertex| self.degree(vertex))
    }

    /// The rows in one unit of parallel work that scans their edges: fewer where they are long.
    #[inline]
    pub(crate) fn chunk(&self) -> usize {
        row_chunk(self.vertices, self.neighbors.len())
    }

    /// `entry(vertex)` for every vertex, where that scans its edges.
    pub(crate) fn tabulate<T: Clone + Default + Send>(
        &self,
        entry: impl Fn(usize) -> T + Sync,
    ) -> Vec<T> {
        parallel::tabulate_by(self.vertices, 2 * self.chunk(), entry)
    }

    /// The sum of such a `term` over the vertices of all ranks.
    pub(crate) fn total(&self, term: impl Fn(usize) -> f64 + Sync) -> f64 {
        self.team().sum(parallel::sum_by(self.vertices, 4 * self.chunk(), term))
    }
}
