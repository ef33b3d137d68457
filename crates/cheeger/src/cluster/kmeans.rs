//! k-means, for the rows of an embedding.

use crate::comm::Team;
use crate::parallel::Share;
use crate::parallel::{self, simd};
use crate::random::{self, Rng};
use crate::{Block, Error, Monitor, NONE, Result};

/// Starts are compared on a sample with this many rows for each cluster.
const SAMPLE_PER_CLUSTER: usize = 200;

/// Labels with the centres that they were assigned to.
pub struct Means {
    pub labels: Vec<u32>,
    centres: Block,
    first_centres: Block,
    /// The sum of squared distances after each step.
    pub history: Vec<f64>,
}

impl Means {
    /// The nearest of the centres that the search began with.
    pub fn first_labels(&self, rows: &Block) -> Vec<u32> {
        let mut labels = vec![NONE; rows.rows()];
        assign(rows, &self.first_centres, &[], &mut labels);
        labels
    }
}

/// The best of several starts on a sample, continued on every row.
pub fn kmeans(
    team: Team<'_>,
    rows: &Block,
    k: usize,
    starts: usize,
    seed: u64,
    monitor: &Monitor,
) -> Result<Means> {
    let size =
        rows.rows().min((SAMPLE_PER_CLUSTER * k * rows.rows()).div_ceil(team.count(rows.rows())));
    // Each row of the sample is drawn from its own stretch, so none repeats.
    let stretch = |i: usize| i * rows.rows() / size;
    let drawn = |i: usize| {
        stretch(i) + random::hash(seed, i as u64) as usize % (stretch(i + 1) - stretch(i))
    };
    let sample =
        Block::from_rows(size, rows.width(), |i, row| row.copy_from_slice(rows.row(drawn(i))));
    let sample = Block { values: team.gather(sample.values()), width: rows.width() };
    let run = |start: usize| {
        lloyd(
            Team::default(),
            &sample,
            spread_centres(&sample, k, &mut random::stream(seed, start as u64)),
            &[],
            monitor,
        )
    };
    let found: Vec<Means> = (0..starts).par_try(run)?;
    let energy = |means: &Means| means.history[means.history.len() - 1];
    let best = found.into_iter().min_by(|a, b| energy(a).total_cmp(&energy(b)));
    let best = best.ok_or(Error::Option("`starts` is 0; give 1 or more".into()))?;
    Ok(Means {
        first_centres: best.first_centres,
        ..lloyd(team, rows, best.centres, &[], monitor)?
    })
}

/// k-means from a partition. Pinned rows keep their label.
pub fn kmeans_from(
    rows: &Block,
    labels: &[u32],
    k: usize,
    pins: &[u32],
    monitor: &Monitor,
) -> Result<Means> {
    let mut centres = Block::zeros(k, rows.width());
    recentre(Team::default(), rows, labels, &mut centres);
    lloyd(Team::default(), rows, centres, pins, monitor)
}

fn square(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum()
}

/// Greedy k-means++: each centre is the best of a few rows drawn by squared distance.
fn spread_centres(rows: &Block, k: usize, rng: &mut Rng) -> Block {
    let n = rows.rows();
    let (mut centres, mut nearest) =
        (Block::zeros(k, rows.width()), vec![f64::MAX / (2 * n) as f64; n]);
    for centre in 0..k {
        let total: f64 = nearest.iter().sum();
        let mut draw = || {
            let mut left = rng.f64() * total;
            let row = nearest.iter().position(|share| {
                left -= share;
                left < 0.0
            });
            let row = row.unwrap_or(centre);
            let after =
                parallel::tabulate(n, |i| square(rows.row(i), rows.row(row)).min(nearest[i]));
            (after.iter().sum::<f64>(), row, after)
        };
        let (_, row, after) = (0..2)
            .fold(draw(), |best, _| std::cmp::min_by(best, draw(), |a, b| a.0.total_cmp(&b.0)));
        centres.row_mut(centre).copy_from_slice(rows.row(row));
        nearest = after;
    }
    centres
}

fn lloyd(
    team: Team<'_>,
    rows: &Block,
    mut centres: Block,
    pins: &[u32],
    monitor: &Monitor,
) -> Result<Means> {
    let (mut labels, mut history) = (vec![NONE; rows.rows()], Vec::<f64>::new());
    let first_centres = centres.clone();
    for _ in 0..100 {
        monitor.check()?;
        let energy = team.sum(assign(rows, &centres, pins, &mut labels));
        let settled = history.last().is_some_and(|last| last - energy <= 1e-4 * energy);
        history.push(energy);
        if settled {
            break;
        }
        recentre(team, rows, &labels, &mut centres);
    }
    Ok(Means { labels, centres, first_centres, history })
}

/// Gives each row its nearest centre, and returns the sum of squared distances.
fn assign(rows: &Block, centres: &Block, pins: &[u32], labels: &mut [u32]) -> f64 {
    const TILE: usize = 512;
    let (k, width) = (centres.rows(), rows.width());
    let columns = cheeger_linalg::Matrix::from_fn(width, k, |i, j| -2.0 * centres.row(j)[i]);
    let norms: Vec<f64> =
        centres.values().chunks(width).map(|centre| centre.iter().map(|x| x * x).sum()).collect();
    let tiles = labels.chunks_mut(TILE).zip(rows.values().chunks(TILE * width)).enumerate();
    let energies: Vec<f64> = tiles.par_map(|(tile, (labels, rows))| {
        simd(
            #[inline(always)]
            || {
                let (mut products, mut energy) = (vec![0.0; labels.len() * k], 0.0);
                cheeger_linalg::multiply(rows, &columns, &mut products);
                for (i, label) in labels.iter_mut().enumerate() {
                    let mut best = (f64::INFINITY, 0);
                    for (j, (product, norm)) in
                        products[i * k..][..k].iter().zip(&norms).enumerate()
                    {
                        best =
                            if product + norm < best.0 { (product + norm, j as u32) } else { best };
                    }
                    *label = pins
                        .get(tile * TILE + i)
                        .copied()
                        .filter(|&pin| pin != NONE)
                        .unwrap_or(best.1);
                    energy += square(&rows[i * width..][..width], centres.row(*label as usize));
                }
                energy
            },
        )
    });
    energies.iter().sum()
}

/// Moves each centre that has members to their mean.
fn recentre(team: Team<'_>, rows: &Block, labels: &[u32], centres: &mut Block) {
    let mut sums = Block::zeros(centres.rows(), rows.width());
    for (v, &label) in labels.iter().enumerate() {
        sums.row_mut(label as usize).iter_mut().zip(rows.row(v)).for_each(|(sum, x)| *sum += x);
    }
    team.add_up(&mut sums.values);
    let sizes = team.counts(crate::measure::sizes(labels, centres.rows()));
    for (label, &size) in sizes.iter().enumerate().filter(|(_, size)| **size > 0) {
        centres
            .row_mut(label)
            .iter_mut()
            .zip(sums.row(label))
            .for_each(|(centre, sum)| *centre = sum / size as f64);
    }
}
