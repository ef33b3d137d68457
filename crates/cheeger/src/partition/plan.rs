//! How much work each step gets, by effort and by kind of graph.

use std::time::Instant;

use super::Effort;
use crate::{Graph, Monitor};

/// The settings of one multilevel cycle.
#[derive(Clone)]
pub struct Plan<'a> {
    pub monitor: &'a Monitor,
    pub deadline: Option<Instant>,
    /// Degrees vary widely or there are no small cuts, as in a social network and unlike a mesh.
    pub irregular: bool,
    /// This is one of the bisections that split the coarsest graph.
    pub bisecting: bool,
    /// Parts are connected and must stay so.
    pub connected: bool,

    /// Vertices to a cluster in an unweighted mesh, and in a weighted or coarse one.
    pub first_members: usize,
    pub members: usize,
    /// The largest cluster of an irregular graph, in mean vertices.
    pub growth: f32,
    pub propagation_rounds: usize,
    /// The coarsest graph has this share of the vertices, or more if the parts need them.
    pub coarsest_share: f64,
    pub coarsest_per_part: usize,

    /// Independent cycles for the first bisection of the coarsest graph.
    pub bisections: usize,
    /// Starts on the coarsest graph of each of those cycles.
    pub starts: usize,
    /// Partitions that the best effort makes before it combines them.
    pub founders: usize,

    /// Rounds over the borders.
    pub rounds: usize,
    /// Fruitless moves in a search from one vertex.
    pub local_moves: usize,
    pub jet_rounds: usize,
    pub jet_patience: usize,
    /// In an irregular graph all parts touch, and borders are searched only up to this many.
    pub most_bordered_parts: usize,
    /// Flows are used on levels whose border vertices have at most this many edges.
    pub flow_budget: usize,
    pub flow_rounds: usize,
    /// A band holds this many vertices for each on the border.
    pub band_depth: usize,
}

impl<'a> Plan<'a> {
    pub fn new(
        graph: &Graph,
        effort: Effort,
        monitor: &'a Monitor,
        deadline: Option<Instant>,
    ) -> Self {
        let irregular = has_hubs(graph) || expands(graph);
        let work = graph.vertex_count() + 2 * graph.edge_count();
        // Roads and other near-trees have long chains, which flows cross and moves do not.
        let thin = 2 * graph.edge_count() < 3 * graph.vertex_count();
        let default = Self {
            monitor,
            deadline,
            irregular,
            bisecting: false,
            connected: false,
            first_members: 4,
            members: 2,
            growth: 50.0,
            propagation_rounds: 3,
            coarsest_share: 0.01,
            coarsest_per_part: 20,
            bisections: if irregular { 2 } else { 4 },
            starts: 3,
            founders: 1,
            rounds: 2,
            local_moves: 20,
            jet_rounds: 6,
            jet_patience: 2,
            most_bordered_parts: 0,
            flow_budget: if thin { work / 20 } else { 0 },
            flow_rounds: 1,
            band_depth: 3,
        };
        match effort {
            Effort::Fast => Self {
                first_members: 6,
                members: 4,
                propagation_rounds: 1,
                bisections: 1,
                rounds: 1,
                local_moves: 0,
                jet_rounds: 2,
                flow_budget: 0,
                ..default
            },
            Effort::Default => default,
            Effort::Best => Self {
                founders: 4,
                growth: 16.0,
                coarsest_per_part: 40,
                bisections: 4,
                rounds: 3,
                jet_rounds: 24,
                jet_patience: 4,
                most_bordered_parts: 4,
                flow_budget: if irregular { work / 10 } else { usize::MAX },
                flow_rounds: 2,
                band_depth: 4,
                ..default
            },
        }
    }

    /// The plan for the bisections of the coarsest graph.
    pub fn for_bisection(&self) -> Self {
        Self {
            bisecting: true,
            flow_budget: 0,
            local_moves: 0,
            members: 3,
            growth: 6.0,
            rounds: 2,
            ..self.clone()
        }
    }

    /// The plan for one of many independent cycles.
    pub fn varied(&self, index: usize) -> Self {
        Self {
            first_members: [4, 3, 5, 2][index % 4],
            members: [2, 3, 2][index % 3],
            growth: self.growth * [1.0, 4.0, 2.0, 0.5][index % 4],
            ..self.clone()
        }
    }

    /// The number of vertices at which coarsening stops, and the largest share of the weight
    /// that a cluster may have.
    pub fn coarsest(&self, n: usize, parts: usize) -> (usize, f64) {
        let goal = match self.bisecting {
            true => 30,
            false => (self.coarsest_per_part * parts)
                .max((self.coarsest_share * n as f64) as usize)
                .max(if self.irregular { 400 } else { 200 }),
        };
        (goal, 2.0 / goal as f64)
    }

    /// Whether the time limit has passed.
    pub fn is_late(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// Whether the degrees' standard deviation is over two thirds of their mean.
fn has_hubs(graph: &Graph) -> bool {
    let degrees = graph.csr().0.windows(2).map(|row| u64::from(row[1] - row[0]));
    let squares = degrees.map(|degree| degree * degree).sum::<u64>() as f64;
    let sum = 2.0 * graph.edge_count() as f64;
    squares * graph.vertex_count() as f64 > sum * sum * (1.0 + 4.0 / 9.0)
}

/// Whether most edges of a ball of up to some thousand vertices leave it.
fn expands(graph: &Graph) -> bool {
    let n = graph.vertex_count();
    // Any small ball is mostly surface, and on a small graph either search is quick.
    if n < 2000 {
        return false;
    }
    let (size, mut inside) = ((n / 6).min(4000), vec![false; graph.extent()]);
    let (mut ball, mut roots) = (Vec::with_capacity(size), (n / 2..n).chain(0..n / 2));
    let (mut leaving, mut all) = (0, 0);
    for next in 0..size {
        if next == ball.len() {
            ball.extend(roots.find(|&v| !std::mem::replace(&mut inside[v], true)));
        }
        for u in graph.neighbors(ball[next]).iter().map(|&u| u as usize) {
            if !inside[u] && ball.len() < size {
                inside[u] = true;
                ball.push(u);
            }
            (leaving, all) = (leaving + usize::from(!inside[u]), all + 1);
        }
    }
    2 * leaving > all
}
