//! Best-first search on the graph of the current guesses at each point's neighbours.

use super::sketch::Ruler;
use crate::graph::nearest::{Near, insert};
use crate::parallel::{Share, simd};
use crate::{Monitor, Result};

/// The most points that list a point and are searched from it.
const REVERSE: usize = 16;

/// For each point, the `width` nearest that are known, ascending.
pub struct Candidates {
    pub points: Vec<u32>,
    pub width: usize,
}

impl Candidates {
    #[inline(always)]
    pub fn of(&self, point: usize) -> &[u32] {
        &self.points[point * self.width..][..self.width]
    }

    /// At most `width` of each point's candidates.
    pub fn first(self, width: usize) -> Self {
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

/// The graph to search, with its edges both ways.
pub struct Walk<'a, R> {
    ruler: &'a R,
    known: &'a Candidates,
    reversed: Candidates,
    size: usize,
}

impl<'a, R: Ruler> Walk<'a, R> {
    pub fn new(ruler: &'a R, known: &'a Candidates) -> Self {
        let reversed = known.reversed(known.width.min(REVERSE));
        Self { ruler, known, reversed, size: known.points.len() / known.width }
    }

    /// New lists of `width` for every point, each found with a `pool` at least that long.
    pub fn all(self, width: usize, pool: usize, monitor: &Monitor) -> Result<Candidates> {
        let mut found = Candidates { points: vec![0; self.size * width], width };
        let batch = (self.size / 256).max(512);
        (0..).step_by(batch).zip(found.points.chunks_mut(batch * width)).par_try(
            |(first, rows)| {
                self.search(&mut (first..), rows, width, pool);
                monitor.check()
            },
        )?;
        Ok(found)
    }

    /// The same for a few points, in their order.
    pub fn sample(
        &self,
        mut points: impl ExactSizeIterator<Item = usize>,
        width: usize,
        pool: usize,
    ) -> Candidates {
        let mut found = Candidates { points: vec![0; points.len() * width], width };
        self.search(&mut points, &mut found.points, width, pool);
        found
    }

    /// Each point keeps a pool of its nearest, and looks at the lists of each until none is new.
    fn search(
        &self,
        points: &mut dyn Iterator<Item = usize>,
        rows: &mut [u32],
        width: usize,
        pool: usize,
    ) {
        let (ruler, known, reversed, n) = (self.ruler, self.known, &self.reversed, self.size);
        // Two bits for each point: seen, and looked at.
        let (mut marks, mut touched) = (vec![0u8; n], vec![0u32; 1]);
        simd(
            #[inline(always)]
            || {
                let mut nearest = vec![Near::NOTHING; pool];
                for (point, row) in points.zip(rows.chunks_mut(width)) {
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
    }
}
