//! Communities by local moves, refinement and aggregation: the Leiden algorithm (Traag, Waltman
//! and van Eck, 2019), on all threads.

mod level;
mod moves;
mod search;
mod small;
mod subsets;

pub use level::{Level, Null, within};
pub use moves::{Quality, local_moves, visiting_order};
pub use search::{Plan, search};
pub use small::absorb_small;
