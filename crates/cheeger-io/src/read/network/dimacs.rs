//! DIMACS graphs: a line `p KIND n m`, then `e u v` or `a u v weight`.

use cheeger::graph::Listing;

use crate::error::refuse;
use crate::read::listed::{self, Listed, Run};
use crate::read::scan::Cursor;
use crate::read::text::{Block, Text};
use crate::{Content, Error, Ids, Input, ReadOptions, Result};

type VertexWeights = Vec<(u32, f64)>;

/// The edges of a block, whether any has a weight, and the weights of vertices.
fn parse(block: Block, n: usize, unweighted: bool) -> Result<(Run, (bool, VertexWeights))> {
    let (mut run, mut cursor, mut weighted) =
        (Run::for_lines(block.bytes), Cursor::new(block), false);
    let mut vertex_weights = Vec::new();
    // Lines of the kinds d, v and x describe a geometry, and those of PACE have no letter.
    while cursor.find_content(b"cdvx%#") {
        if cursor.peek() == b'n' {
            cursor.word();
            let vertex = cursor.index("the vertex", n)?;
            // A flow problem marks its source and its sink here.
            if !matches!(cursor.peek(), b's' | b't') {
                vertex_weights.push((vertex, cursor.real("the vertex's weight")?));
            }
            cursor.next_line();
            continue;
        }
        if matches!(cursor.peek(), b'a' | b'e') {
            cursor.word();
        }
        let (u, v) = (cursor.index("the first end", n)?, cursor.index("the second end", n)?);
        if unweighted || cursor.at_line_end() {
            run.push(u, v, 1.0, cursor.line);
            cursor.next_line();
        } else {
            run.push(u, v, cursor.real("the weight")?, cursor.line);
            weighted = true;
            cursor.end_line()?;
        }
    }
    Ok((run, (weighted, vertex_weights)))
}

pub fn read(mut text: Text, options: &ReadOptions) -> Result<Input<'static>> {
    let Some((header, line)) = text.next_content(b"c%#")? else {
        refuse!(
            "there is no line \"p KIND VERTICES EDGES\"; check that the file is a DIMACS graph"
        );
    };
    let mut cursor = Cursor::at(&header, line);
    let kind = match cursor.word() {
        b"p" => cursor.word(),
        word => return Err(cursor.unexpected(word, "the line \"p KIND VERTICES EDGES\"")),
    };
    let n = listed::check_vertex_count(cursor.integer("the number of vertices")?)
        .map_err(|e| e.at_line(line))?;
    let declared = cursor.integer("the number of edges")?;
    let (runs, (weighted, vertex_weights)): (Vec<_>, (Vec<_>, Vec<_>)) =
        text.parse(|block| parse(block, n, options.unweighted))?.into_iter().unzip();
    // The colouring benchmarks count an edge once or twice, however they list it.
    let found = listed::count(&runs) as u64;
    if found != declared && found * 2 != declared && found != declared.saturating_mul(2) {
        let problem = format!(
            "the header gives {declared} edges, but there are {found}; copy the file again or correct the header"
        );
        return Err(Error::refused(problem).at_line(line));
    }
    listed::check_declared(n, found as usize).map_err(|error| error.at_line(line))?;
    let weighted = weighted.contains(&true);
    let description =
        if weighted { "a DIMACS graph with its arc values as weights" } else { "a DIMACS graph" };
    let mut input = Listed { runs, ids: Ids::from_one(n), listing: Listing::Edges, weighted }
        .into_input(description, options)?;
    input.notes.extend(
        (found != declared).then(|| format!("the header gives {declared} edges for {found} lines")),
    );
    // In a problem of least cost, the values of the vertices are supplies.
    if kind != b"min"
        && vertex_weights.iter().any(|block| !block.is_empty())
        && let Content::Graph(graph) = input.content
    {
        let mut weights = vec![1.0; n];
        vertex_weights
            .iter()
            .flatten()
            .for_each(|&(vertex, weight)| weights[vertex as usize] = weight);
        let graph = graph.with_vertex_weights(weights, 1);
        let named = |error| Error::from(error).with_vertex_name(|vertex| (vertex + 1).to_string());
        input.content = Content::Graph(graph.map_err(named)?);
        input.description += ", with vertex weights";
    }
    Ok(input)
}
