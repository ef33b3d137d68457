//! `cheeger partition`.

use cheeger::Monitor;

use crate::{Answer, Dataset, Error, Job, Result};

pub(crate) const EXAMPLES: &str = "\
Examples:
  cheeger partition mesh.graph -k 8 -o mesh.part";

/// The flags of `partition`.
#[derive(Clone, Debug, clap::Args)]
pub struct Args {}

impl Job for Args {
    const READS_PATTERNS: bool = true;

    fn run(&self, _dataset: &Dataset, _monitor: &Monitor) -> Result<Answer> {
        Err(Error::refused("partition is not available yet"))
    }
}
