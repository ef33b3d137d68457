//! Ranks, halos and reductions. Nothing here knows a graph or a job.

mod halo;
pub mod sort;
mod team;

pub use halo::{Halo, owner};
pub use team::{Communicator, Team};
