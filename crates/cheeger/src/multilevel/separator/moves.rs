//! Local search on a separator. A vertex that leaves it for one side pulls in its neighbours on
//! the other.
//!
//! A pass moves towards one side only. Gains then never fall and no vertex comes back, so the
//! pass can sweep the separator over a ridge.

use super::sides::{Goal, SEPARATOR, Sides, Weights};
use crate::random::Rng;
use crate::search::{Queue, bucket};
use crate::{Graph, NONE};

/// The search and its scratch space.
pub struct Moves {
    pub rng: Rng,
    /// The one side that each vertex may move to, or [`NONE`] for either. It may be empty.
    pub only: Vec<u32>,
    queue: Queue,
    /// For the separator's vertices, what the separator loses when they leave.
    gains: Vec<f64>,
    /// The vertices that changed, each by one step towards the pass's side.
    log: Vec<u32>,
    near: Vec<u32>,
    pulled: Vec<u32>,
}

impl Moves {
    pub fn new(seed: u64) -> Self {
        let (only, queue, gains, log, near, pulled) = Default::default();
        Self { rng: Rng::with_seed(seed), only, queue, gains, log, near, pulled }
    }

    /// Runs passes to each side in turn until neither gains. A pass ends after `patience` moves
    /// with no gain, or fewer on a small separator.
    pub fn improve(&mut self, graph: &Graph, sides: &mut Sides, goal: &Goal, patience: usize) {
        const MAX_PASSES: usize = 12;
        let n = graph.vertex_count();
        if self.gains.len() < n {
            (self.gains, self.near, self.pulled) = (vec![0.0; n], vec![0; n + 1], vec![0; n + 1]);
        }
        let room = |side: usize| goal.limits[side] - sides.weights[side];
        let (mut to, mut failures) = (u32::from(room(1) > room(0)), 0);
        for _ in 0..MAX_PASSES {
            let patience = patience.min(2 * sides.members.len() + 2);
            failures = if self.pass(graph, sides, goal, to, patience) { 0 } else { failures + 1 };
            if failures == 2 {
                break;
            }
            to = 1 - to;
        }
    }

    /// Keeps the best state that the pass meets, and says whether that is a new one.
    fn pass(
        &mut self,
        graph: &Graph,
        sides: &mut Sides,
        goal: &Goal,
        to: u32,
        patience: usize,
    ) -> bool {
        let (weights, from, labels) = (Weights::new(graph), 1 - to, &mut sides.labels[..]);
        let (gains, near, pulled) = (&mut self.gains[..], &mut self.near[..], &mut self.pulled[..]);
        // The gain of a vertex and the count of its neighbours in the separator, listed in `near`.
        let scan = |v: u32, labels: &[u32], near: &mut [u32]| {
            let (mut gain, mut count) = (weights.of(v), 0);
            for &u in graph.neighbors(v as usize) {
                let label = labels[u as usize];
                let mask = u64::from(label == from).wrapping_neg();
                gain -= f64::from_bits(weights.of(u).to_bits() & mask);
                near[count] = u;
                count += usize::from(label == SEPARATOR);
            }
            (gain, count)
        };
        self.queue.clear();
        self.log.clear();
        self.rng.shuffle(&mut sides.members);
        for &v in &sides.members {
            gains[v as usize] = scan(v, labels, near).0;
            self.queue.push(bucket(gains[v as usize]), v);
        }
        let (mut now, mut best) = (sides.weights, goal.cost(sides.weights));
        let (mut kept, mut idle) = (0, 0);
        while let Some((_, v)) = self.queue.pop() {
            if labels[v as usize] != SEPARATOR
                || now[to as usize] + weights.of(v) > goal.limits[to as usize]
                || self.only.get(v as usize).is_some_and(|&side| side != NONE && side != to)
            {
                continue;
            }
            labels[v as usize] = to;
            self.log.push(v);
            now[to as usize] += weights.of(v);
            now[2] -= weights.of(v);
            let mut count = 0;
            for &u in graph.neighbors(v as usize) {
                pulled[count] = u;
                count += usize::from(labels[u as usize] == from);
            }
            for &u in &pulled[..count] {
                let (weight, (gain, count)) = (weights.of(u), scan(u, labels, near));
                (labels[u as usize], gains[u as usize]) = (SEPARATOR, gain);
                self.log.push(u);
                now[from as usize] -= weight;
                now[2] += weight;
                for &other in &near[..count] {
                    gains[other as usize] += weight;
                    self.queue.push(bucket(gains[other as usize]), other);
                }
                self.queue.push(bucket(gain), u);
            }
            let cost = goal.cost(now);
            idle += 1;
            if cost < best {
                (best, sides.weights, kept, idle) = (cost, now, self.log.len(), 0);
            } else if idle > patience {
                break;
            }
        }
        for &v in &self.log[kept..] {
            let label = &mut labels[v as usize];
            *label = if *label == to { SEPARATOR } else { from };
        }
        sides.members.extend_from_slice(&self.log[..kept]);
        sides.members.retain(|&v| labels[v as usize] == SEPARATOR);
        kept > 0
    }
}
