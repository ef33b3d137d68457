//! Paths, grids and tori, whose spectra have closed forms.

use crate::error::ensure;
use crate::graph::MAX_EDGES;
use crate::{Graph, Result};

/// The path on `n` vertices.
pub fn path(n: usize) -> Result<Graph> {
    grid(1, n)
}

/// The grid whose vertex `row · columns + column` is joined to its four neighbours.
pub fn grid(rows: usize, columns: usize) -> Result<Graph> {
    lattice(rows, columns, false)
}

/// The [`grid`] with its opposite sides joined. One row gives a cycle.
pub fn torus(rows: usize, columns: usize) -> Result<Graph> {
    lattice(rows, columns, true)
}

fn lattice(rows: usize, columns: usize, wrap: bool) -> Result<Graph> {
    let n = rows.saturating_mul(columns);
    let most = MAX_EDGES / 2;
    ensure!(
        (1..=most).contains(&n),
        Option,
        "{rows} × {columns} vertices are not between 1 and {most}"
    );
    let after = move |at: usize, size: usize| (wrap || at + 1 < size).then_some((at + 1) % size);
    let edges = (0..n).flat_map(|v| {
        let (row, column) = (v / columns, v % columns);
        let right = after(column, columns).map(|column| row * columns + column);
        let below = after(row, rows).map(|row| row * columns + column);
        right.into_iter().chain(below).filter(move |&u| u != v).map(move |u| (v as u32, u as u32))
    });
    Graph::from_edges(n, edges)
}
