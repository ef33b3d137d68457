//! Nested clusterings round the answer.

use super::Candidate;
use super::atoms::Atoms;
use super::ground::Ground;
use super::merge::{Merger, Phase};
use crate::Result;
use crate::graph::restrict;

/// The finer levels have this many times the clusters.
const FINER: [usize; 2] = [4, 2];

/// Clusterings from fine to coarse, of which one is `labels`. Each coarser one has two thirds of
/// the clusters of the last, down to two, or as many as one of the `clear` levels on the way.
pub fn levels(
    ground: &Ground<'_>,
    atoms: &[u32],
    labels: &[u32],
    k: usize,
    clear: &[Candidate],
) -> Result<Vec<Vec<u32>>> {
    let pieces = ground.pieces(atoms, labels);
    let mut merger = Merger::new(ground, &pieces);
    merger.tags = restrict(labels, &pieces.labels, pieces.count());
    let (mut levels, mut last) = (Vec::new(), usize::MAX);
    for factor in FINER {
        let phase = Phase { permits: &|a, b| a.1 == b.1, ..Phase::down_to(factor * k) };
        merger.merge(Phase { threshold: ground.threshold(), ..phase })?;
        merger.merge(phase)?;
        if k < merger.count() && merger.count() < last {
            last = merger.count();
            levels.push(merger.labels());
        }
    }
    levels.push(labels.to_vec());

    let clusters = Atoms::new(ground, (labels.to_vec(), k));
    let mut merger = Merger::new(ground, &clusters);
    merger.largest = usize::MAX;
    while merger.count() > 2 {
        let count = merger.count();
        let stops = clear.iter().map(|level| level.k).filter(|&k| k < count);
        merger
            .merge_components_too(Phase::down_to(stops.fold((2 * count / 3).max(2), usize::max)))?;
        if merger.count() == count {
            break;
        }
        levels.push(merger.labels());
    }
    Ok(levels)
}
