//! What of a large scene goes into a report.

use std::collections::HashMap;

use cheeger::NONE;

use crate::Subject;
use crate::parts::Parts;
use crate::scene::{Face, Scene};

/// Small parts keep at least this many vertices, while there is room.
const EACH: usize = 20;

/// The part of a scene that is drawn. Its numbers are those of [`Scene::positions`].
pub struct Sample {
    pub kept: Vec<bool>,
    pub faces: Vec<Face>,
    pub edges: Vec<[u32; 2]>,
    /// Of an image, one row and one column in this many are drawn.
    pub stride: usize,
    /// Whether every vertex and face is drawn.
    pub is_whole: bool,
    /// What is left out, in words.
    pub caption: String,
}

impl Sample {
    /// About `most` vertices, with the faces or edges that go with so many.
    pub fn new(subject: &Subject, scene: &Scene, parts: &Parts, most: usize) -> Self {
        let (dataset, [_, many]) = (subject.dataset, subject.noun());
        let (n, total) = (dataset.graph.vertex_count(), parts.sizes.iter().sum::<usize>());
        let (kept, caption) = (vec![false; scene.positions.len()], String::new());
        let mut sample = Self {
            kept,
            faces: Vec::new(),
            edges: Vec::new(),
            stride: 1,
            is_whole: n <= most,
            caption,
        };
        if let Some(image) = &dataset.geometry.image {
            // Pixels need no positions, so more of them fit.
            let stride = (n as f64 / (6 * most) as f64).sqrt().ceil() as usize;
            let is_kept = |row: usize| {
                [row % image.width(), row / image.width()].iter().all(|at| at % stride == 0)
            };
            (0..n)
                .for_each(|vertex| sample.kept[vertex] = dataset.row(vertex).is_some_and(is_kept));
            (sample.stride, sample.is_whole) = (stride, stride == 1);
        } else if scene.faces.is_empty() {
            sample.keep_share(subject, most as f64 / n as f64);
        } else {
            let is_coarser = 2 * scene.faces.len() > 3 * most;
            sample.faces =
                if is_coarser { coarser(scene, 3 * most / 2) } else { scene.faces.clone() };
            for face in &sample.faces {
                face.corners
                    .iter()
                    .chain(&face.owners())
                    .for_each(|&point| sample.kept[point as usize] = true);
            }
            sample.is_whole &= !is_coarser;
            sample.keep_share(
                subject,
                if sample.is_whole { 1.0 } else { most as f64 / (8 * n) as f64 },
            );
        }
        if !sample.is_whole {
            sample.keep_every_part(subject, parts, most);
            let drawn = subject.vertices().filter(|&vertex| sample.kept[vertex]).count();
            let how = if sample.faces.len() < scene.faces.len() {
                "a coarser mesh, through"
            } else {
                "a sample:"
            };
            sample.caption = format!(" The picture is {how} {drawn} of the {total} {many}.");
        }
        if scene.faces.is_empty() && dataset.points.is_none() && dataset.geometry.image.is_none() {
            sample.add_edges(subject, scene, 2 * most);
        }
        sample
    }

    fn keep_share(&mut self, subject: &Subject, share: f64) {
        let mut random = fastrand::Rng::with_seed(0);
        let vertices = &mut self.kept[..subject.dataset.graph.vertex_count()];
        vertices.iter_mut().for_each(|kept| *kept |= random.f64() < share);
    }

    fn keep_every_part(&mut self, subject: &Subject, parts: &Parts, most: usize) {
        let mut counts = vec![0; parts.sizes.len()];
        let each = (most / counts.len()).min(EACH);
        subject.representatives().iter().take(most).for_each(|&vertex| self.kept[vertex] = true);
        subject
            .vertices()
            .for_each(|v| counts[subject.label(v) as usize] += usize::from(self.kept[v]));
        for vertex in subject.vertices() {
            let count = &mut counts[subject.label(vertex) as usize];
            if *count < each && !std::mem::replace(&mut self.kept[vertex], true) {
                *count += 1;
            }
        }
    }

    fn add_edges(&mut self, subject: &Subject, scene: &Scene, most: usize) {
        let graph = &subject.dataset.graph;
        if !self.is_whole {
            return self.caption += " Edges are not drawn.";
        }
        let (share, mut random, mut wrapped) =
            (most as f64 / graph.edge_count() as f64, fastrand::Rng::with_seed(0), false);
        for (u, v, _) in graph.edges().filter(|_| random.f64() < share) {
            match scene.wraps(u, v) {
                true => wrapped = true,
                false => self.edges.push([u as u32, v as u32]),
            }
        }
        if wrapped {
            self.caption += " Edges that join opposite sides are left out.";
        }
        if share < 1.0 {
            self.caption += &format!(
                " The edges are a sample: {} of {}.",
                self.edges.len(),
                graph.edge_count()
            );
        }
    }
}

/// About `most` faces. The corners in each cell of a grid become one, and the faces that keep three
/// corners stay (Rossignac and Borrel, 1993).
fn coarser(scene: &Scene, most: usize) -> Vec<Face> {
    let size = scene.bounds.iter().map(|[low, high]| high - low).fold(f64::MIN_POSITIVE, f64::max);
    let (mut side, mut faces) = ((most as f64 / 2.0).sqrt(), Vec::new());
    // The faces grow with the square of the grid's side, so a few tries find it.
    for attempt in 0..8 {
        let (mut firsts, mut merged) = (HashMap::new(), vec![NONE; scene.positions.len()]);
        let mut first = |corner: u32| {
            let (own, position) = (&mut merged[corner as usize], scene.positions[corner as usize]);
            if *own == NONE {
                let cell =
                    |axis: usize| ((position[axis] - scene.bounds[axis][0]) / size * side) as u64;
                *own = *firsts.entry(cell(0) << 42 | cell(1) << 21 | cell(2)).or_insert(corner);
            }
            *own
        };
        let moved =
            scene.faces.iter().map(|face| Face { corners: face.corners.map(&mut first), ..*face });
        faces =
            moved.filter(|Face { corners: [a, b, c], .. }| a != b && b != c && c != a).collect();
        if faces.len() <= most && (2 * faces.len() >= most || attempt >= 3) {
            break;
        }
        side = (side * (0.85 * most as f64 / faces.len().max(1) as f64).sqrt().min(4.0)).min(2e6);
    }
    faces
}
