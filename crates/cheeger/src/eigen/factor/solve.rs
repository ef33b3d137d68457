//! The two triangular solves, for several vectors at once.

use super::Factor;
use super::pattern::{Branch, Pattern};
use crate::laplacian::Lanes;
use crate::parallel::{Share, simd};

/// Calls `$kernel::<W, L>` for a panel of `$width` columns.
macro_rules! for_panel {
    ($width:expr, $kernel:ident $arguments:tt) => {
        match $width {
            1 => $kernel::<1, L> $arguments,
            2 => $kernel::<2, L> $arguments,
            3 => $kernel::<3, L> $arguments,
            _ => $kernel::<4, L> $arguments,
        }
    };
}

impl Factor<'_> {
    /// Solves for the right side that `right(vertex)` gives. The solution is left in `work`, at the
    /// [`slots`](Self::slots) of the vertices.
    pub fn solve<const L: usize>(
        &self,
        right: impl Fn(usize) -> Lanes<f64, L> + Sync,
        work: &mut Vec<Lanes<f64, L>>,
    ) {
        let (pattern, branches) = (self.pattern, &self.pattern.branches);
        let lengths = || branches.iter().map(|branch| branch.vertices.len() + branch.outer.len());
        work.resize(lengths().sum(), Lanes::zero());
        let stretches = crate::parallel::split(work, lengths());
        let mut all: Vec<_> = branches.iter().zip(&self.shares).zip(stretches).collect();
        let last = all.len() - 1;
        all.iter_mut().enumerate().par_each(|(at, ((branch, shares), x))| {
            let (own, outer) = x.split_at_mut(branch.vertices.len());
            own.iter_mut().zip(&branch.vertices).for_each(|(x, &v)| *x = right(v as usize));
            outer.fill(Lanes::zero());
            if at < last {
                forward(pattern, branch, shares, x);
            }
        });
        let Some((((trunk, shares), top), subtrees)) = all.split_last_mut() else { return };
        for ((branch, _), x) in &*subtrees {
            let outer = branch.outer.iter().zip(&x[branch.vertices.len()..]);
            outer.for_each(|(&slot, &x)| top[slot as usize] += x);
        }
        forward(pattern, trunk, shares, top);
        backward(pattern, trunk, shares, top);
        subtrees.iter_mut().par_each(|((branch, shares), x)| {
            let outer = branch.outer.iter().zip(&mut x[branch.vertices.len()..]);
            outer.for_each(|(&slot, x)| *x = top[slot as usize]);
            backward(pattern, branch, shares, x);
        });
    }

    /// Where a solve leaves the value of each vertex.
    pub fn slots(&self) -> Vec<u32> {
        let (mut slots, mut start) = (vec![0; self.pattern.order.len()], 0);
        for branch in &self.pattern.branches {
            branch.vertices.iter().zip(start..).for_each(|(&v, slot)| slots[v as usize] = slot);
            start += (branch.vertices.len() + branch.outer.len()) as u32;
        }
        slots
    }
}

#[inline(never)]
fn forward<const L: usize>(
    pattern: &Pattern,
    branch: &Branch,
    mut shares: &[f64],
    x: &mut [Lanes<f64, L>],
) {
    simd(
        #[inline(always)]
        || {
            for node in branch.nodes.iter().map(|&node| &pattern.nodes[node as usize]) {
                for (column, width) in node.panels() {
                    let slots = &pattern.slots[node.rows.start + column..node.rows.end];
                    let panel;
                    (panel, shares) = shares.split_at(width * slots.len());
                    for_panel!(width, push(panel, slots, x));
                }
            }
        },
    );
}

#[inline(never)]
fn backward<const L: usize>(
    pattern: &Pattern,
    branch: &Branch,
    mut shares: &[f64],
    x: &mut [Lanes<f64, L>],
) {
    simd(
        #[inline(always)]
        || {
            for node in branch.nodes.iter().rev().map(|&node| &pattern.nodes[node as usize]) {
                for (column, width) in node.panels().rev() {
                    let slots = &pattern.slots[node.rows.start + column..node.rows.end];
                    let panel;
                    (shares, panel) = shares.split_at(shares.len() - width * slots.len());
                    for_panel!(width, pull(panel, slots, x));
                }
            }
        },
    );
}

/// Passes the right side of a panel's columns on to the rows below.
#[inline(always)]
fn push<const W: usize, const L: usize>(panel: &[f64], slots: &[u32], x: &mut [Lanes<f64, L>]) {
    let (rows, first) = (panel.as_chunks::<W>().0, slots[0] as usize);
    let mut own = [Lanes::zero(); W];
    for i in 0..W {
        own[i] = x[first + i];
        for j in 0..i {
            let term = own[j] * rows[i][j];
            own[i] += term;
        }
        x[first + i] = own[i] * rows[i][i].recip();
    }
    for (row, &slot) in rows[W..].iter().zip(&slots[W..]) {
        let mut sum = x[slot as usize];
        for j in 0..W {
            sum += own[j] * row[j];
        }
        x[slot as usize] = sum;
    }
}

/// Completes the solution at a panel's columns from the rows below.
#[inline(always)]
fn pull<const W: usize, const L: usize>(panel: &[f64], slots: &[u32], x: &mut [Lanes<f64, L>]) {
    let (rows, first) = (panel.as_chunks::<W>().0, slots[0] as usize);
    let mut own = [Lanes::zero(); W];
    for (row, &slot) in rows[W..].iter().zip(&slots[W..]) {
        let below = x[slot as usize];
        for j in 0..W {
            own[j] += below * row[j];
        }
    }
    for i in (0..W).rev() {
        let solved = x[first + i] + own[i];
        x[first + i] = solved;
        for j in 0..i {
            own[j] += solved * rows[i][j];
        }
    }
}
