//! Interlocking half circles with noise, which no straight cut separates.

use std::f64::consts::PI;

use crate::error::ensure;
use crate::parallel::Share;
use crate::{Points, Result, random};

/// Settings for [`moons`]. Those left open take the usual values for that many moons.
#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct MoonsOptions {
    /// The number of moons.
    #[cfg_attr(feature = "clap", arg(short, default_value_t = Self::default().k))]
    pub k: usize,
    /// The number of points; by default 2000 for two moons, 1500 for three, else 300 a moon.
    #[cfg_attr(feature = "clap", arg(short = 'n', long))]
    pub points: Option<usize>,
    /// The number of coordinates; by default 100 for two or three moons, else 2.
    #[cfg_attr(feature = "clap", arg(long))]
    pub dimension: Option<usize>,
    /// The deviation of the noise in each coordinate; by default 0.14 for two or three moons,
    /// else 0.1.
    #[cfg_attr(feature = "clap", arg(long))]
    pub noise: Option<f64>,
    /// The seed of the random choices.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().seed))]
    pub seed: u64,
}

impl Default for MoonsOptions {
    fn default() -> Self {
        Self { k: 2, points: None, dimension: None, noise: None, seed: 0 }
    }
}

/// Points on `k` half circles in the first two coordinates, and the moon of each.
pub fn moons(options: &MoonsOptions) -> Result<(Points<'static>, Vec<u32>)> {
    const MOST: usize = 1 << 31;
    let k = options.k;
    let (n, dimension, noise) = match k {
        2 => (2000, 100, 0.02f64.sqrt()),
        3 => (1500, 100, 0.14),
        _ => (k.saturating_mul(300), 2, 0.1),
    };
    let (n, dimension) = (options.points.unwrap_or(n), options.dimension.unwrap_or(dimension));
    let noise = options.noise.unwrap_or(noise);
    ensure!((1..=n).contains(&k), Option, "{n} points cannot fill {k} moons; give 1 to {n} moons");
    crate::Range::AtLeast(2.0).check("dimension", dimension as f64)?;
    crate::Range::AtLeast(0.0).check("noise", noise)?;
    ensure!(
        n.saturating_mul(dimension) <= MOST,
        Option,
        "{n} × {dimension} numbers are more than {MOST}; ask for fewer"
    );
    // The centre, the radius, and whether the half circle is the upper or the lower one.
    let arc = |moon: usize| match (k, moon) {
        (2, 1) => (1.0, 0.5, 1.0, -1.0),
        (3, 1) => (3.0, 0.0, 1.0, 1.0),
        (3, 2) => (1.5, 0.4, 1.5, -1.0),
        _ => (1.2 * moon as f64, 0.3 * (moon % 2) as f64, 1.0, [1.0, -1.0][moon % 2]),
    };
    let mut values = vec![0.0; n * dimension];
    values.chunks_mut(256 * dimension).enumerate().par_each(|(block, points)| {
        for (index, point) in (256 * block..).zip(points.chunks_mut(dimension)) {
            let mut rng = random::stream(options.seed, index as u64);
            let ((x, y, radius, side), angle) = (arc(index * k / n), PI * rng.f64());
            (point[0], point[1]) = (x + radius * angle.cos(), y + side * radius * angle.sin());
            for value in point {
                *value +=
                    noise * (-2.0 * (1.0 - rng.f64()).ln()).sqrt() * (2.0 * PI * rng.f64()).cos();
            }
        }
    });
    Ok((Points::new(values, dimension)?, (0..n).map(|index| (index * k / n) as u32).collect()))
}
