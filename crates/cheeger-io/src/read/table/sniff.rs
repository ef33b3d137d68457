//! Step 1: the separator and the decimal mark, from the first rows.

use super::dialect::{Dialect, could_be_grouped, is_cell_error};
use super::records::Records;
use crate::Decimal;
use crate::read::scan::is_space;
use crate::read::text::Block;

/// The rows that are looked at to tell the delimiter.
const SAMPLE: usize = 100;

/// How well the first rows agree with a delimiter.
#[derive(Clone, Copy, Default)]
struct Agreement {
    seen: usize,
    /// The rows that have several fields, and their commonest number of fields.
    rows: usize,
    width: usize,
    /// The rows whose fields are all numbers, and those whose last is.
    numeric: usize,
    last_numeric: usize,
    /// The fields that start or end with a comma.
    loose_commas: usize,
}

impl Agreement {
    fn new(head: Block, delimiter: Option<u8>) -> Self {
        let dialect = Dialect { delimiter, ..Dialect::default() };
        let (mut records, mut widths) = (Records::new(head, dialect), Vec::new());
        let mut found = Self::default();
        while widths.len() < SAMPLE && records.advance() {
            let fields = &records.fields;
            widths.push(fields.len());
            let numeric = |field: &std::borrow::Cow<[u8]>| dialect.number(field).is_some();
            found.numeric += usize::from(fields.len() > 1 && fields.iter().all(numeric));
            found.last_numeric += usize::from(fields.last().is_some_and(numeric));
            found.loose_commas +=
                fields.iter().filter(|f| f.ends_with(b",") || f.starts_with(b",")).count();
        }
        found.seen = widths.len();
        widths.retain(|&width| width > 1);
        Self { width: commonest(&widths), rows: widths.len(), ..found }
    }
}

/// The dialect of the first rows. `decimal` is the mark that the user or the format declares.
pub fn dialect(head: Block, decimal: Option<Decimal>) -> Dialect {
    let mut dialect = Dialect { delimiter: delimiter(head), ..Dialect::default() };
    // A second field such as `#rust` shows that a first one may start so too.
    let mut records = Records::new(head, Dialect { signed_ids: true, ..dialect });
    let signed =
        |id: &[u8]| matches!(id, [b'#' | b'%', next, ..] if !is_space(*next) && !is_cell_error(id));
    dialect.signed_ids = (0..10 * SAMPLE).any(|_| records.advance() && signed(records.field(1)));
    let mark = decimal.or_else(|| decimal_mark(head, dialect));
    Dialect { decimal: mark, grouped: decimal.is_some(), ..dialect }
}

/// The delimiter under which most of the first rows have several fields.
fn delimiter(head: Block) -> Option<u8> {
    let (mut best, mut own, blanks) = (None, Agreement::default(), Agreement::new(head, None));
    for delimiter in candidates(&head.bytes[..head.bytes.len().min(1 << 16)]) {
        let agreement = Agreement::new(head, Some(delimiter));
        // A few rows that lack their last field must not hand the choice to a decimal comma.
        if agreement.rows * 2 > agreement.seen && agreement.rows * 2 > own.rows * 3 {
            (best, own) = (Some(delimiter), agreement);
        }
    }
    let decimal_commas = blanks.numeric * 2 > blanks.seen && own.numeric * 2 < blanks.numeric;
    let mixed_blanks = best == Some(b'\t') && blanks.width == own.width && blanks.rows > own.rows;
    let commas_in_ids = (best, own.width, own.numeric) == (Some(b','), 2, 0)
        && (blanks.width, blanks.last_numeric) == (3, blanks.rows)
        && blanks.rows >= own.rows;
    // NetworkX writes tuples and dictionaries, with commas inside.
    let holds = |text: &str| memchr::memmem::find(head.bytes, text.as_bytes()).is_some();
    let python =
        blanks.width <= 3 && (holds(" {'") || head.bytes.starts_with(b"(") && holds(") ("));
    let commas_are_inside = (decimal_commas && best != Some(b';')) || commas_in_ids || python;
    best.filter(|_| !(mixed_blanks || commas_are_inside && blanks.loose_commas == 0))
}

/// The mark that some number shows. `1,234` and `1.234` show none, as each could be a thousand.
fn decimal_mark(head: Block, dialect: Dialect) -> Option<Decimal> {
    let mut records = Records::new(head, dialect);
    let (mut sure, mut unsure, mut columns) = ([0; 2], [false; 2], Vec::new());
    for _ in 0..10 * SAMPLE {
        records.advance();
        columns.resize(columns.len().max(records.fields.len()), [false; 2]);
        for (field, [doubtful, bare]) in records.fields.iter().zip(&mut columns) {
            let Some(value) = dialect.number(field) else { continue };
            match b".,".iter().position(|mark| field.contains(mark)) {
                Some(mark) if could_be_grouped(field) => (unsure[mark], *doubtful) = (true, true),
                Some(mark) => sure[mark] += 1,
                None => *bare |= value.abs() >= 10.0,
            }
        }
    }
    // A column with 1.234 beside 900 is how a spreadsheet saves thousands.
    let mixed = columns.contains(&[true; 2]);
    match (dialect.delimiter, unsure) {
        _ if sure[1] > sure[0] => Some(Decimal::Comma),
        _ if sure[0] > 0 => Some(Decimal::Point),
        (Some(b';'), [false, true]) if !mixed => Some(Decimal::Comma),
        (Some(b';'), _) | (_, [_, true]) => None,
        (Some(b'\t'), _) if mixed => None,
        _ => Some(Decimal::Point),
    }
}

/// The delimiters that occur outside quoted fields, or all of them if none does.
fn candidates(head: &[u8]) -> Vec<u8> {
    const ALL: &[u8] = b"\t;,|";
    let (mut outside, mut quoted, mut before) = ([false; 256], false, b'\n');
    for &byte in head {
        match byte {
            b'\n' => quoted = false,
            b'"' => quoted = !quoted && (b"\n \"".contains(&before) || ALL.contains(&before)),
            _ => outside[usize::from(byte)] |= !quoted,
        }
        before = byte;
    }
    let found: Vec<u8> = ALL.iter().copied().filter(|&byte| outside[usize::from(byte)]).collect();
    if found.is_empty() { ALL.to_vec() } else { found }
}

/// The commonest value, the largest of them in a tie, and 0 if there is none.
pub fn commonest(values: &[usize]) -> usize {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}
