//! The three formats, with 64-bit vertex numbers.

use cheeger::distributed::{Rows, Team, owner, sort};
use cheeger::graph::Listing;

use super::entries::{Entry, assemble};
use super::range::{Range, block};
use super::{Shard, agree};
use crate::error::refuse;
use crate::read::matrix_market::{MatrixHeader, check_count};
use crate::read::metis::MetisHeader;
use crate::read::scan::Cursor;
use crate::read::table::names;
use crate::read::{ReadOptions, dense};
use crate::{Error, Ids, Result};

const COMMENTS: &[u8] = b"%#";

pub fn metis(team: Team<'_>, range: &mut Range, options: &ReadOptions) -> Result<Shard> {
    let (text, header_line) = range.head(COMMENTS, |_| true)?;
    let header = MetisHeader::parse(Cursor::new(block(&text, header_line)))?;
    let (mut rows, mut lines) = (Rows { offsets: vec![0], ..Rows::default() }, Vec::new());
    let mut filled = 0;
    range.parse(team, |bytes, line| {
        let parsed = header.parse_rows(block(bytes, line), |cursor| {
            cursor.wide_index("a neighbour", header.vertices)
        })?;
        let (first, base) = (rows.count(), rows.neighbors.len());
        if base + parsed.neighbors.len() > cheeger::graph::MAX_EDGES {
            refuse!("one rank would hold over 2³¹ entries; use more ranks");
        }
        filled = parsed.last_filled.map_or(filled, |row| first + row + 1);
        rows.offsets.extend(parsed.ends.iter().map(|end| base as u32 + end));
        rows.neighbors.extend(parsed.neighbors);
        rows.weights.extend(parsed.weights);
        rows.vertex_weights.extend(parsed.vertex_weights);
        lines.push((first, parsed.lines));
        Ok(())
    })?;

    // Blank lines past the last vertex are no vertices, and its own may lack the line feed.
    let starts = team.starts(rows.count());
    let (first, count, n) = (starts[team.rank()], starts[team.ranks()], header.vertices);
    let unended = count + 1 == n && header.constraints == 0;
    if (count < n && !unended) || team.any(filled > 0 && first + filled as u64 > n) {
        let problem = format!(
            "the header gives {n} vertices, but {count} lines follow; correct the header, or copy the file again"
        );
        return Err(Error::refused(problem).at_line(header_line));
    }
    let own = rows.count() + usize::from(unended && team.rank() + 1 == team.ranks());
    rows.offsets.resize(1 + own.min(n.saturating_sub(first) as usize), rows.neighbors.len() as u32);
    let (starts, listed) = (team.starts(rows.count()), team.count(rows.neighbors.len()) as u64);
    if team.any(rows.vertex_weights.len() != rows.count() * header.constraints) {
        refuse!("a line is blank; give that vertex's weight");
    }

    let ids = Ids::Range { first: starts[team.rank()] + 1, count: rows.count() };
    let (mut notes, mut loops, mut one_way) = (Vec::new(), 0, options.unweighted);
    if options.unweighted || options.symmetrize.is_some() || rows.validate(team).is_err() {
        let line = |v: usize| {
            let (start, map) = &lines[lines.partition_point(|block| block.0 <= v) - 1];
            map.line(v - start).unwrap_or(0)
        };
        let entry = |v: usize, at: usize| Entry {
            ends: [first + v as u64, rows.neighbors[at]],
            weight: rows.weights.get(at).copied().unwrap_or(1.0),
            line: line(v),
        };
        let entries = (0..rows.count())
            .flat_map(|v| (rows.offsets[v]..rows.offsets[v + 1]).map(move |at| (v, at as usize)))
            .map(|(v, at)| entry(v, at))
            .collect();
        let (merged, tally) = assemble(
            team,
            &starts,
            entries,
            (Listing::Adjacency, header.weighted),
            options,
            &|v| v + 1,
        )?;
        rows = Rows { vertex_weights: rows.vertex_weights, ..merged };
        (notes, loops, one_way) =
            (tally.notes(), tally.loops as u64, one_way || tally.symmetrized > 0);
    }
    header.check_edges(listed, loops, one_way).map_err(|error| error.at_line(header_line))?;
    Ok(Shard { rows, ids, description: "a METIS graph", notes })
}

pub fn matrix_market(team: Team<'_>, range: &mut Range, options: &ReadOptions) -> Result<Shard> {
    let (banner, line) = range.head(b"", |_| true)?;
    let header = MatrixHeader::parse(Cursor::new(block(&banner, line)))?;
    if header.dense {
        refuse!("many ranks do not read the layout \"array\"; save the matrix as \"coordinate\"");
    }
    let (options, note) =
        dense::pattern_options(header.special(), options).map_err(|error| error.at_line(line))?;
    let (sizes, line) = range.head(COMMENTS, |_| true)?;
    let mut cursor = Cursor::new(block(&sizes, line));
    let (n, columns) =
        (cursor.integer("the number of rows")?, cursor.integer("the number of columns")?);
    let declared = cursor.integer("the number of entries")?;
    if n != columns {
        return Err(dense::not_square(n as usize, columns as usize).at_line(line));
    }
    let mut entries = Vec::new();
    range.parse(team, |bytes, line| {
        let mut cursor = Cursor::new(block(bytes, line));
        while cursor.find_content(COMMENTS) {
            let ends = [cursor.wide_index("the row", n)?, cursor.wide_index("the column", n)?];
            entries.push(Entry { ends, weight: header.value(&mut cursor)?, line: cursor.line });
            cursor.end_line()?;
        }
        Ok(())
    })?;
    check_count(declared, team.count(entries.len()), line)?;
    crate::read::listed::check_declared(n as usize, declared as usize)
        .map_err(|error| error.at_line(line))?;
    let starts: Vec<u64> = (0..=team.ranks())
        .map(|rank| (u128::from(n) * rank as u128 / team.ranks() as u128) as u64)
        .collect();
    let listing = if header.triangle { Listing::Triangle } else { Listing::Matrix };
    let (rows, tally) =
        assemble(team, &starts, entries, (listing, header.parts > 0), &options, &|v| v + 1)?;
    let ids = Ids::Range { first: starts[team.rank()] + 1, count: rows.count() };
    Ok(Shard {
        rows,
        ids,
        description: "a Matrix Market matrix",
        notes: tally.notes().into_iter().chain(note).collect(),
    })
}

pub fn edge_list(team: Team<'_>, range: &mut Range, options: &ReadOptions) -> Result<Shard> {
    let is_separator = |byte: &u8| b",;".contains(byte);
    let (first, line) = range.head(COMMENTS, |line| !line.trim_ascii()[0].is_ascii_digit())?;
    let fields = first
        .split(|byte| is_separator(byte) || byte.is_ascii_whitespace())
        .filter(|field| !field.is_empty());
    let fields: Vec<String> = fields.map(names::simplified).collect();
    let has_header = !first.trim_ascii()[0].is_ascii_digit();
    let weighted = fields.len() == 3;
    if !(2..=3).contains(&fields.len())
        || has_header
            && !(names::are_endpoints(&fields[0], &fields[1])
                && fields[2..].iter().all(|name| names::is_weight(name)))
    {
        let problem = "many ranks read edge lists of two integer ids and an optional weight, under an optional header such as source,target,weight; make one with `cheeger convert`";
        return Err(Error::refused(problem).at_line(line));
    }
    let mut entries = Vec::new();
    range.parse(team, |bytes, line| {
        bytes.iter_mut().filter(|byte| is_separator(byte)).for_each(|byte| *byte = b' ');
        let mut cursor = Cursor::new(block(bytes, line));
        while cursor.find_content(COMMENTS) {
            let ends = [plain_id(&mut cursor)?, plain_id(&mut cursor)?];
            entries.push(Entry {
                ends,
                weight: if weighted { cursor.real("the weight")? } else { 1.0 },
                line: cursor.line,
            });
            cursor.end_line()?;
        }
        Ok(())
    })?;

    // Vertices are the distinct ids in ascending order.
    let mut ids: Vec<u64> = entries.iter().flat_map(|entry| entry.ends).collect();
    ids.sort_unstable();
    ids.dedup();
    let mut ids = sort::merge(team, ids, |&id| id);
    ids.dedup();
    ids.shrink_to_fit();
    let starts = team.starts(ids.len());
    let leads: Vec<(u64, usize)> = team
        .each([ids.len() as u64, ids.first().copied().unwrap_or(0)])
        .iter()
        .zip(0..)
        .filter(|(each, _)| each[0] > 0)
        .map(|(each, rank)| (each[1], rank))
        .collect();
    agree(
        team,
        if leads.is_empty() {
            Err(Error::refused("there are no edges; give at least one"))
        } else {
            Ok(())
        },
    )?;
    let mut ends: Vec<u64> = entries.iter().flat_map(|entry| entry.ends).collect();
    let holder = |id: u64| leads[leads.partition_point(|lead| lead.0 <= id) - 1].1;
    team.ask(&mut ends, holder, |id| {
        starts[team.rank()] + ids.partition_point(|&own| own < id) as u64
    });
    entries.iter_mut().zip(ends.as_chunks().0).for_each(|(entry, &ends)| entry.ends = ends);
    drop(ends);
    let name = |vertex: u64| {
        let mut asked = [vertex];
        team.ask(
            &mut asked,
            |vertex| owner(&starts, vertex),
            |vertex| ids[(vertex - starts[team.rank()]) as usize],
        );
        asked[0]
    };
    let (rows, tally) =
        assemble(team, &starts, entries, (Listing::Edges, weighted), options, &name)?;
    Ok(Shard {
        rows,
        ids: Ids::Numbers(ids),
        description: if weighted {
            "an edge list with weights in column 3"
        } else {
            "an edge list"
        },
        notes: tally.notes(),
    })
}

/// An id that one machine would also read as an integer: `007` is text there.
fn plain_id(cursor: &mut Cursor) -> Result<u64> {
    let word = cursor.word();
    let is_plain =
        word.iter().all(u8::is_ascii_digit) && (word.len() == 1 || word.first() != Some(&b'0'));
    let id = str::from_utf8(word).ok().filter(|_| is_plain).and_then(|text| text.parse().ok());
    id.ok_or_else(|| cursor.unexpected(word, "an integer id, the only kind that many ranks read"))
}
