//! How an input is to be read.

use cheeger::graph::{Relation, Rules, Symmetrize};

use crate::error::shown;
use crate::{Error, Format, MeshGraph, Result};

/// What a table or an array holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    /// One edge a row.
    Edges,
    /// One point a row.
    Points,
    /// An adjacency or Laplacian matrix.
    Matrix,
    /// A square matrix of distances, in which each row is joined to its nearest.
    Distances,
    /// A netlist with one pin a row: a net, a cell and perhaps the net's weight.
    Pins,
    /// A matrix whose rows are nets and whose columns are cells.
    RowNets,
    /// A matrix whose columns are nets and whose rows are cells.
    ColumnNets,
}

/// What becomes of a table's empty cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Missing {
    /// Their rows are left out.
    Drop,
    /// Each takes the mean of its column.
    Mean,
}

/// The mark before the fraction of a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Decimal {
    /// As in 1,234.5.
    Point,
    /// As in 1.234,5.
    Comma,
}

/// Which attribute of a network's nodes names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum IdSource {
    /// The id or number that edges refer to.
    Id,
    /// The label.
    Label,
}

/// How to read an input.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[non_exhaustive]
#[serde(default)]
pub struct ReadOptions {
    /// The file's format, where its name and content do not tell.
    #[cfg_attr(feature = "clap", arg(long, ignore_case = true))]
    pub format: Option<Format>,
    /// What a table or an array holds.
    #[cfg_attr(feature = "clap", arg(long = "as", value_name = "KIND", ignore_case = true))]
    pub role: Option<Role>,
    /// The columns to use, by name, number from 1 or range such as 2-5: the coordinates of
    /// points, or the two ends and the weight of edges. A coordinate of text is coded one-hot.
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
    /// A table's decimal mark, where that cannot be told. The other mark then groups thousands.
    #[cfg_attr(feature = "clap", arg(long, value_name = "MARK", ignore_case = true))]
    pub decimal: Option<Decimal>,
    /// What to do about a table's empty cells, which are otherwise refused.
    #[cfg_attr(feature = "clap", arg(long, value_name = "RULE", ignore_case = true))]
    pub missing: Option<Missing>,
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
    /// Keep the direction of edges, for the modularity of leiden and score.
    #[cfg_attr(feature = "clap", arg(long, conflicts_with_all = ["symmetrize", "two_mode"]))]
    pub directed: bool,
    /// The two ends of edges, or the rows and columns of a matrix, are different kinds of vertex,
    /// such as users and items.
    #[cfg_attr(feature = "clap", arg(long, visible_alias = "bipartite"))]
    pub two_mode: bool,
    /// Whether the job can use negative weights, directions and modes, as modularity does.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub keeps_links: bool,
    /// Take the sparsity pattern of a signed, complex or unsymmetric matrix, as `partition` does.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub pattern_if_needed: bool,
    /// How many nearest rows each row of a matrix of distances is joined to.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub nearest: Option<usize>,
}

impl ReadOptions {
    /// A note for a file that declares directions, which the job could use but was not asked to.
    pub(crate) fn unused_directions(&self, is_directed: bool) -> Option<String> {
        (is_directed && self.keeps_links && !self.directed && self.symmetrize.is_none()).then(
            || "the modularity ignores the directions of the edges; `directed` uses them".into(),
        )
    }

    /// The rules that turn entries into a graph under these options.
    pub fn rules(&self) -> Rules {
        let Self { unweighted, symmetrize, pattern_if_needed, .. } = *self;
        let relation = match (self.two_mode, self.directed) {
            (true, _) => Relation::TwoMode,
            (_, true) => Relation::Directed,
            _ => Relation::Undirected,
        };
        Rules {
            unweighted,
            symmetrize,
            pattern_if_needed,
            links: self.keeps_links.then_some(relation),
        }
    }
}

/// The columns that `--columns` lists by name, by number from 1 or by range.
pub(crate) fn select_columns(
    list: &[String],
    header: &[String],
    width: usize,
) -> Result<Vec<usize>> {
    let mut columns = Vec::new();
    for item in list.iter().map(|item| item.trim()) {
        let exact = header.iter().position(|name| name == item);
        let named = exact
            .or_else(|| header.iter().position(|name| name.to_lowercase() == item.to_lowercase()));
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let last = if last.is_empty() { Ok(width) } else { last.parse() };
        match (named, first.parse::<usize>(), last) {
            // The entries of a list share its name.
            (Some(column), ..) => {
                columns.extend((column..header.len()).take_while(|&c| header[c] == header[column]));
            }
            (_, Ok(first), Ok(last)) if 1 <= first && first <= last && last <= width => {
                columns.extend(first - 1..last);
            }
            _ => {
                let names: Vec<_> =
                    header.iter().take(12).map(|name| shown(name.as_bytes())).collect();
                let or_names = if names.is_empty() {
                    String::new()
                } else {
                    format!(" or a name: {}", names.join(", "))
                };
                return Err(Error::usage(format!(
                    "there is no column {}; give `columns` a number from 1 to {width}{or_names}",
                    shown(item.as_bytes())
                )));
            }
        }
    }
    Ok(columns)
}
