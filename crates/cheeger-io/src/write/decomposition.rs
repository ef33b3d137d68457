//! What a solver needs besides the parts: who owns each node, and what each part sends.

use std::path::Path;

use cheeger::NONE;

use super::fields::{Line, Separator};
use super::results::check_plain_output;
use super::sink::{write_rows, write_whole};
use super::values::{ByRow, Values};
use crate::{Dataset, Elements, Error, Format, Ids, MeshGraph, Result};

/// The mesh whose elements are the rows, with the ids of its nodes.
fn elements<'a>(dataset: &'a Dataset) -> Option<(&'a Elements, &'a Ids)> {
    let elements =
        dataset.geometry.elements.as_ref().filter(|own| own.graph == MeshGraph::Elements)?;
    Some((elements, elements.annex.node_ids.as_ref()?))
}

/// The files that complete a partition for a solver.
#[derive(Clone, Copy, Debug, Default)]
pub struct Decomposition<'a> {
    /// For the owner of each node of a mesh.
    pub node_parts: Option<&'a Path>,
    /// For the table of what each part sends to each neighbour.
    pub halo: Option<&'a Path>,
}

impl Decomposition<'_> {
    /// Refuses what this input cannot fill, or these names cannot hold.
    pub fn check(&self, dataset: &Dataset) -> Result<()> {
        self.node_parts.into_iter().chain(self.halo).try_for_each(check_plain_output)?;
        let problem = if self.node_parts.is_some() && elements(dataset).is_none() {
            "`node_parts` needs the elements of a mesh; `output` has the part of every vertex"
        } else if self.halo.is_some() && dataset.netlist.is_some() {
            "`halo` needs a graph or a mesh, not a netlist; leave it out"
        } else if self.halo.and_then(Format::of_path) == Some(Format::Npy) {
            "the halo is a table; name a .csv, .tsv or text file"
        } else {
            return Ok(());
        };
        Err(Error::usage(problem))
    }

    /// Writes the files, given the part of each vertex of the graph.
    pub fn write(&self, dataset: &Dataset, labels: &[u32]) -> Result<()> {
        self.check(dataset)?;
        if labels.len() != dataset.graph.vertex_count() {
            return Err(Error::refused("the parts do not fit the graph; give one for each vertex"));
        }
        // Each row is the sender, the receiver, whether it is a node, and its place.
        let (mut sent, mut ids) = (Vec::new(), [&dataset.ids; 2]);
        let is_wanted = self.node_parts.or(self.halo).is_some();
        if let Some((elements, node_ids)) = elements(dataset).filter(|_| is_wanted) {
            let parts = dataset.by_row(labels, 1, NONE);
            let owners = elements.mesh.node_owners(&parts)?;
            for (nodes, &part) in elements.mesh.elements().iter().zip(&*parts) {
                let foreign =
                    nodes.iter().filter(|&&node| ![NONE, owners[node as usize]].contains(&part));
                sent.extend(foreign.map(|&node| [owners[node as usize], part, 1, node]));
            }
            ids[1] = node_ids;
            if let Some(path) = self.node_parts {
                let values = Values::labels("part", Vec::new());
                let rows = ByRow {
                    values: &values,
                    labels: Some(owners.into()),
                    reals: Vec::new().into(),
                };
                write_whole(path, |out| rows.write_all(out, Format::of_path(path), node_ids))?;
            }
        }
        let Some(path) = self.halo else { return Ok(()) };
        for (u, v, _) in dataset.graph.edges().filter(|&(u, v, _)| labels[u] != labels[v]) {
            let row = |vertex| dataset.row(vertex).unwrap_or(0) as u32;
            sent.extend([[labels[u], labels[v], 0, row(u)], [labels[v], labels[u], 0, row(v)]]);
        }
        sent.sort_unstable();
        sent.dedup();
        let own = match &dataset.geometry.elements {
            None => "vertex",
            Some(elements) if elements.graph == MeshGraph::Nodes => "node",
            Some(_) => "element",
        };
        let separator = Separator::of(Format::of_path(path));
        write_whole(path, |out| {
            writeln!(out, "{}", ["part", "neighbor", "kind", "id"].join(separator.0))?;
            write_rows(out, sent.len(), |at, line| {
                let [from, to, kind, row] = sent[at];
                line.integer(from).text(separator.0).integer(to).text(separator.0);
                line.text([own, "node"][kind as usize]).text(separator.0);
                separator.id(ids[kind as usize], row as usize, line);
                line.text("\n");
            })
        })
    }
}
