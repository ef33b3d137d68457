//! Numbers in a file that may hold them as text or in binary.

use ply_rs_bw::ply::ScalarType;

use crate::read::scan::Cursor;
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Text,
    LittleEndian,
    BigEndian,
}

pub struct Numbers<'a> {
    pub cursor: Cursor<'a>,
    pub storage: Storage,
}

impl Numbers<'_> {
    /// The next `N` bytes, least significant first.
    #[inline(always)]
    pub fn bytes<const N: usize>(&mut self, what: &str) -> Result<[u8; N]> {
        let Some((&(mut bytes), rest)) = self.cursor.rest.split_first_chunk::<N>() else {
            return Err(cut_short(what));
        };
        self.cursor.rest = rest;
        if self.storage == Storage::BigEndian {
            bytes.reverse();
        }
        Ok(bytes)
    }

    /// The next number, which in text may be on a later line.
    #[inline(always)]
    pub fn real(&mut self, kind: &ScalarType, what: &str) -> Result<f64> {
        if self.storage == Storage::Text {
            return if self.cursor.find_content(b"") {
                self.cursor.real(what)
            } else {
                Err(cut_short(what))
            };
        }
        Ok(match kind {
            ScalarType::Char => i8::from_le_bytes(self.bytes(what)?).into(),
            ScalarType::UChar => u8::from_le_bytes(self.bytes(what)?).into(),
            ScalarType::Short => i16::from_le_bytes(self.bytes(what)?).into(),
            ScalarType::UShort => u16::from_le_bytes(self.bytes(what)?).into(),
            ScalarType::Int => i32::from_le_bytes(self.bytes(what)?).into(),
            ScalarType::UInt => u32::from_le_bytes(self.bytes(what)?).into(),
            ScalarType::Float => f32::from_le_bytes(self.bytes(what)?).into(),
            ScalarType::Double => f64::from_le_bytes(self.bytes(what)?),
        })
    }

    /// The next number, which must be whole and not negative.
    #[inline(always)]
    pub fn whole(&mut self, kind: &ScalarType, what: &str) -> Result<u64> {
        let value = self.real(kind, what)?;
        if value as i64 as f64 != value || value < 0.0 {
            return Err(self.error(format!("{what} is {value}; give a whole number of 0 or more")));
        }
        Ok(value as i64 as u64)
    }

    /// An error at the current place, which has a line only in text.
    #[cold]
    pub fn error(&self, problem: String) -> Error {
        if self.storage == Storage::Text {
            self.cursor.error(problem)
        } else {
            Error::refused(problem)
        }
    }
}

#[cold]
fn cut_short(what: &str) -> Error {
    Error::refused(format!(
        "the file ends where {what} should be; it is cut short or its counts are too large, so copy or export it again"
    ))
}
