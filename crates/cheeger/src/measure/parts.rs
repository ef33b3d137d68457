//! Cuts, sizes and neighbourhoods of the parts. Labels are below `k`.

use crate::comm::Team;
use crate::error::ensure;
use crate::graph::{Components, Incidence, Ties, boundary};
use crate::parallel;
use crate::parallel::Share;
use crate::{Graph, Hypergraph, NONE, NetCut, Result};

/// Refuses a list that does not have one entry for each vertex.
pub fn ensure_one_each(graph: &Graph, length: usize, what: &str) -> Result<()> {
    let n = graph.vertex_count();
    ensure!(
        length == n,
        Input,
        "there are {length} {what} for {n} vertices; give one for each vertex"
    );
    Ok(())
}

/// The sum over the parts of the weight that leaves each, over its mass.
pub fn normalized_cut(graph: &Graph, masses: &[f64], labels: &[u32], k: usize) -> f64 {
    let parts =
        boundaries(graph, labels, k).into_iter().zip(graph.team().sums(totals(labels, k, masses)));
    parts.map(|(cut, mass)| if mass > 0.0 { cut / mass } else { 0.0 }).sum()
}

/// The total weight of the edges between parts.
pub fn cut(graph: &Graph, labels: &[u32]) -> f64 {
    let labels = graph.with_ghosts(labels, 1);
    graph.total(|v| leaving(graph, &labels, v)) / 2.0
}

/// The weight of the edges from one vertex to other parts.
#[inline]
pub fn leaving(graph: &Graph, labels: &[u32], vertex: usize) -> f64 {
    let (own, mut total) = (labels[vertex], 0.0);
    graph.for_each_edge(vertex, |u, weight| total += weight * f64::from(labels[u] != own));
    total
}

/// The weight of the edges that leave each part.
pub fn boundaries(graph: &Graph, labels: &[u32], k: usize) -> Vec<f64> {
    let labels = graph.with_ghosts(labels, 1);
    leaving_each(graph, &labels, &boundary(graph, &labels), k)
}

/// [`boundaries`], given the labels of the ghosts too, and the `border` of the parts.
pub fn leaving_each(graph: &Graph, labels: &[u32], border: &[u32], k: usize) -> Vec<f64> {
    let leaks = parallel::tabulate_by(border.len(), graph.chunk(), |at| {
        leaving(graph, labels, border[at] as usize)
    });
    let mut cuts = vec![0.0; k];
    border.iter().zip(leaks).for_each(|(&v, leak)| cuts[labels[v as usize] as usize] += leak);
    graph.team().sums(cuts)
}

/// The sum of `values` over each part.
pub fn totals(labels: &[u32], k: usize, values: &[f64]) -> Vec<f64> {
    let mut totals = vec![0.0; k];
    labels.iter().zip(values).for_each(|(&label, value)| totals[label as usize] += value);
    totals
}

/// The number of vertices in each part.
pub fn sizes(labels: &[u32], k: usize) -> Vec<usize> {
    let mut sizes = vec![0; k];
    labels.iter().for_each(|&label| sizes[label as usize] += 1);
    sizes
}

/// What a parallel code pays for a partition.
#[derive(Clone, Debug)]
pub struct Parts {
    pub cut: f64,
    pub sizes: Vec<usize>,
    /// Over all vertices, the number of other parts that each has a neighbour in.
    pub communication_volume: usize,
    /// For each part, the number of parts that it touches.
    pub neighboring_parts: Vec<usize>,
    /// The number of parts that are in more than one piece.
    pub disconnected_parts: usize,
}

impl Parts {
    pub fn new(graph: &Graph, labels: &[u32], k: usize) -> Self {
        let labels = &graph.with_ghosts(labels, 1)[..];
        let (parts, disconnected_parts) = (graph.team())
            .both(|| Self::of_boundary(graph, labels, k), || disconnected(graph, labels, k));
        Self { disconnected_parts, ..parts }
    }

    /// The same for a hypergraph, in which parts touch if they share a net.
    pub fn of_nets(hypergraph: &Hypergraph, cut: &NetCut, labels: &[u32], k: usize) -> Self {
        let mut spans = Incidence::default();
        hypergraph.pins.for_each_span(labels, k, |_, parts| {
            if parts.len() > 1 {
                spans.push(parts);
            }
        });
        let (nets, mut seen_by) = (spans.transposed(k), vec![usize::MAX; k]);
        let neighbors = |part: usize| {
            // One net of every cell would otherwise take time k².
            if nets.row(part).iter().any(|&net| spans.row(net as usize).len() == k) {
                return k - 1;
            }
            let others = nets.row(part).iter().flat_map(|&net| spans.row(net as usize));
            let is_new = |&&other: &&u32| {
                other as usize != part
                    && std::mem::replace(&mut seen_by[other as usize], part) != part
            };
            others.filter(is_new).take(k - 1).count()
        };
        let pieces = hypergraph.pins.components(labels.len(), k, |cell| labels[cell as usize]);
        Self {
            cut: cut.cut,
            sizes: sizes(labels, k),
            communication_volume: cut.connectivity.round() as usize,
            neighboring_parts: (0..k).map(neighbors).collect(),
            disconnected_parts: in_pieces(Team::default(), &pieces, labels, k),
        }
    }

    fn of_boundary(graph: &Graph, labels: &[u32], k: usize) -> Self {
        let boundary = boundary(graph, labels);
        let pieces = boundary.chunks(graph.chunk().max(k)).par_map(|vertices| {
            let (mut ties, mut weight, mut touching) = (Ties::new(k), 0.0, Vec::new());
            // Remembering each part's last partner removes most repeats before the sort.
            let (mut volume, mut partner) = (0usize, vec![NONE; k]);
            for &vertex in vertices {
                let own = labels[vertex as usize];
                ties.gather(graph, labels, vertex as usize);
                for (part, tie) in ties.iter().filter(|&(part, _)| part != own) {
                    weight += tie;
                    volume += 1;
                    if std::mem::replace(&mut partner[part as usize], own) != own {
                        touching.push((own, part));
                    }
                }
            }
            (weight, volume, touching)
        });
        let pairs = || pieces.iter().flat_map(|piece| &piece.2);
        let team = graph.team();
        let owners = team.gather(&pairs().map(|pair| pair.0).collect::<Vec<_>>());
        let others = team.gather(&pairs().map(|pair| pair.1).collect::<Vec<_>>());
        let mut seen_by = vec![usize::MAX; k];
        let groups = crate::graph::Groups::new(&owners, k);
        let neighboring_parts = groups.iter().enumerate().map(|(part, pairs)| {
            let is_new = |at: &&u32| {
                std::mem::replace(&mut seen_by[others[**at as usize] as usize], part) != part
            };
            pairs.iter().filter(is_new).count()
        });
        Self {
            cut: team.sum(pieces.iter().fold(0.0, |cut, piece| cut + piece.0)) / 2.0,
            sizes: team.counts(sizes(&labels[..graph.vertex_count()], k)),
            communication_volume: team.count(pieces.iter().map(|piece| piece.1).sum()),
            neighboring_parts: neighboring_parts.collect(),
            disconnected_parts: 0,
        }
    }
}

fn disconnected(graph: &Graph, labels: &[u32], k: usize) -> usize {
    let pieces = graph.components_where(|u, v| labels[u] == labels[v]);
    in_pieces(graph.team(), &pieces, labels, k)
}

/// The number of parts that hold several of the `pieces`.
fn in_pieces(team: Team<'_>, pieces: &Components, labels: &[u32], k: usize) -> usize {
    let mut seen = vec![false; pieces.count()];
    let firsts = pieces
        .labels
        .iter()
        .zip(labels)
        .filter(|(piece, _)| !std::mem::replace(&mut seen[**piece as usize], true));
    let mut pairs = team.gather(&firsts.map(|(&piece, &label)| [piece, label]).collect::<Vec<_>>());
    pairs.sort_unstable();
    pairs.dedup();
    let counts = sizes(&pairs.iter().map(|pair| pair[1]).collect::<Vec<_>>(), k);
    counts.iter().filter(|&&count| count > 1).count()
}
