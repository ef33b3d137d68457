//! Connected components across ranks.

use super::{Components, Graph};

/// Joins the components that each rank found among its own vertices, along the edges to ghosts
/// that `keep` accepts. Labels and sizes become those of the whole graph.
pub fn joined(graph: &Graph, local: Components, keep: &dyn Fn(usize, usize) -> bool) -> Components {
    let (team, n) = (graph.team(), graph.vertex_count());
    let frontier = graph.frontier();
    let mut crossing = Vec::new();
    for v in frontier.iter().map(|&v| v as usize) {
        let ghosts = graph.neighbors(v).iter().filter(|&&u| u as usize >= n && keep(v, u as usize));
        crossing.extend(ghosts.map(|&ghost| (local.labels[v], ghost)));
    }
    // Each piece takes the least name that it touches, until none changes.
    let first = team.starts(local.count())[team.rank()];
    let mut names: Vec<u64> = (first..).take(local.count()).collect();
    let mut seen = vec![0; graph.extent()];
    loop {
        // Only vertices with a ghost for a neighbour are ghosts elsewhere.
        frontier.iter().for_each(|&v| seen[v as usize] = names[local.labels[v as usize] as usize]);
        graph.share(&mut seen, 1);
        let mut changed = false;
        for &(piece, ghost) in &crossing {
            let name = &mut names[piece as usize];
            changed |= seen[ghost as usize] < *name;
            *name = seen[ghost as usize].min(*name);
        }
        if !team.any(changed) {
            break;
        }
    }
    let roots = team.gather(
        &names
            .iter()
            .zip(first..)
            .filter(|(name, own)| *name == own)
            .map(|(_, own)| own)
            .collect::<Vec<_>>(),
    );
    let numbers: Vec<u32> =
        names.iter().map(|name| roots.partition_point(|root| root < name) as u32).collect();
    let mut sizes = vec![0; roots.len()];
    numbers.iter().zip(&local.sizes).for_each(|(&number, size)| sizes[number as usize] += size);
    Components {
        labels: local.labels.iter().map(|&piece| numbers[piece as usize]).collect(),
        sizes: team.counts(sizes),
    }
}
