//! The ratio of every prefix of a sorted vector.

use crate::{Graph, Laplacian, Result, measure, parallel};

/// A sum with its rounding error carried along. The running cut adds and takes away every edge,
/// and a light cut would otherwise drown in the rounding of heavy ones.
#[derive(Clone, Copy, Default)]
struct Compensated(f64, f64);

impl Compensated {
    #[inline]
    fn add(&mut self, term: f64) {
        let sum = self.0 + term;
        let shared = sum - self.0;
        self.1 += (self.0 - (sum - shared)) + (term - shared);
        self.0 = sum;
    }
}

/// The vertices in ascending order of `(x, index)`, and each one's place in that order.
pub fn sorted(x: &[f64]) -> (Vec<u32>, Vec<u32>) {
    // Sorting plain integers is quickest: the top of each value's key above the index. Runs
    // that agree in those bits are then put right.
    let key = |v: usize| {
        let bits = (x[v] + 0.0).to_bits();
        bits ^ ((bits as i64 >> 63) as u64 | 1 << 63)
    };
    let index = (x.len() as u64).next_power_of_two() - 1;
    let mut keys = parallel::tabulate(x.len(), |v| key(v) & !index | v as u64);
    parallel::sort(&mut keys);
    for run in keys.chunk_by_mut(|a, b| a ^ b <= index).filter(|run| run.len() > 1) {
        run.sort_by_key(|packed| key((packed & index) as usize));
    }
    let order: Vec<u32> = keys.iter().map(|packed| (packed & index) as u32).collect();
    let mut places = vec![0; x.len()];
    order.iter().zip(0..).for_each(|(&vertex, place)| places[vertex as usize] = place);
    (order, places)
}

/// Each vertex's place in the sorted vector, and `cost(cut, mass, other mass)` of the prefixes
/// of 1 to n − 1 vertices.
fn costs(
    graph: &Graph,
    masses: &[f64],
    x: &[f64],
    cost: impl Fn(f64, f64, f64) -> f64,
) -> (Vec<u32>, Vec<f64>) {
    let (order, places) = sorted(x);
    let changes = parallel::tabulate(x.len(), |v| {
        let mut change = Compensated::default();
        graph.for_each_edge(v, |u, weight| {
            change.add(if places[u] > places[v] { weight } else { -weight })
        });
        (change, masses[v])
    });
    let changes = parallel::tabulate(x.len(), |place| changes[order[place] as usize]);
    // The other side's mass is summed from its own end, for the same reason as the cut.
    let (mut values, mut rest) = (vec![0.0; x.len() - 1], 0.0);
    for (value, (_, mass)) in values.iter_mut().zip(&changes[1..]).rev() {
        rest += mass;
        *value = rest;
    }
    let (mut cut, mut total) = (Compensated::default(), 0.0);
    for (value, (change, mass)) in values.iter_mut().zip(&changes) {
        cut.add(change.0);
        cut.1 += change.1;
        total += mass;
        *value = cost((cut.0 + cut.1).max(0.0), total, *value);
    }
    (places, values)
}

/// The prefix of least `cost(cut, mass, other mass)` as label 0 and the rest as 1, with that
/// cost. Of equal prefixes, the one nearest the middle wins.
pub fn sweep(
    graph: &Graph,
    masses: &[f64],
    x: &[f64],
    cost: impl Fn(f64, f64, f64) -> f64,
) -> (Vec<u32>, f64) {
    let (mut places, costs) = costs(graph, masses, x, cost);
    let rank = |last: usize| (costs[last], (2 * last + 2).abs_diff(x.len()));
    let last =
        (1..costs.len()).fold(0, |best, last| if rank(last) < rank(best) { last } else { best });
    places.iter_mut().for_each(|place| *place = u32::from(*place as usize > last));
    (places, costs[last])
}

/// The cut over the lighter mass.
pub fn ratio(cut: f64, mass: f64, other: f64) -> f64 {
    cut / mass.min(other)
}

/// The ratio of each cut that puts the 1 to n − 1 least entries of `x` on one side.
pub fn sweep_profile(graph: &Graph, laplacian: Laplacian, x: &[f64]) -> Result<Vec<f64>> {
    crate::spectrum::ensure_two_vertices(graph)?;
    measure::ensure_one_each(graph, x.len(), "values")?;
    Ok(costs(graph, &laplacian.masses(graph)?, x, ratio).1)
}
