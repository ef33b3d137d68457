//! From entries on any rank to each rank's rows, under the rules of one machine.

use bytemuck::{Pod, Zeroable};
use cheeger::distributed::{Rows, Team, owner};
use cheeger::graph::{Entries, Listing, Refusal, Rules, Tally};

use super::share::agree;
use crate::{Error, ReadOptions, Result};

/// One entry of a file.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Entry {
    pub ends: [u64; 2],
    pub weight: f64,
    pub line: u64,
}

/// The rows of the vertices from `starts[rank]` on. `kind` is the listing and whether it has
/// weights. `name` gives the user's id of a vertex, and all ranks call it together.
///
/// All entries of one pair meet on one rank, where [`Rules::read`] merges them.
pub fn assemble(
    team: Team<'_>,
    starts: &[u64],
    mut entries: Vec<Entry>,
    (listing, weighted): (Listing, bool),
    options: &ReadOptions,
    name: &dyn Fn(u64) -> u64,
) -> Result<(Rows, Tally)> {
    let mut rules = Rules { pattern_if_needed: false, ..options.rules() };
    let is_matrix = matches!(listing, Listing::Matrix | Listing::Triangle);
    let excess = (is_matrix && !rules.unweighted)
        .then(|| has_excess(team, starts, &entries, listing))
        .flatten();
    if excess == Some(true) && !options.pattern_if_needed {
        return Err(Error::refused(
            "the matrix is a Laplacian plus a diagonal, which many ranks do not take; run on one machine",
        ));
    }
    let laplacian = excess == Some(false);
    if laplacian {
        entries.retain(|entry| entry.ends[0] != entry.ends[1]);
        entries.iter_mut().for_each(|entry| entry.weight = -entry.weight);
    }
    // Either end's owner serves, and the parity shares the pairs evenly.
    let judge = |[u, v]: [u64; 2]| {
        owner(starts, if (u ^ v).count_ones() % 2 == 0 { u.min(v) } else { u.max(v) })
    };
    let entries = route(team, entries, |entry| judge(entry.ends));
    let mut vertices: Vec<u64> = entries.iter().flat_map(|entry| entry.ends).collect();
    vertices.sort_unstable();
    vertices.dedup();
    let places: foldhash::HashMap<u64, u32> = vertices.iter().copied().zip(0..).collect();
    let run: Entries = entries
        .iter()
        .map(|entry| (places[&entry.ends[0]], places[&entry.ends[1]], entry.weight))
        .collect();
    drop(places);
    let runs = [run];

    let mut merged = rules.read(vertices.len(), &runs, listing, weighted);
    // One rank's share of a signed matrix may look like a Laplacian.
    if let Some((u, v, weight)) = runs[0].iter().find(|entry| entry.2 < 0.0)
        && merged.as_ref().is_ok_and(|(_, tally)| tally.laplacian)
    {
        merged = Err(Refusal::Signed { pair: [u, v], weight });
    }
    let signed = team.any(matches!(merged, Err(Refusal::Signed { .. })));
    let pattern = is_matrix
        && options.pattern_if_needed
        && (signed || team.any(matches!(merged, Err(Refusal::Unequal { .. }))));
    if pattern {
        rules.unweighted = true;
        merged = rules.read(vertices.len(), &runs, listing, weighted);
    }
    let (graph, mut tally) = explain(team, merged, &vertices, &entries, name)?;
    drop((entries, runs));
    for count in [
        &mut tally.loops,
        &mut tally.zeros,
        &mut tally.repeats,
        &mut tally.mirrored,
        &mut tally.symmetrized,
    ] {
        *count = team.count(*count);
    }
    (tally.added, tally.laplacian) = (team.any(tally.added), laplacian);
    tally.pattern_of = pattern.then_some(if signed { "signed" } else { "unsymmetric" });

    let both_ways =
        (0..vertices.len()).flat_map(|u| graph.edges_of(u).map(move |(v, weight)| (u, v, weight)));
    let halves =
        both_ways.map(|(u, v, weight)| [vertices[u], vertices[v], weight.to_bits()]).collect();
    drop((graph, vertices));
    let mut halves: Vec<[u64; 3]> = route(team, halves, |half| owner(starts, half[0]));
    halves.sort_unstable();
    let (first, end) = (starts[team.rank()], starts[team.rank() + 1]);
    let mut offsets = vec![0; (end - first) as usize + 1];
    halves.iter().for_each(|half| offsets[(half[0] - first) as usize + 1] += 1);
    (1..offsets.len()).for_each(|row| offsets[row] += offsets[row - 1]);
    let weights = halves
        .iter()
        .map(|half| f64::from_bits(half[2]))
        .filter(|_| weighted || rules.symmetrize.is_some())
        .collect();
    Ok((
        Rows {
            offsets,
            neighbors: halves.iter().map(|half| half[1]).collect(),
            weights,
            ..Rows::default()
        },
        tally,
    ))
}

fn route<T: Pod>(team: Team<'_>, items: Vec<T>, rank: impl Fn(&T) -> usize) -> Vec<T> {
    let mut parcels = vec![Vec::new(); team.ranks()];
    items.into_iter().for_each(|item| parcels[rank(&item)].push(item));
    team.route(parcels).into_iter().flatten().collect()
}

/// Whether some row sums to more than 0, if the matrix is a Laplacian plus a nonnegative diagonal.
fn has_excess(team: Team<'_>, starts: &[u64], entries: &[Entry], listing: Listing) -> Option<bool> {
    let off = || entries.iter().filter(|entry| entry.ends[0] != entry.ends[1]);
    if !team.any(off().any(|entry| entry.weight < 0.0))
        || team.any(off().any(|entry| entry.weight > 0.0))
    {
        return None;
    }
    let mirrors = off()
        .filter(|_| listing == Listing::Triangle)
        .map(|entry| [entry.ends[1], entry.weight.to_bits()]);
    let terms = entries
        .iter()
        .map(|entry| [entry.ends[0], entry.weight.to_bits()])
        .chain(mirrors)
        .collect();
    let mut sums = vec![[0.0; 2]; (starts[team.rank() + 1] - starts[team.rank()]) as usize];
    for [row, bits] in route(team, terms, |term: &[u64; 2]| owner(starts, term[0])) {
        let [sum, size] = &mut sums[(row - starts[team.rank()]) as usize];
        (*sum, *size) = (*sum + f64::from_bits(bits), *size + f64::from_bits(bits).abs());
    }
    let any_past = |sign: f64| team.any(sums.iter().any(|[sum, size]| sign * sum > 1e-5 * size));
    (!any_past(-1.0)).then(|| any_past(1.0))
}

/// Gives the first rank's refusal its line and the user's ids.
fn explain<T>(
    team: Team<'_>,
    merged: Result<T, Refusal>,
    vertices: &[u64],
    entries: &[Entry],
    name: &dyn Fn(u64) -> u64,
) -> Result<T> {
    let pair = match merged {
        Err(
            Refusal::Weight { pair, .. }
            | Refusal::Signed { pair, .. }
            | Refusal::Unequal { pair, .. },
        ) => Some(pair),
        _ => None,
    };
    let ends = pair.map_or([0; 2], |pair| pair.map(|v| vertices[v as usize]));
    let ids = if team.any(pair.is_some()) { ends.map(name) } else { ends };
    let explained = merged.map_err(|refusal| {
        let error = Error::refused(
            refusal
                .describe(|v| ids[usize::from(pair.is_some_and(|pair| pair[0] != v))].to_string()),
        );
        let lines = entries.iter().filter(|entry| {
            pair.is_some() && (entry.ends == ends || entry.ends == [ends[1], ends[0]])
        });
        let at_fault = lines
            .max_by_key(|entry| (!(entry.weight >= 0.0 && entry.weight.is_finite()), entry.line));
        at_fault.map(|entry| entry.line).into_iter().fold(error, Error::at_line)
    });
    agree(team, explained)
}
