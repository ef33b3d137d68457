//! Maximum flows and minimum cuts on real capacities.
//!
//! A tree grows from each terminal and is repaired after every augmentation, so a solved
//! network can be given more terminal capacity and solved again for little more.
//!
//! Reference: Boykov and Kolmogorov, *An experimental comparison of min-cut/max-flow
//! algorithms for energy minimization in vision* (2004).

use std::collections::VecDeque;

use crate::NONE;

/// The parent of a node that its terminal feeds directly.
const TERMINAL: u32 = NONE - 1;

/// Where a node lies once the flow is largest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// With the source in every minimum cut.
    Source,
    /// With the sink in every minimum cut.
    Sink,
    /// Either. All such nodes together may join one side.
    Free,
}

#[derive(Clone, Copy)]
struct Arc {
    head: u32,
    reverse: u32,
    residual: f64,
}

#[derive(Clone, Copy)]
struct Node {
    /// Capacity left from the source if positive, to the sink if negative.
    supply: f64,
    /// The arc towards the tree's root, [`TERMINAL`], or [`NONE`] for an orphan.
    parent: u32,
    /// The distance to the terminal, as it was at time `stamp`.
    depth: u32,
    stamp: u32,
    side: Side,
    active: bool,
}

/// A network whose nodes may also be tied to a source and a sink.
pub struct Network {
    offsets: Vec<u32>,
    arcs: Vec<Arc>,
    nodes: Vec<Node>,
    active: VecDeque<u32>,
    orphans: VecDeque<u32>,
    clock: u32,
    flow: f64,
}

impl Network {
    /// `n` nodes and these edges, each listed once with its finite capacity.
    pub fn new(n: usize, edges: &[(u32, u32, f64)]) -> Self {
        Self::directed(n, edges.iter().map(|&(u, v, capacity)| (u, v, [capacity; 2])))
    }

    /// The same, with one capacity from the first end to the second, and another back.
    pub fn directed(n: usize, edges: impl Iterator<Item = (u32, u32, [f64; 2])> + Clone) -> Self {
        let mut offsets = vec![0u32; n + 2];
        for (u, v, _) in edges.clone() {
            offsets[u as usize + 2] += 1;
            offsets[v as usize + 2] += 1;
        }
        for node in 0..n {
            offsets[node + 2] += offsets[node + 1];
        }
        let mut arcs = vec![Arc { head: 0, reverse: 0, residual: 0.0 }; offsets[n + 1] as usize];
        for (u, v, capacities) in edges {
            let [out, back] = [u, v].map(|end| {
                offsets[end as usize + 1] += 1;
                offsets[end as usize + 1] - 1
            });
            arcs[out as usize] = Arc { head: v, reverse: back, residual: capacities[0] };
            arcs[back as usize] = Arc { head: u, reverse: out, residual: capacities[1] };
        }
        let free =
            Node { supply: 0.0, parent: NONE, depth: 0, stamp: 0, side: Side::Free, active: false };
        let (active, orphans) = Default::default();
        Self { offsets, arcs, nodes: vec![free; n], active, orphans, clock: 1, flow: 0.0 }
    }

    /// Adds capacity from the source to `node` and from `node` to the sink, before or after a
    /// solve. Over all calls, at most one of a node's two capacities may be infinite.
    pub fn tie(&mut self, node: usize, source: f64, sink: f64) {
        let Node { supply, side: before, parent, .. } = self.nodes[node];
        let (source, sink) = (source + supply.max(0.0), sink + (-supply).max(0.0));
        self.flow += source.min(sink);
        self.nodes[node].supply = source - sink;
        if source == sink {
            if parent == TERMINAL {
                self.orphan(node);
            }
            return;
        }
        let side = if source > sink { Side::Source } else { Side::Sink };
        if before != side {
            if before != Side::Free {
                self.release(node);
            }
            self.activate(node);
        }
        self.nodes[node] = Node { side, parent: TERMINAL, depth: 1, ..self.nodes[node] };
        self.nodes[node].stamp = self.clock;
    }

    /// The value of a maximum flow, which is that of a minimum cut.
    pub fn solve(&mut self) -> f64 {
        self.adopt_orphans();
        while let Some(&node) = self.active.front() {
            if let Some(bridge) = self.grow(node as usize) {
                self.augment(bridge);
                self.adopt_orphans();
            } else {
                self.nodes[node as usize].active = false;
                self.active.pop_front();
            }
        }
        self.flow
    }

    /// Where `node` lies after [`solve`](Self::solve).
    #[inline]
    pub fn side(&self, node: usize) -> Side {
        self.nodes[node].side
    }

    #[inline(always)]
    fn arcs_of(&self, node: usize) -> std::ops::Range<usize> {
        self.offsets[node] as usize..self.offsets[node + 1] as usize
    }

    /// Of an arc from child to parent and its reverse, the one that carries the tree's flow.
    #[inline(always)]
    fn carrier(&self, upward: usize, side: Side) -> usize {
        if side == Side::Source { self.arcs[upward].reverse as usize } else { upward }
    }

    #[inline(always)]
    fn activate(&mut self, node: usize) {
        if !std::mem::replace(&mut self.nodes[node].active, true) {
            self.active.push_back(node as u32);
        }
    }

    #[inline(always)]
    fn orphan(&mut self, node: usize) {
        self.nodes[node].parent = NONE;
        self.orphans.push_back(node as u32);
    }

    /// Takes free neighbours into the node's tree, until an arc joins the two trees.
    fn grow(&mut self, node: usize) -> Option<usize> {
        let Node { side, depth, stamp, .. } = self.nodes[node];
        if side == Side::Free {
            return None;
        }
        for arc in self.arcs_of(node) {
            let Arc { head, reverse, .. } = self.arcs[arc];
            let carrier = if side == Side::Source { arc } else { reverse as usize };
            if self.arcs[carrier].residual <= 0.0 {
                continue;
            }
            let other = &mut self.nodes[head as usize];
            if other.side == Side::Free {
                *other = Node { side, parent: reverse, depth: depth + 1, stamp, ..*other };
                self.activate(head as usize);
            } else if other.side != side {
                return Some(carrier);
            }
        }
        None
    }

    fn augment(&mut self, bridge: usize) {
        let Arc { head, reverse, residual: mut amount } = self.arcs[bridge];
        let ends = [(self.arcs[reverse as usize].head, Side::Source), (head, Side::Sink)];
        for (mut node, side) in ends {
            while let parent @ ..TERMINAL = self.nodes[node as usize].parent {
                amount = amount.min(self.arcs[self.carrier(parent as usize, side)].residual);
                node = self.arcs[parent as usize].head;
            }
            amount = amount.min(self.nodes[node as usize].supply.abs());
        }
        self.send(bridge, amount);
        for (mut node, side) in ends {
            while let parent @ ..TERMINAL = self.nodes[node as usize].parent {
                // The narrowest arc loses exactly what it had, so no tolerance is needed.
                if self.send(self.carrier(parent as usize, side), amount) <= 0.0 {
                    self.nodes[node as usize].parent = NONE;
                    self.orphans.push_front(node);
                }
                node = self.arcs[parent as usize].head;
            }
            let supply = &mut self.nodes[node as usize].supply;
            *supply -= amount.copysign(*supply);
            if *supply == 0.0 {
                self.nodes[node as usize].parent = NONE;
                self.orphans.push_front(node);
            }
        }
        self.flow += amount;
    }

    /// Returns the capacity that the arc has left.
    #[inline(always)]
    fn send(&mut self, arc: usize, amount: f64) -> f64 {
        let reverse = self.arcs[arc].reverse as usize;
        self.arcs[reverse].residual += amount;
        self.arcs[arc].residual -= amount;
        self.arcs[arc].residual
    }

    fn adopt_orphans(&mut self) {
        self.clock = self.clock.wrapping_add(1);
        while let Some(node) = self.orphans.pop_front().map(|node| node as usize) {
            let Node { side, parent: NONE, .. } = self.nodes[node] else { continue };
            let (mut depth, mut parent) = (NONE, NONE);
            for arc in self.arcs_of(node) {
                let other = self.arcs[arc].head as usize;
                if self.nodes[other].side == side
                    && self.arcs[self.carrier(arc, side)].residual > 0.0
                    && let Some(found) = self.depth(other).filter(|&found| found < depth)
                {
                    (depth, parent) = (found, arc as u32);
                }
            }
            if parent == NONE {
                self.release(node);
            } else {
                self.nodes[node] =
                    Node { parent, depth: depth + 1, stamp: self.clock, ..self.nodes[node] };
            }
        }
    }

    /// The distance to the terminal, unless an orphan is in the way.
    #[inline(always)]
    fn depth(&mut self, start: usize) -> Option<u32> {
        let (mut node, mut steps) = (start, 0);
        let depth = loop {
            match self.nodes[node] {
                Node { parent: NONE, .. } => return None,
                Node { parent: TERMINAL, .. } => break steps + 1,
                Node { stamp, depth, .. } if stamp == self.clock => break steps + depth,
                Node { parent, .. } => node = self.arcs[parent as usize].head as usize,
            }
            steps += 1;
        };
        node = start;
        for step in 0..steps {
            (self.nodes[node].stamp, self.nodes[node].depth) = (self.clock, depth - step);
            node = self.arcs[self.nodes[node].parent as usize].head as usize;
        }
        Some(depth)
    }

    /// Takes a node out of its tree, which orphans its children.
    fn release(&mut self, node: usize) {
        let side = std::mem::replace(&mut self.nodes[node].side, Side::Free);
        for arc in self.arcs_of(node) {
            let Arc { head, reverse, .. } = self.arcs[arc];
            if self.nodes[head as usize].side == side {
                if self.arcs[self.carrier(arc, side)].residual > 0.0 {
                    self.activate(head as usize);
                }
                if self.nodes[head as usize].parent == reverse {
                    self.orphan(head as usize);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flow_equals_the_least_cut_after_every_new_tie() {
        for seed in 0..500 {
            let mut rng = crate::random::stream(seed, 0);
            let n = rng.u32(2..9);
            let edges: Vec<_> = (0..n)
                .flat_map(|u| (0..u).map(move |v| (u, v)))
                .map(|(u, v)| (u, v, 2.0 * rng.f64() - 1.0))
                .filter(|edge| edge.2 > 0.0)
                .collect();
            let mut network = Network::new(n as usize, &edges);
            let mut ties = Vec::new();
            for _ in 0..4 {
                for _ in 0..3 {
                    let (node, source, sink) = (rng.u32(..n), 3.0 * rng.f64(), 3.0 * rng.f64());
                    network.tie(node as usize, source, sink);
                    ties.push((node, source, sink));
                }
                let cut = |set: u32| {
                    let inside = |node: u32| set >> node & 1 == 1;
                    let crossing = edges.iter().filter(|e| inside(e.0) != inside(e.1));
                    crossing.map(|e| e.2).sum::<f64>()
                        + ties.iter().map(|t| if inside(t.0) { t.2 } else { t.1 }).sum::<f64>()
                };
                let least = (0..1 << n).map(cut).fold(f64::INFINITY, f64::min);
                assert!((network.solve() - least).abs() < 1e-12);
                for free_joins in [Side::Source, Side::Free] {
                    let inside =
                        |&v: &u32| [Side::Source, free_joins].contains(&network.side(v as _));
                    assert!(
                        (cut((0..n).filter(inside).map(|v| 1 << v).sum()) - least).abs() < 1e-12
                    );
                }
            }
        }
    }
}
