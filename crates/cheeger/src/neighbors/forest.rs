//! First guesses at the neighbours, from the leaves of random trees.

use super::sketch::Ruler;
use crate::graph::nearest::{Lists, Near, insert};
use crate::parallel::Share;
use crate::parallel::{self, simd};
use crate::random;

/// The points in the order of one tree's leaves, which hold `leaf` points each. A node is
/// split by which of two random points is nearer.
pub fn tree_order(ruler: &impl Ruler, n: usize, leaf: usize, seed: u64) -> Vec<u32> {
    let mut points: Vec<(f32, u32)> = (0..n as u32).map(|point| (0.0, point)).collect();
    split(ruler, &mut points, leaf, seed);
    points.into_iter().map(|(_, point)| point).collect()
}

fn split(ruler: &impl Ruler, points: &mut [(f32, u32)], leaf: usize, seed: u64) {
    let n = points.len();
    if n <= leaf {
        return;
    }
    let first = random::hash(seed, 0) as usize % n;
    let poles = [first, (first + 1 + random::hash(seed, 1) as usize % (n - 1)) % n]
        .map(|at| points[at].1 as usize);
    points.chunks_mut(4096).par_each(|points| {
        simd(
            #[inline(always)]
            || {
                let (mut near, mut far) = (ruler.query(poles[0]), ruler.query(poles[1]));
                for (key, point) in points {
                    *key = ruler.square(&mut near, *point as usize)
                        - ruler.square(&mut far, *point as usize);
                }
            },
        )
    });
    let middle = n.div_ceil(leaf) / 2 * leaf;
    points.select_nth_unstable_by(middle, |a, b| a.0.total_cmp(&b.0));
    let (low, high) = points.split_at_mut(middle);
    crate::parallel::join(
        || split(ruler, low, leaf, random::hash(seed, 2)),
        || split(ruler, high, leaf, random::hash(seed, 3)),
    );
}

/// Offers each point the others in its leaf.
pub fn offer_leaves(ruler: &impl Ruler, order: &[u32], leaf: usize, lists: &mut Lists) {
    let width = lists.width;
    let mut rows: Vec<Option<&mut [Near]>> = lists.entries.chunks_mut(width).map(Some).collect();
    let mut rows: Vec<&mut [Near]> =
        order.iter().filter_map(|&point| rows[point as usize].take()).collect();
    let batch = leaf * (parallel::CHUNK / leaf).max(1);
    rows.chunks_mut(batch).zip(order.chunks(batch)).par_each(|(rows, points)| {
        simd(
            #[inline(always)]
            || {
                for (rows, points) in rows.chunks_mut(leaf).zip(points.chunks(leaf)) {
                    for a in 1..points.len() {
                        let mut query = ruler.query(points[a] as usize);
                        for b in 0..a {
                            let square = ruler.square(&mut query, points[b] as usize);
                            offer(rows[a], Near::new(square, points[b] as usize));
                            offer(rows[b], Near::new(square, points[a] as usize));
                        }
                    }
                }
            },
        )
    });
}

#[inline(always)]
fn offer(list: &mut [Near], near: Near) {
    if near < list[list.len() - 1]
        && !list.iter().fold(false, |known, &entry| known | (entry == near))
    {
        insert(list, near);
    }
}
