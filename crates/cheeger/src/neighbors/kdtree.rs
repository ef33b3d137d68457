//! Exact neighbours in few dimensions, in double precision.

use super::space::Space;
use crate::graph::nearest::{Lists, Near, insert};
use crate::parallel::Share;
use crate::{Monitor, Result, parallel};

/// The most points in a leaf.
const LEAF: usize = 16;

/// A balanced k-d tree with no stored links: a node is a range of points, split at its middle.
struct Tree<const D: usize> {
    points: Vec<([f64; D], u32)>,
    /// At the middle of each node, its axis and the coordinate that splits it.
    splits: Vec<(usize, f64)>,
}

/// The `count` points of `space` nearest to each query, or to each other if there are none.
pub fn search(
    space: &Space<'_>,
    queries: Option<&Space<'_>>,
    count: usize,
    monitor: &Monitor,
) -> Result<Lists> {
    match space.dimension() {
        0..=2 => search_in::<2>(space, queries, count, monitor),
        3..=4 => search_in::<4>(space, queries, count, monitor),
        _ => search_in::<{ super::FEW_DIMENSIONS }>(space, queries, count, monitor),
    }
}

fn padded<const D: usize>(space: &Space<'_>) -> Vec<([f64; D], u32)> {
    let mut points = vec![([0.0; D], 0); space.count()];
    parallel::fill_chunks(&mut points, parallel::CHUNK, &|first, points| {
        for (i, (point, index)) in (first..).zip(points) {
            space.load(i, &mut point[..space.dimension()]);
            *index = i as u32;
        }
    });
    points
}

fn search_in<const D: usize>(
    space: &Space<'_>,
    queries: Option<&Space<'_>>,
    count: usize,
    monitor: &Monitor,
) -> Result<Lists> {
    let mut tree = Tree::<D> { points: padded(space), splits: vec![(0, 0.0); space.count()] };
    split(&mut tree.points, &mut tree.splits);
    // Asking in the tree's own order keeps each search in the cache.
    let others = queries.map(padded::<D>);
    let asked = others.as_ref().unwrap_or(&tree.points);
    let mut lists = Lists::new(asked.len(), count);
    lists.entries.chunks_mut(256 * count).zip(asked.chunks(256)).par_try(|(lists, asked)| {
        for (list, (point, index)) in lists.chunks_mut(count).zip(asked) {
            let skip = if queries.is_none() { *index } else { crate::NONE };
            tree.visit(0, tree.points.len(), point, skip, [0.0; D], list);
        }
        monitor.check()
    })?;
    Ok(lists.owned_by(asked.iter().map(|point| point.1).collect()))
}

fn split<const D: usize>(points: &mut [([f64; D], u32)], splits: &mut [(usize, f64)]) {
    if points.len() <= LEAF {
        return;
    }
    let spread = |axis: usize| {
        let sample = points.iter().step_by(1 + points.len() / 64).map(|point| point.0[axis]);
        let (low, high) =
            sample.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
        high - low
    };
    let spreads: [f64; D] = std::array::from_fn(spread);
    let axis = (0..D).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or(0);
    let middle = points.len() / 2;
    let at =
        points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis])).1.0[axis];
    let ((low, high), (low_splits, high_splits)) =
        (points.split_at_mut(middle), splits.split_at_mut(middle));
    high_splits[0] = (axis, at);
    if middle > 1000 {
        crate::parallel::join(|| split(low, low_splits), || split(high, high_splits));
    } else {
        split(low, low_splits);
        split(high, high_splits);
    }
}

impl<const D: usize> Tree<D> {
    /// `gaps` holds the squared distance to the node's box along each axis.
    fn visit(
        &self,
        start: usize,
        end: usize,
        query: &[f64; D],
        skip: u32,
        mut gaps: [f64; D],
        list: &mut [Near],
    ) {
        if end - start <= LEAF {
            for (point, index) in self.points[start..end].iter().filter(|point| point.1 != skip) {
                let square: f64 = point.iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum();
                insert(list, Near::new((square as f32).min(f32::MAX), *index as usize));
            }
            return;
        }
        let middle = start + (end - start) / 2;
        let (axis, at) = self.splits[middle];
        let offset = query[axis] - at;
        let (near, far) = if offset < 0.0 {
            ((start, middle), (middle, end))
        } else {
            ((middle, end), (start, middle))
        };
        self.visit(near.0, near.1, query, skip, gaps, list);
        gaps[axis] = offset * offset;
        if gaps.iter().sum::<f64>() as f32 <= list[list.len() - 1].square() {
            self.visit(far.0, far.1, query, skip, gaps, list);
        }
    }
}
