//! The three formats, with 64-bit vertex numbers.

use std::path::Path;

use cheeger::distributed::{Rows, Team, owner, sort};
use cheeger::graph::Listing;

use super::entries::{Entry, assemble};
use super::range::{Range, block};
use super::share::{Shard, agree};
use crate::error::refuse;
use crate::error::shown;
use crate::format::Foreign;
use crate::read::dense;
use crate::read::matrix_market::{MatrixHeader, check_count};
use crate::read::metis::MetisHeader;
use crate::read::scan::{Cursor, leading_digits};
use crate::read::source::Source;
use crate::read::table::edges::{Edges, check_recurrence, dropped_note};
use crate::read::table::layout::Layout;
use crate::read::table::records::Records;
use crate::read::table::{header, role};
use crate::read::text::Text;
use crate::{Error, Format, Ids, ReadOptions, Result, Role};

const COMMENTS: &[u8] = b"%#";

pub fn metis(team: Team<'_>, range: &mut Range, options: &ReadOptions) -> Result<Shard> {
    let (text, header_line) = range.head(COMMENTS)?;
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
            (notes_of(&tally), tally.loops as u64, one_way || tally.symmetrized > 0);
    }
    header.check_edges(listed, loops, one_way).map_err(|error| error.at_line(header_line))?;
    Ok(Shard { rows, ids, description: "a METIS graph".into(), notes })
}

pub fn matrix_market(team: Team<'_>, range: &mut Range, options: &ReadOptions) -> Result<Shard> {
    let (banner, line) = range.head(b"")?;
    let header = MatrixHeader::parse(Cursor::new(block(&banner, line)))?;
    if header.dense {
        refuse!("many ranks do not read the layout \"array\"; save the matrix as \"coordinate\"");
    }
    let (options, note) =
        dense::pattern_options(header.special(), options).map_err(|error| error.at_line(line))?;
    let (sizes, line) = range.head(COMMENTS)?;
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
        description: "a Matrix Market matrix".into(),
        notes: notes_of(&tally).into_iter().chain(note).collect(),
    })
}

/// Added to the ids of the second mode of a two-mode network, which so come after the first.
const SECOND_MODE: u64 = 1 << 63;

/// The layout and the format of a table, and its KONECT banner, as one machine finds them.
fn table_head(path: &Path, options: &ReadOptions) -> Result<(Layout, Format, String)> {
    let text = Text::new(Source::open(path)?)?;
    let format = options.format.or(Format::of_banner(text.head())).or(Format::of_path(path));
    let format = format.or_else(|| Format::of_text(text.head())).unwrap_or(Format::Table);
    let is_table =
        format.is_edge_list() || matches!(format, Format::Csv | Format::Tsv | Format::Table);
    if !is_table || options.format.is_none() && Foreign::of_path(path).is_some() {
        refuse!("{ONLY}");
    }
    Ok((header::layout(&text, format, options)?, format, Format::konect_banner(text.head())))
}

pub const ONLY: &str = "many ranks read only METIS, Matrix Market and integer edge lists; make one with `cheeger convert`";

pub fn edge_list(
    team: Team<'_>,
    range: &mut Range,
    path: &Path,
    options: &ReadOptions,
) -> Result<Shard> {
    let (layout, format, banner) = agree(team, table_head(path, options))?;
    let chosen = crate::options::select_columns(&options.columns, &layout.header, layout.width)?;
    let role = role::choose(&layout, &chosen, format, options)?;
    if role.is_some_and(|role| role != Role::Edges) {
        refuse!("{ONLY}");
    }
    if role.is_none() && !layout.header.is_empty() {
        refuse!("the header names no ends of edges, as source,target does; pass `as=edges`");
    }
    let edges = Edges::choose(&layout, &chosen, (format, &banner), options)?;
    range.skip(layout.start, layout.first_line)?;
    let (mut entries, mut dropped) = (Vec::new(), 0);
    let second = if edges.two_mode { SECOND_MODE } else { 0 };
    range.parse(team, |bytes, line| {
        let mut records = Records::new(block(bytes, line), layout.dialect);
        while records.advance() {
            let mut add = || {
                match edges.row(&records)? {
                    Some(([u, v], weight)) => {
                        let ends = [plain_id(u, second)?, plain_id(v, second)? + second];
                        entries.push(Entry { ends, weight, line: records.line });
                    }
                    None => dropped += 1,
                }
                Ok(())
            };
            if !layout.repeats_header(&records) {
                add().map_err(|error: Error| error.at_line(records.line))?;
            }
        }
        Ok(())
    })?;
    let (listing, weighted, description) =
        edges.reading(|| team.any(entries.iter().any(|entry| entry.weight != 1.0)));

    // Vertices are the distinct ids in ascending order.
    let mut ids: Vec<u64> = entries.iter().flat_map(|entry| entry.ends).collect();
    ids.sort_unstable();
    ids.dedup();
    let mut ids = sort::merge(team, ids, |&id| id);
    ids.dedup();
    ids.shrink_to_fit();
    let starts = team.starts(ids.len());
    if role.is_none() {
        let count = starts[team.ranks()] as usize;
        check_recurrence(count, count, team.count(entries.len()))?;
    }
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
    let (rows, tally) = assemble(team, &starts, entries, (listing, weighted), options, &name)?;
    let of_mode =
        |&id: &u64| format!("{}{}", if id < second { 'a' } else { 'b' }, id % SECOND_MODE);
    let ids = if edges.two_mode {
        Ids::Texts(ids.iter().map(of_mode).collect())
    } else {
        Ids::Numbers(ids)
    };
    let dropped = Some(team.count(dropped)).filter(|&rows| rows > 0).map(dropped_note);
    let notes =
        notes_of(&tally).into_iter().chain(edges.notes).chain(dropped).chain(layout.notes.clone());
    Ok(Shard { rows, ids, description, notes: notes.collect() })
}

/// An id that one machine would also read as an integer, and that leaves the bit `spare` free.
#[inline]
fn plain_id(id: &[u8], spare: u64) -> Result<u64> {
    let value = match leading_digits(id) {
        (value, length) if length == id.len() && id[0] != b'0' => Some(value),
        _ => crate::ids::plain_integer(id).and_then(|id| u64::try_from(id).ok()),
    };
    value
        .filter(|value| value & spare == 0)
        .ok_or_else(|| Error::refused(format!("the id {} is no plain integer; {ONLY}", shown(id))))
}

fn notes_of(tally: &cheeger::graph::Tally) -> Vec<String> {
    let loops = "on many ranks, the modularity leaves out the self-loops too";
    tally.notes().into_iter().chain((tally.loops > 0).then(|| loops.into())).collect()
}
