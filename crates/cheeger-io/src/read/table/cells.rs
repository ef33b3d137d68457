//! Step 5 for points and matrices: the cells of the chosen columns.

use cheeger::Coordinates;
use rayon::prelude::*;

use super::dialect::Dialect;
use super::layout::{Layout, is_missing};
use super::records::{Records, whole_records};
use crate::read::scan::Cursor;
use crate::read::text::{Block, Text};
use crate::{Result, Texts};

/// The columns to read.
pub struct Wanted<'a> {
    pub layout: &'a Layout,
    pub numbers: Vec<usize>,
    pub texts: Vec<usize>,
    /// How many of the first `texts` are categories, and no names.
    pub categories: usize,
    /// The number in an empty cell, unless those are refused.
    pub blank: Option<f64>,
}

/// The numbers row after row, and the texts likewise in blocks of rows.
pub type Cells = (Coordinates<'static>, Vec<Texts>);

impl Wanted<'_> {
    /// The finite number in a cell, or what stands for an empty one.
    #[inline]
    pub fn number(&self, field: &[u8], column: usize) -> Result<f64> {
        const REMEDY: &str = ", or pass `missing=drop` or `missing=mean`";
        match self.blank.filter(|blank| field.is_empty() || blank.is_nan() && is_missing(field)) {
            Some(blank) => Ok(blank),
            None => match self.layout.number(field, column, REMEDY)? {
                value if value.is_finite() => Ok(value),
                _ => Err(self.layout.no_number(field, column, REMEDY)),
            },
        }
    }

    pub fn read(&self, text: Text) -> Result<Cells> {
        let cut = |bytes: &[u8]| whole_records(bytes, self.layout.dialect);
        let (values, texts) = text.parse_cut(cut, |block| self.parse(block))?.into_iter().unzip();
        Ok((joined(values).into(), texts))
    }

    fn parse(&self, block: Block) -> Result<(Vec<f64>, Texts)> {
        let (dialect, width) = (self.layout.dialect, self.layout.width);
        let lines = memchr::memchr_iter(b'\n', block.bytes).count();
        let mut values = Vec::with_capacity(block.bytes.len().min(lines * self.numbers.len()));
        let (mut records, mut texts) = (Records::new(block, dialect), Texts::default());
        let is_plain = self.texts.is_empty() && self.numbers.iter().copied().eq(0..width);
        loop {
            while is_plain && plain_row(&mut records.cursor, dialect, width, &mut values) {}
            if !records.advance() {
                return Ok((values, texts));
            }
            if !self.layout.repeats_header(&records) {
                let push = |&c: &usize| self.number(records.field(c), c).map(|x| values.push(x));
                let pushed = records.check(width).and(self.numbers.iter().try_for_each(push));
                pushed.map_err(|error| error.at_line(records.line))?;
                self.texts.iter().for_each(|&column| texts.push(records.field(column)));
            }
        }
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
        && dialect.is_plain(&rest[..length])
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
pub fn joined<T: Copy + Default + Send>(blocks: Vec<Vec<T>>) -> Vec<T> {
    let mut values = vec![T::default(); blocks.iter().map(Vec::len).sum()];
    let mut rest = &mut values[..];
    let places: Vec<_> =
        blocks.iter().filter_map(|block| rest.split_off_mut(..block.len())).collect();
    places.into_par_iter().zip(blocks).for_each(|(place, block)| place.copy_from_slice(&block));
    values
}
