//! Files with a label for each vertex.

use std::path::Path;

use cheeger::NONE;

use super::columnar::Table;
use super::geometry::image;
use super::npy::Array;
use super::source::Source;
use super::table::layout::{Layout, field};
use super::table::records::Records;
use super::table::{dialect::Dialect, header, names};
use super::text::{Block, Text};
use super::{parse_real, xlsx};
use crate::error::{refuse, shown};
use crate::format::Foreign;
use crate::ids::{Interner, unguarded};
use crate::{Coverage, Dataset, Error, Format, Ids, Labels, ReadOptions, Result};

impl Dataset<'_> {
    /// Reads labels for the graph's vertices: an `.npy` vector, one value a line, rows of id and
    /// class, or for an image a mask.
    pub fn read_labels(&self, path: &Path, coverage: Coverage) -> Result<Labels> {
        Source::open(path)
            .and_then(|source| self.labels_of_source(source, path))
            .and_then(|by_row| self.labels_by_vertex(by_row, coverage))
            .and_then(|labels| labels.without_doubt(coverage))
            .map_err(|error| error.in_file(path.display()))
    }

    /// A number for each row of the input, in the same forms. It is NaN where none is given.
    pub(crate) fn read_number_rows(&self, path: &Path) -> Result<Vec<f64>> {
        let source = Source::open(path)?;
        if Format::of_magic(source.start()) == Some(Format::Npy) {
            let length = source.length;
            let mut array = Array::open(source, length)?;
            if array.shape.iter().filter(|&&length| length != 1).count() > 1 {
                refuse!(
                    "the array has the shape {:?}; give a vector with one value a vertex",
                    array.shape
                );
            }
            return array.numbers(|value| value);
        }
        let Labels { indices, names } = self.labels_of_source(source, path)?;
        let number = |index: u32| match names.get(index as usize).map(String::as_bytes) {
            None | Some(b"") => Ok(f64::NAN),
            Some(name) => parse_real(name).ok_or_else(|| {
                Error::refused(format!(
                    "{} is not a number; write numbers such as 1234.5",
                    shown(name)
                ))
            }),
        };
        indices.into_iter().map(number).collect()
    }

    fn labels_of_source(&self, source: Source, path: &Path) -> Result<Labels> {
        match Format::of_magic(source.start()) {
            Some(Format::Npy) => self.labels_of_array(source),
            Some(Format::Png) => {
                let (values, shape) = image::read_labels(&source.into_bytes()?)?;
                self.check_mask(&shape).and_then(|()| from_numbers(&values))
            }
            Some(format @ (Format::Parquet | Format::Arrow)) => {
                from_columns(source.into_bytes()?, format, &self.ids)
            }
            Some(Format::Npz | Format::Xlsx) if Format::of_path(path) == Some(Format::Npz) => {
                refuse!("labels are not read from an .npz archive; save them as .npy")
            }
            Some(Format::Npz | Format::Xlsx) => {
                let sheet = xlsx::sheet(&source.into_bytes()?, &Default::default())?;
                from_table(Source::new(&sheet.text[..], None)?, &self.ids)
            }
            _ => match Foreign::of_magic(source.start()).or(Foreign::of_path(path)) {
                Some(format) => {
                    refuse!("labels are not read from {}; save them as .csv or .npy", format.name)
                }
                None => from_table(source, &self.ids),
            },
        }
    }

    /// Refuses a height and a width that are not those of the image.
    fn check_mask(&self, shape: &[usize]) -> Result<()> {
        match self.geometry.image.as_ref().map(|image| [image.height(), image.width()]) {
            Some([height, width]) if shape != [height, width] => refuse!(
                "the labels have the shape {shape:?}, but the image has {height} rows of {width} \
                 pixels; give a mask of that shape"
            ),
            _ => Ok(()),
        }
    }

    fn labels_of_array(&self, source: Source) -> Result<Labels> {
        let length = source.length;
        let mut array = Array::open(source, length)?;
        let shape: Vec<_> = array.shape.iter().copied().filter(|&length| length != 1).collect();
        if shape.len() > 1 && self.geometry.image.is_none() {
            refuse!(
                "the array has the shape {:?}; give a vector with one label a vertex",
                array.shape
            );
        } else if shape.len() > 1 {
            self.check_mask(&shape)?;
        }
        let mut labels = if array.is_text() {
            Labels::from_names(array.texts()?)
        } else {
            from_numbers(&array.numbers(|value| if value.is_nan() { -1.0 } else { value })?)?
        };
        if let (&[height, width], true) = (&shape[..], array.fortran) {
            let by_row =
                (0..height * width).map(|at| labels.indices[at % width * height + at / width]);
            labels.indices = by_row.collect();
        }
        Ok(labels)
    }
}

/// The columns of the ids and of the labels, in a table of several.
fn id_and_label(layout: &Layout) -> Option<[usize; 2]> {
    let id = layout.find(names::is_id).or(layout.columns.first().copied())?;
    let others = || layout.columns.iter().copied().filter(|&column| column != id);
    let classes = || others().filter(|&column| names::is_class(&layout.name(column)));
    // In Gephi's tables the "Label" is a name for each node, and the classes come later.
    let shared = classes().find(|&column| !layout.is_distinct(column));
    Some([id, shared.or(classes().next()).or(others().next())?])
}

fn from_columns(bytes: Vec<u8>, format: Format, ids: &Ids) -> Result<Labels> {
    let (table, layout) = Table::new(bytes, format)?;
    let Some(columns) = id_and_label(&layout) else {
        return Ok(Labels::from_names(
            table.texts(&layout.columns)?.iter().flat_map(|block| block.iter()),
        ));
    };
    let (mut found, find) = (ById::new(ids), ids.finder());
    for block in table.texts(&columns)? {
        for at in (0..block.count()).step_by(2) {
            found.add(find(block.get(at)), block.get(at), block.get(at + 1))?;
        }
    }
    Ok(found.labels())
}

fn from_table(source: Source, ids: &Ids) -> Result<Labels> {
    let text = Text::new(source)?;
    let layout = header::layout(&text, Format::Edges, &ReadOptions::default())?;
    let bytes = text.into_bytes()?;
    let whole = Block { bytes: &bytes, first_line: 1 };
    let body = Block { bytes: &bytes[layout.start..], first_line: layout.first_line };
    let Some([id, label]) = id_and_label(&layout) else {
        return Ok(one_a_line(whole, ids.count()));
    };
    by_id(Records::new(body, layout.dialect), [id, label], ids).or_else(|error| {
        // Lines such as "Iris setosa" look like two columns until "Iris" proves to be no id.
        let find = ids.finder();
        let has_ids = layout.sample.iter().any(|row| find(field(row, id)).is_some());
        let lines = one_a_line(whole, ids.count());
        let fits = layout.dialect.delimiter.is_none() && lines.indices.len() == ids.count();
        let worded = layout.sample.iter().all(|row| parse_real(field(row, id)).is_none());
        if fits && worded && !has_ids { Ok(lines) } else { Err(error) }
    })
}

fn from_numbers(values: &[f64]) -> Result<Labels> {
    if let Some(at) = values.iter().position(|value| value.fract() != 0.0 || value.abs() > 9e15) {
        refuse!(
            "entry {at} (from 0) is {}; give integers of up to 15 digits as labels",
            values[at]
        );
    }
    let (mut known, mut buffer) = (Interner::default(), itoa::Buffer::new());
    let indices =
        values.iter().map(|&v| known.intern(buffer.format(v as i64).as_bytes())).collect();
    Ok(Labels::from_interned(indices, &known))
}

fn one_a_line(block: Block, rows: usize) -> Labels {
    let dialect = Dialect { delimiter: Some(b'\n'), ..Dialect::default() };
    let (mut known, mut indices, mut blank) = (Interner::default(), Vec::new(), 0);
    for line in block.bytes.split_inclusive(|&byte| byte == b'\n') {
        let mut record = Records::new(Block { bytes: line, first_line: 1 }, dialect);
        match line.trim_ascii() {
            [] => {
                indices.push(NONE);
                blank += 1;
            }
            // pandas writes an unknown label as "".
            text if record.advance() || !dialect.starts_comment(text) => {
                indices.push(known.intern(unguarded(record.field(0))));
            }
            _ => {}
        }
    }
    // A header is the one line too many, and is neither a number nor a class.
    let named = known.texts.iter().next().is_some_and(|first| parse_real(first).is_none())
        && indices.iter().filter(|&&index| index == 0).count() == 1;
    let fits = |count: usize| count == rows || named && count == rows + 1;
    // Blank lines are unknown labels only where the count needs them.
    if fits(indices.len() - blank) || !fits(indices.len()) {
        indices.retain(|&index| index != NONE);
    }
    if named && indices.len() == rows + 1 {
        indices.retain(|&index| index != 0);
    }
    Labels::from_interned(indices, &known)
}

/// Labels that come with the ids of their vertices.
struct ById<'a> {
    ids: &'a Ids,
    known: Interner,
    indices: Vec<u32>,
}

impl<'a> ById<'a> {
    fn new(ids: &'a Ids) -> Self {
        Self { ids, known: Interner::default(), indices: vec![NONE; ids.count()] }
    }

    fn add(&mut self, row: Option<u32>, id: &[u8], label: &[u8]) -> Result<()> {
        let Some(row) = row else {
            refuse!(
                "{} is not the id of a vertex; use the input's own ids, such as {}",
                shown(id),
                self.ids.text(0)
            );
        };
        let index = self.known.intern(label);
        if ![NONE, index].contains(&std::mem::replace(&mut self.indices[row as usize], index)) {
            refuse!("vertex {} has another label on an earlier line; keep one", shown(id));
        }
        Ok(())
    }

    fn labels(self) -> Labels {
        Labels::from_interned(self.indices, &self.known)
    }
}

fn by_id(mut records: Records, [id, label]: [usize; 2], ids: &Ids) -> Result<Labels> {
    let (find, mut found, mut first) = (ids.finder(), ById::new(ids), true);
    while records.advance() {
        let (id, label) = (records.field(id), records.field(label));
        let row = find(unguarded(id)).or_else(|| find(id));
        let names_columns = || {
            id.is_empty()
                || names::is_id(&names::simplified(id))
                || names::is_class(&names::simplified(label))
        };
        if !(std::mem::take(&mut first)
            && row.is_none()
            && parse_real(id).is_none()
            && names_columns())
        {
            found
                .add(row, id, unguarded(label))
                .map_err(|error| Error::at_line(error, records.line))?;
        }
    }
    Ok(found.labels())
}
