//! Nodes that are declared by id, and edges that refer to them in any order.

use cheeger::NONE;
use cheeger::graph::Listing;
use rayon::prelude::*;

use crate::error::{counted, shown};
use crate::ids::Interner;
use crate::read::listed::{Listed, Run};
use crate::{Error, IdSource, Ids, Input, ReadOptions, Result, Texts};

/// The most levels of nested elements or lists.
pub const MAX_DEPTH: usize = 100;

pub fn too_deep(line: u64) -> Error {
    Error::refused(format!(
        "the nesting is deeper than {MAX_DEPTH} levels, which is the limit; check the file"
    ))
    .at_line(line)
}

pub fn lacks_end(line: u64) -> Error {
    Error::refused("the edge lacks its source or its target; give both").at_line(line)
}

/// A node as a file declares it.
#[derive(Default)]
pub struct Node {
    pub id: Option<Vec<u8>>,
    pub label: Vec<u8>,
    pub position: [Option<f64>; 3],
    pub line: u64,
}

/// Collects a network.
#[derive(Default)]
pub struct Network {
    ids: Interner,
    /// The ids of the source and the target of each edge, which may come before their nodes.
    ends: Texts,
    labels: Interner,
    positions: Vec<[f64; 3]>,
    run: Run,
    with_weight: usize,
    /// Whether the file says that no edge has a direction, so that all repeats add up.
    pub undirected: bool,
}

impl Network {
    pub fn node(&mut self, node: Node) -> Result<()> {
        let place = self.ids.texts.count();
        let id = node.id.unwrap_or_else(|| format!("node{}", place + 1).into_bytes());
        if self.ids.intern(&id) as usize != place {
            let problem = format!("two nodes have the id {}; give each its own", shown(&id));
            return Err(Error::refused(problem).at_line(node.line));
        }

        if !node.label.is_empty() {
            self.labels.intern(&node.label);
        }
        if let [Some(x), Some(y), z] = node.position {
            self.positions.push([x, y, z.unwrap_or(0.0)]);
        }
        Ok(())
    }

    pub fn edge(&mut self, [source, target]: [&[u8]; 2], weight: Option<f64>, line: u64) {
        self.ends.push(source);
        self.ends.push(target);
        self.run.push(NONE, NONE, weight.unwrap_or(1.0), line);
        self.with_weight += usize::from(weight.is_some());
    }

    /// The graph, whose ids come from `usual` unless the options say otherwise.
    pub fn into_input(
        mut self,
        description: &str,
        usual: IdSource,
        options: &ReadOptions,
    ) -> Result<Input<'static>> {
        let ends = self.run.entries.pairs.as_flattened_mut();
        ends.par_iter_mut().enumerate().with_min_len(1 << 12).for_each(|(at, end)| {
            *end = self.ids.find(self.ends.get(at)).unwrap_or(NONE);
        });
        if let Some(at) = ends.iter().position(|&end| end == NONE) {
            let id = shown(self.ends.get(at));
            let problem =
                format!("the edge ends at {id}, which is the id of no node; add that node");
            return Err(Error::refused(problem).at_line(self.run.lines.line(at / 2).unwrap_or(1)));
        }
        drop(self.ends);
        let (n, without) =
            (self.ids.texts.count(), self.run.entries.pairs.len() - self.with_weight);
        let labelled = has_labels(&self.labels, n, options)?
            && options.ids.unwrap_or(usual) == IdSource::Label;
        let ids = Ids::from_texts(if labelled { self.labels.texts } else { self.ids.texts });
        let weighted = self.with_weight > 0 && !options.unweighted;
        let description = format!(
            "{description}{}{}",
            if weighted { " with weights" } else { "" },
            if labelled { ", named by its labels" } else { "" }
        );
        let listing = if self.undirected && (weighted || options.directed) {
            Listing::Summed
        } else {
            Listing::Edges
        };
        let listed = Listed { runs: vec![self.run], ids, listing, weighted };
        let mut input = listed.into_input(description, options)?;
        input.notes.extend(options.unused_directions(!self.undirected));
        if weighted && without > 0 {
            input
                .notes
                .push(format!("gave the weight 1 to {} without one", counted(without, "edge")));
        }
        input.set_positions(self.positions);
        Ok(input)
    }
}

/// Whether each of `n` nodes has a label of its own. It must, if labels were asked for.
pub fn has_labels(labels: &Interner, n: usize, options: &ReadOptions) -> Result<bool> {
    let complete = labels.texts.count() == n;
    if !complete && options.ids == Some(IdSource::Label) {
        crate::error::refuse!("some nodes have no label or share one; leave out `ids=label`");
    }
    Ok(complete)
}

impl Input<'_> {
    /// Keeps the positions that a file gave, if they cover every vertex and say something.
    pub(super) fn set_positions(&mut self, positions: Vec<[f64; 3]>) {
        let sound = positions.len() == self.ids.count()
            && positions.as_flattened().iter().all(|x| x.is_finite());
        self.positions =
            (sound && positions.iter().any(|p| *p != positions[0])).then_some(positions);
    }
}
