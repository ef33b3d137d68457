//! The system's allocator, with huge pages for large arrays.
//!
//! Many Linux systems give huge pages only on request. Without them, the first touch of each
//! 4 KB page and the misses of scattered reads take a large share of most jobs.

use std::alloc::{GlobalAlloc, Layout, System};

/// The allocator of the command and of the Python package. Other programs may install it too.
#[derive(Clone, Copy, Debug)]
pub struct HugePages;

/// Asks for huge pages behind a large block. It is only advice, so a refusal does no harm.
fn advised(block: *mut u8, size: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if size >= 4 << 20 && !block.is_null() {
        // Whole pages from the block's first, since a mapping that is split cannot grow in place.
        let before = block.addr() % 4096;
        // SAFETY: this advice changes neither the content of memory nor the access to it.
        unsafe {
            libc::madvise(block.wrapping_sub(before).cast(), size + before, libc::MADV_HUGEPAGE)
        };
    }
    _ = size;
    block
}

// SAFETY: every block comes from `System` and goes back to it, under the caller's layout.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promises are those that `System` needs.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
