//! Tables as people save them, which hold edges, points or a matrix.

mod dialect;
mod edges;
mod layout;
pub mod names;
mod numbering;
mod points;
mod records;

pub use dialect::Dialect;
pub use layout::Layout;
pub use numbering::number_ids;
pub use records::Records;

use super::text::Text;
use super::{ReadOptions, Role};
use crate::error::{refuse, shown};
use crate::{Error, Format, Input, Result};

/// What the first rows say that a table holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Guess {
    Edges,
    /// Edges, if the whole table shows that the ids recur.
    Pairs,
    Points,
    Matrix,
}

pub fn read(mut text: Text, format: Format, options: &ReadOptions) -> Result<Input<'static>> {
    let layout = Layout::detect(&text, options.header)?;
    if layout.sample.is_empty() {
        refuse!("the file has no rows of data; give one edge or one point a line");
    }
    let chosen = select_columns(&options.columns, &layout.header, layout.width)?;
    let guess = match options.role {
        Some(Role::Edges) => Guess::Edges,
        Some(Role::Points) => Guess::Points,
        Some(Role::Matrix) => Guess::Matrix,
        None if matches!(format, Format::Edges | Format::Konect) => Guess::Edges,
        None => guess(&layout, &chosen, text.is_whole()),
    };
    if options.role.is_none() && format == Format::Table && layout.looks_like_metis() {
        refuse!(
            "the lines differ in length, as those of a METIS graph do; pass --format metis, or \
             --as edges or --as points for a table"
        );
    }
    let two_mode = format == Format::Konect && text.head().trim_ascii_start().starts_with(b"% bip");
    let pairs = edges::Pairs {
        two_mode,
        unsure: guess == Guess::Pairs,
        may_have_header: !matches!(format, Format::Edges | Format::Konect),
    };
    text.skip(layout.start);
    let mut input = match guess {
        Guess::Edges | Guess::Pairs => edges::read(text, &layout, &chosen, pairs, options),
        Guess::Points => points::read(text, &layout, &chosen, options),
        Guess::Matrix => points::read_matrix(text, &layout, &chosen, options),
    }?;
    if layout.titles > 0 {
        let lines = crate::error::counted(layout.titles, "line");
        input.notes.push(format!("skipped {lines} of text above the table"));
    }
    Ok(input)
}

fn guess(layout: &Layout, chosen: &[usize], whole: bool) -> Guess {
    let columns = if chosen.is_empty() { &layout.columns } else { chosen };
    if layout.endpoints().is_some_and(|ends| ends.iter().all(|end| columns.contains(end))) {
        return Guess::Edges;
    }
    if chosen.is_empty() && layout.names_rows_like_columns() {
        return Guess::Matrix;
    }
    // An index that pandas or R put in front says nothing about the rest.
    let columns = &columns[usize::from(chosen.is_empty() && layout.has_index())..];
    let (&[first, second] | &[first, second, _]) = columns else {
        let timed = columns.len() == 4 && layout.holds_times(columns[3]);
        let ids = timed && columns[..2].iter().all(|&column| !layout.has_fractions(column));
        return if ids { Guess::Pairs } else { Guess::Points };
    };
    let measured =
        |column| layout.has_fractions(column) || names::is_measurement(&layout.name(column));
    let described = names::is_id(&layout.name(first)) && names::is_class(&layout.name(second));
    let named_points =
        !layout.is_numeric(first) && layout.is_numeric(second) && layout.is_distinct(first);
    let square = whole && layout.sample.len() == columns.len() && layout.has_zero_diagonal();
    if measured(first)
        || measured(second)
        || described
        || (named_points && columns.len() == 3)
        || square
    {
        Guess::Points
    } else {
        Guess::Pairs
    }
}

/// The columns that `--columns` lists by name, by number from 1 or by range.
pub fn select_columns(list: &[String], header: &[String], width: usize) -> Result<Vec<usize>> {
    let mut columns = Vec::new();
    for item in list.iter().map(|item| item.trim()) {
        let exact = header.iter().position(|name| name == item);
        let named = exact
            .or_else(|| header.iter().position(|name| name.to_lowercase() == item.to_lowercase()));
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let last = if last.is_empty() { Ok(width) } else { last.parse() };
        match (named, first.parse::<usize>(), last) {
            (Some(column), ..) => columns.push(column),
            (_, Ok(first), Ok(last)) if 1 <= first && first <= last && last <= width => {
                columns.extend(first - 1..last);
            }
            _ => {
                let names: Vec<_> =
                    header.iter().take(12).map(|name| shown(name.as_bytes())).collect();
                let or_names = if names.is_empty() {
                    String::new()
                } else {
                    format!(" or a name: {}", names.join(", "))
                };
                return Err(Error::usage(format!(
                    "there is no column {}; give --columns a number from 1 to {width}{or_names}",
                    shown(item.as_bytes())
                )));
            }
        }
    }
    Ok(columns)
}
