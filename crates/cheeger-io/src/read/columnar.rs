//! Parquet and Arrow: tables that declare their names and types.

use std::io::Cursor;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrayRef, Float32Array, RecordBatch, downcast_integer_array};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::DataType;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ParquetRecordBatchReaderBuilder};
use rayon::prelude::*;

use super::numbering::{Named, Piece};
use super::source::check_expansion;
use super::table::cells::{Cells, Wanted, joined};
use super::table::edges::Edges;
use super::table::layout::{Layout, SAMPLE};
use super::table::{self, Body};
use crate::error::{refuse, shown};
use crate::options::select_columns;
use crate::write::Line;
use crate::{Decimal, Error, Format, Input, ReadOptions, Result, Role, Texts};

/// The rows that a thread takes at a time.
const BATCH: usize = 1 << 14;

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::refused(format!("the file is not sound Parquet or Arrow ({error}); save it again"))
}

fn decode(bytes: Vec<u8>, format: Format) -> Result<Vec<RecordBatch>> {
    if format == Format::Arrow {
        let batches: Result<Vec<_>, _> = if bytes.starts_with(b"ARROW1") {
            FileReader::try_new(Cursor::new(bytes), None).and_then(Iterator::collect)
        } else {
            StreamReader::try_new(Cursor::new(bytes), None).and_then(Iterator::collect)
        };
        return batches.map_err(damaged);
    }
    let bytes = bytes::Bytes::from(bytes);
    let about = ArrowReaderMetadata::load(&bytes, Default::default()).map_err(damaged)?;
    let groups = about.metadata().row_groups();
    let values = groups.iter().flat_map(|group| group.columns()).map(|c| c.num_values() as u64);
    check_expansion(bytes.len() as u64, values.fold(0, u64::saturating_add))?;
    let read = |group| {
        let builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(bytes.clone(), about.clone());
        let reader = builder.with_row_groups(vec![group]).with_batch_size(BATCH).build();
        reader.map_err(damaged)?.collect::<Result<Vec<_>, _>>().map_err(damaged)
    };
    Ok((0..groups.len()).into_par_iter().map(read).collect::<Result<Vec<_>>>()?.concat())
}

/// The entries of all lists in an array and where each list starts, if it holds lists.
fn lists(array: &dyn Array) -> Option<(&ArrayRef, Vec<usize>)> {
    Some(match array.data_type() {
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            (list.values(), list.offsets().iter().map(|&at| at as usize).collect())
        }
        DataType::LargeList(_) => {
            let list = array.as_list::<i64>();
            (list.values(), list.offsets().iter().map(|&at| at as usize).collect())
        }
        &DataType::FixedSizeList(_, length) => {
            let starts = (0..=array.len()).map(|row| row * length as usize);
            (array.as_fixed_size_list().values(), starts.collect())
        }
        _ => return None,
    })
}

/// The values of one field in a batch, past any dictionary or list.
struct Column {
    outer: ArrayRef,
    values: ArrayRef,
    /// Where the values of each row start, unless that is at the row itself.
    places: Option<Vec<usize>>,
}

impl Column {
    /// `length` is that of each list, if the field is an embedding.
    fn new(outer: ArrayRef, name: &str, length: Option<usize>) -> Result<Self> {
        let (values, places) = match (lists(&outer).zip(length), outer.as_any_dictionary_opt()) {
            (Some(((values, starts), length)), _) => {
                let lengths = (0..outer.len()).filter(|&row| outer.is_valid(row));
                if let Some(other) =
                    lengths.map(|row| starts[row + 1] - starts[row]).find(|&own| own != length)
                {
                    refuse!(
                        "the lists in {} have {length} and {other} entries; give all one length, or leave them out with `columns`",
                        shown(name.as_bytes())
                    );
                }
                (values.clone(), Some(starts))
            }
            (_, Some(coded)) if !coded.values().is_empty() => {
                (coded.values().clone(), Some(coded.normalized_keys()))
            }
            _ => (outer.clone(), None),
        };
        Ok(Self { outer, values, places })
    }

    /// The place of a cell among the values, unless it is empty.
    #[inline]
    fn place(&self, row: usize, entry: usize) -> Option<usize> {
        let place = || self.places.as_ref().map_or(row, |places| places[row]) + entry;
        self.outer
            .is_valid(row)
            .then(place)
            .filter(|&at| self.places.is_none() || self.values.is_valid(at))
    }

    /// The value at a place, if its type is one of numbers.
    #[inline]
    fn number(&self, at: usize) -> Option<f64> {
        let values = self.values.as_ref();
        Some(downcast_integer_array!(
            values => values.value(at) as f64,
            DataType::Float16 => values.as_primitive::<Float16Type>().value(at).into(),
            DataType::Float32 => values.as_primitive::<Float32Type>().value(at).into(),
            DataType::Float64 => values.as_primitive::<Float64Type>().value(at),
            DataType::Decimal128(_, scale) => {
                values.as_primitive::<Decimal128Type>().value(at) as f64 / 10f64.powi((*scale).into())
            }
            _ => return None,
        ))
    }

    /// A cell as a table of text would hold it. Of a time or a record, only the type is given.
    fn text<'a>(&'a self, row: usize, entry: usize, buffer: &'a mut Vec<u8>) -> &'a [u8] {
        let (Some(at), values) = (self.place(row, entry), self.values.as_ref()) else { return &[] };
        buffer.clear();
        downcast_integer_array!(
            values => buffer.integer(values.value(at)),
            DataType::Utf8 => values.as_string::<i32>().value(at).as_bytes(),
            DataType::LargeUtf8 => values.as_string::<i64>().value(at).as_bytes(),
            DataType::Utf8View => values.as_string_view().value(at).as_bytes(),
            DataType::Binary => values.as_binary::<i32>().value(at),
            DataType::LargeBinary => values.as_binary::<i64>().value(at),
            DataType::BinaryView => values.as_binary_view().value(at),
            DataType::Boolean => buffer.text(if values.as_boolean().value(at) { "True" } else { "False" }),
            DataType::Null => &[],
            _ => match self.number(at) {
                Some(value) if value.is_nan() => &[],
                Some(value) => buffer.real(value),
                None => OPAQUE,
            },
        )
    }
}

/// What stands for a cell that is neither a number nor a text.
const OPAQUE: &[u8] = b"(a time or a record)";

/// A table in batches of rows, in which each entry of an embedding counts as a column.
pub struct Table {
    batches: Vec<RecordBatch>,
    /// The field and the entry of each column.
    columns: Vec<(usize, usize)>,
    /// The length of the lists of each field that is an embedding.
    lengths: Vec<Option<usize>>,
}

impl Table {
    pub fn new(bytes: Vec<u8>, format: Format) -> Result<(Self, Layout)> {
        // The decoders assert some things that a damaged file breaks.
        let whole = catch_unwind(AssertUnwindSafe(|| decode(bytes, format)))
            .unwrap_or_else(|_| Err(damaged("its parts do not fit")))?;
        let slices = |batch: &RecordBatch| -> Vec<_> {
            let rows = batch.num_rows();
            (0..rows).step_by(BATCH).map(|row| batch.slice(row, BATCH.min(rows - row))).collect()
        };
        let batches: Vec<_> = whole.iter().flat_map(slices).collect();
        let Some(schema) = batches.first().map(RecordBatch::schema) else {
            refuse!("the table has no rows; give one edge or one point a row");
        };
        let length = |field| {
            batches.iter().find_map(|batch| {
                let array = batch.column(field);
                let (_, starts) = lists(array).filter(|lists| lists.0.data_type().is_numeric())?;
                let row = (0..array.len()).find(|&row| array.is_valid(row))?;
                Some(starts[row + 1] - starts[row]).filter(|&length| length > 0)
            })
        };
        let lengths: Vec<_> = (0..schema.fields().len()).map(length).collect();
        let entries =
            |field: usize| (0..lengths[field].unwrap_or(1)).map(move |entry| (field, entry));
        let columns: Vec<_> = (0..lengths.len()).flat_map(entries).collect();
        let table = Self { batches, columns, lengths };
        let layout = table.layout(&schema)?;
        Ok((table, layout))
    }

    fn layout(&self, schema: &arrow_schema::Schema) -> Result<Layout> {
        let width = self.columns.len();
        let mut layout = Layout { width, columns: (0..width).collect(), ..Layout::default() };
        layout.dialect.decimal = Some(Decimal::Point);
        for (column, &(field, _)) in self.columns.iter().enumerate() {
            // pandas stores an index without a name under this one.
            let (name, kind) = (schema.field(field).name(), schema.field(field).data_type());
            layout.header.push(if name == "__index_level_0__" {
                "index".into()
            } else {
                name.clone()
            });
            let kind = if let DataType::Dictionary(_, values) = kind { values } else { kind };
            if !kind.is_numeric() && self.lengths[field].is_none() {
                layout.declared_text.push(column);
            }
        }
        let (rows, mut buffer) = (SAMPLE.min(1 + 100 * SAMPLE / width.max(1)), Vec::new());
        for batch in &self.batches {
            let batch = batch.slice(0, batch.num_rows().min(rows - layout.sample.len()));
            // Lists of uneven length are refused only if they are used.
            let fields: Vec<_> =
                (0..self.lengths.len()).map(|field| self.column(&batch, field).ok()).collect();
            for row in 0..batch.num_rows() {
                let mut texts = Texts::default();
                for &(field, entry) in &self.columns {
                    texts.push(
                        fields[field]
                            .as_ref()
                            .map_or(b"0", |own| own.text(row, entry, &mut buffer)),
                    );
                }
                layout.sample.push(texts);
            }
        }
        Ok(layout)
    }

    fn column(&self, batch: &RecordBatch, field: usize) -> Result<Column> {
        Column::new(
            batch.column(field).clone(),
            batch.schema_ref().field(field).name(),
            self.lengths[field],
        )
    }

    /// Some columns of a batch, each with its entry.
    fn select(&self, batch: &RecordBatch, columns: &[usize]) -> Result<Vec<(Arc<Column>, usize)>> {
        let mut selected = Vec::new();
        for run in columns.chunk_by(|&a, &b| self.columns[a].0 == self.columns[b].0) {
            let shared = Arc::new(self.column(batch, self.columns[run[0]].0)?);
            selected.extend(run.iter().map(|&column| (shared.clone(), self.columns[column].1)));
        }
        Ok(selected)
    }

    /// Runs `work` on each batch, with the number of its first row. The first error is given.
    fn map<T: Send>(
        &self,
        work: impl Fn(&RecordBatch, usize) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let starts = self
            .batches
            .iter()
            .scan(0, |next, batch| Some(std::mem::replace(next, *next + batch.num_rows())));
        let all: Vec<_> = self
            .batches
            .par_iter()
            .zip(starts.collect::<Vec<_>>())
            .map(|(batch, start)| work(batch, start))
            .collect();
        all.into_iter().collect()
    }

    /// The texts of some columns, row after row, in blocks.
    pub fn texts(&self, columns: &[usize]) -> Result<Vec<Texts>> {
        self.map(|batch, _| {
            let (columns, mut texts, mut buffer) =
                (self.select(batch, columns)?, Texts::default(), Vec::new());
            for row in 0..batch.num_rows() {
                columns
                    .iter()
                    .for_each(|(column, entry)| texts.push(column.text(row, *entry, &mut buffer)));
            }
            Ok(texts)
        })
    }

    /// The values of a whole embedding in single precision and without gaps, which stay as they are.
    fn singles(&self, columns: &[usize]) -> Option<Vec<f32>> {
        let field = self.columns[*columns.first()?].0;
        let length = self.lengths[field]?;
        columns
            .iter()
            .map(|&c| self.columns[c])
            .eq((0..length).map(|entry| (field, entry)))
            .then_some(())?;
        let mut all = Vec::new();
        for batch in &self.batches {
            let Column { outer, values, places } = self.column(batch, field).ok()?;
            let values: &Float32Array = values.as_primitive_opt()?;
            (outer.null_count() + values.null_count() == 0).then_some(())?;
            all.extend_from_slice(&values.values()[places?[0]..][..length * outer.len()]);
        }
        all.par_iter().all(|value| value.is_finite()).then_some(all)
    }
}

fn in_row(error: Error, row: usize) -> Error {
    Error::refused(format!("row {row} (from 0): {error}"))
}

/// Refuses columns whose cells cannot be told apart.
fn check_plain(layout: &Layout, columns: &[usize]) -> Result<()> {
    if let Some(&column) = columns.iter().find(|&&c| layout.values(c).next() == Some(OPAQUE)) {
        refuse!("{} holds times or records; save it as numbers or as text", layout.title(column));
    }
    Ok(())
}

impl Body for Table {
    fn edges(self, edges: &Edges) -> Result<Vec<Piece>> {
        let wanted: Vec<_> = edges.ends.into_iter().chain(edges.weight).collect();
        check_plain(edges.layout, &wanted)?;
        self.map(|batch, start| {
            let (columns, mut named) = (self.select(batch, &wanted)?, Named::default());
            let [mut first, mut second, mut third] = [const { Vec::new() }; 3];
            for row in 0..batch.num_rows() {
                let u = columns[0].0.text(row, columns[0].1, &mut first);
                let v = columns[1].0.text(row, columns[1].1, &mut second);
                let weight = columns.get(2).map_or(Some(Ok(1.0)), |(column, entry)| {
                    let number = column.number(column.place(row, *entry)?);
                    let parsed =
                        || edges.layout.number(column.text(row, *entry, &mut third), wanted[2], "");
                    Some(number.map_or_else(parsed, Ok))
                        .filter(|_| !number.is_some_and(f64::is_nan))
                });
                let empty =
                    [u.is_empty(), v.is_empty(), weight.is_none()].iter().position(|&empty| empty);
                let pushed = match (empty, weight) {
                    (None, Some(weight)) => weight.map(|weight| named.push([u, v], weight, 0)),
                    (at, _) => edges.lacking(wanted[at.unwrap_or(0)]).map(|()| named.dropped += 1),
                };
                pushed.map_err(|error| in_row(error, start + row))?;
            }
            named.run.lines = Default::default();
            Ok(named.finished())
        })
    }

    fn cells(self, wanted: &Wanted) -> Result<Cells> {
        check_plain(wanted.layout, &wanted.texts[..wanted.categories])?;
        let texts = self.texts(&wanted.texts)?;
        if let Some(singles) = self.singles(&wanted.numbers) {
            return Ok((singles.into(), texts));
        }
        let blocks = self.map(|batch, start| {
            let (columns, mut buffer) = (self.select(batch, &wanted.numbers)?, Vec::new());
            let mut values = Vec::with_capacity(batch.num_rows() * columns.len());
            for row in 0..batch.num_rows() {
                for ((column, entry), &place) in columns.iter().zip(&wanted.numbers) {
                    let number = column.place(row, *entry).and_then(|at| column.number(at));
                    let parsed = || wanted.number(column.text(row, *entry, &mut buffer), place);
                    let value = number.filter(|value| value.is_finite()).map_or_else(parsed, Ok);
                    values.push(value.map_err(|error| in_row(error, start + row))?);
                }
            }
            Ok(values)
        })?;
        Ok((joined(blocks).into(), texts))
    }
}

pub fn read(bytes: Vec<u8>, format: Format, options: &ReadOptions) -> Result<Input<'static>> {
    let ((table, layout), mut options) = (Table::new(bytes, format)?, options.clone());
    let mut chosen = select_columns(&options.columns, &layout.header, layout.width)?;
    let mut embedded: Vec<_> =
        (0..layout.width).filter(|&c| table.lengths[table.columns[c].0].is_some()).collect();
    let has_ends = table::names::endpoints(&layout.header).is_some();
    if chosen.is_empty() && options.role.map_or(!has_ends, |role| role == Role::Points) {
        if embedded.iter().any(|&c| table.columns[c].0 != table.columns[embedded[0]].0) {
            refuse!(
                "{} each hold lists of numbers; choose the points with `columns`",
                layout.titles(&embedded)
            );
        }
        chosen.append(&mut embedded);
        options.role = options.role.or(chosen.first().map(|_| Role::Points));
    }
    if chosen.iter().any(|&c| table.lengths[table.columns[c].0].is_some()) {
        options.role.get_or_insert(Role::Points);
    }
    table::interpret(table, &layout, &chosen, (format, ""), &options)
}
