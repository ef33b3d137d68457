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
use super::{Outcome, Task, flows, seeds};
use crate::Result;
use crate::eigen::{self, Problem, Request};
use crate::graph::restrict;
use relaxed::{Relaxed, State};

/// The default α over eigenvalue k + 1. With known labels it is higher, so that the fields of
/// large classes do not blur over small ones.
const ALPHA: f64 = 2.0;
const LABELLED_ALPHA: f64 = 8.0;

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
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
    let factor = if task.known.is_empty() { ALPHA } else { LABELLED_ALPHA };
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

    let mut total_mass = 0.0;
    for depth in (0..=coarser.len()).rev() {
        let medium = medium(depth);
        total_mass = medium.mass_unit * medium.graph.total_vertices() as f64;
        if let Some((groups, _)) = coarser.get(depth) {
            state.prolong(groups, &medium);
        } else if !state.history.is_empty() || (depth > 0 && task.init.is_empty()) {
            // The start has settled on this graph already.
            continue;
        }
        // Once the cells are in place, steps on the full graph cost most and gain least.
        let precision = if depth == 0 && !coarser.is_empty() && !symmetric { 1e-3 } else { 2e-4 };
        Relaxed { task, medium: &medium, alpha, pins: &task.known, precision }
            .settle(&mut state)?;
    }
    let State { mut labels, fields, history } = state;
    let fields = Some(fields)
        .filter(|_| options.keep_fields)
        .map(|fields| fields.to_block(|_| total_mass.sqrt().recip()));
    // On a fine mesh single moves gain nothing that shows.
    if task.graph.halo().is_none() && coarser.is_empty() {
        polish::polish(task, &mut labels)?;
    }
    Ok(Outcome {
        labels,
        objective: "relaxed Dirichlet energy",
        history,
        fields,
        parameters: vec![("alpha", alpha)],
        ..Outcome::default()
    })
}
