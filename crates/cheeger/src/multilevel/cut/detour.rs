//! A local test that a move leaves its part in one piece.

use super::tuning::MOVES;
use crate::Graph;

/// Whether the neighbours of `vertex` that are `inside` reach each other by short paths that
/// stay inside and avoid it.
pub fn has_detours(graph: &Graph, vertex: usize, inside: impl Fn(usize) -> bool) -> bool {
    let around = graph.neighbors(vertex);
    let mut own = around.iter().filter(|&&u| inside(u as usize));
    let Some(&start) = own.next() else { return true };
    let mut missing = own.count();
    let mut visited = [vertex as u32; MOVES.detour];
    visited[1] = start;
    let (mut next, mut count) = (1, 2);
    while missing > 0 && missing < MOVES.detour && next < count {
        for &u in graph.neighbors(visited[next] as usize).iter().take(4 * MOVES.detour) {
            if inside(u as usize) && !visited[..count].contains(&u) {
                missing -= usize::from(around.contains(&u));
                if count == MOVES.detour {
                    return missing == 0;
                }
                visited[count] = u;
                count += 1;
            }
        }
        next += 1;
    }
    missing == 0
}
