//! Places for the vertices of a graph, from its edges alone.
//!
//! Each component is laid out by the method that suits it, and the components are put on shelves.

mod embed;
mod factor;
mod flatten;
mod forces;
mod pivots;
mod shelves;
mod stress;

pub use factor::{Entry, FactorPattern};

use self::forces::Law;
use self::pivots::Pivots;
use crate::error::ensure;
use crate::graph::{Groups, profile};
use crate::parallel::{self, Share};
use crate::{Graph, Monitor, Result};

/// Up to this many vertices, the distances between all pairs are affordable.
const FEW: usize = 600;
/// Up to this many vertices, a network of any kind reads best with its distances kept.
const TINY: usize = 70;
/// A mesh is folded if more than this share of its vertices lie on top of distant ones.
const FOLDED: f64 = 0.02;

type Place = [f32; 3];

/// Settings for [`layout`].
#[derive(Clone, Debug, Default)]
pub struct LayoutOptions {
    /// The seed of all random choices.
    pub seed: u64,
    /// Progress and cancellation.
    pub monitor: Monitor,
}

/// How a component was laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Distances in the picture follow the numbers of steps in the graph.
    Distances,
    /// A mesh of triangles is spread over a disc, with its longest boundary as the rim.
    Flattened,
    /// Neighbours lie close together, and long distances mean nothing.
    Neighbors,
}

/// A place for each vertex.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Layout {
    /// The places. Their unit and their directions mean nothing.
    pub positions: Vec<[f32; 3]>,
    /// 2, with every third coordinate 0, or 3 for a mesh that would lie over itself in the plane.
    pub dimension: usize,
    /// The method of the largest component.
    pub method: Method,
}

impl Layout {
    fn flat(places: impl IntoIterator<Item = [f32; 2]>, method: Method) -> Self {
        Self {
            positions: places.into_iter().map(|[x, y]| [x, y, 0.0]).collect(),
            dimension: 2,
            method,
        }
    }
}

/// Lays out a graph, or embeds the points of a [`NeighborGraph`](crate::NeighborGraph) in the
/// plane. No clustering has a part in it, so the picture is independent evidence of one.
///
/// ```
/// let path = cheeger::Graph::from_edges(4, [(0, 1), (1, 2), (2, 3)])?;
/// let places = cheeger::layout::layout(&path, &Default::default())?.positions;
/// let length = (places[0][0] - places[3][0]).hypot(places[0][1] - places[3][1]);
/// assert!((length - 3.0).abs() < 0.1);
/// # Ok::<(), cheeger::Error>(())
/// ```
pub fn layout(graph: &Graph, options: &LayoutOptions) -> Result<Layout> {
    ensure!(graph.halo().is_none(), Input, "a layout needs the whole graph on one machine");
    options.monitor.report("layout", 0.0)?;
    parallel::enter(|| {
        let (n, components) = (graph.vertex_count(), graph.components());
        let of_points = graph.nearest().is_some();
        if components.count() <= 1 {
            let mut found = of_component(graph, of_points, 1.0, options)?;
            // Copies of a point lie where the first of them does.
            let mut firsts = vec![None; graph.originals().map_or(0, <[u32]>::len)];
            for (place, &point) in
                found.positions.iter_mut().zip(graph.originals().unwrap_or_default())
            {
                *place = *firsts[point as usize].get_or_insert(*place);
            }
            return Ok(found);
        }
        let groups = Groups::new(&components.labels, components.count());
        let (local, mut members) = (groups.places(n), groups.iter().collect::<Vec<_>>());
        members.sort_by_key(|own| std::cmp::Reverse(own.len()));
        let quiet = LayoutOptions { monitor: options.monitor.silent(), ..*options };
        let mut layouts = members.iter().par_try(|own| {
            let share = own.len() as f64 / n as f64;
            of_component(&graph.induced(own, |v| local[v]), of_points, share, &quiet)
        })?;
        shelves::arrange(&mut layouts);
        // A crumb in space is no reason to tilt the whole picture.
        let Layout { dimension, method, .. } = layouts[0];
        let mut positions = vec![[0.0; 3]; n];
        for (own, layout) in members.iter().zip(&layouts) {
            for (&vertex, &[x, y, z]) in own.iter().zip(&layout.positions) {
                positions[vertex as usize] = [x, y, if dimension == 3 { z } else { 0.0 }];
            }
        }
        Ok(Layout { positions, dimension, method })
    })
}

/// Lays out a connected graph, which gets this `share` of the work that a layout may take.
fn of_component(
    graph: &Graph,
    of_points: bool,
    share: f64,
    options: &LayoutOptions,
) -> Result<Layout> {
    /// The pairs of vertices that all components together may relax.
    const PAIRS: f64 = 4e6;
    let n = graph.vertex_count();
    options.monitor.check()?;
    if n <= 2 {
        return Ok(Layout::flat((0..n).map(|vertex| [vertex as f32, 0.0]), Method::Distances));
    }
    let law = if of_points { Law::POINTS } else { Law::NETWORK };
    let embedded = |start| {
        Ok(Layout::flat(embed::embed(graph, law, start, share, options)?, Method::Neighbors))
    };
    let is_few = n <= FEW && (n * n) as f64 <= share * PAIRS;
    // An embedding would draw the branches of a small, sparse network as lumps.
    let is_plain = match of_points {
        true => n <= TINY / 4,
        false => n <= TINY || (is_few && graph.edge_count() < 2 * n),
    };
    // In a small world all distances in steps look alike, and show no shape.
    if !is_plain
        && (of_points || profile::is_small_world(graph) || profile::Profile::new(graph).irregular)
    {
        return embedded(None);
    }
    let pivots = Pivots::new(graph, &options.monitor)?;
    // A mesh in up to three dimensions is at least this wide.
    if !is_plain
        && f64::from(pivots.diameter()) < (0.7 * (n as f64).cbrt()).max(1.45 * (n as f64).log2())
    {
        return embedded(None);
    }
    let mut places = pivots.places();
    if is_few {
        return Ok(Layout::flat(stress::relax(graph, &places, options.seed), Method::Distances));
    }
    smooth(graph, &mut places);
    widen(graph, &mut places);
    let flat = places.iter().map(|&[x, y, _]| [x, y]);
    let with_degree = |most: usize| (0..n).filter(|&v| graph.neighbors(v).len() <= most).count();
    // Leaves of one vertex have the same distances, and so would have one place.
    let is_leafy = 20 * with_degree(1) > n;
    if is_plain || (!is_leafy && pivots.folded_share(&places) <= FOLDED) {
        return Ok(Layout::flat(flat, Method::Distances));
    }
    if let Some(places) = flatten::flatten(graph, &options.monitor)? {
        return Ok(Layout::flat(places, Method::Flattened));
    }
    if is_leafy || 5 * with_degree(2) > n {
        // In a network of roads or wires, branches lie on each other in space too.
        return embedded(Some(flat.collect()));
    }
    Ok(Layout { positions: places, dimension: 3, method: Method::Distances })
}

/// Classical scaling squeezes the shorter axes. This widens them until edges are as long along each.
fn widen(graph: &Graph, places: &mut [Place]) {
    let mut squares = [0.0f64; 3];
    for u in (0..places.len()).step_by(places.len().div_ceil(20_000) | 1) {
        for &v in graph.neighbors(u) {
            (0..3).for_each(|axis| {
                squares[axis] += f64::from(places[u][axis] - places[v as usize][axis]).powi(2)
            });
        }
    }
    // An axis along which the graph has no extent must not be blown up.
    let factors =
        squares.map(|square| (squares[0] / square.max(1e-30)).sqrt().clamp(0.5, 2.0) as f32);
    places.iter_mut().for_each(|place| (0..3).for_each(|axis| place[axis] *= factors[axis]));
}

/// Evens out the ridges that whole numbers of steps leave, where they are wide enough to see.
fn smooth(graph: &Graph, places: &mut [Place]) {
    for _ in 0..(800_000 / places.len()).min(4) {
        for vertex in 0..places.len() {
            let around = graph.neighbors(vertex);
            let sum = |axis: usize| around.iter().map(|&v| places[v as usize][axis]).sum::<f32>();
            places[vertex] = [0, 1, 2]
                .map(|axis| (places[vertex][axis] + sum(axis) / around.len() as f32) / 2.0);
        }
    }
}

/// The least and the greatest coordinate along an axis.
fn extent<const N: usize>(places: &[[f32; N]], axis: usize) -> [f32; 2] {
    let widen =
        |[low, high]: [f32; 2], place: &[f32; N]| [low.min(place[axis]), high.max(place[axis])];
    places.iter().fold([f32::MAX, f32::MIN], widen)
}
