//! The settings of each effort.

use serde::Serialize;

use crate::multilevel::balanced::Effort;
use crate::multilevel::separator;

/// How a graph is dissected. Most of a factor's flops belong to the few largest separators,
/// while each level of the tree takes the same time, so those get the longer search.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Plan {
    /// The most vertices in a piece that is ordered greedily.
    pub leaf_size: usize,
    /// The share of a piece that one side may have.
    pub largest_side: f64,
    /// The least shares of the graph for which `top` and `middle` are used.
    pub shares: [f64; 2],
    pub top: separator::Plan,
    pub middle: separator::Plan,
    pub bottom: separator::Plan,
}

impl Plan {
    pub fn new(effort: Effort) -> Self {
        let [bottom, middle, top] = separator::Plan::ladder(effort);
        let (leaf_size, shares) = match effort {
            Effort::Fast => (300, [0.15, 0.02]),
            Effort::Default => (200, [0.1, 0.01]),
            Effort::Best => (128, [0.05, 0.005]),
        };
        Self { leaf_size, largest_side: 0.8, shares, top, middle, bottom }
    }

    /// The search for a piece with this share of the graph's vertices.
    pub fn search(&self, share: f64) -> &separator::Plan {
        match self.shares.map(|least| share >= least) {
            [true, _] => &self.top,
            [_, true] => &self.middle,
            _ => &self.bottom,
        }
    }
}
