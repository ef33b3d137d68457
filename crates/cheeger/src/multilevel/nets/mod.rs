//! The nets that a partition cuts, or their connectivity, as the model of a balanced cycle.
//!
//! Reference: Gottesbüren, Heuer, Maas, Sanders and Schlag, *Scalable high-quality hypergraph
//! partitioning* (2024).

mod coarsen;
mod communities;
mod exact;
mod flows;
mod k_way;
mod plan;
mod refine;
mod spans;
mod start;
mod structure;
pub mod tuning;
mod two_way;

pub use exact::improve_exactly;
pub use plan::Plan;
pub use structure::{Metric, Nets};

type Level<'a> = super::balanced::Level<'a, Nets>;
type Loads<'a> = super::balanced::Loads<'a, Nets>;
