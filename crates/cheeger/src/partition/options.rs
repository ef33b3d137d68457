//! The settings of a partition.

use std::borrow::Cow;

use super::Effort;
use crate::error::ensure;
use crate::multilevel::balanced::Structure;
use crate::{Error, Monitor, NONE, Range, Result};

/// What to make small.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Objective {
    /// The weight of the edges between parts, or of the nets that are cut.
    #[default]
    Cut,
    /// The communication volume: over all vertices, the other parts that each touches.
    /// For nets it is the connectivity: the weight of each, for every part past its first.
    Volume,
    /// The weight of a set of vertices, labelled 2, that separates two sides. It is the `cut`.
    Separator,
}

/// How the parts are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Method {
    /// Contract the graph, split the smallest, and refine on the way back.
    #[default]
    Multilevel,
    /// Recursive bisection along Fiedler vectors, with refinement.
    Spectral,
}

/// Settings for [`partition`](super::partition).
#[derive(Clone, Debug, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
pub struct PartitionOptions {
    /// The number of parts, unless there is a `hierarchy`.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub k: usize,
    /// The number of parts, or of parts within parts: 8x16 is 8 groups of 16, with the least cut
    /// between the groups first.
    // By its full path, a vector is one value to clap and not a flag that repeats.
    #[cfg_attr(feature = "clap", arg(id = "k_levels", short = 'k', value_name = "K", value_parser = parse_hierarchy))]
    #[serde(alias = "k_levels")]
    pub hierarchy: std::vec::Vec<usize>,
    /// How far a part may be over its target weight: 0.03 is 3%.
    #[cfg_attr(feature = "clap", arg(long, allow_negative_numbers = true, default_value_t = Self::default().imbalance))]
    pub imbalance: f64,
    /// Make the imbalance hold below each target as it does above.
    #[cfg_attr(feature = "clap", arg(long))]
    pub two_sided: bool,
    /// How hard to search.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub effort: Effort,
    /// Seconds for which the best effort keeps searching; results then vary from run to run.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SECONDS"))]
    pub time_limit: Option<f64>,
    /// The relative size of each part, such as 2,1,1. With several weights per vertex, either
    /// that or one size for each weight of each part.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SIZES", value_delimiter = ','))]
    pub targets: Option<Vec<f64>>,
    /// Make every part connected.
    #[cfg_attr(feature = "clap", arg(long))]
    pub connected: bool,
    /// What to make small.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub objective: Objective,
    /// How the parts are found.
    #[cfg_attr(feature = "clap", arg(long, value_enum, default_value_t))]
    pub method: Method,
    /// When starting from an old partition, how many average edges of cut it is worth to keep
    /// one average vertex in its part.
    #[cfg_attr(feature = "clap", arg(long, value_name = "EDGES", default_value_t = Self::default().migration_cost))]
    pub migration_cost: f64,
    /// The part that each vertex must be in, or [`NONE`] if it is free.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub fixed: Option<Vec<u32>>,
    /// An old partition to rebalance while moving little. New vertices are [`NONE`].
    #[cfg_attr(feature = "clap", arg(skip))]
    pub init: Option<Vec<u32>>,
    /// The most cycles of the fast and default efforts. By default a small graph gets several.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub attempts: Option<usize>,
    /// The seed of all random choices.
    #[cfg_attr(feature = "clap", arg(long, default_value_t = Self::default().seed))]
    pub seed: u64,
    /// Receives progress, and cancels.
    #[serde(skip)]
    #[cfg_attr(feature = "clap", arg(skip))]
    pub monitor: Monitor,
}

impl Default for PartitionOptions {
    fn default() -> Self {
        Self {
            k: 2,
            hierarchy: Vec::new(),
            two_sided: false,
            imbalance: 0.03,
            effort: Effort::default(),
            time_limit: None,
            targets: None,
            connected: false,
            objective: Objective::default(),
            method: Method::default(),
            migration_cost: 0.1,
            fixed: None,
            init: None,
            attempts: None,
            seed: 0,
            monitor: Monitor::default(),
        }
    }
}

#[cfg(feature = "clap")]
fn parse_hierarchy(text: &str) -> Result<Vec<usize>, String> {
    let counts = text.split(['x', 'X', '×']).map(|count| count.trim().parse().ok());
    counts.collect::<Option<_>>().ok_or_else(|| "give a whole number, or several as in 8x16".into())
}

impl PartitionOptions {
    /// The number of parts: the product of the `hierarchy`, or else `k`.
    pub fn parts(&self) -> usize {
        self.hierarchy.iter().copied().reduce(usize::saturating_mul).unwrap_or(self.k)
    }

    /// The same options, with `k` in step with the `hierarchy`.
    pub(super) fn resolved(&self) -> Cow<'_, Self> {
        match self.parts() {
            k if k == self.k => Cow::Borrowed(self),
            k => Cow::Owned(Self { k, ..self.clone() }),
        }
    }

    /// Checks what can be checked without the graph.
    pub fn validate(&self) -> Result<()> {
        ensure!(self.parts() > 0, Option, "k is 0; ask for at least one part");
        Range::AtLeast(0.0).check("imbalance", self.imbalance)?;
        Range::AtLeast(0.0).check("migration_cost", self.migration_cost)?;
        self.time_limit.map(|limit| Range::Positive.check("time_limit", limit)).transpose()?;
        if let Some(target) = self.targets.iter().flatten().find(|t| !(t.is_finite() && **t > 0.0))
        {
            return Err(Error::Option(format!(
                "a target is {target}; give every part a positive size"
            )));
        }
        ensure!(
            self.init.is_none() || self.method == Method::Multilevel,
            Option,
            "the spectral method cannot start from an old partition; use the multilevel method"
        );
        Ok(())
    }

    pub(super) fn validate_for(&self, graph: &impl Structure) -> Result<()> {
        self.validate()?;
        for (name, is_asked) in
            [("`k` with levels", self.hierarchy.len() > 1), ("`two_sided`", self.two_sided)]
        {
            ensure!(
                !is_asked || graph.team().is_alone(),
                Option,
                "{name} does not run on several ranks; leave it out, or use one rank"
            );
        }
        let (k, n, width) = (self.k, graph.total_vertices(), graph.constraints());
        ensure!(k <= n, Input, "{n} vertices cannot fill {k} parts; ask for at most {n}");
        if let Some(count) = self.targets.as_ref().map(Vec::len) {
            let or_each =
                if width > 1 { format!(", or {width} for each part") } else { String::new() };
            ensure!(
                count == k || count == k * width,
                Option,
                "there are {count} targets for {k} parts; give one for each part{or_each}"
            );
        }
        for (name, labels) in [("fixed", &self.fixed), ("initial", &self.init)] {
            let Some(labels) = labels else { continue };
            ensure!(
                labels.len() == n,
                Input,
                "there are {} {name} labels for {n} vertices; give one for each vertex",
                labels.len()
            );
            if let Some(vertex) = labels.iter().position(|&part| part != NONE && part as usize >= k)
            {
                let problem = format!(
                    "has the {name} part {}, but {k} parts are numbered 0 to {}; renumber it or raise k",
                    labels[vertex],
                    k - 1
                );
                return Err(Error::Vertex { vertex, problem });
            }
        }
        Ok(())
    }
}
