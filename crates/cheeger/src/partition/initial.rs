//! A first partition of the coarsest graph.

use std::borrow::Cow;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::Range;
use std::sync::atomic::AtomicU32;

use super::level::Level;
use super::limits::{Limits, Loads};
use super::multilevel::{best_of, cycle};
use super::pair::Pair;
use super::plan::Plan;
use super::refine::refine;
use crate::search::{Patience, Sides, exchange};
use crate::{NONE, Result, parallel, random};

/// Splits a level in two, given the limits of the halves, the parts they will hold and a seed.
pub type Bisector<'a> = dyn Fn(&Level, &Limits, usize, u64) -> Result<Vec<u32>> + Sync + 'a;

/// A partition that respects the pins and is near balance.
pub fn initial(level: &Level, limits: &Limits, plan: &Plan, seed: u64) -> Result<Vec<u32>> {
    if plan.bisecting {
        return best_of(level, limits, plan.starts, |start| {
            Ok(grow_half(level, limits, plan, random::hash(seed, start)))
        });
    }
    if let Some(labels) = pack_components(level, limits) {
        return Ok(labels);
    }
    let inner = plan.for_bisection();
    let bisect = |level: &Level, halves: &Limits, parts: usize, seed| {
        // The first cuts shape everything after them; the last are soon redrawn.
        let count =
            (plan.bisections as f64 * (parts as f64 / limits.parts() as f64).powf(0.4)).round();
        best_of(level, halves, count as usize, |run| {
            cycle(level, halves, &inner, &[], random::hash(seed, run))
        })
    };
    let halve = || recursive_bisection(level, limits, 0..limits.parts() as u32, &bisect, seed);
    if level.fixed.is_empty() {
        return halve();
    }
    // Halving groups parts by their numbers, which need not be how their pins lie.
    best_of(level, limits, 2, |attempt| {
        let labels =
            if attempt == 0 { halve()? } else { spread(level, limits, level.fixed.clone(), seed) };
        Ok(refine(level, limits, plan, labels.into(), false, seed)?.labels)
    })
}

/// Labels from `parts`, by halving that range and the graph with it.
pub fn recursive_bisection(
    level: &Level,
    limits: &Limits,
    parts: Range<u32>,
    bisect: &Bisector,
    seed: u64,
) -> Result<Vec<u32>> {
    let n = level.len();
    if parts.len() == 1 || n <= parts.len() {
        let label = |v: usize| match level.pin(v) {
            NONE => parts.start + (v % parts.len()) as u32,
            pin => pin,
        };
        return Ok((0..n).map(label).collect());
    }
    let middle = parts.start + parts.len() as u32 / 2;
    let mut sided = Level::new(Cow::Borrowed(&level.graph));
    let side = |&pin: &u32| if pin == NONE { NONE } else { u32::from(pin >= middle) };
    sided.fixed = level.fixed.iter().map(side).collect();
    let mut labels =
        bisect(&sided, &limits.halves(level, parts.clone(), middle), parts.len(), seed)?;

    let solve = |side: u32, parts: Range<u32>| -> Result<Vec<u32>> {
        let vertices: Vec<u32> = (0..n as u32).filter(|&v| labels[v as usize] == side).collect();
        if parts.len() == 1 {
            return Ok(vec![parts.start; vertices.len()]);
        }
        let mut half = Level::new(Cow::Owned(level.graph.subgraph(&vertices)?));
        half.fixed =
            vertices.iter().filter_map(|&v| level.fixed.get(v as usize).copied()).collect();
        recursive_bisection(&half, limits, parts, bisect, random::hash(!seed, u64::from(side)))
    };
    let (low, high) =
        parallel::join(|| solve(0, parts.start..middle), || solve(1, middle..parts.end));
    let mut halves = [low?.into_iter(), high?.into_iter()];
    labels.iter_mut().for_each(|label| *label = halves[*label as usize].next().unwrap_or(0));
    Ok(labels)
}

/// Grows one half from a random vertex, always by the cheapest move, and refines it.
fn grow_half(level: &Level, limits: &Limits, plan: &Plan, seed: u64) -> Vec<u32> {
    let (n, mut rng) = (level.len(), random::stream(seed, 0));
    let full = usize::from(rng.bool());
    let labels: Vec<u32> =
        (0..n).map(|v| if level.pin(v) == NONE { full as u32 } else { level.pin(v) }).collect();
    let loads = Loads::new(level, limits, &labels);
    let labels: Vec<AtomicU32> = labels.into_iter().map(AtomicU32::new).collect();
    let slots: Vec<AtomicU32> = (0..n).map(|_| AtomicU32::new(0)).collect();
    let mut pair = Pair::new(&loads, &labels, [0, 1]);
    let patience =
        Patience { moves: 3 + (n as f64 * 0.15).min(100.0) as usize, loss: f64::INFINITY };
    let first = rng.usize(..n);
    // Each further root is needed only when a component has been used up.
    for root in (first..n).chain(0..first).take(16) {
        if pair.excess()[full] > 0.0 && pair.side(root) == full && plan.monitor.check().is_ok() {
            exchange(&level.graph, &mut pair, &slots, [root as u32].into_iter(), patience, None);
        }
    }
    exchange(&level.graph, &mut pair, &slots, 0..n as u32, patience, None);
    labels.into_iter().map(AtomicU32::into_inner).collect()
}

/// Whole components, the heaviest first into the roomiest part, if that is balanced.
fn pack_components(level: &Level, limits: &Limits) -> Option<Vec<u32>> {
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

    fn new(level: &Level, limits: &Limits, labels: &[u32]) -> Self {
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
pub fn spread(level: &Level, limits: &Limits, mut labels: Vec<u32>, seed: u64) -> Vec<u32> {
    let (graph, n) = (&*level.graph, level.len());
    let mut fronts = vec![VecDeque::new(); limits.parts()];
    let mut started = vec![false; limits.parts()];
    for v in (0..n).filter(|&v| labels[v] != NONE) {
        started[labels[v] as usize] = true;
        fronts[labels[v] as usize]
            .extend(graph.neighbors(v).iter().filter(|&&u| labels[u as usize] == NONE));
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
                front.extend(graph.neighbors(v).iter().filter(|&&u| labels[u as usize] == NONE));
                turns.push(room - level.share(v), part);
            }
        }
    }
    labels
}
