//! A hypergraph as a level of the hierarchy.

use std::ops::Range;

use serde::Serialize;

use crate::graph::{Components, Groups, Incidence, expand};
use crate::multilevel::LevelSize;
use crate::multilevel::balanced::Structure;
use crate::parallel::{self, Share};
use crate::random::{self, Rng};
use crate::{Graph, Hypergraph, NONE, Result};

/// Pins of one net that count as next to a cell. More would make a pass quadratic in its size.
const ADJACENT: usize = 16;

/// What a net costs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Metric {
    /// Its weight, if it touches several parts.
    Cut,
    /// Its weight for each part past the first.
    Connectivity,
}

/// Distinct nets of positive weight with two or more pins, and the nets of each cell.
#[derive(Clone)]
pub struct Nets {
    pub metric: Metric,
    /// The cells of each net, ascending.
    pub pins: Incidence,
    pub weights: Vec<f64>,
    incident: Incidence,
    cell_weights: Option<Vec<f64>>,
    constraints: usize,
}

/// Consecutive nets of a new level, before equal ones are merged.
#[derive(Default)]
struct Block {
    pins: Incidence,
    weights: Vec<f64>,
    hashes: Vec<u64>,
}

impl Block {
    /// The `nets` of `pins` with each cell renamed, or left out for [`NONE`]. With `whole`, a net
    /// that loses a cell is left out too.
    fn new(
        pins: &Incidence,
        nets: Range<usize>,
        weight: impl Fn(usize) -> f64,
        (rename, whole): (impl Fn(u32) -> u32, bool),
    ) -> Self {
        let (mut block, mut row) = (Self::default(), Vec::new());
        block.pins.items.reserve((pins.offsets[nets.end] - pins.offsets[nets.start]) as usize);
        for net in nets {
            let mut pair;
            let mut cells = if let &[a, b] = pins.row(net) {
                pair = [rename(a), rename(b)];
                pair = [pair[0].min(pair[1]), pair[0].max(pair[1])];
                &pair[..1 + usize::from(pair[0] != pair[1])]
            } else {
                row.clear();
                row.extend(pins.row(net).iter().map(|&cell| rename(cell)));
                row.dedup();
                row.sort_unstable();
                row.dedup();
                &row[..]
            };
            if let [rest @ .., NONE] = cells {
                cells = if whole { &[] } else { rest };
            }
            if cells.len() > 1 && weight(net) > 0.0 {
                let mix = |hash: u64, &cell: &u32| {
                    (hash.rotate_left(23) ^ u64::from(cell)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
                };
                block.hashes.push(random::hash(cells.iter().fold(1, mix), 0));
                block.weights.push(weight(net));
                block.pins.push(cells);
            }
        }
        block
    }
}

/// The distinct nets that [`Block::new`] leaves, each with the weight of all its copies.
fn distinct(
    pins: &Incidence,
    weight: impl Fn(usize) -> f64 + Sync,
    rename: impl Fn(u32) -> u32 + Sync,
    whole: bool,
) -> (Incidence, Vec<f64>) {
    let blocks = parallel::spans(pins.count(), 4 * parallel::CHUNK)
        .map_if(pins.count() > 4 * parallel::CHUNK, |nets| {
            Block::new(pins, nets, &weight, (&rename, whole))
        });
    let count: usize = blocks.iter().map(|block| block.weights.len()).sum();
    let (mut pins, mut weights) = (Incidence::default(), Vec::<f64>::with_capacity(count));
    pins.offsets.reserve(count);
    pins.items.reserve(blocks.iter().map(|block| block.pins.items.len()).sum());
    // Open addressing, with the high half of the hash beside each net.
    let mut table = vec![(NONE, 0u32); (count + count / 2 + 1).next_power_of_two()];
    let mask = table.len() - 1;
    for block in blocks {
        for ((cells, weight), hash) in block.pins.rows().zip(block.weights).zip(block.hashes) {
            let (mut slot, mark) = (hash as usize & mask, (hash >> 32) as u32);
            loop {
                match table[slot] {
                    (NONE, _) => {
                        table[slot] = (weights.len() as u32, mark);
                        weights.push(weight);
                        break pins.push(cells);
                    }
                    (net, known) if known == mark && pins.row(net as usize) == cells => {
                        break weights[net as usize] += weight;
                    }
                    _ => slot = (slot + 1) & mask,
                }
            }
        }
    }
    (pins, weights)
}

impl Nets {
    pub fn new(hypergraph: &Hypergraph, metric: Metric) -> Self {
        // Gains are ranked in single precision, so the heaviest net is brought near 1.
        let weights = (0..hypergraph.net_count()).map(|net| hypergraph.net_weight(net));
        let heaviest = weights.fold(f64::MIN_POSITIVE, f64::max);
        let unit = if (1e-9..1e9).contains(&heaviest) { 1.0 } else { heaviest };
        let weight = |net: usize| hypergraph.net_weight(net) / unit;
        let (pins, weights) = distinct(&hypergraph.pins, weight, |cell| cell, false);
        Self {
            metric,
            incident: pins.transposed(hypergraph.cell_count()),
            pins,
            weights,
            cell_weights: hypergraph.cell_weights().map(<[f64]>::to_vec),
            constraints: hypergraph.constraints(),
        }
    }

    /// The nets on `count` cells, where each old cell became `names[cell]`.
    fn renamed(&self, names: &[u32], count: usize, cell_weights: Option<Vec<f64>>) -> Self {
        // A net that is already cut costs no more for being cut again.
        let whole = self.metric == Metric::Cut;
        let (pins, weights) =
            distinct(&self.pins, |net| self.weights[net], |cell| names[cell as usize], whole);
        Self { incident: pins.transposed(count), pins, weights, cell_weights, ..*self }
    }

    /// The nets of a cell, ascending.
    #[inline(always)]
    pub fn of(&self, cell: usize) -> &[u32] {
        self.incident.row(cell)
    }

    /// The number of nets past which a cell is a hub: slow to move, and near every border.
    pub fn hub_degree(&self) -> usize {
        100 + 16 * self.pins.items.len() / self.vertex_count().max(1)
    }

    /// All the pins of a small net. Of a larger one, `most` that are numbered nearest to `cell`.
    #[inline(always)]
    pub fn pins_near(&self, net: usize, cell: usize, most: usize) -> &[u32] {
        let pins = self.pins.row(net);
        if pins.len() <= most {
            return pins;
        }
        let at = pins.partition_point(|&pin| (pin as usize) < cell);
        &pins[at.saturating_sub(most / 2).min(pins.len() - most)..][..most]
    }

    /// See [`Hypergraph::expansion`]. The vertices have no weights.
    pub fn expansion(&self) -> Result<Graph> {
        // A star weighs as much in all as a clique would, or large nets would bind everything.
        let weight =
            |net: usize| self.weights[net] * (8.0 / self.pins.row(net).len() as f64).min(1.0);
        expand(&self.pins, self.vertex_count(), weight)
    }
}

impl Structure for Nets {
    #[inline(always)]
    fn vertex_count(&self) -> usize {
        self.incident.count()
    }

    fn size(&self) -> LevelSize {
        LevelSize { vertices: self.vertex_count(), edges: self.pins.count() }
    }

    fn work(&self) -> usize {
        self.vertex_count() + self.pins.items.len()
    }

    #[inline(always)]
    fn vertex_weights(&self) -> Option<&[f64]> {
        self.cell_weights.as_deref()
    }

    fn constraints(&self) -> usize {
        self.constraints
    }

    fn mean_weight(&self) -> f64 {
        match self.weights.len() {
            0 => 1.0,
            count => self.weights.iter().sum::<f64>() / count as f64,
        }
    }

    fn cost(&self, labels: &[u32]) -> f64 {
        let (k, mut cost) = (labels.iter().max().map_or(0, |&last| last as usize + 1), 0.0);
        let most = if self.metric == Metric::Cut { 1 } else { k };
        self.pins.for_each_span(labels, k, |net, parts| {
            cost += self.weights[net] * (parts.len() - 1).min(most) as f64;
        });
        cost
    }

    fn attachment(&self, labels: &[u32], vertex: usize) -> f64 {
        let is_mate = |&u: &u32| u as usize != vertex && labels[u as usize] == labels[vertex];
        let nets = self.of(vertex).iter().map(|&net| net as usize);
        nets.filter(|&net| self.pins_near(net, vertex, ADJACENT).iter().any(is_mate))
            .map(|net| self.weights[net])
            .sum()
    }

    fn adjacent(&self, vertex: usize) -> impl Iterator<Item = u32> {
        let near = move |&net: &u32| self.pins_near(net as usize, vertex, ADJACENT);
        self.of(vertex).iter().flat_map(near).copied().filter(move |&u| u as usize != vertex)
    }

    fn random_neighbor(&self, vertex: usize, rng: &mut Rng) -> Option<u32> {
        let net = *rng.choice(self.of(vertex))?;
        rng.choice(self.pins.row(net as usize)).copied()
    }

    fn components(&self) -> Components {
        self.pins.components(self.vertex_count(), 1, |_| 0)
    }

    fn subgraph(&self, vertices: &[u32]) -> Result<Self> {
        let (mut names, width) = (vec![NONE; self.vertex_count()], self.constraints);
        vertices.iter().zip(0..).for_each(|(&v, name)| names[v as usize] = name);
        let weights = self.cell_weights.as_ref().map(|all| {
            vertices.iter().flat_map(|&v| &all[v as usize * width..][..width]).copied().collect()
        });
        Ok(self.renamed(&names, vertices.len(), weights))
    }

    fn contracted(&self, clusters: &[u32], groups: &Groups, weights: Vec<f64>) -> Result<Self> {
        Ok(self.renamed(clusters, groups.count(), Some(weights)))
    }
}
