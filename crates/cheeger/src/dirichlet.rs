//! Dirichlet eigenpairs of vertex subsets, their relaxation, and its reading as PageRank.
//!
//! The Dirichlet eigenvalue `λ(S)` is the least `fᵀLf / ‖f‖²` over functions that vanish off
//! `S`. It is small when a random walk stays in `S` for long.
//!
//! Reference: Osting, White and Oudet, *Minimal Dirichlet energy partitions for graphs* (2014).
//!
//! ```
//! use cheeger::{Graph, Laplacian, dirichlet};
//! let path = Graph::from_edges(5, (0..4).map(|v| (v, v + 1)))?;
//! let inner = dirichlet::eigenpair(&path, Laplacian::Combinatorial, &[1, 2, 3])?;
//! assert!((inner.value - (2.0 - 2f64.sqrt())).abs() < 1e-9);
//! # Ok::<(), cheeger::Error>(())
//! ```

use std::borrow::Cow;

use crate::comm::Team;
use crate::eigen::{self, Problem, Request};
use crate::error::ensure;
use crate::graph::Groups;
use crate::parallel::Share;
use crate::{Graph, Laplacian, Monitor, NONE, Result, measure, parallel};

/// A least eigenvalue with its eigenvector, which is nonnegative and of unit norm in the masses.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Eigenpair {
    /// The eigenvalue.
    pub value: f64,
    /// One entry for each vertex of the graph.
    pub vector: Vec<f64>,
}

/// The relaxed eigenvector of a subset as a personalised PageRank: `ranks` is the stationary
/// law of a walk that goes on with probability `damping` and otherwise jumps to `restart`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PageRank {
    /// The probability of each vertex.
    pub ranks: Vec<f64>,
    /// `ranks` restricted to the subset, and scaled to sum to 1.
    pub restart: Vec<f64>,
    /// `1 / (1 + α − λ)`.
    pub damping: f64,
}

/// The Dirichlet eigenpair of a subset. If the subset is in pieces, the vector lives on the
/// piece with the least eigenvalue.
pub fn eigenpair(graph: &Graph, laplacian: Laplacian, subset: &[u32]) -> Result<Eigenpair> {
    let labels = indicator(graph, subset)?;
    least(graph, laplacian, &labels, None)
}

/// The Dirichlet eigenvalue of each part, in ascending order of the labels. Their sum is the
/// Dirichlet energy. Vertices labelled [`NONE`] are in no part.
pub fn eigenvalues(
    graph: &Graph,
    laplacian: Laplacian,
    labels: &[u32],
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    measure::ensure_one_each(graph, labels.len(), "labels")?;
    let (labels, names) = measure::compact(labels);
    let request = Request::exact(1, 0, monitor);
    parallel::enter(|| {
        Ok(Cells::new(graph, &laplacian.masses(graph)?, &labels, None, &request)?
            .eigenvalues(names.len()))
    })
}

/// The least eigenpair of `Δ + α (1 − χ)`, where `χ` marks the subset. The value rises to the
/// Dirichlet eigenvalue as `alpha` grows.
pub fn relaxed_eigenpair(
    graph: &Graph,
    laplacian: Laplacian,
    subset: &[u32],
    alpha: f64,
) -> Result<Eigenpair> {
    ensure_alpha(alpha)?;
    let potential: Vec<f64> = indicator(graph, subset)?
        .iter()
        .map(|&label| if label == NONE { alpha } else { 0.0 })
        .collect();
    least(graph, laplacian, &vec![0; potential.len()], Some(&potential))
}

/// Reads the relaxed eigenvector of the normalised Laplacian as a PageRank.
pub fn pagerank(graph: &Graph, subset: &[u32], alpha: f64) -> Result<PageRank> {
    let pair = relaxed_eigenpair(graph, Laplacian::Normalized, subset, alpha)?;
    let law = |weights: Vec<f64>| {
        let total: f64 = weights.iter().sum();
        weights.into_iter().map(|weight| weight / total).collect::<Vec<_>>()
    };
    let ranks = law(Laplacian::Normalized
        .masses(graph)?
        .iter()
        .zip(&pair.vector)
        .map(|(d, x)| d * x)
        .collect());
    let inside = indicator(graph, subset)?.into_iter().map(|label| f64::from(label == 0));
    let restart = law(inside.zip(&ranks).map(|(inside, rank)| inside * rank).collect());
    Ok(PageRank { ranks, restart, damping: 1.0 / (1.0 + alpha - pair.value) })
}

pub(crate) fn ensure_alpha(alpha: f64) -> Result<()> {
    ensure!(alpha > 0.0 && alpha.is_finite(), Option, "alpha is {alpha}; give a positive number");
    Ok(())
}

fn indicator(graph: &Graph, subset: &[u32]) -> Result<Vec<u32>> {
    ensure!(!subset.is_empty(), Input, "the subset is empty; give at least one vertex");
    let mut labels = vec![NONE; graph.vertex_count()];
    for &vertex in subset {
        ensure!(
            (vertex as usize) < labels.len(),
            Input,
            "vertex {vertex} is not in the graph; vertices count from 0"
        );
        labels[vertex as usize] = 0;
    }
    Ok(labels)
}

fn least(
    graph: &Graph,
    laplacian: Laplacian,
    labels: &[u32],
    potential: Option<&[f64]>,
) -> Result<Eigenpair> {
    let monitor = Monitor::default();
    let request = Request { tolerance: 1e-8, ..Request::exact(1, 0, &monitor) };
    let cells = parallel::enter(|| {
        Cells::new(graph, &laplacian.masses(graph)?, labels, potential, &request)
    })?;
    let (least, value) = (cells.least_pieces(1)[0], cells.eigenvalues(1)[0]);
    let vector =
        cells.vector.iter().zip(&cells.piece_of).map(|(x, &piece)| x * f64::from(piece == least));
    Ok(Eigenpair { value, vector: vector.collect() })
}

/// One connected piece of a part.
#[derive(Clone)]
pub(crate) struct Piece {
    pub part: u32,
    pub value: f64,
    pub mass: f64,
    /// The vertex where its eigenvector is greatest, by its global number, and that value.
    pub peak: usize,
    pub top: f64,
}

/// Each of `count` pieces, with this rank's part of its vector. Ranks solve the pieces that they
/// hold whole at the same time, and then the others together.
fn solve_where_they_lie(
    team: Team<'_>,
    count: usize,
    is_here: impl Fn(usize) -> bool,
    solve: impl Fn(usize, Team<'_>) -> Result<(Piece, Vec<f64>)> + Sync,
) -> Result<Vec<(Piece, Vec<f64>)>> {
    let own: Vec<usize> = (0..count).filter(|&piece| is_here(piece)).collect();
    let found = own.iter().par_try(|&piece| solve(piece, Team::default()));
    if team.is_alone() {
        return found;
    }
    team.agree(found.as_ref().err())?;
    let (found, mut solved) = (found?, vec![None; count]);
    let rows = own.iter().zip(&found).map(|(&at, (piece, _))| {
        [at as f64, piece.part.into(), piece.value, piece.mass, piece.peak as f64, piece.top]
    });
    for [at, part, value, mass, peak, top] in team.gather(&rows.collect::<Vec<_>>()) {
        let piece = Piece { part: part as u32, value, mass, peak: peak as usize, top };
        solved[at as usize] = Some((piece, Vec::new()));
    }
    own.iter().zip(found).for_each(|(&at, found)| solved[at] = Some(found));
    (0..).zip(solved).map(|(at, found)| found.map_or_else(|| solve(at, team), Ok)).collect()
}

/// The Dirichlet eigenpair of every connected piece of every part.
pub(crate) struct Cells {
    pub pieces: Vec<Piece>,
    pub piece_of: Vec<u32>,
    /// The pieces' unit eigenvectors, which do not overlap, in one vector.
    pub vector: Vec<f64>,
}

impl Cells {
    /// Solves each piece, with an optional potential added. Vertices that are held or labelled
    /// [`NONE`] get 0.
    pub fn new(
        graph: &Graph,
        masses: &[f64],
        labels: &[u32],
        potential: Option<&[f64]>,
        request: &Request<'_>,
    ) -> Result<Self> {
        let (free, graph) = (graph.unlabel_held(labels), graph.signed());
        let labels = free.as_deref().unwrap_or(labels);
        let (team, n, labels) =
            (graph.team(), graph.vertex_count(), &graph.with_ghosts(labels, 1)[..]);
        let components = graph.components_where(|u, v| labels[u] == labels[v]);
        let (piece_of, count) = (&components.labels, components.count());
        let groups = Groups::new(piece_of, count);
        let places = groups.places(n);
        let quiet = request.monitor.silent();
        let solve = |piece: usize, team: Team<'_>| -> Result<(Piece, Vec<f64>)> {
            let members = groups.members(piece);
            let part = team.max(members.first().map_or(0.0, |&v| labels[v as usize].into())) as u32;
            let leak = |&v: &u32| {
                let extra =
                    potential.map_or(0.0, |potential| potential[v as usize] * masses[v as usize]);
                let tie = graph.ground().map_or(0.0, |ground| ground[v as usize]);
                extra + tie + measure::leaving(graph, labels, v as usize)
            };
            let ground: Vec<f64> = members.iter().map(leak).collect();
            let own: Vec<f64> = members.iter().map(|&v| masses[v as usize]).collect();
            let (mass, leaks) = (
                team.sum(own.iter().sum()),
                team.sum(ground.iter().fold(0.0, |sum, leak| sum + leak)),
            );
            let (value, vector) = if part == NONE {
                (f64::INFINITY, vec![0.0; members.len()])
            } else if components.sizes[piece] == 1 || leaks == 0.0 {
                (leaks / mass, vec![mass.sqrt().recip(); members.len()])
            } else {
                let place = |v: usize| if piece_of[v] as usize == piece { places[v] } else { NONE };
                let inner = match team.is_alone() {
                    true => graph.induced_here(members, place),
                    false => graph.induced(members, place),
                };
                let problem = Problem {
                    graph: Cow::Owned(inner),
                    mass: Cow::Owned(own),
                    ground: Some(ground),
                };
                let pairs =
                    eigen::smallest(&problem, &Request { count: 1, monitor: &quiet, ..*request })?;
                (pairs.values[0], pairs.vectors.values.iter().map(|x| x.abs()).collect())
            };
            // Where the vector is flat, the best-connected vertex stands for the piece.
            let top = team.max(vector.iter().copied().fold(0.0, f64::max));
            let peaks = members.iter().zip(&vector).filter(|(_, x)| **x >= top * (1.0 - 1e-12));
            let rated =
                peaks.map(|(&v, _)| [-graph.degree(v as usize), graph.global(v as usize) as f64]);
            let best =
                rated.fold([f64::MAX, 0.0], |best, next| if next < best { next } else { best });
            let peak = team.each(best[1])[team.least(best)] as usize;
            Ok((Piece { part, value, mass, peak, top: top * (1.0 - 1e-12) }, vector))
        };
        let is_here = |piece: usize| groups.members(piece).len() == components.sizes[piece];
        let solved = solve_where_they_lie(team, count, is_here, solve)?;
        let vector = parallel::tabulate(n, |v| solved[piece_of[v] as usize].1[places[v] as usize]);
        Ok(Self {
            pieces: solved.into_iter().map(|(piece, _)| piece).collect(),
            piece_of: components.labels,
            vector,
        })
    }

    /// The Dirichlet eigenvalue of each of `k` parts: the least over its pieces, and infinite if
    /// all its vertices are held.
    pub fn eigenvalues(&self, k: usize) -> Vec<f64> {
        let value =
            |&at: &u32| self.pieces.get(at as usize).map_or(f64::INFINITY, |piece| piece.value);
        self.least_pieces(k).iter().map(value).collect()
    }

    /// For each of `k` parts, the piece with the least eigenvalue.
    pub fn least_pieces(&self, k: usize) -> Vec<u32> {
        let mut least = vec![NONE; k];
        for (piece, at) in self.pieces.iter().zip(0..).filter(|(piece, _)| piece.part != NONE) {
            let best = &mut least[piece.part as usize];
            if self.pieces.get(*best as usize).is_none_or(|best| piece.value < best.value) {
                *best = at;
            }
        }
        least
    }

    /// The heaviest piece of each of `k` parts, none of them empty.
    pub fn main_pieces(&self, k: usize) -> Vec<&Piece> {
        let mut main: Vec<Option<&Piece>> = vec![None; k];
        for piece in self.pieces.iter().filter(|piece| piece.part != NONE) {
            let best = &mut main[piece.part as usize];
            if best.is_none_or(|best| piece.mass > best.mass) {
                *best = Some(piece);
            }
        }
        main.into_iter().flatten().collect()
    }

    /// For each vertex, its eigenvector entry over the greatest in its piece, times that piece's
    /// mass over the mass of the part's main piece.
    pub fn confidence(&self, k: usize) -> Vec<f64> {
        let main = self.main_pieces(k);
        parallel::tabulate(self.vector.len(), |v| {
            let piece = &self.pieces[self.piece_of[v] as usize];
            let share =
                |main: &&Piece| (self.vector[v] / piece.top * piece.mass / main.mass).min(1.0);
            main.get(piece.part as usize).map_or(0.0, share)
        })
    }
}
