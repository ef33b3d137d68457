//! Which method to try on a connected problem, and which next.
//!
//! | Problem | Method |
//! |---|---|
//! | links below rounding, with a gap above them | the pieces, and the graph of the pieces |
//! | small | dense decomposition, checked like any other answer |
//! | hubs tied evenly to a mesh or a chain | LOBPCG with multigrid on the rest, shifted |
//! | other hubs, unless the least values crowd | LOBPCG with a Chebyshev polynomial |
//! | many pairs, other hubs or wild weights, and a cheap factor | shift-and-invert Lanczos |
//! | small world, or many pairs | LOBPCG with a Chebyshev polynomial |
//! | any other, or found to be ill conditioned | LOBPCG with multigrid, started on the coarse levels |
//! | stalled | a wider block in double precision, then shift-and-invert Lanczos |

use std::cell::{Cell, RefCell};

use super::converge::Attempt;
use super::dense::is_small;
use super::factor::Ordered;
use super::hubs::Hubs;
use super::iterate::{Solver, block_width};
use super::ordering::fast_order;
use super::plan::Log;
use super::problem::Problem;
use super::tuning::CHOICE;
use super::{Pairs, Request, faint, lanczos};
use crate::graph::profile::{is_near_tree, is_scattered, is_small_world, weight_range};
use crate::laplacian::for_each_row;
use crate::order::Fill;
use crate::{Block, Error, Result, parallel};

/// The most edges that every rank may hold, for the methods that need the whole graph.
pub const GATHERED_EDGES: usize = 1 << 23;

/// The least positive eigenpairs of a connected problem that has `request.count` of them.
pub fn smallest(problem: &Problem<'_>, request: &Request<'_>) -> Result<Pairs> {
    let (graph, width) = (&*problem.graph, block_width(request.count));
    let edges = graph.team().count(graph.csr().1.len()) / 2;
    let range = weight_range(graph);
    let is_graded = faint::is_possible(problem, range);
    if graph.halo().is_some() {
        let may_gather = edges <= GATHERED_EDGES;
        if !(is_small(problem, width) || (is_graded && may_gather)) {
            match solve(problem, request, edges, false) {
                Err(Error::NotConverged { .. }) if may_gather => {}
                found => return found,
            }
        }
        let whole = smallest(&problem.gathered(), request)?;
        let values = graph.own_share(&whole.vectors.values, request.count).to_vec();
        let vectors = Block { values, width: request.count };
        return Ok(Pairs { vectors, ties: Vec::new(), ..whole });
    }
    if problem.size() == 1 {
        let vectors = Block { values: vec![problem.mass[0].sqrt().recip()], width: 1 };
        let values = vec![problem.ground_at(0) / problem.mass[0]];
        return Ok(Pairs { values, residuals: vec![0.0], vectors, ..Pairs::default() });
    }
    if is_graded && let Some(pairs) = faint::split(problem, request)? {
        return Ok(pairs);
    }
    solve(problem, request, edges, is_graded)
}

/// `is_wild` tells of weights on which multigrid is likely to stall.
fn solve(
    problem: &Problem<'_>,
    request: &Request<'_>,
    edges: usize,
    is_wild: bool,
) -> Result<Pairs> {
    let (log, graph) = (&Log::default(), &*problem.graph);
    let is_small = is_small(problem, block_width(request.count));
    let small_world = !is_small && is_small_world(graph);
    let hubs =
        (small_world || (!is_small && is_near_tree(graph))).then(|| Hubs::find(problem)).flatten();
    if let Some(hubs) = &hubs
        && request.count < CHOICE.many_pairs
        && let Some(attempt) = hubs.solve(problem, request, log)?
    {
        return finish(problem, request, attempt, log, None);
    }
    // Ties at random leave the least values apart, and a few steps then beat any factor.
    if hubs.is_some() && small_world && request.count < CHOICE.many_pairs && !is_wild {
        let attempt = Solver::new(problem, request, log).probe()?;
        if let Some(attempt) = attempt {
            return finish(problem, request, attempt, log, None);
        }
    }
    // A large small world has a dense factor, and is slow to order too.
    let small_world = small_world && hubs.is_none();
    let is_hopeless = small_world && 100 * request.count < edges / 100;
    let is_many = request.count >= CHOICE.many_pairs && !is_small;
    let direct = Direct::new(problem, request, log);
    if !is_hopeless && (is_wild || (request.strict && (is_many || hubs.is_some()))) {
        match direct.solve(Some(if is_wild || hubs.is_some() { 4.0 } else { 1.0 })) {
            Ok(Some(attempt)) => return finish(problem, request, attempt, log, None),
            Ok(None) | Err(Error::Memory { .. }) => {}
            Err(error) => return Err(error),
        }
    }
    let rescue = |at_any_cost: bool| direct.solve((!at_any_cost).then_some(10.0));
    // Long rows run as fast in any order, and a copy of them would cost several products.
    // The rows of a road network are nearly all of one length already.
    let is_in_order = is_near_tree(graph) && graph.halo().is_none() && !is_scattered(graph);
    if is_small || is_in_order || edges > CHOICE.long_row * problem.total() / 2 {
        let solver = Solver::new(problem, request, log);
        let attempt =
            if is_small { solver.solve_small(&rescue) } else { solver.solve(small_world, &rescue) };
        return finish(problem, request, attempt?, log, None);
    }
    let (renumbered, order, places) = log.time("renumber", || {
        let (order, places) = fast_order(graph, !small_world);
        (problem.renumbered(&order, &places), order, places)
    });
    let rescue = |at_any_cost: bool| {
        Ok(rescue(at_any_cost)?.map(|attempt| {
            let copy = |v: usize, row: &mut [f64]| {
                row.copy_from_slice(attempt.vectors.row(order[v] as usize))
            };
            Attempt { vectors: Block::from_rows(order.len(), request.count, copy), ..attempt }
        }))
    };
    let attempt = Solver::new(&renumbered, request, log).solve(small_world, &rescue)?;
    finish(&renumbered, request, attempt, log, Some(&places))
}

/// The way through a factorisation, which is ordered at most once and tried at most once.
struct Direct<'a> {
    problem: &'a Problem<'a>,
    request: &'a Request<'a>,
    log: &'a Log,
    is_ordered: Cell<bool>,
    ordered: RefCell<Option<Ordered<'a>>>,
}

impl<'a> Direct<'a> {
    fn new(problem: &'a Problem<'a>, request: &'a Request<'a>, log: &'a Log) -> Self {
        Self { problem, request, log, is_ordered: Cell::new(false), ordered: RefCell::new(None) }
    }

    /// The pairs, unless they would take more than `budget` times as long as LOBPCG should.
    fn solve(&self, budget: Option<f64>) -> Result<Option<Attempt>> {
        let (problem, request, log, monitor) =
            (self.problem, self.request, self.log, self.request.monitor);
        if !self.is_ordered.replace(true) {
            self.ordered.replace(log.time("order", || Ordered::new(problem, monitor))?);
        }
        let pays =
            |ordered: &mut Ordered| budget.is_none_or(|most| self.cost(ordered.fill()) <= most);
        let Some(ordered) = self.ordered.borrow_mut().take_if(pays) else { return Ok(None) };
        let (fill, beside) = (ordered.fill(), lanczos::bytes(problem, request.count));
        let factorable = log.time("order", || ordered.analysed(beside, monitor))?;
        let attempt = lanczos::shift_and_invert(&factorable, request, log)?;
        if attempt.accepted < request.count {
            return Ok(None);
        }
        let mut plan = log.plan();
        (plan.strategy, plan.factor_nonzeros) = ("shift-invert", Some(fill.factor_nonzeros));
        Ok(Some(attempt))
    }

    /// The time of Lanczos over that of LOBPCG, from nanoseconds that were measured on meshes.
    fn cost(&self, fill: Fill) -> f64 {
        let (n, k) = (self.problem.size() as f64, self.request.count as f64);
        let basis = 2.5 * k + 60.0;
        let direct = 0.06 * fill.factor_flops
            + fill.factor_nonzeros as f64 * (20.0 + 0.2 * (basis + k))
            + n * basis * (5.0 + 0.04 * basis);
        let width = block_width(self.request.count) as f64;
        let steps = 1.5 * self.request.tolerance.ln().abs();
        let step =
            width * (3.0 * self.problem.graph.edge_count() as f64 + n * (10.0 + 0.3 * width));
        // Under some hundredths of a second, the safer method wins.
        direct / (steps * step).max(1e7)
    }
}

/// The wanted pairs, with each vertex's row taken from its place, if the problem was renumbered.
fn finish(
    problem: &Problem<'_>,
    request: &Request<'_>,
    attempt: Attempt,
    log: &Log,
    places: Option<&[u32]>,
) -> Result<Pairs> {
    let Request { count, tolerance, strict, .. } = *request;
    let usable = attempt
        .estimates
        .iter()
        .take(count)
        .filter(|e| e.value.is_finite() && e.value > 0.0)
        .count()
        == count;
    if !usable || (strict && attempt.accepted < count) {
        let (lightest, heaviest) = weight_range(&problem.graph);
        let residual =
            attempt.estimates.get(attempt.accepted).map_or(1.0, |estimate| estimate.residual);
        let message = format!(
            "the eigensolver reached a relative residual of {residual:.1e}, not {tolerance:.1e}, with weights from \
             {lightest:.1e} to {heaviest:.1e}; raise the tolerance, or drop edges too light to matter"
        );
        return Err(Error::NotConverged { residual, message });
    }
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|&a, &b| attempt.estimates[a].value.total_cmp(&attempt.estimates[b].value));
    let unit = problem.total_mass().sqrt().recip();
    let is_tie =
        |&j: &usize| count == 1 && attempt.estimates[j].value < 1.05 * attempt.estimates[0].value;
    let place = |v: usize| places.map_or(v, |places| places[v] as usize);
    let column =
        |j: usize| parallel::tabulate(problem.size(), |v| unit * attempt.vectors.row(place(v))[j]);
    let ties = (count..attempt.estimates.len()).filter(is_tie).take(2).map(column).collect();
    let vectors = if places.is_none() && attempt.vectors.width == count && order.is_sorted() {
        let mut vectors = attempt.vectors;
        for_each_row(&mut vectors.values, move |_, value| *value *= unit);
        vectors
    } else {
        Block::from_rows(problem.size(), count, |v, row| {
            let found = attempt.vectors.row(place(v));
            row.iter_mut().zip(&order).for_each(|(value, &j)| *value = unit * found[j]);
        })
    };
    Ok(Pairs {
        values: order.iter().map(|&j| attempt.estimates[j].value).collect(),
        residuals: order.iter().map(|&j| attempt.estimates[j].residual).collect(),
        vectors,
        ties,
        plan: log.plan().clone(),
    })
}
