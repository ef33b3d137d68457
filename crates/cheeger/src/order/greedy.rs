//! Greedy elimination of a small piece, on rows of bits. It sees the separators round the piece,
//! which are eliminated later.
//!
//! Reference: Rothberg and Eisenstat, *Node selection strategies for bottom-up sparse matrix
//! ordering* (1998), for the approximate minimum mean fill.

use foldhash::{HashMap, HashMapExt};

use crate::{Graph, NONE, parallel};

/// Sorts `piece` into an order of elimination, in time and space quadratic in its size.
pub fn minimum_fill(graph: &Graph, piece: &mut [u32]) {
    let n = piece.len();
    if n < 2 {
        return;
    }
    let mut places = HashMap::with_capacity(2 * n);
    places.extend(piece.iter().copied().zip(0u32..));
    let mut columns = Vec::new();
    for &u in piece.iter().flat_map(|&v| graph.neighbors(v as usize)) {
        let next = places.len() as u32;
        columns.push(*places.entry(u).or_insert(next));
    }
    let width = places.len().div_ceil(256) * 4;
    let (mut rows, mut columns) = (vec![0u64; n * width], columns.into_iter());
    for ((row, &v), own) in rows.chunks_mut(width).zip(&*piece).zip(0..) {
        for column in columns.by_ref().take(graph.neighbors(v as usize).len()).chain([own]) {
            row[column as usize / 64] |= 1 << (column % 64);
        }
    }
    let order = parallel::simd(
        #[inline(always)]
        || eliminate(&mut rows, width),
    );
    let sorted: Vec<u32> = order.iter().map(|&at| piece[at as usize]).collect();
    piece.copy_from_slice(&sorted);
}

/// The fill that eliminating `size` alike vertices adds for each of them, as a key to sort by.
/// Of their `degree` neighbours, `clique` are known to be joined already.
#[inline(always)]
fn score(degree: u32, clique: u32, size: u32) -> u32 {
    let pairs = |count: u32| count as f32 * (count as f32 - 1.0);
    ((pairs(degree) - pairs(clique)) / (size as f32).sqrt() + 1.0).to_bits()
}

/// Each row holds its own vertex too, so that alike vertices have equal rows.
#[inline(always)]
fn eliminate(rows: &mut [u64], width: usize) -> Vec<u32> {
    let n = rows.len() / width;
    let mut scores = Vec::with_capacity(n);
    for row in rows.chunks(width) {
        scores.push(score(row.iter().map(|word| word.count_ones()).sum::<u32>() - 1, 0, 1));
    }
    // Alike vertices form a ring through `next`, and only one of them stays `active`.
    let (mut next, mut sizes): (Vec<u32>, _) = ((0..n as u32).collect(), vec![1; n]);
    let mut active = vec![0u64; n.div_ceil(64)];
    (0..n).for_each(|v| active[v / 64] |= 1 << (v % 64));
    let (mut order, mut touched) = (Vec::with_capacity(n), Vec::<(usize, u32, u64)>::new());
    let (mut clique, mut alive) = (vec![0; width], vec![u64::MAX; width]);
    while order.len() < n {
        let least = scores.iter().fold(NONE, |least, &score| least.min(score));
        let mut pivot = 0;
        for chunk in scores.chunks(16) {
            if chunk.iter().fold(false, |found, &score| found | (score == least)) {
                break;
            }
            pivot += 16;
        }
        while scores[pivot] != least {
            pivot += 1;
        }
        scores[pivot] = NONE;
        active[pivot / 64] &= !(1 << (pivot % 64));
        let mut member = pivot;
        for _ in 0..sizes[pivot] {
            order.push(member as u32);
            alive[member / 64] &= !(1 << (member % 64));
            member = next[member] as usize;
        }
        let mut joined = 0;
        for ((word, row), alive) in clique.iter_mut().zip(&rows[pivot * width..]).zip(&alive) {
            *word = row & alive;
            joined += word.count_ones();
        }
        touched.clear();
        for block in 0..active.len() {
            let mut bits = clique[block] & active[block];
            while bits != 0 {
                let v = 64 * block + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let (mut count, mut sum) = (0, 0u64);
                for ((word, new), alive) in rows[v * width..].iter_mut().zip(&clique).zip(&alive) {
                    *word = (*word | new) & alive;
                    count += word.count_ones();
                    sum = sum.wrapping_add(*word);
                }
                let row = |v: usize| &rows[v * width..][..width];
                match touched.iter().find(|other| other.2 == sum && row(other.0) == row(v)) {
                    Some(&(twin, ..)) => {
                        next.swap(twin, v);
                        sizes[twin] += sizes[v];
                        scores[v] = NONE;
                        active[block] &= !(1 << (v % 64));
                    }
                    None => touched.push((v, count, sum)),
                }
            }
        }
        for &(v, count, _) in &touched {
            scores[v] = score(count - sizes[v], joined - sizes[v], sizes[v]);
        }
    }
    order
}
