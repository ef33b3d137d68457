//! One graph of the hierarchy, with what its vertices are bound to.

use std::borrow::Cow;

use crate::comm::Team;
use crate::graph::{Components, Groups, restrict};
use crate::multilevel::LevelSize;
use crate::random::Rng;
use crate::{Graph, NONE, Result, parallel};

/// What is partitioned, with the cost of cutting it: the level type of a balanced cycle.
pub trait Structure: Clone + Send + Sync + 'static {
    fn vertex_count(&self) -> usize;

    /// Its size, on all ranks.
    fn size(&self) -> LevelSize;

    /// The cost of one pass over it.
    fn work(&self) -> usize;

    /// The weights to balance, a vertex's side by side; `None` if every vertex weighs 1.
    fn vertex_weights(&self) -> Option<&[f64]>;

    /// How many weights each vertex has.
    fn constraints(&self) -> usize;

    /// The mean weight of an edge or net, which sets the scale of heuristics.
    fn mean_weight(&self) -> f64;

    /// The objective.
    fn cost(&self, labels: &[u32]) -> f64;

    /// How much the objective would rise if the vertex left for a part of its own.
    fn attachment(&self, labels: &[u32], vertex: usize) -> f64;

    /// The vertices next to one. They may repeat.
    fn adjacent(&self, vertex: usize) -> impl Iterator<Item = u32>;

    /// One of those.
    fn random_neighbor(&self, vertex: usize, rng: &mut Rng) -> Option<u32>;

    fn components(&self) -> Components;

    /// What is left to cut among these vertices, once they are apart from the others.
    fn subgraph(&self, vertices: &[u32]) -> Result<Self>;

    /// One vertex for each group of `clusters`, with these weights.
    fn contracted(&self, clusters: &[u32], groups: &Groups, weights: Vec<f64>) -> Result<Self>;

    /// The ranks that share it.
    fn team(&self) -> Team<'_> {
        Team::default()
    }

    /// The number of vertices on all ranks.
    fn total_vertices(&self) -> usize {
        self.vertex_count()
    }

    /// The number of a vertex among those of all ranks.
    fn global(&self, vertex: usize) -> usize {
        vertex
    }
}

/// A structure to partition. Each vector is empty when it does not apply.
pub struct Level<'a, G: Structure = Graph> {
    pub graph: Cow<'a, G>,
    /// The part that each vertex must be in, or [`NONE`].
    pub fixed: Vec<u32>,
    /// The part that each vertex had in an old partition, and the price of leaving it.
    pub homes: Vec<(u32, f64)>,
    /// The total of each vertex weight.
    pub totals: Vec<f64>,
    /// The mean weight of an edge.
    pub edge_weight: f64,
}

impl<'a, G: Structure> Level<'a, G> {
    pub fn new(graph: Cow<'a, G>) -> Self {
        let (n, width) = (graph.vertex_count(), graph.constraints());
        let totals = match graph.vertex_weights() {
            None => vec![n as f64],
            Some(all) => (0..width).map(|c| parallel::sum(n, |v| all[v * width + c])).collect(),
        };
        let totals = graph.team().sums(totals);
        let edge_weight = graph.mean_weight();
        Self { graph, fixed: Vec::new(), homes: Vec::new(), totals, edge_weight }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.graph.vertex_count()
    }

    /// The cost of one pass over the graph.
    pub fn work(&self) -> usize {
        self.graph.work()
    }

    #[inline(always)]
    pub fn weight(&self, vertex: usize) -> &[f64] {
        let width = self.totals.len();
        self.graph.vertex_weights().map_or(&[1.0], |all| &all[vertex * width..][..width])
    }

    /// The vertex's share of the total weight, averaged over its weights.
    #[inline(always)]
    pub fn share(&self, vertex: usize) -> f64 {
        self.share_of(self.weight(vertex))
    }

    #[inline(always)]
    pub fn share_of(&self, weights: &[f64]) -> f64 {
        if let ([weight], [total]) = (weights, &self.totals[..]) {
            return weight / total.max(f64::MIN_POSITIVE);
        }
        let shares = weights.iter().zip(&self.totals);
        shares.map(|(w, total)| w / total.max(f64::MIN_POSITIVE)).sum::<f64>()
            / self.totals.len() as f64
    }

    /// The mean of each weight over the vertices that may move.
    pub fn grains(&self) -> Vec<f64> {
        let (mut totals, mut count) = (self.totals.clone(), self.graph.total_vertices());
        for v in (0..self.fixed.len()).filter(|&v| self.fixed[v] != NONE) {
            totals.iter_mut().zip(self.weight(v)).for_each(|(total, weight)| *total -= weight);
            count -= 1;
        }
        totals.into_iter().map(|total| total.max(f64::MIN_POSITIVE) / count.max(1) as f64).collect()
    }

    /// The part that the vertex must be in, or [`NONE`].
    #[inline(always)]
    pub fn pin(&self, vertex: usize) -> u32 {
        self.fixed.get(vertex).copied().unwrap_or(NONE)
    }

    /// What a move gains besides the cut, or `None` if the vertex is fixed.
    #[inline(always)]
    pub fn bias(&self, vertex: usize, from: u32, to: u32) -> Option<f64> {
        (self.pin(vertex) == NONE).then(|| match self.homes.get(vertex) {
            Some(&(home, price)) if home == to => price,
            Some(&(home, price)) if home == from => -price,
            _ => 0.0,
        })
    }

    /// The objective, plus the price of every vertex that is away from home.
    pub fn cost(&self, labels: &[u32]) -> f64 {
        let away = self.homes.iter().zip(labels).filter(|((home, _), label)| home != *label);
        self.graph.cost(labels) + away.map(|((_, price), _)| price).sum::<f64>()
    }

    /// Merges the vertices of each cluster, which must agree in their pins and homes.
    pub fn contract(&self, clusters: &[u32], count: usize) -> Result<Level<'static, G>> {
        let groups = Groups::new(clusters, count);
        let members = |cluster| groups.members(cluster).iter().map(|&v| v as usize);
        let width = self.totals.len();
        let weights = match self.graph.vertex_weights() {
            None => parallel::tabulate(count, |cluster| members(cluster).len() as f64),
            Some(all) if width == 1 => {
                parallel::tabulate(count, |cluster| members(cluster).map(|v| all[v]).sum())
            }
            Some(all) => parallel::tabulate(count * width, |at| {
                members(at / width).map(|v| all[v * width + at % width]).sum()
            }),
        };
        let mut coarse = Level::new(Cow::Owned(self.graph.contracted(clusters, &groups, weights)?));
        coarse.fixed = restrict(&self.fixed, clusters, count);
        if !self.homes.is_empty() {
            coarse.homes = parallel::tabulate(count, |cluster| {
                members(cluster).map(|v| self.homes[v]).fold((NONE, 0.0), |a, b| (b.0, a.1 + b.1))
            });
        }
        Ok(coarse)
    }
}
