//! Building a graph from a list of edges or from compressed rows.

use super::{Graph, Listing, MAX_VERTICES, Refusal, Rules, Tally};
use crate::parallel::{self, CHUNK, Share};
use crate::{Result, random};

/// A run of edges or matrix entries, as a source lists them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entries {
    /// The two ends of each entry, counted from 0.
    pub pairs: Vec<[u32; 2]>,
    /// The weight of each entry; empty while every weight is 1.
    weights: Vec<f64>,
}

impl Entries {
    /// Entries of weight 1.
    pub fn unweighted(pairs: Vec<[u32; 2]>) -> Self {
        Self { pairs, weights: Vec::new() }
    }

    /// Adds an entry.
    #[inline]
    pub fn push(&mut self, u: u32, v: u32, weight: f64) {
        if weight != 1.0 || !self.weights.is_empty() {
            if self.weights.is_empty() {
                self.weights.reserve(self.pairs.capacity());
                self.weights.resize(self.pairs.len(), 1.0);
            }
            self.weights.push(weight);
        }
        self.pairs.push([u, v]);
    }

    /// The weight of an entry.
    #[inline(always)]
    pub fn weight(&self, index: usize) -> f64 {
        self.weights.get(index).copied().unwrap_or(1.0)
    }

    /// Every entry as `(u, v, weight)`.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32, f64)> + '_ {
        self.pairs.iter().enumerate().map(|(at, &[u, v])| (u, v, self.weight(at)))
    }

    /// Gives back the spare capacity.
    pub fn shrink_to_fit(&mut self) {
        self.pairs.shrink_to_fit();
        self.weights.shrink_to_fit();
    }

    pub(super) fn has_weights(&self) -> bool {
        !self.weights.is_empty()
    }
}

impl FromIterator<(u32, u32, f64)> for Entries {
    fn from_iter<I: IntoIterator<Item = (u32, u32, f64)>>(edges: I) -> Self {
        let mut entries = Self::default();
        edges.into_iter().for_each(|(u, v, weight)| entries.push(u, v, weight));
        entries
    }
}

impl Graph {
    /// The graph on `n` vertices with these edges, each of weight 1. A pair is one edge however
    /// often it is listed, and loops are dropped.
    pub fn from_edges(n: usize, edges: impl IntoIterator<Item = (u32, u32)>) -> Result<Self> {
        let entries = Entries::unweighted(edges.into_iter().map(|(u, v)| [u, v]).collect());
        Ok(Rules::default().read(n, &[entries], Listing::Edges, false)?.0)
    }

    /// The graph on `n` vertices with these weighted edges. Repeats of a pair add up whichever
    /// way they are listed, and loops and zero weights are dropped. [`Rules::read`] takes lists
    /// that give each edge both ways.
    pub fn from_weighted_edges(
        n: usize,
        edges: impl IntoIterator<Item = (u32, u32, f64)>,
    ) -> Result<Self> {
        Ok(Rules::default().read(n, &[edges.into_iter().collect()], Listing::Summed, true)?.0)
    }

    /// The graph of a symmetric adjacency or Laplacian matrix in compressed sparse rows. Rows
    /// may be unsorted and hold repeats; those of a clean matrix are kept without a copy.
    pub fn from_csr(
        offsets: Vec<u32>,
        neighbors: Vec<u32>,
        weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        Ok(Rules::default().read_csr(offsets, neighbors, weights, Listing::Matrix)?.0)
    }

    /// Drops weights that are all 1, and refuses those whose total overflows.
    pub(super) fn finished(
        offsets: Vec<u32>,
        neighbors: Vec<u32>,
        weights: Option<Vec<f64>>,
    ) -> Result<Self, Refusal> {
        let weights = weights.filter(|w| w.iter().any(|&w| w != 1.0));
        // The largest eigenvalue can be twice a degree, and must be finite too.
        if weights.as_ref().is_some_and(|w| !(2.0 * parallel::sum(w.len(), |i| w[i])).is_finite()) {
            return Err(Refusal::Overflow);
        }
        Ok(Self::from_rows(offsets, neighbors, weights))
    }
}

impl Rules {
    /// [`read`](Self::read) for compressed sparse rows.
    pub fn read_csr(
        &self,
        offsets: Vec<u32>,
        mut neighbors: Vec<u32>,
        mut weights: Option<Vec<f64>>,
        listing: Listing,
    ) -> Result<(Graph, Tally), Refusal> {
        let n = offsets.len().saturating_sub(1);
        if n > MAX_VERTICES {
            return Err(Refusal::TooLarge);
        }
        if offsets.first() != Some(&0)
            || !offsets.is_sorted()
            || offsets[n] as usize != neighbors.len()
            || weights.as_ref().is_some_and(|weights| weights.len() != neighbors.len())
        {
            return Err(Refusal::Offsets);
        }
        let adds_directions = listing == Listing::Summed || self.symmetrize.is_some();
        let has_arcs = self.links.is_some_and(|relation| relation != super::Relation::Undirected);
        if sort_and_check(&offsets, &mut neighbors, weights.as_deref_mut())
            && !adds_directions
            && !has_arcs
        {
            let weights = weights.filter(|_| !self.unweighted);
            return Ok((Graph::finished(offsets, neighbors, weights)?, Tally::default()));
        }
        let entry = |u: usize, at: usize| {
            (u as u32, neighbors[at], weights.as_ref().map_or(1.0, |weights| weights[at]))
        };
        let row = |u: usize| (offsets[u]..offsets[u + 1]).map(move |at| entry(u, at as usize));
        let runs: Vec<Entries> =
            parallel::spans(n, 8 * CHUNK).par_map(|rows| rows.flat_map(row).collect());
        let weighted = weights.is_some();
        drop((offsets, neighbors, weights));
        self.read(n, &runs, listing, weighted)
    }
}

/// Sorts one row by its keys, keeping the order of equal ones.
#[inline]
pub(super) fn sort_row(keys: &mut [u32], weights: &mut [f64], scratch: &mut Vec<(u32, f64)>) {
    if keys.is_sorted() {
        return;
    }
    if weights.is_empty() {
        return keys.sort_unstable();
    }
    scratch.clear();
    scratch.extend(keys.iter().copied().zip(weights.iter().copied()));
    scratch.sort_by_key(|entry| entry.0);
    for (at, &entry) in scratch.iter().enumerate() {
        (keys[at], weights[at]) = entry;
    }
}

/// A hash of an entry that the mirrored entry cancels. Their sum tests symmetry in one streaming
/// pass, wrongly with a chance of 2⁻⁶⁴.
#[inline]
pub fn edge_hash(u: u64, v: u64, weight: f64) -> u64 {
    let (low, high) = (u.min(v), u.max(v));
    // The low halves of the ends share a word. Most entries have nothing more to hash.
    let rest = match (weight == 1.0, high >> 32) {
        (true, 0) => 0,
        _ => random::hash(weight.to_bits(), low >> 32 | high >> 32 << 32),
    };
    let edge = random::hash(rest, low << 32 | high & 0xffff_ffff);
    if u < v { edge } else { edge.wrapping_neg() }
}

/// Sorts the rows, and tells whether they already are those of a graph.
fn sort_and_check(offsets: &[u32], neighbors: &mut [u32], weights: Option<&mut [f64]>) -> bool {
    let n = offsets.len() - 1;
    let chunk = super::row_chunk(n, neighbors.len());
    let weighted = usize::from(weights.is_some());
    let lengths =
        || (0..n).step_by(chunk).map(|u| (offsets[n.min(u + chunk)] - offsets[u]) as usize);
    let weights = parallel::split(weights.unwrap_or_default(), lengths().map(|l| l * weighted));
    let pieces = parallel::spans(n, chunk).zip(parallel::split(neighbors, lengths())).zip(weights);
    let checked = pieces.par_map(|((rows, neighbors), weights)| {
        let (mut clean, mut balance, mut scratch) = (true, 0u64, Vec::new());
        let base = offsets[rows.start];
        for u in rows {
            let (start, end) = ((offsets[u] - base) as usize, (offsets[u + 1] - base) as usize);
            let row = &mut neighbors[start..end];
            let weights = &mut weights[start * weighted..end * weighted];
            sort_row(row, weights, &mut scratch);
            clean &= weights.iter().all(|&w| w > 0.0 && w.is_finite());
            let (u, mut previous) = (u as u32, crate::NONE);
            let mut check = |v: u32, weight: f64| {
                clean &= (v != u) & (v != previous) & ((v as usize) < n);
                previous = v;
                balance = balance.wrapping_add(edge_hash(u.into(), v.into(), weight));
            };
            match weighted {
                0 => row.iter().for_each(|&v| check(v, 1.0)),
                _ => row.iter().zip(&*weights).for_each(|(&v, &weight)| check(v, weight)),
            }
        }
        (clean, balance)
    });
    checked.iter().all(|piece| piece.0)
        && checked.iter().fold(0, |sum, piece| piece.1.wrapping_add(sum)) == 0
}
