//! Tables with one edge a row.

use cheeger::graph::Listing;

use super::dialect::Decimal;
use super::numbering::{Named, number_blocks, number_two_modes};
use super::records::whole_records;
use super::{Dialect, Layout, Records, names};
use crate::error::{counted, refuse, shown};
use crate::read::ReadOptions;
use crate::read::listed::{Listed, Run, count};
use crate::read::scan::{Cursor, leading_digits, parse_real};
use crate::read::text::{Block, Text};
use crate::{Error, Ids, Input, Result};

/// Where the parts of an edge are in its row.
struct Columns<'a> {
    layout: &'a Layout,
    ends: [usize; 2],
    weight: Option<usize>,
    /// Whether the weight is in a dictionary of attributes, as NetworkX writes them.
    dictionary: bool,
    /// Whether a row may not be longer than the others.
    strict: bool,
}

impl<'a> Columns<'a> {
    fn choose(layout: &'a Layout, chosen: &[usize], options: &ReadOptions) -> Result<Self> {
        let usable = &layout.columns[usize::from(layout.has_index() && layout.columns.len() > 2)..];
        let (ends, weight) = match (chosen, layout.endpoints(), usable) {
            (&[u, v], ..) => ([u, v], None),
            (&[u, v, weight], ..) => ([u, v], Some(weight)),
            (&[_, ..], ..) => {
                let problem = "--columns takes the two ends of an edge and perhaps its weight; list two or three";
                return Err(Error::usage(problem));
            }
            (_, Some(ends), _) => (ends, weight_column(layout, ends)),
            (_, _, &[u, v, ..]) => ([u, v], weight_column(layout, [u, v])),
            _ => {
                let problem = "the rows have one field, but an edge has two ends; separate them by a comma, a tab or a space";
                return Err(Error::refused(problem).at_line(layout.first_line));
            }
        };
        let weight = weight.filter(|_| !options.unweighted);
        let dictionary = weight.is_some_and(|column| holds_dictionaries(layout, column));
        Ok(Self { layout, ends, weight, dictionary, strict: chosen.is_empty() })
    }

    fn parse(&self, block: Block) -> Result<Named> {
        let dialect = self.layout.dialect;
        let mut edges = Named { run: Run::for_lines(block.bytes), names: None };
        let mut records = Records::new(block, dialect);
        let plain = self.ends == [0, 1]
            && self.layout.width == 2 + usize::from(self.weight.is_some())
            && self.weight.is_none_or(|column| column == 2 && dialect.decimal != Decimal::Comma);
        loop {
            if plain && edges.names.is_none() {
                while plain_row(&mut records.cursor, dialect, self.weight.is_some(), &mut edges.run)
                    .is_some()
                {}
            }
            if !records.advance() {
                return Ok(edges);
            }
            self.push_row(&records, &mut edges).map_err(|error| error.at_line(records.line))?;
        }
    }

    fn push_row(&self, row: &Records, edges: &mut Named) -> Result<()> {
        let layout = self.layout;
        row.check(if self.strict { layout.width } else { usize::MAX })?;
        let ends = self.ends.map(|column| row.field(column));
        if let Some(missing) = ends.iter().position(|id| id.is_empty()) {
            refuse!(
                "{} is empty, but an edge has two ends; fill it in or remove the line",
                layout.title(self.ends[missing])
            );
        }
        if layout.repeats_header(row) {
            return Ok(());
        }
        let weight = match self.weight.map(|column| (column, row.field(column))) {
            None => 1.0,
            Some((_, field)) if self.dictionary => dictionary_weight(field)?,
            Some((column, field)) => layout.number(field, column, ", or pass --unweighted")?,
        };
        edges.push(ends, weight, row.line);
        Ok(())
    }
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
        (weight, at) = (value, at + 1 + length);
    }
    let ([b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..]) = &bytes[at..] else { return None };
    run.push(u, v, weight, cursor.line);
    (cursor.rest, cursor.line) = (rest, cursor.line + 1);
    Some(())
}

fn holds_dictionaries(layout: &Layout, column: usize) -> bool {
    layout.values(column).next().is_some_and(|field| field.starts_with(b"{"))
}

/// The column headed "weight", or else the one after the ends, unless it holds times or words.
fn weight_column(layout: &Layout, ends: [usize; 2]) -> Option<usize> {
    let named = layout.find(names::is_weight).filter(|column| !ends.contains(column));
    let third = layout.columns.iter().copied().find(|&column| column > ends[0].max(ends[1]));
    named.or(third.filter(|&column| {
        let name = layout.name(column);
        let other = layout.holds_times(column)
            || names::is_id(&name)
            || names::is_class(&name)
            || name == "edgeid";
        let has_number = layout.values(column).any(|field| {
            field.iter().any(u8::is_ascii_digit)
                && field.iter().all(|b| b"0123456789.,".contains(b))
                && field.iter().filter(|&&b| b == b'.').count() < 2
        });
        let weighs = || {
            layout.values(column).any(|field| memchr::memmem::find(field, b"'weight'").is_some())
        };
        (!other && (layout.is_numeric(column) || has_number))
            || (holds_dictionaries(layout, column) && weighs())
    }))
}

/// The weight in `{'weight': 2.5}`, which is 1 where there is none.
fn dictionary_weight(field: &[u8]) -> Result<f64> {
    let key = b"'weight':";
    let Some(at) = memchr::memmem::find(field, key) else { return Ok(1.0) };
    let value =
        field[at + key.len()..].split(|byte| b",})".contains(byte)).next().unwrap_or_default();
    // NumPy's scalars print as np.float64(2.5).
    let value = value.rsplit(|&byte| byte == b'(').next().unwrap_or_default().trim_ascii();
    parse_real(value).ok_or_else(|| {
        Error::refused(format!("the weight {} is not a number; correct it", shown(value)))
    })
}

/// What is known of the pairs before they are read.
#[derive(Clone, Copy)]
pub struct Pairs {
    /// Whether the two columns number their vertices separately.
    pub two_mode: bool,
    /// Whether they could be points, unless the ids recur.
    pub unsure: bool,
    pub may_have_header: bool,
}

/// Reads the rows as edges.
pub fn read(
    text: Text,
    layout: &Layout,
    chosen: &[usize],
    pairs: Pairs,
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let columns = Columns::choose(layout, chosen, options)?;
    let blocks = text.parse_cut(
        |bytes| whole_records(bytes, layout.dialect),
        |block| Ok(columns.parse(block)?.finished()),
    )?;
    let (runs, ids) =
        if pairs.two_mode { number_two_modes(blocks)? } else { number_blocks(blocks) };
    if pairs.unsure {
        check_recurrence(&runs, &ids, layout)?;
    }
    if layout.header.is_empty()
        && options.header.is_none()
        && pairs.may_have_header
        && columns.weight.is_none()
    {
        check_first_row(&runs, &ids).map_err(|error| error.at_line(layout.first_line))?;
    }
    let mut description = String::from("an edge list");
    if let Some(column) = columns.weight {
        description += &format!(" with weights from {}", layout.title(column));
    }
    let listed = Listed { runs, ids, listing: Listing::Edges, weighted: columns.weight.is_some() };
    let mut input = listed.into_input(description, options)?;
    if let Some(column) = columns
        .weight
        .filter(|&column| chosen.is_empty() && !names::is_weight(&layout.name(column)))
    {
        input
            .notes
            .push(format!("took {} as the weights; --unweighted ignores it", layout.title(column)));
    }
    let used = |column: &usize| columns.ends.contains(column) || columns.weight == Some(*column);
    let ignored: Vec<_> = layout.columns.iter().copied().filter(|column| !used(column)).collect();
    if chosen.is_empty() && !options.unweighted && !ignored.is_empty() {
        input.notes.push(format!("ignored {}", layout.titles_of(&ignored)));
    }
    Ok(input)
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

/// Refuses pairs that could as well be points. Even a tree has only one id more than edges.
fn check_recurrence(runs: &[Run], ids: &Ids, layout: &Layout) -> Result<()> {
    let rows = count(runs);
    let mut doubtful = ids.count() > rows + rows / 3 + 1;
    // Two named measurements recur too, but each among its own values.
    if !doubtful && !layout.header.is_empty() && ids.integer(0).is_some() {
        let shared =
            appearances(runs, ids.count()).iter().filter(|seen| seen[0] > 0 && seen[1] > 0).count();
        doubtful = shared * 10 < ids.count();
    }
    if doubtful {
        refuse!(
            "the table could hold edges or points, since the values of its first two columns \
             hardly recur ({} in {}); pass --as edges or --as points",
            counted(ids.count(), "value"),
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
             --header yes or --header no",
            shown(ids.text(0).as_bytes()),
            shown(ids.text(1).as_bytes())
        );
    }
    Ok(())
}
