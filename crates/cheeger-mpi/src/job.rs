//! Read, distribute, solve, write.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use cheeger::distributed::{Communicator, DistributedGraph, Team, owner};
use cheeger::{ClusterOptions, Error as JobError};
use cheeger_cli::{Cli, Command, Invocation};
use cheeger_io::{Ids, agree, check_plain_output, read_shard, write_shards};
use cheeger_mpi::Mpi;
use cheeger_run::commands::{bisect, cluster, partition, spectrum};
use cheeger_run::{Answer, Error, Job, Result, Seconds, Summary, check_outputs};
use serde_json::json;

/// The user's id of a vertex. All ranks ask together.
type Namer<'a> = &'a dyn Fn(usize) -> String;

pub fn run(cli: &Cli, mpi: &Arc<Mpi>) -> Result<()> {
    match &cli.command {
        Command::Spectrum(call) => invoke(cli, call, mpi, |graph, _| {
            Ok(spectrum::answer(graph.spectrum(&call.job.options)?))
        }),
        Command::Bisect(call) => invoke(cli, call, mpi, |graph, _| {
            Ok(bisect::answer(graph.bisect(&call.job.options)?, &call.job.options))
        }),
        Command::Partition(call) => invoke(cli, call, mpi, |graph, _| {
            Ok(partition::answer(graph.partition(&call.job.options)?, &call.job.options))
        }),
        Command::Cluster(call) => invoke(cli, call, mpi, |graph, name| {
            let options = ClusterOptions {
                keep_fields: call.job.fields.is_some(),
                ..call.job.options.clone()
            };
            let id = |vertex| {
                let id = name(vertex);
                id.parse().ok().filter(|&id: &u64| id < 1 << 53).map_or(json!(id), |id| json!(id))
            };
            Ok(cluster::answer(
                graph.cluster(&options)?,
                Vec::new(),
                call.job.fields.as_deref(),
                id,
            ))
        }),
        _ => Err(Error::usage("this command runs on one machine; use cheeger")),
    }
}

fn invoke<J: Job + clap::Args>(
    cli: &Cli,
    call: &Invocation<J>,
    mpi: &Arc<Mpi>,
    solve: impl FnOnce(&DistributedGraph, Namer<'_>) -> cheeger::Result<Answer>,
) -> Result<()> {
    let communicator: Arc<dyn Communicator> = mpi.clone();
    let (team, mut clock) = (Team::new(&communicator), Instant::now());
    let mut lap =
        || team.max(std::mem::replace(&mut clock, Instant::now()).elapsed().as_secs_f64());
    call.job.check()?;
    let results = || call.output.iter().map(|path| path.as_path());
    let outputs: Vec<&Path> = results().chain(call.job.side_paths()).collect();
    let piped = cli.is_piped(&outputs)?;
    agree(team, if team.rank() == 0 { check_shared(&outputs, &call.input) } else { Ok(()) })?;

    let mut options = call.reading.options.clone();
    options.pattern_if_needed |= J::READS_PATTERNS;
    let shard = read_shard(team, &call.input, &options)?;
    let (read, starts) = (lap(), team.starts(shard.ids.count()));
    mpi.take_traffic();
    let in_file = |error: Error| error.in_file(call.input.display());
    let graph = DistributedGraph::new(Arc::clone(&communicator), shard.rows)
        .map_err(|error| in_file(error.into()))?;
    let components = graph.component_count();
    let build = lap();
    mpi.take_traffic();

    let name = |vertex: usize| id_of(team, &starts, &shard.ids, vertex as u64);
    let found = solve(&graph, &name).map_err(|error| match error {
        JobError::Vertex { vertex, problem } => {
            Error::refused(format!("vertex {} {problem}", name(vertex)))
        }
        other => other.into(),
    });
    let (mut found, traffic, solve) = (found.map_err(in_file)?, mpi.take_traffic(), lap());
    let side_outputs = found.side_outputs.iter().map(|(path, values)| (path.as_path(), values));
    for (path, values) in results().zip(found.values.iter().cycle()).chain(side_outputs) {
        write_shards(team, path, &shard.ids, values)?;
    }
    let write = lap();

    let most = |count: u64| team.max(count as f64) as u64;
    found.key("threads", rayon::current_num_threads());
    found.key("ranks", team.ranks()).row("ranks", team.ranks()).key(
        "traffic",
        json!({
            "ghosts": most(graph.ghost_count() as u64),
            "messages": most(traffic.messages),
            "bytes": most(traffic.bytes),
            "collectives": most(traffic.collectives),
        }),
    );
    let summary = Summary {
        name: &call.input.display().to_string(),
        read_as: &shard.description,
        counts: [graph.vertex_count() as usize, graph.edge_count() as usize, components],
        input_notes: &shard.notes,
        answer: &found,
        seconds: Seconds { read, build, solve, write },
    };
    if team.rank() == 0 { cli.print(&summary, piped) } else { Ok(()) }
}

/// Refuses outputs that many ranks cannot write.
fn check_shared(outputs: &[&Path], input: &Path) -> Result<()> {
    outputs.iter().try_for_each(|path| check_plain_output(path))?;
    check_outputs(outputs, Some(input))
}

/// An id is an integer, in a two-mode network after the letter of its mode.
fn id_of(team: Team<'_>, starts: &[u64], ids: &Ids, vertex: u64) -> String {
    let ask = |part: fn(&str) -> u64| {
        let mut asked = [vertex];
        let own = |vertex: u64| part(&ids.text((vertex - starts[team.rank()]) as usize));
        team.ask(&mut asked, |vertex| owner(starts, vertex), own);
        asked[0]
    };
    let mode = ask(|id| id.bytes().next().filter(u8::is_ascii_alphabetic).map_or(0, u64::from));
    let number = ask(|id| id.trim_start_matches(['a', 'b']).parse().unwrap_or(0));
    if mode == 0 { number.to_string() } else { format!("{}{number}", char::from(mode as u8)) }
}
