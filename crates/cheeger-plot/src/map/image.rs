//! An image under the colours of its segments.

use cheeger::construct::Image;
use cheeger::{Coordinates, NONE};

use super::cells::on_border;
use super::{HEIGHT, Map, WIDTH};
use crate::Subject;
use crate::axes::{Axes, Scale, span};
use crate::draw::{Area, Figure, INK, Mark, Raster, WHITE, mix};
use crate::parts::Parts;
use crate::scene::Scene;

/// Pixels for each unit. A photograph compresses badly, so it gets fewer than other rasters.
const SCALE: f32 = 1.5;

/// The brightness of each pixel from 0 to 63, which compresses better than finer steps.
pub fn greys(image: &Image) -> impl Fn(usize) -> u8 {
    let (samples, channels) = (image.pixels().coordinates(), image.pixels().dimension());
    let sample = move |at: usize| match samples {
        Coordinates::U8(values) => f64::from(values[at]),
        Coordinates::F32(values) => f64::from(values[at]),
        Coordinates::F64(values) => values[at],
    };
    // A second or fourth channel is the opacity.
    let colours = if channels < 3 { 1 } else { 3 };
    let light = move |pixel: usize| (0..colours).map(|c| sample(pixel * channels + c)).sum::<f64>();
    let scale = Scale::exact(span((0..image.pixels().count()).map(light)));
    move |pixel| (scale.share(light(pixel)) * 63.0).round() as u8
}

pub fn draw(subject: &Subject, scene: &Scene, parts: &Parts, image: &Image) -> Map {
    let (dataset, columns, rows) = (subject.dataset, image.width(), image.height());
    let [left, below] = Axes::MARGINS;
    let zoom = ((WIDTH - left - 14.0) / columns as f32).min(HEIGHT / rows as f32);
    let [across, down] = [columns, rows].map(|count| (count as f32 * zoom).round().max(24.0));
    let area = Area::new(left, 6.0, across, down);
    let (x, y) = (Scale::whole(0, columns - 1), Scale::whole(0, rows - 1).reversed());
    let axes = Axes { area, x, y };
    let vertices: Vec<u32> = (0..dataset.graph.vertex_count() as u32).collect();
    let vertex_of = dataset.by_row(&vertices, 1, NONE);
    let [width, height] = [across, down].map(|length| (length * SCALE) as usize);
    let source = |at: usize| at / width * rows / height * columns + at % width * columns / width;
    let owners: Vec<u32> = (0..width * height).map(|at| vertex_of[source(at)]).collect();
    let grey_of = greys(image);
    let raster = Raster::from_fn(width, height, |x, y| {
        let at = y * width + x;
        let grey = mix([0; 3], WHITE, f32::from(grey_of(source(at))) / 63.0);
        match owners[at] {
            NONE => grey,
            _ if on_border(&owners, width, at, |vertex| subject.label(vertex)) => INK,
            vertex => mix(grey, parts.colour(subject, vertex as usize), 0.5),
        }
    });
    let mut figure = Figure::new(WIDTH, area.bottom() + below);
    figure.add(Mark::Pixels(area, raster));
    axes.draw(&mut figure, ["column", "row"], false);
    let spot = |row: usize| axes.place((row % columns) as f64, (row / columns) as f64);
    Map {
        figure,
        spots: (0..vertices.len()).map(|vertex| dataset.row(vertex).map(spot)).collect(),
        caption: scene.caption.into(),
        marks_cut: !parts.cuts.is_empty(),
    }
}
