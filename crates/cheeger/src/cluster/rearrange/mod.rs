//! Partitions of least Dirichlet energy, by rearrangement (Osting, White and Oudet, 2014).
//!
//! Starts are compared on a coarse graph, where a cell has about a hundred vertices. The best
//! is rearranged again on each finer graph, and a graph that was not coarsened is polished on the exact energy.

mod polish;
mod relaxed;
mod soft;
mod starts;
mod upscale;

use super::fields::Medium;
use super::{Outcome, Task, flows, seeds, spectral};
use crate::eigen::{self, Problem, Request};
use crate::graph::{profile, restrict};
use crate::{Result, measure};
use relaxed::{Relaxed, State};

/// The default α over eigenvalue k + 1. With known labels it is higher, so that the fields of
/// large classes do not blur over small ones.
const ALPHA: f64 = 2.0;
const STIFF_ALPHA: f64 = 8.0;
/// A cell with less than this share of the mean mass has been given up.
const STARVED: f64 = 0.1;
/// Cells of more vertices than this have their shape from the graph below. Rearranging them
/// again would move the exact energy by about a thousandth, either way, so they are only smoothed.
const RESOLVED_CELL: usize = 10_000;
/// Up to this many vertices, a tree is searched like any other graph.
const TINY_TREE: usize = 100;

/// A partition that has settled, and the α that it settled under.
type Settled = (State, f64);

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let mut settled;
    if task.total() > TINY_TREE && profile::is_near_tree(&task.graph) {
        settled = from_cuts(task)?.1;
    } else {
        settled = coarse_to_fine(task)?;
        if is_starved(task, &settled.0.labels) {
            let (energy, rival) = from_cuts(task)?;
            if energy < polish::energy(task, &settled.0.labels)? {
                settled = rival;
            }
        }
    }
    let (State { labels, fields, history }, alpha) = settled;
    let total_mass = task.graph.team().total(task.size(), |v| task.masses[v]);
    Ok(Outcome {
        labels,
        objective: "relaxed Dirichlet energy",
        history,
        fields: task.options.keep_fields.then(|| fields.to_block(|_| total_mass.sqrt().recip())),
        parameters: vec![("alpha", alpha)],
        ..Outcome::default()
    })
}

/// On a graph of necks, a cell's eigenvalue can be far above λₖ₊₁, and under the usual α the
/// relaxation would give cells up. The cuts of a start bound those eigenvalues, and set α here.
///
/// Returns the exact energy too. Where the relaxation raises that, the start stays.
fn from_cuts(task: &Task<'_>) -> Result<(f64, Settled)> {
    let rated = |labels: Vec<u32>| polish::energy(task, &labels).map(|energy| (energy, labels));
    let lower = |a: (f64, Vec<u32>), b: (f64, Vec<u32>)| if b.0 < a.0 { b } else { a };
    let start = if task.init.is_empty() && task.known.is_empty() {
        lower(rated(starts::low_cut(task)?)?, rated(spectral::cluster(task)?.labels)?)
    } else {
        rated(flows::start(task)?)?
    };
    let labels = start.1.clone();
    let mean = measure::normalized_cut(&task.graph, &task.masses, &labels, task.k) / task.k as f64;
    let alpha = task.options.flow.alpha.unwrap_or(STIFF_ALPHA * mean.max(1e-7 * task.rate()));
    let medium = Medium::new(&task.graph, &task.masses, task.small_world);
    let mut state = State::new(labels, task.k);
    Relaxed { task, medium: &medium, alpha, pins: &task.known, precision: 1e-2 }
        .settle(&mut state)?;
    let (energy, mut labels) = lower(start, rated(state.labels)?);
    let energy = polish::polish(task, &mut labels)?.unwrap_or(energy);
    Ok((energy, (State { labels, ..state }, alpha)))
}

fn coarse_to_fine(task: &Task<'_>) -> Result<Settled> {
    let (options, k) = (task.options, task.k);
    let finest = Problem::free(&task.graph, &task.masses);
    let upscale::Coarser { levels: coarser, symmetric } = upscale::coarsen(task)?;
    let level = |depth: usize| depth.checked_sub(1).map_or(&finest, |above| &coarser[above].1);
    let medium =
        |depth: usize| Medium::new(&level(depth).graph, &level(depth).mass, task.small_world);

    let coarsest = level(coarser.len());
    let request =
        Request { tolerance: 0.2, ..Request::rough(k + 1, options.seed, &options.monitor) };
    let pairs = eigen::eigenpairs(&coarsest.graph, &coarsest.mass, &request)?;
    let factor = if task.known.is_empty() { ALPHA } else { STIFF_ALPHA };
    let alpha = options.flow.alpha.unwrap_or(factor * pairs.values[k].max(1e-7 * task.rate()));
    let mut state = if task.init.is_empty() && task.known.is_empty() {
        starts::best(
            &Relaxed { task, medium: &medium(coarser.len()), alpha, pins: &[], precision: 1e-4 },
            &pairs.vectors,
            symmetric,
        )?
    } else {
        let labels = coarser.iter().fold(flows::start(task)?, |labels, (groups, coarse)| {
            restrict(&labels, groups, coarse.size())
        });
        State::new(seeds::complete(&coarsest.graph, labels, k, &[]), k)
    };

    for depth in (0..=coarser.len()).rev() {
        let medium = medium(depth);

        if let Some((groups, _)) = coarser.get(depth) {
            state.prolong(groups, &medium);
            if level(depth).total() > RESOLVED_CELL * k && !state.history.is_empty() {
                continue;
            }
        } else if !state.history.is_empty() || (depth > 0 && task.init.is_empty()) {
            // The start has settled on this graph already.
            continue;
        }

        // Once the cells are in place, steps on the full graph cost most and gain least.
        let precision = if depth == 0 && !coarser.is_empty() && !symmetric { 1e-3 } else { 2e-4 };
        Relaxed { task, medium: &medium, alpha, pins: &task.known, precision }
            .settle(&mut state)?;
    }
    // On a fine mesh single moves gain nothing that shows.
    if coarser.is_empty() {
        polish::polish(task, &mut state.labels)?;
    }
    Ok((state, alpha))
}

/// Whether some cell has next to none of the mass.
fn is_starved(task: &Task<'_>, labels: &[u32]) -> bool {
    let masses = task.graph.team().sums(measure::totals(labels, task.k, &task.masses));
    let mean = masses.iter().sum::<f64>() / task.k as f64;
    masses.iter().any(|&mass| mass < STARVED * mean)
}
