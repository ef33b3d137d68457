//! Step 4 for a table with one point a row, or with a matrix, and the input that its cells make.

use cheeger::Points;

use super::cells::{Cells, Wanted};
use super::layout::Layout;
use super::names;
use crate::error::{refuse, shown};
use crate::ids::{Interner, unguarded};
use crate::read::{coding, dense, lossless_text};
use crate::{Ids, Input, ReadOptions, Result, Texts};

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

/// Whether whole numbers in a column could be classes or ids, by its name or else by its place.
fn is_doubtful(layout: &Layout, numbers: &[usize], column: usize) -> bool {
    let whole = |&column: &usize| !layout.has_fractions(column);
    let unnamed = || {
        let (distinct, rows) = (layout.distinct_count(column), layout.sample.len());
        let few = distinct * 3 <= rows && distinct <= 100;
        let &[first, _, .., last] = numbers else { return false };
        ((column == first && (few || distinct == rows)) || (column == last && few))
            && numbers.iter().copied().filter(whole).count() <= 2.min(numbers.len() / 2)
    };
    (if layout.header.is_empty() { unnamed() } else { is_class(layout, column) }) && whole(&column)
}

/// Columns as `--columns` takes them, such as `1-3,5`.
fn ranges(columns: &[usize]) -> String {
    let range = |run: &[usize]| match run {
        [first, .., last] => format!("{}-{}", first + 1, last + 1),
        _ => (run[0] + 1).to_string(),
    };
    columns.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(",")
}

/// Every column of numbers but the ids.
fn coordinates(layout: &Layout) -> Result<Vec<usize>> {
    let measured = |&column: &usize| {
        (layout.has_numbers(column) || names::is_measurement(&layout.name(column)))
            && !is_id(layout, column)
    };
    let numbers: Vec<_> = layout.columns.iter().copied().filter(measured).collect();
    let (doubtful, sure): (Vec<_>, Vec<_>) =
        numbers.iter().partition(|&&column| is_doubtful(layout, &numbers, column));
    if sure.is_empty() {
        refuse!(
            "no column holds coordinates; choose them with `columns`, or pass `as=edges` for an edge list"
        );
    }
    if !doubtful.is_empty() {
        refuse!(
            "the integers in {} could be classes, ids or coordinates; pass `columns={}` to leave \
             them out, or `columns={}` to use them",
            layout.titles(&doubtful),
            ranges(&sure),
            ranges(&numbers)
        );
    }
    Ok(numbers)
}

/// The texts at one place of each row of `width`.
fn column_of(texts: &[Texts], place: usize, width: usize) -> impl Iterator<Item = &[u8]> {
    texts
        .iter()
        .flat_map(move |block| (place..block.count()).step_by(width).map(|at| block.get(at)))
}

/// The names, unless some are missing or repeated.
fn distinct<'a>(names: impl Iterator<Item = &'a [u8]>) -> Option<Interner> {
    let mut known = Interner::default();
    let new = |(name, row): (&[u8], u32)| !name.is_empty() && known.intern(unguarded(name)) == row;
    names.zip(0..).all(new).then_some(known)
}

/// Reads the rows as points, through `read`.
pub fn read(
    read: impl FnOnce(&Wanted) -> Result<Cells>,
    layout: &Layout,
    chosen: &[usize],
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let used = if chosen.is_empty() { coordinates(layout)? } else { chosen.to_vec() };
    let is_text = |&c: &usize| {
        !chosen.is_empty() && !layout.has_numbers(c) && layout.values(c).next().is_some()
    };
    let (categories, numbers): (Vec<_>, Vec<_>) = used.iter().copied().partition(is_text);
    let mut is_used = vec![false; layout.width];
    used.iter().for_each(|&column| is_used[column] = true);
    let mut others: Vec<_> = layout.columns.iter().copied().filter(|&c| !is_used[c]).collect();
    let find = |test: &dyn Fn(usize) -> bool| others.iter().copied().find(|&column| test(column));
    let id = find(&|c| is_id(layout, c) && !layout.name(c).is_empty())
        .or_else(|| {
            find(&|c| !layout.is_numeric(c) && !is_class(layout, c) && layout.is_distinct(c))
        })
        .or_else(|| find(&|c| is_id(layout, c)));
    // Without ids, the first column left out is where a row of totals says so.
    let tag = id.or(others.first().copied());
    let texts = categories.iter().copied().chain(tag).collect();
    let wanted = Wanted {
        layout,
        numbers,
        texts,
        categories: categories.len(),
        blank: options.missing.map(|_| f64::NAN),
    };
    let ((values, texts), width) = (read(&wanted)?, wanted.texts.len());

    let mut rows = coding::Rows::new(values, wanted.numbers.len());
    let last = texts.iter().rfind(|block| tag.is_some() && block.count() > 0);
    let total = last.map(|block| block.get(block.count() - 1));
    if let Some(name) = total.filter(|name| names::is_total(&names::simplified(name))) {
        rows.leave_out_total(&shown(name));
    }
    let name = |column: usize| {
        let header = layout.header.get(column).filter(|name| !name.is_empty());
        header.map_or_else(|| layout.title(column), |name| name.trim().into())
    };
    let mut columns: Vec<String> = wanted.numbers.iter().copied().map(name).collect();
    for (place, &column) in categories.iter().enumerate() {
        let cells = column_of(&texts, place, width);
        let found = rows.add_one_hot(cells, &layout.title(column), options.missing)?;
        columns
            .extend(found.iter().map(|text| format!("{} = {}", name(column), lossless_text(text))));
    }
    let (mut input, count) = rows.into_input(options.missing)?;
    input.columns = columns;
    if let (None, [], crate::Content::Points(points)) = (options.role, chosen, &input.content) {
        dense::check_not_matrix(points)?;
    }
    input.description += &format!(" from {}", layout.titles(&used));
    match id.map(|column| (column, distinct(column_of(&texts, width - 1, width).take(count)))) {
        Some((column, Some(ids))) => {
            input.ids = Ids::from_texts(ids.texts);
            input.description += &format!(", with ids from {}", layout.title(column));
            others.retain(|&other| other != column);
        }
        Some((column, None)) => input.notes.push(format!(
            "{} has repeated or missing values, so the ids are the row numbers from 0",
            layout.title(column)
        )),
        None => {}
    }
    if options.columns.is_empty() && !others.is_empty() {
        let others = layout.titles(&others);
        input.notes.push(format!("left out {others}; `columns` chooses the coordinates"));
    }
    Ok(input)
}

/// Reads the rows as a square matrix, through `read`.
pub fn read_matrix(
    read: impl FnOnce(&Wanted) -> Result<Cells>,
    layout: &Layout,
    chosen: &[usize],
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let id = layout.columns.first().copied().filter(|&column| {
        !layout.is_numeric(column) || layout.has_index() || layout.names_rows_like_columns()
    });
    let all = layout.columns.iter().copied().filter(|&column| Some(column) != id);
    let numbers = if chosen.is_empty() { all.collect() } else { chosen.to_vec() };
    // An empty cell is no edge, but it is not a distance of 0.
    let blank = id.filter(|_| options.role != Some(crate::Role::Distances)).map(|_| 0.0);
    let wanted = Wanted { layout, numbers, texts: id.into_iter().collect(), categories: 0, blank };
    let ((values, texts), n) = (read(&wanted)?, wanted.numbers.len());
    let mut rows = Points::new(values, n)?;
    let columns = distinct(
        wanted
            .numbers
            .iter()
            .map(|&c| layout.header.get(c).map_or(&[][..], |name| name.as_bytes())),
    );
    if options.two_mode {
        let names = [id.and_then(|_| distinct(column_of(&texts, 0, 1))), columns];
        let id = |side: usize, at: usize| {
            names[side].as_ref().map_or(at.to_string(), |names| lossless_text(names.texts.get(at)))
        };
        let (runs, size) = (dense::all_nonzeros(&rows), [rows.count(), n]);
        return crate::read::two_mode::input(
            runs,
            (["row", "column"], size),
            id,
            ("a dense matrix from a table", true),
            options,
        );
    }
    if rows.count() != n {
        return Err(dense::not_square(rows.count(), n));
    }
    let names = match (id.map(|_| distinct(column_of(&texts, 0, 1))), columns) {
        (Some(None), _) => {
            refuse!("the names of the rows repeat or are missing; give each row its own")
        }
        (Some(Some(names)), Some(columns)) => {
            // The columns may list the same vertices in another order.
            let place = |name| columns.find(lossless_text(name).as_bytes());
            let order: Option<Vec<_>> = names.texts.iter().map(place).collect();
            if let Some(order) = order.filter(|order| !order.is_sorted()) {
                let reordered =
                    |row: Vec<f64>| order.iter().map(move |&column| row[column as usize]);
                let values: Vec<_> =
                    (0..n).map(|row| rows.point(row)).flat_map(reordered).collect();
                rows = Points::new(values, n)?;
            }
            Some(names)
        }
        (names, columns) => names.flatten().or(columns),
    };
    let ids = names.map_or(Ids::from_zero(n), |names| Ids::from_texts(names.texts));
    dense::matrix_input(&rows, ids, "a table", options)
}
