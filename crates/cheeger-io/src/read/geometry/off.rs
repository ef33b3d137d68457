//! OFF: counts, then a line for each vertex and for each face, either perhaps with a colour.

use cheeger::construct::Lists;

use crate::read::scan::Cursor;
use crate::read::text::Text;
use crate::{Input, ReadOptions, Result};

pub fn read(text: Text, options: &ReadOptions) -> Result<Input<'static>> {
    let bytes = text.into_bytes()?;
    let mut cursor = Cursor::at(&bytes, 1);
    cursor.find_content(b"#");
    // The keyword may be missing, or run into the first count.
    let letters = cursor.rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let keyword = &cursor.rest[..letters];
    if letters > 0
        && (!keyword.to_ascii_uppercase().ends_with(b"OFF") || keyword.ends_with(b"nOFF"))
    {
        return Err(cursor.unexpected(keyword, "OFF in three dimensions"));
    }
    cursor.rest = &cursor.rest[letters..];
    cursor.find_content(b"#");
    let (n, face_count) =
        (cursor.integer("the number of vertices")?, cursor.integer("the number of faces")?);
    cursor.next_line();
    let (mut positions, mut faces) = (Vec::new(), Lists::default());
    for done in 0..n {
        cursor.expect_more(b"#", done, n, "vertices")?;
        positions.push([cursor.coordinate()?, cursor.coordinate()?, cursor.coordinate()?]);
        cursor.next_line();
    }
    for done in 0..face_count {
        cursor.expect_more(b"#", done, face_count, "faces")?;
        for _ in 0..cursor.integer("the number of corners")? {
            match cursor.integer("a corner")? {
                corner if corner < n => faces.add(corner as u32),
                corner => {
                    return Err(cursor.error(format!(
                        "the corner {corner} is not among the {n} vertices; count them from 0"
                    )));
                }
            }
        }
        faces.close();
        cursor.next_line();
    }
    cursor.expect_end(b"#")?;
    super::inputs::surface_input(positions, &faces, 0, options)
}
