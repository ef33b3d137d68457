//! Bringing starved parts up to their floors.

use std::collections::BinaryHeap;

use super::{Loads, Structure};
use crate::NONE;
use crate::graph::Groups;

/// Grows each starved part by the vertices most tied to it that other parts can spare, or else by
/// those that are missed least. No part passes a limit. Says whether anything moved.
pub fn feed<G: Structure>(loads: &mut Loads<G>, labels: &mut [u32]) -> bool {
    let starved: Vec<u32> = loads.parts().filter(|&part| loads.is_starved(part)).collect();
    if starved.is_empty() {
        return false;
    }
    let (level, groups) = (loads.level, Groups::new(labels, loads.counts.len()));
    let (mut loose, mut ties, mut moved) = (None, vec![(NONE, 0); labels.len()], false);
    // A part may look through all vertices in vain, which not many must do.
    let mut probes = 16 * labels.len();
    for part in starved {
        let (mut front, mut joined) = (BinaryHeap::new(), groups.members(part as usize).to_vec());
        while loads.is_starved(part) {
            for u in joined.drain(..).flat_map(|v| level.graph.adjacent(v as usize)) {
                let (v, own) = (u as usize, labels[u as usize]);
                if own != part {
                    let inside = || level.graph.adjacent(v).filter(|&w| labels[w as usize] == own);
                    let known =
                        if ties[v].0 == part { ties[v].1 } else { -(inside().count() as i64) };
                    ties[v] = (part, known + 2);
                    front.push((known + 2, u));
                }
            }
            let serves = |&v: &u32| {
                let (v, from) = (v as usize, labels[v as usize]);
                let mut weights = loads.limits.of(part).zip(level.weight(v));
                weights.any(|(at, &w)| w > 0.0 && loads.weights[at] < loads.limits.floors[at])
                    && from != part
                    && level.pin(v) == NONE
                    && loads.spares(v, from)
                    && loads.fits(v, part)
            };
            let near = std::iter::from_fn(|| front.pop()).map(|(_, v)| v).find(serves);
            let next = near.or_else(|| {
                let loose: &mut Vec<u32> = loose.get_or_insert_with(|| {
                    let attachment = |v: u32| level.graph.attachment(labels, v as usize).to_bits();
                    let mut all: Vec<u32> = (0..labels.len() as u32).collect();
                    all.sort_by_cached_key(|&v| std::cmp::Reverse(attachment(v)));
                    all
                });
                let can_leave = |&v: &u32| loads.spares(v as usize, labels[v as usize]);
                while loose.pop_if(|v| !can_leave(v)).is_some() {}
                let found = loose.iter().rev().take(probes).position(serves);
                probes = probes.saturating_sub(found.unwrap_or(loose.len()));
                found.map(|back| loose.swap_remove(loose.len() - 1 - back))
            });
            let Some(v) = next else { break };
            loads.relabel(labels, v as usize, part);
            joined.push(v);
            moved = true;
        }
    }
    moved
}
