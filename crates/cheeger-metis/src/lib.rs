//! The C interface of METIS 5.1. `include/metis.h` declares it, and `docs/libmetis.md` says how
//! it differs.
//!
//! Only `exports` and `pointers` touch the caller's pointers. No state outlives a call.

#[allow(unsafe_code)]
mod exports;
mod input;
mod mesh;
mod options;
mod ordering;
mod parts;
#[allow(unsafe_code)]
mod pointers;
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
mod programs;
mod threads;
mod tiny;

/// C's `idx_t`.
#[cfg(not(feature = "idx64"))]
type Index = i32;
/// C's `idx_t`.
#[cfg(feature = "idx64")]
type Index = i64;

/// METIS's error codes.
#[derive(Clone, Copy, Debug)]
enum Failure {
    Input = -2,
    Memory = -3,
    Other = -4,
}

type Result<T> = std::result::Result<T, Failure>;

impl From<cheeger::Error> for Failure {
    fn from(error: cheeger::Error) -> Self {
        use cheeger::Error::{Input, Option, Vertex};
        if matches!(error, Input(_) | Option(_) | Vertex { .. }) {
            Self::Input
        } else {
            Self::Other
        }
    }
}

/// Refuses the input unless the condition holds.
fn require(condition: bool) -> Result<()> {
    if condition { Ok(()) } else { Err(Failure::Input) }
}
