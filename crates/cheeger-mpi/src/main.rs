//! The `cheeger-mpi` command: the flags and outputs of `cheeger`, on many ranks.

mod cores;
mod job;

use std::io::{self, Write};
use std::process::ExitCode;

use cheeger_cli::Cli;
use cheeger_io::ErrorKind;
use cheeger_mpi::Mpi;
use cheeger_run::{Error, Front, Result, with_threads};
use clap::parser::ValueSource;
use clap::{ArgMatches, CommandFactory, FromArgMatches};
use mpi::traits::Communicator;

const COMMANDS: [&str; 4] = ["spectrum", "bisect", "cluster", "partition"];
/// The flags that need the whole input on one machine. The library refuses further options.
const ONE_MACHINE: [&str; 26] = [
    "around",
    "boundary",
    "held",
    "mass",
    "mass_output",
    "stiffness_output",
    "hierarchy",
    "directed",
    "two_mode",
    "plot",
    "report",
    "coordinates",
    "largest_component",
    "sheet",
    "ids",
    "mesh_graph",
    "common_nodes",
    "neighbors",
    "metric",
    "standardize",
    "labels",
    "init",
    "fixed",
    "halo",
    "node_parts",
    "absorbing",
];

fn main() -> ExitCode {
    let Some((universe, _)) = mpi::initialize_with_threading(mpi::Threading::Serialized) else {
        return ExitCode::FAILURE;
    };
    // The other ranks would wait for ever for one that unwinds.
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        report(panic);
        std::process::abort();
    }));
    let world = universe.world();
    let speaks = world.rank() == 0;
    let matches = match Cli::command().name("cheeger-mpi").try_get_matches() {
        Ok(matches) => matches,
        Err(error) => {
            _ = speaks.then(|| error.print());
            return ExitCode::from(error.exit_code() as u8);
        }
    };
    let Err(error) = run(&world, &matches) else { return ExitCode::SUCCESS };
    // The first rank's own error is the one with its kind, and the launcher passes on its status.
    if !speaks {
        return ExitCode::SUCCESS;
    }
    _ = writeln!(io::stderr(), "error: {}", Front::Shell.word(&error.to_string()));
    ExitCode::from(if error.kind() == ErrorKind::Usage { 2 } else { 1 })
}

fn run(world: &impl Communicator, matches: &ArgMatches) -> Result<()> {
    let cli = Cli::from_arg_matches(matches).map_err(|error| Error::usage(error.to_string()))?;
    let Some((_, flags)) = matches.subcommand().filter(|(name, _)| COMMANDS.contains(name)) else {
        return Err(Error::usage(format!(
            "only {} run on many ranks; use cheeger",
            COMMANDS.join(", ")
        )));
    };
    let given = flags
        .ids()
        .map(clap::Id::as_str)
        .filter(|id| flags.value_source(id) == Some(ValueSource::CommandLine));
    if let Some(flag) = given.into_iter().find(|id| ONE_MACHINE.contains(id)) {
        let flag = flag.replace('_', "-");
        return Err(Error::usage(format!(
            "--{flag} is not available on many ranks; leave it out, or run on one machine"
        )));
    }
    let threads = cli.threads.unwrap_or_else(|| cores::own_threads(world));
    let mpi = Mpi::new(world)?;
    with_threads(Some(threads), || job::run(&cli, &mpi))
}
