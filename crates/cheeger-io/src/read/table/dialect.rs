//! How a table separates its fields and writes its numbers.

use crate::Decimal;
use crate::read::scan::{is_space, parse_real};

/// The conventions of one table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// The byte between fields, or `None` for any run of blanks.
    pub delimiter: Option<u8>,
    /// The decimal mark, unless the first rows do not show it.
    pub decimal: Option<Decimal>,
    /// Whether the other mark groups thousands, as it does once the user has named the first.
    pub grouped: bool,
    /// Whether ids start with `#` or `%`, so that a comment needs a blank after its sign.
    pub signed_ids: bool,
    /// Below a header whose first column holds names, its width; else 0. There a full row such
    /// as `#2 pencil,1,4` is data, as it is to a spreadsheet.
    pub named_width: usize,
}

impl Dialect {
    #[inline]
    pub fn starts_comment(self, line: &[u8]) -> bool {
        match line {
            [b'#' | b'%', ..] if self.is_signed_row(line) => false,
            [b'#' | b'%', next, ..] if self.signed_ids => is_space(*next) || b"#%".contains(next),
            [b'#', next, ..] if Some(*next) == self.delimiter && *next != b'\n' => false,
            [b'#' | b'%', ..] | [b'/', b'/', b' ', ..] => true,
            _ => false,
        }
    }

    /// Whether a line that starts with the sign of a comment is a row all the same.
    #[cold]
    fn is_signed_row(self, line: &[u8]) -> bool {
        let line = &line[..memchr::memchr(b'\n', line).unwrap_or(line.len())];
        let width =
            self.delimiter.map(|delimiter| memchr::memchr_iter(delimiter, line).count() + 1);
        is_cell_error(line) || width == Some(self.named_width)
    }

    /// The value of a field.
    #[inline]
    pub fn number(self, field: &[u8]) -> Option<f64> {
        let comma = self.decimal == Some(Decimal::Comma);
        parse_real(field).filter(|_| !comma || !field.contains(&b'.')).or_else(|| {
            let (sign, digits) = match field.strip_prefix("−".as_bytes()) {
                Some(digits) => (-1.0, digits),
                None => (1.0, field.trim_ascii()),
            };
            let (mut usual, mut length) = ([0; 64], 0);
            for (at, &byte) in digits.iter().enumerate() {
                let groups = self.decimal.is_some() && byte == if comma { b'.' } else { b',' };
                let run = || digits[at + 1..].iter().take_while(|b| b.is_ascii_digit()).count();
                if !groups {
                    *usual.get_mut(length)? = if byte == b',' { b'.' } else { byte };
                    length += 1;
                } else if !self.grouped || run() != 3 || usual[..length].contains(&b'.') {
                    return None;
                }
            }
            parse_real(&usual[..length]).map(|value| sign * value)
        })
    }

    /// Whether the bytes of a number mean what they do in a programming language.
    #[inline(always)]
    pub fn is_plain(self, number: &[u8]) -> bool {
        self.decimal == Some(Decimal::Point) || !number.contains(&b'.')
    }
}

/// Whether a text starts with one of a spreadsheet's error values.
pub fn is_cell_error(text: &[u8]) -> bool {
    let errors = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"];
    errors.iter().any(|error| text.starts_with(error.as_bytes()))
}

/// Whether a number has the form of `1,234` or `12.345`.
pub fn could_be_grouped(field: &[u8]) -> bool {
    let digits = field.strip_prefix(b"-").unwrap_or(field);
    (5..=7).contains(&digits.len())
        && digits[0] != b'0'
        && b".,".contains(&digits[digits.len() - 4])
}
