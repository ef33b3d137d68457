//! What can be settled before dissecting: dense rows go last, vertices with equal rows stay
//! together, and those with at most three neighbours go first.
//!
//! No smallest separator needs a vertex of degree three or less, since one side holds at most one
//! of its neighbours, which can take its place.
//!
//! Reference: Ost, Schulz and Strash, *Engineering data reduction for nested dissection* (2021).

use std::borrow::Cow;

use super::tuning::GREEDY;
use crate::graph::Groups;
use crate::graph::profile::usual_gap;
use crate::{Graph, NONE, Result, random};

/// A graph, split into the core that is left to order and the rest.
pub struct Reduced<'a> {
    /// The pattern that remains once `first` is eliminated. A vertex weighs its unknowns.
    pub core: Cow<'a, Graph>,
    /// The vertex of the whole graph that each of the core's stands for.
    ids: Vec<u32>,
    /// The vertices that are eliminated before the core, in order.
    first: Vec<u32>,
    /// The dense rows.
    pub last: Vec<u32>,
    /// The vertices that each stands for, if any stands for several.
    twins: Option<Groups>,
}

impl<'a> Reduced<'a> {
    /// `unknowns` weighs the vertices, or is empty.
    pub fn new(graph: &'a Graph, unknowns: &[f64]) -> Result<Self> {
        let n = graph.vertex_count();
        let dense = (10.0 * (n as f64).sqrt()).max(8.0 * graph.edge_count() as f64 / n as f64);
        let is_dense = |v: u32| graph.neighbors(v as usize).len() as f64 > dense;
        let last: Vec<u32> = (0..n as u32).filter(|&v| is_dense(v)).collect();
        let twins = twins(graph).map(|leaders| Groups::new(&leaders, n));
        let is_scattered = usual_gap(graph) > (n / 8).max(5000);
        let mut ids = if is_scattered { gathered(graph, &last) } else { (0..n as u32).collect() };
        let leads = |v: u32| twins.as_ref().is_none_or(|all| !all.members(v as usize).is_empty());
        ids.retain(|&v| !is_dense(v) && leads(v));

        let is_plain = graph.csr().2.is_none() && graph.vertex_weights().is_none();
        let mut core = Cow::Borrowed(graph);
        if ids.len() < n || is_scattered || !is_plain || !unknowns.is_empty() {
            let mut pattern = eliminated(graph, &ids, &[]);
            if twins.is_some() || !unknowns.is_empty() {
                let own = |v: &u32| unknowns.get(*v as usize).map_or(1.0, |own| own.max(1e-3));
                let weight = |v: &u32| match &twins {
                    Some(twins) => twins.members(*v as usize).iter().map(own).sum(),
                    None => own(v),
                };
                pattern = pattern.with_vertex_weights(ids.iter().map(weight).collect(), 1)?;
            }
            core = Cow::Owned(pattern);
        }
        let mut reduced = Self { core, ids, first: Vec::new(), last, twins };
        while reduced.eliminate_round()? {}
        Ok(reduced)
    }

    /// Peels the trees off the core, and eliminates an independent set of low degree. Says
    /// whether there was enough of either.
    fn eliminate_round(&mut self) -> Result<bool> {
        let (graph, n) = (&*self.core, self.core.vertex_count());
        let mut degrees: Vec<u32> = graph.csr().0.windows(2).map(|row| row[1] - row[0]).collect();
        let mut gone: Vec<u32> = (0..n as u32).filter(|&v| degrees[v as usize] < 2).collect();
        let mut peeled = 0;
        while let Some(&v) = gone.get(peeled) {
            peeled += 1;
            for &u in graph.neighbors(v as usize) {
                degrees[u as usize] -= 1;
                gone.extend((degrees[u as usize] == 1).then_some(u));
            }
        }
        let mut is_gone = vec![false; n];
        gone.iter().for_each(|&v| is_gone[v as usize] = true);
        let mut is_blocked = is_gone.clone();
        let weight = |v: usize| graph.vertex_weights().map_or(1.0, |weights| weights[v]);
        for degree in [2, 3] {
            // Shortening chains may lower other degrees, so it comes first.
            if degree == 3 && gone.len() * GREEDY.worthwhile > 2 * n {
                break;
            }
            for v in (0..n).filter(|&v| degrees[v] == degree) {
                let around = || graph.neighbors(v).iter().map(|&u| u as usize);
                if !is_blocked[v] && around().all(|u| is_gone[u] || weight(u) <= weight(v)) {
                    around().for_each(|u| is_blocked[u] = true);
                    is_gone[v] = true;
                    gone.push(v as u32);
                }
            }
        }
        if gone.len() * GREEDY.worthwhile <= n {
            return Ok(false);
        }
        let kept: Vec<u32> = (0..n as u32).filter(|&v| !is_gone[v as usize]).collect();
        let mut core = eliminated(graph, &kept, &gone[peeled..]);
        if graph.vertex_weights().is_some() {
            core = core.with_vertex_weights(kept.iter().map(|&v| weight(v as _)).collect(), 1)?;
        }
        self.first.extend(gone.iter().map(|&v| self.ids[v as usize]));
        self.ids = kept.iter().map(|&v| self.ids[v as usize]).collect();
        self.core = Cow::Owned(core);
        Ok(true)
    }

    fn members<'s>(&'s self, vertex: &'s u32) -> &'s [u32] {
        let alone = std::slice::from_ref(vertex);
        self.twins.as_ref().map_or(alone, |twins| twins.members(*vertex as usize))
    }

    /// How many vertices of the whole graph these of the core stand for.
    pub fn count(&self, vertices: &[u32]) -> usize {
        vertices.iter().map(|&v| self.members(&self.ids[v as usize]).len()).sum()
    }

    /// The order of the whole graph, given that of the core.
    pub fn expand(&self, order: &[u32]) -> Vec<u32> {
        let leaders = self.first.iter().chain(order.iter().map(|&v| &self.ids[v as usize]));
        leaders.flat_map(|v| self.members(v)).chain(&self.last).copied().collect()
    }
}

/// The pattern among `kept` once `pivots`, no two of which are neighbours, are eliminated.
/// Other vertices are left out.
fn eliminated(graph: &Graph, kept: &[u32], pivots: &[u32]) -> Graph {
    const PIVOT: u32 = NONE - 1;
    let mut places = vec![NONE; graph.vertex_count()];
    kept.iter().zip(0..).for_each(|(&v, place)| places[v as usize] = place);
    pivots.iter().for_each(|&v| places[v as usize] = PIVOT);
    let mut offsets = Vec::with_capacity(kept.len() + 1);
    let mut neighbors = Vec::with_capacity(graph.csr().1.len());
    let mut seen_by = vec![NONE; if pivots.is_empty() { 0 } else { kept.len() }];
    offsets.push(0);
    for (&v, own) in kept.iter().zip(0..) {
        let row = graph.neighbors(v as usize);
        if pivots.is_empty() {
            neighbors.extend(row.iter().map(|&u| places[u as usize]).filter(|&u| u != NONE));
        } else {
            seen_by[own as usize] = own;
            for u in row {
                let is_pivot = places[*u as usize] == PIVOT;
                let ends =
                    if is_pivot { graph.neighbors(*u as usize) } else { std::slice::from_ref(u) };
                for place in ends.iter().map(|&end| places[end as usize]) {
                    if place < PIVOT && std::mem::replace(&mut seen_by[place as usize], own) != own
                    {
                        neighbors.push(place);
                    }
                }
            }
        }
        offsets.push(neighbors.len() as u32);
    }
    neighbors.shrink_to_fit();
    Graph::from_rows(offsets, neighbors, None)
}

/// All vertices but `skipped`, breadth first, which brings neighbours together in memory.
fn gathered(graph: &Graph, skipped: &[u32]) -> Vec<u32> {
    let n = graph.vertex_count();
    let (mut seen, mut order) = (vec![false; n], vec![0; n + 1]);
    skipped.iter().for_each(|&v| seen[v as usize] = true);
    let (mut next, mut count, mut loaded) = (0, 0, 0);
    for root in 0..n {
        order[count] = root as u32;
        count += usize::from(!std::mem::replace(&mut seen[root], true));
        while next < count {
            if next == loaded {
                loaded = count.min(next + 256);
                graph.preload(&order[next..loaded]);
            }
            for &u in graph.neighbors(order[next] as usize) {
                order[count] = u;
                count += usize::from(!std::mem::replace(&mut seen[u as usize], true));
            }
            next += 1;
        }
    }
    order.truncate(count);
    order
}

/// For each vertex, the first with the same row of the matrix, as the unknowns of one node have.
/// `None` if a sample shows few. Rows are compared by a hash of 64 bits.
fn twins(graph: &Graph) -> Option<Vec<u32>> {
    const SAMPLES: usize = 100;
    let n = graph.vertex_count();
    let key = |v: usize| {
        let hashes = graph.neighbors(v).iter().map(|&u| random::hash(0, u.into()));
        hashes.fold(random::hash(0, v as u64), u64::wrapping_add)
    };
    let alike = |v: usize| {
        let row = graph.neighbors(v);
        row.iter().filter(move |&&u| graph.neighbors(u as usize).len() == row.len())
    };
    let has_twin = |&v: &usize| {
        let own = key(v);
        alike(v).any(|&u| key(u as usize) == own)
    };
    let sample = (0..SAMPLES.min(n) as u64).map(|i| random::hash(1, i) as usize % n);
    if 10 * sample.filter(has_twin).count() <= SAMPLES.min(n) {
        return None;
    }
    let keys = graph.tabulate(key);
    Some(graph.tabulate(|v| {
        alike(v).filter(|&&u| keys[u as usize] == keys[v]).fold(v as u32, |first, &u| first.min(u))
    }))
}
