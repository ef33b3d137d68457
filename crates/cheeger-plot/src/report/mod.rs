//! The report: one HTML file that needs nothing else.

mod tables;
mod verdict;

use cheeger_io::{Error, Result};
use minijinja::{Environment, context};

use crate::map::Map;
use crate::parts::Parts;
use crate::words::{brief, clipped};
use crate::{Subject, charts, poster, thumbnails};

/// The width of a chart, which fits a phone.
const CHART_WIDTH: f32 = 410.0;
/// The most vertices that answer to the pointer.
const MOST_HOVERED: usize = 12_000;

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
    let parts = Parts::new(subject);
    let (map, (verdict, evidence)) = rayon::join(
        || Map::new(subject, &parts),
        || (verdict::verdict(subject, &parts), charts::evidence(subject, &parts, CHART_WIDTH)),
    );
    let mut figures = Vec::new();
    let pictures = thumbnails::chart(subject, &parts, CHART_WIDTH, 30);
    for chart in
        evidence?.into_iter().chain(charts::further(subject, &parts, CHART_WIDTH)).chain(pictures)
    {
        let svg = chart.figure.svg(chart.title)?;
        figures.push(context! { title => chart.title, caption => chart.caption, svg });
    }
    let in_sight = map.spots.iter().flatten().count();
    let (hovered, dataset) = (hovered(subject, &map, in_sight), subject.dataset);
    let page = context! {
        headline => subject.findings.headline,
        verdict,
        name => dataset.name,
        read_as => dataset.description,
        map => map.figure.svg(&map.caption)?,
        legend => poster::legend(subject, &parts, &map, CHART_WIDTH).svg("Legend")?,
        caption => map.caption,
        sample => (hovered.len() < in_sight).then_some(hovered.len()),
        hovered,
        figures,
        tables => tables::all(subject, &parts),
        command => run.command,
        summary => run.summary,
        notes => run.notes,
        style => include_str!("page.css"),
        script => include_str!("page.js"),
        version => env!("CARGO_PKG_VERSION"),
    };
    // The name's ending makes the engine escape every value that the template does not exempt.
    Environment::new()
        .render_named_str("page.html", include_str!("page.html"), page)
        .map_err(|error| Error::refused(format!("cannot fill in the report: {error}")))
}

/// The place and description of each vertex that answers to the pointer.
fn hovered(subject: &Subject, map: &Map, in_sight: usize) -> Vec<(f64, f64, String)> {
    let mut random = fastrand::Rng::with_seed(0);
    let sample = subject.vertices().filter(|_| random.usize(..in_sight.max(1)) < MOST_HOVERED);
    let mut chosen: Vec<_> =
        sample.chain(subject.representatives().iter().copied().take(1000)).collect();
    chosen.sort_unstable();
    chosen.dedup();
    let most = (600_000 / chosen.len().max(1)).clamp(24, 400);
    let describe = |vertex: usize| {
        let [x, y] = map.spots[vertex]?.map(|at| (f64::from(at) * 10.0).round() / 10.0);
        let value = match subject.labels() {
            Some(labels) => format!(
                "{} {}",
                subject.values.title,
                clipped(&subject.name(labels[vertex] as usize), most / 2)
            ),
            None => brief(subject.real(vertex)),
        };
        Some((x, y, format!("{}\n{value}", clipped(&subject.dataset.id(vertex), most))))
    };
    chosen.into_iter().filter_map(describe).collect()
}
