//! The community round a few vertices, found without looking at the rest of the graph.
//!
//! Personalised PageRank spreads from the seeds (Andersen, Chung and Lang, 2006), ever further,
//! until its sweep has passed a bottleneck. Minimum cuts then improve that set (Orecchia and Zhu,
//! 2014; Veldt, Klymko and Gleich, 2019).

use std::collections::VecDeque;

use foldhash::HashMap;
use serde::Serialize;

use crate::error::ensure;
use crate::graph::flow::{Network, Side};
use crate::{Graph, Monitor, Result, Tuning};

crate::tuning::tuning! {
    SPREAD: Spread {
        /// The chance that a step of the walk returns to the seeds, in the first and in the last
        /// spread. A large community of a mesh takes long walks to fill.
        first_restart: f64 = 0.05,
        last_restart: f64 = 0.001,
        /// Each spread reaches this many times the volume of the last.
        growth: f64 = 4.0,
        /// The best set stands once the sweep has reached this many times its volume, and this many
        /// vertices. Real networks have many small, tight groups within their communities.
        lookout: f64 = 16.0,
        least_swept: usize = 1000,
        /// A set whose cut is this many times lighter than any across its middle is whole. A larger
        /// one that a cut under this many times its own crosses, or ends, is only a string of such
        /// sets.
        neck: f64 = 2.0,
        /// The flow may add vertices that the sweep puts within this many times the set's volume.
        reach: f64 = 3.0,
        /// The most rounds of the flow.
        rounds: usize = 10,
        /// What a vertex that the flow adds costs, for each unit of its degree.
        penalty: f64 = 0.2,
        /// The steps towards the Dirichlet eigenvector.
        steps: usize = 50,
    }
}

/// A set of low conductance that holds the seeds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Community {
    /// Its vertices, ascending.
    #[serde(skip)]
    pub members: Vec<u32>,
    /// The weight of the edges that leave it.
    pub cut: f64,
    /// The sum of its degrees.
    pub volume: f64,
    /// The cut over the volume.
    pub conductance: f64,
    /// The same before the flow.
    pub sweep_conductance: f64,
    /// No subset has a conductance under this: a proven lower bound on the set's Dirichlet
    /// eigenvalue, by the local Cheeger inequality.
    pub lower: f64,
    /// Some subset has a conductance of at most this: `√(2 λ)`, from above.
    pub upper: f64,
    /// The vertices that the search looked at.
    pub explored: usize,
    /// The chance of a restart in the last PageRank.
    pub restart: f64,
    /// The settings of the search.
    pub tuning: Tuning,
}

/// The part of a graph that has been looked at, numbered in order of discovery.
struct Patch<'a> {
    graph: &'a Graph,
    vertices: Vec<u32>,
    places: HashMap<u32, u32>,
    degrees: Vec<f64>,
    /// The edges of each vertex that has been opened.
    rows: Vec<Option<Vec<(u32, f64)>>>,
}

impl Patch<'_> {
    fn place(&mut self, vertex: u32) -> u32 {
        *self.places.entry(vertex).or_insert_with(|| {
            self.vertices.push(vertex);
            self.degrees.push(self.graph.degree(vertex as usize));
            self.rows.push(None);
            self.vertices.len() as u32 - 1
        })
    }

    fn open(&mut self, at: usize) {
        if self.rows[at].is_none() {
            let edges = self.graph.edges_of(self.vertices[at] as usize);
            self.rows[at] = Some(edges.map(|(u, weight)| (self.place(u as u32), weight)).collect());
        }
    }

    fn row(&self, at: usize) -> &[(u32, f64)] {
        self.rows[at].as_deref().unwrap_or_default()
    }

    /// The cut and the volume of a set of open vertices.
    fn measure(&self, set: &[u32]) -> (f64, f64) {
        let inside = self.flags(set);
        let leaving =
            set.iter().flat_map(|&v| self.row(v as usize)).filter(|edge| !inside[edge.0 as usize]);
        (
            leaving.fold(0.0, |cut, edge| cut + edge.1),
            set.iter().map(|&v| self.degrees[v as usize]).sum(),
        )
    }

    fn flags(&self, set: &[u32]) -> Vec<bool> {
        let mut flags = vec![false; self.vertices.len()];
        set.iter().for_each(|&v| flags[v as usize] = true);
        flags
    }

    /// The first `seeds` vertices, and then the others by their PageRank over their degree. No
    /// vertex keeps a residue of more than `threshold` times its degree.
    fn ranking(
        &mut self,
        seeds: usize,
        restart: f64,
        threshold: f64,
        monitor: &Monitor,
    ) -> Result<Vec<u32>> {
        let volume: f64 = self.degrees[..seeds].iter().sum();
        let mut residues: Vec<f64> =
            self.degrees[..seeds].iter().map(|degree| degree / volume).collect();
        let (mut ranks, mut queue) = (Vec::new(), VecDeque::from_iter(0..seeds));
        while let Some(v) = queue.pop_front() {
            monitor.check()?;
            self.open(v);
            residues.resize(self.vertices.len(), 0.0);
            ranks.resize(self.vertices.len(), 0.0);
            let residue = std::mem::take(&mut residues[v]);
            ranks[v] += restart * residue;
            let rate = (1.0 - restart) * residue / self.degrees[v];
            for &(u, weight) in self.row(v) {
                let (u, limit) = (u as usize, threshold * self.degrees[u as usize]);
                let was_due = residues[u] > limit;
                residues[u] += rate * weight;
                queue.extend((!was_due && residues[u] > limit).then_some(u));
            }
        }
        let score = |v: u32| {
            (ranks[v as usize] + restart * residues[v as usize]) / self.degrees[v as usize]
        };
        let mut order: Vec<u32> = (0..ranks.len() as u32)
            .filter(|&v| (v as usize) < seeds || ranks[v as usize] > 0.0)
            .collect();
        order[seeds..].sort_by(|&a, &b| score(b).total_cmp(&score(a)));
        Ok(order)
    }

    /// The cut and the volume of each start of `order`, up to a volume of `most`.
    fn sweep(&self, order: &[u32], seeds: usize, most: f64) -> Vec<(f64, f64)> {
        let (mut inside, mut cut, mut volume) = (vec![false; self.vertices.len()], 0.0, 0.0);
        let mut profile = Vec::new();
        for v in order.iter().map(|&v| v as usize) {
            inside[v] = true;
            cut += self
                .row(v)
                .iter()
                .map(|&(u, w)| if inside[u as usize] { -w } else { w })
                .sum::<f64>();
            volume += self.degrees[v];
            if volume > most && profile.len() >= seeds {
                break;
            }
            profile.push((if cut > 1e-12 * volume { cut } else { 0.0 }, volume));
        }
        profile
    }

    /// Lowers `cut / (volume within the set − volume added)` over the subsets of `region` that hold
    /// the seeds. That is the conductance or more, and keeps the answer near the set.
    fn improved(&self, set: &[u32], region: &[u32], seeds: usize, most: f64) -> Vec<u32> {
        let (own, mut places) = (self.flags(set), vec![crate::NONE; self.vertices.len()]);
        region.iter().zip(0..).for_each(|(&v, at)| places[v as usize] = at);
        let edges = region
            .iter()
            .zip(0..)
            .flat_map(|(&v, at)| self.row(v as usize).iter().map(move |&(u, w)| (at, u, w)));
        let (inner, outer): (Vec<_>, Vec<_>) = edges
            .map(|(at, u, w)| (at, places[u as usize], w))
            .partition(|edge| edge.1 != crate::NONE);
        let inner: Vec<_> = inner.into_iter().filter(|edge| edge.0 < edge.1).collect();
        let rate = |found: &[u32]| {
            let (cut, volume) = self.measure(found);
            let overlap: f64 = found
                .iter()
                .map(|&v| {
                    self.degrees[v as usize] * if own[v as usize] { 1.0 } else { -SPREAD.penalty }
                })
                .sum();
            if overlap > 0.0 && (volume <= most || found.len() <= set.len()) {
                cut / overlap
            } else {
                f64::INFINITY
            }
        };
        let (mut best, mut least) = (set.to_vec(), rate(set));
        for _ in 0..SPREAD.rounds {
            let mut network = Network::new(region.len(), &inner);
            outer.iter().for_each(|&(at, _, weight)| network.tie(at as usize, 0.0, weight));
            for (at, &v) in region.iter().enumerate() {
                let worth = least * self.degrees[v as usize];
                match (own[v as usize], (v as usize) < seeds) {
                    (_, true) => network.tie(at, f64::INFINITY, 0.0),
                    (true, _) => network.tie(at, worth, 0.0),
                    (false, _) => network.tie(at, 0.0, SPREAD.penalty * worth),
                }
            }
            network.solve();
            let found: Vec<u32> = (0..region.len())
                .filter(|&at| network.side(at) == Side::Source)
                .map(|at| region[at])
                .collect();
            let ratio = rate(&found);
            if ratio >= (1.0 - 1e-9) * least {
                break;
            }
            (best, least) = (found, ratio);
        }
        best
    }

    /// Bounds on the Dirichlet eigenvalue of a set: for any positive `f` it lies between the least
    /// of `Δf / f` and the Rayleigh quotient. `f` comes from steps of the lazy walk.
    fn dirichlet_bounds(&self, set: &[u32]) -> (f64, f64) {
        let mut f: Vec<f64> = self.flags(set).into_iter().map(f64::from).collect();
        let mean = |f: &[f64], v: usize| {
            self.row(v).iter().map(|&(u, w)| w * f[u as usize]).sum::<f64>() / self.degrees[v]
        };
        let members = || set.iter().map(|&v| v as usize).filter(|&v| self.degrees[v] > 0.0);
        let (mut lower, mut upper) = (0.0f64, 1.0f64);
        for _ in 0..SPREAD.steps {
            let means: Vec<f64> = members().map(|v| mean(&f, v)).collect();
            let (mut least, mut energy, mut norm) = (1.0f64, 0.0, f64::MIN_POSITIVE);
            for (v, mean) in members().zip(means) {
                least = least.min(1.0 - mean / f[v]);
                energy += self.degrees[v] * f[v] * (f[v] - mean);
                norm += self.degrees[v] * f[v] * f[v];
                f[v] = (f[v] + mean) / 2.0;
            }
            (lower, upper) = (lower.max(least - 1e-12), upper.min(energy / norm));
        }
        if members().count() < set.len() { (0.0, 0.0) } else { (lower, upper.max(lower)) }
    }
}

/// The length of the best start of a sweep, and whether the sweep has looked far enough past it.
/// `most` is half of the graph's volume.
fn bottleneck(profile: &[(f64, f64)], seeds: usize, most: f64) -> (usize, bool) {
    // A random set's conductance falls with its share of the graph.
    let rate =
        |at: usize| profile[at].0 / profile[at].1 / (1.0 - (profile[at].1 / most / 2.0).min(0.5));
    let is_whole = |at: usize| {
        let middle =
            [0.3, 0.7].map(|share| profile.partition_point(|own| own.1 < share * profile[at].1));
        profile[middle[0]..=middle[1]].iter().all(|own| own.0 >= SPREAD.neck * profile[at].0)
    };
    let (mut best, mut whole, mut last_neck) = (seeds - 1, None, seeds - 1);
    for at in seeds..profile.len() {
        if at >= SPREAD.least_swept && profile[at].1 > SPREAD.lookout * profile[best].1 {
            return (best + 1, true);
        }
        if profile[at].0 < SPREAD.neck * profile[best].0 {
            last_neck = at;
        }
        let is_string = at > best + 1 && profile[last_neck].1 > 0.3 * profile[at].1;
        if rate(at) < rate(best) && !(is_string && *whole.get_or_insert_with(|| is_whole(best))) {
            (best, whole, last_neck) = (at, None, at);
        }
    }
    (best + 1, profile[best].0 == 0.0)
}

/// Finds the community round `seeds`: the nearest set that holds them and that a bottleneck parts
/// from the rest. The time depends on its size. Where there is none, it is the best set of up to
/// half of the graph.
///
/// ```
/// let triangles = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)];
/// let graph = cheeger::Graph::from_edges(6, triangles)?;
/// assert_eq!(cheeger::around(&graph, &[5], &Default::default())?.members, [3, 4, 5]);
/// # Ok::<(), cheeger::Error>(())
/// ```
pub fn around(graph: &Graph, seeds: &[u32], monitor: &Monitor) -> Result<Community> {
    ensure!(!seeds.is_empty(), Option, "there are no vertices to start from; give at least one");
    let mut patch = Patch {
        graph,
        vertices: Vec::new(),
        places: HashMap::default(),
        degrees: Vec::new(),
        rows: Vec::new(),
    };
    for &seed in seeds {
        ensure!(
            (seed as usize) < graph.vertex_count(),
            Input,
            "{seed} is not a vertex; give one of the graph"
        );
        patch.place(seed);
    }
    let seeds = patch.vertices.len();
    (0..seeds).for_each(|at| patch.open(at));
    let start: f64 = patch.degrees[..seeds].iter().sum();
    let (mut order, mut length, mut restart) =
        ((0..seeds as u32).collect::<Vec<_>>(), seeds, SPREAD.first_restart);
    let (mut reach, mut most) =
        (SPREAD.growth * SPREAD.least_swept as f64 * start / seeds as f64, f64::INFINITY);
    let mut is_done = start == 0.0;
    while !is_done {
        order = patch.ranking(seeds, restart, 0.25 / reach, monitor)?;
        // The whole graph is summed only when the search has seen a good part of it anyway.
        if most.is_infinite() && 8 * patch.vertices.len() > graph.vertex_count() {
            most = graph.total(|v| graph.degree(v)) / 2.0 * (1.0 + 1e-12);
        }
        let profile = patch.sweep(&order, seeds, most);
        let is_sure;
        (length, is_sure) = bottleneck(&profile, seeds, most);
        let is_exhausted = order.len() == patch.vertices.len() || profile.len() < order.len();
        // A walk fills a set before it restarts only if it leaks as slowly as it restarts.
        let wanted = (profile[length - 1].0 / profile[length - 1].1).max(SPREAD.last_restart);
        is_done = is_sure || (is_exhausted && restart <= 2.0 * wanted);
        if !is_done {
            restart = restart.min(wanted);
            reach *= if is_exhausted { 1.0 } else { SPREAD.growth };
        }
    }

    let swept = patch.measure(&order[..length]);
    let region = patch.sweep(&order, length, SPREAD.reach * swept.1).len().max(length);
    let found = patch.improved(&order[..length], &order[..region], seeds, most);
    let ((cut, volume), (lower, upper)) = (patch.measure(&found), patch.dirichlet_bounds(&found));
    let ratio = |cut: f64, volume: f64| if cut > 0.0 { cut / volume } else { 0.0 };
    let mut members: Vec<u32> = found.iter().map(|&at| patch.vertices[at as usize]).collect();
    members.sort_unstable();
    Ok(Community {
        members,
        cut,
        volume,
        conductance: ratio(cut, volume),
        sweep_conductance: ratio(swept.0, swept.1),
        lower,
        upper: (2.0 * upper).sqrt(),
        explored: patch.vertices.len(),
        restart,
        tuning: Tuning(vec![TUNING]),
    })
}
