//! The command under `mpirun`, on one to four ranks of this machine.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use cheeger::{Graph, generate};
use serde_json::Value;

const SHARED_MEMORY: &str = "--mca btl self,vader";
const TCP: &str = "--mca btl self,tcp --mca btl_tcp_if_include lo";
const LAUNCH: &str = "--allow-run-as-root --oversubscribe --bind-to none --host localhost:4 --mca plm isolated \
                      --mca pml ob1 --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1";

fn mpirun(folder: &Path, transport: &str, ranks: usize, words: &str) -> Command {
    let mut command = Command::new("mpirun");
    command
        .current_dir(folder)
        .args(format!("{LAUNCH} {transport} -np {ranks}").split_whitespace());
    command
        .arg(env!("CARGO_BIN_EXE_cheeger-mpi"))
        .args(words.split_whitespace())
        .stdin(Stdio::null());
    command
}

fn summary(output: &Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

/// The one message of a job that failed.
fn refusal(output: &Output) -> String {
    let text = String::from_utf8_lossy(&output.stderr);
    let messages: Vec<&str> = text.lines().filter(|line| line.starts_with("error: ")).collect();
    assert!(!output.status.success() && messages.len() == 1, "{text}");
    messages[0].into()
}

fn metis(graph: &Graph) -> String {
    let row =
        |v| graph.neighbors(v).iter().map(|u| format!("{} ", u + 1)).collect::<String>() + "\n";
    format!(
        "% a comment\n{} {}\n{}",
        graph.vertex_count(),
        graph.edge_count(),
        (0..graph.vertex_count()).map(row).collect::<String>()
    )
}

fn lines(graph: &Graph, head: &str, line: impl Fn(u64, u64) -> String) -> String {
    graph.edges().fold(head.to_string(), |mut text, (u, v, _)| {
        writeln!(text, "{}", line(u as u64, v as u64)).unwrap();
        text
    })
}

/// A 90 × 50 grid in each format. The edge list has scattered ids past 32 bits.
fn folder() -> tempfile::TempDir {
    let (folder, grid) = (tempfile::tempdir().unwrap(), generate::grid(90, 50).unwrap());
    let banner = format!(
        "%%MatrixMarket matrix coordinate real symmetric\n4500 4500 {}\n",
        grid.edge_count()
    );
    let id = |v: u64| (v * 1237 % 4500) << 33;
    fs::write(folder.path().join("grid.graph"), metis(&grid)).unwrap();
    fs::write(
        folder.path().join("grid.mtx"),
        lines(&grid, &banner, |u, v| format!("{} {} 1.0", v + 1, u + 1)),
    )
    .unwrap();
    fs::write(
        folder.path().join("grid.csv"),
        lines(&grid, "Source,Target\r\n", |u, v| format!("{},{}\r\n{1},{0}\r", id(u), id(v))),
    )
    .unwrap();
    folder
}

#[test]
fn every_format_and_transport_gives_the_spectrum_of_the_grid() {
    let folder = folder();
    let exact = 2.0 - 2.0 * (std::f64::consts::PI / 90.0).cos();
    for (ranks, transport) in (1..=4).flat_map(|ranks| [(ranks, SHARED_MEMORY), (ranks, TCP)]) {
        for file in ["grid.graph", "grid.mtx", "grid.csv"] {
            let found = summary(
                &mpirun(
                    folder.path(),
                    transport,
                    ranks,
                    &format!("spectrum {file} --json -o x.csv"),
                )
                .output()
                .unwrap(),
            );
            assert!(
                (found["algebraic_connectivity"].as_f64().unwrap() / exact - 1.0).abs() < 1e-9,
                "{found}"
            );
            assert_eq!(
                (&found["vertices"], &found["edges"], &found["components"]),
                (&4500.into(), &8860.into(), &1.into())
            );
            let written = fs::read_to_string(folder.path().join("x.csv")).unwrap();
            let ids: Vec<u64> = written
                .lines()
                .skip(1)
                .map(|line| line.split(',').next().unwrap().parse().unwrap())
                .collect();
            assert!(ids.len() == 4500 && ids.is_sorted_by(|a, b| a < b));
        }
    }
}

#[test]
fn labels_match_the_summary_and_repeat() {
    let (folder, grid) = (folder(), generate::grid(90, 50).unwrap());
    for job in [
        "bisect",
        "partition -k 5",
        "cluster -k 3",
        "cluster -k 3 --method spectral",
        "cluster -k 3 --method dirichlet",
    ] {
        for ranks in 2..=4 {
            let run = |transport| {
                let found = summary(
                    &mpirun(
                        folder.path(),
                        transport,
                        ranks,
                        &format!("{job} grid.graph --json -o parts"),
                    )
                    .output()
                    .unwrap(),
                );
                (
                    found["cut"].as_f64().unwrap(),
                    fs::read_to_string(folder.path().join("parts")).unwrap(),
                )
            };
            let (cut, text) = run(SHARED_MEMORY);
            let labels: Vec<&str> = text.lines().collect();
            assert_eq!(
                cut,
                grid.edges().filter(|&(u, v, _)| labels[u] != labels[v]).count() as f64,
                "{job} on {ranks}"
            );
            assert_eq!(text, run(TCP).1, "{job} on {ranks}");
        }
    }
}

#[test]
fn ranks_may_have_no_vertices() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("pair.edges"), "7 9 2.5").unwrap();
    let found = summary(
        &mpirun(folder.path(), SHARED_MEMORY, 4, "bisect pair.edges --json -o sides")
            .output()
            .unwrap(),
    );
    assert_eq!(
        (found["algebraic_connectivity"].as_f64().unwrap() as f32, &found["cut"]),
        (5.0, &2.5.into())
    );
    assert_eq!(fs::read_to_string(folder.path().join("sides")).unwrap(), "7 1\n9 0\n");
}

#[test]
fn tables_are_read_by_the_rules_of_one_machine() {
    let folder = tempfile::tempdir().unwrap();
    let run = |name: &str, text: &str| {
        fs::write(folder.path().join(name), text).unwrap();
        let words = format!("bisect {name} --json -o sides");
        mpirun(folder.path(), SHARED_MEMORY, 2, &words).output().unwrap()
    };
    let found = summary(&run("out.ratings", "% bip unweighted\n1 1\n2 1\n2 2\n"));
    assert_eq!((&found["vertices"], &found["edges"]), (&4.into(), &3.into()));
    let sides = fs::read_to_string(folder.path().join("sides")).unwrap();
    assert!(sides.lines().map(|line| &line[..2]).eq(["a1", "a2", "b1", "b2"]), "{sides}");
    assert_eq!(summary(&run("a.csv", "from,to,time\n1,2,1500000000\n"))["cut"], 1.0);
    assert_eq!(summary(&run("a.konect", "% sym positive\n1 2 2 9\n2 1 2 9\n"))["cut"], 4.0);
    assert!(refusal(&run("a.edges", "1 2 1500000000\n")).contains("weights or times"));
}

#[test]
fn one_bad_line_gives_one_message_and_spares_the_output() {
    let folder = tempfile::tempdir().unwrap();
    let path = generate::path(300).unwrap();
    let edges = |bad: &str| {
        lines(&path, "", |u, v| if u == 250 { bad.into() } else { format!("{u} {v} 1") })
    };
    let banner = "%%MatrixMarket matrix coordinate pattern symmetric\n300 300 300\n";
    fs::write(folder.path().join("kept"), "old").unwrap();
    for (name, text, expected) in [
        ("word.edges", edges("250 x 1"), "line 251"),
        (
            "negative.edges",
            edges("250 251 -2"),
            "line 251: the weight -2 from 250 to 251 is negative",
        ),
        ("unequal.edges", edges("3 2 5"), "line 251"),
        (
            "short.mtx",
            lines(&path, banner, |u, v| format!("{} {}", v + 1, u + 1)),
            "300 entries, but there are 299",
        ),
        ("oneway.graph", metis(&path).replace("\n250 252 \n", "\n250 253 \n"), "not symmetric"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
        let message = refusal(
            &mpirun(folder.path(), SHARED_MEMORY, 3, &format!("spectrum {name} -o kept"))
                .output()
                .unwrap(),
        );
        assert!(message.contains(name) && message.contains(expected), "{message}");
        assert_eq!(fs::read_to_string(folder.path().join("kept")).unwrap(), "old");
    }
}

#[test]
fn what_needs_one_machine_is_refused_by_name() {
    let folder = folder();
    for (words, name) in [
        ("bisect grid.graph --prove", "--prove"),
        ("bisect grid.graph --largest-component", "--largest-component"),
        ("cluster grid.graph -k 2 --method mbo", "--method mbo"),
        ("partition grid.graph -k 2 --connected", "--connected"),
        ("spectrum grid.graph --format gml", "METIS"),
    ] {
        assert!(
            refusal(&mpirun(folder.path(), SHARED_MEMORY, 2, words).output().unwrap())
                .contains(name)
        );
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_killed_rank_ends_the_job_with_no_output() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("big.graph"), metis(&generate::grid(400, 400).unwrap())).unwrap();
    let words = "spectrum big.graph -k 200 --tolerance 1e-9 -o x.npy";
    let job =
        mpirun(folder.path(), SHARED_MEMORY, 2, words).stderr(Stdio::piped()).spawn().unwrap();
    let children =
        || fs::read_to_string(format!("/proc/{0}/task/{0}/children", job.id())).unwrap_or_default();
    let pause = || std::thread::sleep(std::time::Duration::from_millis(500));
    let rank = (0..60).find_map(|_| {
        pause();
        children().split_whitespace().nth(1).map(String::from)
    });
    pause();
    assert!(Command::new("kill").args(["-KILL", &rank.unwrap()]).status().unwrap().success());
    assert!(!job.wait_with_output().unwrap().status.success());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}
