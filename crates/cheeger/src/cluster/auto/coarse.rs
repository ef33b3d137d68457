//! The search on the coarsest graph: merge groups down to k, then split one and merge two for
//! as long as that helps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::dendrogram::Dendrogram;
use super::objective::{Kind, Objective};
use crate::cluster::seeds;
use crate::random::Rng;
use crate::refine::{Cost, Level};
use crate::{Monitor, Result};

/// The best partition of `level` into `k` clusters that `trials` changes find.
pub fn search(
    level: &Level<'_>,
    k: usize,
    objective: Objective,
    trials: usize,
    rng: &mut Rng,
    monitor: &Monitor,
) -> Result<Vec<u32>> {
    let groups = Dendrogram::new(level).groups(k + (k / 2).clamp(2, 16));
    let (mut labels, mut count) = pack(level, groups.labels, groups.sizes.len(), k + 16);
    while count > k {
        level.improve(&mut labels, count, objective, 0);
        merge(level, &mut labels, count, objective, None);
        count -= 1;
    }
    let mut value = level.improve(&mut labels, k, objective, 1);
    let (mut best, mut least) = (labels.clone(), value);
    for trial in 0..if k > 1 && k < level.size() { trials } else { 0 } {
        monitor.check()?;
        let mut next = labels.clone();
        let vertex = match objective.kind {
            // Small clusters are what this search is for, so each gets its turn.
            Kind::BareCut => {
                next.iter().position(|&label| label as usize == trial % k).unwrap_or(0)
            }
            _ => rng.usize(..next.len()),
        };
        let old = next[vertex];
        seeds::split(&level.graph, &mut next, &[], vertex, k as u32);
        if !next.contains(&(k as u32)) {
            continue;
        }
        level.improve(&mut next, k + 1, objective, 0);
        merge(level, &mut next, k + 1, objective, Some((old, k as u32)));
        let found = level.improve(&mut next, k, objective, 0);
        // A little may be lost at first, to get out of shallow minima.
        if found
            <= value + 0.1 * value / k as f64 * rng.f64() * (1.0 - trial as f64 / trials as f64)
        {
            (labels, value) = (next, found);
        }
        if value < least {
            (best, least) = (labels.clone(), value);
        }
    }
    Ok(best)
}

/// Packs more than `most` separate groups into that many, heaviest first onto the lightest.
fn pack(level: &Level<'_>, labels: Vec<u32>, count: usize, most: usize) -> (Vec<u32>, usize) {
    if count <= most {
        return (labels, count);
    }
    let masses = crate::measure::totals(&labels, count, &level.mass);
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| masses[b].total_cmp(&masses[a]));
    let mut bins: BinaryHeap<_> = (0..most as u32).map(|bin| Reverse((0u64, bin))).collect();
    let mut bin_of = vec![0; count];
    for group in order {
        if let Some(mut lightest) = bins.peek_mut() {
            bin_of[group] = lightest.0.1;
            lightest.0.0 = (f64::from_bits(lightest.0.0) + masses[group]).to_bits();
        }
    }
    (labels.iter().map(|&label| bin_of[label as usize]).collect(), most)
}

/// Merges the two of `count` clusters, other than the pair `except`, that cost least together.
fn merge(
    level: &Level<'_>,
    labels: &mut [u32],
    count: usize,
    objective: Objective,
    except: Option<(u32, u32)>,
) {
    let parts = level.contracted(labels, count);
    let own = |part: usize| objective.of(parts.degree[part], parts.mass[part]);
    let change = |&(a, b, weight): &(usize, usize, f64)| {
        let cut = (parts.degree[a] + parts.degree[b] - 2.0 * weight).max(0.0);
        objective.of(cut, parts.mass[a] + parts.mass[b]) - own(a) - own(b)
    };
    // Clusters that do not touch may merge too, and then the lightest are the cheapest.
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| parts.mass[a].total_cmp(&parts.mass[b]));
    let lightest = (order[0].min(order[1]), order[0].max(order[1]), 0.0);
    let touching = parts.graph.edges().filter(|&(a, b, _)| except != Some((a as u32, b as u32)));
    let (kept, gone, _) = touching
        .fold(lightest, |best, pair| if change(&pair) < change(&best) { pair } else { best });
    for label in labels {
        *label = match *label as usize {
            part if part == gone => kept as u32,
            part if part == count - 1 => gone as u32,
            _ => *label,
        };
    }
}
