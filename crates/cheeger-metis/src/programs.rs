//! Lets METIS's own programs start on this library.
//!
//! They read files and flags through METIS's internals. Our soname keeps the loader from opening
//! the library that has those, so for these programs alone it is opened here, behind ours. Two
//! variables are needed before that can happen; functions are bound on their first call.

use std::ffi::c_char;
use std::sync::atomic::{AtomicI32, AtomicPtr};

const PROGRAMS: [&str; 6] = ["gpmetis", "ndmetis", "mpmetis", "m2gmetis", "cmpfillin", "graphchk"];

#[unsafe(export_name = "gk_optarg")]
static FLAG_VALUE: AtomicPtr<c_char> = AtomicPtr::new(std::ptr::null_mut());

#[unsafe(export_name = "gk_optind")]
static NEXT_FLAG: AtomicI32 = AtomicI32::new(1);

#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = open_internals;

extern "C" fn open_internals() {
    if std::env::current_exe().is_ok_and(|path| PROGRAMS.iter().any(|name| path.ends_with(name))) {
        // SAFETY: the name is a C string. If there is no such library, nothing changes.
        unsafe { libc::dlopen(c"libmetis.so.5.1.0".as_ptr(), libc::RTLD_LAZY | libc::RTLD_GLOBAL) };
    }
}
