//! LOBPCG with the preconditioner that suits the graph.

use std::borrow::Cow;

use super::Request;
use super::chebyshev::{Chebyshev, Polynomial};
use super::converge::{Attempt, Budget, converge};
use super::dense::{dense_vectors, is_small, padded};
use super::lobpcg::Estimate;
use super::multigrid::{Cycle, Hierarchy, Levels};
use super::plan::Log;
use super::problem::Problem;
use super::tuning::CHOICE;
use super::tuning::MULTIGRID;
use crate::graph::profile::weight_range;
use crate::laplacian::{Real, with_lanes};
use crate::multilevel::LevelSize;
use crate::{Block, Result, memory};

/// The wanted vectors and some more, which widen the gap that sets the rate of convergence.
pub fn block_width(count: usize) -> usize {
    let least = count + 1 + count / 6;
    least.next_multiple_of(if least <= 48 { 4 } else { 16 })
}

/// Takes over from an attempt that stalled, if it can. It is told whether to spare no cost.
pub type Rescue<'a> = &'a dyn Fn(bool) -> Result<Option<Attempt>>;

pub struct Solver<'a> {
    problem: &'a Problem<'a>,
    /// The problem without its negative weights, if it has any. Multigrid works on that.
    positive: Option<Problem<'a>>,
    request: &'a Request<'a>,
    log: &'a Log,
    /// Brings the heaviest weight to 1.
    pub scale: f64,
    single_precision: bool,
}

impl<'a> Solver<'a> {
    pub fn new(problem: &'a Problem<'a>, request: &'a Request<'a>, log: &'a Log) -> Self {
        let range = weight_range(&problem.graph);
        let is_signed = range.0 < 0.0 || problem.ground.iter().flatten().any(|&tie| tie < 0.0);
        let positive = is_signed.then(|| Problem {
            graph: Cow::Owned(problem.graph.positive_part()),
            mass: Cow::Borrowed(&problem.mass),
            ground: problem
                .ground
                .as_ref()
                .map(|ties| ties.iter().map(|tie| tie.max(0.0)).collect()),
        });
        let (lightest, heaviest) =
            positive.as_ref().map_or(range, |part| weight_range(&part.graph));
        let single_precision = heaviest <= CHOICE.single_precision_range * lightest;
        Self { problem, positive, request, log, scale: 1.0 / heaviest, single_precision }
    }

    /// Runs a method on the graph itself, and books it under `name`.
    pub fn logged(
        &self,
        name: &'static str,
        run: impl FnOnce() -> Result<Attempt>,
    ) -> Result<Attempt> {
        let attempt = self.log.time(name, run)?;
        self.log.count(name, attempt.steps);
        self.log.plan().strategy = name;
        Ok(attempt)
    }

    pub fn hierarchy(&self) -> Result<Hierarchy<'_>> {
        let finest = self.positive.as_ref().unwrap_or(self.problem);
        let hierarchy =
            self.log.time("coarsen", || Hierarchy::new(finest, self.request.monitor))?;
        let size = |level| LevelSize::of(&hierarchy.problem(level).graph);
        self.log.plan().levels = (0..hierarchy.depth()).map(size).collect();
        Ok(hierarchy)
    }

    /// Refuses a block whose vectors, steps and directions would not fit beside the answer.
    fn ensure_memory(&self) -> Result<()> {
        let (count, width) = (self.request.count, block_width(self.request.count) as f64);
        let bytes = self.problem.size() as f64 * (20.0 * width + 200.0) + 400.0 * width * width;
        let job = || format!("{count} eigenvectors on {} vertices", self.problem.total());
        self.problem.graph.team().agree(memory::ensure_free(bytes, job, "lower k").as_ref().err())
    }

    /// A dense decomposition, checked and improved like any other start.
    pub fn solve_small(&self, rescue: Rescue<'_>) -> Result<Attempt> {
        let (problem, hierarchy) = (self.problem, self.hierarchy()?);
        let width = block_width(self.request.count).min(problem.dimension());
        let start = self.log.time("dense", || dense_vectors(problem, width));
        let start = start.unwrap_or_else(|| self.random(problem, width));
        let levels = Levels::<f64>::new(&hierarchy, self.scale);
        let attempt = self.multigrid_in_double(&levels, 0, start, Budget::patience(10))?;
        self.log.plan().strategy = "dense";
        self.rescue(attempt, None, rescue)
    }

    fn is_done(&self, attempt: &Attempt) -> bool {
        attempt.accepted == self.request.count
    }

    fn random(&self, problem: &Problem<'_>, width: usize) -> Block {
        padded(problem, &Block::default(), width, self.request.seed)
    }

    fn widened(&self, attempt: &Attempt) -> Block {
        let width = block_width(attempt.vectors.width.max(self.request.count) + 3);
        padded(
            self.problem,
            &attempt.vectors,
            width.min(self.problem.dimension()),
            self.request.seed ^ 1,
        )
    }

    /// The operator in single precision, if that can hold it.
    fn polynomial(&self) -> Option<Polynomial<'a, f32>> {
        (self.positive.is_none().then(|| Polynomial::new(self.problem, self.scale))).filter(
            |polynomial| polynomial.lightest * self.scale * CHOICE.single_precision_range >= 1.0,
        )
    }

    fn chebyshev(
        &self,
        polynomial: &Polynomial<'_, f32>,
        is_wide: bool,
        start: Block,
        budget: Budget,
    ) -> Result<Attempt> {
        self.logged("chebyshev", || {
            with_lanes!(start.width, L => {
                let mut filter = Chebyshev::new(polynomial, is_wide);
                converge::<f32, L>(self.problem, start, &mut filter, self.request, budget)
            })
        })
    }

    /// The pairs, if a polynomial finds them without stalling and the block shows a gap above them.
    /// In a crowd of values, a small residual says little of which one was found.
    pub fn probe(&self) -> Result<Option<Attempt>> {
        self.ensure_memory()?;
        let Some(polynomial) = self.polynomial() else { return Ok(None) };
        let budget = Budget {
            least_value: CHOICE.ill_conditioned * polynomial.mean,
            ..Budget::patience(12)
        };
        let start = self.random(self.problem, block_width(self.request.count));
        let attempt = self.chebyshev(&polynomial, false, start, budget)?;
        let has_gap = |all: &[Estimate]| {
            all[all.len() - 1].value > (1.0 + CHOICE.crowd) * all[self.request.count - 1].value
        };
        Ok(Some(attempt).filter(|attempt| self.is_done(attempt) && has_gap(&attempt.estimates)))
    }

    pub fn solve(&self, small_world: bool, rescue: Rescue<'_>) -> Result<Attempt> {
        self.ensure_memory()?;
        // Many pairs of a modest graph reach far enough into the spectrum for a polynomial.
        let count = self.request.count;
        let is_wide = count >= CHOICE.wide_block && 500 * count >= self.problem.total();
        if let Some(polynomial) = (small_world || is_wide).then(|| self.polynomial()).flatten() {
            let least_value = CHOICE.ill_conditioned * polynomial.mean;
            let run = |start, budget| self.chebyshev(&polynomial, is_wide, start, budget);
            let attempt =
                run(self.first_vectors(), Budget { least_value, ..Budget::patience(12) })?;
            let last = attempt.estimates.get(self.request.count - 1);
            // Multigrid would not help a well-conditioned small world, unless rounding is the trouble.
            let suits = small_world
                && self.single_precision
                && last.is_some_and(|last| last.value > 20.0 * least_value);
            if self.is_done(&attempt) || suits {
                return self.rescue(attempt, Some(&run), rescue);
            }
        }
        let hierarchy = self.hierarchy()?;
        let mut attempt = Attempt::default();
        if self.single_precision {
            let levels = Levels::<f32>::new(&hierarchy, self.scale);
            attempt = self.coarse_to_fine(&hierarchy, |level, start, budget| {
                with_lanes!(start.width, L => self.multigrid::<f32, L>(&levels, level, start, budget))
            })?;
            if self.is_done(&attempt) {
                return Ok(attempt);
            }
        }
        let levels = Levels::<f64>::new(&hierarchy, self.scale);
        let run = |level, start, budget| self.multigrid_in_double(&levels, level, start, budget);
        if !self.single_precision {
            attempt = self.coarse_to_fine(&hierarchy, run)?;
        }
        self.rescue(attempt, Some(&|start, budget| run(0, start, budget)), rescue)
    }

    /// A ground state is positive, so the constant cannot miss it. Other pairs start at random.
    fn first_vectors(&self) -> Block {
        if self.request.count == 1 && self.problem.ground.is_some() {
            return Block { values: vec![1.0; self.problem.size()], width: 1 };
        }
        self.random(self.problem, block_width(self.request.count))
    }

    fn multigrid<T: Real, const L: usize>(
        &self,
        levels: &Levels<'_, T>,
        level: usize,
        start: Block,
        budget: Budget,
    ) -> Result<Attempt> {
        let quiet = self.request.monitor.silent();
        let coarse = Request {
            tolerance: self.request.tolerance.max(0.02),
            monitor: &quiet,
            ..*self.request
        };
        let request = if level == 0 { self.request } else { &coarse };
        let problem = if level == 0 { self.problem } else { levels.problem(level) };
        let run =
            || converge::<T, L>(problem, start, &mut Cycle::new(levels, level), request, budget);
        if level == 0 { self.logged("multigrid", run) } else { self.log.time("start", run) }
    }

    fn multigrid_in_double(
        &self,
        levels: &Levels<'_, f64>,
        level: usize,
        start: Block,
        budget: Budget,
    ) -> Result<Attempt> {
        with_lanes!(start.width, L => self.multigrid::<f64, L>(levels, level, start, budget), 4)
    }

    /// Solves on the coarsest level with room for the block, and improves the vectors on each
    /// level on the way up.
    fn coarse_to_fine(
        &self,
        hierarchy: &Hierarchy<'_>,
        run: impl Fn(usize, Block, Budget) -> Result<Attempt>,
    ) -> Result<Attempt> {
        let width = block_width(self.request.count);
        let roomy = |&level: &usize| hierarchy.problem(level).total() >= 4 * width;
        let bottom = (0..hierarchy.depth()).rfind(roomy).unwrap_or(0);
        let coarsest = hierarchy.problem(bottom);
        let exact = (is_small(coarsest, width) && coarsest.graph.halo().is_none())
            .then(|| dense_vectors(coarsest, width))
            .flatten();
        let mut steps = if exact.is_some() { 0 } else { 8 };
        let mut vectors = exact.unwrap_or_else(|| self.random(coarsest, width));
        for level in (1..=bottom).rev() {
            // A level far smaller than the one above costs little to solve well.
            let above = hierarchy.problem(level - 1);
            let extra = if steps > 0 && above.total() > 8 * hierarchy.problem(level).total() {
                4
            } else {
                0
            };
            let mut attempt = run(level, vectors, Budget::steps(steps + extra))?;
            steps = MULTIGRID.coarse_steps;
            if self.request.count == 1 && 16 * above.total() > self.problem.total() {
                self.narrow(&mut attempt);
            }
            vectors = match attempt.vectors.width {
                0 => self.random(above, width),
                _ => hierarchy.prolong(level - 1, &attempt.vectors),
            };
        }
        run(0, vectors, Budget::patience(12))
    }

    /// Keeps one vector, at a fraction of the cost, if its value is well apart from the next.
    /// A little of the others stays in it: should one of them be lower on the fine level, it
    /// grows, and the residual is not met until it has taken over.
    fn narrow(&self, attempt: &mut Attempt) {
        if let [first, second, ..] = attempt.estimates[..]
            && second.value > CHOICE.well_apart * first.value
        {
            let rows = attempt.vectors.values.chunks(attempt.vectors.width);
            let values = rows.map(|row| row[0] + 0.03 * row[1..].iter().sum::<f64>()).collect();
            attempt.vectors = Block { values, width: 1 };
        }
    }

    /// Goes on from an attempt that stalled. `iterate` is the method that suits the graph.
    fn rescue(
        &self,
        mut attempt: Attempt,
        iterate: Option<&dyn Fn(Block, Budget) -> Result<Attempt>>,
        factor: Rescue<'_>,
    ) -> Result<Attempt> {
        let enough = |attempt: &Attempt| {
            let wanted = attempt.estimates.get(..self.request.count);
            let is_usable = wanted.is_some_and(|all| all.iter().all(|pair| pair.value > 0.0));
            self.is_done(attempt) || (!self.request.strict && is_usable)
        };
        for (patience, at_any_cost) in [(20, false), (150, true)] {
            if let Some(iterate) = iterate.filter(|_| !enough(&attempt)) {
                attempt = iterate(self.widened(&attempt), Budget::patience(patience))?;
            }
            if enough(&attempt) {
                break;
            }
            attempt = factor(at_any_cost)?.unwrap_or(attempt);
        }
        Ok(attempt)
    }
}
