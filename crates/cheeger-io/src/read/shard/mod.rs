//! Reading one graph on many ranks, each from its own byte range of the file.

mod entries;
mod formats;
mod range;
mod share;

use std::path::Path;

use cheeger::distributed::Team;

use crate::error::refuse;
use crate::{Format, ReadOptions, Result, Role};
use range::Range;
pub use share::{Shard, agree};

/// Reads a METIS, Matrix Market or integer edge-list file that every rank can open. What one
/// rank finds wrong is the error of all.
pub fn read_shard(team: Team<'_>, path: &Path, options: &ReadOptions) -> Result<Shard> {
    let read = || {
        let mut range = agree(team, Range::open(path))?;
        let named = options.format.or(Format::of_path(path));
        let format = if range.is_matrix_market() { Some(Format::Mtx) } else { named };
        match format.filter(|_| !matches!(options.role, Some(Role::Points | Role::Distances))) {
            Some(Format::Metis) => formats::metis(team, &mut range, options),
            Some(Format::Mtx) => formats::matrix_market(team, &mut range, options),
            None
            | Some(
                Format::Edges
                | Format::Ncol
                | Format::Konect
                | Format::Csv
                | Format::Tsv
                | Format::Table,
            ) if options.role.is_none_or(|role| role == Role::Edges) => {
                formats::edge_list(team, &mut range, path, options)
            }
            _ => refuse!("{}", formats::ONLY),
        }
    };
    read().map_err(|error| error.in_file(path.display()))
}
