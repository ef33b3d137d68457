//! Surfaces, whose graphs give the Laplace–Beltrami operator.

use super::delaunay::{FLAT, Intrinsic, next};
use super::{Lists, polygon};
use crate::error::ensure;
use crate::graph::{Entries, Listing, Rules};
use crate::parallel::Share;
use crate::{Error, Graph, Result, parallel};

/// The sides of both faces of every triangle need 32-bit indices.
const MAX_TRIANGLES: usize = u32::MAX as usize / 6;

/// Triangles in space. They may be degenerate, and any number may meet at an edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Surface {
    positions: Vec<[f64; 3]>,
    triangles: Vec<[u32; 3]>,
    collapsed: usize,
}

/// What was changed on the way from a surface to its graph.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SurfaceTally {
    /// Triangles dropped because they name a vertex twice.
    pub collapsed: usize,
    /// Edges flipped because their weight was negative.
    pub flips: usize,
    /// Edges dropped because their weight is 0, as the diagonal of a rectangle's is.
    pub zeros: usize,
}

pub(super) fn ensure_finite(positions: &[[f64; 3]]) -> Result<()> {
    let Some(vertex) = positions.iter().position(|p| !p.iter().all(|x| x.is_finite())) else {
        return Ok(());
    };
    let problem = format!("lies at {:?}; give it finite coordinates", positions[vertex]);
    Err(Error::Vertex { vertex, problem })
}

impl Surface {
    /// The surface of these polygons, each a list of indices into `positions`.
    pub fn new(positions: Vec<[f64; 3]>, polygons: &Lists) -> Result<Self> {
        ensure_finite(&positions)?;
        polygons.check_below(positions.len(), "vertex")?;
        let mut triangles = Vec::with_capacity(polygons.count());
        for corners in polygons.iter() {
            polygon::triangulate(corners, &positions, &mut triangles)?;
        }
        let all = triangles.len();
        triangles.retain(|&[a, b, c]| a != b && b != c && c != a);
        ensure!(
            (1..=MAX_TRIANGLES).contains(&triangles.len()),
            Input,
            "the surface has {} triangles with three different corners; give 1 to {MAX_TRIANGLES}",
            triangles.len()
        );
        Ok(Self { positions, collapsed: all - triangles.len(), triangles })
    }

    /// Where each vertex lies.
    pub fn positions(&self) -> &[[f64; 3]] {
        &self.positions
    }

    /// The corners of each triangle.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The positions and the triangles.
    pub fn into_parts(self) -> (Vec<[f64; 3]>, Vec<[u32; 3]>) {
        (self.positions, self.triangles)
    }

    /// The vertices at the edges that belong to one of these triangles alone, ascending.
    pub fn border(triangles: &[[u32; 3]]) -> Vec<u32> {
        super::simplices::border(triangles.iter().map(|corners| &corners[..]), false)
    }

    /// The sides of the triangles, each of weight 1.
    pub fn edge_graph(&self) -> Result<Graph> {
        let sides = self.triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
        Graph::from_edges(self.positions.len(), sides)
    }

    /// The graph with the weights `½ (cot α + cot β)` and a third of the adjacent area at each
    /// vertex, both on the intrinsic Delaunay triangulation, so that no weight is negative.
    ///
    /// A vertex in no triangle is isolated, and gets the mean area.
    pub fn graph(&self) -> Result<(Graph, SurfaceTally)> {
        let n = self.positions.len();
        let mut intrinsic = Intrinsic::new(&self.positions, &self.triangles).ok_or_else(|| {
            Error::Input(
                "the edges' mean length is not between 1e-140 and 1e140; check the coordinates"
                    .into(),
            )
        })?;
        let flips = intrinsic.make_delaunay();
        let Intrinsic { starts, twins, scale, sheets, .. } = &intrinsic;
        let share = 1.0 / *sheets as f64;
        let edge = |side: usize| {
            let weight = intrinsic.weight(side);
            (starts[side], starts[next(side)], if weight > FLAT { share * weight } else { 0.0 })
        };
        let runs: Vec<Entries> = parallel::spans(starts.len(), 1 << 15)
            .par_map(|sides| sides.filter(|&side| side < twins[side] as usize).map(edge).collect());
        let mut areas = vec![0.0; n];
        for (triangle, corners) in starts.chunks(3).enumerate() {
            let third = intrinsic.area(3 * triangle) * share / 3.0 * scale * scale;
            corners.iter().for_each(|&vertex| areas[vertex as usize] += third);
        }
        let mean = areas.iter().sum::<f64>() / n as f64;
        areas.iter_mut().filter(|area| **area == 0.0).for_each(|area| *area = mean);
        let sheets = *sheets;
        drop(intrinsic);
        let (graph, tally) = Rules::default().read(n, &runs, Listing::Summed, true)?;
        let tally = SurfaceTally {
            collapsed: self.collapsed,
            flips: flips.div_ceil(sheets),
            zeros: tally.zeros / sheets,
        };
        Ok((graph.with_areas(areas)?, tally))
    }
}
