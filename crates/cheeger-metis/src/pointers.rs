//! Reads and writes through the caller's pointers.
//!
//! # Safety
//!
//! Every function needs its pointers to be null or to hold as many values as METIS's manual asks
//! for. The slices are `'static` only so that the call's own threads may borrow them: all are
//! dropped, and the threads joined, before any output is written.

use cheeger::NONE;
use cheeger::graph::MAX_VERTICES;

use crate::input::Rows;
use crate::mesh::Lists;
use crate::options::{Options, SLOTS};
use crate::{Failure, Index, Result, require};

/// A number of things.
pub fn count(value: Index) -> Result<usize> {
    usize::try_from(value).ok().filter(|&count| count <= MAX_VERTICES).ok_or(Failure::Input)
}

pub unsafe fn read(pointer: *const Index) -> Result<Index> {
    // SAFETY: see the module.
    unsafe { pointer.as_ref() }.copied().ok_or(Failure::Input)
}

/// Empty for a null pointer.
pub unsafe fn optional<T>(pointer: *const T, length: usize) -> &'static [T] {
    // SAFETY: see the module.
    if pointer.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(pointer, length) } }
}

pub unsafe fn read_options(pointer: *const Index) -> Options {
    // SAFETY: see the module.
    Options(unsafe { optional(pointer, SLOTS) })
}

pub unsafe fn read_rows(
    rows: Index,
    offsets: *const Index,
    entries: *const Index,
    base: Index,
) -> Result<Rows> {
    if rows == 0 {
        return Ok(Rows { offsets: &[0], entries: &[], base: 0 });
    }
    // SAFETY: see the module.
    let offsets = unsafe { optional(offsets, count(rows)? + 1) };
    require(offsets.first() == Some(&base) && offsets.is_sorted())?;
    let length = u32::try_from(offsets[rows as usize] - base).map_err(|_| Failure::Input)? as usize;
    require(length == 0 || !entries.is_null())?;
    // SAFETY: see the module.
    Ok(Rows { offsets, entries: unsafe { optional(entries, length) }, base })
}

/// Room for a result, which may be uninitialised.
pub struct Output(*mut Index);

impl Output {
    /// The pointer must have room for `length` values, and no more may be written.
    pub unsafe fn new(pointer: *mut Index, length: usize) -> Result<Self> {
        require(length == 0 || !pointer.is_null()).map(|()| Self(pointer))
    }

    pub unsafe fn set(&self, at: usize, value: Index) {
        // SAFETY: see `new`.
        unsafe { self.0.add(at).write(value) };
    }

    /// Writes labels, counted from `base`. [`NONE`] is METIS's −2.
    pub unsafe fn fill(&self, labels: &[u32], base: Index) {
        for (at, &label) in labels.iter().enumerate() {
            // SAFETY: see `new`.
            unsafe { self.set(at, base + if label == NONE { -2 } else { label as Index }) };
        }
    }
}

/// Copies rows into two arrays from `malloc`, which the caller frees.
pub unsafe fn hand_over(lists: &Lists, base: Index, places: [*mut *mut Index; 2]) -> Result<()> {
    require(!places.iter().any(|place| place.is_null()))?;
    let sources = [&lists.offsets, &lists.entries];
    // SAFETY: the arrays are as long as their sources, and are written only if both exist.
    unsafe {
        let arrays = sources.map(|source| libc::malloc(source.len().max(1) * size_of::<Index>()));
        if arrays.iter().any(|array| array.is_null()) {
            arrays.into_iter().for_each(|array| libc::free(array));
            return Err(Failure::Memory);
        }
        for ((array, source), place) in arrays.into_iter().zip(sources).zip(places) {
            Output(array.cast()).fill(source, base);
            place.write(array.cast());
        }
    }
    Ok(())
}

/// The machine's cores, whichever the process is bound to.
pub fn online_cores() -> usize {
    #[cfg(unix)]
    // SAFETY: it takes no pointer.
    return unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as usize;
    #[cfg(not(unix))]
    std::thread::available_parallelism().map_or(1, usize::from)
}
