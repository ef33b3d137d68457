//! Recursive bisection.

use std::borrow::Cow;
use std::ops::Range;

use super::spread::pack_components;
use super::{Level, Limits, Model, Structure, best_of, cycle, spread};
use crate::{NONE, Result, parallel, random};

/// Splits a level in two, given the limits of the halves, the parts they will hold and a seed.
pub type Bisector<'a, G> = dyn Fn(&Level<G>, &Limits, usize, u64) -> Result<Vec<u32>> + Sync + 'a;

/// A start for `plan` by recursive bisection. Each cut is the best of several cycles of the plans
/// `inner` in turn: `tries` for the first.
pub fn halve_repeatedly<M: Model>(
    level: &Level<M::Graph>,
    limits: &Limits,
    plan: &M,
    (inner, tries): (&[M], usize),
    seed: u64,
) -> Result<Vec<u32>> {
    if let Some(labels) = pack_components(level, limits) {
        return Ok(labels);
    }
    let bisect = |level: &Level<M::Graph>, halves: &Limits, parts: usize, seed| {
        // The first cuts shape everything after them; the last are soon redrawn.
        let count = (tries as f64 * (parts as f64 / limits.parts() as f64).powf(0.4)).round();
        best_of(level, halves, count as usize, |run| {
            cycle(level, halves, &inner[run as usize % inner.len()], &[], random::hash(seed, run))
        })
    };
    let halve = || recursive_bisection(level, limits, 0..limits.parts() as u32, &bisect, seed);
    if level.fixed.is_empty() {
        return halve();
    }
    // Halving groups parts by their numbers, which need not be how their pins lie.
    best_of(level, limits, 2, |attempt| {
        let labels =
            if attempt == 0 { halve()? } else { spread(level, limits, level.fixed.clone(), seed) };
        Ok(plan.refine(level, limits, labels.into(), false, seed)?.labels)
    })
}

/// Labels from `parts`, by halving that range and the graph with it.
pub fn recursive_bisection<G: Structure>(
    level: &Level<G>,
    limits: &Limits,
    parts: Range<u32>,
    bisect: &Bisector<G>,
    seed: u64,
) -> Result<Vec<u32>> {
    let n = level.len();
    if parts.len() == 1 || n <= parts.len() {
        let label = |v: usize| match level.pin(v) {
            NONE => parts.start + (v % parts.len()) as u32,
            pin => pin,
        };
        return Ok((0..n).map(label).collect());
    }
    let middle = parts.start + parts.len() as u32 / 2;
    let mut sided = Level::new(Cow::Borrowed(&*level.graph));
    let side = |&pin: &u32| if pin == NONE { NONE } else { u32::from(pin >= middle) };
    sided.fixed = level.fixed.iter().map(side).collect();
    let mut labels =
        bisect(&sided, &limits.halves(level, parts.clone(), middle), parts.len(), seed)?;

    let solve = |side: u32, parts: Range<u32>| -> Result<Vec<u32>> {
        let vertices: Vec<u32> = (0..n as u32).filter(|&v| labels[v as usize] == side).collect();
        if parts.len() == 1 {
            return Ok(vec![parts.start; vertices.len()]);
        }
        let mut half = Level::new(Cow::Owned(level.graph.subgraph(&vertices)?));
        half.fixed =
            vertices.iter().filter_map(|&v| level.fixed.get(v as usize).copied()).collect();
        recursive_bisection(&half, limits, parts, bisect, random::hash(!seed, u64::from(side)))
    };
    let (low, high) =
        parallel::join(|| solve(0, parts.start..middle), || solve(1, middle..parts.end));
    let mut halves = [low?.into_iter(), high?.into_iter()];
    labels.iter_mut().for_each(|label| *label = halves[*label as usize].next().unwrap_or(0));
    Ok(labels)
}
