//! The `cheeger` command as a library: parse, read, call, write.
//!
//! [`main`] runs a command line. [`run`] runs one [`Job`] on a file or on data in memory, and
//! prints nothing.

mod answer;
mod cli;
pub mod commands;
mod job;
pub mod neighbors;
mod pictures;
mod shell;
mod summary;
mod terminal;

pub use answer::{Answer, id_json, list};
pub use cheeger_io::{Coverage, Dataset, Error, Labels, Result, Values};
pub use cheeger_plot::{PlotKind, number};
pub use cli::{Cli, Command, Invocation, main};
pub use job::{Job, LabelSource};
pub use pictures::check_picture;
pub use shell::{Origin, Outcome, Reading, check_outputs, run, with_threads};
pub use summary::{Seconds, Summary};
