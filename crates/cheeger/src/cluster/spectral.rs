//! k-means on the first k eigenvectors (Ng, Jordan and Weiss, 2002).

use super::kmeans::{Means, kmeans, kmeans_from};
use super::{Beginning, Outcome, Task, seeds};
use crate::eigen::{self, Request};
use crate::{Block, Result};

/// The starts of k-means.
const STARTS: usize = 10;

pub fn cluster(task: &Task<'_>) -> Result<Outcome> {
    if task.is_unguided() {
        return search(task);
    }
    let (vectors, start) = (embedding(task)?, Beginning::of(task)?);
    let rows = directions(&vectors, task.k);
    let means = kmeans_from(&rows, &start.labels, task.k, &task.known, &task.options.monitor)?;
    Ok(finish(task, vectors, means, start))
}

/// The best of several starts from drawn centres, whatever is known.
pub fn search(task: &Task<'_>) -> Result<Outcome> {
    let (options, vectors) = (task.options, embedding(task)?);
    let is_asked = options.method == super::Method::Spectral;
    let starts = options.starts.filter(|_| is_asked).unwrap_or(STARTS);
    let rows = directions(&vectors, task.k);
    let means = kmeans(task.graph.team(), &rows, task.k, starts, options.seed, &options.monitor)?;
    let labels = if is_asked { means.first_labels(&rows) } else { Vec::new() };
    let start = Beginning { labels, description: "k-means++ centres among the eigenvectors' rows" };
    let outcome = finish(task, vectors, means, start);
    Ok(Outcome { parameters: vec![("starts", starts as f64)], ..outcome })
}

fn embedding(task: &Task<'_>) -> Result<Block> {
    let rough = Request::rough(task.k, task.options.seed, &task.options.monitor);
    Ok(eigen::eigenpairs(&task.graph, &task.masses, &Request { tolerance: 1e-2, ..rough })?.vectors)
}

fn finish(task: &Task<'_>, vectors: Block, means: Means, start: Beginning) -> Outcome {
    Outcome {
        labels: seeds::complete(&task.graph, means.labels, task.k, &task.known),
        objective: "k-means energy",
        history: means.history,
        fields: task.options.keep_fields.then_some(vectors),
        ..start.outcome()
    }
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
