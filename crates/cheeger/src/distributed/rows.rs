//! A rank's rows under global numbers, as a caller or a file gives them.

use std::sync::Arc;

use super::{Communicator, Team};
use crate::comm::Halo;
use crate::graph::{MAX_EDGES, MAX_VERTICES, edge_hash};
use crate::{Error, Graph, Result, parallel};

/// The rows of consecutive vertices in compressed sparse form. Rank 0 holds the first vertices,
/// rank 1 the next, and so on; a rank may hold none.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    /// Where each row starts, and then where the last ends. It may be empty for no rows.
    pub offsets: Vec<u32>,
    /// The global number of each neighbour, from 0. Each edge is listed at both its ends, once.
    pub neighbors: Vec<u64>,
    /// The weight of each entry, or empty if all are 1.
    pub weights: Vec<f64>,
    /// The weights that a partition balances, the same number for each vertex, or empty.
    pub vertex_weights: Vec<f64>,
}

impl Rows {
    /// The number of rows.
    pub fn count(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    pub(super) fn row(&self, vertex: usize) -> std::ops::Range<usize> {
        self.offsets[vertex] as usize..self.offsets[vertex + 1] as usize
    }

    /// Refuses on every rank what is wrong on any, and makes the ranks agree on which weights
    /// there are. Returns the number of weights of a vertex, or 0.
    pub fn validate(&mut self, team: Team<'_>) -> Result<usize> {
        let starts = team.starts(self.count());
        if self.offsets.is_empty() {
            self.offsets.push(0);
        }
        let constraints =
            team.max((self.vertex_weights.len() / self.count().max(1)) as f64) as usize;
        let checked = self.check(starts[team.rank()], starts[team.ranks()], constraints);
        if let Some(message) = team.first_message(checked.clone().err()) {
            return Err(Error::Input(message));
        }
        if team.each(checked.unwrap_or(0)).into_iter().fold(0, u64::wrapping_add) != 0 {
            return Err(Error::Input(
                "the rows are not symmetric; list each edge at both its ends, with one weight"
                    .into(),
            ));
        }
        if team.any(self.weights.iter().any(|&weight| weight != 1.0)) {
            self.weights.resize(self.neighbors.len(), 1.0);
        } else {
            self.weights = Vec::new();
        }
        if !(2.0 * team.sum(self.weights.iter().sum())).is_finite() {
            return Err(crate::graph::Refusal::Overflow.into());
        }
        Ok(constraints)
    }

    /// The sum of a hash of each entry, signed by its side of the diagonal.
    fn check(&self, first: u64, total: u64, constraints: usize) -> Result<u64, String> {
        let (n, entries) = (self.count(), self.neighbors.len());
        if n > MAX_VERTICES / 2 || entries > MAX_EDGES {
            return Err(format!(
                "one rank holds {n} vertices and {entries} entries, past the limits of 2³⁰ and 2³¹; use more ranks"
            ));
        }
        let fits =
            self.offsets[0] == 0 && self.offsets.is_sorted() && self.offsets[n] as usize == entries;
        if !fits
            || ![0, entries].contains(&self.weights.len())
            || self.vertex_weights.len() != n * constraints
        {
            return Err("the offsets, neighbours and weights of a rank do not fit each other; give arrays of matching lengths".into());
        }
        let (mut balance, mut sorted) = (0u64, Vec::new());
        for (v, vertex) in (first..).take(n).enumerate() {
            let mut row = &self.neighbors[self.row(v)];
            for (at, &u) in self.row(v).zip(row) {
                let weight = self.weights.get(at).copied().unwrap_or(1.0);
                if u >= total || u == vertex || !(weight > 0.0 && weight.is_finite()) {
                    return Err(format!(
                        "vertex {vertex} has an edge of weight {weight} to {u}; give positive weights to other vertices below {total}"
                    ));
                }
                balance = balance.wrapping_add(edge_hash(vertex, u, weight));
            }
            if !row.is_sorted() {
                row.clone_into(&mut sorted);
                sorted.sort_unstable();
                row = &sorted;
            }
            let own = &self.vertex_weights[v * constraints..][..constraints];
            if row.windows(2).any(|pair| pair[0] == pair[1])
                || !own.iter().all(|weight| *weight >= 0.0 && weight.is_finite())
            {
                return Err(format!(
                    "vertex {vertex} lists a neighbour twice or has a bad weight; list each once, and give finite weights of 0 or more"
                ));
            }
        }
        Ok(balance)
    }

    /// The rows with local numbers and a halo. One rank alone gets an ordinary graph.
    pub(super) fn into_graph(
        self,
        communicator: &Arc<dyn Communicator>,
        constraints: usize,
    ) -> Result<Graph> {
        let (team, n) = (Team::new(communicator), self.count());
        let starts = team.starts(n);
        let first = starts[team.rank()];
        let (neighbors, ghosts) =
            localize(self.neighbors, first..first + n as u64, starts[team.ranks()]);
        let crossing = team.count(neighbors.iter().filter(|&&u| u as usize >= n).count());
        let tangled = 10 * crossing > team.count(neighbors.len());
        let mut graph = Graph::from_rows(
            self.offsets,
            neighbors,
            team.any(!self.weights.is_empty()).then_some(self.weights),
        );
        if team.ranks() > 1 {
            graph = graph.with_halo(Some(Arc::new(Halo::new(
                Arc::clone(communicator),
                starts,
                ghosts,
                tangled,
            ))));
        }
        if constraints > 0 {
            graph.with_vertex_weights(self.vertex_weights, constraints)
        } else {
            Ok(graph)
        }
    }
}

/// The local number of each neighbour, and the global ones of the ghosts, ascending.
fn localize(neighbors: Vec<u64>, own: std::ops::Range<u64>, total: u64) -> (Vec<u32>, Vec<u64>) {
    let n = (own.end - own.start) as u32;
    // A table of all vertices is no larger than the rows, and far faster than hashing.
    if total <= neighbors.len() as u64 {
        let mut places = vec![0; total as usize];
        neighbors.iter().for_each(|&u| places[u as usize] = 1);
        let ghosts: Vec<u64> =
            (0..own.start).chain(own.end..total).filter(|&u| places[u as usize] == 1).collect();
        own.chain(ghosts.iter().copied())
            .zip(0..)
            .for_each(|(u, place)| places[u as usize] = place);
        return (neighbors.iter().map(|&u| places[u as usize]).collect(), ghosts);
    }
    let outside = neighbors.iter().copied().filter(|u| !own.contains(u));
    let mut ghosts = Vec::from_iter(outside.collect::<foldhash::HashSet<u64>>());
    parallel::sort(&mut ghosts);
    let places: foldhash::HashMap<u64, u32> = ghosts.iter().copied().zip(n..).collect();
    let place = |u: &u64| if own.contains(u) { (u - own.start) as u32 } else { places[u] };
    (neighbors.iter().map(place).collect(), ghosts)
}
