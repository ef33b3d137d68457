//! The search among starts, which goes on while it makes progress.

use super::relaxed::{Relaxed, State};
use super::soft;
use super::tuning::ALPHA;
use super::tuning::STARTS;
use crate::cluster::fields::{Fields, Medium};
use crate::cluster::{Beginning, Task, auto, kmeans, seeds, spectral};
use crate::parallel::{self, Share};
use crate::{Block, Graph, NONE, Result, measure, random};

/// The number of starts that were tried, and the best few with the best first.
pub fn search(
    relaxed: Relaxed<'_>,
    eigenvectors: &Block,
    can_slide: bool,
) -> Result<(usize, Vec<State>)> {
    let Relaxed { task, medium: Medium { graph, .. }, .. } = relaxed;
    let (budget, stall) =
        if can_slide { (STARTS.sliding_work, STARTS.fine) } else { (STARTS.work, STARTS.rough) };
    let is_soft =
        graph.team().is_alone() && !task.small_world && graph.vertex_count() >= 20 * task.k;
    // On a small mesh few cells have few patterns, and polishing evens out what differs.
    let is_small = is_soft && graph.total_vertices() == task.total();
    let useful = if is_small { task.k / STARTS.cells } else { STARTS.most };
    let count = (budget / work(graph, task.k)).min(useful).clamp(2, STARTS.most);
    let count = task.options.starts.unwrap_or(count);
    let mut search = Search { relaxed, is_soft, leaders: Vec::new() };
    let directions = spectral::directions(eigenvectors, task.k);
    for lot in parallel::spans(count, rayon::current_num_threads()) {
        let settled =
            |index| search.settled(State::new(search.draw(index, &directions)?, task.k), stall);
        search.admit(graph.team().run(lot, settled)?);
    }
    let can_move = task.k > 2 && graph.team().is_alone();
    let moves = search.move_cells(if can_move { 2 * count / 5 } else { 0 }, stall)?;
    if is_soft {
        let leaders = std::mem::take(&mut search.leaders);
        search.admit(leaders.into_iter().par_try(|(_, state)| search.settled(state, STARTS.fine))?);
    }
    Ok((count + moves, search.leaders.into_iter().map(|(_, state)| state).collect()))
}

/// The edges and fields that one step visits.
pub fn work(graph: &Graph, k: usize) -> usize {
    graph.team().count(graph.vertex_count() + graph.edge_count()) * Fields::zeros(0, k).width()
}

struct Search<'a> {
    relaxed: Relaxed<'a>,
    /// Whether cells move with soft labels, which a small world's ragged borders do not need.
    is_soft: bool,
    leaders: Vec<(f64, State)>,
}

impl Search<'_> {
    /// Starts alternate between k-means and Voronoi cells, but on a graph that is not coarsened
    /// the second has a low normalised cut.
    fn draw(&self, index: usize, directions: &Block) -> Result<Beginning> {
        let Relaxed { task, medium: Medium { graph, .. }, .. } = self.relaxed;
        let (seed, k, team) = (random::hash(task.options.seed, index as u64), task.k, graph.team());
        if index == 1 && graph.total_vertices() == task.total() {
            return low_cut(task);
        }
        if index % 2 == 1 && team.is_alone() {
            let labels = seeds::voronoi(graph, k, &mut random::stream(seed, 0));
            return Ok(Beginning { labels, description: "Voronoi cells of random centres" });
        }
        let tries = if self.is_soft { 1 } else { 4 };
        let means = kmeans::kmeans(team, directions, k, tries, seed, &task.options.monitor)?;
        let labels = seeds::complete(graph, means.labels, k, &[]);
        Ok(Beginning { labels, description: "k-means on the eigenvectors" })
    }

    /// Lets a partition settle, if softly until its progress falls to `stall`, and rates it.
    fn settled(&self, mut state: State, stall: f64) -> Result<(f64, State)> {
        let Relaxed { task, medium, alpha, .. } = self.relaxed;
        if !self.is_soft {
            self.relaxed.settle(&mut state)?;
            return Ok((state.energy(), state));
        }
        let energy = soft::flow(
            medium,
            &mut state.fields,
            ALPHA.soft * alpha,
            stall,
            &task.options.monitor,
        )?;
        state.fields.relabel(medium.graph.team(), &mut state.labels, &[]);
        state.is_fresh = false;
        Ok((energy, state))
    }

    /// Keeps the best, and of two that are nearly one partition only the better.
    fn admit(&mut self, found: Vec<(f64, State)>) {
        // On many ranks each further leader would hold up all the others.
        let most = if self.relaxed.medium.graph.team().is_alone() { STARTS.leaders } else { 1 };
        for (energy, state) in found {
            let place = self.leaders.partition_point(|leader| leader.0 <= energy);
            let is_twin = |leader: &(f64, State)| most > 1 && is_alike(&leader.1, &state);
            if !self.leaders[..place].iter().any(is_twin) {
                self.leaders.retain(|leader| !is_twin(leader));
                self.leaders.insert(place, (energy, state));
                self.leaders.truncate(most);
            }
        }
    }

    /// Moves single cells of the best, in at most `rounds` pairs. Returns how many it tried.
    fn move_cells(&mut self, rounds: usize, stall: f64) -> Result<usize> {
        let Relaxed { task, medium: Medium { graph, .. }, .. } = self.relaxed;
        let (mut round, mut idle) = (0, 0);
        while round < rounds && idle < STARTS.patience {
            let (least, best) = (self.leaders[0].0, &self.leaders[0].1);
            let found = (2 * round..2 * round + 2).par_try(|index| {
                let rng = &mut random::stream(!task.options.seed, index as u64);
                let labels = seeds::complete(
                    graph,
                    move_cell(graph, &best.labels, task.k, rng),
                    task.k,
                    &[],
                );
                let description = "the best of its starts, with one cell moved";
                self.settled(State::new(Beginning { labels, description }, task.k), stall)
            })?;
            self.admit(found);
            idle = if self.leaders[0].0 < (1.0 - STARTS.least_gain) * least { 0 } else { idle + 1 };
            round += 1;
        }
        Ok(2 * round)
    }
}

/// Whether two partitions differ in under a twentieth of the vertices, whatever their numbers.
fn is_alike(one: &State, other: &State) -> bool {
    20 * measure::moved(&one.labels, &other.labels) < one.labels.len()
}

/// A partition with a low normalised cut, which bounds the Dirichlet energy from above.
pub fn low_cut(task: &Task<'_>) -> Result<Beginning> {
    let (labels, description) = match task.starts_alone() {
        true => (spectral::search(task)?.labels, "the spectral clusters, with their cut lowered"),
        false => (auto::cluster(task)?.labels, "the answer of auto, with its cut lowered"),
    };
    let labels = auto::move_pieces(task, (&task.graph, &task.masses), (labels, task.k), true)?;
    Ok(Beginning { labels, description })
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
