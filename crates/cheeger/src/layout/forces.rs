//! The forces of a neighbour embedding: edges pull, and all pairs push.
//!
//! The pull is that of UMAP and t-SNE, and the push is estimated from a sample, as in LargeVis. All
//! vertices move at once, so the result does not depend on the threads. A vertex's sample is a run
//! of a shuffled copy of the places, which SIMD reads with no gather.

use crate::{Graph, Monitor, Result, parallel, random};

const LANES: usize = 16;
/// The share of a vertex's last step that is added to its next.
const MOMENTUM: f32 = 0.8;

pub type Spot = [f32; 2];

/// The forces at a distance `d`, in which a vertex's edges weigh about 1 together. An edge pulls
/// with `d · (spring + 1 / (reach + d²))`, and the mean of all vertices pushes with
/// `d · push · (1 + tail · d²) / ((core + d²) (1 + d²))`.
#[derive(Clone, Copy)]
pub struct Law {
    /// Brings home the stragglers that the fading pull would leave between groups.
    spring: f32,
    reach: f32,
    push: f32,
    /// A push that fades slowly opens the gaps between groups.
    tail: f32,
    /// Bounds the push of a close vertex, which is mostly the noise of the sample.
    core: f32,
    /// A pull to the origin, which keeps loose ends from setting the picture's scale.
    gravity: f32,
    /// The first step's length, which falls to 0.
    rate: f32,
}

impl Law {
    /// Tight groups with clear gaps, as in UMAP.
    pub const POINTS: Self = Self {
        spring: 0.008,
        reach: 0.3,
        push: 5.0,
        tail: 0.02,
        core: 0.03,
        gravity: 0.0,
        rate: 2.0,
    };
    /// Looser groups, with room to see the edges.
    pub const NETWORK: Self =
        Self { spring: 0.0, reach: 1.0, push: 5.0, tail: 0.0, core: 0.1, gravity: 2e-4, rate: 1.0 };
}

/// How one level settles.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub rounds: usize,
    /// The vertices that push each one in a round.
    pub sample: usize,
    /// The share of the push that acts in the first round. From half way on, all of it does.
    pub early: f32,
    pub seed: u64,
}

/// A graph whose vertices stand for `masses` of the input's.
pub struct Forces<'a> {
    pub law: Law,
    pub graph: &'a Graph,
    pub masses: &'a [f32],
    /// The pull of each entry of a row, for a unit of the row's mass.
    pub pulls: &'a [f32],
}

impl Forces<'_> {
    pub fn settle(&self, spots: &mut [Spot], schedule: Schedule, monitor: &Monitor) -> Result<()> {
        let (n, Schedule { rounds, early, seed, .. }, law) = (spots.len(), schedule, self.law);
        let sample = schedule.sample.min(n).next_multiple_of(LANES);
        let mut order: Vec<u32> = (0..n as u32).collect();
        random::stream(seed, 0).shuffle(&mut order);
        // One window of the order serves a whole chunk of vertices, and stays in the cache.
        let starts = n.min(2048);
        let (mut moves, mean_mass) =
            (vec![[0.0f32; 4]; n], self.masses.iter().sum::<f32>() / n as f32);
        let chunk =
            self.graph.chunk().min((1 << 18) / sample).max(if n > 50_000 { 4096 } else { 1 });
        for round in 0..rounds {
            monitor.check()?;
            let (progress, seed) = (round as f32 / rounds as f32, random::hash(seed, round as u64));
            let push = law.push * early.powf((1.0 - 2.0 * progress).max(0.0))
                / (sample as f32 * mean_mass);
            let (rate, from) = (law.rate * (1.0 - progress), &spots[..]);
            parallel::fill_chunks(&mut moves, chunk, &|first, moves| {
                let window = random::hash(seed, !(first as u64)) as usize % n;
                let pushers =
                    order[window..].iter().chain(order.iter().cycle()).take(starts + sample);
                let (mut xs, mut ys, mut masses) = (Vec::new(), Vec::new(), Vec::new());
                for &u in pushers {
                    xs.push(from[u as usize][0]);
                    ys.push(from[u as usize][1]);
                    masses.push(self.masses[u as usize]);
                }
                parallel::simd(
                    #[inline(always)]
                    || {
                        for (v, own) in (first..).zip(moves) {
                            let start = (((random::hash(seed, v as u64) >> 32) * starts as u64)
                                >> 32) as usize;
                            let [xs, ys, masses] =
                                [&xs, &ys, &masses].map(|all| &all[start..start + sample]);
                            let away = pushed(from[v], xs, ys, masses, law);
                            let (towards, stiffness) = self.pulled(v, from);
                            // Dividing by the stiffness keeps a hub from overshooting its neighbours.
                            let step = rate / (1.0 + rate * stiffness);
                            for axis in 0..2 {
                                let force =
                                    towards[axis] + push * away[axis] - law.gravity * from[v][axis];
                                own[2 + axis] = MOMENTUM * own[2 + axis] + step * force;
                                own[axis] = from[v][axis] + own[2 + axis];
                            }
                        }
                    },
                );
            });
            spots.iter_mut().zip(&moves).for_each(|(spot, own)| *spot = [own[0], own[1]]);
        }
        Ok(())
    }

    /// The pull of a vertex's edges, and the sum of their spring constants.
    #[inline(always)]
    fn pulled(&self, vertex: usize, spots: &[Spot]) -> (Spot, f32) {
        let ([x, y], mut force, mut stiffness) = (spots[vertex], [0.0; 2], 0.0);
        for (&u, pull) in
            self.graph.neighbors(vertex).iter().zip(&self.pulls[self.graph.row(vertex)])
        {
            let [dx, dy] = [spots[u as usize][0] - x, spots[u as usize][1] - y];
            let spring = pull * (self.law.spring + 1.0 / (self.law.reach + dx * dx + dy * dy));
            (force, stiffness) =
                ([force[0] + spring * dx, force[1] + spring * dy], stiffness + spring);
        }
        (force, stiffness)
    }
}

/// The push on a spot from a run of others.
#[inline(always)]
fn pushed(
    [x, y]: Spot,
    xs: &[f32],
    ys: &[f32],
    masses: &[f32],
    Law { core, tail, .. }: Law,
) -> Spot {
    let (mut across, mut up) = ([0.0f32; LANES], [0.0f32; LANES]);
    let [xs, ys, masses] = [xs.as_chunks::<LANES>().0, ys.as_chunks().0, masses.as_chunks().0];
    for ((xs, ys), masses) in xs.iter().zip(ys).zip(masses) {
        for lane in 0..LANES {
            let (dx, dy) = (x - xs[lane], y - ys[lane]);
            let square = dx * dx + dy * dy;
            let strength =
                masses[lane] * (1.0 + tail * square) / ((core + square) * (1.0 + square));
            across[lane] += strength * dx;
            up[lane] += strength * dy;
        }
    }
    [across.iter().sum(), up.iter().sum()]
}
