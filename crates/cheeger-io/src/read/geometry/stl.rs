//! STL: loose triangles, as text or in binary, whose equal corners are welded into vertices.

use cheeger::construct::Lists;
use hashbrown::HashMap;

use crate::error::refuse;
use crate::read::scan::Cursor;
use crate::read::source::Source;
use crate::read::text::{Block, Text};
use crate::{Input, ReadOptions, Result};

const HEADER: usize = 84;
const RECORD: usize = 50;
/// Coordinates below this share of the largest are rounding noise around 0, as `sin(2π)` is.
const NOISE: f64 = 1e-12;

/// The corners in a block of text, its number of closed facets, and whether its last line ends
/// a solid.
fn parse(block: Block) -> Result<(Vec<[f64; 3]>, usize, Option<bool>)> {
    let (mut cursor, mut corners, mut facets, mut ended) =
        (Cursor::new(block), Vec::new(), 0, None);
    while cursor.find_content(b"") {
        let word = cursor.word();
        let is = |keyword: &str| word.eq_ignore_ascii_case(keyword.as_bytes());
        if is("vertex") {
            corners.push([cursor.coordinate()?, cursor.coordinate()?, cursor.coordinate()?]);
        } else if is("endfacet") {
            facets += 1;
        } else if !["facet", "outer", "endloop", "solid", "endsolid", "end", "color"]
            .into_iter()
            .any(is)
        {
            return Err(cursor.unexpected(word, "a keyword of STL"));
        }
        ended = Some(is("endsolid") || is("end"));
        cursor.next_line();
    }
    Ok((corners, facets, ended))
}

/// Numbers the distinct corners by their first appearance.
fn weld(
    corners: impl Iterator<Item = [f64; 3]> + Clone,
    triangles: usize,
) -> (Vec<[f64; 3]>, Lists) {
    let noise = NOISE
        * corners
            .clone()
            .flatten()
            .filter(|x| x.is_finite())
            .fold(0.0, |most, x| x.abs().max(most));
    let mut known =
        HashMap::with_capacity_and_hasher(triangles / 2, foldhash::fast::RandomState::default());
    let (mut positions, mut faces) = (Vec::new(), Lists::default());
    for (at, corner) in corners.enumerate() {
        let key = corner.map(|x| if x.abs() <= noise { 0 } else { x.to_bits() });
        faces.add(*known.entry(key).or_insert_with(|| {
            positions.push(corner);
            positions.len() as u32 - 1
        }));
        if at % 3 == 2 {
            faces.close();
        }
    }
    (positions, faces)
}

/// Whether a file with these first bytes is binary. Those may start with "solid" too, but text
/// has no bytes as small as those of a count.
pub fn is_binary(start: &[u8]) -> bool {
    let wide_text = start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff");
    !wide_text && start.len() >= HEADER && start[HEADER - 4..].iter().any(|&byte| byte < b'\t')
}

pub fn read_binary(source: Source, options: &ReadOptions) -> Result<Input<'static>> {
    let bytes = source.into_bytes()?;
    let declared = bytes[HEADER - 4..HEADER]
        .iter()
        .rev()
        .fold(0, |count, &byte| count << 8 | usize::from(byte));
    let records = bytes[HEADER..].as_chunks::<RECORD>().0;
    if records.len() != declared {
        refuse!(
            "the header gives {declared} triangles, but there are {}; copy or export the file again",
            records.len()
        );
    }
    let corners =
        records.iter().flat_map(|record| record[12..48].as_chunks::<4>().0.as_chunks::<3>().0);
    let (positions, faces) =
        weld(corners.map(|corner| corner.map(|x| f32::from_le_bytes(x).into())), declared);
    super::inputs::surface_input(positions, &faces, 0, options)
}

pub fn read_text(text: Text, options: &ReadOptions) -> Result<Input<'static>> {
    let blocks = text.parse(parse)?;
    let (corners, facets) =
        blocks.iter().fold((0, 0), |sum, block| (sum.0 + block.0.len(), sum.1 + block.1));
    if blocks.iter().rev().find_map(|block| block.2) != Some(true) {
        refuse!("the file does not end with \"endsolid\"; it is cut short, so copy it again");
    }
    if corners != 3 * facets {
        refuse!("there are {corners} corners in {facets} facets; give each facet three");
    }
    let (positions, faces) = weld(blocks.iter().flat_map(|block| &block.0).copied(), facets);
    super::inputs::surface_input(positions, &faces, 0, options)
}
