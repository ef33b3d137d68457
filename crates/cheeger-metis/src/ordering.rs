//! Orderings and separators.

use cheeger::order::{OrderOptions, order, refine_separator, separator};
use cheeger::partition::Effort;
use cheeger::{Graph, NONE};

use crate::input::{self, Rows};
use crate::options::{Options, Slot};
use crate::{Index, Result, require};

/// The library's options. Each separator that the caller asks for beyond one raises the effort.
fn settings(options: Options, least: Effort) -> Result<OrderOptions> {
    options.check_unused(true)?;
    let effort = match options.count(Slot::Nseps, 1)? {
        1 => least,
        2 => Effort::Default,
        _ => Effort::Best,
    };
    Ok(OrderOptions { effort, seed: options.seed(), ..Default::default() })
}

/// The vertex at each position.
pub fn permutation(graph: &Graph, options: Options) -> Result<Vec<u32>> {
    let unknowns = graph.vertex_weights().map(Vec::from);
    Ok(order(graph, &OrderOptions { unknowns, ..settings(options, Effort::Fast)? })?.permutation)
}

/// The side of each vertex, or 2 in the separator.
pub fn sides(graph: &Graph, options: Options) -> Result<Vec<u32>> {
    Ok(separator(graph, options.imbalance(200)?, &settings(options, Effort::Default)?)?)
}

/// Improves a separator. A vertex whose marker is not −1 may leave it for that side only, and no
/// side may pass the heavier one's present weight by more than `tolerance` times.
pub fn refined(
    rows: Rows,
    weights: &[Index],
    sides: Vec<Index>,
    markers: &[Index],
    tolerance: f32,
) -> Result<Vec<u32>> {
    require(sides.iter().all(|side| (0..=2).contains(side)))?;
    let graph = input::weighted(rows.graph(&[])?, weights)?;
    let sides = sides.into_iter().map(|side| side as u32).collect();
    let only = markers.iter().map(|&side| if side == -1 { NONE } else { side as u32 }).collect();
    Ok(refine_separator(&graph, sides, only, tolerance.into())?)
}

/// An order whose separator tree is complete down to `leaves` subdomains, and the weight of each
/// node of that tree: the subdomains, then the separators level by level, and the top one last.
pub fn for_processors(
    graph: &Graph,
    leaves: usize,
    options: Options,
    given: &[Index],
) -> Result<(Vec<u32>, Vec<Index>)> {
    let mut ids: Vec<u32> = (0..graph.vertex_count() as u32).collect();
    let mut sizes = vec![0; 2 * leaves - 1];
    let total = |ids: &[u32]| {
        let weights = ids.iter().map(|&v| given.get(v as usize).copied().unwrap_or(1));
        weights.fold(0, Index::saturating_add)
    };
    for (node, weight) in dissect(graph, &mut ids, (0, leaves), options, &total)? {
        sizes[2 * leaves - 2 - node] = weight;
    }
    Ok((ids, sizes))
}

/// Sorts `ids`, and lists the weights of the nodes from this one down, numbered as in a heap.
fn dissect(
    graph: &Graph,
    ids: &mut [u32],
    (node, leaves): (usize, usize),
    options: Options,
    total: &(dyn Fn(&[u32]) -> Index + Sync),
) -> Result<Vec<(usize, Index)>> {
    let sort = |ids: &mut [u32], order: &[u32]| {
        let sorted: Vec<u32> = order.iter().map(|&v| ids[v as usize]).collect();
        ids.copy_from_slice(&sorted);
    };
    if node + 1 >= leaves || ids.is_empty() {
        sort(ids, &permutation(graph, options)?);
        return Ok(vec![(node, total(ids))]);
    }
    let mut members = [const { Vec::new() }; 3];
    sides(graph, options)?.iter().zip(0..).for_each(|(&side, v)| members[side as usize].push(v));
    sort(ids, &members.concat());
    let (first, rest) = ids.split_at_mut(members[0].len());
    let (second, last) = rest.split_at_mut(members[1].len());
    let below = |side: usize, ids: &mut [u32]| {
        let child = (2 * node + 2 - side, leaves);
        dissect(&graph.subgraph(&members[side])?, ids, child, options, total)
    };
    let (first, second) = rayon::join(|| below(0, first), || below(1, second));
    Ok([first?, second?, vec![(node, total(last))]].concat())
}
