//! How many threads a rank takes by default.

use mpi::collective::SystemOperation;
use mpi::traits::{Communicator, CommunicatorCollectives};

/// This rank's share of the cores that it may run on. A launcher may have bound it to cores of its
/// own, to a socket that it shares with some ranks, or not at all.
pub fn own_threads(world: &impl Communicator) -> usize {
    let node = world.split_shared(0);
    let own: Vec<usize> =
        core_affinity::get_core_ids().into_iter().flatten().map(|core| core.id).collect();
    let (highest, mut cores) = (own.iter().max().map_or(1, |&id| id as u64 + 1), 0u64);
    node.all_reduce_into(&highest, &mut cores, SystemOperation::max());
    let (mut claims, mut users) = (vec![0u32; cores as usize], vec![0u32; cores as usize]);
    own.iter().for_each(|&id| claims[id] = 1);
    node.all_reduce_into(&claims[..], &mut users[..], SystemOperation::sum());
    // It is under the number of cores where a container has a quota.
    let allowed = std::thread::available_parallelism().map_or(1, usize::from);
    share(allowed, &own.iter().map(|&id| users[id]).collect::<Vec<_>>())
}

/// `users` has, for each core of this rank, the number of ranks that may run on it.
fn share(allowed: usize, users: &[u32]) -> usize {
    let mean = users.iter().map(|&ranks| 1.0 / f64::from(ranks)).sum::<f64>() / users.len() as f64;
    ((allowed as f64 * mean + 1e-6) as usize).max(1)
}

#[test]
fn a_rank_takes_its_own_cores_and_its_share_of_common_ones() {
    assert_eq!(share(8, &[1; 8]), 8);
    assert_eq!(share(24, &[3; 24]), 8);
    assert_eq!(share(2, &[4; 2]), 1);
    assert_eq!(share(4, &[2; 64]), 2);
}
