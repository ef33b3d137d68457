//! Do the stationary states of reaction–diffusion tend to the optimal Dirichlet eigenvectors as
//! the competition grows? Prints the evidence on small graphs, whose optimum is enumerated.

use cheeger::cluster::{Constraint, FlowOptions};
use cheeger::{
    ClusterOptions, Graph, Laplacian, Method, Monitor, Result, cluster, dirichlet, generate,
};

const LAPLACIAN: Laplacian = Laplacian::Combinatorial;

fn energy(graph: &Graph, labels: &[u32]) -> Result<f64> {
    Ok(dirichlet::eigenvalues(graph, LAPLACIAN, labels, &Monitor::default())?.iter().sum())
}

fn best_partition(graph: &Graph) -> Result<(f64, Vec<u32>)> {
    let (n, mut best) = (graph.vertex_count(), (f64::INFINITY, Vec::new()));
    for mask in 1u32..1 << (n - 1) {
        let labels: Vec<u32> = (0..n).map(|v| mask >> v & 1).collect();
        let value = energy(graph, &labels)?;
        if value < best.0 {
            best = (value, labels);
        }
    }
    Ok(best)
}

/// The greatest distance from a density, at unit norm, to the eigenvector of its own cell.
fn distance(graph: &Graph, labels: &[u32], densities: &[Vec<f64>]) -> Result<f64> {
    let mut worst: f64 = 0.0;
    for (density, species) in densities.iter().zip(0..) {
        let cell: Vec<u32> =
            (0..labels.len() as u32).filter(|&v| labels[v as usize] == species).collect();
        let exact = dirichlet::eigenpair(graph, LAPLACIAN, &cell)?.vector;
        let norm = density.iter().map(|p| p * p).sum::<f64>().sqrt();
        worst = worst.max(
            density.iter().zip(exact).map(|(p, x)| (p / norm - x).powi(2)).sum::<f64>().sqrt(),
        );
    }
    Ok(worst)
}

fn report(graph: &Graph, start: &[u32], constraint: Constraint, gamma: f64) -> Result<()> {
    let flow = FlowOptions {
        constraint: Some(constraint),
        gamma: Some(gamma),
        steps: Some(500),
        ..Default::default()
    };
    let options = ClusterOptions {
        method: Method::ReactionDiffusion,
        laplacian: Some(LAPLACIAN),
        init: Some(start.to_vec()),
        keep_fields: true,
        flow,
        ..Default::default()
    };
    let found = cluster(graph, &options)?;
    let fields = found.fields.unwrap_or_default();
    let densities = [fields.column(0), fields.column(1)];
    let overlap: f64 =
        densities[0].iter().zip(&densities[1]).map(|(p, q)| 2.0 * (p * q).powi(2)).sum();
    println!(
        "  {:<6}{gamma:>8.0e}{:>10.5}{overlap:>10.1e}{:>10.4}{:>10.5}",
        format!("{constraint:?}"),
        2.0 * found.energy_history.last().unwrap_or(&f64::NAN),
        distance(graph, &found.labels, &densities)?,
        energy(graph, &found.labels)?,
    );
    Ok(())
}

fn main() -> Result<()> {
    let clique = (0..5).flat_map(|u| (0..u).map(move |v| (u, v)));
    let lollipop = Graph::from_edges(12, clique.chain((4..11).map(|v| (v, v + 1))))?;
    for (name, graph) in [
        ("path of 6", generate::path(6)?),
        ("3 × 4 grid", generate::grid(3, 4)?),
        ("lollipop of 12", lollipop),
    ] {
        let (least, best) = best_partition(&graph)?;
        let n = graph.vertex_count();
        let stripes: Vec<u32> =
            (0..n).map(|v| u32::from((n / 3..2 * n / 3).contains(&v))).collect();
        for (origin, start) in [("the optimum", &best), ("three stripes", &stripes)] {
            println!("{name}, least Dirichlet energy {least:.5}, started from {origin}");
            println!(
                "  {:<6}{:>8}{:>10}{:>10}{:>10}{:>10}",
                "unit", "gamma", "2E", "overlap", "distance", "energy"
            );
            for constraint in [Constraint::Norm, Constraint::Mass] {
                for gamma in [1.0, 1e2, 1e4, 1e6] {
                    report(&graph, start, constraint, gamma)?;
                }
            }
        }
    }
    Ok(())
}
