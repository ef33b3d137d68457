//! The distances behind a graph of points, which its scale-free weights leave out.

/// For each distinct point, the others that are nearest to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Nearest {}
