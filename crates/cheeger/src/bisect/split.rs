//! Bisecting a graph that is already in pieces.

use super::rounding::median;
use super::{BisectOptions, Rounding};
use crate::{Graph, Result, eigen, measure};

/// Shares the components out as evenly as a greedy packing can. For the median, one component
/// that does not fit is cut along its own Fiedler vector.
pub fn separate_components(
    graph: &Graph,
    masses: &[f64],
    options: &BisectOptions,
) -> Result<Vec<u32>> {
    let components = graph.components();
    let by_count = options.rounding == Rounding::Median;
    let weights = match by_count {
        true => components.sizes.iter().map(|&size| size as f64).collect(),
        false => graph.team().sums(measure::totals(&components.labels, components.count(), masses)),
    };
    let mut order: Vec<usize> = (0..weights.len()).collect();
    order.sort_by(|&a, &b| weights[b].total_cmp(&weights[a]));
    let (mut sides, mut loads) = (vec![0; weights.len()], [0.0; 2]);
    for &component in &order {
        let side = usize::from(loads[1] < loads[0]);
        sides[component] = side as u32;
        loads[side] += weights[component];
    }
    if !by_count {
        return Ok(components.labels.iter().map(|&component| sides[component as usize]).collect());
    }

    // The median takes the lighter side first, then what it lacks from the largest component
    // of the other.
    let light = u32::from(loads[1] <= loads[0]);
    let mut x: Vec<f64> = components
        .labels
        .iter()
        .map(|&c| if sides[c as usize] == light { 2.0 } else { -2.0 })
        .collect();
    if let Some(&torn) =
        order.iter().find(|&&c| sides[c] != light).filter(|_| (loads[0] - loads[1]).abs() > 1.0)
    {
        let members: Vec<u32> = (0..x.len() as u32)
            .filter(|&v| components.labels[v as usize] as usize == torn)
            .collect();
        let own: Vec<f64> = members.iter().map(|&v| masses[v as usize]).collect();
        let inner = eigen::fiedler_vector(
            &graph.subgraph(&members)?,
            &own,
            options.seed,
            &options.monitor,
        )?;
        let top = graph.team().max(inner.iter().fold(0.0, |top, value| value.abs().max(top)));
        members.iter().zip(inner).for_each(|(&v, value)| x[v as usize] = value / top);
    }
    Ok(median(graph, masses, &x))
}
