//! What is written, and what is left alone.

use crate::support::Folder;

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let folder = Folder::new();
    folder.run("generate grid --rows 170 --columns 130 -o grid.graph");
    folder.run("generate blocks -n 3000 -k 4 -o blocks.edges");
    folder.run("generate moons -k 3 -n 900 -o moons.npy");
    folder.run("generate sphere -n 2500 -o sphere.obj");
    for job in [
        "spectrum grid.graph -k 3",
        "bisect grid.graph",
        "partition grid.graph -k 7",
        "cluster blocks.edges",
        "cluster moons.npy -k 3",
        "cluster sphere.obj -k 3",
    ] {
        let [one, two, four] = [1, 2, 4].map(|threads| {
            let mut summary = folder.json(&format!(
                "{job} -o out.csv --plot out.svg --report out.html --threads {threads}"
            ));
            summary["seconds"].take();
            summary["plan"]["seconds"].take();
            let page = folder.text("out.html").replace(&format!("--threads {threads}"), "");
            [summary.to_string(), folder.text("out.csv"), folder.text("out.svg"), page]
        });
        assert!(one == two && one == four, "{job}");
    }
}

#[test]
fn bad_input_is_named_and_leaves_outputs_untouched() {
    for (name, content, line, cause) in [
        ("negative.edges", "1 2 1.5\n2 3 1\n3 1 -2\n", "line 3", "negative"),
        ("range.graph", "2 1\n2\n7\n", "line 3", "7"),
        (
            "word.mtx",
            "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 heavy\n",
            "line 3",
            "heavy",
        ),
        ("face.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "line 4", "not among the 3"),
    ] {
        let (folder, outputs) = (Folder::new(), ["old.csv", "old.html", "old.png"]);
        folder.write(name, content);
        outputs.iter().for_each(|output| folder.write(output, "old"));
        let message =
            folder.fail(&format!("bisect {name} -o old.csv --plot old.png --report old.html"), 1);
        assert!([name, line, cause].iter().all(|part| message.contains(part)), "{message}");
        assert!(outputs.iter().all(|output| folder.text(output) == "old"));
        assert_eq!(folder.names().len(), 4);
    }
}

#[test]
fn the_centres_of_nets_are_not_counted_and_represent_nothing() {
    let folder = Folder::new();
    let net = |cells: std::ops::RangeInclusive<u32>| {
        cells.map(|cell| format!("{cell} ")).collect::<String>()
    };
    folder.write("chip.hgr", format!("3 24\n{}\n{}\n12 13\n", net(1..=12), net(13..=24)));
    let halves = serde_json::json!([12, 12]);
    let clusters = folder.json("cluster chip.hgr -k 2 -o clusters.csv --report chip.html");
    assert_eq!(clusters["sizes"], halves);
    assert!(clusters["representatives"].as_array().unwrap().iter().all(|id| id.is_u64()));
    assert!(!folder.text("chip.html").contains("centre of a net"));
    assert_eq!(folder.json("bisect chip.hgr")["sizes"], halves);
    assert_eq!(folder.json("score chip.hgr clusters.csv")["sizes"], halves);
    assert_eq!(
        folder.json("partition chip.hgr -k 2")["part_weights"],
        serde_json::json!([12.0, 12.0])
    );
}

#[test]
fn completions_and_manual_pages_know_the_flags() {
    let folder = Folder::new();
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(folder.run(&format!("completions {shell}")).contains("imbalance"), "{shell}");
    }
    assert!(folder.run("man").contains(".TH cheeger 1"));
    folder.run("man pages");
    assert!(folder.text("pages/cheeger-partition.1").contains("imbalance"));
}

#[test]
fn verbose_shows_the_plan_beside_the_summary() {
    let folder = Folder::new();
    folder.run("generate path -n 100 -o path.graph");
    let output = folder.command("partition path.graph -k 2 --verbose --json").output().unwrap();
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(summary["plan"]["seconds"].is_object());
    let shown = output.stderr.strip_prefix(b"plan: ").unwrap();
    assert_eq!(serde_json::from_slice::<serde_json::Value>(shown).unwrap(), summary["plan"]);
}
