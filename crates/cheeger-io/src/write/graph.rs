//! A graph in the formats that hold nothing else.

use std::io::Write;
use std::path::Path;

use cheeger::Graph;

use super::fields::{Line, Separator};
use super::sink::{write_rows, write_whole};
use crate::error::counted;
use crate::{Dataset, Error, Format, Ids, Result};

/// Writes the graph in `format`, or else in the one that the file's name asks for, and gives
/// notes on what that format cannot hold.
pub fn write_graph(path: &Path, format: Option<Format>, dataset: &Dataset) -> Result<Vec<String>> {
    let (graph, ids, mut notes) = (&dataset.graph, dataset.vertex_ids(), Vec::new());
    let format = format.or(Format::of_path(path)).unwrap_or(Format::Edges);
    write_whole(path, |out| match format {
        Format::Metis => write_metis(out, graph),
        Format::Mtx => write_matrix_market(out, graph),
        Format::Edges | Format::Csv | Format::Tsv | Format::Table => {
            write_edges(out, graph, &ids, Separator::of(Some(format)), &mut notes)
        }
        _ => Err(Error::usage("this format cannot hold a graph; use .graph, .mtx, .csv or .edges")),
    })?;
    if matches!(format, Format::Metis | Format::Mtx) && !ids.are_implied() {
        notes.push("the format has no ids, so the vertices are numbered from 1 in their order; .csv keeps them".into());
    }
    if format == Format::Metis
        && graph.csr().2.is_some_and(|weights| weights.iter().any(|w| w.fract() != 0.0))
    {
        notes.push("some weights are not integers, which METIS itself does not read".into());
    }
    if format != Format::Metis && graph.vertex_weights().is_some() {
        notes.push("the vertex weights were left out; .graph keeps them".into());
    }
    Ok(notes)
}

fn write_metis(out: &mut dyn Write, graph: &Graph) -> Result<()> {
    let (weighted, vertex_weights, width) =
        (graph.csr().2.is_some(), graph.vertex_weights(), graph.constraints());
    write!(out, "{} {}", graph.vertex_count(), graph.edge_count())?;
    match (vertex_weights, weighted) {
        (Some(_), _) => writeln!(out, " 01{} {width}", u8::from(weighted))?,
        (None, true) => writeln!(out, " 001")?,
        (None, false) => writeln!(out)?,
    }
    write_rows(out, graph.vertex_count(), |vertex, line| {
        for &weight in vertex_weights.map_or(&[][..], |all| &all[vertex * width..][..width]) {
            line.real(weight).text(" ");
        }
        for (neighbor, weight) in graph.edges_of(vertex) {
            line.integer(neighbor + 1).text(" ");
            if weighted {
                line.real(weight).text(" ");
            }
        }
        line.pop_if(|last| *last == b' ');
        line.push(b'\n');
    })
}

fn write_matrix_market(out: &mut dyn Write, graph: &Graph) -> Result<()> {
    let (n, weighted) = (graph.vertex_count(), graph.csr().2.is_some());
    let field = if weighted { "real" } else { "pattern" };
    writeln!(
        out,
        "%%MatrixMarket matrix coordinate {field} symmetric\n{n} {n} {}",
        graph.edge_count()
    )?;
    write_rows(out, n, |row, line| {
        for (column, weight) in graph.edges_of(row).filter(|edge| edge.0 < row) {
            line.integer(row + 1).text(" ").integer(column + 1);
            if weighted {
                line.text(" ").real(weight);
            }
            line.push(b'\n');
        }
    })
}

fn write_edges(
    out: &mut dyn Write,
    graph: &Graph,
    ids: &Ids,
    separator: Separator,
    notes: &mut Vec<String>,
) -> Result<()> {
    let (n, weighted) = (graph.vertex_count(), graph.csr().2.is_some());
    let isolated = (0..n).filter(|&vertex| graph.neighbors(vertex).is_empty()).count();
    if isolated > 0 {
        notes.push(format!(
            "wrote {} for the vertices that have no edge",
            counted(isolated, "self-loop")
        ));
    }
    separator.header(out, ["source", "target"].into_iter().chain(weighted.then_some("weight")))?;
    write_rows(out, n, |u, line| {
        let own = graph.neighbors(u).is_empty().then_some((u, 1.0));
        for (v, weight) in graph.edges_of(u).filter(|edge| u < edge.0).chain(own) {
            separator.id(ids, u, line);
            separator.id(ids, v, line.text(separator.0));
            if weighted {
                line.text(separator.0).real(weight);
            }
            line.push(b'\n');
        }
    })
}
