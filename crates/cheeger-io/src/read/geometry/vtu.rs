//! VTK's XML unstructured grids: arrays as text, in base64 or appended, compressed or not.

use std::borrow::Cow;
use std::io::Read;

use base64::Engine;
use memchr::{memchr, memmem};
use quick_xml::events::{BytesStart, Event};

use super::vtk::{Grid, Scalar, damaged};
use crate::error::{refuse, shown};
use crate::read::scan::parse_real;
use crate::{Input, ReadOptions, Result};

/// How the file stores its binary arrays.
struct Layout<'a> {
    header: Scalar,
    big_endian: bool,
    compressor: String,
    appended: &'a [u8],
    is_raw: bool,
}

fn attribute(tag: &BytesStart, name: &str) -> String {
    let found = tag.try_get_attribute(name).ok().flatten();
    found.map(|found| String::from_utf8_lossy(found.value.as_bytes()).into()).unwrap_or_default()
}

/// Decodes text in which a header and its data may each be padded.
fn from_base64(text: &[u8]) -> Result<Vec<u8>> {
    let text: Vec<u8> = text.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).collect();
    let (mut rest, mut bytes) = (&text[..], Vec::new());
    while !rest.is_empty() {
        let end = memchr(b'=', rest).map_or(rest.len(), |at| (at / 4 * 4 + 4).min(rest.len()));
        let decoded =
            base64::engine::general_purpose::STANDARD.decode_vec(&rest[..end], &mut bytes);
        decoded.map_err(|_| damaged("an array is not in base64"))?;
        rest = &rest[end..];
    }
    Ok(bytes)
}

impl Layout<'_> {
    /// The bytes of the array that `stored` starts with.
    fn unpack<'s>(&self, mut stored: &'s [u8]) -> Result<Cow<'s, [u8]>> {
        let mut take = |count: f64, size: usize| {
            let taken = stored.split_off(..(count as usize).saturating_mul(size));
            taken.ok_or_else(|| damaged("the file ends within an array"))
        };
        let (size, numbers) = (self.header.1, |bytes| self.header.decode(bytes, self.big_endian));
        let first = numbers(take(1.0, size)?)[0];
        if self.compressor.is_empty() {
            return Ok(take(first, 1)?.into());
        }
        let (block, mut bytes) = (numbers(take(2.0, size)?)[0] as usize, Vec::new());
        for length in numbers(take(first, size)?) {
            let packed = take(length, 1)?;
            let is_sound = match &*self.compressor {
                "vtkZLibDataCompressor" => {
                    let mut decoder = flate2::read::ZlibDecoder::new(packed).take(block as u64);
                    decoder.read_to_end(&mut bytes).is_ok()
                }
                // LZ4 shrinks nothing to less than a 255th.
                "vtkLZ4DataCompressor" => {
                    lz4_flex::block::decompress(packed, block.min(256 * packed.len()))
                        .map(|own| bytes.extend(own))
                        .is_ok()
                }
                other => refuse!(
                    "the arrays are packed by {}; save the grid with zlib, LZ4 or no compression",
                    shown(other.as_bytes())
                ),
            };
            if !is_sound {
                return Err(damaged("a compressed array is damaged"));
            }
        }
        Ok(bytes.into())
    }

    /// `text` is the content of the tag, and `offsets` are those of all appended arrays.
    fn array(&self, tag: &BytesStart, text: &[u8], offsets: &[usize]) -> Result<Vec<f64>> {
        let stored: Cow<[u8]> = match &*attribute(tag, "format") {
            "binary" => from_base64(text)?.into(),
            "appended" => {
                let start = offset(tag).unwrap_or(usize::MAX);
                let rest =
                    self.appended.get(start..).ok_or_else(|| damaged("an array is missing"))?;
                if self.is_raw {
                    rest.into()
                } else {
                    let later = offsets.iter().filter(|&&at| at > start).map(|at| at - start);
                    let end = later.fold(memchr(b'<', rest).unwrap_or(rest.len()), usize::min);
                    from_base64(&rest[..end])?.into()
                }
            }
            _ => {
                let words = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
                let numbers = words.map(parse_real).collect::<Option<_>>();
                return numbers.ok_or_else(|| damaged("an array holds more than numbers"));
            }
        };
        Ok(Scalar::named(&attribute(tag, "type"))?.decode(&self.unpack(&stored)?, self.big_endian))
    }
}

fn offset(tag: &BytesStart) -> Option<usize> {
    attribute(tag, "offset").trim().parse().ok()
}

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Input<'static>> {
    // Appended bytes are no XML.
    let (xml, tail) = bytes.split_at(memmem::find(bytes, b"<AppendedData").unwrap_or(bytes.len()));
    let (opening, appended) = tail.split_at(memchr(b'_', tail).map_or(tail.len(), |at| at + 1));
    let (mut reader, mut tags) = (quick_xml::Reader::from_reader(xml), Vec::new());
    loop {
        match reader.read_event().map_err(|_| damaged("the XML is malformed"))? {
            Event::Start(tag) | Event::Empty(tag) => {
                let rest = xml.get(reader.buffer_position() as usize..).unwrap_or_default();
                tags.push((tag, &rest[..memchr(b'<', rest).unwrap_or(0)]));
            }
            Event::Eof => break,
            _ => {}
        }
    }
    let named = |name: &'static str| {
        tags.iter().map(|(tag, _)| tag).filter(move |tag| tag.name().as_ref() == name)
    };
    let is_grid = |tag: &&BytesStart| attribute(tag, "type") == "UnstructuredGrid";
    let (Some(file), &[piece]) =
        (named("VTKFile").find(is_grid), &named("Piece").collect::<Vec<_>>()[..])
    else {
        refuse!("this is not an unstructured grid in one piece; merge it, and save it as .vtu");
    };
    let layout = Layout {
        header: Scalar('u', if attribute(file, "header_type") == "UInt64" { 8 } else { 4 }),
        big_endian: attribute(file, "byte_order") == "BigEndian",
        compressor: attribute(file, "compressor"),
        appended,
        is_raw: memmem::find(opening, b"raw").is_some(),
    };
    let offsets: Vec<usize> = tags.iter().filter_map(|(tag, _)| offset(tag)).collect();
    let (mut grid, mut section) = (Grid::default(), "");
    for (tag, text) in &tags {
        let name = tag.name().into_inner();
        if matches!(name, "Points" | "Cells" | "CellData" | "PointData" | "FieldData") {
            section = name;
        }
        let place = match (name, section, &*attribute(tag, "Name")) {
            ("DataArray", "Points", _) => Some(&mut grid.points),
            ("DataArray", "Cells", "connectivity") => Some(&mut grid.connectivity),
            ("DataArray", "Cells", "offsets") => Some(&mut grid.ends),
            ("DataArray", "Cells", "types") => Some(&mut grid.types),
            ("DataArray", "CellData", array) => grid.cell_data(array),
            _ => None,
        };
        if let Some(place) = place {
            *place = layout.array(tag, text, &offsets)?;
        }
    }
    let stated = |name| attribute(piece, name).trim().parse().unwrap_or(0usize);
    let counts = [stated("NumberOfPoints").saturating_mul(3), stated("NumberOfCells")];
    if counts != [grid.points.len(), grid.ends.len()] {
        return Err(damaged("the arrays do not have the stated numbers of points and cells"));
    }
    grid.into_input(options)
}
