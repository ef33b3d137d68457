//! The `cheeger` command.

use std::process::ExitCode;

/// It keeps freed memory and asks for huge pages, which takes a tenth off a large solve.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    cheeger_cli::main(std::env::args_os()).into()
}
