//! How far from the best an answer can be.

use cheeger::{Laplacian, SpectrumOptions, spectrum};

use crate::parts::Parts;
use crate::words::brief;
use crate::{Detail, Subject};

/// A loose solve is enough for a bound, which is lowered by as much.
const TOLERANCE: f64 = 0.02;

/// The job's own verdict, or one from the spectrum for a job that computes no bound.
pub fn verdict(subject: &Subject, parts: &Parts) -> String {
    let measured = match subject.findings.detail {
        _ if parts.sizes.len() < 2 => None,
        Detail::Partition | Detail::Clustering { .. } if parts.cuts.is_empty() => {
            Some("No edge is cut, so no answer cuts less.".into())
        }
        Detail::Partition => of_partition(subject, parts),
        Detail::Clustering { laplacian, .. } => of_clustering(subject, parts, laplacian),
        _ => None,
    };
    measured.unwrap_or_else(|| subject.findings.verdict.clone())
}

/// A lower bound on each of the first `k` eigenvalues. On a large graph only a few are found,
/// and the last of them stands for the rest.
fn eigenvalues(subject: &Subject, k: usize, laplacian: Laplacian) -> Option<Vec<f64>> {
    let graph = &subject.dataset.graph;
    let affordable = (2_000_000 / (graph.vertex_count() + graph.edge_count())).clamp(2, 64);
    let options = SpectrumOptions {
        k: k.min(affordable),
        laplacian: Some(laplacian),
        tolerance: Some(TOLERANCE),
        ..SpectrumOptions::default()
    };
    let mut values = spectrum(graph, &options).ok()?.eigenvalues;
    values.resize(k, *values.last()?);
    Some(values.into_iter().map(|value| value * (1.0 - TOLERANCE)).collect())
}

/// The bound of Donath and Hoffman, or the one from λ₂ alone if that is higher.
fn of_partition(subject: &Subject, parts: &Parts) -> Option<String> {
    let mut sizes = vec![0.0; parts.sizes.len()];
    subject.labels()?.iter().for_each(|&label| sizes[label as usize] += 1.0);
    sizes.sort_by(|a: &f64, b| b.total_cmp(a));
    let (values, n) =
        (eigenvalues(subject, sizes.len(), Laplacian::Combinatorial)?, sizes.iter().sum::<f64>());
    let paired: f64 = sizes.iter().zip(&values).map(|(size, value)| size * value).sum();
    let single: f64 = sizes.iter().map(|size| values[1] * size * (1.0 - size / n)).sum();
    Some(sentence(
        "partition with these sizes",
        "cut",
        parts.cuts.values().sum(),
        paired.max(single) / 2.0,
    ))
}

/// Ky Fan's bound: the normalised cut of k clusters is at least the sum of k eigenvalues.
fn of_clustering(subject: &Subject, parts: &Parts, laplacian: Laplacian) -> Option<String> {
    let mut masses = vec![0.0; parts.sizes.len()];
    for (&label, mass) in
        subject.labels()?.iter().zip(laplacian.masses(&subject.dataset.graph).ok()?)
    {
        masses[label as usize] += mass;
    }
    let share = |(pair, cut): (&[u32; 2], &f64)| {
        cut / masses[pair[0] as usize] + cut / masses[pair[1] as usize]
    };
    let bound = eigenvalues(subject, masses.len(), laplacian)?.iter().sum();
    let rivals = format!("division into {} clusters", masses.len());
    Some(sentence(&rivals, "normalised cut", parts.cuts.iter().map(share).sum(), bound))
}

fn sentence(rivals: &str, measure: &str, value: f64, bound: f64) -> String {
    if bound <= 0.0 {
        return format!(
            "The graph is in pieces, so its spectrum sets no floor under the {measure}."
        );
    }
    format!(
        "No {rivals} has a {measure} under about {}, so this one, at {}, is within a factor of {} of \
         the best. The bound is an estimate from the spectrum, and is often far below the best.",
        brief(bound),
        brief(value),
        brief((10.0 * value / bound).ceil() / 10.0)
    )
}
