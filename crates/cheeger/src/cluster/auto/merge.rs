//! The hierarchy: groups merge across their weakest boundary, one after the other.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::atoms::{Atoms, Border, Group, consolidate};
use super::evidence::{Judge, Verdict};
use super::ground::Ground;
use super::tuning::MERGING;
use super::width::Gauge;
use crate::graph::find;
use crate::{NONE, Result, measure};

/// Ranks are compared as integers, with this many to 1.
const RANK_UNIT: f64 = 1e9;

type Tagged<'a> = (&'a Group, u32);

/// Which merges a phase makes.
#[derive(Clone, Copy)]
pub struct Phase<'a> {
    /// It ends when this many groups are left.
    pub least: usize,
    /// Boundaries with more evidence stay.
    pub threshold: f64,
    /// Whether a boundary gets the benefit of the doubt.
    pub is_lenient: bool,
    /// Whether two groups may merge, given each with its tag.
    pub permits: &'a dyn Fn(Tagged<'_>, Tagged<'_>) -> bool,
}

impl Phase<'_> {
    /// Any merge, down to `least` groups.
    pub fn down_to(least: usize) -> Self {
        Self { least, threshold: f64::INFINITY, is_lenient: false, permits: &|_, _| true }
    }
}

/// A merge that a group has chosen.
#[derive(Clone, Copy)]
struct Choice {
    border: Border,
    verdict: Verdict,
}

impl Choice {
    fn rank(&self) -> i64 {
        (self.verdict.rank * RANK_UNIT) as i64
    }
}

#[derive(Clone)]
pub struct Merger<'a> {
    ground: &'a Ground<'a>,
    judge: Judge,
    atoms: &'a Atoms,
    /// A forest of the atoms. What follows holds for its roots.
    parents: Vec<u32>,
    groups: Vec<Group>,
    /// Those of the groups, which every scan of borders needs, and so close together.
    masses: Vec<f64>,
    members: Vec<Vec<u32>>,
    borders: Vec<Vec<Border>>,
    /// The size at which each group's width was measured.
    measured: Vec<f64>,
    /// A class or a home for each group, or [`NONE`]. A union has that of either part.
    pub tags: Vec<u32>,
    slots: Vec<u32>,
    count: usize,
    /// The evidence of each boundary that went, in turn.
    pub evidence: Vec<f64>,
    /// How many whole components have joined the largest group.
    pub joined_components: usize,
    /// The most rows in a group.
    pub largest: usize,
}

impl<'a> Merger<'a> {
    pub fn new(ground: &'a Ground<'a>, atoms: &'a Atoms) -> Self {
        let count = atoms.count();
        Self {
            ground,
            judge: ground.judge(),
            atoms,
            parents: (0..count as u32).collect(),
            groups: atoms.groups.clone(),
            masses: atoms.groups.iter().map(|group| group.mass).collect(),
            members: (0..count as u32).map(|atom| vec![atom]).collect(),
            borders: atoms.borders.clone(),
            measured: atoms.groups.iter().map(|group| group.size).collect(),
            tags: vec![NONE; count],
            slots: vec![NONE; count],
            count,
            evidence: Vec::new(),
            joined_components: 0,
            largest: ground.largest,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn atom_of(&self, vertex: usize) -> usize {
        self.atoms.labels[vertex] as usize
    }

    /// The root of each atom's group.
    pub fn roots(&mut self) -> Vec<u32> {
        (0..self.parents.len() as u32).map(|atom| find(&mut self.parents, atom)).collect()
    }

    /// The group of each vertex of the ground, from 0.
    pub fn labels(&mut self) -> Vec<u32> {
        let mut roots = self.roots();
        measure::number_by_first(&mut roots, self.parents.len());
        self.atoms.labels.iter().map(|&atom| roots[atom as usize]).collect()
    }

    /// Makes merges until the phase ends or allows no more. Components stay apart.
    pub fn merge(&mut self, phase: Phase<'_>) -> Result<()> {
        self.run(phase, false)
    }

    /// The same, but a whole component may join the largest group, when it ranks lowest.
    pub fn merge_components_too(&mut self, phase: Phase<'_>) -> Result<()> {
        self.run(phase, true)
    }

    fn run(&mut self, phase: Phase<'_>, joins_components: bool) -> Result<()> {
        let mut gauge = Gauge::default();
        let mut before = usize::MAX;
        // A merge changes what its neighbours would choose, and only some of them look again.
        while phase.least < self.count && self.count < before {
            before = self.count;
            let roots: Vec<u32> = (0..self.parents.len() as u32)
                .filter(|&at| self.parents[at as usize] == at)
                .collect();
            let size = |root: &&u32| self.groups[**root as usize].rows;
            let largest = roots.iter().rev().max_by_key(size).copied().filter(|_| joins_components);
            let entry = |own: u32, choice: Option<Choice>| {
                choice.map(|choice| Reverse((choice.rank(), own)))
            };
            let mut queue: BinaryHeap<_> = roots
                .iter()
                .filter_map(|&own| entry(own, self.choose(own, &phase, largest)))
                .collect();
            while let Some(Reverse((rank, own))) = queue.pop().filter(|_| self.count > phase.least)
            {
                self.ground.monitor.check()?;
                if self.parents[own as usize] != own {
                    continue;
                }
                let Some(choice) = self.choose(own, &phase, largest) else { continue };
                // Each merge with a hub changes the rank of all that wait for it, but only a little.
                let is_hub = self.borders[choice.border.other as usize].len()
                    > MERGING.hub * MERGING.hub / 4;
                if choice.rank() > rank + if is_hub { RANK_UNIT as i64 / 4 } else { 0 } {
                    queue.extend(entry(own, Some(choice)));
                    continue;
                }
                self.evidence.push(choice.verdict.evidence);
                let (root, is_measured) = self.unite(own, choice.border, &mut gauge);
                if is_measured || self.borders[root as usize].len() <= MERGING.hub {
                    queue.extend(entry(root, self.choose(root, &phase, largest)));
                }
            }
        }
        Ok(())
    }

    /// The merge of lowest rank that the phase allows to a group.
    fn choose(&mut self, own: u32, phase: &Phase<'_>, largest: Option<u32>) -> Option<Choice> {
        let Self { parents, borders, groups, masses, tags, .. } = self;
        let (borders, group) = (&mut borders[own as usize], &groups[own as usize]);
        consolidate(borders, &mut self.slots, |other| {
            // Most borders already name a root, or its child.
            let parent = parents[other as usize];
            let root =
                if parents[parent as usize] == parent { parent } else { find(parents, other) };
            if root == own { NONE } else { root }
        });
        let is_permitted = |border: &Border| {
            let other = border.other as usize;
            (phase.permits)((group, tags[own as usize]), (&groups[other], tags[other]))
                && group.rows + groups[other].rows <= self.largest
        };
        let apart = largest.map(|largest| Border::new(find(parents, largest), 0.0));
        let apart = apart.filter(|border| borders.is_empty() && border.other != own);
        // The last place is for the shortest step, which may have no edges at all.
        let mut shortlist = [(f64::MIN, None); MERGING.shortlist + 1];
        for border in borders.iter().chain(&apart) {
            let tie = f64::from(border.cut).powi(2) / masses[border.other as usize];
            if tie > shortlist[MERGING.shortlist - 1].0 && is_permitted(border) {
                let at = shortlist.iter().position(|entry| tie > entry.0).unwrap_or(0);
                shortlist[at..MERGING.shortlist].rotate_right(1);
                shortlist[at] = (tie, Some(*border));
            }
            if border.gap < f32::MAX
                && -f64::from(border.gap) > shortlist[MERGING.shortlist].0
                && is_permitted(border)
            {
                shortlist[MERGING.shortlist] = (-f64::from(border.gap), Some(*border));
            }
        }
        let judged = shortlist.into_iter().filter_map(|entry| entry.1).map(|border| Choice {
            verdict: self.judge.verdict(group, &groups[border.other as usize], &border),
            border,
        });
        let evidence =
            |verdict: Verdict| verdict.evidence + verdict.doubt * f64::from(phase.is_lenient);
        judged.filter(|choice| evidence(choice.verdict) <= phase.threshold).min_by_key(Choice::rank)
    }

    /// Returns the root of the union, and whether its width was measured anew.
    fn unite(&mut self, own: u32, border: Border, gauge: &mut Gauge) -> (u32, bool) {
        let (mut kept, mut gone) = (border.other as usize, own as usize);
        let is_component = self.borders[gone].is_empty();
        if self.groups[gone].size > self.groups[kept].size && !is_component {
            (kept, gone) = (gone, kept);
        }
        self.parents[gone] = kept as u32;
        self.tags[kept] = self.tags[kept].min(self.tags[gone]);
        self.count -= 1;
        if is_component {
            self.joined_components += 1;
            // It changes nothing about the boundaries of the group that takes it in.
            self.groups[kept].rows += self.groups[gone].rows;
            return (kept as u32, false);
        }
        self.groups[kept] = self.groups[kept].joined(&self.groups[gone], border.cut.into());
        self.masses[kept] = self.groups[kept].mass;
        let (members, borders) =
            (std::mem::take(&mut self.members[gone]), std::mem::take(&mut self.borders[gone]));
        self.members[kept].extend(members);
        self.borders[kept].extend(borders);
        let is_due = self.groups[kept].size > self.judge.plan.growth * self.measured[kept];
        if is_due {
            let (members, places) = (&self.members[kept], &mut self.slots);
            members.iter().zip(0..).for_each(|(&atom, place)| places[atom as usize] = place);
            let size = |atom: usize| self.atoms.groups[atom].size;
            let width = gauge.width(&self.atoms.graph, members, |atom| places[atom], size, 8);
            members.iter().for_each(|&atom| places[atom as usize] = NONE);
            self.groups[kept].width = width / self.ground.unit;
            self.measured[kept] = self.groups[kept].size;
        }
        (kept as u32, is_due)
    }
}
