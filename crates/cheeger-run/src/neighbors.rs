//! The step from points to a graph.

use cheeger::{Graph, Monitor, NeighborGraph, Points};

use crate::Result;
pub use cheeger::NeighborOptions as NeighborArgs;

/// Joins each point to its neighbours, as vertex `i` for point `i`. It may add to `notes`.
pub fn connect(
    points: &Points,
    args: &NeighborArgs,
    monitor: &Monitor,
    notes: &mut Vec<String>,
) -> Result<Graph> {
    let found =
        NeighborGraph::new(points, &NeighborArgs { monitor: monitor.clone(), ..args.clone() })?;
    if found.distinct < points.count() {
        notes.push(format!(
            "{} of the {} points are distinct; copies count once as neighbours",
            found.distinct,
            points.count()
        ));
    }
    if found.groups > 1 {
        notes.push(format!("the points form {} groups that share no neighbours; light edges join the nearest groups", found.groups));
    }
    if let Some(recall) = found.recall {
        notes.push(format!(
            "neighbours are approximate: {:.1}% of the true ones were found for a sample",
            100.0 * recall
        ));
    }
    Ok(found.graph)
}
