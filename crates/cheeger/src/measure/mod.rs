//! What can be measured of a partition.

mod agreement;
mod matching;
mod modularity;
mod parts;

pub(crate) use crate::graph::{compact, number_by_first};
pub use agreement::Agreement;
pub use matching::{best_matching, match_labels, moved};
pub use modularity::modularity;
pub use parts::{
    Parts, boundaries, cut, ensure_one_each, leaving, leaving_each, normalized_cut, sizes, totals,
};
