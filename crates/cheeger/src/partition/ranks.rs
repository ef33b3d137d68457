//! The multilevel cycle on a graph that is spread over ranks.
//!
//! Each rank clusters its own vertices. The coarsest graph is gathered and every rank partitions
//! it with its own seed. On the way back each rank refines the band along its own borders, in
//! which one fixed vertex for each part stands for everything else.

use std::borrow::Cow;

use super::coarsen::clusters;
use super::level::Level;
use super::limits::{Limits, Loads};
use super::multilevel::cycle;
use super::plan::Plan;
use super::refine::refine;
use super::{Effort, PartitionOptions};
use crate::distributed::may_gather;
use crate::refine::communities;
use crate::{Graph, NONE, Result, measure, random, search};

/// The depth of the band, in edges.
const DEPTH: usize = 4;
/// Where ranks get in each other's way, they take turns in this many groups.
const TURNS: usize = 4;

struct Cycle<'a> {
    limits: &'a Limits,
    plan: Plan<'a>,
    options: &'a PartitionOptions,
    finest: usize,
}

pub fn solve(level: &Level, limits: &Limits, options: &PartitionOptions) -> Result<Vec<u32>> {
    let (team, own) = (level.graph.team(), own_level(level)?);
    let mut plan = Plan::new(&own.graph, options.effort, &options.monitor, None);
    plan.irregular =
        2 * team.count(usize::from(plan.irregular) * own.len()) > level.graph.total_vertices();
    let own = Some(own).filter(|_| !is_tangled(level));
    Cycle { limits, plan, options, finest: level.graph.total_vertices() }.descend(level, own, 0)
}

fn is_tangled(level: &Level) -> bool {
    level.graph.halo().is_some_and(|halo| halo.tangled)
}

/// A rank's vertices with the edges among them.
fn own_level(level: &Level) -> Result<Level<'static>> {
    let graph = level.graph.without_ghosts();
    Ok(Level::new(Cow::Owned(match level.graph.vertex_weights() {
        Some(weights) => graph.with_vertex_weights(weights.to_vec(), level.totals.len())?,
        None => graph,
    })))
}

impl Cycle<'_> {
    fn descend(&self, level: &Level, own: Option<Level>, depth: u64) -> Result<Vec<u32>> {
        let (team, n, k) = (level.graph.team(), level.len(), self.limits.parts());
        let seed = random::hash(random::hash(self.options.seed, depth), team.rank() as u64);
        let relaxed = (depth > 0).then(|| self.limits.relaxed(level));
        let limits = relaxed.as_ref().unwrap_or(self.limits);
        if may_gather(&level.graph, self.finest, 30 * k) {
            return self.solve_gathered(level, limits, seed);
        }
        let (total, cap) = (level.graph.total_vertices(), self.plan.coarsest(self.finest, k).1);
        let found = if is_tangled(level) {
            // Most neighbours are elsewhere, so communities must grow across ranks.
            let shares: Vec<f64> =
                (0..n).map(|v| level.share(v).max(0.02 / total as f64)).collect();
            let units = crate::refine::Level::new(&level.graph, &shares);
            let largest = cap.min(f64::from(self.plan.growth) * team.ranks() as f64 / total as f64);
            let price = 0.2 * team.sum(units.degree.iter().sum()) / largest;
            Some(communities(
                &units,
                price,
                &[],
                self.plan.propagation_rounds,
                &mut random::stream(seed, 0),
            ))
        } else {
            let own = own.map_or_else(|| own_level(level), Ok)?;
            // The cap is a share of the rank's weight, which is that much less than the whole.
            let cap = (cap / level.share_of(&own.totals).max(1e-12)).min(1.0);
            (n > 1).then(|| clusters(&own, &[], 1, cap, &self.plan, seed)).flatten()
        };
        let (mut groups, mut count) = found.unwrap_or_else(|| ((0..n as u32).collect(), n));
        if 10 * team.count(count) > 9 * total {
            if may_gather(&level.graph, self.finest, (self.finest / 4).min(1 << 20)) {
                return self.solve_gathered(level, limits, seed);
            }
            // Too few neighbours share a rank to merge, so runs of vertices merge instead.
            (groups, count) = ((0..n as u32).map(|v| v / 2).collect(), n.div_ceil(2));
        }
        let coarse = self.descend(&level.contract(&groups, count)?, None, depth + 1)?;
        let mut labels = groups.into_iter().map(|group| coarse[group as usize]).collect();
        self.refine(level, limits, &mut labels, depth == 0, seed)?;
        Ok(labels)
    }

    fn solve_gathered(&self, level: &Level, limits: &Limits, seed: u64) -> Result<Vec<u32>> {
        let team = level.graph.team();
        let weights: Vec<f64> = (0..level.len()).flat_map(|v| level.weight(v)).copied().collect();
        let whole = Level::new(Cow::Owned(
            level
                .graph
                .gathered()
                .with_vertex_weights(team.gather(&weights), level.totals.len())?,
        ));
        let plan = Plan::new(&whole.graph, self.options.effort, self.plan.monitor, None);
        let labels = cycle(&whole, limits, &plan, &[], seed)?;
        let best = team.least(rank(&whole, limits, &labels));
        Ok(level.graph.own_share(&team.broadcast(best, &labels), 1).to_vec())
    }

    /// All ranks move at once, which is kept if it helps. Then they take turns if they share many
    /// edges, or if a limit is still broken.
    fn refine(
        &self,
        level: &Level,
        limits: &Limits,
        labels: &mut Vec<u32>,
        last: bool,
        seed: u64,
    ) -> Result<()> {
        let team = level.graph.team();
        let crowded =
            self.options.effort != Effort::Fast && level.graph.borders_cross_ranks(labels);
        let mut best = rank(level, limits, labels);
        let mut attempt = |moves: bool, depth: usize, round: u64| -> Result<[f64; 2]> {
            let next = self.refine_band(
                level,
                limits,
                labels,
                moves.then_some(depth),
                last,
                random::hash(seed, round),
            )?;
            let found = rank(level, limits, &next);
            if found < best {
                (*labels, best) = (next, found);
            }
            Ok(best)
        };
        let mut state = attempt(true, DEPTH, 0)?;
        let turns = TURNS.min(team.ranks());

        for round in 0..if crowded { 2 * turns } else { 0 } {
            state = attempt(team.rank() % turns == round % turns, DEPTH, 1 + round as u64)?;
        }
        // One rank at a time, with all its vertices and all the room, cannot overfill a part.
        for round in 0..if last { 4 * team.ranks() } else { 0 } {
            if state[0] == 0.0 {
                break;
            }
            state = attempt(team.rank() == round % team.ranks(), usize::MAX, !(round as u64))?;
        }
        Ok(())
    }

    /// The labels after each rank that has a `depth` has refined its band.
    fn refine_band(
        &self,
        level: &Level,
        limits: &Limits,
        labels: &[u32],
        depth: Option<usize>,
        last: bool,
        seed: u64,
    ) -> Result<Vec<u32>> {
        let (graph, n, k, width) = (&*level.graph, level.len(), limits.parts(), limits.width());
        let all = graph.with_ghosts(labels, 1);
        let band = depth.map_or(Vec::new(), |depth| band(graph, &all, depth));
        let mut places = vec![NONE; graph.extent()];
        band.iter().zip(0..).for_each(|(&v, place)| places[v as usize] = place);

        // The room in a part, or its excess, is shared by how much of its band each rank has.
        let (mut weights, mut held) =
            (Vec::with_capacity((band.len() + k) * width), vec![0.0; k * width]);
        let mut counts = vec![0.0; k];
        for &v in &band {
            weights.extend_from_slice(level.weight(v as usize));
            limits
                .of(labels[v as usize])
                .zip(level.weight(v as usize))
                .for_each(|(at, weight)| held[at] += weight);
            counts[labels[v as usize] as usize] += 1.0;
        }
        counts.iter_mut().for_each(|count| *count += if depth.is_some() { 1e-9 } else { 0.0 });
        let (totals, loads) =
            (graph.team().sums(counts.clone()), Loads::new(level, limits, labels));
        if band.is_empty() {
            return Ok(labels.to_vec());
        }
        let rest = |at: usize| {
            let room =
                (limits.limits[at] - loads.weights[at]) * counts[at / width] / totals[at / width];
            (limits.limits[at] - room - held[at]).max(0.0)
        };
        weights.extend((0..k * width).map(rest));

        let stand_in =
            |u: usize| if places[u] == NONE { band.len() as u32 + all[u] } else { places[u] };
        let edges = band.iter().zip(0..).flat_map(|(&v, place)| {
            graph
                .edges_of(v as usize)
                .map(move |(u, weight)| (place, stand_in(u), weight))
                .filter(|edge| edge.0 < edge.1)
        });
        let mut local = Level::new(Cow::Owned(
            Graph::from_weighted_edges(band.len() + k, edges)?
                .with_vertex_weights(weights, width)?,
        ));
        local.fixed = std::iter::repeat_n(NONE, band.len()).chain(0..k as u32).collect();
        let start: Vec<u32> = band.iter().map(|&v| labels[v as usize]).chain(0..k as u32).collect();
        let refined = refine(
            &local,
            limits,
            &self.plan,
            start.into(),
            last && depth == Some(usize::MAX),
            seed,
        )?
        .labels;
        let mut labels = labels[..n].to_vec();
        band.iter().zip(refined).for_each(|(&v, label)| labels[v as usize] = label);
        Ok(labels)
    }
}

/// The overload, and then the cut.
fn rank(level: &Level, limits: &Limits, labels: &[u32]) -> [f64; 2] {
    [Loads::new(level, limits, labels).overload(), measure::cut(&level.graph, labels)]
}

/// The rank's vertices within `depth` edges of a border, ascending.
fn band(graph: &Graph, labels: &[u32], depth: usize) -> Vec<u32> {
    let n = graph.vertex_count();
    if depth == usize::MAX {
        return (0..n as u32).collect();
    }
    let (mut band, mut inside, mut next) = (search::boundary(graph, labels), vec![false; n], 0);
    band.iter().for_each(|&v| inside[v as usize] = true);
    for _ in 1..depth {
        for at in std::mem::replace(&mut next, band.len())..band.len() {
            let fresh = |&&u: &&u32| {
                inside.get_mut(u as usize).is_some_and(|inside| !std::mem::replace(inside, true))
            };
            band.extend(graph.neighbors(band[at] as usize).iter().filter(fresh));
        }
    }
    band.sort_unstable();
    band
}
