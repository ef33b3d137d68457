//! Ctrl-C, a closed pipe and a full disk.

use std::io::{Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::support::{BINARY, Folder};

/// Sends a signal, and checks that the process ends as a shell expects.
fn interrupt(child: &mut Child, signal: i32) {
    let sent = Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status();
    assert!(sent.unwrap().success());
    let status = child.wait().unwrap();
    assert!(status.signal() == Some(signal) || status.code() == Some(130), "{status}");
}

#[test]
fn ctrl_c_while_reading_keeps_the_old_output() {
    let folder = Folder::new();
    folder.write("old.csv", "old");
    let mut child = folder.command("bisect - -o old.csv").stdin(Stdio::piped()).spawn().unwrap();
    // More than a pipe holds, so the command is reading by the time that this returns.
    let mut input = child.stdin.take().unwrap();
    input.write_all("1 2\n".repeat(100_000).as_bytes()).unwrap();
    interrupt(&mut child, 2);
    assert_eq!((folder.names(), folder.text("old.csv")), (vec!["old.csv".into()], "old".into()));
}

#[test]
fn ctrl_c_or_a_hang_up_while_writing_removes_the_half_written_file() {
    [2, 1].into_iter().for_each(interrupt_writing);
}

#[test]
fn a_limit_on_the_size_of_files_is_an_error_that_leaves_nothing() {
    let folder = Folder::new();
    let script = "ulimit -f 8; exec \"$0\" generate grid --rows 99 -o \"$1\"";
    let output = Command::new("sh").args(["-c", script, BINARY]).arg(folder.path("a.csv")).output();
    assert_eq!((output.unwrap().status.code(), folder.names()), (Some(1), Vec::new()));
}

fn interrupt_writing(signal: i32) {
    let folder = Folder::new();
    folder.write("old.graphml.gz", "old");
    let mut child = folder.command("generate grid --rows 1500 -o old.graphml.gz").spawn().unwrap();
    let is_begun = |name: &String| {
        name.starts_with('.') && folder.path(name).metadata().is_ok_and(|file| file.len() > 0)
    };
    while !folder.names().iter().any(is_begun) {
        assert!(child.try_wait().unwrap().is_none(), "the file was finished too soon");
        std::thread::sleep(Duration::from_millis(2));
    }
    interrupt(&mut child, signal);
    assert_eq!(folder.names(), ["old.graphml.gz"]);
    assert_eq!(folder.text("old.graphml.gz"), "old");
}

#[test]
fn a_closed_pipe_ends_the_command_quietly() {
    let folder = Folder::new();
    folder.run("generate path -n 50000 -o path.graph");
    for (line, read) in [
        ("generate grid --rows 300", 10),
        ("spectrum path.graph -o - -q", 10),
        ("bisect path.graph", 0),
        ("completions bash", 0),
        ("man", 0),
    ] {
        let mut child =
            folder.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut vec![0; read]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    }
}

#[test]
fn a_closed_pipe_does_not_lose_the_files_that_were_asked_for() {
    let folder = Folder::new();
    folder.run("generate grid --rows 20 -o grid.graph");
    let line = "cluster grid.graph -k 2 --method spectral -o - --fields fields.npy --plot plot.svg";
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert!(folder.command(line).stdout(writer).output().unwrap().status.success());
    assert_eq!(folder.names(), ["fields.npy", "grid.graph", "plot.svg"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let folder = Folder::new();
    folder.run("generate path -o path.graph");
    std::os::unix::fs::symlink("/dev/full", folder.path("full.png")).unwrap();
    for (line, place) in [
        ("bisect path.graph -o /dev/full", "/dev/full"),
        ("bisect path.graph --plot full.png", "full.png"),
        ("bisect path.graph", "standard output"),
        ("bisect path.graph -o -", "standard output"),
        ("completions bash", "standard output"),
    ] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let output = folder.command(line).stdout(full).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{line}: {message}");
        assert!(
            message.contains(place) && (message.contains("space") || message.contains("disk")),
            "{line}: {message}"
        );
    }
}
