//! The separator tree of an ordering.

use serde::Serialize;

use super::symbolic::Analysis;
use crate::NONE;
use crate::graph::Groups;

/// A separator or a leaf, in a list in postorder.
#[derive(Clone, Copy)]
pub struct Span {
    /// Its vertices.
    pub size: usize,
    /// The nodes below it, which come just before it.
    pub descendants: usize,
}

/// A separator, or a leaf that was not dissected further. An edge joins only vertices of one
/// node, or of a node and its ancestor. A node that joins components may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TreeNode {
    /// The position of its first vertex.
    pub start: usize,
    /// One past the position of its last vertex.
    pub end: usize,
    /// The index of its parent, which is higher. `None` for the root.
    pub parent: Option<usize>,
}

/// The tree of an order whose last vertices `spans` cover. Each vertex before those joins a leaf
/// below its parent in the elimination tree, which changes the order but not the factor.
pub fn with_tree(analysis: &Analysis, spans: &[Span]) -> (Vec<u32>, Vec<TreeNode>) {
    let early = analysis.order.len() - spans.iter().map(|span| span.size).sum::<usize>();
    let mut nodes = vec![0; early];
    for (span, node) in spans.iter().zip(0u32..) {
        nodes.extend(std::iter::repeat_n(node, span.size));
    }
    for at in (0..early).rev().filter(|&at| analysis.parents[at] != NONE) {
        let above = nodes[analysis.parents[at] as usize];
        nodes[at] = above - spans[above as usize].descendants as u32;
    }
    let groups = Groups::new(&nodes, spans.len());
    let (mut tree, mut orphans) = (Vec::<TreeNode>::new(), Vec::<usize>::new());
    for (node, members) in groups.iter().enumerate() {
        let start = tree.last().map_or(0, |before| before.end);
        tree.push(TreeNode { start, end: start + members.len(), parent: None });
        while let Some(child) = orphans.pop_if(|child| *child >= node - spans[node].descendants) {
            tree[child].parent = Some(node);
        }
        orphans.push(node);
    }
    (groups.iter().flatten().map(|&at| analysis.order[at as usize]).collect(), tree)
}
