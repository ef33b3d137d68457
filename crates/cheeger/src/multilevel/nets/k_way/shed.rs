//! Restoring balance where that is cheapest.

use super::super::tuning::SEARCHES;
use super::KWay;
use crate::search::bucket;

impl KWay<'_, '_> {
    /// Empties overfull parts of the cells that lose least for their weight.
    pub fn shed(&mut self) {
        self.search += 1;
        self.queue.clear();
        let mut spare = self
            .loads
            .parts()
            .min_by(|&a, &b| self.loads.excess(a).total_cmp(&self.loads.excess(b)))
            .unwrap_or(0);
        for v in 0..self.labels.len() {
            if let Some((merit, _)) = self.way_out(v, &mut spare) {
                self.enqueue(v, merit);
            }
        }
        while let Some((rank, v)) = self.dequeue() {
            match self.way_out(v, &mut spare) {
                Some((merit, _)) if bucket(merit) < rank => self.enqueue(v, merit),
                Some((_, to)) => _ = self.shift::<true>(v, to),
                None => {}
            }
            while let Some(u) = self.risen.pop().map(|u| u as usize) {
                self.cells[u].risen = false;
                if let Some((merit, _)) = self.way_out(u, &mut spare) {
                    self.enqueue(u, merit);
                }
            }
        }
    }

    /// For a cell that overfills its part, where it could go and the gain for its weight.
    /// `spare` is the last part that had room for a cell that no neighbouring part could take.
    fn way_out(&mut self, v: usize, spare: &mut u32) -> Option<(f64, u32)> {
        let (level, from, k) = (self.loads.level, self.labels[v], self.loads.counts.len() as u32);
        if self.cells[v].locked || !self.loads.relieves(v, from) {
            return None;
        }
        let (gain, to) = self.best(v).or_else(|| {
            let mut parts = (0..k.min(SEARCHES.probes)).map(|step| (*spare + step) % k);
            let found = parts.find(|&part| self.loads.fits(v, part));
            *spare = found.unwrap_or((*spare + SEARCHES.probes) % k);
            Some((level.bias(v, from, found?)? - self.cells[v].own, found?))
        })?;
        let (gain, size) = (gain + self.uncached(v, to), level.share(v) * level.len() as f64);
        Some((if gain < 0.0 { gain / size.max(1e-9) } else { gain * size }, to))
    }
}
