//! Tables of numbers: points, or a dense matrix.

use cheeger::Points;

use super::records::whole_records;
use super::{Layout, Records, names};
use crate::error::{refuse, shown};
use crate::ids::Interner;
use crate::read::text::{Block, Text};
use crate::read::{ReadOptions, dense, lossless_text};
use crate::{Ids, Input, Result, Texts};

/// The columns to read.
struct Columns<'a> {
    layout: &'a Layout,
    numbers: Vec<usize>,
    id: Option<usize>,
    /// Whether an empty field is 0, as it is in a matrix.
    blank_is_zero: bool,
}

impl Columns<'_> {
    fn parse(&self, block: Block) -> Result<(Vec<f64>, Texts)> {
        let lines = memchr::memchr_iter(b'\n', block.bytes).count();
        let mut values = Vec::with_capacity(block.bytes.len().min(lines * self.numbers.len()));
        let (mut records, mut ids) = (Records::new(block, self.layout.dialect), Texts::default());
        while records.advance() {
            if !self.layout.repeats_header(&records) {
                self.push_row(&records, &mut values)
                    .map_err(|error| error.at_line(records.line))?;
                self.id.inspect(|&column| ids.push(records.field(column)));
            }
        }
        Ok((values, ids))
    }

    fn push_row(&self, row: &Records, values: &mut Vec<f64>) -> Result<()> {
        let layout = self.layout;
        row.check(layout.width)?;
        for &column in &self.numbers {
            let field = row.field(column);
            let value = if self.blank_is_zero && field.is_empty() {
                0.0
            } else {
                layout.number(field, column, "")?
            };
            if !value.is_finite() {
                refuse!(
                    "{} is {}, not a finite number; fill in a number or remove the row",
                    layout.title(column),
                    shown(field)
                );
            }
            values.push(value);
        }
        Ok(())
    }

    /// The rows, and their ids unless some are missing or repeated.
    fn read(&self, text: Text) -> Result<(Points<'static>, Option<Interner>)> {
        let blocks = text.parse_cut(
            |bytes| whole_records(bytes, self.layout.dialect),
            |block| self.parse(block),
        )?;
        let mut values = Vec::with_capacity(blocks.iter().map(|block| block.0.len()).sum());
        let mut ids = Interner::default();
        for (numbers, names) in blocks {
            values.extend(numbers);
            names.iter().filter(|name| !name.is_empty()).for_each(|name| _ = ids.intern(name));
        }
        let rows = Points::new(values, self.numbers.len())?;
        let complete = ids.texts.count() == rows.count();
        Ok((rows, complete.then_some(ids)))
    }
}

/// Whether a column says which point a row is.
fn is_id(layout: &Layout, column: usize) -> bool {
    let (name, first) = (layout.name(column), layout.columns.first() == Some(&column));
    let counter =
        first && layout.columns.len() > 2 && layout.sample.len() > 3 && layout.counts_rows(column);
    let named = names::is_id(&name)
        || layout.header.get(column).is_some_and(|name| names::ends_in_id(name));
    (named && !names::is_class(&name) && !layout.has_fractions(column))
        || (first && layout.has_index())
        || (counter && !names::is_measurement(&name))
}

fn is_class(layout: &Layout, column: usize) -> bool {
    let name = layout.name(column);
    // "y" is a coordinate beside "x", and the class beside "x1" and "x2".
    let response = name == "y"
        && layout.columns.len() > 2
        && layout.find(|name| name == "x").is_none()
        && !layout.has_fractions(column);
    names::is_class(&name) || response
}

/// Refuses an unnamed first or last column of integers among columns of fractions.
fn check_unnamed(layout: &Layout, numbers: &[usize]) -> Result<()> {
    let &[first, _, .., last] = numbers else { return Ok(()) };
    let whole: Vec<_> =
        numbers.iter().copied().filter(|&column| !layout.has_fractions(column)).collect();
    let suspect = |&column: &usize| {
        let (distinct, rows) = (layout.distinct_count(column), layout.sample.len());
        (column == first && distinct == rows)
            || ([first, last].contains(&column) && distinct * 3 <= rows && distinct <= 100)
    };
    if layout.header.is_empty()
        && whole.len() * 2 <= numbers.len()
        && whole.len() <= 2
        && whole.iter().all(suspect)
        && let Some(&column) = whole.first()
    {
        let range = if column == first { [first + 2, last + 1] } else { [first + 1, last] };
        refuse!(
            "{} holds integers that could be ids, classes or a coordinate; pass --columns {}-{} \
             to leave it out, or --columns {}-{} to use it",
            layout.title(column),
            range[0],
            range[1],
            first + 1,
            last + 1
        );
    }
    Ok(())
}

pub fn read(
    text: Text,
    layout: &Layout,
    chosen: &[usize],
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let mut numbers = chosen.to_vec();
    if chosen.is_empty() {
        // A column with some numbers is a coordinate with faults, which must not be dropped.
        let has_numbers = |column| {
            let count = layout
                .values(column)
                .filter(|field| layout.dialect.number(field).is_some())
                .count();
            layout.is_numeric(column)
                || count * 4 > layout.sample.len()
                || layout.has_unreadable_numbers(column)
        };
        let measured = |&column: &usize| {
            (has_numbers(column) || names::is_measurement(&layout.name(column)))
                && !is_id(layout, column)
                && !is_class(layout, column)
        };
        numbers = layout.columns.iter().copied().filter(measured).collect();
        if numbers.is_empty() {
            refuse!(
                "no column holds coordinates; choose them with --columns, or pass --as edges for an edge list"
            );
        }
        check_unnamed(layout, &numbers)?;
    }
    let mut used = vec![false; layout.width];
    numbers.iter().for_each(|&column| used[column] = true);
    let mut others: Vec<_> =
        layout.columns.iter().copied().filter(|&column| !used[column]).collect();
    let named = |column: usize| {
        !layout.is_numeric(column) && !is_class(layout, column) && layout.is_distinct(column)
    };
    let id = others
        .iter()
        .copied()
        .find(|&column| is_id(layout, column) && !layout.name(column).is_empty());
    let id = id.or_else(|| others.iter().copied().find(|&column| named(column)));
    let id = id.or_else(|| others.iter().copied().find(|&column| is_id(layout, column)));
    let columns = Columns { layout, numbers, id, blank_is_zero: false };
    let (points, ids) = columns.read(text)?;
    if options.role.is_none() && chosen.is_empty() {
        dense::check_not_matrix(&points)?;
    }
    let mut input = Input::from_points(points);
    input.description += &format!(" from {}", layout.titles_of(&columns.numbers));
    match (id, ids) {
        (Some(column), Some(ids)) => {
            input.ids = Ids::from_texts(ids.texts);
            input.description += &format!(", with ids from {}", layout.title(column));
            others.retain(|&other| other != column);
        }
        (Some(column), None) => input.notes.push(format!(
            "{} has repeated or missing values, so the ids are the row numbers from 0",
            layout.title(column)
        )),
        _ => {}
    }
    if chosen.is_empty() && !others.is_empty() {
        input.notes.push(format!(
            "left out {}; --columns chooses the coordinates",
            layout.titles_of(&others)
        ));
    }
    Ok(input)
}

pub fn read_matrix(
    text: Text,
    layout: &Layout,
    chosen: &[usize],
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let first = layout.columns.first().copied();
    let id = first.filter(|&column| {
        !layout.is_numeric(column) || layout.has_index() || layout.names_rows_like_columns()
    });
    let all = layout.columns.iter().copied().filter(|&column| Some(column) != id);
    let numbers = if chosen.is_empty() { all.collect() } else { chosen.to_vec() };
    let columns = Columns { layout, numbers, id, blank_is_zero: id.is_some() };
    let (mut rows, row_names) = columns.read(text)?;
    let n = rows.count();
    if n != rows.dimension() {
        return Err(dense::not_square(n, rows.dimension()));
    }
    let column_names: Vec<_> =
        columns.numbers.iter().filter_map(|&column| layout.header.get(column)).collect();
    let mut known = Interner::default();
    column_names.iter().for_each(|name| _ = known.intern(name.as_bytes()));
    let ids = match row_names {
        None if id.is_some() => {
            refuse!("the names of the rows repeat or are missing; give each row its own")
        }
        None if known.texts.count() == n => Ids::from_texts(known.texts),
        None => Ids::from_zero(n),
        Some(names) => {
            // The columns may list the same vertices in another order.
            let order: Option<Vec<_>> =
                names.texts.iter().map(|name| known.find(lossless_text(name).as_bytes())).collect();
            if let Some(order) = order.filter(|order| !order.is_sorted()) {
                let reordered = |row| {
                    order
                        .iter()
                        .map(|&column| column as usize)
                        .scan(rows.point(row), |row, column| Some(row[column]))
                };
                rows = Points::new((0..n).flat_map(reordered).collect::<Vec<f64>>(), n)?;
            }
            Ids::from_texts(names.texts)
        }
    };
    dense::matrix_input(&rows, ids, "a table", options)
}
