//! Groups too small to straddle a real boundary, with what is known of each and of its borders.

use super::ground::Ground;
use super::width::Gauge;
use crate::cluster::density::{Texture, log_length};
use crate::graph::Groups;
use crate::parallel::{self, Share};
use crate::{Graph, NONE};

/// Atoms that one thread measures at a time.
const LOT: usize = 32;

/// An atom, or a union of atoms. Weights are in the ground's unit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Group {
    /// Its vertices, and the rows of the input that they stand for.
    pub size: f64,
    pub rows: usize,
    /// Its mass, in units of the mean vertex's.
    pub mass: f64,
    /// The sum of its degrees, and the weight of the edges inside it.
    pub volume: f64,
    pub inside: f64,
    /// The weight of a typical even cut between its atoms, and through its widest atom.
    pub width: f64,
    pub atom_width: f64,
    pub texture: Texture,
    /// The mean radius in its densest atom.
    pub peak: f64,
}

impl Group {
    pub fn joined(&self, other: &Self, cut: f64) -> Self {
        Self {
            size: self.size + other.size,
            rows: self.rows + other.rows,
            mass: self.mass + other.mass,
            volume: self.volume + other.volume,
            inside: self.inside + other.inside + cut,
            width: self.width,
            atom_width: self.atom_width.max(other.atom_width),
            texture: self.texture + other.texture,
            peak: self.peak.min(other.peak),
        }
    }

    pub fn breadth(&self) -> f64 {
        self.width.max(self.atom_width)
    }
}

/// The border with another group.
#[derive(Clone, Copy, Debug)]
pub struct Border {
    pub other: u32,
    pub cut: f32,
    /// For points, the shortest step across it: no shorter than the spacing at its ends, and no
    /// shorter than their radius.
    pub gap: f32,
    pub saddle: f32,
}

impl Border {
    pub fn new(other: u32, cut: f64) -> Self {
        Self { other, cut: cut as f32, gap: f32::MAX, saddle: f32::MAX }
    }

    pub fn add(&mut self, more: &Self) {
        self.cut += more.cut;
        self.gap = self.gap.min(more.gap);
        self.saddle = self.saddle.min(more.saddle);
    }
}

/// Makes one border of those with the same group, as `name` calls it, and drops those with
/// [`NONE`]. `slots` has [`NONE`] for every group, and is left so.
pub fn consolidate(borders: &mut Vec<Border>, slots: &mut [u32], mut name: impl FnMut(u32) -> u32) {
    let mut count = 0;
    for at in 0..borders.len() {
        let border = Border { other: name(borders[at].other), ..borders[at] };
        match slots.get_mut(border.other as usize) {
            None => {}
            Some(slot) if *slot == NONE => {
                (*slot, borders[count]) = (count as u32, border);
                count += 1;
            }
            Some(slot) => borders[*slot as usize].add(&border),
        }
    }
    borders.truncate(count);
    borders.iter().for_each(|border| slots[border.other as usize] = NONE);
}

pub struct Atoms {
    /// The atom of each vertex of the ground.
    pub labels: Vec<u32>,
    pub graph: Graph,
    pub groups: Vec<Group>,
    pub borders: Vec<Vec<Border>>,
}

impl Atoms {
    pub fn new(ground: &Ground<'_>, (labels, count): (Vec<u32>, usize)) -> Self {
        let members = Groups::new(&labels, count);
        let (graph, places) =
            (ground.graph.contract_groups(&labels, &members), members.places(labels.len()));
        let describe = |gauge: &mut Gauge, atom: usize| {
            let (own, mut group) = (members.members(atom), Group::default());
            own.iter().for_each(|&v| group = group.joined(&ground.vertex(v as usize), 0.0));
            let place = |u: usize| if labels[u] as usize == atom { places[u] } else { NONE };
            let width = gauge.width(&ground.graph, own, place, |v| ground.size(v), 2) / ground.unit;
            group.atom_width = ground.plan.atom_width * width.max(group.atom_width);
            group.inside = ((group.volume - graph.degree(atom) / ground.unit) / 2.0).max(0.0);
            group.peak = group.texture.radius / group.size;
            let borders = graph
                .edges_of(atom)
                .map(|(other, cut)| Border::new(other as u32, cut / ground.unit));
            (group, borders.collect::<Vec<_>>())
        };
        let lots = parallel::spans(count, LOT).par_map(|atoms| {
            let mut gauge = Gauge::default();
            atoms.map(|atom| describe(&mut gauge, atom)).collect::<Vec<_>>()
        });
        let (groups, borders) = lots.into_iter().flatten().unzip();
        let mut atoms = Self { labels, graph, groups, borders };
        atoms.add_steps(ground, &members);
        atoms
    }

    pub fn count(&self) -> usize {
        self.groups.len()
    }

    /// Adds the shortest steps between atoms of points, also where no edge joins them.
    fn add_steps(&mut self, ground: &Ground<'_>, members: &Groups) {
        let (Some(density), labels, count) = (ground.density, &self.labels, self.count()) else {
            return;
        };
        let step = |u: usize, v: usize, square: f32| {
            let length = log_length(square);
            let at_ends = |radii: &[f32]| length.max(radii[u]).max(radii[v]);
            Border {
                other: labels[v],
                cut: 0.0,
                gap: at_ends(&density.spacing),
                saddle: at_ends(&density.smooth_radius),
            }
        };
        let lots = parallel::spans(count, LOT.max(count / 64)).par_map(|atoms| {
            let (mut slots, mut own, mut found) = (vec![NONE; count], Vec::new(), Vec::new());
            for atom in atoms.map(|atom| atom as u32) {
                for u in members.members(atom as usize).iter().map(|&u| u as usize) {
                    let outside = density
                        .nearest
                        .lists
                        .at(u)
                        .iter()
                        .filter(|near| labels[near.point()] != atom);
                    own.extend(outside.map(|near| step(u, near.point(), near.square())));
                }
                consolidate(&mut own, &mut slots, |other| other);
                found.extend(own.drain(..).map(|border| (atom, border)));
            }
            found
        });
        let bridges = density.nearest.bridges.iter().map(|bridge| {
            let [u, v] = bridge.ends.map(|end| end as usize);
            (labels[u], step(u, v, bridge.square))
        });
        for (atom, border) in lots.into_iter().flatten().chain(bridges) {
            self.borders[atom as usize].push(border);
            self.borders[border.other as usize].push(Border { other: atom, ..border });
        }
    }
}
