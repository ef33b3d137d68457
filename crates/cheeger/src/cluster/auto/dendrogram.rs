//! The order in which groups merge as the resolution of modularity falls.
//!
//! This is average linkage on `weight / (mass · mass)`, by nearest-neighbour chains (Bonald et
//! al., *Hierarchical graph clustering using node pair sampling*, 2018).

use crate::graph::Components;
use crate::refine::Level;
use crate::search::Ties;

/// Merges of pairs of vertices' groups, strongest first. A graph in pieces has fewer than n − 1.
pub struct Dendrogram {
    size: usize,
    /// The weight between the two groups over the product of their masses, and a member of each.
    pub merges: Vec<(f64, u32, u32)>,
}

impl Dendrogram {
    pub fn new(level: &Level<'_>) -> Self {
        let n = level.size();
        let mut edges: Vec<Vec<(u32, f64)>> =
            (0..n).map(|v| level.graph.edges_of(v).map(|(u, w)| (u as u32, w)).collect()).collect();
        let (mut mass, mut parent): (_, Vec<u32>) = (level.mass.to_vec(), (0..n as u32).collect());
        let (mut ties, mut merges, mut chain) = (Ties::new(n), Vec::new(), Vec::<u32>::new());
        for start in 0..n as u32 {
            chain.push(crate::graph::find(&mut parent, start));
            while let Some(&group) = chain.last() {
                // Lists still name groups that have merged, and are tidied when they are read.
                ties.clear();
                for (other, weight) in edges[group as usize].drain(..) {
                    ties.add(crate::graph::find(&mut parent, other), weight);
                }
                edges[group as usize].extend(ties.iter().filter(|&(other, _)| other != group));
                let strength = |&(other, weight): &(u32, f64)| {
                    (weight / mass[other as usize] / mass[group as usize], other)
                };
                let nearest =
                    edges[group as usize].iter().map(strength).max_by(|a, b| a.0.total_cmp(&b.0));
                let Some((strength, other)) = nearest else {
                    chain.pop();
                    continue;
                };
                // With ties or rounding, the nearest may be any earlier link of the chain.
                let Some(link) = chain.iter().rposition(|&link| link == other) else {
                    chain.push(other);
                    continue;
                };
                chain.truncate(link);
                let (kept, gone) = (group.min(other), group.max(other));
                merges.push((strength, kept, gone));
                parent[gone as usize] = kept;
                mass[kept as usize] += mass[gone as usize];
                let moved = std::mem::take(&mut edges[gone as usize]);
                edges[kept as usize].extend(moved);
                if chain.is_empty() {
                    chain.push(kept);
                }
            }
        }
        merges.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self { size: n, merges }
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
