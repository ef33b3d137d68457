//! A graph whose vertices may be groups, and what its communities are expected to hold.

use std::borrow::Cow;

use super::moves::{Edges, Quality};
use crate::Graph;

/// The weight that is expected between two groups, as a bilinear form of their `D` masses.
///
/// Modularity has one mass, the degree. Direction, two modes and signs have up to four.
#[derive(Clone, Copy)]
pub struct Null<const D: usize> {
    /// Symmetric.
    pub form: [[f64; D]; D],
    /// The most vertices in a community, if the level counts them.
    pub largest: u32,
    /// A group joins a community only by this share of the weight within it, or more. That keeps
    /// small, tight groups apart at any resolution.
    pub cohesion: f64,
}

impl Null<1> {
    /// Two groups are expected to share `price` times the product of their masses.
    pub fn priced(price: f64) -> Self {
        Self { form: [[price]], largest: u32::MAX, cohesion: 0.0 }
    }
}

impl<const D: usize> Null<D> {
    #[inline(always)]
    pub fn expected(&self, first: &[f64; D], second: &[f64; D]) -> f64 {
        let mut total = 0.0;
        for i in 0..D {
            for j in 0..D {
                total += first[i] * self.form[i][j] * second[j];
            }
        }
        total
    }
}

/// `first + sign · second`.
#[inline(always)]
pub fn combined<const D: usize>(first: &[f64; D], sign: f64, second: &[f64; D]) -> [f64; D] {
    std::array::from_fn(|i| first[i] + sign * second[i])
}

/// One level of the search.
pub struct Level<'a, const D: usize> {
    pub graph: Cow<'a, Graph>,
    /// The edges of negative weight, by their magnitude.
    pub repulsion: Option<Cow<'a, Graph>>,
    pub masses: Cow<'a, [[f64; D]]>,
    /// The vertices in each group. Empty unless their number is limited.
    pub sizes: Cow<'a, [u32]>,
    /// Whether each group must stay in its community. Empty if none must.
    pub pinned: Cow<'a, [bool]>,
    /// The sum of the degrees within each group. Empty unless cohesion needs it.
    pub inside: Vec<f64>,
}

impl<'a> Level<'a, 1> {
    pub fn plain(graph: &'a Graph, masses: &'a [f64]) -> Self {
        Self::new(graph, masses.as_chunks().0)
    }
}

impl<'a, const D: usize> Level<'a, D> {
    pub fn new(graph: &'a Graph, masses: &'a [[f64; D]]) -> Self {
        Self {
            graph: Cow::Borrowed(graph),
            repulsion: None,
            masses: Cow::Borrowed(masses),
            sizes: Cow::default(),
            pinned: Cow::default(),
            inside: Vec::new(),
        }
    }

    pub fn size(&self) -> usize {
        self.masses.len()
    }

    pub fn edges(&self) -> Edges<'_> {
        Edges { attraction: &self.graph, repulsion: self.repulsion.as_deref() }
    }

    pub fn is_pinned(&self, vertex: usize) -> bool {
        self.pinned.get(vertex) == Some(&true)
    }

    /// The same groups with only the edges inside the parts of `labels`, which no community
    /// can then straddle.
    pub fn within(&self, labels: &[u32]) -> Level<'_, D> {
        Level { graph: Cow::Owned(within(&self.graph, labels)), ..self.borrowed() }
    }

    pub fn borrowed(&self) -> Level<'_, D> {
        Level {
            graph: Cow::Borrowed(&self.graph),
            repulsion: self.repulsion.as_deref().map(Cow::Borrowed),
            masses: Cow::Borrowed(&self.masses),
            sizes: Cow::Borrowed(&self.sizes),
            pinned: Cow::Borrowed(&self.pinned),
            inside: self.inside.clone(),
        }
    }

    /// Merges the vertices that share a group below `count`.
    pub fn contracted(&self, groups: &[u32], count: usize) -> Level<'static, D> {
        let (masses, sizes) = self.totals(groups, count);
        let mut pinned = vec![false; if self.pinned.is_empty() { 0 } else { count }];
        self.pinned.iter().zip(groups).for_each(|(&pin, &group)| pinned[group as usize] |= pin);
        Level {
            graph: Cow::Owned(self.graph.contract(groups, count)),
            repulsion: self
                .repulsion
                .as_ref()
                .map(|graph| Cow::Owned(graph.contract(groups, count))),
            masses: masses.into(),
            sizes: sizes.into(),
            pinned: pinned.into(),
            inside: Vec::new(),
        }
    }

    /// The masses and the sizes of the parts.
    pub fn totals(&self, labels: &[u32], count: usize) -> (Vec<[f64; D]>, Vec<u32>) {
        let mut masses = vec![[0.0; D]; count];
        for (mass, &label) in self.masses.iter().zip(labels) {
            masses[label as usize] = combined(&masses[label as usize], 1.0, mass);
        }
        let mut sizes = vec![0; if self.sizes.is_empty() { 0 } else { count }];
        self.sizes.iter().zip(labels).for_each(|(size, &label)| sizes[label as usize] += size);
        (masses, sizes)
    }
}

/// The edges of a graph that lie inside the parts of `labels`.
pub fn within(graph: &Graph, labels: &[u32]) -> Graph {
    let (all, weights) = (graph.csr().1, graph.csr().2);
    let (mut offsets, mut neighbors) = (vec![0; graph.vertex_count() + 1], vec![0; all.len() + 1]);
    let (mut kept, mut count) = (weights.map(|_| vec![0.0; all.len() + 1]), 0);
    for v in 0..graph.vertex_count() {
        // No branch, as it could not be predicted.
        graph.for_each_edge(v, |u, weight| {
            neighbors[count] = u as u32;
            if let Some(kept) = &mut kept {
                kept[count] = weight;
            }
            count += usize::from(labels[u] == labels[v]);
        });
        offsets[v + 1] = count as u32;
    }
    neighbors.truncate(count);
    kept.iter_mut().for_each(|kept| kept.truncate(count));
    Graph::from_rows(offsets, neighbors, kept)
}

/// The weight inside the communities less what is expected there, under moves.
pub struct Surplus<'a, const D: usize> {
    level: &'a Level<'a, D>,
    null: Null<D>,
    masses: Vec<[f64; D]>,
    sizes: Vec<u32>,
}

impl<'a, const D: usize> Surplus<'a, D> {
    /// Labels are below the level's size.
    pub fn new(level: &'a Level<'a, D>, null: Null<D>, labels: &[u32]) -> Self {
        let (masses, sizes) = level.totals(labels, level.size());
        Self { level, null, masses, sizes }
    }
}

impl<const D: usize> Quality for Surplus<'_, D> {
    const KEEPS_COUNT: bool = false;

    #[inline(always)]
    fn is_pinned(&self, vertex: usize) -> bool {
        self.level.is_pinned(vertex)
    }

    #[inline(always)]
    fn staying(&self, vertex: usize, community: usize, tie: f64) -> f64 {
        if self.sizes.get(community).is_some_and(|&size| size > self.null.largest) {
            return f64::MIN;
        }
        let mass = &self.level.masses[vertex];
        tie - self.null.expected(mass, &combined(&self.masses[community], -1.0, mass))
    }

    #[inline(always)]
    fn joining(&self, vertex: usize, community: usize, tie: f64) -> f64 {
        let is_full = |&size: &u32| size + self.level.sizes[vertex] > self.null.largest;
        let holds = |inside: &f64| tie < self.null.cohesion * inside;
        if self.sizes.get(community).is_some_and(is_full)
            || self.level.inside.get(vertex).is_some_and(holds)
        {
            return f64::NEG_INFINITY;
        }
        tie - self.null.expected(&self.level.masses[vertex], &self.masses[community])
    }

    #[inline(always)]
    fn apply(&mut self, vertex: usize, from: usize, to: usize) {
        let mass = &self.level.masses[vertex];
        self.masses[from] = combined(&self.masses[from], -1.0, mass);
        self.masses[to] = combined(&self.masses[to], 1.0, mass);
        if let Some(&size) = self.level.sizes.get(vertex) {
            self.sizes[from] -= size;
            self.sizes[to] += size;
        }
    }
}
