//! The graph that boundaries are tested on, whole on one machine.
//!
//! For a network it is the task's own, and for points one with a wider kernel. On many ranks it
//! is a coarse graph that each holds.

use std::borrow::Cow;

use super::atoms::{Atoms, Group};
use super::evidence::Judge;
use super::plan::Plan;
use super::tuning::ATOMS;
use crate::cluster::Task;
use crate::cluster::density::Density;
use crate::community::{self, Level, Null};
use crate::graph::profile;
use crate::multilevel::Watch;
use crate::multilevel::coarsen::{gather_communities, overlay};
use crate::neighbors::Kernel;
use crate::{Graph, Monitor, Result, measure, parallel, random};

pub struct Ground<'a> {
    task: &'a Task<'a>,
    pub graph: Cow<'a, Graph>,
    pub density: Option<&'a Density>,
    /// The weight of one independent edge.
    pub unit: f64,
    pub plan: Plan,
    /// The most rows in a cluster.
    pub largest: usize,
    pub monitor: &'a Monitor,
    pub watch: &'a Watch,
    /// The sum of the degrees in each vertex, its mass, and its size unless all are 1.
    pub volumes: Vec<f64>,
    masses: Cow<'a, [f64]>,
    sizes: Vec<f64>,
    mean_mass: f64,
    /// The fewest atoms that are wanted.
    least: usize,
    /// On many ranks, where each of this rank's vertices went.
    pub places: Option<Vec<u32>>,
}

impl<'a> Ground<'a> {
    /// On many ranks it keeps `least` vertices or more.
    pub fn new(task: &'a Task<'a>, least: usize, watch: &'a Watch) -> Result<Self> {
        let density = task.density.as_ref();
        let (mut graph, unit) = match density {
            Some(density) => widened(density)?,
            None => (Cow::Borrowed(&task.graph), typical_weight(&task.graph)),
        };
        // Each distinct point is one draw, whatever its degree.
        let mut masses: Cow<'_, [f64]> = match density {
            Some(_) => vec![1.0; task.size()].into(),
            None => task.masses[..].into(),
        };
        let (mut volumes, mut sizes, mut places) = (graph.degrees(), Vec::new(), None);
        let team = task.graph.team();
        if !team.is_alone() {
            let (whole, groups) = gather_communities(&task.graph, least, &task.options.monitor)?;
            let totals =
                |values: &[f64]| team.sums(measure::totals(&groups, whole.vertex_count(), values));
            (volumes, sizes) = (totals(&volumes), totals(&vec![1.0; task.size()]));
            (masses, graph, places) = (totals(&masses).into(), Cow::Owned(whole), Some(groups));
        }
        Ok(Self {
            plan: if density.is_some() { Plan::for_points() } else { Plan::for_network(0.0, 0.0) },
            largest: task.options.max_size.unwrap_or(usize::MAX),
            monitor: &task.options.monitor,
            mean_mass: masses.iter().sum::<f64>() / task.total() as f64,
            least,
            task,
            graph,
            density,
            unit,
            watch,
            volumes,
            masses,
            sizes,
            places,
        })
    }

    pub fn size(&self, vertex: usize) -> f64 {
        self.sizes.get(vertex).copied().unwrap_or(1.0)
    }

    /// One vertex as a group.
    pub fn vertex(&self, vertex: usize) -> Group {
        let (size, volume) = (self.size(vertex), self.volumes[vertex] / self.unit);
        let inside =
            if size > 1.0 { (volume - self.graph.degree(vertex) / self.unit) / 2.0 } else { 0.0 };
        Group {
            size,
            rows: if self.places.is_some() { size as usize } else { self.task.rows_of(vertex) },
            mass: self.masses[vertex] / self.mean_mass,
            volume,
            atom_width: ATOMS.unseen_width * inside,
            texture: self.density.map(|density| density.texture(vertex)).unwrap_or_default(),
            ..Group::default()
        }
    }

    pub fn judge(&self) -> Judge {
        Judge {
            plan: self.plan,
            size: self.task.total() as f64,
            volume: self.volumes.iter().sum::<f64>() / self.unit,
            small_world: self.task.small_world,
        }
    }

    /// The evidence that a boundary needs.
    pub fn threshold(&self) -> f64 {
        -self.plan.resolution_step * self.task.options.resolution.unwrap_or(1.0).ln()
    }

    /// Communities by modularity, which do not straddle the parts of `outer` unless that is empty.
    /// Those of points follow the narrow kernel, which sees the finest gaps.
    fn communities(&self, resolution: f64, outer: &[u32], pass: u64) -> Result<(Vec<u32>, usize)> {
        let narrow = self.density.map(|_| (&self.task.graph, self.task.graph.degrees()));
        let (graph, volumes) =
            narrow.as_ref().map_or((&*self.graph, &self.volumes), |own| (own.0, &own.1));
        let mut level = Level::plain(graph, volumes);
        let mut null =
            Null::priced(resolution / volumes.iter().sum::<f64>().max(f64::MIN_POSITIVE));
        if let Some(largest) = self.task.options.max_size {
            level.sizes = (0..level.size()).map(|v| self.vertex(v).rows as u32).collect();
            null.largest = largest.min(u32::MAX as usize) as u32;
        }
        null.cohesion = if outer.is_empty() { 0.0 } else { self.plan.cohesion };
        let inner = (!outer.is_empty()).then(|| level.within(outer));
        let level = inner.as_ref().unwrap_or(&level);
        let (mut labels, count) =
            community::search(level, (null, community::Plan::ROUGH), None, (self.watch, pass))?;
        if self.density.is_some() || !level.sizes.is_empty() || !self.task.known.is_empty() {
            return Ok((labels, count));
        }
        // The price turns leaves away from a hub that holds much of the volume. No boundary of a
        // leaf is real, and merging them one by one would take most of the time.
        let sizes = measure::sizes(&labels, count);
        let is_leaf = |v: usize| graph.neighbors(v).len() == 1;
        let hub = |v: usize| level.graph.neighbors(v).first().map(|&hub| hub as usize);
        let strays: Vec<_> = (0..labels.len())
            .filter(|&v| is_leaf(v) && self.size(v) == 1.0 && sizes[labels[v] as usize] == 1)
            .filter_map(|v| hub(v).filter(|&hub| !is_leaf(hub)).map(|hub| (v, labels[hub])))
            .take(count.saturating_sub(self.least))
            .collect();
        strays.into_iter().for_each(|(v, home)| labels[v] = home);
        let count = measure::number_by_first(&mut labels, count).len();
        Ok((labels, count))
    }

    /// The communities that the first atoms lie in.
    pub fn outer_communities(&self) -> Result<Vec<u32>> {
        Ok(self.communities(self.plan.outer_resolution, &[], 0)?.0)
    }

    /// Enough atoms within the parts of `outer`, as labels with their number.
    pub fn split(&self, outer: &[u32], pass: u64) -> Result<(Vec<u32>, usize)> {
        let (n, plan, least) = (self.task.total() as f64, self.plan, self.least);
        let finer = self.task.options.resolution.unwrap_or(1.0).max(1.0);
        let mut resolution =
            (n / plan.atom_scale).max(plan.least_resolution).max(least as f64 / 4.0) * finer;
        while resolution < 4.0 * n {
            let (labels, count) = self.communities(resolution, outer, pass + 1)?;
            if count >= least {
                return Ok((labels, count));
            }
            resolution *= 3.0;
        }
        Ok(((0..self.volumes.len() as u32).collect(), self.volumes.len()))
    }

    /// The pieces of `atoms` that lie in one part of `labels`.
    pub fn pieces(&self, atoms: &[u32], labels: &[u32]) -> Atoms {
        let pieces = overlay(atoms, labels);
        let count = pieces.iter().max().map_or(0, |&top| top as usize + 1);
        Atoms::new(self, (pieces, count))
    }

    /// Fits a network's plan to how its edges between these atoms bundle.
    pub fn adapt(&mut self, atoms: &[u32]) {
        if self.density.is_none() {
            let own = self
                .places
                .as_ref()
                .map(|places| places.iter().map(|&v| atoms[v as usize]).collect::<Vec<_>>());
            let graph = &self.task.graph;
            let [sum, squares] =
                [1, 2].map(|power| graph.total(|v| (graph.neighbors(v).len() as f64).powi(power)));
            let spread =
                (squares * self.task.total() as f64 / (sum * sum).max(1.0) - 1.0).max(0.0).sqrt();
            self.plan = Plan::for_network(closure(graph, own.as_deref().unwrap_or(atoms)), spread);
        }
    }
}

/// The graph of the wide kernel, and its unit.
fn widened(density: &Density) -> Result<(Cow<'static, Graph>, f64)> {
    let (nearest, n) = (&density.nearest, density.spacing.len());
    let kernel = Kernel { count: nearest.wide.max(1), sharpness: ATOMS.sharpness };
    let points: Vec<u32> = (0..n as u32).collect();
    let sample = (0..n).step_by(1 + n / 2000).flat_map(|v| kernel.affinities(nearest.lists.at(v)));
    let (sum, squares) =
        sample.fold((0.0, 0.0), |(sum, squares), (_, w)| (sum + w, squares + w * w));
    Ok((
        Cow::Owned(kernel.graph(nearest, &points, &points)?),
        squares / sum / 2.0 / ATOMS.independence,
    ))
}

/// The root mean square of the weights. The mean would count many faint edges as evidence, and
/// the greatest would leave none.
fn typical_weight(graph: &Graph) -> f64 {
    let (team, heaviest) = (graph.team(), profile::weight_range(graph).1);
    let (entries, weights) = (graph.csr().1.len(), graph.csr().2);
    let squares = weights.map_or(entries as f64, |weights| {
        parallel::sum(entries, |at| (weights[at] / heaviest).powi(2))
    });
    heaviest * (team.sum(squares).max(1.0) / team.count(entries).max(1) as f64).sqrt()
}

/// The share of the edges between atoms whose ends have a common neighbour, less that share among
/// the same ends paired at random.
fn closure(graph: &Graph, atoms: &[u32]) -> f64 {
    let ((offsets, neighbors, _), mut rng) = (graph.csr(), random::stream(0, 0));
    let draws = (0..if neighbors.is_empty() { 0 } else { 10 * ATOMS.sample }).map(|_| {
        let at = rng.usize(..neighbors.len());
        (offsets.partition_point(|&offset| offset as usize <= at) - 1, neighbors[at] as usize)
    });
    let is_between = |&(u, v): &(usize, usize)| atoms.get(v).is_some_and(|&atom| atom != atoms[u]);
    let edges: Vec<(usize, usize)> = draws.filter(is_between).take(ATOMS.sample).collect();
    let (mut marks, mut excess) = (vec![usize::MAX; graph.extent()], 0.0);
    for (at, &(u, v)) in edges.iter().enumerate() {
        graph.neighbors(u).iter().for_each(|&w| marks[w as usize] = at);
        let shares =
            |v: usize| f64::from(graph.neighbors(v).iter().any(|&w| marks[w as usize] == at));
        excess += shares(v) - shares(edges[(at + 1) % edges.len()].1);
    }
    (graph.team().sum(excess) / (graph.team().count(edges.len()) + 1) as f64).max(0.0)
}
