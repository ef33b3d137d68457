//! The `cheeger` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    cheeger_cli::main(std::env::args_os()).into()
}
