//! The report: one HTML file that needs nothing else.

mod columns;
mod data;
mod sample;
mod tables;

use cheeger_io::{Error, Result};
use minijinja::{Environment, context};

use crate::parts::Parts;
use crate::scene::Scene;
use crate::{Subject, charts, thumbnails};

/// The width of a chart, which fits a phone at full size.
const CHART_WIDTH: f32 = 356.0;

/// The page draws on a plain canvas. The libraries for so many marks need WebGL, which remote
/// desktops and headless browsers often lack, and each is larger than most reports.
const SCRIPT: [&str; 7] = [
    include_str!("script/data.js"),
    include_str!("script/view.js"),
    include_str!("script/paint.js"),
    include_str!("script/marks.js"),
    include_str!("script/lists.js"),
    include_str!("script/input.js"),
    include_str!("script/main.js"),
];

/// How a result came about.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a> {
    /// The command or call that gives it again.
    pub command: &'a str,
    /// The readable summary.
    pub summary: &'a str,
    /// The notes of all phases.
    pub notes: &'a [String],
}

/// The text of a report.
pub fn report(subject: &Subject, run: &Run) -> Result<String> {
    let (scene, parts) = rayon::join(|| Scene::new(subject), || Parts::new(subject));
    let beside = || {
        let charts = charts::evidence(subject, &parts, CHART_WIDTH).into_iter();
        let charts = charts.chain(charts::further(subject, &parts, CHART_WIDTH));
        let figure = |chart: charts::Chart| {
            let svg = chart.figure.svg(chart.title)?;
            Ok(context! { title => chart.title, caption => chart.caption, svg })
        };
        let charts = charts.chain(thumbnails::chart(subject, &parts, CHART_WIDTH, 30));
        (charts.map(figure).collect::<Result<Vec<_>>>(), tables::all(subject, &parts))
    };
    let (data, (figures, tables)) = rayon::join(|| data::pack(subject, &scene, &parts), beside);
    let (data, dataset) = (data?, subject.dataset);
    let page = context! {
        headline => subject.reworded(&subject.findings.headline),
        verdict => subject.reworded(subject.evidence.verdict.as_ref().unwrap_or(&subject.findings.verdict)),
        name => dataset.name,
        read_as => dataset.description,
        caption => format!("{}{}", scene.caption, data.caption),
        noun => subject.noun(),
        title => subject.labels().map(|_| &subject.values.title),
        spatial => scene.spatial,
        pack => data.pack,
        figures => figures?,
        tables,
        command => run.command,
        summary => tables::summary(subject, run.summary),
        notes => run.notes,
        style => include_str!("page.css"),
        script => SCRIPT.concat(),
        version => env!("CARGO_PKG_VERSION"),
    };
    // The name's ending makes the engine escape every value that the template does not exempt.
    Environment::new()
        .render_named_str("page.html", include_str!("page.html"), page)
        .map_err(|error| Error::refused(format!("cannot fill in the report: {error}")))
}
