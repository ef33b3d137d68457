//! The eigenproblem `(L + diag(ground)) x = λ M x` on one connected graph.

use std::borrow::Cow;

use crate::laplacian::{Operator, Real};
use crate::{Graph, parallel};

/// A connected graph with masses. With a ground the operator is definite; without one, the
/// constant vector is its null space and solvers work beside it.
#[derive(Clone)]
pub struct Problem<'a> {
    pub graph: Cow<'a, Graph>,
    pub mass: Cow<'a, [f64]>,
    /// For each vertex, the weight of its tie to the value 0.
    pub ground: Option<Vec<f64>>,
}

impl<'a> Problem<'a> {
    /// The problem without a ground.
    pub fn free(graph: &'a Graph, mass: &'a [f64]) -> Self {
        Self { graph: Cow::Borrowed(graph), mass: Cow::Borrowed(mass), ground: None }
    }

    /// The problem of a domain's stiffness matrix, with its ground and negative weights. No vertex
    /// is held.
    pub fn of(graph: &'a Graph, mass: &'a [f64]) -> Self {
        let signed = graph.signed();
        Self { ground: signed.ground().map(<[f64]>::to_vec), ..Self::free(signed, mass) }
    }

    pub fn size(&self) -> usize {
        self.graph.vertex_count()
    }

    /// The number of vertices on all ranks.
    pub fn total(&self) -> usize {
        self.graph.total_vertices()
    }

    /// The whole of a small problem, on every rank.
    pub fn gathered(&self) -> Problem<'static> {
        let team = self.graph.team();
        Problem {
            graph: Cow::Owned(self.graph.gathered()),
            mass: Cow::Owned(team.gather(&self.mass)),
            ground: self.ground.as_ref().map(|ground| team.gather(ground)),
        }
    }

    /// The number of positive eigenvalues.
    pub fn dimension(&self) -> usize {
        self.total() - usize::from(self.ground.is_none())
    }

    pub fn operator(&self) -> Operator<'_, f64> {
        Operator::new(&self.graph, self.graph.csr().2, self.ground.as_deref())
    }

    #[inline]
    pub fn ground_at(&self, vertex: usize) -> f64 {
        self.ground.as_ref().map_or(0.0, |ground| ground[vertex])
    }

    #[inline]
    pub fn diagonal(&self, vertex: usize) -> f64 {
        self.graph.degree(vertex) + self.ground_at(vertex)
    }

    /// The greatest diagonal entry over its mass. With no negative weight, no eigenvalue is above
    /// twice this.
    pub fn max_diagonal(&self) -> f64 {
        let ratios = self.graph.tabulate(|v| self.diagonal(v) / self.mass[v]);
        self.graph.team().max(ratios.into_iter().fold(0.0, f64::max))
    }

    pub fn total_mass(&self) -> f64 {
        self.graph.team().total(self.size(), |v| self.mass[v])
    }

    /// The same problem with vertex `order[i]` renamed `i`; `places` is the inverse.
    pub fn renumbered(&self, order: &[u32], places: &[u32]) -> Problem<'static> {
        let pick = |values: &[f64]| parallel::tabulate(order.len(), |i| values[order[i] as usize]);
        Problem {
            graph: Cow::Owned(self.graph.induced(order, |v| places[v])),
            mass: Cow::Owned(pick(&self.mass)),
            ground: self.ground.as_deref().map(pick),
        }
    }

    /// Merges the vertices that share a label below `count`.
    pub fn contracted(&self, labels: &[u32], count: usize) -> Problem<'static> {
        let totals = |values: &[f64]| crate::measure::totals(labels, count, values);
        Problem {
            graph: Cow::Owned(self.graph.contract(labels, count)),
            mass: Cow::Owned(totals(&self.mass)),
            ground: self.ground.as_deref().map(totals),
        }
    }
}

/// A problem's operator times a scale that keeps it in the range of the precision `T`.
pub struct Scaled<'a, T> {
    pub graph: &'a Graph,
    weights: Option<Vec<T>>,
    ground: Option<Vec<T>>,
    pub inverse_diagonal: Vec<T>,
}

impl<'a, T: Real> Scaled<'a, T> {
    /// `scale` is 1 for a graph without weights.
    pub fn new(problem: &'a Problem<'_>, scale: f64) -> Self {
        // Subnormal numbers are slow on many processors, and too light to matter.
        let least = if size_of::<T>() == size_of::<f32>() { 1e-24 } else { 0.0 };
        let narrow = |value: f64| T::of(if value < least { 0.0 } else { value });
        let convert =
            |values: &[f64]| parallel::tabulate(values.len(), |i| narrow(values[i] * scale));
        Self {
            graph: &problem.graph,
            weights: problem.graph.csr().2.map(convert),
            ground: problem.ground.as_deref().map(convert),
            inverse_diagonal: problem.graph.tabulate(|v| {
                let diagonal = problem.diagonal(v) * scale;
                T::of(if diagonal > 0.0 { 1.0 / diagonal } else { 0.0 })
            }),
        }
    }

    pub fn operator(&self) -> Operator<'_, T> {
        Operator::new(self.graph, self.weights.as_deref(), self.ground.as_deref())
    }
}
