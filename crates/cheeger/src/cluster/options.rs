//! The settings of a clustering, with their defaults and their ranges.

use std::fmt;

use serde::Serialize;

use crate::error::ensure;
use crate::measure::ensure_one_each;
use crate::{Graph, Laplacian, Monitor, NONE, Range, Result};

/// How clusters are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Groups of any size, parted at the boundaries that are real bottlenecks.
    #[default]
    Auto,
    /// Communities of greatest modularity, by the Leiden algorithm. It finds k.
    Leiden,
    /// k-means on the first k eigenvectors.
    Spectral,
    /// Compact cells of least Dirichlet energy, by rearrangement.
    Dirichlet,
    /// Multiclass total variation.
    Tv,
    /// Threshold dynamics: diffuse, then threshold.
    Mbo,
    /// Phase fields in a double well.
    GinzburgLandau,
    /// Mean curvature flow, by minimum cuts.
    CurvatureFlow,
    /// Orthogonal nonnegative matrix factorisation.
    Nmf,
    /// Competing species that diffuse.
    ReactionDiffusion,
    /// Random walkers that annihilate each other.
    Particles,
}

impl Method {
    /// Every method that takes k, which is all but [`Leiden`](Self::Leiden).
    pub const ALL: [Self; 10] = [
        Self::Auto,
        Self::Spectral,
        Self::Dirichlet,
        Self::Tv,
        Self::Mbo,
        Self::GinzburgLandau,
        Self::CurvatureFlow,
        Self::Nmf,
        Self::ReactionDiffusion,
        Self::Particles,
    ];
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What a named method starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    /// The start of its paper, with nothing from auto.
    Own,
    /// The answer of auto.
    Auto,
}

/// What Leiden raises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Quality {
    /// The weight inside communities, less the resolution times what the degrees would give.
    #[default]
    Modularity,
    /// The constant Potts model: that weight, less the resolution for each pair of members.
    Cpm,
}

/// What each species of reaction–diffusion keeps at 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Constraint {
    /// The norm of its density.
    #[default]
    Norm,
    /// The integral of its density.
    Mass,
}

/// Settings for [`cluster`](super::cluster).
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[serde(default)]
pub struct ClusterOptions {
    /// The number of clusters. Without it, known labels or a starting partition set it, or else
    /// it is found, and may be 1.
    #[cfg_attr(feature = "clap", arg(short))]
    pub k: Option<usize>,
    /// How clusters are found.
    #[cfg_attr(feature = "clap", arg(long, value_enum, ignore_case = true, default_value_t))]
    pub method: Method,
    /// The vertex masses: normalized (the default), combinatorial, area (the default on a
    /// surface), or a power of the degree from 0 to 1.
    #[cfg_attr(feature = "clap", arg(long, value_name = "KIND"))]
    pub laplacian: Option<Laplacian>,
    /// Without k: above 1 gives more clusters, and below 1 fewer. For leiden it is γ.
    #[cfg_attr(feature = "clap", arg(long, value_name = "R"))]
    pub resolution: Option<f64>,
    /// auto, leiden: the fewest vertices in a cluster. A smaller component gets -1.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub min_size: Option<usize>,
    /// auto, leiden: the most vertices in a cluster.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub max_size: Option<usize>,
    /// Give -1 to what belongs to no cluster.
    #[cfg_attr(feature = "clap", arg(long))]
    pub outliers: bool,
    /// What a named method starts from. By default it is auto, but for spectral and dirichlet
    /// without labels, which search starts of their own.
    #[cfg_attr(feature = "clap", arg(long, value_enum, ignore_case = true))]
    pub start: Option<Start>,
    /// How many starts spectral, dirichlet or tv tries, by default more on smaller graphs; how
    /// many passes auto makes.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub starts: Option<usize>,
    /// The seed of every random choice.
    #[cfg_attr(feature = "clap", arg(long, default_value_t))]
    pub seed: u64,
    /// The parameters of single methods.
    #[cfg_attr(feature = "clap", command(flatten))]
    #[serde(flatten)]
    pub flow: FlowOptions,
    /// The known class of each vertex, from 0, or [`NONE`]. These vertices keep their class.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub labels: Option<Vec<u32>>,
    /// A partition to start from: a cluster for each vertex, from 0, or [`NONE`] for that of the
    /// nearest vertex that has one.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub init: Option<Vec<u32>>,
    /// Return the method's [fields](super::Clustering::fields).
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub keep_fields: bool,
    /// Return nested clusterings too, from [`Method::Auto`] or [`Method::Leiden`].
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub keep_hierarchy: bool,
    /// Progress and cancellation.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub monitor: Monitor,
}

/// The parameters of single methods. Each is refused by the methods that do not use it.
#[derive(Clone, Debug, Default, serde::Deserialize)]
#[cfg_attr(
    feature = "clap",
    derive(clap::Args),
    command(next_help_heading = "Parameters of single methods")
)]
#[serde(default)]
pub struct FlowOptions {
    /// dirichlet: the potential outside a cell. Large values freeze the labels and small ones
    /// blur them. By default about twice eigenvalue k + 1.
    #[cfg_attr(feature = "clap", arg(long))]
    pub alpha: Option<f64>,
    /// leiden: what it raises, by default modularity.
    #[cfg_attr(feature = "clap", arg(long, value_enum, ignore_case = true))]
    pub quality: Option<Quality>,
    /// The most steps of any method but auto, spectral and particles; the iterations of leiden.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub steps: Option<usize>,
    /// mbo, curvature-flow, reaction-diffusion: the time step.
    #[cfg_attr(feature = "clap", arg(long))]
    pub tau: Option<f64>,
    /// mbo, curvature-flow: the share of its starting size that each cluster keeps, by default
    /// 0.8. With 0, the flow may shrink a cluster to one vertex.
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE"))]
    pub floor: Option<f64>,
    /// mbo: diffuse in this many eigenvectors, not on the whole graph.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub eigenvectors: Option<usize>,
    /// mbo: the size of each cluster, as counts or shares, with commas between.
    #[cfg_attr(feature = "clap", arg(long, value_delimiter = ',', value_name = "SIZES"))]
    pub class_sizes: Option<Vec<f64>>,
    /// ginzburg-landau: the width of the interface. By default the mean mass over the mean degree.
    #[cfg_attr(feature = "clap", arg(long))]
    pub epsilon: Option<f64>,
    /// ginzburg-landau: the pull of each known label. By default 100 / epsilon.
    #[cfg_attr(feature = "clap", arg(long))]
    pub fidelity: Option<f64>,
    /// nmf: β in the smoothed similarity (I − βA)⁻¹, under 1 and by default 0.8. With 0, the
    /// plain similarity A is factored.
    #[cfg_attr(feature = "clap", arg(long, value_name = "BETA"))]
    pub smoothing: Option<f64>,
    /// reaction-diffusion: what each species keeps at 1, by default its norm.
    #[cfg_attr(feature = "clap", arg(long, value_enum, ignore_case = true))]
    pub constraint: Option<Constraint>,
    /// reaction-diffusion: the final strength of the competition, reached by factors of 4.
    #[cfg_attr(feature = "clap", arg(long))]
    pub gamma: Option<f64>,
    /// particles: the walkers of each species. By default 10 for each vertex of a mean cluster.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub particles: Option<usize>,
    /// particles: the jumps of each walker. By default 1,000, and down to 50 on large graphs.
    #[cfg_attr(feature = "clap", arg(long, value_name = "N"))]
    pub jumps: Option<usize>,
    /// particles: for each vertex, whether it absorbs every walker.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub absorbing: Option<Vec<bool>>,
}

impl ClusterOptions {
    /// Checks the options against the graph, and returns k if they fix it.
    pub(super) fn validate(&self, graph: &Graph) -> Result<Option<usize>> {
        self.validate_parameters()?;
        let n = graph.total_vertices();
        ensure!(n > 0, Input, "the graph has no vertices; give at least one");
        ensure!(self.k != Some(0), Option, "k is 0; ask for at least one cluster");
        if let Some(absorbing) = &self.flow.absorbing {
            ensure_one_each(graph, absorbing.len(), "absorbing flags")?;
        }
        let mut implied = self.flow.class_sizes.as_ref().map(Vec::len);
        for (labels, what) in [(&self.labels, "known labels"), (&self.init, "starting labels")] {
            let Some(labels) = labels else { continue };
            ensure_one_each(graph, labels.len(), what)?;
            let count = labels
                .iter()
                .filter(|&&label| label != NONE)
                .max()
                .map_or(0, |&top| top as usize + 1);
            ensure!(count > 0, Input, "the {what} name no vertex; give the class of at least one");
            let k = self.k.unwrap_or(count);
            ensure!(
                count <= k,
                Input,
                "the {what} have {count} classes, but k is {k}; leave k out"
            );
            implied = implied.max(Some(count));
        }
        let least = self.min_size.unwrap_or(1);
        ensure!(least <= n, Input, "`min_size` is {least}, but there are {n} vertices; lower it");
        let Some(k) = self.k.or(implied).filter(|_| self.method != Method::Leiden) else {
            ensure!(
                self.start != Some(Start::Own)
                    || matches!(self.method, Method::Auto | Method::Leiden),
                Option,
                "the method {} cannot find k on its own; give `k`, or leave out `start`",
                self.method
            );
            return Ok(None);
        };
        ensure!(
            self.resolution.is_none(),
            Option,
            "the labels set the number of clusters, so resolution has no effect; leave it out"
        );
        ensure!(
            self.min_size.is_none() || implied.is_none(),
            Option,
            "the labels set the clusters, so `min_size` has no effect; leave it out"
        );
        ensure!(
            self.max_size.is_none_or(|most| most.saturating_mul(k) >= n),
            Input,
            "{k} clusters within `max_size` cannot hold {n} vertices; raise k or `max_size`"
        );
        if let Some(sizes) = &self.flow.class_sizes {
            ensure!(
                sizes.len() == k,
                Option,
                "there are {} class sizes for {k} clusters; give one for each",
                sizes.len()
            );
        }
        if let Some(distinct) = graph
            .originals()
            .and_then(|originals| originals.iter().max())
            .map(|&top| top as usize + 1)
        {
            ensure!(
                k <= distinct,
                Input,
                "k is {k}, but the number of distinct points is {distinct}; lower k"
            );
        }
        ensure!(
            k <= n,
            Input,
            "k is {k}, but the number of distinct points or vertices is {n}; lower k"
        );
        Ok(Some(k))
    }

    /// Checks what can be checked without the graph.
    pub fn validate_parameters(&self) -> Result<()> {
        use Method::*;
        let (flow, method) = (&self.flow, self.method);
        let count = |count: Option<usize>| count.map(|count| count as f64);
        let given = |is_given: bool| is_given.then_some(1.0);
        let least_size = flow
            .class_sizes
            .as_ref()
            .map(|sizes| sizes.iter().copied().min_by(f64::total_cmp).unwrap_or(0.0));
        let stepped =
            [Leiden, Dirichlet, Tv, Mbo, GinzburgLandau, CurvatureFlow, Nmf, ReactionDiffusion];
        let parameters: [(&'static str, Option<f64>, &[Method]); 19] = [
            ("min_size", count(self.min_size), &[Auto, Leiden]),
            ("max_size", count(self.max_size), &[Auto, Leiden]),
            ("hierarchy", given(self.keep_hierarchy), &[Auto, Leiden]),
            ("quality", given(flow.quality.is_some()), &[Leiden]),
            ("starts", count(self.starts), &[Auto, Spectral, Dirichlet, Tv]),
            ("alpha", flow.alpha, &[Dirichlet]),
            ("steps", count(flow.steps), &stepped),
            ("tau", flow.tau, &[Mbo, CurvatureFlow, ReactionDiffusion]),
            ("floor", given(flow.floor.is_some()), &[Mbo, CurvatureFlow]),
            ("eigenvectors", count(flow.eigenvectors), &[Mbo]),
            ("class_sizes", least_size, &[Mbo]),
            ("epsilon", flow.epsilon, &[GinzburgLandau]),
            ("fidelity", flow.fidelity, &[GinzburgLandau]),
            ("smoothing", given(flow.smoothing.is_some()), &[Nmf]),
            ("constraint", given(flow.constraint.is_some()), &[ReactionDiffusion]),
            ("gamma", flow.gamma, &[ReactionDiffusion]),
            ("particles", count(flow.particles), &[Particles]),
            ("jumps", count(flow.jumps), &[Particles]),
            ("absorbing", given(flow.absorbing.is_some()), &[Particles]),
        ];
        for (name, value, users) in parameters {
            let Some(value) = value else { continue };
            let names = users.iter().map(Method::to_string).collect::<Vec<_>>().join(", ");
            ensure!(
                users.contains(&method),
                Option,
                "`{name}` has no effect on the method {method}; leave it out, or choose from: {names}"
            );
            Range::Positive.check(name, value)?;
        }
        ensure!(
            method != Leiden || self.k.is_none(),
            Option,
            "the method leiden finds k itself; leave k out and set the resolution, or use auto"
        );
        if let Some(resolution) = self.resolution {
            Range::Positive.check("resolution", resolution)?;
            ensure!(
                self.k.is_none(),
                Option,
                "k and resolution both set the number of clusters; give one"
            );
        }
        if let (Some(least), Some(most)) = (self.min_size, self.max_size) {
            ensure!(
                least <= most,
                Option,
                "`min_size` is {least}, which is over `max_size`, {most}; lower it"
            );
        }
        let total: f64 = flow.class_sizes.iter().flatten().sum();
        ensure!(total.is_finite(), Option, "`class_sizes` add up to {total}; give finite numbers");
        ensure!(
            self.start.is_none() || self.init.is_none(),
            Option,
            "`start` and `init` both set the start; give one"
        );
        ensure!(
            self.start != Some(Start::Auto) || !matches!(method, Auto | Leiden),
            Option,
            "the method {method} always has its own start; leave out `start`"
        );
        ensure!(
            flow.floor.is_none() || flow.class_sizes.is_none(),
            Option,
            "`class_sizes` fixes the sizes, so `floor` has no effect; leave it out"
        );
        Range::Fraction.check("floor", flow.floor.unwrap_or(0.0))?;
        Range::Fraction.check("smoothing", flow.smoothing.unwrap_or(0.0))
    }
}
