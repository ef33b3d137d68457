//! Simulated annealing, for graphs so small that all borders can melt and form again.
//!
//! Moves between two parts never change which parts meet, and under tight limits they barely
//! move a border. Here the limits are springs that stiffen as the heat falls.

use crate::multilevel::balanced::{Level, Limits, Loads};
use crate::{Monitor, Result, random};

/// The heat at the start and at the end, in mean degrees. Borders on a grid melt near the first.
const HEAT: [f64; 2] = [0.18, 0.07];
/// The price of being one mean vertex out of balance, likewise.
const STIFFNESS: [f64; 2] = [0.001, 0.05];

/// The labels after so many `sweeps`, which are near balance but not within it.
pub fn anneal(
    level: &Level,
    limits: &Limits,
    mut labels: Vec<u32>,
    sweeps: usize,
    monitor: &Monitor,
    seed: u64,
) -> Result<Vec<u32>> {
    let (n, mut rng, grains) = (level.len(), random::stream(seed, 0), level.grains());
    let mut loads = Loads::new(level, limits, &labels);
    let degree = level.edge_weight * (level.work() - n) as f64 / n as f64;
    // A part that is far lighter than the others are heavy would soon be squeezed out.
    let strain = |at: usize, weight: f64| {
        let (target, limit) = (limits.targets[at], limits.limits[at]);
        let least = limits.floors[at].max(target - 4.0 * (limit - target));
        (weight - limit).max(least - weight).max(0.0).powi(2)
    };
    for sweep in 0..sweeps {
        monitor.check()?;
        let progress = sweep as f64 / sweeps as f64;
        let [heat, stiffness] =
            [HEAT, STIFFNESS].map(|[first, last]| degree * first * (last / first).powf(progress));
        for v in 0..n {
            let (from, around) = (labels[v], level.graph.neighbors(v));
            let to = rng.choice(around).map_or(from, |&u| labels[u as usize]);
            if to == from || loads.counts[from as usize] == 1 {
                continue;
            }
            let Some(mut gain) = level.bias(v, from, to) else { continue };
            level.graph.for_each_edge(v, |u, weight| {
                gain +=
                    weight * f64::from(i32::from(labels[u] == to) - i32::from(labels[u] == from));
            });
            for (c, &weight) in level.weight(v).iter().enumerate() {
                for (part, change) in [(from, -weight), (to, weight)] {
                    let at = limits.of(part).start + c;
                    let eased =
                        strain(at, loads.weights[at]) - strain(at, loads.weights[at] + change);
                    gain += stiffness * eased / grains[c] / grains[c];
                }
            }
            if gain >= 0.0 || (gain > -12.0 * heat && rng.f64() < (gain / heat).exp()) {
                loads.relabel(&mut labels, v, to);
            }
        }
    }
    Ok(labels)
}
