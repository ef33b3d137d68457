//! The order in which groups merge as the resolution of modularity falls.
//!
//! This is average linkage on `weight / (mass · mass)`, by nearest-neighbour chains (Bonald et
//! al., *Hierarchical graph clustering using node pair sampling*, 2018).

use crate::graph::{Components, find};
use crate::refine::Level;
use crate::search::Ties;

/// A group with more neighbours than this takes several at a time.
const HUB: usize = 1000;

/// Merges of pairs of vertices' groups, strongest first. A graph in pieces has fewer than n − 1.
pub struct Dendrogram {
    size: usize,
    /// The weight between the two groups over the product of their masses, and a member of each.
    pub merges: Vec<(f64, u32, u32)>,
}

/// The groups so far.
struct Linkage {
    /// Lists still name groups that have merged, and are tidied when they are read.
    edges: Vec<Vec<(u32, f64)>>,
    mass: Vec<f64>,
    parent: Vec<u32>,
    ties: Ties,
    merges: Vec<(f64, u32, u32)>,
}

impl Linkage {
    fn strength(&self, group: u32, (other, weight): (u32, f64)) -> f64 {
        weight / self.mass[other as usize] / self.mass[group as usize]
    }

    /// The group that this one is tied to most strongly, after that strength.
    fn nearest(&mut self, group: u32) -> Option<(f64, u32)> {
        let edges = &mut self.edges[group as usize];
        self.ties.clear();
        edges.drain(..).for_each(|(other, w)| self.ties.add(find(&mut self.parent, other), w));
        edges.extend(self.ties.iter().filter(|&(other, _)| other != group));
        let rated = self.edges[group as usize].iter().map(|&e| (self.strength(group, e), e.0));
        rated.max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Returns the name of the merged group.
    fn merge(&mut self, strength: f64, a: u32, b: u32) -> u32 {
        let (kept, gone) = (a.min(b), a.max(b));
        self.merges.push((strength, kept, gone));
        self.parent[gone as usize] = kept;
        self.mass[kept as usize] += self.mass[gone as usize];
        let mut moved = std::mem::take(&mut self.edges[gone as usize]);
        if moved.len() > self.edges[kept as usize].len() {
            std::mem::swap(&mut moved, &mut self.edges[kept as usize]);
        }
        self.edges[kept as usize].extend(moved);
        kept
    }

    /// Lets a hub take its next nearest groups too, if it is nearly theirs. Reading its
    /// list again for each would take time quadratic in its degree.
    fn absorb(&mut self, mut hub: u32) -> u32 {
        self.nearest(hub);
        let mut next = self.edges[hub as usize].clone();
        next.sort_by(|&a, &b| self.strength(hub, b).total_cmp(&self.strength(hub, a)));
        for &(other, _) in &next[..next.len() / 4] {
            let Some((strongest, _)) = self.nearest(other) else { continue };
            let own = self.edges[other as usize].iter().find(|edge| edge.0 == hub);
            let strength = own.map_or(0.0, |&edge| self.strength(other, edge));
            if 2.0 * strength >= strongest {
                hub = self.merge(strength, hub, other);
            }
        }
        hub
    }
}

impl Dendrogram {
    pub fn new(level: &Level<'_>) -> Self {
        let n = level.size();
        let list = |v: usize| level.graph.edges_of(v).map(|(u, w)| (u as u32, w)).collect();
        let mut linkage = Linkage {
            edges: (0..n).map(list).collect(),
            mass: level.mass.to_vec(),
            parent: (0..n as u32).collect(),
            ties: Ties::new(n),
            merges: Vec::new(),
        };
        let mut chain = Vec::new();
        for start in 0..n as u32 {
            chain.push(find(&mut linkage.parent, start));
            while let Some(&group) = chain.last() {
                let Some((strength, other)) = linkage.nearest(group) else {
                    chain.pop();
                    continue;
                };
                // With ties or rounding, the nearest may be any earlier link of the chain.
                let Some(link) = chain.iter().rposition(|&link| link == other) else {
                    chain.push(other);
                    continue;
                };
                chain.truncate(link);
                let is_hub = |group: u32| linkage.edges[group as usize].len() > HUB;
                let has_hub = is_hub(group) != is_hub(other);
                let mut kept = linkage.merge(strength, group, other);
                if has_hub {
                    kept = linkage.absorb(kept);
                    chain.clear();
                }
                if chain.is_empty() {
                    chain.push(kept);
                }
            }
        }
        linkage.merges.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self { size: n, merges: linkage.merges }
    }

    /// The groups when `count` are left, or as few as the graph allows.
    pub fn groups(&self, count: usize) -> Components {
        let mut partner: Vec<u32> = (0..self.size as u32).collect();
        for &(_, kept, gone) in self.merges.iter().take(self.size.saturating_sub(count)) {
            partner[gone as usize] = kept;
        }
        Components::of_pairs(self.size, |v| std::iter::once(partner[v]))
    }
}
