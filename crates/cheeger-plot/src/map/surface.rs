//! A surface or a finite-element mesh, shaded, with its cells.

use cheeger::NONE;
use cheeger::construct::Shape;
use cheeger_io::{Dataset, MeshGraph};
use rayon::prelude::*;

use super::camera::{Camera, is_spatial};
use super::cells::on_border;
use super::{Map, SCALE, WIDTH};
use crate::Subject;
use crate::draw::{INK, Mark, Point, Raster, WHITE, mix};
use crate::layout::Place;
use crate::parts::Parts;

/// The most elements that are each given an outline.
const MOST_OUTLINED: usize = 5_000;

/// A triangle: its corners among the positions, and the vertex that colours each corner.
type Face = ([u32; 3], [u32; 3]);

/// The faces of a shape, by Gmsh's order of corners.
fn faces_of(shape: Shape) -> &'static [&'static [usize]] {
    match shape {
        Shape::Point | Shape::Line => &[],
        Shape::Triangle => &[&[0, 1, 2]],
        Shape::Quadrangle => &[&[0, 1, 2, 3]],
        Shape::Tetrahedron => &[&[0, 1, 2], &[0, 1, 3], &[0, 2, 3], &[1, 2, 3]],
        Shape::Pyramid => &[&[0, 1, 2, 3], &[0, 1, 4], &[1, 2, 4], &[2, 3, 4], &[3, 0, 4]],
        Shape::Prism => &[&[0, 1, 2], &[3, 4, 5], &[0, 1, 4, 3], &[1, 2, 5, 4], &[2, 0, 3, 5]],
        Shape::Hexahedron => &[
            &[0, 1, 2, 3],
            &[4, 5, 6, 7],
            &[0, 1, 5, 4],
            &[1, 2, 6, 5],
            &[2, 3, 7, 6],
            &[3, 0, 4, 7],
        ],
    }
}

/// The positions and triangles of the input, if it has any.
fn faces<'a>(dataset: &'a Dataset) -> Option<(&'a [[f64; 3]], Vec<Face>)> {
    let vertices: Vec<u32> = (0..dataset.graph.vertex_count() as u32).collect();
    let vertex_of = dataset.by_row(&vertices, 1, NONE);
    let by_corner = |corners: [u32; 3]| (corners, corners.map(|row| vertex_of[row as usize]));
    let mut faces: Vec<Face> = dataset.geometry.triangles.iter().copied().map(by_corner).collect();
    let mut positions = &dataset.geometry.positions;
    if let Some(elements) = &dataset.geometry.elements {
        positions = &elements.nodes;
        for (element, &shape) in elements.mesh.shapes().iter().enumerate() {
            let nodes = elements.mesh.corners(element);
            for face in faces_of(shape) {
                faces.extend(face[1..].windows(2).map(|pair| {
                    let corners = [face[0], pair[0], pair[1]].map(|corner| nodes[corner]);
                    match elements.graph {
                        MeshGraph::Nodes => by_corner(corners),
                        MeshGraph::Elements => (corners, [vertex_of[element]; 3]),
                    }
                }));
            }
        }
    }
    faces.retain(|(_, owners)| !owners.contains(&NONE));
    Some((positions.as_deref()?, faces)).filter(|(_, faces)| !faces.is_empty())
}

/// What is nearest to the viewer at each pixel.
struct Sight {
    width: usize,
    height: usize,
    depths: Vec<f32>,
    owners: Vec<u32>,
    lights: Vec<f32>,
}

impl Sight {
    fn new(subject: &Subject, camera: &Camera, positions: &[[f64; 3]], faces: &[Face]) -> Self {
        let area = camera.axes.area;
        let [width, height] = [area.width, area.height].map(|length| (length * SCALE) as usize);
        let size = width * height;
        let (depths, owners, lights) = (vec![f32::MIN; size], vec![NONE; size], vec![0.0; size]);
        let mut sight = Self { width, height, depths, owners, lights };
        let places: Vec<_> = positions.iter().map(|&position| pixel(camera, position)).collect();
        for (corners, owners) in faces {
            sight.fill(corners.map(|corner| places[corner as usize]), *owners, subject);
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

    fn shows(&self, vertex: usize, [x, y, depth]: Place) -> bool {
        let at = (y.round() as usize).min(self.height - 1) * self.width
            + (x.round() as usize).min(self.width - 1);
        self.owners[at] == vertex as u32 || depth >= self.depths[at] - 4.0 * SCALE
    }

    fn raster(&self, subject: &Subject, parts: &Parts, shaded: bool) -> Raster {
        let dataset = subject.dataset;
        let of_elements =
            dataset.geometry.elements.as_ref().is_some_and(|all| all.graph == MeshGraph::Elements);
        let outlined = of_elements && dataset.graph.vertex_count() <= MOST_OUTLINED;
        Raster::from_fn(self.width, self.height, |x, y| {
            let at = y * self.width + x;
            if self.owners[at] == NONE {
                return WHITE;
            }
            if on_border(&self.owners, self.width, at, |vertex| subject.label(vertex)) {
                return INK;
            }
            let outline =
                outlined && on_border(&self.owners, self.width, at, |vertex| vertex as u32);
            let own = parts.colour(subject, self.owners[at] as usize);
            let colour = mix(own, WHITE, if outline { 0.4 } else { 0.1 });
            if shaded { mix([0; 3], colour, self.lights[at]) } else { colour }
        })
    }
}

fn pixel(camera: &Camera, position: [f64; 3]) -> Place {
    let ([x, y, depth], area) = (camera.place(position), camera.axes.area);
    [x - area.left, y - area.top, depth].map(|length| length * SCALE)
}

/// Draws the input's faces, or gives `None` if it has none.
pub fn draw(subject: &Subject, parts: &Parts) -> Option<Map> {
    let dataset = subject.dataset;
    let (positions, faces) = faces(dataset)?;
    let spatial = is_spatial(positions);
    let cameras = if spatial {
        [(false, 0.0), (true, WIDTH / 2.0)]
            .map(|(back, left)| Camera::oblique(positions, back, left, WIDTH / 2.0))
            .into()
    } else {
        vec![Camera::plane(positions, false)]
    };
    let look = |camera: &Camera| {
        let sight = Sight::new(subject, camera, positions, &faces);
        (sight.raster(subject, parts, spatial), sight)
    };
    let views: Vec<_> = cameras.par_iter().map(look).collect();
    let mut spots: Vec<Option<Point>> = vec![None; dataset.graph.vertex_count()];
    let mut figure = cameras[0].figure(true);
    for (camera, (raster, sight)) in cameras.iter().zip(views) {
        for (vertex, spot) in spots.iter_mut().enumerate().filter(|(_, spot)| spot.is_none()) {
            let seen =
                dataset.position(vertex).filter(|&at| sight.shows(vertex, pixel(camera, at)));
            *spot = seen.map(|at| camera.place(at)).map(|[x, y, _]| [x, y]);
        }
        figure.add(Mark::Pixels(camera.axes.area, raster));
        if spatial {
            camera.draw_directions(&mut figure);
        } else {
            camera.axes.draw(&mut figure, ["x", "y"], false);
        }
    }
    let caption = if spatial {
        "The shape from two opposite sides."
    } else {
        "The mesh in its own coordinates."
    };
    Some(Map { figure, spots, caption: caption.into(), marks_cut: !parts.cuts.is_empty() })
}
