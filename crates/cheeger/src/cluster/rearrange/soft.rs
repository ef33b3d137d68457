//! Rearrangement with soft labels and momentum, for the coarsest graph of a mesh.
//!
//! With few vertices to a cell, hard labels stick: no single vertex gains by moving, though
//! whole rows of cells would by sliding. Here `max ψⱼ²` in the relaxed energy is replaced by the
//! smooth `(Σ ψⱼ⁸)^¼`, and accelerated gradient steps follow such slow, collective motions.

use super::tuning::SOFT;
use crate::cluster::fields::{Fields, Medium, Quad};
use crate::{Monitor, Result};

/// Steps until a burst lowers the soft energy by less than the share `stall`, and returns that
/// energy. The fields end with a mean square near 1.
pub fn flow(
    medium: &Medium<'_>,
    fields: &mut Fields,
    alpha: f64,
    stall: f64,
    monitor: &Monitor,
) -> Result<f64> {
    let (n, alpha, floor) =
        (medium.size() as f64, medium.rate(alpha), fields.row_of(|_| SOFT.floor));
    let [_, norms] = medium.energies(fields, &mut fields.clone());
    fields.scale(|j| (n / norms[j]).sqrt());
    let (mut ahead, mut next) = (fields.clone(), fields.clone());
    let mut values = vec![f64::from(alpha) / 3.0; fields.k];
    let (mut step, mut steps, mut marks) = (0, SOFT.most_steps, [f64::INFINITY; 2]);
    while step < steps {
        monitor.check()?;
        let rates = fields.row_of(|j| values[j]);
        let [energies, norms] = medium.apply(
            &ahead,
            &mut next,
            #[inline(always)]
            |v, product, row, sums| {
                let (own, mass) = (ahead.quads(v), medium.mass[v]);
                let mut eighths = Quad::zero();
                for &x in own {
                    let fourth = (x * x) * (x * x);
                    eighths += fourth * fourth;
                }
                let root = eighths.total().max(1e-32).sqrt();
                let (share, length) =
                    (alpha / (root * root.sqrt()), SOFT.step / (medium.degree[v] + alpha * mass));
                let (energies, norms) = sums.split_at_mut(own.len());
                for (q, &x) in own.iter().enumerate() {
                    let square = x * x;
                    let pull = product[q]
                        + x * (Quad::splat(alpha) - square * square * square * share) * mass;
                    energies[q] += x * pull;
                    norms[q] += square * mass;
                    row[q] = x - (pull - x * rates[q] * mass) * length;
                }
            },
        );
        values = energies.iter().zip(&norms).map(|(energy, norm)| energy / norm).collect();
        let scales = fields.row_of(|j| (n / norms[j]).sqrt());
        if step % SOFT.burst == SOFT.burst - 1 {
            // Under momentum the energy swings, so it is held against that of two bursts before.
            let energy: f64 = values.iter().sum();
            if marks[0] - energy < stall * energy {
                steps = steps.min(step + SOFT.burst);
            }
            marks = [marks[1], energy.min(marks[1])];
        }
        let top = if step + SOFT.burst < steps { 0.99 } else { 0.7 };
        let momentum = (step as f32 / (step as f32 + 8.0)).min(top);
        next.scale(|j| f64::from(scales[j / 4].0[j % 4]));
        ahead.update(
            #[inline(always)]
            |v, row, _| {
                for (q, (ahead, (&new, &old))) in
                    row.iter_mut().zip(next.quads(v).iter().zip(fields.quads(v))).enumerate()
                {
                    *ahead = (new + (new - old * scales[q]) * momentum)
                        .zip(floor[q], |x, floor| if x > floor { x } else { floor });
                }
            },
        );
        std::mem::swap(fields, &mut next);
        step += 1;
    }
    *fields = ahead;
    Ok(values.iter().sum::<f64>() * medium.rate_unit())
}
