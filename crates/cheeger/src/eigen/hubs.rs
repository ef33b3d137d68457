//! A few vertices that are tied to much of a mesh or a chain, such as an apex or a clock net.
//!
//! Even ties add about the same amount to every eigenvalue of the rest, so the least ones crowd
//! together. With that amount taken off again, the rest is a problem that multigrid knows well.

use std::borrow::Cow;

use super::converge::{Attempt, Budget, converge};
use super::dense::padded;
use super::iterate::{Solver, block_width};
use super::lobpcg::Preconditioner;
use super::multigrid::{Cycle, Levels};
use super::plan::Log;
use super::tuning::CHOICE;
use super::{Problem, Request, fast_order, smallest};
use crate::graph::profile::{is_small_world, weight_range};
use crate::laplacian::{Lanes, for_each_row, with_lanes};
use crate::{Block, Graph, NONE, Result, parallel};

/// A graph without its hubs.
pub struct Hubs {
    hubs: Vec<u32>,
    rest: Graph,
    /// The vertex of each row of `rest`, and the inverse, with [`NONE`] for a hub.
    vertices: Vec<u32>,
    places: Vec<u32>,
}

impl Hubs {
    /// `None` unless the graph has hubs, and most of it is one mesh or chain without them.
    pub fn find(problem: &Problem<'_>) -> Option<Self> {
        let (graph, n) = (&*problem.graph, problem.size());
        if graph.halo().is_some() {
            return None;
        }
        let least = (n / CHOICE.hub_reach).max(CHOICE.hub_reach * graph.edge_count() / n);
        let is_hub = |&v: &u32| graph.neighbors(v as usize).len() > least;
        let hubs: Vec<u32> = (0..n as u32).filter(is_hub).collect();
        if hubs.is_empty() {
            return None;
        }
        let without = |vertices: &[u32]| {
            let mut places = vec![NONE; n];
            vertices.iter().zip(0..).for_each(|(&v, place)| places[v as usize] = place);
            (graph.induced(vertices, |v| places[v]), places)
        };
        let others: Vec<u32> = (0..n as u32).filter(|v| !is_hub(v)).collect();
        let (rest, _) = without(&others);
        if is_small_world(&rest) || 2 * rest.components().largest().len() < n {
            return None;
        }
        let vertices: Vec<u32> =
            fast_order(&rest, true).0.iter().map(|&at| others[at as usize]).collect();
        let (rest, places) = without(&vertices);
        Some(Self { hubs, rest, vertices, places })
    }

    /// The pairs, unless the ties are uneven or the rest is in pieces.
    pub fn solve(
        &self,
        problem: &Problem<'_>,
        request: &Request<'_>,
        log: &Log,
    ) -> Result<Option<Attempt>> {
        let (graph, n) = (&*problem.graph, self.vertices.len());
        let mass = parallel::tabulate(n, |at| problem.mass[self.vertices[at] as usize]);
        let ties = parallel::tabulate(n, |at| {
            let vertex = self.vertices[at] as usize;
            let to_hubs = graph.edges_of(vertex).filter(|&(u, _)| self.places[u] == NONE);
            to_hubs.fold(problem.ground_at(vertex), |sum, (_, weight)| sum + weight)
        });
        let mut rates = parallel::tabulate(n, |at| ties[at] / mass[at]);
        let shift = *rates.select_nth_unstable_by(n / CHOICE.stragglers, f64::total_cmp).1;
        let (lightest, heaviest) = weight_range(&self.rest);
        let is_plain = heaviest <= 1e9 * lightest
            && rates.iter().all(|&rate| rate >= 0.0)
            && n > 8 * block_width(request.count);
        if shift <= 0.0 || !is_plain || self.rest.components().count() > 1 {
            return Ok(None);
        }
        let excess = |at: usize| ties[at] - shift * mass[at];
        let ground =
            parallel::tabulate(
                n,
                |at| if excess(at) > 1e-12 * ties[at] { excess(at) } else { 0.0 },
            );
        let mut rest = Problem {
            graph: Cow::Borrowed(&self.rest),
            ground: ground.iter().any(|&tie| tie > 0.0).then(|| ground.clone()),
            mass: Cow::Borrowed(&mass),
        };
        let (width, quiet) = (block_width(request.count), request.monitor.silent());
        let rough = Request::rough(width - 1, request.seed, &quiet);
        let guess = log.time("start", || smallest(&rest, &rough))?;
        let gap = guess.values[request.count - 1].max(guess.values[1]);
        // The rest's eigenvalues become comparable, so that none drowns the others.
        rest.ground = Some(parallel::tabulate(n, |at| ground[at] + guess.values[1] * mass[at]));

        let unit = problem.total_mass().sqrt();
        let start = Block::from_rows(problem.size(), width - 1, |v, row| {
            if self.places[v] != NONE {
                let found = guess.vectors.row(self.places[v] as usize);
                row.iter_mut().zip(found).for_each(|(value, found)| *value = unit * found);
            }
        });
        let start = padded(problem, &start, width, request.seed);
        // A value's error is the squared residual over the gap.
        let tolerance =
            request.tolerance.min(request.tolerance.max(1e-3) * (gap / (gap + shift)).sqrt());
        let request = Request { tolerance, ..*request };
        let solver = Solver::new(&rest, &request, log);
        let hierarchy = solver.hierarchy()?;
        let levels = Levels::<f64>::new(&hierarchy, 1.0);
        let attempt = solver.logged("hubs", || {
            with_lanes!(width, L => {
                let (right, solution) = (Lanes::zeros(n), Lanes::zeros(n));
                let mut around = Around { hubs: self, problem, cycle: Cycle::new(&levels, 0), right, solution };
                converge::<f64, L>(problem, start, &mut around, &request, Budget::patience(8))
            }, 4)
        })?;
        Ok((attempt.accepted == request.count).then_some(attempt))
    }
}

/// Multigrid on the rest, and the diagonal on the hubs.
struct Around<'a, const L: usize> {
    hubs: &'a Hubs,
    problem: &'a Problem<'a>,
    cycle: Cycle<'a, f64, L>,
    right: Vec<Lanes<f64, L>>,
    solution: Vec<Lanes<f64, L>>,
}

impl<const L: usize> Preconditioner<f64, L> for Around<'_, L> {
    fn apply(
        &mut self,
        residual: &[Lanes<f64, L>],
        values: Lanes<f64, L>,
        out: &mut [Lanes<f64, L>],
    ) {
        let (Hubs { hubs, vertices, places, .. }, graph) = (self.hubs, &self.problem.graph);
        for_each_row(&mut self.right, move |at, row| *row = residual[vertices[at] as usize]);
        self.cycle.apply(&self.right, values, &mut self.solution);
        let solution = &self.solution[..];
        let solved =
            move |v: usize| solution.get(places[v] as usize).copied().unwrap_or(Lanes::zero());
        for_each_row(out, move |v, row| *row = solved(v));
        for hub in hubs.iter().map(|&hub| hub as usize) {
            let pull = graph
                .edges_of(hub)
                .fold(residual[hub], |sum, (u, weight)| sum + solved(u) * weight);
            out[hub] = pull * self.problem.diagonal(hub).recip();
        }
    }
}
