//! The plot and the report of a finished run.

use std::path::Path;
use std::time::Instant;

use cheeger::Monitor;
use cheeger_io::write_whole;
use cheeger_plot::{PlotKind, Run, Subject};

use crate::{Error, Front, Outcome, Result};

impl Outcome<'_> {
    fn subject(&self) -> Result<Subject<'_>> {
        Subject::new(&self.dataset, self.answer.values.as_ref(), &self.answer.findings)
    }

    /// The picture that `--plot` writes, drawn on the current thread pool.
    pub fn plot(&self, kind: PlotKind) -> Result<Vec<u8>> {
        cheeger_plot::plot(&self.subject()?, kind)
    }

    /// The page that `--report` writes. It quotes `command` as the way to run the job again.
    pub fn report(&self, command: &str, front: Front) -> Result<String> {
        let summary = self.summary();
        let run = Run { command, summary: &summary.timeless(front), notes: &summary.notes(front) };
        cheeger_plot::report(&self.subject()?, &run)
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

/// The pictures that a command line asks for.
#[derive(Debug, Default)]
pub struct Pictures<'a> {
    /// Where the plot goes.
    pub plot: Option<&'a Path>,
    /// Where the report goes.
    pub report: Option<&'a Path>,
    /// How to run the job again.
    pub command: &'a str,
}

impl Pictures<'_> {
    /// Refuses wrong names before the work.
    pub fn check(&self) -> Result<()> {
        self.plot.map(|path| check_picture(path, true)).transpose()?;
        self.report.map_or(Ok(()), |path| check_picture(path, false))
    }

    /// Draws and saves them, and adds the time to the outcome's.
    pub fn write<'a>(&self, mut outcome: Outcome<'a>, monitor: &Monitor) -> Result<Outcome<'a>> {
        let start = Instant::now();
        let save = |path, bytes: &[u8]| write_whole(path, |out| Ok(out.write_all(bytes)?));
        if let Some(path) = self.plot {
            monitor.report("drawing the plot", 0.0)?;
            save(path, &outcome.plot(PlotKind::of_path(path)?)?)?;
        }
        if let Some(path) = self.report {
            monitor.report("making the report", 0.0)?;
            save(path, outcome.report(self.command, Front::Shell)?.as_bytes())?;
        }
        outcome.seconds.write += start.elapsed().as_secs_f64();
        Ok(outcome)
    }
}
