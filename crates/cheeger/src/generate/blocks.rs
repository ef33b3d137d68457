//! Random graphs with planted communities.

use crate::error::ensure;
use crate::graph::{Entries, Listing, MAX_EDGES, MAX_VERTICES, Rules};
use crate::parallel::{self, CHUNK, Share};
use crate::{Graph, Result, random};

/// Settings for [`blocks`].
#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct BlocksOptions {
    /// The number of vertices.
    #[cfg_attr(feature = "clap", arg(short = 'n', long, default_value_t = Self::default().vertices))]
    pub vertices: usize,
    /// The number of blocks, which are equal in size.
    #[cfg_attr(feature = "clap", arg(short, default_value_t = Self::default().k))]
    pub k: usize,
    /// A vertex's expected number of neighbours in its own block.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().inside))]
    pub inside: f64,
    /// A vertex's expected number of neighbours in all other blocks.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().outside))]
    pub outside: f64,
    /// The seed of the random choices.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().seed))]
    pub seed: u64,
}

impl Default for BlocksOptions {
    fn default() -> Self {
        Self { vertices: 1000, k: 4, inside: 16.0, outside: 2.0, seed: 0 }
    }
}

/// A stochastic block model, with the block of each vertex. Takes time linear in the edges.
pub fn blocks(options: &BlocksOptions) -> Result<(Graph, Vec<u32>)> {
    let &BlocksOptions { vertices: n, k, inside, outside, seed } = options;
    ensure!(
        (1..=n).contains(&k),
        Option,
        "{n} vertices cannot fill {k} blocks; give 1 to {n} blocks"
    );
    crate::Range::AtLeast(0.0).check("inside", inside)?;
    crate::Range::AtLeast(0.0).check("outside", outside)?;
    ensure!(
        n <= MAX_VERTICES && n as f64 * (inside + outside).min(n as f64) <= MAX_EDGES as f64,
        Option,
        "{n} vertices of degree {} are too many; ask for fewer",
        inside + outside
    );
    let size = n as f64 / k as f64;
    let chances = [inside / (size - 1.0).max(1.0), outside / (n as f64 - size).max(1.0)];
    let block = |v: usize| v * k / n;
    let runs: Vec<_> = parallel::spans(n, CHUNK).par_map(|rows| {
        let mut pairs = Vec::new();
        for u in rows {
            let mut rng = random::stream(seed, u as u64);
            let end = ((block(u) + 1) * n).div_ceil(k);
            for (mut others, chance) in [u + 1..end, end..n].into_iter().zip(chances) {
                // The gaps between successes are geometric, so failures cost nothing.
                let scale = (-chance.min(1.0)).ln_1p();
                while chance > 0.0
                    && let Some(v) = others.nth(((1.0 - rng.f64()).ln() / scale) as usize)
                {
                    pairs.push([u as u32, v as u32]);
                }
            }
        }
        Entries::unweighted(pairs)
    });
    let graph = Rules::default().read(n, &runs, Listing::Edges, false)?.0;
    Ok((graph, (0..n).map(|v| block(v) as u32).collect()))
}
