//! Numbers and texts as fields of an output.

use std::io::Write;

use crate::ids::needs_guard;
use crate::{Format, Ids, Result};

/// Appends the parts of a line.
pub trait Line {
    fn text(&mut self, text: &str) -> &mut Self;
    fn integer(&mut self, value: impl itoa::Integer) -> &mut Self;
    /// The shortest digits that read back as the same number.
    fn real(&mut self, value: f64) -> &mut Self;
}

impl Line for Vec<u8> {
    #[inline]
    fn text(&mut self, text: &str) -> &mut Self {
        self.extend_from_slice(text.as_bytes());
        self
    }

    #[inline]
    fn integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.text(itoa::Buffer::new().format(value))
    }

    #[inline]
    fn real(&mut self, value: f64) -> &mut Self {
        let mut buffer = zmij::Buffer::new();
        let digits = buffer.format(value);
        self.text(digits.strip_suffix(".0").unwrap_or(digits))
    }
}

/// The separator of a table, which also fixes how its texts are quoted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Separator(pub &'static str);

impl Separator {
    pub const SPACE: Self = Self(" ");

    pub fn of(format: Option<Format>) -> Self {
        match format {
            Some(Format::Csv) => Self(","),
            Some(Format::Tsv) => Self("\t"),
            _ => Self::SPACE,
        }
    }

    /// Appends a text so that it reads back as it is.
    pub fn field(self, text: &[u8], line: &mut Vec<u8>) {
        let guard = self != Self::SPACE && needs_guard(text);
        let special =
            |byte: &u8| b"\",;|\t\r\n".contains(byte) || (*byte == b' ' && self == Self::SPACE);
        let edged = matches!(
            text,
            [] | [b'#' | b'%' | b' ' | b'{', ..]
                | [.., b' ']
                | [b'/', b'/', ..]
                | [0xc2, 0xa0, ..]
                | [.., 0xc2, 0xa0]
        );
        let quote = if edged || text.iter().any(special) { "\"" } else { "" };
        line.text(quote).text(if guard { "'" } else { "" });
        for &byte in text {
            line.push(byte);
            if byte == b'"' {
                line.push(byte);
            }
        }
        line.text(quote);
    }

    #[inline]
    pub fn id(self, ids: &Ids, row: usize, line: &mut Vec<u8>) {
        match ids {
            Ids::Texts(texts) => self.field(texts.get(row), line),
            _ => line.extend_from_slice(ids.bytes(row, &mut itoa::Buffer::new())),
        }
    }

    /// Writes the names of the columns, which plain text goes without.
    pub fn header<'a>(
        self,
        out: &mut dyn Write,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<()> {
        if self == Self::SPACE {
            return Ok(());
        }
        let mut line = Vec::new();
        for name in names {
            self.field(name.as_bytes(), &mut line);
            line.text(self.0);
        }
        line.pop();
        Ok(out.write_all(line.text("\n"))?)
    }
}

/// The header of a NumPy array of little-endian elements of type `code`, such as `i8`.
pub fn npy_header(code: &str, shape: &[usize]) -> Vec<u8> {
    let shape: String = shape.iter().map(|length| format!("{length},")).collect();
    let text = format!("{{'descr': '{code}', 'fortran_order': False, 'shape': ({shape}), }}");
    let length = (text.len() + 11).next_multiple_of(64) - 10;
    let padded = format!("{text:0$}\n", length - 1);
    [b"\x93NUMPY\x01\x00", &(length as u16).to_le_bytes()[..], padded.as_bytes()].concat()
}
