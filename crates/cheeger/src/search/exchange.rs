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

/// Short searches from single vertices of a border.
#[derive(Clone, Copy)]
pub struct Local {
    pub patience: Patience,
    /// A low guess at the weight of an edge. Vertices behind the border are rated with it, and
    /// exactly only if their turn comes.
    pub edge_weight: f64,
}

/// What a search kept.
#[derive(Default)]
pub struct Outcome {
    /// The vertices that changed sides.
    pub moved: Vec<u32>,
    /// Whether the overload fell or, failing that, the cut.
    pub improved: bool,
}

#[derive(Clone, Copy)]
struct Candidate {
    gain: f64,
    vertex: u32,
    /// Whether the gain is more than a guess.
    exact: bool,
    /// Fixed, or moved in the present search.
    locked: bool,
    /// Moved in a search that failed, so that another from here would only repeat it.
    tried: bool,
    /// Not on the side where it began.
    moved: bool,
}

#[derive(Default)]
struct Workspace {
    queues: [Queue; 2],
    candidates: Vec<Candidate>,
    /// The slots of the vertices that the present search has moved, in order.
    moves: Vec<u32>,
    /// What its moves have added to the gain in each slot.
    changes: Vec<(u32, f64)>,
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
    local: Option<Local>,
) -> Outcome {
    let mut space = WORKSPACE.take().unwrap_or_default();
    space.queues.iter_mut().for_each(Queue::clear);
    space.candidates.clear();
    let edge_weight = local.map(|local| local.edge_weight);
    let mut search = Search { graph, sides, slots, edge_weight, space: &mut space };
    for vertex in seeds.map(|vertex| vertex as usize) {
        let side = search.sides.side(vertex);
        if side != OUTSIDE && search.find(vertex).is_none() {
            let slot = search.enlist(vertex, 0.0);
            search.rate(slot, side);
        }
    }
    let seeds = search.space.candidates.len() as u32;
    let mut improved = search.run(patience);
    if let Some(Local { patience, .. }) = local {
        search.space.candidates.iter_mut().for_each(|candidate| candidate.tried = false);
        for slot in 0..seeds {
            let Candidate { gain, vertex, locked, tried, .. } =
                search.space.candidates[slot as usize];
            if !locked && !tried && gain >= -0.5 * patience.loss {
                search.space.queues.iter_mut().for_each(Queue::clear);
                search.space.queues[search.sides.side(vertex as usize)].push(bucket(gain), slot);
                improved |= search.run(patience);
            }
        }
    }
    let moved = space.candidates.iter().filter(|c| c.moved).map(|c| c.vertex).collect();
    WORKSPACE.set(Some(space));
    Outcome { moved, improved }
}

struct Search<'a, S> {
    graph: &'a Graph,
    sides: &'a mut S,
    slots: &'a [AtomicU32],
    edge_weight: Option<f64>,
    space: &'a mut Workspace,
}

impl<S: Sides> Search<'_, S> {
    #[inline(always)]
    fn find(&self, vertex: usize) -> Option<usize> {
        // A stale slot points at another vertex, so slots need no clearing.
        let slot = self.slots[vertex].load(Relaxed) as usize;
        self.space.candidates.get(slot).is_some_and(|c| c.vertex as usize == vertex).then_some(slot)
    }

    /// Gives a vertex a slot, with a guess at its gain.
    #[inline(always)]
    fn enlist(&mut self, vertex: usize, gain: f64) -> usize {
        let slot = self.space.candidates.len();
        self.slots[vertex].store(slot as u32, Relaxed);
        let vertex = vertex as u32;
        self.space.candidates.push(Candidate {
            gain,
            vertex,
            exact: false,
            locked: false,
            tried: false,
            moved: false,
        });
        slot
    }

    /// Works out a candidate's gain and queues it.
    #[inline(always)]
    fn rate(&mut self, slot: usize, side: usize) {
        let candidate = &mut self.space.candidates[slot];
        let bias = self.sides.bias(candidate.vertex as usize, side);
        let signs = [[-1.0, 1.0, 0.0, 0.0], [1.0, -1.0, 0.0, 0.0]][side % 2];
        let mut gain = bias.unwrap_or(0.0);
        self.graph.for_each_edge(candidate.vertex as usize, |u, weight| {
            gain += signs[self.sides.side(u) % 4] * weight;
        });
        (candidate.gain, candidate.exact, candidate.locked) = (gain, true, bias.is_none());
        self.space.queues[side % 2].push(bucket(gain), slot as u32);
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

    /// Updates the neighbours of a vertex that has left `side`, and queues those that gain at
    /// least `floor`.
    #[inline(always)]
    fn follow(&mut self, vertex: usize, side: usize, floor: f64) {
        let factors = [[2.0, -2.0], [-2.0, 2.0]][side % 2];
        self.graph.for_each_edge(
            vertex,
            #[inline(always)]
            |u, weight| {
                let other = self.sides.side(u);
                if other == OUTSIDE {
                    return;
                }
                let (known, change) = (self.find(u), factors[other % 2] * weight);
                let slot = match known {
                    Some(slot) => slot,
                    None => {
                        let others = (self.graph.row(u).len() - 1) as f64;
                        self.enlist(u, -weight - others * self.edge_weight.unwrap_or(0.0))
                    }
                };
                self.space.changes.push((slot as u32, change));
                if self.edge_weight.is_none() && known.is_none() {
                    return self.rate(slot, other);
                }
                let candidate = &mut self.space.candidates[slot];
                candidate.gain += change;
                if !candidate.locked & (candidate.gain >= floor) {
                    self.space.queues[other % 2].push(bucket(candidate.gain), slot as u32);
                }
            },
        );
    }

    /// Searches from what is queued, and says whether that helped.
    fn run(&mut self, patience: Patience) -> bool {
        let overload = |excess: [f64; 2]| excess[0].max(0.0) + excess[1].max(0.0);
        let mut excess = self.sides.excess();
        let (mut least, mut fullest) = (overload(excess), excess[0].max(excess[1]));
        let (mut total, mut best, mut scale) = (0.0, 0.0, 0.0);
        let (mut kept, mut idle, mut improved) = ((0, 0), 0, false);
        while idle < patience.moves {
            let fuller = usize::from(excess[1] > excess[0]);
            let stays = excess[fuller] > 0.0 || self.top(fuller) >= self.top(1 - fuller);
            let side = if stays { fuller } else { 1 - fuller };
            let Some((_, slot)) = self.top(side).and_then(|_| self.space.queues[side].pop()) else {
                break;
            };
            let Candidate { gain, vertex, exact, .. } = self.space.candidates[slot as usize];
            let (vertex, floor) =
                (vertex as usize, if least > 0.0 { f64::MIN } else { -patience.loss });
            if gain + total - best < floor {
                break;
            }
            if !exact {
                self.rate(slot as usize, side);
                continue;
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
            (candidate.gain, candidate.locked, candidate.tried) = (-gain, true, true);
            self.space.moves.push(slot);
            self.space.changes.push((slot, -2.0 * gain));
            self.follow(vertex, side, floor);
            (excess, total, scale, idle) = (after, total + gain, scale + gain.abs(), idle + 1);

            let (over, full) = (overload(excess), excess[0].max(excess[1]));
            let better = over < least || (over == least && total > best + 1e-9 * scale);
            if better || (over == least && total >= best && full <= fullest) {
                (least, best, fullest) = (over, total, full);
                kept = (self.space.moves.len(), self.space.changes.len());
                if better {
                    (idle, improved) = (0, true);
                }
            }
        }
        self.keep(kept.0, kept.1);
        improved
    }

    /// Undoes all but the first moves and changes.
    fn keep(&mut self, moves: usize, changes: usize) {
        let space = &mut *self.space;
        for (at, slot) in space.moves.drain(..).enumerate().rev() {
            let candidate = &mut space.candidates[slot as usize];
            candidate.locked = false;
            candidate.moved ^= at < moves;
            if at >= moves {
                let vertex = candidate.vertex as usize;
                self.sides.flip(vertex, self.sides.side(vertex));
            }
        }
        for (slot, change) in space.changes.drain(changes..) {
            space.candidates[slot as usize].gain -= change;
        }
        space.changes.clear();
    }
}
