//! `cheeger completions` and `cheeger man`, from the definitions that give `--help`.

use std::path::{Path, PathBuf};

use cheeger_io::write_whole;
use cheeger_run::{Error, Result};
use clap::CommandFactory;
use clap_complete::Shell;

use crate::Cli;

pub(crate) const COMPLETION_EXAMPLES: &str = "\
Examples:
  cheeger completions bash > ~/.local/share/bash-completion/completions/cheeger
  cheeger completions fish > ~/.config/fish/completions/cheeger.fish";

pub(crate) const MAN_EXAMPLES: &str = "\
Examples:
  cheeger man | man -l -
  cheeger man ~/.local/share/man/man1";

/// The flags of `completions`.
#[derive(Clone, Debug, clap::Args)]
pub struct Completions {
    /// The shell to complete in.
    pub shell: Shell,
}

impl Completions {
    /// Prints the script.
    pub fn run(&self) -> Result<()> {
        // The generator panics if it cannot write, so it is not given the pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "cheeger", &mut script);
        write_whole(Path::new("-"), |out| Ok(out.write_all(&script)?))
    }
}

/// The flags of `man`.
#[derive(Clone, Debug, clap::Args)]
pub struct Man {
    /// A folder to fill with a page for each command. Without it, the main page is printed.
    pub folder: Option<PathBuf>,
}

impl Man {
    /// Prints or writes the pages.
    pub fn run(&self) -> Result<()> {
        let Some(folder) = &self.folder else {
            let page = clap_mangen::Man::new(Cli::command());
            return write_whole(Path::new("-"), |out| Ok(page.render(out)?));
        };
        std::fs::create_dir_all(folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), folder))
            .map_err(|error| Error::from(error).in_file(folder.display()))
    }
}
