//! A graph in any format that can hold it.

use std::io::Write;
use std::path::Path;

use cheeger::Graph;

use super::columnar;
use super::fields::{Line, Separator, npy_header};
use super::geometry::{Scene, write_vtu};
use super::gmsh::write_gmsh;
use super::listing::Listing;
use super::network::Network;
use super::sink::{write_rows, write_whole};
use super::split::Split;
use super::values::{ByRow, Values};
use crate::error::{counted, refuse};
use crate::format::Foreign;
use crate::{Dataset, Error, Format, Ids, Result};

/// Writes the graph in `format`, or else in the one that the file's name asks for, and gives
/// notes on what that format cannot hold.
pub fn write_graph(path: &Path, format: Option<Format>, dataset: &Dataset) -> Result<Vec<String>> {
    let (graph, ids, mut notes) = (&dataset.graph, dataset.vertex_ids(), Vec::new());
    format.map_or_else(|| Foreign::check_output(path), |_| Ok(()))?;
    let format = format.or(Format::of_path(path)).unwrap_or(Format::Edges);
    let nothing = Values::default();
    let network = Network { dataset, ids: &ids, values: &nothing };
    let listing = &Listing::new(graph);
    let loops = || {
        let isolated = (0..graph.vertex_count()).filter(|&v| listing.is_bare(v)).count();
        let loops = counted(isolated, "self-loop");
        (isolated > 0).then(|| format!("wrote {loops} for the vertices that have no edge"))
    };
    write_whole(path, |out| match format {
        Format::Metis => write_metis(out, graph),
        Format::Mtx => write_matrix_market(out, listing),
        Format::Npz => write_sparse(out, graph),
        Format::Edges
        | Format::Ncol
        | Format::Konect
        | Format::Csv
        | Format::Tsv
        | Format::Table => {
            if format == Format::Konect {
                let kind = if listing.is_weighted { "posweighted" } else { "unweighted" };
                writeln!(out, "% sym {kind}")?;
            }
            notes.extend(loops());
            write_edges(out, listing, &ids, Separator::of(Some(format)))
        }
        Format::Parquet | Format::Arrow => {
            notes.extend(loops());
            columnar::write_edges(out, format, listing, &ids)
        }
        Format::Graphml => network.write_graphml(out),
        Format::Gexf => network.write_gexf(out),
        Format::Gml => network.write_gml(out),
        Format::Pajek => network.write_pajek(out),
        Format::Dimacs => network.write_dimacs(out),
        Format::Obj | Format::Off => {
            Scene::new(dataset, format)?.write_text(out, format == Format::Obj)
        }
        Format::Stl => Scene::new(dataset, format)?.write_stl(out),
        Format::Ply => Scene::new(dataset, format)?.write_ply(out, &ByRow::new(dataset, &nothing)?),
        Format::Vtu => {
            write_vtu(out, dataset, &ByRow::new(dataset, &nothing)?).map(|note| notes.extend(note))
        }
        Format::Gmsh => {
            let split = Split::new(dataset, &ByRow::new(dataset, &nothing)?)?;
            write_gmsh(out, &split).map(|note| notes.extend(note))
        }
        _ => Err(Error::usage(
            "a graph is not written in this format; use .graph, .mtx, .npz, .csv or .graphml",
        )),
    })?;
    let (geometry, surface) = (&dataset.geometry, format.is_surface());
    let numbered = matches!(format, Format::Metis | Format::Mtx | Format::Npz | Format::Dimacs);
    let faceless = geometry.triangles.is_empty() && geometry.elements.is_none();
    let losses = [
        (
            numbered && !ids.are_implied(),
            "the format has no ids, so the vertices are numbered in their order; .csv keeps them",
        ),
        (
            format == Format::Pajek && !ids.are_implied(),
            "the ids are the labels of the vertices; `ids=label` reads them back",
        ),
        (
            (matches!(format, Format::Metis | Format::Npz) || surface) && !graph.loops().is_empty(),
            "the self-loops were left out; .mtx and .csv keep them",
        ),
        (
            format != Format::Metis && graph.vertex_weights().is_some(),
            "the vertex weights were left out; .graph keeps them",
        ),
        (
            !surface && graph.areas().is_some(),
            "the areas of the vertices were left out; .obj, .off and .ply keep the surface",
        ),
        (
            graph.ground().is_some(),
            "the diagonal that the matrix adds to its Laplacian was left out",
        ),
        (
            surface && faceless && format != Format::Vtu,
            "the input has no faces, so only positions were written; .vtu keeps the edges",
        ),
    ];
    notes.extend(losses.into_iter().filter(|loss| loss.0).map(|loss| loss.1.into()));
    Ok(notes)
}

/// Writes the stiffness matrix on the rows of the input, in Matrix Market's format.
pub fn write_stiffness(path: &Path, dataset: &Dataset) -> Result<()> {
    let matrix = dataset.stiffness();
    let n = matrix.offsets.len() - 1;
    let lower = |row: usize| {
        (matrix.offsets[row]..matrix.offsets[row + 1])
            .map(|at| (matrix.columns[at] as usize, matrix.values[at]))
            .filter(move |&(column, _)| column <= row)
    };
    write_whole(path, |out| {
        writeln!(out, "%%MatrixMarket matrix coordinate real symmetric")?;
        writeln!(out, "{n} {n} {}", (0..n).flat_map(lower).count())?;
        write_rows(out, n, |row, line| {
            for (column, value) in lower(row) {
                line.integer(row + 1)
                    .text(" ")
                    .integer(column + 1)
                    .text(" ")
                    .real(value)
                    .text("\n");
            }
        })
    })
}

fn write_metis(out: &mut dyn Write, graph: &Graph) -> Result<()> {
    let (weighted, vertex_weights, width) =
        (graph.csr().2.is_some(), graph.vertex_weights(), graph.constraints());
    let mut weights = [graph.csr().2, vertex_weights].into_iter().flatten().flatten();
    if let Some(weight) = weights.find(|&&weight| f64::from(weight as i32) != weight) {
        refuse!(
            "METIS takes only whole weights up to {}, but one is {weight}; write .mtx, which \
             keeps them, or pass `unweighted`",
            i32::MAX
        );
    }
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

fn write_matrix_market(out: &mut dyn Write, listing: &Listing<'_>) -> Result<()> {
    let (graph, n, weighted) = (listing.graph, listing.graph.vertex_count(), listing.is_weighted);
    let field = if weighted { "real" } else { "pattern" };
    writeln!(
        out,
        "%%MatrixMarket matrix coordinate {field} symmetric\n{n} {n} {}",
        listing.count()
    )?;
    write_rows(out, n, |row, line| {
        for (column, weight) in
            graph.edges_of(row).filter(|edge| edge.0 < row).chain(listing.loop_at(row))
        {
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
    listing: &Listing<'_>,
    ids: &Ids,
    separator: Separator,
) -> Result<()> {
    let (n, weighted) = (listing.graph.vertex_count(), listing.is_weighted);
    separator.header(out, ["source", "target"].into_iter().chain(weighted.then_some("weight")))?;
    write_rows(out, n, |u, line| {
        for (v, weight) in listing.naming(u) {
            separator.id(ids, u, line);
            separator.id(ids, v, line.text(separator.0));
            if weighted {
                line.text(separator.0).real(weight);
            }
            line.push(b'\n');
        }
    })
}

/// Writes what `scipy.sparse.load_npz` reads as a CSR array.
fn write_sparse(out: &mut dyn Write, graph: &Graph) -> Result<()> {
    let ((offsets, neighbors, weights), n) = (graph.csr(), graph.vertex_count());
    let mut archive = zip::ZipWriter::new_stream(out);
    let options = zip::write::SimpleFileOptions::DEFAULT
        .compression_method(zip::CompressionMethod::Stored)
        .large_file(true);
    type Element<'a> = &'a (dyn Fn(usize, &mut Vec<u8>) + Sync);
    let mut add = |name: &str, code: &str, shape: &[usize], element: Element| {
        archive.start_file(format!("{name}.npy"), options).map_err(std::io::Error::from)?;
        archive.write_all(&npy_header(code, shape))?;
        write_rows(&mut archive, shape.iter().product(), element)
    };
    let (count, weight) = (neighbors.len(), |at: usize| weights.map_or(1.0, |all| all[at]));
    add("format", "|S3", &[], &|_, bytes| bytes.extend(b"csr"))?;
    add("_is_array", "|b1", &[], &|_, bytes| bytes.push(1))?;
    add("shape", "<i8", &[2], &|_, bytes| bytes.extend((n as i64).to_le_bytes()))?;
    add("indptr", "<i8", &[n + 1], &|v, bytes| bytes.extend(i64::from(offsets[v]).to_le_bytes()))?;
    add("indices", "<i4", &[count], &|at, bytes| bytes.extend(neighbors[at].to_le_bytes()))?;
    add("data", "<f8", &[count], &|at, bytes| bytes.extend(weight(at).to_le_bytes()))?;
    Ok(archive.finish().map(drop).map_err(std::io::Error::from)?)
}
