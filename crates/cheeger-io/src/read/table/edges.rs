//! Steps 4 and 5 for a table with one edge a row: its columns, and then its rows.

use cheeger::graph::Listing;

use super::dialect::{Dialect, is_cell_error};
use super::layout::{Layout, is_missing};
use super::names;
use super::records::Records;
use crate::error::{counted, refuse, shown};
use crate::read::listed::{Listed, Run, count};
use crate::read::numbering::{Named, Piece, number_blocks, number_two_modes, separate_ends};
use crate::read::scan::{Cursor, leading_digits, parse_real};
use crate::read::text::Block;
use crate::read::two_mode;
use crate::{Error, Format, Ids, Input, Missing, ReadOptions, Result};

/// The ids of the ends, and the weight.
type Edge<'a> = ([&'a [u8]; 2], f64);

/// Where the parts of an edge are in its row, and what the file declares about them.
pub struct Edges<'a> {
    pub layout: &'a Layout,
    pub ends: [usize; 2],
    pub weight: Option<usize>,
    /// Whether the two columns number their vertices separately.
    pub two_mode: bool,
    /// Whether a row with an empty cell is left out.
    pub drops: bool,
    /// Whether the weight is in a dictionary of attributes, as NetworkX writes them.
    dictionary: bool,
    undirected: bool,
    /// Whether the ids are numbers, among which `NA` is no name but a gap.
    numbered: bool,
    format: Format,
    options: &'a ReadOptions,
    pub notes: Vec<String>,
}

impl<'a> Edges<'a> {
    /// `banner` is the first line of a KONECT file, such as `% bip posweighted`.
    pub fn choose(
        layout: &'a Layout,
        chosen: &[usize],
        (format, banner): (Format, &str),
        options: &'a ReadOptions,
    ) -> Result<Self> {
        let declares = |word| banner.split_whitespace().any(|own| own == word);
        let usable = &layout.columns[usize::from(layout.has_index() && layout.columns.len() > 2)..];
        let ends = match (chosen, names::endpoints(&layout.header), usable) {
            (&[u, v] | &[u, v, _], ..) | ([], Some([u, v]), _) | ([], _, &[u, v, ..]) => [u, v],
            ([], ..) => {
                let problem = "the rows have one field, but an edge has two ends; separate them by a comma, a tab or a space";
                return Err(Error::refused(problem).at_line(layout.first_line));
            }
            _ => {
                return Err(Error::usage(
                    "`columns` takes the two ends of an edge and perhaps its weight; list two or three",
                ));
            }
        };
        if options.missing == Some(Missing::Mean) {
            return Err(Error::usage("only points take `missing=mean`; pass `missing=drop`"));
        }
        let weight = match chosen {
            _ if options.unweighted => None,
            _ if declares("dynamic") => refuse!(
                "the network is dynamic, so its lines add and remove edges; pass `unweighted` \
                 for every edge that ever existed, or give the edges at one moment"
            ),
            [_, _, weight @ ..] => weight.first().copied(),
            _ if declares("unweighted") => None,
            _ if !banner.is_empty() => usable.get(2).copied(),
            _ if format == Format::Ncol && layout.width <= 3 && layout.header.is_empty() => Some(2),
            _ => weight_column(layout, ends)?,
        };
        let holds =
            |column, test: fn(&[u8]) -> bool| layout.values(column).next().is_some_and(test);
        let dictionary =
            weight.is_some_and(|column| holds(column, |field| field.starts_with(b"{")));
        // Gephi says of each edge whether it is directed.
        let kind = layout.find(|name| name == "type").filter(|&column| holds(column, |_| true));
        let undirected = declares("sym")
            || kind
                .is_some_and(|c| layout.values(c).all(|f| f.eq_ignore_ascii_case(b"undirected")));
        let unused = |column: &usize| !ends.contains(column) && weight != Some(*column);
        let ignored: Vec<_> = layout.columns.iter().copied().filter(unused).collect();
        let mut notes = Vec::new();
        if chosen.is_empty() && !options.unweighted {
            let named = |&c: &usize| dictionary || names::is_weight(&layout.name(c));
            let taken =
                weight.filter(|c| !named(c) && holds(*c, |_| true)).map(|c| layout.title(c));
            notes.extend(
                taken.map(|title| format!("took {title} as the weights; `unweighted` ignores it")),
            );
            notes.extend(
                (!ignored.is_empty()).then(|| format!("ignored {}", layout.titles(&ignored))),
            );
        }
        let numbered = ends.iter().all(|&end| layout.is_numeric(end));
        let (two_mode, drops) = (declares("bip"), options.missing.is_some());
        Ok(Self {
            layout,
            ends,
            weight,
            two_mode,
            drops,
            dictionary,
            undirected,
            numbered,
            format,
            options,
            notes,
        })
    }

    /// The ends and the weight of a row, unless it is left out.
    #[inline]
    pub fn row<'r>(&self, row: &'r Records) -> Result<Option<Edge<'r>>> {
        let (layout, optional) = (self.layout, self.format == Format::Ncol);
        let width = layout.width.max(if optional { 3 } else { 0 });
        row.check(if self.options.columns.is_empty() { width } else { usize::MAX })?;
        let ends = self.ends.map(|column| row.field(column));
        let is_gap = |id: &[u8]| is_missing(id) || is_cell_error(id);
        let lacks = |id: &&[u8]| {
            id.first().is_none_or(|first| self.numbered && !first.is_ascii_digit() && is_gap(id))
        };
        if let Some(end) = ends.iter().position(lacks) {
            return self.lacking(self.ends[end]).map(|()| None);
        }
        let weight = match self.weight.map(|column| (column, row.field(column))) {
            None => 1.0,
            Some((_, [])) if optional => 1.0,
            Some((_, field)) if self.dictionary => dictionary_weight(field)?,
            Some((_, field)) if self.drops && is_missing(field) => return Ok(None),
            Some((column, field)) => {
                layout.number(field, column, ", or pass `missing=drop` or `unweighted`")?
            }
        };
        Ok(Some((ends, weight)))
    }

    /// Refuses an empty cell, unless its row is to be left out.
    pub fn lacking(&self, column: usize) -> Result<()> {
        if !self.drops {
            refuse!(
                "{} has no value; fill it in, or pass `missing=drop`",
                self.layout.title(column)
            );
        }
        Ok(())
    }

    /// The edges in a block of text.
    pub fn parse(&self, block: Block) -> Result<Piece> {
        let (dialect, width) = (self.layout.dialect, self.layout.width);
        let mut edges = Named { run: Run::for_lines(block.bytes), ..Named::default() };
        let mut records = Records::new(block, dialect);
        let plain = self.ends == [0, 1] && (width == 2 || width == 3 && self.weight == Some(2));
        loop {
            if plain && edges.names.is_none() {
                while plain_row(&mut records.cursor, dialect, width == 3, &mut edges.run).is_some()
                {
                }
            }
            if !records.advance() {
                return Ok(edges.finished());
            }
            if !self.layout.repeats_header(&records) {
                match self.row(&records).map_err(|error| error.at_line(records.line))? {
                    Some((ends, weight)) => edges.push(ends, weight, records.line),
                    None => edges.dropped += 1,
                }
            }
        }
    }

    /// How repeats count, whether there are weights, and the words for it. Weights that are
    /// optional may first appear far down, which `varied` tells.
    pub fn reading(&self, varied: impl FnOnce() -> bool) -> (Listing, bool, String) {
        let given = |f: &[u8]| !self.dictionary || memchr::memmem::find(f, b"weight").is_some();
        match self.weight.filter(|&column| self.layout.values(column).any(given) || varied()) {
            Some(column) => (
                if self.undirected { Listing::Summed } else { Listing::Edges },
                true,
                format!("an edge list with weights from {}", self.layout.title(column)),
            ),
            None => (Listing::Edges, false, "an edge list".into()),
        }
    }

    /// The graph of all rows. If `unsure`, they could be points unless their ids recur.
    pub fn into_input(mut self, pieces: Vec<Piece>, unsure: bool) -> Result<Input<'static>> {
        let (layout, dropped) = (self.layout, pieces.iter().map(|piece| piece.dropped).sum());
        self.notes.extend((dropped > 0).then(|| dropped_note(dropped)));
        let (mut runs, ids) = match self.two_mode {
            true => number_two_modes(pieces)?,
            false => number_blocks(pieces, layout.dialect.delimiter.is_some(), &mut self.notes),
        };
        let kinds = self.ends.map(|end| layout.name(end));
        let is_declared = self.two_mode || self.options.two_mode || self.options.role.is_some();
        if !is_declared
            && names::are_two_kinds(kinds.clone())
            && appearances(&runs, ids.count()).iter().any(|seen| !seen.contains(&0))
        {
            refuse!(
                "{} and {} share some ids, which could be two vertices each or one; pass `two_mode` \
                 for two, or `as=edges` for one",
                layout.title(self.ends[0]),
                layout.title(self.ends[1])
            );
        }
        if unsure {
            let (n, named) = (ids.count(), !layout.header.is_empty());
            let shared = || appearances(&runs, n).iter().filter(|seen| !seen.contains(&0)).count();
            let shared = if named && n > 0 && ids.integer(0).is_some() { shared() } else { n };
            check_recurrence(n, shared, count(&runs))?;
        }
        let undeclared = self.options.header.is_none() && !self.format.is_edge_list();
        if layout.header.is_empty() && undeclared && self.weight.is_none() {
            check_first_row(&runs, &ids).map_err(|error| error.at_line(layout.first_line))?;
        }
        let varied = || runs.iter().flat_map(|run| run.entries.iter()).any(|entry| entry.2 != 1.0);
        let (listing, weighted, description) = self.reading(varied);
        let mut input = if self.two_mode {
            let options = ReadOptions { two_mode: true, ..self.options.clone() };
            let description = format!("{description}, {}", two_mode::DESCRIPTION);
            Listed { runs, ids, listing, weighted }.into_input(description, &options)?
        } else if self.options.two_mode {
            let rows = separate_ends(&mut runs, ids.count());
            let is_named = kinds[0] != kinds[1] && !kinds.contains(&String::new());
            let kinds =
                if is_named { self.ends.map(|end| layout.header[end].trim()) } else { ["a", "b"] };
            let id = |side: usize, at: usize| ids.text(rows[side][at] as usize);
            two_mode::input(
                runs,
                (kinds, [rows[0].len(), rows[1].len()]),
                id,
                (&description, weighted),
                self.options,
            )?
        } else {
            Listed { runs, ids, listing, weighted }.into_input(description, self.options)?
        };
        input.notes.extend(self.notes);
        Ok(input)
    }
}

pub fn dropped_note(rows: usize) -> String {
    format!("left out {} with an empty cell", counted(rows, "row"))
}

/// The column headed "weight", or else the one after the ends if it holds numbers.
fn weight_column(layout: &Layout, ends: [usize; 2]) -> Result<Option<usize>> {
    let exact = layout.header.iter().position(|name| name == "weight");
    if let Some(named) = exact.or(layout.find(names::is_weight)).filter(|c| !ends.contains(c)) {
        return Ok(Some(named));
    }
    let mut after = layout.columns.iter().copied().filter(|&column| column > ends[0].max(ends[1]));
    let Some(column) = after.next() else { return Ok(None) };
    let is_dictionary = |column| layout.values(column).next().is_some_and(|f| f.starts_with(b"{"));
    if layout.header.is_empty() && after.any(is_dictionary) {
        refuse!("an id holds the separator, so the ends cannot be told; write the file with tabs");
    }
    let (name, whole) = (layout.name(column), !layout.has_fractions(column));
    let exponent = || layout.values(column).flatten().any(|byte| byte | 32 == b'e');
    let some_number = || layout.values(column).any(|field| layout.dialect.number(field).is_some());
    let other = match () {
        _ if is_dictionary(column) => return Ok(Some(column)),
        _ if !layout.has_numbers(column) && !some_number() => return Ok(None),
        _ if names::is_time(&name) && whole && !exponent() => return Ok(None),
        _ if names::is_time(&name) || layout.looks_like_times(column) => "times",
        _ if whole && (names::is_id(&name) || name == "edgeid") => "the edges' ids",
        _ if whole && names::is_class(&name) => "kinds of edge",
        _ => return Ok(Some(column)),
    };
    refuse!(
        "{} could hold weights or {other}; pass `columns={},{},{}` for weights, or `unweighted` \
         to ignore it",
        layout.title(column),
        ends[0] + 1,
        ends[1] + 1,
        column + 1
    )
}

/// Takes a row of two small integers and perhaps a weight, which is nearly every row of a large
/// file. Leaves the cursor where it is for any other.
#[inline(always)]
fn plain_row(cursor: &mut Cursor, dialect: Dialect, weighted: bool, run: &mut Run) -> Option<()> {
    let id = |bytes: &[u8]| {
        let (value, length) = leading_digits(bytes);
        (length == 1 || length > 1 && bytes[0] != b'0')
            .then_some((u32::try_from(value).ok()?, length))
    };
    let [one, other] = dialect.delimiter.map_or(*b" \t", |delimiter| [delimiter; 2]);
    let separator = |byte: &&u8| **byte == one || **byte == other;
    let bytes = cursor.rest;
    let (u, mut at) = id(bytes)?;
    bytes.get(at).filter(separator)?;
    let (v, length) = id(&bytes[at + 1..])?;
    at += 1 + length;
    let mut weight = 1.0;
    if weighted {
        bytes.get(at).filter(separator)?;
        let (value, length) = fast_float2::parse_partial(&bytes[at + 1..]).ok()?;
        dialect.is_plain(&bytes[at + 1..][..length]).then_some(())?;
        (weight, at) = (value, at + 1 + length);
    }
    let ([b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..]) = &bytes[at..] else { return None };
    run.push(u, v, weight, cursor.line);
    (cursor.rest, cursor.line) = (rest, cursor.line + 1);
    Some(())
}

/// The weight in `{'weight': 2.5}`, which is 1 where there is none.
fn dictionary_weight(field: &[u8]) -> Result<f64> {
    let find = |key: &&[u8; 9]| Some(memchr::memmem::find(field, *key)? + key.len());
    let Some(at) = [b"'weight':", b"\"weight\":"].iter().find_map(find) else { return Ok(1.0) };
    let value = field[at..].split(|byte| b",})".contains(byte)).next().unwrap_or_default();
    // NumPy's scalars print as np.float64(2.5).
    let value = value.rsplit(|&byte| byte == b'(').next().unwrap_or_default().trim_ascii();
    parse_real(value).ok_or_else(|| {
        Error::refused(format!("the weight {} is not a number; correct it", shown(value)))
    })
}

/// How often each vertex is the first end and the second, counting no further than 2.
fn appearances(runs: &[Run], n: usize) -> Vec<[u8; 2]> {
    let mut seen = vec![[0u8; 2]; n];
    for pair in runs.iter().flat_map(|run| &run.entries.pairs) {
        for side in 0..2 {
            let times = &mut seen[pair[side] as usize][side];
            *times = 2.min(*times + 1);
        }
    }
    seen
}

/// Refuses pairs that could as well be points. Even a tree has only one id more than edges, and
/// two named measurements recur, but each among its own values, so that few are `shared`.
pub fn check_recurrence(ids: usize, shared: usize, rows: usize) -> Result<()> {
    if ids > rows + rows / 3 + 1 || shared * 10 < ids {
        refuse!(
            "the table could hold edges or points, since the values of its first two columns \
             hardly recur ({} in {}); pass `as=edges` or `as=points`",
            counted(ids, "value"),
            counted(rows, "row")
        );
    }
    Ok(())
}

/// Refuses a first row of two words that could be a header: the one edge that meets no other.
fn check_first_row(runs: &[Run], ids: &Ids) -> Result<()> {
    let is_word = |row| ids.text(row).starts_with(char::is_alphabetic);
    if count(runs) < 3 || ids.count() < 2 || !is_word(0) || !is_word(1) {
        return Ok(());
    }
    let seen = appearances(runs, ids.count());
    let alone =
        |pair: &&[u32; 2]| pair.iter().all(|&end| seen[end as usize].iter().sum::<u8>() == 1);
    let mut lone = runs.iter().flat_map(|run| &run.entries.pairs).filter(alone);
    if lone.next() == Some(&[0, 1]) && lone.count() * 20 < count(runs) {
        refuse!(
            "{} and {} occur nowhere else, so the row could be a header or an edge; pass \
             `header=yes` or `header=no`",
            shown(ids.text(0).as_bytes()),
            shown(ids.text(1).as_bytes())
        );
    }
    Ok(())
}
