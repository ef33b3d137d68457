//! The one multilevel cycle: coarsen, start, refine.
//!
//! [`cycle`] runs any [`Scheme`] on its type of level. The schemes are of three families:
//!
//! - [`ratio`] adds up a cost for each part, and leaves the parts' sizes free.
//! - [`balanced`] keeps the parts within limits. It is generic over the structure that is cut and
//!   over a model of its gains; [`cut`] is the model for the edges of a graph, and
//!   [`nets`] that for a hypergraph.
//! - [`separator`] has two sides under limits, and the vertices between them.

pub mod balanced;
pub mod coarsen;
pub mod cut;
mod cycle;
pub mod nets;
pub mod ratio;
pub mod separator;
mod watch;

pub use cycle::{Draft, Scheme, Step, cycle};
pub use watch::{LevelSize, PhaseSeconds, Trace, Watch};
