//! Moves among all parts, on cached gains.
//!
//! A net *ties* a cell to a part that holds enough of its other pins: one for the connectivity,
//! and all for the cut. Under either metric a move gains its tie to the new part, less that to
//! the old one.

mod anneal;
mod climb;
mod shed;

use super::spans::Spans;
use super::{Loads, Metric, Nets};
use crate::NONE;
use crate::graph::Ties;
use crate::search::{Queue, bucket};

#[derive(Clone, Copy, Default)]
struct Cell {
    /// The tie to its own part.
    own: f64,
    /// Its ties to other parts are in `links`. With no room there, none are worked out yet.
    start: u32,
    count: u32,
    room: u32,
    /// The bucket in which it waits, in the search of that number.
    rank: u32,
    search: u32,
    /// The round in which it last moved, even if that was undone.
    tried: u16,
    locked: bool,
    /// Whether it is on a net that is not cached.
    uncached: bool,
    /// Whether a gain of it has risen since it was last queued.
    risen: bool,
}

/// A partition under moves.
pub struct KWay<'a, 'b> {
    loads: &'b mut Loads<'a>,
    nets: &'a Nets,
    labels: &'b mut [u32],
    spans: &'b mut Spans,
    /// The ties of nets with more pins than this are not cached, as one move could change them
    /// all. They are worked out when a cell is about to move.
    cached: usize,
    cells: Vec<Cell>,
    links: Vec<(u32, f32)>,
    ties: Ties,
    queue: Queue,
    risen: Vec<u32>,
    /// The cells that the present search has moved, each with the part that it left.
    moves: Vec<(u32, u32)>,
    search: u32,
}

impl<'a, 'b> KWay<'a, 'b> {
    pub fn new(loads: &'b mut Loads<'a>, labels: &'b mut [u32], spans: &'b mut Spans) -> Self {
        let (level, ties) = (loads.level, Ties::new(loads.counts.len()));
        let cell = |v| Cell { locked: level.pin(v) != NONE, ..Default::default() };
        let cells = (0..labels.len()).map(cell).collect();
        let (links, queue, risen, moves) = Default::default();
        let nets = &*level.graph;
        let cached = (4 * nets.pins.items.len() / nets.pins.count().max(1)).clamp(200, 2000);
        Self {
            loads,
            nets,
            labels,
            spans,
            cached,
            cells,
            links,
            ties,
            queue,
            risen,
            moves,
            search: 0,
        }
    }

    /// The other pins that a net of this size must have in a part to tie a cell to it.
    #[inline(always)]
    fn enough(&self, size: usize) -> u32 {
        if self.nets.metric == Metric::Cut { size as u32 - 1 } else { 1 }
    }

    /// Works out the ties of a cell.
    fn rate(&mut self, v: usize) {
        let (from, mut own, mut uncached) = (self.labels[v], 0.0, false);
        self.ties.clear();
        for net in self.nets.of(v).iter().map(|&net| net as usize) {
            let (size, weight) = (self.nets.pins.row(net).len(), self.nets.weights[net]);
            if size > self.cached {
                uncached = true;
                continue;
            }
            let enough = self.enough(size);
            for share in self.spans.of(net) {
                if share.part == from {
                    own += if share.pins > enough { weight } else { 0.0 };
                } else if share.pins >= enough {
                    self.ties.add(share.part, weight);
                }
            }
        }
        let (start, count) = (self.links.len(), self.ties.parts().len() as u32);
        self.links.extend(self.ties.iter().map(|(part, tie)| (part, tie as f32)));
        self.links.extend([(0, 0.0); 2]);
        self.cells[v] =
            Cell { own, uncached, start: start as u32, count, room: count + 2, ..self.cells[v] };
    }

    #[inline(always)]
    fn links(&self, v: usize) -> &[(u32, f32)] {
        &self.links[self.cells[v].start as usize..][..self.cells[v].count as usize]
    }

    /// Adds to the tie of a rated cell to another part.
    #[inline(always)]
    fn link(&mut self, v: usize, part: u32, change: f32) {
        let cell = &mut self.cells[v];
        let row = cell.start as usize..(cell.start + cell.count) as usize;
        let links = &mut self.links[row.clone()];
        if let Some(at) = links.iter().position(|link| link.0 == part) {
            let before = links[at].1;
            links[at].1 += change;
            if links[at].1 <= 1e-6 * before {
                cell.count -= 1;
                links[at] = links[cell.count as usize];
            }
            return;
        }
        if change > 0.0 {
            if cell.count == cell.room {
                (cell.start, cell.room) = (self.links.len() as u32, 2 * cell.room);
                self.links.extend_from_within(row.clone());
                self.links.extend_from_within(row);
            }
            self.links[(cell.start + cell.count) as usize] = (part, change);
            cell.count += 1;
        }
    }

    /// The move to a part with room that seems to gain most.
    #[inline(always)]
    fn best(&mut self, v: usize) -> Option<(f64, u32)> {
        if self.cells[v].room == 0 {
            self.rate(v);
        }
        let (level, from) = (self.loads.level, self.labels[v]);
        let mut best = (f64::MIN, NONE);
        for &(part, tie) in self.links(v) {
            let mut gain = f64::from(tie);
            if !level.homes.is_empty() {
                gain += level.bias(v, from, part)?;
            }
            if gain >= best.0
                && self.loads.fits(v, part)
                && (gain > best.0 || self.loads.excess(part) < self.loads.excess(best.1))
            {
                best = (gain, part);
            }
        }
        (best.1 != NONE).then(|| (best.0 - self.cells[v].own, best.1))
    }

    /// What the nets that are not cached add to the gain of a move.
    #[inline(always)]
    fn uncached(&self, v: usize, to: u32) -> f64 {
        if !self.cells[v].uncached {
            return 0.0;
        }
        let mut gain = 0.0;
        for net in self.nets.of(v).iter().map(|&net| net as usize) {
            let size = self.nets.pins.row(net).len();
            if size > self.cached {
                let ties = |others: u32| f64::from(others >= self.enough(size));
                let change =
                    ties(self.spans.pins(net, to)) - ties(self.spans.pins(net, self.labels[v]) - 1);
                gain += change * self.nets.weights[net];
            }
        }
        gain
    }

    /// Changes the tie of a cell to a part by `change`.
    #[inline(always)]
    fn retie<const NOTE: bool>(&mut self, u: usize, part: u32, is_own: bool, change: f64) {
        let cell = &mut self.cells[u];
        if NOTE && (change < 0.0) == is_own && !cell.locked && !cell.risen {
            cell.risen = true;
            self.risen.push(u as u32);
        }
        if is_own {
            cell.own += change;
        } else if cell.room > 0 {
            self.link(u, part, change as f32);
        }
    }

    /// Moves a rated cell and returns the exact gain. With `NOTE`, the cells that now gain more
    /// are noted.
    #[inline(always)]
    fn shift<const NOTE: bool>(&mut self, v: usize, to: u32) -> f64 {
        let (nets, from) = (self.nets, self.labels[v]);
        let mut gain = self.loads.level.bias(v, from, to).unwrap_or(0.0);
        self.loads.relabel(self.labels, v, to);
        let mut own = 0.0;
        for net in nets.of(v).iter().map(|&net| net as usize) {
            let (pins, weight) = (nets.pins.row(net), nets.weights[net]);
            let ((left, met), enough) = (self.spans.shift(net, from, to), self.enough(pins.len()));
            gain += weight * (f64::from(met >= enough) - f64::from(left >= enough));
            if pins.len() > self.cached {
                continue;
            }
            own += if met >= enough { weight } else { 0.0 };
            for (part, others, change) in [(from, left, -weight), (to, met, weight)] {
                // The pins outside the part cross the threshold first, and then those inside.
                if others + 1 == enough || others == enough {
                    let inside = others == enough;
                    for u in pins.iter().map(|&u| u as usize) {
                        if u != v && (self.labels[u] == part) == inside {
                            self.retie::<NOTE>(u, part, inside, change);
                        }
                    }
                }
            }
        }
        let old = std::mem::replace(&mut self.cells[v].own, own);
        self.link(v, to, f32::NEG_INFINITY);
        self.link(v, from, old as f32);
        gain
    }

    #[inline(always)]
    fn enqueue(&mut self, v: usize, gain: f64) {
        let (rank, cell) = (bucket(gain), &mut self.cells[v]);
        (cell.rank, cell.search) = (rank as u32, self.search);
        self.queue.push(rank, v as u32);
    }

    /// The next cell that waits, after its bucket.
    #[inline(always)]
    fn dequeue(&mut self) -> Option<(usize, usize)> {
        loop {
            let (rank, v) = self.queue.pop()?;
            let cell = &mut self.cells[v as usize];
            if !cell.locked && (cell.rank, cell.search) == (rank as u32, self.search) {
                cell.search = 0;
                return Some((rank, v as usize));
            }
        }
    }

    /// Whether each cell is on a cached net that is cut.
    fn on_borders(&self) -> Vec<bool> {
        let mut is_on = vec![false; self.labels.len()];
        for (net, pins) in self.nets.pins.rows().enumerate() {
            if self.spans.of(net).len() > 1 && pins.len() <= self.cached {
                pins.iter().for_each(|&u| is_on[u as usize] = true);
            }
        }
        is_on
    }
}
