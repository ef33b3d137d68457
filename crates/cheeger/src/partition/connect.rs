//! Making every part connected.

use super::tree::cut_tree;
use crate::graph::Components;
use crate::multilevel::balanced::{Level, Limits, Loads, Model, Solution, cycle, spread};
use crate::multilevel::cut::Plan;
use crate::{Error, NONE, Result, random};

/// The search ends at a cut within this factor of the one that needed no connected parts.
const FAIR: f64 = 1.25;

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
    let fair = FAIR * level.cost(&labels);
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
        best = best.into_iter().chain([found]).min_by(Solution::compare);
        if best.as_ref().is_some_and(is_good) {
            break;
        }
    }
    best.map(|best| best.labels).ok_or_else(|| {
        Error::Infeasible(format!(
            "found no {} connected parts that cover the components and hold the fixed vertices; \
             fix fewer vertices, ask for more parts or let parts be disconnected",
            limits.parts()
        ))
    })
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
