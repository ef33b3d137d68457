//! The multilevel cycle on a graph that is spread over ranks.
//!
//! Each rank clusters its own vertices, unless most neighbours are elsewhere. The coarsest graph is
//! gathered and every rank partitions it with its own seed. On the way back each rank refines the
//! band along its own borders, in which one fixed vertex for each part stands for everything else.

mod routes;
mod state;

use std::borrow::Cow;

use super::tuning::{RANKS, TUNING};
use super::{Effort, PartitionOptions};
use crate::graph::Merged;
use crate::graph::profile::is_tangled;
use crate::multilevel::balanced::{Level, Limits, Loads, Model, Solution, cycle};
use crate::multilevel::cut::{self, Jet, Plan, spanning_clusters};
use crate::multilevel::{self, Draft, LevelSize, Scheme, Step, Watch};
use crate::{Error, NONE, Result, Trace, random};
use routes::Routes;
use state::State;

/// Who moves vertices in one round.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    All,
    Own,
    Others,
}

struct OnRanks<'a> {
    limits: &'a Limits,
    plan: &'a Plan,
    options: &'a PartitionOptions,
    finest: usize,
    /// The depth of the level that was gathered and solved whole.
    gathered: usize,
}

pub fn solve(
    level: &Level,
    limits: &Limits,
    options: &PartitionOptions,
) -> Result<(Vec<u32>, Trace)> {
    let watch = Watch::new(&options.monitor, None);
    let plan = &Plan::new(&level.graph, options.k, options.effort, watch);
    let mut scheme =
        OnRanks { limits, plan, options, finest: level.graph.total_vertices(), gathered: 0 };
    let labels = multilevel::cycle(&mut scheme, level, &plan.watch, options.seed)?;
    Ok((labels, plan.watch.trace(plan).tuned(&[cut::tuning::TUNING, TUNING])))
}

fn weights(level: &Level) -> Vec<f64> {
    (0..level.len()).flat_map(|v| level.weight(v)).copied().collect()
}

/// A rank's vertices with the edges among them.
fn own_level(level: &Level) -> Result<Level<'static>> {
    let own: Vec<u32> = (0..level.graph.vertex_count() as u32).collect();
    let graph = level.graph.induced_here(&own, |v| v as u32);
    Ok(Level::new(Cow::Owned(match level.graph.vertex_weights() {
        Some(weights) => graph.with_vertex_weights(weights.to_vec(), level.totals.len())?,
        None => graph,
    })))
}

impl<'a> Scheme for OnRanks<'a> {
    type Level = Level<'a>;

    fn size(level: &Level<'a>) -> LevelSize {
        LevelSize::of(&level.graph)
    }

    fn coarsen(&mut self, level: &Level<'a>, depth: usize) -> Result<Option<Step<Level<'a>>>> {
        let (team, n, k) = (level.graph.team(), level.len(), self.limits.parts());
        let is_tangled = is_tangled(&level.graph);
        // Every rank repeats the work on a gathered graph, and a tangled one keeps most of its edges.
        if level
            .graph
            .may_gather(if is_tangled { self.finest.min(32_000) } else { self.finest }, 30 * k)
        {
            return Ok(None);
        }
        let (total, seed) = (level.graph.total_vertices(), self.seed(level, depth));
        let cap = self.plan.coarsest(self.finest, k, false).1;
        let found = if is_tangled {
            let (names, width) =
                (spanning_clusters(level, cap, self.plan, seed), level.totals.len());
            let Merged { graph, mut places, sums } =
                level.graph.merge_named(&names, &weights(level), width);
            if (2 * k..=9 * total / 10).contains(&graph.total_vertices()) {
                places.truncate(n);
                return Ok(Some((
                    places,
                    Level::new(Cow::Owned(graph.with_vertex_weights(sums, width)?)),
                )));
            }
            None
        } else if let Some(grown) = self.plan.clusters(level, &[], (1, cap), seed) {
            Some(grown)
        } else {
            let own = own_level(level)?;
            // The cap is a share of the rank's weight, which is that much less than the whole.
            let cap = (cap / level.share_of(&own.totals).max(1e-12)).min(1.0);
            self.plan.clusters(&own, &[], (1, cap), seed)
        };
        let (mut groups, mut count) = found.unwrap_or_else(|| ((0..n as u32).collect(), n));
        if 10 * team.count(count) > 9 * total {
            if level.graph.may_gather(self.finest, (self.finest / 4).clamp(20_000, 1 << 20)) {
                return Ok(None);
            }
            // Too few neighbours share a rank to merge, so runs of vertices merge instead.
            (groups, count) = ((0..n as u32).map(|v| v / 2).collect(), n.div_ceil(2));
        }
        let coarse = level.contract(&groups, count)?;
        Ok(Some((groups, coarse)))
    }

    fn start(&mut self, level: &Level<'a>, depth: usize) -> Result<Draft> {
        self.gathered = depth;
        self.solve_gathered(level, &self.limits.at(level, depth), self.seed(level, depth))
    }

    fn refine(&mut self, level: &Level<'a>, draft: Draft, depth: usize) -> Result<Draft> {
        let draft = if depth == self.gathered { draft } else { self.improve(level, draft, depth)? };
        // A vertex of the finer level may have joined a ghost of this one.
        Ok(match depth > 0 && is_tangled(&level.graph) {
            true => level.graph.with_ghosts(&draft.labels, 1).into_owned().into(),
            false => draft,
        })
    }
}

impl OnRanks<'_> {
    fn improve(&self, level: &Level, draft: Draft, depth: usize) -> Result<Draft> {
        let (limits, seed) = (self.limits.at(level, depth), self.seed(level, depth));
        if !self.plan.profile.irregular {
            return self.refine_in_turns(level, &limits, draft, depth == 0, seed);
        }
        // Nearly every vertex is on a border, so a band would be a copy of the graph.
        let (plan, mut labels) = (self.plan, draft.labels);
        let rounds =
            plan.jet_rounds * if limits.parts() <= RANKS.few_parts { RANKS.jet_factor } else { 1 };
        let mut jet = |limits: &Limits, is_final: bool| {
            let mut loads = Loads::new(level, limits, &labels);
            labels.resize(level.graph.extent(), 0);
            let daring = if depth == 0 { 0.4 } else { 0.75 };
            let mut jet = Jet::new(&mut loads, &mut labels);
            jet.refine_on_ranks(rounds, plan.jet_patience, daring, &plan.watch.monitor)?;
            if is_final {
                jet.shed_in_turns(RANKS.turns);
            }
            labels.truncate(level.len());
            Ok::<_, Error>(loads.overload())
        };
        // With next to no slack, the ranks' shares of it would leave no room to move.
        let is_tight = self.options.imbalance < RANKS.least_slack;
        if is_tight {
            jet(&limits.with_slack(RANKS.least_slack), false)?;
        }
        let overload = if is_tight && depth > 0 { 0.0 } else { jet(&limits, depth == 0)? };
        if depth > 0 || overload == 0.0 {
            return Ok(labels.into());
        }
        self.refine_in_turns(level, &limits, labels.into(), true, seed)
    }

    fn seed(&self, level: &Level, depth: usize) -> u64 {
        random::hash(
            random::hash(self.options.seed, depth as u64),
            level.graph.team().rank() as u64,
        )
    }

    fn solve_gathered(&self, level: &Level, limits: &Limits, seed: u64) -> Result<Draft> {
        let team = level.graph.team();
        let whole = Level::new(Cow::Owned(
            level
                .graph
                .gathered()
                .with_vertex_weights(team.gather(&weights(level)), level.totals.len())?,
        ));
        let plan =
            Plan::new(&whole.graph, self.options.k, self.options.effort, self.plan.watch.inner());
        let own = Solution::new(&whole, limits, cycle(&whole, limits, &plan, &[], seed)?);
        let best = team.broadcast(team.least([own.overload, own.cost]), &own.labels);
        Ok(level.graph.own_share(&best, 1).to_vec().into())
    }

    /// All ranks move at once, which is kept if it helps. Then they take turns if they share many
    /// edges, or if a limit is still broken.
    fn refine_in_turns(
        &self,
        level: &Level,
        limits: &Limits,
        draft: Draft,
        last: bool,
        seed: u64,
    ) -> Result<Draft> {
        let team = level.graph.team();
        let mut state = State::new(level, limits, draft);
        let crowded = self.options.effort != Effort::Fast
            && level.graph.borders_cross_ranks(&state.labels, &state.near);
        let attempt = |state: &mut State, turn: Turn, depth: usize, round: u64| -> Result<()> {
            let moves = turn != Turn::Others;
            let band = if moves { state.band(depth) } else { Vec::new() };
            // In an irregular graph every rank has every border, and needs no common plan.
            let is_routed =
                turn == Turn::All && !self.plan.profile.irregular && state.loads.overload() > 0.0;
            let routes = if is_routed { Routes::new(state) } else { Routes::none(state) };
            let (last, seed) = (last && depth == usize::MAX, random::hash(seed, round));
            let parts = self.refine_band(state, &band, &routes, moves, last, seed)?;
            state.offer(&band, &parts);
            Ok(())
        };
        for round in 0..RANKS.laps {
            let before = state.loads.overload();
            attempt(&mut state, Turn::All, RANKS.depth, (round as u64) << 32)?;
            if state.loads.overload() == 0.0 || state.loads.overload() >= before {
                break;
            }
        }
        let turn_of = |is_own: bool| if is_own { Turn::Own } else { Turn::Others };
        let turns = RANKS.turns.min(team.ranks());
        for lap in 0..RANKS.laps {
            let (before, overload) = (state.cut, state.loads.overload());
            if !crowded && overload == 0.0 {
                break;
            }
            for turn in 0..turns {
                attempt(
                    &mut state,
                    turn_of(team.rank() % turns == turn),
                    RANKS.depth,
                    (1 + lap * turns + turn) as u64,
                )?;
            }
            if state.cut > (1.0 - RANKS.least_gain) * before && state.loads.overload() >= overload {
                break;
            }
        }
        // One rank at a time, with all its vertices and all the room, cannot overfill a part.
        for round in 0..if last { 4 * team.ranks() } else { 0 } {
            if state.loads.overload() == 0.0 {
                break;
            }
            attempt(
                &mut state,
                turn_of(team.rank() == round % team.ranks()),
                usize::MAX,
                !(round as u64),
            )?;
        }
        state.labels.truncate(level.len());
        Ok(Draft { labels: state.labels, near: Some(state.near) })
    }

    /// The new part of each vertex of the band. Every rank calls this, whether it `moves` or not.
    fn refine_band(
        &self,
        state: &State,
        band: &[u32],
        routes: &Routes,
        moves: bool,
        last: bool,
        seed: u64,
    ) -> Result<Vec<u32>> {
        let State { loads, labels, .. } = state;
        let (level, limits) = (loads.level, loads.limits);
        let (graph, k, width) = (&*level.graph, limits.parts(), limits.width());
        // Places count from 1, so that only the pages of the band are touched.
        let mut places = vec![0u32; graph.extent()];
        band.iter().zip(1..).for_each(|(&v, place)| places[v as usize] = place);

        // What the routes leave of the room in a part, or of its excess, is shared by how much of
        // its band each rank has.
        let (mut weights, mut held) =
            (Vec::with_capacity((band.len() + k) * width), vec![0.0; k * width]);
        let mut counts = vec![0.0; k];
        for &v in band {
            weights.extend_from_slice(level.weight(v as usize));
            limits
                .of(labels[v as usize])
                .zip(level.weight(v as usize))
                .for_each(|(at, weight)| held[at] += weight);
            counts[labels[v as usize] as usize] += 1.0;
        }
        counts.iter_mut().for_each(|count| *count += if moves { 1e-9 } else { 0.0 });
        let totals = graph.team().sums(counts.clone());
        if band.is_empty() {
            return Ok(Vec::new());
        }
        let rest = |at: usize| {
            let left = limits.limits[at] - loads.weights[at] - routes.all[at];
            let room = routes.own[at] + left * counts[at / width] / totals[at / width];
            (limits.limits[at] - room - held[at]).max(0.0)
        };
        weights.extend((0..k * width).map(rest));

        let stand_in = |u: usize| places[u].checked_sub(1).unwrap_or(band.len() as u32 + labels[u]);
        let mut local = Level::new(Cow::Owned(
            graph.banded(band, band.len() + k, stand_in).with_vertex_weights(weights, width)?,
        ));
        local.fixed = std::iter::repeat_n(NONE, band.len()).chain(0..k as u32).collect();
        let start: Vec<u32> = band.iter().map(|&v| labels[v as usize]).chain(0..k as u32).collect();
        let mut refined = self.plan.refine(&local, limits, start.into(), last, seed)?.labels;
        refined.truncate(band.len());
        Ok(refined)
    }
}
