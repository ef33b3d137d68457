//! Making every part connected.

use super::regroup::{Goal, regroup};
use super::solve::better;
use super::tree::cut_tree;
use super::tuning::CONNECTING;
use crate::graph::Components;
use crate::multilevel::balanced::{Level, Limits, Loads, Model, Solution, cycle, spread};
use crate::multilevel::cut::Plan;
use crate::{Error, NONE, Result, random};

/// The connected pieces of all parts.
pub fn pieces(level: &Level, labels: &[u32]) -> Components {
    level.graph.components_where(|u, v| labels[u] == labels[v])
}

/// Turns a partition into one of connected parts, as balanced as it can. It fails if it finds
/// no way to connect them.
pub fn connect(
    level: &Level,
    limits: &Limits,
    plan: &Plan,
    labels: Vec<u32>,
    seed: u64,
) -> Result<Vec<u32>> {
    let (free, plan) = (plan, plan.for_connected());
    let overload = |labels: &[u32]| Loads::new(level, limits, labels).overload();
    if pieces(level, &labels).count() == limits.parts() && overload(&labels) == 0.0 {
        return Ok(labels);
    }
    let fair = CONNECTING.fair * level.cost(&labels);
    let goal = common_goal(level, limits);
    let regrouped = |labels: &[u32], seed: u64| {
        let Some(goal) = &goal else { return Ok(None) };
        let (pieces, rng) = (pieces(level, labels).labels, random::stream(seed, 1));
        regroup(&level.graph, &pieces, goal, &plan.watch.monitor, rng)
    };
    let mut regroupings = 0..3;
    let is_good = |found: &Solution| found.overload == 0.0 && found.cost <= fair;
    let mut best: Option<Solution> = None;
    for attempt in 0..(2_000_000 / level.work() as u64).clamp(3, 40) {
        let seed = random::hash(seed, attempt);
        // Balance comes easiest from a spanning tree, and a small cut from another partition.
        let start = match attempt {
            0 => labels.clone(),
            _ if attempt % 2 == 0 && best.as_ref().is_some_and(|best| best.overload == 0.0) => {
                cycle(level, limits, free, &[], seed)?
            }
            _ => cut_tree(level, limits, (attempt % 2 == 1).then_some(&labels), seed),
        };
        let Some(mended) = mend(level, limits, start, seed) else { continue };
        let refined = plan.refine(level, limits, mended.into(), true, seed)?.labels;
        let mut found = Solution::new(level, limits, refined);
        // Only on a coarse level can a vertex take along what hangs from it.
        for round in 0..12 {
            if is_good(&found) {
                break;
            }
            let next = cycle(level, limits, &plan, &[&found.labels], random::hash(seed, round))?;
            let next = Solution::new(level, limits, next);
            let gains = next.overload < found.overload
                || (next.overload == 0.0 && next.cost < 0.98 * found.cost);
            if !gains && (round >= 2 || found.overload == 0.0) {
                break;
            }
            found = next;
        }
        let is_needed = best.as_ref().is_none_or(|best| best.overload > 0.0);
        if found.overload > 0.0
            && is_needed
            && regroupings.next().is_some()
            && let Some(balanced) = regrouped(&found.labels, seed)?
        {
            found = Solution::new(level, limits, polish(level, limits, &plan, balanced, seed)?);
            // Other starts would need the same, and end no better.
            if found.overload == 0.0 && level.graph.edge_count() < 3 * level.len() / 2 {
                return Ok(found.labels);
            }
        }
        best = best.into_iter().chain([found]).min_by(Solution::compare);
        if best.as_ref().is_some_and(is_good) {
            break;
        }
    }
    let mut best = best.map(|best| best.labels);
    let is_starved = |labels: &[u32]| {
        let loads = Loads::new(level, limits, labels);
        loads.overload() == 0.0 && loads.shortfall() > 0.0
    };
    if best.as_deref().is_none_or(is_starved)
        && let Some(fed) = regrouped(best.as_ref().unwrap_or(&labels), seed)?
    {
        let fed = polish(level, limits, &plan, fed, seed)?;
        best = best.into_iter().chain([fed]).reduce(|a, b| better(level, limits, a, b));
    }
    best.ok_or_else(|| {
        Error::Infeasible(format!(
            "found no {} connected parts that cover the components and hold the fixed vertices; \
             fix fewer vertices, ask for more parts or let parts be disconnected",
            limits.parts()
        ))
    })
}

/// What every part must meet, if any piece may be any part.
fn common_goal(level: &Level, limits: &Limits) -> Option<Goal> {
    let (most, least) = (limits.limits[0], limits.floors.iter().copied().fold(f64::MAX, f64::min));
    let are_alike = limits.width() == 1 && limits.limits.iter().all(|&limit| limit == most);
    (are_alike && most > 0.0 && level.fixed.is_empty()).then(|| Goal {
        count: limits.parts(),
        least,
        most,
    })
}

/// Lowers the cut of connected parts, and keeps their balance.
fn polish(
    level: &Level,
    limits: &Limits,
    plan: &Plan,
    mut labels: Vec<u32>,
    seed: u64,
) -> Result<Vec<u32>> {
    if !level.homes.is_empty() {
        send_home(level, limits.parts(), &mut labels);
    }
    let refined = plan.refine(level, limits, labels.clone().into(), true, seed)?.labels;
    labels = better(level, limits, labels, refined);
    for round in 0..3 {
        let next = cycle(level, limits, plan, &[&labels], random::hash(seed, round))?;
        labels = better(level, limits, labels, next);
    }
    Ok(labels)
}

/// Gives pieces the numbers of the old parts that they overlap, the largest overlap first.
fn send_home(level: &Level, k: usize, labels: &mut [u32]) {
    let mut pairs: Vec<_> =
        labels.iter().zip(&level.homes).map(|(&piece, home)| (piece, home.0)).collect();
    pairs.sort_unstable();
    let mut overlaps: Vec<_> =
        pairs.chunk_by(|a, b| a == b).filter(|run| run[0].1 != NONE).collect();
    overlaps.sort_by_key(|run| std::cmp::Reverse(run.len()));
    let (mut parts, mut taken) = (vec![NONE; k], vec![false; k]);
    for (piece, home) in overlaps.into_iter().map(|run| run[0]) {
        if parts[piece as usize] == NONE && !std::mem::replace(&mut taken[home as usize], true) {
            parts[piece as usize] = home;
        }
    }
    let free = (0..k as u32).filter(|&part| !taken[part as usize]);
    parts.iter_mut().filter(|part| **part == NONE).zip(free).for_each(|(part, free)| *part = free);
    labels.iter_mut().for_each(|label| *label = parts[*label as usize]);
}

/// Keeps one piece of each part, joins the part's pins to it, and shares out the other pieces.
fn mend(level: &Level, limits: &Limits, mut labels: Vec<u32>, seed: u64) -> Option<Vec<u32>> {
    let n = level.len();
    (0..n).filter(|&v| level.pin(v) != NONE).for_each(|v| labels[v] = level.pin(v));
    // Paths to pins are reserved, so that two parts do not take turns to cut each other's.
    let mut reserved: Vec<bool> = (0..n).map(|v| level.pin(v) != NONE).collect();
    for _ in 0..8 {
        let found = pieces(level, &labels);
        let mut ranks = vec![(false, 0.0); found.count()];
        for (v, &piece) in found.labels.iter().enumerate() {
            let (pinned, share) = &mut ranks[piece as usize];
            (*pinned, *share) = (*pinned || level.pin(v) != NONE, *share + level.share(v));
        }
        let mut mains = vec![NONE; limits.parts()];
        for (&piece, &part) in found.labels.iter().zip(&labels) {
            let main = &mut mains[part as usize];
            if *main == NONE || ranks[piece as usize] > ranks[*main as usize] {
                *main = piece;
            }
        }
        let mut joined: Vec<bool> =
            (0..n).map(|v| mains[labels[v] as usize] == found.labels[v]).collect();
        let strays: Vec<usize> = (0..n).filter(|&v| level.pin(v) != NONE && !joined[v]).collect();
        if strays.is_empty() {
            (0..n).filter(|&v| !joined[v]).for_each(|v| labels[v] = NONE);
            let labels = spread(level, limits, labels, seed);
            let whole = pieces(level, &labels).count() == limits.parts();
            return (whole && !Loads::new(level, limits, &labels).counts.contains(&0))
                .then_some(labels);
        }
        let mut previous = vec![NONE; n];
        for pin in strays {
            let part = labels[pin];
            let open = |v: usize| !reserved[v] || labels[v] == part;
            for v in
                shortest_path(level, &mut previous, pin, open, |v| joined[v] && labels[v] == part)?
            {
                (labels[v], reserved[v], joined[v]) = (part, true, true);
            }
        }
    }
    None
}

/// The vertices of a shortest way from `start` to a goal. `previous` is left clean.
fn shortest_path(
    level: &Level,
    previous: &mut [u32],
    start: usize,
    open: impl Fn(usize) -> bool,
    is_goal: impl Fn(usize) -> bool,
) -> Option<Vec<usize>> {
    let (mut queue, mut next) = (vec![start], 0);
    previous[start] = start as u32;
    while let Some(&v) = queue.get(next).filter(|&&v| !is_goal(v)) {
        for u in level.graph.neighbors(v).iter().map(|&u| u as usize) {
            if previous[u] == NONE && open(u) {
                previous[u] = v as u32;
                queue.push(u);
            }
        }
        next += 1;
    }
    let back = |&v: &usize| (v != start).then(|| previous[v] as usize);
    let path = queue.get(next).map(|&goal| std::iter::successors(Some(goal), back).collect());
    queue.iter().for_each(|&v| previous[v] = NONE);
    path
}
