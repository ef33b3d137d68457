//! Graphs from the `petgraph` crate.

use petgraph::visit::{EdgeRef, GraphProp, IntoEdgeReferences, NodeIndexable};

use super::{Entries, Graph, Listing, Rules};
use crate::Result;

impl Graph {
    /// The graph of any petgraph type, with vertex `i` for the node of index `i`.
    ///
    /// Parallel edges add up. The two directions of a directed pair must weigh the same.
    ///
    /// ```
    /// let roads = petgraph::graph::UnGraph::<(), f64>::from_edges([(0, 1, 2.0), (1, 2, 0.5)]);
    /// let graph = cheeger::Graph::from_petgraph(&roads, |edge| *edge.weight())?;
    /// assert_eq!(graph.degrees(), [2.0, 2.5, 0.5]);
    /// # Ok::<(), cheeger::Error>(())
    /// ```
    pub fn from_petgraph<G>(graph: G, mut weight: impl FnMut(G::EdgeRef) -> f64) -> Result<Self>
    where
        G: IntoEdgeReferences + NodeIndexable + GraphProp,
    {
        let index = |node| graph.to_index(node) as u32;
        let entry = |edge: G::EdgeRef| (index(edge.source()), index(edge.target()), weight(edge));
        let entries: Entries = graph.edge_references().map(entry).collect();
        let listing = if graph.is_directed() { Listing::Edges } else { Listing::Summed };
        Ok(Rules::default().read(graph.node_bound(), &[entries], listing, true)?.0)
    }
}
