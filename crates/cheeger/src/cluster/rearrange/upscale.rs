//! Coarse graphs that keep the geometry of a mesh.
//!
//! Summing the edges between aggregates makes a graph about twice too stiff, and more so along
//! some directions, which would bend the cells. So each coarse weight is fitted instead, as in
//! the upscaling of porous media: it is the flux of smooth vectors between the two aggregates
//! over the difference of their means.

use std::borrow::Cow;

use super::tuning::LEVELS;
use crate::cluster::Task;
use crate::eigen::{self, Problem, Request, fast_order};
use crate::graph::Groups;
use crate::multilevel::coarsen::aggregate;
use crate::parallel::{self, Share};
use crate::{Block, Graph, Result, measure, random};

/// Vertices are shuffled within windows of this many, whose edges stay in cache.
const WINDOW: usize = 1 << 15;

/// Ever coarser graphs.
#[derive(Default)]
pub struct Coarser {
    /// Each graph, with the group of every vertex of the one before.
    pub levels: Vec<(Vec<u32>, Problem<'static>)>,
    /// Whether the domain has no longest direction, as a repeated λ₂ shows.
    pub is_symmetric: bool,
}

/// A small world is not coarsened, since its aggregates straddle its clusters.
pub fn coarsen(task: &Task<'_>) -> Result<Coarser> {
    let (options, least) = (task.options, (LEVELS.cell * task.k).max(500));
    let mut levels: Vec<(Vec<u32>, Problem<'static>)> = Vec::new();
    if task.small_world || !task.known.is_empty() || task.total() < 4 * least {
        return Ok(Coarser::default());
    }

    let rough = Request::rough(LEVELS.eigenvectors, options.seed, &options.monitor);
    let request = Request { tolerance: 0.5, settled: 0.01, ..rough };
    let pairs = eigen::eigenpairs(&task.graph, &task.masses, &request)?;
    let is_symmetric = pairs.values[2] <= 1.02 * pairs.values[1];
    let finer = (LEVELS.symmetric_cell * task.k).min(LEVELS.affordable / task.k);
    let least = if is_symmetric { least.max(finer) } else { least };
    // Each vector gets the same energy, and so the same say.
    let scales: [f64; LEVELS.eigenvectors] = std::array::from_fn(|j| match pairs.values[j] {
        value if value > 0.0 => value.sqrt().recip(),
        _ => 0.0,
    });
    let mut vectors = pairs.vectors;
    parallel::fill_chunks(
        vectors.values.as_chunks_mut::<{ LEVELS.eigenvectors }>().0,
        parallel::CHUNK,
        &|_, rows| {
            rows.iter_mut().for_each(|row| *row = std::array::from_fn(|j| row[j] * scales[j]));
        },
    );
    let finest = Problem::free(&task.graph, &task.masses);
    loop {
        options.monitor.check()?;
        let fine = levels.last().map_or(&finest, |(_, problem)| problem);
        // In memory order, a regular mesh would get aggregates that all lean one way.
        let mut order: Vec<u32> = (0..fine.size() as u32).collect();
        let mut rng = random::stream(options.seed, levels.len() as u64);
        order.chunks_mut(WINDOW).for_each(|window| rng.shuffle(window));
        let (mut groups, count) =
            aggregate(&fine.graph, 6, order.iter().map(|&v| v as usize), |_, _| true);
        let total = fine.graph.team().count(count);
        if total < least || 2 * total > fine.total() {
            if let Some((groups, last)) = levels
                .last_mut()
                .filter(|(_, last)| last.graph.halo().is_some() && last.total() < 10 * least)
            {
                groups.iter_mut().for_each(|group| *group += last.graph.first_vertex() as u32);
                *last = last.gathered();
            }
            return Ok(Coarser { levels, is_symmetric });
        }
        let summed = fine.contracted(&groups, count);
        let (order, places) = fast_order(&summed.graph, false);
        groups.iter_mut().for_each(|group| *group = places[*group as usize]);
        let mut coarse = summed.renumbered(&order, &places);
        let members = Groups::new(&groups, count);
        let means = Block::from_rows(count, LEVELS.eigenvectors, |group, mean| {
            for v in members.members(group).iter().map(|&v| v as usize) {
                let share = fine.mass[v] / coarse.mass[group];
                mean.iter_mut().zip(vectors.row(v)).for_each(|(mean, x)| *mean += x * share);
            }
        });
        let weights =
            fitted_weights((&fine.graph, &vectors), (&coarse.graph, &means), &groups, &members);
        let summed = coarse.graph.degrees();
        let mut graph = coarse.graph.into_owned().with_weights(weights);
        if let Some(ground) = fine.graph.ground() {
            // Summed ties to a wall are as much too stiff as the summed edges beside them.
            let ties = measure::totals(&groups, count, ground);
            let share = |v: usize| if summed[v] > 0.0 { graph.degree(v) / summed[v] } else { 1.0 };
            let ties = (0..count).map(|v| ties[v] * share(v)).collect();
            graph = graph.with_ground(ties)?;
        }
        coarse.graph = Cow::Owned(graph);
        vectors = means;
        levels.push((groups, coarse));
    }
}

/// The weight of each coarse edge that best carries the flux of the fine `vectors` between its
/// two aggregates, given their `means`.
fn fitted_weights(
    (fine, vectors): (&Graph, &Block),
    (coarse, means): (&Graph, &Block),
    groups: &[u32],
    members: &Groups,
) -> Vec<f64> {
    let names: Vec<u64> =
        groups.iter().map(|&group| coarse.global(group as usize) as u64).collect();
    let names = fine.with_ghosts(&names, 1);
    let (vectors, means) = (
        fine.with_ghosts(vectors.values(), LEVELS.eigenvectors),
        coarse.with_ghosts(means.values(), LEVELS.eigenvectors),
    );
    let rise = |rows: &[f64], from: usize, to: usize| -> [f64; LEVELS.eigenvectors] {
        let rows = rows.as_chunks::<{ LEVELS.eigenvectors }>().0;
        std::array::from_fn(|j| rows[to][j] - rows[from][j])
    };
    let dot = |x: &[f64; LEVELS.eigenvectors], y: &[f64; LEVELS.eigenvectors]| {
        x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>()
    };
    let rows = |span: std::ops::Range<usize>| {
        let (mut weights, mut sides, mut slots) = (Vec::new(), Vec::new(), Vec::new());
        for a in span {
            let around = coarse.neighbors(a).iter().map(|&b| b as usize);
            sides.clear();
            sides.extend(around.clone().map(|b| (rise(&means, a, b), 0.0)));
            // Sorted, or a hub would take time quadratic in its degree.
            slots.clear();
            slots.extend(around.map(|b| coarse.global(b) as u64).zip(0usize..));
            slots.sort_unstable();
            for v in members.members(a).iter().map(|&v| v as usize) {
                fine.for_each_edge(v, |u, weight| {
                    if names[u] != names[v]
                        && let Ok(at) = slots.binary_search_by_key(&names[u], |slot| slot.0)
                    {
                        let (step, work) = &mut sides[slots[at].1];
                        *work += weight * dot(&rise(&vectors, v, u), step);
                    }
                });
            }
            weights.extend(sides.iter().zip(coarse.edges_of(a)).map(
                |((step, work), (_, summed))| {
                    let fitted = work / dot(step, step);
                    if fitted.is_finite() {
                        fitted.clamp(0.05 * summed, summed)
                    } else {
                        summed / 2.0
                    }
                },
            ));
        }
        weights
    };
    parallel::spans(members.count(), parallel::CHUNK).par_map(rows).concat()
}
