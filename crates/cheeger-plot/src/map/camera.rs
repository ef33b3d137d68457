//! From coordinates to places in the figure.

use super::{HEIGHT, WIDTH};
use crate::axes::{Axes, Scale, span};
use crate::draw::{Anchor, Area, Figure, GREY, Pen};
use crate::scene::{Position, Scene};
use crate::words::clipped;

/// A place in the figure, with a depth that decides what lies on top.
pub type Place = [f32; 3];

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

/// The directions to the right, upwards and towards a viewer who looks obliquely along the shortest
/// extent, from the front or from the opposite side.
pub fn oblique_basis(scene: &Scene, back: bool) -> [Position; 3] {
    let extents = scene.bounds.map(|[low, high]| high - low);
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
    if back { [negated(right), up, negated(near)] } else { [right, up, near] }
}

impl Camera {
    /// Fits the positions into a column of the figure. Both axes have one scale unless `stretch`
    /// allows otherwise and the positions would be a sliver.
    fn fit(
        scene: &Scene,
        basis: [Position; 3],
        Area { left, width, height, .. }: Area,
        stretch: bool,
    ) -> Self {
        let [x, y, z] = spans(&scene.positions, &basis);
        let [across, up] = [x, y].map(|[low, high]| high - low);
        let room = [f64::from(width), f64::from(height)];
        let margin = 0.075 * room[1];
        let unit = (across / (room[0] - margin)).max(up / (room[1] - margin));
        let unit = if unit > 0.0 { unit } else { 1.0 };
        let sliver = stretch && across.max(up) > 12.0 * across.min(up);
        let height = if sliver {
            room[1] * 2.0 / 3.0
        } else {
            (up / unit + margin).clamp(3.0 * margin, room[1])
        }
        .round();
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
    pub fn plane(scene: &Scene, stretch: bool) -> Self {
        let [left, _] = Axes::MARGINS;
        Self::fit(scene, FRONT, Area::new(left, 0.0, WIDTH - left - 14.0, HEIGHT), stretch)
    }

    /// Looks at a layout, whose coordinates mean nothing.
    pub fn bare(scene: &Scene) -> Self {
        Self::fit(scene, FRONT, Area::new(0.0, 0.0, WIDTH, HEIGHT), false)
    }

    /// Looks at a shape in space.
    pub fn oblique(scene: &Scene, back: bool, left: f32, width: f32) -> Self {
        Self::fit(scene, oblique_basis(scene, back), Area::new(left, 0.0, width, HEIGHT), false)
    }

    /// Looks at a small copy.
    pub fn tile(scene: &Scene, side: f32) -> Self {
        let basis = if scene.spatial { oblique_basis(scene, false) } else { FRONT };
        Self::fit(
            scene,
            basis,
            Area::new(0.0, 0.0, side, side),
            scene.grain.is_none() && scene.faces.is_empty(),
        )
    }

    pub fn place(&self, position: Position) -> Place {
        let [x, y] = self.axes.place(dot(position, self.basis[0]), dot(position, self.basis[1]));
        let depth = dot(position, self.basis[2]) - dot(self.centre, self.basis[2]);
        [x, y, (depth * self.depth_scale) as f32]
    }

    /// A length of the input in the figure's units.
    pub fn length(&self, length: f64) -> f32 {
        (length * self.depth_scale) as f32
    }

    /// An empty figure that is high enough for this view and its labels.
    pub fn figure(&self, labelled: bool) -> Figure {
        Figure::new(WIDTH, self.axes.area.bottom() + if labelled { Axes::MARGINS[1] } else { 6.0 })
    }

    /// Draws the input's own axes: round a plane, or as three directions below a shape in space.
    pub fn draw_axes(&self, figure: &mut Figure, scene: &Scene) {
        let Some(names) = &scene.axes else { return };
        let names = names.each_ref().map(|name| clipped(name, 60));
        if !scene.spatial {
            return self.axes.draw(figure, [&names[0], &names[1]], false);
        }
        let origin = [self.axes.area.left + 90.0, self.axes.area.bottom() + 10.0];
        for (axis, name) in names.into_iter().enumerate() {
            let [right, up] = [0, 1].map(|i| self.basis[i][axis] as f32);
            figure.line(
                origin,
                [origin[0] + 22.0 * right, origin[1] - 22.0 * up],
                Pen::solid(GREY, 1.0),
            );
            let reach = 22.0 + 7.0 / right.hypot(up).max(0.3);
            figure.text(
                clipped(&name, 14),
                [origin[0] + reach * right, origin[1] + 4.0 - reach * up],
                11.0,
                GREY,
                if right < -0.3 {
                    Anchor::End
                } else if right > 0.3 {
                    Anchor::Start
                } else {
                    Anchor::Middle
                },
            );
        }
    }
}
