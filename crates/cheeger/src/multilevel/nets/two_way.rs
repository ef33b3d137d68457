//! Moves between two parts, with every gain kept exact (Fiduccia and Mattheyses, 1982).

use super::tuning::PASSES;
use super::{Loads, Nets};
use crate::NONE;
use crate::random::Rng;
use crate::search::{Queue, bucket};

/// The pins of a net on each side.
#[derive(Clone, Copy, Default)]
struct Split {
    counts: [u32; 2],
    /// The exclusive or of their numbers, which names a pin that is alone on its side.
    lone: [u32; 2],
}

/// A bisection under moves.
pub struct TwoWay<'a, 'b> {
    loads: &'b mut Loads<'a>,
    nets: &'a Nets,
    labels: &'b mut [u32],
    splits: Vec<Split>,
    gains: Vec<f64>,
    /// Fixed, or moved in this pass.
    locked: Vec<bool>,
    queues: [Queue; 2],
}

impl<'a, 'b> TwoWay<'a, 'b> {
    pub fn new(loads: &'b mut Loads<'a>, labels: &'b mut [u32]) -> Self {
        let (level, n) = (loads.level, labels.len());
        let nets = &*level.graph;
        let mut gains = vec![0.0; n];
        let split = |(pins, &weight): (&[u32], &f64)| {
            let (mut ones, mut lone, mut all) = (0, 0, 0);
            for &pin in pins {
                let side = labels[pin as usize];
                (ones, lone, all) = (ones + side, lone ^ (pin * side), all ^ pin);
            }
            let split =
                Split { counts: [pins.len() as u32 - ones, ones], lone: [all ^ lone, lone] };
            if split.counts.contains(&0) {
                pins.iter().for_each(|&pin| gains[pin as usize] -= weight);
            } else {
                for side in (0..2).filter(|&side| split.counts[side] == 1) {
                    gains[split.lone[side] as usize] += weight;
                }
            }
            split
        };
        let splits = nets.pins.rows().zip(&nets.weights).map(split).collect();
        for v in 0..level.homes.len() {
            gains[v] += level.bias(v, labels[v], 1 - labels[v]).unwrap_or(0.0);
        }
        let locked = (0..n).map(|v| level.pin(v) != NONE).collect();
        Self { loads, nets, labels, splits, gains, locked, queues: Default::default() }
    }

    /// Moves a cell. With `QUEUE`, the cells whose gains change are queued.
    #[inline(always)]
    fn flip<const QUEUE: bool>(&mut self, v: usize) {
        let from = self.labels[v] as usize % 2;
        let (to, gain) = (1 - from, self.gains[v]);
        self.loads.relabel(self.labels, v, to as u32);
        let (gains, locked, queues) = (&mut self.gains[..], &self.locked[..], &mut self.queues);
        let mut change = |u: u32, side: usize, amount: f64| {
            gains[u as usize] += amount;
            if QUEUE && !locked[u as usize] {
                queues[side].push(bucket(gains[u as usize]), u);
            }
        };
        for net in self.nets.of(v).iter().map(|&net| net as usize) {
            let (split, weight) = (&mut self.splits[net], self.nets.weights[net]);
            let (left, there, met) = (split.counts[from] - 1, split.counts[to], split.lone[to]);
            (split.counts[from], split.counts[to]) = (left, there + 1);
            split.lone = split.lone.map(|lone| lone ^ v as u32);
            if left + there == 1 {
                let (other, side) = if left == 1 { (split.lone[from], from) } else { (met, to) };
                change(other, side, if left == 1 { 2.0 * weight } else { -2.0 * weight });
                continue;
            }
            match there {
                0 => self.nets.pins.row(net).iter().for_each(|&u| change(u, from, weight)),
                1 => change(met, to, -weight),
                _ => {}
            }
            match left {
                0 => self.nets.pins.row(net).iter().for_each(|&u| change(u, to, -weight)),
                1 => change(split.lone[from], from, weight),
                _ => {}
            }
        }
        gains[v] = -gain;
    }

    fn enqueue(&mut self, v: usize) {
        if !self.locked[v] {
            self.queues[self.labels[v] as usize].push(bucket(self.gains[v]), v as u32);
        }
    }

    /// The bucket of the best move from `side`, once outdated entries are gone.
    #[inline(always)]
    fn top(&mut self, side: usize) -> Option<usize> {
        loop {
            let (rank, v) = self.queues[side].peek()?;
            if !self.locked[v as usize] && bucket(self.gains[v as usize]) == rank {
                return Some(rank);
            }
            self.queues[side].pop();
        }
    }

    /// Up to `passes` passes from the border, each until `patience` moves bring nothing.
    pub fn refine(&mut self, passes: usize, patience: usize, rng: &mut Rng) {
        let (mut seeds, mut seen) = (Vec::new(), vec![false; self.labels.len()]);
        for _ in 0..passes {
            for (net, split) in self.splits.iter().enumerate() {
                if split.counts[0] != 0 && split.counts[1] != 0 {
                    for &u in self.nets.pins.row(net) {
                        let is_few =
                            split.counts[self.labels[u as usize] as usize % 2] <= PASSES.few_pins;
                        if is_few && !std::mem::replace(&mut seen[u as usize], true) {
                            seeds.push(u as usize);
                        }
                    }
                }
            }
            rng.shuffle(&mut seeds);
            for v in seeds.drain(..) {
                seen[v] = false;
                self.enqueue(v);
            }
            if !self.pass(patience, rng) {
                break;
            }
        }
    }

    /// Makes the best moves, good or bad, and goes back to the state with the least overload and
    /// then the least cut. An overfull side with nothing queued gives up a random cell, so from
    /// one full side this grows the other. Says whether that helped.
    pub fn pass(&mut self, patience: usize, rng: &mut Rng) -> bool {
        let (level, n) = (self.loads.level, self.labels.len());
        let excess_of = |loads: &Loads| [loads.excess(0), loads.excess(1)];
        let overload = |excess: [f64; 2]| excess[0].max(0.0) + excess[1].max(0.0);
        let mut excess = excess_of(self.loads);
        let (mut least, mut fullest) = (overload(excess), excess[0].max(excess[1]));
        let (mut total, mut best, mut scale) = (0.0, 0.0, 0.0);
        let (mut moves, mut kept, mut idle, mut improved) = (Vec::new(), 0, 0, false);
        let first = rng.usize(..n);
        let mut roots = (first..n).chain(0..first);
        while idle < patience {
            let fuller = usize::from(excess[1] > excess[0]);
            let stays = excess[fuller] > 0.0 || self.top(fuller) >= self.top(1 - fuller);
            let side = if stays { fuller } else { 1 - fuller };
            let queued = self.top(side).and_then(|_| self.queues[side].pop());
            let is_root = |&v: &usize| self.labels[v] as usize == side && !self.locked[v];
            let v = match queued {
                Some((_, v)) => v as usize,
                None if least == 0.0 => break,
                None => match roots.find(is_root) {
                    Some(v) => v,
                    None => break,
                },
            };
            if self.loads.counts[side] == 1 {
                continue;
            }
            let (from, to) = (side as u32, 1 - side as u32);
            if !self.loads.fits(v, to) {
                self.loads.shift(v, from, to);
                let (before, after) = (overload(excess), overload(excess_of(self.loads)));
                self.loads.shift(v, to, from);
                // One step past the limit opens a trade; a second only leads away.
                if after >= before && (before > least || level.share(v) * n as f64 > PASSES.light) {
                    continue;
                }
            }
            let gain = self.gains[v];
            self.locked[v] = true;
            self.flip::<true>(v);
            moves.push(v as u32);
            excess = excess_of(self.loads);
            (total, scale, idle) = (total + gain, scale + gain.abs(), idle + 1);
            let (over, full) = (overload(excess), excess[0].max(excess[1]));
            let better = over < least || (over == least && total > best + 1e-9 * scale);
            if better || (over == least && total >= best && full <= fullest) {
                (least, best, fullest, kept) = (over, total, full, moves.len());
                if better {
                    (idle, improved) = (0, true);
                }
            }
        }
        for (at, v) in moves.into_iter().enumerate().rev() {
            if at >= kept {
                self.flip::<false>(v as usize);
            }
            self.locked[v as usize] = false;
        }
        self.queues.iter_mut().for_each(Queue::clear);
        improved
    }
}
