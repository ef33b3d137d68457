//! hMETIS netlists: a header, the cells of each net, and perhaps the weight of each cell.

use cheeger::construct::{Lists, Netlist};

use crate::error::counted;
use crate::read::listed::{check_declared, check_vertex_count};
use crate::read::scan::Cursor;
use crate::read::text::Text;
use crate::{Content, Ids, Input, Result};

pub fn read(text: Text) -> Result<Input<'static>> {
    let bytes = text.into_bytes()?;
    let mut cursor = Cursor::at(&bytes, 1);
    cursor.find_content(b"%");
    let (line, net_count) = (cursor.line, cursor.integer("the number of nets")?);
    let cells = check_vertex_count(cursor.integer("the number of cells")?)
        .map_err(|error| error.at_line(line))?;
    let code = if cursor.at_line_end() { 0 } else { cursor.integer("the format code")? };
    if ![0, 1, 10, 11].contains(&code) {
        return Err(cursor.error(format!("the format code is {code}; give 0, 1, 10 or 11")));
    }
    cursor.end_line()?;
    let (mut nets, mut net_weights, mut cell_weights) = (Lists::default(), Vec::new(), Vec::new());
    for done in 0..net_count {
        cursor.expect_more(b"%", done, net_count, "nets")?;
        if code % 10 == 1 {
            net_weights.push(cursor.weight("the net's weight")?);
        }
        while !matches!(cursor.peek(), b'\n' | b'%') {
            nets.add(cursor.index("a cell", cells)?);
        }
        nets.close();
        cursor.next_line();
    }
    for done in 0..if code >= 10 { cells as u64 } else { 0 } {
        cursor.expect_more(b"%", done, cells as u64, "cell weights")?;
        cell_weights.push(cursor.weight("the cell's weight")?);
        cursor.end_line()?;
    }
    cursor.expect_end(b"%")?;
    check_declared(cells, nets.items().len() + cell_weights.len())
        .map_err(|error| error.at_line(line))?;
    let description =
        format!("a netlist of {} and {}", counted(cells, "cell"), counted(nets.count(), "net"));
    let netlist = Netlist::new(
        cells,
        nets,
        (code % 10 == 1).then_some(net_weights),
        (code >= 10).then_some(cell_weights),
    )?;
    Ok(Input::new(description, Content::Netlist(netlist), Ids::from_one(cells)))
}
