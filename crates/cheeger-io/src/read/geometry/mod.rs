//! Surfaces, finite-element meshes and images.

pub mod gmsh;
pub mod image;
pub mod metis_mesh;
mod numbers;
pub mod obj;
pub mod off;
pub mod ply;
pub mod stl;

use cheeger::Points;
use cheeger::construct::{Lists, Mesh, Surface};

use super::{ReadOptions, Role};
use crate::error::counted;
use crate::{Content, Elements, Error, Ids, Input, MeshGraph, Result};

/// A surface, or points if there are no faces or the options ask for them. `first_id` is the
/// number by which the format refers to its first vertex.
fn surface_input(
    positions: Vec<[f64; 3]>,
    polygons: &Lists,
    first_id: u64,
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let ids = Ids::Range { first: first_id, count: positions.len() };
    if positions.is_empty() {
        crate::error::refuse!("the file has no vertices; check its format, or export it again");
    }
    let mut input = if polygons.count() == 0 || options.role == Some(Role::Points) {
        Input::from_points(Points::new(positions.into_flattened(), 3)?)
    } else {
        let surface = Surface::new(positions, polygons);
        Input::from_surface(
            surface.map_err(|error| Error::from(error).with_vertex_name(|v| ids.text(v)))?,
        )
    };
    input.ids = ids;
    Ok(input)
}

/// A finite-element mesh, with the ids of its elements and of its nodes.
fn mesh_input(
    kind: &str,
    mesh: Mesh,
    nodes: Option<Vec<[f64; 3]>>,
    weights: Vec<f64>,
    ids: [Ids; 2],
    options: &ReadOptions,
) -> Input<'static> {
    let (graph, [element_ids, node_ids]) = (options.mesh_graph.unwrap_or_default(), ids);
    let description = format!("a {kind} mesh of {}", counted(mesh.elements().count(), "element"));
    let ignored = graph == MeshGraph::Nodes && !weights.is_empty();
    let elements = Elements { mesh, nodes, graph, common_nodes: options.common_nodes, weights };
    let mut input = Input::new(
        description,
        Content::Mesh(elements),
        if graph == MeshGraph::Nodes { node_ids } else { element_ids },
    );
    input.notes.extend(ignored.then(|| "ignored the weights of the elements".into()));
    input
}
