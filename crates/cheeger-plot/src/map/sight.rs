//! What is nearest to the viewer at each pixel.

use cheeger::NONE;

use super::SCALE;
use super::camera::{Camera, Place};
use crate::Subject;
use crate::scene::{Position, Scene};

pub struct Sight {
    pub width: usize,
    pub height: usize,
    depths: Vec<f32>,
    /// The vertex at each pixel, or [`NONE`].
    pub owners: Vec<u32>,
    pub lights: Vec<f32>,
}

pub fn pixel(camera: &Camera, position: Position) -> Place {
    let ([x, y, depth], area) = (camera.place(position), camera.axes.area);
    [x - area.left, y - area.top, depth].map(|length| length * SCALE)
}

impl Sight {
    /// Looks at the faces or, if there are none, at dots that are large enough to close up.
    pub fn new(subject: &Subject, scene: &Scene, camera: &Camera) -> Self {
        let area = camera.axes.area;
        let [width, height] = [area.width, area.height].map(|length| (length * SCALE) as usize);
        let size = width * height;
        let (depths, owners, lights) = (vec![f32::MIN; size], vec![NONE; size], vec![1.0; size]);
        let mut sight = Self { width, height, depths, owners, lights };
        let places: Vec<_> =
            scene.positions.iter().map(|&position| pixel(camera, position)).collect();
        for face in &scene.faces {
            sight.fill(face.corners.map(|corner| places[corner as usize]), face.owners(), subject);
        }
        let share = if scene.grain.is_some() { 0.9 } else { 0.4 };
        let reach = (share * (size as f32 / places.len() as f32).sqrt()).clamp(1.0, 7.0);
        for vertex in subject.vertices().take_while(|_| scene.faces.is_empty()) {
            for (at, depth) in super::canvas::disc(places[vertex], reach, [width, height]) {
                if depth > sight.depths[at] {
                    (sight.depths[at], sight.owners[at]) = (depth, vertex as u32);
                }
            }
        }
        sight
    }

    fn fill(&mut self, corners: [Place; 3], owners: [u32; 3], subject: &Subject) {
        let [a, b, c] = corners;
        let [u, v] = [b, c].map(|corner| [0, 1, 2].map(|axis| corner[axis] - a[axis]));
        let normal =
            [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        if normal[2].abs() < 1e-9 {
            return;
        }
        // The lamp is up and to the left. Either side of a face is lit, however it is wound.
        let length = normal.iter().map(|part| part * part).sum::<f32>().sqrt();
        let facing = (-0.35 * normal[0] - 0.45 * normal[1] + 0.82 * normal[2]) / length;
        let light = 0.52 + 0.48 * (facing * normal[2].signum()).max(0.0);
        let range = |axis: usize, count: usize| {
            let (low, high) =
                (a[axis].min(b[axis]).min(c[axis]), a[axis].max(b[axis]).max(c[axis]));
            low.ceil() as usize..(high as usize + 1).min(count)
        };
        let labels = owners.map(|owner| subject.label(owner as usize));
        for y in range(1, self.height) {
            for x in range(0, self.width) {
                let (dx, dy) = (x as f32 - a[0], y as f32 - a[1]);
                let (s, t) =
                    ((dx * v[1] - dy * v[0]) / normal[2], (u[0] * dy - u[1] * dx) / normal[2]);
                let (shares, at) = ([1.0 - s - t, s, t], y * self.width + x);
                let depth = a[2] + s * u[2] + t * v[2];
                if shares.iter().any(|&share| share < -1e-4) || depth <= self.depths[at] {
                    continue;
                }
                // Corners of one part pool their shares, so that borders run straight.
                let claim = |i: usize| {
                    let pooled: f32 =
                        (0..3).filter(|&j| labels[j] == labels[i]).map(|j| shares[j]).sum();
                    pooled + 1e-3 * shares[i]
                };
                let best = (1..3).fold(0, |best, i| if claim(i) > claim(best) { i } else { best });
                (self.depths[at], self.owners[at], self.lights[at]) = (depth, owners[best], light);
            }
        }
    }

    pub fn shows(&self, [x, y, depth]: Place) -> bool {
        let at = (y.round() as usize).min(self.height - 1) * self.width
            + (x.round() as usize).min(self.width - 1);
        depth >= self.depths[at] - 4.0 * SCALE
    }
}
