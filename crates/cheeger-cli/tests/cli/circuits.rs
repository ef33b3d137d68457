//! Netlists in every form.

use serde_json::{Value, json};

use crate::support::Folder;

/// Two groups of three cells, a bridge, and a clock.
const NETS: [&[u32]; 4] = [&[1, 3, 5], &[2, 4, 6], &[5, 6], &[1, 2, 3, 4, 5, 6]];

fn lines(line: impl Fn(usize, &[u32]) -> String) -> String {
    NETS.iter().enumerate().map(|(net, cells)| line(net + 1, cells)).collect()
}

fn pins(pin: impl Fn(usize, u32) -> String) -> String {
    lines(|net, cells| cells.iter().map(|&cell| pin(net, cell)).collect())
}

fn lists(base: u32) -> String {
    lines(|_, cells| {
        cells.iter().map(|cell| format!("{} ", cell - 1 + base)).collect::<String>() + "\n"
    })
}

fn measures(summary: &Value) -> [f64; 4] {
    ["nets_cut", "cut", "connectivity", "external_degrees"]
        .map(|key| summary[key].as_f64().unwrap())
}

#[test]
fn every_form_of_a_netlist_gives_one_answer() {
    let (folder, banner) = (Folder::new(), "%%MatrixMarket matrix coordinate pattern general");
    for (name, flags, content) in [
        ("a.hgr", "", format!("% chip\n4 6\n{}", lists(1))),
        ("a.patoh", "", format!("% chip\n1 6 4 14\n{}", lists(1))),
        ("a.u", "", format!("0 6 4 14 1 2\n{}1 2 1 2 1 2\n1 2 1 2\n1 2\n", lists(0))),
        ("a.csv", "", format!("net,cell\n{}", pins(|net, cell| format!("n{net},{cell}\n")))),
        (
            "b.csv",
            "",
            format!("Cell;Pin;Net\r\n{}", pins(|net, cell| format!("{cell};{cell};{net}\r\n"))),
        ),
        ("a.txt", "--as pins", pins(|net, cell| format!("{net} {cell}\n"))),
        (
            "a.mtx",
            "--as row-nets",
            format!("{banner}\n4 6 14\n{}", pins(|net, cell| format!("{net} {cell}\n"))),
        ),
        (
            "b.mtx",
            "--as column-nets",
            format!("{banner}\n6 4 14\n{}", pins(|net, cell| format!("{cell} {net}\n"))),
        ),
    ] {
        folder.write(name, content);
        let found = folder.json(&format!("partition {name} {flags} -k 2 -o parts"));
        assert_eq!(
            (measures(&found), &found["vertices"]),
            ([2.0, 2.0, 2.0, 4.0], &json!(6)),
            "{name}"
        );
        assert!(["0\n1\n".repeat(3), "1\n0\n".repeat(3)].contains(&folder.text("parts")), "{name}");
        assert_eq!(
            measures(&folder.json(&format!("score {name} parts {flags}"))),
            measures(&found)
        );
    }
}

#[test]
fn weights_fix_files_and_scores_can_be_counted_by_hand() {
    let folder = Folder::new();
    let rows = pins(|net, cell| format!("n{net},c{cell},{}\n", [1.0, 1.0, 9.0, 0.5][net - 1]));
    folder.write("a.csv", format!("net,cell,weight\n{rows}"));
    assert_eq!(measures(&folder.json("partition a.csv -k 2")), [3.0, 2.5, 2.5, 5.0]);
    assert_eq!(measures(&folder.json("partition a.csv -k 2 --unweighted")), [2.0, 2.0, 2.0, 4.0]);

    folder.write("a.hgr", format!("4 6\n{}", lists(1)));
    folder.write("a.fix", "1\n1\n-1\n-1\n0\n-1\n");
    folder.run("partition a.hgr -k 2 --fixed a.fix -o parts");
    let parts = folder.text("parts");
    assert!(parts.starts_with("1\n1\n") && parts.ends_with("0\n0\n"), "{parts}");
    folder.write("thirds", "0\n0\n1\n1\n2\n2\n");
    assert_eq!(measures(&folder.json("score a.hgr thirds")), [3.0, 3.0, 6.0, 9.0]);
    assert!(folder.json("bisect a.hgr")["notes"].to_string().contains("stands in for the nets"));
}

#[test]
fn the_largest_component_of_a_netlist_keeps_its_cells_and_weights() {
    let folder = Folder::new();
    let weights = "50\n50\n9\n".to_owned() + &"1\n".repeat(9);
    folder.write("a.hgr", format!("2 12 10\n1 2\n3 4 5 6 7 8 9 10 11 12\n{weights}"));
    folder.write("a.fix", "-1\n-1\n1\n".to_owned() + &"-1\n".repeat(9));
    folder.run("partition a.hgr -k 2 --largest-component --fixed a.fix -o parts --plot a.svg");
    assert_eq!(folder.text("parts"), "-1\n-1\n1\n".to_owned() + &"0\n".repeat(9));
}

#[test]
fn a_bad_netlist_is_refused_with_its_line() {
    let folder = Folder::new();
    for (name, content, line, cause) in [
        ("a.hgr", "1 3\n0 1\n", 2, "numbered from 1"),
        ("a.hgr", "1 3 1 2\n1 2\n", 1, "--format patoh"),
        ("a.patoh", "0 3 1 2\n1 3\n", 2, "numbered from 0"),
        ("a.patoh", "0 3 1 5\n1 2\n", 1, "5 pins"),
        ("a.patoh", "0 3 1 2 4\n1 2\n", 1, "scheme"),
        ("a.csv", "net,cell,weight\nn,a,1\nn,b,2\n", 3, "one weight"),
        ("a.csv", "net,cell,weight\nn,a,-1\nn,b,-1\n", 2, "0 or more"),
    ] {
        folder.write(name, content);
        let message = folder.fail(&format!("partition {name} -k 2"), 1);
        assert!(message.contains(&format!("line {line}")) && message.contains(cause), "{message}");
    }
    folder.write("a.graph", "2 1\n2\n1\n");
    assert!(folder.fail("partition a.graph -k 2 --as row-nets", 2).contains(".mtx"));
}
