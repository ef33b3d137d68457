//! Inputs whose answers are known: lattices and planted blocks.

mod blocks;
mod lattice;

pub use blocks::{BlocksOptions, blocks};
pub use lattice::{grid, path, torus};
