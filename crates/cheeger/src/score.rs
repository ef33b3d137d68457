//! Every measure and bound for a partition from any source.

use serde::Serialize;

use crate::bisect::{prefix_cuts, sorted, upper_bound};
use crate::dirichlet::Cells;
use crate::eigen::{self, DEFAULT_TOLERANCE, Pairs, Problem, Request};
use crate::measure::{Agreement, Parts, boundaries, compact, ensure_one_each, totals};
use crate::spectrum::{ensure_tolerance, ensure_two_vertices, within_walls};
use crate::{
    Boundary, Error, Graph, Hypergraph, Laplacian, Monitor, NONE, NetCut, Result, parallel,
};

/// The bounds use at most this many eigenvalues. The last stands in for any later ones, which
/// keeps the bounds true.
const MAX_EIGENVALUES: usize = 64;

/// Settings for [`score`].
#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct ScoreOptions {
    /// The vertex masses: normalized (the default), combinatorial, a power of the degree from 0 to
    /// 1, or area: the Laplacian of a surface (its default), a mesh or a point cloud itself.
    #[cfg_attr(feature = "clap", arg(long, value_name = "KIND"))]
    pub laplacian: Option<Laplacian>,
    /// The largest residual of each eigenpair, relative to its eigenvalue.
    /// The bounds need 0.02 or less, so more counts as that.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().tolerance))]
    pub tolerance: f64,
    /// The resolution γ of the modularity.
    #[cfg_attr(feature = "clap", arg(long, value_name = "R", default_value_t = Self::default().resolution))]
    pub resolution: f64,
    /// The seed of the starting vectors.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().seed))]
    pub seed: u64,
    /// The true class of each vertex, or [`NONE`] where it is not known.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub truth: Option<Vec<u32>>,
    /// Progress and cancellation.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub monitor: Monitor,
}

impl Default for ScoreOptions {
    fn default() -> Self {
        Self {
            laplacian: None,
            tolerance: DEFAULT_TOLERANCE,
            resolution: 1.0,
            seed: 0,
            truth: None,
            monitor: Monitor::default(),
        }
    }
}

/// The measures of a partition. Lists follow the ascending order of the labels in use.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The masses that were used.
    pub laplacian: Laplacian,
    /// Whether the graph had a wall.
    pub boundary: Boundary,
    /// The number of vertices that were held at zero.
    pub held: usize,
    /// The number of parts.
    pub k: usize,
    /// The number of vertices in each part.
    pub sizes: Vec<usize>,
    /// The total of the first vertex weight in each part.
    pub part_weights: Vec<f64>,
    /// How far the heaviest part is above the mean, as a share of it, for the worst vertex weight.
    pub imbalance: f64,
    /// The weight of the edges between parts.
    pub cut: f64,
    /// The greatest cut of a part over its mass; for two parts, the isoperimetric ratio.
    pub ratio: f64,
    /// The sum of each part's cut over its mass.
    pub normalized_cut: f64,
    /// The sum of each part's cut over its number of vertices.
    pub ratio_cut: f64,
    /// The share of the weight inside parts, less the resolution times the share expected by
    /// chance. Loops count, and so do directions, modes and signs if the graph has them.
    pub modularity: f64,
    /// That resolution.
    pub resolution: f64,
    /// Over all vertices, the number of other parts that each has a neighbour in.
    pub communication_volume: usize,
    /// For each part, the number of parts that it touches.
    pub neighboring_parts: Vec<usize>,
    /// The number of parts that are in more than one piece.
    pub disconnected_parts: usize,
    /// The sum of the Dirichlet eigenvalues.
    pub dirichlet_energy: f64,
    /// The Dirichlet eigenvalue of each part, within the graph's walls. They are NaN if the solver
    /// failed.
    pub dirichlet_eigenvalues: Vec<f64>,
    /// The least eigenvalues of the graph within its walls. Empty if the solver failed.
    pub eigenvalues: Vec<f64>,
    /// How good any partition can be.
    pub bounds: ScoreBounds,
    /// The agreement with the truth, if that was given.
    #[serde(flatten)]
    pub agreement: Option<Agreement>,
    /// What the reader of these figures should know.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// Bounds from the spectrum. The lower ones are estimates: they hold unless the solver missed
/// an eigenvalue.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ScoreBounds {
    /// No cut in two has a ratio below this (Cheeger).
    pub lower: f64,
    /// Some cut in two has a ratio of at most this (Cheeger).
    pub upper: f64,
    /// No partition with these masses cuts less: the greater of the bounds of Donath and
    /// Hoffman and of λ₂.
    pub cut_lower: f64,
    /// No partition with these masses cuts more, by λₙ.
    pub cut_upper: f64,
    /// No partition into k parts has a lower Dirichlet energy (Ky Fan).
    pub energy_lower: f64,
    /// Nor a lower normalised cut. Without a wall, this is the same bound.
    pub normalized_cut_lower: f64,
    /// The Dirichlet energy never exceeds this. Without a wall, it is the normalised cut.
    pub energy_upper: f64,
    /// For each part, a bound under its Dirichlet eigenvalue: the least leak of a vertex over
    /// its mass (Gershgorin).
    pub dirichlet_lower: Vec<f64>,
    /// For each part, a bound over its Dirichlet eigenvalue: its cut over its mass.
    pub dirichlet_upper: Vec<f64>,
    /// For each part, the least cut over mass of a level set of its Dirichlet eigenvector. It
    /// lies between the eigenvalue `λ` and `√(2 δ λ)` (the local Cheeger inequality).
    pub local_cheeger: Vec<f64>,
    /// Always false, as these bounds are not verified.
    pub proven: bool,
}

/// Measures a partition, given as any label for each vertex.
///
/// ```
/// let square = cheeger::Graph::from_edges(4, [(0, 1), (1, 2), (2, 3), (3, 0)])?;
/// let score = cheeger::score(&square, &[7, 7, 9, 9], &Default::default())?;
/// assert_eq!((score.cut, score.normalized_cut), (2.0, 1.0));
/// # Ok::<(), cheeger::Error>(())
/// ```
pub fn score(graph: &Graph, labels: &[u32], options: &ScoreOptions) -> Result<Score> {
    ensure_tolerance(options.tolerance)?;
    ensure_two_vertices(graph)?;
    let resolution = options.resolution;
    crate::error::ensure!(
        resolution >= 0.0 && resolution.is_finite(),
        Option,
        "resolution is {resolution}; give a number of 0 or more"
    );
    ensure_one_each(graph, labels.len(), "labels")?;
    ensure_all_placed(labels)?;
    let agreement =
        options.truth.as_ref().map(|truth| Agreement::new(labels, truth)).transpose()?;
    parallel::enter(|| {
        let (labels, names) = compact(labels);
        let (k, labels) = (names.len(), &labels[..]);
        let laplacian = Laplacian::choose(options.laplacian, graph, Laplacian::Normalized);
        let masses = laplacian.masses(graph)?;
        let count = k.clamp(2, MAX_EIGENVALUES);
        let request = Request {
            tolerance: options.tolerance.min(crate::floor::TOLERANCE),
            ..Request::exact(count, options.seed, &options.monitor)
        };
        let mut notes = Vec::new();
        let spectra = unless_failed(
            Spectra::new(graph, &masses, &request),
            "the bounds are the trivial ones",
            &mut notes,
        )?;
        let cells = Cells::new(graph, &masses, labels, None, &request);
        let cells = unless_failed(cells, "the Dirichlet eigenvalues are missing", &mut notes)?;

        let parts = Parts::new(graph, labels, k);
        let (cuts, part_masses) = (boundaries(graph, labels, k), totals(labels, k, &masses));
        let leaks: Vec<f64> = cuts.iter().zip(&part_masses).map(|(cut, mass)| cut / mass).collect();
        let total: f64 = part_masses.iter().sum();
        let spread: f64 = part_masses.iter().map(|mass| mass * (1.0 - mass / total) / 2.0).sum();
        let under = |pairs: &Pairs, j: usize| {
            let j = j.min(pairs.values.len() - 1);
            pairs.values[j] * (1.0 - pairs.residuals[j].clamp(1e-12, options.tolerance.max(1e-6)))
        };
        let least = |j: usize| spectra.as_ref().map_or(0.0, |spectra| under(&spectra.free, j));
        let walled =
            spectra.as_ref().map(|spectra| spectra.walled.as_ref().unwrap_or(&spectra.free));
        let floor = crate::Floor::new(&part_masses, least);
        let max_degree = crate::laplacian::max_degree(graph, &masses);
        let dirichlet_eigenvalues =
            cells.as_ref().map_or(vec![f64::NAN; k], |cells| cells.eigenvalues(k));
        let (dirichlet_lower, dirichlet_upper) = leak_bounds(graph, &masses, labels, k);
        let largest = spectra.as_ref().map_or(f64::INFINITY, |spectra| spectra.largest);
        let (part_weights, imbalance) = balance(graph, labels, &parts.sizes);
        Ok(Score {
            laplacian,
            boundary: graph.boundary(),
            held: graph.held_count(),
            k,
            part_weights,
            imbalance,
            cut: parts.cut,
            ratio: leaks.iter().copied().fold(0.0, f64::max),
            normalized_cut: leaks.iter().sum(),
            ratio_cut: cuts.iter().zip(&parts.sizes).map(|(cut, &size)| cut / size as f64).sum(),
            modularity: crate::measure::modularity(graph, labels, k, options.resolution),
            resolution: options.resolution,
            sizes: parts.sizes,
            communication_volume: parts.communication_volume,
            neighboring_parts: parts.neighboring_parts,
            disconnected_parts: parts.disconnected_parts,
            dirichlet_energy: dirichlet_eigenvalues.iter().sum(),
            dirichlet_eigenvalues,
            bounds: ScoreBounds {
                lower: least(1) / 2.0,
                upper: spectra.as_ref().map_or(2.0 * max_degree, |Spectra { free, .. }| {
                    upper_bound(graph, &masses, free.values[1], |v| free.vectors.row(v)[1])
                }),
                cut_lower: floor.cut,
                cut_upper: (largest * (1.0 + options.tolerance)).min(2.0 * max_degree) * spread,
                energy_lower: walled.map_or(0.0, |pairs| (0..k).map(|j| under(pairs, j)).sum()),
                normalized_cut_lower: floor.normalized_cut,
                energy_upper: if graph.has_wall() { &dirichlet_upper } else { &leaks }.iter().sum(),
                dirichlet_lower,
                dirichlet_upper: if graph.has_wall() { dirichlet_upper } else { leaks },
                local_cheeger: cells
                    .map_or(vec![f64::NAN; k], |cells| local_cheeger(graph, &masses, &cells, k)),
                proven: false,
            },
            eigenvalues: walled.map_or(Vec::new(), |pairs| pairs.values.clone()),
            agreement,
            notes,
        })
    })
}

/// The eigenvalues on which the bounds rest.
struct Spectra {
    /// With a free boundary, which bound cuts.
    free: Pairs,
    /// Within the graph's walls, if it has any, which bound the Dirichlet energy.
    walled: Option<Pairs>,
    largest: f64,
}

impl Spectra {
    fn new(graph: &Graph, masses: &[f64], request: &Request<'_>) -> Result<Self> {
        let walled = graph.has_wall().then(|| within_walls(graph, masses, request, false));
        Ok(Self {
            walled: walled
                .transpose()?
                .map(|(pairs, _)| Pairs { vectors: Default::default(), ..pairs }),
            free: eigen::eigenpairs(graph.signed(), masses, request)?,
            largest: eigen::largest_eigenvalue(&Problem::free(graph, masses), request)?,
        })
    }
}

/// Turns a failed solve into a note, since most measures need none.
fn unless_failed<T>(solved: Result<T>, loss: &str, notes: &mut Vec<String>) -> Result<Option<T>> {
    match solved {
        Err(Error::NotConverged { message: cause, .. } | Error::Memory { message: cause, .. }) => {
            notes.push(format!("{loss}, as {cause}"));
            Ok(None)
        }
        solved => solved.map(Some),
    }
}

/// The measures of a partition of a hypergraph. Lists follow the ascending order of the labels.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NetScore {
    /// What is cut of the nets.
    #[serde(flatten)]
    pub nets: NetCut,
    /// For each part, the number of parts that it shares a net with.
    pub neighboring_parts: Vec<usize>,
    /// The number of parts whose cells the nets do not join in one piece.
    pub disconnected_parts: usize,
}

/// Measures a partition of a hypergraph, given as any label for each cell.
pub fn score_hypergraph(hypergraph: &Hypergraph, labels: &[u32]) -> Result<NetScore> {
    ensure_all_placed(labels)?;
    let (nets, (labels, names)) = (hypergraph.measure(labels)?, compact(labels));
    let Parts { neighboring_parts, disconnected_parts, .. } =
        Parts::of_nets(hypergraph, &nets, &labels, names.len());
    Ok(NetScore { nets, neighboring_parts, disconnected_parts })
}

fn ensure_all_placed(labels: &[u32]) -> Result<()> {
    let Some(vertex) = labels.iter().position(|&label| label == NONE) else { return Ok(()) };
    Err(Error::Vertex { vertex, problem: "is in no part; give every vertex a part".into() })
}

/// The first weight of each part, and the worst imbalance over all weights.
fn balance(graph: &Graph, labels: &[u32], sizes: &[usize]) -> (Vec<f64>, f64) {
    let loads = |constraint: usize| match graph.vertex_weights() {
        None => sizes.iter().map(|&size| size as f64).collect(),
        Some(all) => {
            let weights: Vec<f64> =
                all.iter().skip(constraint).step_by(graph.constraints()).copied().collect();
            totals(labels, sizes.len(), &weights)
        }
    };
    let excess = |loads: Vec<f64>| {
        loads.iter().copied().fold(0.0, f64::max) * loads.len() as f64 / loads.iter().sum::<f64>()
            - 1.0
    };
    (loads(0), (0..graph.constraints()).map(loads).map(excess).fold(0.0, f64::max))
}

/// Bounds on each part's Dirichlet eigenvalue: the least leak of a vertex over its mass, and the
/// leak of them all over their mass.
fn leak_bounds(graph: &Graph, masses: &[f64], labels: &[u32], k: usize) -> (Vec<f64>, Vec<f64>) {
    let free = graph.unlabel_held(labels);
    let (labels, signed) = (free.as_deref().unwrap_or(labels), graph.signed());
    let (mut least, mut sums) = (vec![f64::INFINITY; k], vec![(0.0, 0.0); k]);
    for (v, part) in labels.iter().enumerate().filter(|(_, label)| **label != NONE) {
        let (mut leak, mut doubt) = (graph.ground().map_or(0.0, |ground| ground[v]), 0.0);
        signed.for_each_edge(v, |u, weight| match labels[u] == *part {
            true => doubt += 2.0 * weight.min(0.0),
            false => leak += weight,
        });
        let part = *part as usize;
        least[part] = least[part].min((leak + doubt).max(0.0) / masses[v]);
        sums[part] = (sums[part].0 + leak, sums[part].1 + masses[v]);
    }
    let ratio = |(leak, mass): (f64, f64)| if mass > 0.0 { leak / mass } else { f64::INFINITY };
    (least, sums.into_iter().map(ratio).collect())
}

/// Grows each piece from the top of its eigenvector down.
fn local_cheeger(graph: &Graph, masses: &[f64], cells: &Cells, k: usize) -> Vec<f64> {
    let piece = |v: u32| cells.piece_of[v as usize] as usize;
    let mut order = sorted(&cells.vector);
    order.reverse();
    order.sort_by_key(|&v| piece(v));
    let (places, mut ends) = (crate::graph::inverse(&order), vec![0; cells.pieces.len()]);
    order.iter().zip(1..).for_each(|(&v, end)| ends[piece(v)] = end);
    let cuts = prefix_cuts(graph, &order, |place, u| match piece(order[place]) {
        own if own == piece(u as u32) => places[u] as usize,
        own => ends[own],
    });
    let (mut grown, mut least) = (vec![(0.0, 0.0); cells.pieces.len()], vec![f64::INFINITY; k]);
    for (&v, cut) in order.iter().zip(cuts) {
        let (ties, mass) = &mut grown[piece(v)];
        *ties += graph.ground().map_or(0.0, |ground| ground[v as usize]);
        *mass += masses[v as usize];
        if let Some(least) = least.get_mut(cells.pieces[piece(v)].part as usize) {
            *least = least.min((cut + *ties) / *mass);
        }
    }
    least
}
