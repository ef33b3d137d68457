//! Arrays in and out through the buffer protocol, which ties the wheel to no version of NumPy.

use bytemuck::Pod;
use cheeger::{Coordinates, Points};
use pyo3::buffer::{Element, PyBuffer};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

/// A contiguous array, which Python can neither free nor resize while this lives.
pub struct Array<T>(PyBuffer<T>);

impl<T: Element> FromPyObject<'_, '_> for Array<T> {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let buffer = PyBuffer::get(&object)?;
        if !buffer.is_c_contiguous() {
            return Err(PyValueError::new_err("the array is not contiguous"));
        }
        Ok(Self(buffer))
    }
}

impl<T: Element> Array<T> {
    pub fn values(&self) -> &[T] {
        match self.0.as_slice_ptr().filter(|values| !values.is_empty()) {
            // SAFETY: `PyBuffer` has checked the type, alignment and layout, and pins the memory.
            // As with NumPy's own functions, no other thread may write to it during a call.
            Some(values) => unsafe { values.as_ref() },
            None => &[],
        }
    }
}

/// Points in one of the types that need no conversion, or the entries of sparse ones.
#[derive(FromPyObject)]
pub enum Reals {
    F64(Array<f64>),
    F32(Array<f32>),
    U8(Array<u8>),
    Sparse { shape: (usize, usize), rows: Array<u32>, columns: Array<u32>, values: Array<f64> },
}

impl Reals {
    /// The rows as points, without a copy if they are dense.
    pub fn points(&self) -> cheeger::Result<Points<'_>> {
        let (coordinates, shape): (Coordinates, _) = match self {
            Self::F64(array) => (array.values().into(), array.0.shape()),
            Self::F32(array) => (array.values().into(), array.0.shape()),
            Self::U8(array) => (array.values().into(), array.0.shape()),
            Self::Sparse { shape, rows, columns, values } => {
                let entries = rows.values().iter().zip(columns.values()).zip(values.values());
                return Points::sparse(shape.0, shape.1, entries.map(|((&r, &c), &x)| (r, c, x)));
            }
        };
        Points::new(coordinates, shape.get(1).copied().unwrap_or(1))
    }

    /// Whether a copy would be much of a job's time and memory, and is not its positions.
    pub fn is_bulky(&self) -> bool {
        const MOST_BYTES: usize = 64 << 20;
        let (bytes, shape) = match self {
            Self::F64(array) => (array.0.len_bytes(), array.0.shape()),
            Self::F32(array) => (array.0.len_bytes(), array.0.shape()),
            Self::U8(array) => (array.0.len_bytes(), array.0.shape()),
            Self::Sparse { .. } => return false,
        };
        bytes > MOST_BYTES && shape.get(1).is_some_and(|&dimension| dimension > 3)
    }
}

/// A copy that `numpy.frombuffer` wraps.
pub fn to_bytes<'py, T: Pod>(python: Python<'py>, values: &[T]) -> Bound<'py, PyByteArray> {
    PyByteArray::new(python, bytemuck::cast_slice(values))
}
