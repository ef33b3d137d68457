//! Partitions. Where the balance cannot be met, METIS returns its best try, and so do these.

use cheeger::partition::{Effort, Objective, PartitionOptions, partition};
use cheeger::{Error, Graph};

use crate::options::{Options, Slot};
use crate::{Failure, Index, Result, input, require, tiny};

/// What the caller asks of a partition. Each list may be empty.
#[derive(Clone, Copy)]
pub struct Request {
    pub parts: usize,
    pub constraints: usize,
    pub vertex_weights: &'static [Index],
    pub vertex_sizes: &'static [Index],
    pub targets: &'static [f32],
    pub tolerances: &'static [f32],
    pub options: Options,
    /// Whether the call is one for recursive bisection, which differs in its options alone.
    pub is_recursive: bool,
}

impl Request {
    fn settings(&self) -> Result<PartitionOptions> {
        let options = self.options;
        options.check_unused(false)?;
        require(self.parts > 0 && self.constraints > 0)?;
        require(self.targets.iter().all(|&target| target > 0.0))?;
        for first in 0..self.constraints.min(self.targets.len()) {
            let shares = self.targets[first..].iter().step_by(self.constraints);
            require((0.99..=1.01).contains(&shares.map(|&share| f64::from(share)).sum()))?;
        }
        require(self.tolerances.iter().all(|&tolerance| tolerance >= 1.0))?;
        require(self.vertex_sizes.iter().all(|&size| size >= 0))?;
        let default = match (self.is_recursive, self.constraints) {
            (false, _) => 30,
            (true, 1) => 1,
            (true, _) => 10,
        };
        let tightest = self.tolerances.iter().map(|&most| f64::from(most) - 1.0).reduce(f64::min);
        let is_volume = options.flag(Slot::Objtype, false)?;
        require(!(is_volume && self.is_recursive))?;
        let are_equal = self.targets.iter().all(|&target| target == self.targets[0]);
        Ok(PartitionOptions {
            k: self.parts,
            imbalance: tightest.unwrap_or(options.imbalance(default)?).min(self.parts as f64),
            targets: (!are_equal).then(|| self.targets.iter().map(|&t| t.into()).collect()),
            connected: options.flag(Slot::Contig, false)? && !self.is_recursive,
            objective: if is_volume { Objective::Volume } else { Objective::Cut },
            attempts: Some(1),
            seed: options.seed(),
            ..Default::default()
        })
    }

    /// The part of each vertex, and the objective's value.
    pub fn solve(&self, mut graph: Graph) -> Result<(Vec<u32>, Index)> {
        let (mut settings, n) = (self.settings()?, graph.vertex_count());
        let (attempts, weights) =
            (self.options.count(Slot::Ncuts, 1)?, input::weights(self.vertex_weights)?);
        if settings.connected && graph.components().count() > 1 {
            return Err(Failure::Other);
        }
        // The fast effort cuts about as well as METIS, except where borders must cross long chains.
        let is_thin = 2 * graph.edge_count() < 3 * n;
        settings.effort = if is_thin || attempts > 1 { Effort::Default } else { Effort::Fast };
        if self.parts >= n {
            let labels: Vec<u32> = (0..n as u32).collect();
            let value = self.value(&graph, &labels, settings.objective);
            return Ok((labels, value as Index));
        }
        if let Some(mut weights) = weights {
            (0..self.constraints).for_each(|c| self.make_placeable(&mut weights, c, &settings));
            graph = graph.with_vertex_weights(weights, self.constraints)?;
        } else if let Some(targets) = &mut settings.targets {
            *targets = targets.iter().copied().step_by(self.constraints).collect();
        }
        let (mut best, mut done) = ((Vec::new(), f64::INFINITY), 0);
        while done < attempts {
            let found = match tiny::partition(&graph, &settings) {
                Some(labels) => Ok((labels, None)),
                None => partition(&graph, &settings).map(|found| (found.labels, Some(found.cut))),
            };
            match found {
                Ok((labels, cut)) => {
                    let value = cut.filter(|_| settings.objective == Objective::Cut);
                    let value =
                        value.unwrap_or_else(|| self.value(&graph, &labels, settings.objective));
                    if value < best.1 {
                        best = (labels, value);
                    }
                    (done, settings.seed) = (done + 1, settings.seed.wrapping_add(1));
                }
                Err(Error::Unbalanced { .. } | Error::Infeasible(_) | Error::Vertex { .. })
                    if settings.imbalance < 1e9 =>
                {
                    settings.imbalance = 1.5 * settings.imbalance + 0.02;
                }
                Err(error) => return Err(error.into()),
            }
        }
        Ok((best.0, best.1 as Index))
    }

    /// Lowers a weight that no part could hold to that of a part, so that its vertex lies alone
    /// and the rest are shared evenly. Weights that are all 0 become 1.
    fn make_placeable(&self, weights: &mut [f64], constraint: usize, settings: &PartitionOptions) {
        let (width, parts) = (self.constraints, self.parts as f64);
        let own = || weights[constraint..].iter().step_by(width).copied();
        let total: f64 = own().sum();
        let mut cap = f64::INFINITY;
        let limit = (1.0 + settings.imbalance) * (total / parts).ceil();
        if settings.targets.is_none() && own().any(|weight| weight > limit) {
            let mut sorted: Vec<f64> = own().collect();
            sorted.sort_unstable_by(|a, b| b.total_cmp(a));
            let (mut rest, mut open) = (total, parts);
            for weight in sorted {
                if weight * open <= rest {
                    break;
                }
                (rest, open) = (rest - weight, open - 1.0);
            }
            cap = (rest / open).ceil().max(1.0);
        }
        for weight in weights[constraint..].iter_mut().step_by(width) {
            *weight = if total == 0.0 { 1.0 } else { weight.min(cap) };
        }
    }

    /// The cut, or the volume by the vertices' sizes.
    fn value(&self, graph: &Graph, labels: &[u32], objective: Objective) -> f64 {
        if objective == Objective::Cut {
            return graph.edges().filter(|&(u, v, _)| labels[u] != labels[v]).map(|e| e.2).sum();
        }
        let mut seen_by = vec![usize::MAX; self.parts.min(labels.len())];
        let mut volume = 0.0;
        for (v, &own) in labels.iter().enumerate() {
            seen_by[own as usize] = v;
            for &u in graph.neighbors(v) {
                if std::mem::replace(&mut seen_by[labels[u as usize] as usize], v) != v {
                    volume += self.vertex_sizes.get(v).map_or(1.0, |&size| size as f64);
                }
            }
        }
        volume
    }
}
