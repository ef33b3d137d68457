//! `cheeger score`.

use cheeger::Monitor;

use crate::{Answer, Dataset, Error, Job, LabelSource, Result};

pub(crate) const EXAMPLES: &str = "\
Examples:
  cheeger score mesh.graph mesh.part";

/// The flags of `score`.
#[derive(Clone, Debug, clap::Args)]
pub struct Args {
    /// The partition: an .npy vector, one part a line, or rows of id and part.
    pub parts: LabelSource,
}

impl Job for Args {
    const HAS_VALUES: bool = false;

    fn run(&self, _dataset: &Dataset, _monitor: &Monitor) -> Result<Answer> {
        Err(Error::refused("score is not available yet"))
    }
}
