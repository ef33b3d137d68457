//! One level of small communities, on one machine or many, by local moves on modularity
//! (Blondel et al., 2008).

use super::aggregate;
use crate::graph::profile::is_tangled;
use crate::graph::{Merged, Names};
use crate::random::Rng;
use crate::search::{Move, Objective, greedy};
use crate::{Graph, Monitor, Result, measure};

/// Vertices are visited in random order within runs of this many, which keeps memory access local.
const RUN: usize = 512;
/// On the way to a graph that can be gathered, each level aims at this many vertices to a
/// community, in this many rounds of moves.
const SHRINKAGE: usize = 8;
const ROUNDS: usize = 4;
/// A graph of this many vertices is gathered as it is.
const GATHERED: usize = 2000;

struct Modularity<'a> {
    mass: &'a [f64],
    totals: Vec<f64>,
    price: f64,
}

impl Objective for Modularity<'_> {
    #[inline]
    fn gain(&self, step: &Move) -> Option<f64> {
        let mass = self.mass[step.vertex as usize];
        let growth = self.totals[step.to as usize] - self.totals[step.from as usize] + mass;
        Some(step.tie_to - step.tie_from - self.price * growth * mass)
    }

    #[inline]
    fn apply(&mut self, step: &Move) {
        let mass = self.mass[step.vertex as usize];
        self.totals[step.from as usize] -= mass;
        self.totals[step.to as usize] += mass;
    }
}

/// A graph of small communities, `least` or more, that every rank holds whole, and the community
/// of each of this rank's vertices.
pub fn gather_communities(
    graph: &Graph,
    least: usize,
    monitor: &Monitor,
) -> Result<(Graph, Vec<u32>)> {
    let (team, finest) = (graph.team(), graph.total_vertices());
    let mut places: Vec<u32> = (0..graph.vertex_count() as u32).collect();
    let (mut volumes, mut coarse) = (graph.degrees(), None);
    let (volume, mut resolution) = (team.sum(volumes.iter().sum()), f64::INFINITY);
    for step in 0.. {
        monitor.check()?;
        let level: &Graph = coarse.as_ref().unwrap_or(graph);
        let n = level.total_vertices();
        if n <= GATHERED.max(SHRINKAGE * least) || level.may_gather(finest, 0) {
            break;
        }
        // A community with a share s of the volume holds together up to a resolution of about 1 / s.
        resolution = resolution.min(0.4 * (n / SHRINKAGE) as f64);
        let (groups, next, sums) =
            merged((level, &volumes), resolution / volume, resolution >= 1.0, step);
        let total = next.total_vertices();
        if total < least || (resolution < 1.0 && 10 * total > 8 * n) {
            break;
        } else if 10 * total > 8 * n {
            resolution /= 3.0;
            continue;
        }
        places.iter_mut().for_each(|place| *place = groups[*place as usize]);
        (volumes, coarse) = (sums, Some(next));
    }
    let level = coarse.as_ref().unwrap_or(graph);
    places.iter_mut().for_each(|place| *place = level.global(*place as usize) as u32);
    Ok((level.gathered(), places))
}

/// The place of each vertex in a graph of communities, that graph, and its masses. Without a
/// `price` that can part them, as in a clique or among the leaves of a hub, neighbours merge.
fn merged(
    (graph, mass): (&Graph, &[f64]),
    price: f64,
    is_priced: bool,
    seed: u64,
) -> (Vec<u32>, Graph, Vec<f64>) {
    let own = || match is_priced {
        true => {
            let all: Vec<u32> = (0..graph.vertex_count() as u32).collect();
            communities((&graph.induced_here(&all, |v| v as u32), mass), price, ROUNDS, seed)
        }
        false => aggregate(graph, SHRINKAGE, 0..graph.vertex_count(), |_, _| true),
    };
    if !is_tangled(graph) {
        let (groups, count) = own();
        let (coarse, sums) =
            (graph.contract(&groups, count), measure::totals(&groups, count, mass));
        return (groups, coarse, sums);
    }
    let names = match is_priced {
        true => spanning((graph, mass), price, seed),
        false => own().0.iter().map(|&group| graph.global(group as usize) as u64).collect(),
    };
    let Merged { graph, places, sums } = graph.merge_named(&names, mass, 1);
    (places, graph, sums)
}

fn shuffled(n: usize, seed: u64) -> Vec<u32> {
    let (mut order, mut rng): (Vec<u32>, _) = ((0..n as u32).collect(), Rng::with_seed(seed));
    order.chunks_mut(RUN).for_each(|run| rng.shuffle(run));
    order
}

/// The community of each vertex, and their number. A community pays `price` times half its squared
/// mass.
pub fn communities(
    (graph, mass): (&Graph, &[f64]),
    price: f64,
    rounds: usize,
    seed: u64,
) -> (Vec<u32>, usize) {
    let n = graph.vertex_count();
    let mut labels: Vec<u32> = (0..n as u32).collect();
    let mut objective = Modularity { mass, totals: mass.to_vec(), price };
    greedy(graph, &mut labels, n, &mut objective, shuffled(n, seed), rounds, 0.0);
    let count = measure::number_by_first(&mut labels, n).len();
    (labels, count)
}

/// The name of each vertex's community, which may span ranks. Half of the vertices move at a time,
/// or neighbours would swap names.
fn spanning((graph, mass): (&Graph, &[f64]), price: f64, seed: u64) -> Vec<u64> {
    let (n, mut names) = (graph.vertex_count(), Names::new(graph));
    let (order, mut labels) = (shuffled(n, seed), (0..n as u32).collect::<Vec<_>>());
    labels.resize(graph.extent(), crate::NONE);
    for turn in 0..2 * ROUNDS {
        let totals = names.meet(&mut labels, |v| mass[v]);
        let (count, active) = (totals.len(), order.iter().copied().skip(turn % 2).step_by(2));
        greedy(
            graph,
            &mut labels,
            count,
            &mut Modularity { mass, totals, price },
            active.collect(),
            1,
            0.0,
        );
    }
    names.of(&labels)
}
