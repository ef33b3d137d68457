//! The weight from one vertex into each part.

use crate::Graph;

/// A sparse sum of positive weights by part, cleared in the time that it took to fill.
#[derive(Clone, Debug)]
pub struct Ties {
    weights: Vec<f64>,
    /// One longer than `weights`, so that `add` can write before it knows the part is new.
    parts: Vec<u32>,
    count: usize,
}

impl Ties {
    /// Room for labels below `parts`.
    pub fn new(parts: usize) -> Self {
        Self { weights: vec![0.0; parts], parts: vec![0; parts + 1], count: 0 }
    }

    /// Forgets every weight.
    #[inline(always)]
    pub fn clear(&mut self) {
        for &part in &self.parts[..self.count] {
            self.weights[part as usize] = 0.0;
        }
        self.count = 0;
    }

    /// Adds a positive weight to a part.
    #[inline(always)]
    pub fn add(&mut self, part: u32, weight: f64) {
        // No branch, as it could not be predicted.
        let tie = &mut self.weights[part as usize];
        self.parts[self.count] = part;
        self.count += usize::from(tie.to_bits() == 0);
        *tie += weight;
    }

    /// Replaces the sums by those of the edges of `vertex`.
    #[inline(always)]
    pub fn gather(&mut self, graph: &Graph, labels: &[u32], vertex: usize) {
        self.clear();
        graph.for_each_edge(vertex, |u, weight| self.add(labels[u], weight));
    }

    /// The weight into one part.
    #[inline(always)]
    pub fn to(&self, part: u32) -> f64 {
        self.weights[part as usize]
    }

    /// Each part that has weight, in order of first appearance.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (u32, f64)> + '_ {
        self.parts[..self.count].iter().map(|&part| (part, self.weights[part as usize]))
    }
}
