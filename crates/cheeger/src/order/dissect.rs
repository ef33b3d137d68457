//! The recursion: a separator goes last, after the two sides, which are ordered at once.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::greedy::minimum_fill;
use super::plan::Plan;
use super::{minimum_degree, tree::Span};
use crate::graph::Groups;
use crate::multilevel::Watch;
use crate::multilevel::separator::{Goal, separate, total_weight};
use crate::parallel::{self, Share};
use crate::{Graph, NONE, Result, random};

/// Orders a graph, and gives its separator tree in postorder.
pub fn dissect(
    graph: &Graph,
    plan: &Plan,
    watch: &Watch,
    seed: u64,
) -> Result<(Vec<u32>, Vec<Span>)> {
    let mut order: Vec<u32> = (0..graph.vertex_count() as u32).collect();
    let job = Dissection { whole: graph, plan, watch, done: AtomicUsize::new(0) };
    let piece = (order.len() > plan.leaf_size).then_some(Cow::Borrowed(graph));
    let spans = job.order(piece, &mut order, seed)?;
    Ok((order, spans))
}

struct Dissection<'a> {
    whole: &'a Graph,
    plan: &'a Plan,
    watch: &'a Watch,
    done: AtomicUsize,
}

impl Dissection<'_> {
    /// Sorts `ids`, which are the whole graph's names for the vertices of `piece`. A leaf needs
    /// no graph of its own.
    fn order(&self, piece: Option<Cow<Graph>>, ids: &mut [u32], seed: u64) -> Result<Vec<Span>> {
        let leaf = vec![Span { size: ids.len(), descendants: 0 }];
        let Some(piece) = piece else {
            minimum_fill(self.whole, ids);
            let done = self.done.fetch_add(ids.len(), Ordering::Relaxed);
            self.watch.monitor.report("order", done as f64 / self.whole.vertex_count() as f64)?;
            return Ok(leaf);
        };
        let (labels, children) = self.split(&piece, seed)?;
        let groups = Groups::new(&labels, children + 1);
        if groups.iter().take(children).any(<[u32]>::is_empty) {
            // Nothing separates a piece that is nearly complete.
            let sorted: Vec<u32> =
                minimum_degree(&piece)?.iter().map(|&v| ids[v as usize]).collect();
            ids.copy_from_slice(&sorted);
            return Ok(leaf);
        }
        let sorted: Vec<u32> = groups.iter().flatten().map(|&v| ids[v as usize]).collect();
        ids.copy_from_slice(&sorted);
        drop(sorted);
        let places = groups.places(ids.len());
        let is_shared = ids.len() > 4 * self.plan.leaf_size;
        let pieces = (0..children).map_if(is_shared, |child| {
            let members = groups.members(child);
            if members.len() <= self.plan.leaf_size {
                return Ok(None);
            }
            let place = |v: usize| if labels[v] as usize == child { places[v] } else { NONE };
            let side = piece.induced_here(members, place);
            let Some(weights) = piece.vertex_weights() else { return Ok(Some(side)) };
            let weights = members.iter().map(|&v| weights[v as usize]).collect();
            side.with_vertex_weights(weights, 1).map(Some)
        });
        let size = groups.members(children).len();
        let slices = parallel::split(ids, groups.iter().map(<[u32]>::len));
        drop((piece, labels, places, groups));
        let below =
            pieces.into_iter().zip(slices).zip(0..).map_if(is_shared, |((side, ids), at)| {
                self.order(side?.map(Cow::Owned), ids, random::hash(seed, at))
            });
        let mut spans = below.into_iter().collect::<Result<Vec<_>>>()?.concat();
        spans.push(Span { size, descendants: spans.len() });
        Ok(spans)
    }

    /// The child of each vertex, and their number, which is also the separator's label.
    fn split(&self, piece: &Graph, seed: u64) -> Result<(Vec<u32>, usize)> {
        let mut components = piece.components();
        if components.count() > 1 {
            // Small components share a leaf.
            let (mut children, mut open, mut filled) = (0, 0, usize::MAX);
            let mut child_of = Vec::with_capacity(components.count());
            for &size in &components.sizes {
                if size > self.plan.leaf_size {
                    child_of.push(children);
                    children += 1;
                    continue;
                }
                if filled > self.plan.leaf_size - size {
                    (open, filled) = (children, 0);
                    children += 1;
                }
                filled += size;
                child_of.push(open);
            }
            components.labels.iter_mut().for_each(|label| *label = child_of[*label as usize]);
            return Ok((components.labels, children as usize));
        }
        drop(components);
        let n = piece.vertex_count();
        let goal =
            Goal { limits: [self.plan.largest_side * total_weight(piece); 2], sparsest: true };
        let search = self.plan.search(n as f64 / self.whole.vertex_count() as f64);
        Ok((separate(piece, &goal, search, self.watch, seed)?, 2))
    }
}
