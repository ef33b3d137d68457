//! A first partition of the coarsest graph.

use std::sync::atomic::AtomicU32;

use super::pair::Pair;
use super::plan::Plan;
use super::slices::slices;
use crate::multilevel::balanced::{Level, Limits, Loads, Model, best_of, halve_repeatedly};
use crate::search::{Patience, Sides, exchange};
use crate::{NONE, Result, random};

/// A partition that respects the pins and is near balance.
pub fn start(level: &Level, limits: &Limits, plan: &Plan, seed: u64) -> Result<Vec<u32>> {
    if plan.bisecting {
        return best_of(level, limits, plan.starts, |start| {
            Ok(grow_half(level, limits, plan, random::hash(seed, start)))
        });
    }
    let halved =
        halve_repeatedly(level, limits, plan, (&[plan.for_bisection()], plan.bisections), seed)?;
    let is_rival = |sliced: &Vec<u32>| level.cost(sliced) < 3.0 * level.cost(&halved);
    let may_slice = limits.parts() > 2 && level.fixed.is_empty() && !plan.profile.irregular;
    let Some(sliced) = may_slice.then(|| slices(level, limits, true)).flatten().filter(is_rival)
    else {
        return Ok(halved);
    };
    let rivals = [halved, sliced];
    best_of(level, limits, 2, |at| {
        Ok(plan.refine(level, limits, rivals[at as usize].clone().into(), false, seed)?.labels)
    })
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
        if pair.excess()[full] > 0.0
            && pair.side(root) == full
            && plan.watch.monitor.check().is_ok()
        {
            exchange(&level.graph, &mut pair, &slots, [root as u32].into_iter(), patience, None);
        }
    }
    exchange(&level.graph, &mut pair, &slots, 0..n as u32, patience, None);
    labels.into_iter().map(AtomicU32::into_inner).collect()
}
