//! What a command supplies to the shared shell.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use cheeger::Monitor;
use cheeger_io::{Coverage, Dataset, Labels, Result};

use crate::{Answer, Domain};

/// The options of a command, and its work.
pub trait Job: Sync {
    /// Whether a signed, complex or unsymmetric matrix is read as its sparsity pattern.
    const READS_PATTERNS: bool = false;

    /// Whether it works on a circuit's own nets, and not only on the graph that stands in for them.
    const KNOWS_NETS: bool = false;

    /// Whether the job has a result for each vertex, for `-o` to write.
    const HAS_VALUES: bool = true;

    /// Whether the job can use negative weights, directions and modes.
    fn keeps_links(&self) -> bool {
        false
    }

    /// The Laplacian, the boundary and the masses, for a job that has them.
    fn domain(&self) -> Option<Domain<'_>> {
        None
    }

    /// Where the stiffness matrix is to be written.
    fn stiffness_path(&self) -> Option<&Path> {
        None
    }

    /// Refuses wrong options before the input is read.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The files of [`Answer::side_outputs`], which are checked before the work starts.
    fn side_paths(&self) -> Vec<&Path> {
        Vec::new()
    }

    /// Does the work. `?` on a [`cheeger::Error`] is enough: the shell adds the file and the id.
    fn run(&self, dataset: &Dataset, monitor: &Monitor) -> Result<Answer>;
}

/// Labels for a job: a file on the command line, or labels from memory.
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(from = "PathBuf")]
pub enum LabelSource {
    /// An `.npy` vector, one value a line, or rows of id and label.
    File(PathBuf),
    /// One label for each row of the input.
    Given(Labels),
}

impl Default for LabelSource {
    fn default() -> Self {
        PathBuf::new().into()
    }
}

impl From<PathBuf> for LabelSource {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl From<OsString> for LabelSource {
    fn from(path: OsString) -> Self {
        Self::File(path.into())
    }
}

impl LabelSource {
    /// The files that any flags of this type name, in a command or its subcommand.
    pub fn files(matches: &clap::ArgMatches) -> Vec<PathBuf> {
        let matches = matches.subcommand().map_or(matches, |command| command.1);
        let given = matches.ids().filter_map(|id| matches.try_get_many(id.as_str()).ok()?);
        let file =
            |source: &Self| if let Self::File(path) = source { Some(path.clone()) } else { None };
        given.flatten().filter_map(file).collect()
    }

    /// The label of each vertex of the graph.
    pub fn load(&self, dataset: &Dataset, coverage: Coverage) -> Result<Labels> {
        match self {
            Self::File(path) => dataset.read_labels(path, coverage),
            Self::Given(labels) => dataset.labels_by_vertex(labels.clone(), coverage),
        }
    }

    /// The part of each vertex of the graph, where the labels are part numbers from 0.
    pub fn load_numbers(&self, dataset: &Dataset, coverage: Coverage) -> Result<Vec<u32>> {
        self.load(dataset, coverage)?.numbers().map_err(|error| match self {
            Self::File(path) => error.in_file(path.display()),
            Self::Given(_) => error,
        })
    }
}
