//! Connected components, of the graph or of each part of it.

use super::Graph;
use crate::parallel::Share;

/// The fewest vertices that a thread joins on its own.
const BLOCK: usize = 4096;

/// Remembers that a graph was found to be connected, as most are and several steps ask.
#[derive(Clone, Debug, Default)]
pub struct Connected(std::sync::OnceLock<()>);

impl PartialEq for Connected {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// The connected components of a graph, numbered by their first vertex.
#[derive(Clone, Debug)]
pub struct Components {
    /// The component of each vertex.
    pub labels: Vec<u32>,
    /// The number of vertices in each component.
    pub sizes: Vec<usize>,
}

impl Components {
    /// The components of `n` vertices, each joined to those that `joined` lists for it.
    pub(crate) fn of_pairs<I: Iterator<Item = u32>>(
        n: usize,
        joined: impl Fn(usize) -> I + Sync,
    ) -> Self {
        // Union-find reads the rows in memory order, which a search does not. Each thread takes
        // a block of them, unless that would leave many edges between the blocks.
        let share = n.div_ceil(rayon::current_num_threads()).max(BLOCK);
        let crosses = |&v: &usize| joined(v).any(|u| u as usize / share != v / share);
        let is_local = n > share && (0..n).step_by(n / 256).filter(crosses).count() < 64;
        let size = if is_local { share } else { n.max(1) };
        let mut parent = vec![0; n];
        let blocks =
            (0..).step_by(size).zip(parent.chunks_mut(size)).map_if(is_local, |(first, parent)| {
                parent.iter_mut().zip(0..).for_each(|(parent, own)| *parent = own);
                let (mut trees, mut leaving) = (parent.len(), Vec::new());
                for v in first..first + parent.len() {
                    if trees == 1 && !is_local {
                        break;
                    }
                    let inside = joined(v).map(|u| u.wrapping_sub(first as u32));
                    let (merges, leaves) = unite(parent, (v - first) as u32, inside);
                    trees -= merges;
                    leaving.extend(leaves.then_some(v));
                }
                parent.iter_mut().for_each(|parent| *parent += first as u32);
                (trees, leaving)
            });
        let leaving = blocks.iter().flat_map(|block| &block.1);
        let merges: usize = leaving.map(|&v| unite(&mut parent, v as u32, joined(v)).0).sum();
        if blocks.iter().map(|block| block.0).sum::<usize>() == merges + 1 {
            parent.fill(0);
            return Self { labels: parent, sizes: vec![n] };
        }
        // A parent is never above its child, so one ascending pass numbers the components.
        let mut sizes = Vec::new();
        for v in 0..n {
            parent[v] = if parent[v] as usize == v {
                sizes.push(0);
                sizes.len() as u32 - 1
            } else {
                parent[parent[v] as usize]
            };
            sizes[parent[v] as usize] += 1;
        }
        Self { labels: parent, sizes }
    }

    /// The number of components.
    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The vertices of the largest component, ascending. The first wins a tie.
    pub fn largest(&self) -> Vec<u32> {
        let largest = (0..self.count()).rev().max_by_key(|&c| self.sizes[c]).map(|c| c as u32);
        (0..self.labels.len() as u32)
            .filter(|&v| Some(self.labels[v as usize]) == largest)
            .collect()
    }
}

impl Graph {
    /// The connected components.
    pub fn components(&self) -> Components {
        let n = self.vertex_count();
        if self.connected.0.get().is_some() {
            return Components { labels: vec![0; n], sizes: vec![self.total_vertices()] };
        }
        let components = self.components_where(|_, _| true);
        if components.count() == 1 {
            self.connected.0.get_or_init(|| ());
        }
        components
    }

    /// The components that remain when only the edges that `keep` accepts count.
    pub(crate) fn components_where(
        &self,
        keep: impl Fn(usize, usize) -> bool + Sync,
    ) -> Components {
        let (keep, n) = (&keep, self.vertex_count());
        let local = Components::of_pairs(n, |v| {
            self.neighbors(v)
                .iter()
                .copied()
                .filter(move |&u| (u as usize) < n && keep(v, u as usize))
        });
        if self.halo().is_some() { super::joined::joined(self, local, keep) } else { local }
    }
}

/// Joins the trees of `others` to that of `vertex`. Gives the number of merges, and whether any
/// of the others lay outside the forest.
#[inline(always)]
fn unite(parent: &mut [u32], vertex: u32, others: impl Iterator<Item = u32>) -> (usize, bool) {
    let (mut own, mut merges, mut leaves) = (find(parent, vertex), 0, false);
    for u in others {
        match parent.get(u as usize) {
            None => leaves = true,
            Some(&above) if above == own => {}
            Some(_) => {
                let other = find(parent, u);
                parent[own.max(other) as usize] = own.min(other);
                merges += usize::from(own != other);
                own = own.min(other);
            }
        }
    }
    (merges, leaves)
}

/// The root of a vertex in a union-find forest, halving the path to it.
#[inline]
pub fn find(parent: &mut [u32], mut vertex: u32) -> u32 {
    while parent[vertex as usize] != vertex {
        let above = parent[parent[vertex as usize] as usize];
        parent[vertex as usize] = above;
        vertex = above;
    }
    vertex
}
