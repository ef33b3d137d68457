//! Many small communities, by local moves on modularity (Blondel et al., 2008).

use super::Level;
use crate::measure;
use crate::random::Rng;
use crate::search::{Move, Objective, greedy};

/// Vertices are visited in random order within runs of this many, which keeps memory access local.
const RUN: usize = 512;

struct Modularity<'a> {
    mass: &'a [f64],
    totals: Vec<f64>,
    price: f64,
    within: &'a [u32],
}

impl Objective for Modularity<'_> {
    #[inline]
    fn gain(&self, step: &Move) -> Option<f64> {
        // A community is named after its first vertex, so it has that vertex's label.
        let allowed = self.within.is_empty()
            || self.within[step.vertex as usize] == self.within[step.to as usize];
        let mass = self.mass[step.vertex as usize];
        let growth = self.totals[step.to as usize] - self.totals[step.from as usize] + mass;
        allowed.then(|| step.tie_to - step.tie_from - self.price * growth * mass)
    }

    #[inline]
    fn apply(&mut self, step: &Move) {
        let mass = self.mass[step.vertex as usize];
        self.totals[step.from as usize] -= mass;
        self.totals[step.to as usize] += mass;
    }
}

/// The community of each vertex, and their number. A community pays `price` times half
/// its squared mass, so a higher price gives smaller ones. Unless `within` is empty, none straddles its labels.
pub fn communities(
    level: &Level<'_>,
    price: f64,
    within: &[u32],
    rounds: usize,
    rng: &mut Rng,
) -> (Vec<u32>, usize) {
    let n = level.size();
    let mut objective =
        Modularity { mass: &level.mass, totals: level.mass.to_vec(), price, within };
    let mut labels: Vec<u32> = (0..n as u32).collect();
    let mut order = labels.clone();
    order.chunks_mut(RUN).for_each(|run| rng.shuffle(run));
    greedy(&level.graph, &mut labels, n, &mut objective, order, rounds, 0.0);
    let count = measure::number_by_first(&mut labels, n).len();
    (labels, count)
}
