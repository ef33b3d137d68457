//! The cut between two parts under a limit on their weights.
//!
//! Here a neighbour's move changes a gain by a known amount, so no vertex is rated twice, and
//! with a queue for each side a part that is full can still trade.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::queue::{Queue, bucket};
use crate::Graph;

/// The side of a vertex that is in neither part.
pub const OUTSIDE: usize = 2;

/// Two parts, as sides 0 and 1, with the rules for moving between them.
pub trait Sides {
    /// 0, 1 or [`OUTSIDE`].
    fn side(&self, vertex: usize) -> usize;

    /// What leaving `side` gains besides the cut, or `None` if the vertex must stay.
    fn bias(&self, vertex: usize, side: usize) -> Option<f64>;

    /// How far each side is over its limit; if negative, how far under.
    fn excess(&self) -> [f64; 2];

    /// Whether the vertex may leave `side` now.
    fn allows(&self, vertex: usize, side: usize) -> bool;

    /// Takes the vertex from `side` to the other.
    fn flip(&mut self, vertex: usize, side: usize);
}

/// When a search gives up, counted from the best state that it has seen.
#[derive(Clone, Copy)]
pub struct Patience {
    /// The number of moves.
    pub moves: usize,
    /// The rise of the cut.
    pub loss: f64,
}

/// What a search kept.
#[derive(Default)]
pub struct Outcome {
    /// The vertices that changed sides.
    pub moved: Vec<u32>,
    /// Whether the overload fell or, failing that, the cut.
    pub improved: bool,
}

struct Candidate {
    gain: f64,
    vertex: u32,
    /// Fixed, or moved in the present search.
    locked: bool,
    /// Moved in a local search, so that another from here would only repeat it.
    tried: bool,
}

#[derive(Default)]
struct Workspace {
    queues: [Queue; 2],
    candidates: Vec<Candidate>,
    /// The slots of the vertices that have moved, in order.
    moves: Vec<u32>,
}

thread_local! {
    // Most searches take microseconds, which is too short to allocate for.
    static WORKSPACE: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

/// A search from all `seeds` at once, which goes uphill too and then back to the state with the
/// least overload and, among those, the least cut. With `local`, a short search from each
/// promising seed follows: alone, a climb does not have to pay for those that failed elsewhere.
///
/// `slots` is scratch with an entry for each vertex. Only those of the two parts are touched,
/// so searches on disjoint pairs of parts can share it and run at once.
pub fn exchange(
    graph: &Graph,
    sides: &mut impl Sides,
    slots: &[AtomicU32],
    seeds: impl Iterator<Item = u32>,
    patience: Patience,
    local: Option<Patience>,
) -> Outcome {
    let mut space = WORKSPACE.take().unwrap_or_default();
    space.queues.iter_mut().for_each(Queue::clear);
    space.candidates.clear();
    space.moves.clear();
    let mut search = Search { graph, sides, slots, space: &mut space };
    for vertex in seeds.map(|vertex| vertex as usize) {
        let side = search.sides.side(vertex);
        if side != OUTSIDE && search.find(vertex).is_none() {
            search.enlist(vertex, side);
        }
    }
    let seeds = search.space.candidates.len();
    let mut improved = search.run(patience, local.is_some());
    if let Some(patience) = local {
        search.space.candidates.iter_mut().for_each(|candidate| candidate.tried = false);
        for slot in 0..seeds {
            let Candidate { gain, vertex, locked, tried } = search.space.candidates[slot];
            if !locked && !tried && gain >= -patience.loss * 0.5 {
                search.space.queues.iter_mut().for_each(Queue::clear);
                let side = search.sides.side(vertex as usize);
                search.space.queues[side].push(bucket(gain), slot as u32);
                improved |= search.run(patience, true);
            }
        }
    }
    // A vertex that moved twice is back where it was.
    space.candidates.iter_mut().for_each(|candidate| candidate.tried = false);
    space.moves.iter().for_each(|&slot| space.candidates[slot as usize].tried ^= true);
    let moved = space.candidates.iter().filter(|c| c.tried).map(|c| c.vertex).collect();
    WORKSPACE.set(Some(space));
    Outcome { moved, improved }
}

struct Search<'a, S> {
    graph: &'a Graph,
    sides: &'a mut S,
    slots: &'a [AtomicU32],
    space: &'a mut Workspace,
}

impl<S: Sides> Search<'_, S> {
    #[inline(always)]
    fn find(&self, vertex: usize) -> Option<usize> {
        // A stale slot points at another vertex, so slots need no clearing.
        let slot = self.slots[vertex].load(Relaxed) as usize;
        self.space.candidates.get(slot).is_some_and(|c| c.vertex as usize == vertex).then_some(slot)
    }

    fn enlist(&mut self, vertex: usize, side: usize) {
        let bias = self.sides.bias(vertex, side);
        let signs = [[-1.0, 1.0, 0.0, 0.0], [1.0, -1.0, 0.0, 0.0]][side % 2];
        let mut gain = bias.unwrap_or(0.0);
        self.graph
            .for_each_edge(vertex, |u, weight| gain += signs[self.sides.side(u) % 4] * weight);
        let slot = self.space.candidates.len() as u32;
        self.slots[vertex].store(slot, Relaxed);
        let candidate =
            Candidate { gain, vertex: vertex as u32, locked: bias.is_none(), tried: false };
        self.space.candidates.push(candidate);
        self.space.queues[side % 2].push(bucket(gain), slot);
    }

    /// The bucket of the best move from `side`, once outdated entries are gone.
    #[inline(always)]
    fn top(&mut self, side: usize) -> Option<usize> {
        loop {
            let (rank, slot) = self.space.queues[side].peek()?;
            let candidate = &self.space.candidates[slot as usize];
            if !candidate.locked && bucket(candidate.gain) == rank {
                return Some(rank);
            }
            self.space.queues[side].pop();
        }
    }

    /// Updates the gains of a candidate that has left `side`, and of its neighbours.
    #[inline(always)]
    fn follow<const QUEUE: bool>(&mut self, slot: u32, side: usize) {
        let moved = &mut self.space.candidates[slot as usize];
        moved.gain = -moved.gain;
        let vertex = moved.vertex as usize;
        let changes = [[2.0, -2.0], [-2.0, 2.0]][side % 2];
        for (u, weight) in self.graph.edges_of(vertex) {
            let other = self.sides.side(u);
            if other == OUTSIDE {
                continue;
            }
            let Some(slot) = self.find(u) else {
                self.enlist(u, other);
                continue;
            };
            let candidate = &mut self.space.candidates[slot];
            candidate.gain += changes[other % 2] * weight;
            if QUEUE && !candidate.locked {
                self.space.queues[other % 2].push(bucket(candidate.gain), slot as u32);
            }
        }
    }

    /// Searches from what is queued, and says whether that helped. Gains are valid afterwards
    /// only if there is `more` to come.
    fn run(&mut self, patience: Patience, more: bool) -> bool {
        let overload = |excess: [f64; 2]| excess[0].max(0.0) + excess[1].max(0.0);
        let mut excess = self.sides.excess();
        let (mut least, mut fullest) = (overload(excess), excess[0].max(excess[1]));
        let (mut total, mut best, mut scale) = (0.0, 0.0, 0.0);
        let first = self.space.moves.len();
        let (mut kept, mut idle, mut improved) = (first, 0, false);
        while idle < patience.moves {
            let fuller = usize::from(excess[1] > excess[0]);
            let stays = excess[fuller] > 0.0 || self.top(fuller) >= self.top(1 - fuller);
            let side = if stays { fuller } else { 1 - fuller };
            let Some((_, slot)) = self.top(side).and_then(|_| self.space.queues[side].pop()) else {
                break;
            };
            let Candidate { gain, vertex, .. } = self.space.candidates[slot as usize];
            let vertex = vertex as usize;
            if best - total - gain > patience.loss && least == 0.0 {
                break;
            }
            if !self.sides.allows(vertex, side) {
                continue;
            }
            self.sides.flip(vertex, side);
            let (before, after) = (overload(excess), self.sides.excess());
            if before > least && overload(after) > before {
                // One step past the limit opens a trade; a second only leads away.
                self.sides.flip(vertex, 1 - side);
                continue;
            }
            let candidate = &mut self.space.candidates[slot as usize];
            (candidate.locked, candidate.tried, excess) = (true, true, after);
            self.space.moves.push(slot);
            self.follow::<true>(slot, side);
            (total, scale, idle) = (total + gain, scale + gain.abs(), idle + 1);

            let (over, full) = (overload(excess), excess[0].max(excess[1]));
            let better = over < least || (over == least && total > best + 1e-12 * scale);
            if better || (over == least && total >= best && full <= fullest) {
                (least, best, fullest, kept) = (over, total, full, self.space.moves.len());
                if better {
                    (idle, improved) = (0, true);
                }
            }
        }
        for at in (first..self.space.moves.len()).rev() {
            let slot = self.space.moves[at];
            let candidate = &mut self.space.candidates[slot as usize];
            candidate.locked = false;
            if at >= kept {
                let vertex = candidate.vertex as usize;
                let side = self.sides.side(vertex);
                self.sides.flip(vertex, side);
                if more {
                    self.follow::<false>(slot, side);
                }
            }
        }
        self.space.moves.truncate(kept);
        improved
    }
}
