//! Step 2: the titles above a table, and whether its first row names the columns.

use super::dialect::Dialect;
use super::layout::{Layout, SAMPLE, field, is_missing, mostly_numbers};
use super::records::{Records, whole_records};
use super::{names, sniff};
use crate::error::counted;
use crate::ids::{Texts, plain_integer};
use crate::read::scan::lossless_text;
use crate::read::text::{Block, Text};
use crate::{Error, Format, ReadOptions, Result, Role};

/// The most lines of text above a table.
const MAX_TITLES: usize = 20;

/// The layout that the head of a text shows, where the options do not declare it.
pub fn layout(text: &Text, format: Format, options: &ReadOptions) -> Result<Layout> {
    let mut head = Block { bytes: text.head(), first_line: text.line };
    let dialect = sniff::dialect(head, options.decimal);
    if !text.is_whole() {
        head.bytes = &head.bytes[..whole_records(head.bytes, dialect)];
    }
    let (mut records, mut rows) = (Records::new(head, dialect), Vec::<Texts>::new());
    let mut starts = vec![(0, head.first_line)];
    while rows.len() < SAMPLE && records.advance() {
        rows.push(records.fields.iter().collect());
        starts.push((head.bytes.len() - records.cursor.rest.len(), records.cursor.line));
    }
    let widths: Vec<_> = rows[rows.len() / 3..].iter().map(Texts::count).collect();
    let (width, mut notes) = (sniff::commonest(&widths), Vec::new());
    let (titles, mut named) = worded_header(&rows, dialect, width);
    notes.extend(
        (titles > 0)
            .then(|| format!("skipped {} of text above the table", counted(titles, "line"))),
    );
    if options.header.is_none() && !named && rows.len() > titles {
        let rows = &rows[titles..];
        // To choose a column by a name in the first row is to say that the row has names.
        let chosen =
            |name: &[u8]| is_name(name) && options.columns.iter().any(|own| own.as_bytes() == name);
        named = rows[0].iter().any(chosen)
            || names_without_words(rows, dialect)
            || !format.is_edge_list()
                && rows.len() > 1
                && numbered_header(rows, dialect, options.role, &mut notes)
                    .map_err(|error| error.at_line(starts[titles].1))?;
    }
    let named = options.header.unwrap_or(named) && titles < rows.len();
    let (start, first_line) = starts[titles + usize::from(named)];
    let header = match options.header {
        _ if named => names_of(&rows[titles]),
        None => commented_header(&head.bytes[start..], dialect, width).unwrap_or_default(),
        _ => Vec::new(),
    };
    let sample = rows.split_off(titles + usize::from(named));
    let mut layout =
        Layout { dialect, header, sample, start, first_line, notes, ..Layout::default() };
    // R leaves out the name of the column of row names.
    let short = named && layout.header.len() + 1 == width && !layout.header[0].is_empty();
    if short && layout.is_distinct(0) && (layout.counts_rows(0) || !layout.is_numeric(0)) {
        layout.header.insert(0, String::new());
    }
    layout.width = width.max(layout.header.len());
    if named && !layout.is_numeric(0) {
        layout.dialect.named_width = layout.width;
    }
    let in_use = |&c: &usize| !layout.name(c).is_empty() || layout.values(c).next().is_some();
    layout.columns = (0..layout.width).filter(in_use).collect();
    Ok(layout)
}

fn names_of(row: &Texts) -> Vec<String> {
    row.iter().map(lossless_text).collect()
}

/// The number of title rows, and whether the row after them has words that data cannot have.
fn worded_header(rows: &[Texts], dialect: Dialect, width: usize) -> (usize, bool) {
    let (is_number, blanks) = (|f: &[u8]| dialect.number(f).is_some(), dialect.delimiter.is_none());
    let body = &rows[(rows.len() / 2).min(MAX_TITLES + 1)..];
    let numeric: Vec<_> = (0..width).filter(|&c| mostly_numbers(dialect, body, c)).collect();
    let numbers = |at: usize| numeric.iter().map(move |&c| field(&rows[at], c));
    let filled = |at: usize| rows[at].iter().filter(|field| !field.is_empty());
    let fits =
        |at: usize| rows[at].count() == width && !numeric.is_empty() && numbers(at).all(is_number);
    let recurs = |at: usize, name: &[u8]| {
        // Files that were joined repeat their header, which says nothing against it.
        let mut others = rows[at + 1..].iter().filter(|row| **row != rows[at]);
        !name.is_empty() && others.any(|row| row.iter().take(3).any(|field| field == name))
    };
    let leading = (0..rows.len().min(MAX_TITLES + 1)).take_while(|&at| !fits(at)).count();
    let full =
        |&at: &usize| rows[at].count() + 1 >= width && (!blanks || rows[at].count() <= width);
    let names_ends = |&at: &usize| {
        let new = |ends: [usize; 2]| !ends.iter().all(|&end| recurs(at, rows[at].get(end)));
        let header = names_of(&rows[at]);
        names::endpoints(&header).or(names::net_and_cell(&header)).is_some_and(new)
            && (at == 0 || !numeric.is_empty() || rows[at - 1].count() != rows[at].count())
    };
    // A header has words wherever the rows below have numbers.
    let worded = |&at: &usize| {
        (blanks || width == 1 || filled(at).count() > 1)
            && numbers(at).any(|field| is_name(field) && !is_missing(field))
            && !numbers(at).any(|field| is_number(field) || width <= 3 && recurs(at, field))
    };
    let candidates = || (0..leading).filter(full);
    if let Some(at) = candidates().find(names_ends).or_else(|| candidates().rfind(worded)) {
        return (at, true);
    }
    let is_title = |&at: &usize| {
        let alone = filled(at).count() == 1 && width > 1;
        let sentence = blanks && rows[at].count() != width && !numeric.is_empty();
        filled(at).next().is_some_and(|first| !is_number(first))
            && (alone || sentence && !rows[at].iter().take(2).any(|word| recurs(0, word)))
    };
    ((0..leading.min(rows.len().saturating_sub(1))).take_while(is_title).count(), false)
}

/// Whether the first row is the corner and the names of a matrix, or is such as `id,class`.
fn names_without_words(rows: &[Texts], dialect: Dialect) -> bool {
    let (row, first) = (&rows[0], rows[0].get(0));
    let new = |name: &[u8]| !rows[1..].iter().any(|row| row.iter().take(2).any(|f| f == name));
    let whole = |field| plain_integer(field).is_some() || dialect.number(field).is_none();
    let known = |name: &[u8]| {
        let simple = names::simplified(name);
        (names::is_id(&simple) || names::is_class(&simple)) && new(name)
    };
    let corner = first.is_empty() && new(first) || names::is_id(&names::simplified(first));
    (row.count() > 2 && corner && new(first) && row.iter().all(whole))
        || (row.count() > 1 && rows.len() > 1 && row.iter().take(2).all(known))
}

/// Whether a first row of evenly rising integers is a header, as the years over a table are, or
/// the 0, 1, 2 … that pandas puts over columns without names.
fn numbered_header(
    rows: &[Texts],
    dialect: Dialect,
    role: Option<Role>,
    notes: &mut Vec<String>,
) -> Result<bool> {
    let rising = |row: &Texts| {
        let named = usize::from(dialect.number(row.get(0)).is_none());
        let values: Vec<_> = row.iter().skip(named).map(plain_integer).collect::<Option<_>>()?;
        let step = values.get(1)?.checked_sub(values[0]).filter(|&step| step > 0)?;
        let even = values.windows(2).all(|pair| pair[1].checked_sub(pair[0]) == Some(step));
        even.then_some((values[0], step, named..row.count()))
    };
    let Some((first, step, mut columns)) = rising(&rows[0]) else { return Ok(false) };
    let (count, below) = (columns.len(), &rows[1..]);
    let pandas = (first, step, columns.start) == (0, 1, 0);
    let years = (1900..2100).contains(&first) && step <= 10 && count + columns.start > 2;
    if !(pandas || years || count > 3)
        || (!pandas && rising(&below[0]).is_some_and(|next| next.1 == step))
    {
        return Ok(false);
    }
    // A matrix is square under one reading only.
    let is_square = |rows: usize| rows == count;
    if matches!(role, Some(Role::Matrix | Role::Distances))
        && (is_square(rows.len()) || is_square(below.len()))
    {
        return Ok(is_square(below.len()));
    }
    let has_mark = |row: &Texts, column| field(row, column).iter().any(|byte| b".,".contains(byte));
    if columns.all(|column| below.iter().any(|row| has_mark(row, column))) {
        return Ok(true);
    }
    // Countless edge lists start with the edge 0,1, and go on from one of its ends.
    let goes_on = below[0].iter().take(2).any(|id| id == b"0" || id == b"1");
    if pandas
        && count <= 3
        && (goes_on && role != Some(Role::Points) || dialect.delimiter.is_none())
    {
        let note = "took the first row as data; `header=yes` takes it as the columns' numbers";
        notes.extend(dialect.delimiter.map(|_| note.into()));
        return Ok(false);
    }
    Err(Error::refused(
        "the first row could number the columns or be data; pass `header=yes` or `header=no`",
    ))
}

/// The names in the last comment above the data, if they are names that mean something.
fn commented_header(head: &[u8], dialect: Dialect, width: usize) -> Option<Vec<String>> {
    let lines = head.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let comments =
        lines.filter(|line| !line.is_empty()).take_while(|line| dialect.starts_comment(line));
    let mut records = Records::new(Block { bytes: &comments.last()?[1..], first_line: 1 }, dialect);
    records.advance();
    let header: Vec<_> = records.fields.iter().map(|name| lossless_text(name)).collect();
    let measured =
        records.fields.iter().filter(|name| names::is_measurement(&names::simplified(name)));
    (header.len() == width && (names::endpoints(&header).is_some() || measured.count() > 1))
        .then_some(header)
}

/// Whether a field could name a column, which a number in disguise such as `<0.1` or `2.5kg` cannot.
fn is_name(field: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let before = field.iter().position(is_letter).map(|letter| &field[..letter]);
    before.is_some_and(|before| {
        !before.iter().any(|byte| b".,<>".contains(byte)) || !before.iter().any(u8::is_ascii_digit)
    })
}
