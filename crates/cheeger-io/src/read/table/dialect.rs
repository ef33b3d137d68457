//! How a table separates its fields and writes its numbers.

use super::Records;
use crate::read::scan::{is_space, parse_real};
use crate::read::text::Block;

/// The rows that are looked at to tell the delimiter.
const SAMPLE: usize = 100;

/// What a comma inside a number means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Decimal {
    /// Nothing: numbers have a decimal point.
    #[default]
    Point,
    /// It is the decimal mark, and a point is not.
    Comma,
    /// It is the decimal mark, but the first rows have no fractions to show which mark is used.
    Either,
}

/// The conventions of one table.
#[derive(Clone, Copy, Debug, Default)]
pub struct Dialect {
    /// The byte between fields, or `None` for any run of blanks.
    pub delimiter: Option<u8>,
    pub decimal: Decimal,
    /// Whether ids start with `#` or `%`, so that a comment needs a blank after its sign.
    pub signed_ids: bool,
    /// Below a header whose first column holds names, its width; else 0. There a full row such
    /// as `#2 pencil,1,4` is data, as it is to a spreadsheet.
    pub named_width: usize,
}

impl Dialect {
    /// The dialect under which most of the first rows have one number of fields.
    pub fn detect(head: Block) -> Self {
        let with = |delimiter| Self { delimiter, ..Self::default() };
        let blanks = with(None).agreement(head);
        let mut best = (with(None), Agreement::default());
        for delimiter in candidates(&head.bytes[..head.bytes.len().min(1 << 16)]) {
            let agreement = with(Some(delimiter)).agreement(head);
            // A few rows that lack their last field must not hand the choice to a decimal comma.
            if agreement.rows * 2 > agreement.seen && agreement.rows * 2 > best.1.rows * 3 {
                best = (with(Some(delimiter)), agreement);
            }
        }
        let (mut dialect, own) = best;
        let decimal_commas = blanks.numeric * 2 > blanks.seen && own.numeric * 2 < blanks.numeric;
        let mixed_blanks =
            dialect.delimiter == Some(b'\t') && blanks.width == own.width && blanks.rows > own.rows;
        let dictionaries = memchr::memmem::find(head.bytes, b" {'").is_some() && blanks.width == 3;
        let words_apart = blanks.rows >= own.rows
            && blanks.width == 3
            && blanks.last_numeric == blanks.rows
            && dialect.delimiter == Some(b',')
            && own.numeric == 0
            && own.width == 2
            && blanks.loose_commas == 0;
        if (decimal_commas && blanks.loose_commas == 0 && dialect.delimiter != Some(b';'))
            || mixed_blanks
            || dictionaries
            || words_apart
        {
            dialect.delimiter = None;
        }
        dialect.signed_ids = dialect.has_signed_ids(head);
        dialect.decimal = dialect.decimal_mark(head);
        dialect
    }

    fn agreement(self, head: Block) -> Agreement {
        let (mut records, mut widths) = (Records::new(head, self), Vec::new());
        let mut agreement = Agreement::default();
        let lenient = Self { decimal: Decimal::Either, ..self };
        while widths.len() < SAMPLE && records.advance() {
            let fields = &records.fields;
            widths.push(fields.len());
            let numeric = |field: &std::borrow::Cow<[u8]>| lenient.number(field).is_some();
            agreement.numeric += usize::from(fields.len() > 1 && fields.iter().all(numeric));
            agreement.last_numeric += usize::from(fields.last().is_some_and(numeric));
            agreement.loose_commas +=
                fields.iter().filter(|f| f.ends_with(b",") || f.starts_with(b",")).count();
        }
        agreement.seen = widths.len();
        widths.retain(|&width| width > 1);
        (agreement.width, agreement.rows) = (commonest(&widths), widths.len());
        agreement
    }

    /// Whether some row has a second field such as `#rust`.
    fn has_signed_ids(self, head: Block) -> bool {
        let mut records = Records::new(head, Self { signed_ids: true, ..self });
        let signed = |id: &[u8]| matches!(id, [b'#' | b'%', next, ..] if !is_space(*next) && !is_cell_error(id));
        (0..10 * SAMPLE).any(|_| records.advance() && signed(records.field(1)))
    }

    fn decimal_mark(self, head: Block) -> Decimal {
        let mut records = Records::new(head, self);
        let lenient = Self { decimal: Decimal::Either, ..self };
        // "1,234" and "1.234" could each be a thousand, and so show nothing by themselves.
        let (mut commas, mut points, mut unsure_commas, mut unsure_points) = (0, 0, 0, 0);
        for _ in 0..10 * SAMPLE {
            records.advance();
            for field in records.fields.iter().filter(|field| lenient.number(field).is_some()) {
                match (field.contains(&b','), field.contains(&b'.'), could_be_grouped(field)) {
                    (true, _, false) => commas += 1,
                    (true, _, true) => unsure_commas += 1,
                    (_, true, false) => points += 1,
                    (_, true, true) => unsure_points += 1,
                    _ => {}
                }
            }
        }
        let semicolons = self.delimiter == Some(b';');
        if commas > points || (semicolons && points == 0 && unsure_commas > unsure_points) {
            Decimal::Comma
        } else if semicolons && points + unsure_points == 0 {
            Decimal::Either
        } else {
            Decimal::Point
        }
    }

    #[inline]
    pub fn starts_comment(self, line: &[u8]) -> bool {
        match line {
            [b'#' | b'%', next, ..] if self.signed_ids => is_space(*next) || b"#%".contains(next),
            [b'#', next, ..] if Some(*next) == self.delimiter && *next != b'\n' => false,
            [b'#' | b'%', next, ..] => is_space(*next) || !self.is_signed_row(line),
            [b'#' | b'%'] | [b'/', b'/', b' ', ..] => true,
            _ => false,
        }
    }

    /// Whether a line that starts with the sign of a comment is a row all the same.
    #[cold]
    fn is_signed_row(self, line: &[u8]) -> bool {
        let line = &line[..memchr::memchr(b'\n', line).unwrap_or(line.len())];
        let width =
            self.delimiter.map(|delimiter| memchr::memchr_iter(delimiter, line).count() + 1);
        is_cell_error(line) || width == Some(self.named_width)
    }

    /// The value of a field.
    #[inline]
    pub fn number(self, field: &[u8]) -> Option<f64> {
        if self.decimal == Decimal::Comma && field.contains(&b'.') {
            return None;
        }
        let unusual = || {
            let (sign, digits) = match field.strip_prefix("−".as_bytes()) {
                Some(digits) => (-1.0, digits),
                None => (1.0, field.trim_ascii()),
            };
            let mut buffer = [0; 64];
            let usual = buffer.get_mut(..digits.len())?;
            for (new, &old) in usual.iter_mut().zip(digits) {
                *new = if old == b',' && self.decimal != Decimal::Point { b'.' } else { old };
            }
            parse_real(usual).map(|value| sign * value)
        };
        parse_real(field).or_else(unusual)
    }

    /// What to do about a field that is no number.
    pub fn remedy(field: &[u8]) -> &'static str {
        let marks = field.iter().any(|byte| b".,".contains(byte));
        if marks && field.iter().all(|byte| byte.is_ascii_digit() || b".,+- '".contains(byte)) {
            "use one decimal mark throughout, and no thousands separators"
        } else {
            "fill in a number or remove the row"
        }
    }
}

/// Whether a text starts with one of a spreadsheet's error values.
fn is_cell_error(text: &[u8]) -> bool {
    let errors = ["#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#SPILL!", "#VALUE!"];
    errors.iter().any(|error| text.starts_with(error.as_bytes()))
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

/// Whether a number has the form of `1,234` or `12.345`.
fn could_be_grouped(field: &[u8]) -> bool {
    let digits = field.strip_prefix(b"-").unwrap_or(field);
    (5..=7).contains(&digits.len())
        && digits[0] != b'0'
        && b".,".contains(&digits[digits.len() - 4])
}

/// The commonest value, the largest of them in a tie, and 0 if there is none.
pub fn commonest(values: &[usize]) -> usize {
    let mut sorted = values.to_vec();
    sorted.sort_unstable();
    sorted.chunk_by(usize::eq).max_by_key(|run| run.len()).map_or(0, |run| run[0])
}
