//! What a separator costs.

use crate::Graph;

/// The label of the separator's vertices.
pub const SEPARATOR: u32 = 2;

/// The weight of each vertex of a level.
#[derive(Clone, Copy)]
pub struct Weights<'a>(&'a [f64]);

impl<'a> Weights<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        Self(graph.vertex_weights().unwrap_or_default())
    }

    #[inline(always)]
    pub fn of(self, vertex: u32) -> f64 {
        self.0.get(vertex as usize).copied().unwrap_or(1.0)
    }
}

/// The weight of all vertices.
pub fn total_weight(graph: &Graph) -> f64 {
    graph.vertex_weights().map_or(graph.vertex_count() as f64, |weights| weights.iter().sum())
}

/// The weights of the two sides and of the separator.
pub fn side_weights(graph: &Graph, labels: &[u32]) -> [f64; 3] {
    let Some(weights) = graph.vertex_weights() else {
        return [0, 1, 2].map(|side| labels.iter().filter(|&&label| label == side).count() as f64);
    };
    let mut sums = [0.0; 3];
    labels.iter().zip(weights).for_each(|(&label, weight)| sums[label as usize] += weight);
    sums
}

/// Which separators are allowed, and which of them is best.
#[derive(Clone, Copy, Debug)]
pub struct Goal {
    /// The most that each side may weigh.
    pub limits: [f64; 2],
    /// Whether to minimise `S / (A · B)`, which trades size against balance, in place of `S`.
    pub sparsest: bool,
}

/// The weight over the limits, the objective, and the difference of the sides. Less is better.
pub type Cost = (f64, f64, f64);

impl Goal {
    #[inline(always)]
    pub fn cost(&self, [a, b, separator]: [f64; 3]) -> Cost {
        let (over_a, over_b) = (a - self.limits[0], b - self.limits[1]);
        let objective = match (a > 0.0 && b > 0.0, self.sparsest) {
            (false, _) => f64::INFINITY,
            (true, true) => separator / (a * b),
            (true, false) => separator,
        };
        (over_a.max(0.0) + over_b.max(0.0), objective, (over_a - over_b).abs())
    }
}

/// A separator that is being improved.
#[derive(Clone)]
pub struct Sides {
    pub labels: Vec<u32>,
    /// The separator's vertices.
    pub members: Vec<u32>,
    pub weights: [f64; 3],
}

impl Sides {
    pub fn new(graph: &Graph, labels: Vec<u32>) -> Self {
        let members = (0..labels.len() as u32).filter(|&v| labels[v as usize] == SEPARATOR);
        Self { members: members.collect(), weights: side_weights(graph, &labels), labels }
    }
}
