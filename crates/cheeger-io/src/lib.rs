//! Files in, files out: one way to read any input, and one way to write any result.
//!
//! [`read`] gives an [`Input`], [`Input::build`] turns that into a [`Dataset`] with a graph, and
//! [`write_values`] writes a result under the user's own ids.
//!
//! Reading runs on the current rayon pool, and gives the same graph at any thread count.

mod annex;
mod cells;
mod dataset;
mod domain;
mod error;
mod format;
mod ids;
mod input;
mod labels;
mod options;
mod read;
mod write;

pub use dataset::{Dataset, Elements, Geometry, MeshGraph};
pub use error::{Error, ErrorKind, Result};
pub use format::Format;
pub use ids::{Ids, Texts};
pub use input::{Content, Input};
pub use labels::{Coverage, Labels};
pub use options::{Decimal, IdSource, Missing, ReadOptions, Role};
pub use read::{Shard, agree, read, read_bytes, read_shard};
pub use write::{
    Decomposition, INTERRUPT, Interrupt, Values, check_output, check_plain_output,
    check_values_output, colour, write_graph, write_points, write_shards, write_stiffness,
    write_values, write_whole,
};
