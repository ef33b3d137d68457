//! The file formats, and how a name or the first bytes tell them apart.

use std::path::Path;

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Format {
    /// METIS graph (.graph, .metis, .mgraph, .chaco).
    Metis,
    /// Matrix Market (.mtx, .mm).
    #[cfg_attr(feature = "clap", value(alias = "matrix-market"))]
    Mtx,
    /// Edge list (.edges, .edgelist, .ncol, .el).
    #[cfg_attr(feature = "clap", value(aliases = ["edgelist", "ncol"]))]
    Edges,
    /// Table of edges, points or a matrix (.csv).
    Csv,
    /// The same with tabs (.tsv, .tab).
    Tsv,
    /// The same with any separator (.txt and other names).
    #[cfg_attr(feature = "clap", value(aliases = ["txt", "text"]))]
    Table,
    /// NumPy array (.npy).
    Npy,
}

impl Format {
    /// The format that a file's extension names, looking past `.gz`.
    pub fn of_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        Some(match name.rsplit_once('.')?.1 {
            "graph" | "metis" | "mgraph" | "chaco" => Self::Metis,
            "mtx" | "mm" => Self::Mtx,
            "edges" | "edgelist" | "ncol" | "el" => Self::Edges,
            "csv" => Self::Csv,
            "tsv" | "tab" => Self::Tsv,
            "npy" => Self::Npy,
            _ => return None,
        })
    }

    /// The binary format that starts with these bytes.
    pub(crate) fn of_magic(start: &[u8]) -> Option<Self> {
        start.starts_with(b"\x93NUMPY").then_some(Self::Npy)
    }

    /// The text format that announces itself in these first lines.
    pub(crate) fn of_text(head: &[u8]) -> Option<Self> {
        let start = head.trim_ascii_start();
        let begins = |word: &str| {
            start.get(..word.len()).is_some_and(|s| s.eq_ignore_ascii_case(word.as_bytes()))
        };
        (begins("%%MatrixMarket") || begins("%MatrixMarket")).then_some(Self::Mtx)
    }
}
