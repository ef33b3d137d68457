//! A set of points, kept in the number type that it came in.

use std::borrow::Cow;

use crate::Result;
use crate::error::ensure;
use crate::parallel::Share;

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
            let (row, column) = (at / dimension, at % dimension);
            return Err(crate::Error::Input(format!(
                "row {row}, column {column} (from 0) is {value}; fill it in or remove the row"
            )));
        }
        Ok(Self { coordinates, dimension })
    }

    /// The number of points.
    pub fn count(&self) -> usize {
        with_values!(&self.coordinates, values => values.len()) / self.dimension
    }

    /// The number of coordinates of each point.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The coordinates as they were given.
    pub fn coordinates(&self) -> &Coordinates<'a> {
        &self.coordinates
    }

    /// The coordinates of one point.
    pub fn point(&self, index: usize) -> Vec<f64> {
        let range = index * self.dimension..(index + 1) * self.dimension;
        with_values!(&self.coordinates, values => widen(&values[range]))
    }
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
