//! The graph that fields diffuse on, in single precision.

use super::solver::{Solver, with_multigrid};
use super::{Fields, Quad};
use crate::graph::profile::weight_range;
use crate::laplacian::{Lanes, Operator, with_lanes};
use crate::parallel::{self, simd};
use crate::{Graph, Monitor, Result};

/// Multigrid pays when the decay of a diffusion is under this share of the mean rate.
const SLOW: f64 = 0.02;

/// A graph with its heaviest weight and its mean mass scaled to 1.
pub struct Medium<'a> {
    pub graph: &'a Graph,
    weights: Option<Vec<f32>>,
    ground: Option<Vec<f32>>,
    pub mass: Vec<f32>,
    /// With the ground.
    pub degree: Vec<f32>,
    /// The weight and the mass that count as 1.
    pub weight_unit: f64,
    pub mass_unit: f64,
    small_world: bool,
}

impl<'a> Medium<'a> {
    pub fn new(graph: &'a Graph, masses: &[f64], small_world: bool) -> Self {
        let n = masses.len();
        let (weight_unit, mass_unit) = (
            weight_range(graph).1,
            graph.team().total(n, |v| masses[v]) / graph.total_vertices() as f64,
        );
        let narrow = |values: &[f64], unit: f64| {
            parallel::tabulate(values.len(), |i| (values[i] / unit) as f32)
        };
        let mut degrees = graph.degrees();
        degrees.iter_mut().zip(graph.ground().unwrap_or_default()).for_each(|(d, tie)| *d += tie);
        Self {
            graph,
            ground: graph.ground().map(|ground| narrow(ground, weight_unit)),
            weights: graph.csr().2.map(|weights| narrow(weights, weight_unit)),
            mass: narrow(masses, mass_unit),
            degree: narrow(&degrees, weight_unit),
            weight_unit,
            mass_unit,
            small_world,
        }
    }

    pub fn size(&self) -> usize {
        self.mass.len()
    }

    /// The scaled weights, unless all are 1.
    pub fn weights(&self) -> Option<&[f32]> {
        self.weights.as_deref()
    }

    /// The eigenvalue of the true graph that counts as 1 here.
    pub fn rate_unit(&self) -> f64 {
        self.weight_unit / self.mass_unit
    }

    /// An eigenvalue, a potential or an inverse time of the true graph, in the units here. It
    /// is held to what single precision can tell from 0 and from infinity.
    pub fn rate(&self, rate: f64) -> f32 {
        (rate / self.rate_unit()).clamp(1e-14, 1e12) as f32
    }

    /// The greatest degree over mass. No eigenvalue is above twice this.
    pub fn max_degree(&self) -> f32 {
        self.degree.iter().zip(&self.mass).map(|(degree, mass)| degree / mass).fold(0.0, f32::max)
    }

    /// Calls `visit(vertex, row of L x, row of out, sums)` for every row, as
    /// [`Fields::update`] does.
    pub fn apply(
        &self,
        x: &Fields,
        out: &mut Fields,
        visit: impl Fn(usize, &[Quad], &mut [Quad], &mut [Quad]) + Sync,
    ) -> [Vec<f64>; 2] {
        let (quads, values) = (x.quads, self.graph.with_ghosts(&x.values, x.quads));
        let sums = out.update_tiles(
            self.graph.chunk(),
            #[inline(always)]
            |first, tile, sums, products| {
                self.product(&values, 4 * quads, first, products);
                for (v, (row, product)) in
                    (first..).zip(tile.chunks_exact_mut(quads).zip(products.chunks_exact(quads)))
                {
                    visit(v, product, row, sums);
                }
            },
        );
        sums.map(|sums| self.graph.team().sums(sums))
    }

    /// The rows of `L x` from `first` on. It is not inlined, so that it is compiled once.
    #[inline(never)]
    fn product(&self, x: &[Quad], width: usize, first: usize, out: &mut [Quad]) {
        let operator = Operator::new(self.graph, self.weights(), self.ground.as_deref());
        with_lanes!(width, L => {
            let panels = width / L;
            let (x, out): (&[Lanes<f32, L>], &mut [Lanes<f32, L>]) = (bytemuck::cast_slice(x), bytemuck::cast_slice_mut(out));
            simd(#[inline(always)] move || {
                for (v, row) in (first..).zip(out.chunks_exact_mut(panels)) {
                    for (panel, out) in row.iter_mut().enumerate() {
                        *out = operator.row(v, #[inline(always)] |u| x[u * panels + panel]);
                    }
                }
            });
        });
    }

    /// `xᵀLx` and `xᵀMx` for each field.
    pub fn energies(&self, x: &Fields, scratch: &mut Fields) -> [Vec<f64>; 2] {
        self.apply(
            x,
            scratch,
            #[inline(always)]
            |v, product, _, sums| {
                for (q, (&x, &product)) in x.quads(v).iter().zip(product).enumerate() {
                    sums[q] += x * product;
                    sums[sums.len() / 2 + q] += x * x * self.mass[v];
                }
            },
        )
    }

    /// Runs `work` with a solver for `k` fields whose potential is typically `decay`, given in
    /// the units of the true graph.
    pub fn with_solver<T>(
        &self,
        k: usize,
        decay: f64,
        monitor: &Monitor,
        work: impl FnOnce(&mut Solver<'_>) -> Result<T>,
    ) -> Result<T> {
        let mean = self.graph.team().total(self.size(), |v| self.degree[v].into())
            / self.graph.total_vertices() as f64;
        if self.small_world
            || f64::from(self.rate(decay)) > SLOW * mean
            || self.graph.components().count() > 1
        {
            return work(&mut Solver::new(self, k, None, monitor));
        }
        let (mut work, mut answer) = (Some(work), Err(crate::Error::Cancelled));
        with_multigrid(self, k, self.rate(decay), monitor, &mut |solver| {
            if let Some(work) = work.take() {
                answer = work(solver);
            }
        })?;
        answer
    }
}
