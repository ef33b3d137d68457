//! From the ids of an edge list to vertices: ascending for integers, else by first appearance.

use cheeger::NONE;
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use crate::error::{counted, refuse, shown};
use crate::ids::{Interner, composed, plain_integer, unguarded, whole_number};
use crate::read::listed::{Run, count};
use crate::read::lossless_text;
use crate::{Ids, Result, Texts};

/// The edges of one block. Their ends are the ids themselves while those are small integers, and
/// otherwise indices into the block's own `names`.
#[derive(Default)]
pub struct Named {
    pub run: Run,
    pub names: Option<Interner>,
    /// The rows that were left out for an empty cell.
    pub dropped: usize,
}

/// A [`Named`] without its hash table, which is most of a block's memory.
pub struct Piece {
    run: Run,
    names: Option<Texts>,
    pub dropped: usize,
}

impl Named {
    pub fn push(&mut self, ends: [&[u8]; 2], weight: f64, line: u64) {
        let small = |id| u32::try_from(plain_integer(id)?).ok();
        if self.names.is_none()
            && let (Some(u), Some(v)) = (small(ends[0]), small(ends[1]))
        {
            return self.run.push(u, v, weight, line);
        }
        let names = self.names();
        let [u, v] = ends.map(|id| names.intern(id));
        self.run.push(u, v, weight, line);
    }

    fn names(&mut self) -> &mut Interner {
        self.names.get_or_insert_with(|| {
            let mut names = Interner::default();
            for end in self.run.entries.pairs.as_flattened_mut() {
                *end = names.intern(itoa::Buffer::new().format(*end).as_bytes());
            }
            names
        })
    }

    pub fn finished(self) -> Piece {
        Piece { run: self.run, names: self.names.map(|names| names.texts), dropped: self.dropped }
    }
}

fn renumber(run: &mut Run, vertex: impl Fn(u32) -> u32) {
    run.entries.pairs.as_flattened_mut().iter_mut().for_each(|end| *end = vertex(*end));
}

/// Joins the ids that are one id in two spellings, and gives the rest. Those are `2` and `2.0`,
/// as pandas writes a column that had gaps, and an accent within its letter or after it.
fn join_spellings(ids: Texts, runs: &mut [Run], guarded: bool, notes: &mut Vec<String>) -> Texts {
    let is_real = |id: &[u8]| plain_integer(id).is_none();
    let numbers = ids.iter().all(|id| whole_number(id).is_some()) && ids.iter().any(is_real);
    let unusual = |id: &[u8]| composed(id).is_some() || guarded && unguarded(id).len() < id.len();
    if !numbers && !(0..ids.count()).into_par_iter().any(|at| unusual(ids.get(at))) {
        return ids;
    }
    let (mut keys, mut first, mut vertices) = (Interner::default(), Texts::default(), Vec::new());
    for id in ids.iter().map(|id| if guarded { unguarded(id) } else { id }) {
        let number = whole_number(id).filter(|_| numbers).map(|n| n.to_string());
        let key = number.or_else(|| composed(id));
        vertices.push(keys.intern(key.as_ref().map_or(id, String::as_bytes)));
        if keys.texts.count() > first.count() {
            first.push(id);
        }
    }
    runs.par_iter_mut().for_each(|run| renumber(run, |end| vertices[end as usize]));
    let joined = ids.count() - first.count();
    if joined > 0 {
        let like = if numbers { "as 2 and 2.0 are" } else { "which look the same" };
        notes.push(format!("joined two spellings of {}, {like}", counted(joined, "id")));
    }
    if numbers && (joined > 0 || !ids.iter().all(is_real)) { keys.texts } else { first }
}

/// A note on two ids that differ only in case, width or a full stop, as slips of typing do.
fn lookalikes(ids: &Texts) -> Option<String> {
    /// More ids than this were not typed.
    const MOST_TYPED: usize = 10_000;
    let mut keys = Interner::default();
    ids.iter().zip(0..).take_while(|_| ids.count() <= MOST_TYPED).find_map(|(id, at)| {
        let key = lossless_text(id).nfkc().collect::<String>().to_lowercase();
        let first = keys.intern(key.trim_end_matches('.').as_bytes());
        let like = ids.get(first as usize);
        (first != at).then(|| {
            format!("the ids {} and {} look alike, but are two vertices", shown(like), shown(id))
        })
    })
}

/// Numbers the vertices of all blocks. If `guarded`, ids may have a spreadsheet's apostrophe.
pub fn number_blocks(
    blocks: Vec<Piece>,
    guarded: bool,
    notes: &mut Vec<String>,
) -> (Vec<Run>, Ids) {
    if blocks.iter().all(|block| block.names.is_none()) {
        let mut runs: Vec<_> = blocks.into_iter().map(|block| block.run).collect();
        let ids = number_ids(&mut runs);
        return (runs, ids);
    }
    let (mut all, mut runs) = (Interner::default(), Vec::new());
    for Piece { run, names, .. } in blocks {
        let mut block = Named { run, ..Named::default() };
        let names = names.unwrap_or_else(|| std::mem::take(&mut block.names().texts));
        let vertices: Vec<_> = names.iter().map(|name| all.intern(name)).collect();
        renumber(&mut block.run, |end| vertices[end as usize]);
        runs.push(block.run);
    }
    all.texts = join_spellings(all.texts, &mut runs, guarded, notes);
    notes.extend(lookalikes(&all.texts));
    let values: Option<Vec<(i128, u32)>> =
        all.texts.iter().zip(0..).map(|(id, at)| Some((plain_integer(id)?, at))).collect();
    let Some(mut values) = values else { return (runs, Ids::Texts(all.texts)) };
    values.par_sort_unstable();
    let mut ranks = vec![0; values.len()];
    for (rank, &(_, at)) in values.iter().enumerate() {
        ranks[at as usize] = rank as u32;
    }
    runs.par_iter_mut().for_each(|run| renumber(run, |end| ranks[end as usize]));
    (runs, Ids::from_texts(values.iter().map(|&(_, at)| all.texts.get(at as usize)).collect()))
}

/// Numbers the vertices of a two-mode network, whose ids become `a1`, `a2` … and `b1`, `b2` …
pub fn number_two_modes(blocks: Vec<Piece>) -> Result<(Vec<Run>, Ids)> {
    const SECOND: u32 = 1 << 31;
    let mut runs = Vec::new();
    for Piece { mut run, names, .. } in blocks {
        if names.is_some() || run.entries.pairs.as_flattened().iter().any(|&id| id >= SECOND) {
            refuse!(
                "the ids of a two-mode KONECT network must be integers below {SECOND}; pass `format=edges` if they name one set of vertices"
            );
        }
        run.entries.pairs.iter_mut().for_each(|pair| pair[1] += SECOND);
        runs.push(run);
    }
    let numbers = number_ids(&mut runs);
    let name = |row| {
        let number = numbers.integer(row).unwrap_or(0) as u32;
        format!("{}{}", if number < SECOND { 'a' } else { 'b' }, number % SECOND)
    };
    Ok((runs, Ids::Texts((0..numbers.count()).map(name).collect())))
}

/// Numbers the first ends of all edges apart from the second, and gives the ids of each.
pub fn separate_ends(runs: &mut [Run], count: usize) -> [Vec<u32>; 2] {
    [0, 1].map(|side| {
        let mut ranks = vec![NONE; count];
        runs.iter()
            .flat_map(|run| &run.entries.pairs)
            .for_each(|pair| ranks[pair[side] as usize] = 0);
        let used: Vec<u32> = (0..count as u32).filter(|&row| ranks[row as usize] != NONE).collect();
        used.iter().zip(0..).for_each(|(&row, rank)| ranks[row as usize] = rank);
        runs.iter_mut()
            .flat_map(|run| &mut run.entries.pairs)
            .for_each(|pair| pair[side] = ranks[pair[side] as usize]);
        used
    })
}

/// Replaces integer ids by their ranks, and gives them in ascending order.
pub fn number_ids(runs: &mut [Run]) -> Ids {
    let ends = || runs.iter().flat_map(|run| run.entries.pairs.as_flattened()).copied();
    let largest =
        runs.par_iter().filter_map(|run| run.entries.pairs.as_flattened().iter().max()).max();
    let Some(&largest) = largest else { return Ids::from_zero(0) };
    if largest as usize / 64 > count(runs) + 1024 {
        let mut ids: Vec<_> = ends().collect();
        ids.par_sort_unstable();
        ids.dedup();
        runs.par_iter_mut()
            .for_each(|run| renumber(run, |end| ids.partition_point(|&id| id < end) as u32));
        return Ids::from_numbers(ids.into_iter().map(u64::from).collect());
    }
    // One bit an id, with the count before each word, is a rank table that stays in the cache.
    let mut words = vec![0u64; largest as usize / 64 + 1];
    ends().for_each(|id| words[id as usize / 64] |= 1 << (id % 64));
    let (mut before, mut total) = (Vec::with_capacity(words.len()), 0usize);
    for word in &words {
        before.push(total as u32);
        total += word.count_ones() as usize;
    }
    let used = |id: &u64| words[*id as usize / 64] >> (id % 64) & 1 == 1;
    let first = u64::from(largest) + 1 - total as u64;
    if (first..=largest.into()).all(|id| used(&id)) {
        if first > 0 {
            runs.par_iter_mut().for_each(|run| renumber(run, |id| id - first as u32));
        }
        return Ids::Range { first, count: total };
    }
    let rank = |id: u32| {
        before[id as usize / 64] + (words[id as usize / 64] & ((1 << (id % 64)) - 1)).count_ones()
    };
    runs.par_iter_mut().for_each(|run| renumber(run, rank));
    let filled = (0u64..).zip(&words).filter(|word| *word.1 != 0);
    Ids::Numbers(filled.flat_map(|(at, _)| at * 64..(at + 1) * 64).filter(used).collect())
}
