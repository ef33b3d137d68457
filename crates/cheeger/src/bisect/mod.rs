//! Spectral bisection, with Cheeger's bounds on the answer.

mod around;
mod exact;
mod improve;
mod rounding;
mod split;
mod sweep;

use serde::Serialize;

use crate::eigen::{self, DEFAULT_TOLERANCE, Ordered, Problem, Request};
use crate::multilevel::Watch;
use crate::spectrum::{ensure_tolerance, ensure_two_vertices, rounding_note};
use crate::{Error, Graph, Laplacian, Monitor, Result, Trace, measure, parallel};
pub use around::{Community, around};
pub use rounding::Rounding;
pub use sweep::sweep_profile;
pub(crate) use sweep::{prefix_cuts, sorted};

/// Settings for [`bisect`].
#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct BisectOptions {
    /// How the Fiedler vector becomes a cut.
    #[cfg_attr(feature = "clap", arg(long, value_enum, ignore_case = true, default_value_t))]
    pub rounding: Rounding,
    /// Keep the rounded cut as it is. Otherwise local search lowers its ratio, at the same
    /// sizes for `median` and not at all for `zero`.
    #[cfg_attr(feature = "clap", arg(long))]
    pub no_refine: bool,
    /// Verify the lower bounds by a sparse factorisation, rounding errors included.
    #[cfg_attr(feature = "clap", arg(long))]
    pub prove: bool,
    /// The vertex masses: combinatorial (the default), normalized, a power of the degree from 0 to
    /// 1, or area: the Laplacian of a surface (its default), a mesh or a point cloud itself.
    #[cfg_attr(feature = "clap", arg(long, value_name = "KIND"))]
    pub laplacian: Option<Laplacian>,
    /// The largest residual of the Fiedler vector, relative to λ₂.
    /// The bounds need 0.02 or less, so more counts as that.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().tolerance))]
    pub tolerance: f64,
    /// The seed of the starting vectors and the search.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().seed))]
    pub seed: u64,
    /// Progress and cancellation.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub monitor: Monitor,
}

impl Default for BisectOptions {
    fn default() -> Self {
        Self {
            rounding: Rounding::default(),
            no_refine: false,
            prove: false,
            laplacian: None,
            tolerance: DEFAULT_TOLERANCE,
            seed: 0,
            monitor: Monitor::default(),
        }
    }
}

/// A cut in two, with the evidence for it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Bisection {
    /// The masses that were used.
    pub laplacian: Laplacian,
    /// The side of each vertex: 0 or 1.
    #[serde(skip)]
    pub labels: Vec<u32>,
    /// The weight of the edges between the sides.
    pub cut: f64,
    /// The number of vertices on each side.
    pub sizes: [usize; 2],
    /// The mass of each side.
    pub masses: [f64; 2],
    /// The cut over the mass of the lighter side.
    pub ratio: f64,
    /// The ratio before refinement.
    pub unrefined_ratio: f64,
    /// λ₂.
    pub algebraic_connectivity: f64,
    /// How good any cut can be.
    pub bounds: Bounds,
    /// The plan of the refinement, with its levels and times.
    pub plan: Trace,
    /// The eigenvector of λ₂ that was rounded.
    #[serde(skip)]
    pub fiedler_vector: Vec<f64>,
    /// What the reader of these figures should know.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// What λ₂ says of every cut of the graph.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Bounds {
    /// No cut has a ratio below this: `λ₂ / 2`.
    pub lower: f64,
    /// The sweep's ratio, and so the best one, is at most this: `√(2 δ λ₂)`, where `δ` is the
    /// greatest degree over mass.
    pub upper: f64,
    /// No cut between sides of these masses weighs less than this.
    pub cut_lower: f64,
    /// Whether the lower bounds are verified. If not they are estimates, which hold unless the
    /// solver missed an eigenvalue.
    pub proven: bool,
}

/// Finds the bottleneck: the cut with the least weight for the mass that it cuts off.
///
/// ```
/// let triangles = [(0, 1), (1, 2), (0, 2), (2, 3), (3, 4), (4, 5), (3, 5)];
/// let found = cheeger::bisect(&cheeger::Graph::from_edges(6, triangles)?, &Default::default())?;
/// assert_eq!((found.cut, found.sizes), (1.0, [3, 3]));
/// assert!(found.bounds.lower <= found.ratio && found.ratio <= found.bounds.upper);
/// # Ok::<(), cheeger::Error>(())
/// ```
pub fn bisect(graph: &Graph, options: &BisectOptions) -> Result<Bisection> {
    ensure_tolerance(options.tolerance)?;
    ensure_two_vertices(graph)?;
    parallel::enter(|| {
        let laplacian = Laplacian::choose(options.laplacian, graph, Laplacian::Combinatorial);
        let masses = laplacian.masses(graph)?;
        let request = Request {
            tolerance: options.tolerance.min(crate::floor::TOLERANCE),
            ..Request::exact(2, options.seed, &options.monitor)
        };
        let pairs = eigen::eigenpairs(graph.signed(), &masses, &request)?;
        let (value, fiedler_vector) = (pairs.values[1], pairs.vectors.column(1));
        let mut notes: Vec<String> =
            rounding_note(graph, &masses, &pairs, options.tolerance).into_iter().collect();
        notes.extend(
            graph
                .has_wall()
                .then(|| "a bisection cuts the edges alone, and ignores ties to zero".into()),
        );

        let rounded = match value {
            0.0 => split::separate_components(graph, &masses, options)?,
            _ => options.rounding.round(graph, &masses, &fiedler_vector, pairs.residuals[1]),
        };
        let mut best = Cut::new(graph, &masses, rounded);
        let unrefined_ratio = best.ratio();
        let mut plan = Trace::default();
        if !options.no_refine && best.weight > 0.0 {
            (best, plan) = match options.rounding {
                Rounding::Sweep => {
                    let (watch, x) = (Watch::new(&options.monitor, None), &fiedler_vector);
                    let best =
                        improve::free_sizes(graph, &masses, best, x, &pairs.ties, options, &watch)?;
                    (best, watch.trace(&improve::PLAN))
                }
                Rounding::Median => improve::equal_sizes(graph, &masses, best, options)?,
                Rounding::Zero => (best, plan),
            };
        }

        // Some eigenvalue lies within the residual of the computed one, which errs upward.
        let mut least =
            value * (1.0 - pairs.residuals[1].clamp(1e-12, options.tolerance.max(1e-6)));
        let mut proven = value == 0.0;
        if options.prove && !proven {
            match prove(graph, &masses, value, &options.monitor)? {
                Ok(bound) => (least, proven) = (bound, true),
                Err(reason) => notes.push(format!("the lower bounds stay estimates, as {reason}")),
            }
        }
        let [a, b] = best.masses;
        let sizes = graph.team().counts(measure::sizes(&best.labels, 2));
        Ok(Bisection {
            laplacian,
            cut: best.weight,
            sizes: [sizes[0], sizes[1]],
            masses: best.masses,
            ratio: best.ratio(),
            unrefined_ratio,
            algebraic_connectivity: value,
            bounds: Bounds {
                // Subnormal eigenvalues have too few digits for the margin.
                lower: (least / 2.0).min(best.ratio()),
                upper: upper_bound(graph, &masses, value, |v| fiedler_vector[v]),
                cut_lower: (least * a * (b / (a + b))).min(best.weight),
                proven,
            },
            plan,
            labels: best.labels,
            fiedler_vector,
            notes,
        })
    })
}

/// A verified lower bound on λ₂, or the reason that there is none.
fn prove(
    graph: &Graph,
    masses: &[f64],
    estimate: f64,
    monitor: &Monitor,
) -> Result<Result<f64, &'static str>> {
    monitor.report("proof", 0.0)?;
    let problem = Problem::free(graph.signed(), masses);
    let factorable = match Ordered::new(&problem, monitor)?
        .map(|found| found.analysed(0.0, monitor))
    {
        None => return Ok(Err("the factorisation that would prove them needs more than 4 GiB")),
        Some(Err(Error::Memory { .. })) => {
            return Ok(Err("the factorisation that would prove them does not fit in memory"));
        }
        Some(factorable) => factorable?,
    };
    Ok(eigen::lower_bound(&factorable, 1, estimate, monitor)?
        .ok_or("λ₂ is below the rounding error of a proof"))
}

/// Cheeger's bound on the sweep of the unit eigenvector `x` of λ₂ = `value`.
pub(crate) fn upper_bound(
    graph: &Graph,
    masses: &[f64],
    value: f64,
    x: impl Fn(usize) -> f64 + Sync,
) -> f64 {
    // Cuts do not count the negative weights of a stiffness matrix, so neither may the energy.
    let share = |v: usize| graph.edges_of(v).map(|(u, w)| w * (x(u) - x(v)).powi(2)).sum();
    let energy = if graph.negative_weights() > 0 { graph.total(share) / 2.0 } else { value };
    (2.0 * crate::laplacian::max_degree(graph, masses)).sqrt() * energy.sqrt()
}

/// Labels with their measures, summed afresh so that no search's running totals are trusted.
struct Cut {
    labels: Vec<u32>,
    weight: f64,
    masses: [f64; 2],
}

impl Cut {
    fn new(graph: &Graph, masses: &[f64], labels: Vec<u32>) -> Self {
        let side = |side: u32| {
            graph.team().total(labels.len(), |v| masses[v] * f64::from(labels[v] == side))
        };
        Self { weight: measure::cut(graph, &labels), masses: [side(0), side(1)], labels }
    }

    fn ratio(&self) -> f64 {
        self.weight / self.masses[0].min(self.masses[1])
    }

    fn flipped(mut self) -> Self {
        self.labels.iter_mut().for_each(|label| *label ^= 1);
        self.masses.reverse();
        self
    }

    fn oriented_like(self, graph: &Graph, other: &Self) -> Self {
        let agreeing = self.labels.iter().zip(&other.labels).filter(|(a, b)| a == b).count();
        if 2 * graph.team().count(agreeing) < graph.total_vertices() {
            self.flipped()
        } else {
            self
        }
    }

    fn or_better(self, other: Self) -> Self {
        if other.ratio() < self.ratio() { other } else { self }
    }
}
