//! Induced subgraphs, which also renumber.

use super::Graph;
use crate::error::ensure;
use crate::graph::Ties;
use crate::parallel::{self, Share};
use crate::{NONE, Result};

impl Graph {
    /// The subgraph on these distinct vertices, numbered in the order given, with their
    /// weights, areas, masses and walls.
    pub fn subgraph(&self, vertices: &[u32]) -> Result<Self> {
        let mut places = vec![NONE; self.vertex_count()];
        for (place, &vertex) in vertices.iter().enumerate() {
            ensure!(
                places.get(vertex as usize) == Some(&NONE),
                Input,
                "vertex {vertex} is repeated or not in the graph; list each vertex once"
            );
            places[vertex as usize] = place as u32;
        }
        let pick = |values: &[f64], width: usize| {
            vertices.iter().flat_map(|&v| &values[v as usize * width..][..width]).copied().collect()
        };
        Ok(Self {
            vertex_weights: self.vertex_weights().map(|weights| pick(weights, self.constraints)),
            constraints: self.constraints,
            areas: self.areas().map(|areas| pick(areas, 1)),
            links: self.links().map(|links| links.among(vertices, &places).into()),
            ..self
                .induced(vertices, |vertex| places[vertex])
                .with_domain_of(self, vertices, &places)
        })
    }

    /// The edges among `vertices`. `place` gives a vertex's index in that list, or [`NONE`].
    pub(crate) fn induced(&self, vertices: &[u32], place: impl Fn(usize) -> u32 + Sync) -> Self {
        let n = self.vertex_count();
        let (halo, ghosts) = self.halo().map(|halo| halo.derive(vertices.len(), &place)).unzip();
        let ghosts = ghosts.unwrap_or_default();
        let whole = vertices.len() == n && !ghosts.contains(&NONE);
        self.rows_of(vertices, whole, |u| if u < n { place(u) } else { ghosts[u - n] })
            .with_halo(halo)
    }

    /// [`induced`](Self::induced) on this rank's vertices alone, as a graph of its own.
    pub(crate) fn induced_here(
        &self,
        vertices: &[u32],
        place: impl Fn(usize) -> u32 + Sync,
    ) -> Self {
        let n = self.vertex_count();
        let whole = vertices.len() == n && self.halo().is_none();
        self.rows_of(vertices, whole, |u| if u < n { place(u) } else { NONE })
    }

    /// The graph on `count` vertices, of which `band` are the first. `place` gives each
    /// neighbour its vertex there, and several outside the band may share one.
    pub(crate) fn banded(&self, band: &[u32], count: usize, place: impl Fn(usize) -> u32) -> Self {
        let (mut offsets, mut neighbors, mut weights) = (vec![0], Vec::new(), Vec::new());
        let (mut ties, mut outer) = (Ties::new(count), vec![Vec::new(); count - band.len()]);
        for (&vertex, own) in band.iter().zip(0u32..) {
            ties.clear();
            ties.add_edges(self, vertex as usize, &place);
            neighbors.extend_from_slice(ties.parts());
            for (other, weight) in ties.iter() {
                weights.push(weight);
                if let Some(outside) = (other as usize).checked_sub(band.len()) {
                    outer[outside].push((own, weight));
                }
            }
            offsets.push(neighbors.len() as u32);
        }
        for row in outer {
            neighbors.extend(row.iter().map(|edge| edge.0));
            weights.extend(row.iter().map(|edge| edge.1));
            offsets.push(neighbors.len() as u32);
        }
        Self::from_rows(offsets, neighbors, Some(weights))
    }

    /// `whole` promises that no neighbour is left out.
    fn rows_of(&self, vertices: &[u32], whole: bool, place: impl Fn(usize) -> u32 + Sync) -> Self {
        let chunk = self.chunk();
        let mut offsets = parallel::tabulate_by(vertices.len() + 1, 2 * chunk, |row| {
            let Some(before) = row.checked_sub(1) else { return 0 };
            let neighbors = self.neighbors(vertices[before] as usize);
            if whole {
                return neighbors.len() as u32;
            }
            neighbors.iter().filter(|&&u| place(u as usize) != NONE).count() as u32
        });
        for row in 0..vertices.len() {
            offsets[row + 1] += offsets[row];
        }
        let total = offsets[vertices.len()] as usize;
        let weighted = self.weights.is_some();
        let mut neighbors = vec![0; total];
        let mut weights = vec![0.0; if weighted { total } else { 0 }];
        let lengths = || {
            let firsts = (0..vertices.len()).step_by(chunk);
            firsts.map(|row| (offsets[vertices.len().min(row + chunk)] - offsets[row]) as usize)
        };
        let weight_pieces =
            parallel::split(&mut weights, lengths().map(|n| n * usize::from(weighted)));
        vertices
            .chunks(chunk)
            .zip(parallel::split(&mut neighbors, lengths()))
            .zip(weight_pieces)
            .par_each(|((vertices, neighbors), weights)| {
                let mut next = 0;
                for &vertex in vertices {
                    self.for_each_edge(vertex as usize, |u, weight| {
                        let u = place(u);
                        if u != NONE {
                            neighbors[next] = u;
                            if weighted {
                                weights[next] = weight;
                            }
                            next += 1;
                        }
                    });
                }
            });
        Self::from_rows(offsets, neighbors, weighted.then_some(weights))
    }
}
