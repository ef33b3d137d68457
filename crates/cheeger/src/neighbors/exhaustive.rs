//! Exact neighbours by comparing every pair.

use super::space::{Space, square_between};
use crate::graph::nearest::{Lists, Near, insert};
use crate::parallel::Share;
use crate::parallel::simd;
use crate::{Monitor, Result};
use cheeger_linalg::multiply_transposed;

/// Queries and points in one matrix product.
const QUERIES: usize = 192;
const POINTS: usize = 512;
/// Distances that are ruled out together.
const RUN: usize = 16;

/// The `count` points of `space` nearest to each query, or to each other if there are none.
///
/// `‖x‖² + ‖y‖² − 2 x·y` is fast but cancels, so it only rules points out, with room for its
/// rounding. Those that remain are measured directly.
pub fn search(
    space: &Space<'_>,
    queries: Option<&Space<'_>>,
    count: usize,
    monitor: &Monitor,
) -> Result<Lists> {
    let (width, asked) = (space.dimension(), queries.unwrap_or(space));
    let points = space.to_vec::<f32>();
    let (origin, shrink) = (vec![0.0; width], 1.0 - (width + 8) as f32 * f32::EPSILON);
    let floor_of_norm = |point: &[f32]| shrink * square_between(point, &origin);
    let norms: Vec<f32> =
        crate::parallel::tabulate(space.count(), |i| floor_of_norm(&points[i * width..][..width]));
    let mut lists = Lists::new(asked.count(), count);
    let blocks = asked.count().div_ceil(QUERIES);
    let done = std::sync::atomic::AtomicUsize::new(0);
    lists.entries.chunks_mut(QUERIES * count).enumerate().par_try(|(block, lists)| {
        let (first, rows) = (block * QUERIES, lists.len() / count);
        let mut own = vec![0.0; rows * width];
        asked.load_all(first.., &mut own);
        let own_norms: Vec<f32> = own.chunks(width).map(floor_of_norm).collect();
        let mut products = vec![0.0; rows * POINTS.min(norms.len())];
        // Sorted input has its neighbours nearby, and finding them first tightens the bound early.
        let tiles = norms.len().div_ceil(POINTS);
        for start in (0..tiles).map(|tile| (first / POINTS + tile) % tiles * POINTS) {
            monitor.check()?;
            let norms = &norms[start..norms.len().min(start + POINTS)];
            let (tile, products) = (
                &points[start * width..][..norms.len() * width],
                &mut products[..rows * norms.len()],
            );
            multiply_transposed(&own, tile, width, products);
            simd(
                #[inline(always)]
                || {
                    for (row, (list, products)) in
                        lists.chunks_mut(count).zip(products.chunks(norms.len())).enumerate()
                    {
                        let mut bound = list[count - 1].square() - own_norms[row];
                        for (run, (norms, products)) in
                            norms.chunks(RUN).zip(products.chunks(RUN)).enumerate()
                        {
                            if let (Ok(norms), Ok(products)) =
                                (<&[f32; RUN]>::try_from(norms), <&[f32; RUN]>::try_from(products))
                                && !(0..RUN).fold(false, |any, i| {
                                    any | (norms[i] - 2.0 * products[i] <= bound)
                                })
                            {
                                continue;
                            }
                            for (i, (norm, product)) in
                                (run * RUN..).zip(norms.iter().zip(products))
                            {
                                if norm - 2.0 * product <= bound
                                    && (queries.is_some() || start + i != first + row)
                                {
                                    let square = square_between(
                                        &own[row * width..][..width],
                                        &tile[i * width..][..width],
                                    );
                                    insert(list, Near::new(square, start + i));
                                    bound = list[count - 1].square() - own_norms[row];
                                }
                            }
                        }
                    }
                },
            );
        }
        monitor.report(
            "neighbours",
            done.fetch_add(1, std::sync::atomic::Ordering::Relaxed) as f64 / blocks as f64,
        )
    })?;
    Ok(lists)
}
