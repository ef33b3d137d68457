//! A square matrix of distances, as a graph of near rows.

use cheeger::{Graph, NeighborOptions};
use rayon::prelude::*;

use crate::error::refuse;
use crate::{Ids, ReadOptions, Result};

/// The least weight, which keeps an edge between far groups above rounding.
const LIGHTEST: f64 = 1e-6;

/// Whether a matrix is full, has a zero diagonal and obeys the triangle inequality, on up to 40
/// evenly spread rows.
pub fn look_like<T: Copy + Into<f64>>(values: &[T], n: usize) -> bool {
    let at = |u: usize, v: usize| values[u * n + v].into();
    let rows = || (0..n).step_by(n.div_ceil(40).max(1));
    let pairs = || rows().flat_map(|u| rows().map(move |v| (u, v)));
    // The slack allows for rounded entries.
    let direct = |(u, v)| rows().all(|w| at(u, v) <= 1.01 * (at(u, w) + at(w, v)));
    n > 3
        && pairs().all(|(u, v)| if u == v { at(u, v) == 0.0 } else { at(u, v) > 0.0 })
        && pairs().any(|(u, v)| u != v && at(u, v) != at(0, 1))
        && pairs().all(direct)
}

/// Joins each row to its nearest, and gives their number. An edge weighs `exp(−d²/σᵤσᵥ)`, where σ
/// is the distance to the farthest of those. A minimum spanning tree joins the groups.
pub fn graph<T: Copy + Into<f64> + Sync>(
    values: &[T],
    ids: &Ids,
    options: &ReadOptions,
) -> Result<(Graph, usize)> {
    let (n, at) = (ids.count(), |u: usize, v: usize| -> f64 { values[u * ids.count() + v].into() });
    let largest = values.par_iter().map(|&d| d.into()).reduce(|| 0.0, f64::max);
    let unfit = |u, v| {
        let mirrored = if u == v { 0.0 } else { at(v, u) };
        at(u, v).min(mirrored) < -1e-9 * largest || (at(u, v) - mirrored).abs() > 1e-5 * largest
    };
    let first = |u| (0..=u).find(|&v| unfit(u, v)).map(|v| (u, v));
    if let Some((u, v)) = (0..n).into_par_iter().find_map_first(first) {
        refuse!(
            "the distance from {} to {} is {}, and {} back; give distances that are symmetric, \
             not negative, and 0 on the diagonal",
            ids.text(u),
            ids.text(v),
            at(u, v),
            at(v, u)
        );
    }
    let count = options.nearest.unwrap_or(NeighborOptions::default().neighbors);
    let count = count.max(1).min(n.saturating_sub(1));
    let nearest_of = |u: usize| {
        let mut others: Vec<_> = (0..n).filter(|&v| v != u).collect();
        if count < others.len() {
            others.select_nth_unstable_by(count, |&a, &b| {
                at(u, a).total_cmp(&at(u, b)).then(a.cmp(&b))
            });
        }
        others[..count].to_vec()
    };
    let nearest: Vec<_> = (0..n).into_par_iter().map(nearest_of).collect();
    let scales: Vec<_> =
        (0..n).map(|u| nearest[u].iter().fold(0.0, |most, &v| at(u, v).max(most))).collect();
    let near = (0..n).flat_map(|u| nearest[u].iter().map(move |&v| (u, v)));
    let mut pairs: Vec<_> =
        near.chain(spanning_tree(n, at)).map(|(u, v)| (u.min(v), u.max(v))).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let edge = |(u, v): (usize, usize)| {
        let spread =
            if at(u, v) > 0.0 { at(u, v) / scales[u] * (at(u, v) / scales[v]) } else { 0.0 };
        (u as u32, v as u32, (-spread).exp().max(LIGHTEST))
    };
    Ok((Graph::from_weighted_edges(n, pairs.into_iter().map(edge))?, count))
}

/// The edges of a minimum spanning tree, by Prim's method.
fn spanning_tree(n: usize, at: impl Fn(usize, usize) -> f64) -> Vec<(usize, usize)> {
    let mut outside: Vec<_> = (1..n).map(|v| (at(0, v), 0, v)).collect();
    let mut edges = Vec::new();
    while let Some(next) = (0..outside.len()).min_by(|&a, &b| outside[a].0.total_cmp(&outside[b].0))
    {
        let (_, from, joined) = outside.swap_remove(next);
        edges.push((from, joined));
        for link in outside.iter_mut().filter(|link| at(joined, link.2) < link.0) {
            *link = (at(joined, link.2), joined, link.2);
        }
    }
    edges
}
