//! Surfaces and meshes with their results, for viewers.

use std::borrow::Cow;
use std::io::Write;

use cheeger::construct::{Lists, Shape};

use super::colour;
use super::fields::Line;
use super::sink::write_rows;
use super::split::Split;
use super::values::ByRow;
use super::vtu::{Array, Grid, write_elements};
use crate::{Dataset, Error, Format, Ids, MeshGraph, Result};

/// Writes the input with its result as a VTK grid, and gives any note on it.
pub fn write_vtu(out: &mut dyn Write, dataset: &Dataset, rows: &ByRow) -> Result<Option<String>> {
    if dataset.geometry.elements.is_some() {
        return write_elements(out, &Split::new(dataset, rows)?, rows);
    }
    Scene::new(dataset, Format::Vtu)?.write_vtu(out, &dataset.ids, rows).map(|()| None)
}

/// What is drawn: points, and cells that join them.
pub struct Scene<'a> {
    points: Cow<'a, [[f64; 3]]>,
    cells: Lists,
    shapes: Vec<Shape>,
    /// Whether the rows of the input are the cells and not the points.
    on_cells: bool,
}

impl<'a> Scene<'a> {
    /// Refuses a format that cannot show this input.
    pub fn check(dataset: &Dataset, format: Format) -> Result<()> {
        if dataset.position(0).is_none() {
            return Err(Error::usage(
                "the input has no coordinates in two or three dimensions; write .graphml or .csv instead",
            ));
        }
        let solid = |elements: &crate::Elements| {
            elements.mesh.shapes().first().is_none_or(|shape| shape.dimension() != 2)
        };
        if format != Format::Vtu && dataset.geometry.elements.as_ref().is_some_and(solid) {
            return Err(Error::usage(
                "the elements are not flat, so they make no surface; write .vtu instead",
            ));
        }
        Ok(())
    }

    pub fn new(dataset: &'a Dataset, format: Format) -> Result<Self> {
        Self::check(dataset, format)?;
        let (geometry, graph) = (&dataset.geometry, &dataset.graph);
        if let Some(elements) = &geometry.elements {
            let (mesh, points) =
                (&elements.mesh, elements.nodes.as_deref().unwrap_or_default().into());
            let cells = (0..mesh.elements().count()).map(|element| mesh.corners(element)).collect();
            return Ok(Self {
                points,
                cells,
                shapes: mesh.shapes().to_vec(),
                on_cells: elements.graph == MeshGraph::Elements,
            });
        }
        let points = geometry.positions.as_deref().map_or_else(
            || {
                let by_vertex: Vec<_> =
                    (0..graph.vertex_count()).filter_map(|v| dataset.position(v)).collect();
                dataset.by_row(&by_vertex, 1, by_vertex[0]).into_owned().into()
            },
            Cow::Borrowed,
        );
        let row = |vertex| dataset.row(vertex).unwrap_or(0) as u32;
        let (cells, shape): (Lists, _) = if !geometry.triangles.is_empty() || format != Format::Vtu
        {
            (geometry.triangles.iter().collect(), Shape::Triangle)
        } else if dataset.points.is_some() {
            ((0..graph.vertex_count()).map(|vertex| [row(vertex)]).collect(), Shape::Point)
        } else {
            (graph.edges().map(|(u, v, _)| [row(u), row(v)]).collect(), Shape::Line)
        };
        Ok(Self { points, shapes: vec![shape; cells.count()], cells, on_cells: false })
    }

    fn write_points(&self, out: &mut dyn Write, prefix: &str) -> Result<()> {
        write_rows(out, self.points.len(), |point, line| {
            let [x, y, z] = self.points[point];
            line.text(prefix).real(x).text(" ").real(y).text(" ").real(z).text("\n");
        })
    }

    /// Writes OBJ, or else OFF.
    pub fn write_text(&self, out: &mut dyn Write, obj: bool) -> Result<()> {
        if !obj {
            writeln!(out, "OFF\n{} {} 0", self.points.len(), self.cells.count())?;
        }
        self.write_points(out, if obj { "v " } else { "" })?;
        write_rows(out, self.cells.count(), |cell, line| {
            let corners = self.cells.get(cell);
            if obj {
                line.text("f")
            } else {
                line.integer(corners.len())
            };
            corners.iter().for_each(|&corner| _ = line.text(" ").integer(corner + u32::from(obj)));
            line.text("\n");
        })
    }

    /// Writes binary STL, whose normals are left for the viewer to compute.
    pub fn write_stl(&self, out: &mut dyn Write) -> Result<()> {
        let count: usize = self.cells.iter().map(|corners| corners.len() - 2).sum();
        if count == 0 {
            return Err(Error::usage(
                "the input has no faces, and STL holds nothing else; write .ply instead",
            ));
        }
        out.write_all(&[&[b' '; 80][..], &(count as u32).to_le_bytes()].concat())?;
        write_rows(out, self.cells.count(), |cell, bytes| {
            let corners = self.cells.get(cell);
            for side in corners[1..].windows(2) {
                let values = [corners[0], side[0], side[1]]
                    .into_iter()
                    .flat_map(|corner| self.points[corner as usize]);
                bytes.extend(
                    [0; 12]
                        .into_iter()
                        .chain(values.flat_map(|x| (x as f32).to_le_bytes()))
                        .chain([0; 2]),
                );
            }
        })
    }

    /// Writes binary PLY, with a colour and the result for each row.
    pub fn write_ply(&self, out: &mut dyn Write, rows: &ByRow) -> Result<()> {
        let values = rows.values;
        let coloured = values.labels.is_some() || !values.columns.is_empty();
        let colours =
            ["red", "green", "blue"].into_iter().filter(|_| coloured).map(|name| ("uchar", name));
        let label = values.labels.as_ref().map(|_| ("int", values.title.as_str()));
        let all =
            colours.chain(label).chain(values.columns.iter().map(|name| ("double", name.as_str())));
        let properties: String = all
            .map(|(kind, name)| format!("property {kind} {}\n", name.replace(' ', "_")))
            .collect();
        let [on_points, on_cells] =
            if self.on_cells { ["", &properties] } else { [&properties, ""] };
        write!(
            out,
            "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty double x\nproperty double y\n\
             property double z\n{on_points}element face {}\nproperty list uchar int vertex_indices\n{on_cells}end_header\n",
            self.points.len(),
            self.cells.count()
        )?;
        let colour = colour::of_rows(
            rows,
            if self.on_cells { self.cells.count() } else { self.points.len() },
        );
        let number = values.label_numbers();
        let result = |row: usize, wanted: bool, bytes: &mut Vec<u8>| {
            if wanted && coloured {
                bytes.extend(colour(row));
                bytes.extend(
                    rows.labels
                        .iter()
                        .flat_map(|labels| (number(labels[row]) as i32).to_le_bytes()),
                );
                bytes.extend(rows.reals(row).iter().flat_map(|x| x.to_le_bytes()));
            }
        };
        write_rows(out, self.points.len(), |point, bytes| {
            bytes.extend(self.points[point].iter().flat_map(|x| x.to_le_bytes()));
            result(point, !self.on_cells, bytes);
        })?;
        write_rows(out, self.cells.count(), |cell, bytes| {
            bytes.push(self.cells.get(cell).len() as u8);
            bytes.extend(self.cells.get(cell).iter().flat_map(|corner| corner.to_le_bytes()));
            result(cell, self.on_cells, bytes);
        })
    }

    /// Writes a VTK unstructured grid, with the result on its points.
    fn write_vtu(&self, out: &mut dyn Write, ids: &Ids, rows: &ByRow) -> Result<()> {
        let mut grid = Grid::default();
        self.cells.iter().zip(&self.shapes).for_each(|(nodes, &shape)| grid.push(nodes, shape, 0));
        grid.write(out, &self.points, &Array::of_points(ids, rows), None)
    }
}
