//! The ghosts of a rank's rows: the vertices of other ranks that its edges lead to.

use std::sync::Arc;

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::{Communicator, Team};
use crate::{NONE, parallel};

/// Which values a rank sends and receives so that every ghost has that of its owner. Ghosts are
/// numbered after the rank's own vertices, in the order of their global numbers.
pub struct Halo {
    communicator: Arc<dyn Communicator>,
    /// The global number of each rank's first vertex, and then the number of vertices.
    pub starts: Vec<u64>,
    /// The global number of each ghost.
    ghosts: Vec<u64>,
    /// The ranks that own ghosts here, each with how many.
    receives: Vec<(usize, usize)>,
    /// The ranks that have ghosts of vertices here, each with those vertices.
    pub sends: Vec<(usize, Vec<u32>)>,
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

    /// The halo of another graph on the same ranks.
    pub fn beside(&self, starts: Vec<u64>, ghosts: Vec<u64>) -> Self {
        Self::new(Arc::clone(&self.communicator), starts, ghosts, self.tangled)
    }

    pub fn team(&self) -> Team<'_> {
        Team::new(&self.communicator)
    }

    pub fn ghosts(&self) -> &[u64] {
        &self.ghosts
    }

    /// Fills in `width` values for each ghost from `value(vertex, out)` of its owner.
    pub fn fetch<T: Pod>(
        &self,
        width: usize,
        value: impl Fn(usize, &mut Vec<T>),
        ghosts: &mut [T],
    ) {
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
        (Arc::new(self.beside(starts, ghosts)), places)
    }
}
