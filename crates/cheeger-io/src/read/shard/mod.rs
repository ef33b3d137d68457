//! Reading one graph on many ranks, each from its own byte range of the file.

mod entries;
mod formats;
mod range;

use std::path::Path;

use cheeger::distributed::{Rows, Team};

use super::{ReadOptions, Role};
use crate::error::refuse;
use crate::{Error, Format, Ids, Result};
use range::Range;

/// One rank's share of a graph.
#[derive(Debug)]
#[non_exhaustive]
pub struct Shard {
    /// The rows of consecutive vertices.
    pub rows: Rows,
    /// The user's id of each of those.
    pub ids: Ids,
    /// How the file was read.
    pub description: &'static str,
    /// What was merged or dropped on all ranks.
    pub notes: Vec<String>,
}

/// Reads a METIS, Matrix Market or integer edge-list file that every rank can open. What one
/// rank finds wrong is the error of all.
pub fn read_shard(team: Team<'_>, path: &Path, options: &ReadOptions) -> Result<Shard> {
    let read = || {
        let mut range = agree(team, Range::open(path))?;
        let named = options.format.or(Format::of_path(path));
        let format = if range.is_matrix_market() { Some(Format::Mtx) } else { named };
        match format.filter(|_| options.role != Some(Role::Points)) {
            Some(Format::Metis) => formats::metis(team, &mut range, options),
            Some(Format::Mtx) => formats::matrix_market(team, &mut range, options),
            None | Some(Format::Edges | Format::Csv | Format::Tsv | Format::Table)
                if options.role.is_none_or(|role| role == Role::Edges) =>
            {
                formats::edge_list(team, &mut range, options)
            }
            _ => refuse!(
                "many ranks read only METIS, Matrix Market and integer edge lists; make one with `cheeger convert`"
            ),
        }
    };
    read().map_err(|error| error.in_file(path.display()))
}

/// Makes the error of the first rank that has one the result on every rank.
pub fn agree<T>(team: Team<'_>, result: Result<T>) -> Result<T> {
    let message = team.first_message(result.as_ref().err().map(Error::to_string));
    let first = team.least([f64::from(result.is_ok()), 0.0]);
    match message {
        Some(message) if team.rank() != first => Err(Error::refused(message)),
        _ => result,
    }
}
