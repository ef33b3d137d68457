//! The ghosts of a rank's rows: the vertices of other ranks that its edges lead to.

use std::borrow::Cow;
use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{Communicator, Team};
use crate::{Graph, NONE, parallel};

/// Which values a rank sends and receives so that every ghost has that of its owner. Ghosts are
/// numbered after the rank's own vertices, in the order of their global numbers.
pub struct Halo {
    communicator: Arc<dyn Communicator>,
    /// The global number of each rank's first vertex, and then the number of vertices.
    starts: Vec<u64>,
    /// The global number of each ghost.
    ghosts: Vec<u64>,
    /// The ranks that own ghosts here, each with how many.
    receives: Vec<(usize, usize)>,
    /// The ranks that have ghosts of vertices here, each with those vertices.
    sends: Vec<(usize, Vec<u32>)>,
    /// Whether many edges cross between ranks, as in a small world.
    pub tangled: bool,
}

impl std::fmt::Debug for Halo {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Halo").field("starts", &self.starts).finish_non_exhaustive()
    }
}

impl PartialEq for Halo {
    fn eq(&self, other: &Self) -> bool {
        (&self.starts, &self.ghosts) == (&other.starts, &other.ghosts)
    }
}

/// The rank whose range holds a global number.
pub fn owner(starts: &[u64], vertex: u64) -> usize {
    starts.partition_point(|&start| start <= vertex) - 1
}

impl Halo {
    /// Agrees on the messages with the other ranks. `ghosts` are ascending and distinct.
    pub fn new(
        communicator: Arc<dyn Communicator>,
        starts: Vec<u64>,
        ghosts: Vec<u64>,
        tangled: bool,
    ) -> Self {
        let team = Team::new(&communicator);
        let place = |start: u64| ghosts.partition_point(|&ghost| ghost < start);
        let wanted: Vec<Vec<u32>> = starts
            .windows(2)
            .map(|range| {
                ghosts[place(range[0])..place(range[1])]
                    .iter()
                    .map(|ghost| (ghost - range[0]) as u32)
                    .collect()
            })
            .collect();
        let receives =
            wanted.iter().map(Vec::len).enumerate().filter(|&(_, count)| count > 0).collect();
        let sends = team
            .route(wanted)
            .into_iter()
            .enumerate()
            .filter(|(_, vertices)| !vertices.is_empty())
            .collect();
        Self { communicator, starts, ghosts, receives, sends, tangled }
    }

    pub fn team(&self) -> Team<'_> {
        Team::new(&self.communicator)
    }

    pub fn ghosts(&self) -> &[u64] {
        &self.ghosts
    }

    /// Fills in `width` values for each ghost from `value(vertex, out)` of its owner.
    fn fetch<T: Pod>(&self, width: usize, value: impl Fn(usize, &mut Vec<T>), ghosts: &mut [T]) {
        let pack = |vertices: &[u32]| {
            let mut parcel = Vec::with_capacity(vertices.len() * width);
            vertices.iter().for_each(|&vertex| value(vertex as usize, &mut parcel));
            parcel
        };
        let parcels: Vec<Vec<T>> = self.sends.iter().map(|(_, vertices)| pack(vertices)).collect();
        let sends: Vec<_> = self
            .sends
            .iter()
            .zip(&parcels)
            .map(|((rank, _), parcel)| (*rank, cast_slice(parcel)))
            .collect();
        let pieces = parallel::split(ghosts, self.receives.iter().map(|(_, count)| count * width));
        let mut receives: Vec<_> = self
            .receives
            .iter()
            .zip(pieces)
            .map(|((rank, _), piece)| (*rank, cast_slice_mut(piece)))
            .collect();
        self.communicator.exchange(&sends, &mut receives);
    }

    /// The halo of a graph in which this rank has `count` vertices, and its old vertex `v` became
    /// `place(v)` or [`NONE`]. Also returns what each old ghost became.
    pub fn derive(&self, count: usize, place: &dyn Fn(usize) -> u32) -> (Arc<Self>, Vec<u32>) {
        let starts = self.team().starts(count);
        let first = starts[self.team().rank()];
        let global = |vertex: usize| {
            Some(place(vertex))
                .filter(|&place| place != NONE)
                .map_or(u64::MAX, |place| first + u64::from(place))
        };
        let mut became = vec![0; self.ghosts.len()];
        self.fetch(1, |vertex, parcel| parcel.push(global(vertex)), &mut became);
        let mut order: Vec<(u64, u32)> =
            became.iter().copied().zip(0..).filter(|&(ghost, _)| ghost != u64::MAX).collect();
        parallel::sort(&mut order);
        let (mut ghosts, mut places) = (Vec::new(), vec![NONE; became.len()]);
        for (ghost, old) in order {
            if ghosts.last() != Some(&ghost) {
                ghosts.push(ghost);
            }
            places[old as usize] = (count + ghosts.len() - 1) as u32;
        }
        (Arc::new(Self::new(Arc::clone(&self.communicator), starts, ghosts, self.tangled)), places)
    }
}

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
            (Some(halo), Some(ghost)) => halo.ghosts[ghost] as usize,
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
