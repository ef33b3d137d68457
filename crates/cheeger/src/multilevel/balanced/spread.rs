//! Partitions that are made by sharing out, with no search.

use std::collections::{BinaryHeap, VecDeque};

use super::{Level, Limits, Loads, Structure};
use crate::{NONE, random};

/// Whole components, the heaviest first into the roomiest part, if that is balanced.
pub fn pack_components(level: &Level<impl Structure>, limits: &Limits) -> Option<Vec<u32>> {
    let components = level.fixed.is_empty().then(|| level.graph.components())?;
    if components.count() < limits.parts() {
        return None;
    }
    let mut shares: Vec<(f64, usize)> = (0..components.count()).map(|c| (0.0, c)).collect();
    (0..level.len()).for_each(|v| shares[components.labels[v] as usize].0 += level.share(v));
    shares.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (mut turns, mut parts) = (Turns::new(level, limits, &[]), vec![0; shares.len()]);
    for (share, component) in shares {
        let (room, part) = turns.next()?;
        parts[component] = part;
        turns.push(room - share, part);
    }
    let labels: Vec<u32> = components.labels.iter().map(|&c| parts[c as usize]).collect();
    (Loads::new(level, limits, &labels).overload() == 0.0).then_some(labels)
}

/// Parts by the share of the total that they lack.
struct Turns(BinaryHeap<(i64, u32)>);

impl Turns {
    const UNIT: f64 = (1u64 << 60) as f64;

    fn new(level: &Level<impl Structure>, limits: &Limits, labels: &[u32]) -> Self {
        let mut rooms: Vec<f64> =
            limits.targets.chunks(limits.width()).map(|t| level.share_of(t)).collect();
        for (v, &label) in labels.iter().enumerate().filter(|(_, label)| **label != NONE) {
            rooms[label as usize] -= level.share(v);
        }
        let mut turns = Self(BinaryHeap::new());
        rooms.into_iter().zip(0..).for_each(|(room, part)| turns.push(room, part));
        turns
    }

    fn push(&mut self, room: f64, part: u32) {
        self.0.push(((room * Self::UNIT) as i64, part));
    }

    fn next(&mut self) -> Option<(f64, u32)> {
        self.0.pop().map(|(room, part)| (room as f64 / Self::UNIT, part))
    }
}

/// Completes `labels`: the part that lacks most takes the nearest vertex that is [`NONE`].
/// A part without vertices starts at a random one.
pub fn spread(
    level: &Level<impl Structure>,
    limits: &Limits,
    mut labels: Vec<u32>,
    seed: u64,
) -> Vec<u32> {
    let (graph, n) = (&*level.graph, level.len());
    let mut fronts = vec![VecDeque::new(); limits.parts()];
    let mut started = vec![false; limits.parts()];
    for v in (0..n).filter(|&v| labels[v] != NONE) {
        started[labels[v] as usize] = true;
        fronts[labels[v] as usize]
            .extend(graph.adjacent(v).filter(|&u| labels[u as usize] == NONE));
    }
    let mut free: Vec<u32> = (0..n as u32).filter(|&v| labels[v as usize] == NONE).collect();
    random::stream(seed, 0).shuffle(&mut free);
    // Parts that are hemmed in wait until only other components are left.
    for anywhere in [false, true] {
        let mut turns = Turns::new(level, limits, &labels);
        while let Some((room, part)) = turns.next() {
            let front = &mut fronts[part as usize];
            let jumps = !std::mem::replace(&mut started[part as usize], true) || anywhere;
            let next =
                std::iter::from_fn(|| front.pop_front().or_else(|| jumps.then(|| free.pop())?))
                    .find(|&v| labels[v as usize] == NONE);
            if let Some(v) = next.map(|v| v as usize) {
                labels[v] = part;
                front.extend(graph.adjacent(v).filter(|&u| labels[u as usize] == NONE));
                turns.push(room - level.share(v), part);
            }
        }
    }
    labels
}
