//! Exact elimination of trees and chains, which are most of a road network.

use std::borrow::Cow;

use super::super::tuning::MULTIGRID;
use crate::eigen::ordering::fast_order;
use crate::eigen::problem::Problem;
use crate::laplacian::{Lanes, Real};
use crate::{Block, Graph, NONE};

/// One eliminated vertex: `x[vertex] = b[vertex] / pivot + Σ shares[i] x[ends[i]]`.
struct Step {
    vertex: u32,
    ends: [u32; 2],
    shares: [f64; 2],
    inverse_pivot: f64,
}

/// The eliminated vertices in order, and those that remain.
pub struct Elimination {
    steps: Vec<Step>,
    kept: Vec<u32>,
}

/// The state of the problem while its vertices are removed.
struct Reducer<'a> {
    graph: &'a Graph,
    /// The number of live neighbours, or `NONE` once the vertex is gone.
    degree: Vec<u32>,
    mass: Vec<f64>,
    ground: Vec<f64>,
    steps: Vec<Step>,
}

impl Reducer<'_> {
    /// The first edge of a vertex that leads to a live one other than `except`.
    #[inline(always)]
    fn live_edge(&self, vertex: usize, except: usize) -> Option<(usize, f64)> {
        let (_, neighbors, weights) = self.graph.csr();
        let is_onward = |u: usize| u != except && self.degree[u] != NONE;
        let at = self.graph.row(vertex).find(|&at| is_onward(neighbors[at] as usize))?;
        Some((neighbors[at] as usize, weights.map_or(1.0, |weights| weights[at])))
    }

    /// Removes a vertex between two ends, and returns the weight that now joins them. Nothing
    /// is subtracted, so weights of any range keep their digits.
    #[inline(always)]
    fn remove(&mut self, vertex: usize, ends: [(usize, f64); 2]) -> f64 {
        let inverse_pivot = 1.0 / (ends[0].1 + ends[1].1 + self.ground[vertex]);
        let shares = ends.map(|(_, weight)| weight * inverse_pivot);
        for ((end, _), share) in ends.into_iter().zip(shares) {
            self.mass[end] += share * self.mass[vertex];
            self.ground[end] += share * self.ground[vertex];
        }
        self.degree[vertex] = NONE;
        let end_vertices = ends.map(|(end, _)| end as u32);
        self.steps.push(Step { vertex: vertex as u32, ends: end_vertices, shares, inverse_pivot });
        (ends[0].1 * shares[1]).max(f64::MIN_POSITIVE)
    }

    fn peel_trees(&mut self) {
        for mut leaf in 0..self.degree.len() {
            while self.degree[leaf] == 1 {
                let Some((parent, weight)) = self.live_edge(leaf, leaf) else { break };
                self.remove(leaf, [(parent, weight), (parent, 0.0)]);
                self.degree[parent] -= 1;
                leaf = parent;
            }
        }
    }

    /// Walks each chain out of `anchor`, and lists the edges that replace them.
    fn shorten_chains(&mut self, anchor: usize, edges: &mut Vec<(u32, u32, f64)>) {
        for (mut vertex, mut weight) in self.graph.edges_of(anchor) {
            if self.degree[vertex] == NONE || (self.degree[vertex] != 2 && vertex < anchor) {
                continue;
            }
            let mut previous = anchor;
            while self.degree[vertex] == 2 {
                let Some(next) = self.live_edge(vertex, previous) else {
                    break;
                };
                weight = self.remove(vertex, [(anchor, weight), next]);
                (previous, vertex) = (vertex, next.0);
            }
            if vertex != anchor {
                edges.push((anchor.min(vertex) as u32, anchor.max(vertex) as u32, weight));
            }
        }
    }
}

impl Elimination {
    /// The elimination and its Schur complement, if enough vertices would go. The mass of a
    /// vertex passes to its ends, which keeps the least eigenvalues close.
    pub fn new(problem: &Problem<'_>) -> Option<(Self, Problem<'static>)> {
        let (graph, n) = (&*problem.graph, problem.size());
        if graph.halo().is_some() {
            return None;
        }
        let degree: Vec<u32> = graph.csr().0.windows(2).map(|row| row[1] - row[0]).collect();
        if (degree.iter().filter(|&&degree| degree <= 2).count() as f64)
            < MULTIGRID.eliminated * n as f64
        {
            return None;
        }
        let ground = problem.ground.clone().unwrap_or_else(|| vec![0.0; n]);
        let steps = Vec::with_capacity(n);
        let mut reducer = Reducer { graph, degree, mass: problem.mass.to_vec(), ground, steps };
        reducer.peel_trees();
        let is_anchor = |degree: u32| degree != 2 && degree != NONE;
        let mut kept: Vec<u32> =
            (0..n as u32).filter(|&v| is_anchor(reducer.degree[v as usize])).collect();
        if kept.is_empty() {
            // Only a ring is left, and any of its vertices can anchor it.
            let anchor = reducer.degree.iter().position(|&degree| degree == 2)?;
            reducer.degree[anchor] = 3;
            kept.push(anchor as u32);
        }
        let mut edges = Vec::new();
        kept.iter().for_each(|&anchor| reducer.shorten_chains(anchor as usize, &mut edges));

        let Reducer { degree: mut places, mass, ground, steps, .. } = reducer;
        kept.iter().zip(0..).for_each(|(&vertex, place)| places[vertex as usize] = place);
        let edges = edges.into_iter().map(|(u, v, w)| (places[u as usize], places[v as usize], w));
        let pick = |values: &[f64]| kept.iter().map(|&v| values[v as usize]).collect::<Vec<_>>();
        let coarse = Problem {
            graph: Cow::Owned(Graph::from_weighted_edges(kept.len(), edges).ok()?),
            mass: Cow::Owned(pick(&mass)),
            ground: problem.ground.as_ref().map(|_| pick(&ground)),
        };
        let (order, places) = fast_order(&coarse.graph, false);
        let kept = order.iter().map(|&at| kept[at as usize]).collect();
        Some((Self { steps, kept }, coarse.renumbered(&order, &places)))
    }

    /// Turns the right side in `x` into that of the remaining vertices.
    #[inline(always)]
    pub fn forward<T: Real, const L: usize>(
        &self,
        x: &mut [Lanes<T, L>],
        coarse: &mut [Lanes<T, L>],
    ) {
        for step in &self.steps {
            let value = x[step.vertex as usize];
            x[step.ends[0] as usize] += value * T::of(step.shares[0]);
            x[step.ends[1] as usize] += value * T::of(step.shares[1]);
        }
        coarse.iter_mut().zip(&self.kept).for_each(|(coarse, &v)| *coarse = x[v as usize]);
    }

    /// Completes the coarse solution in `x`, as [`forward`](Self::forward) left it, for the
    /// operator times `scale`.
    #[inline(always)]
    pub fn backward<T: Real, const L: usize>(
        &self,
        x: &mut [Lanes<T, L>],
        coarse: &[Lanes<T, L>],
        scale: f64,
    ) {
        coarse.iter().zip(&self.kept).for_each(|(coarse, &v)| x[v as usize] = *coarse);
        let inverse_scale = 1.0 / scale;
        for step in self.steps.iter().rev() {
            x[step.vertex as usize] = x[step.vertex as usize]
                * T::of(step.inverse_pivot * inverse_scale)
                + x[step.ends[0] as usize] * T::of(step.shares[0])
                + x[step.ends[1] as usize] * T::of(step.shares[1]);
        }
    }

    /// The harmonic extension of vectors on the remaining vertices.
    pub fn extend(&self, coarse: &Block) -> Block {
        let width = coarse.width;
        let mut fine = Block::zeros(self.kept.len() + self.steps.len(), width);
        for (at, &vertex) in self.kept.iter().enumerate() {
            fine.row_mut(vertex as usize).copy_from_slice(coarse.row(at));
        }
        for step in self.steps.iter().rev() {
            let [own, a, b] = [step.vertex, step.ends[0], step.ends[1]].map(|v| v as usize * width);
            for j in 0..width {
                fine.values[own + j] =
                    step.shares[0] * fine.values[a + j] + step.shares[1] * fine.values[b + j];
            }
        }
        fine
    }
}
