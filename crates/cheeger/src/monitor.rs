//! The one handle through which a job reports progress and is cancelled.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

/// How far a stage of a job has come.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is being done, such as `"eigenvectors"`.
    pub stage: &'static str,
    /// The estimated share of the stage that is done, from 0 to 1.
    pub fraction: f64,
}

/// Watches and cancels a job. Clones share one state.
#[derive(Clone, Default)]
pub struct Monitor {
    cancelled: Arc<AtomicBool>,
    listener: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Monitor {
    /// A monitor that passes each report to `listener`, from any of the job's threads.
    pub fn new(listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { cancelled: Arc::default(), listener: Some(Arc::new(listener)) }
    }

    /// Makes the job end soon with [`Error::Cancelled`].
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once the job is cancelled.
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Reports progress, and fails once the job is cancelled.
    pub fn report(&self, stage: &'static str, fraction: f64) -> Result<()> {
        if let Some(listener) = &self.listener {
            listener(Progress { stage, fraction: fraction.clamp(0.0, 1.0) });
        }
        self.check()
    }

    /// A monitor for an inner step: cancelled with this one, but silent.
    pub(crate) fn silent(&self) -> Self {
        Self { cancelled: Arc::clone(&self.cancelled), listener: None }
    }
}

impl std::fmt::Debug for Monitor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Monitor").field("cancelled", &self.cancelled).finish()
    }
}
