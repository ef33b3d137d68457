//! Algebraic multigrid for graph Laplacians: aggregation, with exact elimination of the vertices
//! of degree 1 and 2 where there are many, under a K-cycle (Notay and Vassilevski, 2008).

mod coarsest;
mod cycle;
mod eliminate;

pub use cycle::{Cycle, Levels};
use eliminate::Elimination;

use super::ordering::fast_order;
use super::problem::Problem;
use super::tuning::MULTIGRID;
use crate::graph::Groups;
use crate::multilevel::coarsen::aggregate;
use crate::{Block, Monitor, Result};

/// How a level hands its vertices to the next.
enum Transfer {
    Aggregate {
        labels: Vec<u32>,
        groups: Groups,
    },
    Eliminate(Elimination),
    /// From one rank's rows to the whole graph on every rank.
    Gather,
}

/// Ever smaller versions of one problem.
pub struct Hierarchy<'a> {
    finest: &'a Problem<'a>,
    coarser: Vec<(Transfer, Problem<'static>)>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(finest: &'a Problem<'a>, monitor: &Monitor) -> Result<Self> {
        let mut hierarchy = Self { finest, coarser: Vec::new() };
        loop {
            monitor.check()?;
            let problem = hierarchy.problem(hierarchy.depth() - 1);
            let team = problem.graph.team();
            if team.is_alone() && problem.size() <= MULTIGRID.coarsest {
                return Ok(hierarchy);
            }
            let level = if !team.is_alone()
                && problem.graph.may_gather(finest.total().min(MULTIGRID.gathered * 16), 0)
            {
                (Transfer::Gather, problem.gathered())
            } else if let Some((elimination, coarse)) = Elimination::new(problem) {
                (Transfer::Eliminate(elimination), coarse)
            } else {
                let (mut labels, count) =
                    aggregate(&problem.graph, MULTIGRID.aggregate, 0..problem.size(), |_, _| true);
                // Ranks can run out of neighbours of their own. One machine always halves.
                if 10 * team.count(count) <= 9 * problem.total() {
                    let coarse = problem.contracted(&labels, count);
                    let (order, places) = fast_order(&coarse.graph, false);
                    labels.iter_mut().for_each(|label| *label = places[*label as usize]);
                    let groups = Groups::new(&labels, count);
                    (Transfer::Aggregate { labels, groups }, coarse.renumbered(&order, &places))
                } else if !team.is_alone() && problem.graph.may_gather(0, 20 * MULTIGRID.gathered) {
                    (Transfer::Gather, problem.gathered())
                } else {
                    return Ok(hierarchy);
                }
            };
            hierarchy.coarser.push(level);
        }
    }

    /// The number of levels.
    pub fn depth(&self) -> usize {
        self.coarser.len() + 1
    }

    /// The problem on a level; 0 is the finest.
    pub fn problem(&self, level: usize) -> &Problem<'a> {
        level.checked_sub(1).map_or(self.finest, |above| &self.coarser[above].1)
    }

    fn transfer(&self, level: usize) -> Option<&Transfer> {
        self.coarser.get(level).map(|(transfer, _)| transfer)
    }

    /// Carries vectors from the level below `level` up to it.
    pub fn prolong(&self, level: usize, coarse: &Block) -> Block {
        match &self.coarser[level].0 {
            Transfer::Aggregate { labels, .. } => {
                Block::from_rows(labels.len(), coarse.width, |v, row| {
                    row.copy_from_slice(coarse.row(labels[v] as usize));
                })
            }
            Transfer::Eliminate(elimination) => elimination.extend(coarse),
            Transfer::Gather => Block {
                values: self.problem(level).graph.own_share(&coarse.values, coarse.width).to_vec(),
                width: coarse.width,
            },
        }
    }
}
