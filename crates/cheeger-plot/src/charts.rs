//! The charts that go with the picture.

use cheeger_io::colour;
use rayon::prelude::*;

use crate::axes::{Axes, Scale, span};
use crate::draw::{Anchor, Area, Figure, GREY, INK, Mark, Pen, Raster, WHITE, mix, text_width};
use crate::parts::Parts;
use crate::words::{brief, clipped, number};
use crate::{Detail, Subject, answers};

const HEIGHT: f32 = 250.0;

pub struct Chart {
    pub title: &'static str,
    pub caption: String,
    pub figure: Figure,
}

fn frame(width: f32, x: Scale, y: Scale, titles: [&str; 2]) -> (Figure, Axes) {
    let (mut figure, [left, below]) = (Figure::new(width, HEIGHT), Axes::MARGINS);
    let axes =
        Axes { area: Area::new(left, 10.0, width - left - 26.0, HEIGHT - below - 10.0), x, y };
    axes.draw(&mut figure, titles, true);
    (figure, axes)
}

/// Draws values against their places from 1. A long series keeps the extremes of each stretch.
fn curve(figure: &mut Figure, axes: &Axes, values: &[f64]) {
    let stretch = values.len().div_ceil(600).max(1);
    let mut points = Vec::new();
    for (index, chunk) in values.chunks(stretch).enumerate() {
        let order = |a: &usize, b: &usize| chunk[*a].total_cmp(&chunk[*b]);
        let mut ends = [(0..chunk.len()).min_by(order), (0..chunk.len()).max_by(order)];
        ends.sort_unstable();
        let place = |at: usize| axes.place((index * stretch + at + 1) as f64, chunk[at]);
        points.extend(ends.into_iter().flatten().map(place));
    }
    points.dedup();
    let blue = colour::of_label(0);
    figure
        .add(Mark::Lines(points.windows(2).map(|p| [p[0], p[1]]).collect(), Pen::solid(blue, 1.5)));
    if values.len() <= 70 {
        figure.add(Mark::Dots(points, Pen::solid(blue, 5.0)));
    }
}

/// The charts that say most of this kind of result.
pub fn evidence(subject: &Subject, parts: &Parts, width: f32) -> Vec<Chart> {
    let own = match &subject.findings.detail {
        Detail::Spectrum(eigenvalues) => Some(spectrum(eigenvalues, width)),
        &Detail::Bisection { ratio, bounds, .. } if !subject.evidence.sweep.is_empty() => {
            Some(sweep(subject, parts, ratio, bounds, width))
        }
        Detail::Ordering(positions) => subject
            .evidence
            .factor
            .as_ref()
            .map(|pattern| answers::factor(pattern, positions.len(), width)),
        Detail::Comparison(methods) => Some(Chart {
            title: "The methods",
            caption: "The normalised cut of each method's clusters. Lower is better.".into(),
            figure: bars(methods, width),
        }),
        _ => None,
    };
    own.into_iter()
        .chain(answers::hierarchy(subject, parts, width))
        .chain(answers::nets(parts, width))
        .collect()
}

fn spectrum(eigenvalues: &[f64], width: f32) -> Chart {
    let (x, y) = (Scale::whole(1, eigenvalues.len()), Scale::around(span(eigenvalues.to_vec())));
    let (mut figure, axes) = frame(width, x, y, ["index i", "eigenvalue λᵢ"]);
    let gap = |after: &usize| eigenvalues[*after] - eigenvalues[after - 1];
    let widest = (1..eigenvalues.len()).rev().max_by(|a, b| gap(a).total_cmp(&gap(b)));
    let mut caption = String::from("The smallest eigenvalues.");
    if let Some(after) = widest.filter(|after| gap(after) > 0.0) {
        let [low, high] =
            [after - 1, after].map(|i| axes.place(after as f64 + 0.5, eigenvalues[i]));
        figure.line(low, high, Pen::solid(colour::of_label(5), 3.0));
        caption += &format!(" The bar marks the widest gap among them, after eigenvalue {after}.");
        curve(&mut figure, &axes, eigenvalues);
        let (shift, anchor) =
            if low[0] > width / 2.0 { (-8.0, Anchor::End) } else { (8.0, Anchor::Start) };
        let y = low[1] + (high[1] - low[1]) * if shift < 0.0 { 0.8 } else { 0.1 };
        figure.tag(format!("gap {}", brief(gap(&after))), [low[0] + shift, y], 12.0, anchor);
    } else {
        curve(&mut figure, &axes, eigenvalues);
    }
    Chart { title: "The spectrum", caption, figure }
}

fn fiedler_vector(subject: &Subject) -> Vec<f64> {
    (0..subject.dataset.graph.vertex_count()).map(|vertex| subject.real(vertex)).collect()
}

fn sweep(
    subject: &Subject,
    parts: &Parts,
    ratio: f64,
    [lower, upper]: [f64; 2],
    width: f32,
) -> Chart {
    let vector = fiedler_vector(subject);
    let ratios = &subject.evidence.sweep;
    let y = Scale::of_magnitudes(span(ratios.iter().copied().chain([lower, upper, ratio])));
    let [_, many] = subject.noun();
    let titles = [&format!("{many} before the cut, in Fiedler order"), "ratio of the cut"];
    let (mut figure, axes) = frame(width, Scale::whole(1, ratios.len()), y, titles);
    let [[_, low], [_, high]] = [lower, upper].map(|bound| axes.place(0.0, bound));
    let Area { left, width: length, .. } = axes.area;
    figure.marks.insert(0, Mark::Box(Area::new(left, high, length, low - high), [253, 243, 222]));
    let edges = [low, high].map(|y| [[left, y], [left + length, y]]);
    figure.add(Mark::Lines(edges.into(), Pen::solid(colour::of_label(1), 1.2)));
    curve(&mut figure, &axes, ratios);
    let first = (0..vector.len()).min_by(|&a, &b| vector[a].total_cmp(&vector[b])).unwrap_or(0);
    let found = axes.place(parts.sizes[subject.label(first) as usize] as f64, ratio);
    figure.add(Mark::Dots(vec![found], Pen::solid(INK, 8.0)));
    if upper > 0.0 {
        let middle = [left + length / 2.0, high - 5.0];
        figure.tag(format!("upper bound {}", number(upper)), middle, 11.0, Anchor::Middle);
        figure.tag(
            format!("lower bound {}", number(lower)),
            [left + 6.0, low - 5.0],
            11.0,
            Anchor::Start,
        );
    }
    let caption = format!(
        "The ratio of each cut along the Fiedler vector. The best of all cuts lies in the band \
         between Cheeger's bounds. The dot is the answer, at {}.",
        number(ratio)
    );
    Chart { title: "The sweep", caption, figure }
}

/// The charts that only the report has room for.
pub fn further(subject: &Subject, parts: &Parts, width: f32) -> Vec<Chart> {
    let series = |values: &[f64], titles| {
        let y = Scale::around(span(values.iter().copied()));
        let (mut figure, axes) = frame(width, Scale::whole(1, values.len()), y, titles);
        curve(&mut figure, &axes, values);
        figure
    };
    let mut charts = Vec::new();
    match &subject.findings.detail {
        Detail::Bisection { .. } => {
            let mut sorted = fiedler_vector(subject);
            sorted.par_sort_unstable_by(f64::total_cmp);
            charts.push(Chart {
                title: "The Fiedler vector",
                caption: "Its entries in ascending order. A steep step marks a bottleneck.".into(),
                figure: series(&sorted, ["rank", "entry"]),
            });
        }
        Detail::Clustering { objective, energies, .. }
            if energies.iter().any(|&energy| number(energy) != number(energies[0])) =>
        {
            charts.push(Chart {
                title: "The energy history",
                caption: format!("The objective after each step: {objective}."),
                figure: series(energies, ["step", "energy"]),
            })
        }
        _ => {}
    }
    if subject.evidence.factor.is_none() {
        charts.push(matrix(subject, parts, width));
    }
    charts
}

pub fn bars(rows: &[(String, f64)], width: f32) -> Figure {
    let mut figure = Figure::new(width, 22.0 * rows.len() as f32 + 10.0);
    let left = rows.iter().map(|(name, _)| text_width(name, 12.0)).fold(0.0, f32::max) + 12.0;
    let scale = Scale::exact([0.0, span(rows.iter().map(|row| row.1))[1].max(f64::MIN_POSITIVE)]);
    for (row, (name, value)) in rows.iter().enumerate() {
        let (top, length) = (22.0 * row as f32 + 6.0, (width - left - 80.0) * scale.share(*value));
        figure.text(name, [left - 8.0, top + 12.0], 12.0, INK, Anchor::End);
        figure.add(Mark::Box(Area::new(left, top, length, 15.0), colour::of_label(0)));
        figure.text(number(*value), [left + length + 6.0, top + 12.0], 11.0, GREY, Anchor::Start);
    }
    figure
}

/// The adjacency matrix, with the vertices ordered by part and then by their real value.
fn matrix(subject: &Subject, parts: &Parts, width: f32) -> Chart {
    let graph = &subject.dataset.graph;
    let n = graph.vertex_count();
    let key = |v: usize| (subject.label(v), subject.real(v) as f32, v as u32);
    let mut order: Vec<_> = (0..n).map(key).collect();
    order.par_sort_unstable_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)).then(a.2.cmp(&b.2)));
    let side = n.min(280);
    let mut cells = vec![0u16; n];
    order.iter().enumerate().for_each(|(at, key)| cells[key.2 as usize] = (at * side / n) as u16);
    let (mut counts, mut crossing) = (vec![0u32; side * side], vec![0u32; side * side]);
    for (u, v, _) in graph.edges() {
        let (a, b) = (usize::from(cells[u]), usize::from(cells[v]));
        for cell in [a * side + b, b * side + a] {
            counts[cell] += 1;
            crossing[cell] += u32::from(subject.label(u) != subject.label(v));
        }
    }
    let most = (counts.iter().copied().max().unwrap_or(1) as f32).ln_1p();
    let raster = Raster::from_fn(side, side, |x, y| {
        let (count, label) = (counts[y * side + x], order[(2 * y + 1) * n / (2 * side)].0);
        let ink =
            if 2 * crossing[y * side + x] > count { INK } else { parts.colours[label as usize] };
        if count == 0 {
            WHITE
        } else {
            mix(WHITE, ink, 0.25 + 0.75 * (count as f32).ln_1p() / most)
        }
    });
    let area = Area::new(width - 284.0, 22.0, 280.0, 280.0);
    let mut figure = Figure::new(width, 310.0);
    figure.add(Mark::Box(Area::new(area.left - 1.0, 21.0, 282.0, 282.0), [190; 3]));
    figure.add(Mark::Pixels(area, raster));
    let mut start = 0;
    for run in order.chunk_by(|a, b| a.0 == b.0).filter(|_| subject.labels().is_some()) {
        let [from, length] = [start, run.len()].map(|count| 280.0 * count as f32 / n as f32);
        let (label, middle) = (run[0].0 as usize, from + length / 2.0);
        start += run.len();
        if length >= 1.0 {
            figure.add(Mark::Box(
                Area::new(area.left + from, 14.0, length, 5.0),
                parts.colours[label],
            ));
            figure.add(Mark::Box(
                Area::new(area.left - 8.0, 22.0 + from, 5.0, length),
                parts.colours[label],
            ));
        }
        if length >= 11.0 {
            let name = clipped(&subject.name(label), 7);
            figure.text(name, [area.left - 12.0, 26.0 + middle], 11.0, GREY, Anchor::End);
        }
    }
    let [one, many] = subject.noun();
    let mut caption = match subject.labels() {
        Some(_) => format!(
            "The {many} are ordered by {} along both sides. Cut edges are grey or black.",
            subject.values.title
        ),
        None => {
            format!(
                "The {many} are ordered along both sides by their entry in the {}.",
                subject.vector_name()
            )
        }
    };
    if side < n {
        caption += &format!(
            " Each dot counts the edges of more than one {one}, and is stronger for more."
        );
    }
    Chart { title: "The adjacency matrix", caption, figure }
}
