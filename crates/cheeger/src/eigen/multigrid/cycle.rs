//! One multigrid cycle, as a preconditioner.

use super::super::tuning::MULTIGRID;
use super::coarsest::Coarsest;
use super::{Hierarchy, Transfer};
use crate::eigen::lobpcg::Preconditioner;
use crate::eigen::problem::{Problem, Scaled};
use crate::laplacian::{Lanes, Real, for_each_row};
use crate::parallel::simd;

/// A hierarchy's operators in the precision `T`.
pub struct Levels<'a, T> {
    hierarchy: &'a Hierarchy<'a>,
    operators: Vec<Scaled<'a, T>>,
    /// Whether each level is visited twice for one visit of the level above.
    twice: Vec<bool>,
    /// Absent if the coarsening stalled, and then the last level is only scaled.
    coarsest: Option<Coarsest>,
    scale: f64,
}

impl<'a, T: Real> Levels<'a, T> {
    /// The operators times `scale`.
    pub fn new(hierarchy: &'a Hierarchy<'a>, scale: f64) -> Self {
        let depth = hierarchy.depth();
        let cost = |level: usize| {
            let graph = &hierarchy.problem(level).graph;
            graph.team().count(graph.edge_count() + graph.vertex_count()) as f64
        };
        // A second visit is made only where the levels have shrunk enough to pay for it.
        let mut budget = cost(0);
        let twice = (0..depth).map(|level| {
            let twice =
                level > 0 && level + 1 < depth && MULTIGRID.shrinkage * cost(level) < budget;
            if twice {
                budget = cost(level);
            }
            twice
        });
        Self {
            hierarchy,
            operators: (0..depth)
                .map(|level| Scaled::new(hierarchy.problem(level), scale))
                .collect(),
            twice: twice.collect(),
            coarsest: Some(hierarchy.problem(depth - 1))
                .filter(|last| last.total() <= MULTIGRID.coarsest)
                .map(|last| Coarsest::new(last, scale)),
            scale,
        }
    }

    pub fn problem(&self, level: usize) -> &'a Problem<'a> {
        self.hierarchy.problem(level)
    }
}

/// The vectors that the step from one level to the next works in.
struct Scratch<T, const L: usize> {
    spare: Vec<Lanes<T, L>>,
    coarse: Coarse<T, L>,
}

struct Coarse<T, const L: usize> {
    right: Vec<Lanes<T, L>>,
    solution: Vec<Lanes<T, L>>,
    product: Vec<Lanes<T, L>>,
    second: Vec<Lanes<T, L>>,
}

/// An approximate inverse of one level's operator, for `L` vectors at once.
pub struct Cycle<'a, T, const L: usize> {
    levels: &'a Levels<'a, T>,
    top: usize,
    scratch: Vec<Scratch<T, L>>,
}

impl<'a, T: Real, const L: usize> Cycle<'a, T, L> {
    pub fn new(levels: &'a Levels<'a, T>, top: usize) -> Self {
        let hierarchy = levels.hierarchy;
        let vector = |level: usize| Lanes::zeros(hierarchy.problem(level).graph.extent());
        let scratch = (top + 1..hierarchy.depth()).map(|below| Scratch {
            spare: vector(below - 1),
            coarse: Coarse {
                right: vector(below),
                solution: vector(below),
                product: {
                    let mut product = vector(below);
                    crate::memory::touch(&mut product);
                    product
                },
                second: vector(below),
            },
        });
        Self { levels, top, scratch: scratch.collect() }
    }
}

impl<T: Real, const L: usize> Preconditioner<T, L> for Cycle<'_, T, L> {
    fn apply(&mut self, residual: &[Lanes<T, L>], _: Lanes<f64, L>, out: &mut [Lanes<T, L>]) {
        self.levels.cycle(self.top, residual, out, &mut self.scratch);
    }
}

impl<T: Real> Levels<'_, T> {
    fn cycle<const L: usize>(
        &self,
        level: usize,
        b: &[Lanes<T, L>],
        x: &mut [Lanes<T, L>],
        scratch: &mut [Scratch<T, L>],
    ) {
        let scaled = &self.operators[level];
        let (graph, operator, inverse) =
            (scaled.graph, scaled.operator(), &scaled.inverse_diagonal[..]);
        let n = inverse.len();
        let first_sweep = |x: &mut [Lanes<T, L>]| {
            let damping = T::of(MULTIGRID.damping[0]);
            for_each_row(
                &mut x[..n],
                #[inline(always)]
                move |i, x| *x = b[i] * (damping * inverse[i]),
            );
        };
        let (Some(transfer), [Scratch { spare, coarse }, deeper @ ..]) =
            (self.hierarchy.transfer(level), scratch)
        else {
            return match &self.coarsest {
                Some(coarsest) => simd(
                    #[inline(always)]
                    || coarsest.solve(b, x),
                ),
                None => first_sweep(x),
            };
        };
        match transfer {
            Transfer::Gather => {
                coarse.right = graph.team().gather(&b[..n]);
                self.solve_coarse(level + 1, coarse, deeper);
                x[..n].copy_from_slice(graph.own_share(&coarse.solution, 1));
            }
            Transfer::Eliminate(elimination) => {
                x.copy_from_slice(b);
                simd(
                    #[inline(always)]
                    || elimination.forward(x, &mut coarse.right),
                );
                self.solve_coarse(level + 1, coarse, deeper);
                simd(
                    #[inline(always)]
                    || elimination.backward(x, &coarse.solution, self.scale),
                );
            }
            Transfer::Aggregate { labels, groups } => {
                first_sweep(spare);
                self.smooth(level, MULTIGRID.damping[1], b, spare, x);
                graph.share(x, 1);
                let smoothed = &*x;
                operator.for_each_row(
                    &mut spare[..n],
                    #[inline(always)]
                    move |i, r| {
                        *r = b[i]
                            - operator.row(
                                i,
                                #[inline(always)]
                                |j| smoothed[j],
                            )
                    },
                );
                let residual = &spare[..];
                for_each_row(
                    &mut coarse.right[..groups.count()],
                    #[inline(always)]
                    move |group, sum| {
                        let mut total = Lanes::zero();
                        for &member in groups.members(group) {
                            total += residual[member as usize];
                        }
                        *sum = total;
                    },
                );
                self.solve_coarse(level + 1, coarse, deeper);
                let (correction, boost, labels) =
                    (&coarse.solution[..], T::of(MULTIGRID.boost), &labels[..]);
                for_each_row(
                    &mut x[..n],
                    #[inline(always)]
                    move |i, x| *x += correction[labels[i] as usize] * boost,
                );
                self.smooth(level, MULTIGRID.damping[1], b, x, spare);
                self.smooth(level, MULTIGRID.damping[0], b, spare, x);
            }
        }
    }

    /// One damped Jacobi sweep.
    fn smooth<const L: usize>(
        &self,
        level: usize,
        damping: f64,
        b: &[Lanes<T, L>],
        x: &mut [Lanes<T, L>],
        out: &mut [Lanes<T, L>],
    ) {
        let scaled = &self.operators[level];
        scaled.graph.share(x, 1);
        let (operator, inverse, damping, x) =
            (scaled.operator(), &scaled.inverse_diagonal[..], T::of(damping), &*x);
        operator.for_each_row(
            &mut out[..inverse.len()],
            #[inline(always)]
            move |i, out| {
                *out = x[i]
                    + (b[i]
                        - operator.row(
                            i,
                            #[inline(always)]
                            |j| x[j],
                        ))
                        * (damping * inverse[i]);
            },
        );
    }

    /// One cycle, or two steps of conjugate gradients with a cycle each.
    fn solve_coarse<const L: usize>(
        &self,
        level: usize,
        coarse: &mut Coarse<T, L>,
        deeper: &mut [Scratch<T, L>],
    ) {
        let Coarse { right, solution, product, second } = coarse;
        self.cycle(level, right, solution, deeper);
        if !self.twice[level] {
            return;
        }
        let (graph, operator) = (self.operators[level].graph, self.operators[level].operator());
        let n = graph.vertex_count();
        // Returns, for a direction z: zᵀAz, zᵀb and zᵀ times what `product` held before.
        let measure = |z: &mut [Lanes<T, L>], b: &[Lanes<T, L>], product: &mut [Lanes<T, L>]| {
            graph.share(z, 1);
            let z = &*z;
            let mut sums = operator.sum_rows(
                &mut product[..n],
                #[inline(always)]
                move |i, product| {
                    let before = std::mem::replace(
                        product,
                        operator.row(
                            i,
                            #[inline(always)]
                            |j| z[j],
                        ),
                    );
                    let own = z[i].cast::<f64>();
                    [own * product.cast(), own * b[i].cast(), own * before.cast()]
                },
            );
            graph.team().add_up(bytemuck::cast_slice_mut(&mut sums));
            sums
        };
        let subtract = |out: &mut [Lanes<T, L>],
                        keep: Lanes<f64, L>,
                        other: &[Lanes<T, L>],
                        share: Lanes<f64, L>| {
            let (keep, share) = (keep.cast::<T>(), share.cast::<T>());
            for_each_row(
                &mut out[..n],
                #[inline(always)]
                move |i, out| *out = *out * keep - other[i] * share,
            );
        };
        let ratio = |a: Lanes<f64, L>, b| a.zip(b, |a, b| if b > 0.0 { a / b } else { 0.0 });

        let [energy, pull, _] = measure(solution, right, product);
        let step = ratio(pull, energy);
        subtract(right, Lanes::splat(1.0), product, step);
        self.cycle(level, right, second, deeper);
        let [second_energy, second_pull, overlap] = measure(second, right, product);
        let shared = ratio(overlap, energy);
        let second_step = ratio(second_pull, second_energy - shared * overlap);
        subtract(solution, step - shared * second_step, second, -second_step);
    }
}
