//! VTK unstructured grids, whole or with a file for each part.

use std::io::Write;
use std::path::Path;

use cheeger::NONE;
use cheeger::construct::{Lists, Shape};
use quick_xml::escape::escape;

use super::fields::Line;
use super::network::XML;
use super::sink::{write_rows, write_whole};
use super::split::{Cell, Split, flattened_note};
use super::values::ByRow;
use crate::annex::{LAGRANGE_LINE, LAGRANGE_TRIANGLE, VTK_TYPES};
use crate::{Dataset, Error, Ids, Result};

type Value<'a> = Box<dyn Fn(usize, &mut Vec<u8>) + Sync + 'a>;

/// A value for each cell or point.
pub struct Array<'a> {
    on_cells: bool,
    kind: &'static str,
    name: &'a str,
    value: Value<'a>,
}

impl<'a> Array<'a> {
    fn integers(on_cells: bool, name: &'a str, value: impl Fn(usize) -> i64 + Sync + 'a) -> Self {
        let value = Box::new(move |at, line: &mut Vec<u8>| _ = line.integer(value(at)));
        Self { on_cells, kind: "Int64", name, value }
    }

    fn ids(on_cells: bool, name: &'a str, value: Value<'a>) -> Self {
        Self { on_cells, kind: "UInt64", name, value }
    }

    /// The real columns of a result, which cells past its rows lack.
    fn reals(on_cells: bool, rows: &'a ByRow) -> impl Iterator<Item = Self> {
        let columns = &rows.values.columns;
        columns.iter().enumerate().map(move |(column, name)| {
            let real = move |row| rows.reals.get(row * columns.len() + column).copied();
            let value: Value = Box::new(move |row, line| _ = line.real(real(row).unwrap_or(0.0)));
            Self { on_cells, kind: "Float64", name, value }
        })
    }

    /// A result on the points, with their ids if those are integers.
    pub fn of_points(ids: &'a Ids, rows: &'a ByRow) -> Vec<Self> {
        let number = rows.values.label_numbers();
        let labels = rows.labels.as_ref().map(|labels| {
            Self::integers(false, &rows.values.title, move |row| number(labels[row]))
        });
        let id: Value = Box::new(|row, line| line.extend(ids.bytes(row, &mut itoa::Buffer::new())));
        let ids = (!matches!(ids, Ids::Texts(_))).then(|| Self::ids(false, "id", id));
        labels.into_iter().chain(Self::reals(false, rows)).chain(ids).collect()
    }

    /// A result on a mesh, with the ids and physical groups of its cells and its nodes' owners.
    fn of_mesh(split: &'a Split, rows: &'a ByRow) -> Vec<Self> {
        let labels = |on_cells, name, labels: &'a [u32]| {
            let number = rows.values.label_numbers();
            Self::integers(on_cells, name, move |at| number(labels[at]))
        };
        let mut arrays = Vec::new();
        if rows.labels.is_some() {
            let [cells, nodes] = if split.on_cells {
                [&rows.values.title, "owner"]
            } else {
                ["piece", &rows.values.title]
            };
            arrays.extend([labels(true, cells, &split.parts), labels(false, nodes, &split.owners)]);
        }
        arrays.extend(Self::reals(split.on_cells, rows));
        let tag: Value = Box::new(|cell, line| _ = line.integer(split.cell(cell).mark.tag));
        let node: Value = Box::new(|node, line| {
            line.extend(split.node_ids.bytes(node, &mut itoa::Buffer::new()))
        });
        arrays.extend([Self::ids(true, "id", tag), Self::ids(false, "id", node)]);
        let entities = &split.annex.entities.all;
        if entities.iter().any(|entity| !entity.groups.is_empty()) {
            let groups = |cell| &entities[split.cell(cell).mark.entity as usize].groups;
            arrays.push(Self::integers(true, "gmsh:physical", move |cell| {
                *groups(cell).first().unwrap_or(&0)
            }));
        }
        arrays
    }
}

/// Cells as VTK has them.
#[derive(Default)]
pub struct Grid {
    nodes: Lists,
    types: Vec<u8>,
    /// The number that lost the nodes past their corners.
    flattened: usize,
    /// Whether a cell has the order of VTK 9.7, which the file must state. It does so only then,
    /// since meshio reads no later version than the first.
    is_recent: bool,
}

impl Grid {
    /// Adds a cell whose nodes are in Gmsh's order, unless it has a `vtk_type`.
    pub fn push(&mut self, nodes: &[u32], shape: Shape, vtk_type: u8) {
        let known =
            |count| VTK_TYPES.iter().find(|kind| kind.shape == shape && kind.order.len() == count);
        let (code, order) = match (vtk_type, known(nodes.len()), shape, nodes.len()) {
            (1.., ..) => (vtk_type, None),
            (_, Some(kind), ..) => (kind.code, Some(kind.order)),
            (_, _, Shape::Line, _) => (LAGRANGE_LINE, None),
            (_, _, Shape::Triangle, 10 | 15 | 21 | 28 | 36 | 45 | 55 | 66) => {
                (LAGRANGE_TRIANGLE, None)
            }
            _ => {
                // VTK's quadratic pyramid has no node in the middle of its base.
                let is_quadratic = (shape, nodes.len()) == (Shape::Pyramid, 14);
                self.flattened += usize::from(!is_quadratic);
                return self.push(
                    &nodes[..if is_quadratic { 13 } else { shape.corners() }],
                    shape,
                    0,
                );
            }
        };
        (0..nodes.len()).for_each(|at| self.nodes.add(nodes[order.map_or(at, |order| order[at])]));
        self.nodes.close();
        self.types.push(code);
        self.is_recent |= shape == Shape::Prism || code == 72;
    }

    fn of_cells(split: &Split, cells: &[u32]) -> Self {
        let mut grid = Self::default();
        for Cell { nodes, shape, mark } in cells.iter().map(|&cell| split.cell(cell as usize)) {
            grid.push(nodes, shape, mark.vtk_type);
        }
        grid
    }

    /// `chosen` holds the points and the cells that the grid has, unless it has them all.
    pub fn write(
        &self,
        out: &mut dyn Write,
        points: &[[f64; 3]],
        arrays: &[Array],
        chosen: Option<[&[u32]; 2]>,
    ) -> Result<()> {
        let array = |out: &mut dyn Write,
                     kind: &str,
                     more: &str,
                     count,
                     value: &(dyn Fn(usize, &mut Vec<u8>) + Sync)| {
            writeln!(out, "<DataArray type=\"{kind}\" {more} format=\"ascii\">")?;
            write_rows(out, count, |at, line| {
                value(at, line);
                line.text("\n");
            })?;
            Ok::<_, Error>(writeln!(out, "</DataArray>")?)
        };
        let counts = [chosen.map_or(points.len(), |chosen| chosen[0].len()), self.types.len()];
        let source = |kind: usize, at: usize| chosen.map_or(at, |chosen| chosen[kind][at] as usize);
        let version = if self.is_recent { "2.3" } else { "0.1" };
        writeln!(
            out,
            "{XML}\n<VTKFile type=\"UnstructuredGrid\" version=\"{version}\" byte_order=\"LittleEndian\">\n\
             <UnstructuredGrid>\n<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">",
            counts[0], counts[1]
        )?;
        for (kind, data) in ["PointData", "CellData"].into_iter().enumerate() {
            writeln!(out, "<{data}>")?;
            for own in arrays.iter().filter(|own| usize::from(own.on_cells) == kind) {
                let name = format!("Name=\"{}\"", escape(own.name));
                array(out, own.kind, &name, counts[kind], &|at, line| {
                    (own.value)(source(kind, at), line)
                })?;
            }
            writeln!(out, "</{data}>")?;
        }
        writeln!(out, "<Points>")?;
        array(out, "Float64", "NumberOfComponents=\"3\"", counts[0], &|at, line| {
            let [x, y, z] = points[source(0, at)];
            line.real(x).text(" ").real(y).text(" ").real(z);
        })?;
        writeln!(out, "</Points>\n<Cells>")?;
        array(out, "Int64", "Name=\"connectivity\"", counts[1], &|cell, line| {
            self.nodes.get(cell).iter().for_each(|&node| _ = line.integer(node).text(" "));
        })?;
        let ends = self
            .nodes
            .iter()
            .scan(0, |end, nodes| Some(*end + nodes.len()).inspect(|&next| *end = next));
        let ends: Vec<_> = ends.collect();
        array(out, "Int64", "Name=\"offsets\"", counts[1], &|cell, line| {
            _ = line.integer(ends[cell])
        })?;
        array(out, "UInt8", "Name=\"types\"", counts[1], &|cell, line| {
            _ = line.integer(self.types[cell])
        })?;
        Ok(writeln!(out, "</Cells>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>")?)
    }
}

/// Writes one cell for each element of the graph, and gives any note on that.
pub fn write_elements(out: &mut dyn Write, split: &Split, rows: &ByRow) -> Result<Option<String>> {
    let grid = Grid::of_cells(split, &Vec::from_iter(0..split.annex.marks.len() as u32));
    grid.write(out, split.positions, &Array::of_mesh(split, rows), None)?;
    Ok(flattened_note(grid.flattened))
}

/// Writes a grid for each part into a folder beside `path`, and then their index.
pub fn write_pvtu(path: &Path, dataset: &Dataset, rows: &ByRow) -> Result<Option<String>> {
    let (split, folder) = (Split::new(dataset, rows)?, path.with_extension("pieces"));
    let input = Path::new(&dataset.name).canonicalize();
    if input.is_ok_and(|input| folder.canonicalize().is_ok_and(|folder| input.starts_with(folder)))
    {
        return Err(Error::usage("the pieces would replace the input; name another file")
            .in_file(path.display()));
    }
    std::fs::create_dir_all(&folder)
        .map_err(|error| Error::from(error).in_file(folder.display()))?;
    // Cells in no part make a last piece.
    let mut pieces =
        vec![Vec::new(); split.part_count() + usize::from(split.parts.contains(&NONE))];
    let last = pieces.len() - 1;
    (0..).zip(&split.parts).for_each(|(cell, &part)| pieces[last.min(part as usize)].push(cell));
    let (arrays, mut flattened) = (Array::of_mesh(&split, rows), 0);
    let mut places = vec![0; split.positions.len()];
    for (part, cells) in pieces.iter().enumerate() {
        let mut grid = Grid::of_cells(&split, cells);
        let mut points = grid.nodes.items().to_vec();
        points.sort_unstable();
        points.dedup();
        (0..).zip(&points).for_each(|(place, &node)| places[node as usize] = place);
        grid.nodes.items_mut().iter_mut().for_each(|node| *node = places[*node as usize]);
        flattened += grid.flattened;
        write_whole(&folder.join(format!("{part}.vtu")), |out| {
            grid.write(out, split.positions, &arrays, Some([&points, cells]))
        })?;
    }
    write_whole(path, |out| {
        writeln!(
            out,
            "{XML}\n<VTKFile type=\"PUnstructuredGrid\" version=\"0.1\" byte_order=\"LittleEndian\">\n<PUnstructuredGrid GhostLevel=\"0\">"
        )?;
        for (on_cells, data) in [(false, "PPointData"), (true, "PCellData")] {
            writeln!(out, "<{data}>")?;
            for own in arrays.iter().filter(|own| own.on_cells == on_cells) {
                writeln!(out, "<PDataArray type=\"{}\" Name=\"{}\"/>", own.kind, escape(own.name))?;
            }
            writeln!(out, "</{data}>")?;
        }
        writeln!(
            out,
            "<PPoints>\n<PDataArray type=\"Float64\" NumberOfComponents=\"3\"/>\n</PPoints>"
        )?;
        let name = escape(folder.file_name().unwrap_or_default().to_string_lossy());
        (0..pieces.len())
            .try_for_each(|part| writeln!(out, "<Piece Source=\"{name}/{part}.vtu\"/>"))?;
        Ok(writeln!(out, "</PUnstructuredGrid>\n</VTKFile>")?)
    })?;
    Ok(flattened_note(flattened))
}
