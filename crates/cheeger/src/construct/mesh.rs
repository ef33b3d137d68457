//! Finite-element meshes, as the graph of their elements or of their nodes.

use super::simplices::{self, Simplices};
use super::{Lists, Surface, SurfaceTally};
use crate::error::ensure;
use crate::graph::{Entries, Listing, MAX_EDGES, Rules};
use crate::parallel::{self, CHUNK, Share};
use crate::{Error, Graph, NONE, Result};

/// The most nodes in an element: a hexahedron of order nine has this many.
const MAX_NODES: usize = 1000;
/// The most elements that may meet at the nodes through which an element's neighbours are
/// sought. More would make the work quadratic.
const MAX_CANDIDATES: usize = 5000;

/// The shape of an element, whose first nodes are its corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Shape {
    Point,
    Line,
    Triangle,
    Quadrangle,
    Tetrahedron,
    Pyramid,
    Prism,
    Hexahedron,
}

impl Shape {
    /// The number of corners.
    pub fn corners(self) -> usize {
        [1, 2, 3, 4, 4, 5, 6, 8][self as usize]
    }

    /// The dimension.
    pub fn dimension(self) -> usize {
        [0, 1, 2, 2, 3, 3, 3, 3][self as usize]
    }
}

/// Elements, each a list of nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct Mesh {
    node_count: usize,
    elements: Lists,
    shapes: Vec<Shape>,
}

impl Mesh {
    /// A mesh whose elements have these shapes, all of one dimension. `shapes` is empty where
    /// they are not known.
    pub fn new(node_count: usize, elements: Lists, shapes: Vec<Shape>) -> Result<Self> {
        elements.check_below(node_count, "node")?;
        ensure!(
            elements.count() > 0,
            Input,
            "the mesh has no elements; mesh the geometry before saving it"
        );
        let fits = |(shape, nodes): (&Shape, &[u32])| {
            shape.corners() <= nodes.len() && shape.dimension() == shapes[0].dimension()
        };
        ensure!(
            shapes.is_empty()
                || shapes.len() == elements.count() && shapes.iter().zip(elements.iter()).all(fits),
            Input,
            "the shapes do not fit the elements; give one for each, all of one dimension"
        );
        ensure!(
            elements.iter().all(|nodes| (1..=MAX_NODES).contains(&nodes.len())),
            Input,
            "an element has no nodes or more than {MAX_NODES}; check that each is on a line of its own"
        );
        Ok(Self { node_count, elements, shapes })
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.node_count
    }

    /// The nodes of each element.
    pub fn elements(&self) -> &Lists {
        &self.elements
    }

    /// The shape of each element; empty where they are not known.
    pub fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    /// The corners of an element, or all its nodes if its shape is not known.
    pub fn corners(&self, element: usize) -> &[u32] {
        let nodes = self.elements.get(element);
        self.shapes.get(element).map_or(nodes, |shape| &nodes[..shape.corners()])
    }

    /// The graph that joins elements with a common face, or a common side in two dimensions,
    /// and the number of shared nodes that this was taken to mean.
    pub fn element_graph(&self) -> Result<(Graph, usize)> {
        let smallest = self.elements.iter().map(<[u32]>::len).min().unwrap_or(0);
        let mut common = match (self.shapes.first(), smallest) {
            (Some(shape), _) => shape.dimension().max(1),
            (None, ..=2) => 1,
            (None, 3) => 2,
            (None, 4..=9) => 3,
            (None, _) => 4,
        };
        let mut graph = self.element_graph_sharing(common)?;
        // Four nodes make a tetrahedron or a quadrangle, and only tetrahedra share three.
        if self.shapes.is_empty() && smallest == 4 && 2 * graph.edge_count() < graph.vertex_count()
        {
            common = 2;
            graph = self.element_graph_sharing(common)?;
        }
        Ok((graph, common))
    }

    /// The graph that joins elements with at least `common` of their [`corners`](Self::corners)
    /// in common.
    pub fn element_graph_sharing(&self, common: usize) -> Result<Graph> {
        ensure!(common > 0, Option, "`common_nodes` is 0; give 1 or more");
        let count = self.elements.count();
        let distinct = |element| {
            let mut nodes = self.corners(element).to_vec();
            nodes.sort_unstable();
            nodes.dedup();
            nodes
        };
        let corners: Lists = (0..count).map(distinct).collect();
        let around = corners.transposed(self.node_count);
        let neighbors = |elements: std::ops::Range<usize>| {
            let (mut pairs, mut lists, mut candidates) = (Vec::new(), Vec::new(), Vec::new());
            for element in elements {
                let later = |&node: &u32| {
                    let all = around.get(node as usize);
                    &all[all.partition_point(|&other| other as usize <= element)..]
                };
                lists.clear();
                lists.extend(corners.get(element).iter().map(later));
                // A neighbour is in `common` lists, and so in one beyond the longest `common − 1`.
                lists.sort_unstable_by_key(|list| list.len());
                let (short, long) = lists.split_at(lists.len().saturating_sub(common - 1));
                if short.last().is_some_and(|list| list.len() > MAX_CANDIDATES) {
                    let problem = format!(
                        "meets more than {MAX_CANDIDATES} other elements at one face; check the mesh"
                    );
                    return Err(Error::Vertex { vertex: element, problem });
                }
                candidates.clear();
                short.iter().for_each(|list| candidates.extend_from_slice(list));
                candidates.sort_unstable();
                for run in candidates.chunk_by(u32::eq) {
                    let more = long.iter().filter(|list| list.binary_search(&run[0]).is_ok());
                    if run.len() + more.count() >= common {
                        pairs.push([element as u32, run[0]]);
                    }
                }
            }
            Ok(Entries::unweighted(pairs))
        };
        let runs = parallel::spans(count, CHUNK).par_try(neighbors)?;
        Ok(Rules::default().read(count, &runs, Listing::Edges, false)?.0)
    }

    /// For each node, a part that has one of its elements, or [`NONE`] if no part does. A node
    /// between parts goes to the one that owns the fewest so far.
    pub fn node_owners(&self, parts: &[u32]) -> Result<Vec<u32>> {
        let count = self.elements.count();
        ensure!(
            parts.len() == count,
            Input,
            "there are {} parts for {count} elements; give one for each",
            parts.len()
        );
        let around = self.elements.transposed(self.node_count);
        let holders = |node: usize| {
            around
                .get(node)
                .iter()
                .map(|&element| parts[element as usize])
                .filter(|&part| part != NONE)
        };
        let (mut owners, mut owned) =
            (vec![NONE; self.node_count], std::collections::BTreeMap::new());
        for is_shared in [false, true] {
            for (node, owner) in owners.iter_mut().enumerate().filter(|(_, owner)| **owner == NONE)
            {
                let Some(first) = holders(node).next() else { continue };
                *owner = match is_shared {
                    true => holders(node).min_by_key(|part| owned.get(part)).unwrap_or(first),
                    false if holders(node).all(|part| part == first) => first,
                    false => continue,
                };
                *owned.entry(*owner).or_insert(0usize) += 1;
            }
        }
        Ok(owners)
    }

    /// For each face, edge or point, given by its nodes, the first element that has them all.
    pub fn hosts<'a>(&self, faces: impl Iterator<Item = &'a [u32]>) -> Vec<Option<u32>> {
        let around = std::cell::LazyCell::new(|| self.elements.transposed(self.node_count));
        let of = |&node: &u32| {
            if (node as usize) < self.node_count { around.get(node as usize) } else { &[] }
        };
        let host = |face: &[u32]| {
            let has_all =
                |element: &u32| face.iter().all(|node| of(node).binary_search(element).is_ok());
            face.iter().map(of).min_by_key(|elements| elements.len())?.iter().copied().find(has_all)
        };
        faces.map(host).collect()
    }

    /// The corners of each element of a mesh of segments, polygons or tetrahedra, and their dimension.
    fn cells(&self) -> Result<(Lists, usize)> {
        let dimension = self.shapes.first().map_or(0, |shape| shape.dimension());
        ensure!(
            dimension > 0
                && (dimension < 3 || self.shapes.iter().all(|&shape| shape == Shape::Tetrahedron)),
            Input,
            "a mesh is a domain only if it is made of segments, triangles, quadrangles or tetrahedra; \
             split other elements into those, or take it as a graph"
        );
        Ok(((0..self.elements.count()).map(|element| self.corners(element)).collect(), dimension))
    }

    /// The corners on the boundary of a mesh of segments, polygons or tetrahedra, ascending.
    pub fn border(&self) -> Result<Vec<u32>> {
        let (cells, dimension) = self.cells()?;
        Ok(simplices::border(cells.iter(), dimension == 3))
    }

    /// The graph on the nodes whose Laplacian and areas are the stiffness and the lumped mass of
    /// linear elements. Polygons make a [`Surface`]. Obtuse tetrahedra give
    /// [negative weights](Graph::negative_weights), and flat ones count as collapsed.
    pub fn domain_graph(&self, nodes: &[[f64; 3]]) -> Result<(Graph, SurfaceTally)> {
        let (cells, dimension) = self.cells()?;
        let count = self.node_count;
        ensure!(
            nodes.len() == count,
            Input,
            "there are {} positions for {count} nodes; give one for each",
            nodes.len()
        );
        if dimension == 2 {
            return Surface::new(nodes.to_vec(), &cells)?.graph();
        }
        super::surface::ensure_finite(nodes)?;
        let coordinates = nodes.as_flattened();
        let assembly = Simplices { coordinates, width: 3, cells: &cells, share: 1.0 }.assemble()?;
        let tally = SurfaceTally { collapsed: assembly.flat, ..SurfaceTally::default() };
        Ok((assembly.graph()?, tally))
    }

    /// The graph that joins all nodes of each element, which is the pattern of the stiffness
    /// matrix.
    pub fn node_graph(&self) -> Result<Graph> {
        let pairs: usize =
            self.elements.iter().map(|nodes| nodes.len() * (nodes.len() - 1) / 2).sum();
        ensure!(
            pairs <= MAX_EDGES,
            Input,
            "the elements hold {pairs} pairs of nodes, above the limit of {MAX_EDGES}; use the element graph"
        );
        let around = self.elements.transposed(self.node_count);
        let neighbors = |nodes: std::ops::Range<usize>| {
            let (mut pairs, mut later) = (Vec::new(), Vec::new());
            for node in nodes {
                let all = around
                    .get(node)
                    .iter()
                    .flat_map(|&element| self.elements.get(element as usize));
                later.clear();
                later.extend(all.copied().filter(|&other| other as usize > node));
                later.sort_unstable();
                later.dedup();
                pairs.extend(later.iter().map(|&other| [node as u32, other]));
            }
            Entries::unweighted(pairs)
        };
        let runs = parallel::spans(self.node_count, CHUNK).par_map(neighbors);
        Ok(Rules::default().read(self.node_count, &runs, Listing::Edges, false)?.0)
    }
}
