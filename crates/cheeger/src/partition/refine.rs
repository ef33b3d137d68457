//! What is done to a partition on each level, in which order.

use super::borders::{Borders, Tool};
use super::diffuse::diffuse;
use super::jet::Jet;
use super::level::Level;
use super::limits::{Limits, Loads};
use super::pack::{fill_empty, pack};
use super::plan::Plan;
use crate::{Result, search};

/// On a coarse level, an overload below this share of the total is left to the finer ones.
const TOLERATED: f64 = 0.002;

/// A partition on its way up the hierarchy.
pub struct Draft {
    pub labels: Vec<u32>,
    /// A list that holds every vertex with a neighbour in another part, if one is known.
    pub near: Option<Vec<u32>>,
}

impl From<Vec<u32>> for Draft {
    fn from(labels: Vec<u32>) -> Self {
        Self { labels, near: None }
    }
}

/// Balances the draft and lowers its cut. Only when `last` is balance worth any price.
pub fn refine(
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
    let jet = plan.irregular && !plan.connected && !plan.bisecting;
    if jet {
        let daring = if last { 0.4 } else { 0.75 };
        Jet::new(&mut loads, &mut draft.labels).refine(
            plan.jet_rounds,
            plan.jet_patience,
            daring,
            plan.monitor,
        )?;
        draft.near = None;
    }
    if !jet || limits.parts() <= plan.most_bordered_parts {
        draft = refine_borders(&mut loads, plan, draft, seed)?;
    }
    if !plan.connected && loads.overload() > 0.0 && (last || loads.overload() > TOLERATED) {
        Jet::new(&mut loads, &mut draft.labels).shed();
        if last && !plan.bisecting {
            pack(&mut loads, &mut draft.labels, plan.monitor, seed)?;
        }
        draft = draft.labels.into();
        if !jet {
            draft = refine_borders(&mut loads, plan, draft, seed)?;
        }
    }
    Ok(draft)
}

fn refine_borders<'a>(
    loads: &mut Loads<'a>,
    plan: &'a Plan,
    draft: Draft,
    seed: u64,
) -> Result<Draft> {
    let Draft { labels, near } = draft;
    let near = near.unwrap_or_else(|| search::boundary(&loads.level.graph, &labels));
    let mut borders = Borders::new(loads, plan, labels, &near);
    if borders.loads.counts.len() > 2 && borders.loads.overload() > 0.0 {
        if borders.loads.level.homes.is_empty() {
            borders.refine(Tool::Moves, 1, !seed)?;
        }
        diffuse(&mut borders, plan.monitor, seed)?;
    }
    borders.refine(Tool::Moves, plan.rounds, seed)?;
    let degree = borders.loads.level.work() / borders.loads.level.len();
    if !plan.connected && borders.length() * degree <= plan.flow_budget {
        borders.refine(Tool::Flows, plan.flow_rounds, seed)?;
    }
    let (labels, near) = borders.finish();
    Ok(Draft { labels, near: Some(near) })
}
