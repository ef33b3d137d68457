//! The boundary and the masses of a job that solves `L x = λ M x`.

use cheeger::construct::Cloud;
use cheeger::{Boundary, Graph, Laplacian, Metric, Monitor, NONE, Points};
use cheeger_io::{Content, Input, MeshGraph};

use crate::{Coverage, Dataset, Error, LabelSource, Reading, Result};

/// The options that complete the eigenproblem.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct DomainArgs {
    /// Whether the boundary is free (the default) or held at zero. It is that of a surface, a mesh
    /// or a point cloud, unless the held vertices are listed.
    #[arg(long, value_name = "KIND", ignore_case = true)]
    pub boundary: Option<Boundary>,
    /// The vertices to hold at zero, in place of the input's own boundary: their ids, or a 0 or 1
    /// for each vertex.
    #[arg(long, value_name = "FILE")]
    pub held: Option<LabelSource>,
    /// A positive mass for each vertex: an .npy vector, one a line, or rows of id and mass.
    #[arg(long, value_name = "FILE")]
    pub mass: Option<LabelSource>,
    /// The same from memory, one for each row of the input.
    #[arg(skip)]
    #[serde(skip)]
    pub given_masses: Option<Vec<f64>>,
}

impl DomainArgs {
    /// Whether some vertices are to be held at zero.
    pub fn asks_for_wall(&self) -> bool {
        self.boundary == Some(Boundary::Dirichlet) || self.held.is_some()
    }
}

/// What a job asks of the graph that is built for it.
#[derive(Clone, Copy, Debug)]
pub struct Domain<'a> {
    /// The user's choice.
    pub laplacian: Option<Laplacian>,
    /// The other options.
    pub args: &'a DomainArgs,
}

impl Domain<'_> {
    fn holds_own_border(self) -> bool {
        self.args.asks_for_wall() && self.args.held.is_none()
    }

    /// Whether a mesh or a cloud stands for the shape that it samples. Only a shape has a boundary.
    pub(crate) fn is_shape(self) -> bool {
        self.laplacian.map_or(self.holds_own_border(), |kind| kind == Laplacian::Area)
    }

    pub(crate) fn check(self) -> Result<()> {
        let DomainArgs { boundary, held, mass, given_masses } = self.args;
        if *boundary == Some(Boundary::Neumann) && held.is_some() {
            return Err(Error::usage("`held` and `boundary=neumann` conflict; give one"));
        }
        let has_masses = mass.is_some() || given_masses.is_some();
        if has_masses && self.laplacian.is_some_and(|kind| kind != Laplacian::Area) {
            return Err(Error::usage(
                "`mass` and `laplacian` both set the masses; give one, or `laplacian=area`",
            ));
        }
        Ok(())
    }

    /// Puts a mesh on its nodes, where the job needs that.
    pub fn prepare(self, input: &mut Input<'_>, reading: &Reading) -> Result<()> {
        let is_mesh = matches!(input.content, Content::Mesh(_));
        if is_mesh && (self.is_shape() || self.holds_own_border()) {
            if reading.options.mesh_graph == Some(MeshGraph::Elements) {
                return Err(Error::usage(
                    "the Laplacian and the boundary of a mesh are on its nodes; leave out `mesh_graph=elements`",
                ));
            }
            input.put_on_nodes(self.is_shape());
        } else if self.laplacian.is_none()
            && matches!(&input.content, Content::Mesh(mesh) if mesh.nodes.is_some())
        {
            input.notes.push("the mesh was taken as a graph, without its geometry; `laplacian=area` gives the Laplacian of the domain itself".into());
        }
        let is_cloud = self.is_shape() && matches!(input.content, Content::Points(_));
        if input.unweighted && self.is_shape() && (is_mesh || is_cloud) {
            return Err(Error::usage(
                "the Laplacian of a domain has weights; leave out `unweighted`",
            ));
        }
        let (own, usual) = (&reading.neighbors, cheeger::NeighborOptions::default());
        if is_cloud
            && (own.standardize
                || own.metric != Metric::Euclidean
                || own.neighbors != usual.neighbors)
        {
            return Err(Error::usage(
                "the Laplacian of a cloud comes from its coordinates alone; leave out `neighbors`, `metric` and `standardize`",
            ));
        }
        Ok(())
    }

    /// Gives the graph its held vertices and its masses. `cloud_border` has the rows on the border of
    /// a cloud.
    pub(crate) fn apply(
        self,
        dataset: &mut Dataset<'_>,
        cloud_border: Option<Vec<u32>>,
    ) -> Result<()> {
        let held = match &self.args.held {
            Some(LabelSource::File(path)) => Some(dataset.read_vertices(path)?),
            Some(given) => {
                let marks = given.load(dataset, Coverage::Some)?.indices;
                Some((0..).zip(marks).filter(|&(_, mark)| mark != NONE).map(|(v, _)| v).collect())
            }
            None if self.holds_own_border() => {
                let rows = cloud_border.map_or_else(|| dataset.border(), Ok)?;
                Some(dataset.vertices_in(&rows))
            }
            None => None,
        };
        if held.as_ref().is_some_and(Vec::is_empty) && !dataset.graph.has_wall() {
            return Err(Error::refused(match self.args.held {
                Some(_) => "`held` lists no vertex of the graph; list one, or leave it out",
                None => {
                    "the input has no boundary of its own; list the vertices to hold at zero with `held`, or leave out `boundary=dirichlet`"
                }
            }));
        }
        if let Some(held) = held {
            dataset.change_graph(|graph| graph.with_held(&held))?;
        }
        if self.args.boundary == Some(Boundary::Neumann) && dataset.graph.ground().is_some() {
            dataset.notes.push("`boundary=neumann` drops that diagonal".into());
            let zeros = vec![0.0; dataset.graph.vertex_count()];
            dataset.change_graph(|graph| graph.with_ground(zeros))?;
        }
        match (&self.args.given_masses, &self.args.mass) {
            (Some(masses), _) => dataset.set_masses(masses),
            (None, Some(LabelSource::File(path))) => dataset.read_masses(path),
            _ => Ok(()),
        }
    }
}

/// The graph of the shape that the points sample, and the points on its border.
pub(crate) fn cloud(
    points: &Points<'_>,
    monitor: &Monitor,
    notes: &mut Vec<String>,
) -> Result<(Graph, Vec<u32>)> {
    let Cloud { graph, dimension, border, followers, .. } = Cloud::new(points, monitor)?;
    let shape = ["a curve", "a surface", "a solid"][dimension - 1];
    notes.push(format!("the points sample {shape}, with {} of them on its border", border.len()));
    if followers > 0 {
        notes.push(format!(
            "{followers} of the points are copies or strays, and follow the nearest other"
        ));
    }
    Ok((graph, border))
}
