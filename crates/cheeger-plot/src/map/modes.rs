//! The eigenvectors side by side, each on a small copy of the picture.

use cheeger::NONE;
use cheeger_io::colour;

use super::WIDTH;
use super::camera::Camera;
use super::sight::Sight;
use crate::charts::Chart;
use crate::draw::{Anchor, Area, Figure, INK, Mark, Raster, WHITE, mix};
use crate::scene::Scene;
use crate::words::number;
use crate::{Detail, Subject};

const ABREAST: usize = 4;
const MOST: usize = 12;

/// The first modes that are not constant on every component, if there are several.
pub fn chart(subject: &Subject, scene: &Scene) -> Option<Chart> {
    let Detail::Spectrum(eigenvalues) = &subject.findings.detail else { return None };
    let count = eigenvalues.len().min(subject.values.columns.len());
    let modes: Vec<usize> = (0..count).filter(|&mode| eigenvalues[mode] > 0.0).collect();
    let shown = &modes[..modes.len().min(MOST)];
    let (&first, &last) = shown.first().zip(shown.last()).filter(|_| modes.len() > 1)?;
    let camera = Camera::tile(scene, WIDTH / ABREAST as f32);
    let (sight, Area { width, height, .. }) =
        (Sight::new(subject, scene, &camera), camera.axes.area);
    let mut figure = Figure::new(WIDTH, (height + 22.0) * shown.len().div_ceil(ABREAST) as f32);
    for (tile, &mode) in shown.iter().enumerate() {
        let [left, top] =
            [width * (tile % ABREAST) as f32, (height + 22.0) * (tile / ABREAST) as f32];
        let peak = subject.peak(mode);
        let raster = Raster::from_fn(sight.width, sight.height, |x, y| {
            match sight.owners[y * sight.width + x] {
                NONE => WHITE,
                vertex => {
                    let light = if scene.spatial { sight.lights[y * sight.width + x] } else { 1.0 };
                    mix(
                        [0; 3],
                        colour::of_share(subject.entry(vertex as usize, mode) / peak),
                        light,
                    )
                }
            }
        });
        figure.add(Mark::Pixels(Area::new(left, top + 20.0, width, height), raster));
        let name = format!("mode {}, λ = {}", mode + 1, number(eigenvalues[mode]));
        figure.text(name, [left + width / 2.0, top + 16.0], 11.0, INK, Anchor::Middle);
    }
    let caption = format!(
        "Eigenvectors {} to {} of {count}, from blue below 0 to orange above, each on its own scale.",
        first + 1,
        last + 1
    );
    Some(Chart { title: "The eigenmodes", caption, figure })
}
