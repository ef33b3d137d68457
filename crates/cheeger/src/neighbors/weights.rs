//! From neighbour lists to a weighted graph.

use crate::graph::nearest::{Near, Nearest};
use crate::graph::{Entries, Listing, Rules};
use crate::parallel::{self, CHUNK, Share};
use crate::{Graph, Result};

/// The weight `exp(−sharpness · d² / σ²)` on the `count` nearest, of which the last is at `σ`.
#[derive(Clone, Copy)]
pub struct Kernel {
    pub count: usize,
    pub sharpness: f32,
}

impl Kernel {
    /// The kernel of a [`NeighborGraph`](super::NeighborGraph).
    pub fn narrow(count: usize) -> Self {
        Self { count, sharpness: 4.0 }
    }

    #[inline]
    fn weight(self, near: Near, last: Near) -> f64 {
        let reach = last.square().clamp(f32::MIN_POSITIVE, f32::MAX);
        f64::from((-self.sharpness * (near.square() / reach).min(1.0)).exp())
    }

    /// The first points of a list, with their weights.
    pub fn affinities(self, list: &[Near]) -> impl Iterator<Item = (usize, f64)> {
        let list = &list[..self.count];
        list.iter().map(move |&near| (near.point(), self.weight(near, list[list.len() - 1])))
    }

    /// The graph on every row. `rows` gives each distinct point's first row, and `originals`
    /// each row's point. A further copy has the neighbours of its original, and that original too.
    pub fn graph(self, nearest: &Nearest, rows: &[u32], originals: &[u32]) -> Result<Graph> {
        let (n, lists) = (originals.len(), &nearest.lists);
        // An edge that both ends list is made by the lower, with both weights.
        let edges_of = |place: usize| {
            let point = lists.owner(place);
            self.affinities(lists.at(place)).filter_map(move |(other, mut weight)| {
                let theirs = &lists.of(other)[..self.count];
                if let Some(&back) = theirs.iter().find(|near| near.point() == point) {
                    if other < point {
                        return None;
                    }
                    weight += self.weight(back, theirs[theirs.len() - 1]);
                }
                Some((rows[point], rows[other], weight / 2.0))
            })
        };
        let edges_of_copy = |&row: &u32| {
            let point = originals[row as usize] as usize;
            let near = self.affinities(lists.of(point)).chain([(point, 1.0)]);
            near.map(move |(other, weight)| (row, rows[other], weight / 2.0))
        };
        let copies =
            parallel::filter(n, 8 * CHUNK, |row| rows[originals[row] as usize] as usize != row);
        let mut runs: Vec<Entries> = parallel::spans(rows.len(), CHUNK)
            .par_map(|places| places.flat_map(edges_of).collect());
        runs.extend(
            copies.chunks(CHUNK).par_map(|rows| rows.iter().flat_map(edges_of_copy).collect()),
        );
        let bridges = nearest.bridges.iter().map(|bridge| {
            let [a, b] = bridge.ends.map(|end| rows[end as usize]);
            (a, b, bridge.weight)
        });
        runs.push(bridges.collect());
        Ok(Rules::default().read(n, &runs, Listing::Summed, true)?.0)
    }
}
