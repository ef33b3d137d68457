//! The ratio of every prefix of a sorted vector.

use bytemuck::{Pod, Zeroable};

use crate::comm::sort;
use crate::eigen::GATHERED_EDGES;
use crate::graph::inverse;
use crate::graph::profile::weight_range;
use crate::parallel::{self, Share};
use crate::{Graph, Laplacian, Result, measure};

/// A sum with its rounding error carried along. The running cut adds and takes away every edge,
/// and a light cut would otherwise drown in the rounding of heavy ones.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Compensated(f64, f64);

impl Compensated {
    #[inline]
    fn add(&mut self, term: f64) {
        let sum = self.0 + term;
        let shared = sum - self.0;
        self.1 += (self.0 - (sum - shared)) + (term - shared);
        self.0 = sum;
    }
}

/// An integer with the order of a value.
#[inline]
fn key(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
}

/// The vertices in ascending order of `(x, index)`.
pub fn sorted(x: &[f64]) -> Vec<u32> {
    // Sorting plain integers is quickest: the top of each value's key above the index. Runs
    // that agree in those bits are then put right.
    let index = (x.len() as u64).next_power_of_two() - 1;
    let mut keys = parallel::tabulate(x.len(), |v| key(x[v]) & !index | v as u64);
    parallel::sort(&mut keys);
    for run in keys.chunk_by_mut(|a, b| a ^ b <= index).filter(|run| run.len() > 1) {
        run.sort_by_key(|packed| key(x[(packed & index) as usize]));
    }
    keys.iter().map(|packed| (packed & index) as u32).collect()
}

/// Where a vertex or a ghost comes in the sweep.
#[inline]
fn position(graph: &Graph, x: &[f64], vertex: usize) -> [u64; 2] {
    [key(x[vertex]), graph.global(vertex) as u64]
}

/// A vertex joining the prefix.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Step {
    position: [u64; 2],
    change: Compensated,
    mass: f64,
}

/// This rank's stretch of the sweep.
fn steps(graph: &Graph, masses: &[f64], x: &[f64]) -> Vec<Step> {
    let (order, x) = (sorted(x), graph.with_ghosts(x, 1));
    let changes = graph.tabulate(|v| {
        let mut change = Compensated::default();
        graph.for_each_edge(v, |u, weight| {
            let is_later =
                if x[u] == x[v] { graph.global(u) > graph.global(v) } else { x[u] > x[v] };
            change.add(if is_later { weight } else { -weight });
        });
        change
    });
    let steps = parallel::tabulate(order.len(), |place| {
        let v = order[place] as usize;
        Step { position: position(graph, &x, v), change: changes[v], mass: masses[v] }
    });
    drop((order, changes));
    sort::merge(graph.team(), steps, |step| step.position)
}

/// For each place in `order`, the weight of the edges that are cut after it. An edge from the vertex
/// at `place` is cut up to the place `until(place, other end)`, if that is later.
///
/// Each edge is added to the nodes of a segment tree that cover its stretch. Nothing is subtracted,
/// so a cut keeps its digits however light it is beside the others.
pub fn prefix_cuts(
    graph: &Graph,
    order: &[u32],
    until: impl Fn(usize, usize) -> usize,
) -> Vec<f64> {
    let n = order.len();
    let mut tree = vec![0.0; 2 * n + 1];
    for (place, &vertex) in order.iter().enumerate() {
        graph.for_each_edge(vertex as usize, |u, weight| {
            let (mut low, mut high) = (n + place, n + until(place, u));
            while low < high {
                tree[low] += weight * (low & 1) as f64;
                tree[high - 1] += weight * (high & 1) as f64;
                (low, high) = (low.div_ceil(2), high / 2);
            }
        });
    }
    (2..2 * n).for_each(|node| tree[node] += tree[node / 2]);
    tree[n..2 * n].to_vec()
}

/// The cut after each step, if the weights span too much for a running sum.
fn exact_cuts(graph: &Graph, steps: &[Step]) -> Option<Vec<f64>> {
    let (lightest, heaviest) = weight_range(graph);
    let edges = graph.team().count(graph.edge_count());
    if lightest >= 1e-20 * heaviest || (graph.halo().is_some() && edges > GATHERED_EDGES) {
        return None;
    }
    let order: Vec<u32> = steps.iter().map(|step| step.position[1] as u32).collect();
    let (order, first) =
        (graph.team().gather(&order), graph.team().starts(steps.len())[graph.team().rank()]);
    let (whole, places) = (graph.halo().map(|_| graph.gathered()), inverse(&order));
    let cuts = prefix_cuts(whole.as_ref().unwrap_or(graph), &order, |_, u| places[u] as usize);
    Some(cuts[first as usize..][..steps.len()].to_vec())
}

/// `cost(cut, mass, other mass)` after each step. That of the whole graph is infinite.
fn costs(graph: &Graph, steps: &[Step], cost: impl Fn(f64, f64, f64) -> f64) -> Vec<f64> {
    let (team, exact) = (graph.team(), exact_cuts(graph, steps));
    let advance = |total: &mut Step, step: &Step| {
        total.change.add(step.change.0);
        total.change.1 += step.change.1;
        total.mass += step.mass;
    };
    let sum = |steps: &[Step]| {
        let mut total = Step::default();
        steps.iter().for_each(|step| advance(&mut total, step));
        total
    };
    let stretches = team.each(if team.is_alone() { Step::default() } else { sum(steps) });
    // The other side's mass is summed from its own end, for the same reason as the cut.
    let (mut values, mut rest) = (vec![0.0; steps.len()], sum(&stretches[team.rank() + 1..]).mass);
    for (value, step) in values.iter_mut().zip(steps).rev() {
        *value = rest;
        rest += step.mass;
    }
    let mut prefix = sum(&stretches[..team.rank()]);
    for (at, (value, step)) in values.iter_mut().zip(steps).enumerate() {
        advance(&mut prefix, step);
        let cut =
            exact.as_ref().map_or((prefix.change.0 + prefix.change.1).max(0.0), |cuts| cuts[at]);
        *value = if *value > 0.0 { cost(cut, prefix.mass, *value) } else { f64::INFINITY };
    }
    values
}

/// The prefix of least `cost(cut, mass, other mass)` as label 0 and the rest as 1, with that
/// cost. Of equal prefixes, the one nearest the middle wins, and the longer of two such.
pub fn sweep(
    graph: &Graph,
    masses: &[f64],
    x: &[f64],
    cost: impl Fn(f64, f64, f64) -> f64,
) -> (Vec<u32>, f64) {
    let (team, steps) = (graph.team(), steps(graph, masses, x));
    let (costs, before) =
        (costs(graph, &steps, cost), team.starts(steps.len())[team.rank()] as usize);
    let rank = |last: usize| {
        [costs[last], (4 * (before + last + 1)).abs_diff(2 * graph.total_vertices() + 1) as f64]
    };
    let last =
        (0..costs.len()).reduce(|best, last| if rank(last) < rank(best) { last } else { best });
    let own = last.map_or([f64::INFINITY; 2], rank);
    let winner = team.least(own);
    let threshold = team.each(last.map_or([0; 2], |last| steps[last].position))[winner];
    (
        parallel::tabulate(x.len(), |v| u32::from(position(graph, x, v) > threshold)),
        team.each(own[0])[winner],
    )
}

/// About the least ratio of a sweep of `x`, which has mean 0 and norm 1 in the masses. It tries
/// evenly spaced thresholds, and so needs no sort.
pub fn rough_ratio(graph: &Graph, masses: &[f64], x: impl Fn(usize) -> f64 + Sync) -> f64 {
    let (team, n) = (graph.team(), graph.vertex_count());
    let (total, count) = (team.total(n, |v| masses[v]), graph.total_vertices().clamp(256, 8192));
    // The bins span two standard deviations on each side.
    let (middle, scale) = (count as f64 / 2.0, count as f64 / 4.0 * total.sqrt());
    let bins = parallel::tabulate(n, |v| ((middle + scale * x(v)) as u16).min(count as u16 - 1));
    let bins = graph.with_ghosts(&bins, 1);
    let parts = parallel::spans(n, (n / 64).max(2 * graph.chunk())).par_map(|rows| {
        let mut sums = vec![[0.0; 2]; count];
        for v in rows {
            let (own, mut change) = (bins[v], 0.0);
            graph.for_each_edge(v, |u, weight| {
                change += weight * f64::from(bins[u].cmp(&own) as i8)
            });
            let sum = &mut sums[usize::from(own)];
            *sum = [sum[0] + change, sum[1] + masses[v]];
        }
        sums
    });
    let sum = |at: usize| parts.iter().map(|part| part[at / 2][at % 2]).sum();
    let (mut cut, mut mass, mut least) = (0.0, 0.0, f64::INFINITY);
    for bin in team.sums((0..2 * count).map(sum).collect()).chunks(2) {
        (cut, mass) = (cut + bin[0], mass + bin[1]);
        // At the far end both are mere rounding.
        if mass.min(total - mass) > 0.01 * total {
            least = least.min(ratio(cut, mass, total - mass));
        }
    }
    least
}

/// The cut over the lighter mass.
pub fn ratio(cut: f64, mass: f64, other: f64) -> f64 {
    cut / mass.min(other)
}

/// The ratio of each cut that puts the 1 to n − 1 least entries of `x` on one side.
pub fn sweep_profile(graph: &Graph, laplacian: Laplacian, x: &[f64]) -> Result<Vec<f64>> {
    crate::spectrum::ensure_two_vertices(graph)?;
    measure::ensure_one_each(graph, x.len(), "values")?;
    let mut profile = costs(graph, &steps(graph, &laplacian.masses(graph)?, x), ratio);
    profile.pop();
    Ok(profile)
}
