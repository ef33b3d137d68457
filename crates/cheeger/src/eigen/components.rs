//! Eigenpairs of any graph, from those of its components.

use std::borrow::Cow;

use super::{Pairs, Problem, Request, smallest};
use crate::comm::Team;
use crate::graph::{Components, Groups};

use crate::{Block, Graph, Monitor, NONE, Result, measure, parallel};

/// The `request.count` least eigenpairs of `L x = λ M x`, zeros included. The first vector is
/// constant, and the first entry of each that is not negligible is positive.
pub fn eigenpairs(graph: &Graph, masses: &[f64], request: &Request<'_>) -> Result<Pairs> {
    let components = &graph.components();
    let (k, zeros) = (request.count, components.count().min(request.count));
    let null = NullSpace::new(graph.team(), components, masses, zeros);
    let (groups, places) = if components.count() > 1 && k > zeros {
        let groups = Groups::new(&components.labels, components.count());
        let places = groups.places(masses.len());
        (Some(groups), places)
    } else {
        (None, Vec::new())
    };
    let solve = |component: usize| {
        let request =
            Request { count: (k - zeros).min(components.sizes[component] - 1), ..*request };
        let Some(members) = groups.as_ref().map(|groups| groups.members(component)) else {
            return smallest(&Problem::free(graph, masses), &request);
        };
        let problem = Problem {
            graph: Cow::Owned(graph.induced(members, |v| {
                if components.labels[v] as usize == component { places[v] } else { NONE }
            })),
            mass: members.iter().map(|&v| masses[v as usize]).collect(),
            ground: None,
        };
        smallest(&problem, &request)
    };
    let solvable =
        (0..components.count()).filter(|&component| k > zeros && components.sizes[component] > 1);
    let solved = graph.team().run(solvable, |component| Ok((component, solve(component)?)))?;

    let mut chosen: Vec<(usize, &Pairs, usize)> = solved
        .iter()
        .flat_map(|(c, pairs)| (0..pairs.values.len()).map(move |j| (*c, pairs, j)))
        .collect();
    chosen.sort_by(|a, b| a.1.values[a.2].total_cmp(&b.1.values[b.2]));
    chosen.truncate(k - zeros);
    let signs: Vec<f64> =
        chosen.iter().map(|&(_, pairs, j)| leading_sign(graph.team(), &pairs.vectors, j)).collect();
    let vectors = Block::from_rows(masses.len(), k, |v, row| {
        let own = components.labels[v] as usize;
        let place = places.get(v).map_or(v, |&place| place as usize);
        (0..zeros).for_each(|j| row[j] = null.entry(j, own));
        for ((value, &(component, pairs, j)), sign) in
            row[zeros..].iter_mut().zip(&chosen).zip(&signs)
        {
            *value = if component == own { sign * pairs.vectors.row(place)[j] } else { 0.0 };
        }
    });
    let after_zeros = |of: fn(&Pairs) -> &[f64]| {
        std::iter::repeat_n(0.0, zeros)
            .chain(chosen.iter().map(|&(_, pairs, j)| of(pairs)[j]))
            .collect()
    };
    let (values, residuals) = (after_zeros(|p| &p.values), after_zeros(|p| &p.residuals));
    let connected = solved.into_iter().next().filter(|_| components.count() == 1);
    Ok(Pairs {
        values,
        residuals,
        vectors,
        ties: connected.map_or(Vec::new(), |(_, pairs)| pairs.ties),
    })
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

/// An orthonormal basis of the null space: the constant, then the heaviest component against
/// the rest, the next heaviest against those lighter than it, and so on.
struct NullSpace {
    ranks: Vec<usize>,
    /// For each vector, its value on its own component and on the lighter ones.
    values: Vec<(f64, f64)>,
}

impl NullSpace {
    fn new(team: Team<'_>, components: &Components, masses: &[f64], count: usize) -> Self {
        let totals = team.sums(match components.count() {
            1 => vec![parallel::sum(masses.len(), |v| masses[v])],
            _ => measure::totals(&components.labels, components.count(), masses),
        });
        let mut order: Vec<usize> = (0..totals.len()).collect();
        order.sort_by(|&a, &b| totals[b].total_cmp(&totals[a]));
        let (mut ranks, mut rest) = (vec![0; order.len()], vec![0.0; order.len() + 1]);
        for (rank, &component) in order.iter().enumerate().rev() {
            ranks[component] = rank;
            rest[rank] = rest[rank + 1] + totals[component];
        }
        let contrast = |rank: usize| {
            let (own, lighter) = (totals[order[rank]], rest[rank + 1]);
            ((lighter / rest[rank] / own).sqrt(), -(own / rest[rank] / lighter).sqrt())
        };
        let constant = rest[0].sqrt().recip();
        let values = std::iter::once((constant, constant)).chain((0..count - 1).map(contrast));
        Self { ranks, values: values.collect() }
    }

    fn entry(&self, vector: usize, component: usize) -> f64 {
        match (self.ranks[component] + 1).cmp(&vector) {
            std::cmp::Ordering::Less => 0.0,
            std::cmp::Ordering::Equal => self.values[vector].0,
            std::cmp::Ordering::Greater => self.values[vector].1,
        }
    }
}
