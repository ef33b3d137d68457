//! A neighbour embedding, from coarse to fine.
//!
//! A coarse vertex is a patch of neighbours that move as one, under the sum of their forces. Whole
//! groups find their places there in few steps, and the input's own level only sorts neighbours.

use super::LayoutOptions;
use super::forces::{Forces, Law, Schedule, Spot};
use super::pivots::principal_axes;
use crate::graph::profile;
use crate::multilevel::coarsen::aggregate;
use crate::{Graph, Result, parallel, random};

/// The edge ends that one level may visit in all its rounds.
const VISITS: f64 = 3e8;
/// A graph of this many vertices is not coarsened further.
const COARSEST: usize = 1000;
/// The vertices of a patch. With more, a group's shape is fixed before it has settled.
const PATCH: usize = 4;
/// The rounds of a level that starts from a coarser one.
const ROUNDS: usize = 160;
const LEAST_ROUNDS: usize = 14;

/// A place for each vertex of a connected graph, with this `share` of the work. A `start`
/// gives the shape to keep.
pub fn embed(
    graph: &Graph,
    law: Law,
    start: Option<Vec<Spot>>,
    share: f64,
    options: &LayoutOptions,
) -> Result<Vec<Spot>> {
    let (n, masses) = (graph.vertex_count(), vec![1.0; graph.vertex_count()]);
    let pulls = pulls(graph);
    let embedding = Embedding { total: n, visits: share * VISITS, options };
    let forces = Forces { law, graph, masses: &masses, pulls: &pulls };
    // The coarse graphs of a large small world have nearly all its edges, and save nothing.
    if graph.edge_count() > 2_000_000 && graph.nearest().is_none() && profile::is_small_world(graph)
    {
        return embedding.of_coarsest(&forces, start);
    }
    let (offsets, neighbors, _) = graph.csr();
    let weights = Some(pulls.iter().map(|&pull| f64::from(pull)).collect());
    let weighted = Graph::from_rows(offsets.to_vec(), neighbors.to_vec(), weights);
    embedding.of_level(&Forces { graph: &weighted, ..forces }, start)
}

/// Each edge's mean share of the degrees of its ends, so that every vertex is held about as firmly.
fn pulls(graph: &Graph) -> Vec<f32> {
    let inverses: Vec<f64> = graph.tabulate(|v| 0.5 / graph.degree(v));
    let mut pulls = Vec::with_capacity(graph.csr().1.len());
    for v in 0..graph.vertex_count() {
        graph.for_each_edge(v, |u, weight| {
            pulls.push(((weight * (inverses[u] + inverses[v])) as f32).clamp(1e-12, 1.0))
        });
    }
    pulls
}

struct Embedding<'a> {
    /// The vertices of the finest level.
    total: usize,
    visits: f64,
    options: &'a LayoutOptions,
}

impl Embedding<'_> {
    fn of_level(&self, forces: &Forces, start: Option<Vec<Spot>>) -> Result<Vec<Spot>> {
        let (graph, n) = (forces.graph, forces.graph.vertex_count());
        if n <= COARSEST {
            return self.of_coarsest(forces, start);
        }
        let (patches, count) = aggregate(graph, PATCH, 0..n, |_, _| true);
        if count < 30 {
            // Hubs have swallowed the graph.
            return self.of_coarsest(forces, start);
        }
        let (coarse, mut masses) = (graph.contract(&patches, count), vec![0.0; count]);
        patches.iter().zip(forces.masses).for_each(|(&patch, mass)| masses[patch as usize] += mass);
        let mut pulls = Vec::with_capacity(coarse.csr().1.len());
        (0..count).for_each(|v| {
            coarse.for_each_edge(v, |_, weight| pulls.push(weight as f32 / masses[v]))
        });
        let start = start.map(|spots| {
            let mut coarse = vec![[0.0; 2]; count];
            patches.iter().zip(spots).for_each(|(&patch, spot)| coarse[patch as usize] = spot);
            coarse
        });
        let above = self.of_level(
            &Forces { graph: &coarse, masses: &masses, pulls: &pulls, ..*forces },
            start,
        )?;
        let spots = parallel::tabulate(n, |v| {
            [0, 1].map(|axis| above[patches[v] as usize][axis] + 0.1 * self.noise(2 * v + axis))
        });
        self.settled(forces, spots, false)
    }

    fn of_coarsest(&self, forces: &Forces, start: Option<Vec<Spot>>) -> Result<Vec<Spot>> {
        let Some(mut spots) = start else { return self.settled(forces, self.start(forces)?, true) };
        let square: f32 =
            spots.iter().map(|[x, y]| x * x + y * y).sum::<f32>() / spots.len() as f32;
        spots.as_flattened_mut().iter_mut().for_each(|at| *at *= 12.0 / square.sqrt().max(1e-20));
        self.settled(forces, spots, false)
    }

    fn noise(&self, index: usize) -> f32 {
        random::uniform(self.options.seed, index as u64) as f32 - 0.5
    }

    /// The rounds that a level can afford, of those wanted.
    fn rounds(&self, graph: &Graph, wanted: usize) -> usize {
        let cost = graph.csr().1.len() + 16 * graph.vertex_count();
        ((self.visits / cost as f64) as usize).clamp(LEAST_ROUNDS, wanted)
    }

    fn settled(&self, forces: &Forces, mut spots: Vec<Spot>, is_first: bool) -> Result<Vec<Spot>> {
        let (n, monitor) = (spots.len(), &self.options.monitor);
        monitor.report("layout", n as f64 / (2 * self.total) as f64)?;
        let schedule = Schedule {
            rounds: self.rounds(forces.graph, if is_first { 3 * ROUNDS } else { ROUNDS }),
            sample: (4_000_000 / n).clamp(32, 256),
            // With little push at first, groups gather before others can come between their pieces.
            early: if is_first { 0.05 } else { 1.0 },
            seed: random::hash(self.options.seed, n as u64),
        };
        forces.settle(&mut spots, schedule, monitor)?;
        Ok(spots)
    }

    /// The principal axes of random vectors that were averaged over neighbours again and again.
    /// They approach the Laplacian's first eigenvectors, but stop before those single out a few
    /// loosely attached vertices.
    fn start(&self, forces: &Forces) -> Result<Vec<Spot>> {
        const WIDTH: usize = 4;
        let (graph, n) = (forces.graph, forces.graph.vertex_count());
        let mut rows: Vec<[f32; WIDTH]> =
            parallel::tabulate(n, |v| std::array::from_fn(|column| self.noise(WIDTH * v + column)));
        for _ in 0..self.rounds(graph, 100) {
            self.options.monitor.check()?;
            rows = graph.tabulate(|v| {
                let (mut sum, mut total) = ([0.0; WIDTH], 0.0);
                for (&u, pull) in graph.neighbors(v).iter().zip(&forces.pulls[graph.row(v)]) {
                    (0..WIDTH).for_each(|column| sum[column] += pull * rows[u as usize][column]);
                    total += pull;
                }
                // A tenth stays, or a bipartite graph would swing for ever.
                std::array::from_fn(|column| 0.1 * rows[v][column] + 0.9 * sum[column] / total)
            });
            // Without the mean, single precision holds the ever smaller differences.
            let sample = || rows.iter().step_by(n.div_ceil(20_000));
            let count = sample().len() as f32;
            let means: [f32; WIDTH] =
                std::array::from_fn(|column| sample().map(|row| row[column]).sum::<f32>() / count);
            let size = sample().map(|row| (row[0] - means[0]).abs()).sum::<f32>() / count + 1e-20;
            rows.iter_mut().for_each(|row| {
                (0..WIDTH).for_each(|column| row[column] = (row[column] - means[column]) / size)
            });
        }
        let sample: Vec<f64> =
            rows.iter().step_by(n.div_ceil(20_000)).flatten().map(|&x| x.into()).collect();
        let (axes, spread) =
            (principal_axes::<2>(&sample, WIDTH, -0.5), ((sample.len() / WIDTH) as f64).sqrt());
        Ok(parallel::tabulate(n, |v| {
            [0, 1].map(|axis| {
                let along: f64 = rows[v]
                    .iter()
                    .zip(&axes)
                    .map(|(&x, weights)| f64::from(x) * weights[axis])
                    .sum();
                3.0 * ((spread * along) as f32).asinh() + 0.1 * self.noise(2 * v + axis)
            })
        }))
    }
}
