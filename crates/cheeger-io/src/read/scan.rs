//! Words and numbers from lines of text.

use super::text::Block;
use crate::error::shown;
use crate::{Error, Result};

/// A place in a block of lines whose fields are separated by blanks.
#[derive(Clone, Debug)]
pub struct Cursor<'a> {
    pub(super) rest: &'a [u8],
    /// The number of the current line.
    pub line: u64,
}

impl<'a> Cursor<'a> {
    /// The start of a block.
    pub fn new(block: Block<'a>) -> Self {
        Self { rest: block.bytes, line: block.first_line }
    }

    pub(super) fn at(bytes: &'a [u8], line: u64) -> Self {
        Self { rest: bytes, line }
    }

    /// Whether the block is used up.
    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    /// Passes over blanks and gives the byte after them, which is a line feed at the end.
    #[inline(always)]
    pub fn peek(&mut self) -> u8 {
        while let [b' ' | b'\t' | b'\r', rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.rest.first().copied().unwrap_or(b'\n')
    }

    /// Whether the line has no more fields.
    #[inline(always)]
    pub fn at_line_end(&mut self) -> bool {
        self.peek() == b'\n'
    }

    /// Moves to the start of the next line, and gives what was left of this one.
    #[inline(always)]
    pub fn next_line(&mut self) -> &'a [u8] {
        let length = match self.rest {
            [b'\n', ..] => 0,
            rest => memchr::memchr(b'\n', rest).unwrap_or(rest.len()),
        };
        let left = &self.rest[..length];
        self.rest = self.rest.get(length + 1..).unwrap_or_default();
        self.line += 1;
        left
    }

    /// Moves to the next line that is not blank and does not start with one of `comments`.
    #[inline(always)]
    pub fn find_content(&mut self, comments: &[u8]) -> bool {
        while !self.is_done() {
            let first = self.peek();
            if first.is_ascii_digit() || (first != b'\n' && !comments.contains(&first)) {
                return true;
            }
            self.next_line();
        }
        false
    }

    /// The next field, which is empty at the end of the line.
    #[inline]
    pub fn word(&mut self) -> &'a [u8] {
        self.peek();
        let length = self.rest.iter().position(|&byte| is_space(byte)).unwrap_or(self.rest.len());
        let word;
        (word, self.rest) = self.rest.split_at(length);
        word
    }

    /// The next field as a whole number. `what` names it for the error.
    #[inline(always)]
    pub fn integer(&mut self, what: &str) -> Result<u64> {
        self.peek();
        let (value, length) = leading_digits(self.rest);
        if length > 0 && self.rest.get(length).is_none_or(|&byte| is_space(byte)) {
            self.rest = &self.rest[length..];
            return Ok(value);
        }
        self.unusual_integer(what)
    }

    /// An integer such as `+3` or `3.0`, which numerical programs write.
    #[cold]
    fn unusual_integer(&mut self, what: &str) -> Result<u64> {
        let word = self.word();
        let whole = parse_real(word).filter(|v| v.fract() == 0.0 && (0.0..1e15).contains(v));
        whole.map(|value| value as u64).ok_or_else(|| self.unexpected(word, what))
    }

    /// The next field as an index from 1 to `count`, made to count from 0.
    #[inline(always)]
    pub fn index(&mut self, what: &str, count: usize) -> Result<u32> {
        Ok(self.wide_index(what, count as u64)? as u32)
    }

    /// [`index`](Self::index) past 32 bits.
    #[inline(always)]
    pub fn wide_index(&mut self, what: &str, count: u64) -> Result<u64> {
        let index = self.integer(what)?;
        if index.wrapping_sub(1) >= count {
            return Err(self.out_of_range(what, index, count));
        }
        Ok(index - 1)
    }

    #[cold]
    fn out_of_range(&self, what: &str, index: u64, count: u64) -> Error {
        self.error(format!(
            "{what} is {index}, outside 1 to {count}; count from 1, and check the header's sizes"
        ))
    }

    /// The next field as a real number.
    #[inline(always)]
    pub fn real(&mut self, what: &str) -> Result<f64> {
        self.peek();
        let ends = |length: usize| length > 0 && self.rest.get(length).is_none_or(|&b| is_space(b));
        let (value, length) = match leading_digits(self.rest) {
            (value, length) if ends(length) => (value as f64, length),
            _ => match fast_float2::parse_partial(self.rest) {
                Ok((value, length)) if ends(length) => (value, length),
                _ => return self.unusual_real(what),
            },
        };
        self.rest = &self.rest[length..];
        Ok(value)
    }

    /// The next field as a finite number.
    #[inline]
    pub(super) fn coordinate(&mut self) -> Result<f64> {
        match self.real("a coordinate")? {
            value if value.is_finite() => Ok(value),
            value => Err(self.error(format!("a coordinate is {value}; give a finite number"))),
        }
    }

    /// The next field as a finite number of 0 or more.
    pub(super) fn weight(&mut self, what: &str) -> Result<f64> {
        match self.real(what)? {
            value if value.is_finite() && value >= 0.0 => Ok(value),
            value => {
                Err(self
                    .error(format!("{what} is {value}, negative or not finite; give 0 or more")))
            }
        }
    }

    /// Moves to the next line of content, of which the header promised `count` and `done` were read.
    #[inline]
    pub(super) fn expect_more(
        &mut self,
        comments: &[u8],
        done: u64,
        count: u64,
        what: &str,
    ) -> Result<()> {
        if !self.find_content(comments) {
            return Err(self.error(format!("the file ends after {done} of the header's {count} {what}; copy it again or correct the header")));
        }
        Ok(())
    }

    /// Refuses content after all that the header promised.
    pub(super) fn expect_end(&mut self, comments: &[u8]) -> Result<()> {
        if self.find_content(comments) {
            return Err(
                self.error("there are more lines than the header gives; correct its counts")
            );
        }
        Ok(())
    }

    /// A number with Fortran's `D` before its exponent.
    #[cold]
    fn unusual_real(&mut self, what: &str) -> Result<f64> {
        let word = self.word();
        let usual: Vec<_> = word.iter().map(|&b| if b | 32 == b'd' { b'e' } else { b }).collect();
        parse_real(&usual).ok_or_else(|| self.unexpected(word, what))
    }

    /// Moves to the next line, refusing any field that is left on this one.
    #[inline(always)]
    pub fn end_line(&mut self) -> Result<()> {
        if !matches!(self.peek(), b'\n' | b'%' | b'#') {
            let word = self.word();
            return Err(self.unexpected(word, "the end of the line"));
        }
        self.next_line();
        Ok(())
    }

    /// An error on the current line.
    #[cold]
    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error::refused(problem).at_line(self.line)
    }

    #[cold]
    pub(super) fn unexpected(&self, word: &[u8], what: &str) -> Error {
        let found = if word.is_empty() { "the end of the line".into() } else { shown(word) };
        self.error(format!(
            "expected {what} but found {found}; correct the line, or give `format` if the file \
             is of another kind"
        ))
    }
}

#[inline(always)]
pub fn is_space(byte: u8) -> bool {
    byte <= b' ' && matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

/// The value and the length of the at most 19 digits that `bytes` starts with.
#[inline(always)]
pub fn leading_digits(bytes: &[u8]) -> (u64, usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    // Eight bytes at once, since a loop over the digits mispredicts its end.
    if let Some(&word) = bytes.first_chunk::<8>() {
        let digits = u64::from_le_bytes(word) ^ (0x30 * EACH);
        let others = (digits.wrapping_add(0x76 * EACH) | digits) & (0x80 * EACH);
        let length = others.trailing_zeros() as usize / 8;
        if (1..8).contains(&length) {
            let value = digits << (64 - 8 * length);
            let value = (value.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
            let value = (value.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
            return (value.wrapping_mul(10_000 << 32 | 1) >> 32, length);
        }
    }
    let digits = bytes.iter().take(19).take_while(|byte| byte.is_ascii_digit());
    digits.fold((0, 0), |(value, length), digit| (value * 10 + u64::from(digit - b'0'), length + 1))
}

/// The number that all of `text` spells.
#[inline]
pub fn parse_real(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok()
}

/// Bytes as a string, with those that are not UTF-8 taken as Latin-1, so that none is lost.
pub fn lossless_text(bytes: &[u8]) -> String {
    let chunks = bytes.utf8_chunks();
    chunks.flat_map(|c| c.valid().chars().chain(c.invalid().iter().map(|&b| b.into()))).collect()
}
