//! Tables of numbers: points, or a dense matrix.

use cheeger::Points;
use rayon::prelude::*;

use super::dialect::Decimal;
use super::records::whole_records;
use super::{Dialect, Layout, Records, names};
use crate::error::{refuse, shown};
use crate::ids::Interner;
use crate::read::scan::Cursor;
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
        let dialect = self.layout.dialect;
        // A header of numbers could come again, and must not pass for a row.
        let is_plain = self.id.is_none()
            && self
                .layout
                .header
                .first()
                .is_none_or(|name| dialect.number(name.as_bytes()).is_none())
            && dialect.decimal != Decimal::Comma
            && self.numbers.iter().copied().eq(0..self.layout.width);
        loop {
            while is_plain
                && plain_row(&mut records.cursor, dialect, self.numbers.len(), &mut values)
            {
            }
            if !records.advance() {
                break;
            }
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
        let (blocks, names): (Vec<Vec<f64>>, Vec<Texts>) = blocks.into_iter().unzip();
        let number = || {
            let (mut ids, names) = (Interner::default(), names.iter().flat_map(Texts::iter));
            names.filter(|name| !name.is_empty()).for_each(|name| _ = ids.intern(name));
            ids
        };
        let (values, ids) = rayon::join(|| joined(blocks), number);
        let rows = Points::new(values, self.numbers.len())?;
        let complete = ids.texts.count() == rows.count();
        Ok((rows, complete.then_some(ids)))
    }
}

/// Takes a row of `width` bare, finite numbers, which is nearly every row of a large file.
/// Leaves the cursor where it is for any other.
#[inline]
fn plain_row(cursor: &mut Cursor, dialect: Dialect, width: usize, values: &mut Vec<f64>) -> bool {
    let (mut rest, before) = (cursor.rest, values.len());
    let [one, other] = dialect.delimiter.map_or(*b" \t", |delimiter| [delimiter; 2]);
    while let Ok((value, length)) = fast_float2::parse_partial::<f64, _>(rest)
        && value.is_finite()
    {
        values.push(value);
        match &rest[length..] {
            [byte, next @ ..] if *byte == one || *byte == other => rest = next,
            [b'\n', next @ ..] | [b'\r', b'\n', next @ ..] if values.len() == before + width => {
                (cursor.rest, cursor.line) = (next, cursor.line + 1);
                return true;
            }
            _ => break,
        }
    }
    values.truncate(before);
    false
}

/// The blocks in one vector. Each is freed as it is copied.
fn joined(blocks: Vec<Vec<f64>>) -> Vec<f64> {
    let mut values = vec![0.0; blocks.iter().map(Vec::len).sum()];
    let mut rest = &mut values[..];
    let places: Vec<_> =
        blocks.iter().filter_map(|block| rest.split_off_mut(..block.len())).collect();
    places.into_par_iter().zip(blocks).for_each(|(place, block)| place.copy_from_slice(&block));
    values
}

/// Whether a column says which point a row is.
fn is_id(layout: &Layout, column: usize) -> bool {
    let (name, first) = (layout.name(column), layout.columns.first() == Some(&column));
    let counter =
        first && layout.columns.len() > 2 && layout.sample.len() > 3 && layout.counts_rows(column);
    let named = names::is_id(&name)
        || (names::is_subject(&name) && layout.is_distinct(column))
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
