//! `cheeger cluster`.

use cheeger::Monitor;

use crate::{Answer, Dataset, Error, Job, Result};

pub(crate) const EXAMPLES: &str = "\
Examples:
  cheeger cluster points.npy -k 10 -o clusters.csv";

/// The flags of `cluster`.
#[derive(Clone, Debug, clap::Args)]
pub struct Args {}

impl Job for Args {
    fn run(&self, _dataset: &Dataset, _monitor: &Monitor) -> Result<Answer> {
        Err(Error::refused("cluster is not available yet"))
    }
}
