//! Recursive spectral bisection.

use crate::eigen::fiedler_vector;
use crate::multilevel::balanced::{Level, Limits, Loads, Model, best_of, recursive_bisection};
use crate::multilevel::cut::Plan;
use crate::{NONE, Result, parallel};

/// Halves the graph along its Fiedler vector, refines the cut and recurs; then refines all parts.
pub fn spectral(level: &Level, limits: &Limits, plan: &Plan, seed: u64) -> Result<Vec<u32>> {
    let (inner, monitor) = (plan.for_halves(), plan.watch.monitor.silent());
    let bisect = |level: &Level, halves: &Limits, _, seed| {
        let n = level.len();
        // The eigenproblem needs positive masses, and vertex weights may be 0.
        let masses = parallel::tabulate(n, |v| (level.share(v) * n as f64).max(0.01));
        let fiedler = fiedler_vector(&level.graph, &masses, seed, &monitor)?;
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
