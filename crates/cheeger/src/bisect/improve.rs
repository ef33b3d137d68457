//! Lowering the ratio of a rounded cut.

use std::f64::consts::PI;

use serde::Serialize;

use super::sweep::{ratio, rough_ratio, sweep};
use super::{BisectOptions, Cut};
use crate::graph::{boundary, restrict};
use crate::multilevel::Watch;
use crate::multilevel::coarsen::aggregate;
use crate::multilevel::ratio::{Isoperimetric, Level, improve_by_cycle};
use crate::partition::{Partition, PartitionOptions, partition};
use crate::{Graph, NONE, Result, Trace, parallel, random};

/// The settings of the search near a cut.
#[derive(Serialize)]
pub struct Plan {
    /// Independent searches; the best one counts.
    searches: u64,
    /// Multilevel cycles in each search, and uphill passes on each level.
    cycles_per_search: u32,
    climbs: usize,
    /// A cycle that gains less than this share is the last.
    least_gain: f64,
    /// The most vertices that an aggregate starts with.
    members: usize,
    /// Coarsening stops at this many vertices.
    coarsest: usize,
    /// The band holds a quarter of the smaller side, or up to this many vertices if that is more.
    small_band: usize,
    /// A border of up to this many vertices is cheap to search, whatever its shape.
    small_border: usize,
    /// Sweeps whose ratios differ by less than this share are alike.
    alike: f64,
}

pub const PLAN: Plan = Plan {
    searches: 2,
    cycles_per_search: 2,
    climbs: 2,
    least_gain: 0.01,
    members: 6,
    coarsest: 20,
    small_band: 4000,
    small_border: 1000,
    alike: 0.01,
};

/// Multilevel search near the cut. `ties` are further vectors for λ₂, or nearly so.
pub fn free_sizes(
    graph: &Graph,
    masses: &[f64],
    mut best: Cut,
    fiedler: &[f64],
    ties: &[Vec<f64>],
    options: &BisectOptions,
    watch: &Watch,
) -> Result<Cut> {
    if let Some(least) = super::exact::least_ratio(graph, masses) {
        let least = Cut::new(graph, masses, least).oriented_like(graph, &best);
        return Ok(if least.ratio() < best.ratio() * (1.0 - 1e-12) { least } else { best });
    }
    // The solver returns an arbitrary vector of a repeated eigenvalue, such as a slanted one
    // on a square grid, so other directions in that space are swept too.
    let mut leading = fiedler.to_vec();
    // Vectors that live on whiskers of their own have no mixtures worth trying.
    let is_central =
        |cut: &Cut| 4.0 * cut.masses[0].min(cut.masses[1]) >= cut.masses[0].max(cut.masses[1]);
    for tie in if is_central(&best) { ties } else { &[] } {
        let (own, tie) = (&leading[..], &tie[..]);
        let turn = |angle: f64| {
            let (sine, cosine) = angle.sin_cos();
            move |v: usize| cosine * own[v] + sine * tie[v]
        };
        let rate = |angle: f64| (rough_ratio(graph, masses, turn(angle)), angle);
        let lower = |a: (f64, f64), b: (f64, f64)| if b.0 < a.0 { b } else { a };
        let first = [0.0, PI / 6.0, PI / 3.0].map(rate);
        // On an expander every direction is alike.
        if first.iter().all(|rated| (rated.0 / first[0].0 - 1.0).abs() < PLAN.alike) {
            break;
        }
        let rest = [3.0, 4.0, 5.0].map(|step| rate(step * PI / 6.0));
        let coarse = first.into_iter().chain(rest).fold((f64::INFINITY, 0.0), lower);
        let narrow = |best: (f64, f64), step: f64| {
            [-step, step].map(|step| rate(best.1 + step)).into_iter().fold(best, lower)
        };
        let steps = [12.0, 24.0, 48.0, 96.0].map(|parts| PI / parts);
        leading = parallel::tabulate(tie.len(), turn(steps.into_iter().fold(coarse, narrow).1));
        best = best.or_better(Cut::new(graph, masses, sweep(graph, masses, &leading, ratio).0));
    }

    // When the best cut is near the middle, the balanced partitioner may find another valley.
    // A cut that touches most of a large graph lies in none.
    let border = graph.team().count(boundary(graph, &graph.with_ghosts(&best.labels, 1)).len());
    let is_open = is_central(&best) && border <= PLAN.small_border.max(graph.total_vertices() / 2);
    // Heavy vertices may rule out a balance, and then there is no rival.
    let rival = || is_open.then(|| halves(graph, Some(masses), 0.01, options).ok()).flatten();
    let (near, rival) =
        graph.team().both(|| search_near(graph, masses, best, options, watch), rival);
    best = near?;
    let rival = rival.map(|parts| Cut::new(graph, masses, parts.labels));
    if let Some(rival) = rival.filter(|rival| rival.ratio() < best.ratio()) {
        best = search_near(graph, masses, rival.oriented_like(graph, &best), options, watch)?;
    }
    options.monitor.check().map(|()| best)
}

fn search_near(
    graph: &Graph,
    masses: &[f64],
    best: Cut,
    options: &BisectOptions,
    watch: &Watch,
) -> Result<Cut> {
    let (groups, count) = band(graph, &best.labels);
    let level = Level::new(graph, masses).contracted(&groups, count);
    let start = restrict(&best.labels, &groups, count);
    let cost = Isoperimetric::new(2, best.masses[0] + best.masses[1]);
    let search = |index: u64| {
        let mut rng = random::stream(options.seed, index);
        let (mut labels, mut value) = (start.clone(), 2.0 * best.ratio());
        for cycle in 0..PLAN.cycles_per_search {
            let done = f64::from(cycle) / f64::from(PLAN.cycles_per_search);
            options.monitor.report("refinement", done)?;
            let group = |level: &Level<'_>, labels: &[u32]| {
                let first = rng.u32(..) as usize % level.size().max(1);
                let order = (first..level.size()).chain(0..first);
                (level.total() > PLAN.coarsest).then(|| {
                    aggregate(&level.graph, PLAN.members, order, |u, v| labels[u] == labels[v])
                })
            };
            let before = value;
            (value, labels) =
                improve_by_cycle(&level, (labels, 2), (cost, PLAN.climbs), (watch, index), group)?;
            if value > (1.0 - PLAN.least_gain) * before {
                break;
            }
        }
        Ok((value, labels))
    };
    let found: Vec<(f64, Vec<u32>)> = graph.team().run(0..PLAN.searches, search)?;
    let Some((_, labels)) = found.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)) else {
        return Ok(best);
    };
    Ok(best.or_better(Cut::new(
        graph,
        masses,
        groups.iter().map(|&group| labels[group as usize]).collect(),
    )))
}

/// Gives each vertex near the cut a group of its own, and the rest of each side one group.
fn band(graph: &Graph, labels: &[u32]) -> (Vec<u32>, usize) {
    let n = labels.len();
    let ones = labels.iter().filter(|&&label| label == 1).count();
    let mut queue = boundary(graph, &graph.with_ghosts(labels, 1));
    let ones = graph.team().count(ones);
    let smaller = ones.min(graph.total_vertices() - ones) / graph.team().ranks();
    let room = (smaller * 20).min(PLAN.small_band).max(smaller / 4).max(2 * queue.len());
    let mut groups = vec![NONE; n];
    queue.iter().for_each(|&v| groups[v as usize] = 0);
    let mut next = 0;
    while next < queue.len() && queue.len() < room {
        // A hub alone could bring in the whole graph.
        for &u in graph.neighbors(queue[next] as usize).iter().take(room) {
            if groups.get_mut(u as usize).is_some_and(|group| std::mem::replace(group, 0) == NONE) {
                queue.push(u);
            }
        }
        next += 1;
    }
    let (mut count, mut rests) = (0, [NONE; 2]);
    for (group, &label) in groups.iter_mut().zip(labels) {
        let rest = &mut rests[label as usize];
        if *group == NONE && *rest != NONE {
            *group = *rest;
            continue;
        }
        if *group == NONE {
            *rest = count;
        }
        (*group, count) = (count, count + 1);
    }
    (groups, count as usize)
}

/// The balanced partitioner's halves, if they beat the median's.
pub fn equal_sizes(
    graph: &Graph,
    masses: &[f64],
    best: Cut,
    options: &BisectOptions,
) -> Result<(Cut, Trace)> {
    let Partition { labels, plan, .. } = halves(graph, None, 0.0, options)?;
    let rival = Cut::new(graph, masses, labels).oriented_like(graph, &best);
    let ones = rival.labels.iter().filter(|&&label| label == 1).count();
    let is_larger = 2 * graph.team().count(ones) > graph.total_vertices();
    Ok((best.or_better(if is_larger { rival.flipped() } else { rival }), plan))
}

/// Two parts of equal mass, or of equal count, whatever weights the vertices have.
fn halves(
    graph: &Graph,
    masses: Option<&[f64]>,
    imbalance: f64,
    options: &BisectOptions,
) -> Result<Partition> {
    let settings = PartitionOptions {
        k: 2,
        imbalance,
        seed: options.seed,
        monitor: options.monitor.silent(),
        ..Default::default()
    };
    let masses = masses.filter(|masses| graph.team().any(masses.iter().any(|&mass| mass != 1.0)));
    if masses.is_none() && graph.vertex_weights().is_none() {
        return partition(graph, &settings);
    }
    let weights = masses.map_or_else(|| vec![1.0; graph.vertex_count()], <[f64]>::to_vec);
    partition(&graph.clone().with_vertex_weights(weights, 1)?, &settings)
}
