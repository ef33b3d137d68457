//! Plots and reports, as files.

use crate::support::{Folder, MARKUP};

#[test]
fn every_job_draws_every_kind_of_input() {
    let folder = Folder::new();
    folder.write("pair.edges", "0 1\n");
    folder.write("apart.graph", "3 0\n\n\n\n");
    folder.write("line.csv", "x,y\n1e150,0\n2e150,0\n3.5e150,0\n-1e150,0\n");
    folder.run("generate sphere -n 300 -o sphere.obj");
    folder.run("generate moons -n 200 -o moons.npy");
    for input in ["pair.edges", "apart.graph", "line.csv", "sphere.obj", "moons.npy"] {
        for job in [
            "spectrum",
            "bisect",
            "cluster -k 2",
            "partition -k 2 -o parts.csv",
            "score",
            "order",
            "compare -k 2 --methods auto,spectral",
        ] {
            let parts = if job == "score" { "parts.csv" } else { "" };
            folder.run(&format!("{job} {input} {parts} --plot plot.svg --report page.html"));
            for text in [folder.text("plot.svg"), folder.text("page.html")] {
                let is_drawn =
                    |line: &&str| !line.contains("base64") && !line.contains("id=\"pack\"");
                let drawn = text.lines().filter(is_drawn);
                assert!(
                    text.contains("</svg>") && !drawn.collect::<String>().contains("NaN"),
                    "{job} {input}"
                );
            }
        }
        folder.run(&format!("bisect {input} --plot plot.png"));
        assert!(folder.bytes("plot.png").starts_with(b"\x89PNG"));
        folder.run(&format!("convert {input} copy.mtx --plot input.svg"));
        assert!(folder.text("input.svg").contains("component 0"));
    }
    folder.run("generate moons -k 3 -n 90 -o moons.npy --plot input.svg");
    assert!(folder.text("input.svg").contains("class 2 (30)"));
}

#[test]
fn a_report_opens_with_the_answer_and_ends_with_its_command() {
    let folder = Folder::new();
    folder.run("generate path -n 10 -o path.graph");
    folder.run("partition path.graph -k 2 --report page.html");
    let page = folder.text("page.html");
    // λ₂ = 2 − 2 cos(π / 10), and the bound on an even cut is 10 λ₂ / 4, less the tolerance.
    for words in [
        "2 parts with a cut of 1 ",
        "under about 0.24,",
        "cheeger partition path.graph -k 2 --report page.html",
    ] {
        assert!(page.contains(words), "{words}");
    }
}

#[test]
fn markup_in_ids_and_names_stays_text() {
    let folder = Folder::with_markup();
    folder.run("cluster a&b.csv --labels known.csv --plot plot.svg --report page.html");
    for text in [folder.text("plot.svg"), folder.text("page.html")] {
        assert!(text.contains("&lt;b&gt;&amp;amp;]]&gt;") && text.contains("a&amp;b.csv"));
        assert!(MARKUP.iter().chain(&["<img", "<b>", "<!--"]).all(|markup| !text.contains(markup)));
    }
}

#[test]
fn a_picture_with_a_wrong_name_is_refused_before_the_work() {
    let folder = Folder::new();
    folder.write("photo.png", "the input");
    assert!(folder.fail("bisect none.graph --plot cut.pdf", 2).contains(".png or .svg"));
    assert!(folder.fail("bisect none.graph --report cut.csv", 2).contains(".html"));
    assert!(folder.fail("bisect none.graph --coordinates places.png", 2).contains(".npy"));
    assert!(folder.fail("bisect photo.png --plot photo.png", 2).contains("this is an input"));
    assert!(folder.fail("bisect photo.png -o cut.png --plot cut.png", 2).contains("two outputs"));
    assert!(folder.fail("bisect none.graph --plot nowhere/cut.png", 1).contains("nowhere"));
}

#[test]
fn the_saved_coordinates_do_not_depend_on_the_answer_or_the_threads() {
    let folder = Folder::new();
    folder.run("generate blocks -n 3000 -k 3 -o blocks.graph");
    folder.run("cluster blocks.graph --threads 1 --coordinates one.csv --report one.html");
    folder.run("partition blocks.graph -k 7 --threads 3 --coordinates other.csv");
    let text = folder.text("one.csv");
    assert!(
        text.starts_with("id,x,y\n1,")
            && text.lines().count() == 3001
            && text == folder.text("other.csv")
    );
    folder.write("points.csv", "name,x,y\na,0.5,2\nb,1.5,3\nc,2.5,7\n");
    folder.run("bisect points.csv --coordinates own.csv");
    assert_eq!(folder.text("own.csv"), "id,x,y\na,0.5,2\nb,1.5,3\nc,2.5,7\n");
}

#[test]
fn each_kind_of_answer_has_its_own_picture() {
    let folder = Folder::new();
    folder.run("generate grid --rows 12 -o grid.graph");
    folder.write("circuit.hgr", "4 6 10\n1 2 3\n4 5 6\n1 2\n3 4 5\n2\n2\n3\n1\n5\n1\n");
    for (job, words) in [
        ("order grid.graph", &["the fill of its Cholesky"][..]),
        ("spectrum grid.graph -k 5", &["Eigenvectors 2 to 5 of 5", "mode 4, λ = 0.136297"]),
        ("partition grid.graph -k 2x3", &["The hierarchy from coarse to fine"]),
        ("partition circuit.hgr -k 2", &["(3, weighing 7)", "Not cut: 3 nets."]),
        ("bisect circuit.hgr", &["3 and 3 cells"]),
    ] {
        folder.run(&format!("{job} --plot plot.svg"));
        assert!(words.iter().all(|words| folder.text("plot.svg").contains(words)), "{job}");
    }
}

#[test]
fn a_history_that_never_changes_is_left_out() {
    let folder = Folder::new();
    folder.run("generate moons -n 300 -o moons.npy");
    let mut seen = Vec::new();
    for method in ["auto", "spectral", "dirichlet", "nmf"] {
        let found =
            folder.json(&format!("cluster moons.npy -k 2 --method {method} --report page.html"));
        let history = found["energy_history"].as_array().unwrap();
        seen.push(history.iter().any(|energy| *energy != history[0]));
        assert_eq!(
            seen.last(),
            Some(&folder.text("page.html").contains("<h2>The energy history")),
            "{method}"
        );
    }
    assert!(seen.contains(&true) && seen.contains(&false));
}

#[test]
fn axes_carry_the_names_of_the_columns() {
    let folder = Folder::new();
    folder.write(
        "people.csv",
        "name,Age (years),pet,income\na,1.5,cat,2\nb,2.5,cat,3\nc,4.5,cat,7\n",
    );
    for (columns, names) in
        [("4,2", [">income<", ">Age (years)<"]), ("3,4", [">income<", ">pet = cat<"])]
    {
        folder.run(&format!("bisect people.csv --as points --columns {columns} --plot plot.svg"));
        let [across, up] = names.map(|name| folder.text("plot.svg").find(name).expect(name));
        assert!(across < up, "{columns}");
    }
}
