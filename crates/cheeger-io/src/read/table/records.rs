//! The rows of a table, split into fields.

use std::borrow::Cow;

use memchr::{memchr, memchr_iter};

use super::dialect::Dialect;
use crate::Result;
use crate::error::refuse;
use crate::read::scan::{Cursor, is_space};
use crate::read::text::{Block, whole_lines};

/// Walks over the rows of a block, passing over comments and empty rows.
pub struct Records<'a> {
    /// The start of the next row.
    pub cursor: Cursor<'a>,
    dialect: Dialect,
    /// The current row, without quotes, blanks around fields, and empty fields at its end.
    pub fields: Vec<Cow<'a, [u8]>>,
    /// The line on which the current row starts.
    pub line: u64,
    /// Whether the current row ended inside quotes.
    pub unclosed: bool,
}

impl<'a> Records<'a> {
    pub fn new(block: Block<'a>, dialect: Dialect) -> Self {
        Self { cursor: Cursor::new(block), dialect, fields: Vec::new(), line: 0, unclosed: false }
    }

    /// A field of the current row, which is empty beyond its end.
    #[inline]
    pub fn field(&self, column: usize) -> &[u8] {
        self.fields.get(column).map_or(&[], |field| field)
    }

    /// Refuses a row with an open quote, or with more than `width` fields.
    #[inline]
    pub fn check(&self, width: usize) -> Result<()> {
        if self.unclosed {
            refuse!("a quote is opened and never closed; close it, or double it inside quotes");
        }
        if self.fields.len() > width {
            refuse!(
                "the row has {} fields where the others have {width}; remove the rest, or put \
                 quotes around a field that holds the separator",
                self.fields.len()
            );
        }
        Ok(())
    }

    /// Moves to the next row, if there is one.
    pub fn advance(&mut self) -> bool {
        self.fields.clear();
        while self.fields.is_empty() && !self.cursor.is_done() {
            self.line = self.cursor.line;
            let mut start = self.cursor.clone();
            start.peek();
            if !self.dialect.starts_comment(start.rest) {
                match self.dialect.delimiter {
                    Some(delimiter) => self.split_at(delimiter),
                    None => self.split_at_blanks(),
                }
            }
            self.cursor.next_line();
            while self.fields.pop_if(|field| field.is_empty()).is_some() {}
        }
        !self.fields.is_empty()
    }

    fn split_at_blanks(&mut self) {
        while !self.cursor.at_line_end() {
            let rest = self.cursor.rest;
            if rest[0] == b'#' && self.dialect.starts_comment(rest) {
                return;
            }
            let field = if rest[0] == b'"' { quoted(rest, false) } else { bracketed(rest) };
            match field.filter(|(_, length)| rest.get(*length).is_none_or(|&b| is_space(b))) {
                Some((field, length)) => {
                    self.fields.push(field);
                    self.cursor.rest = &rest[length..];
                }
                None => self.fields.push(self.cursor.word().into()),
            }
        }
    }

    fn split_at(&mut self, delimiter: u8) {
        let padding = |bytes: &[u8]| {
            bytes.iter().take_while(|&&b| b != delimiter && b != b'\n' && is_space(b)).count()
        };
        let ends = |byte: &u8| *byte == delimiter || *byte == b'\n';
        loop {
            let rest = &self.cursor.rest[padding(self.cursor.rest)..];
            let mut closed = None;
            if let [first @ (b'"' | b'(' | b'{'), ..] = rest {
                closed = if *first == b'"' { quoted(rest, true) } else { bracketed(rest) }
                    .map(|(field, length)| (field, length + padding(&rest[length..])));
                self.unclosed |= *first == b'"' && closed.is_none();
            }
            let (field, length) =
                match closed.filter(|(_, length)| rest.get(*length).is_none_or(ends)) {
                    Some((field, length)) => {
                        self.cursor.line += memchr_iter(b'\n', &rest[..length]).count() as u64;
                        (field, length)
                    }
                    None => {
                        let length = field_length(rest, delimiter);
                        (trimmed(&rest[..length]).into(), length)
                    }
                };
            self.fields.push(field);
            self.cursor.rest = &rest[length..];
            match self.cursor.rest {
                [first, after @ ..] if *first != b'\n' => self.cursor.rest = after,
                _ => return,
            }
        }
    }
}

/// The number of bytes before the delimiter or the line feed.
#[inline(always)]
fn field_length(bytes: &[u8], delimiter: u8) -> usize {
    const EACH: u64 = 0x0101_0101_0101_0101;
    // Eight bytes at once. The lowest bit that is set marks the first byte that is zero.
    let zeros = |word: u64| word.wrapping_sub(EACH) & !word & (0x80 * EACH);
    let (words, rest) = bytes.as_chunks::<8>();
    for (at, word) in words.iter().map(|&word| u64::from_le_bytes(word)).enumerate() {
        let found = zeros(word ^ (u64::from(delimiter) * EACH)) | zeros(word ^ (0x0a * EACH));
        if found != 0 {
            return 8 * at + found.trailing_zeros() as usize / 8;
        }
    }
    8 * words.len() + rest.iter().take_while(|&&byte| byte != delimiter && byte != b'\n').count()
}

/// A field without the blanks and no-break spaces around it.
#[inline]
fn trimmed(field: &[u8]) -> &[u8] {
    let field = field.trim_ascii_end();
    let field = field.strip_suffix("\u{a0}".as_bytes()).unwrap_or(field);
    field.strip_prefix("\u{a0}".as_bytes()).unwrap_or(field)
}

/// The tuple or dictionary that `bytes` starts with, as NetworkX writes nodes and attributes.
fn bracketed(bytes: &[u8]) -> Option<(Cow<'_, [u8]>, usize)> {
    const LONGEST: usize = 1 << 12;
    let ([open @ b'(', ..] | [open @ b'{', ..]) = bytes else { return None };
    let (close, mut depth) = (if *open == b'(' { b')' } else { b'}' }, 0);
    let last = bytes.iter().take(LONGEST).take_while(|&&byte| byte != b'\n').position(|byte| {
        depth += i32::from(byte == open) - i32::from(*byte == close);
        depth == 0
    })?;
    Some((bytes[..=last].into(), last + 1))
}

/// The text inside the quotes that `bytes` starts with, and its length with them.
fn quoted(bytes: &[u8], spans_lines: bool) -> Option<(Cow<'_, [u8]>, usize)> {
    let (mut text, mut at) = (Cow::Borrowed(&bytes[..0]), 1);
    loop {
        let end = at + memchr::memchr2(b'"', if spans_lines { b'"' } else { b'\n' }, &bytes[at..])?;
        if bytes[end] != b'"' {
            return None;
        }
        let doubled = bytes.get(end + 1) == Some(&b'"');
        let piece = &bytes[at..end + usize::from(doubled)];
        if at == 1 {
            text = piece.into()
        } else {
            text.to_mut().extend_from_slice(piece)
        }
        if !doubled {
            return Some((text, end + 1));
        }
        at = end + 2;
    }
}

/// The length of the whole rows that `bytes` starts with. A quoted field may hold line feeds.
pub fn whole_records(bytes: &[u8], dialect: Dialect) -> usize {
    let bytes = &bytes[..whole_lines(bytes)];
    if dialect.delimiter.is_none() || memchr(b'"', bytes).is_none() {
        return bytes.len();
    }
    let (mut records, mut length) = (Records::new(Block { bytes, first_line: 1 }, dialect), 0);
    while records.advance() {
        if records.unclosed {
            return length;
        }
        length = bytes.len() - records.cursor.rest.len();
    }
    bytes.len()
}
