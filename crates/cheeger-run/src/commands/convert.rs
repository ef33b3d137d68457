//! `cheeger convert`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use cheeger::Monitor;
use cheeger_io::{Format, write_graph};

use crate::pictures::Pictures;
use crate::shell::{Purpose, Stopwatch, check_outputs, load};
use crate::{Answer, Origin, Outcome, Reading, Result};

/// Command lines for the help.
pub const EXAMPLES: &str = "\
Examples:
  cheeger convert friends.csv friends.graph
  cheeger convert points.npy neighbours.mtx
  cheeger convert mesh.graph.gz - --to csv";

/// The options of `convert`.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct Args {
    /// A graph, table, array, mesh or image, gzipped or not; `-` is standard input.
    pub input: PathBuf,
    /// The file to write, in the format that its name asks for; `-` is standard output.
    pub output: PathBuf,
    /// The format to write, where the name does not tell [default: edges].
    #[arg(long, value_name = "FORMAT", ignore_case = true, hide_possible_values = true)]
    pub to: Option<Format>,
    /// Also draw the graph, as .png or .svg.
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    /// How the input is read.
    #[command(flatten)]
    #[serde(flatten)]
    pub reading: Reading,
}

impl Args {
    /// The files that it writes.
    pub fn outputs(&self) -> Vec<&Path> {
        [&*self.output].into_iter().chain(self.plot.as_deref()).collect()
    }

    /// Reads the input and writes its graph.
    pub fn run(&self, monitor: &Monitor) -> Result<Outcome<'static>> {
        let mut clock = Stopwatch(Instant::now());
        let pictures = Pictures { plot: self.plot.as_deref(), ..Pictures::default() };
        pictures.check()?;
        check_outputs(&self.outputs(), Some(&self.input))?;
        let (dataset, mut seconds) = load(
            Origin::File(&self.input),
            &self.reading,
            Purpose::Conversion,
            monitor,
            &mut clock,
        )?;
        monitor.report("writing", 0.0)?;
        let mut answer =
            Answer { notes: write_graph(&self.output, self.to, &dataset)?, ..Answer::default() };
        answer.row("output", self.output.display()).show_input(&dataset, None);
        seconds.write = clock.lap();
        pictures.write(Outcome { dataset, answer, seconds }, monitor)
    }
}
