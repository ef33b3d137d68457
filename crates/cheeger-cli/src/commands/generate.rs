//! `cheeger generate`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use cheeger::generate::{self, BlocksOptions};
use cheeger_io::{Format, Input, write_graph, write_values};

use crate::shell::{Seconds, Stopwatch, check_outputs};
use crate::{Answer, Error, Outcome, Result, Values};

pub(crate) const EXAMPLES: &str = "\
Examples:
  cheeger generate grid --rows 30 --columns 20 -o grid.graph
  cheeger generate blocks -n 10000 -k 5 -o blocks.edges --truth blocks.csv";

/// The flags of `generate`.
#[derive(Clone, Debug, clap::Args)]
pub struct Args {
    /// What to make.
    #[command(subcommand)]
    pub kind: Kind,
    /// The file to write, in the format that its name asks for; `-` is standard output.
    #[arg(short, long, global = true, value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
    /// The format to write, where the name does not tell [default: edges].
    #[arg(
        long,
        global = true,
        value_name = "FORMAT",
        ignore_case = true,
        hide_possible_values = true
    )]
    pub to: Option<Format>,
    /// Also write the planted labels to this file.
    #[arg(long, global = true, value_name = "FILE")]
    pub truth: Option<PathBuf>,
}

/// The kinds of input.
#[derive(Clone, Debug, clap::Subcommand)]
pub enum Kind {
    /// A path.
    Path {
        /// The number of vertices.
        #[arg(short = 'n', long, default_value_t = 100)]
        vertices: usize,
    },
    /// A grid in which each vertex has four neighbours.
    Grid(Lattice),
    /// A grid whose opposite sides are joined.
    Torus(Lattice),
    /// A random graph with planted communities.
    Blocks(BlocksOptions),
}

/// The size of a grid or a torus.
#[derive(Clone, Debug, clap::Args)]
pub struct Lattice {
    /// The number of rows.
    #[arg(long, default_value_t = 30)]
    pub rows: usize,
    /// The number of columns [default: as many as rows].
    #[arg(long)]
    pub columns: Option<usize>,
}

impl Args {
    pub(crate) fn outputs(&self) -> Vec<&Path> {
        [&*self.output].into_iter().chain(self.truth.as_deref()).collect()
    }

    /// Makes the input and writes it.
    pub fn run(&self) -> Result<Outcome<'static>> {
        let mut clock = Stopwatch(Instant::now());
        check_outputs(&self.outputs(), None)?;
        let (graph, truth) = match &self.kind {
            Kind::Path { vertices } => (generate::path(*vertices)?, None),
            Kind::Grid(size) => {
                (generate::grid(size.rows, size.columns.unwrap_or(size.rows))?, None)
            }
            Kind::Torus(size) => {
                (generate::torus(size.rows, size.columns.unwrap_or(size.rows))?, None)
            }
            Kind::Blocks(options) => {
                generate::blocks(options).map(|(graph, truth)| (graph, Some(truth)))?
            }
        };
        if self.truth.is_some() && truth.is_none() {
            return Err(Error::usage(
                "only blocks and moons have planted labels; leave out --truth",
            ));
        }
        let mut input = Input::from_graph(graph);
        if matches!(self.to.or(Format::of_path(&self.output)), Some(Format::Metis | Format::Mtx)) {
            input.ids = cheeger_io::Ids::from_one(input.ids.count());
        }
        let dataset = input.build(|_, _| Err(Error::refused("no graph")))?;
        let mut seconds = Seconds { build: clock.lap(), ..Seconds::default() };
        let mut answer =
            Answer { notes: write_graph(&self.output, self.to, &dataset)?, ..Answer::default() };
        if let Some((path, labels)) = self.truth.as_ref().zip(truth) {
            write_values(path, &dataset, &Values::labels("class", labels))?;
        }
        answer.row("output", self.output.display());
        seconds.write = clock.lap();
        Ok(Outcome { dataset, answer, seconds })
    }
}
