//! What a network says beyond its graph: loops, directions, two modes and signs. Only modularity
//! sees them.

use serde::Serialize;

use super::{Entries, Graph, Listing, Refusal, Rules, Tally};

/// What the two ends of a link are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    /// Alike.
    #[default]
    Undirected,
    /// A source and a target.
    Directed,
    /// A vertex of the first mode, and one of the second.
    TwoMode,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Links {
    pub relation: Relation,
    /// Each vertex with a loop, and its weight. A vertex may be repeated.
    pub loops: Vec<(u32, f64)>,
    /// The edges of negative weight, by their magnitude.
    pub repulsion: Option<Graph>,
    /// Unless undirected, the positive and the negative arcs, which the graphs hold as edges.
    arcs: [Vec<Entries>; 2],
}

impl Graph {
    /// A network whose links may have a direction, two modes or negative weights, for
    /// [`Method::Leiden`](crate::Method::Leiden) and the modularity of a score. Other jobs see the
    /// positive links as edges, with the weights of the two directions added.
    ///
    /// ```
    /// use cheeger::graph::{Graph, Relation};
    /// let links = [(0, 1, 1.0), (2, 3, 1.0), (1, 2, -1.0)];
    /// let graph = Graph::from_links(4, links, Relation::Directed)?;
    /// assert_eq!((graph.edge_count(), graph.is_signed()), (2, true));
    /// # Ok::<(), cheeger::Error>(())
    /// ```
    pub fn from_links(
        vertices: usize,
        links: impl IntoIterator<Item = (u32, u32, f64)>,
        relation: Relation,
    ) -> crate::Result<Self> {
        let runs = [links.into_iter().collect()];
        Ok(Rules { links: Some(relation), ..Rules::default() }
            .read(vertices, &runs, Listing::Edges, true)?
            .0)
    }

    /// What the ends of its links are.
    pub fn relation(&self) -> Relation {
        self.links().map_or(Relation::Undirected, |links| links.relation)
    }

    /// Whether it has links of negative weight besides its edges.
    pub fn is_signed(&self) -> bool {
        self.links().is_some_and(|links| links.repulsion.is_some())
    }

    /// Each self-loop that it was built with, and its weight. Only modularity counts them.
    pub fn loops(&self) -> &[(u32, f64)] {
        self.links().map_or(&[], |links| &links.loops)
    }

    pub(crate) fn links(&self) -> Option<&Links> {
        self.links.as_deref()
    }

    /// Keeps the loops among the entries that the graph was read from. Without weights, each
    /// vertex has one at most.
    pub(super) fn with_loops(self, runs: &[Entries], weighted: bool) -> Self {
        let loops =
            runs.iter().flat_map(Entries::iter).filter(|&(u, v, weight)| u == v && weight != 0.0);
        let mut loops: Vec<_> =
            loops.map(|(v, _, weight)| (v, if weighted { weight } else { 1.0 })).collect();
        if !weighted {
            loops.sort_by_key(|own| own.0);
            loops.dedup();
        }
        self.with_links(Links { loops, ..Links::default() })
    }

    fn with_links(self, links: Links) -> Self {
        Self { links: (links != Links::default()).then(|| links.into()), ..self }
    }

    /// For each vertex, the positive weight that leaves it and that enters it, and then the
    /// negative. An undirected edge is half an arc each way, and a loop a whole one.
    pub(crate) fn strengths(&self) -> Vec<[f64; 4]> {
        let links = self.links();
        let half = |graph: Option<&Graph>, v| {
            graph
                .filter(|_| self.relation() == Relation::Undirected)
                .map_or(0.0, |graph| graph.degree(v) / 2.0)
        };
        let mut strengths = self.tabulate(|v| {
            let (positive, negative) =
                (half(Some(self), v), half(links.and_then(|links| links.repulsion.as_ref()), v));
            [positive, positive, negative, negative]
        });
        for (u, v, weight) in links.into_iter().flat_map(Links::arcs_and_loops) {
            let sign = 2 * usize::from(weight < 0.0);
            strengths[u as usize][sign] += weight.abs();
            strengths[v as usize][sign + 1] += weight.abs();
        }
        strengths
    }
}

impl Links {
    fn arcs_and_loops(&self) -> impl Iterator<Item = (u32, u32, f64)> {
        let signed = |sign: f64, at: usize| {
            self.arcs[at].iter().flat_map(Entries::iter).map(move |(u, v, w)| (u, v, sign * w))
        };
        signed(1.0, 0)
            .chain(signed(-1.0, 1))
            .chain(self.loops.iter().map(|&(v, weight)| (v, v, weight)))
    }

    /// Those among `vertices`, whose indices in that list are `places`.
    pub(super) fn among(&self, vertices: &[u32], places: &[u32]) -> Self {
        let place = |v: u32| Some(places[v as usize]).filter(|&place| place != crate::NONE);
        let kept = |runs: &Vec<Entries>| {
            let among = |run: &Entries| {
                run.iter().filter_map(|(u, v, w)| Some((place(u)?, place(v)?, w))).collect()
            };
            runs.iter().map(among).collect()
        };
        Self {
            relation: self.relation,
            loops: self.loops.iter().filter_map(|&(v, weight)| Some((place(v)?, weight))).collect(),
            repulsion: self.repulsion.as_ref().map(|graph| graph.induced(vertices, |v| places[v])),
            arcs: self.arcs.each_ref().map(kept),
        }
    }
}

impl Rules {
    /// [`read`](Self::read) for links that are negative, or are arcs from their first end to their second.
    pub(super) fn read_links(
        &self,
        vertices: usize,
        runs: &[Entries],
        (listing, relation): (Listing, Relation),
        is_weighted: bool,
    ) -> Result<(Graph, Tally), Refusal> {
        let is_negative = |weight: f64| weight < 0.0 && is_weighted;
        // A file that calls itself undirected lists each edge once, for both of its arcs.
        let is_mirrored = relation == Relation::Directed
            && matches!(listing, Listing::Triangle | Listing::Summed);
        let both = |(u, v, w): (u32, u32, f64)| {
            [(u, v, w), (v, u, w)].into_iter().take(1 + usize::from(is_mirrored && u != v))
        };
        let mut parts = [false, true].map(|negative| {
            let entries = runs
                .iter()
                .flat_map(Entries::iter)
                .flat_map(both)
                .filter(|entry| is_negative(entry.2) == negative);
            let weight = |w: f64| {
                if negative {
                    -w
                } else if is_weighted || w == 0.0 {
                    w
                } else {
                    1.0
                }
            };
            entries.map(|(u, v, w)| (u, v, weight(w))).collect::<Entries>()
        });
        let (mut rules, mut listing, mut repeats) = (*self, listing, 0);
        if relation != Relation::Undirected {
            if !is_weighted {
                let mut pairs: Vec<[u32; 2]> = parts[0]
                    .iter()
                    .filter(|entry| entry.2 != 0.0)
                    .map(|(u, v, _)| [u, v])
                    .collect();
                crate::parallel::sort(&mut pairs);
                repeats = pairs.len();
                pairs.dedup();
                (repeats, parts[0]) = (repeats - pairs.len(), Entries::unweighted(pairs));
            }
            (rules, listing) = (Self::default(), Listing::Summed);
        }
        let read = |part: &Entries| rules.read(vertices, std::slice::from_ref(part), listing, true);
        let ((graph, mut tally), (repulsion, other)) = (read(&parts[0])?, read(&parts[1])?);
        tally.symmetrized *= usize::from(relation == Relation::Undirected);
        tally.loops += other.loops;
        if relation != Relation::Undirected {
            // Arcs both ways are no repeats.
            tally.repeats = repeats;
        }
        let loops = |graph: &Graph, sign: f64| {
            graph
                .links()
                .into_iter()
                .flat_map(|links| &links.loops)
                .map(|&(v, weight)| (v, sign * weight))
                .collect::<Vec<_>>()
        };
        let arcs = |part: &mut Entries| match relation {
            Relation::Undirected => Vec::new(),
            _ => vec![part.iter().filter(|(u, v, _)| u != v).collect()],
        };
        let links = Links {
            relation,
            loops: [loops(&graph, 1.0), loops(&repulsion, -1.0)].concat(),
            repulsion: (repulsion.edge_count() > 0).then_some(repulsion),
            arcs: parts.each_mut().map(arcs),
        };
        Ok((graph.with_links(links), tally))
    }
}
