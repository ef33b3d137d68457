//! Partitions of least Dirichlet energy, by rearrangement (Osting, White and Oudet, 2014).
//!
//! Starts are compared on a coarse graph, where a cell has about a hundred vertices. The best
//! is rearranged again on each finer graph, up to the input. A graph that was not coarsened is
//! then polished on the exact energy.

mod polish;
mod relaxed;
mod soft;
mod starts;
pub mod tuning;
mod upscale;

use super::fields::Medium;
use super::{Beginning, Outcome, Task, seeds, spectral};
use crate::eigen::{self, Problem, Request};
use crate::graph::{profile, restrict};
use crate::parallel::Share;
use crate::{Result, measure};
use relaxed::{Relaxed, State};
use tuning::ALPHA;
use tuning::LEVELS;

/// A partition that has settled.
struct Settled {
    state: State,
    alpha: f64,
    /// How many starts were tried.
    starts: usize,
    /// How many vertices then moved on the exact energy.
    polished: usize,
}

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let mut settled;
    // With a component for each cell and no wall, the energy is 0.
    let is_apart =
        task.is_unguided() && !task.graph.has_wall() && task.graph.components().count() >= task.k;
    if is_apart || (task.total() > LEVELS.tiny_tree && profile::is_near_tree(&task.graph)) {
        settled = from_cuts(task)?.1;
    } else {
        settled = coarse_to_fine(task)?;
        if is_starved(task, &settled.state.labels) {
            let (energy, rival) = from_cuts(task)?;
            if energy < polish::energy(task, &settled.state.labels)? {
                settled = rival;
            }
        }
    }
    let Settled { state: State { labels, fields, history, start, .. }, alpha, starts, polished } =
        settled;
    let total_mass = task.graph.team().total(task.size(), |v| task.masses[v]);
    let steps = task.options.flow.steps.unwrap_or(relaxed::STEPS);
    let counts = [("starts", starts), ("steps", steps), ("polished", polished)];
    Ok(Outcome {
        labels,
        objective: "relaxed Dirichlet energy",
        history,
        fields: task.options.keep_fields.then(|| fields.to_block(|_| total_mass.sqrt().recip())),
        parameters: counts
            .map(|(name, count)| (name, count as f64))
            .into_iter()
            .chain([("alpha", alpha)])
            .collect(),
        ..start.outcome()
    })
}

/// On a graph of necks, a cell's eigenvalue can be far above λₖ₊₁, and under the usual α the
/// relaxation would give cells up. The cuts of a start bound those eigenvalues, and set α here.
///
/// Returns the exact energy too. Where the relaxation raises that, the start stays.
fn from_cuts(task: &Task<'_>) -> Result<(f64, Settled)> {
    let mut starts =
        vec![if task.is_unguided() { starts::low_cut(task)? } else { Beginning::of(task)? }];
    if task.is_unguided() {
        let labels = spectral::search(task)?.labels;
        starts.push(Beginning { labels, description: "the spectral clusters" });
    }
    let energies: Vec<f64> =
        starts.iter().map(|start| polish::energy(task, &start.labels)).collect::<Result<_>>()?;
    let (tried, best) = (starts.len(), usize::from(energies[energies.len() - 1] < energies[0]));
    let mut state = State::new(starts.swap_remove(best), task.k);
    let mean =
        measure::normalized_cut(&task.graph, &task.masses, &state.labels, task.k) / task.k as f64;
    let alpha = task.options.flow.alpha.unwrap_or(ALPHA.stiff * mean.max(1e-7 * task.rate()));
    let medium = Medium::new(&task.graph, &task.masses, task.small_world);
    Relaxed { task, medium: &medium, alpha, pins: &task.known, precision: 1e-2 }
        .settle(&mut state)?;
    let (energy, rearranged) = (polish::energy(task, &state.labels)?, state.labels.clone());
    if energy >= energies[best] {
        state.labels.clone_from(&state.start.labels);
    }
    let energy = polish::polish(task, &mut state.labels)?.unwrap_or(energy.min(energies[best]));
    let polished = differing(task, &rearranged, &state.labels);
    Ok((energy, Settled { state, alpha, starts: tried, polished }))
}

fn coarse_to_fine(task: &Task<'_>) -> Result<Settled> {
    let (options, k) = (task.options, task.k);
    let finest = Problem::free(&task.graph, &task.masses);
    let upscale::Coarser { levels: coarser, is_symmetric } = upscale::coarsen(task)?;
    let level = |depth: usize| depth.checked_sub(1).map_or(&finest, |above| &coarser[above].1);
    let medium =
        |depth: usize| Medium::new(&level(depth).graph, &level(depth).mass, task.small_world);

    let coarsest = level(coarser.len());
    let request =
        Request { tolerance: 0.2, ..Request::rough(k + 1, options.seed, &options.monitor) };
    let pairs = eigen::eigenpairs(&coarsest.graph, &coarsest.mass, &request)?;
    let walled = coarsest
        .graph
        .has_wall()
        .then(|| eigen::eigenpairs_of(&Problem::of(&coarsest.graph, &coarsest.mass), &request));
    let next = walled.transpose()?.as_ref().unwrap_or(&pairs).values[k].max(1e-7 * task.rate());
    // Over the rate of a walk, α would freeze the labels.
    let labelled = (ALPHA.labelled * next).min(task.rate()).max(ALPHA.usual * next);
    let alpha = options.flow.alpha.unwrap_or(if task.known.is_empty() {
        ALPHA.usual * next
    } else {
        labelled
    });
    let (starts, mut leaders) = if task.is_unguided() {
        let medium = &medium(coarser.len());
        let relaxed = Relaxed { task, medium, alpha, pins: &[], precision: 1e-4 };
        starts::search(relaxed, &pairs.vectors, is_symmetric)?
    } else {
        let start = Beginning::of(task)?;
        let labels = coarser.iter().fold(start.labels.clone(), |labels, (groups, coarse)| {
            restrict(&labels, groups, coarse.size())
        });
        let labels = seeds::complete(&coarsest.graph, labels, k, &[]);
        (1, vec![State::new(Beginning { labels, ..start }, k)])
    };

    for depth in (0..=coarser.len()).rev() {
        let (medium, problem) = (&medium(depth), level(depth));
        // Once the cells are in place, steps on a large graph cost most and gain least.
        let is_large =
            !coarser.is_empty() && (depth == 0 || problem.total() > LEVELS.resolved_cell * k);
        let precision = if is_large { 1e-3 } else { 2e-4 };
        let relaxed = Relaxed { task, medium, alpha, pins: &task.known, precision };
        let advance = |mut state: State| {
            if let Some((groups, _)) = coarser.get(depth) {
                state.prolong(groups, medium);
                relaxed.settle(&mut state)?;
            } else if state.history.is_empty() && (depth == 0 || state.is_fresh) {
                relaxed.settle(&mut state)?;
            }
            Ok(state)
        };
        // Ranks have one leader, and must not call each other from two threads.
        leaders = leaders
            .into_iter()
            .map_if(problem.graph.halo().is_none(), advance)
            .into_iter()
            .collect::<Result<_>>()?;
        // The relaxation and the coarse graphs both misjudge partitions by a few percent.
        let is_last_choice = depth == 0
            || level(depth - 1).graph.halo().is_some()
            || (depth < coarser.len()
                && starts::work(&level(depth - 1).graph, k) > LEVELS.choice_work);
        if leaders.len() > 1 && is_last_choice {
            let energies =
                leaders.iter().par_try(|state| polish::energy_on(task, problem, &state.labels))?;
            let best = (0..leaders.len()).min_by(|&a, &b| energies[a].total_cmp(&energies[b]));
            leaders = vec![leaders.swap_remove(best.unwrap_or(0))];
        }
    }
    let mut state = leaders.swap_remove(0);
    let rearranged = state.labels.clone();
    // On a fine mesh single moves gain nothing that shows, and they lead away from known classes.
    if coarser.is_empty() && task.known.is_empty() {
        polish::polish(task, &mut state.labels)?;
    }
    let polished = differing(task, &rearranged, &state.labels);
    Ok(Settled { state, alpha, starts, polished })
}

fn differing(task: &Task<'_>, one: &[u32], other: &[u32]) -> usize {
    task.graph.team().count(one.iter().zip(other).filter(|(a, b)| a != b).count())
}

/// Whether some cell has next to none of the mass.
fn is_starved(task: &Task<'_>, labels: &[u32]) -> bool {
    let masses = task.graph.team().sums(measure::totals(labels, task.k, &task.masses));
    let mean = masses.iter().sum::<f64>() / task.k as f64;
    masses.iter().any(|&mass| mass < LEVELS.starved * mean)
}
