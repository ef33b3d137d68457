//! Seeded randomness that does not depend on the order in which threads ask for it.

pub use fastrand::Rng;

/// A well-mixed function of a seed and an index: the finaliser of SplitMix64.
#[inline]
pub fn hash(seed: u64, index: u64) -> u64 {
    let mut z = (seed ^ 0x2545_f491_4f6c_dd1d)
        .wrapping_mul(0xd6e8_feb8_6659_fd93)
        .wrapping_add(index.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// A uniform number in `[0, 1)` that the seed and the index fix.
#[inline]
pub fn uniform(seed: u64, index: u64) -> f64 {
    (hash(seed, index) >> 11) as i64 as f64 / (1u64 << 53) as f64
}

/// The generator for one of a job's independent streams, such as one start of many.
pub fn stream(seed: u64, index: u64) -> Rng {
    Rng::with_seed(hash(seed, index))
}
