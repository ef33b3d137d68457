//! Simulated annealing, for graphs so small that all borders can melt and form again.
//!
//! Moves between two parts never change which parts meet, and under tight limits they barely
//! move a border. Here the limits are springs that stiffen as the heat falls.
//!
//! A mesh is swept in two stretches at once. Each sees the other as it was before the sweep, so the
//! answer does not depend on the threads.

use serde::Serialize;

use crate::multilevel::balanced::{Level, Limits, Loads};
use crate::parallel::Share;
use crate::random::{self, Rng};
use crate::{Monitor, Result};

/// The work of a sweep from which it is worth sharing.
const SHARED_WORK: usize = 12_000;

/// How the heat falls and the springs stiffen.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cooling {
    /// The first and the last heat.
    pub heat: [f64; 2],
    /// The price of being one mean vertex out of balance, likewise.
    pub stiffness: [f64; 2],
    /// Whether both are in mean degrees and the sweeps are shared, and not in mean edges and whole.
    /// In a network the mean degree is no vertex's own, and most edges join the two stretches.
    pub is_mesh: bool,
}

impl Cooling {
    /// Borders on a grid melt near the first heat.
    pub const MESH: Self = Self { heat: [0.18, 0.07], stiffness: [0.02, 0.2], is_mesh: true };
    /// For many sweeps, in which parts have time to grow and shrink back.
    pub const SLOW: Self = Self { stiffness: [0.001, 0.05], ..Self::MESH };
    pub const NETWORK: Self = Self { heat: [0.6, 0.15], stiffness: [0.1, 1.0], is_mesh: false };
}

/// The labels after so many `sweeps`, which are near balance but not within it.
pub fn anneal(
    level: &Level,
    limits: &Limits,
    labels: Vec<u32>,
    (cooling, sweeps): (Cooling, usize),
    monitor: &Monitor,
    seed: u64,
) -> Result<Vec<u32>> {
    let (n, grains) = (level.len(), level.grains());
    let degree = (level.work() - n) as f64 / n as f64;
    let unit = level.edge_weight * if cooling.is_mesh { degree } else { 1.0 };
    let spring = |at: usize| {
        // A part that is far lighter than the others are heavy would soon be squeezed out.
        let (target, limit) = (limits.targets[at], limits.limits[at]);
        let least = limits.floors[at].max(target - 4.0 * (limit - target));
        Spring { least, most: limit, scale: grains[at % grains.len()].powi(-2) }
    };
    let springs: Vec<Spring> = (0..limits.limits.len()).map(spring).collect();
    let count = if cooling.is_mesh && level.work() > SHARED_WORK { 2 } else { 1 };
    let stretch = |at: usize| Stretch {
        vertices: at * n / count..(at + 1) * n / count,
        labels: labels.clone(),
        loads: Loads::new(level, limits, &labels),
        springs: &springs,
        rng: random::stream(seed, at as u64),
        moved: Vec::new(),
    };
    let mut stretches: Vec<Stretch> = (0..count).map(stretch).collect();
    for sweep in 0..sweeps {
        monitor.check()?;
        let progress = sweep as f64 / sweeps as f64;
        let [heat, stiffness] = [cooling.heat, cooling.stiffness]
            .map(|[first, last]| unit * first * (last / first).powf(progress));
        let moves =
            stretches.iter_mut().map_if(count > 1, |stretch| stretch.sweep(heat, stiffness));
        for (stretch, moves) in stretches.iter_mut().rev().zip(moves).filter(|_| count > 1) {
            stretch.moved = moves;
        }
    }
    let mut first = stretches.swap_remove(0);
    first.catch_up();
    Ok(first.labels)
}

/// The range in which one weight of a part is free, and the price of its squared strain.
struct Spring {
    least: f64,
    most: f64,
    scale: f64,
}

impl Spring {
    #[inline]
    fn energy(&self, weight: f64) -> f64 {
        let larger = |a: f64, b: f64| if a > b { a } else { b };
        self.scale * larger(larger(weight - self.most, self.least - weight), 0.0).powi(2)
    }
}

/// Some vertices, with their own copy of the partition.
struct Stretch<'a> {
    vertices: std::ops::Range<usize>,
    labels: Vec<u32>,
    loads: Loads<'a>,
    springs: &'a [Spring],
    rng: Rng,
    /// The other stretch's moves that the copy still lacks.
    moved: Vec<[u32; 2]>,
}

impl Stretch<'_> {
    fn catch_up(&mut self) {
        for [vertex, to] in self.moved.drain(..) {
            self.loads.relabel(&mut self.labels, vertex as usize, to);
        }
    }

    /// Offers each vertex the part of a random neighbour, and returns the moves that were made.
    fn sweep(&mut self, heat: f64, stiffness: f64) -> Vec<[u32; 2]> {
        self.catch_up();
        let Self { labels, loads, rng, springs, .. } = self;
        let (level, mut moves) = (loads.level, Vec::new());
        let coldness = 1.0 / (16.0 * heat);
        let (offsets, neighbors, _) = level.graph.csr();
        // Most offers are a vertex's own part, and sifting them out first needs no branch.
        let mut offers = [(0, 0); 64];
        for run in crate::parallel::spans(self.vertices.len(), offers.len()) {
            let mut count = 0;
            for v in run.map(|at| self.vertices.start + at) {
                let (first, length) = (offsets[v], u64::from(offsets[v + 1] - offsets[v]));
                let edge = first as usize + ((u64::from(rng.u32(..)) * length) >> 32) as usize;
                let other = neighbors.get(edge).map_or(v, |&u| u as usize);
                offers[count % 64] = (v, other);
                count += usize::from((labels[other] != labels[v]) & (length > 0));
            }
            for &(v, other) in &offers[..count] {
                let (from, to) = (labels[v], labels[other]);
                let Some(mut gain) = level.bias(v, from, to) else { continue };
                level.graph.for_each_edge(v, |u, weight| {
                    let side = i32::from(labels[u] == to) - i32::from(labels[u] == from);
                    gain += weight * f64::from(side);
                });
                for (c, &weight) in level.weight(v).iter().enumerate() {
                    for (part, change) in [(from, -weight), (to, weight)] {
                        let at = loads.limits.of(part).start + c;
                        let (spring, held) = (&springs[at], loads.weights[at]);
                        gain += stiffness * (spring.energy(held) - spring.energy(held + change));
                    }
                }
                // `(1 + x / 16)⁻¹⁶` is near enough to `exp(−x)`, and much quicker.
                let odds = (1.0 - if gain < 0.0 { gain * coldness } else { 0.0 }).powi(16);
                if (rng.f64() * odds < 1.0) & (from != to) & (loads.counts[from as usize] > 1) {
                    loads.relabel(labels, v, to);
                    moves.push([v as u32, to]);
                }
            }
        }
        moves
    }
}
