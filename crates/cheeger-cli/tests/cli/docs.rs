//! The commands in the README and the manual.

use std::path::Path;
use std::process::Command;

use crate::support::{BINARY, Folder};

/// The `$ cheeger` lines of a page's console blocks.
fn commands(page: &str) -> Vec<String> {
    let page = page.replace("\\\n", " ");
    let blocks = page.split("```console\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines = blocks.flat_map(str::lines).filter(|line| line.starts_with("$ cheeger "));
    lines.map(|line| line[2..].into()).collect()
}

#[test]
fn every_command_in_the_docs_runs() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([root.join("README.md")]).filter(|page| {
        page.is_file()
            && page.extension().is_some_and(|end| end == "md")
            && !page.ends_with("mpi.md")
    });
    let path = format!(
        "{}:{}",
        Path::new(BINARY).parent().unwrap().display(),
        std::env::var("PATH").unwrap()
    );
    let (mut count, mut failures) = (0, String::new());
    for page in pages {
        // A reader may start at any page, so each has a fresh folder.
        let folder = Folder::new();
        folder.copy(&root.join("examples"), "examples");
        for line in commands(&std::fs::read_to_string(&page).unwrap()) {
            let mut shell = Command::new("bash");
            shell
                .args(["-o", "pipefail", "-c", &line])
                .env("PATH", &path)
                .current_dir(folder.path(""));
            let output = shell.output().unwrap();
            if !output.status.success() {
                failures += &format!(
                    "{}: {line}\n{}",
                    page.display(),
                    String::from_utf8_lossy(&output.stderr)
                );
            }
            count += 1;
        }
    }
    assert!(count > 0 && failures.is_empty(), "{failures}");
}
