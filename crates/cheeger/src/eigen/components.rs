//! Eigenpairs of any graph, from those of its components.

use std::borrow::Cow;

use super::{Pairs, Problem, Request, smallest};
use crate::comm::Team;
use crate::graph::{Components, Groups};
use crate::{Block, Graph, Monitor, NONE, Result, measure, parallel};

/// The `request.count` least eigenpairs of `L x = λ M x`, zeros included. The first vector is
/// constant, and the first entry of each that is not negligible is positive.
pub fn eigenpairs(graph: &Graph, masses: &[f64], request: &Request<'_>) -> Result<Pairs> {
    eigenpairs_of(&Problem::free(graph, masses), request)
}

/// [`eigenpairs`] with a ground. Only the components that have none of it give a zero.
pub fn eigenpairs_of(problem: &Problem<'_>, request: &Request<'_>) -> Result<Pairs> {
    let (team, components) = (problem.graph.team(), &problem.graph.components());
    let totals = |values: &[f64]| {
        team.sums(match components.count() {
            1 => vec![parallel::sum(values.len(), |v| values[v])],
            count => measure::totals(&components.labels, count, values),
        })
    };
    let anchored = match &problem.ground {
        Some(ground) => totals(ground).iter().map(|&tie| tie > 0.0).collect(),
        None => vec![false; components.count()],
    };
    let null = null_space(&totals(&problem.mass), &anchored, request.count);
    let rest = Request { count: request.count - null.values.len(), ..*request };
    Ok(Pieces::solve(problem, components, &anchored, &rest)?.after(null, request.count))
}

/// The least positive pairs of each piece of a problem, as if no edge joined the pieces.
pub struct Pieces<'a> {
    team: Team<'a>,
    components: &'a Components,
    /// Each vertex's row in its piece. Empty if there is one piece.
    places: Vec<u32>,
    solved: Vec<(usize, Pairs)>,
}

impl<'a> Pieces<'a> {
    /// Only the pieces that are `anchored` keep their ground.
    pub fn solve(
        problem: &'a Problem<'_>,
        components: &'a Components,
        anchored: &[bool],
        request: &Request<'_>,
    ) -> Result<Self> {
        let (graph, labels) = (&*problem.graph, &components.labels);
        let groups = (components.count() > 1 && request.count > 0)
            .then(|| Groups::new(labels, components.count()));
        let places = groups.as_ref().map_or(Vec::new(), |groups| groups.places(labels.len()));
        let count = |piece: usize| {
            request.count.min(components.sizes[piece] - usize::from(!anchored[piece]))
        };
        let solve = |piece: usize| {
            let request = Request { count: count(piece), ..*request };
            let ground = problem.ground.as_deref().filter(|_| anchored[piece]);
            let Some(members) = groups.as_ref().map(|groups| groups.members(piece)) else {
                let ground = ground.map(<[f64]>::to_vec);
                return smallest(
                    &Problem { ground, ..Problem::free(graph, &problem.mass) },
                    &request,
                );
            };
            let pick = |values: &[f64]| members.iter().map(|&v| values[v as usize]).collect();
            let place = |v: usize| if labels[v] as usize == piece { places[v] } else { NONE };
            let problem = Problem {
                graph: Cow::Owned(graph.induced(members, place)),
                mass: Cow::Owned(pick(&problem.mass)),
                ground: ground.map(pick),
            };
            smallest(&problem, &request)
        };
        let solvable = (0..components.count()).filter(|&piece| count(piece) > 0);
        let solved = graph.team().run(solvable, |piece| Ok((piece, solve(piece)?)))?;
        Ok(Self { team: graph.team(), components, places, solved })
    }

    pub fn least_value(&self) -> f64 {
        self.solved.iter().map(|(_, pairs)| pairs.values[0]).fold(f64::INFINITY, f64::min)
    }

    /// `count` pairs: those of `rigid`, whose vectors have a row for each piece, and then the least
    /// of the pieces' own.
    pub fn after(self, rigid: Pairs, count: usize) -> Pairs {
        let (Self { team, components, places, solved }, first) = (self, rigid.values.len());
        let mut chosen: Vec<(usize, &Pairs, usize)> = solved
            .iter()
            .flat_map(|(c, pairs)| (0..pairs.values.len()).map(move |j| (*c, pairs, j)))
            .collect();
        chosen.sort_by(|a, b| a.1.values[a.2].total_cmp(&b.1.values[b.2]));
        chosen.truncate(count - first);
        let signs: Vec<f64> =
            chosen.iter().map(|&(_, pairs, j)| leading_sign(team, &pairs.vectors, j)).collect();
        let vectors = Block::from_rows(components.labels.len(), count, |v, row| {
            let own = components.labels[v] as usize;
            let place = places.get(v).map_or(v, |&place| place as usize);
            row[..first].copy_from_slice(rigid.vectors.row(own));
            for ((value, &(piece, pairs, j)), sign) in
                row[first..].iter_mut().zip(&chosen).zip(&signs)
            {
                *value = if piece == own { sign * pairs.vectors.row(place)[j] } else { 0.0 };
            }
        });
        let joined = |of: fn(&Pairs) -> &[f64]| {
            let own = chosen.iter().map(|&(_, pairs, j)| of(pairs)[j]);
            of(&rigid).iter().copied().chain(own).collect()
        };
        let (values, residuals) = (joined(|p| &p.values), joined(|p| &p.residuals));
        let largest = solved.into_iter().max_by_key(|&(piece, _)| components.sizes[piece]);
        let Pairs { ties, mut plan, .. } = largest.map_or_else(Pairs::default, |(_, pairs)| pairs);
        if plan.strategy.is_empty() {
            plan.strategy = "components";
        }
        let ties = if components.count() == 1 { ties } else { Vec::new() };
        Pairs { values, residuals, vectors, ties, plan }
    }
}

/// A vector for λ₂ that is good enough to cut by, for a graph of two or more vertices.
pub fn fiedler_vector(
    graph: &Graph,
    masses: &[f64],
    seed: u64,
    monitor: &Monitor,
) -> Result<Vec<f64>> {
    let request = Request::rough(2, seed, monitor);
    Ok(eigenpairs(graph, masses, &request)?.vectors.column(1))
}

fn leading_sign(team: Team<'_>, vectors: &Block, column: usize) -> f64 {
    // The greatest of a sample is enough to tell an entry from rounding.
    let sample = (0..vectors.rows()).step_by(1 + vectors.rows() / parallel::CHUNK);
    let typical = team.max(sample.map(|v| vectors.row(v)[column].abs()).fold(0.0, f64::max));
    let mut entries = (0..vectors.rows()).map(|v| vectors.row(v)[column]);
    let firsts = team.each(entries.find(|entry| entry.abs() > 0.01 * typical).unwrap_or(0.0));
    firsts.into_iter().find(|&entry| entry != 0.0).map_or(1.0, f64::signum)
}

/// Up to `most` orthonormal null vectors, with a row for each component: the constant, then the
/// heaviest component against the rest, the next heaviest against those lighter than it, and so on.
fn null_space(masses: &[f64], anchored: &[bool], most: usize) -> Pairs {
    let mut order: Vec<usize> = (0..masses.len()).filter(|&piece| !anchored[piece]).collect();
    order.sort_by(|&a, &b| masses[b].total_cmp(&masses[a]));
    let mut rest = vec![0.0; order.len() + 1];
    (0..order.len()).rev().for_each(|rank| rest[rank] = rest[rank + 1] + masses[order[rank]]);
    let count = order.len().min(most);
    let mut vectors = Block::zeros(masses.len(), count);
    for (rank, &piece) in order.iter().enumerate() {
        for (j, value) in vectors.row_mut(piece).iter_mut().enumerate().take(rank + 2) {
            let Some(single) = j.checked_sub(1) else {
                *value = rest[0].sqrt().recip();
                continue;
            };
            let (own, lighter, both) = (masses[order[single]], rest[j], rest[single]);
            *value = match single == rank {
                true => (lighter / both / own).sqrt(),
                false => -(own / both / lighter).sqrt(),
            };
        }
    }
    Pairs { values: vec![0.0; count], residuals: vec![0.0; count], vectors, ..Pairs::default() }
}
