//! The plot and the report of a finished run.

use std::path::Path;
use std::time::Instant;

use cheeger::Monitor;
use cheeger_io::write_whole;
use cheeger_plot::{PlotKind, Run, Subject};

use crate::{Error, Outcome, Result};

impl Outcome<'_> {
    fn subject(&self) -> Result<Subject<'_>> {
        Subject::new(&self.dataset, self.answer.values.as_ref(), &self.answer.findings)
    }

    /// The picture that `--plot` writes, drawn on the current thread pool.
    pub fn plot(&self, kind: PlotKind) -> Result<Vec<u8>> {
        cheeger_plot::plot(&self.subject()?, kind)
    }

    /// The page that `--report` writes. It quotes `command` as the way to run the job again.
    pub fn report(&self, command: &str) -> Result<String> {
        let notes: Vec<_> = self.notes().cloned().collect();
        let run =
            Run { command, summary: &self.timeless_summary().lines.join("\n"), notes: &notes };
        cheeger_plot::report(&self.subject()?, &run)
    }
}

/// The pictures that a command line asks for.
pub(crate) struct Pictures<'a> {
    pub plot: Option<&'a Path>,
    pub report: Option<&'a Path>,
    pub command: &'a str,
}

impl Pictures<'_> {
    /// Refuses a name that does not say what the file holds.
    pub fn check(&self) -> Result<()> {
        self.plot.map(PlotKind::of_path).transpose()?;
        let is_page = |path: &Path| {
            let end = path.extension().unwrap_or_default().to_ascii_lowercase();
            end == "html" || end == "htm" || path == "-"
        };
        match self.report.filter(|path| !is_page(path)) {
            Some(path) => {
                Err(Error::usage("a report is HTML; end the name in .html").in_file(path.display()))
            }
            None => Ok(()),
        }
    }

    pub fn write(&self, outcome: &mut Outcome, monitor: &Monitor) -> Result<()> {
        let start = Instant::now();
        let save = |path, bytes: &[u8]| write_whole(path, |out| Ok(out.write_all(bytes)?));
        if let Some(path) = self.plot {
            monitor.report("drawing the plot", 0.0)?;
            save(path, &outcome.plot(PlotKind::of_path(path)?)?)?;
        }
        if let Some(path) = self.report {
            monitor.report("making the report", 0.0)?;
            save(path, outcome.report(self.command)?.as_bytes())?;
        }
        outcome.seconds.write += start.elapsed().as_secs_f64();
        Ok(())
    }
}
