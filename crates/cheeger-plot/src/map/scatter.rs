//! Points and graphs, as dots and lines.

use std::collections::BTreeMap;

use super::camera::{Camera, Place};
use super::canvas::Canvas;
use super::{Map, SCALE, WIDTH, ink_on};
use crate::Subject;
use crate::draw::{Anchor, Area, Figure, GREY, INK, Mark, Pen, Point, Rgb, distance, text_width};
use crate::parts::Parts;
use crate::scene::Scene;
use crate::words::clipped;

/// Up to these numbers of vertices and edges, each is a mark of its own.
const MOST_DOTS: usize = 6_000;
const MOST_LINES: usize = 20_000;
/// The most vertices whose ids are written.
const MOST_NAMED: usize = 80;
/// The length of all lines of one kind, past which a sample is drawn.
const MOST_LENGTH: f32 = 3e6;
/// The radius of the dot that marks a tiny cut edge.
const SPECK: f32 = 2.2;

/// The edges inside parts, or those between them.
struct Edges {
    pairs: Vec<[u32; 2]>,
    /// The share of the area that a hairline along each would cover.
    cover: f32,
    sampled: bool,
    /// Whether some were left out for running across a mesh with periodic sides.
    wrapped: bool,
}

struct Scatter<'a> {
    subject: &'a Subject<'a>,
    scene: &'a Scene,
    parts: &'a Parts,
    places: Vec<Place>,
    area: Area,
    radius: f32,
    /// Whether the graph looks like a mesh.
    fabric: bool,
}

pub fn draw(subject: &Subject, scene: &Scene, parts: &Parts) -> Map {
    let (dataset, graph) = (subject.dataset, &subject.dataset.graph);
    let (n, of_points, given) =
        (graph.vertex_count(), dataset.points.is_some(), scene.axes.is_some());
    let camera = match (scene.spatial, given) {
        (true, _) => Camera::oblique(scene, false, 0.0, WIDTH),
        (false, true) => Camera::plane(scene, of_points),
        (false, false) => Camera::bare(scene),
    };
    let (area, mut figure, mut caption) =
        (camera.axes.area, camera.figure(given), String::from(scene.caption));
    let places: Vec<_> =
        scene.positions[..n].iter().map(|&position| camera.place(position)).collect();
    let grain = scene.grain.map(|grain| camera.length(grain));
    let fabric = grain.is_some();
    let listed = n <= MOST_DOTS && (of_points || graph.edge_count() <= MOST_LINES);
    let spacing = (area.width * area.height / n as f32).sqrt();
    let largest = if of_points {
        4.0
    } else if n <= MOST_NAMED {
        11.0
    } else {
        7.0
    };
    // The dots of a fine mesh close up, so that the near side of a solid hides the far one. A flat
    // layout shows its edges while there is room, since they tell how it is distorted.
    let is_open = listed || (!given && !scene.spatial && spacing > 4.0);
    let closed =
        grain.filter(|_| !is_open).map(|grain| (0.8 * grain).clamp(0.62 * spacing, 2.0 * spacing));
    let radius = closed.unwrap_or(0.2 * spacing).clamp(0.6, largest);
    let scatter = Scatter { subject, scene, parts, places, area, radius, fabric };
    let [inner, cut] = [false, true].map(|cut| scatter.edges(cut, !of_points));
    let mut spots: Vec<_> =
        (0..n).map(|v| dataset.row(v).map(|_| scatter.spot(v as u32))).collect();
    if listed {
        scatter.list_marks(&mut figure, &inner, &cut);
    } else {
        let mut canvas = Canvas::new(area);
        scatter.paint(&mut canvas, &inner, &cut);
        for (spot, &place) in spots.iter_mut().zip(&scatter.places).filter(|_| fabric) {
            spot.take_if(|_| canvas.hides(place, scatter.thickness()));
        }
        figure.add(Mark::Pixels(area, canvas.raster));
    }
    camera.draw_axes(&mut figure, scene);
    if inner.wrapped || cut.wrapped {
        caption += " Edges that join opposite sides are left out.";
    }
    if inner.sampled || cut.sampled {
        caption += " The edges are a sample.";
    }
    Map { figure, spots, caption, marks_cut: !cut.pairs.is_empty() }
}

impl Edges {
    /// Many long edges are drawn faintly, so that together they do not blacken the picture.
    fn opacity(&self, most: f32) -> f32 {
        (0.25 / self.cover).clamp(0.03, most)
    }
}

impl Scatter<'_> {
    fn spot(&self, vertex: u32) -> Point {
        let [x, y, _] = self.places[vertex as usize];
        [x, y]
    }

    fn colour(&self, vertex: u32) -> Rgb {
        self.parts.colour(self.subject, vertex as usize)
    }

    fn edges(&self, cut: bool, wanted: bool) -> Edges {
        let (subject, mut pairs, mut length) = (self.subject, Vec::new(), 0.0);
        let mut wrapped = false;
        for (u, v, _) in subject.dataset.graph.edges().take_while(|_| wanted) {
            if (subject.label(u) != subject.label(v)) == cut {
                let own = distance(self.spot(u as u32), self.spot(v as u32));
                if self.scene.wraps(u, v) {
                    wrapped = true;
                } else if cut || own > self.radius * 1.5 {
                    // The dots at its ends would hide a shorter edge.
                    pairs.push([u as u32, v as u32]);
                    length += f64::from(own);
                }
            }
        }
        let (share, mut random) = (MOST_LENGTH / length as f32, fastrand::Rng::with_seed(0));
        if share < 1.0 {
            pairs.retain(|_| random.f32() < share);
        }
        let cover = (length as f32).min(MOST_LENGTH) / SCALE / (self.area.width * self.area.height);
        Edges { pairs, cover, sampled: share < 1.0, wrapped }
    }

    fn list_marks(&self, figure: &mut Figure, inner: &Edges, cut: &Edges) {
        let width = (self.radius / 4.0).clamp(0.5, 1.4);
        let mut by_colour = BTreeMap::<_, Vec<_>>::new();
        for pair in &inner.pairs {
            let colour = if self.subject.labels().is_some() { self.colour(pair[0]) } else { GREY };
            by_colour.entry(colour).or_default().push(pair.map(|end| self.spot(end)));
        }
        for (colour, lines) in by_colour {
            figure.add(Mark::Lines(lines, Pen { colour, width, opacity: inner.opacity(0.55) }));
        }
        let lines = cut.pairs.iter().map(|pair| pair.map(|end| self.spot(end))).collect();
        let width = if cut.cover < 0.01 { 1.6 } else { width };
        figure.add(Mark::Lines(
            lines,
            Pen { colour: INK, width, opacity: (0.015 / cut.cover).clamp(0.06, 1.0) },
        ));
        let mut dots: Vec<u32> = self.subject.vertices().map(|vertex| vertex as u32).collect();
        let depth = |vertex: u32| (self.places[vertex as usize][2] / 8.0) as i32;
        dots.sort_by_key(|&vertex| (depth(vertex), self.colour(vertex)));
        for run in dots.chunk_by(|&a, &b| self.colour(a) == self.colour(b)) {
            let spots = run.iter().map(|&vertex| self.spot(vertex)).collect();
            figure.add(Mark::Dots(spots, Pen::solid(self.colour(run[0]), 2.0 * self.radius)));
        }
        if self.radius >= 10.0 && dots.len() <= MOST_NAMED {
            self.write_ids(figure, &dots);
        }
    }

    /// Short ids go inside their dots, and longer ones below, where there is room.
    fn write_ids(&self, figure: &mut Figure, vertices: &[u32]) {
        let ids: Vec<_> =
            vertices.iter().map(|&v| clipped(&self.subject.dataset.id(v as usize), 12)).collect();
        let short = ids.iter().all(|id| id.chars().count() <= 3);
        let mut taken: Vec<[f32; 3]> = Vec::new();
        for (&vertex, id) in vertices.iter().zip(ids) {
            let ([x, y], half) = (self.spot(vertex), text_width(&id, 10.0) / 2.0 + 1.0);
            if short && !self.subject.representatives().contains(&(vertex as usize)) {
                figure.text(id, [x, y + 3.5], 10.0, ink_on(self.colour(vertex)), Anchor::Middle);
                continue;
            }
            let x = x.min(WIDTH - half).max(half);
            let free = |y: &f32| {
                taken.iter().all(|t| (t[0] - x).abs() > t[2] + half || (t[1] - y).abs() > 11.0)
            };
            if let Some(y) = [y + self.radius + 10.0, y - self.radius - 3.0].into_iter().find(free)
            {
                figure.tag(id, [x, y], 10.0, Anchor::Middle);
                taken.push([x, y, half]);
            }
        }
    }

    /// How far behind the nearest dot something still counts as in sight.
    fn thickness(&self) -> f32 {
        3.0 + 1.5 * self.radius
    }

    fn paint(&self, canvas: &mut Canvas, inner: &Edges, cut: &Edges) {
        let ends = |pair: &[u32; 2]| pair.map(|end| self.places[end as usize]);
        let coloured = self.subject.labels().is_some() || self.fabric;
        for pair in &inner.pairs {
            let colour = if coloured { self.colour(pair[0]) } else { GREY };
            canvas.line(ends(pair), colour, inner.opacity(0.7));
        }
        for pair in cut.pairs.iter().filter(|_| !self.fabric) {
            canvas.line(ends(pair), INK, (0.1 / cut.cover).clamp(0.015, 0.8));
        }
        for vertex in self.subject.vertices() {
            canvas.dot(self.places[vertex], self.radius, self.colour(vertex as u32));
        }
        // On a road network cut edges do not line up into borders, and each alone is too small to see.
        let graph = &self.subject.dataset.graph;
        let are_specks =
            4 * graph.edge_count() < 5 * graph.vertex_count() && cut.pairs.len() <= MOST_DOTS / 4;
        for pair in cut.pairs.iter().filter(|_| self.fabric) {
            if ends(pair).iter().all(|&end| !canvas.hides(end, self.thickness())) {
                canvas.bold_line(ends(pair), INK);
                if are_specks {
                    let [x, y, _] = ends(pair)[0];
                    canvas.dot([x, y, f32::MAX], SPECK, INK);
                }
            }
        }
    }
}
