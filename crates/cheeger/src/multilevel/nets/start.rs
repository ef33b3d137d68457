//! A first partition of the coarsest hypergraph.

use super::two_way::TwoWay;
use super::{Level, Loads, Plan};
use crate::multilevel::balanced::{Limits, Model, best_of, halve_repeatedly, spectral, spread};
use crate::{NONE, Result, random};

/// A partition that respects the fixed cells and is near balance.
pub fn start(level: &Level, limits: &Limits, plan: &Plan, seed: u64) -> Result<Vec<u32>> {
    if plan.bisecting {
        return best_of(level, limits, plan.starts, |index| {
            Ok(first_halves(level, limits, plan, index, random::hash(seed, index)))
        });
    }
    // Some tries coarsen much further: weakly joined blocks are traded only as single cells.
    let inner = [25, 25, 25, 6].map(|cells| plan.for_bisection(cells));
    let halve = || halve_repeatedly(level, limits, plan, (&inner, plan.bisections), seed);
    if !plan.spectral {
        return halve();
    }
    best_of(level, limits, 2, |kind| match kind {
        0 => Ok(plan.refine(level, limits, halve()?.into(), false, seed)?.labels),
        _ => spectral(level, limits, [plan, &inner[0]], plan.fiedler, seed),
    })
}

/// One of three kinds of start, refined: a side grown by the cheapest moves, both sides grown
/// breadth first, or random sides. Each suits other circuits.
fn first_halves(level: &Level, limits: &Limits, plan: &Plan, kind: u64, seed: u64) -> Vec<u32> {
    let mut rng = random::stream(seed, 0);
    let full = u32::from(rng.bool());
    let mut label = |v: usize| match (level.pin(v), kind % 4) {
        (NONE, 1) => u32::from(rng.bool()),
        (NONE, 3) => NONE,
        (NONE, _) => full,
        (pin, _) => pin,
    };
    let mut labels: Vec<u32> = (0..level.len()).map(&mut label).collect();
    if labels.contains(&NONE) {
        labels = spread(level, limits, labels, seed);
    }
    let mut loads = Loads::new(level, limits, &labels);
    TwoWay::new(&mut loads, &mut labels).refine(plan.passes, plan.patience(level.len()), &mut rng);
    labels
}
