//! The commands.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Instant;

use cheeger::Monitor;
use cheeger_io::{Content, Format, Input};
use cheeger_run::commands::{self, bisect, cluster, compare, order, partition, score, spectrum};
use cheeger_run::{
    Answer, Dataset, DomainArgs, Job, LabelSource, Labels, Reading, Result, keyword,
};
use clap::Args;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::arrays::Array;
use crate::keywords::{Parsed, command, parse};
use crate::outcome::{Outcome, ids_to_python};
use crate::source::Source;
use crate::worker::work;

#[derive(Args, Deserialize)]
struct Call<J: Args> {
    #[command(flatten)]
    #[serde(flatten)]
    job: J,
    /// Also write the result: .csv or .tsv with ids, .npy, or for any other name one vertex a line.
    #[arg(long)]
    output: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    reading: Reading,
}

/// `convert` for an input in memory, or without a file to write.
#[derive(Args, Deserialize)]
struct Convert {
    /// The file to write, in the format that its name asks for.
    #[arg(long)]
    file: Option<PathBuf>,
    /// The format to write, where the name does not tell [default: edges].
    #[arg(long, ignore_case = true)]
    to: Option<Format>,
}

impl Job for Convert {
    const HAS_VALUES: bool = false;

    fn run(&self, dataset: &Dataset, _: &Monitor) -> Result<Answer> {
        let mut answer = Answer::default();
        answer.show_input(dataset, None);
        if let Some(file) = &self.file {
            answer.notes = cheeger_io::write_graph(file, self.to, dataset)?;
            answer.row("output", file.display());
        }
        Ok(answer)
    }
}

/// Labels from memory by their keywords: an index for each row, and the names that they index.
type Given = HashMap<String, (Array<u32>, Vec<String>)>;

/// Moves the labels of one keyword, if they were given, to their place in a job.
fn place(given: &mut Given, keyword: &str, place: &mut Option<LabelSource>) {
    if let Some((indices, names)) = given.remove(keyword) {
        *place = Some(LabelSource::Given(Labels { indices: indices.values().to_vec(), names }));
    }
}

/// A job as Python calls it.
trait Function: Job + Args + DeserializeOwned + Send + 'static {
    fn prepare(&mut self, _given: &mut Given) {}

    fn domain_args(&mut self) -> Option<&mut DomainArgs> {
        None
    }
}

impl Function for spectrum::Args {
    fn domain_args(&mut self) -> Option<&mut DomainArgs> {
        Some(&mut self.domain)
    }
}

impl Function for bisect::Args {
    fn domain_args(&mut self) -> Option<&mut DomainArgs> {
        Some(&mut self.domain)
    }
}

impl Function for order::Args {}

impl Function for Convert {}

impl Function for cluster::Args {
    fn domain_args(&mut self) -> Option<&mut DomainArgs> {
        Some(&mut self.domain)
    }

    fn prepare(&mut self, given: &mut Given) {
        place(given, "labels", &mut self.guidance.labels);
        place(given, "init", &mut self.guidance.init);
        place(given, "absorbing", &mut self.absorbing);
    }
}

impl Function for compare::Args {
    fn prepare(&mut self, given: &mut Given) {
        place(given, "labels", &mut self.guidance.labels);
        place(given, "init", &mut self.guidance.init);
        place(given, "truth", &mut self.truth);
    }
}

impl Function for partition::Args {
    fn prepare(&mut self, given: &mut Given) {
        place(given, "fixed", &mut self.fixed);
        place(given, "init", &mut self.init);
    }
}

impl Function for score::Args {
    fn domain_args(&mut self) -> Option<&mut DomainArgs> {
        Some(&mut self.domain)
    }

    fn prepare(&mut self, given: &mut Given) {
        let mut parts = None;
        place(given, "parts", &mut parts);
        place(given, "truth", &mut self.truth);
        if let Some(parts) = parts {
            self.parts = parts;
        }
    }
}

/// Evaluates `$body` with `$job` as the type of the named command.
macro_rules! with_job {
    ($name:expr, $job:ident => $body:expr) => {
        with_job!(@ $name, $job, $body, "spectrum" spectrum::Args, "bisect" bisect::Args,
            "cluster" cluster::Args, "partition" partition::Args, "score" score::Args,
            "order" order::Args, "compare" compare::Args, "convert" Convert)
    };
    (@ $name:expr, $job:ident, $body:expr, $($word:literal $type:ty),*) => {
        match $name {
            $($word => {
                type $job = $type;
                $body
            })*
            other => Err(PyValueError::new_err(format!("there is no command {other}"))),
        }
    };
}

/// Runs a command on an input. `is_drawn` says that a picture will follow.
#[pyfunction]
pub fn run(
    name: &str,
    source: Source,
    options: &Bound<'_, PyDict>,
    labels: Given,
    is_drawn: bool,
    progress: Option<&Bound<'_, PyAny>>,
) -> PyResult<Outcome> {
    with_job!(name, J => run_job::<J>(name, source, options, labels, is_drawn, progress))
}

fn run_job<J: Function>(
    name: &str,
    source: Source,
    options: &Bound<'_, PyDict>,
    mut labels: Given,
    is_drawn: bool,
    progress: Option<&Bound<'_, PyAny>>,
) -> PyResult<Outcome> {
    let Parsed { options: Call { mut job, output, reading }, threads, label_files } =
        parse::<Call<J>>(name, None, options)?;
    let reading = Reading { label_files, ..reading };
    job.prepare(&mut labels);
    if let Some(domain) = job.domain_args() {
        place(&mut labels, "held", &mut domain.held);
        domain.given_masses = source.masses.as_ref().map(|masses| masses.values().to_vec());
    }
    // The source travels back even with an error, so that its arrays are released under the GIL.
    let (outcome, _source) = work(options.py(), threads, progress, move |monitor| {
        let mut options = reading.options.clone();
        options.pattern_if_needed = J::READS_PATTERNS;
        options.keeps_links = job.keeps_links();
        options.nearest = Some(reading.neighbors.neighbors);
        let start = Instant::now();
        let origin = source.origin(&options);
        let converting = start.elapsed().as_secs_f64();
        let run = |origin| cheeger_run::run(&job, origin, &reading, output.as_slice(), monitor);
        let outcome = origin.and_then(run).map(|mut outcome| {
            outcome.seconds.read += converting;
            outcome.dataset.points.take_if(|_| !is_drawn && source.has_bulky_points());
            outcome.into_owned()
        });
        Ok((outcome, source))
    })?;
    Ok(Outcome::new(outcome.map_err(crate::worker::exception)?, threads))
}

/// The ids of a file or a table, and the number of coordinates if it holds points.
#[pyfunction]
pub fn read_ids<'py>(
    name: &str,
    source: Source,
    options: &Bound<'py, PyDict>,
) -> PyResult<(Bound<'py, PyAny>, usize)> {
    let input = with_job!(name, J => read_input::<J>(name, source, options))?;
    let dimension =
        if let Content::Points(points) = &input.content { points.dimension() } else { 0 };
    Ok((ids_to_python(options.py(), &input.ids)?, dimension))
}

fn read_input<J: Function>(
    name: &str,
    source: Source,
    options: &Bound<'_, PyDict>,
) -> PyResult<Input<'static>> {
    let Parsed { options: Call { job, mut reading, .. }, threads, .. } =
        parse::<Call<J>>(name, None, options)?;
    (reading.options.pattern_if_needed, reading.options.keeps_links) = (true, true);
    work(options.py(), threads, None, move |_| {
        let mut input = source.read(&reading.options)?;
        job.domain().map_or(Ok(()), |domain| domain.prepare(&mut input, &reading))?;
        Ok(input)
    })
}

/// Converts one file into another.
#[pyfunction]
pub fn convert_file(options: &Bound<'_, PyDict>) -> PyResult<Outcome> {
    let Parsed { options: args, threads, .. } =
        parse::<commands::convert::Args>("convert", None, options)?;
    Ok(Outcome::new(work(options.py(), threads, None, move |monitor| args.run(monitor))?, threads))
}

/// Makes a seeded input.
#[pyfunction]
pub fn generate(kind: &str, options: &Bound<'_, PyDict>) -> PyResult<Outcome> {
    let Parsed { options: args, threads, .. } =
        parse::<commands::generate::Args>("generate", Some(kind), options)?;
    Ok(Outcome::new(work(options.py(), threads, None, move |_| args.run())?, threads))
}

/// The keywords of a command, each with its help.
#[pyfunction]
pub fn keywords(name: &str) -> PyResult<Vec<(String, String)>> {
    let command = with_job!(name, J => Ok(command::<Call<J>>()))?;
    let describe = |flag: &clap::Arg| {
        let mut help = flag.get_help().map(ToString::to_string).unwrap_or_default();
        if flag.get_action().takes_values() {
            let choices = flag.get_possible_values();
            let choices: Vec<_> = choices.iter().map(|choice| choice.get_name()).collect();
            if !choices.is_empty() && !flag.is_hide_possible_values_set() {
                help += &format!(" [{}]", choices.join(", "));
            }
            if let [default] = flag.get_default_values() {
                help += &format!(" [default: {}]", default.to_string_lossy());
            }
        }
        (keyword(flag), help)
    };
    Ok(command.get_arguments().map(describe).collect())
}
