//! The last resorts for balance, where weights are so coarse that it is a packing problem.

use super::{Loads, Structure};
use crate::graph::Groups;
use crate::{Monitor, NONE, Result, random};

/// Gives each empty part the free vertex that another part misses least.
pub fn fill_empty<G: Structure>(loads: &mut Loads<G>, labels: &mut [u32]) {
    let mut empty: Vec<u32> = loads.parts().filter(|&p| loads.counts[p as usize] == 0).collect();
    if empty.is_empty() {
        return;
    }
    let level = loads.level;
    let mut free: Vec<(bool, f64, usize)> = (0..level.len())
        .filter(|&v| level.pin(v) == NONE)
        .map(|v| (!loads.relieves(v, labels[v]), level.graph.attachment(labels, v), v))
        .collect();
    free.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for must_fit in [true, false] {
        for &(_, _, v) in &free {
            let Some(&part) = empty.last() else { return };
            if loads.counts[labels[v] as usize] > 1 && (!must_fit || loads.fits(v, part)) {
                loads.relabel(labels, v, part);
                empty.pop();
            }
        }
    }
}

/// Tries ever harder, and with ever less regard for the cut, to bring all parts within their
/// limits. The overload never ends higher than it began.
pub fn pack<G: Structure>(
    loads: &mut Loads<G>,
    labels: &mut [u32],
    monitor: &Monitor,
    seed: u64,
) -> Result<()> {
    trade(loads, labels, false, monitor, seed)?;
    for keep in [true, false] {
        if loads.overload() > 0.0 {
            place_heaviest_first(loads, labels, keep, monitor)?;
        }
    }
    trade(loads, labels, true, monitor, seed)
}

/// Random moves and swaps that lower the overload or, when it may `wander`, do not raise it.
fn trade<G: Structure>(
    loads: &mut Loads<G>,
    labels: &mut [u32],
    wander: bool,
    monitor: &Monitor,
    seed: u64,
) -> Result<()> {
    let (level, n) = (loads.level, labels.len());
    let mut rng = random::stream(seed, u64::from(wander));
    let over = |loads: &Loads<G>, part: u32| loads.excess(part).max(0.0);
    for _ in 0..40 {
        monitor.check()?;
        let mut full: Vec<u32> = loads.parts().filter(|&part| over(loads, part) > 0.0).collect();
        if full.is_empty() {
            break;
        }
        let groups = Groups::new(labels, loads.counts.len());
        for _ in 0..(20 * n).min(5000) + n.min(1 << 20) {
            let Some(at) = rng.choice(0..full.len()) else { break };
            let v = match wander && rng.bool() {
                true => rng.usize(..n),
                false => rng.choice(groups.members(full[at] as usize)).map_or(0, |&v| v as usize),
            };
            // Trades across a border cost the least cut, so they get most of the chances.
            let near =
                level.graph.random_neighbor(v, &mut rng).filter(|_| !wander && rng.u8(..) > 0);
            let u = near.map_or_else(|| rng.usize(..n), |u| u as usize);
            let (a, b, swap) = (labels[v], labels[u], rng.bool());
            let pinned = level.pin(v) != NONE || (swap && level.pin(u) != NONE);
            if a == b || pinned || (!swap && loads.counts[a as usize] == 1) {
                continue;
            }
            let before = over(loads, a) + over(loads, b);
            let moves = &[(v, a, b), (u, b, a)][..1 + usize::from(swap)];
            moves.iter().for_each(|&(v, _, to)| loads.relabel(labels, v, to));
            let after = over(loads, a) + over(loads, b);
            if after > before || (!wander && after >= before * (1.0 - 1e-9)) {
                moves.iter().for_each(|&(v, from, _)| loads.relabel(labels, v, from));
            } else if over(loads, full[at]) == 0.0 {
                full.swap_remove(at);
            }
        }
    }
    Ok(())
}

/// First fit in order of falling weight, with backtracking, which is exhaustive on a small
/// graph. With `keep`, each vertex tries its own part first. Changes nothing if it fails.
fn place_heaviest_first<G: Structure>(
    loads: &mut Loads<G>,
    labels: &mut [u32],
    keep: bool,
    monitor: &Monitor,
) -> Result<()> {
    let (level, parts) = (loads.level, loads.counts.len() as u32);
    let mut order: Vec<usize> = (0..labels.len()).collect();
    let is_free = |v: usize| level.pin(v) == NONE;
    order.sort_by(|&a, &b| {
        is_free(a).cmp(&is_free(b)).then(level.share(b).total_cmp(&level.share(a)))
    });
    let mut trial = Loads::new(level, loads.limits, &[]);
    let part_of =
        |v: usize, turn: u32| if keep || !is_free(v) { (labels[v] + turn) % parts } else { turn };
    let book = |trial: &mut Loads<G>, v: usize, part: u32, sign: i32| {
        trial.book(v, part, sign);
        trial.counts[part as usize] == u32::from(sign > 0)
    };
    // The turn that each placed vertex took.
    let (mut turns, mut turn, mut empty) = (Vec::new(), 0, parts as usize);
    for step in 0..1_000_000 + 64 * labels.len() {
        if step % (1 << 16) == 0 {
            monitor.check()?;
        }
        let Some(&v) = order.get(turns.len()) else {
            let placed: Vec<u32> =
                order.iter().zip(turns).map(|(&v, turn)| part_of(v, turn)).collect();
            order.iter().zip(placed).for_each(|(&v, part)| labels[v] = part);
            *loads = trial;
            break;
        };
        if turn == if is_free(v) { parts } else { 1 } {
            let Some(last) = turns.pop() else { break };
            let v = order[turns.len()];
            empty += usize::from(book(&mut trial, v, part_of(v, last), -1));
            turn = last + 1;
            continue;
        }
        let part = part_of(v, turn);
        let fills = trial.counts[part as usize] == 0;
        if trial.fits(v, part) && empty - usize::from(fills) < order.len() - turns.len() {
            empty -= usize::from(book(&mut trial, v, part, 1));
            turns.push(std::mem::take(&mut turn));
        } else {
            turn += 1;
        }
    }
    Ok(())
}
