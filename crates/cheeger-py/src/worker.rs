//! Runs work on a thread pool while the calling thread watches for Ctrl-C and reports progress.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use cheeger::{Monitor, Progress};
use cheeger_io::{Error, ErrorKind, Result};
use pyo3::exceptions::{PyKeyboardInterrupt, PyMemoryError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// How often the caller looks for a signal.
const WATCH: Duration = Duration::from_millis(50);

/// A pool serves one call at a time, so that calls from several threads do not wait for each other.
struct Pool {
    process: u32,
    threads: Option<usize>,
    workers: ThreadPool,
}

/// It is locked only under the GIL, so a fork never finds it locked.
static IDLE: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

impl Pool {
    const MOST_IDLE: usize = 4;

    fn take(_attached: Python<'_>, threads: Option<usize>) -> PyResult<Self> {
        let process = std::process::id();
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        // The parent's threads do not exist after a fork, so they cannot even be told to stop.
        idle.extract_if(.., |pool| pool.process != process).for_each(std::mem::forget);
        if let Some(at) = idle.iter().rposition(|pool| pool.threads == threads) {
            return Ok(idle.remove(at));
        }
        let count = cheeger_run::with_threads(threads, || Ok(rayon::current_num_threads()));
        let workers = ThreadPoolBuilder::new().num_threads(count.map_err(exception)?).build();
        let workers = workers.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        Ok(Self { process, threads, workers })
    }

    fn give_back(self, _attached: Python<'_>) {
        let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        if idle.len() == Self::MOST_IDLE {
            idle.remove(0);
        }
        idle.push(self);
    }
}

enum Message<T> {
    Progress(Progress),
    Done(std::thread::Result<Result<T>>),
}

/// Runs `work` without the GIL, and calls `progress(stage, fraction)` on the calling thread.
///
/// A signal or an exception from `progress` returns at once. The work owns all that it uses, and
/// ends by itself at its next look at the monitor.
pub fn work<T: Send + 'static>(
    python: Python<'_>,
    threads: Option<usize>,
    progress: Option<&Bound<'_, PyAny>>,
    work: impl FnOnce(&Monitor) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let pool = Pool::take(python, threads)?;
    let (sender, mut receiver) = channel();
    let monitor = progress.map_or_else(Monitor::default, |_| {
        let sender = sender.clone();
        Monitor::new(move |progress| _ = sender.send(Message::Progress(progress)))
    });
    let watched = monitor.clone();
    pool.workers.spawn(move || {
        _ = sender.send(Message::Done(catch_unwind(AssertUnwindSafe(|| work(&watched)))));
    });
    let mut shown = ("", 0);
    let mut wait = || loop {
        let receiver = &mut receiver;
        match python.detach(move || receiver.recv_timeout(WATCH)) {
            Ok(Message::Done(Ok(result))) => return Ok(result),
            Ok(Message::Done(Err(_))) | Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("a fault in Cheeger; please report the call"));
            }
            Ok(Message::Progress(Progress { stage, fraction })) => {
                let step = (stage, (100.0 * fraction) as u8);
                let is_news = std::mem::replace(&mut shown, step) != step;
                if let Some(progress) = progress.filter(|_| is_news) {
                    progress.call1((stage, fraction))?;
                }
            }
            Err(RecvTimeoutError::Timeout) => {}
        }
        python.check_signals()?;
    };
    let result = wait().inspect_err(|_| monitor.cancel())?;
    pool.give_back(python);
    result.map_err(exception)
}

/// The exception that carries an error's message.
pub fn exception(error: Error) -> PyErr {
    let message = cheeger_run::Front::Python.word(&error.to_string());
    match error.kind() {
        ErrorKind::System(kind) => std::io::Error::new(kind, message).into(),
        ErrorKind::Memory => PyMemoryError::new_err(message),
        ErrorKind::Cancelled => PyKeyboardInterrupt::new_err(()),
        _ => PyValueError::new_err(message),
    }
}
