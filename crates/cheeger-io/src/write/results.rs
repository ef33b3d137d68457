//! A result in the form that a file's name asks for.

use std::borrow::Cow;
use std::path::Path;

use cheeger::Points;
use cheeger::distributed::Team;

use super::columnar;
use super::geometry::{Scene, write_vtu};
use super::gmsh::write_gmsh;
use super::network::Network;
use super::picture::write_png;
use super::sink::write_whole;
use super::split::Split;
use super::values::{ByRow, Values};
use super::vtu::write_pvtu;
use crate::format::Foreign;
use crate::labels::integer_name;
use crate::{Dataset, Error, Format, Ids, Result, agree};

/// Refuses a name that asks for more than an array or a table of text.
pub fn check_plain_output(path: &Path) -> Result<()> {
    Foreign::check_output(path)?;
    if !matches!(Format::of_path(path), None | Some(Format::Npy | Format::Csv | Format::Tsv)) {
        let problem = "results are not written in this format; use .csv, .tsv, .npy or plain text";
        return Err(Error::usage(problem).in_file(path.display()));
    }
    Ok(())
}

/// Refuses a name that asks for a form which this input cannot fill.
pub fn check_values_output(path: &Path, dataset: &Dataset) -> Result<()> {
    match Format::of_path(path) {
        Some(Format::Png) if dataset.geometry.image.is_none() => Err(Error::usage(
            "only the result of an image is written as PNG; use `plot` for a picture",
        )),
        Some(format @ (Format::Ply | Format::Vtu)) => Scene::check(dataset, format),
        Some(Format::Gmsh | Format::Pvtu) => Split::whole(dataset).map(drop),
        Some(Format::Png | Format::Graphml | Format::Gexf | Format::Parquet | Format::Arrow) => {
            Ok(())
        }
        _ => check_plain_output(path),
    }
    .map_err(|error| error.in_file(path.display()))
}

/// Writes a result in the form that the file's name asks for, and gives any notes on it.
pub fn write_values(path: &Path, dataset: &Dataset, values: &Values) -> Result<Vec<String>> {
    check_values_output(path, dataset)?;
    let (rows, format, mut notes) =
        (ByRow::new(dataset, values)?, Format::of_path(path), Vec::new());
    let numbered = match format {
        Some(Format::Npy | Format::Ply | Format::Vtu | Format::Pvtu) => {
            values.names.iter().any(|name| integer_name(name).is_none())
        }
        Some(Format::Png | Format::Gmsh) => {
            values.names.iter().zip(0..).any(|(name, index)| integer_name(name) != Some(index))
        }
        _ => false,
    };
    if numbered {
        let names = values.names.iter().take(20).map(|name| crate::error::shown(name.as_bytes()));
        let names = names.collect::<Vec<_>>().join(", ");
        notes.push(format!("{} numbers the classes from 0 in this order: {names}", path.display()));
    }
    if format == Some(Format::Pvtu) {
        return Ok(notes.into_iter().chain(write_pvtu(path, dataset, &rows)?).collect());
    }
    if format == Some(Format::Gmsh) && values.labels.is_none() {
        let problem = "a Gmsh file takes parts, and this result has none; write .vtu instead";
        return Err(Error::usage(problem).in_file(path.display()));
    }
    write_whole(path, |out| match (format, &dataset.geometry.image) {
        (Some(Format::Png), Some(image)) => write_png(out, [image.width(), image.height()], &rows),
        (Some(Format::Ply), _) => Scene::new(dataset, Format::Ply)?.write_ply(out, &rows),
        (Some(Format::Vtu), _) => write_vtu(out, dataset, &rows).map(|note| notes.extend(note)),
        (Some(Format::Gmsh), _) => {
            write_gmsh(out, &Split::new(dataset, &rows)?).map(|note| notes.extend(note))
        }
        (Some(Format::Graphml), _) => {
            Network { dataset, ids: &dataset.vertex_ids(), values }.write_graphml(out)
        }
        (Some(Format::Gexf), _) => {
            Network { dataset, ids: &dataset.vertex_ids(), values }.write_gexf(out)
        }
        (Some(format @ (Format::Parquet | Format::Arrow)), _) => {
            columnar::write_values(out, format, &dataset.ids, &rows)
        }
        _ => rows.write_all(out, format, &dataset.ids),
    })?;
    Ok(notes)
}

/// Writes points as an array or a table, in `format` or else the one that the name asks for.
pub fn write_points(path: &Path, format: Option<Format>, points: &Points) -> Result<()> {
    format.map_or_else(|| Foreign::check_output(path), |_| Ok(()))?;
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
        Some(format @ (Format::Parquet | Format::Arrow)) => {
            columnar::write_values(out, format, &Ids::from_zero(count), &rows)
        }
        _ => Err(Error::usage("this format cannot hold points; use .npy, .csv, .parquet or .txt")),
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
