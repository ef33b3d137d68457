//! Cells joined by nets of any size: a circuit, or the rows or columns of a sparse matrix.

use serde::Serialize;

use super::{Components, Entries, Graph, Listing, MAX_VERTICES, Rules};
use crate::error::ensure;
use crate::{Error, NONE, Result};

/// The most pins that a hypergraph may have, under a 32-bit index.
pub const MAX_PINS: usize = (1 << 32) - 2;
/// The most pins of a net that becomes a clique in a graph.
const MAX_CLIQUE: usize = 8;

/// Lists of indices in compressed rows.
#[derive(Clone, Debug, PartialEq)]
pub struct Incidence {
    pub offsets: Vec<u32>,
    pub items: Vec<u32>,
}

impl Default for Incidence {
    fn default() -> Self {
        Self { offsets: vec![0], items: Vec::new() }
    }
}

impl Incidence {
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> &[u32] {
        &self.items[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }

    pub fn rows(&self) -> impl Iterator<Item = &[u32]> {
        self.offsets.windows(2).map(|row| &self.items[row[0] as usize..row[1] as usize])
    }

    pub fn push(&mut self, row: &[u32]) {
        self.items.extend_from_slice(row);
        self.offsets.push(self.items.len() as u32);
    }

    /// For each item below `count`, the rows that hold it, ascending.
    pub fn transposed(&self, count: usize) -> Self {
        // Counting two places ahead leaves each start in its place once the items are in.
        let mut offsets = vec![0u32; count + 2];
        self.items.iter().for_each(|&item| offsets[item as usize + 2] += 1);
        (2..count + 2).for_each(|at| offsets[at] += offsets[at - 1]);
        let mut items = vec![0; self.items.len()];
        for (row, index) in self.rows().zip(0..) {
            for &item in row {
                let next = &mut offsets[item as usize + 1];
                items[*next as usize] = index;
                *next += 1;
            }
        }
        offsets.pop();
        Self { offsets, items }
    }

    /// The components of `count` items, where a row joins those of its items that share a label
    /// below `k`.
    pub fn components(&self, count: usize, k: usize, label: impl Fn(u32) -> u32) -> Components {
        let (mut parent, mut firsts) = ((0..count as u32).collect::<Vec<_>>(), vec![(NONE, 0); k]);
        for (row, index) in self.rows().zip(0..) {
            for &item in row {
                let first = &mut firsts[label(item) as usize];
                if first.0 != index {
                    *first = (index, item);
                    continue;
                }
                let [a, b] = [first.1, item].map(|item| super::find(&mut parent, item));
                parent[a.max(b) as usize] = a.min(b);
            }
        }
        Components::of_pairs(count, |item| std::iter::once(parent[item]))
    }

    /// Calls `visit(row, parts)` with the distinct labels, below `k` or [`NONE`], of each row's
    /// items.
    pub fn for_each_span(&self, labels: &[u32], k: usize, mut visit: impl FnMut(usize, &[u32])) {
        let (mut seen, mut parts) = (vec![NONE; k], Vec::new());
        for (row, index) in self.rows().zip(0..) {
            parts.clear();
            for part in row.iter().map(|&item| labels[item as usize]).filter(|&part| part != NONE) {
                if std::mem::replace(&mut seen[part as usize], index) != index {
                    parts.push(part);
                }
            }
            visit(index as usize, &parts);
        }
    }
}

/// Nets over cells, with optional weights on both.
///
/// ```
/// use cheeger::Hypergraph;
///
/// let circuit = Hypergraph::new(4, [&[0, 1, 2][..], &[2, 3]])?.with_net_weights(vec![5.0, 1.0])?;
/// let cut = circuit.measure(&[0, 1, 2, 2])?;
/// assert_eq!((cut.nets_cut, cut.cut, cut.connectivity), (1, 5.0, 10.0));
/// # Ok::<(), cheeger::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Hypergraph {
    cells: usize,
    /// The cells of each net, ascending and distinct.
    pub(crate) pins: Incidence,
    net_weights: Option<Vec<f64>>,
    cell_weights: Option<Vec<f64>>,
    constraints: usize,
}

/// What a partition of a [`Hypergraph`] cuts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct NetCut {
    /// The number of nets with cells in several parts.
    pub nets_cut: usize,
    /// Their weight.
    #[serde(rename = "nets_cut_weight")]
    pub cut: f64,
    /// `Σ weight · (parts touched − 1)` over the nets.
    pub connectivity: f64,
    /// `Σ weight · parts touched` over the nets that are cut.
    pub external_degrees: f64,
}

impl Hypergraph {
    /// Takes the cells of each net, counted from 0. A cell that a net lists twice counts once.
    /// Nets may repeat or be empty, and cells may be in no net.
    pub fn new(cells: usize, nets: impl IntoIterator<Item: AsRef<[u32]>>) -> Result<Self> {
        ensure!(cells <= MAX_VERTICES, Input, "{cells} cells are past the limit of {MAX_VERTICES}");
        let (mut pins, mut row) = (Incidence::default(), Vec::new());
        for net in nets {
            row.clear();
            row.extend_from_slice(net.as_ref());
            row.sort_unstable();
            row.dedup();
            if let Some(cell) = row.last().filter(|&&cell| cell as usize >= cells) {
                return Err(Error::Input(format!(
                    "cell {cell} (from 0) is used, but there are only {cells}; correct the index"
                )));
            }
            ensure!(
                pins.items.len() + row.len() <= MAX_PINS && pins.count() < MAX_VERTICES,
                Input,
                "the nets are past the limits of {MAX_VERTICES} nets and {MAX_PINS} pins"
            );
            pins.push(&row);
        }
        Ok(Self { cells, pins, net_weights: None, cell_weights: None, constraints: 1 })
    }

    /// Gives each net a weight, which is otherwise 1.
    pub fn with_net_weights(self, weights: Vec<f64>) -> Result<Self> {
        let (count, nets) = (weights.len(), self.net_count());
        ensure!(
            count == nets,
            Input,
            "there are {count} weights for {nets} nets; give one for each"
        );
        if let Some(net) = weights.iter().position(|w| !(w.is_finite() && *w >= 0.0)) {
            return Err(Error::Input(format!(
                "net {net} (from 0) weighs {}; give it a finite weight of 0 or more",
                weights[net]
            )));
        }
        let most = weights.iter().zip(self.nets()).map(|(w, net)| w * net.len() as f64);
        ensure!(
            most.sum::<f64>().is_finite(),
            Input,
            "the net weights add up to more than a number can hold; scale them down"
        );
        Ok(Self { net_weights: Some(weights), ..self })
    }

    /// Gives each cell `constraints` weights, side by side, for a partition to balance.
    pub fn with_cell_weights(self, weights: Vec<f64>, constraints: usize) -> Result<Self> {
        super::check_vertex_weights(self.cells, &weights, constraints)?;
        Ok(Self { cell_weights: Some(weights), constraints, ..self })
    }

    /// The number of cells.
    pub fn cell_count(&self) -> usize {
        self.cells
    }

    /// The number of nets.
    pub fn net_count(&self) -> usize {
        self.pins.count()
    }

    /// The number of pins: the cells of all nets.
    pub fn pin_count(&self) -> usize {
        self.pins.items.len()
    }

    /// The cells of each net, ascending.
    pub fn nets(&self) -> impl Iterator<Item = &[u32]> {
        self.pins.rows()
    }

    /// The weight of a net.
    pub fn net_weight(&self, net: usize) -> f64 {
        self.net_weights.as_ref().map_or(1.0, |weights| weights[net])
    }

    /// The weights to balance, [`constraints`](Self::constraints) for each cell, if given.
    pub fn cell_weights(&self) -> Option<&[f64]> {
        self.cell_weights.as_deref()
    }

    /// How many weights each cell has.
    pub fn constraints(&self) -> usize {
        self.constraints
    }

    /// The sets of cells that nets join.
    pub fn components(&self) -> Components {
        self.pins.components(self.cells, 1, |_| 0)
    }

    /// Measures a partition, given as any label for each cell. Those labelled [`NONE`] do not
    /// count.
    pub fn measure(&self, labels: &[u32]) -> Result<NetCut> {
        let (count, n) = (labels.len(), self.cells);
        ensure!(
            count == n,
            Input,
            "there are {count} labels for {n} cells; give one for each cell"
        );
        let ((labels, names), mut all) = (super::compact(labels), NetCut::default());
        self.pins.for_each_span(&labels, names.len(), |net, parts| {
            if parts.len() > 1 {
                let (weight, touched) = (self.net_weight(net), parts.len() as f64);
                all.nets_cut += 1;
                all.cut += weight;
                all.connectivity += weight * (touched - 1.0);
                all.external_degrees += weight * touched;
            }
        });
        Ok(all)
    }

    /// The graph in which cutting one pin off a net costs the net's weight: a net of up to eight
    /// pins is a clique, and a larger one a star. The cells come first, and then the centres of
    /// the stars, which weigh nothing.
    pub fn expansion(&self) -> Result<Graph> {
        let (graph, n) = (expand(&self.pins, self.cells, |net| self.net_weight(net))?, self.cells);
        if self.cell_weights.is_none() && graph.vertex_count() == n {
            return Ok(graph);
        }
        let mut weights = self.cell_weights.clone().unwrap_or_else(|| vec![1.0; n]);
        weights.resize(graph.vertex_count() * self.constraints, 0.0);
        graph.with_vertex_weights(weights, self.constraints)
    }
}

/// The edges of [`Hypergraph::expansion`].
pub fn expand(pins: &Incidence, cells: usize, weight: impl Fn(usize) -> f64) -> Result<Graph> {
    let (mut entries, mut n) = (Entries::default(), cells);
    for (net, pins) in pins.rows().enumerate() {
        if pins.len() > MAX_CLIQUE {
            pins.iter().for_each(|&pin| entries.push(pin, n as u32, weight(net)));
            n += 1;
            continue;
        }
        for (at, &u) in pins.iter().enumerate() {
            let weight = weight(net) / (pins.len() - 1) as f64;
            pins[..at].iter().for_each(|&v| entries.push(v, u, weight));
        }
    }
    Ok(Rules::default().read(n, &[entries], Listing::Summed, true)?.0)
}
