//! `cheeger spectrum`.

use cheeger::Monitor;

use crate::{Answer, Dataset, Error, Job, Result};

pub(crate) const EXAMPLES: &str = "\
Examples:
  cheeger spectrum mesh.graph -k 10 -o vectors.npy";

/// The flags of `spectrum`.
#[derive(Clone, Debug, clap::Args)]
pub struct Args {}

impl Job for Args {
    fn run(&self, _dataset: &Dataset, _monitor: &Monitor) -> Result<Answer> {
        Err(Error::refused("spectrum is not available yet"))
    }
}
