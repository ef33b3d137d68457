//! A finished run, from which the package builds its result.

use std::path::PathBuf;
use std::sync::Arc;

use cheeger::{Coordinates, Laplacian, Monitor, NONE};
use cheeger_io::{Ids, Result, Values, write_whole};
use cheeger_run::{Front, PlotKind};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict, PyList, PyRange};
use serde_json::Value;

use crate::arrays::to_bytes;
use crate::worker::{exception, work};

/// A finished run, with the graph that its pictures need.
#[pyclass(frozen, module = "cheeger._native")]
pub struct Outcome {
    kept: Arc<cheeger_run::Outcome<'static>>,
    threads: Option<usize>,
}

type Bytes<'py> = Bound<'py, PyByteArray>;

impl Outcome {
    pub fn new(outcome: cheeger_run::Outcome<'static>, threads: Option<usize>) -> Self {
        Self { kept: Arc::new(outcome), threads }
    }

    fn draw<T: Send + 'static>(
        &self,
        python: Python<'_>,
        draw: impl FnOnce(&cheeger_run::Outcome, &Monitor) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let kept = Arc::clone(&self.kept);
        work(python, self.threads, None, move |monitor| draw(&kept, monitor))
    }

    fn save(
        &self,
        python: Python<'_>,
        path: PathBuf,
        draw: impl FnOnce(&cheeger_run::Outcome, &Monitor) -> Result<Vec<u8>> + Send + 'static,
    ) -> PyResult<()> {
        let bytes = self.draw(python, draw)?;
        python.detach(|| write_whole(&path, |out| Ok(out.write_all(&bytes)?))).map_err(exception)
    }
}

#[pymethods]
impl Outcome {
    /// What `--json` prints.
    fn keys<'py>(&self, python: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        to_python(python, &self.kept.summary().json(Front::Python))
    }

    fn summary(&self) -> String {
        self.kept.summary().text(Front::Python)
    }

    fn ids<'py>(&self, python: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        ids_to_python(python, &self.kept.dataset.ids)
    }

    /// The label of each row, as 32 bits in which none reads as -1.
    fn labels<'py>(&self, python: Python<'py>) -> Option<Bytes<'py>> {
        let cheeger_run::Outcome { dataset, answer, .. } = &*self.kept;
        Some(to_bytes(python, &dataset.by_row(answer.values.as_ref()?.labels.as_ref()?, 1, NONE)))
    }

    /// The real columns of the result, and their number.
    fn columns<'py>(&self, python: Python<'py>) -> Option<(Bytes<'py>, usize)> {
        let cheeger_run::Outcome { dataset, answer, .. } = &*self.kept;
        let Values { columns, reals, .. } = answer.values.as_ref()?;
        Some((to_bytes(python, &dataset.by_row(reals, columns.len(), f64::NAN)), columns.len()))
    }

    /// Where the pictures put each row, and the number of coordinates.
    fn coordinates<'py>(&self, python: Python<'py>) -> PyResult<(Bytes<'py>, usize)> {
        let Values { columns, reals, .. } =
            self.draw(python, |outcome, monitor| outcome.coordinates(monitor))?;
        Ok((
            to_bytes(python, &self.kept.dataset.by_row(&reals, columns.len(), f64::NAN)),
            columns.len(),
        ))
    }

    fn png(&self, python: Python<'_>) -> PyResult<Vec<u8>> {
        self.draw(python, |outcome, monitor| outcome.plot(PlotKind::Png, monitor))
    }

    fn save_plot(&self, python: Python<'_>, path: PathBuf) -> PyResult<()> {
        let kind = PlotKind::of_path(&path).map_err(exception)?;
        self.save(python, path, move |outcome, monitor| outcome.plot(kind, monitor))
    }

    fn save_report(&self, python: Python<'_>, path: PathBuf, command: String) -> PyResult<()> {
        self.save(python, path, move |outcome, monitor| {
            Ok(outcome.report(&command, Front::Python, monitor)?.into_bytes())
        })
    }

    /// The graph in compressed rows, and the row of the input that each vertex is.
    fn graph<'py>(
        &self,
        python: Python<'py>,
    ) -> (Bytes<'py>, Bytes<'py>, Option<Bytes<'py>>, Bytes<'py>) {
        let dataset = &self.kept.dataset;
        let (offsets, neighbors, weights) = dataset.graph.csr();
        let row = |vertex| dataset.row(vertex).map_or(NONE, |row| row as u32);
        let rows: Vec<_> = (0..dataset.graph.vertex_count()).map(row).collect();
        let weights = weights.map(|weights| to_bytes(python, weights));
        (to_bytes(python, offsets), to_bytes(python, neighbors), weights, to_bytes(python, &rows))
    }

    /// The mass of each row under the Laplacian of this name, and 0 for a row that was left out.
    fn masses<'py>(&self, python: Python<'py>, laplacian: &str) -> PyResult<Bytes<'py>> {
        let dataset = &self.kept.dataset;
        let kind = if laplacian == Laplacian::Given.to_string() {
            Ok(Laplacian::Given)
        } else {
            laplacian.parse()
        };
        let masses = self.draw(python, move |kept, _| Ok(kind?.masses(&kept.dataset.graph)?))?;
        Ok(to_bytes(python, &dataset.by_row(&dataset.shared_among_welded(masses), 1, 0.0)))
    }

    /// The stiffness matrix in compressed rows, with offsets of 64 bits.
    fn stiffness<'py>(&self, python: Python<'py>) -> (Bytes<'py>, Bytes<'py>, Bytes<'py>) {
        let matrix = python.detach(|| self.kept.dataset.stiffness());
        let offsets: Vec<u64> = matrix.offsets.iter().map(|&offset| offset as u64).collect();
        (
            to_bytes(python, &offsets),
            to_bytes(python, &matrix.columns),
            to_bytes(python, &matrix.values),
        )
    }

    /// Dense points, with NumPy's name for their type and their dimension.
    fn points<'py>(&self, python: Python<'py>) -> Option<(Bytes<'py>, &'static str, usize)> {
        let points = self.kept.dataset.points.as_ref().filter(|p| !p.is_sparse())?;
        let (bytes, kind) = match points.coordinates() {
            Coordinates::U8(values) => (to_bytes(python, values), "uint8"),
            Coordinates::F32(values) => (to_bytes(python, values), "float32"),
            Coordinates::F64(values) => (to_bytes(python, values), "float64"),
        };
        Some((bytes, kind, points.dimension()))
    }
}

/// Refuses a picture that cannot be written, before the work that it would show.
#[pyfunction]
pub fn check_picture(path: PathBuf, is_plot: bool) -> PyResult<()> {
    cheeger_run::check_picture(&path, is_plot)
        .and_then(|()| cheeger_io::check_output(&path))
        .map_err(exception)
}

/// A `range`, or a list of integers or of texts.
pub fn ids_to_python<'py>(python: Python<'py>, ids: &Ids) -> PyResult<Bound<'py, PyAny>> {
    let rows = 0..ids.count();
    if let Ids::Range { first: first @ 0..=0xffff_ffff, count } = *ids {
        let first = first as isize;
        return Ok(PyRange::new(python, first, first + count as isize)?.into_any());
    }
    match rows.clone().map(|row| ids.integer(row)).collect::<Option<Vec<_>>>() {
        Some(numbers) => numbers.into_bound_py_any(python),
        None => rows.map(|row| ids.text(row)).collect::<Vec<_>>().into_bound_py_any(python),
    }
}

fn to_python<'py>(python: Python<'py>, value: &Value) -> PyResult<Bound<'py, PyAny>> {
    match value {
        Value::Null => Ok(python.None().into_bound(python)),
        Value::Bool(flag) => flag.into_bound_py_any(python),
        Value::Number(number) => match number.as_i64() {
            Some(integer) => integer.into_bound_py_any(python),
            None => number.as_f64().into_bound_py_any(python),
        },
        Value::String(text) => text.into_bound_py_any(python),
        Value::Array(items) => {
            let items: PyResult<Vec<_>> =
                items.iter().map(|item| to_python(python, item)).collect();
            Ok(PyList::new(python, items?)?.into_any())
        }
        Value::Object(keys) => {
            let dictionary = PyDict::new(python);
            for (key, value) in keys {
                dictionary.set_item(key, to_python(python, value)?)?;
            }
            Ok(dictionary.into_any())
        }
    }
}
