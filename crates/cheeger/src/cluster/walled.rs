//! Dirichlet partitions of a domain whose boundary is held at zero.

use super::depth::Depth;
use super::{ClusterOptions, Outcome, on_task, seeds};
use crate::error::ensure;
use crate::{Block, Graph, NONE, Result};

/// Partitions the free vertices, and gives each held one its nearest cell.
pub fn cluster(
    graph: &Graph,
    masses: &[f64],
    k: Option<usize>,
    options: &ClusterOptions,
) -> Result<(Outcome, Depth, Option<Vec<f64>>)> {
    let Some((inner, free)) = graph.interior()? else { return on_task(graph, masses, k, options) };
    ensure!(
        k.is_none_or(|k| k <= free.len()),
        Input,
        "only {} vertices are off the boundary; ask for fewer cells",
        free.len()
    );
    let among = |labels: &Vec<u32>| free.iter().map(|&v| labels[v as usize]).collect();
    let (labels, init) = (options.labels.as_ref().map(among), options.init.as_ref().map(among));
    let own: Vec<f64> = free.iter().map(|&v| masses[v as usize]).collect();
    let (mut outcome, depth, eigenvalues) =
        on_task(&inner, &own, k, &ClusterOptions { labels, init, ..options.clone() })?;

    let mut labels = vec![NONE; masses.len()];
    free.iter().zip(&outcome.labels).for_each(|(&v, &label)| labels[v as usize] = label);
    let inside = labels.clone();
    seeds::spread(graph, &mut labels, outcome.k);
    // A free vertex that was left without a cell stays so.
    free.iter().for_each(|&v| labels[v as usize] = inside[v as usize]);
    seeds::impose(&mut labels, options.labels.as_deref().unwrap_or_default());
    outcome.labels = labels;
    outcome.fields = outcome.fields.map(|fields: Block| fields.spread(&free, masses.len()));
    Ok((outcome, depth.spread(&free, masses.len()), eigenvalues))
}
