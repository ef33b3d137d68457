//! Single vertices move to where they fit, once the clusters are chosen. No term evens out sizes.

use super::ground::Ground;
use super::tuning::SETTLING;
use crate::cluster::{Outcome, Task};
use crate::community::{Quality, local_moves, visiting_order};
use crate::graph::Ties;
use crate::graph::profile::weight_range;
use crate::multilevel::Watch;
use crate::multilevel::coarsen::aggregate;
use crate::multilevel::ratio::{Cost, Level, improve_by_cycle};
use crate::{Graph, NONE, Result, measure};

/// A vertex is worth `tie · pull − degree · volume · price + prior` in a cluster.
struct Fit<'a> {
    task: &'a Task<'a>,
    degrees: &'a [f64],
    clusters: Vec<Cluster>,
    energy: f64,
}

#[derive(Clone, Copy)]
struct Cluster {
    pull: f64,
    price: f64,
    prior: f64,
    volume: f64,
    rows: usize,
}

impl<'a> Fit<'a> {
    /// For a network it is the likelihood of a planted partition with a rate for each cluster,
    /// given the degrees (Zhang and Peixoto, 2020). Edges between points are not independent, and
    /// there each point follows the most of its weight.
    fn new(
        task: &'a Task<'a>,
        (graph, degrees): (&Graph, &'a [f64]),
        unit: f64,
        labels: &[u32],
        k: usize,
    ) -> Self {
        let (team, own) = (graph.team(), &labels[..task.size()]);
        let (cuts, volumes) =
            (measure::boundaries(graph, own, k), team.sums(measure::totals(own, k, degrees)));
        let mut rows = vec![0; k];
        own.iter().enumerate().for_each(|(v, &label)| rows[label as usize] += task.rows_of(v));
        let rows = team.counts(rows);
        let (cut, volume) = (cuts.iter().sum::<f64>(), volumes.iter().sum::<f64>());
        let squares: f64 =
            volumes.iter().map(|own| (own / volume.max(f64::MIN_POSITIVE)).powi(2)).sum();
        // Rates are relative to that of a graph with no groups.
        let between = (cut + unit) / (volume * (1.0 - squares) + unit);
        let mut energy =
            if task.density.is_some() { cut / 2.0 } else { -cut / unit / 2.0 * between.ln() };
        let cluster = |c: usize| {
            let plain = Cluster {
                pull: (rows[c].max(1) as f64).powf(-SETTLING.smallness),
                price: 0.0,
                prior: 0.0,
                volume: volumes[c],
                rows: rows[c],
            };
            if task.density.is_some() || volumes[c] == 0.0 {
                return plain;
            }
            let (inside, share) = (volumes[c] - cuts[c], rows[c] as f64 / task.total() as f64);
            let rate = (inside / volumes[c] * (volume / volumes[c])).max(f64::MIN_POSITIVE);
            energy -= inside.max(0.0) / unit / 2.0 * rate.ln() + rows[c] as f64 * share.ln();
            // Ties must attract, even to a cluster that is no denser than the rest.
            let rate = rate.max(1.01 * between);
            Cluster {
                pull: (rate / between).ln() / unit,
                price: (rate - between) / volume / unit,
                prior: share.ln(),
                ..plain
            }
        };
        Self { clusters: (0..k).map(cluster).collect(), task, degrees, energy }
    }
}

impl Quality for Fit<'_> {
    const KEEPS_COUNT: bool = true;

    #[inline(always)]
    fn is_pinned(&self, vertex: usize) -> bool {
        self.task.known.get(vertex).is_some_and(|&class| class != NONE)
    }

    #[inline(always)]
    fn staying(&self, vertex: usize, cluster: usize, tie: f64) -> f64 {
        let (own, degree) = (&self.clusters[cluster], self.degrees[vertex]);
        if self
            .task
            .options
            .min_size
            .is_some_and(|least| own.rows < least + self.task.rows_of(vertex))
        {
            return f64::MAX;
        }
        tie * own.pull - degree * (own.volume - degree) * own.price + own.prior
    }

    #[inline(always)]
    fn joining(&self, vertex: usize, cluster: usize, tie: f64) -> f64 {
        let other = &self.clusters[cluster];
        if self
            .task
            .options
            .max_size
            .is_some_and(|most| other.rows + self.task.rows_of(vertex) > most)
        {
            return f64::NEG_INFINITY;
        }
        tie * other.pull - self.degrees[vertex] * other.volume * other.price + other.prior
    }

    fn apply(&mut self, vertex: usize, from: usize, to: usize) {
        let rows = self.task.rows_of(vertex);
        self.clusters[from].volume -= self.degrees[vertex];
        self.clusters[to].volume += self.degrees[vertex];
        self.clusters[from].rows -= rows;
        self.clusters[to].rows += rows;
    }
}

/// The description length of a network's clusters, less that of none. One edge counts as the weight
/// `Σ wᵖ⁺¹ / Σ wᵖ`: for p = 1 a sum of weights then varies as a count does, and for 2 it has such a tail.
pub fn scattered_length(task: &Task<'_>, Outcome { labels, k, .. }: &Outcome, p: i32) -> f64 {
    let (graph, heaviest) = (&task.graph, weight_range(&task.graph).1);
    let moment = |p: i32| graph.edges().map(|edge| (edge.2 / heaviest).powi(p)).sum::<f64>();
    Fit::new(task, (graph, &graph.degrees()), heaviest * moment(p + 1) / moment(p), labels, *k)
        .energy
}

/// Whether neither the weights nor the edges alone bear these clusters out.
pub fn is_chance(task: &Task<'_>, clusters: &Outcome) -> bool {
    let (offsets, neighbors, _) = task.graph.csr();
    let plain = || Graph::from_rows(offsets.to_vec(), neighbors.to_vec(), None);
    let length = |graph: Graph| {
        Fit::new(task, (&graph, &graph.degrees()), 1.0, &clusters.labels, clusters.k).energy
    };
    scattered_length(task, clusters, 1) >= 0.0 && length(plain()) >= 0.0
}

/// The graph that vertices settle on.
fn graph_of<'a>(task: &'a Task<'_>, ground: &'a Ground<'_>) -> &'a Graph {
    if ground.places.is_some() { &task.graph } else { &ground.graph }
}

/// What [`settle`] lowers.
pub fn objective(task: &Task<'_>) -> &'static str {
    match task.density {
        Some(_) => "the cut between the wider neighbourhoods",
        None => "the description length of a planted partition",
    }
}

/// Moves the task's vertices among `k` clusters, and returns the objective before each fit.
pub fn settle(
    task: &Task<'_>,
    ground: &Ground<'_>,
    labels: &mut Vec<u32>,
    k: usize,
) -> Result<Vec<f64>> {
    let graph = graph_of(task, ground);
    let own_degrees = ground.places.as_ref().map(|_| graph.degrees());
    let degrees = own_degrees.as_ref().unwrap_or(&ground.volumes);
    let (order, mut history) = (visiting_order(graph, 0), Vec::new());
    labels.resize(graph.extent(), 0);
    for round in 0..=SETTLING.fits {
        ground.monitor.check()?;
        graph.share(labels, 1);
        let mut fit = Fit::new(task, (graph, degrees), ground.unit, labels, k);
        history.push(fit.energy);
        if round == SETTLING.fits || k == 1 {
            break;
        }
        let mut on_border = vec![false; task.size()];
        crate::graph::boundary(graph, labels).iter().for_each(|&v| on_border[v as usize] = true);
        let moves = local_moves(
            graph.into(),
            (labels, k),
            &mut fit,
            (&order, Some(&on_border)),
            SETTLING.rounds,
        );
        if graph.team().count(moves) == 0 {
            break;
        }
    }
    labels.truncate(task.size());
    Ok(history)
}

/// Moves single vertices, and leaves each cluster connected.
pub fn settled(task: &Task<'_>, ground: &Ground<'_>, mut outcome: Outcome) -> Result<Outcome> {
    let Outcome { labels, k, history, .. } = &mut outcome;
    *history = settle(task, ground, labels, *k)?;
    let mut classes = vec![false; *k];
    let known = task.known.iter().filter(|&&class| class != NONE);
    known.for_each(|&class| classes[class as usize] = true);
    connect(task, ground, labels, *k, &classes);
    Ok(outcome)
}

/// The cut over a power of the mass.
#[derive(Clone, Copy)]
struct Leak {
    is_linear: bool,
}

impl Cost for Leak {
    #[inline]
    fn of(&self, cut: f64, mass: f64) -> f64 {
        cut / if self.is_linear { mass } else { mass.sqrt() }
    }
}

/// Moves whole pieces of clusters, which single moves cannot, to lower each cluster's cut over
/// its mass if `is_linear`, and otherwise over the root of its mass.
pub fn move_pieces(
    task: &Task<'_>,
    weighted: (&Graph, &[f64]),
    clusters: (Vec<u32>, usize),
    is_linear: bool,
) -> Result<Vec<u32>> {
    lower_cost(task, weighted, clusters, Leak { is_linear })
}

/// One multilevel cycle on the sum of the clusters' costs.
pub fn lower_cost(
    task: &Task<'_>,
    (graph, masses): (&Graph, &[f64]),
    (labels, k): (Vec<u32>, usize),
    cost: impl Cost,
) -> Result<Vec<u32>> {
    let level = Level { pins: task.known.clone(), ..Level::new(graph, masses) };
    let group = |level: &Level<'_>, labels: &[u32]| {
        let joins = |u: usize, v: usize| labels.get(u) == labels.get(v);
        (level.total() > 16 * k).then(|| aggregate(&level.graph, 4, 0..level.size(), joins))
    };
    let watch = Watch::new(&task.options.monitor, None);
    Ok(improve_by_cycle(&level, (labels, k), (cost, 1), (&watch, 0), group)?.1)
}

/// Straightens the boundaries that a given k asks for. Where none is real, as in a uniform mesh,
/// only the normalised cut can say where they belong. Real ones may shift only a little.
pub fn straighten(
    task: &Task<'_>,
    ground: &Ground<'_>,
    labels: Vec<u32>,
    is_uniform: bool,
) -> Result<Vec<u32>> {
    let (options, graph, k) = (task.options, graph_of(task, ground), task.k);
    let is_limited = options.min_size.is_some() || options.max_size.is_some();
    if k == 1
        || is_limited
        || (task.small_world && task.density.is_none())
        || (task.density.is_some() && (is_uniform || super::even::is_clean(&task.graph, &labels)))
    {
        return Ok(labels);
    }
    let masses = if task.density.is_some() { &ground.volumes } else { &task.masses };
    let moved = move_pieces(task, (graph, masses), (labels.clone(), k), is_uniform)?;
    let [before, after] =
        [&labels, &moved].map(|labels| graph.team().counts(measure::sizes(labels, k)));
    let is_near =
        before.iter().zip(after).all(|(&before, after)| 4 * before.abs_diff(after) <= before);
    Ok(if is_uniform || is_near { moved } else { labels })
}

/// Gives each piece of a cluster but its largest to the cluster that it is tied to most. Clusters
/// below `classes` are defined by labels, and may be in pieces. So may those that span components.
fn connect(task: &Task<'_>, ground: &Ground<'_>, labels: &mut [u32], k: usize, classes: &[bool]) {
    let (graph, n) = (graph_of(task, ground), task.size());
    let (team, all) = (graph.team(), graph.with_ghosts(labels, 1).into_owned());
    let all = &all;
    let pieces = match ground.density {
        None => graph.components_where(|u, v| all[u] == all[v]),
        // Points may have merged along any entry of their lists.
        Some(density) => crate::graph::Components::of_pairs(n, |v| {
            let listed = density.nearest.lists.at(v).iter().map(|near| near.point() as u32);
            graph
                .neighbors(v)
                .iter()
                .copied()
                .chain(listed)
                .filter(move |&u| all[u as usize] == all[v])
        }),
    };
    if pieces.count() == k {
        return;
    }
    let (mut homes, mut rows) = (vec![NONE; pieces.count()], vec![0; pieces.count()]);
    for v in 0..n {
        homes[pieces.labels[v] as usize] = labels[v];
        rows[pieces.labels[v] as usize] += task.rows_of(v);
    }
    let seen = homes
        .iter()
        .zip(0..)
        .filter(|(home, _)| **home != NONE)
        .map(|(&home, piece)| [piece, home]);
    team.gather(&seen.collect::<Vec<_>>())
        .into_iter()
        .for_each(|[piece, home]| homes[piece as usize] = home);
    let (rows, mut main, mut totals) = (team.counts(rows), vec![0; k], vec![0; k]);
    for piece in 0..pieces.count() {
        let home = homes[piece] as usize;
        if totals[home] == 0 || rows[piece] > rows[main[home]] {
            main[home] = piece;
        }
        totals[home] += rows[piece];
    }
    let is_placed = |piece: usize| {
        main[homes[piece] as usize] == piece || classes.get(homes[piece] as usize) == Some(&true)
    };
    let mut placed: Vec<bool> = (0..pieces.count()).map(is_placed).collect();

    let (piece_of, mut ties, mut links) =
        (graph.with_ghosts(&pieces.labels, 1), Ties::new(pieces.count()), Vec::new());
    let members = crate::graph::Groups::new(&pieces.labels, pieces.count());
    for piece in (0..pieces.count()).filter(|&piece| !placed[piece]) {
        ties.clear();
        members
            .members(piece)
            .iter()
            .for_each(|&v| ties.add_edges(graph, v as usize, |u| piece_of[u]));
        // The bits of positive numbers are in their order.
        links.extend(ties.iter().map(|(other, tie)| [other.into(), tie.to_bits(), piece as u64]));
    }
    let mut links = team.gather(&links);
    links.sort_unstable();
    let from = |other: u64| {
        links[links.partition_point(|link| link[0] < other)..]
            .iter()
            .take_while(move |link| link[0] == other)
    };
    let entry = |link: &[u64; 3]| (link[1], link[2] as usize, link[0] as usize);
    let mut queue: std::collections::BinaryHeap<_> =
        links.iter().filter(|link| placed[link[0] as usize]).map(entry).collect();
    while let Some((_, piece, other)) = queue.pop() {
        let (old, new) = (homes[piece] as usize, homes[other] as usize);
        let fits = old == new
            || (totals[new] + rows[piece] <= ground.largest
                && totals[old] - rows[piece] >= task.options.min_size.unwrap_or(0));
        if !placed[piece] && fits {
            totals[old] -= rows[piece];
            totals[new] += rows[piece];
            (homes[piece], placed[piece]) = (new as u32, true);
            queue.extend(from(piece as u64).map(entry));
        }
    }
    labels
        .iter_mut()
        .zip(&pieces.labels)
        .for_each(|(label, &piece)| *label = homes[piece as usize]);
}
