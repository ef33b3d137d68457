//! Neighbours of many points in many dimensions.
//!
//! Each point searches best first on the graph of the current guesses, and the graph is rebuilt
//! from what was found. The true neighbours of a sample say when to stop and when to search wider.

use super::forest::{offer_leaves, tree_order};
use super::sketch::{Exact, Ruler, Sketch};
use super::space::Space;
use super::walk::{Candidates, Walk};
use crate::graph::nearest::{Lists, Near, insert};
use crate::parallel::Share;
use crate::parallel::simd;
use crate::{Monitor, Result};

/// Random trees that give the first guesses.
const TREES: u64 = 3;
/// The recall that the sample must show. It is above the promised 0.97 by the sample's error.
pub const RECALL: f64 = 0.983;
/// Points whose true neighbours are found.
pub const PROBES: usize = 200;
/// Points that one thread takes at a time.
const BATCH: usize = 512;

/// How many neighbours a list holds, and for how many of the first the recall is promised.
#[derive(Clone, Copy)]
pub struct Lengths {
    pub listed: usize,
    pub promised: usize,
}

/// The nearest other points of each point, and the recall unless they are exact.
pub fn search(
    space: &Space<'_>,
    lengths: Lengths,
    monitor: &Monitor,
) -> Result<(Lists, Option<f64>)> {
    let Lengths { listed, promised: count } = lengths;
    let n = space.count();
    monitor.report("neighbours", 0.0)?;
    let mut sketch = Sketch::new(space);
    monitor.check()?;
    // In a tree's order, a point's neighbours are near it in memory.
    let order = tree_order(&sketch, n, 16, 0);
    sketch.reorder(&order);
    let exact = Exact { space, order: &order };
    let probes = Probes::new(&sketch, &exact, n, count, 20 * count);
    let found = match probes.shortlist().filter(|&length| length <= 6 * count) {
        Some(shortlist) => improve(&sketch, n, shortlist.max(listed), &probes, monitor)?,
        // The sketch blurs neighbours, as when tight groups lie far apart.
        None => improve(&exact, n, listed, &Probes::new(&exact, &exact, n, count, count), monitor)?,
    };
    drop(sketch);
    let Some((candidates, recall)) = found else {
        return Ok((super::search_exactly(space, None, listed, monitor)?, None));
    };
    let mut lists = Lists::new(n, listed);
    lists.entries.chunks_mut(BATCH * listed).enumerate().par_try(|(batch, lists)| {
        simd(
            #[inline(always)]
            || {
                for (point, list) in (batch * BATCH..).zip(lists.chunks_mut(listed)) {
                    let mut query = exact.query(point);
                    for &other in candidates.of(point) {
                        insert(
                            list,
                            Near::new(
                                exact.square(&mut query, other as usize),
                                order[other as usize] as usize,
                            ),
                        );
                    }
                }
            },
        );
        monitor.check()
    })?;
    drop(candidates);
    Ok((lists.owned_by(order), Some(recall)))
}

/// A sample of points with their true neighbours.
struct Probes {
    count: usize,
    /// Each probe, its nearest by the ruler, and the places of its true neighbours among those.
    points: Vec<(usize, Vec<Near>, Vec<usize>)>,
}

impl Probes {
    /// Takes the true neighbours to be among the `depth` nearest by `ruler`.
    fn new(ruler: &impl Ruler, exact: &Exact<'_>, n: usize, count: usize, depth: usize) -> Self {
        let probes: Vec<usize> = (0..PROBES).map(|i| (2 * i + 1) * n / (2 * PROBES)).collect();
        let scan = |probes: &[usize]| {
            simd(
                #[inline(always)]
                || {
                    let mut queries: Vec<_> = probes
                        .iter()
                        .map(|&probe| (probe, ruler.query(probe), vec![Near::NOTHING; depth]))
                        .collect();
                    // A group of probes shares each tile while it is in the cache.
                    for tile in (0..n).step_by(128).map(|start| start..n.min(start + 128)) {
                        for (probe, query, nearest) in &mut queries {
                            for point in tile.clone().filter(|point| point != probe) {
                                insert(nearest, Near::new(ruler.square(query, point), point));
                            }
                        }
                    }
                    let mut found = Vec::new();
                    for (probe, _, nearest) in queries {
                        let (mut query, mut truth) =
                            (exact.query(probe), vec![Near::NOTHING; count]);
                        for (place, near) in nearest.iter().enumerate() {
                            insert(
                                &mut truth,
                                Near::new(exact.square(&mut query, near.point()), place),
                            );
                        }
                        found.push((
                            probe,
                            nearest,
                            truth.iter().map(|near| near.point()).collect(),
                        ));
                    }
                    found
                },
            )
        };
        Self { count, points: probes.chunks(25).par_map(scan).into_iter().flatten().collect() }
    }

    /// How many of the nearest by the ruler hold nearly all true neighbours.
    fn shortlist(&self) -> Option<usize> {
        let mut places: Vec<usize> =
            self.points.iter().flat_map(|probe| probe.2.iter().copied()).collect();
        places.sort_unstable();
        places.get(places.len() * 995 / 1000).map(|place| self.count.max(place + 1))
    }

    /// The share of true neighbours among the `candidates` of each probe, given its number and
    /// its point. A tie in distance counts.
    fn recall<'a>(
        &self,
        ruler: &impl Ruler,
        candidates: impl Fn(usize, usize) -> &'a [u32],
    ) -> f64 {
        let found = self.points.iter().enumerate().map(|(at, (probe, nearest, truth))| {
            let mut query = ruler.query(*probe);
            let squares: Vec<f32> = candidates(at, *probe)
                .iter()
                .map(|&other| ruler.square(&mut query, other as usize))
                .collect();
            truth.iter().filter(|&&place| squares.contains(&nearest[place].square())).count()
        });
        found.sum::<usize>() as f64 / (self.points.len() * self.count) as f64
    }
}

/// Finds at least `shortlist` candidates for each point, with their recall. `None` if that
/// would cost more than comparing every pair.
fn improve(
    ruler: &impl Ruler,
    n: usize,
    shortlist: usize,
    probes: &Probes,
    monitor: &Monitor,
) -> Result<Option<(Candidates, f64)>> {
    let (first_width, leaf) = (probes.count.max(8), (3 * probes.count).max(32));
    let mut lists = Lists::new(n, first_width);
    offer_leaves(ruler, &(0..n as u32).collect::<Vec<_>>(), leaf, &mut lists);
    for tree in 1..TREES {
        monitor.check()?;
        offer_leaves(ruler, &tree_order(ruler, n, leaf, tree), leaf, &mut lists);
    }
    // A point in a short leaf may have too few guesses, and its neighbours in memory fill in.
    let guess = |(at, near): (usize, &Near)| if *near == Near::NOTHING { (at / first_width + 1 + at % first_width) % n } else { near.point() } as u32;
    let mut candidates = Candidates {
        points: lists.entries.iter().enumerate().map(guess).collect(),
        width: first_width,
    };
    drop(lists);

    let (mut pool, mut width) = (first_width.max(12), first_width.max(12));
    for round in 0.. {
        let walk = Walk::new(ruler, &candidates);
        if round > 0 {
            // One round with a pool that the sample finds enough costs less than two with less.
            let trials = [8, 9, 10, 12, 14, 16].map(|eighths| pool * eighths / 8);
            let is_enough = |&pool: &usize| {
                let found = walk.sample(probes.points.iter().map(|probe| probe.0), width, pool);
                probes.recall(ruler, |at, _| found.of(at)) >= RECALL
            };
            let wider = if round > 1 { pool * 5 / 3 } else { pool };
            pool = trials.into_iter().find(is_enough).unwrap_or(wider);
            // A step of the search costs about as much as ten pairs in a matrix product.
            if 10 * pool * width > n {
                break;
            }
        }
        candidates = walk.all(width, pool, monitor)?;
        let recall = probes.recall(ruler, |_, point| candidates.of(point));
        if recall >= RECALL && width >= shortlist {
            // The rest served the search, and are too far to be worth an exact distance.
            let nearest = candidates.first(shortlist + shortlist / 4);
            let recall = probes.recall(ruler, |_, point| nearest.of(point));
            return Ok(Some((nearest, recall)));
        }
        monitor.report("neighbours", recall.powi(4))?;
        pool = pool.max(shortlist).max(2 * probes.count);
        width = pool.min(3 * probes.count).max(shortlist);
    }
    Ok(None)
}
