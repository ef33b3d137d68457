//! The distributed jobs, with a thread for each rank.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use cheeger::distributed::{Communicator, DistributedGraph, Rows};
use cheeger::partition::{PartitionOptions, partition};
use cheeger::{
    BisectOptions, Graph, Laplacian, Method, Rounding, SpectrumOptions, bisect, cluster, generate,
    score, spectrum,
};
use fastrand::Rng;

use crate::support::*;

struct Channels {
    rank: usize,
    to: Vec<Sender<Vec<u8>>>,
    from: Vec<Mutex<Receiver<Vec<u8>>>>,
}

impl Channels {
    fn receive(&self, rank: usize) -> Vec<u8> {
        self.from[rank].lock().unwrap().recv_timeout(std::time::Duration::from_secs(120)).unwrap()
    }

    fn swap(&self, message: impl Fn(usize) -> Vec<u8>) -> Vec<u8> {
        self.to.iter().enumerate().for_each(|(rank, to)| to.send(message(rank)).unwrap());
        (0..self.ranks()).flat_map(|rank| self.receive(rank)).collect()
    }
}

impl Communicator for Channels {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.to.len()
    }

    fn exchange(&self, sends: &[(usize, &[u8])], receives: &mut [(usize, &mut [u8])]) {
        sends.iter().for_each(|(rank, bytes)| self.to[*rank].send(bytes.to_vec()).unwrap());
        receives.iter_mut().for_each(|(rank, bytes)| bytes.copy_from_slice(&self.receive(*rank)));
    }

    fn all_gather(&self, own: &[u8], all: &mut [u8]) {
        all.copy_from_slice(&self.swap(|_| own.to_vec()));
    }

    fn all_to_all(&self, own: &[u64], received: &mut [u64]) {
        received.copy_from_slice(&bytemuck::pod_collect_to_vec(
            &self.swap(|rank| own[rank].to_ne_bytes().to_vec()),
        ));
    }

    fn sum(&self, values: &mut [f64]) {
        let all: Vec<f64> =
            bytemuck::pod_collect_to_vec(&self.swap(|_| bytemuck::cast_slice(values).to_vec()));
        assert_eq!(all.len(), values.len() * self.ranks());
        (0..values.len())
            .for_each(|at| values[at] = all.iter().skip(at).step_by(values.len()).sum());
    }
}

fn rows(graph: &Graph, range: std::ops::Range<usize>) -> Rows {
    let mut rows = Rows { offsets: vec![0], ..Rows::default() };
    for v in range {
        rows.neighbors.extend(graph.neighbors(v).iter().map(|&u| u64::from(u)));
        rows.weights.extend(graph.edges_of(v).map(|edge| edge.1));
        rows.vertex_weights.extend(graph.vertex_weights().map(|weights| weights[v]));
        rows.offsets.push(rows.neighbors.len() as u32);
    }
    rows
}

/// Runs `job` on ranks that hold these shares of the rows.
fn on_ranks<T: Send>(
    graph: &Graph,
    shares: &[usize],
    job: impl Fn(DistributedGraph) -> T + Sync,
) -> Vec<T> {
    let mut teams: Vec<_> =
        (0..shares.len()).map(|rank| Channels { rank, to: Vec::new(), from: Vec::new() }).collect();
    for (from, to) in (0..shares.len().pow(2)).map(|at| (at / shares.len(), at % shares.len())) {
        let (sender, receiver) = channel();
        teams[from].to.push(sender);
        teams[to].from.push(Mutex::new(receiver));
    }
    let start = |rank: usize| {
        graph.vertex_count() * shares[..rank].iter().sum::<usize>() / shares.iter().sum::<usize>()
    };
    let run = |channels: Channels| {
        let rows = rows(graph, start(channels.rank)..start(channels.rank + 1));
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(1 + channels.rank % 2).build().unwrap();
        pool.install(|| job(DistributedGraph::new(Arc::new(channels), rows).unwrap()))
    };
    std::thread::scope(|scope| {
        let ranks: Vec<_> =
            teams.into_iter().map(|channels| scope.spawn(|| run(channels))).collect();
        ranks.into_iter().map(|rank| rank.join().unwrap()).collect()
    })
}

const SHARES: [&[usize]; 4] = [&[1], &[1, 1], &[0, 1, 1], &[3, 1, 0, 2]];

/// A mesh, a shuffled one, a small world, a graph in pieces, and one smaller than the team.
fn graphs() -> Vec<Graph> {
    let rng = &mut Rng::with_seed(0);
    let mesh = reweighted(&generate::grid(110, 70).unwrap(), |_, _| 0.5 + rng.f64());
    let mut order: Vec<u32> = (0..7700).collect();
    rng.shuffle(&mut order);
    let shuffle = |graph: Graph| {
        graph
            .subgraph(
                &order
                    .iter()
                    .copied()
                    .filter(|&v| (v as usize) < graph.vertex_count())
                    .collect::<Vec<_>>(),
            )
            .unwrap()
    };
    let pieces = union(&[
        generate::grid(50, 31).unwrap(),
        generate::path(1).unwrap(),
        generate::grid(40, 27).unwrap(),
        cycle(5),
    ]);
    let world = shuffle(planted(&[1500, 1200, 1000], 4, &mut Rng::with_seed(1)).0);
    vec![shuffle(mesh.clone()), mesh, world, pieces, generate::path(3).unwrap()]
}

fn for_cases(check: impl Fn(&Graph, &[usize])) {
    for (index, graph) in graphs().iter().enumerate() {
        for shares in SHARES {
            println!("graph {index} in shares of {shares:?}");
            check(graph, shares);
        }
    }
}

#[test]
fn eigenpairs_agree_with_one_machine() {
    for_cases(|graph, shares| {
        for k in [2, 7.min(graph.vertex_count())] {
            let options = SpectrumOptions {
                k,
                tolerance: Some(1e-4),
                largest: true,
                laplacian: Some(Laplacian::Normalized),
                ..Default::default()
            };
            let (alone, found) = (
                spectrum(graph, &options).unwrap(),
                on_ranks(graph, shares, |graph| graph.spectrum(&options).unwrap()),
            );
            found[0]
                .eigenvalues
                .iter()
                .zip(&alone.eigenvalues)
                .for_each(|(&a, &b)| assert_close(a, b, 1e-6));
            assert_close(
                found[0].largest_eigenvalue.unwrap(),
                alone.largest_eigenvalue.unwrap(),
                1e-3,
            );
            let x: Vec<f64> =
                found.iter().flat_map(|found| found.eigenvectors.column(k - 1)).collect();
            assert_close(
                graph.edges().map(|(u, v, w)| w * (x[u] - x[v]).powi(2)).sum(),
                alone.eigenvalues[k - 1],
                1e-6,
            );
        }
    });
}

#[test]
fn bisections_are_as_good_as_on_one_machine() {
    for_cases(|graph, shares| {
        for (rounding, no_refine, slack) in [
            (Rounding::Sweep, true, 0.01),
            (Rounding::Sweep, false, 0.1),
            (Rounding::Median, false, 0.15),
        ] {
            let options = BisectOptions { rounding, no_refine, ..Default::default() };
            let (alone, found) = (
                bisect(graph, &options).unwrap(),
                on_ranks(graph, shares, |graph| graph.bisect(&options).unwrap()),
            );
            let labels: Vec<u32> = found.iter().flat_map(|found| found.labels.clone()).collect();
            assert_close(found[0].cut, cut(graph, &labels), 1e-12);
            assert_at_most(found[0].ratio, (1.0 + slack) * alone.ratio);
            assert!(rounding != Rounding::Median || members(&labels, 1).len() == labels.len() / 2);
        }
    });
}

#[test]
fn clusterings_are_as_good_as_on_one_machine() {
    for_cases(|graph, shares| {
        for method in [Method::Auto, Method::Spectral, Method::Dirichlet] {
            let options = options(method, 3);
            let (alone, found) = (
                cluster(graph, &options).unwrap(),
                on_ranks(graph, shares, |graph| graph.cluster(&options).unwrap()),
            );
            let labels: Vec<u32> = found.iter().flat_map(|found| found.labels.clone()).collect();
            let scored = score(graph, &labels, &Default::default()).unwrap();
            assert_eq!(found[0].sizes, scored.sizes);
            assert!(
                found[0].representatives.iter().zip(0..).all(|(&v, cluster)| labels[v] == cluster)
            );
            match alone.dirichlet_energy {
                Some(energy) => {
                    assert_close(found[0].dirichlet_energy.unwrap(), scored.dirichlet_energy, 1e-5);
                    assert_at_most(scored.dirichlet_energy, 1.05 * energy);
                }
                None => assert_at_most(scored.normalized_cut, 1.2 * alone.normalized_cut),
            }
        }
    });
}

#[test]
fn ranks_find_the_number_of_groups_too() {
    let (graph, truth) = planted(&[3000, 1500, 400, 400, 200], 6, &mut Rng::with_seed(0));
    for method in [Method::Auto, Method::Leiden] {
        let options = cheeger::ClusterOptions { method, ..Default::default() };
        let found = on_ranks(&graph, &[2, 1, 1], |graph| graph.cluster(&options).unwrap());
        let labels: Vec<u32> = found.iter().flat_map(|found| found.labels.clone()).collect();
        assert!(accuracy(&labels, &truth) > 0.97, "{method}: {:?}", found[0].sizes);
    }
}

#[test]
fn partitions_keep_the_balance_promise() {
    for_cases(|graph, shares| {
        let n = graph.vertex_count();
        let weighted = graph
            .clone()
            .with_vertex_weights(
                (0..n).map(|v| if n > 3 { (1 + v % 3) as f64 } else { 1.0 }).collect(),
                1,
            )
            .unwrap();
        for (graph, k, imbalance) in
            [(graph, 2, 0.03), (graph, 7.min(n), 0.0), (&weighted, 12.min(n), 0.02)]
        {
            let options = PartitionOptions { k, imbalance, ..Default::default() };
            let run = || {
                on_ranks(graph, shares, |graph| graph.partition(&options).unwrap().labels).concat()
            };
            let labels = run();
            let weights = score(graph, &labels, &Default::default()).unwrap().part_weights;
            let limit = (1.0 + imbalance) * (weights.iter().sum::<f64>() / k as f64).ceil();
            assert!(
                weights.len() == k && weights.iter().all(|&weight| weight <= limit),
                "{weights:?}"
            );
            assert_at_most(cut(graph, &labels), 1.3 * partition(graph, &options).unwrap().cut);
            assert_eq!(labels, run());
        }
    });
}

#[test]
fn a_network_whose_edges_mostly_cross_ranks_is_cut_along_its_communities() {
    let (rng, n) = (&mut Rng::with_seed(0), 40_000);
    // Vertex v lies in community v mod 8, and low numbers are hubs.
    let mut end = |v: u32| match rng.u32(..10) {
        0 => rng.u32(..n),
        _ => (rng.f64().powi(3) * f64::from(n / 8)) as u32 * 8 + v % 8,
    };
    let graph = Graph::from_edges(n as usize, (0..4 * n).map(|at| (at / 4, end(at / 4)))).unwrap();
    let truth: Vec<u32> = (0..n).map(|v| v % 8).collect();
    for shares in [&[1, 1][..], &[2, 0, 1, 1]] {
        let found = on_ranks(&graph, shares, |graph| {
            let parts = graph.partition(&PartitionOptions { k: 8, ..Default::default() }).unwrap();
            [parts.labels, graph.cluster(&Default::default()).unwrap().labels]
        });
        let [parts, groups] =
            [0, 1].map(|job| found.iter().flat_map(|own| own[job].clone()).collect::<Vec<_>>());
        assert_at_most(cut(&graph, &parts), 1.02 * cut(&graph, &truth));
        assert_at_most(0.95, accuracy(&groups, &truth));
    }
}

#[test]
fn errors_reach_every_rank() {
    let weights = (0..900).map(|v| if v == 777 { 5000.0 } else { 1.0 }).collect();
    let graph = generate::grid(30, 30).unwrap().with_vertex_weights(weights, 1).unwrap();
    for message in on_ranks(&graph, &[5, 1, 0], |graph| {
        graph.partition(&PartitionOptions { k: 4, ..Default::default() }).unwrap_err().to_string()
    }) {
        assert!(message.starts_with("vertex 777 weighs 5000"), "{message}");
    }
    let refusals = on_ranks(&graph, &[1, 1], |graph| {
        graph.cluster(&options(Method::Tv, 2)).unwrap_err().to_string()
    });
    assert!(refusals.iter().all(|message| message.contains("`method=tv`")));
}
