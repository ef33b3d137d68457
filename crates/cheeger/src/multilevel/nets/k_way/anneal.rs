//! Simulated annealing of the borders.
//!
//! Among many parts most are full and most moves gain nothing, so a greedy search is soon stuck.
//! Random moves keep opening room, and on cached gains a sweep costs very little.

use super::super::tuning::ANNEALING;
use super::KWay;
use crate::multilevel::nets::Plan;
use crate::random::Rng;
use crate::{NONE, Result};

impl KWay<'_, '_> {
    /// Sweeps the borders at a falling temperature. It changes nothing if the cost ends higher.
    pub fn anneal(&mut self, plan: &Plan, rng: &mut Rng) -> Result<()> {
        let (before, is_on) = (self.labels.to_vec(), self.on_borders());
        for (v, cell) in self.cells.iter_mut().enumerate().filter(|(v, _)| is_on[*v]) {
            cell.risen = !cell.locked;
            self.risen.extend(cell.risen.then_some(v as u32));
        }
        let hot = plan.temperature * self.typical_weight();
        let exponential: [f64; 256] = std::array::from_fn(|at| -((at as f64 + 0.5) / 256.0).ln());
        let (mut total, mut awake) = (0.0, Vec::new());
        for sweep in 0..plan.sweeps {
            plan.watch.monitor.check()?;
            let temperature =
                hot * (1.0 - (1.0 - ANNEALING.cold) * sweep as f64 / plan.sweeps as f64);
            std::mem::swap(&mut awake, &mut self.risen);
            for v in awake.drain(..).map(|v| v as usize) {
                if self.cells[v].room == 0 {
                    self.rate(v);
                }
                let own = self.cells[v].own;
                let least = own - temperature * exponential[rng.u8(..) as usize];
                let (mut best, mut to, mut strongest) = (least, NONE, 0f32);
                for &(part, tie) in self.links(v) {
                    strongest = strongest.max(tie);
                    if f64::from(tie) >= best && self.loads.fits(v, part) {
                        (best, to) = (f64::from(tie), part);
                    }
                }
                if strongest == 0.0 || f64::from(strongest) < own - ANNEALING.frozen * temperature {
                    self.cells[v].risen = false;
                    continue;
                }
                self.risen.push(v as u32);
                if to != NONE
                    && self.loads.counts[self.labels[v] as usize] > 1
                    && best + self.uncached(v, to) >= least
                {
                    total += self.shift::<true>(v, to);
                }
            }
        }
        self.risen.drain(..).for_each(|v| self.cells[v as usize].risen = false);
        for (v, part) in before.into_iter().enumerate().filter(|_| total < 0.0) {
            if self.labels[v] != part {
                self.shift::<false>(v, part);
            }
        }
        Ok(())
    }

    /// The mean weight of a net, unless a few heavy ones make it so large that it would melt
    /// what the others hold together.
    fn typical_weight(&self) -> f64 {
        let weights = &self.nets.weights;
        let mut sample: Vec<f64> =
            weights.iter().step_by(1 + weights.len() / 255).copied().collect();
        sample.sort_unstable_by(f64::total_cmp);
        self.loads.level.edge_weight.min(3.0 * sample.get(sample.len() / 2).unwrap_or(&1.0))
    }
}
