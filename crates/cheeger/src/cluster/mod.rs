//! The natural groups of a graph, by any of a family of methods.
//!
//! `task` checks a job and reduces it to what the methods need to see. Each method turns that
//! into an `Outcome`, which is carried back to every vertex and described in the same way.

mod auto;
mod density;
mod depth;
mod fields;
mod flows;
mod kmeans;
mod leiden;
mod limits;
mod options;
mod rearrange;
mod seeds;
mod spectral;
mod start;
mod task;
mod tuning;
mod walled;

use serde::Serialize;

use crate::eigen::Request;
use crate::tuning::Sections;
use crate::{
    Block, Boundary, Error, Graph, Laplacian, LevelSize, Result, Trace, measure, parallel,
};
pub use auto::Candidate;
use depth::Depth;
pub use flows::curvature::curvature;
use flows::{ginzburg_landau, mbo, nmf, particles, reaction_diffusion, total_variation};
pub use options::{ClusterOptions, Constraint, FlowOptions, Method, Quality, Start};
use start::Beginning;
use task::{Outcome, Reduction, Task};

/// Groups of vertices, with the evidence for them.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Clustering {
    /// The masses that were used.
    pub laplacian: Laplacian,
    /// Whether the cells kept to a wall.
    pub boundary: Boundary,
    /// The number of vertices that were held at zero.
    pub held: usize,
    /// The number of clusters.
    pub k: usize,
    /// The method that was asked for.
    pub method: Method,
    /// What it started from.
    pub start: String,
    /// The number of vertices that are not in the cluster that they started in.
    pub moved: usize,
    /// What the method lowered, which `energy_history` records.
    pub objective: String,
    /// The cluster of each vertex, from 0, or [`NONE`] if it has none. No cluster is empty. Known classes and a starting
    /// partition keep their numbers; otherwise clusters are numbered by their first vertex.
    #[serde(skip)]
    pub labels: Vec<u32>,
    /// The number of vertices in each cluster.
    pub sizes: Vec<usize>,
    /// The weight of the edges between clusters.
    pub cut: f64,
    /// The sum of each cluster's cut over its mass.
    pub normalized_cut: f64,
    /// For each cluster, a typical vertex. For [`Method::Dirichlet`] it is the peak of the
    /// cluster's eigenvector.
    pub representatives: Vec<usize>,
    /// For each vertex, how surely it belongs to its cluster, from 0 to 1. It is low near a
    /// boundary and for outliers. It ranks vertices, and is not a probability.
    #[serde(skip)]
    pub confidence: Vec<f64>,
    /// The objective after each step.
    pub energy_history: Vec<f64>,
    /// The graph that `energy_history` is measured on. All other figures are of the input.
    pub energy_graph: EnergyGraph,
    /// The sum of the clusters' Dirichlet eigenvalues, for [`Method::Dirichlet`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dirichlet_energy: Option<f64>,
    /// The Dirichlet eigenvalue of each cluster, for [`Method::Dirichlet`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dirichlet_eigenvalues: Option<Vec<f64>>,
    /// The modularity at the resolution that was used, for [`Method::Leiden`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modularity: Option<f64>,
    /// The settings that the method chose or was given, such as `alpha`.
    pub parameters: std::collections::BTreeMap<&'static str, f64>,
    /// If k was not given, its value, and then the clearest coarser levels.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub k_candidates: Vec<Candidate>,
    /// Nested clusterings from fine to coarse, if [`ClusterOptions::keep_hierarchy`] is set. One
    /// of them is `labels`.
    #[serde(skip)]
    pub hierarchy: Vec<Vec<u32>>,
    /// The method's other settings, with the levels and times of its cycles.
    pub plan: Trace,
    /// The method's own k values for each vertex, if [`ClusterOptions::keep_fields`] is set and
    /// it has any: the embedding, the factor, the densities or the phase fields.
    #[serde(skip)]
    pub fields: Option<Block>,
    /// What the reader of these figures should know.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// The graph that a method's energy is measured on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct EnergyGraph {
    /// How it comes from the input.
    pub kind: &'static str,
    /// Its size.
    #[serde(flatten)]
    pub size: LevelSize,
}

impl EnergyGraph {
    const INPUT: &'static str = "the input";

    fn of(graph: &Graph, kind: &'static str) -> Self {
        Self { kind, size: LevelSize::of(graph) }
    }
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
        let (mut outcome, mut depth, eigenvalues) = match options.method {
            Method::Leiden => {
                leiden::cluster(graph, options).map(|(outcome, depth)| (outcome, depth, None))?
            }
            Method::Dirichlet => walled::cluster(graph, &masses, k, options)?,
            _ => on_task(graph, &masses, k, options)?,
        };
        let is_ignored = graph.has_wall() && options.method != Method::Dirichlet;
        let note =
            "only `method=dirichlet` uses ties to zero; this method clusters the edges alone";
        outcome.notes.extend(is_ignored.then(|| note.into()));
        if options.outliers {
            depth.dismiss_outliers(&mut outcome, options.labels.as_deref());
        }
        let Outcome { labels, k, .. } = outcome;
        // Vertices with no cluster count as one more, which is left out of the figures.
        let all = parallel::tabulate(labels.len(), |v| labels[v].min(k as u32));
        let (team, cuts) = (graph.team(), measure::boundaries(graph, &all, k + 1));
        let totals = team.sums(measure::totals(&all, k + 1, &masses));
        Ok(Clustering {
            laplacian,
            boundary: if is_ignored { Boundary::Neumann } else { graph.boundary() },
            held: if is_ignored { 0 } else { graph.held_count() },
            k,
            method: options.method,
            start: outcome.start.description.into(),
            moved: outcome.moved,
            objective: outcome.objective.into(),
            sizes: team.counts(measure::sizes(&all, k + 1))[..k].to_vec(),
            cut: cuts.iter().sum::<f64>() / 2.0,
            normalized_cut: (0..k)
                .filter(|&c| totals[c] > 0.0)
                .fold(0.0, |sum, c| sum + cuts[c] / totals[c]),
            representatives: depth.representatives,
            confidence: depth.confidence,
            energy_history: outcome.history,
            energy_graph: outcome
                .energy_graph
                .unwrap_or(EnergyGraph::of(graph, EnergyGraph::INPUT)),
            dirichlet_energy: eigenvalues.as_ref().map(|values| values.iter().sum()),
            dirichlet_eigenvalues: eigenvalues,
            modularity: outcome.modularity,
            parameters: outcome.parameters.into_iter().collect(),
            k_candidates: outcome.candidates,
            hierarchy: outcome.hierarchy,
            plan: outcome.plan.tuned(&[tuning::TUNING]),
            labels,
            fields: outcome.fields,
            notes: outcome.notes,
        })
    })
}

/// Runs a method that works on a [`Task`]. For `dirichlet` it gives the cells' eigenvalues too.
fn on_task(
    graph: &Graph,
    masses: &[f64],
    k: Option<usize>,
    options: &ClusterOptions,
) -> Result<(Outcome, Depth, Option<Vec<f64>>)> {
    let (mut k, mut candidates) = (k, Vec::new());
    if k.is_none() && options.method != Method::Auto {
        let found = auto::cluster(&Reduction::new(graph, masses, None, options)?.task)?;
        (k, candidates) = (Some(found.k), found.candidates);
    }
    let reduction = Reduction::new(graph, masses, k, options)?;
    let (task, mut outcome) = (&reduction.task, solve(&reduction.task)?);
    outcome.k = k.unwrap_or(outcome.k);
    outcome.candidates.extend(candidates);
    let inner = Depth::new(
        &task.graph,
        (&outcome.labels, outcome.k),
        &outcome.cores,
        task.density.as_ref(),
        task.small_world,
    );
    let mut outcome = reduction.expand(outcome);
    let mut depth = inner.expand(&reduction, graph, &outcome);
    if options.method != Method::Dirichlet {
        return Ok((outcome, depth, None));
    }

    let cells = |request| reduction.cells(graph, masses, &outcome.labels, &request);
    let cells = match cells(Request::exact(1, options.seed, &options.monitor)) {
        // The clusters stand, though their energy cannot be had to the usual digits.
        Err(Error::NotConverged { message: reason, .. }) => {
            outcome
                .notes
                .push(format!("the Dirichlet eigenvalues are only upper bounds, as {reason}"));
            cells(Request::rough(1, options.seed, &options.monitor))?
        }
        found => found?,
    };
    depth.representatives = cells.main_pieces(outcome.k).iter().map(|piece| piece.peak).collect();
    depth.confidence = cells.confidence(outcome.k);
    let eigenvalues = cells.eigenvalues(outcome.k);
    Ok((outcome, depth, Some(eigenvalues)))
}

fn solve(task: &Task<'_>) -> Result<Outcome> {
    let method = task.options.method;
    // With one cluster, or one vertex in each, there is nothing to choose.
    if (task.k == 1 && method != Method::Particles)
        || task.k == task.total()
        || task.max_degree == 0.0
    {
        let outcome = if method == Method::Auto {
            auto::cluster(task)?
        } else {
            let mut labels = task.init.clone();
            if labels.is_empty() || task.k == 1 {
                labels = vec![0; task.size()];
            }
            let labels = seeds::complete(&task.graph, labels, task.k, &task.known);
            let history = vec![measure::cut(&task.graph, &labels)];
            let start = Beginning {
                labels: labels.clone(),
                description: "a partition that no step can improve",
            };
            Outcome { labels, k: task.k, objective: "cut", history, ..start.outcome() }
        };
        let fields = task
            .options
            .keep_fields
            .then(|| fields::Fields::indicators(&outcome.labels, outcome.k).to_block(|_| 1.0));
        return Ok(Outcome { fields, ..outcome });
    }
    let (run, tuning): (fn(&Task<'_>) -> _, Sections) = match method {
        Method::Auto | Method::Leiden => return auto::cluster(task),
        Method::Spectral => return spectral::cluster(task),
        Method::Dirichlet => (rearrange::cluster, rearrange::tuning::TUNING),
        Method::Tv => (total_variation::cluster, total_variation::TUNING),
        Method::Mbo => (mbo::cluster, mbo::TUNING),
        Method::GinzburgLandau => (ginzburg_landau::cluster, ginzburg_landau::TUNING),
        Method::CurvatureFlow => (flows::curvature::cluster, flows::curvature::TUNING),
        Method::Nmf => (nmf::cluster, nmf::TUNING),
        Method::ReactionDiffusion => (reaction_diffusion::cluster, reaction_diffusion::TUNING),
        Method::Particles => (particles::cluster, particles::TUNING),
    };
    run(task).map(|outcome| Outcome { plan: outcome.plan.tuned(&[tuning]), ..outcome })
}
