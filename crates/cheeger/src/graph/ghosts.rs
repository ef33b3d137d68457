//! A graph as one rank's rows.

use std::borrow::Cow;

use bytemuck::Pod;

use super::Graph;
use crate::comm::{Halo, Team};

/// What an algorithm needs in order to run on one rank's rows. Without a halo the rows are the
/// whole graph, and each of these does nothing.
impl Graph {
    /// The ranks that share the graph.
    #[inline]
    pub(crate) fn team(&self) -> Team<'_> {
        self.halo().map_or(Team::default(), Halo::team)
    }

    /// The number of vertices on all ranks.
    pub(crate) fn total_vertices(&self) -> usize {
        self.halo().map_or(self.vertex_count(), |halo| halo.starts[halo.starts.len() - 1] as usize)
    }

    /// The global number of this rank's first vertex.
    pub(crate) fn first_vertex(&self) -> usize {
        self.halo().map_or(0, |halo| halo.starts[halo.team().rank()] as usize)
    }

    /// The global number of a vertex or a ghost.
    pub(crate) fn global(&self, vertex: usize) -> usize {
        match (self.halo(), vertex.checked_sub(self.vertex_count())) {
            (Some(halo), Some(ghost)) => halo.ghosts()[ghost] as usize,
            _ => self.first_vertex() + vertex,
        }
    }

    /// The vertices with a ghost for a neighbour, ascending.
    pub(crate) fn frontier(&self) -> Vec<u32> {
        let sends = self.halo().into_iter().flat_map(|halo| &halo.sends);
        let mut vertices: Vec<u32> = sends.flat_map(|(_, own)| own).copied().collect();
        vertices.sort();
        vertices.dedup();
        vertices
    }

    /// Brings the ghosts' entries up to date in a vector of `width` values for each vertex and ghost.
    #[inline]
    pub(crate) fn share<T: Pod>(&self, values: &mut [T], width: usize) {
        if let Some(halo) = self.halo() {
            let (own, ghosts) = values.split_at_mut(self.vertex_count() * width);
            match width {
                1 => halo.fetch(1, |vertex, parcel| parcel.push(own[vertex]), ghosts),
                _ => halo.fetch(
                    width,
                    |vertex, parcel| parcel.extend_from_slice(&own[vertex * width..][..width]),
                    ghosts,
                ),
            }
        }
    }

    /// The values of the vertices, followed by those of the ghosts.
    pub(crate) fn with_ghosts<'v, T: Pod>(&self, values: &'v [T], width: usize) -> Cow<'v, [T]> {
        if self.halo().is_none() {
            return Cow::Borrowed(values);
        }
        let mut all = bytemuck::zeroed_vec(self.extent() * width);
        all[..self.vertex_count() * width].copy_from_slice(&values[..self.vertex_count() * width]);
        self.share(&mut all, width);
        Cow::Owned(all)
    }

    /// Whether so many of the cut edges cross between ranks that ranks which move their vertices
    /// at once would get in each other's way.
    /// `labels` cover the ghosts too, and `near` holds every vertex on a border.
    pub(crate) fn borders_cross_ranks(&self, labels: &[u32], near: &[u32]) -> bool {
        let (ends, n) = (near.iter().map(|&v| v as usize), self.vertex_count());
        let (mut crossing, mut all) = (0, 0);
        for (v, u) in ends.flat_map(|v| self.neighbors(v).iter().map(move |&u| (v, u as usize))) {
            all += usize::from(labels[u] != labels[v]);
            crossing += usize::from(labels[u] != labels[v] && u >= n);
        }
        20 * self.team().count(crossing) > self.team().count(all)
    }

    /// This rank's share of a vector of `width` values for every vertex of the whole graph.
    pub(crate) fn own_share<'v, T>(&self, whole: &'v [T], width: usize) -> &'v [T] {
        &whole[self.first_vertex() * width..][..self.vertex_count() * width]
    }

    /// Whether this level of a graph of `finest` vertices is small enough for every rank to hold.
    pub(crate) fn may_gather(&self, finest: usize, wanted: usize) -> bool {
        self.total_vertices()
            <= (finest / 16).clamp(64, 20_000).max(wanted).max(4 * self.team().ranks())
    }

    /// The edges of the whole graph on every rank. Only a small graph may be gathered.
    pub(crate) fn gathered(&self) -> Self {
        let (team, (_, neighbors, weights)) = (self.team(), self.csr());
        let lengths: Vec<u32> =
            (0..self.vertex_count()).map(|v| self.neighbors(v).len() as u32).collect();
        let mut offsets = team.gather(&lengths);
        offsets.insert(0, 0);
        (1..offsets.len()).for_each(|v| offsets[v] += offsets[v - 1]);
        let neighbors: Vec<u32> =
            neighbors.iter().map(|&u| self.global(u as usize) as u32).collect();
        Self::from_rows(
            offsets,
            team.gather(&neighbors),
            weights.map(|weights| team.gather(weights)),
        )
    }
}
