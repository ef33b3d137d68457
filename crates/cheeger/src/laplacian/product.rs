//! The Laplacian product, row by row.

use super::{Lanes, Real};
use crate::Graph;
use crate::parallel::Share;
use crate::parallel::{CHUNK, fill_chunks, simd};

/// `L + diag(ground)`, with weights in the precision `T`.
#[derive(Clone, Copy)]
pub struct Operator<'a, T> {
    offsets: &'a [u32],
    neighbors: &'a [u32],
    weights: Option<&'a [T]>,
    ground: Option<&'a [T]>,
    chunk: usize,
}

impl<'a, T: Real> Operator<'a, T> {
    /// The operator on the edges of `graph`, with these weights in place of the graph's own.
    pub fn new(graph: &'a Graph, weights: Option<&'a [T]>, ground: Option<&'a [T]>) -> Self {
        let (offsets, neighbors, _) = graph.csr();
        Self { offsets, neighbors, weights, ground, chunk: graph.chunk() }
    }

    /// One row of the product with the vectors that `x` looks up.
    ///
    /// It is summed as `Σ w (xᵢ − xⱼ)`, since `d xᵢ − Σ w xⱼ` cancels badly on the smooth
    /// vectors that belong to tiny eigenvalues.
    #[inline(always)]
    pub fn row<const L: usize>(&self, i: usize, x: impl Fn(usize) -> Lanes<T, L>) -> Lanes<T, L> {
        let own = x(i);
        let row = self.offsets[i] as usize..self.offsets[i + 1] as usize;
        let neighbors = &self.neighbors[row.clone()];
        let mut sum = self.ground.map_or(
            Lanes::zero(),
            #[inline(always)]
            |ground| own * ground[i],
        );
        match self.weights {
            None => {
                for &j in neighbors {
                    sum += own - x(j as usize);
                }
            }
            Some(weights) => {
                for (&j, &weight) in neighbors.iter().zip(&weights[row]) {
                    sum += (own - x(j as usize)) * weight;
                }
            }
        }
        sum
    }

    /// [`for_each_row`] for an update that calls [`row`](Self::row).
    #[inline(always)]
    pub fn for_each_row<V: Send>(
        &self,
        out: &mut [V],
        update: impl Fn(usize, &mut V) + Sync + Copy,
    ) {
        update_chunks(out, self.chunk, update);
    }

    /// [`for_each_row`](Self::for_each_row), adding up the terms that `update` returns in a fixed order.
    #[inline(always)]
    pub fn sum_rows<V: Send, const L: usize, const N: usize>(
        &self,
        out: &mut [V],
        update: impl Fn(usize, &mut V) -> [Lanes<f64, L>; N] + Sync + Copy,
    ) -> [Lanes<f64, L>; N] {
        sum_chunks(out, self.chunk, &|first, out| {
            simd(
                #[inline(always)]
                move || {
                    let mut sums = [Lanes::zero(); N];
                    for (i, value) in (first..).zip(out) {
                        let terms = update(i, value);
                        for term in 0..N {
                            sums[term] += terms[term];
                        }
                    }
                    sums
                },
            )
        })
    }
}

/// Calls `update(i, &mut out[i])` for every row, in parallel and compiled for SIMD. Each chunk
/// gets a copy of the closure, so that its captures stay in registers across the stores.
#[inline(always)]
pub fn for_each_row<V: Send>(out: &mut [V], update: impl Fn(usize, &mut V) + Sync + Copy) {
    update_chunks(out, CHUNK, update);
}

#[inline(always)]
fn update_chunks<V: Send>(
    out: &mut [V],
    size: usize,
    update: impl Fn(usize, &mut V) + Sync + Copy,
) {
    fill_chunks(out, size, &|first, out| {
        simd(
            #[inline(always)]
            move || {
                for (i, value) in (first..).zip(out) {
                    update(i, value);
                }
            },
        );
    });
}

type ChunkSums<'a, V, S> = dyn Fn(usize, &mut [V]) -> S + Sync + 'a;

fn sum_chunks<V: Send, const L: usize, const N: usize>(
    out: &mut [V],
    size: usize,
    chunk: &ChunkSums<'_, V, [Lanes<f64, L>; N]>,
) -> [Lanes<f64, L>; N] {
    if out.len() <= size {
        return chunk(0, out);
    }
    let parts =
        (0..).step_by(size).zip(out.chunks_mut(size)).par_map(|(first, out)| chunk(first, out));
    std::array::from_fn(|term| parts.iter().fold(Lanes::zero(), |sum, part| sum + part[term]))
}
