//! Runs `cheeger` on a graph that is spread over the ranks of an MPI communicator.
//!
//! ```no_run
//! use cheeger::distributed::{DistributedGraph, Rows};
//! use cheeger::partition::PartitionOptions;
//! use mpi::traits::Communicator;
//!
//! let (universe, _) = mpi::initialize_with_threading(mpi::Threading::Serialized).unwrap();
//! let world = universe.world();
//! // A ring with 100 vertices on each rank.
//! let (n, first) = (100 * world.size() as u64, 100 * world.rank() as u64);
//! let rows = Rows {
//!     offsets: (0..=100).map(|row| 2 * row).collect(),
//!     neighbors: (first..first + 100).flat_map(|v| [(v + n - 1) % n, (v + 1) % n]).collect(),
//!     ..Rows::default()
//! };
//! let graph = DistributedGraph::new(cheeger_mpi::Mpi::new(&world)?, rows)?;
//! let parts = graph.partition(&PartitionOptions { k: 4, ..Default::default() })?;
//! assert_eq!(parts.labels.len(), 100);
//! # Ok::<(), cheeger::Error>(())
//! ```

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cheeger::distributed::Communicator;
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, CommunicatorCollectives, Destination, Root, Source};

/// MPI counts in 32 bits, so longer messages go in pieces of this many bytes.
const PIECE: usize = 1 << 30;

/// What one rank has sent.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Traffic {
    /// Messages to single ranks.
    pub messages: u64,
    /// The bytes in those.
    pub bytes: u64,
    /// Steps that all ranks take together.
    pub collectives: u64,
}

struct Channel {
    communicator: SimpleCommunicator,
    traffic: Traffic,
}

// SAFETY: `Mpi::new` checks that MPI takes calls from any thread, one at a time, and a channel
// is only reached through its mutex.
#[allow(unsafe_code)]
unsafe impl Send for Channel {}

/// The messages of a job, on its own copy of a communicator. It must be dropped before MPI is
/// finalised, and no other thread may call MPI while a job runs.
pub struct Mpi {
    channel: Mutex<Channel>,
    rank: usize,
    ranks: usize,
}

impl Mpi {
    /// Every rank of `communicator` calls this together. MPI must have been initialised with
    /// `MPI_THREAD_SERIALIZED` or more.
    pub fn new(communicator: &impl mpi::traits::Communicator) -> cheeger::Result<Arc<Self>> {
        if mpi::environment::threading_support() < mpi::Threading::Serialized {
            return Err(cheeger::Error::Option(
                "jobs call MPI from a worker thread; initialise it with MPI_THREAD_SERIALIZED"
                    .into(),
            ));
        }
        let (rank, ranks) = (communicator.rank() as usize, communicator.size() as usize);
        let channel =
            Channel { communicator: communicator.duplicate(), traffic: Traffic::default() };
        Ok(Arc::new(Self { channel: Mutex::new(channel), rank, ranks }))
    }

    /// What this rank has sent since the last call.
    pub fn take_traffic(&self) -> Traffic {
        std::mem::take(&mut self.lock().traffic)
    }

    fn lock(&self) -> MutexGuard<'_, Channel> {
        self.channel.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn collective(&self, step: impl FnOnce(&SimpleCommunicator)) {
        let mut channel = self.lock();
        channel.traffic.collectives += 1;
        step(&channel.communicator);
    }
}

impl Communicator for Mpi {
    fn rank(&self) -> usize {
        self.rank
    }

    fn ranks(&self) -> usize {
        self.ranks
    }

    fn exchange(&self, sends: &[(usize, &[u8])], receives: &mut [(usize, &mut [u8])]) {
        let mut channel = self.lock();
        channel.traffic.messages += sends.len() as u64;
        channel.traffic.bytes += sends.iter().map(|(_, bytes)| bytes.len() as u64).sum::<u64>();
        let process = |rank: usize| channel.communicator.process_at_rank(rank as i32);
        mpi::request::scope(|scope| {
            let mut requests = Vec::new();
            for (rank, bytes) in receives {
                requests.extend(
                    bytes
                        .chunks_mut(PIECE)
                        .map(|piece| process(*rank).immediate_receive_into(scope, piece)),
                );
            }
            for (rank, bytes) in sends {
                requests.extend(
                    bytes.chunks(PIECE).map(|piece| process(*rank).immediate_send(scope, piece)),
                );
            }
            requests.into_iter().for_each(|request| request.wait_without_status());
        });
    }

    fn all_gather(&self, own: &[u8], all: &mut [u8]) {
        self.collective(|communicator| communicator.all_gather_into(own, all));
    }

    fn all_to_all(&self, own: &[u64], received: &mut [u64]) {
        self.collective(|communicator| communicator.all_to_all_into(own, received));
    }

    fn sum(&self, values: &mut [f64]) {
        // An all-reduce need not give every rank the same bits, and they branch on the sums.
        self.collective(|communicator| {
            let root = communicator.process_at_rank(0);
            match self.rank {
                0 => root.reduce_into_root(&values.to_vec()[..], values, SystemOperation::sum()),
                _ => root.reduce_into(&*values, SystemOperation::sum()),
            }
            root.broadcast_into(values);
        });
    }
}
