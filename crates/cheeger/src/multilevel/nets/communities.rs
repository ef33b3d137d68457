//! Communities of cells, which keep coarsening from merging across the natural cuts.
//!
//! Reference: Heuer and Schlag, *Improving coarsening schemes for hypergraph partitioning by
//! exploiting community structure* (2017).

use super::Nets;
use super::tuning::COARSENING;
use crate::multilevel::balanced::Structure;
use crate::multilevel::{coarsen, ratio};
use crate::{Graph, random};

/// The community of each cell, by modularity on the graph that joins cells to their nets.
pub fn communities(nets: &Nets, resolution: f64, seed: u64) -> Vec<u32> {
    let n = nets.vertex_count();
    // A net of two pins is an edge already, which halves the nodes of most circuits.
    let (mut stars, mut nodes) = (Vec::new(), vec![0; nets.pins.count()]);
    for net in (0..nodes.len()).filter(|&net| nets.pins.row(net).len() > 2) {
        nodes[net] = (n + stars.len()) as u32;
        stars.push(net);
    }
    let (mut offsets, mut neighbors, mut weights) = (vec![0], Vec::new(), Vec::new());
    for v in 0..n {
        for net in nets.of(v).iter().map(|&net| net as usize) {
            neighbors.push(match nets.pins.row(net) {
                &[a, b] => a ^ b ^ v as u32,
                _ => nodes[net],
            });
            weights.push(nets.weights[net]);
        }
        offsets.push(neighbors.len() as u32);
    }
    for net in stars {
        neighbors.extend_from_slice(nets.pins.row(net));
        weights.resize(neighbors.len(), nets.weights[net]);
        offsets.push(neighbors.len() as u32);
    }
    let graph = Graph::from_rows(offsets, neighbors, Some(weights));
    let (degrees, mut rng) = (graph.degrees(), random::stream(seed, 2));
    let price = resolution / degrees.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    let (mut level, mut labels) =
        (ratio::Level::new(&graph, &degrees), (0..n as u32).collect::<Vec<_>>());
    loop {
        let (groups, count) = coarsen::communities(
            (&level.graph, &level.mass),
            price,
            COARSENING.community_rounds,
            rng.u64(..),
        );
        labels.iter_mut().for_each(|label| *label = groups[*label as usize]);
        if 20 * count > 19 * level.size() {
            // Cells in no net may merge with each other.
            (0..n).filter(|&v| nets.of(v).is_empty()).for_each(|v| labels[v] = count as u32);
            return labels;
        }
        level = level.contracted(&groups, count);
    }
}
