//! A mesh of triangles in a disc, with no fold.
//!
//! If the rim is convex and every other vertex is a weighted mean of its neighbours, no edges of a
//! planar mesh cross (Tutte, 1963). That holds for any positive weights, so they are changed until
//! the triangles are about equally large.

use std::f64::consts::TAU;

use crate::eigen::{Ordered, Problem};
use crate::laplacian::Lanes;
use crate::{Graph, Monitor, Result};

/// Past this many vertices the factorisations would take longer than the job that is drawn.
const MOST_VERTICES: usize = 200_000;

/// The places, or `None` unless the graph is a mesh of triangles with a boundary and no handle.
pub fn flatten(mesh: &Graph, monitor: &Monitor) -> Result<Option<Vec<[f32; 2]>>> {
    let could_be_planar =
        mesh.vertex_count() <= MOST_VERTICES && mesh.edge_count() <= 3 * mesh.vertex_count();
    let mut holes = could_be_planar.then(|| boundaries(mesh)).flatten().unwrap_or_default();
    let Some(rim) = holes.pop() else { return Ok(None) };
    // A hole with no springs of its own would swell, and press the mesh flat against the rim.
    let (own, n) = (mesh.vertex_count(), mesh.vertex_count() + holes.len());
    let spokes =
        holes.iter().zip(own as u32..).flat_map(|(ring, hub)| ring.iter().map(move |&v| (v, hub)));
    let graph =
        &Graph::from_edges(n, mesh.edges().map(|(u, v, _)| (u as u32, v as u32)).chain(spokes))?;
    let masses = vec![1.0; n];
    let plain = Problem::free(graph, &masses);
    let Some(ordered) = Ordered::new(&plain, monitor)? else { return Ok(None) };
    let factorable = ordered.analysed(0.0, monitor)?;
    let mut pins = vec![None; n];
    for (at, &vertex) in rim.iter().enumerate() {
        let (sin, cos) = (TAU * at as f64 / rim.len() as f64).sin_cos();
        pins[vertex as usize] = Some([cos, sin]);
    }
    let (mut stiffness, mut places) = (vec![1.0f64; n], Vec::new());
    let rounds = (1_000_000 / n).clamp(6, 16);
    for round in 0..rounds {
        monitor.report("layout", round as f64 / rounds as f64)?;
        let weight = |u: usize, v: usize| (stiffness[u] * stiffness[v]).sqrt();
        let (mut weights, mut ground) = (Vec::new(), vec![0.0; n]);
        places = pins.iter().map(|pin| pin.unwrap_or_default()).collect::<Vec<[f64; 2]>>();
        for v in 0..n {
            ground[v] = f64::from(pins[v].is_some());
            for u in graph.neighbors(v).iter().map(|&u| u as usize) {
                weights.push(if pins[u].or(pins[v]).is_some() { 0.0 } else { weight(u, v) });
                if let (Some(pin), None) = (pins[u], pins[v]) {
                    ground[v] += weight(u, v);
                    (0..2).for_each(|axis| places[v][axis] += weight(u, v) * pin[axis]);
                }
            }
        }
        let springs = graph.clone().with_weights(weights);
        let problem = Problem { ground: Some(ground), ..Problem::free(&springs, &masses) };
        let Some(factor) = factorable.reweighted(&problem, monitor)? else { return Ok(None) };
        let mut solution = Vec::new();
        factor.solve(|v| Lanes(places[v]), &mut solution);
        places = factor.slots().iter().map(|&slot| solution[slot as usize].0).collect();
        stiffen(mesh, &holes, &places, &mut stiffness);
    }
    Ok(Some(places[..own].iter().map(|place| place.map(|at| at as f32)).collect()))
}

/// Makes the springs stiffer where the mesh is sparse, and softer where it is crowded.
fn stiffen(graph: &Graph, holes: &[Vec<u32>], places: &[[f64; 2]], stiffness: &mut [f64]) {
    /// The room of a hole for each vertex round it, beside the room of a vertex.
    const HOLE: f64 = 2.0;
    let factor = |excess: f64| excess.clamp(0.05, 20.0).powf(0.7);
    let room = graph.tabulate(|v| {
        let (mut xx, mut xy, mut yy) = (0.0, 0.0, 0.0);
        for &u in graph.neighbors(v) {
            let [x, y] = [0, 1].map(|axis| places[u as usize][axis] - places[v][axis]);
            (xx, xy, yy) = (xx + x * x, xy + x * y, yy + y * y);
        }
        // The area of the neighbours' ellipse, and a little of its length against slivers.
        ((xx * yy - xy * xy).max(0.0).sqrt() + 0.1 * (xx + yy)) / graph.neighbors(v).len() as f64
    });
    let mean = room.iter().sum::<f64>() / room.len() as f64;
    let (own, hubs) = stiffness.split_at_mut(room.len());
    for (ring, stiffness) in holes.iter().zip(hubs) {
        let corner = |at: usize| places[ring[at % ring.len()] as usize];
        let cross =
            |at: usize| corner(at)[0] * corner(at + 1)[1] - corner(at)[1] * corner(at + 1)[0];
        let area = (0..ring.len()).map(cross).sum::<f64>().abs() / 2.0;
        *stiffness *= factor(area / (HOLE * mean * ring.len() as f64));
    }
    for (v, stiffness) in own.iter_mut().enumerate() {
        let around = graph.neighbors(v);
        let local = around.iter().fold(room[v], |sum, &u| sum + room[u as usize])
            / (around.len() + 1) as f64;
        *stiffness *= factor(local / mean);
    }
}

/// The rings of the boundary from short to long, if the triangles make a sphere with holes.
fn boundaries(graph: &Graph) -> Option<Vec<Vec<u32>>> {
    let (n, mut sides, mut common) = (graph.vertex_count(), 0, Vec::new());
    let mut along = vec![Vec::new(); n];
    for (u, v, _) in graph.edges() {
        common.clear();
        common.extend(graph.neighbors(u).iter().filter(|w| graph.neighbors(v).contains(w)));
        // Two triangles lie on one side if one holds the other, round a vertex of degree 3.
        let is_nested = matches!(common[..], [a, b] if graph.neighbors(a as usize).contains(&b))
            && [u, v].iter().all(|&end| graph.neighbors(end).len() > 3);
        match common.len() {
            0 => return None,
            count if count == 1 || is_nested => {
                along[u].push(v as u32);
                along[v].push(u as u32);
                sides += 1;
            }
            _ => sides += 2,
        }
    }
    let mut rings = Vec::new();
    for start in 0..n as u32 {
        let (mut ring, mut vertex) = (Vec::new(), start);
        while let Some(next) = along[vertex as usize].pop() {
            along[next as usize].retain(|&other| other != vertex);
            ring.push(std::mem::replace(&mut vertex, next));
            if vertex == start {
                rings.push(ring);
                break;
            }
        }
    }
    rings.sort_by_key(Vec::len);
    // Euler's formula, with each hole as a face.
    (n + sides / 3 + rings.len() >= graph.edge_count() + 2).then_some(rings)
}
