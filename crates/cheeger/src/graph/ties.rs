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

    /// Makes room for labels below `parts`.
    pub fn reserve(&mut self, parts: usize) {
        self.weights.resize(parts.max(self.weights.len()), 0.0);
        self.parts.resize(self.weights.len() + 1, 0);
    }

    /// See [`touch`](crate::memory::touch).
    pub fn touch(&mut self, parts: std::ops::Range<usize>) {
        crate::memory::touch(&mut self.weights[parts]);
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
        self.add_edges(graph, vertex, |u| labels[u]);
    }

    /// Adds each edge of `vertex` to the part that `part_of` gives for its other end.
    #[inline(always)]
    pub fn add_edges(&mut self, graph: &Graph, vertex: usize, part_of: impl Fn(usize) -> u32) {
        // As `add`, on locals that can stay in registers.
        let (weights, parts, mut count) = (&mut self.weights[..], &mut self.parts[..], self.count);
        graph.for_each_edge(vertex, |u, weight| {
            let part = part_of(u);
            let tie = &mut weights[part as usize];
            parts[count] = part;
            count += usize::from(tie.to_bits() == 0);
            *tie += weight;
        });
        self.count = count;
    }

    /// Adds one positive weight to each of `parts`, which may repeat.
    #[inline(always)]
    pub fn add_each(&mut self, each: impl Iterator<Item = u32>, weight: f64) {
        let (weights, parts, mut count) = (&mut self.weights[..], &mut self.parts[..], self.count);
        for part in each {
            let tie = &mut weights[part as usize];
            parts[count] = part;
            count += usize::from(tie.to_bits() == 0);
            *tie += weight;
        }
        self.count = count;
    }

    /// The parts that have weight, in order of first appearance.
    #[inline(always)]
    pub fn parts(&self) -> &[u32] {
        &self.parts[..self.count]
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
