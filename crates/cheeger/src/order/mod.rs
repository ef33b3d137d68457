//! Fill-reducing orderings by nested dissection, and the vertex separators behind them.

mod dissect;
mod greedy;
mod plan;
mod reduce;
mod separator;
mod symbolic;
mod tree;
mod tuning;

pub use separator::{refine_separator, separator};
use serde::Serialize;
pub(crate) use symbolic::ColumnTree;
pub use symbolic::Fill;
pub use tree::TreeNode;

use self::plan::Plan;
use self::reduce::Reduced;
use self::symbolic::Analysis;
use self::tree::Span;
use crate::error::ensure;
use crate::graph::inverse;
use crate::multilevel::Watch;
use crate::multilevel::balanced::Effort;
use crate::{Error, Graph, Monitor, NONE, Result, Trace, parallel};
use tuning::GREEDY;

/// Settings for [`order`].
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct OrderOptions {
    /// How hard to search.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub effort: Effort,
    /// The unknowns that each vertex stands for, by which separators are weighed. The factor's
    /// measures still count vertices.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub unknowns: Option<Vec<f64>>,
    /// The seed of all random choices.
    #[cfg_attr(feature = "clap", arg(long, default_value_t))]
    pub seed: u64,
    /// Receives progress, and cancels.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub monitor: Monitor,
}

/// The way in which an ordering was found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Method {
    /// Separators last, recursively, and small pieces by minimum fill.
    NestedDissection,
    /// Approximate minimum fill alone.
    MinimumFill,
    /// Approximate minimum degree alone.
    MinimumDegree,
}

/// An order of elimination, with its cost.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Ordering {
    /// The position of each vertex, from 0.
    #[serde(skip)]
    pub positions: Vec<u32>,
    /// The vertex at each position, which permutes the matrix's rows and columns.
    #[serde(skip)]
    pub permutation: Vec<u32>,
    /// The size of the factor.
    #[serde(flatten)]
    pub fill: Fill,
    /// The method that needed the fewest flops.
    pub method: Method,
    /// The separator tree in postorder, so the root is last. It is one leaf unless nested
    /// dissection won.
    #[serde(skip)]
    pub tree: Vec<TreeNode>,
    /// The plan that was followed.
    pub plan: Trace,
}

/// Orders the vertices so that a matrix with the graph's pattern has a small Cholesky factor.
/// It never needs more flops than approximate minimum degree. The graph's weights are ignored.
///
/// ```
/// use cheeger::Graph;
/// use cheeger::order::{OrderOptions, order};
///
/// // A tree factors with no fill: its diagonal and its edges.
/// let star = Graph::from_edges(9, (1..9).map(|v| (0, v)))?;
/// let ordering = order(&star, &OrderOptions::default())?;
/// assert_eq!(ordering.fill.factor_nonzeros, 9 + 8);
/// # Ok::<(), cheeger::Error>(())
/// ```
pub fn order(graph: &Graph, options: &OrderOptions) -> Result<Ordering> {
    let (n, unknowns) = (graph.vertex_count(), options.unknowns.as_deref());
    ensure!(graph.halo().is_none(), Input, "an ordering needs the whole graph on one machine");
    ensure!(
        unknowns.is_none_or(|all| all.len() == n && all.iter().all(|w| (0.0..1e100).contains(w))),
        Input,
        "the unknowns do not fit; give a count of 0 or more for each of the {n} vertices"
    );
    let (plan, watch) = (Plan::new(options.effort), Watch::new(&options.monitor, None));
    options.monitor.report("order", 0.0)?;
    let own = || dissected(graph, unknowns.unwrap_or_default(), &plan, &watch, options.seed);
    let rival = || minimum_degree(graph).map(|order| Analysis::new(graph, order));
    let (own, rival) = match graph.edge_count() < GREEDY.side_by_side_edges {
        true => parallel::join(own, rival),
        false => (Ok(own()?), rival()),
    };
    let mut best = own?;
    best.challenge(rival?, Method::MinimumDegree);
    let (permutation, tree) = tree::with_tree(&best.analysis, &best.spans);
    options.monitor.report("order", 1.0)?;
    Ok(Ordering {
        positions: inverse(&permutation),
        permutation,
        fill: best.analysis.fill,
        method: best.method,
        tree,
        plan: watch.trace(&plan).tuned(&[tuning::TUNING]),
    })
}

/// The columns for a factorisation of our own: by dissection where the flops that it saves pay for
/// finding it, and otherwise by minimum degree.
pub(crate) fn for_factoring(graph: &Graph, monitor: &Monitor) -> Result<ColumnTree> {
    const FLOPS_PER_ENTRY: f64 = 5000.0;
    /// Minimum degree cannot be interrupted, and takes about a second on this many edges.
    const GREEDY_EDGES: usize = 2_000_000;
    let columns = |order| Analysis::with_tree(graph, order).1;
    let greedy = (graph.edge_count() <= GREEDY_EDGES).then(|| minimum_degree(graph).map(columns));
    let cheap = FLOPS_PER_ENTRY * graph.csr().1.len().max(graph.vertex_count()) as f64;
    let greedy = match greedy.transpose()? {
        Some(greedy) if greedy.fill.factor_flops <= cheap => return Ok(greedy),
        greedy => greedy,
    };
    let watch = Watch::new(&monitor.silent(), None).inner();
    let own = dissected(graph, &[], &Plan::new(Effort::Fast), &watch, 0)?.analysis;
    let greedy = greedy.filter(|greedy| greedy.fill.factor_flops < own.fill.factor_flops);
    Ok(greedy.unwrap_or_else(|| columns(own.order)))
}

/// Rates an ordering from any tool, given as the position of each vertex, from 0.
pub fn fill(graph: &Graph, positions: &[u32]) -> Result<Fill> {
    let n = graph.vertex_count();
    ensure!(graph.halo().is_none(), Input, "an ordering needs the whole graph on one machine");
    ensure!(
        positions.len() == n,
        Input,
        "there are {} positions for {n} vertices; give one for each vertex",
        positions.len()
    );
    let mut order = vec![NONE; n];
    for (vertex, &position) in positions.iter().enumerate() {
        let fault = match order.get_mut(position as usize) {
            Some(slot) if *slot == NONE => {
                *slot = vertex as u32;
                continue;
            }
            Some(_) => format!("shares position {position} with another"),
            None if position == NONE => "has no position".to_owned(),
            None => format!("has position {position}"),
        };
        let problem = format!("{fault}; use each position from 0 to {} once", n - 1);
        return Err(Error::Vertex { vertex, problem });
    }
    Ok(Analysis::new(graph, order).fill)
}

struct Candidate {
    analysis: Analysis,
    method: Method,
    spans: Vec<Span>,
}

impl Candidate {
    /// Takes a greedy order in place of its own, if that is cheaper.
    fn challenge(&mut self, analysis: Analysis, method: Method) {
        if analysis.fill.factor_flops < self.analysis.fill.factor_flops {
            let spans = vec![Span { size: analysis.order.len(), descendants: 0 }];
            *self = Self { analysis, method, spans };
        }
    }
}

fn dissected(
    graph: &Graph,
    unknowns: &[f64],
    plan: &Plan,
    watch: &Watch,
    seed: u64,
) -> Result<Candidate> {
    let reduced = Reduced::new(graph, unknowns)?;
    let (mut order, mut spans) = dissect::dissect(&reduced.core, plan, watch, seed)?;
    let method = if spans.len() > 1 { Method::NestedDissection } else { Method::MinimumFill };
    let mut start = 0;
    for span in &mut spans {
        let vertices = &order[start..start + span.size];
        start += std::mem::replace(&mut span.size, reduced.count(vertices));
    }
    if !reduced.last.is_empty() {
        spans.push(Span { size: reduced.last.len(), descendants: spans.len() });
    }
    let analysis = Analysis::new(graph, reduced.expand(&order));
    let mut best = Candidate { analysis, method, spans };
    if (plan.leaf_size + 1..=GREEDY.core).contains(&order.len()) {
        greedy::minimum_fill(&reduced.core, &mut order);
        best.challenge(Analysis::new(graph, reduced.expand(&order)), Method::MinimumFill);
    }
    Ok(best)
}

fn minimum_degree(graph: &Graph) -> Result<Vec<u32>> {
    let (offsets, neighbors, _) = graph.csr();
    cheeger_linalg::minimum_degree(offsets, neighbors).ok_or_else(|| {
        Error::Input("the graph is too large to order in this memory; order it in parts".into())
    })
}
