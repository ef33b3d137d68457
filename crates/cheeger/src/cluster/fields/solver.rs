//! Conjugate gradients for `(L + M · potential) x = b`, on every field at once.

use std::borrow::Cow;

use super::{Fields, Medium, Quad};
use crate::eigen::{Cycle, Hierarchy, Levels, Preconditioner, Problem};
use crate::laplacian::{Lanes, for_each_row, with_lanes};
use crate::{Monitor, Result};

/// What is added to the Laplacian at each vertex.
#[derive(Clone, Copy)]
pub enum Potential<'a> {
    Uniform(f32),
    /// A value for each vertex and field.
    Each(&'a Fields),
}

impl Potential<'_> {
    #[inline(always)]
    fn at(&self, vertex: usize, quad: usize) -> Quad {
        match self {
            Self::Uniform(value) => Lanes::splat(*value),
            Self::Each(fields) => fields.quads(vertex)[quad],
        }
    }
}

type Multigrid<'a> = &'a mut dyn FnMut(&Fields, &mut Fields);

/// A solver with its work space. Every step lowers `xᵀ(L + M · potential) x − 2 bᵀx`, so a flow
/// that stops it early still goes downhill.
pub struct Solver<'a> {
    medium: &'a Medium<'a>,
    /// Without it, the diagonal preconditions.
    multigrid: Option<Multigrid<'a>>,
    residual: Fields,
    direction: Fields,
    /// Holds the preconditioned residual, then the product with the direction.
    pub scratch: Fields,
    monitor: &'a Monitor,
}

impl<'a> Solver<'a> {
    pub(super) fn new(
        medium: &'a Medium<'a>,
        k: usize,
        multigrid: Option<Multigrid<'a>>,
        monitor: &'a Monitor,
    ) -> Self {
        let fields = || Fields::zeros(medium.size(), k);
        Self {
            medium,
            multigrid,
            residual: fields(),
            direction: fields(),
            scratch: fields(),
            monitor,
        }
    }

    /// Whether one step is as good as several on the diagonal.
    pub fn has_multigrid(&self) -> bool {
        self.multigrid.is_some()
    }

    /// Improves `x` by at most `steps` steps, or until the residual has fallen to `tolerance`
    /// of what it was.
    pub fn solve(
        &mut self,
        x: &mut Fields,
        potential: Potential<'_>,
        b: &Fields,
        steps: usize,
        tolerance: f64,
    ) -> Result<()> {
        let Self { medium, multigrid, residual, direction, scratch, monitor } = self;
        let (mass, degree) = (&medium.mass[..], &medium.degree[..]);
        medium.apply(
            x,
            residual,
            #[inline(always)]
            |v, product, row, _| {
                for (q, (r, (&x, &b))) in
                    row.iter_mut().zip(x.quads(v).iter().zip(b.quads(v))).enumerate()
                {
                    *r = b - product[q] - x * potential.at(v, q) * mass[v];
                }
            },
        );
        let ratios = |top: &[f64], bottom: &[f64], fields: &Fields| {
            fields.row_of(|j| if bottom[j] > 1e-36 { top[j] / bottom[j] } else { 0.0 })
        };
        let (mut first, mut before) = (Vec::new(), vec![0.0; x.k]);
        for step in 0..steps {
            monitor.check()?;
            let is_diagonal = multigrid.as_mut().map(|cycle| cycle(residual, scratch)).is_none();
            let [pull, _] = scratch.update(
                #[inline(always)]
                |v, row, sums| {
                    for (q, (z, &r)) in row.iter_mut().zip(residual.quads(v)).enumerate() {
                        if is_diagonal {
                            *z = r.zip(
                                potential.at(v, q) * mass[v] + Lanes::splat(degree[v] + 1e-20),
                                |r, diagonal| r / diagonal,
                            );
                        }
                        sums[q] += *z * r;
                    }
                },
            );
            let pull = medium.graph.team().sums(pull);
            if step == 0 {
                first.clone_from(&pull);
            } else if pull
                .iter()
                .zip(&first)
                .all(|(now, first)| *now <= tolerance * tolerance * first)
            {
                break;
            }
            let momentum = ratios(&pull, &before, x);
            direction.update(
                #[inline(always)]
                |v, row, _| {
                    for ((p, &z), &momentum) in row.iter_mut().zip(scratch.quads(v)).zip(&momentum)
                    {
                        *p = z + *p * momentum;
                    }
                },
            );
            // The slope is measured, not assumed, since a multigrid cycle is not quite linear.
            let [curvature, slope] = medium.apply(
                direction,
                scratch,
                #[inline(always)]
                |v, product, row, sums| {
                    for (q, (out, (&p, &r))) in row
                        .iter_mut()
                        .zip(direction.quads(v).iter().zip(residual.quads(v)))
                        .enumerate()
                    {
                        *out = product[q] + p * potential.at(v, q) * mass[v];
                        sums[q] += p * *out;
                        sums[sums.len() / 2 + q] += p * r;
                    }
                },
            );
            let length = ratios(&slope, &curvature, x);
            add_scaled(x, direction, &length, 1.0);
            if step + 1 < steps {
                add_scaled(residual, scratch, &length, -1.0);
            }
            before = pull;
        }
        Ok(())
    }
}

fn add_scaled(sum: &mut Fields, term: &Fields, factors: &[Quad], sign: f32) {
    sum.update(
        #[inline(always)]
        |v, row, _| {
            for ((sum, &term), &factor) in row.iter_mut().zip(term.quads(v)).zip(factors) {
                *sum += term * factor * sign;
            }
        },
    );
}

/// Runs `work` with a solver that multigrid for `L + decay · M` preconditions.
pub(super) fn with_multigrid(
    medium: &Medium<'_>,
    k: usize,
    decay: f32,
    monitor: &Monitor,
    work: &mut dyn FnMut(&mut Solver<'_>),
) -> Result<()> {
    let mass: Vec<f64> = medium.mass.iter().map(|&mass| f64::from(mass)).collect();
    let tie = |v: usize| medium.graph.ground().map_or(0.0, |ground| ground[v]);
    let ground =
        (0..mass.len()).map(|v| mass[v] * f64::from(decay) * medium.weight_unit + tie(v)).collect();
    let problem = Problem {
        graph: Cow::Borrowed(medium.graph),
        mass: Cow::Owned(mass),
        ground: Some(ground),
    };
    let hierarchy = Hierarchy::new(&problem, monitor)?;
    let levels = Levels::<f32>::new(&hierarchy, medium.weight_unit.recip());
    let width = Fields::zeros(0, k).width();
    with_lanes!(width, L => {
        let (mut cycle, panels) = (Cycle::<f32, L>::new(&levels, 0), width / L);
        let in_place = panels == 1 && medium.graph.halo().is_none();
        let [mut right, mut solution] = [(); 2].map(|()| Lanes::<f32, L>::zeros(if in_place { 0 } else { medium.graph.extent() }));
        let mut apply = |b: &Fields, out: &mut Fields| {
            let b: &[Lanes<f32, L>] = bytemuck::cast_slice(&b.values);
            if in_place {
                return cycle.apply(b, Lanes::zero(), bytemuck::cast_slice_mut(&mut out.values));
            }
            for panel in 0..panels {
                for_each_row(&mut right[..medium.size()], #[inline(always)] move |v, row| *row = b[v * panels + panel]);
                cycle.apply(&right, Lanes::zero(), &mut solution);
                out.update(#[inline(always)] |v, row, _| super::flat_mut(row)[panel * L..][..L].copy_from_slice(&solution[v].0));
            }
        };
        work(&mut Solver::new(medium, k, Some(&mut apply), monitor));
    });
    Ok(())
}
