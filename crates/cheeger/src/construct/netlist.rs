//! Circuits, whose nets join any number of cells.

use super::Lists;
use crate::error::ensure;
use crate::graph::{Entries, Listing, Rules};
use crate::{Graph, NONE, Result};

/// The most pins of a net that becomes a clique. Larger nets become stars.
const MAX_CLIQUE: usize = 8;

/// Nets over cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Netlist {
    cell_count: usize,
    nets: Lists,
    net_weights: Option<Vec<f64>>,
    cell_weights: Option<Vec<f64>>,
}

impl Netlist {
    /// A netlist whose nets and cells weigh 1 unless weights are given.
    pub fn new(
        cell_count: usize,
        nets: Lists,
        net_weights: Option<Vec<f64>>,
        cell_weights: Option<Vec<f64>>,
    ) -> Result<Self> {
        nets.check_below(cell_count, "cell")?;
        for (weights, count, what) in
            [(&net_weights, nets.count(), "net"), (&cell_weights, cell_count, "cell")]
        {
            let valid = |weights: &Vec<f64>| {
                weights.len() == count && weights.iter().all(|w| w.is_finite() && *w >= 0.0)
            };
            ensure!(
                weights.as_ref().is_none_or(valid),
                Input,
                "give each {what} one finite weight of 0 or more"
            );
        }
        Ok(Self { cell_count, nets, net_weights, cell_weights })
    }

    /// The number of cells.
    pub fn cell_count(&self) -> usize {
        self.cell_count
    }

    /// The cells of each net.
    pub fn nets(&self) -> &Lists {
        &self.nets
    }

    fn weight(&self, net: usize) -> f64 {
        self.net_weights.as_ref().map_or(1.0, |weights| weights[net])
    }

    /// The graph in which cutting one pin off a net costs the net's weight: a net of up to eight
    /// pins is a clique, and a larger one a star. The cells come first, and then the centres of
    /// the stars, which weigh nothing.
    pub fn graph(&self) -> Result<Graph> {
        let (mut entries, mut pins, mut n) = (Entries::default(), Vec::new(), self.cell_count);
        for (net, cells) in self.nets.iter().enumerate() {
            pins.clear();
            pins.extend_from_slice(cells);
            pins.sort_unstable();
            pins.dedup();
            if pins.len() > MAX_CLIQUE {
                pins.iter().for_each(|&pin| entries.push(pin, n as u32, self.weight(net)));
                n += 1;
                continue;
            }
            for (at, &u) in pins.iter().enumerate() {
                let weight = self.weight(net) / (pins.len() - 1) as f64;
                pins[..at].iter().for_each(|&v| entries.push(v, u, weight));
            }
        }
        let graph = Rules::default().read(n, &[entries], Listing::Summed, true)?.0;
        if self.cell_weights.is_none() && n == self.cell_count {
            return Ok(graph);
        }
        let mut weights = self.cell_weights.clone().unwrap_or_else(|| vec![1.0; self.cell_count]);
        weights.resize(n, 0.0);
        graph.with_vertex_weights(weights, 1)
    }

    /// The number and the total weight of the nets whose cells lie in several parts. Cells with
    /// the label [`NONE`] or none at all do not count.
    pub fn cut(&self, labels: &[u32]) -> (usize, f64) {
        let is_cut = |&net: &usize| {
            let cells = self.nets.get(net).iter();
            let mut parts =
                cells.filter_map(|&cell| labels.get(cell as usize)).filter(|&&part| part != NONE);
            parts.next().is_some_and(|first| parts.any(|part| part != first))
        };
        (0..self.nets.count())
            .filter(is_cut)
            .fold((0, 0.0), |(count, sum), net| (count + 1, sum + self.weight(net)))
    }
}
