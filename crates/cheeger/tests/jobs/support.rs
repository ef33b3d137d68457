//! Graphs with known answers, and slow but plain reference computations.

use cheeger::{Agreement, ClusterOptions, Graph, Laplacian, Method, NONE, generate};
use cheeger_linalg::{Matrix, SymmetricEigen};
use fastrand::Rng;

pub const LAPLACIANS: [Laplacian; 3] =
    [Laplacian::Combinatorial, Laplacian::Power(0.5), Laplacian::Normalized];

/// Checks a property on seeded cases, and names the seed of one that fails.
pub fn for_seeds(count: u64, check: impl Fn(&mut Rng)) {
    for seed in 0..count {
        println!("seed {seed}");
        check(&mut Rng::with_seed(seed));
    }
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance * expected.abs(), "{found} is not {expected}");
}

/// The slack covers rounding and the solver's tolerance only.
#[track_caller]
pub fn assert_at_most(low: f64, high: f64) {
    assert!(low <= high + 1e-6 * high.abs() + 1e-13, "{low} exceeds {high}");
}

pub fn cycle(n: u32) -> Graph {
    Graph::from_edges(n as usize, (0..n).map(|v| (v, (v + 1) % n))).unwrap()
}

pub fn complete(n: u32) -> Graph {
    Graph::from_edges(n as usize, (0..n).flat_map(|u| (0..u).map(move |v| (u, v)))).unwrap()
}

/// A random tree with `extra` further edges for each vertex, and weights over `decades`.
pub fn connected(n: usize, extra: usize, decades: f64, rng: &mut Rng) -> Graph {
    let mut pairs: Vec<(u32, u32)> = (1..n as u32).map(|v| (rng.u32(..v), v)).collect();
    pairs.extend((0..extra * n).map(|_| (rng.u32(..n as u32), rng.u32(..n as u32))));
    reweighted(&Graph::from_edges(n, pairs).unwrap(), |_, _| {
        10f64.powf(decades * (rng.f64() - 0.5))
    })
}

pub fn reweighted(graph: &Graph, mut weight: impl FnMut(usize, usize) -> f64) -> Graph {
    let edges = graph.edges().map(|(u, v, _)| (u as u32, v as u32, weight(u, v)));
    Graph::from_weighted_edges(graph.vertex_count(), edges).unwrap()
}

pub fn union(graphs: &[Graph]) -> Graph {
    let (mut n, mut edges) = (0, Vec::new());
    for graph in graphs {
        edges.extend(graph.edges().map(|(u, v, w)| ((n + u) as u32, (n + v) as u32, w)));
        n += graph.vertex_count();
    }
    Graph::from_weighted_edges(n, edges).unwrap()
}

/// Communities of these sizes, with `inside` edges for each vertex in its own and one outside.
pub fn planted(sizes: &[u32], inside: u32, rng: &mut Rng) -> (Graph, Vec<u32>) {
    let (n, mut start) = (sizes.iter().sum::<u32>(), 0);
    let (mut edges, mut truth) = (Vec::new(), Vec::new());
    for (&size, class) in sizes.iter().zip(0..) {
        for v in start..start + size {
            edges.extend((0..inside).map(|_| (v, start + rng.u32(..size))));
            edges.push((v, rng.u32(..n)));
            truth.push(class);
        }
        start += size;
    }
    (Graph::from_edges(n as usize, edges).unwrap(), truth)
}

/// The eigenvalues of the Laplacian's rows and columns in `subset`, by a dense solver.
pub fn dense_values(graph: &Graph, laplacian: Laplacian, subset: &[usize]) -> Vec<f64> {
    let masses = laplacian.masses(graph).unwrap();
    let matrix = Matrix::from_fn(subset.len(), subset.len(), |i, j| {
        let (u, v) = (subset[i], subset[j]);
        let weight = graph.edges_of(u).find(|edge| edge.0 == v).map_or(0.0, |edge| edge.1);
        (if u == v { graph.degree(u) } else { -weight }) / (masses[u] * masses[v]).sqrt()
    });
    SymmetricEigen::new(&matrix).unwrap().values
}

pub fn members(labels: &[u32], label: u32) -> Vec<usize> {
    (0..labels.len()).filter(|&v| labels[v] == label).collect()
}

pub fn cut(graph: &Graph, labels: &[u32]) -> f64 {
    graph.edges().filter(|&(u, v, _)| labels[u] != labels[v]).map(|edge| edge.2).sum()
}

/// Every split of a tiny graph into two sides that are not empty.
pub fn splits(n: usize) -> impl Iterator<Item = Vec<u32>> {
    (1u32..1 << (n - 1)).map(move |mask| (0..n).map(|v| mask >> v & 1).collect())
}

pub fn dense_energy(graph: &Graph, laplacian: Laplacian, labels: &[u32], k: u32) -> f64 {
    (0..k).map(|label| dense_values(graph, laplacian, &members(labels, label))[0]).sum()
}

pub fn accuracy(labels: &[u32], truth: &[u32]) -> f64 {
    Agreement::new(labels, truth).unwrap().accuracy
}

pub fn options(method: Method, k: usize) -> ClusterOptions {
    ClusterOptions { method, k: Some(k), ..Default::default() }
}

/// The first `each` vertices of every class, in a random order.
pub fn reveal(truth: &[u32], each: usize, rng: &mut Rng) -> Vec<u32> {
    let mut known = vec![NONE; truth.len()];
    for class in 0..=*truth.iter().max().unwrap() {
        let mut members = members(truth, class);
        rng.shuffle(&mut members);
        members.iter().take(each).for_each(|&v| known[v] = class);
    }
    known
}

/// Two or three moons joined to their neighbours, or five with Gaussian weights.
pub fn moons(k: usize) -> (Graph, Vec<u32>) {
    let (points, truth) =
        generate::moons(&generate::MoonsOptions { k, ..Default::default() }).unwrap();
    (cheeger::NeighborGraph::new(&points, &Default::default()).unwrap().graph, truth)
}

pub fn normal(rng: &mut Rng) -> f64 {
    (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (std::f64::consts::TAU * rng.f64()).cos()
}

/// Checks that 1, 2 and 4 threads give the same answer.
pub fn assert_repeatable<T: PartialEq + Send>(job: impl Fn() -> T + Sync) {
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(&job)
    };
    let one = on(1);
    assert!(one == on(2) && one == on(4), "the answer depends on the thread count");
}
