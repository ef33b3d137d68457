//! Links that are lost in the rounding of the edges around them.
//!
//! Pieces that only such links join are rigid on the scale of those links. The spectrum is then
//! that of the graph with each piece as one vertex, followed by those of the pieces themselves.

use std::borrow::Cow;

use super::components::{Pieces, eigenpairs_of};
use super::{Pairs, Problem, Request};
use crate::graph::profile::weight_range;
use crate::laplacian::Lanes;
use crate::{Block, Graph, NONE, Result, measure, parallel};

/// A link is faint under this share of what its ends' masses would carry at the stiffest vertex.
pub const FAINT: f64 = 1e-16;
/// The links may move an eigenvalue by this share.
const HARMLESS: f64 = 1e-9;

/// The greatest tie to the ground, if there is a ground.
fn anchor(problem: &Problem<'_>) -> Option<f64> {
    let ground = problem.ground.as_ref()?;
    Some(problem.graph.team().max(ground.iter().copied().fold(0.0, f64::max)))
}

/// Whether the weights span so much that some links may be faint.
pub fn is_possible(problem: &Problem<'_>, (lightest, heaviest): (f64, f64)) -> bool {
    lightest > 0.0 && anchor(problem).map_or(lightest, |tie| tie.min(lightest)) < FAINT * heaviest
}

/// A value under the least positive eigenvalue of a connected problem. If edges of weight `w` or
/// more join all vertices, no vector of unit norm has less energy than `w / (n · mass)`.
pub fn least_possible(problem: &Problem<'_>) -> f64 {
    let (graph, (lightest, heaviest)) = (&*problem.graph, weight_range(&problem.graph));
    let joins = |least: f64| {
        let heavy = |v| graph.edges_of(v).filter(move |edge| edge.1 >= least).map(|e| e.0 as u32);
        crate::graph::Components::of_pairs(problem.size(), heavy).count() == 1
    };
    let (mut low, mut high) = (lightest.max(f64::MIN_POSITIVE), heaviest);
    while high > 1e3 * low {
        let middle = low.sqrt() * high.sqrt();
        if joins(middle) { low = middle } else { high = middle }
    }
    let weight = anchor(problem).map_or(low, |tie| tie.min(low));
    (weight / problem.size() as f64 / problem.total_mass()).max(1e-300 / problem.total_mass())
}

/// The least pairs of a connected problem, if it has faint links and a clear gap above them.
pub fn split(problem: &Problem<'_>, request: &Request<'_>) -> Result<Option<Pairs>> {
    let (graph, mass, n) = (&*problem.graph, &problem.mass[..], problem.size());
    let floor = FAINT * problem.max_diagonal();
    let components = crate::graph::Components::of_pairs(n, |v| {
        let is_firm = move |&(u, weight): &(usize, f64)| weight >= floor * mass[u].min(mass[v]);
        graph.edges_of(v).filter(is_firm).map(|(u, _)| u as u32)
    });
    let (labels, count) = (&components.labels, components.count());
    let mut anchored = vec![false; count];
    (0..n).for_each(|v| anchored[labels[v] as usize] |= problem.ground_at(v) >= floor * mass[v]);
    if count == 1 && anchored[0] == problem.ground.is_some() {
        return Ok(None);
    }
    let faint_ground = |v: usize| problem.ground_at(v) * f64::from(!anchored[labels[v] as usize]);
    let leaks =
        graph.tabulate(|v| (measure::leaving(graph, labels, v) + faint_ground(v)) / mass[v]);
    let leak = leaks.into_iter().fold(0.0, f64::max);

    let loose = anchored.iter().filter(|&&anchored| !anchored).count();
    let null = usize::from(problem.ground.is_none());
    let slow = (loose - null).min(request.count);
    // One pair of each piece is needed in any case, to see the gap.
    let inner = Request { count: (request.count - slow).max(1), ..*request };
    let pieces = Pieces::solve(problem, &components, &anchored, &inner)?;
    if leak > HARMLESS.min(request.tolerance / 10.0) * pieces.least_value() {
        return Ok(None);
    }
    let mut rigid = Pairs { vectors: Block::zeros(count, slow), ..Pairs::default() };
    if slow > 0 {
        let (coarse, places, scale) = contracted(problem, labels, &anchored)?;
        let found = eigenpairs_of(&coarse, &Request { count: slow + null, ..*request })?;
        // The graph is connected, so a value that underflows must not become 0.
        let values =
            found.values[null..].iter().map(|value| (value * scale).max(f64::from_bits(1)));
        rigid.values = values.collect();
        for (piece, &place) in places.iter().enumerate().filter(|(_, place)| **place != NONE) {
            rigid
                .vectors
                .row_mut(piece)
                .copy_from_slice(&found.vectors.row(place as usize)[null..]);
        }
    }
    rigid.residuals = vec![0.0; slow];
    let mut pairs = pieces.after(rigid, request.count);
    for j in 0..request.count {
        pairs.residuals[j] = match j < slow {
            true => residual(problem, &pairs, j),
            false => pairs.residuals[j] + 2.0 * leak / pairs.values[j],
        };
    }
    pairs.plan.strategy = "faint-links";
    Ok(Some(pairs))
}

/// The problem on the pieces that are not anchored, each piece's vertex there, and the factor by
/// which its weights were divided.
fn contracted(
    problem: &Problem<'_>,
    labels: &[u32],
    anchored: &[bool],
) -> Result<(Problem<'static>, Vec<u32>, f64)> {
    let all = problem.contracted(labels, anchored.len());
    let loose: Vec<usize> = (0..anchored.len()).filter(|&piece| !anchored[piece]).collect();
    let mut places = vec![NONE; anchored.len()];
    loose.iter().zip(0..).for_each(|(&piece, place)| places[piece] = place);
    let scale = loose.iter().map(|&piece| all.diagonal(piece)).fold(0.0, f64::max);
    let edges = all.graph.edges().filter(|&(u, v, _)| !anchored[u] && !anchored[v]);
    let edges = edges.map(|(u, v, weight)| (places[u], places[v], weight / scale));
    let tie = |&piece: &usize| {
        let held = all.graph.edges_of(piece).filter(|&(other, _)| anchored[other]);
        held.fold(all.ground_at(piece), |sum, (_, weight)| sum + weight) / scale
    };
    let coarse = Problem {
        graph: Cow::Owned(Graph::from_weighted_edges(loose.len(), edges)?),
        mass: loose.iter().map(|&piece| all.mass[piece]).collect(),
        ground: problem.ground.as_ref().map(|_| loose.iter().map(tie).collect()),
    };
    Ok((coarse, places, scale))
}

/// `‖Ax − λMx‖ / λ` for one of the pairs.
fn residual(problem: &Problem<'_>, pairs: &Pairs, j: usize) -> f64 {
    let (operator, x) = (problem.operator(), |v: usize| Lanes([pairs.vectors.row(v)[j]]));
    let square = |v: usize| {
        let miss = operator.row(v, x).0[0] / pairs.values[j] - problem.mass[v] * x(v).0[0];
        miss * (miss / problem.mass[v])
    };
    parallel::sum(problem.size(), square).sqrt().min(f64::MAX)
}
