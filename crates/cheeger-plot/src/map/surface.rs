//! A surface or a finite-element mesh, shaded, with its cells.

use cheeger::NONE;
use rayon::prelude::*;

use super::camera::Camera;
use super::cells::on_border;
use super::sight::{Sight, pixel};
use super::{Map, WIDTH};
use crate::Subject;
use crate::draw::{INK, Mark, Point, Raster, WHITE, mix};
use crate::parts::Parts;
use crate::scene::Scene;

/// The most elements that are each given an outline.
const MOST_OUTLINED: usize = 5_000;

fn raster(sight: &Sight, subject: &Subject, scene: &Scene, parts: &Parts) -> Raster {
    let outlined =
        scene.faces[0].element != NONE && subject.dataset.graph.vertex_count() <= MOST_OUTLINED;
    let Sight { width, height, owners, lights, .. } = sight;
    Raster::from_fn(*width, *height, |x, y| {
        let at = y * width + x;
        if owners[at] == NONE {
            return WHITE;
        }
        if on_border(owners, *width, at, |vertex| subject.label(vertex)) {
            return INK;
        }
        let outline = outlined && on_border(owners, *width, at, |vertex| vertex as u32);
        let colour =
            mix(parts.colour(subject, owners[at] as usize), WHITE, if outline { 0.4 } else { 0.1 });
        if scene.spatial { mix([0; 3], colour, lights[at]) } else { colour }
    })
}

pub fn draw(subject: &Subject, scene: &Scene, parts: &Parts) -> Map {
    let positions = &scene.positions;
    let cameras = if scene.is_cut_open {
        vec![Camera::oblique(scene, false, 0.0, WIDTH)]
    } else if scene.spatial {
        [(false, 0.0), (true, WIDTH / 2.0)]
            .map(|(back, left)| Camera::oblique(scene, back, left, WIDTH / 2.0))
            .into()
    } else {
        vec![Camera::plane(scene, false)]
    };
    let look = |camera: &Camera| {
        let sight = Sight::new(subject, scene, camera);
        (raster(&sight, subject, scene, parts), sight)
    };
    let views: Vec<_> = cameras.par_iter().map(look).collect();
    let mut spots: Vec<Option<Point>> = vec![None; subject.dataset.graph.vertex_count()];
    let mut is_there = vec![!scene.is_cut_open; spots.len()];
    scene.faces.iter().flat_map(|face| face.owners()).for_each(|v| is_there[v as usize] = true);
    let mut figure = cameras[0].figure(true);
    for (camera, (raster, sight)) in cameras.iter().zip(views) {
        let mut seen = vec![!scene.spatial; spots.len()];
        sight
            .owners
            .iter()
            .filter(|&&owner| owner != NONE)
            .for_each(|&owner| seen[owner as usize] = true);
        for (vertex, spot) in
            spots.iter_mut().enumerate().filter(|(v, spot)| is_there[*v] && spot.is_none())
        {
            let [x, y, _] = camera.place(positions[vertex]);
            *spot =
                (seen[vertex] || sight.shows(pixel(camera, positions[vertex]))).then_some([x, y]);
        }
        figure.add(Mark::Pixels(camera.axes.area, raster));
        camera.draw_axes(&mut figure, scene);
    }
    let caption = if scene.spatial && !scene.is_cut_open {
        "The shape from two opposite sides."
    } else {
        scene.caption
    };
    Map { figure, spots, caption: caption.into(), marks_cut: !parts.cuts.is_empty() }
}
