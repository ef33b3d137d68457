//! When to stop iterating.

use super::Request;
use super::lobpcg::{Estimate, Lobpcg, Preconditioner};
use super::problem::Problem;
use crate::laplacian::Real;
use crate::{Block, Result};

/// How long an attempt may go on.
#[derive(Clone, Copy)]
pub struct Budget {
    pub steps: usize,
    /// It stops when this many steps fail to cut the worst residual to a third.
    pub patience: usize,
    /// It stops when the last wanted value falls below this.
    pub least_value: f64,
}

impl Budget {
    /// A fixed number of steps.
    pub fn steps(steps: usize) -> Self {
        Self { steps, patience: usize::MAX, least_value: 0.0 }
    }

    /// For as long as it makes progress.
    pub fn patience(patience: usize) -> Self {
        Self { steps: 500, patience, least_value: 0.0 }
    }
}

/// Where an attempt ended.
#[derive(Default)]
pub struct Attempt {
    /// Orthonormal under the masses over their total. Empty if the start was dependent.
    pub vectors: Block,
    pub estimates: Vec<Estimate>,
    /// How many leading pairs meet the request.
    pub accepted: usize,
    pub steps: usize,
}

/// Iterates from `start` until the wanted pairs are accurate or the budget is spent.
pub fn converge<T: Real, const L: usize>(
    problem: &Problem<'_>,
    start: Block,
    preconditioner: &mut dyn Preconditioner<T, L>,
    request: &Request<'_>,
    budget: Budget,
) -> Result<Attempt> {
    let Some(mut solver) = Lobpcg::<T, L>::new(problem, start, request.monitor) else {
        return request.monitor.check().map(|()| Attempt::default());
    };
    let (count, panels) = (request.count, solver.estimates.len() / L);
    let (mut record, mut record_at, mut first) = (f64::INFINITY, 0, f64::NAN);
    let (mut accepted, mut steps) = (0, 0);
    for step in 0..=budget.steps {
        let before = solver.estimates.clone();
        request.monitor.check()?;
        solver.measure();
        steps = step;
        let estimates = solver.estimates[..count].to_vec();
        let waiting: Vec<usize> = (0..count)
            .filter(|&j| !is_accurate(problem, &solver, j, before[j].change, request))
            .collect();
        accepted = waiting.first().map_or(count, |&j| j);
        let worst = waiting.iter().map(|&j| estimates[j].residual).fold(0.0, f64::max);
        if waiting.is_empty() && !solver.delicate {
            break;
        }
        if 3.0 * worst < record {
            (record, record_at) = (worst, step);
        }
        first = first.max(worst);
        request
            .monitor
            .report("eigenvectors", (first / record).ln() / (first / request.tolerance).ln())?;
        let hopeless =
            step - record_at >= budget.patience || estimates[count - 1].value < budget.least_value;
        if step == budget.steps || hopeless {
            accepted *= usize::from(!solver.delicate);
            break;
        }
        // Panels past the wanted pairs are there to speed up the last of those.
        let is_active =
            |panel: &usize| waiting.iter().any(|j| j / L == *panel) || (panel + 1) * L > count;
        let active: Vec<usize> = (0..panels).filter(is_active).collect();
        let stepped = waiting.is_empty() || solver.step(preconditioner, &active).is_some();
        // Double precision is only used where rounding is the trouble.
        let is_stale = solver.delicate
            || size_of::<T>() == size_of::<f64>()
            || ((step - record_at) % 4 == 3 && worst < 1e-4);
        if !stepped || (is_stale && solver.refresh().is_none()) {
            return request.monitor.check().map(|()| Attempt::default());
        }
    }
    Ok(Attempt {
        estimates: solver.estimates.clone(),
        accepted,
        steps,
        vectors: solver.into_block(),
    })
}

fn is_accurate<T: Real, const L: usize>(
    problem: &Problem<'_>,
    solver: &Lobpcg<'_, T, L>,
    column: usize,
    last_change: f64,
    request: &Request<'_>,
) -> bool {
    let Estimate { value, residual, change } = solver.estimates[column];
    // Rounding can leave any value, where the true one is far below it.
    if !(value > 0.0 && residual >= 0.0) {
        return false;
    }
    if change < request.settled {
        return true;
    }
    if residual <= request.tolerance {
        // Among close eigenvalues a small residual is not enough: the value must have settled.
        // The steps to come add up like a geometric series.
        let rate = (change / last_change).min(0.99);
        let to_come = if request.strict { 4.0 * rate / (1.0 - rate) } else { 0.0 };
        let settled = (5.0 * request.tolerance.powi(2) / to_come.max(1.0)).max(1e-12);
        return residual <= 1e-7 || change <= settled;
    }
    if change.is_nan() || change > 1e-9 {
        return false;
    }
    // Rounding the vector itself leaves a residual of ε‖Dx‖ and an energy of ε² xᵀDx.
    let (x, width) = (solver.vectors(), solver.estimates.len());
    let relative = |v: usize| problem.diagonal(v) / problem.mass[v] / value;
    let share = |v: usize| problem.mass[v] * x[v * width + column].powi(2);
    let sum = |power: i32| {
        problem.graph.team().total(problem.size(), |v| share(v) * relative(v).powi(power))
            / problem.total_mass()
    };
    residual <= 16.0 * f64::EPSILON * sum(2).sqrt() && f64::EPSILON.powi(2) * sum(1) <= 1e-7
}
