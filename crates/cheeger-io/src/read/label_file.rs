//! Files with a label for each vertex.

use std::path::Path;

use cheeger::NONE;

use super::npy::Array;
use super::source::Source;
use super::table::{Dialect, Layout, Records, names};
use super::text::{Block, Text};
use crate::error::{refuse, shown};
use crate::ids::Interner;
use crate::{Error, Format, Ids, Labels, Result};

/// The labels of the rows that have these ids.
pub fn read_label_rows(path: &Path, ids: &Ids) -> Result<Labels> {
    let source = Source::open(path)?;
    match Format::of_magic(source.start()) {
        Some(Format::Npy) => from_array(source),
        Some(Format::Png) => {
            from_numbers(&super::geometry::image::read_labels(&source.into_bytes()?)?)
        }
        Some(Format::Npz | Format::Xlsx) if Format::of_path(path) == Some(Format::Npz) => {
            refuse!("labels are not read from an .npz archive; save them as .npy")
        }
        Some(Format::Npz | Format::Xlsx) => {
            let sheet = super::xlsx::sheet(&source.into_bytes()?, &Default::default())?;
            from_table(Source::new(&sheet.text[..], None)?, ids)
        }
        _ => from_table(source, ids),
    }
}

fn from_table(source: Source, ids: &Ids) -> Result<Labels> {
    let text = Text::new(source)?;
    let layout = Layout::detect(&text, None)?;
    let bytes = text.into_bytes()?;
    let whole = Block { bytes: &bytes, first_line: 1 };
    let body = Block { bytes: &bytes[layout.start..], first_line: layout.first_line };
    let [id, label] = match layout.columns[..] {
        [] | [_] => return Ok(one_a_line(whole, ids.count())),
        _ => {
            let id = layout.find(names::is_id).unwrap_or(layout.columns[0]);
            let other = layout.columns.iter().copied().find(|&column| column != id);
            let classes = || {
                let others = layout.columns.iter().copied().filter(|&column| column != id);
                others.filter(|&column| names::is_class(&layout.name(column)))
            };
            // In Gephi's tables the "Label" is a name for each node, and the classes come later.
            let shared = classes().find(|&column| !layout.is_distinct(column));
            [id, shared.or(classes().next()).or(other).unwrap_or(1)]
        }
    };
    by_id(Records::new(body, layout.dialect), [id, label], ids).or_else(|error| {
        // Lines such as "Iris setosa" look like two columns until "Iris" proves to be no id.
        let find = ids.finder();
        let has_ids = layout.sample.iter().any(|row| find(row.field(id)).is_some());
        let lines = one_a_line(whole, ids.count());
        let fits = layout.dialect.delimiter.is_none() && lines.indices.len() == ids.count();
        let worded = layout.sample.iter().all(|row| super::parse_real(row.field(id)).is_none());
        if fits && worded && !has_ids { Ok(lines) } else { Err(error) }
    })
}

fn from_array(source: Source) -> Result<Labels> {
    let length = source.length;
    let mut array = Array::open(source, length)?;
    if array.shape.iter().filter(|&&length| length != 1).count() > 1 {
        refuse!("the array has the shape {:?}; give a vector with one label a vertex", array.shape);
    }
    if array.is_text() {
        return Ok(Labels::from_names(array.texts()?));
    }
    from_numbers(&array.numbers(|value| if value.is_nan() { -1.0 } else { value })?)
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
    let (mut records, mut known, mut indices) =
        (Records::new(block, dialect), Interner::default(), Vec::new());
    while records.advance() {
        indices.push(known.intern(unguarded(records.field(0))));
    }
    // A header is the one line too many, and is neither a number nor a class.
    if indices.len() == rows + 1
        && !indices[1..].contains(&0)
        && super::parse_real(known.texts.get(0)).is_none()
    {
        indices.remove(0);
    }
    Labels::from_interned(indices, &known)
}

fn by_id(mut records: Records, [id, label]: [usize; 2], ids: &Ids) -> Result<Labels> {
    let (find, mut known) = (ids.finder(), Interner::default());
    let (mut indices, mut first) = (vec![NONE; ids.count()], true);
    while records.advance() {
        let (id, line) = (records.field(id), records.line);
        let may_be_header = std::mem::take(&mut first) && super::parse_real(id).is_none();
        let Some(row) = find(unguarded(id)).or_else(|| find(id)) else {
            let names_column = names::is_id(&names::simplified(id))
                || names::is_class(&names::simplified(records.field(label)));
            if may_be_header && (id.is_empty() || names_column) {
                continue;
            }
            let problem = format!(
                "{} is not the id of a vertex; use the input's own ids, such as {}",
                shown(id),
                ids.text(0)
            );
            return Err(Error::refused(problem).at_line(line));
        };
        let index = known.intern(unguarded(records.field(label)));
        if ![NONE, index].contains(&std::mem::replace(&mut indices[row as usize], index)) {
            let problem =
                format!("vertex {} has another label on an earlier line; keep one", shown(id));
            return Err(Error::refused(problem).at_line(line));
        }
    }
    Ok(Labels::from_interned(indices, &known))
}

/// A field without the apostrophe that kept it text in a spreadsheet.
fn unguarded(field: &[u8]) -> &[u8] {
    field.strip_prefix(b"'").filter(|rest| crate::write::needs_guard(rest)).unwrap_or(field)
}
