//! Connected components, of the graph or of each part of it.

use super::Graph;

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
    pub(crate) fn of_pairs<I: Iterator<Item = u32>>(n: usize, joined: impl Fn(usize) -> I) -> Self {
        // Union-find reads the rows in memory order, which a search does not. A parent is
        // never above its child, so one ascending pass then numbers the components.
        let mut parent: Vec<u32> = (0..n as u32).collect();
        let mut trees = n;
        for v in 0..n {
            if trees == 1 {
                break;
            }
            let mut own = find(&mut parent, v as u32);
            for u in joined(v) {
                if parent[u as usize] != own {
                    let other = find(&mut parent, u);
                    parent[own.max(other) as usize] = own.min(other);
                    trees -= usize::from(own != other);
                    own = own.min(other);
                }
            }
        }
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
    pub(crate) fn components_where(&self, keep: impl Fn(usize, usize) -> bool) -> Components {
        let (keep, n) = (&keep, self.vertex_count());
        let local = Components::of_pairs(n, |v| {
            self.neighbors(v)
                .iter()
                .copied()
                .filter(move |&u| (u as usize) < n && keep(v, u as usize))
        });
        if self.halo().is_some() {
            crate::distributed::components::joined(self, local, keep)
        } else {
            local
        }
    }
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
