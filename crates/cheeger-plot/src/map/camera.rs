//! From coordinates to places in the figure.

use super::{HEIGHT, WIDTH};
use crate::axes::{Axes, Scale, span};
use crate::draw::{Anchor, Area, Figure, GREY, Pen};
use crate::layout::Place;

type Position = [f64; 3];

/// A view of some positions.
pub struct Camera {
    /// The directions to the right, upwards and towards the viewer.
    basis: [Position; 3],
    pub axes: Axes,
    /// The figure's units for a unit of depth.
    depth_scale: f64,
    centre: Position,
}

const FRONT: [Position; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

fn spans(positions: &[Position], basis: &[Position; 3]) -> [[f64; 2]; 3] {
    basis.map(|direction| span(positions.iter().map(|&position| dot(position, direction))))
}

fn dot(a: Position, b: Position) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// Whether the positions leave every plane of constant z.
pub fn is_spatial(positions: &[Position]) -> bool {
    let [x, y, z] = spans(positions, &FRONT).map(|[low, high]| high - low);
    z > 1e-9 * x.max(y)
}

impl Camera {
    /// Fits the positions into a column of the figure. Both axes have one scale unless `stretch`
    /// allows otherwise and the positions would be a sliver.
    fn fit(
        positions: &[Position],
        basis: [Position; 3],
        left: f32,
        width: f32,
        stretch: bool,
    ) -> Self {
        let [x, y, z] = spans(positions, &basis);
        let [across, up] = [x, y].map(|[low, high]| high - low);
        let room = [f64::from(width), f64::from(HEIGHT)];
        let unit = (across / (room[0] - 40.0)).max(up / (room[1] - 40.0));
        let unit = if unit > 0.0 { unit } else { 1.0 };
        let sliver = stretch && across.max(up) > 12.0 * across.min(up);
        let height = if sliver { 360.0 } else { (up / unit + 40.0).clamp(120.0, room[1]).round() };
        let centred = |[low, high]: [f64; 2], length: f64| {
            Scale::exact([-0.5, 0.5].map(|side| low / 2.0 + high / 2.0 + side * length * unit))
        };
        let (x, y) = if sliver {
            (Scale::around(x), Scale::around(y))
        } else {
            (centred(x, room[0]), centred(y, height))
        };
        let axes = Axes { area: Area::new(left, 6.0, width, height as f32), x, y };
        Self {
            basis,
            axes,
            depth_scale: 1.0 / unit,
            centre: basis[2].map(|part| part * (z[0] + z[1]) / 2.0),
        }
    }

    /// Looks straight at the plane, with room for axes.
    pub fn plane(positions: &[Position], stretch: bool) -> Self {
        Self::fit(positions, FRONT, Axes::MARGINS[0], WIDTH - Axes::MARGINS[0] - 14.0, stretch)
    }

    /// Looks at a layout, whose coordinates mean nothing.
    pub fn bare(positions: &[Position]) -> Self {
        Self::fit(positions, FRONT, 0.0, WIDTH, false)
    }

    /// Looks obliquely along the shortest extent, from the front or from the opposite side.
    pub fn oblique(positions: &[Position], back: bool, left: f32, width: f32) -> Self {
        let extents = spans(positions, &FRONT).map(|[low, high]| high - low);
        let least = extents[0].min(extents[1]);
        let [x, y, z] = FRONT;
        let negated = |direction: Position| direction.map(|part| -part);
        let [right, up, near] = match extents[2] {
            depth if 0.8 * depth <= least => FRONT,
            _ if extents[0] <= 1.25 * extents[1] => [negated(z), y, x],
            _ => [x, negated(z), y],
        };
        let turned = |a: Position, b: Position, angle: f64| {
            let (sin, cos) = angle.sin_cos();
            ([0, 1, 2].map(|i| cos * a[i] - sin * b[i]), [0, 1, 2].map(|i| sin * a[i] + cos * b[i]))
        };
        let (right, near) = turned(right, near, 0.3);
        let (up, near) = turned(up, near, 0.45);
        let basis = if back { [negated(right), up, negated(near)] } else { [right, up, near] };
        Self::fit(positions, basis, left, width, false)
    }

    pub fn place(&self, position: Position) -> Place {
        let [x, y] = self.axes.place(dot(position, self.basis[0]), dot(position, self.basis[1]));
        let depth = dot(position, self.basis[2]) - dot(self.centre, self.basis[2]);
        [x, y, (depth * self.depth_scale) as f32]
    }

    /// An empty figure that is high enough for this view and its labels.
    pub fn figure(&self, labelled: bool) -> Figure {
        Figure::new(WIDTH, self.axes.area.bottom() + if labelled { Axes::MARGINS[1] } else { 6.0 })
    }

    /// Draws the directions of x, y and z below the view.
    pub fn draw_directions(&self, figure: &mut Figure) {
        let origin = [self.axes.area.left + 40.0, self.axes.area.bottom() + 10.0];
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
            let [right, up] = [0, 1].map(|i| self.basis[i][axis] as f32);
            figure.line(
                origin,
                [origin[0] + 22.0 * right, origin[1] - 22.0 * up],
                Pen::solid(GREY, 1.0),
            );
            let reach = 22.0 + 7.0 / right.hypot(up).max(0.3);
            figure.text(
                name,
                [origin[0] + reach * right, origin[1] + 4.0 - reach * up],
                11.0,
                GREY,
                Anchor::Middle,
            );
        }
    }
}
