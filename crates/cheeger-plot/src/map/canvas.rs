//! Dots and lines as plain pixels, which is quick enough for millions of them.

use super::SCALE;
use super::camera::Place;
use crate::draw::{Area, Point, Raster, Rgb, WHITE, mix};

/// The pixels of an area of the figure, with the depth of the nearest dot at each.
pub struct Canvas {
    pub raster: Raster,
    area: Area,
    depths: Vec<f32>,
}

/// The pixels of a dot, with their depths. It is slightly domed, so that among dots in one plane each
/// pixel shows the nearest, and none is lost under those that are drawn later.
pub fn disc(
    [x, y, depth]: Place,
    reach: f32,
    [width, height]: [usize; 2],
) -> impl Iterator<Item = (usize, f32)> {
    let range = move |middle: f32, count: usize| {
        (middle - reach + 1.0) as u32..((middle + reach) as u32 + 1).min(count as u32)
    };
    range(y, height).flat_map(move |row| {
        range(x, width).filter_map(move |column| {
            let square = (column as f32 - x).powi(2) + (row as f32 - y).powi(2);
            (square <= reach * reach)
                .then_some((row as usize * width + column as usize, depth - 0.01 * square))
        })
    })
}

impl Canvas {
    pub fn new(area: Area) -> Self {
        let [width, height] = [area.width, area.height].map(|length| (length * SCALE) as usize);
        let raster = Raster { width, height, pixels: vec![WHITE; width * height] };
        Self { raster, area, depths: vec![f32::MIN; width * height] }
    }

    fn pixel(&self, [x, y, _]: Place) -> Point {
        [(x - self.area.left) * SCALE, (y - self.area.top) * SCALE]
    }

    fn index(&self, [x, y]: Point) -> usize {
        let Raster { width, height, .. } = self.raster;
        ((y + 0.5) as u32 as usize).min(height - 1) * width
            + ((x + 0.5) as u32 as usize).min(width - 1)
    }

    /// Whether a dot lies more than `margin` in front of a place.
    pub fn hides(&self, place: Place, margin: f32) -> bool {
        self.depths[self.index(self.pixel(place))] > place[2] + margin
    }

    pub fn dot(&mut self, place: Place, radius: f32, colour: Rgb) {
        let ([x, y], size) = (self.pixel(place), [self.raster.width, self.raster.height]);
        for (at, depth) in disc([x, y, place[2]], radius * SCALE, size) {
            if depth >= self.depths[at] {
                (self.raster.pixels[at], self.depths[at]) = (colour, depth);
            }
        }
    }

    pub fn line(&mut self, ends: [Place; 2], colour: Rgb, opacity: f32) {
        let [from, to] = ends.map(|end| self.pixel(end));
        let steps = ((to[0] - from[0]).abs().max((to[1] - from[1]).abs()) as u32).max(1);
        let stride = [0, 1].map(|axis| (to[axis] - from[axis]) / steps as f32);
        for step in 0..=steps {
            let at = self.index([0, 1].map(|axis| from[axis] + stride[axis] * step as f32));
            self.raster.pixels[at] = mix(self.raster.pixels[at], colour, opacity);
        }
    }

    /// A solid line, two pixels wide.
    pub fn bold_line(&mut self, ends: [Place; 2], colour: Rgb) {
        for [right, down] in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
            self.line(ends.map(|[x, y, z]| [x + right / SCALE, y + down / SCALE, z]), colour, 1.0);
        }
    }
}
