//! Pajek networks: sections of vertices, edges, arcs, lists and matrices.

use cheeger::graph::Listing;

use super::nodes::has_labels;
use crate::error::refuse;
use crate::ids::Interner;
use crate::read::listed::{self, Listed, Run};
use crate::read::scan::{Cursor, parse_real};
use crate::read::text::Text;
use crate::{IdSource, Ids, Input, ReadOptions, Result};

/// The number, label and position of a vertex that has a line.
type Vertex<'a> = (u32, &'a [u8], Option<[f64; 3]>);

#[derive(Default)]
struct Network<'a> {
    count: usize,
    /// The vertices in the first mode of a two-mode network, or 0.
    first_mode: usize,
    vertices: Vec<Vertex<'a>>,
    run: Run,
    weighted: bool,
    /// Whether some section has directions.
    directed: bool,
}

/// Moves to the next line of the current section, if there is one.
fn in_section(cursor: &mut Cursor) -> bool {
    cursor.find_content(b"%#") && cursor.peek() != b'*'
}

impl<'a> Network<'a> {
    fn vertices(&mut self, cursor: &mut Cursor<'a>) -> Result<()> {
        let line = cursor.line;
        self.count = listed::check_vertex_count(cursor.integer("the number of vertices")?)
            .map_err(|e| e.at_line(line))?;
        if cursor.peek().is_ascii_digit() {
            self.first_mode =
                cursor.integer("the size of the first mode")?.min(self.count as u64) as usize;
        }
        cursor.next_line();
        while in_section(cursor) {
            let vertex = cursor.index("the vertex", self.count)?;
            let line = cursor.line;
            let (label, rest) = match cursor.next_line().trim_ascii_start() {
                [b'"', rest @ ..] => {
                    rest.split_at(memchr::memchr(b'"', rest).unwrap_or(rest.len()))
                }
                rest => rest
                    .split_at(rest.iter().position(u8::is_ascii_whitespace).unwrap_or(rest.len())),
            };
            let mut rest = Cursor::at(rest.get(1..).unwrap_or_default(), line);
            let [x, y, z] = [(); 3].map(|()| parse_real(rest.word()));
            self.vertices.push((vertex, label, x.zip(y).map(|(x, y)| [x, y, z.unwrap_or(0.0)])));
        }
        Ok(())
    }

    fn edges(&mut self, cursor: &mut Cursor, lists: bool, unweighted: bool) -> Result<()> {
        cursor.next_line();
        while in_section(cursor) {
            let u = cursor.index("the first end", self.count)?;
            while lists && !cursor.at_line_end() {
                // Pajek marks some neighbours with a sign, which says nothing of the edge.
                cursor.rest = cursor.rest.strip_prefix(b"-").unwrap_or(cursor.rest);
                self.run.push(u, cursor.index("a neighbour", self.count)?, 1.0, cursor.line);
            }
            if !lists {
                let v = cursor.index("the second end", self.count)?;
                // Words after the ends are drawing styles.
                let not_finite = || parse_real(cursor.clone().word()).is_some();
                let weighted = !unweighted
                    && (matches!(cursor.clone().peek(), b'0'..=b'9' | b'-' | b'+' | b'.')
                        || not_finite());
                self.run.push(
                    u,
                    v,
                    if weighted { cursor.real("the weight")? } else { 1.0 },
                    cursor.line,
                );
                self.weighted |= weighted;
            }
            cursor.next_line();
        }
        Ok(())
    }

    fn matrix(&mut self, cursor: &mut Cursor) -> Result<()> {
        cursor.next_line();
        let rows = if self.first_mode > 0 { self.first_mode } else { self.count };
        for u in 0..if self.first_mode < self.count { rows } else { 0 } {
            for v in self.first_mode..self.count {
                in_section(cursor);
                let weight = cursor.real("an entry of the matrix")?;
                if weight != 0.0 {
                    self.run.push(u as u32, v as u32, weight, cursor.line);
                }
            }
        }
        self.weighted = true;
        cursor.end_line()
    }
}

pub fn read(text: Text, options: &ReadOptions) -> Result<Input<'static>> {
    let bytes = text.into_bytes()?;
    let (mut cursor, mut network, mut found, mut notes) =
        (Cursor::at(&bytes, 1), Network::default(), false, Vec::new());
    while cursor.find_content(b"%#") {
        let word = cursor.word();
        let section = word.to_ascii_lowercase();
        let before = network.run.entries.pairs.len();
        match &*section {
            // In a project, the values for the vertices come under a line "*Vertices" too.
            b"*partition" | b"*vector" | b"*permutation" | b"*cluster" | b"*hierarchy"
                if !found =>
            {
                cursor.next_line();
                while cursor.find_content(b"%#")
                    && !cursor.clone().word().eq_ignore_ascii_case(b"*network")
                {
                    cursor.next_line();
                }
            }
            b"*vertices" if !found => {
                found = true;
                network.vertices(&mut cursor)?;
            }
            _ if !found => _ = cursor.next_line(),
            b"*edges" | b"*arcs" => network.edges(&mut cursor, false, options.unweighted)?,
            b"*edgeslist" | b"*arcslist" => network.edges(&mut cursor, true, options.unweighted)?,
            b"*matrix" => network.matrix(&mut cursor)?,
            b"*network" | b"*vertices" | b"*partition" | b"*vector" | b"*permutation"
            | b"*cluster" | b"*hierarchy" => {
                notes.push(format!(
                    "read the project's first network, which ends at line {}",
                    cursor.line
                ));
                break;
            }
            _ => return Err(cursor.unexpected(word, "a section such as *Edges")),
        }
        network.directed |=
            !section.starts_with(b"*edges") && network.run.entries.pairs.len() > before;
    }
    if !found {
        refuse!(
            "there is no line \"*Vertices\"; check that the file is a Pajek network, or give `format`"
        );
    }
    let Network { count, mut vertices, run, weighted, directed, .. } = network;
    let listing =
        if (weighted || options.directed) && !directed { Listing::Summed } else { Listing::Edges };
    listed::check_declared(count, run.entries.pairs.len() + vertices.len())?;
    vertices.sort_by_key(|vertex| vertex.0);
    vertices.dedup_by_key(|vertex| vertex.0);
    let mut ids = Ids::from_one(count);
    if options.ids == Some(IdSource::Label) {
        let mut labels = Interner::default();
        vertices
            .iter()
            .filter(|vertex| !vertex.1.is_empty())
            .for_each(|vertex| _ = labels.intern(vertex.1));
        has_labels(&labels, count, options)?;
        ids = Ids::from_texts(labels.texts);
    }
    let mut input = Listed { runs: vec![run], ids, listing, weighted }
        .into_input("a Pajek network", options)?;
    input.set_positions(vertices.iter().filter_map(|vertex| vertex.2).collect());
    input.notes.extend(notes);
    Ok(input)
}
