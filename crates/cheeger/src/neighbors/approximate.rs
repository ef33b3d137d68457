//! Neighbours of many points in many dimensions.
//!
//! Each point searches best first on the graph of the current guesses, and the graph is rebuilt
//! from what was found. The true neighbours of a sample say when to stop and when to search wider.

use super::forest::{offer_leaves, tree_order};
use super::lists::{Lists, Near, insert};
use super::sketch::{Exact, Ruler, Sketch};
use super::space::Space;
use crate::parallel::Share;
use crate::parallel::simd;
use crate::{Monitor, Result};

/// Random trees that give the first guesses.
const TREES: u64 = 3;
/// The most points that list a point and are searched from it.
const REVERSE: usize = 16;
/// The recall that the sample must show. It is above the promised 0.97 by the sample's error.
const RECALL: f64 = 0.983;
/// Points whose true neighbours are found.
const PROBES: usize = 200;
/// Points that one thread takes at a time.
const BATCH: usize = 512;

/// The `count` nearest other points of each point, and the recall unless they are exact.
pub fn search(space: &Space<'_>, count: usize, monitor: &Monitor) -> Result<(Lists, Option<f64>)> {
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
        Some(shortlist) => improve(&sketch, n, shortlist, &probes, monitor)?,
        // The sketch blurs neighbours, as when tight groups lie far apart.
        None => improve(&exact, n, count, &Probes::new(&exact, &exact, n, count, count), monitor)?,
    };
    drop(sketch);
    let Some((candidates, recall)) = found else {
        return Ok((super::search_exactly(space, None, count, monitor)?, None));
    };
    let mut lists = Lists::new(n, count);
    lists.entries.chunks_mut(BATCH * count).enumerate().par_try(|(batch, lists)| {
        simd(
            #[inline(always)]
            || {
                for (point, list) in (batch * BATCH..).zip(lists.chunks_mut(count)) {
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

    /// The share of true neighbours among the candidates. A tie in distance counts.
    fn recall(&self, ruler: &impl Ruler, candidates: &Candidates) -> f64 {
        let found = self.points.iter().map(|(probe, nearest, truth)| {
            let mut query = ruler.query(*probe);
            let squares: Vec<f32> = candidates
                .of(*probe)
                .iter()
                .map(|&other| ruler.square(&mut query, other as usize))
                .collect();
            truth.iter().filter(|&&place| squares.contains(&nearest[place].square())).count()
        });
        found.sum::<usize>() as f64 / (self.points.len() * self.count) as f64
    }
}

/// For each point, the `width` nearest that are known, ascending.
struct Candidates {
    points: Vec<u32>,
    width: usize,
}

impl Candidates {
    #[inline(always)]
    fn of(&self, point: usize) -> &[u32] {
        &self.points[point * self.width..][..self.width]
    }

    /// At most `width` of each point's candidates.
    fn first(self, width: usize) -> Self {
        if width >= self.width {
            return self;
        }
        Self {
            points: self
                .points
                .chunks(self.width)
                .flat_map(|list| &list[..width])
                .copied()
                .collect(),
            width,
        }
    }

    /// For each point, up to `width` points that list it but that it does not list, those that
    /// rank it highest first. Spare places hold the point itself.
    fn reversed(&self, width: usize) -> Self {
        let n = self.points.len() / self.width;
        let mut reversed =
            Self { points: crate::parallel::tabulate(n * width, |at| (at / width) as u32), width };
        let share = n.div_ceil(rayon::current_num_threads().min(8));
        reversed.points.chunks_mut(share * width).enumerate().par_each(|(part, rows)| {
            let mut counts = vec![0u16; rows.len() / width];
            for ranks in [0..self.width / 3, self.width / 3..self.width] {
                for point in 0..n {
                    for &other in &self.of(point)[ranks.clone()] {
                        let row = (other as usize).wrapping_sub(part * share);
                        if let Some(count) =
                            counts.get_mut(row).filter(|count| usize::from(**count) < width)
                            && !self
                                .of(other as usize)
                                .iter()
                                .fold(false, |known, &p| known | (p as usize == point))
                        {
                            rows[row * width + usize::from(*count)] = point as u32;
                            *count += 1;
                        }
                    }
                }
            }
        });
        reversed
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

    let (mut pool, mut missing) = (first_width.max(12), 1.0);
    let mut width = pool;
    for round in 0.. {
        candidates = search_round(ruler, &candidates, width, pool, monitor)?;
        let recall = probes.recall(ruler, &candidates);
        if recall >= RECALL && width >= probes.count {
            // The rest served the search, and are too far to be worth an exact distance.
            let nearest = candidates.first(shortlist + shortlist / 4);
            let recall = probes.recall(ruler, &nearest);
            return Ok(Some((nearest, recall)));
        }
        monitor.report("neighbours", recall.powi(4))?;
        if round > 0 && 1.0 - recall > 0.4 * missing {
            pool += pool * 2 / 3;
        }
        missing = 1.0 - recall;
        pool = pool.max(shortlist).max(2 * probes.count);
        width = pool.min(3 * probes.count).max(shortlist);
        // A step of the search costs about as much as ten pairs in a matrix product.
        if 10 * pool * width > n {
            break;
        }
    }
    Ok(None)
}

/// Each point keeps a pool of its nearest, and looks at the lists of each until none is new.
fn search_round(
    ruler: &impl Ruler,
    known: &Candidates,
    width: usize,
    pool: usize,
    monitor: &Monitor,
) -> Result<Candidates> {
    let n = known.points.len() / known.width;
    let reversed = known.reversed(known.width.min(REVERSE));
    let mut found = Candidates { points: vec![0; n * width], width };
    // Two bits for each point: seen, and looked at.
    let size = BATCH.max(n / 256);
    found.points.chunks_mut(size * width).enumerate().par_try(|(batch, rows)| {
        let (mut marks, mut touched) = (vec![0u8; n], vec![0u32; 1]);
        simd(
            #[inline(always)]
            || {
                let mut nearest = vec![Near::NOTHING; pool];
                for (point, row) in (batch * size..).zip(rows.chunks_mut(width)) {
                    let mut query = ruler.query(point);
                    nearest.fill(Near::NOTHING);
                    touched[0] = point as u32;
                    let (mut current, mut count, mut cursor) = (point, 1, 0);
                    loop {
                        marks[current] = 3;
                        let fresh = count;
                        if touched.len() <= count + known.width + reversed.width {
                            touched.resize(2 * (count + known.width + reversed.width), 0);
                        }
                        for list in [known.of(current), reversed.of(current)] {
                            for &other in list {
                                let mark = &mut marks[other as usize];
                                touched[count] = other;
                                count += usize::from(*mark == 0);
                                *mark |= 1;
                            }
                        }
                        for &other in &touched[fresh..count] {
                            let near =
                                Near::new(ruler.square(&mut query, other as usize), other as usize);
                            cursor = cursor.min(insert(&mut nearest, near));
                        }
                        let is_open = |near: &Near| marks.get(near.point()) == Some(&1);
                        let Some(ahead) = nearest[cursor..].iter().position(is_open) else {
                            break;
                        };
                        cursor += ahead;
                        current = nearest[cursor].point();
                    }
                    // A closed group smaller than the list is filled up with neighbours in memory.
                    let mut spare =
                        (1..n).map(|step| (point + step) % n).filter(|&other| marks[other] == 0);
                    for (entry, near) in row.iter_mut().zip(&nearest) {
                        *entry = if *near == Near::NOTHING {
                            spare.next().unwrap_or(point)
                        } else {
                            near.point()
                        } as u32;
                    }
                    touched[..count].iter().for_each(|&other| marks[other as usize] = 0);
                }
            },
        );
        monitor.check()
    })?;
    Ok(found)
}
