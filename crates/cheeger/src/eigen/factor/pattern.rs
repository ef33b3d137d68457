//! Where a factor has entries: its supernodes, and the branches that threads take.

use std::ops::Range;

use crate::graph::inverse;
use crate::order::ColumnTree;
use crate::{Graph, Monitor, NONE, Result};

/// The most columns that a solve keeps in registers.
pub const PANEL: usize = 4;
/// A branch has at most one in this many of the entries, unless that is too little to share out.
const BRANCHES: usize = 12;
const LEAST_BRANCH: usize = 4000;

/// Consecutive columns that are stored with one pattern.
pub struct Supernode {
    pub first: u32,
    pub width: u32,
    pub parent: u32,
    /// Its own columns and then the rows below, in [`Pattern::rows`].
    pub rows: Range<usize>,
}

impl Supernode {
    /// The first column and the width of each of its panels.
    pub fn panels(&self) -> impl DoubleEndedIterator<Item = (usize, usize)> + use<> {
        let width = self.width as usize;
        (0..width).step_by(PANEL).map(move |column| (column, PANEL.min(width - column)))
    }

    fn entries(&self) -> usize {
        self.panels().map(|(column, width)| width * (self.rows.len() - column)).sum()
    }

    /// The size of what it hands to its parent: a triangle, with the ground.
    fn update(&self) -> usize {
        let below = self.rows.len() - self.width as usize;
        below * (below + 1) / 2
    }
}

/// A subtree, or the trunk: all that is in no subtree. A solve gives each its own stretch of the
/// vector, so that no two threads add to one row.
pub struct Branch {
    pub nodes: Vec<u32>,
    /// The vertex in each of its first slots.
    pub vertices: Vec<u32>,
    /// The trunk's slot for each of its other slots.
    pub outer: Vec<u32>,
    pub entries: usize,
}

pub struct Pattern {
    /// The vertex at each position, and the inverse.
    pub order: Vec<u32>,
    pub positions: Vec<u32>,
    pub nodes: Vec<Supernode>,
    /// Positions, ascending for each supernode.
    pub rows: Vec<u32>,
    /// The same rows as slots of their branch.
    pub slots: Vec<u32>,
    /// The trunk is last.
    pub branches: Vec<Branch>,
}

impl Pattern {
    pub fn new(graph: &Graph, tree: &ColumnTree, monitor: &Monitor) -> Result<Self> {
        let order: Vec<u32> = tree.columns.iter().map(|column| column.vertex).collect();
        let (positions, mut nodes) = (inverse(&order), supernodes(tree));
        let (mut rows, mut seen) = (Vec::new(), vec![NONE; order.len()]);
        let (mut waiting, mut below) = (Vec::<usize>::new(), Vec::new());
        for at in 0..nodes.len() {
            monitor.check()?;
            let own = nodes[at].first..nodes[at].first + nodes[at].width;
            let mut add = |row: u32| {
                if row >= own.end && seen[row as usize] != at as u32 {
                    seen[row as usize] = at as u32;
                    below.push(row);
                }
            };
            while let Some(child) = waiting.pop_if(|child| nodes[*child].parent == at as u32) {
                rows[nodes[child].rows.clone()].iter().copied().for_each(&mut add);
            }
            for column in own.clone() {
                let neighbors = graph.neighbors(order[column as usize] as usize);
                neighbors.iter().for_each(|&u| add(positions[u as usize]));
            }
            below.sort_unstable();
            let start = rows.len();
            rows.extend(own.chain(below.drain(..)));
            nodes[at].rows = start..rows.len();
            waiting.push(at);
        }
        let slots = vec![0; rows.len()];
        let mut pattern = Self { order, positions, nodes, rows, slots, branches: Vec::new() };
        pattern.branch_out();
        Ok(pattern)
    }

    /// The rows of a supernode below its own columns.
    pub fn below(&self, node: &Supernode) -> &[u32] {
        &self.rows[node.rows.start + node.width as usize..node.rows.end]
    }

    pub fn entries(&self) -> usize {
        self.branches.iter().map(|branch| branch.entries).sum()
    }

    /// About the most memory that a factorisation takes: the factor, a front and the updates
    /// that wait for their parents.
    pub fn bytes(&self) -> f64 {
        let (mut owed, mut waiting, mut most) = (vec![0; self.nodes.len()], 0, 0);
        for (at, node) in self.nodes.iter().enumerate() {
            most = most.max(waiting + node.rows.len().pow(2) + node.update());
            waiting = waiting + node.update() - owed[at];
            if let Some(owed) = owed.get_mut(node.parent as usize) {
                *owed += node.update();
            }
        }
        8.0 * (self.entries() + most) as f64
    }

    /// The supernodes of each subtree that is worth a thread, and then the rest.
    fn subtrees(&self) -> Vec<Vec<u32>> {
        let mut sizes: Vec<usize> = self.nodes.iter().map(Supernode::entries).collect();
        let most = (sizes.iter().sum::<usize>() / BRANCHES).max(4 * LEAST_BRANCH);
        let mut firsts: Vec<u32> = (0..self.nodes.len() as u32).collect();
        for (at, node) in self.nodes.iter().enumerate().filter(|(_, node)| node.parent != NONE) {
            sizes[node.parent as usize] += sizes[at];
            firsts[node.parent as usize] = firsts[node.parent as usize].min(firsts[at]);
        }
        let (mut subtrees, mut trunk, mut next) = (Vec::new(), Vec::new(), 0);
        for (at, node) in self.nodes.iter().enumerate() {
            let is_greatest = sizes.get(node.parent as usize).is_some_and(|&above| above > most);
            if is_greatest && (LEAST_BRANCH.max(most / 64)..=most).contains(&sizes[at]) {
                trunk.extend(next..firsts[at]);
                next = at as u32 + 1;
                subtrees.push((firsts[at]..next).collect());
            }
        }
        trunk.extend(next..self.nodes.len() as u32);
        subtrees.push(trunk);
        subtrees
    }

    fn branch_out(&mut self) {
        let (mut slot_of, mut trunk) = (vec![0; self.order.len()], Vec::new());
        for members in self.subtrees().into_iter().rev() {
            let nodes = || members.iter().map(|&node| &self.nodes[node as usize]);
            let own = || nodes().flat_map(|node| node.first..node.first + node.width);
            let outer = nodes().next_back().map_or(&[][..], |root| self.below(root));
            for (row, slot) in own().chain(outer.iter().copied()).zip(0..) {
                slot_of[row as usize] = slot;
            }
            if trunk.is_empty() {
                trunk.clone_from(&slot_of);
            }
            let branch = Branch {
                vertices: own().map(|position| self.order[position as usize]).collect(),
                outer: outer.iter().map(|&row| trunk[row as usize]).collect(),
                entries: nodes().map(Supernode::entries).sum(),
                nodes: Vec::new(),
            };
            for at in nodes().flat_map(|node| node.rows.clone()) {
                self.slots[at] = slot_of[self.rows[at] as usize];
            }
            self.branches.push(Branch { nodes: members, ..branch });
        }
        self.branches.reverse();
    }
}

/// Joins each column to the one before it, if that is its child and few zeros would be stored.
fn supernodes(tree: &ColumnTree) -> Vec<Supernode> {
    let (mut nodes, mut nonzeros) = (Vec::<Supernode>::new(), 0);
    let mut node_of = Vec::with_capacity(tree.columns.len());
    for ((column, &count), at) in tree.columns.iter().zip(&tree.counts).zip(0..) {
        let count = count as usize;
        let fits = |node: &&mut Supernode| {
            let width = node.width as usize + 1;
            let stored = width * (width - 1) / 2 + width * count;
            let slack = if width <= PANEL { 4 } else { 12 };
            node.parent == at && slack * (stored - nonzeros - count) <= stored
        };
        if let Some(node) = nodes.last_mut().filter(fits) {
            (node.width, node.parent, nonzeros) = (node.width + 1, column.parent, nonzeros + count);
        } else {
            nodes.push(Supernode { first: at, width: 1, parent: column.parent, rows: 0..0 });
            nonzeros = count;
        }
        node_of.push(nodes.len() as u32 - 1);
    }
    for node in &mut nodes {
        node.parent = node_of.get(node.parent as usize).copied().unwrap_or(NONE);
    }
    nodes
}
