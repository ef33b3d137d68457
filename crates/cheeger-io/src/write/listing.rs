//! The edges of a graph as a file lists them: each once, and the self-loops too.

use cheeger::Graph;

pub struct Listing<'a> {
    pub graph: &'a Graph,
    /// The weight of each vertex's loop, or nothing if none has one.
    loops: Vec<f64>,
    pub is_weighted: bool,
}

impl<'a> Listing<'a> {
    pub fn new(graph: &'a Graph) -> Self {
        let mut loops = vec![0.0; if graph.loops().is_empty() { 0 } else { graph.vertex_count() }];
        graph.loops().iter().for_each(|&(vertex, weight)| loops[vertex as usize] += weight);
        let is_weighted = graph.csr().2.is_some() || loops.iter().any(|&w| w != 0.0 && w != 1.0);
        Self { graph, loops, is_weighted }
    }

    pub fn count(&self) -> usize {
        self.graph.edge_count() + self.loops.iter().filter(|&&weight| weight != 0.0).count()
    }

    pub fn loop_at(&self, vertex: usize) -> Option<(usize, f64)> {
        self.loops.get(vertex).filter(|&&weight| weight != 0.0).map(|&weight| (vertex, weight))
    }

    /// A vertex's loop, and its edges to later vertices.
    pub fn from(&self, vertex: usize) -> impl Iterator<Item = (usize, f64)> {
        let later = self.graph.edges_of(vertex).filter(move |edge| vertex < edge.0);
        self.loop_at(vertex).into_iter().chain(later)
    }

    /// Whether no edge and no loop names a vertex.
    pub fn is_bare(&self, vertex: usize) -> bool {
        self.graph.neighbors(vertex).is_empty() && self.loop_at(vertex).is_none()
    }

    /// [`from`](Self::from) for a format with no list of vertices, where a bare one needs a loop.
    pub fn naming(&self, vertex: usize) -> impl Iterator<Item = (usize, f64)> {
        self.from(vertex).chain(self.is_bare(vertex).then_some((vertex, 0.0)))
    }
}
