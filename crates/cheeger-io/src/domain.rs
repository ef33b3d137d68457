//! The boundary, the masses and the stiffness matrix of a dataset, by the user's rows.

use std::path::Path;

use cheeger::construct::Surface;
use cheeger::graph::Stiffness;
use cheeger::{Graph, NONE};

use crate::error::refuse;
use crate::{Dataset, MeshGraph, Result};

impl Dataset<'_> {
    /// The rows on the boundary of a surface, or of a mesh that is on its nodes.
    pub fn border(&self) -> Result<Vec<u32>> {
        match &self.geometry.elements {
            Some(elements) if elements.graph == MeshGraph::Nodes => Ok(elements.mesh.border()?),
            _ => Ok(Surface::border(&self.geometry.triangles)),
        }
    }

    /// The vertices of those of these rows that were not left out, ascending.
    pub fn vertices_in(&self, rows: &[u32]) -> Vec<u32> {
        let mut is_listed = vec![false; self.ids.count()];
        rows.iter().for_each(|&row| is_listed[row as usize] = true);
        for [row, twin] in self.welded.iter().map(|pair| pair.map(|row| row as usize)) {
            is_listed[twin] |= is_listed[row];
        }
        let vertices = 0..self.graph.vertex_count() as u32;
        vertices.filter(|&v| self.row(v as usize).is_some_and(|row| is_listed[row])).collect()
    }

    /// Gives the graph walls or masses. After an error the dataset is of no more use.
    pub fn change_graph(
        &mut self,
        change: impl FnOnce(Graph) -> cheeger::Result<Graph>,
    ) -> Result<()> {
        let graph = std::mem::replace(&mut self.graph, Graph::from_edges(0, [])?);
        self.graph = change(graph)
            .map_err(|error| crate::Error::from(error).with_vertex_name(|v| self.id(v)))?;
        Ok(())
    }

    /// Gives the graph a mass for each row. A welded row adds its mass to its twin's, and the centre of
    /// a net weighs as much as the lightest cell.
    pub fn set_masses(&mut self, by_row: &[f64]) -> Result<()> {
        let (given, rows) = (by_row.len(), self.ids.count());
        if given != rows {
            refuse!("there are {given} masses for {rows} vertices; give one for each vertex");
        }
        let mut by_row = by_row.to_vec();
        self.welded.iter().for_each(|&[row, twin]| by_row[twin as usize] += by_row[row as usize]);
        let lightest = by_row.iter().copied().filter(|&mass| mass > 0.0).fold(f64::MAX, f64::min);
        let mass = |vertex| self.row(vertex).map_or(lightest, |row| by_row[row]);
        let masses = (0..self.graph.vertex_count()).map(mass).collect();
        self.change_graph(|graph| graph.with_masses(masses))
    }

    /// [`set_masses`](Self::set_masses) from a file of the same forms as labels.
    pub fn read_masses(&mut self, path: &Path) -> Result<()> {
        let masses = self.read_number_rows(path);
        masses
            .and_then(|masses| self.set_masses(&masses))
            .map_err(|error| error.in_file(path.display()))
    }

    /// The masses with each shared equally among the rows that were welded into its vertex, so that
    /// they still add up when they are spread [by row](Self::by_row).
    pub fn shared_among_welded(&self, mut masses: Vec<f64>) -> Vec<f64> {
        let mut copies = vec![1.0; if self.welded.is_empty() { 0 } else { self.ids.count() }];
        self.welded.iter().for_each(|&[_, twin]| copies[twin as usize] += 1.0);
        for (vertex, mass) in masses.iter_mut().enumerate() {
            *mass /= self.row(vertex).and_then(|row| copies.get(row)).unwrap_or(&1.0);
        }
        masses
    }

    /// The stiffness matrix on the rows. Those that were left out or welded are empty, and the centres
    /// of nets come last.
    pub fn stiffness(&self) -> Stiffness {
        let mut matrix = self.graph.stiffness();
        let Some(rows) = &self.rows else { return matrix };
        let mut spare = self.ids.count() as u32..;
        let place = |&row: &u32| if row == NONE { spare.next().unwrap_or(NONE) } else { row };
        // The vertices keep the order of their rows, so no entry moves.
        let places: Vec<u32> = rows.iter().map(place).collect();
        matrix.columns.iter_mut().for_each(|column| *column = places[*column as usize]);
        let mut offsets = vec![0; spare.start as usize + 1];
        places
            .iter()
            .zip(&matrix.offsets[1..])
            .for_each(|(&row, &end)| offsets[row as usize + 1] = end);
        (1..offsets.len()).for_each(|row| offsets[row] = offsets[row].max(offsets[row - 1]));
        matrix.offsets = offsets;
        matrix
    }
}
