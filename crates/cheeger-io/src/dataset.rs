//! A graph with all that ties it to the user's input.

use std::borrow::Cow;
use std::sync::OnceLock;

use cheeger::construct::{Image, Mesh};
use cheeger::{Graph, Hypergraph, NONE, Points};

use crate::error::refuse;
use crate::{Error, ErrorKind, Ids, Result};

/// Which graph of a finite-element mesh is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum MeshGraph {
    /// Elements, joined where they share a face.
    #[default]
    #[cfg_attr(feature = "clap", value(aliases = ["element", "dual"]))]
    Elements,
    /// Nodes, joined where they share an element.
    #[cfg_attr(feature = "clap", value(aliases = ["node", "nodal"]))]
    Nodes,
}

/// A finite-element mesh with the way that it becomes a graph.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Elements {
    /// The mesh.
    pub mesh: Mesh,
    /// Where each node lies, if the file says so.
    pub nodes: Option<Vec<[f64; 3]>>,
    /// Whether the rows are its elements or its nodes.
    pub graph: MeshGraph,
    /// Whether the graph of the nodes has the weights and masses of linear elements.
    pub is_domain: bool,
    pub(crate) common_nodes: Option<usize>,
    /// The same number of weights for each element, or none.
    pub(crate) weights: Vec<f64>,
    pub(crate) annex: Box<crate::annex::Annex>,
}

/// What a picture of the input needs.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Geometry {
    /// Where each row of the input lies.
    pub positions: Option<Vec<[f64; 3]>>,
    /// The rows at the corners of each triangle of a surface.
    pub triangles: Vec<[u32; 3]>,
    /// The finite-element mesh whose elements or nodes are the rows.
    pub elements: Option<Elements>,
    /// The image whose pixels are the rows.
    pub image: Option<Image<'static>>,
    /// The name of each coordinate of the points, if they come from a table.
    pub columns: Vec<String>,
}

/// The graph that a job runs on, with the user's ids and the data that it came from.
///
/// A *row* is a vertex as the user knows it. The graph's vertices are the rows, unless some
/// were left out or helpers were added; [`row`](Self::row) maps one to the other.
#[derive(Clone, Debug)]
pub struct Dataset<'a> {
    /// The file, for messages; empty for data from memory.
    pub name: String,
    /// How it was read, such as "a METIS graph".
    pub description: String,
    /// What was merged, dropped or left out.
    pub notes: Vec<String>,
    /// The graph.
    pub graph: Graph,
    /// The point of each vertex of the graph, if the input was points.
    pub points: Option<Points<'a>>,
    /// Positions, faces or pixels, by row.
    pub geometry: Geometry,
    /// The circuit whose cells are the rows.
    pub netlist: Option<Hypergraph>,
    /// The id of each row.
    pub ids: Ids,
    /// The row of each vertex, or [`NONE`] for a helper. Absent when the vertices are the rows.
    pub(crate) rows: Option<Vec<u32>>,
    /// Each row that was welded to another, with that other, whose results it shares.
    pub(crate) welded: Vec<[u32; 2]>,
    /// The rows that are in no face or element, and were left out for that reason.
    unused: usize,
    components: OnceLock<usize>,
}

impl Dataset<'_> {
    /// The same dataset, with a copy of any points that it borrows.
    pub fn into_owned(self) -> Dataset<'static> {
        Dataset {
            name: self.name,
            description: self.description,
            notes: self.notes,
            graph: self.graph,
            points: self.points.map(Points::into_owned),
            geometry: self.geometry,
            netlist: self.netlist,
            ids: self.ids,
            rows: self.rows,
            welded: self.welded,
            unused: self.unused,
            components: self.components,
        }
    }

    pub(crate) fn new(graph: Graph, ids: Ids) -> Result<Self> {
        if graph.vertex_count() == 0 {
            refuse!("there are no vertices; give a graph with at least one");
        }
        Ok(Self {
            name: String::new(),
            description: String::new(),
            notes: Vec::new(),
            graph,
            points: None,
            geometry: Geometry::default(),
            ids,
            rows: None,
            netlist: None,
            welded: Vec::new(),
            unused: 0,
            components: OnceLock::new(),
        })
    }

    /// The row of a vertex of the graph, unless it is a helper such as the centre of a net.
    #[inline]
    pub fn row(&self, vertex: usize) -> Option<usize> {
        let row = self.rows.as_ref().map_or(vertex as u32, |rows| rows[vertex]);
        (row != NONE).then_some(row as usize)
    }

    /// The user's id of a vertex of the graph.
    pub fn id(&self, vertex: usize) -> String {
        self.row(vertex).map_or_else(|| "(the centre of a net)".into(), |row| self.ids.text(row))
    }

    /// The vertices with these ids. Blanks round an id do not count, unless it has them.
    pub fn vertices_of(&self, ids: &[&str]) -> Result<Vec<u32>> {
        let find = self.ids.finder();
        let vertex = |id: &&str| {
            let row = find(id.as_bytes()).or_else(|| find(id.trim().as_bytes()));
            let place =
                |rows: &Vec<u32>| rows.iter().position(|&own| Some(own) == row).map(|at| at as u32);
            self.rows.as_ref().map_or(row, place).ok_or_else(|| {
                Error::refused(format!(
                    "{} is not a vertex; use the ids of the input",
                    crate::error::shown(id.as_bytes())
                ))
            })
        };
        ids.iter().map(vertex).collect()
    }

    /// The ids of the graph's vertices, with made-up ones for helpers.
    pub(crate) fn vertex_ids(&self) -> Cow<'_, Ids> {
        if self.rows.is_none() {
            return Cow::Borrowed(&self.ids);
        }
        let id = |vertex| match self.row(vertex) {
            Some(row) => self.ids.bytes(row, &mut itoa::Buffer::new()).to_vec(),
            None => format!("net{}", vertex + 1).into_bytes(),
        };
        Cow::Owned(Ids::from_texts((0..self.graph.vertex_count()).map(id).collect()))
    }

    /// The number of vertices as the user counts them: with those that a mesh lists but does not
    /// use, and without helpers.
    pub fn vertex_count(&self) -> usize {
        let helpers = self.rows.iter().flatten().filter(|&&row| row == NONE).count();
        self.graph.vertex_count() - helpers + self.unused
    }

    /// Where a vertex of the graph lies, if the input has positions, pixels, or points in up to
    /// three dimensions.
    pub fn position(&self, vertex: usize) -> Option<[f64; 3]> {
        let row = self.row(vertex)?;
        if let Some(image) = &self.geometry.image {
            return Some(
                [row % image.width(), image.height() - 1 - row / image.width(), 0]
                    .map(|x| x as f64),
            );
        }
        if let Some(points) = self.points.as_ref().filter(|points| points.dimension() <= 3) {
            let point = points.point(vertex);
            return Some([0, 1, 2].map(|axis| point.get(axis).copied().unwrap_or(0.0)));
        }
        self.geometry.positions.as_ref().map(|positions| positions[row])
    }

    /// Leaves out the vertices that a surface or a mesh lists but does not use. They are no part
    /// of the shape, and each would add an eigenvalue 0. The rows stay.
    pub fn leave_out_unused(&mut self) -> Result<()> {
        let vertices: Vec<u32>;
        let (corners, place) = match &self.geometry.elements {
            Some(Elements { mesh, is_domain: true, .. }) => {
                vertices =
                    (0..mesh.elements().count()).flat_map(|at| mesh.corners(at)).copied().collect();
                (&vertices[..], "corner of an element")
            }
            Some(elements) if elements.graph == MeshGraph::Nodes => {
                (elements.mesh.elements().items(), "element")
            }
            _ => (self.geometry.triangles.as_flattened(), "face"),
        };
        if corners.is_empty() || self.rows.is_some() {
            return Ok(());
        }
        let mut used = vec![false; self.ids.count()];
        corners.iter().for_each(|&row| used[row as usize] = true);
        let kept: Vec<_> = (0..used.len() as u32).filter(|&row| used[row as usize]).collect();
        self.unused = used.len() - kept.len();
        let loose = self.unused.saturating_sub(self.welded.len());
        if loose > 0 {
            let count = if loose == 1 { "1 vertex".into() } else { format!("{loose} vertices") };
            self.notes
                .push(format!("left out {count} in no {place}; results have -1 or NaN there"));
        }
        if self.unused > 0 {
            self.keep(&kept)?;
        }
        Ok(())
    }

    /// The number of connected components, computed once.
    pub fn components(&self) -> usize {
        *self.components.get_or_init(|| self.graph.components().count())
    }

    /// Spreads `width` values a vertex over the rows, with `missing` where a row has no vertex.
    pub fn by_row<'v, T: Copy>(&self, values: &'v [T], width: usize, missing: T) -> Cow<'v, [T]> {
        if self.rows.is_none() {
            return values.into();
        }
        let mut spread = vec![missing; self.ids.count() * width];
        for (vertex, own) in values.chunks(width.max(1)).enumerate() {
            if let Some(row) = self.row(vertex) {
                spread[row * width..][..width].copy_from_slice(own);
            }
        }
        for [row, twin] in self.welded.iter().map(|pair| pair.map(|row| row as usize)) {
            spread.copy_within(twin * width..(twin + 1) * width, row * width);
        }
        spread.into()
    }

    /// Puts the user's id and file into an error of a job on this graph.
    pub fn explain(&self, error: Error) -> Error {
        let error = error.with_vertex_name(|vertex| self.id(vertex));
        if matches!(error.kind(), ErrorKind::Refused | ErrorKind::Memory) {
            error.in_file(&self.name)
        } else {
            error
        }
    }

    /// Leaves out every vertex outside the largest connected component. The rows stay.
    pub fn keep_largest_component(&mut self) -> Result<()> {
        let components = self.graph.components();
        if components.count() > 1 {
            let (kept, all) = (components.largest(), self.graph.vertex_count());
            self.notes.push(format!(
                "kept the largest of {} components, with {} of {all} vertices",
                components.count(),
                kept.len()
            ));
            self.keep(&kept)?;
        }
        (self.components, self.unused) = (OnceLock::from(1), 0);
        Ok(())
    }

    pub(crate) fn keep(&mut self, vertices: &[u32]) -> Result<()> {
        (self.graph, self.components) = (self.graph.subgraph(vertices)?, OnceLock::new());
        let row = |&vertex: &u32| self.rows.as_ref().map_or(vertex, |rows| rows[vertex as usize]);
        self.rows = Some(vertices.iter().map(row).collect());
        self.points = self.points.as_ref().map(|points| points.select(vertices)).transpose()?;
        Ok(())
    }

    /// Gives each helper vertex the label that most of its neighbours have.
    pub(crate) fn label_helpers(&self, labels: &mut [u32]) {
        for vertex in (0..labels.len()).filter(|&vertex| self.row(vertex).is_none()) {
            let mut around: Vec<_> =
                self.graph.neighbors(vertex).iter().map(|&u| labels[u as usize]).collect();
            around.sort_unstable();
            let commonest = around.chunk_by(u32::eq).max_by_key(|run| run.len());
            labels[vertex] = commonest.map_or(0, |run| run[0]);
        }
    }
}
