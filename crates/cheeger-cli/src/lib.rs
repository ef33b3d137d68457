//! The `cheeger` command, a front on `cheeger-run`. [`main`] runs a command line.

mod cli;
mod manual;
mod terminal;

pub use cli::{Cli, Command, Invocation, main};
