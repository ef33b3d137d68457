//! Entries that remember their lines, so that a refusal can name them.

use cheeger::graph::{Entries, Listing, MAX_VERTICES, Refusal};

use crate::error::refuse;
use crate::{Error, Ids, Input, ReadOptions, Result};

/// A file may declare this many vertices more than its entries can mention.
const MAX_UNMENTIONED: u64 = 1 << 24;

/// Refuses a count of vertices that no graph may have.
pub fn check_vertex_count(declared: u64) -> Result<usize> {
    if declared > MAX_VERTICES as u64 {
        refuse!(
            "the header gives {declared} vertices, above the limit of {MAX_VERTICES}; correct \
             the header"
        );
    }
    Ok(declared as usize)
}

/// Refuses a count of vertices that would take memory on the header's word alone.
pub fn check_declared(declared: usize, entries: usize) -> Result<()> {
    if declared as u64 > MAX_UNMENTIONED + 2 * entries as u64 {
        refuse!(
            "the header gives {declared} vertices for only {entries} entries, and at most \
             {MAX_UNMENTIONED} may go unmentioned; correct the header, or give an edge list"
        );
    }
    Ok(())
}

/// The line of each item, stored only where it is not the one after the last.
#[derive(Clone, Debug, Default)]
pub struct LineMap {
    jumps: Vec<(usize, u64)>,
    expected: u64,
}

impl LineMap {
    /// Records the line of the next item.
    #[inline(always)]
    pub fn record(&mut self, item: usize, line: u64) {
        if line != self.expected {
            self.jumps.push((item, line));
        }
        self.expected = line + 1;
    }

    /// The line of an item, if lines were recorded.
    pub fn line(&self, item: usize) -> Option<u64> {
        let (first, line) =
            self.jumps[..self.jumps.partition_point(|jump| jump.0 <= item)].last()?;
        Some(line + (item - first) as u64)
    }
}

/// The entries of one block of a file.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// The entries.
    pub entries: Entries,
    /// Their lines.
    pub lines: LineMap,
}

impl Run {
    /// Room for one entry on each line of `bytes`.
    pub(super) fn for_lines(bytes: &[u8]) -> Self {
        let pairs = Vec::with_capacity(memchr::memchr_iter(b'\n', bytes).count());
        Self { entries: Entries::unweighted(pairs), lines: LineMap::default() }
    }

    /// Adds an entry.
    #[inline(always)]
    pub fn push(&mut self, u: u32, v: u32, weight: f64, line: u64) {
        self.lines.record(self.entries.pairs.len(), line);
        self.entries.push(u, v, weight);
    }
}

impl From<Entries> for Run {
    fn from(entries: Entries) -> Self {
        Self { entries, lines: LineMap::default() }
    }
}

/// The number of entries in all runs.
pub fn count(runs: &[Run]) -> usize {
    runs.iter().map(|run| run.entries.pairs.len()).sum()
}

/// A graph as a file lists it.
pub struct Listed {
    pub runs: Vec<Run>,
    pub ids: Ids,
    pub listing: Listing,
    pub weighted: bool,
}

impl Listed {
    /// Applies the reading rules.
    pub fn into_input(
        self,
        description: impl Into<String>,
        options: &ReadOptions,
    ) -> Result<Input<'static>> {
        let Self { runs, ids, listing, weighted } = self;
        let (entries, lines): (Vec<_>, Vec<_>) =
            runs.into_iter().map(|r| (r.entries, r.lines)).unzip();
        let refusal = match options.rules().read(ids.count(), &entries, listing, weighted) {
            Ok(read) => return Ok(Input::from_tallied(description, read, ids)),
            Err(refusal) => refusal,
        };
        let line_of = |pair: [u32; 2], weight: Option<f64>| {
            entries.iter().zip(&lines).find_map(|(entries, lines)| {
                let same = |w: f64| weight.is_none_or(|weight| weight.to_bits() == w.to_bits());
                lines.line(entries.iter().position(|(u, v, w)| [u, v] == pair && same(w))?)
            })
        };
        let (line, earlier) = match refusal {
            Refusal::Weight { pair, weight } | Refusal::Signed { pair, weight } => {
                (line_of(pair, Some(weight)), None)
            }
            Refusal::Unequal { pair: [u, v], .. } => {
                let (there, back) = (line_of([u, v], None), line_of([v, u], None));
                (there.max(back), there.min(back))
            }
            _ => (None, None),
        };
        let mut problem = refusal.describe(|vertex| ids.text(vertex as usize));
        if let Some(earlier) = earlier {
            problem += &format!(" (the other direction is on line {earlier})");
        }
        Err(line.into_iter().fold(Error::refused(problem), Error::at_line))
    }
}
