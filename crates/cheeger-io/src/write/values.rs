//! A job's result for each vertex, and its rows as an array or as text.

use std::borrow::Cow;
use std::io::Write;

use cheeger::NONE;

use super::fields::{Line, Separator, npy_header};
use super::sink::write_rows;
use crate::error::refuse;
use crate::labels::integer_name;
use crate::{Dataset, Format, Ids, Result};

/// A result for each vertex of a graph: a label, real numbers, or both.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Values {
    /// The name of the column of labels, such as "cluster".
    pub title: String,
    /// The label of each vertex, or [`NONE`].
    pub labels: Option<Vec<u32>>,
    /// The user's name for each label; empty where the labels stand for themselves.
    pub names: Vec<String>,
    /// The names of the real columns.
    pub columns: Vec<String>,
    /// One value for each real column, vertex after vertex.
    pub reals: Vec<f64>,
    /// Whether those are labels, which are written as integers, with -1 for none.
    pub are_whole: bool,
}

impl Values {
    /// Labels, under a column name such as "part".
    pub fn labels(title: &str, labels: Vec<u32>) -> Self {
        Self { title: title.into(), labels: Some(labels), ..Self::default() }
    }

    /// An n × k matrix, vertex after vertex, whose columns are named `prefix` with 1, 2, 3 …
    pub fn matrix(prefix: &str, k: usize, reals: Vec<f64>) -> Self {
        let columns = (1..=k).map(|column| format!("{prefix}{column}")).collect();
        Self { columns, reals, ..Self::default() }
    }

    /// Several labellings, a named column each.
    pub fn label_columns(columns: Vec<String>, levels: &[Vec<u32>]) -> Self {
        let row = |v: usize| levels.iter().map(move |level| f64::from(level[v] as i32));
        let reals = (0..levels.first().map_or(0, Vec::len)).flat_map(row).collect();
        Self { columns, reals, are_whole: true, ..Self::default() }
    }

    /// Writes each label as the user's name for it.
    #[must_use]
    pub fn with_names(self, names: Vec<String>) -> Self {
        Self { names, ..self }
    }

    /// Adds a real column. Beside labels it goes only into formats that name their columns.
    #[must_use]
    pub fn with_column(mut self, name: &str, values: &[f64]) -> Self {
        let width = self.columns.len();
        let row = |(v, value)| self.reals.iter().skip(v * width).take(width).chain([value]);
        self.reals = values.iter().enumerate().flat_map(row).copied().collect();
        self.columns.push(name.into());
        self
    }

    /// Appends a label as its number, or as its name through `text`.
    pub(super) fn push_label(
        &self,
        label: u32,
        line: &mut Vec<u8>,
        text: impl Fn(&[u8], &mut Vec<u8>),
    ) {
        match self.names.get(label as usize) {
            Some(name) => text(name.as_bytes(), line),
            None if label == NONE => _ = line.text("-1"),
            None => _ = line.integer(label),
        }
    }

    /// The number that stands for each label in an array: its name, if all names are integers.
    pub fn label_numbers(&self) -> impl Fn(u32) -> i64 + Sync + use<> {
        let named: Option<Vec<_>> = self.names.iter().map(|name| integer_name(name)).collect();
        let named = named.unwrap_or_default();
        move |label| match label {
            NONE => -1,
            _ => named.get(label as usize).copied().unwrap_or(label.into()),
        }
    }
}

/// [`Values`] spread over the rows of the input.
pub(super) struct ByRow<'a> {
    pub values: &'a Values,
    pub labels: Option<Cow<'a, [u32]>>,
    pub reals: Cow<'a, [f64]>,
}

impl<'a> ByRow<'a> {
    pub fn new(dataset: &Dataset, values: &'a Values) -> Result<Self> {
        let (n, width) = (dataset.graph.vertex_count(), values.columns.len());
        if values.reals.len() != n * width
            || values.labels.as_ref().is_some_and(|labels| labels.len() != n)
        {
            refuse!("the result does not fit the {n} vertices; give one value for each");
        }
        Ok(Self {
            values,
            labels: values.labels.as_ref().map(|labels| dataset.by_row(labels, 1, NONE)),
            reals: dataset.by_row(
                &values.reals,
                width,
                if values.are_whole { -1.0 } else { f64::NAN },
            ),
        })
    }

    pub fn reals(&self, row: usize) -> &[f64] {
        let width = self.values.columns.len();
        &self.reals[row * width..][..width]
    }

    /// The header of an array or a table of this many rows.
    pub fn write_header(
        &self,
        out: &mut dyn Write,
        format: Option<Format>,
        rows: usize,
    ) -> Result<()> {
        let columns = self.values.columns.iter().map(String::as_str);
        match (format, &self.labels) {
            (Some(Format::Npy), Some(_)) => out.write_all(&npy_header("<i8", &[rows]))?,
            (Some(Format::Npy), None) => out.write_all(&npy_header(
                if self.values.are_whole { "<i8" } else { "<f8" },
                &[rows, columns.len()],
            ))?,
            (_, labels) => {
                let title = labels.as_ref().map(|_| self.values.title.as_str());
                Separator::of(format)
                    .header(out, ["id"].into_iter().chain(title).chain(columns))?;
            }
        }
        Ok(())
    }

    /// The rows after that header. `implied` says that a row's place in the file gives its id.
    pub fn write_body(
        &self,
        out: &mut dyn Write,
        format: Option<Format>,
        ids: &Ids,
        implied: bool,
    ) -> Result<()> {
        match format {
            Some(Format::Npy) => self.write_array(out, ids.count()),
            _ => self.write_table(out, ids, implied, Separator::of(format)),
        }
    }

    pub fn write_all(&self, out: &mut dyn Write, format: Option<Format>, ids: &Ids) -> Result<()> {
        self.write_header(out, format, ids.count())?;
        self.write_body(out, format, ids, ids.are_implied())
    }

    fn write_array(&self, out: &mut dyn Write, rows: usize) -> Result<()> {
        let Some(labels) = &self.labels else {
            return write_rows(out, rows, |row, bytes| {
                let encode = |&x: &f64| {
                    if self.values.are_whole { (x as i64).to_le_bytes() } else { x.to_le_bytes() }
                };
                bytes.extend(self.reals(row).iter().flat_map(encode))
            });
        };
        let number = self.values.label_numbers();
        write_rows(out, rows, |row, bytes| bytes.extend(number(labels[row]).to_le_bytes()))
    }

    fn write_table(
        &self,
        out: &mut dyn Write,
        ids: &Ids,
        implied: bool,
        separator: Separator,
    ) -> Result<()> {
        let plain = separator == Separator::SPACE;
        write_rows(out, ids.count(), |row, line| {
            if !(plain && implied) {
                separator.id(ids, row, line);
                line.text(separator.0);
            }
            if let Some(labels) = &self.labels {
                self.values.push_label(labels[row], line, |name, line| separator.field(name, line));
                line.text(separator.0);
            }
            if !(plain && self.labels.is_some()) {
                for &value in self.reals(row) {
                    if self.values.are_whole {
                        line.integer(value as i64)
                    } else {
                        line.real(value)
                    }
                    .text(separator.0);
                }
            }
            line.pop();
            line.push(b'\n');
        })
    }
}
