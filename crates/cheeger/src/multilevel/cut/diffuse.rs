//! Balancing along chains of neighbouring parts, which keeps parts in one piece.

use std::collections::HashSet;

use super::borders::Borders;
use crate::multilevel::balanced::Loads;
use crate::{Monitor, NONE, Result, random};

/// Passes excess weight from part to part, on the shortest way to one with room.
pub fn diffuse(borders: &mut Borders, monitor: &Monitor, seed: u64) -> Result<()> {
    let mut overload = borders.loads.overload();
    let mut previous = vec![NONE; borders.loads.counts.len()];
    let mut blocked = HashSet::new();
    let (mut failures, grains) = (0, borders.loads.level.grains());
    for round in 0..200 {
        if overload == 0.0 || failures == 2 {
            break;
        }
        borders.refresh();
        let neighbors: Vec<Vec<u32>> =
            borders.loads.parts().map(|part| borders.neighbors(part).collect()).collect();
        blocked.clear();
        for part in borders.loads.parts() {
            let mut setbacks = 0;
            while borders.loads.excess(part) > 0.0 && setbacks < 8 {
                monitor.check()?;
                let before = borders.loads.excess(part);
                let c = fullest_weight(borders.loads, part);
                let open = |from: u32, to: u32| !blocked.contains(&[from, to]);
                let path = path_to_room(
                    borders.loads,
                    &neighbors,
                    &mut previous,
                    part,
                    (c, grains[c]),
                    open,
                );
                if path.is_empty() {
                    break;
                }
                blocked.extend(pass_along(borders, &path, c, random::hash(seed, round)));
                setbacks += usize::from(borders.loads.excess(part) >= before);
            }
        }
        let after = borders.loads.overload();
        failures += usize::from(after > 0.9 * overload);
        overload = after;
    }
    Ok(())
}

/// What a part can still take of weight `c`; negative if it is over its limit.
pub fn room(loads: &Loads, part: u32, c: usize) -> f64 {
    let at = loads.limits.of(part).start + c;
    loads.limits.limits[at] - loads.weights[at]
}

fn fullest_weight(loads: &Loads, part: u32) -> usize {
    let share = |c: usize| room(loads, part, c) / loads.level.totals[c].max(f64::MIN_POSITIVE);
    (0..loads.limits.width()).min_by(|&a, &b| share(a).total_cmp(&share(b))).unwrap_or(0)
}

/// The parts from the nearest with room back to `source`, or none. Room counts from half the
/// `grain` of weight `c`. `previous` is left clean.
pub fn path_to_room(
    loads: &Loads,
    neighbors: &[Vec<u32>],
    previous: &mut [u32],
    source: u32,
    (c, grain): (usize, f64),
    open: impl Fn(u32, u32) -> bool,
) -> Vec<u32> {
    let (mut queue, mut next) = (vec![source], 0);
    previous[source as usize] = source;
    let mut sink = None;
    while sink.is_none() && next < queue.len() {
        let (part, known) = (queue[next], queue.len());
        for &other in &neighbors[part as usize] {
            if previous[other as usize] == NONE && open(part, other) {
                previous[other as usize] = part;
                queue.push(other);
            }
        }
        let rooms = queue[known..].iter().map(|&other| (room(loads, other, c), other));
        sink = rooms.filter(|(room, _)| *room >= 0.5 * grain).max_by(|a, b| a.0.total_cmp(&b.0));
        next += 1;
    }
    let step = |&part: &u32| (part != source).then(|| previous[part as usize]);
    let path = std::iter::successors(sink.map(|(_, part)| part), step).collect();
    queue.iter().for_each(|&part| previous[part as usize] = NONE);
    path
}

/// Works from the end with room, so that no part gets heavier than it may be or was. Returns
/// the border that let nothing through, if any.
fn pass_along(borders: &mut Borders, path: &[u32], c: usize, seed: u64) -> Option<[u32; 2]> {
    let ceiling = |loads: &Loads, part: u32| -> Vec<f64> {
        loads.limits.of(part).map(|at| loads.limits.limits[at].max(loads.weights[at])).collect()
    };
    let weight = |loads: &Loads, part: u32| loads.weights[loads.limits.of(part).start + c];
    let mut amount = -room(borders.loads, path[path.len() - 1], c);
    let mut to_limits = ceiling(borders.loads, path[0]);
    for hop in path.windows(2) {
        let (to, from) = (hop[0], hop[1]);
        amount = amount.min(to_limits[c] - weight(borders.loads, to));
        let (before, own) = (weight(borders.loads, from), ceiling(borders.loads, from));
        let mut from_limits = own.clone();
        from_limits[c] -= amount;
        borders.push([from, to], &from_limits, &to_limits, seed);
        if weight(borders.loads, from) >= before {
            return Some([from, to]);
        }
        to_limits = own;
    }
    None
}
