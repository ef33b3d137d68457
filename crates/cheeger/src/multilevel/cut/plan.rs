//! How much work each step gets, by effort and by kind of graph.

use serde::Serialize;

use super::anneal::Cooling;
use super::coarsen::{Coarsener, clusters};
use super::refine::{Refiner, refine};
use super::start::start;
use crate::graph::profile::Profile;
use crate::multilevel::balanced::{Effort, Level, Limits, Model};
use crate::multilevel::{Draft, Watch};
use crate::{Graph, Result};

/// The settings of one multilevel cycle.
#[derive(Clone, Serialize)]
pub struct Plan {
    #[serde(skip)]
    pub watch: Watch,
    pub profile: Profile,
    pub coarseners: &'static [Coarsener],
    pub refiners: &'static [Refiner],
    /// This is one of the bisections that split the coarsest graph.
    #[serde(skip)]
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
    /// Cycles that start from the answer.
    pub further_cycles: u64,

    pub annealing: Option<Annealing>,
    /// Rounds over the borders.
    pub rounds: usize,
    /// Fruitless moves in a search from one vertex.
    pub local_moves: usize,
    pub jet_rounds: usize,
    pub jet_patience: usize,
    /// Flows are used on levels whose border vertices have at most this many edges.
    pub flow_budget: usize,
    pub flow_rounds: usize,
    /// A band holds this many vertices for each on the border.
    pub band_depth: usize,
}

/// Which levels are annealed before they are refined.
#[derive(Clone, Copy, Serialize)]
pub struct Annealing {
    #[serde(flatten)]
    pub cooling: Cooling,
    /// What the sweeps of one level may visit.
    pub work: usize,
    /// A level that cannot afford the fewest sweeps gets none, as they would only roughen it.
    pub sweeps: [usize; 2],
    /// Nor does one with less than this share of its vertices on a border.
    pub least_border: f64,
}

impl Annealing {
    /// On thin graphs and between two halves of a mesh, it gains nothing over moves and flows.
    fn new(profile: Profile, work: usize, parts: usize) -> Option<Self> {
        let least_border = 0.02;
        if profile.irregular && !profile.thin {
            return Some(Self {
                cooling: Cooling::NETWORK,
                work: 20 * work,
                sweeps: [5, 100],
                least_border,
            });
        }
        let work = 4 * work + 4000 * parts;
        (!profile.thin && parts > 2).then_some(Self {
            cooling: Cooling::MESH,
            work,
            sweeps: [20, 60],
            least_border,
        })
    }
}

/// The mean degree of a dense graph.
const DENSE: usize = 50;

/// The refiners wherever parts have few neighbours, or must stay connected.
const ON_BORDERS: &[Refiner] = &[Refiner::Moves, Refiner::Flows];

/// Whether no vertex has much over three times the mean degree.
fn has_even_degrees(graph: &Graph) -> bool {
    let (n, most) =
        (graph.vertex_count(), 4 + 6 * graph.edge_count() / graph.vertex_count().max(1));
    (0..n).all(|v| graph.neighbors(v).len() <= most)
}

impl Plan {
    pub fn new(graph: &Graph, parts: usize, effort: Effort, watch: Watch) -> Self {
        let profile = Profile::new(graph);
        let (irregular, work) = (profile.irregular, graph.vertex_count() + 2 * graph.edge_count());
        // An expander has no clusters to find, so its cut is made by refinement alone.
        let is_expander = irregular && graph.team().is_alone() && has_even_degrees(graph);
        let is_dense = work > DENSE * graph.vertex_count();
        // The gains of a dense graph dwarf the heat. On ranks, a mesh's bands are too thin to melt.
        let annealing = Annealing::new(profile, work, parts)
            .filter(|_| !is_dense && (irregular || graph.team().is_alone()));
        let is_solid = !irregular && !profile.thin;
        let default = Self {
            watch,
            profile,
            coarseners: match irregular {
                true => &[Coarsener::Propagation],
                false => &[Coarsener::Growth, Coarsener::Propagation],
            },
            refiners: match irregular {
                false => ON_BORDERS,
                // All parts of such a graph touch, so the borders grow as their number squared.
                true if effort == Effort::Best && parts <= 4 => {
                    &[Refiner::Jet, Refiner::Moves, Refiner::Flows]
                }
                true if is_expander && parts <= 4 && effort != Effort::Fast => {
                    &[Refiner::Jet, Refiner::Moves]
                }
                true => &[Refiner::Jet],
            },
            bisecting: false,
            connected: false,
            first_members: 4,
            members: 2,
            growth: 50.0,
            propagation_rounds: 3,
            coarsest_share: 0.01,
            coarsest_per_part: if is_solid { 12 } else { 20 },
            bisections: if irregular {
                2
            } else if is_solid {
                3
            } else {
                4
            },
            starts: 3,
            founders: 1,
            further_cycles: 0,
            annealing,
            rounds: if is_solid { 3 } else { 2 },
            // Each such move rates all its neighbours, which costs the square of the degree.
            local_moves: if is_dense { 0 } else { 20 },
            jet_rounds: if is_dense && is_expander {
                3
            } else if is_expander {
                40
            } else {
                6
            },
            jet_patience: if is_expander { 5 } else { 2 },
            // Thin graphs have long chains, which flows cross and moves do not.
            flow_budget: if profile.thin { work / 20 } else { 0 },
            flow_rounds: 1,
            band_depth: if profile.thin { 10 } else { 3 },
        };
        // Moves along one border cannot cross its many shallow valleys.
        let default = match profile.sparse_expander {
            true => Self {
                refiners: &[Refiner::Jet, Refiner::Moves],
                first_members: 2,
                jet_rounds: 20,
                jet_patience: 3,
                annealing: None,
                further_cycles: 1,
                ..default
            },
            false => default,
        };
        match effort {
            Effort::Fast => Self {
                first_members: 6,
                members: 4,
                propagation_rounds: 1,
                coarsest_per_part: 20,
                bisections: 1,
                annealing: None,
                further_cycles: 0,
                rounds: 1,
                local_moves: 0,
                jet_rounds: 2,
                flow_budget: 0,
                ..default
            },
            Effort::Default => default,
            Effort::Best => Self {
                founders: 4,
                further_cycles: 0,
                growth: 16.0,
                coarsest_per_part: 40,
                bisections: 4,
                rounds: 3,
                jet_rounds: default.jet_rounds.max(24),
                jet_patience: default.jet_patience.max(4),
                flow_budget: if irregular { work / 10 } else { usize::MAX },
                flow_rounds: 2,
                band_depth: default.band_depth.max(4),
                ..default
            },
        }
    }

    /// The plan for refining one cut in two.
    pub fn for_halves(&self) -> Self {
        Self {
            watch: self.watch.inner(),
            bisecting: true,
            annealing: None,
            refiners: ON_BORDERS,
            ..self.clone()
        }
    }

    /// The plan for the bisections of the coarsest graph.
    pub fn for_bisection(&self) -> Self {
        let halves = self.for_halves();
        Self { flow_budget: 0, local_moves: 0, members: 3, growth: 6.0, rounds: 2, ..halves }
    }

    /// The plan for parts that are connected and must stay so.
    pub fn for_connected(&self) -> Self {
        Self { connected: true, annealing: None, refiners: &[Refiner::Moves], ..self.clone() }
    }
}

impl Model for Plan {
    type Graph = Graph;

    fn watch(&self) -> &Watch {
        &self.watch
    }

    fn coarsest(&self, n: usize, parts: usize, has_start: bool) -> (usize, f64) {
        let goal = match self.bisecting {
            _ if has_start => return (4 * parts, 0.2 / parts as f64),
            true => 30,
            false => (self.coarsest_per_part * parts)
                .max((self.coarsest_share * n as f64) as usize)
                .max(if self.profile.irregular { 400 } else { 200 }),
        };
        (goal, 2.0 / goal as f64)
    }

    fn clusters(
        &self,
        level: &Level,
        keys: &[u32],
        coarsest: (usize, f64),
        seed: u64,
    ) -> Option<(Vec<u32>, usize)> {
        clusters(level, keys, coarsest, self, seed)
    }

    fn start(&self, level: &Level, limits: &Limits, seed: u64) -> Result<Vec<u32>> {
        start(level, limits, self, seed)
    }

    fn refine(
        &self,
        level: &Level,
        limits: &Limits,
        draft: Draft,
        last: bool,
        seed: u64,
    ) -> Result<Draft> {
        refine(level, limits, self, draft, last, seed)
    }

    fn founders(&self) -> usize {
        self.founders
    }

    fn varied(&self, index: usize) -> Self {
        Self {
            first_members: [4, 3, 5, 2][index % 4],
            members: [2, 3, 2][index % 3],
            growth: self.growth * [1.0, 4.0, 2.0, 0.5][index % 4],
            ..self.clone()
        }
    }
}
