//! Why a job gave no answer.

/// The result of a job.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a job gave no answer. Each message names the cause and the remedy, with any option in
/// backquotes as `name` or `name=value`, for a front to spell in its own way.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The graph, points or labels cannot be used for this job.
    #[error("{0}")]
    Input(String),
    /// An option contradicts another, or the input.
    #[error("{0}")]
    Option(String),
    /// A number is outside its option's range.
    #[error("`{option}` is {value}; give {range}")]
    OutOfRange {
        /// The option's name.
        option: &'static str,
        /// What was given.
        value: f64,
        /// What may be given.
        range: Range,
    },
    /// No partition was found within the imbalance.
    #[error(
        "found no {parts} {}parts within an imbalance of {allowed}: the best reached {reached:.4}, \
         with {weight} in a part that may hold {limit}; allow more imbalance or ask for fewer parts",
        if *connected { "connected " } else { "" }
    )]
    Unbalanced {
        /// The number of parts.
        parts: usize,
        /// Whether they had to be connected.
        connected: bool,
        /// The imbalance that was asked for.
        allowed: f64,
        /// The least that was found, rounded up so that asking for it succeeds.
        reached: f64,
        /// The weight of the part that is furthest over its limit.
        weight: f64,
        /// That limit.
        limit: f64,
    },
    /// A fault of one vertex. It is kept apart so that a caller can give the user's own id.
    #[error("vertex {vertex} {problem}")]
    Vertex {
        /// The vertex, counted from 0.
        vertex: usize,
        /// The rest of the sentence.
        problem: String,
    },
    /// No partition was found that meets the other constraints.
    #[error("{0}")]
    Infeasible(String),
    /// A solver could not reach the accuracy that it promises.
    #[error("{message}")]
    NotConverged {
        /// The residual that it reached, relative to the eigenvalue.
        residual: f64,
        /// The cause and the remedy.
        message: String,
    },
    /// The job needs more memory than is free. Nothing large was allocated.
    #[error("{message}")]
    Memory {
        /// About how many bytes it needs.
        needed: f64,
        /// The cause and the remedy.
        message: String,
    },
    /// The job's [`Monitor`](crate::Monitor) was cancelled.
    #[error("cancelled")]
    Cancelled,
}

/// The finite numbers that an option takes.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Range {
    /// Those above 0.
    #[error("a positive number")]
    Positive,
    /// This one and those above it.
    #[error("a number of {0} or more")]
    AtLeast(f64),
    /// Those from 0 to under 1.
    #[error("a number from 0 to under 1")]
    Fraction,
}

impl Range {
    pub(crate) fn check(self, option: &'static str, value: f64) -> Result<()> {
        let holds = match self {
            Self::Positive => value > 0.0,
            Self::AtLeast(least) => value >= least,
            Self::Fraction => (0.0..1.0).contains(&value),
        };
        if holds && value.is_finite() {
            return Ok(());
        }
        Err(Error::OutOfRange { option, value, range: self })
    }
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
