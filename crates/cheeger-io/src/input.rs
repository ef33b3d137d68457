//! What was read, before it is turned into a graph.

use cheeger::construct::{Image, Surface, SurfaceTally};
use cheeger::graph::Tally;
use cheeger::{Graph, Hypergraph, NONE, Points};

use crate::error::counted;
use crate::{Dataset, Elements, Geometry, Ids, MeshGraph, Result};

/// The data of an input.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Content<'a> {
    /// A graph.
    Graph(Graph),
    /// Points, which become a graph of neighbours.
    Points(Points<'a>),
    /// A surface, which gets cotangent weights and areas.
    Surface(Surface),
    /// A finite-element mesh.
    Mesh(Elements),
    /// An image, which becomes a graph of pixels.
    Image(Image<'static>),
    /// A circuit, whose nets become cliques and stars.
    Netlist(Hypergraph),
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
    /// The name of each coordinate of the points, if they come from a table.
    pub columns: Vec<String>,
    /// What was merged, dropped or left out.
    pub notes: Vec<String>,
    /// Whether every edge of the graph that is built gets the weight 1.
    pub unweighted: bool,
    /// The row of each point, if some rows were left out.
    pub(crate) kept: Option<Vec<u32>>,
    /// Each vertex of a surface that was welded to another, with that other.
    pub(crate) welded: Vec<[u32; 2]>,
}

impl<'a> Input<'a> {
    pub(crate) fn new(description: impl Into<String>, content: Content<'a>, ids: Ids) -> Self {
        let (name, description, notes) = (String::new(), description.into(), Vec::new());
        let (positions, columns, kept, welded) = (None, Vec::new(), None, Vec::new());
        Self {
            name,
            description,
            content,
            ids,
            positions,
            columns,
            notes,
            unweighted: false,
            kept,
            welded,
        }
    }

    /// A graph from memory, with ids from 0.
    pub fn from_graph(graph: Graph) -> Self {
        let ids = Ids::from_zero(graph.vertex_count());
        Self::new("a graph", Content::Graph(graph), ids)
    }

    /// Points from memory, with ids from 0.
    pub fn from_points(points: Points<'a>) -> Self {
        let description = format!("points in {}", counted(points.dimension(), "dimension"));
        let ids = Ids::from_zero(points.count());
        Self::new(description, Content::Points(points), ids)
    }

    /// A surface from memory, with ids from 0.
    pub fn from_surface(surface: Surface) -> Self {
        let description =
            format!("a surface of {}", counted(surface.triangles().len(), "triangle"));
        let ids = Ids::from_zero(surface.positions().len());
        Self::new(description, Content::Surface(surface), ids)
    }

    /// An image from memory, whose pixels have ids from 0, row after row.
    pub fn from_image(image: Image<'static>) -> Self {
        let description = format!("an image of {} × {} pixels", image.width(), image.height());
        let ids = Ids::from_zero(image.pixels().count());
        Self::new(description, Content::Image(image), ids)
    }

    /// A circuit, with an id for each cell.
    pub fn from_netlist(netlist: Hypergraph, ids: Ids) -> Self {
        let (cells, nets) =
            (counted(netlist.cell_count(), "cell"), counted(netlist.net_count(), "net"));
        Self::new(format!("a netlist of {cells} and {nets}"), Content::Netlist(netlist), ids)
    }

    /// The outcome of [`Rules::read`](cheeger::graph::Rules::read), with its notes.
    pub fn from_tallied(description: impl Into<String>, read: (Graph, Tally), ids: Ids) -> Self {
        Self { notes: read.1.notes(), ..Self::new(description, Content::Graph(read.0), ids) }
    }

    /// Makes the nodes of a mesh its rows. As a domain, it gets the Laplacian of its shape.
    pub fn put_on_nodes(&mut self, is_domain: bool) {
        let Content::Mesh(elements) = &mut self.content else { return };
        if elements.graph == MeshGraph::Elements {
            let numbered = || Ids::from_zero(elements.mesh.node_count());
            self.ids = elements.annex.node_ids.clone().unwrap_or_else(numbered);
        }
        (elements.graph, elements.is_domain) = (MeshGraph::Nodes, is_domain);
    }

    /// Makes the graph. `connect` joins points to their neighbours, and may add notes.
    pub fn build(
        self,
        connect: impl FnOnce(&Points<'a>, &mut Vec<String>) -> Result<Graph>,
    ) -> Result<Dataset<'a>> {
        let Self {
            name,
            mut description,
            content,
            ids,
            positions,
            columns,
            mut notes,
            unweighted,
            kept,
            welded,
        } = self;
        let row = |vertex: usize| kept.as_ref().map_or(vertex, |rows| rows[vertex] as usize);
        let explain =
            |error: crate::Error| error.with_vertex_name(|v| ids.text(row(v))).in_file(&name);
        let (mut geometry, mut points, mut netlist) =
            (Geometry { positions, columns, ..Geometry::default() }, None, None);
        let graph = match content {
            Content::Graph(graph) => Ok(graph),
            Content::Points(given) => connect(points.insert(given), &mut notes),
            Content::Surface(surface) => {
                surface_graph(surface, unweighted, &mut geometry, &mut notes)
            }
            Content::Mesh(elements) => {
                mesh_graph(elements, &mut geometry, &mut description, &mut notes)
            }
            Content::Image(image) => geometry.image.insert(image).graph().map_err(Into::into),
            Content::Netlist(nets) => {
                let ones = vec![1.0; nets.net_count()];
                let nets = if unweighted { nets.with_net_weights(ones)? } else { nets };
                netlist.insert(nets).expansion().map_err(Into::into)
            }
        };
        let graph = graph
            .and_then(|graph| if unweighted { without_weights(graph) } else { Ok(graph) })
            .map_err(explain)?;
        let (vertices, rows) =
            (graph.vertex_count() as u32, kept.as_ref().map_or(ids.count(), Vec::len) as u32);
        if vertices < rows || (vertices > rows && netlist.is_none()) {
            crate::error::refuse!(
                "there are {rows} ids for {vertices} vertices; give one for each"
            );
        }
        let mut dataset = Dataset::new(graph, ids).map_err(|error| error.in_file(&name))?;
        let helpers = || (0..rows).chain((rows..vertices).map(|_| NONE)).collect();
        (dataset.rows, dataset.welded) = (kept.or((vertices > rows).then(helpers)), welded);
        (dataset.name, dataset.description, dataset.notes) = (name, description, notes);
        (dataset.points, dataset.geometry, dataset.netlist) = (points, geometry, netlist);
        Ok(dataset)
    }
}

fn without_weights(graph: Graph) -> Result<Graph> {
    // Arcs have lost their weights already, and two of them are one edge of weight 2.
    let is_undirected = graph.relation() == cheeger::graph::Relation::Undirected;
    let ((offsets, neighbors, Some(_)), true) = (graph.csr(), is_undirected) else {
        return Ok(graph);
    };
    let plain = Graph::from_csr(offsets.to_vec(), neighbors.to_vec(), None)?;
    let Some(weights) = graph.vertex_weights() else { return Ok(plain) };
    Ok(plain.with_vertex_weights(weights.to_vec(), graph.constraints())?)
}

fn surface_graph(
    surface: Surface,
    unweighted: bool,
    geometry: &mut Geometry,
    notes: &mut Vec<String>,
) -> Result<Graph> {
    let (graph, tally) =
        if unweighted { (surface.edge_graph()?, Default::default()) } else { surface.graph()? };
    note_changes(tally, ("triangle", "with a repeated corner"), notes);
    let (positions, triangles) = surface.into_parts();
    (geometry.positions, geometry.triangles) = (Some(positions), triangles);
    Ok(graph)
}

fn note_changes(tally: SurfaceTally, collapsed: (&str, &str), notes: &mut Vec<String>) {
    for (count, verb, noun, rest) in [
        (tally.collapsed, "dropped", collapsed.0, collapsed.1),
        (tally.flips, "flipped", "edge", "inside the surface, so that no weight is negative"),
        (tally.zeros, "dropped", "edge", "of zero cotangent weight"),
    ] {
        notes.extend((count > 0).then(|| format!("{verb} {} {rest}", counted(count, noun))));
    }
}

fn mesh_graph(
    elements: Elements,
    geometry: &mut Geometry,
    description: &mut String,
    notes: &mut Vec<String>,
) -> Result<Graph> {
    let Elements { mesh, nodes, graph, is_domain, common_nodes, weights, .. } =
        geometry.elements.insert(elements);
    if *is_domain {
        let Some(positions) = nodes else {
            crate::error::refuse!(
                "the mesh has no coordinates, so it is no domain; choose another `laplacian`"
            );
        };
        let (graph, tally) = mesh.domain_graph(positions)?;
        note_changes(tally, ("element", "with no inside"), notes);
        *description += ", as a domain on its nodes";
        geometry.positions.clone_from(nodes);
        return Ok(graph);
    }
    if *graph == MeshGraph::Nodes {
        *description += ", as the graph of its nodes";
        geometry.positions.clone_from(nodes);
        return Ok(mesh.node_graph()?);
    }
    let (graph, common) = match *common_nodes {
        Some(common) => (mesh.element_graph_sharing(common)?, common),
        None => mesh.element_graph()?,
    };
    *description +=
        &format!(", as the graph of its elements that share {}", counted(common, "node"));
    let n = graph.vertex_count();
    geometry.positions = nodes.as_ref().map(|nodes| {
        let mean = |corners: &[u32], axis: usize| {
            corners.iter().map(|&node| nodes[node as usize][axis]).sum::<f64>()
                / corners.len() as f64
        };
        (0..n).map(|element| [0, 1, 2].map(|axis| mean(mesh.corners(element), axis))).collect()
    });
    let constraints = weights.len() / n;
    Ok(if constraints > 0 {
        graph.with_vertex_weights(std::mem::take(weights), constraints)?
    } else {
        graph
    })
}
