//! What was read, before it is turned into a graph.

use cheeger::graph::Tally;
use cheeger::{Graph, Points};

use crate::{Dataset, Geometry, Ids, Result};

/// The data of an input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Content<'a> {
    /// A graph.
    Graph(Graph),
    /// Points, which become a graph of neighbours.
    Points(Points<'a>),
}

/// An input as it was read from a file or given in memory.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Input<'a> {
    /// The file, for messages; empty for data from memory.
    pub name: String,
    /// How it was read, such as "a METIS graph".
    pub description: String,
    /// The data.
    pub content: Content<'a>,
    /// The id of each vertex or point.
    pub ids: Ids,
    /// Where the vertices of a graph lie, if the file says so.
    pub positions: Option<Vec<[f64; 3]>>,
    /// What was merged, dropped or left out.
    pub notes: Vec<String>,
}

impl<'a> Input<'a> {
    pub(crate) fn new(description: impl Into<String>, content: Content<'a>, ids: Ids) -> Self {
        let description = description.into();
        Self { name: String::new(), description, content, ids, positions: None, notes: Vec::new() }
    }

    /// A graph from memory, with ids from 0.
    pub fn from_graph(graph: Graph) -> Self {
        let ids = Ids::from_zero(graph.vertex_count());
        Self::new("a graph", Content::Graph(graph), ids)
    }

    /// Points from memory, with ids from 0.
    pub fn from_points(points: Points<'a>) -> Self {
        let description =
            format!("points in {}", crate::error::counted(points.dimension(), "dimension"));
        let ids = Ids::from_zero(points.count());
        Self::new(description, Content::Points(points), ids)
    }

    /// The outcome of [`Rules::read`](cheeger::graph::Rules::read), with its notes.
    pub fn from_tallied(description: impl Into<String>, read: (Graph, Tally), ids: Ids) -> Self {
        Self { notes: read.1.notes(), ..Self::new(description, Content::Graph(read.0), ids) }
    }

    /// Makes the graph. `connect` joins points to their neighbours, and may add notes.
    pub fn build(
        self,
        connect: impl FnOnce(&Points<'a>, &mut Vec<String>) -> Result<Graph>,
    ) -> Result<Dataset<'a>> {
        let Self { name, description, content, ids, positions, mut notes } = self;
        let explain = |error: crate::Error| error.with_vertex_name(|v| ids.text(v)).in_file(&name);
        let geometry = Geometry { positions, ..Geometry::default() };
        let (graph, points) = match content {
            Content::Graph(graph) => (graph, None),
            Content::Points(points) => {
                (connect(&points, &mut notes).map_err(explain)?, Some(points))
            }
        };
        let mut dataset = Dataset::new(graph, ids).map_err(|error| error.in_file(&name))?;
        (dataset.name, dataset.description, dataset.notes) = (name, description, notes);
        (dataset.points, dataset.geometry) = (points, geometry);
        Ok(dataset)
    }
}
