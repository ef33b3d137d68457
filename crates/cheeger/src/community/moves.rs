//! Single vertices move to the community that suits them best.
//!
//! The vertices of a batch choose at once, from the same labels, and their moves are then made in
//! order if they still gain. Batches depend on the graph alone, so threads do not change the result.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crate::graph::Ties;
use crate::parallel::{self, Share};
use crate::{Graph, NONE, random};

/// The entries of the graph in one unit of parallel work, and the fewest units in a batch.
const LOT_ENTRIES: usize = 4096;
const LOTS: usize = 8;
/// A batch holds at most one in this many of the vertices that lie together in memory, so that
/// few neighbours choose without seeing each other's move.
const CLASSES: usize = 8;
/// A gain under this share of the value is rounding.
const ROUNDING: f64 = 1e-12;

/// What a vertex is worth in each community, given the weight of its edges into it.
pub trait Quality: Sync {
    /// Whether no community may empty or open. Otherwise a vertex is worth 0 on its own.
    const KEEPS_COUNT: bool;

    fn is_pinned(&self, vertex: usize) -> bool;

    /// The value of a vertex in the community that it is in.
    fn staying(&self, vertex: usize, community: usize, tie: f64) -> f64;

    /// Its value in another, or −∞ if it may not go there.
    fn joining(&self, vertex: usize, community: usize, tie: f64) -> f64;

    fn apply(&mut self, vertex: usize, from: usize, to: usize);
}

/// Edges of either sign. Vertices move only along those that attract.
#[derive(Clone, Copy)]
pub struct Edges<'a> {
    pub attraction: &'a Graph,
    pub repulsion: Option<&'a Graph>,
}

impl<'a> From<&'a Graph> for Edges<'a> {
    fn from(attraction: &'a Graph) -> Self {
        Self { attraction, repulsion: None }
    }
}

/// The vertices in a batch and in a lot, or `None` on a graph that is too small to share.
fn batch_sizes(graph: &Graph) -> Option<(usize, usize)> {
    let (n, entries) = (graph.vertex_count(), graph.csr().1.len());
    let lot = (LOT_ENTRIES * n / entries.max(n).max(1)).max(1);
    let batch = (LOTS * lot).max(n / 256).min(n / (2 * CLASSES));
    (batch >= 2 * lot).then_some((batch, lot))
}

/// The vertices in a random order that keeps memory access local.
pub fn visiting_order(graph: &Graph, seed: u64) -> Vec<u32> {
    let n = graph.vertex_count();
    let mut order: Vec<u32> = (0..n as u32).collect();
    let Some((batch, _)) = batch_sizes(graph) else {
        random::stream(seed, 0).shuffle(&mut order);
        return order;
    };
    parallel::fill_chunks(&mut order, CLASSES * batch, &|first, window| {
        let mut classes: [Vec<u32>; CLASSES] = Default::default();
        let mut rng = random::stream(seed, first as u64);
        window.iter().for_each(|&v| classes[rng.usize(..CLASSES)].push(v));
        window.copy_from_slice(&classes.concat());
    });
    order
}

/// A move as it was chosen. `to` is [`NONE`] for a new community.
struct Choice {
    vertex: u32,
    to: u32,
    tie_from: f64,
    tie_to: f64,
}

struct Mover<'a, Q> {
    edges: Edges<'a>,
    labels: &'a mut [u32],
    quality: &'a mut Q,
    members: Vec<u32>,
    empty: Vec<u32>,
    /// For each vertex, the last batch in which a neighbour chose another community than its own.
    disturbed: Vec<AtomicU32>,
}

/// Moves the `active` vertices, and then for up to `rounds` rounds those next to a move, both in
/// the given `order`. Labels are below `count`, and cover any ghosts. Returns the number of moves.
pub fn local_moves<Q: Quality>(
    edges: Edges<'_>,
    (labels, count): (&mut [u32], usize),
    quality: &mut Q,
    (order, active): (&[u32], Option<&[bool]>),
    rounds: usize,
) -> usize {
    let n = edges.attraction.vertex_count();
    let mut members = vec![0; count];
    labels[..n].iter().for_each(|&label| members[label as usize] += 1);
    let empty =
        (0..count as u32).filter(|&c| !Q::KEEPS_COUNT && members[c as usize] == 0).collect();
    let disturbed = labels.iter().map(|_| AtomicU32::new(0)).collect();
    let mut mover = Mover { edges, labels, quality, members, empty, disturbed };
    let new_ties =
        || [Ties::new(count), Ties::new(if edges.repulsion.is_some() { count } else { 0 })];
    let pool = Mutex::new(Vec::new());
    let spare = || pool.lock().unwrap_or_else(PoisonError::into_inner);

    let mut visited = vec![0; n];
    let mut queue: Vec<u32> =
        order.iter().copied().filter(|&v| active.is_none_or(|active| active[v as usize])).collect();
    let (sizes, mut clock, mut moves) = (batch_sizes(edges.attraction), 0, 0);
    for _ in 0..rounds {
        let before = moves;
        if let Some((batch, lot)) = sizes.filter(|&(_, lot)| queue.len() >= 4 * CLASSES * lot) {
            for batch in queue.chunks(batch.min(queue.len() / (2 * CLASSES))) {
                clock += 1;
                batch.iter().for_each(|&v| visited[v as usize] = clock);
                let choices: Vec<Vec<Choice>> = batch.chunks(lot).par_map(|vertices| {
                    let mut ties = spare().pop().unwrap_or_else(new_ties);
                    edges.attraction.preload(vertices);
                    let choose = |&v: &u32| mover.choose(v as usize, &mut ties, clock);
                    let choices = vertices.iter().filter_map(choose).collect();
                    spare().push(ties);
                    choices
                });
                moves +=
                    choices.iter().flatten().filter(|choice| mover.make(choice, clock)).count();
            }
        } else {
            let mut ties = spare().pop().unwrap_or_else(new_ties);
            for &v in &queue {
                clock += 1;
                visited[v as usize] = clock;
                let choice = mover.choose(v as usize, &mut ties, clock);
                moves += usize::from(choice.is_some_and(|choice| mover.make(&choice, clock)));
            }
            spare().push(ties);
        }
        if moves == before {
            break;
        }
        let is_due = |v: usize| mover.disturbed[v].load(Relaxed) >= visited[v].max(1);
        queue.clear();
        queue.extend(order.iter().filter(|&&v| is_due(v as usize)));
    }
    moves
}

impl<Q: Quality> Mover<'_, Q> {
    #[inline(always)]
    fn choose(&self, v: usize, [ties, against]: &mut [Ties; 2], clock: u32) -> Option<Choice> {
        let (Edges { attraction, repulsion }, from) = (self.edges, self.labels[v]);
        let is_alone = self.members[from as usize] == 1;
        if self.quality.is_pinned(v) || (Q::KEEPS_COUNT && is_alone) {
            return None;
        }
        ties.gather(attraction, self.labels, v);
        if let Some(graph) = repulsion {
            against.gather(graph, self.labels, v);
        }
        let net =
            |c: u32| if repulsion.is_some() { ties.to(c) - against.to(c) } else { ties.to(c) };
        let staying = self.quality.staying(v, from as usize, net(from));
        let (mut most, mut to) = (staying + ROUNDING * staying.abs(), from);
        if !Q::KEEPS_COUNT && !is_alone && most < 0.0 {
            (most, to) = (0.0, NONE);
        }
        for &community in ties.parts() {
            let value = self.quality.joining(v, community as usize, net(community));
            if value > most && community != from {
                (most, to) = (value, community);
            }
        }
        if to == from {
            return None;
        }
        for &u in attraction.neighbors(v) {
            if self.labels[u as usize] != to {
                self.disturbed[u as usize].store(clock, Relaxed);
            }
        }
        let tie_to = if to == NONE { 0.0 } else { net(to) };
        Some(Choice { vertex: v as u32, to, tie_from: net(from), tie_to })
    }

    /// Makes a move unless those before it have spoilt it, in which case it is chosen again.
    #[inline(always)]
    fn make(&mut self, choice: &Choice, clock: u32) -> bool {
        let v = choice.vertex as usize;
        let from = self.labels[v] as usize;
        let staying = self.quality.staying(v, from, choice.tie_from);
        let is_alone = self.members[from] == 1;
        let to = match choice.to as usize {
            _ if Q::KEEPS_COUNT && is_alone => None,
            _ if choice.to == NONE => self.empty.pop_if(|_| staying < 0.0 && !is_alone),
            to if !Q::KEEPS_COUNT && self.members[to] == 0 => None,
            to => (self.quality.joining(v, to, choice.tie_to) > staying).then_some(choice.to),
        };
        let Some(to) = to else {
            self.disturbed[v].store(clock, Relaxed);
            return false;
        };
        self.quality.apply(v, from, to as usize);
        self.labels[v] = to;
        self.members[from] -= 1;
        self.members[to as usize] += 1;
        if is_alone {
            self.empty.push(from as u32);
        }
        true
    }
}
