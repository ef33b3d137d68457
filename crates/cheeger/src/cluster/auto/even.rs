//! A second opinion on k clusters. In a small sample, noise can make a false neck as
//! thin as a true one, and of two cuts of about one weight the more even is more often right.

use super::settle::lower_cost;
use super::tuning::EVEN;
use crate::cluster::density::Density;
use crate::cluster::{Task, seeds, spectral};
use crate::multilevel::ratio::Isoperimetric;
use crate::neighbors::Kernel;
use crate::{Graph, Result, measure, parallel, random};

/// An answer of lower [`Isoperimetric`] cost whose own boundaries weigh little more.
pub fn reconsider(task: &Task<'_>, labels: &[u32], are_real: bool) -> Result<Option<Vec<u32>>> {
    // Random starts know nothing of labels.
    let most = if task.known.is_empty() { EVEN.most_starts } else { 2 };
    let (k, starts) = (task.k, most.min(EVEN.budget / (task.size() * task.k)));
    if starts == 0 || (are_real && is_clean(&task.graph, labels)) {
        return Ok(None);
    }
    let density = task.density.as_ref().filter(|d| !are_real && d.has_few_dimensions());
    let weighed = density
        .map(|density| by_density(density).map(|graph| (graph, vec![1.0; task.size()])))
        .transpose()?;
    let (graph, masses, allowance) = match &weighed {
        Some((graph, ones)) => (graph, ones, EVEN.density_allowance),
        None => (&task.graph, &task.masses, EVEN.allowance),
    };
    let cost = Isoperimetric::new(k, masses.iter().sum());
    let present = cost.sum(graph, masses, labels);
    if present == 0.0 {
        return Ok(None);
    }
    let search = |start: usize| -> Result<Vec<u32>> {
        let rival = match start {
            0 if task.known.is_empty() => spectral::search(task)?.labels,
            0 => {
                let mut grown = task.known.clone();
                seeds::grow_from_labels(graph, &mut grown);
                seeds::complete(graph, grown, k, &task.known)
            }
            1 => labels.to_vec(),
            _ => seeds::voronoi(graph, k, &mut random::stream(0, start as u64)),
        };
        (0..2).try_fold(rival, |rival, _| lower_cost(task, (graph, masses), (rival, k), cost))
    };
    // A whisker or a crumb costs little, but to give it a cluster is not more even.
    let smallest = |labels: &[u32]| measure::sizes(labels, k).into_iter().min();
    let (mut best, mut least) = (None, present);
    for rival in parallel::tabulate_by(starts, 1, |start| search(start).ok()).into_iter().flatten()
    {
        let cut = cost.sum(graph, masses, &rival);
        if cut < least
            && smallest(&rival) >= smallest(labels)
            && cut_only_by(graph, &rival, labels) < allowance * cut_only_by(graph, labels, &rival)
        {
            (best, least) = (Some(rival), cut);
        }
    }
    task.options.monitor.check()?;
    Ok(best)
}

/// The graph of the whole lists, which closes the chance gaps of a narrow one. Its weights go with
/// the density, so that a cut is light where points are sparse.
fn by_density(density: &Density) -> Result<Graph> {
    let (nearest, spacing) = (&density.nearest, &density.spacing);
    let points: Vec<u32> = (0..spacing.len() as u32).collect();
    let kernel = Kernel { count: nearest.lists.width.min(2 * nearest.wide), sharpness: 1.0 };
    let graph = kernel.graph(nearest, &points, &points)?;
    let usual = spacing.iter().sum::<f32>() / spacing.len() as f32;
    let weighed = |(u, v, weight): (usize, usize, f64)| {
        weight * f64::from(2.0 * usual - spacing[u] - spacing[v]).clamp(-8.0, 8.0).exp()
    };
    let entries = (0..points.len())
        .flat_map(|v| graph.edges_of(v).map(move |(u, w)| (u.min(v), u.max(v), w)));
    let weights = entries.map(weighed).collect();
    Ok(graph.with_weights(weights))
}

pub fn is_clean(graph: &Graph, labels: &[u32]) -> bool {
    let cut = cut_only_by(graph, labels, &vec![0; labels.len()]);
    cut < EVEN.clean * graph.edges().map(|edge| edge.2).sum::<f64>()
}

/// The weight of the edges that `one` cuts and `other` does not.
fn cut_only_by(graph: &Graph, one: &[u32], other: &[u32]) -> f64 {
    let own = graph.edges().filter(|&(u, v, _)| one[u] != one[v] && other[u] == other[v]);
    own.map(|edge| edge.2).sum()
}
