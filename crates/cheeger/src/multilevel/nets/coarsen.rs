//! Clusters of cells that share small, heavy nets.

use std::sync::{Mutex, PoisonError};

use super::tuning::COARSENING;
use super::{Level, Plan};
use crate::graph::Ties;
use crate::parallel::{self, Share};
use crate::{NONE, measure, random};

/// Cells are visited in random order within runs of this many, which keeps memory access local.
const RUN: usize = 64;

#[derive(Clone, Copy)]
struct Cluster {
    /// Its share of the total weight.
    size: f32,
    key: u32,
    /// The weight of the nets of its cells.
    degree: f32,
}

struct Clustering<'a> {
    level: &'a Level<'a>,
    large_net: usize,
    cap: f32,
    /// A cluster is named after the cell that the others joined.
    labels: Vec<u32>,
    clusters: Vec<Cluster>,
    alone: Vec<bool>,
    salt: u32,
}

/// The cluster of each cell and the number of clusters, on the way to about `goal` cells.
pub fn clusters(
    level: &Level,
    keys: &[u32],
    (goal, cap): (usize, f64),
    plan: &Plan,
    seed: u64,
) -> Option<(Vec<u32>, usize)> {
    let (nets, n) = (&*level.graph, level.len());
    if 4 * n < 5 * goal {
        return None;
    }
    // Weightless cells get a little size, or they would merge without end.
    let cluster = |v: usize| Cluster {
        size: (level.share(v) as f32).max(0.1 / n as f32),
        degree: (nets.of(v).iter().map(|&net| nets.weights[net as usize]).sum::<f64>() as f32)
            .max(f32::MIN_POSITIVE),
        key: keys.get(v).copied().unwrap_or(0),
    };
    let mut state = Clustering {
        level,
        large_net: (2 * nets.pins.items.len() / nets.pins.count().max(1))
            .clamp(plan.large_net, 3 * plan.large_net),
        cap: cap as f32,
        labels: (0..n as u32).collect(),
        clusters: (0..n).map(cluster).collect(),
        alone: vec![true; n],
        salt: seed as u32 | 1,
    };
    let mut rng = random::stream(seed, 0);
    let mut runs: Vec<_> = parallel::spans(n, RUN).collect();
    rng.shuffle(&mut runs);
    let mut order: Vec<u32> = runs.into_iter().flatten().map(|v| v as u32).collect();
    order.chunks_mut(RUN).for_each(|run| rng.shuffle(run));

    let (least, mut count) = (goal.max((n as f32 / plan.shrink) as usize), n);
    let mut ties = Ties::new(n);
    // The choices of one wave are made at once from the same state, then applied in order.
    let wave = if level.work() < 30_000 || plan.bisecting { 1 } else { (n / 24).clamp(64, 16384) };
    let spare = Mutex::new(Vec::new());
    let lock = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    let mut choices = vec![NONE; wave];
    for cells in order.chunks(wave) {
        if count <= least {
            break;
        }
        if let [v] = cells {
            choices[0] = state.choose(&mut ties, *v as usize);
        } else {
            let piece = wave / 8;
            cells.chunks(piece).zip(choices.chunks_mut(piece)).par_each(|(cells, choices)| {
                let taken = lock().pop();
                let mut ties = taken.unwrap_or_else(|| Ties::new(n));
                for (&v, choice) in cells.iter().zip(choices) {
                    *choice = state.choose(&mut ties, v as usize);
                }
                lock().push(ties);
            });
        }
        for (&v, &to) in cells.iter().zip(&choices).filter(|(_, to)| **to != NONE) {
            count -= usize::from(state.join(v as usize, state.labels[to as usize]));
        }
    }
    // Cells in no net merge with each other. So do those that are left around one full cluster,
    // as the leaves of a star are, if too few found a partner.
    let (is_stalled, mut hosts) = (5 * count > 4 * n && n > 2 * goal, foldhash::HashMap::default());
    for v in (0..n).filter(|&v| is_stalled || nets.of(v).is_empty()) {
        if !state.alone[v] || count <= least {
            continue;
        }
        let wanted = state.favourite(&mut ties, v, f32::INFINITY, None);
        let host = hosts.entry((wanted, state.clusters[v].key)).or_insert(v as u32);
        if *host as usize != v && state.join(v, *host) {
            count -= 1;
        } else {
            *host = v as u32;
        }
    }
    measure::number_by_first(&mut state.labels, n);
    (100 * count <= 95 * n).then_some((state.labels, count))
}

impl Clustering<'_> {
    /// The cluster that a lone cell is most tied to and that has room, or [`NONE`].
    fn choose(&self, ties: &mut Ties, v: usize) -> u32 {
        match self.alone[v] {
            true => self.favourite(ties, v, self.cap, Some(self.clusters[v].key)),
            false => NONE,
        }
    }

    /// The same under any `cap`, and among the clusters with one `key` or all.
    #[inline(always)]
    fn favourite(&self, ties: &mut Ties, v: usize, cap: f32, key: Option<u32>) -> u32 {
        let (nets, Cluster { size, degree, .. }) = (&*self.level.graph, self.clusters[v]);
        // Large nets say little, and are asked only if there are no small ones.
        for large in [false, true] {
            ties.clear();
            let mut skipped = false;
            for net in nets.of(v).iter().map(|&net| net as usize) {
                let mut pins = nets.pins.row(net);
                let share = nets.weights[net] / (pins.len() - 1) as f64;
                if (pins.len() > self.large_net) != large {
                    skipped = true;
                    continue;
                }
                if large {
                    pins = nets.pins_near(net, v, COARSENING.window);
                }
                // A weight of 0 would look like no tie.
                let share = share.max(f64::MIN_POSITIVE);
                ties.add_each(pins.iter().map(|&u| self.labels[u as usize]), share);
            }
            let mut best = 0;
            for (label, tie) in ties.iter() {
                let other = self.clusters[label as usize];
                let allowed = (label as usize != v)
                    & key.is_none_or(|key| other.key == key)
                    & (other.size + size <= cap);
                // Degrees keep clusters even. Weights would not: a macro has no more nets than a gate.
                let rating = tie as f32 / (other.degree + degree).sqrt();
                // The last bits of the rating are random, to break ties.
                let noise = (label ^ v as u32).wrapping_mul(self.salt) >> 24;
                let rank = u64::from(rating.to_bits() ^ noise) << 32 | u64::from(label);
                best = best.max(if allowed { rank } else { 0 });
            }
            if best != 0 {
                return best as u32;
            }
            if !skipped || ties.parts().len() > 1 {
                break;
            }
        }
        NONE
    }

    fn join(&mut self, v: usize, to: u32) -> bool {
        let joint = self.clusters[to as usize].size + self.clusters[v].size;
        let joins = self.alone[v] && joint <= self.cap;
        if joins {
            self.clusters[to as usize].degree += self.clusters[v].degree;
            (self.labels[v], self.clusters[to as usize].size) = (to, joint);
            (self.alone[v], self.alone[to as usize]) = (false, false);
        }
        joins
    }
}
