//! The best effort: several partitions, improved by combining them.
//!
//! Reference: Sanders and Schulz, *Distributed evolutionary graph partitioning* (2012).

use std::time::Instant;

use super::{Level, Limits, Model, Solution, cycle};
use crate::Result;
use crate::parallel::Share;
use crate::random::{self, Rng};

/// The share of a time limit that goes to the first population.
const FOUNDING: f64 = 0.2;
/// The most labels that a population holds, in all its members.
const MOST_LABELS: usize = 1 << 26;

/// The best partition after a fixed number of cycles or, given a deadline, by then.
pub fn evolve<M: Model>(
    level: &Level<M::Graph>,
    limits: &Limits,
    plan: &M,
    start: Option<&[u32]>,
    seed: u64,
) -> Result<Vec<u32>> {
    let search = Search { level, limits, plan, start };
    let best = match plan.watch().deadline {
        None => search.tournament(seed)?,
        Some(deadline) => search.until(deadline, seed)?,
    };
    Ok(best.into_iter().min_by(Solution::compare).map_or(Vec::new(), |best| best.labels))
}

struct Search<'a, M: Model> {
    level: &'a Level<'a, M::Graph>,
    limits: &'a Limits,
    plan: &'a M,
    start: Option<&'a [u32]>,
}

impl<M: Model> Search<'_, M> {
    /// A new partition. The sizes of clusters vary, since each graph suits others.
    fn found(&self, index: usize, seed: u64) -> Result<Solution> {
        let plan = self.plan.varied(index);
        let labels = cycle(self.level, self.limits, &plan, self.start.as_slice(), seed)?;
        Ok(Solution::new(self.level, self.limits, labels))
    }

    /// A partition at least as good as both.
    fn combine(&self, a: &Solution, b: &Solution, seed: u64) -> Result<Solution> {
        let (a, b) = if a.compare(b).is_le() { (a, b) } else { (b, a) };
        let labels = cycle(self.level, self.limits, self.plan, &[&a.labels, &b.labels], seed)?;
        let child = Solution::new(self.level, self.limits, labels);
        Ok(if child.compare(a).is_le() { child } else { a.clone() })
    }

    /// Combines the founders in pairs, and so on until one is left.
    fn tournament(&self, seed: u64) -> Result<Vec<Solution>> {
        let count = self.plan.founders();
        let seed = |round: usize, index: usize| random::hash(seed, (round * count + index) as u64);
        let mut field = (0..count).par_try(|index| self.found(index, seed(0, index)))?;
        field.sort_by(Solution::compare);
        for round in 1..=field.len().ilog2() as usize {
            self.plan
                .watch()
                .monitor
                .report("partition", 1.0 - field.len() as f64 / (2 * count) as f64)?;
            let half = field.len() / 2;
            let pair = |at: usize| self.combine(&field[at], &field[at + half], seed(round, at));
            field = (0..half).par_try(pair)?;
        }
        Ok(field)
    }

    /// Breeds a population on all threads. Each child has a member as one parent, and another
    /// member or a new partition as the other.
    fn until(&self, deadline: Instant, seed: u64) -> Result<Vec<Solution>> {
        let began = Instant::now();
        let allowed = deadline.saturating_duration_since(began).as_secs_f64();
        let mut population = vec![self.found(0, seed)?];
        let most = (MOST_LABELS / self.level.len()).clamp(2, 24);
        let mut longest = began.elapsed();
        let mut made = 0;
        while Instant::now().checked_add(longest).is_some_and(|end| end < deadline) {
            let (now, spent) = (Instant::now(), began.elapsed().as_secs_f64() / allowed);
            self.plan.watch().monitor.report("partition", spent)?;
            let founding = population.len() < 2 || (spent < FOUNDING && population.len() < most);
            // Small graphs take several turns at once, so that threads seldom wait for each other.
            let turns = (0.02 * allowed.min(10.0) / longest.as_secs_f64()).clamp(1.0, 4.0) as usize;
            let batch = (rayon::current_num_threads() * turns).min(most);
            let breed = |index: usize| {
                let mut rng = random::stream(seed, index as u64);
                if founding {
                    return self.found(index, rng.u64(..));
                }
                let first = pick(&population, &mut rng);
                if rng.bool() {
                    let fresh = self.found(index, rng.u64(..))?;
                    return self.combine(first, &fresh, rng.u64(..));
                }
                self.combine(first, pick(&population, &mut rng), rng.u64(..))
            };
            let children: Vec<Solution> = (made + 1..made + 1 + batch).par_try(breed)?;
            (made, longest) = (made + batch, now.elapsed());
            for child in children {
                if founding {
                    population.push(child);
                } else if let Some(rival) = nearest_worse(&mut population, &child) {
                    *rival = child;
                }
            }
        }
        Ok(population)
    }
}

/// The better of two random members.
fn pick<'a>(population: &'a [Solution], rng: &mut Rng) -> &'a Solution {
    let [a, b] = [(); 2].map(|()| &population[rng.usize(..population.len())]);
    std::cmp::min_by(a, b, |a, b| a.compare(b))
}

/// Of the members that are no better than `child`, the most like it. A child keeps the part
/// numbers of its better parent, so that is usually the one, and the population stays diverse.
fn nearest_worse<'a>(population: &'a mut [Solution], child: &Solution) -> Option<&'a mut Solution> {
    let distance =
        |member: &Solution| member.labels.iter().zip(&child.labels).filter(|(a, b)| a != b).count();
    population
        .iter_mut()
        .filter(|member| child.compare(member).is_le())
        .min_by_key(|member| distance(member))
}
