//! The one way in: open a source, tell its format, and hand it to that format's reader.

mod archive;
mod dense;
mod geometry;
mod label_file;
mod listed;
mod matrix_market;
mod metis;
mod network;
mod npy;
mod npz;
mod scan;
mod shard;
mod source;
mod table;
mod text;
mod xlsx;

use std::path::Path;

use cheeger::graph::{Rules, Symmetrize};

pub(crate) use self::label_file::read_label_rows;
pub(crate) use self::scan::{lossless_text, parse_real};
pub use self::shard::{Shard, agree, read_shard};
use self::source::Source;
use self::text::Text;
use crate::{Error, Format, Input, MeshGraph, Result};

/// What a table or an array holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Role {
    /// One edge a row.
    Edges,
    /// One point a row.
    Points,
    /// An adjacency or Laplacian matrix.
    Matrix,
}

/// Which attribute of a network's nodes names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum IdSource {
    /// The id or number that edges refer to.
    Id,
    /// The label.
    Label,
}

/// How to read an input.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
pub struct ReadOptions {
    /// The file's format, where its name and content do not tell.
    #[cfg_attr(feature = "clap", arg(long, ignore_case = true))]
    pub format: Option<Format>,
    /// What a table or an array holds.
    #[cfg_attr(feature = "clap", arg(long = "as", value_name = "KIND", ignore_case = true))]
    pub role: Option<Role>,
    /// The columns to use, by name, number from 1 or range such as 2-5: the coordinates of
    /// points, or the two ends and the weight of edges.
    #[cfg_attr(feature = "clap", arg(long, value_delimiter = ',', value_name = "LIST"))]
    pub columns: Vec<String>,
    /// Whether a table's first row names its columns, where that cannot be told.
    #[cfg_attr(feature = "clap", arg(
        long,
        value_name = "yes|no",
        value_parser = clap::builder::BoolishValueParser::new(),
        hide_possible_values = true
    ))]
    pub header: Option<bool>,
    /// The sheet of a workbook, or the array of an .npz archive.
    #[cfg_attr(feature = "clap", arg(long, visible_alias = "array", value_name = "NAME"))]
    pub sheet: Option<String>,
    /// What names the nodes of GML, GraphML, GEXF and Pajek; by default the label in GML, else the id.
    #[cfg_attr(feature = "clap", arg(long, value_name = "ATTRIBUTE", ignore_case = true))]
    pub ids: Option<IdSource>,
    /// Which graph of a finite-element mesh to use; by default that of its elements.
    #[cfg_attr(feature = "clap", arg(long, value_name = "KIND", ignore_case = true))]
    pub mesh_graph: Option<MeshGraph>,
    /// How many nodes two elements must share to be joined; by default those of a face.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub common_nodes: Option<usize>,
    /// Give every edge the weight 1.
    #[cfg_attr(feature = "clap", arg(long))]
    pub unweighted: bool,
    /// How to combine different weights for the two directions of an edge.
    #[cfg_attr(feature = "clap", arg(long, value_name = "RULE", ignore_case = true))]
    pub symmetrize: Option<Symmetrize>,
    /// Take the sparsity pattern of a signed, complex or unsymmetric matrix, as `partition` does.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub pattern_if_needed: bool,
}

impl ReadOptions {
    /// The rules that turn entries into a graph under these options.
    pub fn rules(&self) -> Rules {
        let Self { unweighted, symmetrize, pattern_if_needed, .. } = *self;
        Rules { unweighted, symmetrize, pattern_if_needed }
    }
}

/// Reads a file, gzipped or not, or standard input for `-`.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Input<'static>> {
    let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
    named(Source::open(path).and_then(|source| dispatch(source, path, options)), name, options)
}

/// Reads the content of a file of this name from memory.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Input<'static>> {
    let source = Source::new(bytes, Some(bytes.len() as u64));
    named(
        source.and_then(|source| dispatch(source, Path::new(name), options)),
        name.into(),
        options,
    )
}

fn named(
    input: Result<Input<'static>>,
    name: String,
    options: &ReadOptions,
) -> Result<Input<'static>> {
    match input {
        Ok(input) => Ok(Input { name, unweighted: options.unweighted, ..input }),
        Err(error) => Err(error.in_file(name)),
    }
}

fn dispatch(source: Source, path: &Path, options: &ReadOptions) -> Result<Input<'static>> {
    use {geometry::*, network::*};
    let by_name = Format::of_path(path);
    let known = options.format.or(Format::of_magic(source.start())).or(by_name);
    let start = source.start();
    let has_mark =
        [&b"\xef\xbb\xbf"[..], b"\xff\xfe", b"\xfe\xff"].iter().any(|mark| start.starts_with(mark));
    // A byte order mark shows that a format which may be binary is text.
    let bytes = |source: Source| {
        if has_mark { Text::new(source)?.into_bytes() } else { source.into_bytes() }
    };
    match known {
        Some(Format::Npy) => return npy::read(source, options),
        Some(Format::Npz | Format::Xlsx) => return archive::read(source, options),
        Some(Format::Png | Format::Jpeg) => return image::read(&source.into_bytes()?, options),
        Some(Format::Ply) => return ply::read(&bytes(source)?, options),
        Some(Format::Gmsh) => return gmsh::read(&bytes(source)?, options),
        Some(Format::Stl) if stl::is_binary(start) => return stl::read_binary(source, options),
        Some(Format::Vtu) => {
            return Err(Error::refused(
                "VTU is written but not read; give the mesh as .msh or .ply",
            ));
        }
        _ => {}
    }
    let text = Text::new(source)?;
    let format = options.format.or(Format::of_banner(text.head())).or(by_name);
    match format.or_else(|| Format::of_text(text.head())).unwrap_or(Format::Table) {
        Format::Metis => metis::read(text, options),
        Format::Mtx => matrix_market::read(text, options),
        Format::Gml => gml::read(text, options),
        Format::Graphml | Format::Gexf => xml::read(text, options),
        Format::Pajek => pajek::read(text, options),
        Format::Dimacs => dimacs::read(text, options),
        Format::Hgr => netlist::read(text),
        Format::Obj => obj::read(text, options),
        Format::Off => off::read(text, options),
        Format::Stl => stl::read_text(text, options),
        Format::Mesh => metis_mesh::read(text, options),
        format => table::read(text, format, options),
    }
}
