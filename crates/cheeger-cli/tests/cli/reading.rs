//! Every reading rule, on a file as its writer saves it.

use std::path::Path;

use crate::support::Folder;

fn samples() -> Folder {
    let folder = Folder::new();
    folder.copy(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reading"), "");
    folder
}

/// The edges that `convert` finds, with bars between them.
fn edges(folder: &Folder, input: &str) -> String {
    folder.run(&format!("convert {input} - -q")).trim_end().replace('\n', "|")
}

/// A folder with `text` in the file that `input` starts with.
fn typed(input: &str, text: &str) -> Folder {
    let folder = Folder::new();
    folder.write(input.split(' ').next().unwrap(), text);
    folder
}

#[test]
fn what_a_file_or_a_flag_declares_wins() {
    for (input, text, expected) in [
        ("a.csv", "source,target,weight\n1,2,1500000000\n", "1 2 1500000000"),
        ("a.csv", "source,target,Weight,weight\n1,2,9,3\n", "1 2 3"),
        ("a.csv", "source,target,year\n1,2,1999\n2,3,2004\n", "1 2|2 3"),
        ("a.csv", "Source,Target,Type,Weight\n1,2,Undirected,2\n2,1,Undirected,2\n", "1 2 4"),
        ("a.csv --columns 1,2,3", "source,target,type\n1,2,7\n", "1 2 7"),
        ("a.csv --header yes", "0,1\na,b\nb,c\n", "a b|b c"),
        (
            "a.csv --decimal comma",
            "from;to;weight\na;b;1.234\nb;c;1.900,5\n",
            "a b 1234|b c 1900.5",
        ),
        ("a.csv --decimal point", "from;to;weight\na;b;1.234\nb;c;1,900\n", "a b 1.234|b c 1900"),
        ("a.csv --missing drop", "from,to,weight\na,b,2\nb,,3\nb,c,NA\n", "a b 2"),
        ("a.konect", "% asym posweighted\n1 2 700000000\n", "1 2 700000000"),
        ("a.konect", "% sym positive\n1 2 1 100\n2 1 1 101\n", "1 2 2"),
        ("a.konect", "% bip unweighted\n1 1 1 1500000000\n", "a1 b1"),
        ("a.ncol", "a b\nb c 3\nc d\n", "a b 1|b c 3|c d 1"),
        ("a.net", "*Vertices 2\n*Edges\n1 2 2\n2 1 3\n", "1 2 5"),
        ("a.net", "*Vertices 2\n*Arcs\n1 2 2\n2 1 2\n", "1 2 2"),
        (
            "a.gml",
            "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 weight 2 Weight 9 ]
             edge [ source 2 target 1 weight 2 ] ]",
            "1 2 4",
        ),
    ] {
        assert_eq!(edges(&typed(input, text), input), expected, "{text}");
    }
}

#[test]
fn a_reading_is_chosen_when_the_others_are_impossible() {
    for (input, text, expected) in [
        ("a.edges", "1 2 1.5e9\n", "1 2 1500000000"),
        ("a.edges", "1 2 1500000000.5\n", "1 2 1500000000.5"),
        ("a.csv", "source,target,type\n1,2,0.5\n", "1 2 0.5"),
        ("a.csv", "source,target\n1,2.0\n2,3.0\n", "1 2|2 3"),
        ("a.csv", "source,target\n1.1,1.10\n007,7\n", "1.1 1.10|007 7"),
        ("a.csv", "from,to\na,caf\u{e9}\ncafe\u{301},b\n", "a caf\u{e9}|caf\u{e9} b"),
        ("a.csv", "from,to\n'@ann,'tis\n", "@ann 'tis"),
        ("a.csv", "from,to\na,b\n# of,b\n# a remark\n", "a b|b \"# of\""),
        ("a.csv", "from;to;weight\na;b;1.234\nb;c;0.5\n", "a b 1.234|b c 0.5"),
        ("a.csv", "from,to\n1E+00,2\n1,3\n", "1 2|1 3"),
        ("a.csv --missing drop", "from,to\n1,2\n2,NA\n", "1 2"),
        ("a.csv --as matrix", "0,1\n0,5\n5,0\n", "0 1 5"),
        ("a.csv --as matrix", "0,1\n1,0\n", "0 1"),
        ("a.csv --as edges --columns p,q", "p,q\na,b\n", "a b"),
        ("a.csv", "0,1\n1,2\n2,0\n", "0 1|0 2|1 2"),
        ("a.csv --as edges", "0,1,{'c': 'r', 'weight': np.float32(3.0)}\n", "0 1 3"),
        ("a.edgelist", "(0, 0) (1, 0) {}\n", "\"(0, 0)\" \"(1, 0)\""),
    ] {
        assert_eq!(edges(&typed(input, text), input), expected, "{text}");
    }
}

#[test]
fn an_ambiguous_table_is_refused_with_the_flag_for_each_reading() {
    for (text, flags) in [
        ("1 2 1500000000\n2 3 1600000000\n3 1 1700000000\n", ["--columns 1,2,3", "--unweighted"]),
        ("from,to,day2\n1,2,20240131\n", ["--columns 1,2,3", "--unweighted"]),
        ("from,to,time\n1,2,0.5\n", ["--columns 1,2,3", "--unweighted"]),
        ("from,to,type\n1,2,3\n", ["--columns 1,2,3", "--unweighted"]),
        ("x,group,y\n0.5,1,2.5\n1.5,2,0.5\n", ["--columns 1,3 ", "--columns 1-3 "]),
        ("0,1\na,b\nb,c\n", ["--header yes", "--header no"]),
        ("0,1,2,3\n9,4,7,7\n3,8,1,2\n", ["--header yes", "--header no"]),
        ("land,2019,2020\na,4,7\nb,8,1\n", ["--header yes", "--header no"]),
        ("from;to;weight\na;b;1.234\nb;c;900\n", ["--decimal point", "--decimal comma"]),
        ("from\tto\tweight\na\tb\t1,234\nb\tc\t900\n", ["--decimal point", "--decimal comma"]),
        ("x,y\n0.5,1\n2,\n3,4\n", ["--missing drop", "--missing mean"]),
        ("5,2\n3,4\n7,6\n", ["--as edges", "--as points"]),
    ] {
        let message = typed("a.txt", text).fail("convert a.txt -", 1);
        assert!(flags.iter().all(|flag| message.contains(flag)), "{text}: {message}");
    }
}

#[test]
fn files_of_other_programs_give_the_graph_that_they_mean() {
    let folder = samples();
    for (input, expected) in [
        ("gexf-value-overrides-weight.gexf", "a b 5|b c 7"),
        ("gexf-name-overrides-label.gexf --ids label", "L0 L1"),
        ("graphml-two-weights.graphml", "a b 5|b c 7"),
        ("graphml-value-int-and-float.graphml", "a b 5|b c 2.5|c d 7"),
        ("gml-named-entities.gml", "\"Müller & Co\" André"),
        ("pajek-neg-list.net", "1 2|1 3|2 3"),
        ("pajek-partition-first.paj", "1 2|2 3"),
        ("npz-edge-index-2x3.npz", "0 1|1 2|2 3"),
    ] {
        assert_eq!(edges(&folder, input), expected, "{input}");
    }
    for (input, vertices) in [
        ("gmsh22-two-physical-groups.msh", 8),
        ("gmsh41-ghost-cells.msh", 11),
        ("ply-meshio-int64.ply", 4),
        ("jpeg-trailer.jpg", 24),
        ("later-sheet.xlsx", 13),
    ] {
        assert_eq!(folder.json(&format!("convert {input} a.mtx"))["vertices"], vertices, "{input}");
    }
    assert!(edges(&folder, "npz-edge-weight-ignored.npz").starts_with("0 1 5|0 4 5|1 2 1"));
    let metis = folder.run("convert dimacs-nodeweights.clq - --to metis");
    assert_eq!(metis, "4 3 010 1\n10 2\n1 1 3\n1 2 4\n8 3\n");
    let whole = folder.bytes("jpeg-trailer.jpg");
    folder.write("cut.jpg", &whole[..whole.len() - 22]);
    folder.fail("convert cut.jpg -", 1);
}

#[test]
fn ids_that_look_alike_stay_apart_with_a_note() {
    let read = typed("a.csv", "from,to\nAnn,b\nANN.,b\n").json("convert a.csv a.mtx");
    assert!(read["vertices"] == 3 && read["notes"].to_string().contains("look alike"));
}

#[test]
fn text_in_utf_16_is_read() {
    let (folder, text) = (Folder::new(), "\u{feff}from\tto\r\né\tb\r\n");
    for bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        folder.write("a.txt", text.encode_utf16().flat_map(bytes).collect::<Vec<_>>());
        assert_eq!(edges(&folder, "a.txt"), "é b");
    }
}

#[test]
fn weights_that_change_over_time_are_refused() {
    let folder = samples();
    folder.write("a.konect", "% sym dynamic\n1 2 +1 100\n1 2 -1 103\n");
    for input in ["a.konect", "gexf-dynamic-weight.gexf"] {
        assert!(folder.fail(&format!("convert {input} -"), 1).contains("one moment"));
        folder.run(&format!("convert {input} - --unweighted"));
    }
}

#[test]
fn a_format_that_is_not_read_is_refused_by_its_name() {
    for (file, start, name) in [
        ("a.lgl", &b"# a\nb 1\n"[..], "LGL"),
        ("a.inp", b"** remark\n", "Abaqus"),
        ("a.txt", b"*Heading\n", "Abaqus"),
        ("a.bdf", b"GRID,1,,0,0,0\n", "Nastran"),
        ("a.exo", b"\x89HDF\r\n", "Exodus"),
        ("a.dat", b"\x89HDF\r\n", "HDF5"),
        ("a.mesh", b"MeshVersionFormatted 2\n", "Medit"),
    ] {
        let folder = Folder::new();
        folder.write(file, start);
        assert!(folder.fail(&format!("bisect {file}"), 1).contains(name), "{file}");
    }
}

#[test]
fn empty_cells_categories_and_totals_give_the_points_of_the_clean_table() {
    let clean = edges(&typed("a.csv", "x,y\n0.5,1\n2.5,3\n9.5,2\n"), "a.csv");
    for (input, text) in [
        ("a.csv --missing mean", "x,y\n0.5,1\n2.5,3\n9.5,\n"),
        ("a.csv --missing drop", "x,y\n0.5,1\n2.5,3\n9.5,2\nNA,7\n"),
        ("a.csv", "id,x,y\n0,0.5,1\n1,2.5,3\n2,9.5,2\nTotal,12.5,6\n"),
        ("a.csv", "0,1\n0.5,1.0\n2.5,3.0\n9.5,2.0\n"),
    ] {
        assert_eq!(edges(&typed(input, text), input), clean, "{text}");
    }
    let coded = edges(&typed("a.csv", "x,p,q\n0.5,1,0\n2.5,0,1\n9.5,1,0\n"), "a.csv");
    let folder = typed("a.csv", "x,hue\n0.5,red\n2.5,blue\n9.5,red\n");
    assert_eq!(edges(&folder, "a.csv --columns x,hue"), coded);
    let folder = typed("a.csv", "x,y\n0.5,1\n2.5,\n9.5,2\n");
    assert_eq!(folder.run("bisect a.csv --missing drop -o - -q").lines().nth(1), Some("-1"));
}

#[test]
fn distances_join_near_rows() {
    let places = (0..36).map(|at| f64::from(at / 12 * 100 + at % 12));
    let row = |x: f64| places.clone().map(|y| format!("{:.1} ", (x - y).abs())).collect::<String>();
    let folder = typed("a.txt", &places.clone().map(|x| row(x) + "\n").collect::<String>());
    let found = folder.run("cluster a.txt --as distances -k 3 -o - -q");
    let labels: Vec<_> = found.lines().collect();
    assert_eq!(labels.chunk_by(|a, b| a == b).map(<[_]>::len).collect::<Vec<_>>(), [12; 3]);
    assert!(
        folder.json("bisect a.txt --as matrix")["notes"].to_string().contains("--as distances")
    );
}

#[test]
fn a_sphere_with_a_seam_has_the_spectrum_of_a_sphere() {
    let folder = samples();
    let found = folder.json("spectrum sphere-with-seam.off -o a.csv");
    assert!((found["algebraic_connectivity"].as_f64().unwrap() - 2.0).abs() < 0.02);
    assert!(!folder.text("a.csv").contains("NaN"));
}

#[test]
fn masks_and_blank_labels_are_read() {
    let folder = samples();
    assert_eq!(folder.json("score image-6x4.png labels-2d-mask.npy")["sizes"][0], 12);
    assert!(folder.fail("score image-6x4.png mask-4x6.png", 1).contains("shape"));
    let scribbled = folder.json("cluster image-6x4.png --labels scribbles-transparent-index0.png");
    assert_eq!(scribbled["k"], 2);
    folder.write("path.edges", "1 2\n2 3\n3 4\n");
    for known in ["label\na\n\"\"\n\"\"\nb\n", "a\n\n\nb\n", "id,class\n1.0,a\n4.0,b\n"] {
        folder.write("known.csv", known);
        assert_eq!(folder.run("cluster path.edges --labels known.csv -o - -q"), "a\na\nb\nb\n");
    }
}

#[test]
fn an_output_is_in_the_format_of_its_name_or_refused() {
    let folder = samples();
    folder.write("a.edges", "@ann @bob 3000000000\n@bob cy 2\n");
    for name in ["x.msh", "x.vtk", "x.exo", "x.h5", "x.json", "x.xlsx"] {
        folder.fail(&format!("bisect a.edges -o {name}"), 2);
        folder.fail(&format!("convert a.edges {name}"), 2);
    }
    assert!(folder.fail("convert a.edges x.graph", 1).contains("3000000000"));
    assert!(!folder.names().iter().any(|name| name.starts_with("x.")));
    assert!(folder.run("convert a.edges - --to dimacs").starts_with("p sp 3 4\na 1 2 3"));
    for name in ["b.csv", "b.parquet", "b.arrow", "b.konect"] {
        folder.run(&format!("convert a.edges {name}"));
        assert_eq!(edges(&folder, name), "@ann @bob 3000000000|@bob cy 2", "{name}");
    }
    let cut = folder.json("bisect a.edges -o sides.parquet")["cut"].take();
    assert_eq!(folder.json("score a.edges sides.parquet")["cut"], cut);
}

#[test]
fn the_prisms_of_a_vtu_file_keep_the_order_of_their_corners() {
    let folder = samples();
    let nodes = "6\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n5 1 0 1\n6 0 1 1";
    let sections =
        format!("$Nodes\n{nodes}\n$EndNodes\n$Elements\n1\n1 6 0 1 2 3 4 5 6\n$EndElements");
    folder.write("a.msh", format!("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n{sections}\n"));
    let grid = folder.run("convert a.msh - --to vtu");
    assert!(grid.contains("version=\"2.3\"") && grid.contains("\n0 1 2 3 4 5 \n"), "{grid}");
}

#[test]
fn no_output_replaces_a_file_of_labels() {
    let folder = typed("a.edges", "1 2\n2 3\n");
    folder.write("old.svg", "0\n0\n1\n");
    folder.write("old", "0\n0\n1\n");
    for line in [
        "cluster a.edges --labels old -o ./old",
        "cluster a.edges --init old --fields old",
        "partition a.edges -k 2 --fixed old -o old",
        "score a.edges old --truth old.svg --plot old.svg",
    ] {
        assert!(folder.fail(line, 2).contains("is an input"), "{line}");
    }
}
