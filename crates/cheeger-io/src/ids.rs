//! The user's own names for the vertices.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::read::parse_real;

/// Many short texts in one allocation. They stay bytes, so that they come back as typed in any
/// encoding.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Texts {
    /// Adds a text.
    pub fn push(&mut self, text: &[u8]) {
        self.bytes.extend_from_slice(text);
        self.ends.push(self.bytes.len());
    }

    /// The number of texts.
    pub fn count(&self) -> usize {
        self.ends.len()
    }

    /// One text.
    #[inline]
    pub fn get(&self, index: usize) -> &[u8] {
        &self.bytes[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// Every text in turn.
    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.count()).map(|index| self.get(index))
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut texts = Self::default();
        items.into_iter().for_each(|text| texts.push(text.as_ref()));
        texts
    }
}

/// Numbers texts by their first appearance.
#[derive(Default)]
pub(crate) struct Interner {
    pub texts: Texts,
    /// The index of each text beside 32 bits of its hash, so that growing reads no text.
    table: HashTable<(u32, u32)>,
    hasher: foldhash::fast::RandomState,
}

impl Interner {
    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> u32 {
        let hash = self.hasher.hash_one(text) as u32;
        self.find_hashed(text, hash).unwrap_or_else(|| {
            let index = self.texts.count() as u32;
            self.texts.push(text);
            self.table.insert_unique(spread(hash), (index, hash), |entry| spread(entry.1));
            index
        })
    }

    #[inline]
    pub fn find(&self, text: &[u8]) -> Option<u32> {
        self.find_hashed(text, self.hasher.hash_one(text) as u32)
    }

    #[inline]
    fn find_hashed(&self, text: &[u8], hash: u32) -> Option<u32> {
        let same =
            |&(index, own): &(u32, u32)| own == hash && self.texts.get(index as usize) == text;
        self.table.find(spread(hash), same).map(|entry| entry.0)
    }
}

fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

/// The id of each row of the input. Ids are distinct.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ids {
    /// Consecutive integers.
    Range {
        /// The id of the first row.
        first: u64,
        /// The number of rows.
        count: usize,
    },
    /// Any other integers from 0 up.
    Numbers(Vec<u64>),
    /// Anything else.
    Texts(Texts),
}

impl Ids {
    /// The ids 0, 1, 2 …
    pub fn from_zero(count: usize) -> Self {
        Self::Range { first: 0, count }
    }

    /// The ids 1, 2, 3 …
    pub fn from_one(count: usize) -> Self {
        Self::Range { first: 1, count }
    }

    /// Distinct integers, in their most compact form.
    pub fn from_numbers(numbers: Vec<u64>) -> Self {
        if numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])) {
            return Self::Range {
                first: numbers.first().copied().unwrap_or(0),
                count: numbers.len(),
            };
        }
        Self::Numbers(numbers)
    }

    /// Distinct texts, in their most compact form.
    pub fn from_texts(texts: Texts) -> Self {
        let numbers: Option<_> =
            texts.iter().map(|text| plain_integer(text)?.try_into().ok()).collect();
        numbers.map_or(Self::Texts(texts), Self::from_numbers)
    }

    /// The number of rows.
    pub fn count(&self) -> usize {
        match self {
            Self::Range { count, .. } => *count,
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts(texts) => texts.count(),
        }
    }

    /// The id of a row as text.
    pub fn text(&self, row: usize) -> String {
        String::from_utf8_lossy(self.bytes(row, &mut itoa::Buffer::new())).into_owned()
    }

    /// The id of a row, if it is a plain integer.
    pub fn integer(&self, row: usize) -> Option<i128> {
        plain_integer(self.bytes(row, &mut itoa::Buffer::new()))
    }

    /// Whether a row's place says its id: the ids are 0…n−1 or 1…n.
    pub fn are_implied(&self) -> bool {
        matches!(self, Self::Range { first: 0 | 1, .. })
    }

    #[inline]
    pub(crate) fn bytes<'a>(&'a self, row: usize, buffer: &'a mut itoa::Buffer) -> &'a [u8] {
        match self {
            Self::Range { first, .. } => buffer.format(first + row as u64).as_bytes(),
            Self::Numbers(numbers) => buffer.format(numbers[row]).as_bytes(),
            Self::Texts(texts) => texts.get(row),
        }
    }

    /// A function from an id, in any of its spellings, to its row.
    pub(crate) fn finder(&self) -> impl Fn(&[u8]) -> Option<u32> + Sync {
        let mut known = Interner::default();
        if !matches!(self, Self::Range { .. }) {
            for row in 0..self.count() {
                known.intern(self.bytes(row, &mut itoa::Buffer::new()));
            }
        }
        move |id| match *self {
            Self::Range { first, count } => {
                let row = whole_number(id)?.checked_sub(first.into())?;
                (0..count as i128).contains(&row).then_some(row as u32)
            }
            _ => known.find(id).or_else(|| {
                let text = str::from_utf8(id).ok()?;
                let number =
                    whole_number(id).into_iter().flat_map(|n| [format!("{n}"), format!("{n}.0")]);
                let mut spellings = number.chain([text.nfc().collect(), text.nfd().collect()]);
                spellings.find_map(|spelling: String| known.find(spelling.as_bytes()))
            }),
        }
    }
}

/// The value of an integer that is written as it would be printed: `7` and `-7`, but not `007`.
#[inline]
pub(crate) fn plain_integer(text: &[u8]) -> Option<i128> {
    match text {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => str::from_utf8(text).ok()?.parse().ok(),
        _ => None,
    }
}

/// The value of a plain integer, or of one that is written as a real: `7.0` or `7.000e+00`.
pub(crate) fn whole_number(text: &[u8]) -> Option<i128> {
    let real = || parse_real(text).filter(|v| v.fract() == 0.0 && v.abs() < 9e15);
    let is_real = text.iter().skip(1).any(|byte| b".+".contains(byte))
        && !matches!(text, [b'0', b'0'..=b'9', ..]);
    if is_real { real().map(|value| value as i128) } else { plain_integer(text) }
}

/// A text with its accents composed (NFC), if it is not so already.
pub(crate) fn composed(text: &[u8]) -> Option<String> {
    if text.is_ascii() {
        return None;
    }
    let text = str::from_utf8(text).ok().filter(|text| !is_nfc(text))?;
    Some(text.nfc().collect())
}

/// Whether a spreadsheet would take a text for a formula.
pub(crate) fn needs_guard(text: &[u8]) -> bool {
    let is_number = || parse_real(text).is_some_and(f64::is_finite);
    matches!(text, [b'=' | b'+' | b'-' | b'@' | b'\t' | b'\r', ..]) && !is_number()
}

/// A field without the apostrophe that kept it text in a spreadsheet.
pub(crate) fn unguarded(field: &[u8]) -> &[u8] {
    field.strip_prefix(b"'").filter(|rest| needs_guard(rest)).unwrap_or(field)
}
