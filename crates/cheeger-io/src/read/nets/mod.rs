//! Netlists: the files of hMETIS and PaToH, and a matrix by its rows or columns.

mod lists;

use cheeger::Hypergraph;
use cheeger::construct::Lists;
pub use lists::{read_hmetis, read_patoh};
use rayon::prelude::*;

use super::listed::{Run, check_declared, count};
use crate::error::refuse;
use crate::{Error, Ids, Input, ReadOptions, Result, Role};

/// Whether the options ask for a matrix's rows or columns as nets.
pub fn is_incidence(options: &ReadOptions) -> bool {
    matches!(options.role, Some(Role::RowNets | Role::ColumnNets))
}

/// The refusal of a role that the file cannot have.
pub fn not_nets() -> Error {
    Error::usage(
        "a table is read with `as=pins`, and a matrix in .mtx, .npz or .npy with `as=row-nets` or column-nets; pass the one that fits the file",
    )
}

/// The netlist whose pins are the entries of a matrix that are not zero. Ids count from `first`.
pub fn incidence_input(
    runs: &[Run],
    [rows, columns]: [usize; 2],
    (source, first): (&str, u64),
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let by_row = options.role == Some(Role::RowNets);
    let (nets, cells) = if by_row { (rows, columns) } else { (columns, rows) };
    check_declared(rows.max(columns), count(runs))?;
    let mut pins = Vec::with_capacity(count(runs));
    for (row, column, value) in runs.iter().flat_map(|run| run.entries.iter()) {
        if row as usize >= rows || column as usize >= columns {
            refuse!("an entry lies outside the matrix of {rows} × {columns}; save it again");
        }
        pins.extend((value != 0.0).then_some(if by_row { [row, column] } else { [column, row] }));
    }
    let lists = by_net(pins, nets);
    let hypergraph = Hypergraph::new(cells, lists.iter())?;
    let mut input = Input::from_netlist(hypergraph, Ids::Range { first, count: cells });
    input.description +=
        &format!(" from the {} of {source}", if by_row { "rows" } else { "columns" });
    Ok(input)
}

/// The cells of each of `nets` nets, from pairs of a net and a cell.
pub fn by_net(mut pins: Vec<[u32; 2]>, nets: usize) -> Lists {
    pins.par_sort_unstable();
    let (mut lists, mut pins) = (Lists::default(), pins.into_iter().peekable());
    for net in 0..nets as u32 {
        while let Some([_, cell]) = pins.next_if(|pin| pin[0] == net) {
            lists.add(cell);
        }
        lists.close();
    }
    lists
}
