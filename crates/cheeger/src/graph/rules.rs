//! The rules by which listed edges and matrices, from files or memory, become a graph.

use super::merge::{Merge, merge};
use super::{Entries, Graph, MAX_EDGES, MAX_VERTICES, Relation};
use crate::parallel::Share;

/// How two different weights of one pair, one for each direction, become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Symmetrize {
    /// The larger weight.
    Max,
    /// The mean of the two.
    Mean,
    /// The sum of the two.
    Sum,
}

/// What a list of entries stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Listing {
    /// Edges, each listed one way or both ways. Repeats in one direction add up.
    Edges,
    /// Edges whose repeats add up whichever way they are listed.
    Summed,
    /// Neighbour lists, which must name every edge at both its ends.
    Adjacency,
    /// The entries of an adjacency or Laplacian matrix.
    Matrix,
    /// One triangle of a symmetric matrix.
    Triangle,
}

/// The user's choices on how entries become a graph.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rules {
    /// Gives every edge the weight 1. Entries of weight 0 are still no edges.
    pub unweighted: bool,
    /// Settles pairs whose two directions differ, which are otherwise refused.
    pub symmetrize: Option<Symmetrize>,
    /// Takes the sparsity pattern of a signed or unsymmetric matrix instead of refusing it.
    pub pattern_if_needed: bool,
    /// Keeps negative weights, and what the two ends of an entry are, for modularity. The second
    /// mode's vertices have their own numbers.
    pub links: Option<Relation>,
}

/// What was merged, dropped or reinterpreted on the way to a graph.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Self-loops dropped.
    pub loops: usize,
    /// Entries of weight 0 dropped.
    pub zeros: usize,
    /// Entries that repeat an earlier one in the same direction.
    pub repeats: usize,
    /// Pairs of an edge list that are listed both ways with equal weights.
    pub mirrored: usize,
    /// Pairs whose directions differed and were settled by [`Rules::symmetrize`].
    pub symmetrized: usize,
    /// Whether the weights of repeats were added.
    pub added: bool,
    /// Whether the matrix was a Laplacian.
    pub laplacian: bool,
    /// Whether that Laplacian had a nonnegative diagonal added, which is the graph's ground.
    pub grounded: bool,
    /// What kind of matrix it was, if only its pattern was taken.
    pub pattern_of: Option<&'static str>,
}

impl Tally {
    /// One sentence for each thing that happened.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.grounded {
            notes.push("the matrix is a Laplacian plus a nonnegative diagonal, which ties its vertices to zero".into());
        } else if self.laplacian {
            notes.push("the matrix is a Laplacian and was read as its graph".into());
        }
        if let Some(kind) = self.pattern_of {
            notes.push(format!("the matrix is {kind}, so its sparsity pattern was used"));
        }
        let merged = if self.added { "added up the weights of" } else { "merged" };
        for (count, verb, noun, rest) in [
            (self.loops, "dropped", "self-loop", ", except from modularity"),
            (self.zeros, "dropped", "edge", " of zero weight"),
            (self.repeats, merged, "repeated edge", ""),
            (self.mirrored, "merged", "pair", " listed in both directions"),
            (self.symmetrized, "symmetrized", "pair", " whose two directions differ"),
        ] {
            if count > 0 {
                let plural = if count == 1 { "" } else { "s" };
                notes.push(format!("{verb} {count} {noun}{plural}{rest}"));
            }
        }
        notes
    }
}

/// Why entries make no graph. It keeps the pair apart, so that a reader can name its line and ids.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Refusal {
    /// An end is not a vertex.
    Outside {
        /// The entry.
        pair: [u32; 2],
    },
    /// A weight is negative or not finite.
    Weight {
        /// The entry.
        pair: [u32; 2],
        /// Its weight.
        weight: f64,
    },
    /// A matrix that is no Laplacian has a negative entry.
    Signed {
        /// The entry.
        pair: [u32; 2],
        /// Its value.
        weight: f64,
    },
    /// The two directions of a pair differ.
    Unequal {
        /// The pair.
        pair: [u32; 2],
        /// The weight there and the weight back; 0 where the direction is missing.
        weights: [f64; 2],
    },
    /// The weights add up to more than a double holds.
    Overflow,
    /// The row offsets do not fit the other arrays.
    Offsets,
    /// There are too many vertices or edges.
    TooLarge,
}

impl Refusal {
    /// The cause and the remedy, with `name` giving the id of a vertex.
    pub fn describe(&self, name: impl Fn(u32) -> String) -> String {
        let edge = |[u, v]: [u32; 2]| format!("from {} to {}", name(u), name(v));
        match *self {
            Self::Outside { pair: [u, v] } => format!(
                "the edge from {u} to {v} ends outside the graph; number the vertices from 0"
            ),
            Self::Weight { pair, weight } if !weight.is_finite() => format!(
                "the weight {weight} {} is not a finite number; give the edge a positive \
                 similarity, remove it, or pass `unweighted`",
                edge(pair)
            ),
            Self::Weight { pair, weight } => format!(
                "the weight {weight} {} is negative; give the edge a positive similarity or \
                 remove it. Only cluster with `method=leiden` takes signed weights",
                edge(pair)
            ),
            Self::Signed { pair, weight } => format!(
                "the entry {weight} {} is negative, and the matrix is not a Laplacian plus a \
                 nonnegative diagonal; for \
                 correlations use cluster with `method=leiden`, which takes signed weights. For the \
                 pattern of a sparse matrix, pass `unweighted`",
                edge(pair)
            ),
            Self::Unequal { pair: [u, v], weights: [there, back] } => {
                let cause = match (there == 0.0, back == 0.0) {
                    (true, _) => format!("there is an entry {} but none back", edge([v, u])),
                    (_, true) => format!("there is an entry {} but none back", edge([u, v])),
                    _ => format!("the weight {} is {there}, but {back} back", edge([u, v])),
                };
                format!(
                    "{cause}, so the input is not symmetric; pass `symmetrize=max`, mean or \
                     sum, or `unweighted`"
                )
            }
            Self::Overflow => {
                "the weights add up to more than 1e308; divide them all by one factor".into()
            }
            Self::Offsets => "the row offsets must rise from 0 to the number of entries, with \
                              one index and one weight for each entry"
                .into(),
            Self::TooLarge => format!(
                "a graph may have at most {MAX_VERTICES} vertices and {MAX_EDGES} edges; \
                 give a smaller one"
            ),
        }
    }
}

impl From<Refusal> for crate::Error {
    fn from(refusal: Refusal) -> Self {
        Self::Input(refusal.describe(|vertex| vertex.to_string()))
    }
}

/// What one pass over the entries shows.
#[derive(Default)]
struct Survey {
    loops: usize,
    zeros: usize,
    negative: Option<([u32; 2], f64)>,
}

impl Rules {
    /// The graph on `n` vertices of these runs of entries, with sorted rows. `weighted` tells
    /// whether the source has weights at all, since only then do repeats add up.
    pub fn read(
        &self,
        n: usize,
        runs: &[Entries],
        listing: Listing,
        weighted: bool,
    ) -> Result<(Graph, Tally), Refusal> {
        if n > MAX_VERTICES {
            return Err(Refusal::TooLarge);
        }
        let survey = self.survey(n, runs)?;
        let is_weighted = weighted && !self.unweighted;
        let is_laplacian = || {
            matches!(listing, Listing::Matrix | Listing::Triangle)
                && as_laplacian(n, runs, listing == Listing::Triangle).is_some()
        };
        if let Some(relation) = self.links
            && (relation != Relation::Undirected
                || (survey.negative.is_some() && is_weighted && !is_laplacian()))
        {
            return Self { links: None, ..*self }.read_links(
                n,
                runs,
                (listing, relation),
                is_weighted,
            );
        }
        let matrix = matches!(listing, Listing::Matrix | Listing::Triangle);
        let lenient = matrix && self.pattern_if_needed;
        let (mut sign, mut pattern_of) = (is_weighted.then_some(1.0), None);
        let (mut laplacian, mut ground) = (false, None);
        if let Some((pair, weight)) = survey.negative.filter(|_| sign.is_some()) {
            if !matrix {
                return Err(Refusal::Weight { pair, weight });
            }
            // A pattern is all that is wanted of a stiffness matrix that is to be partitioned.
            let found = as_laplacian(n, runs, listing == Listing::Triangle)
                .filter(|(_, ground)| ground.is_none() || !lenient);
            (sign, ground) = found.map_or((None, None), |(sign, ground)| (Some(sign), ground));
            laplacian = sign.is_some();
            if !laplacian && !lenient {
                return Err(Refusal::Signed { pair, weight });
            }
            pattern_of = (!laplacian).then_some("signed");
        }
        let both_ways = match listing {
            Listing::Adjacency => !self.unweighted,
            Listing::Matrix => sign.is_some(),
            _ => false,
        };
        let symmetrize = match listing {
            Listing::Summed => Some(Symmetrize::Sum),
            _ => self.symmetrize,
        };
        let (graph, tally) = match merge(n, runs, Merge { sign, symmetrize, both_ways }) {
            Err(Refusal::Unequal { .. }) if lenient => {
                (sign, laplacian, pattern_of) = (None, false, Some("unsymmetric"));
                merge(n, runs, Merge { sign, symmetrize, both_ways: false })?
            }
            outcome => outcome?,
        };
        let tally = Tally {
            loops: if laplacian { 0 } else { survey.loops },
            zeros: survey.zeros,
            mirrored: if listing == Listing::Edges { tally.mirrored } else { 0 },
            added: sign.is_some(),
            laplacian,
            grounded: ground.is_some(),
            pattern_of,
            ..tally
        };
        if let Some(ground) = ground {
            return Ok((graph.with_any_ground(ground), tally));
        }
        // A diagonal is no loop in a Laplacian or a pattern.
        if tally.loops > 0 && pattern_of.is_none() {
            return Ok((graph.with_loops(runs, sign.is_some()), tally));
        }
        Ok((graph, tally))
    }

    fn survey(&self, n: usize, runs: &[Entries]) -> Result<Survey, Refusal> {
        let survey_run = |run: &Entries| {
            let mut survey = Survey::default();
            for (u, v, weight) in run.iter() {
                let pair = [u, v];
                if u.max(v) as usize >= n {
                    return Err(Refusal::Outside { pair });
                }
                if !weight.is_finite() && !self.unweighted {
                    return Err(Refusal::Weight { pair, weight });
                }
                if weight < 0.0 && survey.negative.is_none() {
                    survey.negative = Some((pair, weight));
                }
                survey.loops += usize::from(u == v);
                survey.zeros += usize::from(u != v && weight == 0.0);
            }
            Ok(survey)
        };
        let parts = runs.iter().par_map(survey_run);
        parts.into_iter().try_fold(Survey::default(), |all, part| {
            part.map(|part| Survey {
                loops: all.loops + part.loops,
                zeros: all.zeros + part.zeros,
                negative: all.negative.or(part.negative),
            })
        })
    }
}

/// If the entries are `D − W + diag(ground)` or its negative: the sign that turns them into weights,
/// and the ground unless it is mere rounding.
fn as_laplacian(n: usize, runs: &[Entries], triangle: bool) -> Option<(f64, Option<Vec<f64>>)> {
    // Files often keep six digits, and single precision seven.
    const ROUNDING: f64 = 1e-5;
    let (mut diagonal, mut rest, mut sign) = (vec![0.0; n], vec![0.0; n], None);
    for (u, v, weight) in runs.iter().flat_map(Entries::iter).filter(|entry| entry.2 != 0.0) {
        if u == v {
            diagonal[u as usize] += weight;
            continue;
        }
        if *sign.get_or_insert(weight.signum()) != weight.signum() {
            return None;
        }
        rest[u as usize] += weight;
        if triangle {
            rest[v as usize] += weight;
        }
    }
    let sign = sign?;
    let excess = |v: usize| -sign * (diagonal[v] + rest[v]);
    let shares = || (0..n).filter(|&v| excess(v) != 0.0).map(|v| excess(v) / diagonal[v].abs());
    let (least, most) = shares().fold((0.0, 0.0), |(low, high), x| (x.min(low), x.max(high)));
    // A row that falls short shows how many digits the file has kept.
    let noise = if least < -1e-12 { ROUNDING } else { 1e-12 };
    let tie = |v: usize| if excess(v) > noise * diagonal[v].abs() { excess(v) } else { 0.0 };
    (least >= -ROUNDING).then(|| (sign, (most > ROUNDING).then(|| (0..n).map(tie).collect())))
}
