//! Connected parts where moves fail: neighbouring pieces are merged and cut again along a random
//! spanning tree, which takes along all that hangs from a vertex.
//!
//! No piece is ever too heavy, but at first there are too many. Raising the sum of their squared
//! weights gathers the slack in a few pieces, until those vanish. Lowering it then evens them out.
//! Reference for the step: DeFord, Duchin and Solomon, *Recombination* (2021).

use super::tuning::CONNECTING;
use crate::random::Rng;
use crate::{Graph, Monitor, NONE, Result};

/// What the pieces should be.
pub struct Goal {
    pub count: usize,
    pub least: f64,
    pub most: f64,
}

/// Turns connected `pieces` into as many as the goal asks, none over its limit and, if it can,
/// none under.
pub fn regroup(
    graph: &Graph,
    pieces: &[u32],
    goal: &Goal,
    monitor: &Monitor,
    rng: Rng,
) -> Result<Option<Vec<u32>>> {
    let n = pieces.len();
    let mut search = Search {
        graph,
        labels: vec![0; n],
        pieces: Vec::new(),
        region: Vec::new(),
        tree: Vec::new(),
        unseen: vec![false; n],
        visits: 0,
        rng,
    };
    let mut groups = vec![Vec::new(); pieces.iter().max().map_or(0, |&last| last as usize + 1)];
    pieces.iter().zip(0..).for_each(|(&piece, v)| groups[piece as usize].push(v));
    groups.into_iter().for_each(|members| search.add(members));
    while let Some(heavy) = search.pieces.iter().position(|piece| piece.weight > goal.most) {
        monitor.check()?;
        search.region = vec![heavy];
        if search.cut(goal.most).len() == 1 {
            return Ok(None);
        }
        search.commit();
    }
    // A small graph has few trees to try.
    let patience = CONNECTING.patience.min(200 * n * n) + 100 * n;
    let mut has_threaded = false;
    let (mut fewest, mut deadline) = (search.pieces.len(), patience);
    while search.pieces.len() > goal.count {
        monitor.check()?;
        if search.pieces.len() < fewest {
            (fewest, deadline) = (search.pieces.len(), search.visits + patience);
        }
        if search.visits > deadline {
            return Ok(None);
        }
        // Round a hub, random trees are bushy, and only one long path divides evenly.
        if search.visits + patience > deadline + patience / 16
            && !std::mem::replace(&mut has_threaded, true)
        {
            search.region = (0..search.pieces.len()).collect();
            search.span(true);
            // The path stays within one component.
            search.unseen.fill(false);
            if search.tree.len() == n && search.cut_tree(goal.most).len() <= goal.count {
                search.commit();
                break;
            }
        }
        search.gather_slack(goal);
    }
    deadline = search.visits + patience / 8 + 100 * n;
    while search.visits < deadline && search.even_out(goal) {
        monitor.check()?;
    }
    Ok((search.pieces.len() == goal.count).then_some(search.labels))
}

struct Piece {
    members: Vec<u32>,
    weight: f64,
}

/// A vertex of the region's tree, which lists parents before their children.
#[derive(Clone, Copy)]
struct Node {
    vertex: u32,
    /// [`NONE`] at the top of a piece.
    parent: u32,
    first_child: u32,
    next_sibling: u32,
    /// Its own weight with that of all that stays attached below it.
    weight: f64,
}

struct Search<'a> {
    graph: &'a Graph,
    labels: Vec<u32>,
    pieces: Vec<Piece>,
    region: Vec<usize>,
    tree: Vec<Node>,
    /// The vertices of the region that the tree has yet to reach.
    unseen: Vec<bool>,
    visits: usize,
    rng: Rng,
}

impl Search<'_> {
    fn weight(&self, vertex: u32) -> f64 {
        self.graph.vertex_weights().map_or(1.0, |all| all[vertex as usize])
    }

    fn add(&mut self, members: Vec<u32>) {
        members.iter().for_each(|&v| self.labels[v as usize] = self.pieces.len() as u32);
        let weight = members.iter().map(|&v| self.weight(v)).sum();
        self.pieces.push(Piece { members, weight });
    }

    fn region_weights(&self) -> Vec<f64> {
        self.region.iter().map(|&piece| self.pieces[piece].weight).collect()
    }

    fn gather_slack(&mut self, goal: &Goal) {
        let drawn = (0..self.rng.usize(1..8)).map(|_| self.rng.usize(..self.pieces.len()));
        let light = drawn.min_by(|&a, &b| self.pieces[a].weight.total_cmp(&self.pieces[b].weight));
        let size = self.rng.usize(2..=CONNECTING.region);
        self.surround(light.unwrap_or(0), size, goal.most);
        let (old, new) = (self.region_weights(), self.cut(goal.most));
        let allowed = CONNECTING.heat * self.rng.f64().ln();
        let gain = squares(&new, goal) - squares(&old, goal);
        if gain + 0.2 * (old.len() as f64 - new.len() as f64) >= allowed {
            self.commit();
        }
    }

    /// Tries to add a missing piece, or else to feed a light one. False if all is well.
    fn even_out(&mut self, goal: &Goal) -> bool {
        let (count, first) = (self.pieces.len(), self.rng.usize(..self.pieces.len()));
        let lacks = count < goal.count;
        let is_light = |&piece: &usize| self.pieces[piece].weight < goal.least;
        let light = (first..count).chain(0..first).find(is_light);
        let Some(centre) = light.or(lacks.then_some(first)) else { return false };
        // Parts next to a light one may have nothing to spare, so the others are evened out too.
        let centre = if self.rng.bool() { first } else { centre };
        let size = self.rng.usize(if lacks { 1 } else { 2 }..=CONNECTING.region / 2);
        self.surround(centre, size, 0.0);
        let old = self.region_weights();
        let mean = old.iter().sum::<f64>() / (old.len() + usize::from(lacks)) as f64;
        let most = mean + (goal.most - mean) * self.rng.f64().powi(2);
        let new = self.cut(most.min(goal.most));
        let is_evener = new.len() == old.len() && squares(&new, goal) <= squares(&old, goal);
        if is_evener || (1..=goal.count - count).contains(&new.len().saturating_sub(old.len())) {
            self.commit();
        }
        true
    }

    /// Makes the region up to `size` pieces that hang together, by preference those under `full`.
    fn surround(&mut self, centre: usize, size: usize, full: f64) {
        self.region.clear();
        self.region.push(centre);
        let (mut front, mut newest) = (Vec::new(), centre);
        while self.region.len() < size {
            for &v in &self.pieces[newest].members {
                let around = self.graph.neighbors(v as usize);
                let others = around.iter().map(|&u| self.labels[u as usize] as usize);
                front.extend(others.filter(|&other| other != newest));
                self.visits += around.len();
            }
            front.retain(|piece| !self.region.contains(piece));
            let mut draw = || self.rng.choice(&front).copied();
            let (Some(a), Some(b)) = (draw(), draw()) else { break };
            newest = if self.pieces[a].weight < full { a } else { b };
            self.region.push(newest);
        }
    }

    /// Grows a random tree over the region. Some trees keep to the pieces, and some wind
    /// like paths. One that `threads` always goes on to the neighbour of least degree.
    fn span(&mut self, threads: bool) {
        let members = self.region.iter().flat_map(|&piece| &self.pieces[piece].members);
        members.for_each(|&v| self.unseen[v as usize] = true);
        let home = &self.pieces[self.region[self.rng.usize(..self.region.len())]].members;
        let mut fronts = [vec![(home[self.rng.usize(..home.len())], NONE)], Vec::new()];
        let (crossing, winding) = ([0, 8, 40, 128][self.rng.usize(..4)], self.rng.u8(..4) == 0);
        self.tree.clear();
        loop {
            let crosses = !fronts[1].is_empty() && self.rng.u8(..) < crossing;
            let front = &mut fronts[usize::from(crosses || fronts[0].is_empty())];
            let Some(last) = front.len().checked_sub(1) else { break };
            let oldest = last.saturating_sub(if threads {
                0
            } else if winding {
                1
            } else {
                last
            });
            let (vertex, parent) = front.swap_remove(self.rng.usize(oldest..=last));
            if !std::mem::take(&mut self.unseen[vertex as usize]) {
                continue;
            }
            let at = self.tree.len() as u32;
            let above = self.tree.get_mut(parent as usize);
            let next_sibling =
                above.map_or(NONE, |node| std::mem::replace(&mut node.first_child, at));
            let weight = self.weight(vertex);
            self.tree.push(Node { vertex, parent, first_child: NONE, next_sibling, weight });
            let around = self.graph.neighbors(vertex as usize);
            let known = fronts[0].len();
            for &u in around.iter().filter(|&&u| self.unseen[u as usize]) {
                let leaves = self.labels[u as usize] != self.labels[vertex as usize];
                fronts[usize::from(leaves && !threads)].push((u, at));
            }
            if threads {
                fronts[0][known..]
                    .sort_by_key(|&(u, _)| usize::MAX - self.graph.neighbors(u as usize).len());
            }
            self.visits += 1 + around.len();
        }
    }

    /// Cuts a new tree into the fewest pieces of up to `most`, and gives their weights.
    fn cut(&mut self, most: f64) -> Vec<f64> {
        self.span(false);
        self.cut_tree(most)
    }

    fn cut_tree(&mut self, most: f64) -> Vec<f64> {
        let (tree, mut below) = (&mut self.tree, Vec::new());
        for at in (0..tree.len()).rev() {
            let mut child = tree[at].first_child as usize;
            while let Some(node) = tree.get(child) {
                below.push((node.weight, child));
                child = node.next_sibling as usize;
            }
            below.sort_by(|a, b| a.0.total_cmp(&b.0));
            for (weight, child) in below.drain(..) {
                match tree[at].weight + weight <= most {
                    true => tree[at].weight += weight,
                    false => tree[child].parent = NONE,
                }
            }
        }
        tree.iter().filter(|node| node.parent == NONE).map(|node| node.weight).collect()
    }

    /// Replaces the region's pieces by those of its tree.
    fn commit(&mut self) {
        self.region.sort_unstable();
        while let Some(gone) = self.region.pop() {
            self.pieces.swap_remove(gone);
            let moved = self.pieces.get(gone).into_iter().flat_map(|piece| &piece.members);
            moved.for_each(|&v| self.labels[v as usize] = gone as u32);
        }
        for node in &self.tree {
            let piece = match self.tree.get(node.parent as usize) {
                Some(parent) => self.labels[parent.vertex as usize] as usize,
                None => {
                    self.pieces.push(Piece { members: Vec::new(), weight: node.weight });
                    self.pieces.len() - 1
                }
            };
            self.labels[node.vertex as usize] = piece as u32;
            self.pieces[piece].members.push(node.vertex);
        }
    }
}

fn squares(weights: &[f64], goal: &Goal) -> f64 {
    weights.iter().map(|weight| (weight / goal.most).powi(2)).sum()
}
