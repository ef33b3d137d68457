//! Small, compact clusters for meshes and roads, grown in one pass in memory order.

use std::hint::select_unpredictable;

use super::Rules;
use crate::parallel::Share;
use crate::{Graph, NONE, random};

/// An edge is weak beside one that is this much heavier, and is not grown along.
const WEAK: f32 = 0.4;

/// A scattered graph with more vertices than this is fetched ahead of the front.
const UNCACHED: usize = 20_000;
const AHEAD: usize = 512;
/// A cluster may be this much heavier than one of mean vertices.
const OVERSIZE: f32 = 2.5;

/// Clusters of about `members` vertices, and their number.
pub fn grow(rules: &Rules, members: usize, seed: u64) -> (Vec<u32>, usize) {
    let graph = rules.graph;
    let (size, ordered) = block_size(graph);
    let mut clusters = vec![0; graph.vertex_count()];
    let counts: Vec<u32> = clusters.chunks_mut(size).enumerate().par_map(|(block, clusters)| {
        let seed = random::hash(seed, block as u64);
        let block = Block { rules, graph, first: block * size, members, seed };
        match graph.vertex_weights().is_none() && graph.csr().2.is_none() && rules.keys.is_empty() {
            true => block.grow::<true>(clusters, ordered),
            false => block.grow::<false>(clusters, ordered),
        }
    });
    clusters.chunks_mut(size).enumerate().skip(1).par_each(|(block, clusters)| {
        let before: u32 = counts[..block].iter().sum();
        clusters.iter_mut().for_each(|cluster| *cluster += before);
    });
    (clusters, counts.iter().sum::<u32>() as usize)
}

/// The size of the blocks of vertices that are clustered independently, which few edges may
/// leave, and whether the numbering keeps neighbours close at all.
fn block_size(graph: &Graph) -> (usize, bool) {
    let n = graph.vertex_count();
    let is_local = |size: &usize| {
        let (mut inside, mut all) = (0, 0);
        for v in (0..256).map(|i| random::hash(0, i) as usize % n) {
            let block = v / size * size..(v / size + 1) * size;
            inside += graph.neighbors(v).iter().filter(|&&u| block.contains(&(u as _))).count();
            all += graph.neighbors(v).len();
        }
        100 * inside >= 88 * all
    };
    let sizes = [256, 64, 16, 8, 4, 2].map(|blocks| n.div_ceil(blocks));
    let least = if n > 100_000 { 8000 } else { 1500 };
    sizes.into_iter().filter(|&size| size >= least).find(is_local).map_or((n, false), |s| (s, true))
}

struct Block<'a> {
    rules: &'a Rules<'a>,
    graph: &'a Graph,
    first: usize,
    members: usize,
    seed: u64,
}

/// The ties of the free vertices of a block to the cluster that is growing. No step branches on
/// a vertex, as that could not be predicted.
struct Fringe {
    /// [`TAKEN`] for vertices in a cluster, and in a last entry for all outside the block.
    ties: Vec<f32>,
    vertices: Vec<u32>,
    count: usize,
    heaviest: f32,
}

const TAKEN: f32 = f32::NEG_INFINITY;

impl Fringe {
    #[inline(always)]
    fn is_free(&self, vertex: u32) -> bool {
        self.ties[(vertex as usize).min(self.ties.len() - 1)] != TAKEN
    }

    #[inline(always)]
    fn clear(&mut self) {
        for &u in &self.vertices[..self.count] {
            let tie = &mut self.ties[u as usize];
            *tie = f32::from_bits(tie.to_bits() & (tie.to_bits() as i32 >> 31) as u32);
        }
        (self.count, self.heaviest) = (0, 0.0);
    }

    #[inline(always)]
    fn add_edges(&mut self, block: &Block, vertex: usize, factor: f32) {
        let (ties, vertices) = (&mut self.ties[..], &mut self.vertices[..]);
        let (outside, mut count, mut heaviest) =
            (ties.len() - 1, self.count, self.heaviest.to_bits());
        block.graph.for_each_edge(block.first + vertex, |u, weight| {
            let u = u.wrapping_sub(block.first).min(outside);
            // The last bit keeps a weight that rounds to 0 from looking like no tie.
            let weight = (weight as f32 * factor).to_bits() | 1;
            vertices[count] = u as u32;
            count += usize::from(ties[u].to_bits() == 0);
            ties[u] += f32::from_bits(weight);
            heaviest = heaviest.max(weight);
        });
        (self.count, self.heaviest) = (count, f32::from_bits(heaviest));
    }

    /// The first vertex with the highest positive `rating(vertex, tie)`.
    #[inline(always)]
    fn best(&self, rating: impl Fn(usize, f32) -> f32) -> Option<usize> {
        let mut best = 0;
        for (at, &u) in self.vertices[..self.count].iter().enumerate() {
            let rank = rating(u as usize, self.ties[u as usize]).to_bits() as i32;
            best = best.max(i64::from(rank) << 32 | i64::from(!(at as u32)));
        }
        (best >> 32 > 0).then(|| self.vertices[!(best as u32) as usize] as usize)
    }
}

impl Block<'_> {
    /// Fetches the rows that clusters grown from `roots` will need.
    fn preload(&self, roots: &[u32], fringe: &Fringe) {
        let mut layer = roots.to_vec();
        for depth in 0..2 {
            if depth > 0 {
                let mut next = Vec::with_capacity(8 * layer.len());
                layer
                    .iter()
                    .for_each(|&v| next.extend_from_slice(self.graph.neighbors(v as usize)));
                layer = next;
            }
            let mut free = 0;
            for at in 0..layer.len() {
                layer[free] = layer[at];
                free += usize::from(fringe.is_free(layer[at]));
            }
            layer.truncate(free);
            self.graph.preload(&layer);
        }
    }

    /// Numbers the block's clusters from 0 and returns their count. Unless the block is
    /// `ordered`, they advance as a front, which puts the coarse graph in order.
    /// `PLAIN` promises equal weights and no keys.
    fn grow<const PLAIN: bool>(&self, clusters: &mut [u32], ordered: bool) -> u32 {
        let (len, first, rules) = (clusters.len(), self.first, self.rules);
        let size = |v: usize| if PLAIN { rules.mean } else { rules.size(first + v) };
        let cap = rules.cap.min(rules.mean * self.members as f32 * OVERSIZE);
        let mut sizes: Vec<f32> = Vec::with_capacity(len);
        let mut fringe = Fringe {
            ties: vec![0.0; len + 1],
            vertices: vec![0; len + 1],
            count: 0,
            heaviest: 0.0,
        };
        fringe.ties[len] = TAKEN;
        let (mut front, mut reached, mut warmed) = (Vec::new(), 0, 0);

        let start = self.seed as usize % len;
        let mut scan = (start..len).chain(0..start);
        loop {
            if !ordered && len > UNCACHED && reached >= warmed {
                warmed = front.len().min(reached + AHEAD).max(reached + 1);
                self.preload(front.get(reached..warmed).unwrap_or_default(), &fringe);
            }
            let waiting = front.get(reached).map(|&v: &u32| v as usize);
            reached += usize::from(waiting.is_some());
            let Some(root) = waiting.or_else(|| scan.find(|&v| fringe.ties[v] != TAKEN)) else {
                break;
            };
            if fringe.ties[root] == TAKEN {
                continue;
            }
            let (cluster, key) = (sizes.len() as u32, rules.key(first + root));
            let (mut newest, mut total, mut factor) = (root, size(root), 1.0);
            fringe.clear();
            (clusters[root], fringe.ties[root]) = (cluster, TAKEN);
            for _ in 1..self.members {
                fringe.add_edges(self, newest, factor);
                // Ties to older members count a little more, which keeps the cluster round.
                factor *= 0.97;
                let least = WEAK * fringe.heaviest;
                let best = fringe.best(|u, tie| {
                    if PLAIN {
                        return tie;
                    }
                    let fits =
                        (tie >= least) & (total + size(u) <= cap) & (rules.key(first + u) == key);
                    select_unpredictable(fits, tie * tie / (size(u) + 0.1 * rules.mean), 0.0)
                });
                let Some(best) = best.filter(|&u| total + size(u) <= cap) else { break };
                (clusters[best], fringe.ties[best]) = (cluster, TAKEN);
                (newest, total) = (best, total + size(best));
            }
            if !ordered {
                let around =
                    fringe.vertices[..fringe.count].iter().chain(self.graph.neighbors(newest));
                front.extend(around.filter(|&&u| fringe.is_free(u)));
            }
            if newest == root {
                // Hemmed in: join a neighbour's cluster, a light one by a heavy edge.
                let (mut best, mut most) = (NONE, 0.0);
                self.graph.for_each_edge(first + root, |u, weight| {
                    let (at, weight) = (u.wrapping_sub(first), weight as f32);
                    if at < len && fringe.ties[at] == TAKEN && weight >= WEAK * fringe.heaviest {
                        let joint = sizes[clusters[at] as usize] + total;
                        if joint <= cap && weight * weight > most * joint && rules.key(u) == key {
                            (best, most) = (clusters[at], weight * weight / joint);
                        }
                    }
                });
                if best != NONE {
                    clusters[root] = best;
                    sizes[best as usize] += total;
                    continue;
                }
            }
            sizes.push(total);
        }
        sizes.len() as u32
    }
}
