//! From a Fiedler vector to two sides.

use serde::Serialize;

use super::sweep::{ratio, sweep};
use crate::Graph;

/// How a Fiedler vector becomes a cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Rounding {
    /// The threshold with the least ratio, which meets Cheeger's upper bound.
    #[default]
    Sweep,
    /// Equal halves: the ⌊n/2⌋ greatest entries against the rest.
    Median,
    /// The positive entries against the rest.
    Zero,
}

impl Rounding {
    /// Rounds a vector with this relative residual. The greater entries get label 1.
    pub(super) fn round(self, graph: &Graph, masses: &[f64], x: &[f64], residual: f64) -> Vec<u32> {
        match self {
            Self::Sweep => sweep(graph, masses, x, ratio).0,
            Self::Median => median(graph, masses, x),
            Self::Zero => zero(graph, x, residual),
        }
    }
}

/// When every prefix costs the same, the sweep takes the middle one.
pub(super) fn median(graph: &Graph, masses: &[f64], x: &[f64]) -> Vec<u32> {
    sweep(graph, masses, x, |_, _, _| 0.0).0
}

/// Fiedler's theorem makes the side that is not positive connected. An entry that should be 0
/// can come out positive and break that, so if the side is in pieces, entries below the
/// solver's accuracy count as 0.
fn zero(graph: &Graph, x: &[f64], residual: f64) -> Vec<u32> {
    let top = x.iter().copied().fold(0.0, f64::max);
    let above =
        |share: f64| x.iter().map(|&value| u32::from(value > share * top)).collect::<Vec<_>>();
    let is_connected = |labels: &Vec<u32>| {
        let pieces = graph.components_where(|u, v| labels[u] == labels[v]).labels;
        let mut rest =
            pieces.iter().zip(labels).filter(|(_, label)| **label == 0).map(|(piece, _)| piece);
        rest.next().is_some_and(|first| rest.all(|piece| piece == first))
    };
    let shares = std::iter::successors(Some(1e-12), |share| Some(100.0 * share));
    let mut candidates =
        shares.take_while(|&share| share < (1e3 * residual).clamp(1e-9, 0.1)).map(above);
    candidates.find(is_connected).unwrap_or_else(|| above(1e-12))
}
