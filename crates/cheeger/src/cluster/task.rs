//! What a method sees of a job, and how its answer gets back to every vertex.

use super::{ClusterOptions, Method};
use crate::dirichlet::Cells;
use crate::eigen::{Request, fast_order, is_small_world, weight_range};
use crate::error::ensure;
use crate::graph::restrict;
use crate::{Block, Graph, NONE, Result, measure, parallel};

/// A component is too small to be a cluster if it has under this share of the mean size.
const CRUMB: f64 = 0.1;
/// Weights and masses are raised to this share of the greatest, which single precision needs
/// and no clustering can tell.
const LIGHTEST: f64 = 1e-9;

/// A clustering job on a graph without copies and crumbs, in an order that is fast to scan.
pub struct Task<'a> {
    pub graph: Graph,
    pub masses: Vec<f64>,
    pub k: usize,
    /// The class of each vertex or [`NONE`]; empty if none is known.
    pub known: Vec<u32>,
    /// The same for a starting partition.
    pub init: Vec<u32>,
    /// Empty if no vertex absorbs walkers.
    pub absorbing: Vec<bool>,
    pub small_world: bool,
    /// The greatest degree over mass.
    pub steepest: f64,
    pub options: &'a ClusterOptions,
}

impl Task<'_> {
    pub fn size(&self) -> usize {
        self.masses.len()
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
    pub objective: &'static str,
    pub history: Vec<f64>,
    pub fields: Option<Block>,
    pub parameters: Vec<(&'static str, f64)>,
    pub notes: Vec<String>,
}

/// A task, and where each vertex of the original graph went.
pub struct Reduction<'a> {
    pub task: Task<'a>,
    /// [`NONE`] for a vertex in a crumb.
    places: Vec<u32>,
    /// The vertex at each place, if the task is the original graph in another order.
    order: Option<Vec<u32>>,
}

impl<'a> Reduction<'a> {
    /// Merges the copies of each point and sets crumbs aside. Without `k`, crumbs are judged
    /// against a tenth of the largest component.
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
        let core = without_crumbs(distinct, k, known.as_deref())?;
        let kept = core.as_ref().map_or(distinct, |(kept, _)| kept);
        let small_world = is_small_world(kept);
        // Past the size of the cache, even the loose locality of a small world is worth having.
        let (order, new_places) = fast_order(kept, !small_world || size > 300_000);
        for place in &mut places {
            let inner = core.as_ref().map_or(*place, |(_, inner)| inner[*place as usize]);
            *place = new_places.get(inner as usize).copied().unwrap_or(NONE);
        }

        let (lightest, heaviest) = weight_range(kept);
        let mut graph = kept.induced(&order, |v| new_places[v]);
        if lightest < LIGHTEST * heaviest {
            graph = graph.with_least_weight(LIGHTEST * heaviest);
        }
        let mut own_masses = vec![0.0; order.len()];
        for (&place, mass) in places.iter().zip(masses).filter(|(place, _)| **place != NONE) {
            own_masses[place as usize] += mass;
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
        let task = Task {
            steepest: crate::laplacian::steepest(&graph, &own_masses),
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
                crate::spectrum::ensure_room(task.total() / task.graph.team().ranks(), k)?;
            }
        }
        let is_same = order.len() == n
            && merged.is_none()
            && lightest >= LIGHTEST * heaviest
            && task.graph.halo().is_none()
            && !is_raised;
        Ok(Self { task, places, order: is_same.then_some(order) })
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

    /// The outcome for every vertex. Crumbs join the largest cluster.
    pub fn expand(&self, mut outcome: Outcome) -> Outcome {
        let Task { k, options, .. } = self.task;
        let team = self.task.graph.team();
        let sizes = team.counts(measure::sizes(&outcome.labels, k));
        let largest = (0..k).rev().max_by_key(|&cluster| sizes[cluster]).unwrap_or(0) as u32;
        let mut labels: Vec<u32> = self
            .places
            .iter()
            .map(|&place| outcome.labels.get(place as usize).copied().unwrap_or(largest))
            .collect();
        // Copies of one point may have been given different classes, and each keeps its own.
        for (label, &known) in labels
            .iter_mut()
            .zip(options.labels.iter().flatten())
            .filter(|(_, known)| **known != NONE)
        {
            *label = known;
        }
        let mut columns: Vec<usize> = (0..k).collect();
        if options.labels.is_none() && options.init.is_none() && options.flow.class_sizes.is_none()
        {
            let own = measure::number_by_first(&mut labels, k);
            let mut all = team.gather(&own);
            let old = measure::number_by_first(&mut all, k);
            let names = &all[team.starts(own.len())[team.rank()] as usize..];
            labels.iter_mut().for_each(|label| *label = names[*label as usize]);
            if options.method != Method::Spectral {
                columns = old.into_iter().map(|label| label as usize).collect();
            }
        }
        let crumbs = team.count(self.places.iter().filter(|&&place| place == NONE).count());
        if crumbs > 0 {
            outcome.notes.push(format!("{crumbs} vertices lie in components too small to be clusters, and joined the largest cluster"));
        }
        let fields = outcome.fields.map(|fields| {
            Block::from_rows(labels.len(), k, |v, row| {
                if self.places[v] != NONE {
                    row.iter_mut()
                        .zip(&columns)
                        .for_each(|(value, &j)| *value = fields.row(self.places[v] as usize)[j]);
                }
            })
        });
        Outcome { labels, fields, ..outcome }
    }
}

/// The graph without its crumbs and each vertex's place in it, or `None` if it has none.
/// A component with a known label is kept, and so are enough to hold `k` clusters.
fn without_crumbs(
    graph: &Graph,
    k: Option<usize>,
    known: Option<&[u32]>,
) -> Result<Option<(Graph, Vec<u32>)>> {
    let components = graph.components();
    let mut order: Vec<usize> = (0..components.count()).collect();
    order.sort_by_key(|&component| std::cmp::Reverse(components.sizes[component]));
    let labelled = known.map(|known| restrict(known, &components.labels, components.count()));
    let (mut keep, mut total) = (vec![false; components.count()], 0);
    for &component in &order {
        let size = components.sizes[component];
        // The mean is that of the larger components, so that many crumbs cannot raise it.
        let mean = k.map_or(components.sizes[order[0]] as f64 / 10.0, |k| total as f64 / k as f64);
        let substantial = size as f64 >= CRUMB * mean
            && (size > 2 || total == 0 || components.sizes[order[0]] <= 2 * size);
        keep[component] = substantial
            || total < 2 * k.unwrap_or(0)
            || labelled.as_ref().is_some_and(|labels| labels[component] != NONE);
        total += size * usize::from(keep[component]);
    }
    if total == graph.total_vertices() {
        return Ok(None);
    }
    let members: Vec<u32> = (0..graph.vertex_count() as u32)
        .filter(|&v| keep[components.labels[v as usize] as usize])
        .collect();
    let mut places = vec![NONE; graph.vertex_count()];
    members.iter().zip(0..).for_each(|(&vertex, place)| places[vertex as usize] = place);
    Ok(Some((graph.induced(&members, |v| places[v]), places)))
}
