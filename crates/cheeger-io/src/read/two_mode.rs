//! Networks with two kinds of vertex, each with its own ids, so that user 7 is not item 7.

use cheeger::graph::Listing;
use rayon::prelude::*;

use super::listed::{self, Listed, Run};
use crate::ids::Texts;
use crate::{Ids, Input, ReadOptions, Result};

/// What the description of such an input says.
pub const DESCRIPTION: &str = "in two modes";

/// The graph of entries from the first kind to the second. `id` gives the text of a vertex of
/// either, in each of which the entries count from 0. A vertex is called `kind:id`.
pub fn input(
    mut runs: Vec<Run>,
    (kinds, counts): ([&str; 2], [usize; 2]),
    id: impl Fn(usize, usize) -> String,
    (source, weighted): (&str, bool),
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let total = listed::check_vertex_count(counts[0] as u64 + counts[1] as u64)?;
    listed::check_declared(total, listed::count(&runs))?;
    let is_outside = |pair: &[u32; 2]| (0..2).any(|side| pair[side] as usize >= counts[side]);
    if runs.par_iter().any(|run| run.entries.pairs.iter().any(is_outside)) {
        crate::error::refuse!("an entry lies outside the matrix; save it again");
    }
    runs.par_iter_mut()
        .for_each(|run| run.entries.pairs.iter_mut().for_each(|pair| pair[1] += counts[0] as u32));
    let name = |side: usize| (0..counts[side]).map(move |at| (side, at));
    let ids: Texts = name(0)
        .chain(name(1))
        .map(|(side, at)| format!("{}:{}", kinds[side], id(side, at)))
        .collect();
    let description = format!(
        "{source}, {DESCRIPTION}: {} × {} and {} × {}",
        counts[0], kinds[0], counts[1], kinds[1]
    );
    let options = ReadOptions { two_mode: true, symmetrize: None, ..options.clone() };
    Listed { runs, ids: Ids::Texts(ids), listing: Listing::Edges, weighted }
        .into_input(description, &options)
}

/// The rows and columns of a matrix, with ids that count from `first`.
pub fn matrix(
    runs: Vec<Run>,
    size: [usize; 2],
    first: usize,
    source: (&str, bool),
    options: &ReadOptions,
) -> Result<Input<'static>> {
    input(runs, (["row", "column"], size), |_, at| (first + at).to_string(), source, options)
}
