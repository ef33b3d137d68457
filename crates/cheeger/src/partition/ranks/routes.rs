//! A common plan for passing excess weight along chains of parts that cross ranks.

use std::collections::BTreeMap;

use super::state::State;
use crate::NONE;
use crate::multilevel::cut::diffuse::{path_to_room, room};

/// What each weight of each part gains by the plan.
pub struct Routes {
    /// Through the borders that this rank sees to.
    pub own: Vec<f64>,
    /// Through all borders.
    pub all: Vec<f64>,
}

impl Routes {
    /// The plan in which nothing moves.
    pub fn none(state: &State) -> Self {
        let zeros = vec![0.0; state.loads.weights.len()];
        Self { own: zeros.clone(), all: zeros }
    }

    /// Every rank works out the same shortest ways from excess to room. Each step falls to the
    /// rank that holds most of its border.
    pub fn new(state: &State) -> Self {
        let (mut routes, mut loads) = (Self::none(state), state.loads.clone());
        let (keepers, rank) = (keepers(state), loads.level.graph.team().rank() as u32);
        let mut neighbors = vec![Vec::new(); loads.counts.len()];
        keepers.keys().for_each(|&[from, to]| neighbors[from as usize].push(to));
        let grains = loads.level.grains();
        let (mut previous, width) = (vec![NONE; neighbors.len()], loads.limits.width());
        for (source, c) in loads.parts().flat_map(|part| (0..width).map(move |c| (part, c))) {
            while room(&loads, source, c) < 0.0 {
                let path = path_to_room(
                    &loads,
                    &neighbors,
                    &mut previous,
                    source,
                    (c, grains[c]),
                    |_, _| true,
                );
                let Some(&sink) = path.first() else { break };
                let amount = room(&loads, sink, c).min(-room(&loads, source, c));
                for hop in path.windows(2) {
                    let is_own = keepers[&[hop[1], hop[0]]].1 == rank;
                    for (part, gain) in [(hop[0], amount), (hop[1], -amount)] {
                        let at = part as usize * width + c;
                        loads.weights[at] += gain;
                        routes.all[at] += gain;
                        routes.own[at] += if is_own { gain } else { 0.0 };
                    }
                }
                // Rounding could leave a speck of excess for ever.
                if amount <= 1e-6 * grains[c] {
                    break;
                }
            }
        }
        routes
    }
}

/// For each border from one part to another, the most edges of it inside one rank, and that rank.
fn keepers(state: &State) -> BTreeMap<[u32; 2], (u32, u32)> {
    let (graph, labels) = (&*state.loads.level.graph, &state.labels);
    let mut lengths = BTreeMap::<[u32; 2], u32>::new();
    for v in state.near.iter().map(|&v| v as usize) {
        let own = graph.neighbors(v).iter().filter(|&&u| (u as usize) < graph.vertex_count());
        for other in own.map(|&u| labels[u as usize]).filter(|&other| other != labels[v]) {
            *lengths.entry([labels[v], other]).or_default() += 1;
        }
    }
    let rank = graph.team().rank() as u32;
    let own: Vec<_> = lengths.into_iter().map(|([a, b], length)| [a, b, length, rank]).collect();
    let mut keepers = BTreeMap::new();
    for [from, to, length, rank] in graph.team().gather(&own) {
        let keeper = keepers.entry([from, to]).or_insert((length, rank));
        *keeper = (length, rank).max(*keeper);
    }
    keepers
}
