//! The natural groups of a graph, by any of a family of methods.
//!
//! `task` checks a job and reduces it to what the methods need to see. Each method turns that
//! into an `Outcome`, which is carried back to every vertex and described in the same way.

mod auto;
mod fields;
mod flows;
mod kmeans;
mod options;
mod rearrange;
mod seeds;
mod spectral;
mod task;

use serde::Serialize;

use crate::eigen::Request;
use crate::{Block, Error, Graph, Laplacian, Result, measure, parallel};
pub use auto::Candidate;
pub use flows::curvature::curvature;
pub use options::{ClusterOptions, Constraint, FlowOptions, Method};
use task::{Outcome, Reduction, Task};

/// The separation that a uniform mesh reaches, which has no clusters at all.
const UNIFORM: f64 = 4.0;

/// Groups of vertices, with the evidence for them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Clustering {
    /// The masses that were used.
    pub laplacian: Laplacian,
    /// The number of clusters.
    pub k: usize,
    /// The method that was asked for.
    pub method: Method,
    /// What the method lowered, which `energy_history` records.
    pub objective: String,
    /// The cluster of each vertex, from 0. No cluster is empty. Known classes and a starting
    /// partition keep their numbers; otherwise clusters are numbered by their first vertex.
    #[serde(skip)]
    pub labels: Vec<u32>,
    /// The number of vertices in each cluster.
    pub sizes: Vec<usize>,
    /// The weight of the edges between clusters.
    pub cut: f64,
    /// The sum of each cluster's cut over its mass.
    pub normalized_cut: f64,
    /// For each cluster, the vertex where its Dirichlet eigenvector peaks.
    pub representatives: Vec<usize>,
    /// For each vertex, how deep it lies in its cluster: its entry of the Dirichlet eigenvector
    /// over the representative's, from 0 to 1. It ranks vertices, and is not a probability.
    #[serde(skip)]
    pub confidence: Vec<f64>,
    /// The objective after each step.
    pub energy_history: Vec<f64>,
    /// The sum of the clusters' Dirichlet eigenvalues, for [`Method::Dirichlet`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dirichlet_energy: Option<f64>,
    /// The Dirichlet eigenvalue of each cluster, for [`Method::Dirichlet`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dirichlet_eigenvalues: Option<Vec<f64>>,
    /// The settings that the method chose or was given, such as `alpha`.
    pub parameters: std::collections::BTreeMap<&'static str, f64>,
    /// If k was not given, the values that were weighed, best first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub k_candidates: Vec<Candidate>,
    /// The method's own k values for each vertex, if [`ClusterOptions::keep_fields`] is set and
    /// it has any: the embedding, the factor, the densities or the phase fields.
    #[serde(skip)]
    pub fields: Option<Block>,
    /// What the reader of these figures should know.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// Finds the natural groups. For points, build a [`NeighborGraph`](crate::NeighborGraph) first.
///
/// ```
/// let triangles = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)];
/// let graph = cheeger::Graph::from_edges(6, triangles)?;
/// let options = cheeger::ClusterOptions { k: Some(2), ..Default::default() };
/// assert_eq!(cheeger::cluster(&graph, &options)?.labels, [0, 0, 0, 1, 1, 1]);
/// # Ok::<(), cheeger::Error>(())
/// ```
pub fn cluster(graph: &Graph, options: &ClusterOptions) -> Result<Clustering> {
    let k = options.validate(graph)?;
    parallel::enter(|| {
        let laplacian = Laplacian::choose(options.laplacian, graph, Laplacian::Normalized);
        let masses = laplacian.masses(graph)?;
        let (k, k_candidates) = match k {
            Some(k) => (k, Vec::new()),
            None => auto::choose_k(&Reduction::new(graph, &masses, None, options)?.task)?,
        };
        let reduction = Reduction::new(graph, &masses, Some(k), options)?;
        let outcome = reduction.expand(solve(&reduction.task)?);
        let Outcome { labels, history, objective, fields, parameters, mut notes } = outcome;

        if k_candidates.first().is_some_and(|best| best.separation < UNIFORM) {
            notes.push("no number of clusters stands out, so the choice of k is weak; give k if you know it".into());
        }

        let exact = options.method == Method::Dirichlet;
        let cells = |request| reduction.cells(graph, &masses, &labels, &request);
        let rough = Request::rough(1, options.seed, &options.monitor);
        let cells = match cells(if exact {
            Request::exact(1, options.seed, &options.monitor)
        } else {
            rough
        }) {
            // The clusters stand, though their energy cannot be had to the usual digits.
            Err(Error::NotConverged(reason)) if exact => {
                notes.push(format!("the Dirichlet eigenvalues are only upper bounds, as {reason}"));
                cells(rough)?
            }
            found => found?,
        };
        let dirichlet_eigenvalues = exact.then(|| cells.eigenvalues(k));
        Ok(Clustering {
            laplacian,
            k,
            method: options.method,
            objective: objective.into(),
            sizes: graph.team().counts(measure::sizes(&labels, k)),
            cut: measure::cut(graph, &labels),
            normalized_cut: measure::normalized_cut(graph, &masses, &labels, k),
            representatives: cells.main_pieces(k).iter().map(|piece| piece.peak).collect(),
            confidence: cells.confidence(k),
            energy_history: history,
            dirichlet_energy: dirichlet_eigenvalues.as_ref().map(|values| values.iter().sum()),
            dirichlet_eigenvalues,
            parameters: parameters.into_iter().collect(),
            k_candidates,
            labels,
            fields,
            notes,
        })
    })
}

fn solve(task: &Task<'_>) -> Result<Outcome> {
    let method = task.options.method;
    // With one cluster, or one vertex in each, there is nothing to choose.
    if (task.k == 1 && method != Method::Particles)
        || task.k == task.total()
        || task.steepest == 0.0
    {
        let outcome = auto::cluster(task)?;
        let fields = task
            .options
            .keep_fields
            .then(|| fields::Fields::indicators(&outcome.labels, task.k).to_block(|_| 1.0));
        return Ok(Outcome { fields, ..outcome });
    }
    match method {
        Method::Auto => auto::cluster(task),
        Method::Spectral => spectral::cluster(task),
        Method::Dirichlet => rearrange::cluster(task),
        Method::Tv => flows::total_variation::cluster(task),
        Method::Mbo => flows::mbo::cluster(task),
        Method::GinzburgLandau => flows::ginzburg_landau::cluster(task),
        Method::CurvatureFlow => flows::curvature::cluster(task),
        Method::Nmf => flows::nmf::cluster(task),
        Method::ReactionDiffusion => flows::reaction_diffusion::cluster(task),
        Method::Particles => flows::particles::cluster(task),
    }
}
