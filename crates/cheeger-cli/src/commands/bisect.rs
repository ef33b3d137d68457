//! `cheeger bisect`.

use cheeger::Monitor;

use crate::{Answer, Dataset, Error, Job, Result};

pub(crate) const EXAMPLES: &str = "\
Examples:
  cheeger bisect roads.mtx -o sides.csv";

/// The flags of `bisect`.
#[derive(Clone, Debug, clap::Args)]
pub struct Args {}

impl Job for Args {
    fn run(&self, _dataset: &Dataset, _monitor: &Monitor) -> Result<Answer> {
        Err(Error::refused("bisect is not available yet"))
    }
}
