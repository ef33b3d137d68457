//! `cheeger._native`: the jobs of `cheeger-run`, on data from Python.
//!
//! The Python package turns the user's objects into flat arrays. Defaults, validation and all
//! the work are shared with the command line.

// Borrowing saves a copy of the points, which is most of the memory of a job on them.
#[allow(unsafe_code)]
mod arrays;
mod calls;
mod extend;
mod keywords;
mod outcome;
mod source;
mod worker;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs a command line, and gives its exit status.
#[pyfunction]
fn main(python: Python<'_>, words: Vec<OsString>) -> u8 {
    python.detach(|| cheeger_cli::main(words))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::calls::{convert_file, generate, keywords, read_ids, run};
    #[pymodule_export]
    use super::extend::{extend_labels, extend_values, novelty};
    #[pymodule_export]
    use super::main;
    #[pymodule_export]
    use super::outcome::{Outcome, check_picture};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
