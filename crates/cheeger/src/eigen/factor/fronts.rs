//! The multifrontal elimination (Duff and Reid, 1983).

use cheeger_linalg::add_outer;

use super::pattern::{Branch, Pattern, Supernode};
use crate::eigen::Problem;
use crate::parallel::{Share, simd};
use crate::{Monitor, Result};

/// Columns that are eliminated between two dense products.
const BLOCK: usize = 32;
/// Columns that one product updates.
const TILE: usize = 96;

/// The shares of each branch, which are empty unless kept, and the number of negative pivots.
/// `None` if a pivot is zero or not finite.
pub fn eliminate(
    (problem, pattern): (&Problem<'_>, &Pattern),
    shift: f64,
    keep: bool,
    monitor: &Monitor,
) -> Result<Option<(Vec<Vec<f64>>, usize)>> {
    let Some((trunk, subtrees)) = pattern.branches.split_last() else { return Ok(None) };
    let run = |branch: &Branch, handed: Vec<Update>| -> Result<Worker> {
        let shares = Vec::with_capacity(if keep { branch.entries } else { 0 });
        let (mut worker, mut handed) =
            (Worker { shares, ..Worker::default() }, handed.into_iter().peekable());
        for &node in &branch.nodes {
            while let Some(update) = handed.next_if(|update| update.node < node) {
                worker.waiting.push(update);
            }
            let supernode = &pattern.nodes[node as usize];
            worker.assemble(problem, pattern, node, shift);
            worker.eliminate(supernode, monitor)?;
            worker.hand_on(node, supernode, keep);
        }
        (worker.front, worker.scaled) = Default::default();
        Ok(worker)
    };
    let mut workers = subtrees.iter().par_try(|branch| run(branch, Vec::new()))?;
    // Updates wait in postorder, so that each parent finds its children's on top.
    let handed = workers.iter_mut().flat_map(|worker| worker.waiting.drain(..)).collect();
    workers.push(run(trunk, handed)?);
    let negative = workers.iter().map(|worker| worker.negative).sum();
    let is_sound = !workers.iter().any(|worker| worker.broken);
    Ok(is_sound.then(|| (workers.into_iter().map(|worker| worker.shares).collect(), negative)))
}

/// The weights that a supernode's elimination adds among the rows below it: for each of those,
/// the later ones and then the ground.
struct Update {
    node: u32,
    weights: Vec<f64>,
}

#[derive(Default)]
struct Worker {
    /// The weights among a supernode's rows, below the diagonal and column after column. The
    /// ground is one more row, and pivots go on the diagonal.
    front: Vec<f64>,
    /// A block of its columns, each over its pivot.
    scaled: Vec<f64>,
    places: Vec<usize>,
    waiting: Vec<Update>,
    shares: Vec<f64>,
    negative: usize,
    broken: bool,
}

impl Worker {
    fn assemble(&mut self, problem: &Problem<'_>, pattern: &Pattern, at: u32, shift: f64) {
        let node = &pattern.nodes[at as usize];
        let rows = &pattern.rows[node.rows.clone()];
        let (ground, stride) = (rows.len(), rows.len() + 1);
        self.front.clear();
        self.front.resize(stride * rows.len(), 0.0);
        for (&position, column) in
            rows[..node.width as usize].iter().zip(self.front.chunks_exact_mut(stride))
        {
            let vertex = pattern.order[position as usize] as usize;
            column[ground] = problem.ground_at(vertex) - shift * problem.mass[vertex];
            problem.graph.for_each_edge(vertex, |u, weight| {
                if pattern.positions[u] > position {
                    column[rows.partition_point(|&row| row < pattern.positions[u])] = weight;
                }
            });
        }
        let is_child = |update: &mut Update| pattern.nodes[update.node as usize].parent == at;
        while let Some(update) = self.waiting.pop_if(is_child) {
            let below = pattern.below(&pattern.nodes[update.node as usize]);
            let mut place = 0;
            self.places.clear();
            self.places.extend(below.iter().map(|&row| {
                if rows[place] != row {
                    place += rows[place..].partition_point(|&other| other < row);
                }
                place += 1;
                place - 1
            }));
            self.places.push(ground);
            let mut weights = update.weights.iter();
            for (j, &column) in self.places[..below.len()].iter().enumerate() {
                let column = &mut self.front[column * stride..][..stride];
                self.places[j + 1..].iter().zip(&mut weights).for_each(|(&i, w)| column[i] += w);
            }
        }
    }

    fn eliminate(&mut self, node: &Supernode, monitor: &Monitor) -> Result<()> {
        let (size, width) = (node.rows.len(), node.width as usize);
        let stride = size + 1;
        let is_small = size < 24 || width < 3;
        for first in (0..width).step_by(BLOCK) {
            monitor.check()?;
            let end = width.min(first + BLOCK);
            let reach = if is_small { size } else { end };
            simd(
                #[inline(always)]
                || {
                    (first..end).for_each(
                        #[inline(always)]
                        |column| self.pivot(column, reach, stride),
                    )
                },
            );
            if reach == size {
                continue;
            }
            let (done, rest) = self.front.split_at_mut(end * stride);
            let block = &done[first * stride..];
            self.scaled.clear();
            for (column, weights) in (first..).zip(block.chunks_exact(stride)) {
                let inverse = weights[column].recip();
                self.scaled.extend(weights.iter().map(|weight| weight * inverse));
            }
            let tiles = (end..).step_by(TILE).zip(rest.chunks_mut(TILE * stride));
            tiles.map_if(size - end > 3 * TILE, |(top, tile)| {
                let shape = [stride - top, tile.len() / stride, end - first];
                add_outer(&mut tile[top..], [&block[top..], &self.scaled[top..]], shape, stride);
            });
        }
        Ok(())
    }

    /// Eliminates one column from those before `reach`.
    #[inline(always)]
    fn pivot(&mut self, column: usize, reach: usize, stride: usize) {
        let (own, later) = self.front[column * stride..reach * stride].split_at_mut(stride);
        let pivot: f64 = own[column + 1..].iter().sum();
        let inverse = pivot.recip();
        own[column] = pivot;
        self.negative += usize::from(pivot < 0.0);
        self.broken |= !(pivot.is_finite() && inverse.is_finite());
        for (other, weights) in (column + 1..).zip(later.chunks_exact_mut(stride)) {
            let share = own[other] * inverse;
            for (weight, own) in weights[other + 1..].iter_mut().zip(&own[other + 1..]) {
                *weight += share * own;
            }
        }
    }

    fn hand_on(&mut self, at: u32, node: &Supernode, keep: bool) {
        let (size, width) = (node.rows.len(), node.width as usize);
        let column = |j: usize| &self.front[j * (size + 1)..][..size + 1];
        for (first, count) in node.panels().filter(|_| keep) {
            let start = self.shares.len();
            self.shares.resize(start + count * (size - first), 0.0);
            for j in 0..count {
                let weights = &column(first + j)[first + j..size];
                let (panel, inverse) =
                    (&mut self.shares[start + j * count + j..], weights[0].recip());
                panel.iter_mut().step_by(count).zip(weights).for_each(|(s, w)| *s = w * inverse);
                panel[0] = weights[0];
            }
        }
        let mut weights = Vec::with_capacity((size - width) * (size - width + 1) / 2);
        (width..size).for_each(|j| weights.extend_from_slice(&column(j)[j + 1..]));
        self.waiting.push(Update { node: at, weights });
    }
}
