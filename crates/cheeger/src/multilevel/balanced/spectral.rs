//! Recursive spectral bisection.

use super::{Level, Limits, Loads, Model, best_of, recursive_bisection};
use crate::{Monitor, NONE, Result};

/// Gives the Fiedler vector of a level. The eigensolver lies above this module, so jobs pass it in.
pub type Fiedler<G> = fn(&Level<G>, u64, &Monitor) -> Result<Vec<f64>>;

/// Halves the level along its `fiedler` vector, refines the cut by the plan `inner` and recurs;
/// then refines all parts.
pub fn spectral<M: Model>(
    level: &Level<M::Graph>,
    limits: &Limits,
    [plan, inner]: [&M; 2],
    fiedler: Fiedler<M::Graph>,
    seed: u64,
) -> Result<Vec<u32>> {
    let bisect = |level: &Level<M::Graph>, halves: &Limits, _, seed| {
        let (n, fiedler) = (level.len(), fiedler(level, seed, &plan.watch().monitor)?);
        let mut order: Vec<usize> = (0..n).filter(|&v| level.pin(v) == NONE).collect();
        order.sort_by(|&a, &b| fiedler[a].total_cmp(&fiedler[b]));
        // The vector's sign is arbitrary, which matters for unequal halves and for pins.
        best_of(level, halves, 2, |end| {
            let mut labels: Vec<u32> = (0..n).map(|v| level.pin(v).min(1)).collect();
            let loads = Loads::new(level, halves, &labels);
            let first = halves.of(0);
            let mut lack = level.share_of(&halves.targets[first.clone()])
                - level.share_of(&loads.weights[first]);
            for at in 0..order.len() {
                let v = order[if end == 0 { at } else { order.len() - 1 - at }];
                if lack < level.share(v) / 2.0 {
                    break;
                }
                (labels[v], lack) = (0, lack - level.share(v));
            }
            Ok(inner.refine(level, halves, labels.into(), true, seed)?.labels)
        })
    };
    let labels = recursive_bisection(level, limits, 0..limits.parts() as u32, &bisect, seed)?;
    Ok(plan.refine(level, limits, labels.into(), true, seed)?.labels)
}
