//! Many small communities, by local moves on modularity (Blondel et al., 2008).

use crate::graph::profile::usual_gap;
use crate::multilevel::ratio::Level;
use crate::parallel::{self, Share};
use crate::random::{self, Rng};
use crate::search::{Move, Objective, greedy};
use crate::{Graph, NONE, measure};

/// Vertices are visited in random order within runs of this many, which keeps memory access local.
const RUN: usize = 512;
/// The fewest vertices that a thread groups on its own.
const BLOCK: usize = 1 << 14;

struct Modularity<'a> {
    mass: &'a [f64],
    totals: Vec<f64>,
    price: f64,
    largest: f64,
    within: &'a [u32],
}

impl Objective for Modularity<'_> {
    #[inline]
    fn gain(&self, step: &Move) -> Option<f64> {
        // A community is named after its first vertex, so it has that vertex's label.
        let allowed = self.within.is_empty()
            || self.within[step.vertex as usize] == self.within[step.to as usize];
        let mass = self.mass[step.vertex as usize];
        let growth = self.totals[step.to as usize] - self.totals[step.from as usize] + mass;
        let fits = self.totals[step.to as usize] + mass <= self.largest;
        (allowed && fits).then_some(step.tie_to - step.tie_from - self.price * growth * mass)
    }

    #[inline]
    fn apply(&mut self, step: &Move) {
        let mass = self.mass[step.vertex as usize];
        self.totals[step.from as usize] -= mass;
        self.totals[step.to as usize] += mass;
    }
}

/// The community of each vertex, and their number. `limits` are a price and a mass. A
/// community pays the price times half its squared mass, and none grows past that mass.
/// Unless `within` is empty, none straddles its labels.
pub fn communities(
    level: &Level<'_>,
    limits: [f64; 2],
    within: &[u32],
    rounds: usize,
    rng: &mut Rng,
) -> (Vec<u32>, usize) {
    // The caller's generator advances alike on every rank, whatever their sizes.
    let (graph, n, seed) = (&*level.graph, level.size(), rng.u64(..));
    let blocks = if n < 4 * BLOCK { 1 } else { n / BLOCK.max(16 * usual_gap(graph)) };
    if graph.halo().map_or(blocks < 2, |halo| halo.tangled) {
        return grow(graph, &level.mass, limits, within, rounds, seed);
    }
    // Few edges join blocks this long, or ranks that are not tangled, so each is searched alone.
    let blocks = if blocks < 2 { 1 } else { blocks.next_multiple_of(2) };
    let found = parallel::spans(n, n.div_ceil(blocks).max(1)).par_map(|rows| {
        let members: Vec<u32> = rows.clone().map(|v| v as u32).collect();
        let block = graph.induced_here(&members, |v| {
            if rows.contains(&v) { (v - rows.start) as u32 } else { NONE }
        });
        let within = within.get(rows.clone()).unwrap_or_default();
        grow(
            &block,
            &level.mass[rows.clone()],
            limits,
            within,
            rounds,
            random::hash(seed, rows.start as u64),
        )
    });
    let (mut labels, mut total) = (Vec::with_capacity(n), 0);
    for (own, count) in found {
        labels.extend(own.iter().map(|label| label + total as u32));
        total += count;
    }
    (labels, total)
}

fn grow(
    graph: &Graph,
    mass: &[f64],
    [price, largest]: [f64; 2],
    within: &[u32],
    rounds: usize,
    seed: u64,
) -> (Vec<u32>, usize) {
    let (n, mut rng) = (graph.vertex_count(), Rng::with_seed(seed));
    let mut order: Vec<u32> = (0..n as u32).collect();
    order.chunks_mut(RUN).for_each(|run| rng.shuffle(run));
    let mass = &graph.with_ghosts(mass, 1)[..];
    let within = &if graph.team().any(!within.is_empty()) {
        graph.with_ghosts(within, 1)
    } else {
        within.into()
    }[..];
    let mut labels: Vec<u32> = (0..mass.len() as u32).collect();
    let search = |labels: &mut [u32], active: Vec<u32>, rounds: usize| {
        let mut objective = Modularity {
            mass,
            totals: measure::totals(labels, mass.len(), mass),
            price,
            largest,
            within,
        };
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
