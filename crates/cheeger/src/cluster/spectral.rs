//! k-means on the first k eigenvectors (Ng, Jordan and Weiss, 2002).

use super::kmeans::{kmeans, kmeans_from};
use super::{Outcome, Task, flows, seeds};
use crate::eigen::{self, Request};
use crate::{Block, Result};

/// The starts of k-means.
pub const STARTS: usize = 10;

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    let options = task.options;
    let request =
        Request { tolerance: 1e-2, ..Request::rough(task.k, options.seed, &options.monitor) };
    let pairs = eigen::eigenpairs(&task.graph, &task.masses, &request)?;
    let rows = directions(&pairs.vectors, task.k);
    let means = if task.known.is_empty() && task.init.is_empty() {
        kmeans(
            task.graph.team(),
            &rows,
            task.k,
            options.starts.unwrap_or(STARTS),
            options.seed,
            &options.monitor,
        )?
    } else {
        kmeans_from(&rows, &flows::start(task)?, task.k, &task.known, &options.monitor)?
    };
    Ok(Outcome {
        labels: seeds::complete(&task.graph, means.labels, task.k, &task.known),
        objective: "k-means energy",
        history: means.history,
        fields: options.keep_fields.then_some(pairs.vectors),
        ..Outcome::default()
    })
}

/// The first `k` entries of each row, at unit length. Without that, the few vertices of a
/// whisker lie so far out that they take a cluster.
pub fn directions(vectors: &Block, k: usize) -> Block {
    Block::from_rows(vectors.rows(), k, |v, row| {
        let own = &vectors.row(v)[..k];
        let length = own.iter().map(|x| x * x).sum::<f64>().sqrt();
        row.iter_mut().zip(own).for_each(|(value, x)| *value = x / length);
    })
}
