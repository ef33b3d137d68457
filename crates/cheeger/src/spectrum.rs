//! The smallest eigenpairs of a graph's Laplacian.

use serde::Serialize;

use crate::eigen::{self, DEFAULT_TOLERANCE, FAINT, Pairs, Problem, Request, SolverPlan};
use crate::error::ensure;
use crate::{Block, Boundary, Graph, Laplacian, Monitor, Result, parallel};

/// Below this many vertices, full accuracy costs too little to give up.
const SMALL: usize = 20_000;
/// The most eigenpairs in one job.
const MAX_PAIRS: usize = 5_000;
/// The most values in the vectors of one job: 8 GiB of them.
const MAX_VALUES: usize = 1 << 30;

/// Settings for [`spectrum`].
#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct SpectrumOptions {
    /// How many eigenpairs, counting λ₁ = 0 where the boundary is free.
    #[cfg_attr(feature = "clap", arg(short, default_value_t = Self::default().k))]
    pub k: usize,
    /// The vertex masses: combinatorial (the default), normalized, a power of the degree from 0 to
    /// 1, or area: the Laplacian of a surface (its default), a mesh or a point cloud itself.
    #[cfg_attr(feature = "clap", arg(long, value_name = "KIND"))]
    pub laplacian: Option<Laplacian>,
    /// The largest residual ‖Lx − λMx‖ accepted, relative to λ: by default 1e-8 under 20,000
    /// vertices, else 1e-3.
    #[cfg_attr(feature = "clap", arg(long))]
    pub tolerance: Option<f64>,
    /// Also find the largest eigenvalue.
    #[cfg_attr(feature = "clap", arg(long))]
    pub largest: bool,
    /// The seed of the starting vectors.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().seed))]
    pub seed: u64,
    /// Progress and cancellation.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub monitor: Monitor,
}

impl Default for SpectrumOptions {
    fn default() -> Self {
        Self {
            k: 2,
            laplacian: None,
            tolerance: None,
            largest: false,
            seed: 0,
            monitor: Monitor::default(),
        }
    }
}

/// The smallest eigenpairs of `L x = λ M x`.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Spectrum {
    /// The masses that were used.
    pub laplacian: Laplacian,
    /// Whether the graph had a wall.
    pub boundary: Boundary,
    /// The number of vertices that were held at zero.
    pub held: usize,
    /// The mass of each vertex. With [`Graph::stiffness`], it is the problem that was solved.
    #[serde(skip)]
    pub masses: Vec<f64>,
    /// Ascending, with one exact 0 for each component that no wall touches.
    pub eigenvalues: Vec<f64>,
    /// One column for each eigenvalue, orthonormal under the masses, and 0 at held vertices.
    /// Without a wall, the first is constant.
    #[serde(skip)]
    pub eigenvectors: Block,
    /// `‖Lx − λMx‖` for each pair, in the mass norms.
    pub residuals: Vec<f64>,
    /// The bound on each residual, relative to its eigenvalue.
    pub tolerance: f64,
    /// λ₂. With a wall it is still the second eigenvalue, or NaN if there is only one.
    pub algebraic_connectivity: f64,
    /// λₙ, if it was asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub largest_eigenvalue: Option<f64>,
    /// How the pairs were found.
    pub plan: SolverPlan,
    /// What the reader of these figures should know.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// The `k` smallest eigenpairs of the graph's Laplacian. The solver is chosen from the graph.
///
/// ```
/// let path = cheeger::Graph::from_edges(3, [(0, 1), (1, 2)])?;
/// let spectrum = cheeger::spectrum(&path, &Default::default())?;
/// assert!((spectrum.algebraic_connectivity - 1.0).abs() < 1e-12);
/// # Ok::<(), cheeger::Error>(())
/// ```
pub fn spectrum(graph: &Graph, options: &SpectrumOptions) -> Result<Spectrum> {
    let (n, k) = (graph.total_vertices(), options.k);
    let tolerance = options.tolerance.unwrap_or(if n < SMALL { 1e-8 } else { DEFAULT_TOLERANCE });
    ensure_tolerance(tolerance)?;
    if !graph.has_wall() {
        ensure_two_vertices(graph)?;
    }
    ensure!(k >= 1, Option, "k is 0; ask for at least one eigenpair");
    let free = n - graph.held_count();
    let kind = if free < n { "free vertices" } else { "vertices" };
    ensure!(k <= free, Input, "a graph of {free} {kind} has {free} eigenpairs, not {k}; lower k");
    ensure_room(graph, k)?;
    parallel::enter(|| {
        let laplacian = Laplacian::choose(options.laplacian, graph, Laplacian::Combinatorial);
        let masses = laplacian.masses(graph)?;
        let count = k.max(2).min(free);
        let request =
            Request { tolerance, ..Request::exact(count, options.seed, &options.monitor) };
        let (pairs, largest) = within_walls(graph, &masses, &request, options.largest)?;
        Ok(Spectrum {
            laplacian,
            boundary: graph.boundary(),
            held: graph.held_count(),
            residuals: (0..k).map(|j| pairs.residuals[j] * pairs.values[j]).collect(),
            tolerance,
            algebraic_connectivity: pairs.values.get(1).copied().unwrap_or(f64::NAN),
            largest_eigenvalue: largest,
            notes: rounding_note(graph, &masses, &pairs, tolerance).into_iter().collect(),
            eigenvalues: pairs.values[..k].to_vec(),
            eigenvectors: if k == 1 {
                Block { values: pairs.vectors.column(0), width: 1 }
            } else {
                pairs.vectors
            },
            masses,
            plan: pairs.plan,
        })
    })
}

/// The least pairs of a graph with its ground and its held vertices, and λₙ if that is `wanted`.
pub(crate) fn within_walls(
    graph: &Graph,
    masses: &[f64],
    request: &Request<'_>,
    wanted: bool,
) -> Result<(Pairs, Option<f64>)> {
    let Some((inner, free)) = graph.interior()? else {
        let problem = Problem::of(graph, masses);
        let pairs = eigen::eigenpairs_of(&problem, request)?;
        let largest = wanted.then(|| eigen::largest_eigenvalue(&problem, request)).transpose()?;
        return Ok((pairs, largest));
    };
    let own: Vec<f64> = free.iter().map(|&v| masses[v as usize]).collect();
    let request = Request { count: request.count.min(free.len()), ..*request };
    let (pairs, largest) = within_walls(&inner, &own, &request, wanted)?;
    let vectors = pairs.vectors.spread(&free, masses.len());
    Ok((Pairs { vectors, ties: Vec::new(), ..pairs }, largest))
}

pub(crate) fn ensure_tolerance(tolerance: f64) -> Result<()> {
    ensure!(
        tolerance > 0.0 && tolerance < 1.0,
        Option,
        "the tolerance is {tolerance}; give a number between 0 and 1"
    );
    Ok(())
}

pub(crate) fn ensure_two_vertices(graph: &Graph) -> Result<()> {
    let count = ["no vertices", "one vertex"].get(graph.total_vertices());
    ensure!(
        count.is_none(),
        Input,
        "the graph has {}, so it has no second eigenvalue and no cut; give at least two vertices",
        count.unwrap_or(&"")
    );
    Ok(())
}

/// Refuses a job whose `k` values for each vertex would not fit.
pub(crate) fn ensure_room(graph: &Graph, k: usize) -> Result<()> {
    let (team, n) = (graph.team(), graph.total_vertices() / graph.team().ranks());
    // The vectors exist twice while they are put in order. Each method asks for its own needs.
    let job = || format!("{k} vectors on {n} vertices");
    team.agree(
        crate::memory::ensure_free(20.0 * n as f64 * k as f64, job, "lower k").as_ref().err(),
    )?;
    ensure!(
        k <= MAX_PAIRS && n.saturating_mul(k) <= MAX_VALUES,
        Input,
        "{k} vectors on {n} vertices would take {:.1} GB, and are past the limits of {MAX_PAIRS} vectors \
         and {MAX_VALUES} values; lower k",
        8e-9 * n as f64 * k as f64
    );
    Ok(())
}

/// Why some residuals are above the tolerance, if any is.
pub(crate) fn rounding_note(
    graph: &Graph,
    masses: &[f64],
    pairs: &Pairs,
    tolerance: f64,
) -> Option<String> {
    let worst = pairs.residuals.iter().copied().fold(0.0, f64::max);
    (worst > tolerance).then(|| {
        let least = pairs.values.iter().find(|&&value| value > 0.0).unwrap_or(&0.0);
        let cause = match *least < FAINT * crate::laplacian::max_degree(graph, masses) {
            true => "some links are below the rounding of the edges around them, which",
            false => "rounding",
        };
        format!(
            "{cause} keeps a relative residual at {worst:.1e}, above the tolerance of {tolerance:.1e}; \
             the eigenvalues are still right to six digits"
        )
    })
}
