//! Where a table's data starts, and what its first rows say about its columns.

use std::collections::HashSet;

use super::dialect::commonest;
use super::records::whole_records;
use super::{Dialect, Records, names};
use crate::error::shown;
use crate::ids::{Texts, plain_integer};
use crate::read::scan::lossless_text;
use crate::read::text::{Block, Text};
use crate::{Error, Result};

/// The most rows that are looked at, and the most lines of text above a table.
const SAMPLE: usize = 1000;
const MAX_TITLES: usize = 20;

/// One of the first rows.
pub struct Row {
    fields: Texts,
    /// Where it starts in the head, counting any comments before it, and the line there.
    start: (usize, u64),
}

impl Row {
    pub fn field(&self, column: usize) -> &[u8] {
        if column < self.fields.count() { self.fields.get(column) } else { &[] }
    }

    pub fn width(&self) -> usize {
        self.fields.count()
    }

    fn filled(&self) -> impl Iterator<Item = &[u8]> {
        self.fields.iter().filter(|field| !field.is_empty())
    }

    fn names(&self) -> Vec<String> {
        self.fields.iter().map(lossless_text).collect()
    }
}

/// The shape of a table.
pub struct Layout {
    pub dialect: Dialect,
    /// The names of the columns; empty without a header.
    pub header: Vec<String>,
    pub width: usize,
    /// The columns that are not wholly empty.
    pub columns: Vec<usize>,
    /// The first rows of data.
    pub sample: Vec<Row>,
    /// The byte and the line at which the data starts.
    pub start: usize,
    pub first_line: u64,
    /// The lines of text that were passed over.
    pub titles: usize,
}

impl Layout {
    /// Looks at the head of the text. `has_header` overrules what the rows suggest.
    pub fn detect(text: &Text, has_header: Option<bool>) -> Result<Self> {
        let mut head = Block { bytes: text.head(), first_line: text.line };
        let dialect = Dialect::detect(head);
        if !text.is_whole() {
            head.bytes = &head.bytes[..whole_records(head.bytes, dialect)];
        }
        let (mut records, mut sample) = (Records::new(head, dialect), Vec::new());
        let mut start = (0, head.first_line);
        while sample.len() < SAMPLE && records.advance() {
            sample.push(Row { fields: records.fields.iter().collect(), start });
            start = (head.bytes.len() - records.cursor.rest.len(), records.cursor.line);
        }
        let widths: Vec<_> = sample[sample.len() / 3..].iter().map(Row::width).collect();
        let mut layout = Self {
            dialect,
            header: Vec::new(),
            width: commonest(&widths),
            columns: Vec::new(),
            sample,
            start: 0,
            first_line: 0,
            titles: 0,
        };
        let (titles, found) = layout.find_header();
        let named = has_header.unwrap_or(found) && titles < layout.sample.len();
        if named {
            layout.header = layout.sample[titles].names();
        }
        layout.sample.drain(..titles + usize::from(named));
        (layout.start, layout.first_line) = layout.sample.first().map_or(start, |row| row.start);
        layout.titles = titles;
        if has_header.is_none() && !named {
            layout.header =
                layout.commented_header(&head.bytes[layout.start..]).unwrap_or_default();
        }
        // R leaves out the name of the column of row names.
        if named
            && layout.header.len() + 1 == layout.width
            && !layout.header[0].is_empty()
            && layout.is_distinct(0)
            && (layout.counts_rows(0) || !layout.is_numeric(0))
        {
            layout.header.insert(0, String::new());
        }
        layout.width = layout.width.max(layout.header.len());
        if named && !layout.is_numeric(0) {
            layout.dialect.named_width = layout.width;
        }
        let in_use = |&column: &usize| {
            !layout.name(column).is_empty() || layout.values(column).next().is_some()
        };
        layout.columns = (0..layout.width).filter(in_use).collect();
        Ok(layout)
    }

    /// The number of title rows, and whether the row after them is a header.
    fn find_header(&self) -> (usize, bool) {
        let rows = &self.sample;
        let is_number = |field: &[u8]| self.dialect.number(field).is_some();
        let body = &rows[(rows.len() / 2).min(MAX_TITLES + 1)..];
        let numeric: Vec<_> = (0..self.width).filter(|&c| self.mostly_numbers(body, c)).collect();
        let fits = |row: &Row| {
            row.width() == self.width
                && !numeric.is_empty()
                && numeric.iter().all(|&c| is_number(row.field(c)))
        };
        let recurs = |at: usize, name: &[u8]| {
            // Files that were joined repeat their header, which says nothing against it.
            let mut others = rows[at + 1..].iter().filter(|row| row.fields != rows[at].fields);
            others.any(|row| row.fields.iter().take(3).any(|f| f == name))
        };
        let leading = rows.iter().take(MAX_TITLES + 1).take_while(|row| !fits(row)).count();
        let names_ends = |at: usize| {
            endpoints(&rows[at].names()).is_some_and(|ends| {
                let full = rows[at].width() + 1 >= self.width
                    && (self.dialect.delimiter.is_some() || rows[at].width() <= self.width);
                full && !ends.iter().all(|&end| recurs(at, rows[at].field(end)))
                    && (at == 0 || !numeric.is_empty() || rows[at - 1].width() != rows[at].width())
            })
        };
        if let Some(at) = (0..leading).find(|&at| names_ends(at)) {
            return (at, true);
        }
        // A header has words wherever the rows below have numbers.
        let worded = |at: usize| {
            let row = &rows[at];
            let wide = if self.dialect.delimiter.is_some() {
                row.filled().count() > 1 || self.width == 1
            } else {
                row.width() <= self.width
            };
            let is_word = |field: &[u8]| is_name(field) && !is_number(field) && !is_missing(field);
            let words = numeric.iter().filter(|&&c| is_word(row.field(c))).count();
            let ids = self.width <= 3
                && numeric.iter().any(|&c| recurs(at, row.field(c)) && !row.field(c).is_empty());
            wide && row.width() + 1 >= self.width
                && words > 0
                && !ids
                && !numeric.iter().any(|&c| is_number(row.field(c)))
        };
        if let Some(at) = (0..leading).rev().find(|&at| worded(at)) {
            return (at, true);
        }
        let is_title = |row: &Row| {
            let alone = row.filled().count() == 1 && self.width > 1;
            let sentence = self.dialect.delimiter.is_none()
                && row.width() != self.width
                && !numeric.is_empty();
            (alone || sentence)
                && row.filled().next().is_some_and(|first| !is_number(first))
                && (alone || !recurs(0, row.field(0)) && !recurs(0, row.field(1)))
        };
        let titles = rows[..leading.min(rows.len().saturating_sub(1))]
            .iter()
            .take_while(|row| is_title(row))
            .count();
        (
            titles,
            rows.len() > titles + 1 && self.is_plain_header(&rows[titles], &rows[titles + 1..]),
        )
    }

    /// Whether a row names columns although it has numbers, or the rows below have none.
    fn is_plain_header(&self, row: &Row, below: &[Row]) -> bool {
        let first = row.field(0);
        let new =
            |name: &[u8]| !below.iter().any(|row| row.field(0) == name || row.field(1) == name);
        let whole_numbers =
            row.fields.iter().skip(1).all(|field| {
                plain_integer(field).is_some() || self.dialect.number(field).is_none()
            });
        let corner = new(first)
            && self.width > 2
            && whole_numbers
            && (first.is_empty() || names::is_id(&names::simplified(first)));
        let known = |name: &[u8]| {
            let simple = names::simplified(name);
            (names::is_id(&simple) || names::is_class(&simple)) && new(name)
        };
        // pandas numbers the columns that have no names.
        let numbered = row.fields.iter().zip(0..).all(|(field, n)| plain_integer(field) == Some(n))
            && (0..row.width()).all(|c| below.iter().any(|row| row.field(c).contains(&b'.')));
        corner || numbered || (self.width > 1 && row.fields.iter().take(2).all(known))
    }

    /// The names in the last comment above the data, if they are names that mean something.
    fn commented_header(&self, head: &[u8]) -> Option<Vec<String>> {
        let lines = head
            .split(|&byte| byte == b'\n')
            .map(<[u8]>::trim_ascii)
            .filter(|line| !line.is_empty());
        let comment = lines.take_while(|line| self.dialect.starts_comment(line)).last()?;
        let mut records = Records::new(Block { bytes: &comment[1..], first_line: 1 }, self.dialect);
        records.advance();
        let header: Vec<_> = records.fields.iter().map(|name| lossless_text(name)).collect();
        let measured = header
            .iter()
            .filter(|name| names::is_measurement(&names::simplified(name.as_bytes())))
            .count();
        (header.len() == self.width && (endpoints(&header).is_some() || measured > 1))
            .then_some(header)
    }

    fn mostly_numbers(&self, rows: &[Row], column: usize) -> bool {
        let fields =
            rows.iter().take(50).map(|row| row.field(column)).filter(|field| !is_missing(field));
        fields.map(|field| if self.dialect.number(field).is_some() { 1 } else { -1 }).sum::<i32>()
            > 0
    }

    /// The fields of a column that are not empty.
    pub fn values(&self, column: usize) -> impl Iterator<Item = &[u8]> {
        self.sample.iter().map(move |row| row.field(column)).filter(|field| !field.is_empty())
    }

    /// The simplified name of a column; empty without one.
    pub fn name(&self, column: usize) -> String {
        self.header.get(column).map_or_else(String::new, |name| names::simplified(name.as_bytes()))
    }

    /// A column as messages name it.
    pub fn title(&self, column: usize) -> String {
        match self.header.get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column {} ({})", column + 1, shown(name.as_bytes())),
            None => format!("column {}", column + 1),
        }
    }

    /// Some columns as messages name them.
    pub fn titles_of(&self, columns: &[usize]) -> String {
        const MOST: usize = 6;
        let name = |&column: &usize| match self.header.get(column).filter(|name| !name.is_empty()) {
            Some(name) => shown(name.as_bytes()),
            None => (column + 1).to_string(),
        };
        let names: Vec<_> = columns.iter().take(MOST).map(name).collect();
        match columns.len() {
            1 => format!("column {}", names[0]),
            ..=MOST => format!("columns {}", names.join(", ")),
            count => format!("columns {} and {} more", names.join(", "), count - MOST),
        }
    }

    /// The number in a field of a column. `other_remedy` continues the error's sentence.
    #[inline]
    pub fn number(&self, field: &[u8], column: usize, other_remedy: &str) -> Result<f64> {
        self.dialect.number(field).ok_or_else(|| {
            let found = if field.is_empty() { "empty".into() } else { shown(field) };
            let (title, remedy) = (self.title(column), Dialect::remedy(field));
            Error::refused(format!("{title} is {found}, not a number; {remedy}{other_remedy}"))
        })
    }

    /// Whether a row is the header again, as in files that were joined.
    #[inline]
    pub fn repeats_header(&self, row: &Records) -> bool {
        row.fields.len() == self.header.len()
            && row.fields.iter().zip(&self.header).all(|(field, name)| **field == *name.as_bytes())
    }

    /// Whether a column is mostly numbers with units, currency signs or thousands separators.
    pub fn has_unreadable_numbers(&self, column: usize) -> bool {
        let dressed = |field: &&[u8]| {
            let text = String::from_utf8_lossy(field);
            let bare = text.trim_matches(|c| "$€£%()+-− ".contains(c));
            let dated = bare.matches('.').count() == 2 && !bare.contains(',') && bare.len() == 10;
            bare.starts_with(|c: char| c.is_ascii_digit())
                && !dated
                && bare.chars().all(|c| c.is_ascii_digit() || ".,' \u{a0}\u{202f}".contains(c))
        };
        self.values(column).filter(dressed).count() * 2 > self.sample.len()
    }

    /// The first column whose simplified name passes a test.
    pub fn find(&self, test: impl Fn(&str) -> bool) -> Option<usize> {
        (0..self.header.len()).find(|&column| test(&self.name(column)))
    }

    /// The columns that the header names as the ends of edges.
    pub fn endpoints(&self) -> Option<[usize; 2]> {
        endpoints(&self.header)
    }

    pub fn is_numeric(&self, column: usize) -> bool {
        self.mostly_numbers(&self.sample, column)
    }

    /// Whether a column holds numbers that are not all whole.
    pub fn has_fractions(&self, column: usize) -> bool {
        let fraction =
            |field| self.dialect.number(field).is_some_and(|v| v.is_finite() && v.fract() != 0.0);
        self.is_numeric(column) && self.values(column).any(fraction)
    }

    pub fn distinct_count(&self, column: usize) -> usize {
        self.values(column).collect::<HashSet<_>>().len()
    }

    pub fn is_distinct(&self, column: usize) -> bool {
        self.distinct_count(column) == self.sample.len()
    }

    /// Whether a column counts the rows from 0 or from 1.
    pub fn counts_rows(&self, column: usize) -> bool {
        let from = |first: i128| {
            self.sample
                .iter()
                .zip(first..)
                .all(|(row, n)| plain_integer(row.field(column)) == Some(n))
        };
        from(0) || from(1)
    }

    /// Whether the first column has no name under a header, as the index of pandas and R has not.
    pub fn has_index(&self) -> bool {
        self.columns.first().is_some_and(|&first| {
            !self.header.is_empty() && matches!(&*self.name(first), "" | "unnamed0")
        })
    }

    /// Whether a column holds times, by its name or as Unix times from 1990 to 2040.
    pub fn holds_times(&self, column: usize) -> bool {
        let unix = |value: f64| {
            [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (6.3e8..2.2e9).contains(&(value / unit)))
        };
        names::is_time(&self.name(column))
            || (self.values(column).next().is_some()
                && self.values(column).all(|field| self.dialect.number(field).is_some_and(unix)))
    }

    /// Whether the first column repeats the header, as in a matrix with names.
    pub fn names_rows_like_columns(&self) -> bool {
        let Some((&first, rest)) = self.columns.split_first() else { return false };
        let names: HashSet<_> = rest.iter().filter_map(|&column| self.header.get(column)).collect();
        names.len() > 1
            && self.sample.len() <= names.len()
            && self.sample.iter().all(|row| names.contains(&lossless_text(row.field(first))))
    }

    pub fn has_zero_diagonal(&self) -> bool {
        self.sample
            .iter()
            .zip(&self.columns)
            .all(|(row, &column)| self.dialect.number(row.field(column)) == Some(0.0))
    }

    /// Whether the rows are integers in lines of many lengths, after a line of two to four.
    pub fn looks_like_metis(&self) -> bool {
        let integers = self
            .sample
            .iter()
            .all(|row| row.fields.iter().all(|f| f.iter().all(u8::is_ascii_digit)));
        let uneven = self.sample.iter().filter(|row| row.width() != self.width).count();
        let counts = |row: &Row| {
            let n = plain_integer(row.field(0));
            (2..=4).contains(&row.width()) && n.is_some_and(|n| n + 1 >= self.sample.len() as i128)
        };
        self.dialect.delimiter.is_none()
            && self.header.is_empty()
            && integers
            && uneven > 0
            && self.sample.first().is_some_and(counts)
    }
}

/// Whether a field could name a column, which a number in disguise such as `<0.1` or `2.5kg` cannot.
fn is_name(field: &[u8]) -> bool {
    let is_letter = |byte: &u8| byte.is_ascii_alphabetic() || !byte.is_ascii();
    let before = field.iter().position(is_letter).map(|letter| &field[..letter]);
    before.is_some_and(|before| {
        !before.iter().any(|byte| b".,<>".contains(byte)) || !before.iter().any(u8::is_ascii_digit)
    })
}

/// Whether a field is one of the usual marks for a missing value.
fn is_missing(field: &[u8]) -> bool {
    let marks = ["", "?", "-", "na", "n/a", "#n/a", "null", "none"];
    marks.iter().any(|mark| mark.as_bytes().eq_ignore_ascii_case(field))
}

fn endpoints(header: &[String]) -> Option<[usize; 2]> {
    let simple: Vec<_> =
        header.iter().take(64).map(|name| names::simplified(name.as_bytes())).collect();
    let pairs = (0..simple.len()).flat_map(|a| (0..simple.len()).map(move |b| [a, b]));
    let short = simple.len() <= 3
        && simple.get(..2).is_some_and(|two| two == ["u", "v"] || two == ["i", "j"]);
    pairs
        .into_iter()
        .find(|&[a, b]| names::are_endpoints(&simple[a], &simple[b]))
        .or(short.then_some([0, 1]))
}
