//! One level of small communities, on one machine or many, by local moves on modularity
//! (Blondel et al., 2008).

use super::aggregate;
use crate::graph::profile::is_tangled;
use crate::random::{self, Rng};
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
    largest: f64,
}

impl Objective for Modularity<'_> {
    #[inline]
    fn gain(&self, step: &Move) -> Option<f64> {
        let mass = self.mass[step.vertex as usize];
        let growth = self.totals[step.to as usize] - self.totals[step.from as usize] + mass;
        let fits = self.totals[step.to as usize] + mass <= self.largest;
        fits.then_some(step.tie_to - step.tie_from - self.price * growth * mass)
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
        let (groups, count) = match resolution >= 1.0 {
            true => {
                communities((level, &volumes), [resolution / volume, f64::INFINITY], ROUNDS, step)
            }
            // The communities are all or nothing, as in a clique or among the leaves of a hub.
            false => aggregate(level, SHRINKAGE, 0..level.vertex_count(), |_, _| true),
        };
        let total = team.count(count);
        if total < least || (resolution < 1.0 && 10 * total > 8 * n) {
            break;
        } else if 10 * total > 8 * n {
            resolution /= 3.0;
            continue;
        }
        places.iter_mut().for_each(|place| *place = groups[*place as usize]);
        volumes = measure::totals(&groups, count, &volumes);
        coarse = Some(level.contract(&groups, count));
    }
    let level = coarse.as_ref().unwrap_or(graph);
    places.iter_mut().for_each(|place| *place += level.first_vertex() as u32);
    Ok((level.gathered(), places))
}

/// The community of each vertex, and their number. `limits` are a price and a mass. A
/// community pays the price times half its squared mass, and none grows past that mass.
pub fn communities(
    (graph, mass): (&Graph, &[f64]),
    [price, largest]: [f64; 2],
    rounds: usize,
    seed: u64,
) -> (Vec<u32>, usize) {
    let n = graph.vertex_count();
    let mut order: Vec<u32> = (0..n as u32).collect();
    // Few edges join ranks that are not tangled, so each is searched alone.
    let own = (graph.halo().is_some() && !is_tangled(graph))
        .then(|| graph.induced_here(&order, |v| v as u32));
    let (graph, mut rng) = (own.as_ref().unwrap_or(graph), Rng::with_seed(seed));
    order.chunks_mut(RUN).for_each(|run| rng.shuffle(run));
    let mass = &graph.with_ghosts(mass, 1)[..];
    let mut labels: Vec<u32> = (0..mass.len() as u32).collect();
    let search = |labels: &mut [u32], active: Vec<u32>, rounds: usize| {
        let totals = measure::totals(labels, mass.len(), mass);
        let mut objective = Modularity { mass, totals, price, largest };
        greedy(graph, labels, mass.len(), &mut objective, active, rounds, 0.0);
    };
    if graph.halo().is_none() {
        search(&mut labels, order, rounds);
    } else {
        // Communities grow across ranks under global names, and each rank then merges its share
        // of each. Half of the vertices move at a time, or neighbours would swap names.
        let mut names: Vec<u64> = (0..mass.len()).map(|v| graph.global(v) as u64).collect();
        for round in 0..2 * rounds as u64 {
            let is_active = |&v: &u32| {
                random::hash(round / 2, graph.global(v as usize) as u64) % 2 == round % 2
            };
            search(&mut labels, order.iter().copied().filter(is_active).collect(), 1);
            names = labels.iter().map(|&label| names[label as usize]).collect();
            graph.share(&mut names, 1);
            let mut firsts = foldhash::HashMap::default();
            labels =
                names.iter().zip(0..).map(|(&name, v)| *firsts.entry(name).or_insert(v)).collect();
        }
    }
    labels.truncate(n);
    let count = measure::number_by_first(&mut labels, mass.len()).len();
    (labels, count)
}
