//! What is done to a partition on each level, in which order.

use serde::Serialize;

use super::flows::refine_by_flows;
use super::k_way::KWay;
use super::spans::Spans;
use super::two_way::TwoWay;
use super::{Level, Loads, Plan};
use crate::multilevel::balanced::{Limits, fill_empty, pack};
use crate::{Result, random};

/// A way to lower the cost. Those that a plan lists run in turn on every level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refiner {
    /// Fiduccia–Mattheyses passes over the whole border, for two parts only.
    Passes,
    /// Random moves at a falling temperature.
    Annealing,
    /// Short Fiduccia–Mattheyses searches, each from a few cells.
    Searches,
    /// A minimum cut in a band along each border.
    Flows,
}

/// Balances the labels and lowers their cost. Only when `last` is balance worth any price.
pub fn refine(
    level: &Level,
    limits: &Limits,
    plan: &Plan,
    labels: &mut [u32],
    last: bool,
    seed: u64,
) -> Result<()> {
    let (mut loads, mut rng) = (Loads::new(level, limits, labels), random::stream(seed, 1));
    fill_empty(&mut loads, labels);
    let mut spans = None;
    if limits.parts() == 2 && loads.overload() > 0.0 {
        TwoWay::new(&mut loads, labels).refine(2, plan.patience(level.len()), &mut rng);
    }
    if loads.overload() > 0.0 {
        KWay::new(&mut loads, labels, spans.insert(Spans::new(&level.graph, labels))).shed();
    }
    if loads.overload() > 0.0 && last && !plan.bisecting {
        pack(&mut loads, labels, &plan.watch.monitor, seed)?;
        spans = None;
    }
    // Refiners of moves that follow each other share the cache of gains.
    for stage in plan.refiners.chunk_by(|a, b| [a, b] == [&Refiner::Annealing, &Refiner::Searches])
    {
        let new_spans = || Spans::new(&level.graph, labels);
        match stage {
            [Refiner::Passes] => {
                TwoWay::new(&mut loads, labels).refine(
                    plan.passes,
                    plan.patience(level.len()),
                    &mut rng,
                );
                spans = None;
            }
            [Refiner::Flows] if level.len() < plan.flow_cells * limits.parts() => {}
            [Refiner::Flows] => {
                let spans = spans.get_or_insert_with(new_spans);
                refine_by_flows(&mut loads, labels, spans, plan, &mut rng)?;
            }
            _ => {
                let spans = spans.get_or_insert_with(new_spans);
                let mut moves = KWay::new(&mut loads, labels, spans);
                // Random moves would take cells from their homes for nothing.
                if stage.contains(&Refiner::Annealing) && level.homes.is_empty() {
                    moves.anneal(plan, &mut rng)?;
                }
                if stage.contains(&Refiner::Searches) {
                    moves.search(plan, &mut rng)?;
                }
            }
        }
    }
    Ok(())
}
