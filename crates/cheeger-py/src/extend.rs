//! Labels and values for new points, behind `predict` and `transform`.

use bytemuck::Pod;
use cheeger::{Extension, NeighborOptions, Points};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};

use crate::arrays::{Array, Reals, to_bytes};
use crate::keywords::{Parsed, parse};
use crate::worker::work;

fn extend<'py, T: Pod + Send>(
    fitted: Reals,
    new: Reals,
    options: &Bound<'py, PyDict>,
    carry: impl FnOnce(&Points<'_>, &Points<'_>, &NeighborOptions) -> cheeger::Result<Vec<T>>
    + Send
    + 'static,
) -> PyResult<Bound<'py, PyByteArray>> {
    let Parsed { options: settings, threads, .. } =
        parse::<NeighborOptions>("predict", None, options)?;
    let carried = work(options.py(), threads, None, move |monitor| {
        let settings = NeighborOptions { monitor: monitor.clone(), ..settings };
        Ok(carry(&fitted.points()?, &new.points()?, &settings)?)
    })?;
    Ok(to_bytes(options.py(), &carried))
}

/// The label that each new point is tied to most.
#[pyfunction]
pub fn extend_labels<'py>(
    fitted: Reals,
    new: Reals,
    labels: Array<u32>,
    options: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyByteArray>> {
    extend(fitted, new, options, move |fitted, new, options| {
        Extension::new(fitted, new, options)?.labels(labels.values())
    })
}

/// For each new point, the weighted mean of its neighbours' rows of `width` values.
#[pyfunction]
pub fn extend_values<'py>(
    fitted: Reals,
    new: Reals,
    values: Array<f64>,
    width: usize,
    options: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyByteArray>> {
    extend(fitted, new, options, move |fitted, new, options| {
        Extension::new(fitted, new, options)?.values(values.values(), width)
    })
}

/// For each new point, its distance from its neighbours over theirs.
#[pyfunction]
pub fn novelty<'py>(
    fitted: Reals,
    new: Reals,
    options: &Bound<'py, PyDict>,
) -> PyResult<Bound<'py, PyByteArray>> {
    extend(fitted, new, options, Extension::novelty)
}
