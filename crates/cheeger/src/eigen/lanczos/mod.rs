//! Shift-and-invert block Lanczos, where a factorisation is affordable or nothing else converges.
//!
//! Runs find the pairs in ascending order, each beside those that are known. The shift starts just
//! under 0. It moves up to the next eigenvalue when a run is slow, which slices a long spectrum and
//! spreads a tight cluster. It moves down when the next eigenvalue is on another scale altogether.
//! At the end, the inertia of one more factorisation shows that no eigenvalue was missed.
//!
//! Reference: Grimes, Lewis and Simon, *A shifted block Lanczos algorithm for solving sparse
//! symmetric generalized eigenproblems* (1994).

mod kernels;
mod panels;
mod run;
mod shifted;

use panels::{Panel, Row, WIDTH};
use run::{End, Found, Run};
use shifted::Shifted;

use super::converge::Attempt;
use super::factor::Factorable;
use super::lobpcg::Estimate;
use super::plan::Log;
use super::tuning::LANCZOS;
use super::{Problem, Request, faint};
use crate::{Block, Result, parallel, random};

/// The most vectors in the basis of a run that looks for this many pairs.
fn run_limit(problem: &Problem<'_>, wanted: usize) -> usize {
    let affordable = ((1 << 28) / problem.size()).max(16 * WIDTH);
    (7 * wanted / 2 + 14 * WIDTH).min(LANCZOS.longest_run).min(affordable)
}

/// The memory that the vectors take.
pub fn bytes(problem: &Problem<'_>, count: usize) -> f64 {
    let vectors = (run_limit(problem, count) + count / 2).max(2 * count) + 6 * WIDTH;
    8.0 * problem.size() as f64 * vectors as f64
}

/// The pairs that are known.
struct Locked {
    /// With the null vector, if there is one.
    panels: Vec<Panel>,
    null: usize,
    /// Ascending.
    pairs: Vec<Pair>,
}

struct Pair {
    estimate: Estimate,
    is_accurate: bool,
    /// Its place among the vectors of all panels.
    column: usize,
}

impl Locked {
    fn new(problem: &Problem<'_>, roots: &[f64]) -> Self {
        let (unit, null) = (problem.total_mass().sqrt().recip(), problem.ground.is_none());
        let row = |&root: &f64| Row::from_fn(|j| if j == 0 { root * unit } else { 0.0 });
        let panels = null.then(|| roots.iter().map(row).collect()).into_iter().collect();
        Self { panels, null: usize::from(null), pairs: Vec::new() }
    }

    /// How many known eigenvalues lie below a shift.
    fn below(&self, shift: f64) -> usize {
        let null = if shift > 0.0 { self.null } else { 0 };
        null + self.pairs.partition_point(|pair| pair.estimate.value < shift)
    }

    /// The middle of the widest gap among the last known eigenvalues and the next, `value`.
    fn last_gap(&self, value: f64, above: f64) -> Option<f64> {
        let known = self.pairs.iter().map(|pair| pair.estimate.value);
        let mut ends: Vec<f64> = known.filter(|&known| above < known && known < value).collect();
        ends.push(value);
        let gaps =
            ends.windows(2).filter(|gap| gap[1] - gap[0] > LANCZOS.equal * value).rev().take(WIDTH);
        let widest = gaps.max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])))?;
        // Not quite the middle, which in a regular spectrum is an eigenvalue of some leading block.
        Some(widest[0] + 0.618 * (widest[1] - widest[0]))
    }

    /// Takes the pairs of a run. If it `may_refuse`, it stops at the first that is not accurate, and
    /// gives that eigenvalue.
    fn add(
        &mut self,
        found: Found,
        inverse: &mut Shifted<'_>,
        request: &Request,
        may_refuse: bool,
    ) -> Result<Option<f64>> {
        let (earlier, mut refused) = (self.panels.len(), None);
        for (mut panel, values) in found.vectors.into_iter().zip(found.values.chunks(WIDTH)) {
            request.monitor.check()?;
            let padded = Row::from_fn(|j| values[j.min(values.len() - 1)]);
            let known: Vec<&[Row]> = self.panels[..earlier].iter().map(Vec::as_slice).collect();
            inverse.purify(&mut panel, &known);
            let measured = inverse.measure(&panel, padded, request.tolerance);
            let is_taken = |&j: &usize| measured[j].1 || !may_refuse;
            let taken = (0..values.len()).take_while(is_taken).count();
            for (&(estimate, is_accurate), column) in
                measured[..taken].iter().zip(self.panels.len() * WIDTH..)
            {
                self.pairs.push(Pair { estimate, is_accurate, column });
            }
            refused = values.get(taken).copied();
            if refused.is_some() {
                panel.iter_mut().for_each(|row| row.0[taken..].fill(0.0));
            }
            self.panels.push(panel);
            if refused.is_some() {
                break;
            }
        }
        self.pairs.sort_by(|a, b| a.estimate.value.total_cmp(&b.estimate.value));
        Ok(refused)
    }

    fn into_attempt(self, problem: &Problem<'_>, roots: &[f64], count: usize) -> Attempt {
        let (pairs, unit) = (&self.pairs[..count], problem.total_mass().sqrt());
        let vectors = Block::from_rows(roots.len(), count, |v, row| {
            let scale = unit / roots[v];
            for (value, pair) in row.iter_mut().zip(pairs) {
                *value = scale * self.panels[pair.column / WIDTH][v].0[pair.column % WIDTH];
            }
        });
        Attempt {
            vectors,
            estimates: pairs.iter().map(|pair| pair.estimate).collect(),
            accepted: pairs.iter().take_while(|pair| pair.is_accurate).count(),
            steps: 0,
        }
    }
}

/// The least pairs of a connected problem. The attempt is empty if the numbers overflow.
pub fn shift_and_invert(
    factorable: &Factorable<'_>,
    request: &Request<'_>,
    log: &Log,
) -> Result<Attempt> {
    let (problem, Request { count, monitor, .. }) = (factorable.problem, *request);
    let roots = parallel::tabulate(problem.size(), |v| problem.mass[v].sqrt());
    let factor =
        |shift: f64| log.time("factor", || Shifted::new(factorable, &roots, shift, monitor));
    let mut locked = Locked::new(problem, &roots);
    let mut current = factor(-10.0 * faint::least_possible(problem))?;
    let (mut missing, mut bound, mut idle) = (count, f64::INFINITY, 0);
    for round in 0.. {
        let Some(mut inverse) = current.take().filter(|_| idle < LANCZOS.patience) else { break };
        let known = locked.pairs.len();
        let run = Run {
            locked: &locked.panels,
            room: problem.dimension() - known,
            wanted: missing,
            limit: run_limit(problem, missing),
            // Errors of the known vectors pass into later ones, and their squares into overlaps.
            tolerance: (request.tolerance / 10.0).min(2e-6),
            seed: random::hash(request.seed, round),
            monitor,
        };
        let done = |share: f64| (known as f64 + share * missing as f64) / (known + missing) as f64;
        let progress = |share| monitor.report("eigenvectors", done(share));
        let Some(mut found) = log.time("lanczos", || run.go(&mut inverse, progress))? else {
            break;
        };
        log.count("lanczos", found.steps);
        // The count was off by rounding if a fresh start finds nothing under the bound.
        let is_confirmed = found.values.first().is_some_and(|&least| least >= bound);
        let end = std::mem::replace(&mut found.end, End::Done);
        // A pair that rounding has spoilt gets a run with a shift of its own.
        let refused = log.time("polish", || locked.add(found, &mut inverse, request, idle < 2))?;
        let end = refused.map_or(end, End::Far);
        idle = if locked.pairs.len() == known { idle + 1 } else { 0 };

        missing = count.saturating_sub(locked.pairs.len());
        if missing == 0 && !is_confirmed && locked.pairs.len() < problem.dimension() {
            bound = locked.pairs[count - 1].estimate.value * (1.0 - LANCZOS.equal);
            let below = log.time("count", || factorable.count_below(bound, monitor))?;
            missing = below.map_or(1, |below| below.saturating_sub(locked.below(bound))).min(count);
        }
        if missing == 0 {
            drop(inverse);
            return Ok(locked.into_attempt(problem, &roots, count));
        }
        let shift = inverse.shift;
        current = matches!(end, End::Done).then_some(inverse);
        match end {
            End::Done => {}
            End::Far(value) => current = factor(-1e-3 * value)?,
            End::Slow { value, distance } => {
                let distances =
                    std::iter::successors(Some(distance.max(1e-11 * value)), |d| Some(4.0 * d));
                // A gap is the safer place. Only a cluster that has stopped a run needs a close shift.
                let gap = locked.last_gap(value, shift).filter(|_| idle == 0);
                let near = distances.map(|d| value - d).take_while(|&next| next > shift.max(0.0));
                // A shift above an eigenvalue that is still missing would lead away from it.
                for next in
                    gap.into_iter().chain(near.filter(|&next| gap.is_none_or(|gap| next < gap)))
                {
                    current = factor(next)?.filter(|at| at.factor.negative <= locked.below(next));
                    if current.is_some() {
                        break;
                    }
                }
                if current.is_none() {
                    current = factor(shift)?;
                }
            }
        }
    }
    Ok(Attempt::default())
}
