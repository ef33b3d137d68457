//! Light edges between groups that share no neighbours, so that the graph still says which
//! groups are close.

use super::space::Space;
use super::{NeighborGraph, NeighborOptions};
use crate::graph::nearest::{Bridge, Lists, Near};
use crate::graph::{Components, Groups};
use crate::parallel::{self, Share};
use crate::{Monitor, Points, Result};

/// The weight of the shortest bridge, a tenth of the lightest ordinary edge.
const HEAVIEST: f64 = 1e-3;
/// The least weight, which keeps the eigenproblem within single precision.
const LIGHTEST: f64 = 1e-8;
/// Members of a group among which the end of a bridge is chosen.
const SAMPLE: usize = 200;

/// Edges that connect the groups, weighing the inverse square of their length, and the number
/// of groups, which the first `count` entries of the lists define. Which groups to join is read off the neighbour graph of their centres.
pub fn bridges(
    space: &Space<'_>,
    (lists, count): (&Lists, usize),
    monitor: &Monitor,
) -> Result<(Vec<Bridge>, usize)> {
    let components = Components::of_pairs(space.count(), |place| {
        lists.at(place)[..count].iter().map(|near| lists.place(near.point()) as u32)
    });
    if components.count() == 1 {
        return Ok((Vec::new(), 1));
    }
    let labels = parallel::tabulate(space.count(), |point| components.labels[lists.place(point)]);
    let (groups, dimension) = (Groups::new(&labels, components.count()), space.dimension());
    let sample = |group: usize| {
        let members = groups.members(group);
        members.iter().step_by(members.len().div_ceil(SAMPLE)).map(|&point| point as usize)
    };
    let mut centres = vec![0.0; groups.count() * dimension];
    centres.chunks_mut(dimension).enumerate().par_each(|(group, centre)| {
        let (mut point, share) = (vec![0.0; dimension], 1.0 / sample(group).len() as f32);
        for member in sample(group) {
            space.load(member, &mut point);
            centre.iter_mut().zip(&point).for_each(|(sum, x): (&mut f32, &f32)| *sum += share * x);
        }
    });
    // Every group has two points or more, so this recursion ends.
    let options = NeighborOptions { neighbors: 3, monitor: monitor.silent(), ..Default::default() };
    let pairs: Vec<_> = NeighborGraph::new(&Points::new(&centres[..], dimension)?, &options)?
        .graph
        .edges()
        .collect();
    let span = |&(a, b, _): &(usize, usize, f64)| {
        let (mut from, mut scratch) =
            (centres[b * dimension..][..dimension].to_vec(), vec![0.0; dimension]);
        let [_, far, near] = [a, b, a].map(|group| {
            let nearest = sample(group)
                .map(|point| Near::new(space.square(&from, point, &mut scratch), point))
                .min();
            let nearest = nearest.unwrap_or(Near::new(0.0, groups.members(group)[0] as usize));
            space.load(nearest.point(), &mut from);
            nearest
        });
        let square = near.square().max(f32::MIN_POSITIVE);
        Bridge { ends: [near.point() as u32, far.point() as u32], square, weight: 0.0 }
    };
    let mut bridges: Vec<Bridge> = pairs.iter().par_map(span);
    let shortest = bridges.iter().map(|bridge| bridge.square).fold(f32::MAX, f32::min);
    for bridge in &mut bridges {
        bridge.weight = (HEAVIEST * f64::from(shortest / bridge.square)).max(LIGHTEST);
    }
    Ok((bridges, components.count()))
}
