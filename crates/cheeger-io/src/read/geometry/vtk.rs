//! The cells of VTK's unstructured grids, and its legacy format, as text or in binary.

use cheeger::construct::{Lists, Shape};

use super::inputs::{annexed_mesh_input, surface_input};
use crate::annex::{Annex, Cells, Entity, LAGRANGE_LINE, LAGRANGE_TRIANGLE, Mark, VTK_TYPES};
use crate::error::{refuse, shown};
use crate::read::scan::Cursor;
use crate::{Error, Ids, Input, ReadOptions, Result};

/// The arrays of a grid. Whole numbers are exact as reals, at any size that fits in memory.
#[derive(Default)]
pub struct Grid {
    pub points: Vec<f64>,
    pub connectivity: Vec<f64>,
    /// Where each cell ends in `connectivity`.
    pub ends: Vec<f64>,
    pub types: Vec<f64>,
    groups: Vec<f64>,
    weights: Vec<f64>,
}

/// How the numbers of an array are stored: `i`, `u` or `f`, and the bytes of each.
#[derive(Clone, Copy)]
pub struct Scalar(pub char, pub usize);

impl Scalar {
    /// By its name in either format.
    pub fn named(name: &str) -> Result<Self> {
        Ok(match name.to_ascii_lowercase().trim_start_matches("vtktype") {
            "float32" | "float" => Self('f', 4),
            "float64" | "double" => Self('f', 8),
            "int8" | "char" | "signed_char" => Self('i', 1),
            "uint8" | "unsigned_char" => Self('u', 1),
            "int16" | "short" => Self('i', 2),
            "uint16" | "unsigned_short" => Self('u', 2),
            "int32" | "int" | "vtkidtype" => Self('i', 4),
            "uint32" | "unsigned_int" => Self('u', 4),
            "int64" | "long" => Self('i', 8),
            "uint64" | "unsigned_long" => Self('u', 8),
            _ => refuse!(
                "an array has the type {}, which is not read; save the grid without it",
                shown(name.as_bytes())
            ),
        })
    }

    pub fn decode(self, bytes: &[u8], big_endian: bool) -> Vec<f64> {
        let (Self(kind, size), push) = (self, |bits: u64, &byte: &u8| bits << 8 | u64::from(byte));
        let number = |own: &[u8]| {
            let bits =
                if big_endian { own.iter().fold(0, push) } else { own.iter().rfold(0, push) };
            match (kind, size) {
                ('f', 4) => f32::from_bits(bits as u32).into(),
                ('f', _) => f64::from_bits(bits),
                ('i', _) => ((bits << (64 - 8 * size)) as i64 >> (64 - 8 * size)) as f64,
                _ => bits as f64,
            }
        };
        bytes.chunks_exact(size).map(number).collect()
    }
}

pub fn damaged(problem: &str) -> Error {
    Error::refused(format!("{problem}; copy or export the file again"))
}

impl Grid {
    /// The place for the cell data of this name, if they are used.
    pub fn cell_data(&mut self, name: &str) -> Option<&mut Vec<f64>> {
        match name {
            "gmsh:physical" | "CellEntityIds" => Some(&mut self.groups),
            "cheeger:weights" => Some(&mut self.weights),
            _ => None,
        }
    }

    fn positions(&self) -> Result<Vec<[f64; 3]>> {
        if let Some(at) = self.points.iter().position(|x| !x.is_finite()) {
            refuse!("point {} has the coordinate {}; make it finite", at / 3, self.points[at]);
        }
        Ok(self.points.as_chunks().0.to_vec())
    }

    fn lists(&self) -> Result<Lists> {
        let (mut lists, mut start, count) = (Lists::default(), 0, self.points.len() / 3);
        for (cell, &end) in self.ends.iter().enumerate() {
            let nodes = self.connectivity.get(start..end as usize);
            for &node in nodes.ok_or_else(|| damaged("the offsets do not fit the cells"))? {
                if f64::from(node as u32) != node || node as usize >= count {
                    refuse!(
                        "cell {cell} uses the point {node}, but there are {count} from 0; correct the index"
                    );
                }
                lists.add(node as u32);
            }
            lists.close();
            start = end as usize;
        }
        Ok(lists)
    }

    /// A mesh, or points if no cell joins any.
    pub fn into_input(self, options: &ReadOptions) -> Result<Input<'static>> {
        let (positions, lists) = (self.positions()?, self.lists()?);
        if self.types.len() != lists.count() {
            return Err(damaged("there is not one type for each cell"));
        }
        if self.types.iter().all(|&code| code <= 2.0) || options.role == Some(crate::Role::Points) {
            return surface_input(positions, &Lists::default(), 0, options);
        }
        let (mut annex, mut cells) = (Annex::default(), <[Cells; 4]>::default());
        let (mut last, mut nodes) = (None, Vec::new());
        for (cell, given) in lists.iter().enumerate().filter(|(cell, _)| self.types[*cell] != 0.0) {
            let Some((shape, vtk_type)) = arrange(self.types[cell] as u8, given, &mut nodes) else {
                refuse!(
                    "cell {cell} has the type {} and {} points, which is not read; split it into triangles or tetrahedra",
                    self.types[cell],
                    given.len()
                );
            };
            if shape == Shape::Prism && vtk_type == 0 {
                turn_upright(&mut nodes, &positions);
            }
            let key = (shape.dimension(), self.groups.get(cell).map_or(0, |&group| group as i64));
            let (_, entity) =
                *last.insert(last.filter(|(known, _)| *known == key).unwrap_or_else(|| {
                    let groups = (key.1 > 0).then_some(key.1).into_iter().collect();
                    (key, annex.entities.place(Entity { dimension: key.0, tag: key.1, groups }))
                }));
            cells[key.0].push(nodes.drain(..), shape, Mark { tag: cell as u64, entity, vtk_type });
        }
        let (top, width) = (annex.keep(cells), self.weights.len() / lists.count());
        let own = |mark: &Mark| &self.weights[mark.tag as usize * width..][..width];
        let weights = annex.marks.iter().flat_map(own).copied().collect();
        let node_ids = Ids::from_zero(positions.len());
        annexed_mesh_input("VTK", top, annex, (positions, node_ids), weights, options)
    }
}

/// Puts a cell's nodes in Gmsh's order and gives its shape, with its type if they keep VTK's.
fn arrange(code: u8, given: &[u32], nodes: &mut Vec<u32>) -> Option<(Shape, u8)> {
    use Shape::*;
    nodes.extend(given);
    // A Lagrange tetrahedron of order two is the quadratic one.
    let code = if (code, given.len()) == (71, 10) { 24 } else { code };
    let (shape, own) = match (code, given.len()) {
        (4, 2) | (35, 4) | (LAGRANGE_LINE, ..=11) => (Line, 0),
        (7, 3) | (LAGRANGE_TRIANGLE, 3 | 6 | 10 | 15 | 21 | 28) => (Triangle, 0),
        (7, 4) | (70, 4 | 9) => (Quadrangle, 0),
        (71, 4) => (Tetrahedron, 0),
        (72, 8) => (Hexahedron, 0),
        (LAGRANGE_LINE | 75, _) => (Line, code),
        (34 | LAGRANGE_TRIANGLE | 76, _) => (Triangle, code),
        (30 | 70 | 77, _) => (Quadrangle, code),
        (71 | 78, _) => (Tetrahedron, code),
        (33 | 72 | 79, _) => (Hexahedron, code),
        (31 | 73 | 80, _) => (Prism, code),
        (37 | 74 | 81, _) => (Pyramid, code),
        (_, count) => {
            let kind =
                VTK_TYPES.iter().find(|kind| kind.code == code && kind.order.len() == count)?;
            kind.order.iter().zip(given).for_each(|(&place, &node)| nodes[place] = node);
            (kind.shape, 0)
        }
    };
    (given.len() >= shape.corners()).then_some((shape, own))
}

/// Mirrors a prism whose volume is negative, since VTK's releases differ in their order.
fn turn_upright(nodes: &mut [u32], positions: &[[f64; 3]]) {
    let corner = |at: usize| positions[nodes[at] as usize];
    let [a, b, c] = [1, 2, 3].map(|at| [0, 1, 2].map(|axis| corner(at)[axis] - corner(0)[axis]));
    let term =
        |i: usize| a[i] * (b[(i + 1) % 3] * c[(i + 2) % 3] - b[(i + 2) % 3] * c[(i + 1) % 3]);
    if term(0) + term(1) + term(2) < 0.0 {
        let count = nodes.len();
        let pairs = [(1, 2), (4, 5), (6, 7), (10, 11), (12, 13), (15, 16)];
        pairs.into_iter().filter(|pair| pair.1 < count).for_each(|(a, b)| nodes.swap(a, b));
    }
}

struct Legacy<'a> {
    cursor: Cursor<'a>,
    binary: bool,
}

impl Legacy<'_> {
    /// The words of the next line that has any, past all metadata.
    fn words(&mut self) -> Vec<String> {
        loop {
            self.cursor.find_content(b"");
            let line = self.cursor.next_line();
            if !line.trim_ascii().eq_ignore_ascii_case(b"metadata") {
                let line = String::from_utf8_lossy(&line[..line.len().min(1024)]);
                return line.split_whitespace().map(String::from).collect();
            }
            while !self.cursor.next_line().trim_ascii().is_empty() {}
        }
    }

    fn array(&mut self, count: usize, kind: &str) -> Result<Vec<f64>> {
        let (scalar, short) = (Scalar::named(kind)?, || damaged("the file ends within an array"));
        if self.binary {
            let split = self.cursor.rest.split_at_checked(count.saturating_mul(scalar.1));
            let (own, rest) = split.ok_or_else(short)?;
            self.cursor.rest = rest;
            return Ok(scalar.decode(own, true));
        }
        let cursor = &mut self.cursor;
        let next =
            |_| if cursor.find_content(b"") { cursor.real("a number") } else { Err(short()) };
        (0..count).map(next).collect()
    }

    fn starts_with(&mut self, word: &[u8]) -> bool {
        self.cursor.rest.trim_ascii_start().starts_with(word)
    }

    /// Reads cells as offsets and connectivity, as from version 5, or each after its length.
    fn cells(&mut self, [count, size]: [usize; 2], grid: &mut Grid) -> Result<()> {
        if self.starts_with(b"OFFSETS") {
            let mut named = |count| {
                let kind = self.words().pop().unwrap_or_default();
                self.array(count, &kind)
            };
            grid.ends = named(count)?.into_iter().skip(1).collect();
            grid.connectivity = named(size)?;
            return Ok(());
        }
        let mut numbers = self.array(size, "int")?.into_iter();
        while let Some(length) = numbers.next() {
            let end = grid.connectivity.len() as f64 + length;
            grid.connectivity.extend(numbers.by_ref().take(length as usize));
            grid.ends.push(end);
        }
        Ok(())
    }
}

/// Reads an unstructured grid as a mesh, and polygonal data as a surface or points.
pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Input<'static>> {
    let mut file = Legacy { cursor: Cursor::at(bytes, 1), binary: false };
    if !file.cursor.next_line().to_ascii_lowercase().starts_with(b"# vtk") {
        refuse!(
            "the first line is not `# vtk DataFile Version`; check the format, or give `format`"
        );
    }
    file.cursor.next_line();
    file.binary = file.words().first().is_some_and(|word| word.eq_ignore_ascii_case("binary"));
    let kind = file.words().pop().unwrap_or_default().to_ascii_uppercase();
    if kind != "UNSTRUCTURED_GRID" && kind != "POLYDATA" {
        refuse!("the data set is {}; save it as an unstructured grid", shown(kind.as_bytes()));
    }
    // The rows of the data that follow, and whether those are cells.
    let (mut grid, mut rows, mut on_cells, mut fields) = (Grid::default(), 0usize, false, 0);
    loop {
        let words = file.words();
        let word = |at: usize| words.get(at).map_or("", String::as_str);
        let count =
            |at: usize| word(at).parse::<usize>().map_err(|_| damaged("a count is missing"));
        let (name, length, kind) = match &*word(0).to_ascii_uppercase() {
            "" => break,
            _ if fields > 0 => {
                fields -= 1;
                (word(0), count(1)?.saturating_mul(count(2)?), word(3))
            }
            "SCALARS" => {
                if file.starts_with(b"LOOKUP_TABLE") {
                    file.words();
                }
                (word(1), rows.saturating_mul(count(3).unwrap_or(1)), word(2))
            }
            "GLOBAL_IDS" => ("", rows, word(2)),
            "VECTORS" | "NORMALS" => ("", rows.saturating_mul(3), word(2)),
            "TENSORS" => ("", rows.saturating_mul(9), word(2)),
            section => {
                match section {
                    "POINTS" => grid.points = file.array(count(1)?.saturating_mul(3), word(2))?,
                    "CELLS" | "POLYGONS" => file.cells([count(1)?, count(2)?], &mut grid)?,
                    "VERTICES" | "LINES" => {
                        file.cells([count(1)?, count(2)?], &mut Grid::default())?
                    }
                    "TRIANGLE_STRIPS" => refuse!("strips are not read; turn them into triangles"),
                    "CELL_TYPES" => grid.types = file.array(count(1)?, "int")?,
                    "CELL_DATA" | "POINT_DATA" => {
                        (rows, on_cells) = (count(1)?, section == "CELL_DATA")
                    }
                    "FIELD" => fields = count(2)?,
                    // The geometry is complete once data begin.
                    _ if rows > 0 => break,
                    _ => return Err(damaged("a section does not end where its counts say")),
                }
                continue;
            }
        };
        if rows > 0 && Scalar::named(kind).is_err() {
            break;
        }
        let values = file.array(length, kind)?;
        if let Some(place) = grid.cell_data(name).filter(|_| on_cells) {
            *place = values;
        }
    }
    if kind == "POLYDATA" {
        return surface_input(grid.positions()?, &grid.lists()?, 0, options);
    }
    grid.into_input(options)
}
