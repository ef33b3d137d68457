//! Leiden's refinement: the well-connected subsets of each community, which the next level can
//! move apart again.

use super::level::{Level, Null, combined};
use crate::graph::{Groups, Ties};
use crate::parallel::{self, Share};
use crate::{NONE, measure, random};

/// Communities are shared among threads in lots of about this many vertices.
const LOT: usize = 1024;

#[derive(Clone, Copy)]
struct Subset<const D: usize> {
    mass: [f64; D],
    /// The weight between it and the rest of its community, once it has two members.
    leaving: Option<f64>,
}

/// The subset of each vertex, and their number. Subsets are connected, and those of a community
/// have consecutive numbers. Labels are below `count`.
pub fn subsets<const D: usize>(
    level: &Level<'_, D>,
    null: Null<D>,
    (labels, count): (&[u32], usize),
    seed: u64,
) -> (Vec<u32>, usize) {
    let communities = Groups::new(labels, count);
    // A vertex is in a community if its position lies in that community's range.
    let mut positions = vec![0; labels.len()];
    communities.iter().flatten().zip(0..).for_each(|(&v, at)| positions[v as usize] = at);
    let (mut lots, mut first, mut size) = (Vec::new(), 0, 0);
    for (community, members) in communities.iter().enumerate() {
        size += members.len();
        if size >= LOT || community + 1 == count {
            lots.push(first..community + 1);
            (first, size) = (community + 1, 0);
        }
    }
    let found = lots.into_iter().par_map(|lot| {
        let (mut names, mut total) = (Vec::new(), 0);
        for community in lot {
            let (members, rng) =
                (communities.members(community), random::stream(seed, community as u64));
            let mut own = merge(level, null, members, &positions, rng);
            let count = measure::number_by_first(&mut own, members.len()).len();
            names.extend(own.iter().map(|name| name + total));
            total += count as u32;
        }
        (names, total)
    });
    let (mut names, mut total) = (Vec::with_capacity(labels.len()), 0);
    for (own, count) in found {
        names.extend(own.iter().map(|name| name + total));
        total += count;
    }
    (parallel::tabulate(labels.len(), |v| names[positions[v] as usize]), total as usize)
}

/// Each member that is still alone joins the subset that gains most, if both are tied to the rest
/// of the community as strongly as expected. Subsets are named after a member's place.
fn merge<const D: usize>(
    level: &Level<'_, D>,
    null: Null<D>,
    members: &[u32],
    positions: &[u32],
    mut rng: random::Rng,
) -> Vec<u32> {
    let size = members.len() as u32;
    let mut names: Vec<u32> = (0..size).collect();
    if size < 2 {
        return names;
    }
    let start = positions[members[0] as usize];
    // Every vertex outside has the place `size`, and the subset of that name.
    let place = |u: usize| positions[u].wrapping_sub(start).min(size) as usize;
    let alone = |&v: &u32| Subset { mass: level.masses[v as usize], leaving: None };
    let mut subsets: Vec<Subset<D>> = members.iter().map(alone).collect();
    let whole = subsets.iter().fold([0.0; D], |sum, subset| combined(&sum, 1.0, &subset.mass));
    let is_tied = |mass: &[f64; D], leaving: f64| {
        leaving >= null.expected(mass, &combined(&whole, -1.0, mass))
    };
    let inside = |v: usize| {
        let weight = |graph: &crate::Graph| {
            let mut total = 0.0;
            graph.for_each_edge(v, |u, w| total += w * f64::from(place(u) < size as usize));
            total
        };
        weight(&level.graph) - level.repulsion.as_deref().map_or(0.0, weight)
    };

    let mut order = names.clone();
    order.chunks_mut(LOT).for_each(|run| rng.shuffle(run));
    names.push(size);
    let room = |is_used: bool| Ties::new(if is_used { names.len() } else { 0 });
    let (mut ties, mut against) = (room(true), room(level.repulsion.is_some()));
    for own in order.into_iter().map(|own| own as usize) {
        if subsets[own].leaving.is_some() {
            continue;
        }
        let (v, mass) = (members[own] as usize, subsets[own].mass);
        ties.clear();
        ties.add_edges(&level.graph, v, |u| names[place(u)]);
        if let Some(graph) = &level.repulsion {
            against.clear();
            against.add_edges(graph, v, |u| names[place(u)]);
        }
        let within =
            |ties: &Ties| ties.iter().filter(|tie| tie.0 < size).map(|tie| tie.1).sum::<f64>();
        let leaving = within(&ties) - within(&against);
        let (mut most, mut best, mut joining) = (0.0, NONE, 0.0);
        for (name, tie) in ties.iter().filter(|&(name, _)| name < size) {
            let tie = if level.repulsion.is_some() { tie - against.to(name) } else { tie };
            let subset = &subsets[name as usize];
            let gain = tie - null.expected(&mass, &subset.mass);
            if gain > most && subset.leaving.is_none_or(|leaving| is_tied(&subset.mass, leaving)) {
                (most, best, joining) = (gain, name, tie);
            }
        }
        if best != NONE && is_tied(&mass, leaving) {
            let subset = &mut subsets[best as usize];
            let theirs = subset.leaving.unwrap_or_else(|| inside(members[best as usize] as usize));
            subset.leaving = Some(theirs + leaving - 2.0 * joining);
            subset.mass = combined(&subset.mass, 1.0, &mass);
            names[own] = best;
        }
    }
    names.pop();
    names
}
