//! Points and graphs, as dots and lines.

use std::collections::BTreeMap;

use super::camera::{Camera, is_spatial};
use super::{Map, SCALE, WIDTH, ink_on};
use crate::Subject;
use crate::draw::{
    Anchor, Area, Figure, GREY, INK, Mark, Pen, Point, Raster, Rgb, WHITE, distance, mix,
};
use crate::layout::{self, Place};
use crate::parts::Parts;

/// Up to these numbers of vertices and edges, each is a mark of its own.
const MOST_DOTS: usize = 6_000;
const MOST_LINES: usize = 20_000;
/// The length of all lines of one kind, past which a sample is drawn.
const MOST_LENGTH: f32 = 3e6;

/// The edges inside parts, or those between them.
struct Edges {
    pairs: Vec<[u32; 2]>,
    /// The share of the area that a hairline along each would cover.
    cover: f32,
    sampled: bool,
}

struct Scatter<'a> {
    subject: &'a Subject<'a>,
    parts: &'a Parts,
    places: Vec<Place>,
    area: Area,
    radius: f32,
}

pub fn draw(subject: &Subject, parts: &Parts) -> Map {
    let (dataset, graph) = (subject.dataset, &subject.dataset.graph);
    let (n, of_points) = (graph.vertex_count(), dataset.points.is_some());
    let own: Option<Vec<_>> = (0..n).map(|vertex| dataset.position(vertex)).collect();
    // Some network formats give every vertex the same place where none was set.
    let own = own.filter(|own| own.iter().any(|position| *position != own[0]));
    let (given, spatial) = (own.is_some(), own.as_deref().is_some_and(is_spatial));
    let positions = own.unwrap_or_else(|| {
        let places = layout::lay_out(graph, subject.labels(), of_points);
        places.into_iter().map(|place| place.map(f64::from)).collect()
    });
    let (camera, caption) = match (given, spatial, of_points) {
        (true, true, _) => (
            Camera::oblique(&positions, false, 0.0, WIDTH),
            "The input's own coordinates, seen obliquely.",
        ),
        (true, false, _) => (Camera::plane(&positions, of_points), "The input's own coordinates."),
        (false, _, true) => (
            Camera::bare(&positions),
            "An embedding that keeps neighbours close. Directions and long distances mean nothing.",
        ),
        (false, _, false) => {
            (Camera::bare(&positions), "A layout computed from the edges. Directions mean nothing.")
        }
    };
    let (area, mut figure, mut caption) =
        (camera.axes.area, camera.figure(given), String::from(caption));
    let places: Vec<_> = positions.into_iter().map(|position| camera.place(position)).collect();
    let radius = (0.2 * (area.width * area.height / n as f32).sqrt())
        .clamp(0.6, if of_points { 4.0 } else { 11.0 });
    let scatter = Scatter { subject, parts, places, area, radius };
    let [inner, cut] = [false, true].map(|cut| scatter.edges(cut, !of_points));
    if n <= MOST_DOTS && inner.pairs.len() + cut.pairs.len() <= MOST_LINES {
        scatter.list_marks(&mut figure, &inner, &cut);
    } else {
        figure.add(Mark::Pixels(area, scatter.raster(&inner, &cut)));
    }
    if spatial {
        camera.draw_directions(&mut figure);
    } else if given {
        camera.axes.draw(
            &mut figure,
            if of_points { ["first coordinate", "second coordinate"] } else { ["x", "y"] },
            false,
        );
    }
    if inner.sampled || cut.sampled {
        caption += " Every vertex is drawn, and a sample of the edges.";
    }
    let spots = (0..n).map(|v| dataset.row(v).map(|_| scatter.spot(v as u32))).collect();
    Map { figure, spots, caption, marks_cut: !cut.pairs.is_empty() }
}

impl Edges {
    /// Many long edges are drawn faintly, so that together they do not blacken the picture.
    fn opacity(&self, most: f32) -> f32 {
        (0.25 / self.cover).clamp(0.03, most)
    }

    /// Whether so little is covered that the edges may lie over the dots.
    fn are_sparse(&self) -> bool {
        self.cover < 0.12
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
        for (u, v, _) in subject.dataset.graph.edges().take_while(|_| wanted) {
            if (subject.label(u) != subject.label(v)) == cut {
                let own = distance(self.spot(u as u32), self.spot(v as u32));
                // The dots at its ends hide so short an edge.
                if cut || own > self.radius * 1.5 {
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
        Edges { pairs, cover, sampled: share < 1.0 }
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
        if self.radius >= 10.0 {
            self.write_ids(figure, &dots);
        }
    }

    /// Short ids go inside their dots, and longer ones below.
    fn write_ids(&self, figure: &mut Figure, vertices: &[u32]) {
        let ids: Vec<_> = vertices.iter().map(|&v| self.subject.dataset.id(v as usize)).collect();
        let short = ids.iter().all(|id| id.chars().count() <= 3);
        for (&vertex, id) in vertices.iter().zip(ids) {
            let [x, y] = self.spot(vertex);
            if short && !self.subject.representatives().contains(&(vertex as usize)) {
                figure.text(id, [x, y + 3.5], 10.0, ink_on(self.colour(vertex)), Anchor::Middle);
            } else if short || vertices.len() <= 70 {
                let id = crate::words::clipped(&id, 12);
                let half = crate::draw::text_width(&id, 10.0) / 2.0;
                figure.tag(
                    id,
                    [x.min(WIDTH - half).max(half), y + self.radius + 10.0],
                    10.0,
                    Anchor::Middle,
                );
            }
        }
    }

    fn raster(&self, inner: &Edges, cut: &Edges) -> Raster {
        let [width, height] = [self.area.width, self.area.height].map(|x| (x * SCALE) as usize);
        let mut raster = Raster { width, height, pixels: vec![WHITE; width * height] };
        let parted = self.subject.labels().is_some();
        let solid = inner.cover < 0.6;
        self.trace(&mut raster, inner, inner.opacity(0.7), |v| {
            if parted || solid { self.colour(v) } else { GREY }
        });
        if !cut.are_sparse() {
            self.trace(&mut raster, cut, cut.opacity(0.5) * 0.4, |_| INK);
        }
        let (mut depths, reach) = (vec![f32::MIN; width * height], self.radius * SCALE);
        for vertex in self.subject.vertices() {
            let ([x, y], depth) = (self.pixel(vertex as u32), self.places[vertex][2]);
            let colour = self.colour(vertex as u32);
            for row in (y - reach + 1.0) as usize..((y + reach) as usize + 1).min(height) {
                for column in (x - reach + 1.0) as usize..((x + reach) as usize + 1).min(width) {
                    let (at, square) = (
                        row * width + column,
                        (column as f32 - x).powi(2) + (row as f32 - y).powi(2),
                    );
                    if square <= reach * reach && depth >= depths[at] {
                        (raster.pixels[at], depths[at]) = (colour, depth);
                    }
                }
            }
        }
        if cut.are_sparse() {
            self.trace(&mut raster, cut, if cut.cover < 0.05 { 1.0 } else { 0.4 }, |_| INK);
        }
        raster
    }

    fn pixel(&self, vertex: u32) -> Point {
        let [x, y] = self.spot(vertex);
        [(x - self.area.left) * SCALE, (y - self.area.top) * SCALE]
    }

    fn trace(&self, raster: &mut Raster, edges: &Edges, opacity: f32, colour: impl Fn(u32) -> Rgb) {
        for &[u, v] in &edges.pairs {
            let (from, to, colour) = (self.pixel(u), self.pixel(v), colour(u));
            let steps = ((to[0] - from[0]).abs().max((to[1] - from[1]).abs()) as usize).max(1);
            let stride = [0, 1].map(|axis| (to[axis] - from[axis]) / steps as f32);
            for step in 0..=steps {
                let [x, y] =
                    [0, 1].map(|axis| (from[axis] + stride[axis] * step as f32 + 0.5) as usize);
                let at = y.min(raster.height - 1) * raster.width + x.min(raster.width - 1);
                raster.pixels[at] = mix(raster.pixels[at], colour, opacity);
            }
        }
    }
}
