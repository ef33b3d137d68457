//! A priority queue on real gains whose every operation takes constant time.

use crate::NONE;

const BUCKETS: usize = 64 * 64;

/// Items by descending gain, and last in, first out among gains that share a [`bucket`].
/// That order keeps a search in one place, which finds far more than ties broken at random.
pub struct Queue {
    /// The newest entry of each bucket, valid only while its bit is set.
    heads: Box<[u32; BUCKETS]>,
    filled: [u64; 64],
    filled_words: u64,
    /// An item, and the entry before it in its bucket.
    entries: Vec<(u32, u32)>,
}

/// The sign, exponent and first three digits of `gain` as an `f32`, in ascending order.
/// Integers up to 16 are kept apart, and any gains that differ by an eighth.
#[inline(always)]
pub fn bucket(gain: f64) -> usize {
    let bits = (gain as f32 + 0.0).to_bits() as i32;
    let ordered = bits ^ ((bits >> 31) as u32 >> 1) as i32;
    ((ordered >> 20) + 2048) as usize % BUCKETS
}

impl Default for Queue {
    fn default() -> Self {
        let heads = Box::new([0; BUCKETS]);
        Self { heads, filled: [0; 64], filled_words: 0, entries: Vec::new() }
    }
}

impl Queue {
    /// Forgets every item.
    pub fn clear(&mut self) {
        while self.filled_words != 0 {
            self.filled[self.filled_words.trailing_zeros() as usize] = 0;
            self.filled_words &= self.filled_words - 1;
        }
        self.entries.clear();
    }

    /// Adds an item to a [`bucket`].
    #[inline(always)]
    pub fn push(&mut self, bucket: usize, item: u32) {
        let bucket = bucket % BUCKETS;
        let (word, bit) = (bucket / 64, 1 << (bucket % 64));
        let before = if self.filled[word] & bit == 0 { NONE } else { self.heads[bucket] };
        self.heads[bucket] = self.entries.len() as u32;
        self.entries.push((item, before));
        self.filled[word] |= bit;
        self.filled_words |= 1 << word;
    }

    /// The first item, after its bucket.
    #[inline(always)]
    pub fn peek(&self) -> Option<(usize, u32)> {
        let word = self.filled_words.checked_ilog2()? as usize;
        let bucket = word * 64 + (self.filled[word] | 1).ilog2() as usize;
        Some((bucket, self.entries[self.heads[bucket] as usize].0))
    }

    /// Removes what [`peek`](Self::peek) returns.
    #[inline(always)]
    pub fn pop(&mut self) -> Option<(usize, u32)> {
        let (bucket, item) = self.peek()?;
        let before = self.entries[self.heads[bucket] as usize].1;
        self.heads[bucket] = before;
        self.filled[bucket / 64] &= !(u64::from(before == NONE) << (bucket % 64));
        self.filled_words &= !(u64::from(self.filled[bucket / 64] == 0) << (bucket / 64));
        Some((bucket, item))
    }
}
