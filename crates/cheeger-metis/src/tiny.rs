//! Recursive bisection of graphs so small that setting up a multilevel cycle would take longer
//! than METIS's whole call. Each move scans all vertices for the best gain.

use cheeger::Graph;
use cheeger::partition::{Objective, PartitionOptions};

const MOST_VERTICES: usize = 160;
const STARTS: usize = 4;
const PASSES: usize = 6;
/// The key of a vertex that may not move.
const BARRED: f32 = f32::NEG_INFINITY;

/// Parts within the same limits as the library's. `None` if the job is not a tiny and plain one,
/// or if they were not met. Weights are whole numbers.
pub fn partition(graph: &Graph, options: &PartitionOptions) -> Option<Vec<u32>> {
    let (n, k) = (graph.vertex_count(), options.k);
    let is_plain = graph.constraints() == 1 && options.objective == Objective::Cut;
    if n > MOST_VERTICES || !is_plain || options.connected {
        return None;
    }
    let weights = graph.vertex_weights().map_or_else(|| vec![1.0; n], Vec::from);
    let mut targets = options.targets.clone().unwrap_or_else(|| vec![1.0; k]);
    let scale = weights.iter().sum::<f64>() / targets.iter().sum::<f64>();
    targets.iter_mut().for_each(|target| *target *= scale);
    let limits: Vec<f64> =
        targets.iter().map(|target| ((1.0 + options.imbalance) * target.ceil()).floor()).collect();
    let mut job = Job { graph, weights, targets, limits, labels: vec![0; n], seed: options.seed };
    job.split(&(0..n).collect::<Vec<_>>(), 0, k).then_some(job.labels)
}

struct Job<'a> {
    graph: &'a Graph,
    weights: Vec<f64>,
    targets: Vec<f64>,
    limits: Vec<f64>,
    labels: Vec<u32>,
    seed: u64,
}

impl Job<'_> {
    /// Shares `members` among the parts from `first` up to `end`, and says whether they fit.
    fn split(&mut self, members: &[usize], first: usize, end: usize) -> bool {
        let total: f64 = members.iter().map(|&v| self.weights[v]).sum();
        if end - first == 1 || members.len() < end - first {
            members.iter().for_each(|&v| self.labels[v] = first as u32);
            return members.len() >= end - first && total <= self.limits[first];
        }
        let middle = first.midpoint(end);
        let whole: f64 = self.targets[first..end].iter().sum();
        let limits = [first..middle, middle..end].map(|parts| {
            let share = total * self.targets[parts.clone()].iter().sum::<f64>() / whole;
            let room = self.limits[parts.clone()].iter().sum::<f64>();
            // Later bisections need some of the slack too.
            room.min((share + (room - share) / parts.len() as f64).floor().max(share.ceil()))
        });
        let mut halves = Halves::new(self, members, limits);
        let mut best = ((f64::INFINITY, 0.0), Vec::new());
        let starts = STARTS.min(1 + members.len() / 6);
        for start in 0..starts {
            let root = self.seed as usize % members.len() + start * members.len() / starts;
            halves.grow(root % members.len());
            let _settled = (0..PASSES).any(|_| !halves.improve());
            if halves.cost() < best.0 {
                best = (halves.cost(), halves.sides.clone());
            }
        }
        [(0, first, middle), (1, middle, end)].into_iter().all(|(side, first, end)| {
            let own = members.iter().zip(&best.1).filter(|member| *member.1 == side);
            self.split(&own.map(|member| *member.0).collect::<Vec<_>>(), first, end)
        })
    }
}

/// A cut of some vertices in two, under Fiduccia and Mattheyses's moves.
struct Halves {
    offsets: Vec<usize>,
    edges: Vec<(usize, f32)>,
    weights: Vec<f64>,
    limits: [f64; 2],
    loads: [f64; 2],
    cut: f64,
    sides: Vec<usize>,
    gains: Vec<f32>,
    /// For each side, the gains of its vertices that may move.
    keys: [Vec<f32>; 2],
}

impl Halves {
    fn new(job: &Job, members: &[usize], limits: [f64; 2]) -> Self {
        let (mut places, n) = ([None; MOST_VERTICES], members.len());
        members.iter().zip(0u8..).for_each(|(&v, place)| places[v] = Some(place));
        let (mut offsets, mut edges) = (Vec::with_capacity(n + 1), Vec::with_capacity(6 * n));
        offsets.push(0);
        for &v in members {
            let inside = |(u, weight): (usize, f64)| Some((places[u]?.into(), weight as f32));
            edges.extend(job.graph.edges_of(v).filter_map(inside));
            offsets.push(edges.len());
        }
        let weights = members.iter().map(|&v| job.weights[v]).collect();
        let keys = [0, 1].map(|_| vec![BARRED; n.next_multiple_of(8)]);
        let (sides, gains) = (vec![1; n], vec![0.0; n]);
        Self { offsets, edges, weights, limits, loads: [0.0; 2], cut: 0.0, sides, gains, keys }
    }

    fn excess(&self, side: usize) -> f64 {
        self.loads[side] - self.limits[side]
    }

    fn cost(&self) -> (f64, f64) {
        (self.excess(0).max(0.0) + self.excess(1).max(0.0), self.cut)
    }

    /// Moves a vertex across, and bars it.
    fn flip(&mut self, v: usize) {
        let from = self.sides[v];
        self.cut -= f64::from(self.gains[v]);
        self.loads[from] -= self.weights[v];
        self.loads[1 - from] += self.weights[v];
        (self.sides[v], self.gains[v], self.keys[from][v]) = (1 - from, -self.gains[v], BARRED);
        for &(u, weight) in &self.edges[self.offsets[v]..self.offsets[v + 1]] {
            let change = if self.sides[u] == from { 2.0 * weight } else { -2.0 * weight };
            self.gains[u] += change;
            self.keys[self.sides[u]][u] += change;
        }
    }

    fn unbar(&mut self) {
        for (v, (&side, &gain)) in self.sides.iter().zip(&self.gains).enumerate() {
            (self.keys[side][v], self.keys[1 - side][v]) = (gain, BARRED);
        }
    }

    fn best_of(&self, side: usize) -> Option<usize> {
        let higher = |a: f32, b: f32| if b > a { b } else { a };
        let chunks = self.keys[side].as_chunks::<8>().0;
        let lanes = chunks
            .iter()
            .fold([BARRED; 8], |most, keys| std::array::from_fn(|at| higher(most[at], keys[at])));
        let most = lanes.into_iter().fold(BARRED, higher);
        let lane = lanes.iter().position(|&key| key == most && key > BARRED)?;
        Some(8 * chunks.iter().position(|keys| keys[lane] == most)? + lane)
    }

    /// Grows side 0 from a root, always by the cheapest move.
    fn grow(&mut self, root: usize) {
        self.sides.fill(1);
        for (gain, row) in self.gains.iter_mut().zip(self.offsets.windows(2)) {
            *gain = -self.edges[row[0]..row[1]].iter().map(|edge| edge.1).sum::<f32>();
        }
        (self.loads, self.cut) = ([0.0, self.weights.iter().sum()], 0.0);
        self.unbar();
        self.flip(root);
        while let Some(v) = self.best_of(1).filter(|_| self.excess(1) > self.excess(0)) {
            self.flip(v);
        }
    }

    /// One pass, always from the fuller side. Says whether it gained.
    fn improve(&mut self) -> bool {
        let patience = 2 + self.sides.len() / 8;
        let (mut moved, mut count) = ([0u8; MOST_VERTICES], 0);
        let (mut best, mut kept) = (self.cost(), 0);
        self.unbar();
        while count - kept < patience {
            let Some(v) = self.best_of(usize::from(self.excess(1) > self.excess(0))) else { break };
            self.flip(v);
            (moved[count], count) = (v as u8, count + 1);
            if self.cost() < best {
                (best, kept) = (self.cost(), count);
            }
        }
        moved[kept..count].iter().for_each(|&v| self.flip(v.into()));
        kept > 0
    }
}
