//! The plot, the report and the coordinates of a finished run, with the work that only they need.

use std::path::Path;
use std::time::Instant;

use cheeger::layout::{FactorPattern, Layout, LayoutOptions, layout};
use cheeger::{Floor, Laplacian, Monitor, NONE, sweep_profile};
use cheeger_io::{Format, check_plain_output, write_values, write_whole};
use cheeger_plot::{Detail, Evidence, PlotKind, Run, Subject, number, own_positions};

use crate::{Error, Front, Outcome, Result, Values};

/// The cells along a side of the picture of a matrix.
const MATRIX_SIDE: usize = 400;

impl Outcome<'_> {
    /// The layout, unless the input has positions of its own. It is computed once.
    fn layout(&self, monitor: &Monitor) -> Result<Option<&Layout>> {
        let kept = &self.answer.findings.layout;
        if kept.get().is_none() && own_positions(&self.dataset).is_none() {
            let options = LayoutOptions { monitor: monitor.clone(), ..LayoutOptions::default() };
            _ = kept.set(layout(&self.dataset.graph, &options)?);
        }
        Ok(kept.get())
    }

    /// Where the pictures put each vertex, as the columns `x`, `y` and, in space, `z`.
    pub fn coordinates(&self, monitor: &Monitor) -> Result<Values> {
        let positions: Vec<[f64; 3]> = match self.layout(monitor)? {
            Some(layout) => layout.positions.iter().map(|place| place.map(f64::from)).collect(),
            None => own_positions(&self.dataset).unwrap_or_default(),
        };
        let width = if positions.iter().all(|position| position[2] == 0.0) { 2 } else { 3 };
        let mut values = Values::matrix(
            "",
            width,
            positions.iter().flat_map(|position| &position[..width]).copied().collect(),
        );
        values.columns = ["x", "y", "z"][..width].iter().map(|&name| name.into()).collect();
        Ok(values)
    }

    fn evidence(&self, monitor: &Monitor) -> Result<Evidence<'_>> {
        let (graph, mut evidence) = (
            &self.dataset.graph,
            Evidence { layout: self.layout(monitor)?, ..Evidence::default() },
        );
        match (&self.answer.findings.detail, &self.answer.values) {
            (Detail::Bisection { laplacian, .. }, Some(values)) => {
                evidence.sweep = sweep_profile(graph, *laplacian, &values.reals)?;
            }
            (Detail::Ordering(positions), _) => {
                evidence.factor = Some(FactorPattern::new(graph, positions, MATRIX_SIDE)?)
            }
            _ => {}
        }
        Ok(evidence)
    }

    /// How far from the best the answer is, for the jobs that compute no bound themselves.
    fn verdict(&self, monitor: &Monitor) -> Option<String> {
        let labels = self.answer.values.as_ref()?.labels.as_deref()?;
        let (is_partition, laplacian, value) = match self.answer.findings.detail {
            _ if labels.contains(&NONE) || labels.iter().all(|&label| label == labels[0]) => {
                return None;
            }
            // The spectrum of the graph that stands in for nets says nothing of their cut.
            Detail::Partition(cut) if self.dataset.netlist.is_none() => {
                (true, Laplacian::Combinatorial, cut)
            }
            Detail::Clustering { laplacian, normalized_cut, .. } => {
                (false, laplacian, normalized_cut)
            }
            _ => return None,
        };
        if value == 0.0 {
            return Some("No edge is cut, so no answer cuts less.".into());
        }
        let floor = Floor::estimate(&self.dataset.graph, labels, laplacian, monitor).ok()?;
        let (rivals, measure, bound) = match is_partition {
            true => ("partition with these sizes", "cut", floor.cut),
            false => ("division into as many clusters", "normalised cut", floor.normalized_cut),
        };
        if bound <= 0.0 {
            return Some(format!(
                "The graph is in pieces, so its spectrum sets no floor under the {measure}."
            ));
        }
        Some(format!(
            "No {rivals} has a {measure} under about {}, so this one, at {}, is within a factor of {} of \
             the best. The bound is an estimate from the spectrum, and is often far below the best.",
            number(format!("{bound:.2e}").parse().unwrap_or(bound)),
            number(value),
            number((10.0 * value / bound).ceil() / 10.0)
        ))
    }

    fn subject<'a>(&'a self, evidence: &'a Evidence) -> Result<Subject<'a>> {
        Subject::new(&self.dataset, self.answer.values.as_ref(), &self.answer.findings, evidence)
    }

    /// The picture that `--plot` writes, drawn on the current thread pool.
    pub fn plot(&self, kind: PlotKind, monitor: &Monitor) -> Result<Vec<u8>> {
        let evidence = self.evidence(monitor)?;
        monitor.report("drawing the plot", 0.0)?;
        cheeger_plot::plot(&self.subject(&evidence)?, kind)
    }

    /// The page that `--report` writes. It quotes `command` as the way to run the job again.
    pub fn report(&self, command: &str, front: Front, monitor: &Monitor) -> Result<String> {
        let (evidence, verdict) = rayon::join(|| self.evidence(monitor), || self.verdict(monitor));
        let (evidence, summary) = (Evidence { verdict, ..evidence? }, self.summary());
        monitor.report("making the report", 0.0)?;
        let run = Run { command, summary: &summary.timeless(front), notes: &summary.notes(front) };
        cheeger_plot::report(&self.subject(&evidence)?, &run)
    }
}

/// Refuses a name for a plot or a report that does not say what the file holds.
pub fn check_picture(path: &Path, is_plot: bool) -> Result<()> {
    let end = path.extension().unwrap_or_default().to_ascii_lowercase();
    if is_plot {
        PlotKind::of_path(path)?;
    } else if end != "html" && end != "htm" && path != "-" {
        return Err(Error::usage("a report is HTML; end the name in .html").in_file(path.display()));
    }
    Ok(())
}

/// Refuses a name for coordinates that asks for anything but a table or an array.
fn check_coordinates(path: &Path) -> Result<()> {
    match Format::of_path(path) {
        Some(Format::Parquet | Format::Arrow) => Ok(()),
        _ => check_plain_output(path).map_err(|_| {
            Error::usage(
                "coordinates are a table or an array; end the name in .csv, .tsv, .parquet or .npy",
            )
            .in_file(path.display())
        }),
    }
}

/// The pictures that a command line asks for.
#[derive(Debug, Default)]
pub struct Pictures<'a> {
    /// Where the plot goes.
    pub plot: Option<&'a Path>,
    /// Where the report goes.
    pub report: Option<&'a Path>,
    /// Where the coordinates of the pictures go.
    pub coordinates: Option<&'a Path>,
    /// How to run the job again.
    pub command: &'a str,
}

impl Pictures<'_> {
    /// Refuses wrong names before the work.
    pub fn check(&self) -> Result<()> {
        self.plot.map(|path| check_picture(path, true)).transpose()?;
        self.coordinates.map(check_coordinates).transpose()?;
        self.report.map_or(Ok(()), |path| check_picture(path, false))
    }

    /// Draws and saves them, and adds the time to the outcome's.
    pub fn write<'a>(&self, mut outcome: Outcome<'a>, monitor: &Monitor) -> Result<Outcome<'a>> {
        let start = Instant::now();
        let save = |path, bytes: &[u8]| write_whole(path, |out| Ok(out.write_all(bytes)?));
        if let Some(path) = self.plot {
            save(path, &outcome.plot(PlotKind::of_path(path)?, monitor)?)?;
        }
        if let Some(path) = self.report {
            save(path, outcome.report(self.command, Front::Shell, monitor)?.as_bytes())?;
        }
        if let Some(path) = self.coordinates {
            let notes = write_values(path, &outcome.dataset, &outcome.coordinates(monitor)?)?;
            outcome.answer.notes.extend(notes);
        }
        outcome.seconds.write += start.elapsed().as_secs_f64();
        Ok(outcome)
    }
}
