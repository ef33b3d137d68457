//! A set of points, kept in the number type that it came in.

use std::borrow::Cow;
use std::ops::Range;

use crate::error::ensure;
use crate::graph::MAX_VERTICES;
use crate::parallel::Share;
use crate::{Error, Result};

/// Coordinates, point after point. Bytes and single precision stay as they are, since a
/// wider copy of a large set would be most of a job's memory.
#[derive(Clone, Debug, PartialEq)]
pub enum Coordinates<'a> {
    /// Bytes, such as pixels.
    U8(Cow<'a, [u8]>),
    /// Single precision.
    F32(Cow<'a, [f32]>),
    /// Double precision.
    F64(Cow<'a, [f64]>),
}

macro_rules! coordinates_from {
    ($($variant:ident $number:ty),*) => {$(
        impl From<Vec<$number>> for Coordinates<'_> {
            fn from(values: Vec<$number>) -> Self {
                Self::$variant(values.into())
            }
        }
        impl<'a> From<&'a [$number]> for Coordinates<'a> {
            fn from(values: &'a [$number]) -> Self {
                Self::$variant(values.into())
            }
        }
    )*};
}
coordinates_from!(U8 u8, F32 f32, F64 f64);

/// Evaluates `$body` with `$values` bound to the slice, whatever its number type.
macro_rules! with_values {
    ($coordinates:expr, $values:ident => $body:expr) => {
        match $coordinates {
            $crate::Coordinates::U8($values) => $body,
            $crate::Coordinates::F32($values) => $body,
            $crate::Coordinates::F64($values) => $body,
        }
    };
}
pub(crate) use with_values;

/// Points with finite coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct Points<'a> {
    coordinates: Coordinates<'a>,
    dimension: usize,
    /// For sparse points, where each one's coordinates start, and the column of each.
    pattern: Option<(Vec<usize>, Vec<u32>)>,
}

impl<'a> Points<'a> {
    /// Takes or borrows the coordinates, `dimension` for each point in turn.
    pub fn new(coordinates: impl Into<Coordinates<'a>>, dimension: usize) -> Result<Self> {
        let coordinates = coordinates.into();
        let length = with_values!(&coordinates, values => values.len());
        ensure!(dimension > 0, Input, "the points have no coordinates; give at least one column");
        ensure!(
            length % dimension == 0,
            Input,
            "{length} numbers do not make points of {dimension} coordinates; give whole rows"
        );
        if let Some((at, value)) = with_values!(&coordinates, values => first_not_finite(values)) {
            return Err(not_finite(at / dimension, at % dimension, value));
        }
        Ok(Self { coordinates, dimension, pattern: None })
    }

    /// Points that are mostly zeros, such as word counts, from `(point, column, value)`.
    /// Repeats add up.
    ///
    /// ```
    /// let points = cheeger::Points::sparse(2, 3, [(0, 2, 1.5), (1, 0, 4.0)])?;
    /// assert_eq!(points.point(0), [0.0, 0.0, 1.5]);
    /// # Ok::<(), cheeger::Error>(())
    /// ```
    pub fn sparse(
        count: usize,
        dimension: usize,
        entries: impl IntoIterator<Item = (u32, u32, f64)>,
    ) -> Result<Self> {
        ensure!(
            count <= MAX_VERTICES && (1..=MAX_VERTICES).contains(&dimension),
            Input,
            "there are {count} points of {dimension} coordinates; give 1 to {MAX_VERTICES} of each"
        );
        let mut entries: Vec<_> = entries.into_iter().collect();
        entries.sort_by_key(|&(point, column, _)| (point, column));
        let (mut offsets, mut columns, mut values) = (vec![0; count + 1], Vec::new(), Vec::new());
        for repeats in entries.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            let (point, column) = (repeats[0].0 as usize, repeats[0].1 as usize);
            ensure!(
                point < count && column < dimension,
                Input,
                "row {point}, column {column} (from 0) is outside {count} × {dimension}; correct the shape"
            );
            let value: f64 = repeats.iter().map(|entry| entry.2).sum();
            if !value.is_finite() {
                return Err(not_finite(point, column, value));
            }
            offsets[point + 1] += 1;
            columns.push(column as u32);
            values.push(value);
        }
        (0..count).for_each(|point| offsets[point + 1] += offsets[point]);
        Ok(Self { coordinates: values.into(), dimension, pattern: Some((offsets, columns)) })
    }

    /// The same points, with a copy of the coordinates if they were borrowed.
    pub fn into_owned(self) -> Points<'static> {
        let coordinates = with_values!(self.coordinates, values => values.into_owned().into());
        Points { coordinates, dimension: self.dimension, pattern: self.pattern }
    }

    /// The number of points.
    pub fn count(&self) -> usize {
        self.pattern.as_ref().map_or(self.stored() / self.dimension, |(starts, _)| starts.len() - 1)
    }

    /// The number of coordinates of each point.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// Whether the points came from [`sparse`](Self::sparse).
    pub fn is_sparse(&self) -> bool {
        self.pattern.is_some()
    }

    /// The coordinates as they were given; of sparse points, only those that were listed.
    pub fn coordinates(&self) -> &Coordinates<'a> {
        &self.coordinates
    }

    /// The coordinates of one point.
    pub fn point(&self, index: usize) -> Vec<f64> {
        if !self.is_sparse() {
            return self.values(self.range(index));
        }
        let mut point = vec![0.0; self.dimension];
        self.nonzeros(index).for_each(|(column, value)| point[column as usize] = value);
        point
    }

    /// These points alone, in this order.
    pub fn select(&self, indices: &[u32]) -> Result<Points<'static>> {
        let count = self.count();
        ensure!(
            indices.iter().all(|&index| (index as usize) < count),
            Input,
            "a chosen point is not among the {count}; count from 0"
        );
        if self.is_sparse() {
            let entries = (0..).zip(indices).flat_map(|(new, &old)| {
                self.nonzeros(old as usize).map(move |(column, value)| (new, column, value))
            });
            return Points::sparse(indices.len(), self.dimension, entries);
        }
        with_values!(&self.coordinates, values => {
            let rows = indices.iter().flat_map(|&index| &values[self.range(index as usize)]);
            Points::new(rows.copied().collect::<Vec<_>>(), self.dimension)
        })
    }

    /// The number of coordinates in memory.
    pub(crate) fn stored(&self) -> usize {
        with_values!(&self.coordinates, values => values.len())
    }

    /// The columns where a point is not 0, ascending, with its values there.
    pub(crate) fn nonzeros(&self, index: usize) -> impl Iterator<Item = (u32, f64)> {
        let range = self.range(index);
        let start = range.start;
        let column = move |at: usize| {
            self.pattern.as_ref().map_or(at as u32, |(_, columns)| columns[start + at])
        };
        let entries = self.values(range).into_iter().enumerate();
        entries.filter(|entry| entry.1 != 0.0).map(move |(at, value)| (column(at), value))
    }

    /// The same points with every coordinate in memory.
    pub(crate) fn to_dense(&self) -> Cow<'_, Self> {
        if !self.is_sparse() {
            return Cow::Borrowed(self);
        }
        let values: Vec<f64> = (0..self.count()).flat_map(|index| self.point(index)).collect();
        Cow::Owned(Self { coordinates: values.into(), dimension: self.dimension, pattern: None })
    }

    fn range(&self, index: usize) -> Range<usize> {
        match &self.pattern {
            Some((offsets, _)) => offsets[index]..offsets[index + 1],
            None => index * self.dimension..(index + 1) * self.dimension,
        }
    }

    fn values(&self, range: Range<usize>) -> Vec<f64> {
        with_values!(&self.coordinates, values => widen(&values[range]))
    }
}

fn not_finite(row: usize, column: usize, value: f64) -> Error {
    Error::Input(format!(
        "row {row}, column {column} (from 0) is {value}; fill it in or remove the row"
    ))
}

fn widen<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

fn first_not_finite<T: Copy + Into<f64> + Sync>(values: &[T]) -> Option<(usize, f64)> {
    const BLOCK: usize = 1 << 16;
    let finite = |&value: &T| value.into().is_finite();
    // A block is checked without an early exit, so that the check vectorises.
    let clean = values
        .chunks(BLOCK)
        .par_map(|block| block.iter().fold(true, |all, value| all & finite(value)));
    let block = clean.iter().position(|clean| !clean)?;
    let at = block * BLOCK + values[block * BLOCK..].iter().position(|value| !finite(value))?;
    Some((at, values[at].into()))
}
