//! Annihilating random walkers (after Cybulski, Babin and Hołyst, 2005).
//!
//! A walker that steps onto another species removes itself and one resident, and each is
//! replaced by a copy of a survivor of its own kind. So every species keeps its numbers, no
//! vertex holds two species, and each settles where its walkers live longest.

use super::start;
use crate::cluster::fields::Fields;
use crate::cluster::{Outcome, Task, seeds};
use crate::error::ensure;
use crate::graph::Groups;
use crate::random::{self, Rng};
use crate::{NONE, Result};

/// The most walkers in one job.
const MAX_WALKERS: usize = 1 << 28;
/// The default number of jumps of all walkers together, as far as 50 to 1,000 each allow.
const JUMPS: usize = 50_000_000;
/// The run is cut into this many spans, and the first half of them is left out of the average.
const SPANS: usize = 20;

/// A walker, linked in a ring with the others on its vertex.
#[derive(Clone, Copy, Default)]
struct Walker {
    vertex: u32,
    next: u32,
    previous: u32,
}

/// Walker `i` belongs to species `i / each`.
struct Swarm<'a> {
    task: &'a Task<'a>,
    each: u32,
    walkers: Vec<Walker>,
    /// One walker on each vertex, or [`NONE`].
    residents: Vec<u32>,
    /// For each row, the running total of its weights over the greatest rate times its mass.
    /// What is left to 1 is the chance to stay.
    chances: Vec<f32>,
    rng: Rng,
}

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let (options, n, k) = (task.options, task.size(), task.k);
    let mut labels = start(task)?;
    let each = options.flow.particles.unwrap_or(10 * n / k).max(2);
    ensure!(
        each.saturating_mul(k) <= MAX_WALKERS,
        Option,
        "{k} species of {each} particles are past the limit of {MAX_WALKERS}; use fewer particles"
    );
    let jumps = options.flow.jumps.unwrap_or((JUMPS / (each * k)).min(15 * n).clamp(50, 1000));
    let max_degree = task.max_degree;
    let mut swarm = Swarm::new(task, &labels, each, max_degree)?;

    let (mut occupancy, mut history, mut looks) = (Fields::zeros(n, k), Vec::new(), 0.0);
    let sweeps = jumps.div_ceil(SPANS);
    for span in 0..SPANS {
        let mut removed = 0;
        for _ in 0..sweeps {
            options.monitor.report("particles", span as f64 / SPANS as f64)?;
            removed += (0..each * k).map(|_| swarm.jump()).sum::<usize>();
            if 2 * span >= SPANS {
                for (species, walkers) in swarm.walkers.chunks(each).enumerate() {
                    walkers.iter().for_each(|walker| {
                        occupancy.row_mut(walker.vertex as usize)[species] += 1.0
                    });
                }
                looks += each as f64;
            }
        }
        history.push(max_degree * removed as f64 / (sweeps * each) as f64);
    }
    labels = seeds::complete(&task.graph, occupancy.strongest(), k, &task.known);
    Ok(Outcome {
        labels,
        objective: "removal rate, summed over the species",
        history,
        fields: options.keep_fields.then(|| occupancy.to_block(|_| 1.0 / looks)),
        parameters: vec![("particles", each as f64), ("jumps", (sweeps * SPANS) as f64)],
        ..Outcome::default()
    })
}

impl<'a> Swarm<'a> {
    fn new(task: &'a Task<'a>, labels: &[u32], each: usize, max_degree: f64) -> Result<Self> {
        let running = |v: usize| {
            let scale = (max_degree * task.masses[v]).recip();
            task.graph.edges_of(v).scan(0.0, move |total, (_, weight)| {
                *total += weight * scale;
                Some(*total as f32)
            })
        };
        let mut swarm = Self {
            task,
            each: each as u32,
            walkers: vec![Walker::default(); each * task.k],
            residents: vec![NONE; task.size()],
            chances: (0..task.size()).flat_map(running).collect(),
            rng: random::stream(task.options.seed, 0),
        };
        for (species, members) in Groups::new(labels, task.k).iter().enumerate() {
            let homes: Vec<u32> = members
                .iter()
                .copied()
                .filter(|&v| task.absorbing.get(v as usize) != Some(&true))
                .collect();
            ensure!(
                !homes.is_empty(),
                Input,
                "every vertex of starting cluster {species} absorbs walkers; give a start with a free vertex in each cluster"
            );
            for walker in 0..each {
                swarm.place((species * each + walker) as u32, homes[walker * homes.len() / each]);
            }
        }
        Ok(swarm)
    }

    fn place(&mut self, walker: u32, vertex: u32) {
        let (previous, next) = match std::mem::replace(&mut self.residents[vertex as usize], walker)
        {
            NONE => (walker, walker),
            resident => (resident, self.walkers[resident as usize].next),
        };
        self.walkers[walker as usize] = Walker { vertex, next, previous };
        self.walkers[previous as usize].next = walker;
        self.walkers[next as usize].previous = walker;
    }

    fn relocate(&mut self, walker: u32, to: u32) {
        let Walker { vertex, next, previous } = self.walkers[walker as usize];
        self.walkers[previous as usize].next = next;
        self.walkers[next as usize].previous = previous;
        self.residents[vertex as usize] = if next == walker { NONE } else { next };
        self.place(walker, to);
    }

    /// Replaces a walker by a copy of another of its species.
    fn replace(&mut self, walker: u32) {
        let other = (walker % self.each + self.rng.u32(1..self.each)) % self.each;
        self.relocate(walker, self.walkers[(walker - walker % self.each + other) as usize].vertex);
    }

    /// Lets a random walker try one step, and returns how many walkers that removed.
    #[inline]
    fn jump(&mut self) -> usize {
        let walker = self.rng.u32(..self.walkers.len() as u32);
        let (from, draw) = (self.walkers[walker as usize].vertex as usize, self.rng.f32());
        let edge =
            self.chances[self.task.graph.row(from)].partition_point(|&chance| chance <= draw);
        let Some(&to) = self.task.graph.neighbors(from).get(edge) else { return 0 };
        let (species, resident) = (walker / self.each, self.residents[to as usize]);
        // A known vertex absorbs every species but its own.
        let is_foreign = self
            .task
            .known
            .get(to as usize)
            .is_some_and(|&class| class != NONE && class != species);
        if is_foreign || self.task.absorbing.get(to as usize) == Some(&true) {
            self.replace(walker);
            1
        } else if resident != NONE && resident / self.each != species {
            self.replace(walker);
            self.replace(resident);
            2
        } else {
            self.relocate(walker, to);
            0
        }
    }
}
