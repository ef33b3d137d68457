//! A mesh with all of its cells, and the part of each cell and node.

use cheeger::NONE;
use cheeger::construct::{Mesh, Shape};

use super::values::ByRow;
use crate::annex::{Annex, Mark};
use crate::{Dataset, Error, Ids, MeshGraph, Result};

/// An element of any dimension.
pub struct Cell<'a> {
    pub nodes: &'a [u32],
    pub shape: Shape,
    pub mark: Mark,
}

/// The cells are the elements of the graph, and then those of lower dimensions.
pub struct Split<'a> {
    pub mesh: &'a Mesh,
    pub annex: &'a Annex,
    pub positions: &'a [[f64; 3]],
    pub node_ids: &'a Ids,
    /// Whether the rows of the input are the elements and not the nodes.
    pub on_cells: bool,
    /// The part of each cell and the owner of each node, or [`NONE`].
    pub parts: Vec<u32>,
    pub owners: Vec<u32>,
}

impl<'a> Split<'a> {
    /// The mesh in no parts, unless the input is no mesh with coordinates.
    pub fn whole(dataset: &'a Dataset) -> Result<Self> {
        let found = dataset.geometry.elements.as_ref().and_then(|elements| {
            let (mesh, annex) = (&elements.mesh, &elements.annex);
            Some(Self {
                positions: elements.nodes.as_deref()?,
                node_ids: annex.node_ids.as_ref()?,
                on_cells: elements.graph == MeshGraph::Elements,
                parts: Vec::new(),
                owners: Vec::new(),
                mesh,
                annex,
            })
        });
        found.ok_or_else(|| {
            Error::usage(
                "only a Gmsh or VTK mesh is written in this format; use .vtu, .graphml or .csv",
            )
        })
    }

    /// The mesh in the parts that the labels give, if there are any.
    pub fn new(dataset: &'a Dataset, rows: &ByRow) -> Result<Self> {
        let mut split = Self::whole(dataset)?;
        let (mesh, lower) = (split.mesh, &split.annex.lower);
        let Some(labels) = rows.labels.as_deref() else {
            split.parts = vec![NONE; split.cell_count()];
            return Ok(split);
        };
        (split.parts, split.owners) = match split.on_cells {
            true => (labels.to_vec(), mesh.node_owners(labels)?),
            false => {
                let commonest = |element| {
                    let parts = mesh.corners(element).iter().map(|&node| labels[node as usize]);
                    let count = |&part: &u32| parts.clone().filter(|&own| own == part).count();
                    parts.clone().max_by_key(count).unwrap_or(NONE)
                };
                ((0..mesh.elements().count()).map(commonest).collect(), labels.to_vec())
            }
        };
        let corners =
            lower.nodes.iter().zip(&lower.shapes).map(|(all, shape)| &all[..shape.corners()]);
        // A cell that lies on no element, such as a beam, goes with its first owned node.
        for (host, nodes) in mesh.hosts(corners).into_iter().zip(lower.nodes.iter()) {
            let mut owners = nodes.iter().map(|&node| split.owners[node as usize]);
            let loose = || owners.find(|&owner| owner != NONE).unwrap_or(NONE);
            split.parts.push(host.map_or_else(loose, |host| split.parts[host as usize]));
        }
        Ok(split)
    }

    pub fn cell_count(&self) -> usize {
        self.annex.marks.len() + self.annex.lower.marks.len()
    }

    pub fn part_count(&self) -> usize {
        self.parts.iter().map(|part| part.wrapping_add(1)).max().unwrap_or(0) as usize
    }

    pub fn cell(&self, cell: usize) -> Cell<'a> {
        let (mesh, Annex { marks, lower, .. }) = (self.mesh, self.annex);
        match cell.checked_sub(marks.len()) {
            None => Cell {
                nodes: mesh.elements().get(cell),
                shape: mesh.shapes()[cell],
                mark: marks[cell],
            },
            Some(at) => {
                Cell { nodes: lower.nodes.get(at), shape: lower.shapes[at], mark: lower.marks[at] }
            }
        }
    }
}

/// The note for cells that were written with their corners alone.
pub fn flattened_note(count: usize) -> Option<String> {
    let cells = crate::error::counted(count, "cell");
    (count > 0).then(|| {
        format!("wrote {cells} with corners only; the input's own format keeps their order")
    })
}
