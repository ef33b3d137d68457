//! The Laplacian of the curve, surface or solid that a point cloud samples, at any density.
//!
//! Each point finds the Delaunay simplices round it, in its own tangent space. Together they cover
//! the shape once for each corner of a simplex, and linear elements on them give the operator.
//!
//! References: Boissonnat and Ghosh, *Manifold reconstruction using tangential Delaunay complexes*
//! (2014); Sharp and Crane, *A Laplacian for nonmanifold triangle meshes* (2020).

use cheeger_linalg::{Matrix, SymmetricEigen};

use super::Lists;
use super::simplices::{Assembly, Simplices};
use super::star::{Side, Star, Vector};
use crate::error::ensure;
use crate::parallel::{self, Share};
use crate::{Graph, Monitor, NONE, Points, Result, neighbors, random};

/// The nearest points that give the tangent space and the widest simplex. A random sample all but
/// never leaves a ball empty that should hold this many.
const NEAREST: usize = 30;
/// The nearest points that may be corners, on a curve, on a surface and in a solid.
const CANDIDATES: [usize; 3] = [NEAREST, NEAREST, 2 * NEAREST];
/// How many times an open star takes in the neighbours of its candidates. In a solid, each step
/// multiplies them by eight.
const STEPS: [usize; 3] = [2, 2, 1];
/// A simplex may be this wide beside the widest neighbourhood among its candidates.
const WIDEST: f64 = 0.7;
/// A direction counts as a dimension if it has this share of the variance along the first.
const THICK: f64 = 0.15;
/// Points that vote on the dimension.
const VOTERS: usize = 255;
/// How many times stiffer than its host's edges the tie of a copy is.
const TIE: f64 = 100.0;

/// A point cloud as a domain.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cloud {
    /// One vertex for each point, with its share of the length, area or volume.
    pub graph: Graph,
    /// 1 for a curve, 2 for a surface and 3 for a solid.
    pub dimension: usize,
    /// The points that simplices do not surround, ascending.
    pub border: Vec<u32>,
    /// The copies and the strays in no simplex, which are tied to the nearest other point.
    pub followers: usize,
}

impl Cloud {
    /// Finds the dimension of the shape, and its Laplacian in the units of the coordinates.
    pub fn new(points: &Points<'_>, monitor: &Monitor) -> Result<Self> {
        parallel::enter(|| {
            let (rows, originals) = neighbors::distinct(points);
            ensure!(
                rows.len() > 1,
                Input,
                "the points all lie in one place, so they have no shape"
            );
            let (distinct, width) = (points.select(&rows)?, points.dimension());
            let bytes = rows.len() as f64 * (8.0 * width as f64 + 4000.0);
            let job = || format!("the Laplacian of {} points", rows.len());
            crate::memory::ensure_free(bytes, job, "thin the points")?;
            let coordinates: Vec<f64> = (0..rows.len()).flat_map(|at| distinct.point(at)).collect();
            let near = |count: usize| -> Result<Lists> {
                let lists = neighbors::nearest(&distinct, count.min(rows.len() - 1), monitor)?;
                let list =
                    |at| lists.of(at).iter().map(|near| near.point() as u32).collect::<Vec<_>>();
                Ok((0..rows.len()).map(list).collect())
            };
            let mut sample = Sample { coordinates: &coordinates, width, near: near(NEAREST)? };
            let dimension = sample.dimension();
            ensure!(
                dimension <= 3,
                Input,
                "the points fill {dimension} or more dimensions, and the area Laplacian needs a curve, a \
                 surface or a solid; choose combinatorial or normalized"
            );
            if CANDIDATES[dimension - 1] > NEAREST {
                sample.near = near(CANDIDATES[dimension - 1])?;
            }
            let (cells, is_open) = sample.stars(dimension, monitor)?;
            ensure!(cells.count() > 0, Input, "the points are too few to give a shape; give more");
            let share = 1.0 / (dimension + 1) as f64;
            let assembly =
                Simplices { coordinates: &coordinates, width, cells: &cells, share }.assemble()?;
            let has_mass = |point: &&u32| assembly.masses[**point as usize] > 0.0;
            let host = |own: &u32| {
                *[own]
                    .into_iter()
                    .chain(sample.near.get(*own as usize))
                    .find(has_mass)
                    .unwrap_or(own)
            };
            let hosts: Vec<u32> = originals.iter().map(host).collect();
            let border = (0..).zip(&hosts).filter(|&(_, &host)| is_open[host as usize]);
            let border = border.map(|(point, _)| point).collect();
            let followers =
                (0..).zip(&hosts).filter(|&(point, &host)| rows[host as usize] != point).count();
            let assembly =
                if followers > 0 { with_followers(&assembly, &rows, &hosts) } else { assembly };
            Ok(Self { graph: assembly.graph()?, dimension, border, followers })
        })
    }
}

/// The assembly on all points. Each shares the mass of its host, which is the point `rows[host]`.
fn with_followers(assembly: &Assembly, rows: &[u32], hosts: &[u32]) -> Assembly {
    let guests = crate::graph::Groups::new(hosts, rows.len());
    let (mut offsets, mut edges, mut masses) = (vec![0], Vec::new(), Vec::new());
    for (point, host) in (0..).zip(hosts.iter().map(|&host| host as usize)) {
        let group = guests.members(host);
        let tie = Some(TIE * assembly.signed.degree(host)).filter(|&tie| tie > 0.0).unwrap_or(1.0);
        if rows[host] == point {
            edges.extend(assembly.signed.edges_of(host).map(|(u, weight)| (rows[u], weight)));
            edges.extend(group.iter().filter(|&&guest| guest != point).map(|&guest| (guest, tie)));
            edges[offsets[point as usize] as usize..].sort_unstable_by_key(|&(u, _)| u);
        } else {
            edges.push((rows[host], tie));
        }
        offsets.push(edges.len() as u32);
        masses.push(assembly.masses[host] / group.len() as f64);
    }
    let (neighbors, weights) = edges.into_iter().unzip();
    Assembly {
        signed: Graph::from_rows(offsets, neighbors, Some(weights)),
        masses,
        flat: assembly.flat,
    }
}

/// Distinct points, each with its nearest in ascending order.
struct Sample<'a> {
    coordinates: &'a [f64],
    width: usize,
    near: Lists,
}

impl Sample<'_> {
    fn offset(&self, from: usize, to: u32) -> impl Iterator<Item = f64> {
        let point = |at: usize| &self.coordinates[at * self.width..][..self.width];
        point(to as usize).iter().zip(point(from)).map(|(to, from)| to - from)
    }

    fn distance(&self, from: usize, to: u32) -> f64 {
        self.offset(from, to).map(|x| x * x).sum::<f64>().sqrt()
    }

    /// The variances of a neighbourhood along its principal axes, descending, and the first `count`
    /// of those axes in rows.
    fn principal(&self, point: usize, count: usize) -> Option<(Vec<f64>, Matrix)> {
        let near = self.near.get(point);
        let near = &near[..near.len().min(NEAREST)];
        let (mut spread, rows) = (Matrix::zeros(near.len() + 1, self.width), near.len() + 1);
        let offsets = near.iter().flat_map(|&other| self.offset(point, other));
        spread.values_mut().iter_mut().zip(offsets).for_each(|(slot, x)| *slot = x);
        for axis in 0..self.width {
            let mean = (0..rows).map(|i| spread[(i, axis)]).sum::<f64>() / rows as f64;
            (0..rows).for_each(|i| spread[(i, axis)] -= mean);
        }
        // The smaller of the two Gram matrices has the same variances.
        let is_wide = self.width > rows;
        let side = if is_wide {
            Matrix::from_fn(self.width, rows, |i, j| spread[(j, i)])
        } else {
            spread.clone()
        };
        let SymmetricEigen { mut values, vectors } =
            SymmetricEigen::normwise(&side.transposed_times(&side))?;
        values.reverse();
        let length = |i: usize| if is_wide { values[i].max(f64::MIN_POSITIVE).sqrt() } else { 1.0 };
        let axes = Matrix::from_fn(count, values.len(), |i, j| {
            vectors[(j, values.len() - 1 - i)] / length(i)
        });
        Some((values, if is_wide { axes.times(&spread) } else { axes }))
    }

    /// The median number of directions in which a neighbourhood is thick.
    fn dimension(&self) -> usize {
        let (n, voters) = (self.near.count(), self.near.count().min(VOTERS));
        let mut votes = (0..voters).par_map(|voter| {
            let variances =
                self.principal(voter * n / voters, 0).map_or(Vec::new(), |found| found.0);
            variances.iter().filter(|&&variance| variance > THICK * variances[0]).count().max(1)
        });
        *votes.select_nth_unstable(voters / 2).1
    }

    /// The simplices round every point, and whether each point's leave a gap.
    fn stars(&self, dimension: usize, monitor: &Monitor) -> Result<(Lists, Vec<bool>)> {
        let n = self.near.count();
        // Beside a dense patch, a point's nearest all lie in it. Those that list it lie all round.
        let listed_by = self.near.transposed(n);
        let to_rank = |point: usize, rank: usize| {
            let near = self.near.get(point);
            self.distance(point, near[rank.min(near.len() - 1)])
        };
        let reach = parallel::tabulate(n, |point| to_rank(point, NEAREST - 1));
        // Tiny random weights make the points of a lattice agree on how to cut its cells.
        let lifts =
            parallel::tabulate(n, |v| 1e-4 * to_rank(v, 0).powi(2) * random::uniform(0, v as u64));
        let around = |point: usize| {
            let near = self.near.get(point);
            near.iter()
                .chain(listed_by.get(point).iter().filter(|other| !near.contains(other)))
                .copied()
        };
        let parts = parallel::spans(n, 512).par_try(|points| {
            monitor.report("simplices", points.start as f64 / n as f64)?;
            let (mut star, mut cells, mut open) = (Star::default(), Lists::default(), Vec::new());
            for point in points {
                let axes =
                    (dimension < self.width).then(|| self.principal(point, dimension)).flatten();
                let side = |other: u32| {
                    let normal: Vector = [0, 1, 2].map(|axis| match &axes {
                        _ if axis >= dimension => 0.0,
                        Some((_, axes)) => self
                            .offset(point, other)
                            .enumerate()
                            .map(|(j, x)| x * axes[(axis, j)])
                            .sum(),
                        None => self.offset(point, other).nth(axis).unwrap_or(0.0),
                    });
                    let square =
                        self.distance(point, other).powi(2) + lifts[point] - lifts[other as usize];
                    Side { point: other, normal, offset: square / 2.0 }
                };
                // The simplices among these candidates, and whether they close the star.
                let mut build = |candidates: &[u32]| {
                    let widest = candidates
                        .iter()
                        .map(|&other| reach[other as usize])
                        .fold(reach[point], f64::max);
                    star.reset(dimension, 2.0 * widest);
                    candidates.iter().for_each(|&other| star.clip(side(other)));
                    let is_sound = |(others, radius): &([u32; 3], f64)| {
                        !others[..dimension].contains(&NONE)
                            && *radius <= reach[point].max(WIDEST * widest)
                    };
                    let sound: Vec<_> =
                        star.simplices().filter(is_sound).map(|simplex| simplex.0).collect();
                    (sound.len() == star.simplices().count(), sound)
                };
                let mut candidates: Vec<u32> = around(point).collect();
                let (mut is_closed, mut simplices) = build(&candidates);
                // Where the density jumps, a gap may close a step or two further out.
                for _ in 0..STEPS[dimension - 1] {
                    if is_closed {
                        break;
                    }
                    let mut further: Vec<u32> = candidates
                        .iter()
                        .flat_map(|&other| {
                            listed_by
                                .get(other as usize)
                                .iter()
                                .chain(self.near.get(other as usize))
                        })
                        .copied()
                        .collect();
                    further.sort_unstable();
                    further.dedup();
                    further.retain(|&other| other as usize != point);
                    candidates = further;
                    (is_closed, simplices) = build(&candidates);
                }
                for others in simplices {
                    [point as u32]
                        .iter()
                        .chain(&others[..dimension])
                        .for_each(|&corner| cells.add(corner));
                    cells.close();
                }
                open.push(!is_closed);
            }
            Ok((cells, open))
        })?;
        let mut cells = Lists::default();
        parts.iter().for_each(|(part, _)| cells.append(part));
        Ok((cells, parts.into_iter().flat_map(|(_, open)| open).collect()))
    }
}
