//! Where a call runs. Each has a pool of its own, in which the caller is the first worker, so
//! small calls start no thread, and nothing is left behind for `fork` to break.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Once, mpsc};
use std::{env, thread};

use rayon::{ThreadBuilder, ThreadPoolBuilder};

use crate::{Failure, Result};

/// The entries of an input that pay for starting a thread: in an ordering, in a mesh or a
/// separator, and in a partition.
pub const HEAVY: usize = 8000;
pub const MIDDLING: usize = 40_000;
pub const LIGHT: usize = 250_000;
/// Below what any job needs for each entry of its graph.
const BYTES_PER_ENTRY: usize = 16;

thread_local!(static IS_QUIET: Cell<bool> = const { Cell::new(false) });

/// Runs a job on an input with `work` entries. A panic becomes an error, and prints nothing.
pub fn run<T: Send + 'static>(
    work: usize,
    work_per_thread: usize,
    job: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let others = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_QUIET.get() {
                others(panic);
            }
        }));
    });
    let mut threads = 1;
    if work >= 2 * work_per_thread {
        // An allocation that fails later cannot be caught, so the room is asked for now.
        let mut room = Vec::<u8>::new();
        room.try_reserve(work.saturating_mul(BYTES_PER_ENTRY)).map_err(|_| Failure::Memory)?;
        std::hint::black_box(room);
        threads = allowed_threads().min(work / work_per_thread);
    }
    let (mut own, mut helpers) = (None, Vec::new());
    let mut start = |worker: ThreadBuilder| {
        if worker.index() == 0 {
            own = Some(worker);
        } else {
            helpers.push(thread::Builder::new().spawn(|| work_quietly(worker))?);
        }
        Ok(())
    };
    let mut build =
        |threads| ThreadPoolBuilder::new().num_threads(threads).spawn_handler(&mut start).build();
    let pool = build(threads).or_else(|_| build(1)).map_err(|_| Failure::Other)?;
    let (sender, receiver) = mpsc::sync_channel(1);
    pool.spawn(move || drop(sender.send(panic::catch_unwind(AssertUnwindSafe(job)))));
    // The workers of a dropped pool return once its last job is done.
    drop(pool);
    own.into_iter().for_each(work_quietly);
    helpers.into_iter().for_each(|helper| drop(helper.join()));
    receiver.try_recv().ok().and_then(|outcome| outcome.ok()).unwrap_or(Err(Failure::Other))
}

fn work_quietly(worker: ThreadBuilder) {
    IS_QUIET.set(true);
    worker.run();
    IS_QUIET.set(false);
}

/// The cores that the process may run on, or a rank's share of them if its launcher did not
/// bind it.
fn allowed_threads() -> usize {
    let count = |name: &str| env::var(name).ok()?.trim().parse().ok().filter(|&n: &usize| n > 0);
    if let Some(threads) = count("CHEEGER_NUM_THREADS") {
        return threads.min(1024);
    }
    let (cores, online) =
        (thread::available_parallelism().map_or(1, usize::from), crate::pointers::online_cores());
    let ranks = ["OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "MV2_COMM_WORLD_LOCAL_SIZE"];
    let is_rank = || ["PMI_RANK", "PMIX_RANK"].iter().any(|name| env::var_os(name).is_some());
    let share = (ranks.into_iter().find_map(count).map(|ranks| online / ranks))
        .or_else(|| count("SLURM_CPUS_PER_TASK"))
        .or_else(|| (cores == online && is_rank()).then_some(1));
    cores.min(share.unwrap_or(cores)).max(1)
}
