//! Reading and writing: closed forms, files as people save them, round trips and damaged input.

use std::io::Write;
use std::path::Path;

use cheeger::construct::Image;
use cheeger::{Graph, NONE, Points, generate};
use cheeger_io::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn build(input: Input<'static>) -> Result<Dataset<'static>> {
    input.build(|points, _| Ok(Graph::from_edges(points.count(), [])?))
}

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Dataset<'static>> {
    build(read_bytes(name, bytes.as_ref(), &ReadOptions::default())?)
}

fn saved(dataset: &Dataset, name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    write_graph(&folder.path().join(name), None, dataset).unwrap();
    std::fs::read(folder.path().join(name)).unwrap()
}

#[test]
fn tables_as_people_save_them_give_the_clean_graph() {
    let clean = Graph::from_weighted_edges(3, [(0, 1, 0.5), (1, 2, 2.5)]).unwrap();
    for text in [
        "1 2 0.5\n2 3 2.5",
        "\u{feff}Source;Target;Weight\r\n1;2;0,5\r\n\r\n2;3;2,5\r\n",
        "My network,,\n,,\nfrom,to,weight\n\"1\", 2,0.5\n2,3,2.5\n",
        ",source,target,time,weight\r0,1,2,9,0.5\r1,2,3,9,2.5\r",
        "\"source\",\"target\",\"weight\"\n\"a;x\",\"b;x\",0.5\n\"b;x\",\"c;x\",2.5\n",
        "a b {'weight': 0.5}\nb c {'weight': 2.5}\n",
        "from,to,weight\n#1,b,0.5\n# a remark\nb,c,2.5\n",
        "from,to,weight\n1,2,0.5\n#1,3,9\nfrom,to,weight\n2,3,2.5\n",
        "<graphml><key id='d' for='edge' attr.name='value' attr.type='double'/><graph>\
         <node id='a'/><node id='b'/><node id='c'/>\
         <edge source='a' target='b'><data key='d'>0.5</data></edge>\
         <edge source='b' target='c'><data key='d'>2.5</data></edge></graph></graphml>",
        ",a,b,c\na,0,0.5,0\nb,0.5,0,2.5\nc,0,2.5,0\n",
        "%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 .5\n2 1 -.5\n2 2 3\n3 2 -2.5\n3 3 2.5",
    ] {
        assert_eq!(load("table", text).unwrap().graph, clean, "{text}");
    }
}

#[test]
fn refusals_name_the_line_and_the_cause() {
    for (name, text, expected) in [
        ("a.edges", "1 2 1\n# note\n2 3 -1\n", "line 3: the weight -1"),
        ("a.edges", "1 2 1\n2 1 9\n", "line 2"),
        ("a.csv", "x,y\n0.5,1\n2,\n3,4\n", "line 3: column 2"),
        ("a.csv", "1,2\n3,4\n5,6\n", "`as="),
        ("a.csv", "x,y\n#N/A,1.5\n0.5,2.5\n1.5,0.1\n2.5,0.7\n", "line 2: column 1"),
        ("a.csv", "x,y\n<0.1,<0.1\n0.1,0.2\n0.3,0.9\n1.1,1.2\n1.7,0.3\n", "line 2: column 1"),
        ("a.csv", "x,y\n0.1kg,0.4kg\n0.1,0.2\n0.3,0.9\n1.1,1.2\n1.7,0.3\n", "line 2: column 1"),
        ("a.graph", "1000000000000 2\n", "1000000000000"),
        ("a.gml", &"a [".repeat(1000), "nesting"),
        ("a.graphml", "<!DOCTYPE a [<!ENTITY b \"c\">]><graphml/>", "entities"),
    ] {
        let message = load(name, text).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_flat_surface_keeps_its_area_and_the_energy_of_a_linear_function() {
    // A concave polygon of area 4, whose triangles are obtuse at the boundary.
    let dart = load("a.obj", "v 0 0 0\nv 4 1 0\nv 8 0 0\nv 4 2 0\nf 1 2 3 4\n").unwrap();
    assert!((dart.graph.areas().unwrap().iter().sum::<f64>() - 4.0).abs() < 1e-9);
    // In a square, ∫|∇x|² is 16, and flips inside keep that. The obtuse triangles at its left and
    // right are flipped across the boundary: each then adds 1.8² (tan α + tan β) / 2, not its area.
    let expected = 16.0 - 2.0 * (3.6 - 1.8 * 1.8 * (1.0 + 1.8 / 2.2) / 2.0);
    let text = "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nv 2.2 1.8 0\nv 1.8 2.2 0\n\
                f 1 2 5\nf 2 3 5\nf 1 5 3\nf 1 3 6\nf 3 4 6\nf 4 1 6\n";
    let square = load("a.obj", text).unwrap();
    let x = |vertex| square.position(vertex).unwrap()[0];
    let energy: f64 = square.graph.edges().map(|(u, v, w)| w * (x(u) - x(v)).powi(2)).sum();
    assert!((energy - expected).abs() < 1e-9 && square.notes[0].contains("flipped"), "{energy}");
}

#[test]
fn a_large_net_is_a_star_whose_centre_weighs_nothing() {
    let circuit = load("a.hgr", "2 9\n1 2 3 4 5 6 7 8 9\n1 2\n").unwrap();
    assert_eq!((circuit.vertex_count(), circuit.graph.edge_count(), circuit.row(9)), (9, 10, None));
    assert_eq!(circuit.graph.vertex_weights().unwrap()[9], 0.0);
    let cut = circuit.netlist.unwrap().measure(&[0, 0, 1, 1, 1, 1, 1, 1, 1]).unwrap();
    assert_eq!((cut.nets_cut, cut.cut), (1, 1.0));
}

#[test]
fn labels_find_their_vertices_again_in_every_form() {
    let text = "source,target\n=a,\"b, c\"\n\"b, c\",007\n007,=a\nx,y\n";
    let mut dataset = load("a.csv", text).unwrap();
    dataset.keep_largest_component().unwrap();
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.csv", "a.tsv", "a.npy", "a.part", "a.csv.gz"] {
        let path = folder.path().join(name);
        write_values(&path, &dataset, &Values::labels("part", vec![2, 0, 2])).unwrap();
        let labels = dataset.read_labels(&path, Coverage::All).unwrap();
        assert_eq!(labels.numbers().unwrap(), [2, 0, 2], "{name}");
    }
}

#[test]
fn label_files_as_other_programs_write_them() {
    let (path, folder) =
        (load("a.edges", "0 1\n1 2\n2 3\n").unwrap(), tempfile::tempdir().unwrap());
    let read = |text: &str| {
        std::fs::write(folder.path().join("a.csv"), text).unwrap();
        path.read_labels(&folder.path().join("a.csv"), Coverage::Some).map(|labels| labels.indices)
    };
    for text in [
        "Id,Label,modularity_class\n0,w,5\n1,x,5\n2,y,7\n3,z,7\n",
        ",0\n0,0\n1,0\n2,1\n3,1\n",
        "person,group\n0,a\n1,a\n2,b\n3,b\n",
        "0\n0.0\n1.0\n1\n",
    ] {
        assert_eq!(read(text).unwrap(), [0, 0, 1, 1], "{text}");
    }
    assert_eq!(read("a\nNaN\nb\n-1\n").unwrap(), [0, NONE, 1, NONE]);
    assert!(read("EU\nNA\nEU\nAS\n").unwrap_err().to_string().contains("missing value"));
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path: &Path = &folder.path().join("old");
    std::fs::write(path, "old").unwrap();
    assert!(
        write_whole(path, |out| Ok(out.write_all(b"new")?).and(Err(Error::refused("no")))).is_err()
    );
    assert_eq!(std::fs::read(path).unwrap(), b"old");
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_file_that_expands_without_end_is_refused() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    packer.write_all(&b"\n".repeat(1 << 20)).unwrap();
    let endless = packer.finish().unwrap().repeat(1000);
    let message = load("a.graph.gz", endless).unwrap_err().to_string();
    assert!(message.contains("expands more than"), "{message}");
}

#[test]
fn the_two_modes_of_a_konect_network_stay_apart() {
    let read = load("a.konect", "% bip unweighted\n1 1\n1 2\n2 2\n").unwrap();
    assert_eq!((0..4).map(|v| read.id(v)).collect::<Vec<_>>(), ["a1", "a2", "b1", "b2"]);
    assert_eq!(read.graph, Graph::from_edges(4, [(0, 2), (0, 3), (1, 3)]).unwrap());
}

/// Two triangles that share an edge.
const GMSH_4: &str = "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 4 1 4\n2 1 0 4\n1\n2\n3\n4\n\
    0 0 0\n1 0 0\n0 1 0\n1 1 0\n$EndNodes\n$Elements\n1 2 1 2\n2 1 2 2\n1 1 2 3\n2 2 4 3\n$EndElements\n";

#[test]
fn a_mesh_gives_the_graph_of_its_elements_or_of_its_nodes() {
    for (name, text) in [("a.msh", GMSH_4), ("a.mesh", "2\n1 2 3\n2 4 3\n")] {
        assert_eq!(load(name, text).unwrap().graph, Graph::from_edges(2, [(0, 1)]).unwrap());
        let mut options = ReadOptions::default();
        options.mesh_graph = Some(MeshGraph::Nodes);
        let nodes = build(read_bytes(name, text.as_bytes(), &options).unwrap()).unwrap().graph;
        assert_eq!(nodes, Graph::from_edges(4, [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3)]).unwrap());
    }
}

#[test]
fn a_label_image_reads_back_as_its_labels() {
    let pixels = Points::new(vec![9u8; 600], 1).unwrap();
    let image = build(Input::from_image(Image::new(pixels, 30).unwrap())).unwrap();
    let folder = tempfile::tempdir().unwrap();
    // Up to 255 labels have a palette, and more have sixteen bits.
    for k in [3, 300] {
        let (path, labels) =
            (folder.path().join("a.png"), (0..600).map(|v| v % k).collect::<Vec<_>>());
        write_values(&path, &image, &Values::labels("part", labels.clone())).unwrap();
        assert_eq!(image.read_labels(&path, Coverage::All).unwrap().numbers().unwrap(), labels);
    }
}

#[test]
fn the_rows_of_a_sparse_matrix_are_points_on_request() {
    let mut options = ReadOptions::default();
    options.role = Some(Role::Points);
    let path = build(Input::from_graph(generate::path(3).unwrap())).unwrap();
    for name in ["a.mtx", "a.npz"] {
        let read = build(read_bytes(name, &saved(&path, name), &options).unwrap()).unwrap();
        assert_eq!(read.points.unwrap().point(1), [1.0, 0.0, 1.0], "{name}");
    }
}

const GRAPHS: [&str; 14] = [
    "graph", "mtx", "edges", "ncol", "konect", "csv", "parquet", "arrow", "npz", "gml", "graphml",
    "gexf", "net", "gr",
];

/// A small sound file of each format.
static SAMPLES: std::sync::LazyLock<Vec<(String, Vec<u8>)>> = std::sync::LazyLock::new(|| {
    let surface = build(Input::from_surface(generate::sphere(12).unwrap())).unwrap();
    let ends = GRAPHS[1..].iter().chain(&["obj", "off", "ply", "stl"]);
    let names = ends.map(|end| format!("a.{end}"));
    let typed = [
        ("a.graph", "3 2 011\n1 2 5\n2 1 5 3 7\n3 2 7\n"),
        ("a.patoh", "0 3 2 4 3 2\n1 0 1\n2 1 2\n1 2 3\n4 5 6\n"),
        ("pins.csv", "net,cell,weight\na,x,1\na,y,1\nb,y,2\nb,z,2\n"),
        ("a.hgr", "2 3 11\n1 1 2\n2 2 3\n1\n2\n3\n"),
        ("a.mesh", "2\n1 2 3\n2 3 4\n"),
        ("b.msh", GMSH_4),
        ("a.txt", "Title\nname;x;y\n\"a\";1,5;2\nb;3;4,5\nc;5;6\n"),
        (
            "a.msh",
            "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n2\n1 0 0 0\n2 1 0 0\n$EndNodes\n$Elements\n1\n1 1 0 1 2\n$EndElements\n",
        ),
    ];
    let typed = typed.map(|(name, text)| (name.into(), text.into()));
    names.map(|name| (name.clone(), saved(&surface, &name))).chain(typed).collect()
});

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_format_gives_back_the_graph(
        edges in prop::collection::vec((0..9u32, 0..9u32, prop_oneof![Just(1.0), 1e-9..1e9]), 0..30),
        end in prop::sample::select(&GRAPHS[..]),
    ) {
        // METIS takes whole weights only.
        let fit = |(u, v, w): (_, _, f64)| (u, v, if end == "graph" { (w / 99.0).ceil() } else { w });
        let graph = Graph::from_weighted_edges(9, edges.into_iter().map(fit)).unwrap();
        let name = format!("a.{end}");
        let bytes = saved(&build(Input::from_graph(graph.clone())).unwrap(), &name);
        let read = load(&name, bytes).unwrap().graph;
        prop_assert_eq!(read.csr(), graph.csr());
        let loops = |graph: &Graph, v| -> f64 {
            graph.loops().iter().filter(|own| own.0 == v).map(|own| own.1).sum()
        };
        // A list without weights has only a loop to name a bare vertex with.
        for v in (0..9).filter(|&v| graph.csr().2.is_some() || graph.degree(v as usize) > 0.0) {
            prop_assert!(loops(&read, v) == loops(&graph, v) || ["graph", "npz"].contains(&end));
        }
    }


    #[test]
    fn a_damaged_file_is_read_or_refused_by_name(
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..3usize, prop::sample::select(
            &["", "0", "-1", "\n", " ", ",", "\"", "nan", "99999999999", "1e308", "#", "[", "<", "\u{ff}"][..],
        )), 1..4),
    ) {
        for (name, sound) in SAMPLES.iter() {
            let mut bytes = sound.clone();
            for (place, removed, inserted) in &edits {
                let at = place.index(bytes.len());
                bytes.splice(at..bytes.len().min(at + removed), inserted.bytes());
            }
            match load(name, bytes) {
                Ok(read) => prop_assert!(read.graph.edges().all(|(_, _, w)| w > 0.0 && w.is_finite())),
                Err(error) => prop_assert!(error.to_string().starts_with(name), "{}", error),
            }
        }
    }
}
