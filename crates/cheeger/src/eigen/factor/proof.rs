//! Lower bounds on eigenvalues, with the rounding errors accounted for.

use super::{Factor, Factorable};
use crate::{Monitor, Result};

/// A verified lower bound on eigenvalue `index`, counted from 0, near its `estimate`.
///
/// If `A − σM` factors with at most `index` negative pivots, then by Sylvester's law of inertia
/// that eigenvalue is at least `σ` less the error of the factorisation.
pub fn lower_bound(
    factorable: &Factorable<'_>,
    index: usize,
    estimate: f64,
    monitor: &Monitor,
) -> Result<Option<f64>> {
    let problem = factorable.problem;
    // A mass may carry the rounding of a sum over its row.
    let longest = (0..problem.size()).map(|v| problem.graph.neighbors(v).len()).max().unwrap_or(0);
    let slack = 1.0 - (longest + 8) as f64 * f64::EPSILON;
    let mut best: Option<f64> = None;
    // A shift can come close to an eigenvalue of a leading block, which makes the error large.
    for (attempt, share) in [0.995, 0.987, 0.96, 0.8, 0.5, 0.1].into_iter().enumerate() {
        let shift = share * estimate;
        if best.is_some_and(|bound| bound >= shift) {
            break;
        }
        monitor.report("proof", attempt as f64 / 6.0)?;
        let factor = factorable.factor(shift, monitor)?;
        if let Some(factor) = factor.filter(|factor| factor.negative <= index) {
            let bound = (shift - error(&factor, &problem.mass)) * slack;
            if bound > best.unwrap_or(0.0) {
                best = Some(bound);
            }
        }
    }
    Ok(best)
}

/// How far the eigenvalues of the matrix that was really factored may lie from the true ones.
///
/// Count the ground as one more row of `L`, and let `S = |L| |D| |Lᵀ|`. In any order of summation
/// the error off the diagonal is at most `γ S`, where `γ` is the unit roundoff times a little more
/// than the longest row or column (Higham, *Accuracy and Stability of Numerical Algorithms*,
/// §9.3). Each column of `L` sums to 0 within `γ` of its absolute sum, and each row of the true
/// matrix does so exactly. That bounds the diagonal's error by `2γ` times the row sum of `S`, and
/// Gershgorin's theorem does the rest.
fn error(factor: &Factor<'_>, masses: &[f64]) -> f64 {
    let pattern = factor.pattern;
    let (mut sums, mut lengths) = (vec![0.0; masses.len()], vec![0usize; masses.len()]);
    for (branch, shares) in pattern.branches.iter().zip(&factor.shares) {
        let mut rest = &shares[..];
        for node in branch.nodes.iter().map(|&node| &pattern.nodes[node as usize]) {
            for (first, width) in node.panels() {
                let (rows, panel);
                rows = &pattern.rows[node.rows.start + first..node.rows.end];
                (panel, rest) = rest.split_at(width * rows.len());
                for j in 0..width {
                    let column = || panel[j * width + j..].iter().step_by(width).skip(1);
                    // The ground's share is what the others leave of 1.
                    let ground = (1.0 - column().sum::<f64>()).abs();
                    let length = 1.0 + ground + column().map(|share| share.abs()).sum::<f64>();
                    let weight = panel[j * width + j].abs() * length;
                    sums[rows[j] as usize] += weight;
                    lengths[rows[j] as usize] += rows.len();
                    for (&row, share) in rows[j + 1..].iter().zip(column()) {
                        sums[row as usize] += share.abs() * weight;
                        lengths[row as usize] += 1;
                    }
                }
            }
        }
    }
    // EPSILON is twice the unit roundoff, so this is 4γ, which also covers these sums' rounding.
    let gamma = 2.0 * (lengths.iter().max().unwrap_or(&0) + 6) as f64 * f64::EPSILON;
    let relative = sums.iter().zip(&pattern.order).map(|(sum, &v)| sum / masses[v as usize]);
    gamma * relative.fold(0.0, |most, sum| if sum.is_nan() { f64::INFINITY } else { sum.max(most) })
}
