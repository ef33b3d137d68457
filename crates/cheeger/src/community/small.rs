//! A least size for communities.

use super::level::{Level, Null, combined};
use crate::NONE;
use crate::graph::find;

/// Merges each community of under `least` vertices into the neighbour that costs least, smallest
/// first. One that no neighbour has room for gets [`NONE`], unless it is pinned.
pub fn absorb_small<const D: usize>(
    level: &Level<'_, D>,
    null: Null<D>,
    labels: &mut [u32],
    count: usize,
    least: usize,
) {
    loop {
        let mut coarse = level.contracted(labels, count);
        let mut small: Vec<usize> =
            (0..count).filter(|&c| (1..least).contains(&(coarse.sizes[c] as usize))).collect();
        small.sort_by_key(|&c| coarse.sizes[c]);
        let (mut parents, mut has_merged): (Vec<u32>, _) = ((0..count as u32).collect(), false);
        for &own in &small {
            let against = |other: usize| {
                let edges = coarse.repulsion.iter().flat_map(|graph| graph.edges_of(own));
                edges.filter(|edge| edge.0 == other).map(|edge| edge.1).sum::<f64>()
            };
            let options = coarse.graph.edges_of(own).filter_map(|(other, tie)| {
                let root = find(&mut parents, other as u32) as usize;
                let fits = root != own && coarse.sizes[root] + coarse.sizes[own] <= null.largest;
                let gain =
                    tie - against(other) - null.expected(&coarse.masses[own], &coarse.masses[root]);
                (fits && !(coarse.is_pinned(own) && coarse.is_pinned(root))).then_some((gain, root))
            });
            let best = options.max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((_, root)) = best.filter(|_| (coarse.sizes[own] as usize) < least) {
                (parents[own], has_merged) = (root as u32, true);
                coarse.masses.to_mut()[root] =
                    combined(&coarse.masses[root], 1.0, &coarse.masses[own]);
                coarse.sizes.to_mut()[root] += coarse.sizes[own];
                if coarse.is_pinned(own) {
                    coarse.pinned.to_mut()[root] = true;
                }
            }
        }
        if !has_merged {
            small.iter().filter(|&&c| !coarse.is_pinned(c)).for_each(|&c| parents[c] = NONE);
            return labels.iter_mut().for_each(|label| *label = parents[*label as usize]);
        }
        labels.iter_mut().for_each(|label| *label = find(&mut parents, *label));
    }
}
