//! Files that list some vertices.

use std::path::Path;

use super::npy::Array;
use super::parse_real;
use super::source::Source;
use super::table::records::Records;
use super::table::{header, names};
use super::text::{Block, Text};
use crate::error::{refuse, shown};
use crate::ids::unguarded;
use crate::{Dataset, Error, Format, ReadOptions, Result};

/// An id as it is typed, with its line if it has one.
type Listed = (Vec<u8>, Option<u64>);

impl Dataset<'_> {
    /// Reads a set of the graph's vertices from an `.npy` vector, or a text with one column or one
    /// line. It holds their ids, or else a 0 or a 1 for every row of the input.
    pub fn read_vertices(&self, path: &Path) -> Result<Vec<u32>> {
        let rows = listed(path).and_then(|listed| self.rows_of(listed));
        Ok(self.vertices_in(&rows.map_err(|error| error.in_file(path.display()))?))
    }

    fn rows_of(&self, mut listed: Vec<Listed>) -> Result<Vec<u32>> {
        let finder = self.ids.finder();
        // NumPy saves whole numbers as 3.000e+00.
        let whole = |id: &[u8]| {
            parse_real(id).filter(|value| value.fract() == 0.0).map(|value| value.to_string())
        };
        let is_padded = |id: &[u8]| id.contains(&b'.');
        let find = |id: &[u8]| {
            let padded = || finder(whole(id).filter(|_| is_padded(id))?.as_bytes());
            finder(unguarded(id)).or_else(|| finder(id)).or_else(padded)
        };
        let is_header = |id: &[u8]| {
            let name = names::simplified(id);
            find(id).is_none() && (names::is_id(&name) || ["held", "boundary"].contains(&&*name))
        };
        if listed.first().is_some_and(|(id, _)| is_header(id)) {
            listed.remove(0);
        }
        let mark = |(id, _): &Listed| match &id.to_ascii_lowercase()[..] {
            b"true" => Some(true),
            b"false" => Some(false),
            _ => {
                parse_real(id).filter(|value| [0.0, 1.0].contains(value)).map(|value| value == 1.0)
            }
        };
        // Listing every vertex would hold them all, so this many entries can only be marks.
        if listed.len() == self.ids.count()
            && let Some(marks) = listed.iter().map(mark).collect::<Option<Vec<bool>>>()
        {
            return Ok((0..).zip(marks).filter(|&(_, mark)| mark).map(|(row, _)| row).collect());
        }
        let row = |(id, line): &Listed| {
            find(id).ok_or_else(|| {
                let (id, first) = (shown(id), self.ids.text(0));
                let error = Error::refused(format!(
                    "{id} is not the id of a vertex; use the input's own ids, such as {first}"
                ));
                line.iter().fold(error, |error, &line| error.at_line(line))
            })
        };
        listed.iter().map(row).collect()
    }
}

fn listed(path: &Path) -> Result<Vec<Listed>> {
    let source = Source::open(path)?;
    if Format::of_magic(source.start()) == Some(Format::Npy) {
        let length = source.length;
        let mut array = Array::open(source, length)?;
        if array.is_text() {
            return Ok(array
                .texts()?
                .iter()
                .map(|id| (AsRef::<[u8]>::as_ref(&id).to_vec(), None))
                .collect());
        }
        let ids: Vec<f64> = array.numbers(|value| value)?;
        return Ok(ids.iter().map(|id| (id.to_string().into_bytes(), None)).collect());
    }
    let text = Text::new(source)?;
    let dialect = header::layout(&text, Format::Edges, &ReadOptions::default())?.dialect;
    let bytes = text.into_bytes()?;
    let (mut records, mut listed, mut lines) =
        (Records::new(Block { bytes: &bytes, first_line: 1 }, dialect), Vec::new(), 0);
    while records.advance() {
        let fields = records.fields.iter().filter(|id| !id.is_empty());
        listed.extend(fields.map(|id| (id.to_vec(), Some(records.line))));
        lines += 1;
        if lines > 1 && listed.len() > lines {
            refuse!("the file has several columns; list the ids in one column, or on one line");
        }
    }
    Ok(listed)
}
