//! From neighbour lists to a weighted graph.

use super::lists::{Lists, Near};

use crate::graph::{Entries, Listing, Rules};
use crate::parallel::Share;
use crate::{Graph, Result, parallel};

/// The weight of each entry of a list, from 1 at distance 0 to `e⁻⁴` at the last.
pub fn affinities(list: &[Near]) -> impl Iterator<Item = (usize, f64)> {
    let reach = list.last().map_or(0.0, |last| last.square()).clamp(f32::MIN_POSITIVE, f32::MAX);

    list.iter()
        .map(move |near| (near.point(), f64::from((-4.0 * (near.square() / reach).min(1.0)).exp())))
}

/// The graph on every row. `rows` gives each distinct point's first row, and `originals`
/// each row's point. A further copy has
/// the neighbours of its original, and that original too.
pub fn graph(
    rows: &[u32],
    lists: &Lists,
    originals: Vec<u32>,
    bridges: &[(u32, u32, f64)],
) -> Result<Graph> {
    let n = originals.len();
    let listed = |row: usize| {
        let point = originals[row] as usize;
        let near = affinities(lists.of(point)).map(|(other, weight)| (rows[other], weight / 2.0));
        near.chain((rows[point] as usize != row).then_some((rows[point], 0.5)))
    };
    // An edge that both ends list is made by the lower, with both weights.
    let edges_of = |row: usize| {
        let originals = &originals;
        let (point, is_first) =
            (originals[row] as usize, rows[originals[row] as usize] as usize == row);
        listed(row).filter_map(move |(other, weight)| {
            let theirs = lists.of(originals[other as usize] as usize);
            match theirs.iter().position(|near| is_first && near.point() == point) {
                None => Some((row as u32, other, weight)),
                Some(_) if (other as usize) < row => None,
                Some(at) => Some((
                    row as u32,
                    other,
                    weight + affinities(&[theirs[at], theirs[theirs.len() - 1]]).next()?.1 / 2.0,
                )),
            }
        })
    };
    let mut runs: Vec<Entries> =
        parallel::spans(n, parallel::CHUNK).par_map(|range| range.flat_map(edges_of).collect());
    runs.push(bridges.iter().map(|&(a, b, w)| (rows[a as usize], rows[b as usize], w)).collect());
    let graph = Rules::default().read(n, &runs, Listing::Summed, true)?.0;
    Ok(if rows.len() < n { graph.with_originals(originals) } else { graph })
}
