//! Results and edges as Parquet or Arrow.

use std::io::Write;
use std::sync::Arc;

use arrow_array::{ArrayRef, Float64Array, Int64Array, LargeStringArray, RecordBatch};
use arrow_ipc::writer::FileWriter;
use cheeger::NONE;
use parquet::arrow::ArrowWriter;
use parquet::basic::Compression;
use parquet::file::properties::WriterProperties;

use super::listing::Listing;
use super::values::ByRow;
use crate::labels::integer_name;
use crate::read::lossless_text;
use crate::{Error, Format, Ids, Result};

/// The ids of some rows, as integers if all ids are.
fn id_column(ids: &Ids, rows: impl Iterator<Item = usize>) -> ArrayRef {
    let integer = |row| i64::try_from(ids.integer(row)?).ok();
    match (0..ids.count()).map(integer).collect::<Option<Vec<_>>>() {
        Some(numbers) => Arc::new(Int64Array::from_iter_values(rows.map(|row| numbers[row]))),
        None => {
            let text = |row| Some(lossless_text(ids.bytes(row, &mut itoa::Buffer::new())));
            Arc::new(rows.map(text).collect::<LargeStringArray>())
        }
    }
}

fn write(out: &mut dyn Write, format: Format, columns: Vec<(&str, ArrayRef)>) -> Result<()> {
    // The Parquet writer needs a sink that can move between threads.
    let encode = || -> Result<Vec<u8>, Box<dyn std::error::Error>> {
        let batch = RecordBatch::try_from_iter(columns)?;
        if format == Format::Arrow {
            let mut writer = FileWriter::try_new(Vec::new(), &batch.schema())?;
            writer.write(&batch)?;
            return Ok(writer.into_inner()?);
        }
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let mut writer = ArrowWriter::try_new(Vec::new(), batch.schema(), Some(properties))?;
        writer.write(&batch)?;
        Ok(writer.into_inner()?)
    };
    let failed =
        |error| Error::refused(format!("the table cannot be encoded ({error}); write .csv"));
    Ok(out.write_all(&encode().map_err(failed)?)?)
}

/// Writes the columns that a CSV file would have. A class without a number is null where unknown.
pub fn write_values(out: &mut dyn Write, format: Format, ids: &Ids, rows: &ByRow) -> Result<()> {
    let (values, count) = (rows.values, ids.count());
    let mut columns = vec![("id", id_column(ids, 0..count))];
    if let Some(labels) = &rows.labels {
        let column: ArrayRef = if values.names.iter().all(|name| integer_name(name).is_some()) {
            Arc::new(Int64Array::from_iter_values(
                labels.iter().copied().map(values.label_numbers()),
            ))
        } else {
            let name = |label: u32| {
                values.names.get(label as usize).cloned().unwrap_or_else(|| label.to_string())
            };
            Arc::new(
                labels
                    .iter()
                    .map(|&label| (label != NONE).then(|| name(label)))
                    .collect::<LargeStringArray>(),
            )
        };
        columns.push((&values.title, column));
    }
    for (at, name) in values.columns.iter().enumerate() {
        let reals = (0..count).map(|row| rows.reals(row)[at]);
        columns.push((name, Arc::new(Float64Array::from_iter_values(reals))));
    }
    write(out, format, columns)
}

/// Writes `source`, `target` and any `weight`, with a self-loop for a vertex without an edge.
pub fn write_edges(
    out: &mut dyn Write,
    format: Format,
    listing: &Listing<'_>,
    ids: &Ids,
) -> Result<()> {
    let from = |u: usize| listing.naming(u).map(move |(v, weight)| (u, v, weight));
    let edges: Vec<_> = (0..listing.graph.vertex_count()).flat_map(from).collect();
    let edges = || edges.iter();
    let mut columns = vec![
        ("source", id_column(ids, edges().map(|edge| edge.0))),
        ("target", id_column(ids, edges().map(|edge| edge.1))),
    ];
    if listing.is_weighted {
        columns
            .push(("weight", Arc::new(Float64Array::from_iter_values(edges().map(|edge| edge.2)))));
    }
    write(out, format, columns)
}
