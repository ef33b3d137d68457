//! Step 3: whether a table holds edges, points or a matrix.

use super::layout::{Layout, field};
use super::names;
use crate::error::refuse;
use crate::ids::{Texts, plain_integer};
use crate::{Format, ReadOptions, Result, Role};

/// What the table holds. `None` stands for edges if the whole table shows that the ids recur.
pub fn choose(
    layout: &Layout,
    chosen: &[usize],
    format: Format,
    options: &ReadOptions,
) -> Result<Option<Role>> {
    if layout.sample.is_empty() {
        refuse!("the file has no rows of data; give one edge or one point a line");
    }
    if let Some(declared) = options.role.or(format.is_edge_list().then_some(Role::Edges)) {
        return Ok(Some(declared));
    }
    if format == Format::Table && looks_like_metis(layout) {
        refuse!(
            "the lines differ in length, as those of a METIS graph do; pass `format=metis`, or \
             `as=edges` or `as=points` for a table"
        );
    }
    let columns = if chosen.is_empty() { &layout.columns } else { chosen };
    let ends = names::endpoints(&layout.header);
    if ends.is_some_and(|ends| ends.iter().all(|end| columns.contains(end))) {
        return Ok(Some(Role::Edges));
    }
    if options.two_mode {
        let own = &columns[usize::from(chosen.is_empty() && layout.has_index())..];
        let is_list =
            own.len() == 2 || names::are_two_kinds(own.iter().map(|&column| layout.name(column)));
        if !is_list && own.len() == 3 && layout.is_numeric(own[1]) {
            refuse!(
                "the three columns could hold edges or a matrix; pass `as=edges` or `as=matrix`"
            );
        }
        return Ok(Some(if is_list || !layout.is_numeric(own[own.len().min(2) - 1]) {
            Role::Edges
        } else {
            Role::Matrix
        }));
    }
    // A column of net amounts is no column of nets.
    let pin = names::net_and_cell(&layout.header).filter(|pin| !layout.has_fractions(pin[0]));
    if pin.is_some_and(|pin| chosen.is_empty() || chosen.starts_with(&pin)) {
        return Ok(Some(Role::Pins));
    }
    if chosen.is_empty() && layout.names_rows_like_columns() {
        return Ok(Some(Role::Matrix));
    }
    // An index that pandas or R put in front says nothing about the rest.
    let columns = &columns[usize::from(chosen.is_empty() && layout.has_index())..];
    Ok((!could_be_edges(layout, columns)).then_some(Role::Points))
}

fn could_be_edges(layout: &Layout, columns: &[usize]) -> bool {
    let timed = |column| names::is_time(&layout.name(column)) || layout.looks_like_times(column);
    let (first, second) = match *columns {
        [first, second] | [first, second, _] => (first, second),
        [first, second, _, last] if timed(last) => (first, second),
        _ => return false,
    };
    let measured = |c| layout.has_fractions(c) || names::is_measurement(&layout.name(c));
    let described = names::is_id(&layout.name(first)) && names::is_class(&layout.name(second));
    let named = !layout.is_numeric(first) && layout.is_numeric(second) && layout.is_distinct(first);
    // Such numbers are read as points, which asks whether they are a matrix.
    let zero = |(row, &column)| layout.dialect.number(field(row, column)) == Some(0.0);
    let square =
        layout.sample.len() == columns.len() && layout.sample.iter().zip(columns).all(zero);
    !(measured(first) || measured(second) || described || (named && columns.len() == 3) || square)
}

/// Whether the rows are integers in lines of many lengths, after a line of two to four.
fn looks_like_metis(layout: &Layout) -> bool {
    let (rows, first) = (&layout.sample, &layout.sample[0]);
    layout.dialect.delimiter.is_none()
        && layout.header.is_empty()
        && rows.iter().flat_map(Texts::iter).flatten().all(u8::is_ascii_digit)
        && rows.iter().any(|row| row.count() != layout.width)
        && (2..=4).contains(&first.count())
        && plain_integer(first.get(0)).is_some_and(|n| n >= rows.len() as i128 - 1)
}
