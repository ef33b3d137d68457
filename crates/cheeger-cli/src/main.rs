//! The `cheeger` command.

use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: cheeger_cli::HugePages = cheeger_cli::HugePages;

fn main() -> ExitCode {
    cheeger_cli::main(std::env::args_os()).into()
}
