//! What can be measured of a partition.

mod agreement;
mod matching;
mod parts;

pub use agreement::Agreement;
pub use matching::{best_matching, match_labels};
pub use parts::{
    Parts, boundaries, compact, cut, ensure_one_each, leaving, leaving_each, normalized_cut,
    number_by_first, sizes, totals,
};
