//! The one way in: open a source, tell its format, and hand it to that format's reader.

mod dense;
mod label_file;
mod listed;
mod matrix_market;
mod metis;
mod npy;
mod scan;
mod source;
mod table;
mod text;

use std::path::Path;

use cheeger::graph::{Rules, Symmetrize};

pub(crate) use self::label_file::read_label_rows;
pub(crate) use self::scan::{lossless_text, parse_real};
use self::source::Source;
use self::text::Text;
use crate::{Format, Input, Result};

/// The line parsers, for a caller that reads its own byte range of a file.
///
/// Each takes whole lines and the number of the first, and needs nothing else but the header.
pub mod parts {
    pub use super::listed::{LineMap, Run};
    pub use super::matrix_market::MatrixHeader;
    pub use super::metis::{MetisHeader, MetisRows};
    pub use super::scan::Cursor;
    pub use super::text::Block;
}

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
    named(Source::open(path).and_then(|source| dispatch(source, path, options)), name)
}

/// Reads the content of a file of this name from memory.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Input<'static>> {
    let source = Source::new(bytes, Some(bytes.len() as u64));
    named(source.and_then(|source| dispatch(source, Path::new(name), options)), name.into())
}

fn named(input: Result<Input<'static>>, name: String) -> Result<Input<'static>> {
    match input {
        Ok(input) => Ok(Input { name, ..input }),
        Err(error) => Err(error.in_file(name)),
    }
}

fn dispatch(source: Source, path: &Path, options: &ReadOptions) -> Result<Input<'static>> {
    let by_name = Format::of_path(path);
    if let Some(Format::Npy) = options.format.or(Format::of_magic(source.start())).or(by_name) {
        return npy::read(source, options);
    }
    let text = Text::new(source)?;
    match options.format.or(Format::of_text(text.head())).or(by_name).unwrap_or(Format::Table) {
        Format::Metis => metis::read(text, options),
        Format::Mtx => matrix_market::read(text, options),
        format => table::read(text, format, options),
    }
}
