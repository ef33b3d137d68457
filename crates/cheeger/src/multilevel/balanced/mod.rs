//! Parts under limits on their weights, for any [`Structure`] and any [`Model`] of its gains.

mod band;
mod evolve;
mod feed;
mod halving;
mod level;
mod limits;
mod pack;
mod scheme;
mod spectral;
mod spread;

pub use band::{Band, matchings};
pub use evolve::evolve;
pub use feed::feed;
pub use halving::halve_repeatedly;
use halving::recursive_bisection;
pub use level::{Level, Structure};
pub use limits::{Limits, Loads};
pub use pack::{fill_empty, pack};
pub use scheme::{Model, Solution, best_of, cycle, until_agreed};
pub use spectral::{Fiedler, spectral};
pub use spread::spread;

/// How hard to search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Effort {
    /// Coarser levels and shorter searches.
    Fast,
    /// One multilevel cycle.
    #[default]
    Default,
    /// Maximum flows, and many cycles whose results are combined.
    Best,
}
