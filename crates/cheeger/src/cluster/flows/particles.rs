//! Annihilating random walkers (after Cybulski, Babin and Hołyst, 2005).
//!
//! A walker that steps onto another species removes itself and one resident, and each is
//! replaced by a copy of a survivor of its own kind. So every species keeps its numbers, no
//! vertex holds two species, and each settles where its walkers live longest.
//!
//! All walkers step at once, against the holders of the round before. What they share are counts
//! and minima, which do not depend on the order of the threads.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::cluster::fields::Fields;
use crate::cluster::{Beginning, Outcome, Task, seeds};
use crate::error::ensure;
use crate::graph::Groups;
use crate::parallel::{self, Share};
use crate::{NONE, Result, random};

/// The most walkers in one job.
const MAX_WALKERS: usize = 1 << 28;

crate::tuning::tuning! {
    WALK: Walk {
        /// The default number of jumps of all walkers together, as far as 50 to 1,000 each allow.
        jumps: usize = 200_000_000,
        /// The run is cut into this many spans, and the first half of them is left out of the
        /// average.
        spans: usize = 20,
        /// The chance of a step at the greatest rate. Under 1, or walkers on a grid would keep
        /// their parity.
        haste: f64 = 0.8,
    }
}

/// Walkers that one thread moves.
const BATCH: usize = 1 << 13;

/// The walkers of one species.
struct Species {
    /// Where each stands, and where it has just stepped to, or [`NONE`] if that removed it.
    places: Vec<u32>,
    steps: Vec<u32>,
    /// How often a walker was seen on each vertex.
    visits: Vec<f32>,
}

/// What the species share.
struct Arena<'a> {
    task: &'a Task<'a>,
    /// For each row, the running total of the chances of its edges. What is left is that to stay.
    chances: Vec<f32>,
    /// The species on each vertex, or [`NONE`].
    holders: Vec<AtomicU32>,
    /// The least bid for each empty vertex in this round: a random rank, and then the species.
    bids: Vec<AtomicU64>,
    /// The strangers that stepped onto each vertex in this round, and so the residents that go.
    strikes: Vec<AtomicU32>,
}

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let (options, n, k) = (task.options, task.size(), task.k);
    let each = options.flow.particles.unwrap_or(10 * n / k).max(2);
    ensure!(
        each.saturating_mul(k) <= MAX_WALKERS,
        Option,
        "{k} species of {each} particles are past the limit of {MAX_WALKERS}; use fewer particles"
    );
    let jumps = options.flow.jumps.unwrap_or((WALK.jumps / (each * k)).min(15 * n).clamp(50, 1000));
    let start = Beginning::of(task)?;
    let (arena, mut swarm) = (Arena::new(task), populate(task, &start.labels, each)?);

    let (mut history, rounds) = (Vec::new(), jumps.div_ceil(WALK.spans));
    for span in 0..WALK.spans {
        let mut removed = 0;
        for round in span * rounds..(span + 1) * rounds {
            options.monitor.report("particles", span as f64 / WALK.spans as f64)?;
            removed += arena.play(
                &mut swarm,
                random::hash(options.seed, round as u64),
                2 * span >= WALK.spans,
            );
        }
        history.push(task.max_degree / WALK.haste * removed as f64 / (rounds * each) as f64);
    }
    let (mut occupancy, looks) = (Fields::zeros(n, k), (WALK.spans / 2 * rounds * each) as f64);
    for (j, species) in swarm.iter().enumerate() {
        species.visits.iter().enumerate().for_each(|(v, &visits)| occupancy.row_mut(v)[j] = visits);
    }
    Ok(Outcome {
        labels: seeds::complete(&task.graph, occupancy.strongest(), k, &task.known),
        objective: "removal rate, summed over the species",
        history,
        fields: options.keep_fields.then(|| occupancy.to_block(|_| 1.0 / looks)),
        parameters: vec![("particles", each as f64), ("jumps", (rounds * WALK.spans) as f64)],
        ..start.outcome()
    })
}

/// Spreads `each` walkers evenly over every cluster.
fn populate(task: &Task<'_>, labels: &[u32], each: usize) -> Result<Vec<Species>> {
    let species = |(cluster, members): (usize, &[u32])| {
        let is_free = |v: &u32| task.absorbing.get(*v as usize) != Some(&true);
        let homes: Vec<u32> = members.iter().copied().filter(is_free).collect();
        ensure!(
            !homes.is_empty(),
            Input,
            "every vertex of starting cluster {cluster} absorbs walkers; give a start with a free vertex in each cluster"
        );
        let places = (0..each).map(|walker| homes[walker * homes.len() / each]).collect();
        Ok(Species { places, steps: vec![NONE; each], visits: vec![0.0; task.size()] })
    };
    Groups::new(labels, task.k).iter().enumerate().map(species).collect()
}

impl<'a> Arena<'a> {
    fn new(task: &'a Task<'a>) -> Self {
        let running = |v: usize| {
            let scale = WALK.haste / (task.max_degree * task.masses[v]);
            task.graph.edges_of(v).scan(0.0, move |total, (_, weight)| {
                *total += weight * scale;
                Some(*total as f32)
            })
        };
        let vertices = || 0..task.size();
        Self {
            task,
            chances: vertices().flat_map(running).collect(),
            holders: vertices().map(|_| NONE.into()).collect(),
            bids: vertices().map(|_| u64::MAX.into()).collect(),
            strikes: vertices().map(|_| 0.into()).collect(),
        }
    }

    /// Lets every walker try one step, and returns how many were removed.
    fn play(&self, swarm: &mut [Species], seed: u64, is_watched: bool) -> usize {
        let is_small = swarm.len() * swarm[0].places.len() < BATCH;
        let mut each = |phase: &(dyn Fn(u32, &mut Species) -> usize + Sync)| -> usize {
            let (all, phase) = ((0..).zip(swarm.iter_mut()), |(j, species)| phase(j, species));
            if is_small { all.map(phase).sum() } else { all.par_map(phase).iter().sum() }
        };
        parallel::spans(self.holders.len(), 8 * BATCH).par_each(|vertices| {
            for v in vertices {
                self.holders[v].store(NONE, Relaxed);
                self.bids[v].store(u64::MAX, Relaxed);
                self.strikes[v].store(0, Relaxed);
            }
        });
        each(&|j, species| {
            for &v in &species.places {
                self.holders[v as usize].store(j, Relaxed);
                species.visits[v as usize] += f32::from(is_watched);
            }
            0
        });
        each(&|j, species| {
            let batches = species.places.chunks(BATCH).zip(species.steps.chunks_mut(BATCH));
            batches.enumerate().par_each(|(batch, (places, steps))| {
                let mut rng = random::stream(random::hash(seed, j.into()), batch as u64);
                for (step, &place) in steps.iter_mut().zip(places) {
                    *step = self.step(j, place, rng.f32(), seed);
                }
            });
            0
        });
        each(&|j, species| {
            for step in species.steps.iter_mut().filter(|step| **step != NONE) {
                let bid = self.bids[*step as usize].load(Relaxed);
                if bid != u64::MAX && bid as u32 != j {
                    self.strikes[std::mem::replace(step, NONE) as usize].fetch_add(1, Relaxed);
                }
            }
            0
        });
        each(&|j, species| self.replace_removed(species, &mut random::stream(!seed, j.into())))
    }

    /// Where a walker of species `j` goes on a uniform `draw`, or [`NONE`] if it is removed.
    #[inline]
    fn step(&self, j: u32, from: u32, draw: f32, seed: u64) -> u32 {
        let graph = &self.task.graph;
        let edge = self.chances[graph.row(from as usize)].partition_point(|&chance| chance <= draw);
        let Some(&to) = graph.neighbors(from as usize).get(edge) else { return from };
        let at = to as usize;
        // A known vertex absorbs every species but its own.
        let is_foreign = self.task.known.get(at).is_some_and(|&class| class != NONE && class != j);
        if is_foreign || self.task.absorbing.get(at) == Some(&true) {
            return NONE;
        }
        match self.holders[at].load(Relaxed) {
            holder if holder == j => {}
            NONE => {
                let rank = random::hash(seed, u64::from(to) << 32 | u64::from(j)) >> 33;
                self.bids[at].fetch_min(rank << 32 | u64::from(j), Relaxed);
            }
            _ => {
                self.strikes[at].fetch_add(1, Relaxed);
                return NONE;
            }
        }
        to
    }

    /// Removes the residents that were struck, and copies survivors for all that were removed.
    fn replace_removed(&self, species: &mut Species, rng: &mut random::Rng) -> usize {
        let Species { places, steps, .. } = species;
        let (each, mut survivors) = (steps.len(), 0);
        for walker in 0..each {
            // Only this species stands on these vertices, so no other thread counts there.
            let Some(strikes) = self.strikes.get(steps[walker] as usize) else { continue };
            match strikes.load(Relaxed) {
                0 => (steps[survivors], survivors) = (steps[walker], survivors + 1),
                left => strikes.store(left - 1, Relaxed),
            }
        }
        // A species with no survivor stays where it was, where no other could enter.
        if survivors > 0 {
            (survivors..each).for_each(|walker| steps[walker] = steps[rng.usize(..survivors)]);
            std::mem::swap(places, steps);
        }
        each - survivors
    }
}
