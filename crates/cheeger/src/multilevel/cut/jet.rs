//! Refinement of irregular graphs: move many vertices at once without regard to balance, then
//! restore it where that is cheapest.
//!
//! Reference: Gilbert, Madduri, Boman and Rajamanickam, *Jet: multilevel graph partitioning on
//! graphics processing units* (2024).

use super::tuning::JET;
use crate::graph::Ties;
use crate::multilevel::balanced::Loads;
use crate::parallel::{self, Share};
use crate::search::{Queue, bucket};
use crate::{Monitor, NONE, Result};

/// The best move of a vertex if there were no limits.
#[derive(Clone, Copy)]
struct Rating {
    /// [`NONE`] if the vertex is fixed or touches no other part.
    to: u32,
    gain: f32,
    /// The weight of its edges into its own part.
    own: f32,
}

/// The move that a vertex would like to make in one round.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Wish {
    gain: f32,
    to: u32,
}

impl Wish {
    const NOTHING: Self = Self { gain: f32::MIN, to: NONE };
}

/// A partition whose vertices are rated again only after a neighbour has moved.
pub struct Jet<'a, 'b> {
    loads: &'b mut Loads<'a>,
    labels: &'b mut [u32],
    ratings: Vec<Rating>,
    stale: Vec<bool>,
    /// Each vertex that moved since the best state, with the part that it left.
    log: Vec<(u32, u32)>,
    /// The gain since the best state.
    gain: f64,
    /// Vertices in one unit of parallel work.
    chunk: usize,
    queue: Queue,
    ties: Ties,
    /// The part that last had room for a vertex that no neighbouring part could take.
    spare: u32,
}

impl<'a, 'b> Jet<'a, 'b> {
    pub fn new(loads: &'b mut Loads<'a>, labels: &'b mut [u32]) -> Self {
        let (n, parts) = (loads.level.len(), loads.counts.len());
        let extent = labels.len();
        Self {
            chunk: n.div_ceil((loads.level.work() / (8000 + parts)).clamp(1, 256)),
            loads,
            labels,
            ratings: vec![Rating { to: NONE, gain: 0.0, own: 0.0 }; n],
            stale: vec![true; extent],
            log: Vec::new(),
            gain: 0.0,
            queue: Queue::default(),
            ties: Ties::new(parts),
            spare: 0,
        }
    }

    /// Runs up to `rounds` rounds, until `patience` in a row gain little, and keeps the best
    /// state. A vertex may try a move that loses up to `daring` times its ties to its own part.
    pub fn refine(
        &mut self,
        rounds: usize,
        patience: usize,
        daring: f32,
        monitor: &Monitor,
    ) -> Result<()> {
        self.shed();
        let mut least = self.loads.overload();
        (self.gain, self.log) = (0.0, Vec::new());
        let mut wishes = vec![Wish::NOTHING; self.labels.len()];
        let (mut moves, mut idle) = (Vec::new(), 0);
        for _ in 0..rounds {
            monitor.check()?;
            let cut = self.leap(&mut wishes, &mut moves, daring);
            self.shed();
            let overload = self.loads.overload();
            idle += 1;
            if overload < least || (overload == least && self.gain >= 0.0) {
                if overload < least || self.gain > JET.least_gain * cut {
                    idle = 0;
                }
                (least, self.gain) = (overload, 0.0);
                self.log.clear();
            }
            if idle >= patience {
                break;
            }
        }
        for (v, from) in self.log.drain(..).rev() {
            self.loads.relabel(self.labels, v as usize, from);
        }
        Ok(())
    }

    /// The same on one rank's rows, whose labels cover the ghosts. All ranks move at once, and each
    /// has an equal share of every part's room, excess and weight above its floor.
    pub fn refine_on_ranks(
        &mut self,
        rounds: usize,
        patience: usize,
        daring: f32,
        monitor: &Monitor,
    ) -> Result<()> {
        let (graph, n) = (&*self.loads.level.graph, self.ratings.len());
        let (mut wishes, mut moves) = (vec![Wish::NOTHING; self.labels.len()], Vec::new());
        let (mut best, mut idle) = (([f64::INFINITY; 2], Vec::new()), 0);
        let volume = graph.total(|v| graph.degree(v));
        // Shares of a part's room are seldom whole vertices, so each may leave one over.
        let grain =
            (self.loads.counts.len() * graph.team().ranks()) as f64 / graph.total_vertices() as f64;
        for round in 0..=rounds {
            monitor.check()?;
            if self.meet() > 0.0 {
                self.loads.take_share(|at, limits| limits.limits[at]);
                self.shed();
            }
            let overload = self.meet();
            // No list leads from a ghost to its neighbours, so all are rated again.
            self.stale.fill(true);
            self.rate();
            let inside = self.ratings.iter().map(|rating| f64::from(rating.own)).sum();
            let rank = [overload.max(grain.min(JET.most_left)), volume - graph.team().sum(inside)];
            idle = if [rank[0], (1.0 + JET.least_gain) * rank[1]] < best.0 { 0 } else { idle + 1 };
            if rank < best.0 {
                best = (rank, self.labels[..n].to_vec());
            }
            if round == rounds || idle >= patience {
                break;
            }
            self.loads.take_share(|at, limits| limits.floors[at]);
            self.leap(&mut wishes, &mut moves, daring);
        }
        self.labels[..n].copy_from_slice(&best.1);
        self.meet();
        Ok(())
    }

    /// Lets up to so many ranks shed, one after another and each with all the room.
    pub fn shed_in_turns(&mut self, turns: usize) {
        let team = self.loads.level.graph.team();
        for turn in 0..turns.min(team.ranks()) {
            if self.loads.overload() == 0.0 {
                break;
            }
            if turn == team.rank() {
                self.stale.fill(true);
                self.shed();
            }
            self.meet();
        }
    }

    /// Learns what the other ranks have moved, and returns the overload.
    fn meet(&mut self) -> f64 {
        let (level, n) = (self.loads.level, self.ratings.len());
        self.log.clear();
        level.graph.share(self.labels, 1);
        *self.loads = Loads::new(level, self.loads.limits, &self.labels[..n]);
        self.loads.overload()
    }

    /// Makes the moves that hold up together, and notes them in `moves`. Returns a rough cut.
    fn leap(&mut self, wishes: &mut [Wish], moves: &mut Vec<u32>, daring: f32) -> f64 {
        self.rate();
        let cut = self.wish(wishes, daring);
        // What has just moved sits out a round, or neighbours would swap for ever.
        moves.iter().for_each(|&v| wishes[v as usize] = Wish::NOTHING);
        self.loads.level.graph.share(wishes, 1);
        *moves = self.confirm(wishes);
        for &v in &*moves {
            if self.loads.spares(v as usize, self.labels[v as usize]) {
                self.step(v as usize, wishes[v as usize].to);
            }
        }
        cut
    }

    fn rate(&mut self) {
        let (level, labels, parts) = (self.loads.level, &*self.labels, self.loads.counts.len());
        let chunks = self.ratings.chunks_mut(self.chunk).zip(self.stale.chunks_mut(self.chunk));
        chunks.enumerate().par_each(|(chunk, (ratings, stale))| {
            let mut ties = Ties::new(parts);
            for (v, (rating, stale)) in (chunk * self.chunk..).zip(ratings.iter_mut().zip(stale)) {
                if !std::mem::take(stale) {
                    continue;
                }
                ties.gather(&level.graph, labels, v);
                let (from, mut best) = (labels[v], (NONE, 0.0));
                for (to, tie) in ties.iter() {
                    let tie = level.bias(v, from, to).map_or(0.0, |bias| tie + bias);
                    best = if (to != from) & (tie > best.1) { (to, tie) } else { best };
                }
                let own = ties.to(from);
                *rating = Rating { to: best.0, gain: (best.1 - own) as f32, own: own as f32 };
            }
        });
    }

    /// Notes the gain and the goal of each vertex that wants to move. Returns a rough cut.
    fn wish(&self, wishes: &mut [Wish], daring: f32) -> f64 {
        let mut cut = 0.0;
        for (wish, rating) in wishes.iter_mut().zip(&self.ratings) {
            let wants = (rating.to != NONE) & (rating.gain >= -daring * rating.own);
            *wish = Wish { gain: if wants { rating.gain } else { f32::MIN }, to: rating.to };
            cut += f64::from(rating.gain + rating.own);
        }
        cut / 2.0
    }

    /// The vertices whose move loses nothing if all with a higher gain move first.
    fn confirm(&self, wishes: &[Wish]) -> Vec<u32> {
        let (level, labels) = (self.loads.level, &*self.labels);
        // Of equal wishes on two ranks, neither can count on coming first.
        let n = level.len();
        let holds = |v: usize| {
            let (Wish { gain: rank, to }, from) = (wishes[v], labels[v]);
            if rank == f32::MIN {
                return false;
            }
            let mut gain = level.bias(v, from, to).unwrap_or(0.0);
            level.graph.for_each_edge(v, |u, weight| {
                let first =
                    (wishes[u].gain > rank) | ((wishes[u].gain == rank) & ((u < v) | (u >= n)));
                let part = std::hint::select_unpredictable(first, wishes[u].to, labels[u]);
                gain += weight * f64::from(i32::from(part == to) - i32::from(part == from));
            });
            gain >= 0.0
        };
        parallel::filter(level.len(), self.chunk, holds)
    }

    fn step(&mut self, v: usize, to: u32) {
        let (level, from) = (self.loads.level, self.labels[v]);
        let mut gain = level.bias(v, from, to).unwrap_or(0.0);
        level.graph.for_each_edge(v, |u, weight| {
            let part = self.labels[u];
            gain += weight * f64::from(i32::from(part == to) - i32::from(part == from));
            self.stale[u] = true;
        });
        self.stale[v] = true;
        self.gain += gain;
        self.log.push((v as u32, from));
        self.loads.relabel(self.labels, v, to);
    }

    /// Moves vertices out of overloaded parts, to any part with room, in the order of the least
    /// loss for their weight.
    pub fn shed(&mut self) {
        let level = self.loads.level;
        let mut over: Vec<bool> =
            self.loads.parts().map(|part| self.loads.excess(part) > 0.0).collect();
        let mut remaining = over.iter().filter(|&&over| over).count();
        if remaining == 0 {
            return;
        }
        self.rate();
        let rank = |v: usize, gain: f64| bucket(gain / level.share(v));
        self.queue.clear();
        for (v, rating) in self.ratings.iter().enumerate() {
            if over[self.labels[v] as usize] && level.share(v) > 0.0 && level.pin(v) == NONE {
                self.queue.push(rank(v, f64::from(rating.gain)), v as u32);
            }
        }
        while let Some((promised, v)) = self.queue.pop().filter(|_| remaining > 0) {
            let (v, from) = (v as usize, self.labels[v as usize]);
            if !over[from as usize] || !self.loads.relieves(v, from) {
                continue;
            }
            let Some((to, gain)) = self.refuge(v) else { continue };
            if rank(v, gain) < promised {
                self.queue.push(rank(v, gain), v as u32);
                continue;
            }
            self.step(v, to);
            if self.loads.excess(from) <= 0.0 {
                (over[from as usize], remaining) = (false, remaining - 1);
            } else {
                // Its neighbours may now follow it for less.
                level.graph.for_each_edge(v, |u, weight| {
                    let movable = u < level.len() && level.share(u) > 0.0 && level.pin(u) == NONE;
                    if self.labels[u] == from && movable && level.graph.row(u).len() <= JET.hub {
                        self.ratings[u].gain += 2.0 * weight as f32;
                        self.queue.push(rank(u, f64::from(self.ratings[u].gain)), u as u32);
                    }
                });
            }
        }
    }

    /// The best part that has room for `v`, with the gain of going there.
    fn refuge(&mut self, v: usize) -> Option<(u32, f64)> {
        let (level, from, parts) = (self.loads.level, self.labels[v], self.loads.counts.len());
        self.ties.gather(&level.graph, self.labels, v);
        let has_room = |to: u32| to != from && self.loads.fits(v, to);
        let gain = |to: u32| {
            self.ties.to(to) - self.ties.to(from) + level.bias(v, from, to).unwrap_or(0.0)
        };
        let near = self.ties.parts().iter().copied().filter(|&to| has_room(to));
        let to = near.max_by(|&a, &b| gain(a).total_cmp(&gain(b))).or_else(|| {
            (0..parts.min(JET.probes)).find_map(|_| {
                if !has_room(self.spare) {
                    self.spare = (self.spare + 1) % parts as u32;
                }
                has_room(self.spare).then_some(self.spare)
            })
        })?;
        Some((to, gain(to)))
    }
}
