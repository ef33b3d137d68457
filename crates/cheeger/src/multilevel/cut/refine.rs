//! What is done to a partition on each level, in which order.

use serde::Serialize;

use super::anneal::anneal;
use super::borders::{Borders, Tool};
use super::diffuse::diffuse;
use super::jet::Jet;
use super::plan::{Annealing, Plan};
use super::tuning::MOVES;
use crate::Result;
use crate::graph::boundary;
use crate::multilevel::Draft;
use crate::multilevel::balanced::{Level, Limits, Loads, feed, fill_empty, pack};

/// A way to lower the cut. Those that a plan lists run in turn on every level.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Refiner {
    /// Many moves at once, without regard to balance.
    Jet,
    /// Fiduccia–Mattheyses on each border, after passing excess weight along chains of parts.
    Moves,
    /// A minimum cut in a band along each border.
    Flows,
}

/// Balances the draft and lowers its cut. Only when `last` is balance worth any price.
pub fn refine(
    level: &Level,
    limits: &Limits,
    plan: &Plan,
    draft: Draft,
    last: bool,
    seed: u64,
) -> Result<Draft> {
    // Heat would leave the last borders of a mesh rough, and move vertices from their homes.
    let heat =
        plan.annealing.filter(|own| !(last && own.cooling.is_mesh) && level.homes.is_empty());
    let border = draft.near.as_ref().map_or(1.0, |near| near.len() as f64 / level.len() as f64);
    let pays =
        |own: &Annealing| border >= own.least_border && own.work / level.work() >= own.sweeps[0];
    let Some(heat) = heat.filter(pays) else {
        return refine_cold(level, limits, plan, draft, last, seed);
    };
    let schedule = (heat.cooling, (heat.work / level.work()).min(heat.sweeps[1]));
    let melted = anneal(level, limits, draft.labels.clone(), schedule, &plan.watch.monitor, seed)?;
    let found = refine_cold(level, limits, plan, melted.into(), last, seed)?;
    let rank = |draft: &Draft| {
        [Loads::new(level, limits, &draft.labels).overload(), level.cost(&draft.labels)]
    };
    let reached = rank(&found);
    if reached[1] <= level.cost(&draft.labels) && (reached[0] == 0.0 || !last) {
        return Ok(found);
    }
    // Heat undoes a start that had found the graph's own bottlenecks.
    let cold = refine_cold(level, limits, plan, draft, last, seed)?;
    Ok(if reached < rank(&cold) { found } else { cold })
}

fn refine_cold(
    level: &Level,
    limits: &Limits,
    plan: &Plan,
    mut draft: Draft,
    last: bool,
    seed: u64,
) -> Result<Draft> {
    let mut loads = Loads::new(level, limits, &draft.labels);
    if !plan.connected && loads.counts.contains(&0) {
        fill_empty(&mut loads, &mut draft.labels);
        draft.near = None;
    }
    // Moves along borders feed a part as they go, but Jet only keeps it from starving further.
    if plan.refiners.contains(&Refiner::Jet) && feed(&mut loads, &mut draft.labels) {
        draft.near = None;
    }
    draft = run_refiners(&mut loads, plan, draft, last, seed)?;
    if !plan.connected
        && loads.overload() > 0.0
        && (last || loads.overload() > MOVES.tolerated_overload)
    {
        Jet::new(&mut loads, &mut draft.labels).shed();
        if last && !plan.bisecting {
            pack(&mut loads, &mut draft.labels, &plan.watch.monitor, seed)?;
        }
        draft = draft.labels.into();
        // Jet would give up the balance that was just won.
        if !plan.refiners.contains(&Refiner::Jet) {
            draft = run_refiners(&mut loads, plan, draft, last, seed)?;
        }
    }
    Ok(draft)
}

fn run_refiners<'a>(
    loads: &mut Loads<'a>,
    plan: &'a Plan,
    mut draft: Draft,
    last: bool,
    seed: u64,
) -> Result<Draft> {
    let (level, monitor) = (loads.level, &plan.watch.monitor);
    // Refiners of borders that follow each other share the lists of those borders.
    for stage in plan.refiners.chunk_by(|a, b| ![a, b].contains(&&Refiner::Jet)) {
        let Draft { mut labels, near } = draft;
        if stage == [Refiner::Jet] {
            let daring = if last { 0.4 } else { 0.75 };
            Jet::new(loads, &mut labels).refine(
                plan.jet_rounds,
                plan.jet_patience,
                daring,
                monitor,
            )?;
            draft = labels.into();
            continue;
        }
        let near = near.unwrap_or_else(|| boundary(&level.graph, &labels));
        let mut borders = Borders::new(loads, plan, labels, &near);
        for refiner in stage {
            match refiner {
                Refiner::Moves => move_borders(&mut borders, plan, seed)?,
                Refiner::Flows
                    if borders.length() * (level.work() / level.len()) <= plan.flow_budget =>
                {
                    borders.refine(Tool::Flows, plan.flow_rounds, seed)?;
                }
                Refiner::Flows | Refiner::Jet => {}
            }
        }
        let (labels, near) = borders.finish();
        draft = Draft { labels, near: Some(near) };
    }
    Ok(draft)
}

fn move_borders(borders: &mut Borders, plan: &Plan, seed: u64) -> Result<()> {
    if borders.loads.counts.len() > 2 && borders.loads.overload() > 0.0 {
        if borders.loads.level.homes.is_empty() {
            borders.refine(Tool::Moves, 1, !seed)?;
        }
        diffuse(borders, &plan.watch.monitor, seed)?;
    }
    borders.refine(Tool::Moves, plan.rounds, seed)
}
