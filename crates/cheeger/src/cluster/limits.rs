//! A greatest size for a given number of clusters.

use super::Task;
use crate::error::ensure;
use crate::partition::{PartitionOptions, partition};
use crate::{NONE, Result};

/// `task.k` clusters of at most `most` rows, from groups that may be more or larger. Whole groups
/// rarely pack exactly, so what is over is moved as in a repartitioning.
pub fn fit_sizes(task: &Task<'_>, labels: Vec<u32>, most: usize) -> Result<Vec<u32>> {
    let (n, k) = (task.size(), task.k);
    let count =
        labels.iter().filter(|&&label| label != NONE).max().map_or(0, |&top| top as usize + 1);
    let mut rows = vec![0; count];
    (0..n).filter(|&v| labels[v] != NONE).for_each(|v| rows[labels[v] as usize] += task.rows_of(v));
    if count <= k && !labels.contains(&NONE) && rows.iter().all(|&rows| rows <= most) {
        return Ok(labels);
    }
    let mut order: Vec<u32> = (0..count as u32).collect();
    if count > k {
        order.sort_by_key(|&group| std::cmp::Reverse(rows[group as usize]));
    }
    let places = crate::graph::inverse(&order);
    let kept = |&group: &u32| {
        places.get(group as usize).copied().filter(|&at| (at as usize) < k).unwrap_or(NONE)
    };
    let start =
        super::seeds::complete(&task.graph, labels.iter().map(kept).collect(), k, &task.known);
    let weights: Vec<f64> = (0..n).map(|v| task.rows_of(v) as f64).collect();
    let even = (weights.iter().sum::<f64>() / k as f64).ceil();
    ensure!(
        weights.iter().all(|&rows| rows <= most as f64),
        Input,
        "a point has more copies than max-size, and copies stay together; raise it"
    );
    let options = PartitionOptions {
        k,
        imbalance: ((most as f64 + 0.5) / even - 1.0).max(0.0),
        init: Some(start),
        fixed: (!task.known.is_empty()).then(|| task.known.clone()),
        monitor: task.options.monitor.clone(),
        ..Default::default()
    };
    Ok(partition(&task.graph.clone().with_vertex_weights(weights, 1)?, &options)?.labels)
}
