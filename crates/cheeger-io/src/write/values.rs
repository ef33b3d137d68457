//! A job's result for each vertex, in every output form.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use cheeger::distributed::Team;
use cheeger::{NONE, Points};

use super::fields::{Line, Separator, npy_header};
use super::geometry::Scene;
use super::network::Network;
use super::picture::write_png;
use super::sink::{write_rows, write_whole};
use crate::error::refuse;
use crate::labels::integer_name;
use crate::{Dataset, Error, Format, Ids, Result, agree};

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
    reals: Cow<'a, [f64]>,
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
            reals: dataset.by_row(&values.reals, width, f64::NAN),
        })
    }

    pub fn reals(&self, row: usize) -> &[f64] {
        let width = self.values.columns.len();
        &self.reals[row * width..][..width]
    }

    /// The header of an array or a table of this many rows.
    fn write_header(&self, out: &mut dyn Write, format: Option<Format>, rows: usize) -> Result<()> {
        let columns = self.values.columns.iter().map(String::as_str);
        match (format, &self.labels) {
            (Some(Format::Npy), Some(_)) => out.write_all(&npy_header("<i8", &[rows]))?,
            (Some(Format::Npy), None) => {
                out.write_all(&npy_header("<f8", &[rows, columns.len()]))?
            }
            (_, labels) => {
                let title = labels.as_ref().map(|_| self.values.title.as_str());
                Separator::of(format)
                    .header(out, ["id"].into_iter().chain(title).chain(columns))?;
            }
        }
        Ok(())
    }

    /// The rows after that header. `implied` says that a row's place in the file gives its id.
    fn write_body(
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

    fn write_all(&self, out: &mut dyn Write, format: Option<Format>, ids: &Ids) -> Result<()> {
        self.write_header(out, format, ids.count())?;
        self.write_body(out, format, ids, ids.are_implied())
    }

    fn write_array(&self, out: &mut dyn Write, rows: usize) -> Result<()> {
        let Some(labels) = &self.labels else {
            return write_rows(out, rows, |row, bytes| {
                bytes.extend(self.reals(row).iter().flat_map(|x| x.to_le_bytes()))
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
                self.reals(row).iter().for_each(|&value| _ = line.real(value).text(separator.0));
            }
            line.pop();
            line.push(b'\n');
        })
    }
}

/// Refuses a name that asks for a form which this input cannot fill.
pub fn check_values_output(path: &Path, dataset: &Dataset) -> Result<()> {
    match Format::of_path(path) {
        Some(Format::Png) if dataset.geometry.image.is_none() => Err(Error::usage(
            "only the result of an image is written as PNG; use --plot for a picture",
        )),
        Some(format @ (Format::Ply | Format::Vtu)) => Scene::check(dataset, format),
        Some(Format::Xlsx | Format::Npz | Format::Jpeg) => Err(Error::usage(
            "results are not written in this format; use .csv, .npy or, for an image, .png",
        )),
        _ => Ok(()),
    }
    .map_err(|error| error.in_file(path.display()))
}

/// Writes a result in the form that the file's name asks for, and gives any notes on it.
pub fn write_values(path: &Path, dataset: &Dataset, values: &Values) -> Result<Vec<String>> {
    check_values_output(path, dataset)?;
    let (rows, format, mut notes) =
        (ByRow::new(dataset, values)?, Format::of_path(path), Vec::new());
    let numbered = match format {
        Some(Format::Npy | Format::Ply | Format::Vtu) => {
            values.names.iter().any(|name| integer_name(name).is_none())
        }
        Some(Format::Png) => {
            values.names.iter().zip(0..).any(|(name, index)| integer_name(name) != Some(index))
        }
        _ => false,
    };
    if numbered {
        let names = values.names.iter().take(20).map(|name| crate::error::shown(name.as_bytes()));
        let names = names.collect::<Vec<_>>().join(", ");
        notes.push(format!("{} numbers the classes from 0 in this order: {names}", path.display()));
    }
    write_whole(path, |out| match (format, &dataset.geometry.image) {
        (Some(Format::Png), Some(image)) => write_png(out, [image.width(), image.height()], &rows),
        (Some(Format::Ply), _) => Scene::new(dataset, Format::Ply)?.write_ply(out, &rows),
        (Some(Format::Vtu), _) => {
            Scene::new(dataset, Format::Vtu)?.write_vtu(out, &dataset.ids, &rows)
        }
        (Some(Format::Graphml), _) => {
            Network { dataset, ids: &dataset.vertex_ids(), values }.write_graphml(out)
        }
        (Some(Format::Gexf), _) => {
            Network { dataset, ids: &dataset.vertex_ids(), values }.write_gexf(out)
        }
        _ => rows.write_all(out, format, &dataset.ids),
    })?;
    Ok(notes)
}

/// Writes points as an array or a table, in `format` or else the one that the name asks for.
pub fn write_points(path: &Path, format: Option<Format>, points: &Points) -> Result<()> {
    let (count, format) = (points.count(), format.or(Format::of_path(path)));
    let values = Values::matrix(
        "x",
        points.dimension(),
        (0..count).flat_map(|row| points.point(row)).collect(),
    );
    let rows = ByRow { values: &values, labels: None, reals: values.reals.as_slice().into() };
    write_whole(path, |out| match format {
        None | Some(Format::Npy | Format::Csv | Format::Tsv | Format::Table) => {
            rows.write_all(out, format, &Ids::from_zero(count))
        }
        _ => Err(Error::usage("this format cannot hold points; use .npy, .csv, .tsv or .txt")),
    })
}

/// Writes the values of every rank's vertices, with these ids, into one array or table. Rank 0
/// writes, and takes the rows of one rank at a time.
pub fn write_shards(team: Team<'_>, path: &Path, ids: &Ids, values: &Values) -> Result<()> {
    let (format, starts) = (Format::of_path(path), team.starts(ids.count()));
    let offset =
        |row: usize| ids.integer(row).map(|id| id - i128::from(starts[team.rank()]) - row as i128);
    let follows = |base: i128| !team.any((0..ids.count()).any(|row| offset(row) != Some(base)));
    let implied = follows(0) || follows(1);
    let rows = ByRow {
        values,
        labels: values.labels.as_deref().map(Cow::from),
        reals: values.reals.as_slice().into(),
    };
    let mut own = Vec::new();
    agree(team, rows.write_body(&mut own, format, ids, implied))?;
    let mut collected = 0;
    let mut next = || {
        let mut parcels = vec![Vec::new(); team.ranks()];
        if team.rank() == collected {
            parcels[0] = std::mem::take(&mut own);
        }
        collected += 1;
        team.route(parcels).swap_remove(collected - 1)
    };
    let mut pieces = (0..team.ranks()).map(|_| next());
    let written = match team.rank() {
        0 => write_whole(path, |out| {
            rows.write_header(out, format, starts[team.ranks()] as usize)?;
            pieces.try_for_each(|piece| Ok(out.write_all(&piece)?))
        }),
        _ => Ok(()),
    };
    // The others send their rows even if the writing failed.
    pieces.for_each(drop);
    agree(team, written)
}
