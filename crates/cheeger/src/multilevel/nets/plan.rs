//! How much work each step gets, by effort.

use serde::Serialize;

use super::coarsen::clusters;
use super::communities::communities;
use super::refine::{Refiner, refine};
use super::start::start;
use super::{Level, Nets};
use crate::Result;
use crate::multilevel::balanced::{Effort, Fiedler, Limits, Model};
use crate::multilevel::{Draft, Watch};

/// The settings of one multilevel cycle on a hypergraph.
#[derive(Clone, Serialize)]
pub struct Plan {
    #[serde(skip)]
    pub watch: Watch,
    pub refiners: &'static [Refiner],
    #[serde(skip)]
    pub fiedler: Fiedler<Nets>,
    /// This is one of the bisections that split the coarsest hypergraph.
    #[serde(skip)]
    pub bisecting: bool,

    /// Clusters stay within communities of this resolution, which saves a twentieth of the cut.
    pub resolution: Option<f64>,
    /// Each level has at most this many times fewer cells than the one before.
    pub shrink: f32,
    /// Nets with more pins mislead the clustering and are slow to rate. Where most nets are large,
    /// the limit is up to three times this.
    pub large_net: usize,
    /// The coarsest level has this share of the cells, or more if the parts need them.
    pub coarsest_share: f64,
    pub coarsest_per_part: usize,
    /// The largest cluster, in mean cells of the coarsest level. It lets gates gather round a
    /// macro, which matters most for few parts.
    pub oversize: f64,

    /// Independent cycles for the first bisection of the coarsest level.
    pub bisections: usize,
    /// Starts on the coarsest level of each of those cycles.
    pub starts: usize,
    /// Whether recursive spectral bisection of the coarsest level competes with them.
    pub spectral: bool,
    /// Partitions that the best effort makes before it combines them.
    pub founders: usize,

    /// Passes over the border of two parts, and the most fruitless moves in one.
    pub passes: usize,
    pub pass_moves: usize,
    /// Sweeps of annealing, and their first temperature in weights of a typical net.
    pub sweeps: usize,
    pub temperature: f64,
    /// Rounds of short searches, and the most fruitless moves in one.
    pub rounds: usize,
    pub local_moves: usize,
    /// Flows are used on levels with this many cells for each part. Coarser ones are dense, which
    /// makes flows slow.
    pub flow_cells: usize,
    pub flow_rounds: usize,
    /// A border with less than this share of a mean part's cut nets gets no flow.
    pub least_border: f64,
    /// A band holds this many cells for each on the border, and at most this share of a part.
    pub band_depth: usize,
    pub band_share: f64,
}

impl Plan {
    pub fn new(parts: usize, effort: Effort, fiedler: Fiedler<Nets>, watch: Watch) -> Self {
        use Refiner::{Annealing, Flows, Passes, Searches};
        let is_bisection = parts == 2;
        let default = Self {
            watch,
            refiners: if is_bisection { &[Passes, Flows] } else { &[Annealing, Searches, Flows] },
            fiedler,
            bisecting: false,
            resolution: Some(1.5),
            shrink: 2.5,
            large_net: 20,
            coarsest_share: if is_bisection { 0.05 } else { 0.03 },
            coarsest_per_part: 100,
            oversize: 3.0 + 10.0 / parts as f64,
            bisections: if is_bisection { 8 } else { 4 },
            starts: 4,
            spectral: false,
            founders: 1,
            passes: 4,
            pass_moves: 300,
            sweeps: 60,
            temperature: 0.5,
            rounds: 3,
            local_moves: 20,
            flow_cells: if is_bisection { 1500 } else { 200 },
            flow_rounds: 1,
            least_border: 0.05,
            band_depth: if is_bisection { 6 } else { 3 },
            band_share: 0.5,
        };
        match effort {
            Effort::Fast => Self {
                refiners: if is_bisection { &[Passes] } else { &[Annealing, Searches] },
                resolution: None,
                shrink: 3.5,
                bisections: default.bisections / 2,
                sweeps: 10,
                rounds: 1,
                ..default
            },
            Effort::Default => default,
            // With time to spare, each cycle goes further.
            Effort::Best if default.watch.deadline.is_some() => Self {
                spectral: parts <= 8,
                sweeps: 200,
                flow_cells: 0,
                flow_rounds: 3,
                band_depth: if is_bisection { 12 } else { 4 },
                band_share: 0.6,
                ..default
            },
            Effort::Best => Self {
                founders: 2,
                shrink: 3.2,
                bisections: default.bisections * 3 / 4,
                spectral: parts <= 8,
                ..default
            },
        }
    }

    /// The plan for refining one cut in two.
    pub fn for_halves(&self) -> Self {
        let refiners = &[Refiner::Passes, Refiner::Flows];
        Self { watch: self.watch.inner(), bisecting: true, refiners, ..self.clone() }
    }

    /// The plan for the bisections of the coarsest hypergraph.
    pub fn for_bisection(&self, coarsest_per_part: usize) -> Self {
        Self {
            refiners: &[Refiner::Passes],
            resolution: None,
            coarsest_share: 0.0,
            coarsest_per_part,
            ..self.for_halves()
        }
    }

    /// The fruitless moves that end a pass over the border of two parts.
    pub fn patience(&self, cells: usize) -> usize {
        (8 + (cells as f64 * 0.15) as usize).min(self.pass_moves)
    }
}

impl Model for Plan {
    type Graph = Nets;

    fn watch(&self) -> &Watch {
        &self.watch
    }

    fn coarsest(&self, n: usize, parts: usize, has_start: bool) -> (usize, f64) {
        if has_start {
            return (4 * parts, 0.2 / parts as f64);
        }
        let goal = (self.coarsest_per_part * parts).max((self.coarsest_share * n as f64) as usize);
        (goal, (self.oversize / goal as f64).min(0.16))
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

    fn communities(&self, level: &Level, seed: u64) -> Option<Vec<u32>> {
        self.resolution.map(|resolution| communities(&level.graph, resolution, seed))
    }

    fn start(&self, level: &Level, limits: &Limits, seed: u64) -> Result<Vec<u32>> {
        start(level, limits, self, seed)
    }

    fn refine(
        &self,
        level: &Level,
        limits: &Limits,
        mut draft: Draft,
        last: bool,
        seed: u64,
    ) -> Result<Draft> {
        refine(level, limits, self, &mut draft.labels, last, seed)?;
        Ok(draft)
    }

    fn founders(&self) -> usize {
        self.founders
    }

    fn varied(&self, index: usize) -> Self {
        Self {
            resolution: [Some(1.5), Some(1.0), None, Some(3.0), Some(0.5)][index % 5],
            oversize: self.oversize * [1.0, 1.0, 0.4][index % 3],
            spectral: self.spectral && index % 2 == 1,
            ..self.clone()
        }
    }
}
