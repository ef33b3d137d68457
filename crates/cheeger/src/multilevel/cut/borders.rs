//! Refinement of the borders between neighbouring parts, many at a time.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::band::cut_band;
use super::pair::Pair;
use super::plan::Plan;
use super::tuning::MOVES;
use crate::multilevel::balanced::{Loads, matchings};
use crate::parallel::Share;
use crate::search::{Local, Outcome, Patience, exchange};
use crate::{NONE, Result, random};

/// Border vertices below which a step is not worth sharing among threads.
const SERIAL: usize = 400;

/// How a border is improved.
#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Moves,
    Flows,
}

/// The vertices of one part that touch others.
#[derive(Clone, Default)]
struct Border {
    /// The other part in the high half and the vertex in the low half, ascending.
    contacts: Vec<u64>,
    /// Vertices of any part whose contacts may have changed since.
    pending: Vec<u32>,
}

/// A partition with the borders of its parts.
pub struct Borders<'a, 'b> {
    pub loads: &'b mut Loads<'a>,
    plan: &'a Plan,
    labels: Vec<AtomicU32>,
    slots: Vec<AtomicU32>,
    borders: Vec<Border>,
}

impl<'a, 'b> Borders<'a, 'b> {
    /// `near` must hold every vertex with a neighbour in another part.
    pub fn new(loads: &'b mut Loads<'a>, plan: &'a Plan, labels: Vec<u32>, near: &[u32]) -> Self {
        let mut borders = vec![Border::default(); loads.counts.len()];
        near.iter().for_each(|&v| borders[labels[v as usize] as usize].pending.push(v));
        // Both conversions reuse the allocation, and pages of zeros cost nothing until touched.
        let slots = vec![0; labels.len()].into_iter().map(AtomicU32::new).collect();
        let labels = labels.into_iter().map(AtomicU32::new).collect();
        Self { loads, plan, labels, slots, borders }
    }

    /// The labels, and a list that holds every vertex with a neighbour in another part.
    pub fn finish(self) -> (Vec<u32>, Vec<u32>) {
        let mut near = Vec::new();
        for border in &self.borders {
            near.extend(border.contacts.iter().map(|&contact| contact as u32));
            near.extend(&border.pending);
        }
        (self.labels.into_iter().map(AtomicU32::into_inner).collect(), near)
    }

    /// Brings the contacts of every changed part up to date.
    pub fn refresh(&mut self) {
        let (graph, labels, slots) = (&*self.loads.level.graph, &self.labels, &self.slots);
        let label = |v: u32| labels[v as usize].load(Relaxed);
        let refresh = |(part, border): (usize, &mut Border)| {
            if border.pending.is_empty() {
                return;
            }
            let mut pending = std::mem::take(&mut border.pending);
            // The slots are free between searches, and here mark what has been seen.
            let own = |v: u32| label(v) as usize == part;
            let seen = |v: u32| slots[v as usize].load(Relaxed) == NONE;
            pending.retain(|&v| {
                own(v) && !seen(v) && {
                    slots[v as usize].store(NONE, Relaxed);
                    true
                }
            });
            border.contacts.retain(|&contact| own(contact as u32) && !seen(contact as u32));
            for &v in &pending {
                slots[v as usize].store(0, Relaxed);
                let mut last = part as u32;
                for &u in graph.neighbors(v as usize) {
                    let other = label(u);
                    if (other as usize != part) & (other != last) {
                        border.contacts.push(u64::from(other) << 32 | u64::from(v));
                        last = other;
                    }
                }
            }
            border.contacts.sort_unstable();
            border.contacts.dedup();
        };
        let pending: usize = self.borders.iter().map(|border| border.pending.len()).sum();
        self.borders.iter_mut().enumerate().map_if(pending >= 4 * SERIAL, refresh);
    }

    /// The parts that `part` touches, as of the last [`refresh`](Self::refresh).
    pub fn neighbors(&self, part: u32) -> impl Iterator<Item = u32> {
        let runs = self.borders[part as usize].contacts.chunk_by(|a, b| a >> 32 == b >> 32);
        runs.map(|run| (run[0] >> 32) as u32)
    }

    /// The number of vertices on all borders, as of the last [`refresh`](Self::refresh).
    pub fn length(&self) -> usize {
        self.borders.iter().map(|border| border.contacts.len()).sum()
    }

    fn contacts(&self, part: u32, other: u32) -> &[u64] {
        let all = &self.borders[part as usize].contacts;
        let from = |other: u32| all.partition_point(|&contact| contact >> 32 < u64::from(other));
        &all[from(other)..from(other + 1)]
    }

    /// Improves one border. `adjust` may change the rules first.
    fn search(
        &self,
        parts: [u32; 2],
        tool: Tool,
        seed: u64,
        adjust: impl FnOnce(&mut Pair),
    ) -> Outcome {
        let mut pair = Pair::new(self.loads, &self.labels, parts);
        pair.connected = self.plan.connected;
        adjust(&mut pair);
        let lists = [self.contacts(parts[0], parts[1]), self.contacts(parts[1], parts[0])];
        // The last seeds are tried first, so each round starts somewhere else.
        let seeds = lists.into_iter().flat_map(|list| {
            let (front, back) = list.split_at(seed as u32 as usize % list.len().max(1));
            back.iter().chain(front).map(|&contact| contact as u32)
        });
        if tool == Tool::Flows {
            cut_band(&mut pair, &self.slots, seeds, self.plan)
        } else {
            let (level, plan) = (self.loads.level, self.plan);
            let length = (lists[0].len() + lists[1].len()) as f64;
            // The cut wanders like a random walk, so a deep loss on a short border is final.
            let patience = Patience {
                moves: (4 + length as usize / 2).min(MOVES.most_fruitless),
                loss: 2.0 * level.edge_weight * length.sqrt(),
            };
            let degree =
                level.edge_weight * (level.work() - level.len()) as f64 / level.len() as f64;
            let local = Patience { moves: plan.local_moves, loss: degree / 2.0 };
            // Hubs make the mean a poor guess, so there every gain is worked out.
            let edge_weight = if plan.profile.irregular { 0.0 } else { 0.7 * level.edge_weight };
            let local = (local.moves > 0).then_some(Local { patience: local, edge_weight });
            exchange(&level.graph, &mut pair, &self.slots, seeds, patience, local)
        }
    }

    /// Books the moves between two parts, and marks their surroundings for the next refresh.
    fn record(&mut self, [a, b]: [u32; 2], moved: &[u32]) {
        let label = |v: u32| self.labels[v as usize].load(Relaxed);
        for &v in moved {
            self.loads.shift(v as usize, a ^ b ^ label(v), label(v));
            for &u in self.loads.level.graph.neighbors(v as usize) {
                self.borders[label(u) as usize].pending.push(u);
            }
            [a, b].iter().for_each(|&part| self.borders[part as usize].pending.push(v));
        }
    }

    /// Improves each border of `pairs` once, and returns the borders that got better.
    fn improve(
        &mut self,
        pairs: &[[u32; 2]],
        tool: Tool,
        seed: u64,
        adjust: impl Fn(&mut Pair) + Sync,
    ) -> Vec<[u32; 2]> {
        let length = |&[a, b]: &[u32; 2]| 2 * self.contacts(a, b).len();
        let search = |&parts: &[u32; 2]| self.search(parts, tool, seed, &adjust);
        let shared = pairs.len() > 16
            || pairs.len() > 1
                && (tool == Tool::Flows || pairs.iter().map(length).sum::<usize>() > SERIAL / 4);
        let results = pairs.iter().map_if(shared, search);
        let mut improved = Vec::new();
        for (&parts, outcome) in pairs.iter().zip(results) {
            self.record(parts, &outcome.moved);
            improved.extend(outcome.improved.then_some(parts));
        }
        improved
    }

    /// Moves weight from one part to another until the first is down to `from_limits`, without
    /// taking the second over `to_limits`.
    pub fn push(&mut self, parts: [u32; 2], from_limits: &[f64], to_limits: &[f64], seed: u64) {
        self.improve(&[parts], Tool::Moves, seed, |pair| {
            pair.limits_mut(0).copy_from_slice(from_limits);
            pair.limits_mut(1).copy_from_slice(to_limits);
            pair.stiffness = 2.0;
        });
    }

    /// Improves every border, and then for up to `rounds` in all those that got better.
    pub fn refine(&mut self, tool: Tool, rounds: usize, seed: u64) -> Result<()> {
        if rounds == 0 {
            return Ok(());
        }
        self.refresh();
        let all = self.loads.parts().flat_map(|a| self.neighbors(a).map(move |b| [a, b]));
        let mut pairs: Vec<_> = all.filter(|[a, b]| a < b).collect();
        for round in 0..rounds {
            let mut improved = Vec::new();
            let seed = random::hash(seed, round as u64);
            random::stream(seed, 0).shuffle(&mut pairs);
            for matching in matchings(pairs, self.borders.len()) {
                self.plan.watch.monitor.check()?;
                if tool == Tool::Flows && self.plan.watch.is_late() {
                    return Ok(());
                }
                improved.extend(self.improve(&matching, tool, seed, |_| ()));
            }
            if improved.is_empty() || round + 1 == rounds {
                break;
            }
            self.refresh();
            pairs = improved;
        }
        Ok(())
    }
}
