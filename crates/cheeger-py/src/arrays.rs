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
        // SAFETY: `self` outlives the slice.
        unsafe { self.values_unbound() }
    }

    /// # Safety
    ///
    /// The slice must not be used once `self` is dropped.
    unsafe fn values_unbound<'any>(&self) -> &'any [T] {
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
    pub fn points(&self) -> cheeger::Result<Points<'_>> {
        // SAFETY: `self` outlives the points.
        unsafe { self.points_unbound() }
    }

    /// The rows as points, without a copy if they are dense.
    ///
    /// # Safety
    ///
    /// The points must not be used once `self` is dropped.
    pub unsafe fn points_unbound<'any>(&self) -> cheeger::Result<Points<'any>> {
        // SAFETY: the caller's promise is the one that `values_unbound` needs.
        let (coordinates, shape): (Coordinates, _) = unsafe {
            match self {
                Self::F64(array) => (array.values_unbound().into(), array.0.shape()),
                Self::F32(array) => (array.values_unbound().into(), array.0.shape()),
                Self::U8(array) => (array.values_unbound().into(), array.0.shape()),
                Self::Sparse { shape, rows, columns, values } => {
                    let entries = rows.values().iter().zip(columns.values()).zip(values.values());
                    return Points::sparse(
                        shape.0,
                        shape.1,
                        entries.map(|((&r, &c), &x)| (r, c, x)),
                    );
                }
            }
        };
        Points::new(coordinates, shape.get(1).copied().unwrap_or(1))
    }
}

/// A copy that `numpy.frombuffer` wraps.
pub fn to_bytes<'py, T: Pod>(python: Python<'py>, values: &[T]) -> Bound<'py, PyByteArray> {
    PyByteArray::new(python, bytemuck::cast_slice(values))
}
