//! METIS meshes: the number of elements, then the nodes of each on a line of its own.

use cheeger::construct::{Lists, Mesh};
use cheeger::graph::MAX_VERTICES;

use crate::read::listed::check_declared;
use crate::read::scan::Cursor;
use crate::read::text::Text;
use crate::{Ids, Input, ReadOptions, Result};

pub fn read(text: Text, options: &ReadOptions) -> Result<Input<'static>> {
    let bytes = text.into_bytes()?;
    let mut cursor = Cursor::at(&bytes, 1);
    cursor.find_content(b"%");
    if cursor.rest.starts_with(b"MeshVersionFormatted") {
        return Err(
            cursor.error("this is a Medit mesh, which is not read; save it from Gmsh as .msh")
        );
    }
    let count = cursor.integer("the number of elements")?;
    let mut weights_each =
        if cursor.at_line_end() { 0 } else { cursor.integer("the number of weights")? };
    cursor.end_line()?;
    // METIS 4 put the element type there: triangle, tetrahedron, hexahedron or quadrangle.
    let mut first = cursor.clone();
    first.find_content(b"%");
    let fields =
        std::iter::repeat_with(|| first.word()).take_while(|word| !word.is_empty()).count();
    let typed = matches!((weights_each, fields), (1, 3) | (2, 4) | (3, 8) | (4, 4));
    if typed {
        weights_each = 0;
    }
    let (mut elements, mut weights) = (Lists::default(), Vec::new());
    for done in 0..count {
        cursor.expect_more(b"%", done, count, "elements")?;
        for _ in 0..weights_each {
            weights.push(cursor.weight("the element's weight")?);
        }
        while !matches!(cursor.peek(), b'\n' | b'%') {
            elements.add(cursor.index("a node", MAX_VERTICES)?);
        }
        if elements.close() == 0 {
            return Err(cursor.unexpected(b"", "a node"));
        }
        cursor.next_line();
    }
    cursor.expect_end(b"%")?;
    let nodes = elements.items().iter().max().map_or(0, |&last| last as usize + 1);
    check_declared(nodes, elements.items().len())?;
    let ids = [elements.count(), nodes].map(Ids::from_one);
    let mut input = super::inputs::mesh_input(
        "METIS",
        Mesh::new(nodes, elements, Vec::new())?,
        None,
        weights,
        ids,
        options,
    );
    input
        .notes
        .extend(typed.then(|| {
            "took the header's second number as the element type, as METIS 4 does".into()
        }));
    Ok(input)
}
