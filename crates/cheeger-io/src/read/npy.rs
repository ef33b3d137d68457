//! NumPy arrays of every numeric type, in either order.

use std::io::Read;

use cheeger::{Coordinates, Points};
use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use rayon::prelude::*;

use super::dense;
use super::source::Source;
use crate::error::refuse;
use crate::{Error, Input, ReadOptions, Result};

/// An array whose header has been read.
pub struct Array<R> {
    reader: R,
    pub shape: Vec<usize>,
    kind: TypeChar,
    /// The bytes in one element.
    size: usize,
    big_endian: bool,
    pub fortran: bool,
    /// Whether the source is known to be long enough, so that memory can be taken at once.
    backed: bool,
}

impl<R: Read> Array<R> {
    /// Reads the header. `length` is the number of bytes in the stream, if known.
    pub fn open(mut reader: R, length: Option<u64>) -> Result<Self> {
        let header = NpyHeader::from_reader(plain_header(&mut reader)?.as_slice())?;
        let element = match header.dtype() {
            DType::Plain(element) if !element.uses_pickled_array() => element,
            _ => refuse!("the array holds Python objects; save it with a numeric or text dtype"),
        };
        let size = element.num_bytes().unwrap_or(0);
        let needed = header.len().saturating_mul(size as u64);
        if size == 0 || length.is_some_and(|length| length < needed) {
            refuse!(
                "the header gives the shape {:?}, which takes {needed} bytes, but the file does \
                 not hold them; copy or save it again",
                header.shape()
            );
        }
        Ok(Self {
            reader,
            shape: header.shape().iter().map(|&length| length as usize).collect(),
            kind: element.type_char(),
            size,
            big_endian: element.endianness() == Endianness::Big,
            fortran: header.order() == Order::Fortran,
            backed: length.is_some(),
        })
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    pub fn is_text(&self) -> bool {
        matches!(self.kind, TypeChar::ByteStr | TypeChar::UnicodeStr)
    }

    /// Converts each element from its bytes, a piece at a time, so that there is no second copy.
    fn elements<T>(&mut self, mut convert: impl FnMut(&mut [u8], &mut Vec<T>)) -> Result<Vec<T>> {
        let mut left = self.count() * self.size;
        let mut values = Vec::with_capacity(if self.backed { self.count() } else { 0 });
        let (mut bytes, piece) = (Vec::new(), (1usize << 18).next_multiple_of(self.size.max(1)));
        while left > 0 {
            bytes.clear();
            let wanted = left.min(piece);
            if self.reader.by_ref().take(wanted as u64).read_to_end(&mut bytes)? < wanted {
                refuse!("the array ends before its {} values; copy or save it again", self.count());
            }
            convert(&mut bytes, &mut values);
            left -= wanted;
        }
        Ok(values)
    }

    /// Every number in the order of the file, passed through `convert` as a double.
    pub fn numbers<T>(&mut self, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        fn decode<const N: usize, T>(
            array: &mut Array<impl Read>,
            value: impl Fn([u8; N]) -> T,
        ) -> Result<Vec<T>> {
            let swapped = array.big_endian;
            array.elements(|bytes, values| {
                let elements = bytes.as_chunks_mut::<N>().0;
                if swapped {
                    elements.iter_mut().for_each(|element| element.reverse());
                }
                values.extend(elements.iter().map(|&element| value(element)));
            })
        }
        macro_rules! decoded {
            ($number:ty) => {
                decode(self, |bytes| convert(<$number>::from_le_bytes(bytes) as f64))
            };
        }
        match (self.kind, self.size) {
            (TypeChar::Bool | TypeChar::Uint, 1) => decoded!(u8),
            (TypeChar::Uint, 2) => decoded!(u16),
            (TypeChar::Uint, 4) => decoded!(u32),
            (TypeChar::Uint, 8) => decoded!(u64),
            (TypeChar::Int, 1) => decoded!(i8),
            (TypeChar::Int, 2) => decoded!(i16),
            (TypeChar::Int, 4) => decoded!(i32),
            (TypeChar::Int, 8) => decoded!(i64),
            (TypeChar::Float, 2) => decode(self, |b| convert(half::f16::from_le_bytes(b).to_f64())),
            (TypeChar::Float, 4) => decode(self, |bytes| convert(f32::from_le_bytes(bytes).into())),
            (TypeChar::Float, 8) => decode(self, |bytes| convert(f64::from_le_bytes(bytes))),
            (kind, size) => refuse!(
                "the array's dtype is {}{size}, which is not a portable real number; convert it \
                 with astype(float)",
                kind.to_str()
            ),
        }
    }

    pub fn is_complex(&self) -> bool {
        self.kind == TypeChar::Complex
    }

    /// The values in C's order, with complex ones replaced by their sizes.
    pub fn magnitudes(&mut self) -> Result<Vec<f64>> {
        if !self.is_complex() {
            return self.in_row_order(|value| value);
        }
        (self.kind, self.size) = (TypeChar::Float, self.size / 2);
        self.shape.push(2);
        let parts = self.numbers(|value| value);
        self.shape.pop();
        let sizes: Vec<_> = parts?
            .as_chunks()
            .0
            .iter()
            .map(|&[real, imaginary]| f64::hypot(real, imaginary))
            .collect();
        Ok(if self.fortran { transposed(&sizes, &self.shape) } else { sizes })
    }

    /// Every element of an array of text.
    pub fn texts(&mut self) -> Result<Vec<String>> {
        let (size, wide) = (self.size, self.kind == TypeChar::UnicodeStr);
        let code = if self.big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let text = |bytes: &[u8]| {
            let characters = bytes.as_chunks().0.iter().filter_map(|&c| char::from_u32(code(c)));
            let text = if wide { characters.collect() } else { super::lossless_text(bytes) };
            text.trim_end_matches('\0').to_owned()
        };
        self.elements(|bytes, values| values.extend(bytes.chunks(size).map(text)))
    }

    /// The array as rows along its first axis. Bytes and single precision stay as they are.
    pub fn rows(mut self) -> Result<Points<'static>> {
        if self.shape.is_empty() || self.count() == 0 {
            refuse!(
                "the array has the shape {:?} and so no rows; give one row a point",
                self.shape
            );
        }
        let coordinates: Coordinates = match (self.kind, self.size) {
            (TypeChar::Bool | TypeChar::Uint, 1) => self.in_row_order(|v| v as u8)?.into(),
            (TypeChar::Float, 4) | (_, 1 | 2) => self.in_row_order(|v| v as f32)?.into(),
            _ => self.in_row_order(|v| v)?.into(),
        };
        Ok(Points::new(coordinates, self.count() / self.shape[0])?)
    }

    fn in_row_order<T: bytemuck::Pod + Send + Sync>(
        &mut self,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<T>> {
        let native = self.size == 1 || self.big_endian == cfg!(target_endian = "big");
        let same_type = matches!(self.kind, TypeChar::Float) || self.size == 1;
        let values = if self.backed && native && same_type && self.size == size_of::<T>() {
            let mut values = bytemuck::allocation::try_zeroed_vec(self.count()).map_err(|()| {
                Error::refused("the array does not fit in memory; give a smaller one")
            })?;
            self.reader.read_exact(bytemuck::cast_slice_mut(&mut values))?;
            values
        } else {
            self.numbers(convert)?
        };
        Ok(if self.fortran { transposed(&values, &self.shape) } else { values })
    }
}

/// An array in Fortran's order, put into C's.
fn transposed<T: bytemuck::Pod + Send + Sync>(values: &[T], shape: &[usize]) -> Vec<T> {
    const ROWS: usize = 64;
    if shape.len() < 2 || values.is_empty() {
        return values.to_vec();
    }
    let (mut starts, mut stride) = (vec![0], shape[0]);
    for &length in &shape[1..] {
        starts =
            starts.iter().flat_map(|start| (0..length).map(move |i| start + i * stride)).collect();
        stride *= length;
    }
    let mut rows = vec![T::zeroed(); values.len()];
    rows.par_chunks_mut(ROWS * starts.len()).enumerate().for_each(|(band, rows)| {
        for (column, start) in starts.iter().enumerate() {
            for (row, &value) in rows.chunks_mut(starts.len()).zip(&values[start + band * ROWS..]) {
                row[column] = value;
            }
        }
    });
    rows
}

/// The bytes of the header, once it is known to be short, flat and of a size that can be counted.
fn plain_header(reader: &mut impl Read) -> Result<Vec<u8>> {
    let mut header = vec![0; 12];
    reader.read_exact(&mut header)?;
    if !header.starts_with(b"\x93NUMPY") {
        refuse!("the file does not start as a NumPy array does; save it with numpy.save");
    }
    let start = if header[6] == 1 { 10 } else { 12 };
    let length = header[8..start].iter().rev().fold(0, |length, &byte| length << 8 | byte as usize);
    if !(2..=10_000).contains(&length) {
        refuse!("the header is {length} bytes long, outside 2 to 10000; save the array again");
    }
    header.resize(start + length, 0);
    reader.read_exact(&mut header[12..])?;
    let text = &header[start..];
    if text.iter().filter(|byte| b"([{".contains(byte)).count() > 2 {
        refuse!("the array holds records or dates; save plain numbers, or a CSV table");
    }
    let numbers = text.split(|byte| !byte.is_ascii_digit()).filter_map(super::parse_real);
    if numbers.map(|number| number.max(1.0)).product::<f64>() > 1e17 {
        refuse!("the header gives a shape that no memory holds; save the array again");
    }
    Ok(header)
}

pub fn read(source: Source, options: &ReadOptions) -> Result<Input<'static>> {
    let length = source.length;
    dense::interpret(Array::open(source, length)?.rows()?, "a NumPy array", options)
}
