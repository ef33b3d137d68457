//! The vertices of a network as points, in which its noise is left out.

use super::tuning::BLOCKS;
use crate::cluster::Task;
use crate::eigen::{Request, eigenpairs};
use crate::{Block, Graph, Laplacian, Result};

pub struct Embedding {
    pub vectors: Block,
    /// The sum of their squared eigenvalues without the noise's part, if all the rest is noise.
    pub signal: Option<f64>,
    /// The least of those eigenvalues over the noise.
    pub clarity: f64,
}

/// The eigenvectors of the random walk, each as long as it stands above the noise or the last of
/// them. `None` if too many are of one height, as along a manifold.
pub fn embedding(task: &Task<'_>, degree: usize) -> Result<Option<Embedding>> {
    // Crumbs would each take an eigenvector. They stay at the origin.
    let (components, options) = (task.graph.components(), task.options);
    let is_large = |&size: &usize| BLOCKS.crumb * size >= task.size();
    let sizes = &components.sizes;
    let vertices = (0..task.size() as u32)
        .filter(|&v| is_large(&sizes[components.labels[v as usize] as usize]));
    let vertices: Vec<u32> = vertices.collect();
    let (n, large) = (vertices.len(), sizes.iter().filter(|size| is_large(size)).count());
    if 2 * n < task.size() || (task.k > 0 && n < task.size()) {
        return Ok(None);
    }
    let core = (n < task.size()).then(|| task.graph.subgraph(&vertices)).transpose()?;
    let graph = core.as_ref().unwrap_or(&task.graph);
    let masses = Laplacian::Normalized.masses(graph)?;
    let squares = squares(graph)?;
    // It takes many ties to tell many blocks apart.
    let most = BLOCKS.widths[0].max(degree / 2);
    let fits = |&&width: &&usize| (task.k..=most).contains(&width) && 3 * (1 + width) <= n;
    let mut widths = BLOCKS.widths.iter().filter(fits).peekable();
    while let Some(width) = widths.next() {
        let rough = Request::rough(1 + width, options.seed, &options.monitor);
        let pairs = eigenpairs(graph, &masses, &Request { tolerance: BLOCKS.tolerance, ..rough })?;
        let heights: Vec<f64> = pairs.values.iter().map(|value| 1.0 - value).collect();
        // What these leave of the squares would fill a semicircle out to here (Wigner).
        let rest = squares - heights.iter().map(|height| height * height).sum::<f64>();
        let noise = BLOCKS.margin * 2.0 * (rest.max(0.0) / n as f64).sqrt();
        let (top, last) = (heights[1], heights[*width]);
        let is_cut_short = last > noise.max(BLOCKS.faint * top);
        let may_widen = *width == BLOCKS.widths[0] && widths.peek().is_some();
        if is_cut_short && (may_widen || last > BLOCKS.tail * top) {
            continue;
        }
        let floor = noise.max(last).max(BLOCKS.faint * top);
        let kept: Vec<f64> =
            heights[1..].iter().copied().filter(|&height| height > floor).collect();
        let Some(least) = kept.last() else { break };
        let lengths: Vec<f64> =
            kept.iter().map(|height| (height * height - floor * floor).sqrt()).collect();
        let scaled = |v: usize, row: &mut [f64]| {
            let Ok(place) = vertices.binary_search(&(v as u32)) else { return row.fill(0.0) };
            let entries = pairs.vectors.row(place)[1..].iter().zip(&lengths);
            row.iter_mut().zip(entries).for_each(|(out, (x, length))| *out = x * length);
        };
        // Noise lifts an eigenvalue θ to θ + noise² / 4θ (Baik, Ben Arous and Péché).
        let bare = |height: &f64| (height + (height * height - noise * noise).sqrt()) / 2.0;
        return Ok(Some(Embedding {
            vectors: Block::from_rows(task.size(), kept.len(), scaled),
            signal: (!is_cut_short)
                .then(|| kept.iter().skip(large - 1).map(|height| bare(height).powi(2)).sum()),
            clarity: least / floor,
        }));
    }
    Ok(None)
}

/// The sum of the squared eigenvalues of the random walk: the vertices over those that one step reaches.
pub fn squares(graph: &Graph) -> Result<f64> {
    let inverses: Vec<f64> =
        Laplacian::Normalized.masses(graph)?.into_iter().map(f64::recip).collect();
    let row = |v: usize| {
        graph.edges_of(v).map(|(u, weight)| weight * inverses[u] * (weight * inverses[v])).sum()
    };
    Ok(graph.total(row))
}
