//! The steps that every command shares: read, build, solve, write.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use cheeger::Monitor;
use cheeger_io::{ErrorKind, Input, ReadOptions, check_output, check_values_output, write_values};

use crate::neighbors::{self, NeighborArgs};
use crate::{Answer, Dataset, Domain, Error, Job, Result, Seconds, Summary};

/// How the input is read and becomes a graph.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// How the file is read.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: ReadOptions,
    /// Work on the largest connected component. Other vertices keep their rows, with -1 or NaN.
    #[arg(long)]
    pub largest_component: bool,
    /// How points become a graph.
    #[command(flatten)]
    #[serde(flatten)]
    pub neighbors: NeighborArgs,
    /// Whether no picture will follow, so that points can be freed once they have a graph.
    #[arg(skip)]
    #[serde(skip)]
    pub undrawn: bool,
    /// The files of labels that the job reads, which no output may replace.
    #[arg(skip)]
    #[serde(skip)]
    pub label_files: Vec<PathBuf>,
}

/// Where the input is.
#[derive(Debug)]
pub enum Origin<'path, 'data> {
    /// In a file, or on standard input for `-`.
    File(&'path Path),
    /// In memory.
    Memory(Box<Input<'data>>),
}

/// A finished run.
#[derive(Debug)]
pub struct Outcome<'a> {
    /// What the job ran on.
    pub dataset: Dataset<'a>,
    /// What it found.
    pub answer: Answer,
    /// How long it took.
    pub seconds: Seconds,
}

impl Outcome<'_> {
    /// The same outcome, sharing no memory with the input.
    pub fn into_owned(self) -> Outcome<'static> {
        Outcome { dataset: self.dataset.into_owned(), answer: self.answer, seconds: self.seconds }
    }

    /// What is printed of it.
    pub fn summary(&self) -> Summary<'_> {
        let Self { dataset, answer, seconds } = self;
        Summary {
            name: &dataset.name,
            read_as: &dataset.description,
            counts: [dataset.vertex_count(), dataset.graph.edge_count(), dataset.components()],
            input_notes: &dataset.notes,
            answer,
            seconds: *seconds,
        }
    }
}

/// Runs `work` on a pool of this many threads, or of one for each core.
pub fn with_threads<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    const MOST: usize = 1024;
    if let Some(threads) = threads.filter(|threads| !(1..=MOST).contains(threads)) {
        return Err(Error::usage(format!("`threads` is {threads}; give 1 to {MOST}")));
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|error| {
        Error::refused(format!("cannot start the threads ({error}); give fewer with `threads`"))
    })?
    .install(work)
}

/// Runs a job on the current thread pool, and writes its result to each of `results`.
pub fn run<'a, J: Job>(
    job: &J,
    origin: Origin<'_, 'a>,
    reading: &Reading,
    results: &[PathBuf],
    monitor: &Monitor,
) -> Result<Outcome<'a>> {
    let mut clock = Stopwatch(Instant::now());
    job.check()?;
    job.domain().map_or(Ok(()), Domain::check)?;
    if !results.is_empty() && !J::HAS_VALUES {
        return Err(Error::usage("this command has no result for each vertex; leave out `output`"));
    }
    let results = || results.iter().map(PathBuf::as_path);
    let of_values = || results().chain(job.side_paths());
    let outputs: Vec<_> = of_values().chain(job.stiffness_path()).collect();
    check_outputs(&outputs, if let Origin::File(path) = origin { Some(path) } else { None })?;
    check_not_inputs(&outputs, &reading.label_files)?;
    let purpose = Purpose::Job {
        reads_patterns: J::READS_PATTERNS,
        knows_nets: J::KNOWS_NETS,
        keeps_links: job.keeps_links(),
        domain: job.domain(),
    };
    let (dataset, mut seconds) = load(origin, reading, purpose, monitor, &mut clock)?;
    of_values().try_for_each(|path| check_values_output(path, &dataset))?;
    let mut answer = job.run(&dataset, monitor).map_err(|error| dataset.explain(error))?;
    if let Some(labels) = answer
        .values
        .as_ref()
        .and_then(|values| values.labels.as_ref())
        .filter(|_| dataset.netlist.is_some())
    {
        answer.nets_cut(&dataset, &labels.clone());
    }
    seconds.solve = clock.lap();
    let side_outputs = answer.side_outputs.iter().map(|(path, values)| (path.as_path(), values));
    for (path, values) in results().zip(answer.values.iter().cycle()).chain(side_outputs) {
        monitor.check()?;
        match write_values(path, &dataset, values) {
            // Whoever closed a pipe has all that they wanted, but the other files are still due.
            Err(error) if error.kind() == ErrorKind::System(io::ErrorKind::BrokenPipe) => {}
            notes => answer.notes.extend(notes?),
        }
    }
    job.stiffness_path().map_or(Ok(()), |path| cheeger_io::write_stiffness(path, &dataset))?;
    seconds.write = clock.lap();
    Ok(Outcome { dataset, answer, seconds })
}

/// What an input is loaded for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    Job {
        reads_patterns: bool,
        knows_nets: bool,
        keeps_links: bool,
        domain: Option<Domain<'a>>,
    },
    /// To be written again, with every vertex that it lists.
    Conversion,
}

/// Reads the input and makes its graph.
pub(crate) fn load<'a>(
    origin: Origin<'_, 'a>,
    reading: &Reading,
    purpose: Purpose<'_>,
    monitor: &Monitor,
    clock: &mut Stopwatch,
) -> Result<(Dataset<'a>, Seconds)> {
    let mut options = reading.options.clone();
    if let Purpose::Job { reads_patterns, keeps_links, .. } = purpose {
        options.pattern_if_needed |= reads_patterns;
        options.keeps_links = keeps_links;
    }
    if options.directed && !options.keeps_links {
        return Err(Error::usage(
            "only score, and cluster with `method=leiden`, use directions; leave out `directed`, and if weights differ by direction give `symmetrize`",
        ));
    }
    options.nearest = Some(reading.neighbors.neighbors);
    monitor.report("reading", 0.0)?;
    let mut input = match origin {
        Origin::File(path) => cheeger_io::read(path, &options)?,
        Origin::Memory(mut input) => {
            input.unweighted |= options.unweighted;
            *input
        }
    };
    let mut seconds = Seconds { read: clock.lap(), ..Seconds::default() };
    monitor.report("building the graph", 0.0)?;
    let domain = if let Purpose::Job { domain, .. } = purpose { domain } else { None };
    domain.map_or(Ok(()), |domain| domain.prepare(&mut input, reading))?;
    let mut border = None;
    let mut dataset = input.build(|points, notes| {
        if !domain.is_some_and(Domain::is_shape) {
            return neighbors::connect(points, &reading.neighbors, monitor, notes);
        }
        let (graph, on_border) = crate::domain::cloud(points, monitor, notes)?;
        border = Some(on_border);
        Ok(graph)
    })?;
    let rows = |border: Vec<u32>| {
        border.iter().filter_map(|&v| Some(dataset.row(v as usize)? as u32)).collect()
    };
    let border = border.map(rows);
    if !matches!(purpose, Purpose::Conversion) {
        dataset.leave_out_unused()?;
    }
    if dataset.netlist.is_some() && !matches!(purpose, Purpose::Job { knows_nets: true, .. }) {
        let note = "a graph of cliques and stars stands in for the nets; only partition cuts the nets themselves";
        dataset.notes.push(note.into());
    }
    // Points in up to three dimensions are the positions of outputs too.
    dataset.points.take_if(|points| reading.undrawn && points.dimension() > 3);
    seconds.build = clock.lap();
    if reading.largest_component {
        dataset.keep_largest_component()?;
    }
    if let Some(domain) = domain {
        domain.apply(&mut dataset, border).map_err(|error| dataset.explain(error))?;
    }
    dataset.components();
    monitor.report("solving", 0.0)?;
    seconds.read += clock.lap();
    Ok((dataset, seconds))
}

fn resolved(path: &Path) -> Option<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path)).ok()
}

/// Refuses outputs that would replace one of these inputs, or the file on standard input.
pub fn check_not_inputs(outputs: &[&Path], inputs: &[impl AsRef<Path>]) -> Result<()> {
    let inputs = inputs.iter().map(AsRef::as_ref);
    let inputs: Vec<_> = inputs
        .map(|path| resolved(if path == "-" { "/dev/stdin".as_ref() } else { path }))
        .collect();
    match outputs.iter().find(|path| path.is_file() && inputs.contains(&resolved(path))) {
        Some(path) => {
            Err(Error::usage("this is an input, which the output would replace; name another file")
                .in_file(path.display()))
        }
        None => Ok(()),
    }
}

/// Refuses outputs that cannot be written, or that would replace the input or one another.
pub fn check_outputs(outputs: &[&Path], input: Option<&Path>) -> Result<()> {
    check_not_inputs(outputs, input.as_slice())?;
    for (at, &path) in outputs.iter().enumerate() {
        let same = |other: &Path| resolved(other) == resolved(path);
        if outputs[..at].iter().any(|other| same(other)) && (path.is_file() || !path.exists()) {
            return Err(Error::usage("two outputs have this name; give each its own")
                .in_file(path.display()));
        }
        check_output(path)?;
    }
    Ok(())
}

/// Times consecutive phases.
pub(crate) struct Stopwatch(pub Instant);

impl Stopwatch {
    /// The seconds since the last lap.
    pub fn lap(&mut self) -> f64 {
        let start = std::mem::replace(&mut self.0, Instant::now());
        (self.0 - start).as_secs_f64()
    }
}
