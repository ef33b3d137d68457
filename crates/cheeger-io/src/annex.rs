//! What a mesh file holds besides the elements that make the graph, kept to be written again.

use cheeger::construct::{Lists, Shape};
use foldhash::HashMap;

use crate::Ids;

/// What the file says of an element besides its nodes.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    pub tag: u64,
    /// Its place in [`Entities`].
    pub entity: u32,
    /// Its VTK type if the nodes past its corners are in VTK's order. Otherwise 0, for Gmsh's.
    pub vtk_type: u8,
}

/// Elements with their marks.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    pub nodes: Lists,
    pub shapes: Vec<Shape>,
    pub marks: Vec<Mark>,
}

impl Cells {
    pub fn push(&mut self, nodes: impl IntoIterator<Item = u32>, shape: Shape, mark: Mark) {
        nodes.into_iter().for_each(|node| self.nodes.add(node));
        self.nodes.close();
        self.shapes.push(shape);
        self.marks.push(mark);
    }
}

/// A curve, surface or volume of the model, with the physical groups that it is in.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Entity {
    pub dimension: usize,
    pub tag: i64,
    pub groups: Vec<i64>,
}

/// Distinct entities, in the order in which they were met.
#[derive(Clone, Debug, Default)]
pub struct Entities {
    pub all: Vec<Entity>,
    places: HashMap<Entity, u32>,
}

impl Entities {
    pub fn place(&mut self, entity: Entity) -> u32 {
        *self.places.entry(entity).or_insert_with_key(|entity| {
            self.all.push(entity.clone());
            self.all.len() as u32 - 1
        })
    }
}

/// The rest of a mesh.
#[derive(Clone, Debug, Default)]
pub struct Annex {
    /// One for each element of the graph, or none.
    pub marks: Vec<Mark>,
    /// The elements of lower dimensions, such as those on the boundary.
    pub lower: Cells,
    pub entities: Entities,
    /// The lines of Gmsh's `$PhysicalNames`.
    pub names: Vec<Vec<u8>>,
    pub node_ids: Option<Ids>,
}

impl Annex {
    /// Takes cells by their dimension, and gives back the nodes and shapes of the highest.
    pub fn keep(&mut self, by_dimension: [Cells; 4]) -> (Lists, Vec<Shape>) {
        let mut present = by_dimension.into_iter().filter(|cells| !cells.shapes.is_empty());
        let top = present.next_back().unwrap_or_default();
        for cells in present {
            self.lower.nodes.append(&cells.nodes);
            self.lower.shapes.extend(cells.shapes);
            self.lower.marks.extend(cells.marks);
        }
        self.marks = top.marks;
        (top.nodes, top.shapes)
    }
}

/// The shape and the number of nodes of a type of element in Gmsh.
pub fn gmsh_type(code: u64) -> Option<(Shape, usize)> {
    use Shape::*;
    // The complete elements of each shape, by their order from 1.
    const ORDERS: [(Shape, &[u64]); 7] = [
        (Line, &[1, 8, 26, 27, 28, 62, 63, 64, 65, 66]),
        (Triangle, &[2, 9, 21, 23, 25, 42, 43, 44, 45, 46]),
        (Quadrangle, &[3, 10, 36, 37, 38, 47, 48, 49, 50, 51]),
        (Tetrahedron, &[4, 11, 29, 30, 31, 71, 72, 73, 74, 75]),
        (Hexahedron, &[5, 12, 92, 93, 94, 95, 96, 97, 98]),
        (Prism, &[6, 13, 90, 91, 106, 107]),
        (Pyramid, &[7, 14, 118, 119]),
    ];
    let complete = |&(shape, codes): &(Shape, &[u64])| {
        let along = codes.iter().position(|&known| known == code)? + 2;
        let triangle = along * (along + 1) / 2;
        let nodes = match shape {
            Triangle => triangle,
            Tetrahedron => triangle * (along + 2) / 3,
            Prism => triangle * along,
            Pyramid => triangle * (2 * along + 1) / 3,
            _ => along.pow(shape.dimension() as u32),
        };
        Some((shape, nodes))
    };
    Some(match code {
        15 => (Point, 1),
        16 => (Quadrangle, 8),
        17 => (Hexahedron, 20),
        18 => (Prism, 15),
        19 => (Pyramid, 13),
        20 => (Triangle, 9),
        22 => (Triangle, 12),
        24 => (Triangle, 15),
        _ => return ORDERS.iter().find_map(complete),
    })
}

/// A type of cell in VTK.
pub struct VtkType {
    pub code: u8,
    pub shape: Shape,
    /// For each of its nodes, that node's place in Gmsh's order.
    pub order: &'static [usize],
}

/// The cells of order one and two.
pub const VTK_TYPES: &[VtkType] = {
    use Shape::*;
    const fn cell(code: u8, shape: Shape, order: &'static [usize], nodes: usize) -> VtkType {
        VtkType { code, shape, order: order.split_at(nodes).0 }
    }
    const SAME: &[usize] = &[0, 1, 2, 3, 4, 5, 6, 7, 8];
    const TETRAHEDRON: &[usize] = &[0, 1, 2, 3, 4, 5, 6, 7, 9, 8];
    const PYRAMID: &[usize] = &[0, 1, 2, 3, 4, 5, 8, 10, 6, 7, 9, 11, 12];
    const PRISM: &[usize] = &[0, 1, 2, 3, 4, 5, 6, 9, 7, 12, 14, 13, 8, 10, 11, 15, 17, 16];
    const HEXAHEDRON: &[usize] = &[
        0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 13, 9, 16, 18, 19, 17, 10, 12, 14, 15, 22, 23, 21, 24, 20,
        25, 26,
    ];
    &[
        cell(10, Tetrahedron, SAME, 4),
        cell(5, Triangle, SAME, 3),
        cell(12, Hexahedron, SAME, 8),
        cell(9, Quadrangle, SAME, 4),
        cell(1, Point, SAME, 1),
        cell(3, Line, SAME, 2),
        cell(13, Prism, SAME, 6),
        cell(14, Pyramid, SAME, 5),
        cell(21, Line, SAME, 3),
        cell(22, Triangle, SAME, 6),
        cell(23, Quadrangle, SAME, 8),
        cell(28, Quadrangle, SAME, 9),
        cell(24, Tetrahedron, TETRAHEDRON, 10),
        cell(25, Hexahedron, HEXAHEDRON, 20),
        cell(29, Hexahedron, HEXAHEDRON, 27),
        cell(26, Prism, PRISM, 15),
        cell(32, Prism, PRISM, 18),
        cell(27, Pyramid, PYRAMID, 13),
        // Pixels and voxels come last, so that they are read but never written.
        cell(8, Quadrangle, &[0, 1, 3, 2], 4),
        cell(11, Hexahedron, &[0, 1, 3, 2, 4, 5, 7, 6], 8),
    ]
};

/// VTK's Lagrange lines and triangles of any order, whose nodes are in Gmsh's order.
pub const LAGRANGE_LINE: u8 = 68;
pub const LAGRANGE_TRIANGLE: u8 = 69;
