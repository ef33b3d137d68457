//! A table's header and first rows, and what they show of each column.

use std::collections::HashSet;

use super::dialect::{Dialect, could_be_grouped};
use super::names;
use super::records::Records;
use crate::error::{refuse, shown};
use crate::ids::{Texts, plain_integer};
use crate::{Decimal, Error, Result};

/// The most rows that are looked at before a table is read.
pub const SAMPLE: usize = 1000;

/// The shape of a table, whether it is text or typed columns.
#[derive(Default)]
pub struct Layout {
    pub dialect: Dialect,
    /// The names of the columns; empty without a header.
    pub header: Vec<String>,
    pub width: usize,
    /// The columns that are not wholly empty.
    pub columns: Vec<usize>,
    /// The columns that the file declares to hold no numbers.
    pub declared_text: Vec<usize>,
    /// The first rows of data.
    pub sample: Vec<Texts>,
    /// The byte and the line at which the data starts.
    pub start: usize,
    pub first_line: u64,
    /// What was passed over or assumed.
    pub notes: Vec<String>,
}

impl Layout {
    /// The fields of a column that are not empty.
    pub fn values(&self, column: usize) -> impl Iterator<Item = &[u8]> {
        self.sample.iter().map(move |row| field(row, column)).filter(|field| !field.is_empty())
    }

    /// The simplified name of a column; empty without one.
    pub fn name(&self, column: usize) -> String {
        self.header.get(column).map_or_else(String::new, |name| names::simplified(name.as_bytes()))
    }

    /// The first column whose simplified name passes a test.
    pub fn find(&self, test: impl Fn(&str) -> bool) -> Option<usize> {
        (0..self.header.len()).find(|&column| test(&self.name(column)))
    }

    /// A column as messages name it.
    pub fn title(&self, column: usize) -> String {
        match self.header.get(column).filter(|name| !name.is_empty()) {
            Some(name) => format!("column {} ({})", column + 1, shown(name.as_bytes())),
            None => format!("column {}", column + 1),
        }
    }

    /// Some columns as messages name them.
    pub fn titles(&self, columns: &[usize]) -> String {
        const MOST: usize = 6;
        let name = |&column: &usize| match self.header.get(column).filter(|name| !name.is_empty()) {
            Some(name) => shown(name.as_bytes()),
            None => (column + 1).to_string(),
        };
        let mut names: Vec<_> = columns.iter().map(name).collect();
        names.dedup();
        match names.len() {
            1 => format!("column {}", names[0]),
            ..=MOST => format!("columns {}", names.join(", ")),
            count => format!("columns {} and {} more", names[..MOST].join(", "), count - MOST),
        }
    }

    /// The number in a field of a column. `remedy` says what else the user can do.
    #[inline(always)]
    pub fn number(&self, field: &[u8], column: usize, remedy: &str) -> Result<f64> {
        if self.dialect.decimal == Some(Decimal::Point)
            && let Some(value) = crate::read::parse_real(field)
        {
            return Ok(value);
        }
        self.unusual_number(field, column, remedy)
    }

    fn unusual_number(&self, field: &[u8], column: usize, remedy: &str) -> Result<f64> {
        let doubtful = self.dialect.decimal.is_none() && could_be_grouped(field);
        match self.dialect.number(field) {
            Some(value) if !doubtful => return Ok(value),
            None if !has_marks_only(field) => return Err(self.no_number(field, column, remedy)),
            _ => {}
        }
        refuse!(
            "{} is {}, whose marks could set off a fraction or thousands; pass `decimal=point` \
             or `decimal=comma`, and use that mark throughout",
            self.title(column),
            shown(field)
        )
    }

    #[cold]
    pub fn no_number(&self, field: &[u8], column: usize, remedy: &str) -> Error {
        let found = if field.is_empty() { "empty".into() } else { shown(field) };
        let (title, remedy) = (self.title(column), if is_missing(field) { remedy } else { "" });
        Error::refused(format!(
            "{title} is {found}, not a number; fill one in or remove the row{remedy}"
        ))
    }

    /// Whether a row is the header again, as in files that were joined.
    #[inline]
    pub fn repeats_header(&self, row: &Records) -> bool {
        // A header of numbers may well be a row of data too.
        row.fields.len() == self.header.len()
            && row.fields.iter().zip(&self.header).all(|(field, name)| **field == *name.as_bytes())
            && row.fields.iter().any(|field| plain_integer(field).is_none())
    }

    /// Whether most of the first values of a column are numbers.
    pub fn is_numeric(&self, column: usize) -> bool {
        !self.declared_text.contains(&column) && mostly_numbers(self.dialect, &self.sample, column)
    }

    /// Whether a column is meant as numbers, if with faults, units or thousands separators.
    pub fn has_numbers(&self, column: usize) -> bool {
        let dressed = |field: &&[u8]| {
            let text = String::from_utf8_lossy(field);
            let bare = text.trim_matches(|c| "$€£%()+-− ".contains(c));
            let dated = bare.matches('.').count() == 2 && !bare.contains(',') && bare.len() == 10;
            let digits = bare.starts_with(|c: char| c.is_ascii_digit())
                && bare.chars().all(|c| c.is_ascii_digit() || ".,' \u{a0}\u{202f}".contains(c));
            (digits && !dated) || self.dialect.number(field).is_some()
        };
        self.is_numeric(column)
            || !self.declared_text.contains(&column)
                && self.values(column).filter(dressed).count() * 4 > self.sample.len()
    }

    /// Whether a column holds numbers that are not all whole, and so are no ids or classes.
    pub fn has_fractions(&self, column: usize) -> bool {
        let fraction =
            |field| self.dialect.number(field).is_some_and(|v| v.is_finite() && v.fract() != 0.0);
        self.is_numeric(column) && self.values(column).any(fraction)
    }

    /// Whether a column holds only dates such as 20240131, or Unix times from 1990 to 2040.
    pub fn looks_like_times(&self, column: usize) -> bool {
        let unix = |t: i128| (0..4).any(|unit| (63..220).contains(&(t / 10i128.pow(7 + 3 * unit))));
        let date =
            |t: i128| matches!((t / 10_000, t / 100 % 100, t % 100), (1900..2100, 1..=12, 1..=31));
        let time = |field| plain_integer(field).is_some_and(|t| unix(t) || date(t));
        self.is_numeric(column) && self.values(column).all(time)
    }

    pub fn distinct_count(&self, column: usize) -> usize {
        self.values(column).collect::<HashSet<_>>().len()
    }

    pub fn is_distinct(&self, column: usize) -> bool {
        self.distinct_count(column) == self.sample.len()
    }

    /// Whether a column counts the rows from 0 or from 1.
    pub fn counts_rows(&self, column: usize) -> bool {
        let numbers = || self.sample.iter().map(|row| plain_integer(field(row, column)));
        [0, 1].into_iter().any(|first| numbers().zip(first..).all(|(own, n)| own == Some(n)))
    }

    /// Whether the first column has no name under a header, as the index of pandas and R has not.
    pub fn has_index(&self) -> bool {
        let unnamed = |&first: &usize| matches!(&*self.name(first), "" | "unnamed0");
        !self.header.is_empty() && self.columns.first().is_some_and(unnamed)
    }

    /// Whether the first column repeats the header, as in a matrix with names.
    pub fn names_rows_like_columns(&self) -> bool {
        let Some((&first, rest)) = self.columns.split_first() else { return false };
        let names = rest.iter().filter_map(|&column| self.header.get(column));
        let names: HashSet<_> = names.map(String::as_str).collect();
        let is_name = |row| names.contains(&*crate::read::lossless_text(field(row, first)));
        names.len() > 1 && self.sample.len() <= names.len() && self.sample.iter().all(is_name)
    }
}

/// A field of a row, which is empty beyond its end.
pub fn field(row: &Texts, column: usize) -> &[u8] {
    if column < row.count() { row.get(column) } else { &[] }
}

pub fn mostly_numbers(dialect: Dialect, rows: &[Texts], column: usize) -> bool {
    let fields = rows.iter().map(|row| field(row, column)).filter(|field| !is_missing(field));
    fields.take(50).map(|f| if dialect.number(f).is_some() { 1 } else { -1 }).sum::<i32>() > 0
}

/// Whether a field is one of the usual marks for a missing value.
pub fn is_missing(field: &[u8]) -> bool {
    let marks = ["", "?", "-", "na", "n/a", "#n/a", "<na>", "nan", "null", "none"];
    marks.iter().any(|mark| mark.as_bytes().eq_ignore_ascii_case(field))
}

fn has_marks_only(field: &[u8]) -> bool {
    let digits = field.strip_prefix(b"-").unwrap_or(field);
    digits.iter().any(|byte| b".,".contains(byte))
        && digits.iter().all(|byte| byte.is_ascii_digit() || b".,".contains(byte))
}
