//! The layer under the command, Python and MPI: read, build, solve, write.
//!
//! [`run`] runs one [`Job`] on a file or on data in memory, and prints nothing. A job is a struct
//! of options, which a [`Front`] fills from flags with clap or from typed values with serde.

mod answer;
pub mod commands;
mod domain;
mod front;
mod job;
pub mod neighbors;
mod pictures;
mod shell;
mod summary;

pub use answer::{Answer, id_json, list};
pub use cheeger_io::{Coverage, Dataset, Error, Labels, Result, Values};
pub use cheeger_plot::{PlotKind, number};
pub use domain::{Domain, DomainArgs};
pub use front::{Front, keyword};
pub use job::{Job, LabelSource};
pub use pictures::{Pictures, check_picture};
pub use shell::{Origin, Outcome, Reading, check_not_inputs, check_outputs, run, with_threads};
pub use summary::{Seconds, Summary};
