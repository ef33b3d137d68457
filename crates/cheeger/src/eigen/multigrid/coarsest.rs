//! The direct solve on the coarsest level.

use cheeger_linalg::Matrix;

use crate::eigen::problem::Problem;
use crate::laplacian::{Lanes, Real};

/// A dense factorisation in which each pivot is the sum of the weights that remain, so that
/// nothing is subtracted (Grassmann, Taksar and Heyman, 1985).
pub struct Coarsest {
    order: Vec<usize>,
    /// Above the diagonal, each remaining weight over its row's pivot.
    shares: Matrix,
    inverse_pivots: Vec<f64>,
}

impl Coarsest {
    /// Factors the problem's operator times `scale`.
    pub fn new(problem: &Problem<'_>, scale: f64) -> Self {
        let n = problem.size();
        // Without a ground the last vertex is held at 0 and absorbs the rounding of the right
        // side, so it is the best connected one.
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by(|&a, &b| problem.diagonal(a).total_cmp(&problem.diagonal(b)));
        let mut places = vec![0; n];
        order.iter().enumerate().for_each(|(place, &vertex)| places[vertex] = place);
        let mut shares = Matrix::zeros(n, n);
        for (u, v, weight) in problem.graph.edges() {
            shares[(places[u].min(places[v]), places[u].max(places[v]))] = weight * scale;
        }
        let mut ground: Vec<f64> = order.iter().map(|&v| problem.ground_at(v) * scale).collect();
        let mut inverse_pivots = vec![0.0; n];
        for i in 0..n {
            let pivot = ground[i] + (i + 1..n).map(|j| shares[(i, j)]).sum::<f64>();
            inverse_pivots[i] = if pivot > 0.0 { 1.0 / pivot } else { 0.0 };
            for j in i + 1..n {
                let share = shares[(i, j)] * inverse_pivots[i];
                shares[(i, j)] = share;
                ground[j] += share * ground[i];
                for k in j + 1..n {
                    shares[(j, k)] += share * shares[(i, k)];
                }
            }
        }
        Self { order, shares, inverse_pivots }
    }

    #[inline(always)]
    pub fn solve<T: Real, const L: usize>(&self, b: &[Lanes<T, L>], x: &mut [Lanes<T, L>]) {
        let n = self.order.len();
        let mut y: Vec<Lanes<f64, L>> = self.order.iter().map(|&v| b[v].cast()).collect();
        for i in 0..n {
            let value = y[i];
            for j in i + 1..n {
                y[j] += value * self.shares[(i, j)];
            }
        }
        for i in (0..n).rev() {
            let mut value = y[i] * self.inverse_pivots[i];
            for j in i + 1..n {
                value += y[j] * self.shares[(i, j)];
            }
            y[i] = value;
            x[self.order[i]] = value.cast();
        }
    }
}
