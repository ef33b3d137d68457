//! Leiden communities, by modularity or the constant Potts model.

use std::borrow::Cow;

use super::task::number_clusters;
use super::{Beginning, ClusterOptions, Depth, Outcome, Quality, seeds};
use crate::community::{self, Level, Null, Plan};
use crate::graph::{Relation, profile, restrict};
use crate::multilevel::coarsen::gather_communities;
use crate::multilevel::{Watch, ratio};
use crate::{Graph, NONE, Result, measure, random};

/// The resolutions of the hierarchy's finer levels and of its coarser ones, relative to the answer's.
const FINER: [f64; 2] = [2.0, 4.0];
const COARSER: [f64; 4] = [0.5, 0.25, 0.125, 0.0625];

pub fn cluster(graph: &Graph, options: &ClusterOptions) -> Result<(Outcome, Depth)> {
    let (quality, relation) = (options.flow.quality.unwrap_or_default(), graph.relation());
    let (team, strengths) = (graph.team(), graph.strengths());
    let [positive, negative] = [0, 2].map(|at| team.total(strengths.len(), |v| strengths[v][at]));
    // Each mass of a vertex meets the other's next one: what leaves meets what enters.
    let sides = |v: usize| match (quality, relation) {
        (Quality::Modularity, _) => strengths[v],
        (_, Relation::Undirected) => [0.5f64.sqrt(), 0.5f64.sqrt(), 0.0, 0.0],
        (_, Relation::Directed) => [1.0, 1.0, 0.0, 0.0],
        (_, Relation::TwoMode) => [0, 1, 4, 4]
            .map(|at| f64::from(at < 2 && strengths[v][at] + strengths[v][at + 2] > 0.0)),
    };
    let pairs =
        [0, 1].map(|at| team.total(strengths.len(), |v| sides(v)[at])).iter().product::<f64>();
    // At the density, the Potts model too expects the weight that there is.
    let resolution = options.resolution.unwrap_or(match quality {
        Quality::Modularity => 1.0,
        Quality::Cpm => (positive - negative).max(0.0) / pairs.max(1.0),
    });
    let prices = match quality {
        Quality::Modularity => {
            [positive, -negative].map(|total| if total == 0.0 { 0.0 } else { resolution / total })
        }
        Quality::Cpm => [resolution, 0.0],
    };
    let largest = options.max_size.map_or(u32::MAX, |most| most.min(u32::MAX as usize / 2) as u32);
    let job =
        Job { graph, options, watch: Watch::new(&options.monitor, None), resolution, quality };
    let mut outcome = if relation == Relation::Undirected && negative == 0.0 {
        let masses = crate::parallel::tabulate(strengths.len(), |v| [sides(v)[0]]);
        drop(strengths);
        job.run(&masses, Null { form: [[2.0 * prices[0]]], largest, cohesion: 0.0 })?
    } else {
        let ([p, n], masses) = (prices, crate::parallel::tabulate(strengths.len(), sides));
        let form = [[0.0, p, 0.0, 0.0], [p, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, n], [0.0, 0.0, n, 0.0]];
        job.run(&masses, Null { form, largest, cohesion: 0.0 })?
    };
    outcome.objective = match (quality, relation, graph.is_signed()) {
        (Quality::Cpm, ..) => "minus the constant Potts quality",
        (_, Relation::Undirected, false) => "minus the modularity",
        (_, Relation::Undirected, true) => "minus the signed modularity",
        (_, Relation::Directed, false) => "minus the directed modularity",
        (_, Relation::Directed, true) => "minus the signed, directed modularity",
        (_, Relation::TwoMode, false) => "minus Barber's two-mode modularity",
        (_, Relation::TwoMode, true) => "minus the signed two-mode modularity",
    };
    let depth =
        Depth::new(graph, (&outcome.labels, outcome.k), &[], None, profile::is_small_world(graph));
    let depth = depth.agreed(graph, &outcome.labels, outcome.k);
    Ok((outcome, depth))
}

struct Job<'a> {
    graph: &'a Graph,
    options: &'a ClusterOptions,
    watch: Watch,
    resolution: f64,
    quality: Quality,
}

impl Job<'_> {
    fn run<const D: usize>(&self, masses: &[[f64; D]], null: Null<D>) -> Result<Outcome> {
        let (graph, options, n) = (self.graph, self.options, masses.len());
        let known = options.labels.as_deref().unwrap_or_default();
        let mut whole = Level::new(graph, masses);
        whole.repulsion =
            graph.links().and_then(|links| links.repulsion.as_ref()).map(Cow::Borrowed);
        whole.pinned = known.iter().map(|&class| class != NONE).collect();
        if options.min_size.is_some() || options.max_size.is_some() {
            whole.sizes = vec![1; n].into();
        }
        // Copies of a point stay together, and ranks search a graph that each holds whole.
        let (coarse, places) = match graph.originals() {
            _ if !graph.team().is_alone() => {
                gathered(&whole, options).map(|(level, places)| (Some(level), places))?
            }
            Some(originals) => {
                (Some(whole.contracted(originals, count_of(originals))), originals.to_vec())
            }
            None => (None, Vec::new()),
        };
        let level = coarse.as_ref().unwrap_or(&whole);
        let carry = |labels: &[u32]| {
            if coarse.is_some() { restrict(labels, &places, level.size()) } else { labels.to_vec() }
        };
        let expand = |labels: &[u32]| {
            if coarse.is_some() {
                places.iter().map(|&at| labels[at as usize]).collect()
            } else {
                labels.to_vec()
            }
        };

        let mut labels = start(options.init.as_deref().map(carry), &carry(known), level.size());
        let first = labels.as_deref().map(expand);
        let (steps, mut history) = (options.flow.steps.unwrap_or(Plan::ITERATIONS), Vec::new());
        for step in 0..steps {
            options.monitor.report("communities", step as f64 / steps as f64)?;
            let seed = random::hash(options.seed, step as u64);
            let (found, count) =
                community::search(level, (null, Plan::LEIDEN), labels.take(), (&self.watch, seed))?;
            if step + 1 < steps {
                history.push(-self.quality_of(&whole, null, &expand(&found), count));
            }
            labels = Some(found);
        }
        let mut labels: Vec<u32> = expand(&labels.unwrap_or_default());
        if !graph.team().is_alone() {
            let masses: Vec<f64> = masses.iter().map(|mass| mass[0]).collect();
            let k = number_clusters(graph.team(), &mut labels, level.size()).len();
            ratio::Level::new(graph, &masses).improve(
                &mut labels,
                k,
                Shortfall(null.form[0][0]),
                0,
            );
        }
        let (mut labels, mut k) = connected(graph, &labels, known);
        let mut notes = Vec::new();
        if let Some(least) = options.min_size {
            community::absorb_small(&whole, null, &mut labels, k, least);
            k = numbered(&mut labels, k, known);
            let left = labels.iter().filter(|&&label| label == NONE).count();
            notes.extend((left > 0).then(|| {
                format!("{left} vertices can join no community of `min_size`, and got -1")
            }));
        }

        // A vertex with no community counts as one of its own.
        let mut all = labels.clone();
        all.iter_mut()
            .filter(|label| **label == NONE)
            .zip(k as u32..)
            .for_each(|(label, own)| *label = own);
        let count = count_of(&all).max(k);
        let value = self.quality_of(&whole, null, &all, count);
        history.push(-value);
        let hierarchy = if options.keep_hierarchy {
            self.levels(&whole, null, (&all, count), &labels)?
        } else {
            Vec::new()
        };
        let from_single = graph.total_vertices().saturating_sub(count);
        let moved = first.map_or(from_single, |first| measure::moved(&first, &all));
        let description =
            if options.init.is_some() { "the given partition" } else { "single vertices" };
        Ok(Outcome {
            moved,
            modularity: Some(if self.quality == Quality::Cpm {
                measure::modularity(graph, &all, count, 1.0)
            } else {
                value
            }),
            start: Beginning { labels: Vec::new(), description },
            parameters: vec![("resolution", self.resolution), ("steps", steps as f64)],
            plan: self.watch.trace(&Plan::LEIDEN),
            labels,
            k,
            history,
            hierarchy,
            notes,
            ..Outcome::default()
        })
    }

    fn quality_of<const D: usize>(
        &self,
        level: &Level<'_, D>,
        null: Null<D>,
        labels: &[u32],
        k: usize,
    ) -> f64 {
        if self.quality == Quality::Modularity {
            return measure::modularity(self.graph, labels, k, self.resolution);
        }
        let team = self.graph.team();
        let inside =
            |graph: &Graph| graph.total(|v| graph.degree(v)) / 2.0 - measure::cut(graph, labels);
        let loops =
            self.graph.links().map_or(0.0, |links| links.loops.iter().map(|own| own.1).sum());
        let totals = team.sums(level.totals(labels, k).0.concat());
        let expected =
            |masses: &[[f64; D]]| masses.iter().map(|mass| null.expected(mass, mass)).sum::<f64>();
        let pairs = (expected(totals.as_chunks().0) - team.sum(expected(&level.masses))) / 2.0;
        inside(self.graph) - level.repulsion.as_deref().map_or(0.0, inside) + team.sum(loops)
            - pairs
    }

    /// Communities at higher resolutions within the answer's, and at lower ones made of them.
    fn levels<const D: usize>(
        &self,
        level: &Level<'_, D>,
        null: Null<D>,
        (all, count): (&[u32], usize),
        answer: &[u32],
    ) -> Result<Vec<Vec<u32>>> {
        let search = |level: &Level<'_, D>, factor: f64| {
            let null = Null {
                form: null.form.map(|row| row.map(|price| factor * price)),
                largest: u32::MAX,
                ..null
            };
            community::search(
                level,
                (null, Plan::LEIDEN),
                None,
                (&self.watch.inner(), self.options.seed),
            )
        };
        let free = Level { pinned: Cow::default(), sizes: Cow::default(), ..level.borrowed() };
        let mut levels = std::collections::VecDeque::from([answer.to_vec()]);
        let masked = |labels: &[u32]| {
            let mut labels: Vec<u32> = labels
                .iter()
                .zip(answer)
                .map(|(&label, &own)| if own == NONE { NONE } else { label })
                .collect();
            numbered(&mut labels, all.len(), &[]);
            labels
        };
        let (mut finest, mut coarsest) = ((all.to_vec(), count), (all.to_vec(), count));
        for factor in FINER {
            let found = search(&free.within(&finest.0), factor)?;
            let found = connected(self.graph, &found.0, &[]);
            if found.1 > finest.1 {
                levels.push_front(masked(&found.0));
                finest = found;
            }
        }
        for factor in COARSER {
            let (groups, count) = search(&free.contracted(&coarsest.0, coarsest.1), factor)?;
            if 1 < count && count < coarsest.1 {
                coarsest =
                    (coarsest.0.iter().map(|&label| groups[label as usize]).collect(), count);
                levels.push_back(masked(&coarsest.0));
            }
        }
        Ok(levels.into())
    }
}

/// What a part lacks of the quality, but for a constant.
#[derive(Clone, Copy)]
struct Shortfall(f64);

impl ratio::Cost for Shortfall {
    #[inline]
    fn of(&self, cut: f64, mass: f64) -> f64 {
        cut + self.0 * mass * mass
    }
}

fn count_of(labels: &[u32]) -> usize {
    labels.iter().filter(|&&label| label != NONE).max().map_or(0, |&top| top as usize + 1)
}

/// The small communities of a level on many ranks as one level on each, and each vertex's place.
fn gathered<const D: usize>(
    level: &Level<'_, D>,
    options: &ClusterOptions,
) -> Result<(Level<'static, D>, Vec<u32>)> {
    let (graph, places) = gather_communities(&level.graph, 1, &options.monitor)?;
    let masses = level.graph.team().sums(level.totals(&places, graph.vertex_count()).0.concat());
    let masses = masses.as_chunks().0.to_vec().into();
    Ok((
        Level {
            graph: Cow::Owned(graph),
            repulsion: None,
            masses,
            sizes: Cow::default(),
            pinned: Cow::default(),
            inside: Vec::new(),
        },
        places,
    ))
}

/// The given start with the known classes in place and every other vertex alone, if either is given.
fn start(init: Option<Vec<u32>>, known: &[u32], n: usize) -> Option<Vec<u32>> {
    let mut labels = init.or_else(|| (!known.is_empty()).then(|| vec![NONE; n]))?;
    seeds::impose(&mut labels, known);
    let (mut labels, names) = measure::compact(&labels);
    labels
        .iter_mut()
        .filter(|label| **label == NONE)
        .zip(names.len() as u32..)
        .for_each(|(label, own)| *label = own);
    Some(labels)
}

/// Makes each piece of a community one of its own, which never lowers the quality. Pieces with
/// known labels form their class. Returns the communities in order, and their number.
fn connected(graph: &Graph, labels: &[u32], known: &[u32]) -> (Vec<u32>, usize) {
    let all = graph.with_ghosts(labels, 1);
    let pieces = graph.components_where(|u, v| all[u] == all[v]);
    let (count, mut labels) = (pieces.count(), pieces.labels);
    let k = if known.is_empty() { count } else { numbered(&mut labels, count, known) };
    (labels, k)
}

/// Numbers communities by their known class, and the others after those. Returns their number.
fn numbered(labels: &mut [u32], count: usize, known: &[u32]) -> usize {
    let (mut names, mut next) = (restrict(known, labels, count), count_of(known) as u32);
    names.resize(count, NONE);
    for label in labels.iter_mut().filter(|label| **label != NONE) {
        if names[*label as usize] == NONE {
            (names[*label as usize], next) = (next, next + 1);
        }
        *label = names[*label as usize];
    }
    seeds::impose(labels, known);
    next as usize
}
