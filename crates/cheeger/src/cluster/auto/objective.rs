//! The two objectives, and the rating that chooses between their answers.

use crate::refine::{Cost, Level};
use crate::{NONE, measure};

/// A cluster under this share of the mean mass pays for being small.
const SMALL: f64 = 0.1;
/// A cluster under this share of the vertices may be outliers, however far apart it lies.
pub const HANDFUL: f64 = 0.005;
/// How many times lower a cut must be for small clusters to go uncharged.
pub const CLEANER: f64 = 3.0;
/// Ties below this share of the mean count alike: groups that far apart are simply separate.
pub const SEPARATE: f64 = 1e-5;
/// The weight of unevenness: the root of the divergence of the masses from equal ones.
const UNEVENNESS: f64 = 2.5;
/// The weight of the known labels that disagree with their neighbours, when ten are known.
const DISAGREEMENT: f64 = 3.0;

/// Which objective.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The share of the weight that is cut, plus the resolution times the squared shares of the mass.
    Modularity,
    /// The sum of cut over mass, where a tiny cluster also pays up to the edges of one vertex.
    NormalizedCut,
    /// The same without that charge.
    BareCut,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Modularity => "1 − modularity",
            Self::NormalizedCut | Self::BareCut => "normalised cut",
        }
    }
}

/// An objective on one graph.
#[derive(Clone, Copy)]
pub struct Objective {
    pub kind: Kind,
    inverse_volume: f64,
    inverse_mass: f64,
    inverse_small: f64,
    mean_degree: f64,
    resolution: f64,
}

impl Objective {
    pub fn new(level: &Level<'_>, k: usize) -> Self {
        let team = level.graph.team();
        let (volume, mass) =
            (team.sum(level.degree.iter().sum()), team.sum(level.mass.iter().sum()));
        Self {
            kind: Kind::Modularity,
            // At resolution 1 modularity wants few clusters, and would leave the rest of a large k
            // nearly empty. The likelihood of planted communities asks for about k / ln k.
            resolution: (0.5 * k as f64 / (10.0 * k as f64).ln()).max(1.0),
            inverse_volume: if volume > 0.0 { volume.recip() } else { 0.0 },
            inverse_mass: mass.recip(),
            inverse_small: k as f64 / (SMALL * mass),
            mean_degree: volume / level.total() as f64,
        }
    }

    pub fn with(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    /// The price of squared mass at which modularity has this resolution.
    pub fn price(&self, resolution: f64) -> f64 {
        resolution * self.inverse_mass * (self.inverse_mass / self.inverse_volume)
    }

    /// How good a partition is, whichever objective found it; lower is better.
    ///
    /// Small clusters are charged, unless they make the cut several times cleaner even so and
    /// none is a mere handful of the vertices.
    pub fn rating(&self, level: &Level<'_>, labels: &[u32], k: usize) -> f64 {
        let (cuts, masses) = (
            measure::boundaries(&level.graph, labels, k),
            level.graph.team().sums(measure::totals(labels, k, &level.mass)),
        );
        let leak = |kind| -> f64 {
            cuts.iter().zip(&masses).map(|(&cut, &mass)| self.with(kind).of(cut, mass)).sum()
        };
        let (charged, bare) = (leak(Kind::NormalizedCut), leak(Kind::BareCut));
        let waived = CLEANER * bare.max(SEPARATE * k as f64);
        let leak =
            if waived < charged && !has_handful(level, labels, k) { waived } else { charged };
        let shares = masses.iter().map(|mass| mass * self.inverse_mass);
        let unevenness: f64 = shares.map(|share| share * (share * k as f64).ln()).sum();
        leak.max(f64::MIN_POSITIVE).ln()
            + UNEVENNESS * unevenness.max(0.0).sqrt()
            + disagreement(level, labels)
    }
}

/// Whether some cluster without a known label is a mere handful of the vertices.
fn has_handful(level: &Level<'_>, labels: &[u32], k: usize) -> bool {
    let mut sizes = level.graph.team().counts(measure::sizes(labels, k));
    for &pin in level.pins.iter().filter(|&&pin| pin != NONE) {
        sizes[pin as usize] = usize::MAX;
    }
    sizes.iter().any(|&size| (size as f64) < (HANDFUL * level.total() as f64).max(3.0))
}

/// Grows with the share of the known vertices' edges that are cut, and with their number.
fn disagreement(level: &Level<'_>, labels: &[u32]) -> f64 {
    let known = (0..level.pins.len()).filter(|&v| level.pins[v] != NONE && level.degree[v] > 0.0);
    let cut_share = |v: usize| {
        level
            .graph
            .edges_of(v)
            .filter(|&(u, _)| labels[u] != labels[v])
            .map(|(_, w)| w)
            .sum::<f64>()
            / level.degree[v]
    };
    let (count, total) =
        known.fold((0.0, 0.0), |(count, total), v| (count + 1.0, total + cut_share(v)));
    DISAGREEMENT * total / f64::max(10.0 * count, 1.0).sqrt()
}

impl Cost for Objective {
    #[inline]
    fn of(&self, cut: f64, mass: f64) -> f64 {
        match self.kind {
            Kind::Modularity => {
                cut * self.inverse_volume + self.resolution * (mass * self.inverse_mass).powi(2)
            }
            Kind::BareCut => cut / mass,
            Kind::NormalizedCut => {
                let lack = 1.0 - mass * self.inverse_small;
                (cut + if lack > 0.0 { self.mean_degree * lack } else { 0.0 }) / mass
            }
        }
    }
}
