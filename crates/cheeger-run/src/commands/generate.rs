//! `cheeger generate`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use cheeger::generate::{self, BlocksOptions, MoonsOptions};
use cheeger::{Graph, Monitor, NeighborGraph};
use cheeger_io::{Format, Ids, Input, write_graph, write_points, write_values};

use crate::pictures::Pictures;
use crate::shell::{Stopwatch, check_outputs};
use crate::{Answer, Error, Outcome, Result, Seconds, Values};

/// Command lines for the help.
pub const EXAMPLES: &str = "\
Examples:
  cheeger generate grid --rows 30 --columns 20 -o grid.graph
  cheeger generate blocks -n 10000 -k 5 -o blocks.edges --truth blocks.csv
  cheeger generate moons -k 5 -o moons.csv --truth classes.csv
  cheeger generate sphere -n 40000 -o sphere.obj";

/// The options of `generate`.
#[derive(Clone, Debug, clap::Args, serde::Deserialize)]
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
    /// Also draw it, as .png or .svg.
    #[arg(long, global = true, value_name = "FILE")]
    pub plot: Option<PathBuf>,
}

/// The kinds of input.
#[derive(Clone, Debug, clap::Subcommand, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A path.
    Path {
        /// The number of vertices [default: 100].
        #[arg(short = 'n', long)]
        vertices: Option<usize>,
    },
    /// A grid in which each vertex has four neighbours.
    Grid(Lattice),
    /// A grid whose opposite sides are joined or, as .obj, .off, .ply, .stl or .vtu, a ring in space.
    Torus(Lattice),
    /// A random graph with planted communities.
    Blocks(BlocksOptions),
    /// The unit sphere, as a surface.
    Sphere {
        /// About how many vertices it has [default: 2562].
        #[arg(short = 'n', long)]
        vertices: Option<usize>,
    },
    /// Points on interlocking half circles, with noise.
    Moons(MoonsOptions),
}

/// The size of a grid or a torus.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct Lattice {
    /// The number of rows [default: 30].
    #[arg(long)]
    pub rows: Option<usize>,
    /// The number of columns [default: as many as rows].
    #[arg(long)]
    pub columns: Option<usize>,
}

impl Args {
    /// The files that it writes.
    pub fn outputs(&self) -> Vec<&Path> {
        [&*self.output]
            .into_iter()
            .chain(self.truth.as_deref())
            .chain(self.plot.as_deref())
            .collect()
    }

    /// The input, and its planted labels if it has any.
    fn make(&self, format: Option<Format>) -> Result<(Input<'static>, Option<Vec<u32>>)> {
        let size = |lattice: &Lattice| {
            let rows = lattice.rows.unwrap_or(30);
            (rows, lattice.columns.unwrap_or(rows))
        };
        let surface = format.is_some_and(Format::is_surface);
        Ok(match &self.kind {
            Kind::Path { vertices } => {
                (Input::from_graph(generate::path(vertices.unwrap_or(100))?), None)
            }
            Kind::Grid(lattice) => {
                let (rows, columns) = size(lattice);
                let mut input = Input::from_graph(generate::grid(rows, columns)?);
                input.positions = Some(
                    (0..rows * columns)
                        .map(|v| [v % columns, v / columns, 0].map(|x| x as f64))
                        .collect(),
                );
                (input, None)
            }
            Kind::Torus(lattice) => match size(lattice) {
                (rows, columns) if surface => {
                    (Input::from_surface(generate::ring(rows, columns)?), None)
                }
                (rows, columns) => (Input::from_graph(generate::torus(rows, columns)?), None),
            },
            Kind::Sphere { vertices } => {
                (Input::from_surface(generate::sphere(vertices.unwrap_or(2562))?), None)
            }
            Kind::Blocks(options) => generate::blocks(options)
                .map(|(graph, truth)| (Input::from_graph(graph), Some(truth)))?,
            Kind::Moons(options) => generate::moons(options)
                .map(|(points, truth)| (Input::from_points(points), Some(truth)))?,
        })
    }

    /// Makes the input and writes it.
    pub fn run(&self) -> Result<Outcome<'static>> {
        let mut clock = Stopwatch(Instant::now());
        if self.truth.is_some() && !matches!(self.kind, Kind::Blocks(_) | Kind::Moons(_)) {
            return Err(Error::usage(
                "only blocks and moons have planted labels; leave out `truth`",
            ));
        }
        let pictures = Pictures { plot: self.plot.as_deref(), ..Pictures::default() };
        pictures.check()?;
        check_outputs(&self.outputs(), None)?;
        let format = self.to.or(Format::of_path(&self.output));
        let (mut input, truth) = self.make(format)?;
        // The labels must carry the ids that the file will be read with.
        if matches!(format, Some(Format::Metis | Format::Mtx | Format::Pajek | Format::Dimacs)) {
            input.ids = Ids::from_one(input.ids.count());
        }
        // Points need their neighbours only to be laid out.
        let dataset = input.build(|points, _| match self.plot {
            Some(_) => Ok(NeighborGraph::new(points, &Default::default())?.graph),
            None => Ok(Graph::from_edges(points.count(), [])?),
        })?;
        let (mut seconds, mut answer) =
            (Seconds { build: clock.lap(), ..Seconds::default() }, Answer::default());
        match &dataset.points {
            Some(points) => write_points(&self.output, format, points)?,
            None => answer.notes = write_graph(&self.output, format, &dataset)?,
        }
        let classes = truth.map(|labels| Values::labels("class", labels));
        if let Some((path, classes)) = self.truth.as_ref().zip(classes.as_ref()) {
            write_values(path, &dataset, classes)?;
        }
        answer.row("output", self.output.display()).show_input(&dataset, classes);
        seconds.write = clock.lap();
        pictures.write(Outcome { dataset, answer, seconds }, &Monitor::default())
    }
}
