//! The phases of a separator's cycle.

use serde::Serialize;

use super::band::cut_band;
use super::moves::Moves;
use super::sides::{Goal, SEPARATOR, Sides, Weights, side_weights, total_weight};
use crate::multilevel::balanced::Effort;
use crate::multilevel::coarsen::{Rules, grow, propagate};
use crate::multilevel::{Draft, LevelSize, Scheme, Step, Watch, cycle};
use crate::parallel::Share;
use crate::{Graph, Result, random};

/// How hard to search for one separator.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Plan {
    /// Whole cycles, of which the best is kept.
    pub attempts: usize,
    /// Cycles on a middle level. There a cycle is cheap, yet tells a good place from a bad one.
    pub branches: usize,
    /// How many times fewer vertices that level has than the finest.
    pub branch_ratio: usize,
    /// The vertices in a cluster.
    pub members: usize,
    /// The size at which coarsening stops.
    pub coarsest: usize,
    /// Regions grown on the coarsest level.
    pub starts: usize,
    /// Moves with no gain after which a pass ends.
    pub patience: usize,
    /// The depth of the band on each side of the separator.
    pub band_layers: usize,
    /// The most minimum cuts, each round the last.
    pub band_rounds: usize,
}

impl Plan {
    /// Three plans for an effort, from the shortest search to the longest.
    pub fn ladder(effort: Effort) -> [Self; 3] {
        let short = Self {
            attempts: 1,
            branches: 1,
            branch_ratio: 16,
            members: 5,
            coarsest: 50,
            starts: 3,
            patience: 20,
            band_layers: 3,
            band_rounds: 0,
        };
        let middle = Self { branches: 3, patience: 150, band_rounds: 1, ..short };
        let long = Self { branches: 6, patience: 300, band_layers: 4, ..middle };
        match effort {
            Effort::Fast => [
                Self { members: 6, starts: 2, ..short },
                Self { members: 6, branches: 2, patience: 100, ..short },
                Self { members: 6, ..middle },
            ],
            Effort::Default => [short, middle, long],
            Effort::Best => {
                let long = Self { members: 4, band_layers: 5, band_rounds: 4, ..long };
                [middle, Self { attempts: 2, ..long }, Self { attempts: 6, ..long }]
            }
        }
    }
}

/// The best separator that the plan finds in a graph with at least one vertex.
pub fn separate(
    graph: &Graph,
    goal: &Goal,
    plan: &Plan,
    watch: &Watch,
    seed: u64,
) -> Result<Vec<u32>> {
    let total = total_weight(graph);
    let is_branched = plan.branches > 1 && graph.vertex_count() > 4 * plan.coarsest;
    let floor = plan.coarsest.max(match is_branched {
        true => graph.vertex_count() / plan.branch_ratio,
        false => 0,
    });
    let is_shared = plan.attempts > 1 && graph.vertex_count() > 500;
    let found = (0..plan.attempts as u64).map_if(is_shared, |attempt| {
        let seed = random::hash(seed, attempt);
        let moves = Moves::new(seed);
        let mut scheme = Search { goal, plan, watch, total, floor, is_branched, moves };
        cycle(&mut scheme, graph, watch, seed)
    });
    let mut found = found.into_iter().collect::<Result<Vec<_>>>()?;
    let cost = |labels: &[u32]| goal.cost(side_weights(graph, labels));
    let best = (1..found.len())
        .fold(0, |best, next| if cost(&found[next]) < cost(&found[best]) { next } else { best });
    Ok(found.swap_remove(best))
}

/// Improves a separator by moves alone. A vertex may leave it only for the side that `only`
/// names, unless that is missing or `NONE`.
pub fn refine(graph: &Graph, labels: Vec<u32>, only: Vec<u32>, goal: &Goal) -> Vec<u32> {
    let (mut sides, mut moves) = (Sides::new(graph, labels), Moves::new(0));
    moves.only = only;
    moves.improve(graph, &mut sides, goal, Plan::ladder(Effort::Default)[2].patience);
    sides.labels
}

struct Search<'a> {
    goal: &'a Goal,
    plan: &'a Plan,
    watch: &'a Watch,
    total: f64,
    /// The size of this cycle's last level.
    floor: usize,
    /// Whether further cycles start that level.
    is_branched: bool,
    moves: Moves,
}

impl Scheme for Search<'_> {
    type Level = Graph;

    fn size(level: &Graph) -> LevelSize {
        LevelSize::of(level)
    }

    fn coarsen(&mut self, graph: &Graph, _: usize) -> Result<Option<Step<Graph>>> {
        let n = graph.vertex_count();
        if 2 * n < 3 * self.floor {
            return Ok(None);
        }
        let mean = 1.0 / n as f32;
        // Weightless vertices get a little size, or they would merge without end.
        let size =
            |weight: &f64| ((weight / self.total.max(f64::MIN_POSITIVE)) as f32).max(0.02 * mean);
        let sizes = graph.vertex_weights().unwrap_or_default().iter().map(size).collect();
        let cap = 2.5 / self.plan.coarsest as f32;
        let (rules, seed) = (Rules { graph, keys: &[], cap, mean, sizes }, self.moves.rng.u64(..));
        let members = self.plan.members.min(n.div_ceil(self.plan.coarsest));
        let (mut groups, mut count) = grow(&rules, members, seed);
        if 4 * count > 3 * n {
            (groups, count) = propagate(&rules, cap.min(4.0 * mean), 2, true, seed);
        }
        if 10 * count > 9 * n {
            return Ok(None);
        }
        let (weights, mut sums) = (Weights::new(graph), vec![0.0; count]);
        groups.iter().zip(0..).for_each(|(&group, v)| sums[group as usize] += weights.of(v));
        let coarse = graph.contract(&groups, count).with_vertex_weights(sums, 1)?;
        Ok(Some((groups, coarse)))
    }

    fn start(&mut self, graph: &Graph, _: usize) -> Result<Draft> {
        if self.is_branched {
            let attempts = self.plan.branches;
            let plan = Plan { attempts, branches: 1, band_rounds: 0, ..*self.plan };
            let seed = self.moves.rng.u64(..);
            return Ok(separate(graph, self.goal, &plan, &self.watch.inner(), seed)?.into());
        }
        let mut best = self.grown(graph);
        for _ in 1..self.plan.starts {
            let next = self.grown(graph);
            if self.goal.cost(next.weights) < self.goal.cost(best.weights) {
                best = next;
            }
        }
        Ok(best.labels.into())
    }

    fn refine(&mut self, graph: &Graph, draft: Draft, depth: usize) -> Result<Draft> {
        let mut sides = Sides::new(graph, draft.labels);
        self.moves.improve(graph, &mut sides, self.goal, self.plan.patience);
        for _ in 0..if depth == 0 { self.plan.band_rounds } else { 0 } {
            if !cut_band(graph, &mut sides, self.goal, self.plan.band_layers) {
                break;
            }
            self.moves.improve(graph, &mut sides, self.goal, self.plan.patience);
        }
        Ok(sides.labels.into())
    }
}

impl Search<'_> {
    /// Grows side 0 breadth first from a random vertex, with its front as the separator, until
    /// the other side has no more than its share. Then improves that.
    fn grown(&mut self, graph: &Graph) -> Sides {
        let (n, weights, limits) = (graph.vertex_count(), Weights::new(graph), self.goal.limits);
        let (mut labels, mut grown) = (vec![1; n], 0.0);
        let first = self.moves.rng.usize(..n);
        let (mut roots, mut front, mut next) = ((first..n).chain(0..first), Vec::new(), 0);
        let mut far = self.total;
        while far > limits[1] || grown * limits[1] < far * limits[0] {
            let mut reach = |v: u32, labels: &mut [u32], front: &mut Vec<u32>| {
                labels[v as usize] = SEPARATOR;
                far -= weights.of(v);
                front.push(v);
            };
            if next == front.len() {
                let Some(root) = roots.find(|&v| labels[v] == 1) else { break };
                reach(root as u32, &mut labels, &mut front);
            }
            let v = front[next];
            next += 1;
            if grown + weights.of(v) > limits[0] {
                continue;
            }
            labels[v as usize] = 0;
            grown += weights.of(v);
            for &u in graph.neighbors(v as usize) {
                if labels[u as usize] == 1 {
                    reach(u, &mut labels, &mut front);
                }
            }
        }
        let mut sides = Sides::new(graph, labels);
        self.moves.improve(graph, &mut sides, self.goal, self.plan.patience);
        sides
    }
}
