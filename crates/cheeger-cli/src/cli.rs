//! The command line: its flags, what is printed, and the exit status.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cheeger::Monitor;
use cheeger_io::ErrorKind;
use cheeger_run::commands::{
    bisect, cluster, compare, convert, generate, order, partition, score, spectrum,
};
use cheeger_run::{
    Error, Front, Job, LabelSource, Origin, Outcome, Pictures, Reading, Result, Summary,
    check_not_inputs, check_outputs, run, with_threads,
};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::{manual, terminal};

const EXAMPLES: &str = "\
Examples:
  cheeger bisect roads.mtx -o sides.csv
  cheeger cluster points.npy -k 10 -o clusters.npy
  cheeger partition mesh.graph -k 8 -o mesh.part
  cheeger cluster network.csv --plot groups.png --report groups.html
  cheeger generate grid --rows 30 --columns 20 -o grid.graph

`cheeger COMMAND --help` lists the flags of a command.";

/// Finds the cuts and groups in a graph, and says how good the answer is.
#[derive(Debug, Parser)]
#[command(name = "cheeger", version, after_help = EXAMPLES)]
pub struct Cli {
    /// What to do.
    #[command(subcommand)]
    pub command: Command,
    /// Print the summary as one JSON object.
    #[arg(long, global = true, help_heading = "Running")]
    pub json: bool,
    /// Print no progress and no notes.
    #[arg(short, long, global = true, help_heading = "Running")]
    pub quiet: bool,
    /// Also print the plan: the settings, the levels and the time of each phase.
    #[arg(long, global = true, conflicts_with = "quiet", help_heading = "Running")]
    pub verbose: bool,
    /// The number of threads [default: all cores]. The result does not depend on it.
    #[arg(long, global = true, value_name = "N", help_heading = "Running")]
    pub threads: Option<usize>,
    /// The files of labels that the command reads.
    #[arg(skip)]
    label_files: Vec<PathBuf>,
}

/// The commands.
#[derive(Debug, Subcommand)]
#[allow(clippy::large_enum_variant, reason = "a process has only one")]
pub enum Command {
    /// The smallest eigenpairs of the Laplacian: algebraic connectivity, Fiedler vector, embedding.
    #[command(after_help = spectrum::EXAMPLES)]
    Spectrum(Invocation<spectrum::Args>),
    /// The bottleneck, with bounds on how far from the best cut it is.
    #[command(after_help = bisect::EXAMPLES)]
    Bisect(Invocation<bisect::Args>),
    /// The natural groups, with a representative of each.
    #[command(after_help = cluster::EXAMPLES)]
    Cluster(Invocation<cluster::Args>),
    /// Balanced parts with a small cut.
    #[command(after_help = partition::EXAMPLES)]
    Partition(Invocation<partition::Args>),
    /// A fill-reducing ordering: each vertex's position, from 0.
    #[command(after_help = order::EXAMPLES)]
    Order(Invocation<order::Args>),
    /// Every measure and bound for a partition from any tool.
    #[command(after_help = score::EXAMPLES)]
    Score(Invocation<score::Args>),
    /// Several clustering methods on one graph, in a table of energies, accuracy and time.
    #[command(after_help = compare::EXAMPLES)]
    Compare(Invocation<compare::Args>),
    /// The graph in another format. Points, meshes and images become graphs.
    #[command(after_help = convert::EXAMPLES)]
    Convert(convert::Args),
    /// A seeded input whose answer is known.
    #[command(after_help = generate::EXAMPLES)]
    Generate(generate::Args),
    /// A script that completes commands and flags in a shell.
    #[command(after_help = manual::COMPLETION_EXAMPLES)]
    Completions(manual::Completions),
    /// The manual pages.
    #[command(after_help = manual::MAN_EXAMPLES)]
    Man(manual::Man),
}

/// A job with its input and output.
#[derive(Debug, Args)]
pub struct Invocation<J: Args> {
    /// A graph, table, array, mesh or image, gzipped or not; `-` is standard input.
    pub input: PathBuf,
    /// The result: .csv, .tsv or .parquet with ids, .npy, or for any other name or `-` one vertex a line. May be repeated.
    #[arg(short, long, value_name = "FILE")]
    pub output: Vec<PathBuf>,
    /// Draw the answer, as .png or .svg.
    #[arg(long, value_name = "FILE")]
    pub plot: Option<PathBuf>,
    /// Write the answer with its pictures and evidence as one .html page that works offline.
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Write where the pictures put each vertex: the embedding or layout, as .csv, .tsv, .parquet or .npy.
    #[arg(long, value_name = "FILE")]
    pub coordinates: Option<PathBuf>,
    /// The job's own flags.
    #[command(flatten)]
    pub job: J,
    /// How the input is read.
    #[command(flatten)]
    pub reading: Reading,
}

/// Runs a command line, whose first word is the program's name, and gives the exit status.
pub fn main(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    let args: Vec<OsString> = args.into_iter().map(Into::into).collect();
    let parsed = Cli::command().try_get_matches_from(&args).and_then(|matches| {
        Ok(Cli { label_files: LabelSource::files(&matches), ..Cli::from_arg_matches(&matches)? })
    });
    let cli = match parsed {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return error.exit_code() as u8;
        }
    };
    terminal::handle_interrupts();
    let Err(error) = cli.execute(&command_line(&args)) else { return 0 };
    let status = match error.kind() {
        // Whoever closed the pipe has all that they wanted.
        ErrorKind::System(io::ErrorKind::BrokenPipe) => return 0,
        ErrorKind::Cancelled => return 130,
        ErrorKind::Usage => 2,
        _ => 1,
    };
    _ = writeln!(io::stderr(), "error: {}", Front::Shell.word(&error.to_string()));
    status
}

/// The arguments as a shell would need them typed.
fn command_line(args: &[OsString]) -> String {
    let words = args.iter().skip(1).map(|word| {
        let word = word.to_string_lossy();
        shlex::try_quote(&word).map_or_else(|_| word.to_string(), String::from)
    });
    std::iter::once("cheeger".into()).chain(words).collect::<Vec<_>>().join(" ")
}

impl Cli {
    fn execute(&self, line: &str) -> Result<()> {
        match &self.command {
            Command::Spectrum(call) => self.invoke(call, line),
            Command::Bisect(call) => self.invoke(call, line),
            Command::Cluster(call) => self.invoke(call, line),
            Command::Partition(call) => self.invoke(call, line),
            Command::Order(call) => self.invoke(call, line),
            Command::Score(call) => self.invoke(call, line),
            Command::Compare(call) => self.invoke(call, line),
            Command::Convert(args) => self.report(&args.outputs(), &|monitor| args.run(monitor)),
            Command::Generate(args) => self.report(&args.outputs(), &|_| args.run()),
            Command::Completions(args) => args.run(),
            Command::Man(args) => args.run(),
        }
    }

    fn invoke<J: Job + Args>(&self, call: &Invocation<J>, command: &str) -> Result<()> {
        let Invocation { input, output, plot, report, coordinates, job, reading } = call;
        let pictures = Pictures {
            plot: plot.as_deref(),
            report: report.as_deref(),
            coordinates: coordinates.as_deref(),
            command,
        };
        pictures.check()?;
        let named =
            output.iter().chain(plot).chain(report).chain(coordinates).map(PathBuf::as_path);
        let outputs: Vec<_> = named.chain(job.side_paths()).collect();
        check_not_inputs(&outputs, &self.label_files)?;
        self.report(&outputs, &|monitor| {
            let reading = Reading {
                undrawn: plot.is_none() && report.is_none() && coordinates.is_none(),
                ..reading.clone()
            };
            if !reading.undrawn {
                check_outputs(&outputs, Some(input))?;
            }
            let outcome = run(job, Origin::File(input), &reading, output, monitor)?;
            pictures.write(outcome, monitor)
        })
    }

    /// Runs the work, and prints its notes and summary.
    fn report<'a>(
        &self,
        outputs: &[&Path],
        work: &(dyn Fn(&Monitor) -> Result<Outcome<'a>> + Sync),
    ) -> Result<()> {
        let piped = self.is_piped(outputs)?;
        // A bar would be drawn across a result that goes to the terminal.
        let bar = !(self.quiet || piped && io::IsTerminal::is_terminal(&io::stdout()));
        let outcome =
            terminal::with_progress(bar, |monitor| with_threads(self.threads, || work(monitor)))?;
        self.print(&outcome.summary(), piped)
    }

    /// Whether a result goes to standard output, which the JSON summary cannot share.
    pub fn is_piped(&self, outputs: &[&Path]) -> Result<bool> {
        let piped = outputs.iter().any(|path| *path == "-" || *path == "/dev/stdout");
        if piped && self.json {
            return Err(Error::usage(
                "--json and the result cannot share standard output; write the result to a file",
            ));
        }
        Ok(piped)
    }

    /// Prints the notes and the summary, which gives way to a result that is `piped`.
    pub fn print(&self, summary: &Summary, piped: bool) -> Result<()> {
        for note in summary.notes(Front::Shell).iter().filter(|_| !self.quiet) {
            _ = writeln!(io::stderr(), "note: {note}");
        }
        if let Some(plan) = self
            .verbose
            .then(|| summary.json(Front::Shell))
            .as_ref()
            .and_then(|all| all.get("plan"))
        {
            _ = writeln!(io::stderr(), "plan: {plan:#}");
        }
        let summary = if self.json {
            summary.json(Front::Shell).to_string()
        } else {
            summary.text(Front::Shell)
        };
        if !piped {
            writeln!(io::stdout(), "{summary}")
                .map_err(|error| Error::from(error).in_file("standard output"))?;
        } else if !self.quiet {
            _ = writeln!(io::stderr(), "{summary}");
        }
        Ok(())
    }
}
