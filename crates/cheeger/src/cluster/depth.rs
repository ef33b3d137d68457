//! How surely each vertex belongs to its cluster, and which vertex is typical of each.

use super::density::Density;
use super::task::{Outcome, Reduction};
use super::tuning::CONFIDENCE;
use super::tuning::OUTLIERS;
use crate::graph::Groups;
use crate::multilevel::coarsen::overlay;
use crate::parallel::{self, Share};
use crate::{Graph, NONE};

pub struct Depth {
    pub confidence: Vec<f64>,
    /// By global number.
    pub representatives: Vec<usize>,
    is_outlier: Vec<bool>,
}

fn quantile<T: Copy + Into<f64>>(values: &mut [T], share: f64) -> T {
    let at = (share * (values.len() - 1) as f64).round() as usize;
    *values.select_nth_unstable_by(at, |a, b| (*a).into().total_cmp(&(*b).into())).1
}

impl Depth {
    /// The same among `count` vertices, of which these are at `places`. The others have no depth.
    pub fn spread(self, places: &[u32], count: usize) -> Self {
        let (mut confidence, mut is_outlier) = (vec![0.0; count], vec![false; count]);
        places.iter().zip(self.confidence).for_each(|(&v, own)| confidence[v as usize] = own);
        places.iter().zip(self.is_outlier).for_each(|(&v, own)| is_outlier[v as usize] = own);
        let representatives = self.representatives.iter().map(|&at| places[at] as usize).collect();
        Self { confidence, representatives, is_outlier }
    }

    /// Labels are below `k`, or [`NONE`]. `cores` are the real groups, or empty. Representatives are
    /// still this rank's own, or [`NONE`].
    pub fn new(
        graph: &Graph,
        (labels, k): (&[u32], usize),
        cores: &[u32],
        density: Option<&Density>,
        small_world: bool,
    ) -> Self {
        let (n, all) = (labels.len(), graph.with_ghosts(labels, 1));
        let stay = |chances: Option<&[f64]>, v: usize| {
            let (mut inside, mut degree) = (0.0, 0.0);
            graph.for_each_edge(v, |u, weight| {
                inside += weight
                    * f64::from(all[u] == all[v])
                    * chances.map_or(1.0, |chances| chances[u]);
                degree += weight;
            });
            (if degree > 0.0 && all[v] != NONE { inside / degree } else { 0.0 }, inside)
        };
        let (shares, strengths): (Vec<f64>, Vec<f64>) =
            graph.tabulate(|v| stay(None, v)).into_iter().unzip();
        let mut confidence = shares.clone();
        for _ in 1..if density.is_some() { 2 * CONFIDENCE.steps } else { CONFIDENCE.steps } {
            let chances = graph.with_ghosts(&confidence, 1);
            confidence = graph.tabulate(|v| stay(Some(&chances), v).0);
        }

        let is_minor = outside_largest_core((labels, k), cores);
        let is_minor = |v: usize| is_minor.get(v) == Some(&true);

        let clusters = Groups::new(labels, k);
        let places = if small_world { Vec::new() } else { clusters.places(n) };
        let describe = |cluster: usize| {
            let members = clusters.members(cluster);
            if members.is_empty() {
                return (NONE, [0.0; 3]);
            }
            // A typical point lies where points are dense, and a typical vertex has many ties.
            // In many dimensions all neighbours are the central points, and smoothing hides which.
            let radii =
                density.map(|d| if d.has_few_dimensions() { &d.smooth_radius } else { &d.radius });
            let merit = |v: usize| radii.map_or(strengths[v], |radii| -f64::from(radii[v]));
            let sure = |v: usize| if is_minor(v) { -1.0 } else { confidence[v] };
            let mut sures: Vec<f64> = members.iter().map(|&v| sure(v as usize)).collect();
            // The hubs of a network reach into other clusters, and are typical all the same.
            let share = if density.is_some() { CONFIDENCE.sure } else { 0.0 };
            let least_sure = share * quantile(&mut sures, 0.5).max(0.0);
            let merit = |v: usize| if sure(v) >= least_sure { merit(v) } else { f64::MIN };
            let (spread, least) = match density {
                Some(density) => {
                    let mut radii: Vec<f32> =
                        members.iter().map(|&v| density.radius[v as usize]).collect();
                    let mut merits: Vec<f64> = members.iter().map(|&v| merit(v as usize)).collect();
                    (
                        [0.25, 0.5, 0.75].map(|share| quantile(&mut radii, share)),
                        quantile(&mut merits, 0.95),
                    )
                }
                None => {
                    let mut own: Vec<f64> = members.iter().map(|&v| shares[v as usize]).collect();
                    let mut merits: Vec<f64> = members.iter().map(|&v| merit(v as usize)).collect();
                    ([quantile(&mut own, 0.5) as f32; 3], quantile(&mut merits, 0.5))
                }
            };
            // Nearly all of a small world is equally central.
            let remoteness = match small_world {
                true => vec![0.0; members.len()],
                false => remoteness(graph, members, |u| {
                    if u < n && labels[u] as usize == cluster { places[u] } else { NONE }
                }),
            };
            let key = |at: usize| (remoteness[at], -merit(members[at] as usize));
            let best = (0..members.len())
                .filter(|&at| merit(members[at] as usize) >= least.max(f64::MIN / 2.0))
                .fold(None, |best: Option<usize>, at| {
                    Some(best.filter(|&best| key(best) <= key(at)).unwrap_or(at))
                });
            (members[best.unwrap_or(0)], spread)
        };
        let lot = (k / 256).max(1);
        let found: Vec<_> =
            parallel::spans(k, lot).par_map(|lot| lot.map(describe).collect::<Vec<_>>()).concat();

        let mut is_outlier = vec![false; n];
        for v in (0..n).filter(|&v| labels[v] != NONE) {
            let [low, middle, high] = found[labels[v] as usize].1;
            is_outlier[v] = match density {
                Some(density) => {
                    let range = (high - low).max(OUTLIERS.least_range);
                    let excess = f64::from(((density.radius[v] - middle) / range - 1.0).max(0.0));
                    confidence[v] = confidence[v].sqrt() / (1.0 + excess * excess / 2.0);
                    density.radius[v] > high + OUTLIERS.fence * range
                }
                None => {
                    shares[v] == 0.0
                        || (shares[v] <= OUTLIERS.stranger && 2.0 * shares[v] < middle.into())
                }
            };
        }
        for (v, value) in confidence.iter_mut().enumerate() {
            *value = value.clamp(0.0, 1.0) * (1.0 - CONFIDENCE.minor * f64::from(is_minor(v)));
        }
        Self {
            confidence,
            is_outlier,
            representatives: found.iter().map(|found| found.0 as usize).collect(),
        }
    }

    /// The same for the vertices and clusters of an expanded outcome, on all ranks.
    pub fn expand(self, reduction: &Reduction<'_>, graph: &Graph, outcome: &Outcome) -> Self {
        let places: Vec<u32> = self.representatives.iter().map(|&place| place as u32).collect();
        let mut own = vec![NONE as usize; outcome.k];
        // A known label can part a copy from its original, so any member may have to stand in.
        let members = (0..outcome.labels.len() as u32).rev().chain(reduction.origins(&places));
        for v in
            members.filter(|&v| outcome.labels.get(v as usize).is_some_and(|&label| label != NONE))
        {
            own[outcome.labels[v as usize] as usize] = v as usize;
        }
        Self {
            confidence: reduction.carry(&self.confidence, 0.0),
            is_outlier: reduction.carry(&self.is_outlier, true),
            representatives: own,
        }
        .agreed(graph, &outcome.labels, outcome.k)
    }

    /// The rank that holds most of a cluster names its representative.
    pub fn agreed(mut self, graph: &Graph, labels: &[u32], k: usize) -> Self {
        if !graph.team().is_alone() {
            let (first, mut sizes) = (graph.first_vertex(), vec![0; k]);
            labels
                .iter()
                .filter(|&&label| label != NONE)
                .for_each(|&label| sizes[label as usize] += 1);
            let bids: Vec<[usize; 3]> = (0..k)
                .filter(|&c| sizes[c] > 0)
                .map(|c| [sizes[c], c, first + self.representatives[c]])
                .collect();
            let mut bids = graph.team().gather(&bids);
            bids.sort_unstable();
            bids.into_iter()
                .for_each(|[_, cluster, vertex]| self.representatives[cluster] = vertex);
        }
        self
    }

    /// Takes the outliers out of their clusters, unless their class is known. If k was not given,
    /// a cluster of outliers alone goes with them. Otherwise it keeps its representative.
    pub fn dismiss_outliers(&mut self, outcome: &mut Outcome, known: Option<&[u32]>) {
        let mut goes = std::mem::take(&mut self.is_outlier);
        goes.iter_mut()
            .zip(known.unwrap_or_default())
            .for_each(|(goes, &class)| *goes &= class == NONE);
        let is_free = known.is_none()
            && (!outcome.candidates.is_empty() || outcome.modularity.is_some())
            && outcome.fields.is_none();
        let mut stays = vec![!is_free; outcome.k];
        for (&label, _) in
            outcome.labels.iter().zip(&goes).filter(|(label, goes)| **label != NONE && !**goes)
        {
            stays[label as usize] = true;
        }
        let mut names = vec![NONE; outcome.k];
        let kept: Vec<usize> = (0..outcome.k).filter(|&cluster| stays[cluster]).collect();
        kept.iter().zip(0..).for_each(|(&cluster, name)| names[cluster] = name);
        self.representatives = kept.iter().map(|&cluster| self.representatives[cluster]).collect();
        self.representatives.iter().for_each(|&v| goes[v] = false);
        let count = outcome
            .labels
            .iter()
            .zip(&goes)
            .filter(|(label, goes)| **goes && **label != NONE)
            .count();
        let answer = outcome.labels.clone();
        for level in outcome.hierarchy.iter_mut().chain([&mut outcome.labels]) {
            let is_answer = *level == answer;
            for (label, &goes) in level.iter_mut().zip(&goes).filter(|(label, _)| **label != NONE) {
                *label = if goes {
                    NONE
                } else if is_answer {
                    names[*label as usize]
                } else {
                    *label
                };
            }
        }
        outcome.k = kept.len();
        outcome.notes.push(format!("{count} vertices are outliers, and got -1"));
    }
}

/// For each vertex that has one of the `cores`, whether another is larger in its cluster.
fn outside_largest_core((labels, k): (&[u32], usize), cores: &[u32]) -> Vec<bool> {
    let (pieces, mut sizes) = (overlay(cores, &labels[..cores.len()]), vec![0; cores.len()]);
    pieces.iter().for_each(|&piece| sizes[piece as usize] += 1);
    let mut largest = vec![(0, 0); k];
    for (&piece, &label) in pieces.iter().zip(labels) {
        largest[label as usize] = largest[label as usize].max((sizes[piece as usize], piece));
    }
    pieces.iter().zip(labels).map(|(&piece, &label)| piece != largest[label as usize].1).collect()
}

/// For each member, the sum of its squared steps to a few far ends of the cluster. It is least in
/// the middle, and infinite outside the piece that the search starts in.
fn remoteness(graph: &Graph, members: &[u32], place: impl Fn(usize) -> u32) -> Vec<f64> {
    let n = members.len();
    let (mut sums, mut nearest) = (vec![0.0; n], vec![u32::MAX; n]);
    // One more entry is for every vertex outside, which counts as seen.
    let (mut steps, mut queue, mut start) = (vec![0; n + 1], vec![0; n + 1], n / 2);
    for landmark in 0..=if n > 2 { CONFIDENCE.landmarks } else { 0 } {
        steps[..n].fill(NONE);
        (steps[start], queue[0]) = (0, start as u32);
        let (mut next, mut count) = (0, 1);
        while next < count {
            let at = queue[next] as usize;
            next += 1;
            for &u in graph.neighbors(members[at] as usize) {
                let u = (place(u as usize) as usize).min(n);
                queue[count] = u as u32;
                count += usize::from(steps[u] == NONE);
                steps[u] = steps[u].min(steps[at] + 1);
            }
        }
        // The first search only finds an end.
        for at in (0..n).filter(|_| landmark > 0) {
            sums[at] +=
                if steps[at] == NONE { f64::INFINITY } else { f64::from(steps[at]).powi(2) };
            nearest[at] = nearest[at].min(steps[at]);
        }
        start = queue[..count]
            .iter()
            .max_by_key(|&&at| nearest[at as usize])
            .map_or(0, |&at| at as usize);
    }
    sums
}
