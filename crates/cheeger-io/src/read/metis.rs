//! METIS graphs: a header, then the neighbours of each vertex on a line of its own.

use cheeger::graph::{Listing, MAX_EDGES, Refusal};

use super::listed::{LineMap, check_vertex_count};
use super::scan::Cursor;
use super::text::{Block, Text};
use crate::error::refuse;
use crate::{Content, Error, Ids, Input, ReadOptions, Result};

/// The first line of a METIS graph.
#[derive(Clone, Copy, Debug)]
pub struct MetisHeader {
    /// The number of vertices.
    pub vertices: u64,
    /// The number of edges.
    pub edges: u64,
    /// Whether each line starts with the vertex's size.
    pub sizes: bool,
    /// The number of weights of each vertex.
    pub constraints: usize,
    /// Whether each neighbour is followed by a weight.
    pub weighted: bool,
}

/// The lines of some consecutive vertices.
#[derive(Clone, Debug, Default)]
pub struct MetisRows<T = u32> {
    /// Where each vertex's neighbours end.
    pub ends: Vec<u32>,
    /// The neighbours, counted from 0.
    pub neighbors: Vec<T>,
    /// The weight of each edge, if the file has them.
    pub weights: Vec<f64>,
    /// The weights of the vertices whose lines are not blank.
    pub vertex_weights: Vec<f64>,
    /// The first row that is blank.
    pub first_blank: Option<usize>,
    /// The last row that is not blank.
    pub last_filled: Option<usize>,
    /// The line of each row.
    pub lines: LineMap,
}

impl MetisHeader {
    /// Parses the header's line.
    pub fn parse(mut line: Cursor) -> Result<Self> {
        let vertices = line.integer("the number of vertices")?;
        let edges = line.integer("the number of edges")?;
        let mut optional = |what| match line.peek() {
            b'\n' | b'%' | b'#' => Ok(0),
            _ => line.integer(what),
        };
        let (code, count) =
            (optional("the format code")?, optional("the number of vertex weights")?);
        if ![0, 1, 10, 11, 100, 101, 110, 111].contains(&code) {
            return Err(line.error(format!(
                "the format code is {code}; give up to three digits, each 0 or 1"
            )));
        }
        let has_weights = code / 10 % 10 == 1;
        if count > 1 && !has_weights {
            return Err(line.error(format!(
                "the header gives {count} weights a vertex, but its format code gives none; use \
                 the code 010 or 011"
            )));
        }
        line.end_line()?;
        let constraints = if has_weights { count.max(1) as usize } else { 0 };
        Ok(Self { vertices, edges, sizes: code >= 100, constraints, weighted: code % 10 == 1 })
    }

    /// Holds the header against the number of entries. If they may be `one_way`, it may count each.
    pub fn check_edges(&self, listed: u64, loops: u64, one_way: bool) -> Result<()> {
        // Writers count a self-loop, which is listed once, as one edge, half of one or none.
        let agrees = (listed - loops..=listed + loops).contains(&self.edges.saturating_mul(2));
        if !(agrees || one_way && self.edges == listed) {
            refuse!(
                "the header gives {} edges, but the lines list {}; correct the header, which counts \
                 each edge once",
                self.edges,
                listed as f64 / 2.0
            );
        }
        Ok(())
    }

    /// Parses a block of the lines after the header.
    pub fn parse_rows<T: Default>(
        &self,
        block: Block,
        neighbor: impl Fn(&mut Cursor) -> Result<T>,
    ) -> Result<MetisRows<T>> {
        let (mut rows, mut cursor) = (MetisRows::default(), Cursor::new(block));
        rows.neighbors.reserve(block.bytes.len() / 6);
        while !cursor.is_done() {
            let (first, row) = (cursor.peek(), rows.ends.len());
            if first == b'%' || first == b'#' {
                cursor.next_line();
                continue;
            }
            if first == b'\n' {
                rows.first_blank.get_or_insert(row);
            } else {
                rows.last_filled = Some(row);
                if self.sizes {
                    cursor.real("the vertex's size")?;
                }
                for _ in 0..self.constraints {
                    rows.vertex_weights.push(cursor.real("a vertex weight")?);
                }
                while !matches!(cursor.peek(), b'\n' | b'%' | b'#') {
                    rows.neighbors.push(neighbor(&mut cursor)?);
                    if self.weighted {
                        rows.weights.push(cursor.real("an edge weight")?);
                    }
                }
            }
            rows.lines.record(row, cursor.line);
            rows.ends.push(rows.neighbors.len() as u32);
            cursor.next_line();
        }
        Ok(rows)
    }
}

pub fn read(mut text: Text, options: &ReadOptions) -> Result<Input<'static>> {
    let Some((line, header_line)) = text.next_content(b"%#")? else {
        refuse!("the file is empty; a METIS graph starts with its numbers of vertices and edges");
    };
    let header = MetisHeader::parse(Cursor::at(&line, header_line))?;
    let n = check_vertex_count(header.vertices).map_err(|error| error.at_line(header_line))?;
    let blocks =
        text.parse(|block| header.parse_rows(block, |cursor| cursor.index("a neighbour", n)))?;
    let (rows, lines) = join(blocks, &header).map_err(|error| error.at_line(header_line))?;
    let at_vertex = |error: Error, vertex: usize| {
        let (first, map) = &lines[lines.partition_point(|block| block.0 <= vertex) - 1];
        map.line(vertex - first).into_iter().fold(error, Error::at_line)
    };
    let MetisRows { ends: offsets, neighbors, weights, vertex_weights, .. } = rows;
    let listed = neighbors.len() as u64;
    let (ids, weights) = (Ids::from_one(n), header.weighted.then_some(weights));
    let refused = |refusal: Refusal| {
        let error = Error::refused(refusal.describe(|vertex| ids.text(vertex as usize)));
        match refusal {
            Refusal::Unequal { pair: [_, v], weights: [0.0, _] } => at_vertex(error, v as usize),
            Refusal::Unequal { pair, .. } | Refusal::Weight { pair, .. } => {
                at_vertex(error, pair[0] as usize)
            }
            _ => error,
        }
    };
    let (mut graph, tally) = options
        .rules()
        .read_csr(offsets, neighbors, weights, Listing::Adjacency)
        .map_err(refused)?;
    let one_way = tally.symmetrized > 0 || options.unweighted;
    header
        .check_edges(listed, tally.loops as u64, one_way)
        .map_err(|error| error.at_line(header_line))?;
    let mut description = String::from("a METIS graph");
    if header.constraints > 0 {
        graph = graph.with_vertex_weights(vertex_weights, header.constraints).map_err(|error| {
            match error {
                cheeger::Error::Vertex { vertex, .. } => {
                    at_vertex(Error::from(error).with_vertex_name(|v| ids.text(v)), vertex)
                }
                other => other.into(),
            }
        })?;
        description += " with vertex weights";
    }
    let mut input = Input::new(description, Content::Graph(graph), ids);
    input.notes = tally.notes();
    if header.sizes {
        input.notes.push("ignored the vertex sizes".into());
    }
    Ok(input)
}

/// Joins the blocks into one, whose `ends` start with a 0, and gives each block's first vertex
/// with its lines.
fn join(
    blocks: Vec<MetisRows>,
    header: &MetisHeader,
) -> Result<(MetisRows, Vec<(usize, LineMap)>)> {
    let n = header.vertices as usize;
    let total = |length: fn(&MetisRows) -> usize| blocks.iter().map(length).sum::<usize>();
    let (count, entries) = (total(|rows| rows.ends.len()), total(|rows| rows.neighbors.len()));
    if entries / 2 > MAX_EDGES {
        return Err(cheeger::Error::from(Refusal::TooLarge).into());
    }
    // An isolated last vertex leaves no trace when the final line feed is left off.
    let unended = count + 1 == n && header.constraints == 0 && entries as u64 / 2 == header.edges;
    if count < n && !unended {
        refuse!(
            "the header gives {n} vertices, but only {count} lines follow; the file is cut short, \
             or lacks the blank lines of isolated vertices"
        );
    }
    let (mut all, mut lines) = (MetisRows::default(), Vec::new());
    all.ends.reserve(count + 2);
    all.ends.push(0);
    all.neighbors.reserve(entries);
    all.weights.reserve(total(|rows| rows.weights.len()));
    for rows in blocks {
        let (first, base) = (all.ends.len() - 1, all.neighbors.len() as u32);
        let fault = |row, problem: String| {
            rows.lines.line(row).into_iter().fold(Error::refused(problem), Error::at_line)
        };
        if let Some(row) = rows.last_filled.filter(|row| first + row >= n) {
            let problem = format!(
                "there are more lines than the header's {n} vertices; a blank line stands for an \
                 isolated vertex, so remove any others or correct the header"
            );
            return Err(fault(row, problem));
        }
        if let Some(row) = rows.first_blank.filter(|row| first + row < n && header.constraints > 0)
        {
            return Err(fault(row, "the line is blank; give the vertex's weight".into()));
        }
        all.ends.extend(rows.ends.iter().map(|end| base + end));
        all.neighbors.extend(rows.neighbors);
        all.weights.extend(rows.weights);
        all.vertex_weights.extend(rows.vertex_weights);
        lines.push((first, rows.lines));
    }
    all.ends.resize(n + 1, entries as u32);
    Ok((all, lines))
}
