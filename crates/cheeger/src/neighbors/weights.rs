//! From neighbour lists to a weighted graph.

use super::lists::{Lists, Near};

use crate::graph::{Entries, Listing, Rules};
use crate::parallel::{self, CHUNK, Share};
use crate::{Graph, Result};

/// The weight of each entry of a list, from 1 at distance 0 to `e⁻⁴` at the last.
pub fn affinities(list: &[Near]) -> impl Iterator<Item = (usize, f64)> {
    let reach = list.last().map_or(0.0, |last| last.square()).clamp(f32::MIN_POSITIVE, f32::MAX);

    list.iter()
        .map(move |near| (near.point(), f64::from((-4.0 * (near.square() / reach).min(1.0)).exp())))
}

/// The graph on every row. `rows` gives each distinct point's first row, and `originals`
/// each row's point. A further copy has the neighbours of its original, and that original too.
pub fn graph(
    rows: &[u32],
    lists: Lists,
    originals: Vec<u32>,
    bridges: &[(u32, u32, f64)],
) -> Result<Graph> {
    let (n, owned) = (originals.len(), lists);
    let lists = &owned;
    // An edge that both ends list is made by the lower, with both weights.
    let edges_of = |place: usize| {
        let point = lists.owner(place);
        affinities(lists.at(place)).filter_map(move |(other, mut weight)| {
            let theirs = lists.of(other);
            if let Some(&back) = theirs.iter().find(|near| near.point() == point) {
                if other < point {
                    return None;
                }
                weight += affinities(&[back, theirs[theirs.len() - 1]]).next()?.1;
            }
            Some((rows[point], rows[other], weight / 2.0))
        })
    };
    let edges_of_copy = |&row: &u32| {
        let point = originals[row as usize] as usize;
        let near = affinities(lists.of(point)).chain([(point, 1.0)]);
        near.map(move |(other, weight)| (row, rows[other], weight / 2.0))
    };
    let copies =
        parallel::filter(n, 8 * CHUNK, |row| rows[originals[row] as usize] as usize != row);
    let mut runs: Vec<Entries> =
        parallel::spans(rows.len(), CHUNK).par_map(|places| places.flat_map(edges_of).collect());
    runs.extend(copies.chunks(CHUNK).par_map(|rows| rows.iter().flat_map(edges_of_copy).collect()));
    runs.push(bridges.iter().map(|&(a, b, w)| (rows[a as usize], rows[b as usize], w)).collect());
    drop(owned);
    let graph = Rules::default().read(n, &runs, Listing::Summed, true)?.0;
    Ok(if rows.len() < n { graph.with_originals(originals) } else { graph })
}
