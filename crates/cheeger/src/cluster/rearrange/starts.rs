//! The best of many starts, on the coarsest graph.

use super::relaxed::{Relaxed, State};
use super::soft;
use crate::cluster::fields::Fields;
use crate::cluster::{Task, auto, kmeans, seeds, spectral};
use crate::parallel::{self, Share};
use crate::{Block, Graph, NONE, Result, measure, random};

/// The most starts by default.
const STARTS: usize = 10;
/// The default starts together visit about this many edges and fields in each step.
const START_WORK: usize = 1_000_000;
/// Soft steps for each start, and further ones for the two best.
const TRIAL_STEPS: usize = 80;
const FINAL_STEPS: usize = 100;
/// The same on a symmetric domain, where the motions are slower. Most starts there freeze with a
/// fault in the pattern, and the others pull ahead late.
const SYMMETRIC_STEPS: [usize; 2] = [800, 800];

/// Starts alternate between k-means on the eigenvectors and Voronoi cells, but on a graph that
/// is not coarsened the second has a low normalised cut. Then single cells of the best are moved.
pub fn best(relaxed: &Relaxed<'_>, eigenvectors: &Block, symmetric: bool) -> Result<State> {
    let Relaxed { task, medium, alpha, .. } = *relaxed;
    let (options, k, graph) = (task.options, task.k, medium.graph);
    let team = graph.team();
    let work = team.count(medium.size() + graph.edge_count()) * Fields::zeros(0, k).width();
    let starts = options.starts.unwrap_or(if symmetric {
        STARTS
    } else {
        (START_WORK / work).clamp(2, STARTS)
    });
    let [trial_steps, final_steps] =
        if symmetric { SYMMETRIC_STEPS } else { [TRIAL_STEPS, FINAL_STEPS] };
    let is_soft = team.is_alone() && !task.small_world && medium.size() >= 20 * k;
    let soften = |(_, mut state): (f64, State), steps: usize| {
        let energy = soft::flow(medium, &mut state.fields, 2.0 * alpha, steps, &options.monitor)?;
        state.fields.relabel(team, &mut state.labels, &[]);
        Ok((energy, state))
    };
    let try_start = |labels: Vec<u32>| {
        let mut state = State::new(seeds::complete(graph, labels, k, &[]), k);
        if is_soft {
            return soften((0.0, state), trial_steps);
        }
        relaxed.settle(&mut state)?;
        Ok((state.energy(), state))
    };
    let directions = spectral::directions(eigenvectors, k);
    let start = |index: usize| {
        let seed = random::hash(options.seed, index as u64);
        let by_cut = index == 1 && graph.total_vertices() == task.total();
        try_start(if index.is_multiple_of(2) || !(by_cut || team.is_alone()) {
            kmeans::kmeans(
                team,
                &directions,
                k,
                if is_soft { 1 } else { 4 },
                seed,
                &options.monitor,
            )?
            .labels
        } else if by_cut {
            low_cut(task)?
        } else {
            seeds::voronoi(graph, k, &mut random::stream(seed, 0))
        })
    };

    // Only the two best are kept, as the fields of many starts would be most of the memory.
    let mut leaders: Vec<(f64, State)> = Vec::new();
    let admit = |leaders: &mut Vec<(f64, State)>, found: Vec<(f64, State)>| {
        leaders.extend(found);
        leaders.sort_by(|a, b| a.0.total_cmp(&b.0));
        leaders.truncate(2);
    };
    for lot in parallel::spans(starts, rayon::current_num_threads()) {
        admit(&mut leaders, team.run(lot, start)?);
    }
    for round in 0..if k > 2 && !symmetric && team.is_alone() { starts as u64 / 5 } else { 0 } {
        let moved = |index: u64| {
            try_start(move_cell(
                graph,
                &leaders[0].1.labels,
                k,
                &mut random::stream(!options.seed, index),
            ))
        };
        let found = (2 * round..2 * round + 2).par_try(moved)?;
        admit(&mut leaders, found);
    }
    if is_soft {
        let found = leaders.drain(..).par_try(|leader| soften(leader, final_steps))?;
        admit(&mut leaders, found);
    }
    Ok(leaders.swap_remove(0).1)
}

/// A partition with a low normalised cut, which bounds the Dirichlet energy from above.
pub fn low_cut(task: &Task<'_>) -> Result<Vec<u32>> {
    let start = auto::cluster(task)?.labels;
    auto::move_pieces(task, (&task.graph, &task.masses), (start, task.k), true)
}

/// Dissolves a small cell into its neighbours, and splits a large one.
fn move_cell(graph: &Graph, labels: &[u32], k: usize, rng: &mut random::Rng) -> Vec<u32> {
    let sizes = measure::sizes(labels, k);
    let gone = (0..3).map(|_| rng.usize(..k)).min_by_key(|&cell| sizes[cell]).unwrap_or(0) as u32;
    let mut labels: Vec<u32> =
        labels.iter().map(|&label| if label == gone { NONE } else { label }).collect();
    let draws = (0..3).map(|_| rng.usize(..labels.len()));
    let vertex = draws.max_by_key(|&v| sizes.get(labels[v] as usize)).unwrap_or(0);
    seeds::spread(graph, &mut labels, k);
    seeds::split(graph, &mut labels, &[], vertex, gone);
    labels
}
