//! Places for the vertices of a graph that has no coordinates.
//!
//! Each component is laid out by the method that suits it, and the components are put on shelves.

mod neighbours;
mod pivots;
mod stress;

use cheeger::Graph;
use rayon::prelude::*;

use crate::axes::span;

/// A place in the plane, with a depth that decides what lies on top.
pub type Place = [f32; 3];

/// A connected graph whose vertices are numbered from 0.
struct Piece<'a> {
    offsets: &'a [u32],
    targets: &'a [u32],
    weights: Option<&'a [f64]>,
}

impl Piece<'_> {
    fn size(&self) -> usize {
        self.offsets.len() - 1
    }

    fn row(&self, vertex: usize) -> std::ops::Range<usize> {
        self.offsets[vertex] as usize..self.offsets[vertex + 1] as usize
    }

    /// The number of steps from `source` to each vertex.
    fn hops(&self, source: usize) -> Vec<u32> {
        let (mut hops, mut queue, mut next) = (vec![u32::MAX; self.size()], vec![source as u32], 0);
        hops[source] = 0;
        while let Some(&vertex) = queue.get(next) {
            next += 1;
            let steps = hops[vertex as usize] + 1;
            for &other in &self.targets[self.row(vertex as usize)] {
                if hops[other as usize] == u32::MAX {
                    hops[other as usize] = steps;
                    queue.push(other);
                }
            }
        }
        hops
    }

    /// Evens out the ridges that whole numbers of steps leave, where they are wide enough to see.
    fn smooth(&self, places: &mut [Place]) {
        for _ in 0..(200_000 / self.size()).min(4) {
            for vertex in 0..self.size() {
                let around = &self.targets[self.row(vertex)];
                let sum =
                    |axis: usize| around.iter().map(|&v| places[v as usize][axis]).sum::<f32>();
                places[vertex] = [0, 1, 2]
                    .map(|axis| (places[vertex][axis] + sum(axis) / around.len() as f32) / 2.0);
            }
        }
    }

    /// Lays out a piece of a graph of `total` vertices, which sets its share of the effort.
    fn lay_out(&self, total: usize, of_points: bool, label: &dyn Fn(usize) -> u32) -> Vec<Place> {
        let size = self.size();
        if size <= 2 {
            return (0..size).map(|vertex| [vertex as f32, 0.0, 0.0]).collect();
        }
        let (mut places, diameter) = pivots::lay_out(self);
        let greatest_degree = (0..size).map(|v| self.row(v).len()).max().unwrap_or(0);
        // Distances in steps show the shape of a mesh, but all look alike in a small world.
        let mesh = !of_points
            && f64::from(diameter) >= (0.7 * (size as f64).cbrt()).max(20.0)
            && greatest_degree * size <= 10 * self.targets.len();
        let samples = if total <= 100_000 { 150 * size } else { 3_000_000 * size / total };
        // Edges of a small world run everywhere, and only stretching the cut ones shows the parts.
        let stretched = |u: usize, v: usize| !mesh && !of_points && label(u) != label(v);
        if size <= if of_points { 100 } else { 600 } && size * total <= 4_000_000 {
            stress::relax(self, &mut places, &stretched);
        } else if mesh {
            self.smooth(&mut places);
        } else if size >= 30 {
            neighbours::embed(self, &mut places, samples, label, &stretched);
        }
        places
    }
}

fn bounds(places: &[Place]) -> [[f32; 2]; 2] {
    [0, 1].map(|axis| span(places.iter().map(|p| f64::from(p[axis]))).map(|end| end as f32))
}

/// A place for each vertex. `of_points` says that the edges join nearest neighbours.
pub fn lay_out(graph: &Graph, labels: Option<&[u32]>, of_points: bool) -> Vec<Place> {
    let (n, components) = (graph.vertex_count(), graph.components());
    let label = |vertex: usize| labels.map_or(0, |labels| labels[vertex]);
    let (offsets, targets, weights) = graph.csr();
    let whole = Piece { offsets, targets, weights };
    if components.count() == 1 {
        return whole.lay_out(n, of_points, &label);
    }
    let (mut members, mut local) = (vec![Vec::new(); components.count()], Vec::with_capacity(n));
    for (vertex, &component) in components.labels.iter().enumerate() {
        local.push(members[component as usize].len() as u32);
        members[component as usize].push(vertex);
    }
    members.sort_by_key(|own| (std::cmp::Reverse(own.len()), label(own[0])));
    let lay_out_component = |own: &Vec<usize>| {
        let (mut offsets, mut targets, mut weights) = (vec![0], Vec::new(), Vec::new());
        for &vertex in own {
            targets.extend(graph.neighbors(vertex).iter().map(|&other| local[other as usize]));
            weights.extend(whole.weights.iter().flat_map(|all| &all[whole.row(vertex)]));
            offsets.push(targets.len() as u32);
        }
        let weights = whole.weights.map(|_| weights.as_slice());
        Piece { offsets: &offsets, targets: &targets, weights }
            .lay_out(n, of_points, &|v| label(own[v]))
    };
    let mut layouts: Vec<_> = members.par_iter().map(lay_out_component).collect();
    shelve(&mut layouts);
    let mut places = vec![[0.0; 3]; n];
    for (&vertex, &place) in members.iter().flatten().zip(layouts.iter().flatten()) {
        places[vertex] = place;
    }
    places
}

/// Gives each layout room in proportion to its vertices, in columns from the left.
fn shelve(layouts: &mut [Vec<Place>]) {
    let side = |layout: &[Place]| 1.5 * ((layout.len() as f32).sqrt() - 1.0);
    let room: f32 = layouts.iter().map(|layout| (side(layout) + 1.5).powi(2)).sum();
    let height = (0.8 * room.sqrt()).max(side(&layouts[0]));
    let (mut left, mut right, mut top) = (0.0, 0.0f32, 0.0);
    for layout in layouts {
        let [x, y] = bounds(layout);
        let scale = side(layout) / (x[1] - x[0]).max(y[1] - y[0]).max(f32::MIN_POSITIVE);
        let size = [x, y].map(|[low, high]| (high - low) * scale);
        if top + size[1] > height && top > 0.0 {
            (left, top) = (right, 0.0);
        }
        for place in layout {
            *place = [left + (place[0] - x[0]) * scale, (place[1] - y[1]) * scale - top, place[2]];
        }
        let gap = 1.5 + 0.04 * size[0];
        (right, top) = (right.max(left + size[0] + gap), top + size[1] + gap);
    }
}
