//! Partitions grown from a few vertices.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::random::Rng;
use crate::{Graph, NONE, measure};

/// Gives each unlabelled vertex the label of the nearest labelled one. An edge is as long as
/// the inverse root of its weight. Components with no label join the smallest cluster.
pub fn spread(graph: &Graph, labels: &mut [u32], k: usize) {
    if !labels.contains(&NONE) {
        return;
    }
    let mut distances = grow_from_labels(graph, labels);
    let mut sizes = vec![0usize; k];
    labels.iter().filter(|&&label| label != NONE).for_each(|&label| sizes[label as usize] += 1);
    let mut smallest: BinaryHeap<_> = sizes.into_iter().zip(0u32..).map(Reverse).collect();
    for vertex in 0..labels.len() {
        if labels[vertex] == NONE
            && let Some(mut cluster) = smallest.peek_mut()
        {
            labels[vertex] = cluster.0.1;
            cluster.0.0 += grow(graph, labels, &mut distances, &[vertex as u32]);
        }
    }
}

/// Labels the vertices that a labelled one reaches, and returns their distances.
pub fn grow_from_labels(graph: &Graph, labels: &mut [u32]) -> Vec<f64> {
    let mut distances = vec![f64::INFINITY; labels.len()];
    let sources: Vec<u32> =
        (0..labels.len() as u32).filter(|&v| labels[v as usize] != NONE).collect();
    grow(graph, labels, &mut distances, &sources);
    distances
}

/// Dijkstra's search from `sources`, which takes over every vertex that it brings nearer.
/// Returns how many those are.
fn grow(graph: &Graph, labels: &mut [u32], distances: &mut [f64], sources: &[u32]) -> usize {
    sources.iter().for_each(|&source| distances[source as usize] = 0.0);
    let mut queue: BinaryHeap<_> = sources.iter().map(|&source| Reverse((0u64, source))).collect();
    let mut count = 0;
    while let Some(Reverse((bits, vertex))) = queue.pop() {
        let (distance, vertex) = (f64::from_bits(bits), vertex as usize);
        if distance > distances[vertex] {
            continue;
        }
        count += 1;
        graph.for_each_edge(vertex, |u, weight| {
            let through = distance + weight.sqrt().recip();
            if through < distances[u] {
                (distances[u], labels[u]) = (through, labels[vertex]);
                queue.push(Reverse((through.to_bits(), u as u32)));
            }
        });
    }
    count
}

/// The Voronoi cells of `k` random centres. Each is the furthest of a few draws from those
/// before it, which spreads them out without favouring outliers.
pub fn voronoi(graph: &Graph, k: usize, rng: &mut Rng) -> Vec<u32> {
    let n = graph.vertex_count();
    let (mut labels, mut distances) = (vec![NONE; n], vec![f64::INFINITY; n]);
    for cell in 0..k as u32 {
        let draws = (0..12).map(|_| rng.usize(..n));
        let centre = draws.max_by(|&a, &b| distances[a].total_cmp(&distances[b])).unwrap_or(0);
        labels[centre] = cell;
        grow(graph, &mut labels, &mut distances, &[centre as u32]);
    }
    complete(graph, labels, k, &[])
}

/// Moves the part of a cluster that is nearer to one end of it than to the other into the
/// cluster `new`. The first end is `vertex`; pinned vertices stay.
pub fn split(graph: &Graph, labels: &mut [u32], pins: &[u32], vertex: usize, new: u32) {
    let old = labels[vertex];
    // Other clusters are at distance 0, so that the search never enters them.
    let mut distances: Vec<f64> =
        labels.iter().map(|&label| if label == old { f64::INFINITY } else { 0.0 }).collect();
    grow(graph, labels, &mut distances, &[vertex as u32]);
    let is_free =
        |&v: &usize| labels[v] == old && v != vertex && pins.get(v).is_none_or(|&pin| pin == NONE);
    if let Some(end) =
        (0..labels.len()).filter(is_free).max_by(|&a, &b| distances[a].total_cmp(&distances[b]))
    {
        labels[end] = new;
        grow(graph, labels, &mut distances, &[end as u32]);
    }
    impose(labels, pins);
}

/// Gives each pinned vertex its label.
pub fn impose(labels: &mut [u32], pins: &[u32]) {
    labels
        .iter_mut()
        .zip(pins)
        .filter(|(_, pin)| **pin != NONE)
        .for_each(|(label, &pin)| *label = pin);
}

/// A partition into `k` clusters that are not empty and that honour `pins`, from any labels.
pub fn complete(graph: &Graph, mut labels: Vec<u32>, k: usize, pins: &[u32]) -> Vec<u32> {
    if graph.halo().is_some() {
        return fill_empty(graph, labels, k);
    }
    impose(&mut labels, pins);
    spread(graph, &mut labels, k);
    let is_free = |v: usize| pins.get(v).is_none_or(|&pin| pin == NONE);
    let mut sizes = measure::sizes(&labels, k);
    while let Some(empty) = sizes.iter().position(|&size| size == 0) {
        let donor =
            (0..labels.len()).filter(|&v| is_free(v)).max_by_key(|&v| sizes[labels[v] as usize]);
        let Some(donor) = donor.filter(|&v| sizes[labels[v] as usize] > 1) else { break };
        split(graph, &mut labels, pins, donor, empty as u32);
        if !labels.contains(&(empty as u32)) {
            labels[donor] = empty as u32;
        }
        sizes = measure::sizes(&labels, k);
    }
    labels
}

/// On many ranks, gives each empty cluster one vertex of the largest.
fn fill_empty(graph: &Graph, mut labels: Vec<u32>, k: usize) -> Vec<u32> {
    let team = graph.team();
    let mut sizes = team.counts(measure::sizes(&labels, k));
    while let Some(empty) = sizes.iter().position(|&size| size == 0) {
        let largest = (0..k).max_by_key(|&cluster| sizes[cluster]).unwrap_or(0);
        let donor = labels.iter().position(|&label| label as usize == largest);
        if let (true, Some(donor)) =
            (team.least([f64::from(donor.is_none()), 0.0]) == team.rank(), donor)
        {
            labels[donor] = empty as u32;
        }
        (sizes[largest], sizes[empty]) = (sizes[largest] - 1, 1);
    }
    labels
}
