//! Short searches that may go uphill, each from a few cells of a border (Sanders and Schulz, 2011).

use super::super::tuning::SEARCHES;
use super::KWay;
use crate::Result;
use crate::multilevel::nets::Plan;
use crate::random::Rng;
use crate::search::bucket;

impl KWay<'_, '_> {
    /// Searches from every promising cell of the borders, and then around what moved, for up to
    /// the plan's rounds.
    pub fn search(&mut self, plan: &Plan, rng: &mut Rng) -> Result<()> {
        let (nets, n) = (self.nets, self.labels.len());
        let mut active = self.on_borders();
        for round in 1..=plan.rounds as u16 {
            let mut seeds: Vec<u32> =
                (0..n as u32).filter(|&v| std::mem::take(&mut active[v as usize])).collect();
            seeds.chunks_mut(1024).for_each(|run| rng.shuffle(run));
            for seeds in seeds.chunks(4096) {
                plan.watch.monitor.check()?;
                let mut waiting = seeds.iter().map(|&v| v as usize).peekable();
                while waiting.peek().is_some() {
                    self.search += 1;
                    self.queue.clear();
                    let mut count = 0;
                    while let Some(v) = (count < SEARCHES.seeds).then(|| waiting.next()).flatten() {
                        if !self.cells[v].locked
                            && self.cells[v].tried != round
                            && let Some((gain, _)) = self.best(v)
                            && gain >= -SEARCHES.promise * self.cells[v].own
                        {
                            self.enqueue(v, gain);
                            count += 1;
                        }
                    }
                    if self.climb(plan, round) {
                        for &(v, _) in &self.moves {
                            for &net in nets.of(v as usize) {
                                let pins = nets.pins_near(net as usize, v as usize, 8);
                                pins.iter().for_each(|&u| active[u as usize] = true);
                            }
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// One search from what is queued. It keeps the best of its states, whose moves stay listed,
    /// and says whether that is better than the first.
    fn climb(&mut self, plan: &Plan, round: u16) -> bool {
        self.moves.clear();
        // A hub gets one try a round.
        let hub = self.nets.hub_degree();
        let (mut total, mut best, mut kept) = (0.0, 0.0, 0);
        let (mut idle, mut squares, mut improved) = (0, 0.0, false);
        while let Some((rank, v)) = self.dequeue() {
            let from = self.labels[v];
            if self.nets.of(v).len() > hub {
                self.cells[v].tried = round;
            }
            let Some((guess, to)) = self.best(v).filter(|_| self.loads.counts[from as usize] > 1)
            else {
                continue;
            };
            let gain = guess + self.uncached(v, to);
            if bucket(gain) < rank {
                self.enqueue(v, gain);
                continue;
            }
            // The gains wander like a random walk, which is left once it drifts clearly down.
            let loss = best - total - gain;
            if idle >= 3 && loss > 0.0 && loss * loss > SEARCHES.drift * (squares + gain * gain) {
                break;
            }
            (self.cells[v].locked, self.cells[v].tried) = (true, round);
            let gain = self.shift::<true>(v, to);
            self.moves.push((v as u32, from));
            (total, squares, idle) = (total + gain, squares + gain * gain, idle + 1);
            if total > best + 1e-9 * squares.sqrt() {
                (best, kept, idle, squares, improved) = (total, self.moves.len(), 0, 0.0, true);
            } else if total >= best {
                kept = self.moves.len();
            }
            while let Some(u) = self.risen.pop().map(|u| u as usize) {
                self.cells[u].risen = false;
                if (self.cells[u].tried != round || self.nets.of(u).len() <= hub)
                    && let Some((gain, _)) = self.best(u)
                {
                    self.enqueue(u, gain);
                }
            }
            if idle >= plan.local_moves {
                break;
            }
        }
        for at in (0..self.moves.len()).rev() {
            let (v, from) = self.moves[at];
            if at >= kept {
                self.shift::<false>(v as usize, from);
            }
            self.cells[v as usize].locked = false;
        }
        self.moves.truncate(kept);
        improved
    }
}
