//! Why a job gave no answer.

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job gave no answer. Each message names the cause and the remedy.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The graph, points or labels cannot be used for this job.
    #[error("{0}")]
    Input(String),
    /// An option is outside its range, or contradicts another.
    #[error("{0}")]
    Option(String),
    /// A fault of one vertex. It is kept apart so that a caller can give the user's own id.
    #[error("vertex {vertex} {problem}")]
    Vertex {
        /// The vertex, counted from 0.
        vertex: usize,
        /// The rest of the sentence.
        problem: String,
    },
    /// No partition was found that meets the constraints.
    #[error("{0}")]
    Infeasible(String),
    /// A solver could not reach the accuracy that it promises.
    #[error("{0}")]
    NotConverged(String),
    /// The job's [`Monitor`](crate::Monitor) was cancelled.
    #[error("cancelled")]
    Cancelled,
}

/// Returns `Error::$kind` with a formatted message unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::$kind(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
