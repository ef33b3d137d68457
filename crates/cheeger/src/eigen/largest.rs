//! The largest eigenvalue, by Lanczos iteration. No vectors are kept, since the loss of
//! orthogonality only repeats eigenvalues that have been found.

use super::{Problem, Request};
use crate::laplacian::{Lanes, for_each_row};
use crate::{Result, random};

/// λₙ of `L x = λ M x`, for any graph, to the request's tolerance.
pub fn largest_eigenvalue(problem: &Problem<'_>, request: &Request<'_>) -> Result<f64> {
    let (graph, n, operator, mass) =
        (&*problem.graph, problem.size(), problem.operator(), &problem.mass[..]);
    // The scaled eigenvalues are at most 1.
    let ceiling = ceiling(problem);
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
    // However close the next eigenvalues are, this many steps from a random start miss the
    // tolerance with a chance under 10⁻⁶ (Kuczyński and Woźniakowski, 1992).
    let odds = (1.648e6 * (problem.total() as f64).sqrt()).ln();
    let steps = (odds / (2.0 * request.tolerance.max(1e-10).sqrt())) as usize + 2;
    let (mut value, mut history) = (0.0, Vec::<(usize, f64)>::new());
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
                // In a cluster the residual stays large, while the error falls to a quarter or
                // less each time that the steps double.
                let halfway = history.iter().rfind(|(at, _)| 2 * at <= diagonal.len());
                let rise = halfway.filter(|(at, _)| *at >= 200).map_or(1.0, |(_, old)| value - old);
                if (beta * last).min(1.0 - value).min(10.0 * rise) <= request.tolerance * value {
                    break;
                }
                history.push((diagonal.len(), value));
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
    Ok(value.min(1.0) * ceiling)
}

/// Gershgorin's bound on the eigenvalues.
fn ceiling(problem: &Problem<'_>) -> f64 {
    let graph = &*problem.graph;
    let bounds = graph.tabulate(|v| {
        let degree: f64 = graph.edges_of(v).map(|(_, weight)| weight.abs()).sum();
        (2.0 * degree + problem.ground_at(v)) / problem.mass[v]
    });
    graph.team().max(bounds.into_iter().fold(0.0, f64::max))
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
