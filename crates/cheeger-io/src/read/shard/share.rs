//! What a rank has read, and how the ranks agree on a failure.

use cheeger::distributed::{Rows, Team};

use crate::{Error, Ids, Result};

/// One rank's share of a graph.
#[derive(Debug)]
#[non_exhaustive]
pub struct Shard {
    /// The rows of consecutive vertices.
    pub rows: Rows,
    /// The user's id of each of those.
    pub ids: Ids,
    /// How the file was read.
    pub description: String,
    /// What was merged or dropped on all ranks.
    pub notes: Vec<String>,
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
