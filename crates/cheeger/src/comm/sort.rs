//! A sort across ranks, by regular sampling (Shi and Schaeffer, 1992).

use bytemuck::Pod;

use super::Team;

/// Samples from each rank for each piece of the sorted list.
const OVERSAMPLING: usize = 16;

/// Merges the ranks' ascending lists, so that each rank holds one stretch of the whole. Equal
/// keys end on one rank.
pub fn merge<T: Pod, K: Ord>(team: Team<'_>, items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<T> {
    if team.is_alone() {
        return items;
    }
    // One stride for all ranks gives each item the same chance.
    let stride = 1 + team.count(items.len()) / (OVERSAMPLING * team.ranks() * team.ranks().min(64));
    let mut samples =
        team.gather(&items.iter().skip(stride / 2).step_by(stride).copied().collect::<Vec<_>>());
    samples.sort_by_key(&key);
    let start = |rank: usize| match samples.get(rank * samples.len() / team.ranks()) {
        _ if rank == 0 => 0,
        Some(splitter) => items.partition_point(|item| key(item) < key(splitter)),
        None => items.len(),
    };
    let parcels =
        (0..team.ranks()).map(|rank| items[start(rank)..start(rank + 1)].to_vec()).collect();
    drop(items);
    let mut merged = team.route(parcels).concat();
    // The standard sort finds the runs, and merges them.
    merged.sort_by_key(key);
    merged
}
