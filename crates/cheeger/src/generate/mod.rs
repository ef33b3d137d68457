//! Inputs whose answers are known: lattices, planted blocks, moons and surfaces.

mod blocks;
mod lattice;
mod moons;
mod surfaces;

pub use blocks::{BlocksOptions, blocks};
pub use lattice::{grid, path, torus};
pub use moons::{MoonsOptions, moons};
pub use surfaces::{ring, sphere};
