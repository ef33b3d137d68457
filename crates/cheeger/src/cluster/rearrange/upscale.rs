//! Coarse graphs that keep the geometry of a mesh.
//!
//! Summing the edges between aggregates makes a graph about twice too stiff, and more so along
//! some directions, which would bend the cells. So each coarse weight is fitted instead, as in
//! the upscaling of porous media: it is the flux of smooth vectors between the two aggregates
//! over the difference of their means.

use std::borrow::Cow;

use crate::cluster::Task;
use crate::eigen::{self, Problem, Request, aggregate, fast_order};
use crate::graph::Groups;
use crate::parallel::{self, Share};
use crate::{Block, Result, random};

/// The coarsest graph keeps at least this many vertices for each cell.
const CELL: usize = 40;
/// On a symmetric domain nothing holds the cells in place, and the grain of a coarse graph would
/// decide between patterns. It keeps this many, if that is at most `AFFORDABLE` vertices times cells.
const SYMMETRIC_CELL: usize = 200;
const AFFORDABLE: usize = 500_000;
/// How many eigenvectors the weights are fitted to, the constant one included.
const WIDTH: usize = 7;

/// Ever coarser graphs.
#[derive(Default)]
pub struct Coarser {
    /// Each graph, with the group of every vertex of the one before.
    pub levels: Vec<(Vec<u32>, Problem<'static>)>,
    /// Whether the domain is symmetric, as a repeated λ₂ shows, and worth a longer search.
    pub symmetric: bool,
}

/// A small world is not coarsened, since its aggregates straddle its clusters.
pub fn coarsen(task: &Task<'_>) -> Result<Coarser> {
    let (options, least) = (task.options, (CELL * task.k).max(500));
    let mut levels: Vec<(Vec<u32>, Problem<'static>)> = Vec::new();
    if task.small_world || !task.known.is_empty() || task.total() < 4 * least {
        return Ok(Coarser::default());
    }
    let request =
        Request { tolerance: 0.5, ..Request::rough(WIDTH, options.seed, &options.monitor) };
    let pairs = eigen::eigenpairs(&task.graph, &task.masses, &request)?;
    let finer = SYMMETRIC_CELL * task.k;
    let symmetric =
        task.k > 6 && pairs.values[2] <= 1.02 * pairs.values[1] && finer * task.k <= AFFORDABLE;
    let least = if symmetric { finer } else { least };
    // Each vector gets the same energy, and so the same say.
    let scales: Vec<f64> = pairs
        .values
        .iter()
        .map(|&value| if value > 0.0 { value.sqrt().recip() } else { 0.0 })
        .collect();
    let mut vectors = pairs.vectors;
    vectors
        .values
        .chunks_mut(WIDTH)
        .for_each(|row| row.iter_mut().zip(&scales).for_each(|(x, scale)| *x *= scale));
    let finest = Problem::free(&task.graph, &task.masses);
    loop {
        options.monitor.check()?;
        let fine = levels.last().map_or(&finest, |(_, problem)| problem);
        // In memory order, a regular mesh would get aggregates that all lean one way.
        let mut order: Vec<u32> = (0..fine.size() as u32).collect();
        random::stream(options.seed, levels.len() as u64).shuffle(&mut order);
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
            return Ok(Coarser { levels, symmetric });
        }
        let summed = fine.contracted(&groups, count);
        let (order, places) = fast_order(&summed.graph, false);
        groups.iter_mut().for_each(|group| *group = places[*group as usize]);
        let mut coarse = summed.renumbered(&order, &places);
        let members = Groups::new(&groups, count);
        let means = Block::from_rows(count, WIDTH, |group, mean| {
            for v in members.members(group).iter().map(|&v| v as usize) {
                mean.iter_mut()
                    .zip(vectors.row(v))
                    .for_each(|(mean, x)| *mean += x * fine.mass[v] / coarse.mass[group]);
            }
        });
        let names: Vec<u64> =
            groups.iter().map(|&group| coarse.graph.global(group as usize) as u64).collect();
        let names = fine.graph.with_ghosts(&names, 1);
        let (values, averages) = (
            fine.graph.with_ghosts(vectors.values(), WIDTH),
            coarse.graph.with_ghosts(means.values(), WIDTH),
        );
        let fit = |a: usize, b: usize, summed: f64| {
            let (a, b) = (a.min(b), a.max(b));
            let step = |j: usize| averages[a * WIDTH + j] - averages[b * WIDTH + j];
            let mut work = 0.0;
            for v in members.members(a).iter().map(|&v| v as usize) {
                for (u, weight) in fine
                    .graph
                    .edges_of(v)
                    .filter(|&(u, _)| names[u] as usize == coarse.graph.global(b))
                {
                    work += weight
                        * (1..WIDTH)
                            .map(|j| (values[v * WIDTH + j] - values[u * WIDTH + j]) * step(j))
                            .sum::<f64>();
                }
            }
            let fitted = work / (1..WIDTH).map(|j| step(j).powi(2)).sum::<f64>();
            if fitted.is_finite() { fitted.clamp(0.05 * summed, summed) } else { summed / 2.0 }
        };
        let rows = |span: std::ops::Range<usize>| -> Vec<f64> {
            span.flat_map(|a| coarse.graph.edges_of(a).map(move |(b, summed)| fit(a, b, summed)))
                .collect()
        };
        let weights = parallel::spans(count, parallel::CHUNK).par_map(rows).concat();
        coarse.graph = Cow::Owned(coarse.graph.into_owned().with_weights(weights));
        vectors = means;
        levels.push((groups, coarse));
    }
}
