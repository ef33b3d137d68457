//! The files of hMETIS and PaToH: a header, the cells of each net, and perhaps the cells' weights.

use cheeger::Hypergraph;
use cheeger::construct::Lists;

use crate::read::listed::{check_declared, check_vertex_count};
use crate::read::scan::Cursor;
use crate::read::text::Text;
use crate::{Error, Ids, Input, Result};

/// What the first line declares.
struct Header {
    line: u64,
    nets: u64,
    cells: usize,
    /// The number of the first cell.
    base: u64,
    /// PaToH's count of all pins.
    pins: Option<u64>,
    has_net_weights: bool,
    /// The weights of each cell, of which there may be none.
    constraints: u64,
}

fn cell_count(cursor: &mut Cursor) -> Result<usize> {
    let line = cursor.line;
    check_vertex_count(cursor.integer("the number of cells")?).map_err(|error| error.at_line(line))
}

fn optional(cursor: &mut Cursor, what: &str) -> Result<Option<u64>> {
    (!cursor.at_line_end()).then(|| cursor.integer(what)).transpose()
}

/// The header is `nets cells [code]`.
pub fn read_hmetis(text: Text) -> Result<Input<'static>> {
    read(text, |cursor| {
        let (line, nets) = (cursor.line, cursor.integer("the number of nets")?);
        let (cells, code) =
            (cell_count(cursor)?, optional(cursor, "the format code")?.unwrap_or(0));
        if !cursor.at_line_end() && cursor.peek() != b'%' {
            return Err(cursor.error(
                "the header has more than the three numbers of hMETIS; pass `format=patoh` if the file is PaToH's",
            ));
        }
        if ![0, 1, 10, 11].contains(&code) {
            return Err(cursor.error(format!("the format code is {code}; give 0, 1, 10 or 11")));
        }
        let (has_net_weights, constraints) = (code % 10 == 1, code / 10);
        Ok(Header { line, nets, cells, base: 1, pins: None, has_net_weights, constraints })
    })
}

/// The header is `base cells nets pins [scheme [constraints]]`.
pub fn read_patoh(text: Text) -> Result<Input<'static>> {
    read(text, |cursor| {
        let (line, base) = (cursor.line, cursor.integer("the number of the first cell")?);
        if base > 1 {
            return Err(cursor.error(format!(
                "cells are numbered from {base}; give 0 or 1, or pass `format=hgr` if the file is hMETIS's"
            )));
        }
        let (cells, nets) = (cell_count(cursor)?, cursor.integer("the number of nets")?);
        let pins = Some(cursor.integer("the number of pins")?);
        let scheme = optional(cursor, "the weighting scheme")?.unwrap_or(0);
        if scheme > 3 {
            return Err(
                cursor.error(format!("the weighting scheme is {scheme}; give 0, 1, 2 or 3"))
            );
        }
        let each = optional(cursor, "the number of constraints")?.unwrap_or(1).max(1);
        let (has_net_weights, constraints) = (scheme >= 2, scheme % 2 * each);
        Ok(Header { line, nets, cells, base, pins, has_net_weights, constraints })
    })
}

fn read(text: Text, header: impl Fn(&mut Cursor) -> Result<Header>) -> Result<Input<'static>> {
    let bytes = text.into_bytes()?;
    let mut cursor = Cursor::at(&bytes, 1);
    cursor.find_content(b"%");
    let Header { line, nets: net_count, cells, base, pins, has_net_weights, constraints } =
        header(&mut cursor)?;
    cursor.end_line()?;
    let (mut nets, mut net_weights, mut cell_weights) = (Lists::default(), Vec::new(), Vec::new());
    for done in 0..net_count {
        cursor.expect_more(b"%", done, net_count, "nets")?;
        if has_net_weights {
            net_weights.push(cursor.weight("the net's weight")?);
        }
        while !matches!(cursor.peek(), b'\n' | b'%') {
            let cell = cursor.integer("a cell")?;
            if cell.wrapping_sub(base) >= cells as u64 {
                return Err(cursor.error(format!(
                    "a cell is {cell}, but the header gives {cells}, numbered from {base}; correct one of them"
                )));
            }
            nets.add((cell - base) as u32);
        }
        nets.close();
        cursor.next_line();
    }
    let found = nets.items().len();
    if let Some(pins) = pins.filter(|&pins| pins != found as u64) {
        let problem =
            format!("the header gives {pins} pins, but the nets have {found}; correct it");
        return Err(Error::refused(problem).at_line(line));
    }
    let weight_count = constraints.saturating_mul(cells as u64);
    for done in 0..weight_count {
        cursor.expect_more(b"%", done, weight_count, "cell weights")?;
        cell_weights.push(cursor.weight("the cell's weight")?);
        // hMETIS has one a line, and PaToH any number.
        if pins.is_none() {
            cursor.end_line()?;
        }
    }
    cursor.expect_end(b"%")?;
    check_declared(cells, found + cell_weights.len()).map_err(|error| error.at_line(line))?;
    let mut hypergraph = Hypergraph::new(cells, nets.iter())?;
    if has_net_weights {
        hypergraph = hypergraph.with_net_weights(net_weights)?;
    }
    if weight_count > 0 {
        hypergraph = hypergraph.with_cell_weights(cell_weights, constraints as usize)?;
    }
    Ok(Input::from_netlist(hypergraph, Ids::Range { first: base, count: cells }))
}
