//! The lightest separator in a band round the present one, as a minimum cut.
//!
//! Reference: Sanders and Schulz, *Advanced multilevel node separator algorithms* (2016).

use super::sides::{Goal, SEPARATOR, Sides, Weights};
use crate::graph::flow::{Network, Side};
use crate::{Graph, NONE};

/// The share of a side that the band may take, which bounds how uneven the sides can become.
const MOST_OF_SIDE: f64 = 0.4;

/// Replaces the separator by the best within `layers` steps of it. Says whether that gained.
pub fn cut_band(graph: &Graph, sides: &mut Sides, goal: &Goal, layers: usize) -> bool {
    let (weights, labels) = (Weights::new(graph), &mut sides.labels);
    let (mut band, mut places) = (sides.members.clone(), vec![NONE; labels.len()]);
    band.iter().zip(0..).for_each(|(&v, place)| places[v as usize] = place);
    // What the band takes of one side could all end on the other.
    let mut room = [0, 1].map(|side| {
        let spare = goal.limits[1 - side] - sides.weights[1 - side];
        spare.min(MOST_OF_SIDE * sides.weights[side])
    });
    let mut next = 0;
    for _ in 0..layers {
        for at in std::mem::replace(&mut next, band.len())..band.len() {
            for &u in graph.neighbors(band[at] as usize) {
                let side = labels[u as usize] as usize;
                if places[u as usize] == NONE && room[side] >= weights.of(u) {
                    room[side] -= weights.of(u);
                    places[u as usize] = band.len() as u32;
                    band.push(u);
                }
            }
        }
    }

    // Flow enters a vertex at node `2 · place` and leaves it at the next.
    let unlimited = 2.0 * sides.weights[2] + 1.0;
    let (mut arcs, mut ends) = (Vec::new(), Vec::new());
    for (&v, place) in band.iter().zip(0u32..) {
        arcs.push((2 * place, 2 * place + 1, weights.of(v)));
        let mut touches = [false; 2];
        for &u in graph.neighbors(v as usize) {
            match places[u as usize] {
                NONE => touches[labels[u as usize] as usize] = true,
                other => arcs.push((2 * place + 1, 2 * other, unlimited)),
            }
        }
        ends.push(touches);
    }
    let mut network =
        Network::directed(2 * band.len(), arcs.iter().map(|&(u, v, most)| (u, v, [most, 0.0])));
    for (place, touches) in ends.into_iter().enumerate() {
        if touches[0] {
            network.tie(2 * place, unlimited, 0.0);
        }
        if touches[1] {
            network.tie(2 * place + 1, 0.0, unlimited);
        }
    }
    network.solve();

    // The two extreme minimum cuts differ in where the free nodes go.
    let label = |place: usize, free: Side| {
        let side = |node| if network.side(node) == Side::Free { free } else { network.side(node) };
        match (side(2 * place), side(2 * place + 1)) {
            (Side::Source, Side::Source) => 0,
            (Side::Source, _) => SEPARATOR,
            _ => 1,
        }
    };
    let mut choice = None;
    let before = sides.weights;
    for free in [Side::Source, Side::Sink] {
        let mut after = before;
        for (place, &v) in band.iter().enumerate() {
            after[labels[v as usize] as usize] -= weights.of(v);
            after[label(place, free) as usize] += weights.of(v);
        }
        if goal.cost(after) < goal.cost(sides.weights) {
            (sides.weights, choice) = (after, Some(free));
        }
    }
    let Some(free) = choice else { return false };
    band.iter().enumerate().for_each(|(place, &v)| labels[v as usize] = label(place, free));
    band.retain(|&v| labels[v as usize] == SEPARATOR);
    sides.members = band;
    true
}
