//! The main picture, in the form that suits the input.

mod camera;
mod canvas;
mod cells;
mod image;
pub mod modes;
mod scatter;
mod sight;
mod surface;

pub use camera::oblique_basis;
pub use image::greys;

use crate::Subject;
use crate::draw::{Anchor, Figure, INK, Point, WHITE, distance};
use crate::parts::Parts;
use crate::scene::Scene;
use crate::words::clipped;

pub const WIDTH: f32 = 700.0;
/// The greatest height of what is drawn.
const HEIGHT: f32 = 540.0;
/// Pixels for each unit, where the picture is a raster.
const SCALE: f32 = 2.0;
/// The most parts that are named or starred in the picture.
const MOST_MARKED: usize = 128;

pub struct Map {
    pub figure: Figure,
    /// Where each vertex lies in the figure, unless it is hidden.
    pub spots: Vec<Option<Point>>,
    /// What the picture shows, and what it leaves out.
    pub caption: String,
    /// Whether cut edges or borders are drawn.
    pub marks_cut: bool,
}

impl Map {
    pub fn new(subject: &Subject, scene: &Scene, parts: &Parts) -> Self {
        let mut map = match &subject.dataset.geometry.image {
            Some(picture) => image::draw(subject, scene, parts, picture),
            None if scene.faces.is_empty() => scatter::draw(subject, scene, parts),
            None => surface::draw(subject, scene, parts),
        };
        map.tell_hidden(subject, parts);
        if parts.sizes.len() <= MOST_MARKED {
            map.mark_parts(subject, parts);
        }
        map
    }

    /// Says how much lies behind or inside what is drawn.
    fn tell_hidden(&mut self, subject: &Subject, parts: &Parts) {
        const NAMED: usize = 8;
        let mut hidden = vec![0; parts.sizes.len()];
        subject.vertices().for_each(|v| {
            hidden[subject.label(v) as usize] += usize::from(self.spots[v].is_none())
        });
        let (count, total) = (hidden.iter().sum::<usize>(), parts.sizes.iter().sum::<usize>());
        if count == 0 {
            return;
        }
        self.caption += &format!(" Out of sight: {count} of the {total} {}", subject.noun()[1]);
        let lost: Vec<_> = (0..hidden.len())
            .filter(|&part| hidden[part] > 0 && hidden[part] == parts.sizes[part])
            .collect();
        let (title, names) =
            (&subject.values.title, lost.iter().map(|&part| clipped(&subject.name(part), 12)));
        self.caption += &match lost.len() {
            0 => String::new(),
            count @ 1..=NAMED => {
                format!(
                    ", with all of {title}{} {}",
                    if count > 1 { "s" } else { "" },
                    names.collect::<Vec<_>>().join(", ")
                )
            }
            count => format!(", with all of {count} {title}s"),
        };
        self.caption += ". A report can turn the shape.";
    }

    pub fn has_stars(subject: &Subject) -> bool {
        (1..=MOST_MARKED).contains(&subject.representatives().len())
    }

    /// Stars the representatives, and names the parts where the legend cannot.
    fn mark_parts(&mut self, subject: &Subject, parts: &Parts) {
        let radius = if parts.have_own_colours() { 9.0 } else { 6.0 };
        let mut places =
            if parts.have_own_colours() { Vec::new() } else { self.centres(subject, parts) };
        let mut hidden = 0;
        for (label, &vertex) in subject.representatives().iter().enumerate() {
            let Some([x, y]) = self.spots[vertex] else {
                hidden += 1;
                continue;
            };
            self.figure.star([x, y], radius);
            places.get_mut(label).into_iter().for_each(|place| *place = Some([x, y - 13.0]));
        }
        if hidden > 0 {
            self.caption += &format!(" Representatives out of sight: {hidden}.");
        }
        let mut written: Vec<Point> = Vec::new();
        for (label, place) in places.into_iter().enumerate() {
            let clear = |place: &Point| written.iter().all(|&other| distance(*place, other) > 15.0);
            if let Some([x, y]) = place.filter(clear) {
                self.figure.tag(
                    clipped(&subject.name(label), 12),
                    [x, y + 4.0],
                    11.0,
                    Anchor::Middle,
                );
                written.push([x, y]);
            }
        }
    }

    /// For each part, a vertex in sight that lies amid many others of the part.
    fn centres(&self, subject: &Subject, parts: &Parts) -> Vec<Option<Point>> {
        let (mut samples, mut random) =
            (vec![Vec::new(); parts.sizes.len()], fastrand::Rng::with_seed(0));
        for vertex in subject.vertices() {
            let label = subject.label(vertex) as usize;
            if random.usize(..parts.sizes[label]) < 150 {
                samples[label].extend(self.spots[vertex]);
            }
        }
        let centre = |sample: &Vec<Point>| {
            let remoteness =
                |&a: &Point| sample.iter().map(|&b| distance(a, b).min(120.0)).sum::<f32>() as u32;
            sample.iter().copied().min_by_key(remoteness)
        };
        samples.iter().map(centre).collect()
    }
}

/// Black or white, whichever reads better on a colour.
fn ink_on([red, green, blue]: [u8; 3]) -> [u8; 3] {
    if 3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue) > 1250 { INK } else { WHITE }
}
