//! The input as a shape in the plane or in space, which the plot and the report both draw.

use cheeger::NONE;
use cheeger::construct::Shape;
use cheeger::layout::Method;
use cheeger_io::{Dataset, MeshGraph};
use rayon::prelude::*;

use crate::Subject;
use crate::axes::span;

pub type Position = [f64; 3];

/// A triangle of a surface or a mesh.
#[derive(Clone, Copy)]
pub struct Face {
    /// Places in [`Scene::positions`].
    pub corners: [u32; 3],
    /// The element that it belongs to, or [`NONE`] if its corners are vertices.
    pub element: u32,
}

impl Face {
    /// The vertex that colours each corner.
    pub fn owners(&self) -> [u32; 3] {
        if self.element == NONE { self.corners } else { [self.element; 3] }
    }
}

pub struct Scene {
    /// Where each vertex lies, and after those the nodes of a mesh whose elements are the vertices.
    pub positions: Vec<Position>,
    /// The least and the greatest of each coordinate.
    pub bounds: [[f64; 2]; 3],
    /// Of a volume, only the faces on the outside of the whole or of a part.
    pub faces: Vec<Face>,
    /// Whether some vertices lie inside a volume and on none of the faces.
    pub has_core: bool,
    /// Whether only half of a volume has faces.
    pub is_cut_open: bool,
    /// The names of the axes, if the coordinates are the input's own.
    pub axes: Option<[String; 3]>,
    pub spatial: bool,
    /// The median length of an edge, if nearly all are short, as those of a mesh are.
    pub grain: Option<f64>,
    /// Where the positions come from.
    pub caption: &'static str,
}

/// Where the input itself puts the vertices. Without that, a picture needs a layout.
pub fn own_positions(dataset: &Dataset) -> Option<Vec<Position>> {
    let own: Option<Vec<_>> =
        (0..dataset.graph.vertex_count()).map(|vertex| dataset.position(vertex)).collect();
    // Some network formats give every vertex the same place where none was set.
    let are_data = dataset.geometry.image.is_some() || dataset.points.is_some();
    own.filter(|own| are_data || own.iter().any(|position| *position != own[0]))
}

impl Scene {
    pub fn new(subject: &Subject) -> Self {
        let (dataset, layout) = (subject.dataset, subject.evidence.layout);
        let (mut positions, mut faces, mut has_core) = (Vec::new(), Vec::new(), false);
        match layout {
            Some(layout) => {
                positions.extend(layout.positions.iter().map(|place| place.map(f64::from)))
            }
            None => {
                let n = dataset.graph.vertex_count();
                positions = own_positions(dataset).unwrap_or_else(|| vec![[0.0; 3]; n]);
                (faces, has_core) = self::faces(subject, &mut positions, &|_| true);
            }
        }
        let mut bounds =
            [0, 1, 2].map(|axis| span(positions.iter().map(|position| position[axis])));
        let [x, y, z] = bounds.map(|[low, high]| high - low);
        let (spatial, of_points) = (z > 1e-9 * x.max(y), dataset.points.is_some());
        // Columns in different units would be a sliver on one scale.
        let is_rescaled = spatial && of_points && x.max(y).max(z) > 12.0 * x.min(y).min(z);
        for (axis, ends) in bounds.iter_mut().enumerate().filter(|_| is_rescaled) {
            let [low, high] = *ends;
            let share = |at: f64| (at - low) / (high - low).max(f64::MIN_POSITIVE);
            positions.iter_mut().for_each(|position| position[axis] = share(position[axis]));
            *ends = ends.map(share);
        }
        let axes = match (&dataset.geometry.image, &dataset.points) {
            (Some(_), _) => ["column", "row", ""].map(String::from),
            (_, Some(points)) => [0, 1, 2].map(|axis| {
                if axis < points.dimension() { subject.column_name(axis) } else { String::new() }
            }),
            _ => ["x", "y", "z"].map(String::from),
        };
        let caption = match layout.map(|layout| layout.method) {
            None if dataset.geometry.image.is_some() => {
                "The image in grey, under the colours of the result."
            }
            None if is_rescaled => "The input's own coordinates, each on its own scale.",
            None => "The input's own coordinates.",
            Some(Method::Flattened) => {
                "The mesh is unfolded into a disc, with its longest boundary as the rim. Shapes are distorted."
            }
            Some(Method::Distances) if spatial => {
                "A layout in space, from the edges alone. Directions mean nothing."
            }
            Some(Method::Distances) => "A layout from the edges alone. Directions mean nothing.",
            Some(Method::Neighbors) if of_points => {
                "An embedding that keeps neighbours close. Directions and long distances mean nothing."
            }
            Some(Method::Neighbors) => {
                "A layout from the edges alone, which keeps neighbours close. Directions and long distances mean nothing."
            }
        };
        let grain = if of_points { None } else { grain(dataset, &positions, x.max(y).max(z)) };
        let axes = layout.is_none().then_some(axes);
        let mut scene = Self {
            positions,
            bounds,
            faces,
            has_core,
            is_cut_open: false,
            axes,
            spatial,
            grain,
            caption,
        };
        let mut outside = scene.faces.iter().flat_map(|face| face.corners);
        if has_core
            && subject.labels().is_none()
            && outside.all(|v| subject.real(v as usize) == 0.0)
        {
            scene.cut_open(subject);
        }
        scene
    }

    /// Takes away the half of a volume that faces the viewer.
    fn cut_open(&mut self, subject: &Subject) {
        let [_, _, near] = crate::map::oblique_basis(self, false);
        let axis = (0..3).max_by(|&a, &b| near[a].total_cmp(&near[b])).unwrap_or(0);
        let [low, high] = self.bounds[axis];
        let is_behind = |middle: Position| middle[axis] <= low / 2.0 + high / 2.0;
        self.faces = faces(subject, &mut self.positions, &is_behind).0;
        self.is_cut_open = true;
        self.caption =
            "The volume is cut open and half is left out, since every mode is 0 on its outside.";
    }

    /// Whether an edge runs across a whole mesh, as one between periodic sides does.
    pub fn wraps(&self, u: usize, v: usize) -> bool {
        let crosses = |axis: usize| {
            let (length, [low, high]) =
                ((self.positions[u][axis] - self.positions[v][axis]).abs(), self.bounds[axis]);
            length > 0.85 * (high - low) && self.grain.is_some_and(|grain| length > 5.0 * grain)
        };
        self.axes.is_some() && (0..3).any(crosses)
    }
}

fn grain(dataset: &Dataset, positions: &[Position], size: f64) -> Option<f64> {
    let (graph, n) = (&dataset.graph, dataset.graph.vertex_count());
    let length = |u: usize, v: usize| {
        (0..3).map(|axis| (positions[u][axis] - positions[v][axis]).powi(2)).sum::<f64>().sqrt()
    };
    let around = |u| graph.neighbors(u).iter().map(move |&v| length(u, v as usize));
    let mut lengths: Vec<f64> = (0..n).step_by(n.div_ceil(5_000) | 1).flat_map(around).collect();
    lengths.sort_unstable_by(f64::total_cmp);
    (*lengths.get(lengths.len() * 39 / 40)? < 0.08 * size).then(|| lengths[lengths.len() / 2])
}

/// The faces of a shape, by Gmsh's order of corners.
fn faces_of(shape: Shape) -> &'static [&'static [usize]] {
    match shape {
        Shape::Point | Shape::Line => &[],
        Shape::Triangle => &[&[0, 1, 2]],
        Shape::Quadrangle => &[&[0, 1, 2, 3]],
        Shape::Tetrahedron => &[&[0, 1, 2], &[0, 1, 3], &[0, 2, 3], &[1, 2, 3]],
        Shape::Pyramid => &[&[0, 1, 2, 3], &[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4]],
        Shape::Prism => &[&[0, 1, 2], &[3, 4, 5], &[0, 1, 4, 3], &[1, 2, 5, 4], &[2, 0, 3, 5]],
        Shape::Hexahedron => &[
            &[0, 1, 2, 3],
            &[4, 5, 6, 7],
            &[0, 1, 5, 4],
            &[1, 2, 6, 5],
            &[2, 3, 7, 6],
            &[3, 0, 4, 7],
        ],
    }
}

/// The input's triangles, and whether vertices may lie behind them all. Nodes that are no vertices
/// are added to the positions. An element counts if `keeps` accepts its middle.
fn faces(
    subject: &Subject,
    positions: &mut Vec<Position>,
    keeps: &dyn Fn(Position) -> bool,
) -> (Vec<Face>, bool) {
    let (dataset, n) = (subject.dataset, positions.len() as u32);
    let vertices: Vec<u32> = (0..n).collect();
    let vertex_of = dataset.by_row(&vertices, 1, NONE);
    let of_rows = |rows: [u32; 3]| {
        let corners = rows.map(|row| vertex_of[row as usize]);
        (!corners.contains(&NONE)).then_some(Face { corners, element: NONE })
    };
    let Some((elements, nodes)) =
        dataset.geometry.elements.as_ref().and_then(|all| Some((all, all.nodes.as_ref()?)))
    else {
        return (dataset.geometry.triangles.iter().copied().filter_map(of_rows).collect(), false);
    };
    let (mesh, of_nodes) = (&elements.mesh, elements.graph == MeshGraph::Nodes);
    if !of_nodes {
        positions.extend(nodes);
    }
    // The three least nodes of a face name it. Its two sides cancel if they are in one part.
    let mut sides = Vec::new();
    for (element, &shape) in mesh.shapes().iter().enumerate() {
        let corners = mesh.corners(element);
        let sum = |axis: usize| corners.iter().map(|&node| nodes[node as usize][axis]).sum::<f64>();
        let part = match of_nodes {
            _ if !keeps([0, 1, 2].map(|axis| sum(axis) / corners.len() as f64)) => continue,
            true => 0,
            false if vertex_of[element] == NONE => continue,
            false => subject.finest_label(vertex_of[element] as usize),
        };
        for (index, face) in faces_of(shape).iter().enumerate() {
            let mut name = [NONE; 4];
            face.iter()
                .zip(&mut name)
                .for_each(|(&corner, node)| *node = mesh.corners(element)[corner]);
            name.sort_unstable();
            sides.push(([name[0], name[1], name[2], part], element as u32, index as u32));
        }
    }
    let is_volume = mesh.shapes().iter().any(|shape| shape.dimension() == 3);
    if is_volume {
        sides.par_sort_unstable();
        sides = sides
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|run| run.len() == 1)
            .map(|run| run[0])
            .collect();
    }
    let triangles = sides.into_iter().flat_map(|(_, element, index)| {
        let (element, face) =
            (element as usize, faces_of(mesh.shapes()[element as usize])[index as usize]);
        face[1..].windows(2).map(move |pair| {
            (element, [face[0], pair[0], pair[1]].map(|at| mesh.corners(element)[at]))
        })
    });
    let face = |(element, nodes): (usize, [u32; 3])| match of_nodes {
        true => of_rows(nodes),
        false => Some(Face { corners: nodes.map(|node| n + node), element: vertex_of[element] }),
    };
    (triangles.filter_map(face).collect(), is_volume && of_nodes)
}
