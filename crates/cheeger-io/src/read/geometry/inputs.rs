//! The inputs that all readers of surfaces and meshes make.

use cheeger::Points;
use cheeger::construct::{Lists, Mesh, Shape, Surface};
use foldhash::HashMap;

use crate::annex::Annex;
use crate::error::counted;
use crate::{Content, Elements, Error, Ids, Input, MeshGraph, ReadOptions, Result, Role};

/// A surface, or points if there are no faces or the options ask for them. `first_id` is the
/// number by which the format refers to its first vertex.
pub fn surface_input(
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
        let welded = seams(&positions, polygons);
        let surface = if welded.is_empty() {
            Surface::new(positions, polygons)
        } else {
            let (twins, mut polygons): (HashMap<_, _>, _) =
                (welded.iter().map(|pair| (pair[0], pair[1])).collect(), polygons.clone());
            polygons
                .items_mut()
                .iter_mut()
                .for_each(|corner| *corner = *twins.get(corner).unwrap_or(corner));
            Surface::new(positions, &polygons)
        };
        let surface =
            surface.map_err(|error| Error::from(error).with_vertex_name(|v| ids.text(v)))?;
        let count = counted(welded.len(), "border point");
        let note = (!welded.is_empty()).then(|| {
            format!("welded {count} to others in the same place, whose results they share")
        });
        Input { welded, notes: note.into_iter().collect(), ..Input::from_surface(surface) }
    };
    input.ids = ids;
    Ok(input)
}

/// Each vertex on a border that lies where an earlier one does, with that one. Exporters split a
/// surface along its texture seams and creases, which are no cuts in the shape.
fn seams(positions: &[[f64; 3]], polygons: &Lists) -> Vec<[u32; 2]> {
    /// The share of the surface's size below which two places differ by rounding alone.
    const NOISE: f64 = 1e-12;
    // Inside a surface, each neighbour is met from two faces, so that its marks cancel.
    let mut marks = vec![0u64; positions.len()];
    let mark = |vertex: u32| {
        (u64::from(vertex) + 1)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .swap_bytes()
            .wrapping_mul(0xbf58_476d_1ce4_e5b9)
    };
    for corners in polygons.iter().filter(|corners| !corners.is_empty()) {
        let mut before = corners[corners.len() - 1];
        for &corner in corners {
            let Ok([a, b]) = marks.get_disjoint_mut([before as usize, corner as usize]) else {
                before = corner;
                continue;
            };
            (*a, *b, before) = (*a ^ mark(corner), *b ^ mark(before), corner);
        }
    }
    let border = || {
        (0..positions.len())
            .filter(|&v| marks[v] != 0 && positions[v].iter().all(|x| x.is_finite()))
    };
    let size =
        border().flat_map(|v| positions[v]).fold(f64::MIN_POSITIVE, |most, x| x.abs().max(most));
    let mut first = HashMap::default();
    let twin = |vertex: usize| {
        let place = positions[vertex].map(|x| (x / size / NOISE).round() as i64);
        [vertex as u32, *first.entry(place).or_insert(vertex as u32)]
    };
    border().map(twin).filter(|[vertex, twin]| vertex != twin).collect()
}

/// A mesh of the highest dimension in a file, with the rest of that file and its nodes' ids.
pub fn annexed_mesh_input(
    kind: &str,
    (elements, shapes): (Lists, Vec<Shape>),
    annex: Annex,
    (positions, node_ids): (Vec<[f64; 3]>, Ids),
    weights: Vec<f64>,
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let (mesh, lower) = (Mesh::new(positions.len(), elements, shapes)?, annex.lower.marks.len());
    let ids = [Ids::from_numbers(annex.marks.iter().map(|mark| mark.tag).collect()), node_ids];
    let mut input = mesh_input(kind, mesh, Some(positions), weights, ids, options);
    if let Content::Mesh(elements) = &mut input.content {
        *elements.annex = Annex { node_ids: elements.annex.node_ids.take(), ..annex };
    }
    let note = || format!("left out {} of lower dimension", counted(lower, "element"));
    input.notes.extend((lower > 0).then(note));
    Ok(input)
}

/// A finite-element mesh, with the ids of its elements and of its nodes.
pub fn mesh_input(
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
    let annex = Box::new(Annex { node_ids: Some(node_ids.clone()), ..Annex::default() });
    let elements = Elements {
        mesh,
        nodes,
        graph,
        is_domain: false,
        common_nodes: options.common_nodes,
        weights,
        annex,
    };
    let mut input = Input::new(
        description,
        Content::Mesh(elements),
        if graph == MeshGraph::Nodes { node_ids } else { element_ids },
    );
    input.notes.extend(ignored.then(|| "ignored the weights of the elements".into()));
    input
}
