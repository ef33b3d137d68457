//! Which method to try on a connected problem, and which next.
//!
//! | Problem | Method |
//! |---|---|
//! | small | dense decomposition, checked like any other answer |
//! | small world, or many pairs | LOBPCG with a Chebyshev polynomial |
//! | any other, or found to be ill conditioned | LOBPCG with multigrid, started on the coarse levels |
//! | stalled | a wider block in double precision, then shift and invert |

use super::chebyshev::{Chebyshev, Polynomial};
use super::converge::{Attempt, Budget, converge};
use super::dense::{dense_vectors, is_small, padded};
use super::factor::Factorable;
use super::multigrid::{Cycle, Hierarchy, Levels};
use super::ordering::fast_order;
use super::problem::Problem;
use super::{Pairs, Request};
use crate::error::ensure;
use crate::graph::profile::{is_small_world, weight_range};
use crate::laplacian::{Real, with_lanes};
use crate::{Block, Result, parallel};

/// Steps on each coarse level. The first removes the stairs of the prolongation.
const COARSE_STEPS: usize = 2;
/// One vector converges quickly alone if the next eigenvalue is this many times its own.
const WELL_APART: f64 = 1.4;
/// Weights that span more than this need the preconditioner in double precision.
const SINGLE_PRECISION_RANGE: f64 = 1e9;
/// Multigrid beats a polynomial when the wanted eigenvalues are under this share of the mean.
const ILL_CONDITIONED: f64 = 1e-3;

/// The dense work on a block this wide dwarfs that of any polynomial.
const WIDE: usize = 48;
/// The mean number of neighbours past which vertices are not renumbered.
const LONG_ROW: usize = 128;

/// The least positive eigenpairs of a connected problem that has `request.count` of them.
pub fn smallest(problem: &Problem<'_>, request: &Request<'_>) -> Result<Pairs> {
    let width = block_width(request.count);
    if is_small(problem, width) && problem.graph.halo().is_some() {
        let whole = smallest(&problem.gathered(), request)?;
        let values = problem.graph.own_share(&whole.vectors.values, request.count).to_vec();
        return Ok(Pairs {
            vectors: Block { values, width: request.count },
            ties: Vec::new(),
            ..whole
        });
    }
    if is_small(problem, width) {
        let solver = Solver::new(problem, request);
        let start = dense_vectors(problem, width.min(problem.dimension()));
        let hierarchy = Hierarchy::new(problem, request.monitor)?;
        let levels = Levels::<f64>::new(&hierarchy, solver.scale);
        let start = start.unwrap_or_else(|| solver.random(problem, width.min(problem.dimension())));
        let attempt = solver.multigrid_in_double(&levels, 0, start, Budget::patience(10))?;
        return solver.finish(solver.rescue(attempt, None)?, |v| v);
    }
    let small_world = is_small_world(&problem.graph);
    // Long rows run as fast in any order, and a copy of them would cost several products.
    if problem.graph.team().count(problem.graph.edge_count()) > LONG_ROW * problem.total() / 2 {
        let solver = Solver::new(problem, request);
        return solver.finish(solver.solve(small_world)?, |v| v);
    }
    let (order, places) = fast_order(&problem.graph, !small_world);
    let problem = problem.renumbered(&order, &places);
    drop(order);
    let solver = Solver::new(&problem, request);
    solver.finish(solver.solve(small_world)?, |v| places[v] as usize)
}

/// The wanted vectors and some more, which widen the gap that sets the rate of convergence.
fn block_width(count: usize) -> usize {
    let least = count + 1 + count / 6;
    least.next_multiple_of(if least <= 48 { 4 } else { 16 })
}

struct Solver<'a> {
    problem: &'a Problem<'a>,
    request: &'a Request<'a>,
    /// Brings the heaviest weight to 1.
    scale: f64,
    single_precision: bool,
}

impl<'a> Solver<'a> {
    fn new(problem: &'a Problem<'a>, request: &'a Request<'a>) -> Self {
        let (lightest, heaviest) = weight_range(&problem.graph);
        let single_precision = heaviest <= SINGLE_PRECISION_RANGE * lightest;
        Self { problem, request, scale: 1.0 / heaviest, single_precision }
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

    fn solve(&self, small_world: bool) -> Result<Attempt> {
        // Many pairs of a modest graph reach far enough into the spectrum for a polynomial.
        let count = self.request.count;
        let is_wide = count >= WIDE && 500 * count >= self.problem.total();
        let polynomial =
            (small_world || is_wide).then(|| Polynomial::<f32>::new(self.problem, self.scale));
        if let Some(polynomial) = polynomial
            .filter(|polynomial| polynomial.lightest * self.scale * SINGLE_PRECISION_RANGE >= 1.0)
        {
            let least_value = ILL_CONDITIONED * polynomial.mean;
            let run = |start: Block, budget: Budget| {
                with_lanes!(start.width, L => {
                    converge::<f32, L>(self.problem, start, &mut Chebyshev::new(&polynomial, is_wide), self.request, budget)
                })
            };
            let attempt =
                run(self.first_vectors(), Budget { least_value, ..Budget::patience(12) })?;
            let last = attempt.estimates.get(self.request.count - 1);
            // Multigrid would not help a well-conditioned small world, unless rounding is the trouble.
            let suits = small_world
                && self.single_precision
                && last.is_some_and(|last| last.value > 20.0 * least_value);
            if self.is_done(&attempt) || suits {
                return self.rescue(attempt, Some(&run));
            }
        }
        let hierarchy = Hierarchy::new(self.problem, self.request.monitor)?;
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
        self.rescue(attempt, Some(&|start, budget| run(0, start, budget)))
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
        converge::<T, L>(
            levels.problem(level),
            start,
            &mut Cycle::new(levels, level),
            request,
            budget,
        )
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
            steps = COARSE_STEPS;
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
            && second.value > WELL_APART * first.value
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
    ) -> Result<Attempt> {
        let enough = |attempt: &Attempt| {
            self.is_done(attempt) || !(self.request.strict || attempt.estimates.is_empty())
        };
        if let Some(iterate) = iterate.filter(|_| !enough(&attempt)) {
            attempt = iterate(self.widened(&attempt), Budget::patience(20))?;
        }
        if enough(&attempt) {
            return Ok(attempt);
        }
        let factorable = Factorable::new(self.problem);
        let cheap =
            |factorable: &Factorable| factorable.fill() <= 100 * self.problem.graph.edge_count();
        if let Some(iterate) = iterate.filter(|_| !factorable.as_ref().is_some_and(cheap)) {
            attempt = iterate(self.widened(&attempt), Budget::patience(150))?;
        }
        match factorable {
            Some(factorable) => self.shift_and_invert(&factorable, attempt),
            None => Ok(attempt),
        }
    }

    /// Separates clustered eigenvalues with the inverse of the operator, shifted to just under
    /// the first pair that is not yet accurate.
    fn shift_and_invert(&self, factorable: &Factorable, mut attempt: Attempt) -> Result<Attempt> {
        let null = usize::from(self.problem.ground.is_none());
        for _ in 0..8 + self.request.count / 4 {
            let Some(next) =
                attempt.estimates.get(attempt.accepted).filter(|_| !self.is_done(&attempt))
            else {
                break;
            };
            let distances =
                std::iter::successors(Some((2.0 * next.residual).clamp(1e-7, 0.5)), |d| {
                    Some(4.0 * d)
                });
            // A shift above an eigenvalue that is still missing would lead away from it.
            let inverse = distances.take_while(|&distance| distance < 8.0).find_map(|distance| {
                let inverse = factorable.inverse(next.value * (1.0 - distance))?;
                (inverse.negative()? <= attempt.accepted + null).then_some(inverse)
            });
            let Some(inverse) = inverse else { break };
            let (start, budget) = (attempt.vectors, Budget::patience(4));
            attempt = with_lanes!(start.width, L => converge::<f64, L>(self.problem, start, &mut &inverse, self.request, budget), 4)?;
        }
        Ok(attempt)
    }

    /// The wanted pairs, with each vertex's row taken from its `place`.
    fn finish(&self, attempt: Attempt, place: impl Fn(usize) -> usize + Sync) -> Result<Pairs> {
        let Request { count, tolerance, strict, .. } = *self.request;
        let (lightest, heaviest) = weight_range(&self.problem.graph);
        let usable =
            attempt.estimates.iter().take(count).filter(|e| e.value.is_finite()).count() == count;
        ensure!(
            usable && (self.is_done(&attempt) || !strict),
            NotConverged,
            "the eigensolver reached a relative residual of {:.1e}, not {tolerance:.1e}, with weights from \
             {lightest:.1e} to {heaviest:.1e}; raise the tolerance, or drop edges too light to matter",
            attempt.estimates.get(attempt.accepted).map_or(1.0, |estimate| estimate.residual)
        );
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by(|&a, &b| attempt.estimates[a].value.total_cmp(&attempt.estimates[b].value));
        let unit = self.problem.total_mass().sqrt().recip();
        let is_tie = |&j: &usize| {
            count == 1 && attempt.estimates[j].value < 1.05 * attempt.estimates[0].value
        };
        let column = |j: usize| {
            parallel::tabulate(self.problem.size(), |v| unit * attempt.vectors.row(place(v))[j])
        };
        Ok(Pairs {
            ties: (count..attempt.estimates.len()).filter(is_tie).take(2).map(column).collect(),
            values: order.iter().map(|&j| attempt.estimates[j].value).collect(),
            residuals: order.iter().map(|&j| attempt.estimates[j].residual).collect(),
            vectors: Block::from_rows(self.problem.size(), count, |v, row| {
                let found = attempt.vectors.row(place(v));
                row.iter_mut().zip(&order).for_each(|(value, &j)| *value = unit * found[j]);
            }),
        })
    }
}
