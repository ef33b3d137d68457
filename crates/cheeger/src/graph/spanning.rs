//! Clusters that span ranks, for graphs in which most neighbours are elsewhere.
//!
//! A cluster is named by the global number of some vertex, and belongs to that vertex's rank.

use std::sync::Arc;

use super::{Graph, Groups, number_by_first};
use crate::NONE;
use crate::comm::owner;

/// A dense label for each name that a rank has met. Its vertices' own names come first.
pub struct Names<'a> {
    graph: &'a Graph,
    starts: Vec<u64>,
    first: u64,
    names: Vec<u64>,
    labels: foldhash::HashMap<u64, u32>,
}

impl<'a> Names<'a> {
    /// No ghost has a label yet.
    pub fn new(graph: &'a Graph) -> Self {
        let (n, first) = (graph.vertex_count(), graph.first_vertex() as u64);
        let (starts, names) = (graph.team().starts(n), (first..).take(n).collect());
        Self { graph, starts, first, names, labels: Default::default() }
    }

    #[inline]
    fn label(&mut self, name: u64) -> u32 {
        if name.wrapping_sub(self.first) < self.graph.vertex_count() as u64 {
            return (name - self.first) as u32;
        }
        *self.labels.entry(name).or_insert_with(|| {
            self.names.push(name);
            self.names.len() as u32 - 1
        })
    }

    /// The name of each vertex's cluster.
    pub fn of(&self, labels: &[u32]) -> Vec<u64> {
        labels[..self.graph.vertex_count()].iter().map(|&at| self.names[at as usize]).collect()
    }

    /// Brings the labels of the ghosts up to date, and returns the positive `mass` on all ranks of
    /// each label in use here.
    pub fn meet(&mut self, labels: &mut [u32], mass: impl Fn(usize) -> f64) -> Vec<f64> {
        let (team, n) = (self.graph.team(), self.graph.vertex_count());
        let mut totals = vec![0.0; self.names.len()];
        (0..n).for_each(|v| totals[labels[v] as usize] += mass(v));
        let (mut shares, mut asked) =
            (vec![Vec::new(); team.ranks()], vec![Vec::new(); team.ranks()]);
        for label in (n..totals.len()).filter(|&label| totals[label] > 0.0) {
            let rank = owner(&self.starts, self.names[label]);
            shares[rank].push([self.names[label] - self.starts[rank], totals[label].to_bits()]);
            asked[rank].push(label);
        }
        let shares = team.route(shares);
        shares.iter().flatten().for_each(|&[v, bits]| totals[v as usize] += f64::from_bits(bits));
        let reply =
            |shares: &Vec<[u64; 2]>| shares.iter().map(|share| totals[share[0] as usize]).collect();
        let replies: Vec<Vec<f64>> = team.route(shares.iter().map(reply).collect());
        asked
            .concat()
            .into_iter()
            .zip(replies.concat())
            .for_each(|(label, all)| totals[label] = all);

        let mut news = vec![[0; 2]; labels.len() - n];
        let tell = |label: usize| [self.names[label], totals[label].to_bits()];
        if let Some(halo) = self.graph.halo() {
            halo.fetch(1, |v, parcel| parcel.push(tell(labels[v] as usize)), &mut news);
        }
        for (label, [name, bits]) in labels[n..].iter_mut().zip(news) {
            if self.names.get(*label as usize) != Some(&name) {
                *label = self.label(name);
                totals.resize(self.names.len(), 0.0);
            }
            totals[*label as usize] = f64::from_bits(bits);
        }
        totals
    }
}

/// A contraction whose clusters span ranks.
pub struct Merged {
    pub graph: Graph,
    /// The coarse vertex or ghost of each vertex and ghost.
    pub places: Vec<u32>,
    /// The sums of the values, for each coarse vertex.
    pub sums: Vec<f64>,
}

impl Graph {
    /// Merges the vertices of all ranks that have one of these `names`, and adds up their
    /// `width` values each.
    pub(crate) fn merge_named(&self, names: &[u64], values: &[f64], width: usize) -> Merged {
        let (team, n, mut known) = (self.team(), self.vertex_count(), Names::new(self));
        let mut labels: Vec<u32> = names.iter().map(|&name| known.label(name)).collect();
        labels.resize(self.extent(), NONE);
        let sizes = known.meet(&mut labels, |_| 1.0);

        // Owners number the clusters that have members, and every rank asks for those that it sees.
        let (mut numbers, mut count) = (vec![0; n], 0);
        for (number, _) in numbers.iter_mut().zip(&sizes).filter(|(_, size)| **size > 0.0) {
            (*number, count) = (count, count + 1);
        }
        let starts = team.starts(count as usize);
        let first = starts[team.rank()];
        let seen = number_by_first(&mut labels, known.names.len());
        let mut ids: Vec<u64> = seen.iter().map(|&label| known.names[label as usize]).collect();
        let number = |name: u64| first + numbers[(name - known.first) as usize];
        team.ask(&mut ids, |name| owner(&known.starts, name), number);

        // Each rank contracts its share of a cluster, and sends that row to the owner.
        let members = Groups::new(&labels[..n], ids.len());
        let shares = self.contract_all(&labels, &members, ids.len());
        let mut parcels = vec![[Vec::new(), Vec::new()]; team.ranks()];
        let mut sums = vec![0.0; count as usize * width];
        for (share, members) in members.iter().enumerate().filter(|(_, own)| !own.is_empty()) {
            let own = (0..width)
                .map(|c| members.iter().map(|&v| values[v as usize * width + c]).sum::<f64>());
            let rank = owner(&starts, ids[share]);
            if rank == team.rank() {
                sums[(ids[share] - first) as usize * width..]
                    .iter_mut()
                    .zip(own)
                    .for_each(|(sum, own)| *sum = own);
                continue;
            }
            let ([ends, reals], row) = (&mut parcels[rank], shares.row(share));
            ends.extend([ids[share], row.len() as u64]);
            ends.extend(shares.neighbors(share).iter().map(|&other| ids[other as usize]));
            reals.extend(own.map(f64::to_bits));
            reals.extend(shares.edges_of(share).map(|edge| edge.1.to_bits()));
        }
        let (ends, reals) = parcels.into_iter().map(|[ends, reals]| (ends, reals)).unzip();
        let (ends, reals) = (team.route(ends), team.route(reals));

        // The rows that arrive follow the rank's own, with an empty one for each further cluster.
        let Self { mut offsets, mut neighbors, weights, .. } = shares;
        let mut weights = weights.unwrap_or_default();
        let mut columns: foldhash::HashMap<u64, u32> = ids.iter().copied().zip(0..).collect();
        let mut rows = ids.clone();
        for (mut ends, mut reals) in ends
            .iter()
            .map(Vec::as_slice)
            .zip(reals.iter().map(|reals| bytemuck::cast_slice::<_, f64>(reals)))
        {
            while let Some(&[id, length]) = ends.split_off(..2) {
                let (own, edges) = (reals.split_off(..width), reals.split_off(..length as usize));
                let total = sums[(id - first) as usize * width..].iter_mut();
                total.zip(own.unwrap_or_default()).for_each(|(sum, own)| *sum += own);
                weights.extend_from_slice(edges.unwrap_or_default());
                neighbors.extend(ends.split_off(..length as usize).unwrap_or_default().iter().map(
                    |&id| {
                        *columns.entry(id).or_insert_with(|| {
                            ids.push(id);
                            ids.len() as u32 - 1
                        })
                    },
                ));
                offsets.push(neighbors.len() as u32);
                rows.push(id);
            }
        }
        let is_ghost = |id: &u64| id.wrapping_sub(first) >= count;
        let mut ghosts: Vec<u64> = ids.iter().copied().filter(is_ghost).collect();
        ghosts.sort_unstable();
        let place = |id: &u64| match is_ghost(id) {
            true => (count as usize + ghosts.partition_point(|ghost| ghost < id)) as u32,
            false => (id - first) as u32,
        };
        let places: Vec<u32> = ids.iter().map(place).collect();
        let homes: Vec<u32> =
            rows.iter().map(|id| if is_ghost(id) { NONE } else { place(id) }).collect();
        let graph = Self::from_rows(offsets, neighbors, Some(weights)).contract_all(
            &places,
            &Groups::new(&homes, count as usize),
            count as usize + ghosts.len(),
        );
        labels.iter_mut().for_each(|label| *label = places[*label as usize]);
        let halo = self.halo().map(|halo| Arc::new(halo.beside(starts, ghosts)));
        Merged { graph: graph.with_halo(halo), places: labels, sums }
    }
}
