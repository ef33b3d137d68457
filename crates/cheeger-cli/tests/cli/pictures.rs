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
            "compare -k 2 --methods auto,spectral",
        ] {
            let parts = if job == "score" { "parts.csv" } else { "" };
            folder.run(&format!("{job} {input} {parts} --plot plot.svg --report page.html"));
            for text in [folder.text("plot.svg"), folder.text("page.html")] {
                let drawn = text.lines().filter(|line| !line.contains("base64"));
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
    assert!(folder.fail("bisect photo.png --plot photo.png", 2).contains("this is an input"));
    assert!(folder.fail("bisect photo.png -o cut.png --plot cut.png", 2).contains("two outputs"));
    assert!(folder.fail("bisect none.graph --plot nowhere/cut.png", 1).contains("nowhere"));
}
