//! Wavefront OBJ: lines `v x y z` and `f a b c …`, among others that do not shape the surface.

use cheeger::construct::Lists;

use crate::read::scan::{Cursor, leading_digits};
use crate::read::text::{Block, Text, whole_lines};
use crate::{Error, Input, ReadOptions, Result};

#[derive(Default)]
struct Piece {
    positions: Vec<[f64; 3]>,
    faces: Lists,
    /// The corners that count backwards: their place, their vertex from the start of this piece,
    /// and their line.
    relative: Vec<(usize, i64, u64)>,
    /// The largest corner, from 1, and its line.
    largest: (u64, u64),
}

/// Passes over a backslash that continues the line, and gives the next byte.
#[inline]
fn peek(cursor: &mut Cursor) -> u8 {
    while cursor.peek() == b'\\' {
        cursor.next_line();
    }
    cursor.peek()
}

impl Piece {
    fn parse(block: Block) -> Result<Self> {
        let (mut piece, mut cursor) = (Self::default(), Cursor::new(block));
        while cursor.find_content(b"#") {
            match cursor.word() {
                b"v" | b"V" => {
                    let mut position = [0.0; 3];
                    for value in &mut position {
                        peek(&mut cursor);
                        *value = cursor.coordinate()?;
                    }
                    piece.positions.push(position);
                }
                b"f" | b"F" => piece.face(&mut cursor)?,
                _ => {}
            }
            cursor.next_line();
        }
        Ok(piece)
    }

    fn face(&mut self, cursor: &mut Cursor) -> Result<()> {
        while !matches!(peek(cursor), b'\n' | b'#') {
            let backwards = cursor.peek() == b'-';
            let (index, length) = leading_digits(&cursor.rest[usize::from(backwards)..]);
            let word = cursor.word();
            let ends = matches!(word.get(length + usize::from(backwards)), None | Some(b'/'));
            if !ends || !(1..=u32::MAX.into()).contains(&index) {
                return Err(cursor.unexpected(word, "a vertex, counted from 1"));
            }
            if backwards {
                self.relative.push((
                    self.faces.items().len(),
                    self.positions.len() as i64 - index as i64,
                    cursor.line,
                ));
            } else if index > self.largest.0 {
                self.largest = (index, cursor.line);
            }
            self.faces.add(index as u32 - 1);
        }
        if self.faces.close() < 3 {
            return Err(
                cursor.error("the face has fewer than three corners; complete or remove it")
            );
        }
        Ok(())
    }
}

/// The length of the whole statements that `bytes` starts with.
fn whole_statements(bytes: &[u8]) -> usize {
    let mut length = whole_lines(bytes);
    while let Some(continued) = bytes[..length].trim_ascii_end().strip_suffix(b"\\") {
        length = whole_lines(continued);
    }
    length
}

pub fn read(text: Text, options: &ReadOptions) -> Result<Input<'static>> {
    let pieces = text.parse_cut(whole_statements, Piece::parse)?;
    let n: usize = pieces.iter().map(|piece| piece.positions.len()).sum();
    let (mut positions, mut faces) = (Vec::with_capacity(n), Lists::default());
    let missing = |line| {
        Error::refused(format!(
            "the face uses a vertex that is not among the {n}; correct it, or copy the file again"
        ))
        .at_line(line)
    };
    for mut piece in pieces {
        if piece.largest.0 > n as u64 {
            return Err(missing(piece.largest.1));
        }
        for (at, vertex, line) in piece.relative {
            piece.faces.items_mut()[at] =
                u32::try_from(positions.len() as i64 + vertex).map_err(|_| missing(line))?;
        }
        positions.extend(piece.positions);
        faces.append(&piece.faces);
    }
    super::inputs::surface_input(positions, &faces, 1, options)
}
