//! For points that are small images: each cluster's mean beside its representative.

use cheeger::Points;

use crate::Subject;
use crate::axes::{Scale, span};
use crate::charts::Chart;
use crate::draw::{Anchor, Area, Figure, INK, Mark, Raster, WHITE, mix};
use crate::parts::Parts;
use crate::words::clipped;

const TILE: f32 = 56.0;

/// The side of the square grey images that the points are, if they are. In an image a pixel is
/// like the next one and the one below it, and less like the one half a row away.
fn image_side(points: &Points) -> Option<usize> {
    let (size, side) = (points.dimension(), points.dimension().isqrt());
    if side * side != size || !(6..=128).contains(&side) {
        return None;
    }
    let sample: Vec<_> = (0..points.count())
        .step_by(points.count().div_ceil(200))
        .map(|v| points.point(v))
        .collect();
    let mean: Vec<f64> =
        (0..size).map(|i| sample.iter().map(|p| p[i]).sum::<f64>() / sample.len() as f64).collect();
    let [own, next, far, below] = [0, 1, side / 2, side].map(|lag| {
        let product = |p: &[f64], i: usize| (p[i] - mean[i]) * (p[i + lag] - mean[i + lag]);
        sample.iter().flat_map(|p| (0..size - lag).map(move |i| product(p, i))).sum::<f64>()
    });
    (next.min(below) > 0.15 * own && below > far).then_some(side)
}

/// The first `most` clusters, as many abreast as fit.
pub fn chart(subject: &Subject, parts: &Parts, width: f32, most: usize) -> Option<Chart> {
    let all = subject.representatives();
    let points = subject.dataset.points.as_ref().filter(|_| !all.is_empty())?;
    let (side, shown) = (image_side(points)?, &all[..all.len().min(most)]);
    let mut means = vec![vec![0.0; side * side]; shown.len()];
    for vertex in 0..points.count() {
        let label = subject.label(vertex) as usize;
        if let Some(mean) = means.get_mut(label) {
            let share = 1.0 / parts.sizes[label] as f64;
            mean.iter_mut().zip(points.point(vertex)).for_each(|(sum, x)| *sum += share * x);
        }
    }
    let chosen: Vec<_> = shown.iter().map(|&vertex| points.point(vertex)).collect();
    let scale = Scale::exact(span(means.iter().chain(&chosen).flatten().copied()));
    let (step, abreast) =
        ([2.0 * TILE + 24.0, TILE + 32.0], (width / (2.0 * TILE + 24.0)) as usize);
    let mut figure = Figure::new(width, step[1] * shown.len().div_ceil(abreast) as f32);
    for (label, pair) in means.iter().zip(&chosen).enumerate() {
        let [left, top] = [step[0] * (label % abreast) as f32, step[1] * (label / abreast) as f32];
        figure.text(
            clipped(&subject.name(label), 14),
            [left, top + 16.0],
            12.0,
            INK,
            Anchor::Start,
        );
        figure.add(Mark::Box(
            Area::new(left, top + 21.0, 2.0 * TILE + 6.0, TILE + 4.0),
            parts.colours[label],
        ));
        for (image, shift) in [(pair.0, 2.0), (pair.1, TILE + 4.0)] {
            let raster = Raster::from_fn(side, side, |x, y| {
                mix([0; 3], WHITE, scale.share(image[y * side + x]))
            });
            figure.add(Mark::Pixels(Area::new(left + shift, top + 23.0, TILE, TILE), raster));
        }
    }
    let mut caption =
        String::from("Each cluster's mean on the left, and its representative on the right.");
    if shown.len() < all.len() {
        caption += &format!(" These are the first {most} of {}.", all.len());
    }
    Some(Chart { title: "Means and representatives", caption, figure })
}
