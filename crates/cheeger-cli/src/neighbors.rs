//! The step from points to a graph.

use cheeger::{Graph, Monitor, Points};

use crate::{Error, Result};

/// How points become a graph.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct NeighborArgs {}

/// Joins each point to its neighbours, as vertex `i` for point `i`. It may add to `notes`.
pub fn connect(
    _points: &Points,
    _args: &NeighborArgs,
    _monitor: &Monitor,
    _notes: &mut Vec<String>,
) -> Result<Graph> {
    Err(Error::refused("points cannot be turned into a graph yet; give a graph"))
}
