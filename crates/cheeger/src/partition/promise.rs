//! The limits that the user is promised, and the refusals when they cannot be met.

use super::PartitionOptions;
use crate::error::ensure;
use crate::multilevel::balanced::{Level, Limits, Loads, Structure};
use crate::{Error, NONE, Result};

/// The share by which sums of fractional weights may pass a limit, for their rounding.
const ROUNDING: f64 = 1e-11;

/// The share of its target that a part gets by default, unless the imbalance allows less.
const LEAST_SHARE: f64 = 0.8;

/// Each part may weigh `1 + imbalance` times its target, which is rounded up for whole weights.
pub fn limits(level: &Level<impl Structure>, options: &PartitionOptions) -> Result<Limits> {
    let (k, width) = (options.k, level.totals.len());
    ensure!(
        level.totals.iter().all(|total| total.is_finite()),
        Input,
        "the vertex weights add up to more than a number can hold; scale them down"
    );
    let size = |part: usize, c: usize| match &options.targets {
        None => 1.0,
        Some(sizes) => sizes[if sizes.len() == k { part } else { part * width + c }],
    };
    let (mut targets, mut limits) = (vec![0.0; k * width], vec![0.0; k * width]);
    let mut floors = vec![0.0; k * width];
    let least =
        (1.0 - options.imbalance).clamp(0.0, if options.two_sided { 1.0 } else { LEAST_SHARE });
    for (c, &total) in level.totals.iter().enumerate() {
        let weights = level.graph.vertex_weights().unwrap_or_default().iter().skip(c);
        // Past 2⁵³ whole numbers no longer add exactly.
        let whole = total < 9e15
            && !level.graph.team().any(weights.step_by(width).any(|&w| w != w as i64 as f64));
        let largest = (0..k).map(|part| size(part, c)).fold(0.0, f64::max);
        let sum: f64 = (0..k).map(|part| size(part, c) / largest).sum();
        for part in 0..k {
            let target = total * (size(part, c) / largest) / sum;
            // Shares such as 0.1 are inexact, which must not round a whole target up.
            let slip =
                if options.targets.is_some() { (target * 1e-12).min(0.1 / k as f64) } else { 0.0 };
            targets[part * width + c] = target;
            let below = (target + slip).floor();
            floors[part * width + c] = match (whole, options.two_sided) {
                (true, true) => (least * below * (1.0 - 1e-15)).ceil(),
                (true, false) => (least * target * (1.0 - 1e-15)).ceil().min(below),
                (false, _) => least * target * (1.0 - ROUNDING),
            };
            limits[part * width + c] = match whole {
                true => ((1.0 + options.imbalance) * (target - slip).ceil()).floor(),
                false => (1.0 + options.imbalance) * target * (1.0 + ROUNDING),
            }
            .min(2.0 * total);
        }
    }
    let mut limits = Limits::new(targets, limits, &level.totals);
    if let Some(old) = options.init.as_ref().filter(|_| !options.two_sided) {
        // Moving little comes first: a part that was light may stay so.
        let mut had = Loads::new(level, &limits, &[]);
        (0..old.len()).filter(|&v| old[v] != NONE).for_each(|v| had.book(v, old[v], 1));
        let had = floors.iter_mut().zip(had.weights).filter(|(_, weight)| *weight > 0.0);
        had.for_each(|(floor, weight)| *floor = floor.min(weight * (1.0 - ROUNDING)));
    }
    limits.floors = floors;
    Ok(limits)
}

/// Refuses what no search could achieve.
pub fn check_possible(
    level: &Level<impl Structure>,
    limits: &Limits,
    connected: bool,
) -> Result<()> {
    let (k, width) = (limits.parts(), limits.width());
    let which = |c: usize| if width > 1 { format!(" in weight {}", c + 1) } else { String::new() };
    let most = |c: usize| limits.limits.iter().skip(c).step_by(width).fold(0.0, |a, &b| b.max(a));
    for c in 0..width {
        let (most, weights) = (most(c), level.graph.vertex_weights().unwrap_or_default());
        let heavy = weights.iter().skip(c).step_by(width).enumerate().find(|(_, w)| **w > most);
        let heavy = level
            .graph
            .team()
            .each(heavy.map_or([-1.0; 2], |(v, &w)| [level.graph.global(v) as f64, w]));
        if let Some([vertex, weight]) = heavy.into_iter().find(|heavy| heavy[0] >= 0.0) {
            let vertex = vertex as usize;
            let problem = format!(
                "weighs {}{}, but a part may hold only {}; ask for fewer parts or allow more imbalance",
                weight,
                which(c),
                shown(most)
            );
            return Err(Error::Vertex { vertex, problem });
        }
    }
    if !level.fixed.is_empty() {
        let (mut pinned, mut has_pin, mut free) = (vec![0.0; k * width], vec![false; k], 0);
        for (v, &part) in level.fixed.iter().enumerate() {
            if part == NONE {
                free += 1;
                continue;
            }
            has_pin[part as usize] = true;
            limits.of(part).zip(level.weight(v)).for_each(|(at, weight)| pinned[at] += weight);
        }
        for (at, (&weight, &limit)) in pinned.iter().zip(&limits.limits).enumerate() {
            ensure!(
                weight <= limit,
                Infeasible,
                "the vertices fixed to part {} weigh {}{}, but it may hold only {}; fix fewer or allow more imbalance",
                at / width,
                shown(weight),
                which(at % width),
                shown(limit)
            );
        }
        let open = has_pin.iter().filter(|&&has| !has).count();
        ensure!(
            open <= free,
            Infeasible,
            "{open} parts have no fixed vertex, but only {free} vertices are free; fix fewer or ask for fewer parts"
        );
    }
    if connected {
        let components = level.graph.components();
        let mut weights = vec![0.0; components.count() * width];
        for (v, &component) in components.labels.iter().enumerate() {
            limits
                .of(component)
                .zip(level.weight(v))
                .for_each(|(at, weight)| weights[at] += weight);
        }
        let most: Vec<f64> = (0..width).map(most).collect();
        let parts = |weights: &[f64]| {
            weights
                .iter()
                .zip(&most)
                .map(|(w, most)| (w / most).ceil() as usize)
                .fold(1, usize::max)
        };
        let needed: usize = weights.chunks(width).map(parts).sum();
        ensure!(
            needed <= k,
            Infeasible,
            "the graph's {} components need at least {needed} connected parts, not {k}; ask for more parts, allow more imbalance or use the largest component",
            components.count()
        );
    }
    Ok(())
}

/// Fails unless every part has a vertex and is within its limits.
pub fn check_kept(loads: &Loads<impl Structure>, options: &PartitionOptions) -> Result<()> {
    let limits = &loads.limits.limits;
    let ratio = |at: usize| loads.weights[at] / limits[at].max(f64::MIN_POSITIVE);
    let worst = (0..limits.len()).max_by(|&a, &b| ratio(a).total_cmp(&ratio(b))).unwrap_or(0);
    if loads.overload() != 0.0 {
        return Err(Error::Unbalanced {
            parts: options.k,
            connected: options.connected,
            allowed: options.imbalance,
            reached: (loads.imbalance() * 1e4).ceil() / 1e4,
            weight: shown(loads.weights[worst]),
            limit: shown(limits[worst]),
        });
    }
    let mut floors = loads.weights.iter().zip(&loads.limits.floors);
    if let Some((&weight, &floor)) =
        floors.find(|(weight, floor)| options.two_sided && weight < floor)
    {
        return Err(Error::Infeasible(format!(
            "found no {} parts within an imbalance of {} on both sides: one weighs {} and needs {}; allow more imbalance, or leave out `two_sided`",
            options.k,
            options.imbalance,
            shown(weight),
            shown(floor)
        )));
    }
    Ok(())
}

/// A weight without the digits that come from rounding.
fn shown(weight: f64) -> f64 {
    if weight.fract() == 0.0 { weight } else { format!("{weight:.8e}").parse().unwrap_or(weight) }
}
