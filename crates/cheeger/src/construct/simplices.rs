//! Linear finite elements on segments, triangles and tetrahedra, in a space of any dimension.

use super::Lists;
use crate::error::ensure;
use crate::graph::MAX_EDGES;
use crate::parallel::{self, CHUNK, Share};
use crate::{Graph, Result};

/// A simplex that is thinner than this share of its length has no inside.
const FLAT: f64 = 1e-9;
/// A weight that cancels to this share of its terms is 0, as at a right angle.
const ROUNDING: f64 = 1e-10;

/// Simplices of one dimension, from 1 to 3.
pub struct Simplices<'a> {
    /// The coordinates of the vertices, `width` for each.
    pub coordinates: &'a [f64],
    pub width: usize,
    pub cells: &'a Lists,
    /// What each simplex counts for: 1, unless they cover the domain several times.
    pub share: f64,
}

/// The stiffness and the lumped masses of some simplices.
pub struct Assembly {
    /// Its weights may be negative.
    pub signed: Graph,
    /// 0 for a vertex that is in no simplex.
    pub masses: Vec<f64>,
    /// The simplices that were left out as flat.
    pub flat: usize,
}

/// A simplex's volume, and the weights between its corners.
#[derive(Clone, Copy, Default)]
struct Element {
    volume: f64,
    weights: [f64; 6],
}

fn pair(a: usize, b: usize) -> usize {
    a.max(b) * (a.max(b) - 1) / 2 + a.min(b)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

impl Simplices<'_> {
    /// The weights are `−volume · ∇φᵢ · ∇φⱼ` for the hat functions `φ`. The gradients come from a QR
    /// factorisation of the edges, as their Gram matrix would square a sliver's condition.
    fn element(&self, corners: &[u32], axes: &mut Vec<f64>) -> Option<Element> {
        let (width, dimension) = (self.width, corners.len() - 1);
        let point = |corner: u32| &self.coordinates[corner as usize * width..][..width];
        axes.clear();
        for &corner in &corners[1..] {
            axes.extend(point(corner).iter().zip(point(corners[0])).map(|(to, from)| to - from));
        }
        let size = axes.iter().fold(0.0, |most, x| x.abs().max(most));
        axes.iter_mut().for_each(|x| *x /= size);
        let (mut upper, mut volume) = ([[0.0; 3]; 3], self.share);
        for j in 0..dimension {
            let (known, rest) = axes.split_at_mut(j * width);
            let edge = &mut rest[..width];
            for (i, axis) in known.chunks(width).enumerate() {
                upper[i][j] = dot(axis, edge);
                edge.iter_mut().zip(axis).for_each(|(x, axis)| *x -= upper[i][j] * axis);
            }
            upper[j][j] = Some(dot(edge, edge).sqrt()).filter(|&height| height > FLAT)?;
            edge.iter_mut().for_each(|x| *x /= upper[j][j]);
            volume *= upper[j][j] / (j + 1) as f64;
        }
        let mut gradients = [[0.0; 3]; 4];
        for i in (0..dimension).rev() {
            for axis in 0..dimension {
                let later: f64 =
                    (i + 1..dimension).map(|j| upper[i][j] * gradients[j + 1][axis]).sum();
                gradients[i + 1][axis] = (f64::from(i == axis) - later) / upper[i][i];
                gradients[0][axis] -= gradients[i + 1][axis];
            }
        }
        let lengths = gradients.map(|gradient| dot(&gradient, &gradient).sqrt());
        if lengths.iter().any(|length| length * FLAT > 1.0) {
            return None;
        }
        let (mut weights, unit) = ([0.0; 6], volume * size.powi(dimension as i32 - 2));
        for (a, b) in (0..=dimension).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let product = dot(&gradients[a], &gradients[b]);
            if product.abs() > ROUNDING * lengths[a] * lengths[b] {
                weights[pair(a, b)] = -unit * product;
            }
        }
        Some(Element { volume: volume * size.powi(dimension as i32), weights })
    }

    pub fn assemble(&self) -> Result<Assembly> {
        let (n, cells) = (self.coordinates.len() / self.width, self.cells);
        ensure!(
            cells.items().len() <= MAX_EDGES / 2,
            Input,
            "there are {} elements, which may be past the limit of {MAX_EDGES} edges; give fewer",
            cells.count()
        );
        let mut elements = vec![Element::default(); cells.count()];
        parallel::fill_chunks(&mut elements, CHUNK, &|first, elements| {
            let mut axes = Vec::new();
            for (cell, element) in (first..).zip(elements) {
                *element = self.element(cells.get(cell), &mut axes).unwrap_or_default();
            }
        });
        let total = parallel::sum(elements.len(), |cell| elements[cell].volume);
        ensure!(
            (1e-280..1e280).contains(&total),
            Input,
            "the elements have a total volume of {total}; check the coordinates"
        );
        let around = cells.transposed(n);
        // Both ends of an edge add its terms in the order of the cells, and so agree exactly.
        let blocks = parallel::spans(n, CHUNK).par_map(|vertices| {
            let (mut rows, mut edges, mut terms) =
                (Vec::new(), Vec::new(), Vec::<(u32, f64, f64)>::new());
            for vertex in vertices {
                let mut mass = 0.0;
                for &cell in around.get(vertex) {
                    let (corners, element) = (cells.get(cell as usize), &elements[cell as usize]);
                    let own =
                        corners.iter().position(|&corner| corner as usize == vertex).unwrap_or(0);
                    mass += element.volume / corners.len() as f64;
                    for (other, &corner) in corners.iter().enumerate().filter(|&(at, _)| at != own)
                    {
                        let weight = element.weights[pair(own, other)];
                        terms.push((corner, weight, weight.abs()));
                    }
                }
                terms.sort_by_key(|term| term.0);
                let sums = terms.chunk_by(|a, b| a.0 == b.0).map(|run| {
                    run[1..]
                        .iter()
                        .fold(run[0], |sum, term| (sum.0, sum.1 + term.1, sum.2 + term.2))
                });
                let before = edges.len();
                edges.extend(
                    sums.filter(|sum| sum.1.abs() > ROUNDING * sum.2).map(|sum| (sum.0, sum.1)),
                );
                rows.push(((edges.len() - before) as u32, mass));
                terms.clear();
            }
            (rows, edges)
        });
        let (mut offsets, masses): (Vec<u32>, _) =
            blocks.iter().flat_map(|block| &block.0).copied().unzip();
        offsets.insert(0, 0);
        (0..n).for_each(|vertex| offsets[vertex + 1] += offsets[vertex]);
        let (neighbors, weights) = blocks.into_iter().flat_map(|block| block.1).unzip();
        let flat = elements.iter().filter(|element| element.volume == 0.0).count();
        Ok(Assembly { signed: Graph::from_rows(offsets, neighbors, Some(weights)), masses, flat })
    }
}

impl Assembly {
    /// The graph with its areas. A vertex in no simplex is isolated, and gets the mean mass.
    pub fn graph(mut self) -> Result<Graph> {
        let mean = self.masses.iter().sum::<f64>() / self.masses.len() as f64;
        self.masses.iter_mut().filter(|mass| **mass == 0.0).for_each(|mass| *mass = mean);
        Graph::from_signed(self.signed).with_areas(self.masses)
    }
}

/// The vertices of the facets that belong to one cell alone, ascending. A cell is a simplex if it is
/// `solid`, and otherwise a polygon or a segment.
pub fn border<'a>(cells: impl Iterator<Item = &'a [u32]>, solid: bool) -> Vec<u32> {
    let mut facets = Vec::new();
    for corners in cells {
        let span = if solid { 3 } else { (corners.len() - 1).min(2) };
        facets.extend((0..corners.len()).map(|first| {
            let mut facet = [crate::NONE; 3];
            (0..span).for_each(|at| facet[at] = corners[(first + at) % corners.len()]);
            facet.sort_unstable();
            facet
        }));
    }
    parallel::sort(&mut facets);
    let single = facets.chunk_by(|a, b| a == b).filter(|run| run.len() == 1).map(|run| run[0]);
    // A quadrangle that names a corner twice has a side of no length.
    let single = single.filter(|facet| facet[0] != facet[1]);
    let mut vertices: Vec<u32> = single.flatten().filter(|&vertex| vertex != crate::NONE).collect();
    vertices.sort_unstable();
    vertices.dedup();
    vertices
}
