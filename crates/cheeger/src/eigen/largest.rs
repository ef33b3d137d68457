//! The largest eigenvalue, by Lanczos iteration. No vectors are kept, since the loss of
//! orthogonality only repeats eigenvalues that have been found.

use super::{Problem, Request};
use crate::laplacian::{Lanes, for_each_row};
use crate::{Error, Result, random};

/// λₙ of `L x = λ M x`, for any graph, with its residual within the request's tolerance.
pub fn largest_eigenvalue(problem: &Problem<'_>, request: &Request<'_>) -> Result<f64> {
    let (graph, n, operator, mass) =
        (&*problem.graph, problem.size(), problem.operator(), &problem.mass[..]);
    // No eigenvalue exceeds twice the greatest degree over mass, so the scaled ones are at most 1.
    let ceiling = 2.0 * crate::laplacian::max_degree(&problem.graph, mass);
    if ceiling == 0.0 {
        return Ok(0.0);
    }
    let noise = |v: usize| {
        Lanes([(random::uniform(request.seed, graph.global(v) as u64) - 0.5) / mass[v].sqrt()])
    };
    let (mut next, mut current): (Vec<_>, _) =
        ((0..n).map(noise).collect(), Lanes::<f64, 1>::zeros(graph.extent()));
    next.resize(graph.extent(), Lanes::zero());
    let (mut diagonal, mut beside) = (Vec::new(), Vec::new());
    let (mut alpha, mut check_at) = (0.0, 1);
    let steps = 1000 + 4 * problem.total();
    let mut value = 0.0;
    while diagonal.len() < steps {
        let x = &current[..];
        let [norm] = operator.sum_rows(
            &mut next[..n],
            #[inline(always)]
            move |i, y| {
                *y -= x[i] * alpha;
                [*y * (*y * mass[i])]
            },
        );
        let beta = graph.team().sum(norm.0[0]).sqrt();
        if !diagonal.is_empty() {
            if diagonal.len() >= check_at || beta < 1e-8 {
                let last;
                (value, last) = top_of_tridiagonal(&diagonal, &beside);
                if (beta * last).min(1.0 - value) <= request.tolerance * value {
                    return Ok(value.min(1.0) * ceiling);
                }
                check_at = diagonal.len() + 1 + diagonal.len() / 8;
            }
            beside.push(beta);
        }
        request.monitor.check()?;
        for_each_row(
            &mut next,
            #[inline(always)]
            move |_, y| *y = *y * (1.0 / beta),
        );
        std::mem::swap(&mut next, &mut current);
        graph.share(&mut current, 1);
        let x = &current[..];
        let [energy] = operator.sum_rows(
            &mut next[..n],
            #[inline(always)]
            move |i, y| {
                *y = operator.row(
                    i,
                    #[inline(always)]
                    |j| x[j],
                ) * (1.0 / (ceiling * mass[i]))
                    - *y * beta;
                [x[i] * (*y * mass[i])]
            },
        );
        alpha = graph.team().sum(energy.0[0]);
        diagonal.push(alpha);
    }
    Err(Error::NotConverged(format!(
        "the largest eigenvalue, near {:.6e}, did not settle in {steps} steps; raise the tolerance",
        value * ceiling
    )))
}

/// The top eigenvalue of a tridiagonal matrix with a spectrum in `[0, 1]`, and the last entry
/// of its unit eigenvector.
fn top_of_tridiagonal(diagonal: &[f64], beside: &[f64]) -> (f64, f64) {
    let size = diagonal.len();
    // The pivots of σ − T are all positive exactly when σ is above the spectrum.
    let pivots = |shift: f64| {
        let mut pivots: Vec<f64> = Vec::with_capacity(size);
        for i in 0..size {
            let pivot = shift
                - diagonal[i]
                - pivots.last().map_or(0.0, |last| beside[i - 1].powi(2) / last);
            pivots.push((pivot > 0.0).then_some(pivot)?);
        }
        Some(pivots)
    };
    let (mut low, mut high, mut factor) = (0.0, 2.0_f64, vec![1.0; size]);
    while high - low > 4.0 * f64::EPSILON * high.max(1e-9) {
        let middle = f64::midpoint(low, high);
        match pivots(middle) {
            Some(pivots) => (high, factor) = (middle, pivots),
            None => low = middle,
        }
    }
    // Inverse iteration from the first unit vector, on which the eigenvector is never small.
    let mut vector = vec![0.0; size];
    vector[0] = 1.0;
    for _ in 0..2 {
        (1..size).for_each(|i| vector[i] += beside[i - 1] / factor[i - 1] * vector[i - 1]);
        for i in (0..size).rev() {
            vector[i] =
                (vector[i] + vector.get(i + 1).map_or(0.0, |next| beside[i] * next)) / factor[i];
        }
        let norm = vector.iter().map(|value| value * value).sum::<f64>().sqrt();
        vector.iter_mut().for_each(|value| *value /= norm);
    }
    (high, vector[size - 1])
}
