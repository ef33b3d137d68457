//! The plot: a headline, the picture with its legend, and the evidence below.

use std::path::Path;

use cheeger_io::{Error, Result, colour};

use crate::draw::{Anchor, Area, Figure, GREY, INK, Mark, Pen, Rgb, text_width, wrap};
use crate::map::{self, Map};
use crate::parts::Parts;
use crate::scene::Scene;
use crate::words::{brief, clipped, number};
use crate::{Subject, charts, thumbnails};

const MARGIN: f32 = 20.0;

/// The format of a plot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlotKind {
    /// Pixels.
    Png,
    /// Shapes and text, with pixels for surfaces, images and large inputs.
    Svg,
}

impl PlotKind {
    /// The format that a file's name asks for.
    pub fn of_path(path: &Path) -> Result<Self> {
        match path.extension() {
            Some(end) if end.eq_ignore_ascii_case("png") => Ok(Self::Png),
            Some(end) if end.eq_ignore_ascii_case("svg") => Ok(Self::Svg),
            _ => Err(Error::usage("a plot is PNG or SVG; end the name in .png or .svg")
                .in_file(path.display())),
        }
    }
}

/// The bytes of a plot.
pub fn plot(subject: &Subject, kind: PlotKind) -> Result<Vec<u8>> {
    let (scene, parts) = rayon::join(|| Scene::new(subject), || Parts::new(subject));
    let below = || {
        let charts = map::modes::chart(subject, &scene).into_iter().chain(charts::evidence(
            subject,
            &parts,
            map::WIDTH,
        ));
        charts.chain(thumbnails::chart(subject, &parts, map::WIDTH, 20)).collect::<Vec<_>>()
    };
    let (map, charts) = rayon::join(|| Map::new(subject, &scene, &parts), below);
    let headline = subject.reworded(&subject.findings.headline);
    let mut poster = Figure::new(map::WIDTH + 2.0 * MARGIN, 12.0);
    paragraph(&mut poster, &headline, 16.0, INK);
    let name = Path::new(&subject.dataset.name).file_name().unwrap_or_default().to_string_lossy();
    let name = if name.is_empty() { String::new() } else { format!("{}. ", clipped(&name, 60)) };
    paragraph(&mut poster, &(name + &map.caption), 11.0, GREY);
    let legend = legend(subject, &parts, &map, map::WIDTH);
    poster.append(MARGIN, map.figure);
    poster.append(MARGIN, legend);
    for chart in charts {
        poster.height += 10.0;
        paragraph(&mut poster, &chart.caption, 11.0, GREY);
        poster.append(MARGIN, chart.figure);
    }
    poster.height = (poster.height + 12.0).ceil();
    Ok(match kind {
        PlotKind::Png => poster.png()?,
        PlotKind::Svg => poster.svg(&headline)?.into_bytes(),
    })
}

fn paragraph(figure: &mut Figure, text: &str, size: f32, colour: Rgb) {
    for line in wrap(text, size, map::WIDTH) {
        figure.height += (1.4 * size).round();
        figure.text(line, [MARGIN, figure.height - 4.0], size, colour, Anchor::Start);
    }
    figure.height += 4.0;
}

/// What the colours and marks of the picture mean, in as many rows as it takes.
fn legend(subject: &Subject, parts: &Parts, map: &Map, width: f32) -> Figure {
    let mut figure = Figure::new(width, 26.0);
    if subject.labels().is_none() {
        let name = subject.vector_name();
        let left = text_width(name, 12.0) + 80.0;
        figure.text(name, [0.0, 17.0], 12.0, INK, Anchor::Start);
        for step in 0..50u8 {
            let area = Area::new(left + 2.0 * f32::from(step), 7.0, 2.5, 12.0);
            figure.add(Mark::Box(area, colour::of_share(f64::from(step) / 24.5 - 1.0)));
        }
        figure.text(brief(-parts.peak), [left - 5.0, 17.0], 11.0, GREY, Anchor::End);
        figure.text(brief(parts.peak), [left + 106.0, 17.0], 11.0, GREY, Anchor::Start);
        return figure;
    }
    let mut left = 0.0;
    // Writes an entry, and gives the place of its symbol.
    let mut entry = |figure: &mut Figure, words: String| {
        let length = text_width(&words, 12.0) + 36.0;
        if left + length - 16.0 > width {
            (left, figure.height) = (0.0, figure.height + 20.0);
        }
        figure.text(words, [left + 20.0, figure.height - 9.0], 12.0, INK, Anchor::Start);
        left += length;
        [left - length + 8.0, figure.height - 13.0]
    };
    for (label, size) in parts.sizes.iter().enumerate().filter(|_| parts.have_own_colours()) {
        let name = clipped(&subject.name(label), 24);
        let weights: Vec<_> = parts.weights.iter().map(|weights| number(weights[label])).collect();
        let weight = if weights.is_empty() {
            String::new()
        } else {
            clipped(&format!(", weighing {}", weights.join(" / ")), 60)
        };
        let at = entry(&mut figure, format!("{} {name} ({size}{weight})", subject.values.title));
        figure.add(Mark::Dots(vec![at], Pen::solid(parts.colours[label], 12.0)));
    }
    if !parts.have_own_colours() {
        let [x, y] = entry(&mut figure, "colours may repeat, but parts that touch differ".into());
        for (label, shift) in [-4.0, 0.0, 4.0].into_iter().enumerate() {
            figure.add(Mark::Dots(
                vec![[x + shift, y]],
                Pen::solid(colour::of_label(label as u32), 8.0),
            ));
        }
    }
    if Map::has_stars(subject) {
        let at = entry(&mut figure, "representative".into());
        figure.star(at, 7.5);
    }
    if map.marks_cut {
        let [x, y] =
            entry(&mut figure, if parts.net_spans.is_empty() { "cut" } else { "cut nets" }.into());
        figure.line([x - 7.0, y], [x + 7.0, y], Pen::solid(INK, 1.6));
    }
    figure
}
