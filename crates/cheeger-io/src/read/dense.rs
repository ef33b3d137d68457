//! Dense arrays of numbers, which hold points, a matrix or edges.

use cheeger::graph::{Entries, Listing};
use cheeger::{Coordinates, Points};
use rayon::prelude::*;

use super::distances;
use super::listed::{self, Listed, Run};
use super::nets;
use super::numbering::number_ids;
use crate::error::refuse;
use crate::options::select_columns;
use crate::{Content, Error, Ids, Input, ReadOptions, Result, Role};

/// Sparse points may have this many rows more than entries.
const MAX_EMPTY_ROWS: usize = 1 << 20;

/// Evaluates `$body` with `$values` bound to the coordinates, whatever their number type.
macro_rules! with_values {
    ($points:expr, $values:ident => $body:expr) => {
        match $points.coordinates() {
            Coordinates::U8($values) => $body,
            Coordinates::F32($values) => $body,
            Coordinates::F64($values) => $body,
        }
    };
}

pub fn not_square(rows: usize, columns: usize) -> Error {
    Error::refused(format!(
        "the matrix has {rows} rows and {columns} columns, but the matrix of a graph is square; \
         pass `as=points` if its rows are points, `as=row-nets` if they are nets, or `two_mode` if \
         they are another kind of vertex than its columns"
    ))
}

/// Refuses complex values as points.
pub fn check_real(complex: bool) -> Result<()> {
    if complex {
        refuse!(
            "the values are complex, and points need real coordinates; save the parts as columns"
        );
    }
    Ok(())
}

/// The options under which a matrix of a kind that has no weights is read, and a note on it.
pub fn pattern_options(
    kind: Option<&str>,
    options: &ReadOptions,
) -> Result<(ReadOptions, Option<String>)> {
    let Some(kind) = kind.filter(|_| !options.unweighted) else {
        return Ok((options.clone(), None));
    };
    if !options.pattern_if_needed {
        refuse!(
            "the matrix is {kind}, so its entries are no weights; pass `unweighted` to use its sparsity pattern"
        );
    }
    let note = format!("the matrix is {kind}, so its sparsity pattern was used");
    Ok((ReadOptions { unweighted: true, ..options.clone() }, Some(note)))
}

/// The entries of a matrix of `n` columns that are not zero.
pub fn nonzeros<T: Copy + Into<f64> + Sync>(values: &[T], n: usize) -> Vec<Run> {
    let row = |(u, row): (usize, &[T])| {
        let entries = row.iter().zip(0..).map(|(&value, v)| (u as u32, v, value.into()));
        entries.filter(|entry| entry.2 != 0.0).collect::<Entries>().into()
    };
    values.par_chunks(n.max(1)).enumerate().map(row).collect()
}

pub fn all_nonzeros(rows: &Points) -> Vec<Run> {
    with_values!(rows, values => nonzeros(values, rows.dimension()))
}

/// Reads the rows as `--as` says, and as points by default. `source` names the kind of file.
pub fn interpret(
    rows: Points<'static>,
    source: &str,
    options: &ReadOptions,
) -> Result<Input<'static>> {
    match options.role {
        None | Some(Role::Matrix) if options.two_mode => {
            let source = format!("a dense matrix from {source}");
            super::two_mode::matrix(
                all_nonzeros(&rows),
                [rows.count(), rows.dimension()],
                0,
                (&source, true),
                options,
            )
        }
        Some(Role::Matrix | Role::Distances) => {
            matrix_input(&rows, Ids::from_zero(rows.count()), source, options)
        }
        Some(Role::Edges) => edges_input(&rows, &Stored::default(), source, options),
        Some(Role::Pins) => Err(nets::not_nets()),
        Some(Role::RowNets | Role::ColumnNets) => {
            let runs = with_values!(rows, values => nonzeros(values, rows.dimension()));
            nets::incidence_input(&runs, [rows.count(), rows.dimension()], (source, 0), options)
        }
        Some(Role::Points) => points_input(rows, source, options),
        None => {
            if options.columns.is_empty() {
                check_not_matrix(&rows)?;
            }
            points_input(rows, source, options)
        }
    }
}

/// Refuses rows that could as well be the matrix of a graph.
pub fn check_not_matrix(rows: &Points) -> Result<()> {
    fn looks_like<T: Copy + Into<f64>>(values: &[T], n: usize) -> bool {
        let at = |u: usize, v: usize| values[u * n + v].into();
        let close = |a: f64, b: f64| (a - b).abs() <= 1e-5 * a.abs();
        (0..n).all(|u| at(u, u) == 0.0) || (0..n).all(|u| (0..u).all(|v| close(at(u, v), at(v, u))))
    }
    let n = rows.count();
    if n > 1 && n == rows.dimension() && with_values!(rows, values => looks_like(values, n)) {
        refuse!(
            "the {n} × {n} numbers could be the matrix of a graph, distances or {n} points; pass \
             `as=matrix`, `as=distances` or `as=points`"
        );
    }
    Ok(())
}

pub fn matrix_input(
    rows: &Points,
    ids: Ids,
    source: &str,
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let n = rows.count();
    if n != rows.dimension() {
        return Err(not_square(n, rows.dimension()));
    }
    if options.role == Some(Role::Distances) {
        let (graph, nearest) =
            with_values!(rows, values => distances::graph(values, &ids, options))?;
        let description =
            format!("distances from {source}, each row joined to its {nearest} nearest");
        return Ok(Input::new(description, Content::Graph(graph), ids));
    }
    let runs = all_nonzeros(rows);
    let mut input = Listed { runs, ids, listing: Listing::Matrix, weighted: true }
        .into_input(format!("a dense matrix from {source}"), options)?;
    if with_values!(rows, values => distances::look_like(values, n)) {
        input.notes.push("the entries look like distances, but were read as weights, which are larger for closer pairs; `as=distances` reads them as distances".into());
    }
    Ok(input)
}

pub fn points_input(
    mut points: Points<'static>,
    source: &str,
    options: &ReadOptions,
) -> Result<Input<'static>> {
    fn pick<T: Copy>(values: &[T], width: usize, columns: &[usize]) -> Vec<T> {
        values.chunks(width).flat_map(|row| columns.iter().map(|&column| row[column])).collect()
    }
    if !options.columns.is_empty() {
        let width = points.dimension();
        let columns = select_columns(&options.columns, &[], width)?;
        points = with_values!(points, values => Points::new(pick(values, width, &columns), columns.len()))?;
    }
    let mut input = Input::from_points(points);
    input.description += &format!(" from {source}");
    Ok(input)
}

/// The rows of a sparse matrix as points.
pub fn sparse_points_input(
    runs: &[Run],
    [count, dimension]: [usize; 2],
    source: &str,
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let entries = listed::count(runs);
    if count > entries + MAX_EMPTY_ROWS {
        refuse!(
            "there are {count} points with only {entries} entries, and at most {MAX_EMPTY_ROWS} may be empty; remove those"
        );
    }
    let mut chosen = select_columns(&options.columns, &[], dimension)?;
    chosen.sort_unstable();
    let is_chosen =
        |column: u32| chosen.is_empty() || chosen.binary_search(&(column as usize)).is_ok();
    let entries = runs.iter().flat_map(|run| run.entries.iter()).filter(|entry| is_chosen(entry.1));
    let mut input = Input::from_points(Points::sparse(count, dimension, entries)?);
    input.description += &format!(" from {source}");
    Ok(input)
}

/// What an archive says of an array of edges.
#[derive(Default)]
pub struct Stored {
    /// Whether each edge is a column, as in PyTorch's `edge_index`.
    pub by_column: bool,
    /// The name and the values of the array of weights.
    pub weights: Option<(String, Vec<f64>)>,
}

pub fn edges_input(
    rows: &Points,
    stored: &Stored,
    source: &str,
    options: &ReadOptions,
) -> Result<Input<'static>> {
    // NumPy users keep edges as rows, and PyTorch users as two long rows.
    let (count, width) = (rows.count(), rows.dimension());
    let (count, width, steps) = if count == 2 && (width > 3 || stored.by_column) {
        (width, 2, [1, width])
    } else {
        (count, width, [width, 1])
    };
    let columns = match options.columns.as_slice() {
        [] => (0..width).collect(),
        chosen => select_columns(chosen, &[], width)?,
    };
    if !(2..=3).contains(&columns.len()) {
        refuse!("edges take 2 or 3 columns, not {}; choose them with `columns`", columns.len());
    }
    fn value<T: Copy + Into<f64>>(values: &[T], at: usize) -> f64 {
        values[at].into()
    }
    let at = |row: usize, column: usize| with_values!(rows, values => value(values, row * steps[0] + column * steps[1]));
    let weighted = columns.len() == 3 && !options.unweighted;
    if let Some((name, weights)) =
        stored.weights.as_ref().filter(|own| weighted || own.1.len() != count)
    {
        refuse!(
            "the array {name} has {} weights for {count} edges of {} columns; save one for each pair, or pass `unweighted`",
            weights.len(),
            columns.len()
        );
    }
    let mut entries = Entries::default();
    for row in 0..count {
        let ends = [at(row, columns[0]), at(row, columns[1])];
        if let Some(id) = ends.iter().find(|&&id| f64::from(id as u32) != id) {
            refuse!(
                "row {row} (from 0) has the id {id}; ids in an array are integers from 0 to {}, \
                 so save others as CSV",
                u32::MAX
            );
        }
        entries.push(
            ends[0] as u32,
            ends[1] as u32,
            if weighted {
                at(row, columns[2])
            } else {
                stored.weights.as_ref().map_or(1.0, |own| own.1[row])
            },
        );
    }
    let mut runs = vec![entries.into()];
    let ids = number_ids(&mut runs);
    let weights = if weighted {
        format!(", with weights from column {}", columns[2] + 1)
    } else {
        stored
            .weights
            .as_ref()
            .map_or_else(String::new, |own| format!(", with weights from {}", own.0))
    };
    let weighted = !weights.is_empty();
    Listed { runs, ids, listing: Listing::Edges, weighted }
        .into_input(format!("an edge list from {source}{weights}"), options)
}
