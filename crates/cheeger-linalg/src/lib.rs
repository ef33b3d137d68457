//! The dense kernels and the minimum degree ordering behind `cheeger`, over plain slices.
//!
//! This crate is an implementation detail with no stable interface. It holds every call into
//! faer behind functions that are not generic, so that faer's kernels are compiled once.
//! Everything runs on the calling thread; callers share out the work.

mod eigen;
mod matrix;
mod ordering;
mod product;

pub use eigen::SymmetricEigen;
pub use matrix::Matrix;
pub use ordering::minimum_degree;
pub use product::{add_gram, add_outer, multiply, multiply_transposed};
