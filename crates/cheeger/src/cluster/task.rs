//! What a method sees of a job, and how its answer gets back to every vertex.

use super::density::Density;
use super::tuning::OUTLIERS;
use super::{Beginning, Candidate, ClusterOptions, EnergyGraph, Method};
use crate::comm::Team;
use crate::dirichlet::Cells;
use crate::eigen::{Request, fast_order};
use crate::error::ensure;
use crate::graph::profile::{is_small_world, weight_range};
use crate::graph::{Components, restrict};
use crate::{Block, Graph, NONE, Result, Trace, measure, parallel};

/// Weights and masses are raised to this share of the greatest, which single precision needs
/// and no clustering can tell.
const LIGHTEST: f64 = 1e-9;

/// A clustering job on a graph without copies and without what is set aside, in an order that is fast to scan.
pub struct Task<'a> {
    pub graph: Graph,
    pub masses: Vec<f64>,
    /// 0 if it is to be found.
    pub k: usize,
    /// The rows of the input that each vertex stands for; empty if no point has copies.
    rows: Vec<u32>,
    /// For points, their distances.
    pub density: Option<Density>,
    /// The class of each vertex or [`NONE`]; empty if none is known.
    pub known: Vec<u32>,
    /// The same for a starting partition.
    pub init: Vec<u32>,
    /// Empty if no vertex absorbs walkers.
    pub absorbing: Vec<bool>,
    pub small_world: bool,
    /// The greatest degree over mass.
    pub max_degree: f64,
    pub options: &'a ClusterOptions,
}

impl Task<'_> {
    pub fn size(&self) -> usize {
        self.masses.len()
    }

    #[inline]
    pub fn rows_of(&self, vertex: usize) -> usize {
        self.rows.get(vertex).map_or(1, |&rows| rows as usize)
    }

    /// The clusters that no known label names.
    pub fn unnamed_clusters(&self) -> Vec<u32> {
        let named = measure::compact(&self.known).1;
        (0..self.k as u32).filter(|cluster| named.binary_search(cluster).is_err()).collect()
    }

    /// The number of vertices on all ranks.
    pub fn total(&self) -> usize {
        self.graph.total_vertices()
    }

    /// The mean degree over the mean mass: the scale of the Laplacian's eigenvalues.
    pub fn rate(&self) -> f64 {
        self.graph.total(|v| self.graph.degree(v))
            / self.graph.team().total(self.size(), |v| self.masses[v])
    }
}

/// What a method found.
#[derive(Default)]
pub struct Outcome {
    pub labels: Vec<u32>,
    /// The number of clusters, from a method that can find it.
    pub k: usize,
    pub candidates: Vec<Candidate>,
    pub hierarchy: Vec<Vec<u32>>,
    /// The real groups, if k has made some of them share a cluster.
    pub cores: Vec<u32>,
    pub plan: Trace,
    pub modularity: Option<f64>,
    pub start: Beginning,
    /// The vertices of the input that left their cluster of the start.
    pub moved: usize,
    pub objective: &'static str,
    /// The graph that `history` is measured on, unless it is the task's.
    pub energy_graph: Option<EnergyGraph>,
    pub history: Vec<f64>,
    pub fields: Option<Block>,
    pub parameters: Vec<(&'static str, f64)>,
    pub notes: Vec<String>,
}

/// A task, and where each vertex of the original graph went.
pub struct Reduction<'a> {
    pub task: Task<'a>,
    /// [`NONE`] for a vertex that is set aside.
    places: Vec<u32>,
    /// Why those get no cluster. Otherwise they are small components, and join the largest.
    refusal: Option<&'static str>,
    has_raised_weights: bool,
    /// The vertex at each place, if the task is the original graph in another order.
    order: Option<Vec<u32>>,
}

impl<'a> Reduction<'a> {
    /// Merges the copies of each point, and sets aside the components that take no cluster.
    pub fn new(
        graph: &Graph,
        masses: &[f64],
        k: Option<usize>,
        options: &'a ClusterOptions,
    ) -> Result<Self> {
        let n = graph.vertex_count();
        let merged = graph.originals().map(|originals| {
            let count = originals.iter().max().map_or(0, |&top| top as usize + 1);
            (graph.contract(originals, count), originals)
        });
        let (distinct, mut places) = match &merged {
            Some((distinct, originals)) => (distinct, originals.to_vec()),
            None => (graph, (0..n as u32).collect()),
        };
        let size = distinct.vertex_count();
        let known = options.labels.as_ref().map(|labels| restrict(labels, &places, size));
        let (keep, refusal) = kept_components(distinct, k, known.as_deref(), options);
        let core = keep.map(|(components, keep)| restricted(distinct, &components, &keep));
        let nearest = graph.nearest().filter(|_| size > 1 && core.is_none());
        let kept = core.as_ref().map_or(distinct, |(kept, _)| kept);
        ensure!(
            kept.total_vertices() > 0,
            Input,
            "every component has fewer vertices than `min_size`; lower it"
        );
        let small_world = is_small_world(kept);
        // Past the size of the cache, even the loose locality of a small world is worth having.
        let (order, new_places) = fast_order(kept, !small_world || size > 300_000);
        for place in &mut places {
            let inner = core.as_ref().map_or(*place, |(_, inner)| inner[*place as usize]);
            *place = new_places.get(inner as usize).copied().unwrap_or(NONE);
        }

        let (lightest, heaviest) = weight_range(kept);
        let ground = graph.ground().filter(|_| options.method == Method::Dirichlet);
        let is_signed = graph.negative_weights() > 0;
        let mut graph = kept.induced(&order, |v| new_places[v]);
        if lightest < LIGHTEST * heaviest {
            graph = graph.with_least_weight(LIGHTEST * heaviest);
        }
        let mut own_masses = vec![0.0; order.len()];
        for (&place, mass) in places.iter().zip(masses).filter(|(place, _)| **place != NONE) {
            own_masses[place as usize] += mass;
        }
        if let Some(ground) = ground {
            let mut ties = vec![0.0; order.len()];
            for (&place, tie) in places.iter().zip(ground).filter(|(place, _)| **place != NONE) {
                ties[place as usize] += tie;
            }
            graph = graph.with_ground(ties)?;
        }
        let floor = LIGHTEST * graph.team().max(own_masses.iter().copied().fold(0.0, f64::max));
        let is_raised = own_masses.iter().any(|&mass| mass < floor);
        own_masses.iter_mut().for_each(|mass| *mass = mass.max(floor));
        let carry = |labels: Option<&[u32]>| {
            labels.map_or(Vec::new(), |labels| restrict(labels, &places, order.len()))
        };
        let absorbing =
            options.flow.absorbing.as_ref().map(|flags| {
                flags.iter().map(|&flag| if flag { 0 } else { NONE }).collect::<Vec<_>>()
            });
        let mut rows = vec![0; if merged.is_some() { order.len() } else { 0 }];
        for &place in &places {
            rows.get_mut(place as usize).into_iter().for_each(|rows| *rows += 1);
        }
        let task = Task {
            max_degree: crate::laplacian::max_degree(&graph, &own_masses),
            density: nearest.map(|nearest| Density::new(nearest.renumbered(&new_places), &graph)),
            rows,
            graph,
            masses: own_masses,
            k: k.unwrap_or(0),
            known: carry(options.labels.as_deref()),
            init: carry(options.init.as_deref()),
            absorbing: carry(absorbing.as_deref()).into_iter().map(|flag| flag != NONE).collect(),
            small_world,
            options,
        };
        if let Some(k) = k {
            let classes = measure::compact(&task.known).1.len();
            let free = task.total() - task.known.iter().filter(|&&label| label != NONE).count();
            ensure!(
                k <= classes + free,
                Input,
                "the known labels leave {free} vertices for {} more clusters; lower k",
                k - classes
            );
            if options.method != Method::Auto {
                crate::spectrum::ensure_room(&task.graph, k)?;
            }
        }
        let is_same = order.len() == n
            && merged.is_none()
            && lightest >= LIGHTEST * heaviest
            && task.graph.halo().is_none()
            && !is_signed
            && !is_raised;
        let has_raised_weights = task.graph.team().any(is_raised) || lightest < LIGHTEST * heaviest;
        Ok(Self { task, places, refusal, has_raised_weights, order: is_same.then_some(order) })
    }

    /// The Dirichlet eigenpairs of the clusters of the original graph. They are found in the
    /// task's order where that is the same graph, as a scattered one is several times slower.
    pub fn cells(
        &self,
        graph: &Graph,
        masses: &[f64],
        labels: &[u32],
        request: &Request<'_>,
    ) -> Result<Cells> {
        let Some(order) = &self.order else {
            return Cells::new(graph, masses, labels, None, request);
        };
        let labels = parallel::tabulate(order.len(), |place| labels[order[place] as usize]);
        let mut cells = Cells::new(&self.task.graph, &self.task.masses, &labels, None, request)?;
        cells.pieces.iter_mut().for_each(|piece| piece.peak = order[piece.peak] as usize);
        let place = |vertex: usize| self.places[vertex] as usize;
        cells.vector = parallel::tabulate(order.len(), |v| cells.vector[place(v)]);
        cells.piece_of = parallel::tabulate(order.len(), |v| cells.piece_of[place(v)]);
        Ok(cells)
    }

    /// The value of each vertex of the original graph, or `otherwise` if it was set aside.
    pub fn carry<T: Copy + Default + Send + Sync>(&self, values: &[T], otherwise: T) -> Vec<T> {
        parallel::tabulate(self.places.len(), |v| {
            values.get(self.places[v] as usize).copied().unwrap_or(otherwise)
        })
    }

    /// The outcome for every vertex, with clusters numbered by their first.
    pub fn expand(&self, mut outcome: Outcome) -> Outcome {
        let (k, options, team) = (outcome.k, self.task.options, self.task.graph.team());
        let aside = team.count(self.places.iter().filter(|&&place| place == NONE).count());
        let carry = |labels: &[u32], count: usize| {
            let sizes = team.counts(measure::sizes(labels, count));
            let largest = (0..count).rev().max_by_key(|&cluster| sizes[cluster]).unwrap_or(0);
            self.carry(labels, if self.refusal.is_some() { NONE } else { largest as u32 })
        };
        let mut labels = carry(&outcome.labels, k);
        let start = self.carry(&outcome.start.labels, NONE);
        let has_moved = |v: &usize| self.places[*v] != NONE && start[*v] != labels[*v];
        outcome.moved = team.count((0..labels.len()).filter(has_moved).count());
        // Copies of one point may have been given different classes, and each keeps its own.
        super::seeds::impose(&mut labels, options.labels.as_deref().unwrap_or_default());
        let mut columns: Vec<usize> = (0..k).collect();
        if options.labels.is_none() && options.init.is_none() && options.flow.class_sizes.is_none()
        {
            let old = number_clusters(team, &mut labels, k);
            if options.method != Method::Spectral {
                columns = old.into_iter().map(|label| label as usize).collect();
            }
        }
        for level in &mut outcome.hierarchy {
            let (is_answer, count) =
                (*level == outcome.labels, level.iter().max().map_or(0, |&top| top as usize + 1));
            *level = if is_answer { labels.clone() } else { carry(level, count) };
            if !is_answer {
                number_clusters(team, level, count);
            }
        }
        if aside > 0 {
            let fate =
                self.refusal.unwrap_or("too small to be clusters, and joined the largest cluster");
            outcome.notes.push(format!("{aside} vertices lie in components {fate}"));
        }
        if self.has_raised_weights {
            outcome.notes.push(format!(
                "weights or masses under {LIGHTEST:e} of the greatest were raised to that while clustering"
            ));
        }
        let fields = outcome.fields.take().map(|fields| {
            Block::from_rows(labels.len(), k, |v, row| {
                if self.places[v] != NONE {
                    row.iter_mut()
                        .zip(&columns)
                        .for_each(|(value, &j)| *value = fields.row(self.places[v] as usize)[j]);
                }
            })
        });
        let is_input = aside == 0 && self.task.rows.is_empty() && !self.has_raised_weights;
        let kind = if is_input {
            EnergyGraph::INPUT
        } else {
            "the input without copies, small components or faint weights"
        };
        outcome.energy_graph.get_or_insert(EnergyGraph::of(&self.task.graph, kind));
        Outcome { labels, fields, ..outcome }
    }

    /// The first vertex of the original graph at each of these places on this rank.
    pub fn origins(&self, places: &[u32]) -> Vec<u32> {
        let mut firsts = vec![NONE; self.task.size()];
        for (v, &place) in self.places.iter().enumerate().rev().filter(|(_, place)| **place != NONE)
        {
            firsts[place as usize] = v as u32;
        }
        places.iter().map(|&place| firsts.get(place as usize).copied().unwrap_or(NONE)).collect()
    }
}

/// Renumbers the labels below `k` by their first vertex on any rank, and returns the old ones.
pub fn number_clusters(team: Team<'_>, labels: &mut [u32], k: usize) -> Vec<u32> {
    let mut seen = vec![false; k];
    let is_new = |label: &u32| {
        seen.get_mut(*label as usize).is_some_and(|seen| !std::mem::replace(seen, true))
    };
    let own: Vec<u32> = labels.iter().copied().filter(is_new).collect();
    let old = measure::number_by_first(&mut team.gather(&own), k);
    let mut names = vec![NONE; k];
    old.iter().zip(0..).for_each(|(&label, name)| names[label as usize] = name);
    labels
        .iter_mut()
        .for_each(|label| *label = names.get(*label as usize).copied().unwrap_or(NONE));
    old
}

/// Which components the method sees, unless it is all, and why the others get no cluster.
fn kept_components(
    graph: &Graph,
    k: Option<usize>,
    known: Option<&[u32]>,
    options: &ClusterOptions,
) -> (Option<(Components, Vec<bool>)>, Option<&'static str>) {
    let components = graph.components();
    let (sizes, count) = (&components.sizes, components.count());
    let classes =
        known.map_or(vec![NONE; count], |known| restrict(known, &components.labels, count));
    let mut keep: Vec<bool> = classes.iter().map(|&class| class != NONE).collect();
    let mut refusal = None;
    if known.is_some_and(|known| Some(measure::compact(known).1.len()) == k)
        && options.init.is_none()
    {
        refusal = Some("that no known label reaches, and got -1");
    } else if let Some(least) = options.min_size.filter(|_| count > 1) {
        keep = sizes.iter().map(|&size| size >= least).collect();
        refusal = Some("under `min_size`, and got -1");
    } else if options.method == Method::Auto {
        keep.fill(true);
    } else {
        // The other methods would spend their clusters on the smallest components.
        let mut order: Vec<usize> = (0..count).collect();
        order.sort_by_key(|&component| std::cmp::Reverse(sizes[component]));
        let (largest, mut total) = (sizes[order[0]], 0);
        for component in order {
            let size = sizes[component];
            // The mean is that of the larger components, so that many small ones cannot raise it.
            let mean = k.map_or(largest as f64 / 10.0, |k| total as f64 / k as f64);
            let substantial = size as f64 >= OUTLIERS.small_component * mean
                && (size > 2 || total == 0 || largest <= 2 * size);
            keep[component] |= substantial || total < 2 * k.unwrap_or(0);
            total += size * usize::from(keep[component]);
        }
    }
    (keep.contains(&false).then_some((components, keep)), refusal)
}

/// The graph of the components to keep, and each vertex's place in it.
fn restricted(graph: &Graph, components: &Components, keep: &[bool]) -> (Graph, Vec<u32>) {
    let members: Vec<u32> = (0..graph.vertex_count() as u32)
        .filter(|&v| keep[components.labels[v as usize] as usize])
        .collect();
    let mut places = vec![NONE; graph.vertex_count()];
    members.iter().zip(0..).for_each(|(&vertex, place)| places[vertex as usize] = place);
    (graph.induced(&members, |v| places[v]), places)
}
