//! PLY, as text or in binary of either byte order.

use cheeger::construct::Lists;
use ply_rs_bw::parser::{Parser, Reader};
use ply_rs_bw::ply::{DefaultElement, ElementDef, Encoding, PropertyType};

use super::numbers::{Numbers, Storage};
use crate::error::refuse;
use crate::read::lossless_text;
use crate::read::scan::Cursor;
use crate::{Error, Input, ReadOptions, Result};

/// The longest header.
const MAX_HEADER: usize = 1 << 20;

/// What a property is used for.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Axis(usize),
    Corners,
    Nothing,
}

fn uses(element: &ElementDef) -> Result<Vec<(Use, &PropertyType)>> {
    let of = |name: &str, kind: &PropertyType| match (element.name.as_str(), name.as_bytes(), kind)
    {
        ("vertex", &[axis @ b'x'..=b'z'], PropertyType::Scalar(_)) => {
            Use::Axis(usize::from(axis - b'x'))
        }
        ("face", b"vertex_indices" | b"vertex_index", PropertyType::List(..)) => Use::Corners,
        _ => Use::Nothing,
    };
    let uses: Vec<_> =
        element.properties.values().map(|p| (of(&p.name, &p.data_type), &p.data_type)).collect();
    let has = |wanted| uses.iter().any(|found| found.0 == wanted);
    match element.name.as_str() {
        _ if element.count == 0 => Ok(uses),
        "vertex" if !has(Use::Axis(0)) || !has(Use::Axis(1)) => {
            refuse!("the vertices lack the properties x and y; export them with positions")
        }
        "face" if !has(Use::Corners) => {
            refuse!("the faces lack the list vertex_indices; export them with it")
        }
        "tristrips" => refuse!("the faces are stored as triangle strips; export them as triangles"),
        _ => Ok(uses),
    }
}

pub fn read(bytes: &[u8], options: &ReadOptions) -> Result<Input<'static>> {
    let (mut cursor, mut text) = (Cursor::at(bytes, 1), String::new());
    // Comments are blanked, since they come in any encoding.
    while !text.ends_with("end_header\n") {
        if cursor.is_done() || bytes.len() - cursor.rest.len() > MAX_HEADER {
            refuse!("there is no line \"end_header\"; check that the file is PLY");
        }
        let line = cursor.next_line().trim_ascii();
        let remark =
            line.is_empty() || line.starts_with(b"comment") || line.starts_with(b"obj_info");
        let line = if remark { "comment -".into() } else { lossless_text(line) };
        // meshio writes 64-bit integers, which PLY lacks. They are passed over as doubles are.
        let is_wide =
            |word: &&str| line.starts_with("property") && matches!(*word, "int64" | "uint64");
        let words: Vec<_> = line.split_whitespace().collect();
        if words.iter().any(is_wide)
            && text.contains("format binary")
            && (words[1] == "list" || matches!(words[words.len() - 1], "x" | "y" | "z"))
        {
            refuse!(
                "positions and lists of 64-bit integers are not part of PLY; save them in 32 bits"
            );
        }
        text += &words
            .iter()
            .map(|word| if is_wide(word) { "double" } else { word })
            .collect::<Vec<_>>()
            .join(" ");
        text.push('\n');
    }
    let header = Parser::<DefaultElement>::new()
        .read_header(&mut Reader::new(text.as_bytes()))
        .map_err(|error| {
            Error::refused("the PLY header cannot be read; export the file again")
                .at_line(error.line().unwrap_or(1) as u64)
        })?;
    let storage = match header.encoding {
        Encoding::Ascii => Storage::Text,
        Encoding::BinaryLittleEndian => Storage::LittleEndian,
        Encoding::BinaryBigEndian => Storage::BigEndian,
    };
    let n = header
        .elements
        .get("vertex")
        .map_or(0, |vertices| vertices.count as u64)
        .min(u32::MAX.into());
    let (mut numbers, mut positions, mut faces) =
        (Numbers { cursor, storage }, Vec::new(), Lists::default());
    for element in header.elements.values().filter(|element| !element.properties.is_empty()) {
        let (uses, is_vertex) = (uses(element)?, element.name == "vertex");
        let what = format!("a value of one of the {} \"{}\" elements", element.count, element.name);
        for _ in 0..element.count {
            let mut position = [0.0; 3];
            for &property in &uses {
                match property {
                    (Use::Axis(axis), PropertyType::Scalar(kind)) => {
                        position[axis] = numbers.real(kind, &what)?
                    }
                    (_, PropertyType::Scalar(kind)) => _ = numbers.real(kind, &what)?,
                    (Use::Corners, PropertyType::List(length, kind)) => {
                        for _ in 0..numbers.whole(length, &what)? {
                            match numbers.whole(kind, &what)? {
                                corner if corner < n => faces.add(corner as u32),
                                corner => return Err(numbers.error(format!("the corner {corner} is not among the {n} vertices; count them from 0"))),
                            }
                        }
                        faces.close();
                    }
                    (_, PropertyType::List(length, kind)) => {
                        (0..numbers.whole(length, &what)?)
                            .try_for_each(|_| numbers.real(kind, &what).map(drop))?;
                    }
                }
            }
            if storage == Storage::Text {
                numbers.cursor.end_line()?;
            }
            if is_vertex {
                positions.push(position);
            }
        }
    }
    if storage == Storage::Text {
        numbers.cursor.expect_end(b"")?;
    }
    super::inputs::surface_input(positions, &faces, 0, options)
}
