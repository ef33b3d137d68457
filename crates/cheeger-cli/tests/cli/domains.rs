//! Boundaries, masses and the Laplacian of a mesh, from files.

use std::f64::consts::PI;
use std::fmt::Write;

use serde_json::Value;

use crate::support::Folder;

/// A folder with the unit square in triangles, as `square.msh` and `square.off`.
fn square(ticks: usize) -> Folder {
    let (folder, cells) = (Folder::new(), 2 * (ticks - 1).pow(2));
    let mut msh = format!("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n", ticks * ticks);
    let mut off = format!("OFF\n{} {cells} 0\n", ticks * ticks);
    for node in 0..ticks * ticks {
        let [x, y] = [node / ticks, node % ticks].map(|step| step as f64 / (ticks - 1) as f64);
        writeln!(msh, "{} {x} {y} 0", node + 1).unwrap();
        writeln!(off, "{x} {y} 0").unwrap();
    }
    writeln!(msh, "$EndNodes\n$Elements\n{cells}").unwrap();
    let firsts = (0..ticks * (ticks - 1)).filter(|node| node % ticks + 1 < ticks);
    let triangles = firsts.flat_map(|a| [[a, a + 1, a + ticks + 1], [a, a + ticks + 1, a + ticks]]);
    for ([a, b, c], tag) in triangles.zip(1..) {
        writeln!(msh, "{tag} 2 2 1 1 {} {} {}", a + 1, b + 1, c + 1).unwrap();
        writeln!(off, "3 {a} {b} {c}").unwrap();
    }
    folder.write("square.msh", msh + "$EndElements\n");
    folder.write("square.off", off);
    folder
}

#[track_caller]
fn assert_near(found: &Value, exact: f64, tolerance: f64) {
    assert!((found.as_f64().unwrap() / exact - 1.0).abs() <= tolerance, "{found} is not {exact}");
}

#[test]
fn a_square_is_one_domain_in_every_format() {
    let folder = square(31);
    for name in ["square.off", "square.msh"] {
        let free = folder.json(&format!("spectrum {name} --laplacian area"));
        assert_near(&free["eigenvalues"][1], PI * PI, 2e-3);
        let walled = folder.json(&format!("spectrum {name} --boundary dirichlet"));
        assert_near(&walled["eigenvalues"][0], 2.0 * PI * PI, 2e-3);
        assert_eq!((&walled["laplacian"], &walled["held"]), (&"area".into(), &120.into()));
    }
    let plain = folder.json("spectrum square.msh");
    assert!(plain["notes"][0].as_str().unwrap().contains("taken as a graph"));
    assert!(plain["plan"]["iterations"].as_u64().unwrap() > 0);
    folder.fail("spectrum square.msh --laplacian area --mesh-graph elements", 2);
    folder.fail("bisect square.off --boundary dirichlet", 2);
}

#[test]
fn held_vertices_are_read_as_people_list_them() {
    let folder = square(21);
    // One side is held, which leaves a quarter of a wave.
    let ids = || (1..=21).map(|id| id.to_string());
    let marks: String = (0..441).map(|row| if row < 21 { "1\n" } else { "0\n" }).collect();
    let saved = ids().map(|id| format!("{:.18e}\n", id.parse::<f64>().unwrap())).collect();
    let column = format!("\u{feff}id\r\n{}\r\n", ids().collect::<Vec<_>>().join("\r\n"));
    for text in [ids().collect::<Vec<_>>().join(", "), column, marks, saved] {
        folder.write("side.txt", text);
        let found = folder.json("spectrum square.msh --laplacian area --held side.txt");
        assert_near(&found["eigenvalues"][0], PI * PI / 4.0, 2e-3);
    }
    folder.write("side.txt", "1\n2\n900\n");
    assert!(folder.fail("spectrum square.off --held side.txt", 1).contains("side.txt, line 3"));
    folder.run("generate sphere -n 100 -o ball.off");
    assert!(folder.fail("spectrum ball.off --boundary dirichlet", 1).contains("--held"));
}

#[test]
fn the_matrices_that_were_used_give_the_same_spectrum_again() {
    let folder = square(9);
    let flags = "--boundary dirichlet --stiffness-output k.mtx --mass-output m.npy";
    let first = folder.json(&format!("spectrum square.off -k 3 {flags}"));
    let again = folder.json("spectrum k.mtx -k 3 --mass m.npy");
    assert_eq!((&again["laplacian"], &again["boundary"]), (&"given".into(), &"dirichlet".into()));
    for j in 0..3 {
        assert_near(&again["eigenvalues"][j], first["eigenvalues"][j].as_f64().unwrap(), 1e-9);
    }
    folder.write("pair.edges", "a b\n");
    folder.write("m.csv", "id,mass\nb,0.5\na,2\n");
    assert_near(
        &folder.json("bisect pair.edges --mass m.csv")["algebraic_connectivity"],
        2.5,
        1e-12,
    );
    folder.fail("spectrum pair.edges --mass m.csv --laplacian normalized", 2);
    folder.fail("spectrum pair.edges --mass m.csv --mass-output m.csv", 2);
    folder.write("m.csv", "id,mass\nb,-1\na,2\n");
    assert!(
        folder.fail("spectrum pair.edges --mass m.csv", 1).contains("m.csv: vertex b has mass -1")
    );
}
