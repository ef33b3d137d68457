//! `cheeger compare`.

use std::time::Instant;

use cheeger::cluster::{EnergyGraph, Start};
use cheeger::{Agreement, ClusterOptions, Laplacian, Method, Monitor, cluster, dirichlet};
use cheeger_plot::Detail;
use serde::Serialize;

use super::cluster::Guidance;
use crate::{
    Answer, Coverage, Dataset, Domain, DomainArgs, Job, LabelSource, Result, Values, number,
};

/// Command lines for the help.
pub const EXAMPLES: &str = "\
Examples:
  cheeger compare moons.npy -k 2 --truth moons.labels
  cheeger compare network.csv --labels known.csv --methods auto,mbo,tv";

/// The options of `compare`.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct Args {
    /// The number of clusters. Without it, it is set or chosen once for all methods.
    #[arg(short)]
    pub k: Option<usize>,
    /// The methods, with commas between [default: all]. Auto always has a row.
    #[arg(long, value_enum, ignore_case = true, value_delimiter = ',')]
    pub methods: Vec<Method>,
    /// What the named methods start from [default: own].
    #[arg(long, value_enum, ignore_case = true, conflicts_with = "init")]
    pub start: Option<Start>,
    /// The true classes, for the accuracy of each method.
    #[arg(long, value_name = "FILE")]
    pub truth: Option<LabelSource>,
    /// What is known beforehand.
    #[command(flatten)]
    #[serde(flatten)]
    pub guidance: Guidance,
    /// The vertex masses, as for `cluster`.
    #[arg(long, value_name = "KIND")]
    pub laplacian: Option<Laplacian>,
    /// The seed of every random choice.
    #[arg(long, default_value_t)]
    pub seed: u64,
}

/// How one method did.
#[derive(Serialize)]
struct Row {
    method: Method,
    start: String,
    moved: usize,
    objective: String,
    energy_graph: EnergyGraph,
    energy: Option<f64>,
    cut: f64,
    normalized_cut: f64,
    dirichlet_energy: f64,
    #[serde(flatten)]
    agreement: Option<Agreement>,
    seconds: f64,
}

impl Job for Args {
    const HAS_VALUES: bool = false;

    fn domain(&self) -> Option<Domain<'_>> {
        static FREE: DomainArgs =
            DomainArgs { boundary: None, held: None, mass: None, given_masses: None };
        Some(Domain { laplacian: self.laplacian, args: &FREE })
    }

    fn run(&self, dataset: &Dataset, monitor: &Monitor) -> Result<Answer> {
        let Self { k, laplacian, seed, .. } = *self;
        let mut options =
            ClusterOptions { k, laplacian, seed, monitor: monitor.clone(), ..Default::default() };
        let names = self.guidance.load(dataset, &mut options)?;
        let truth =
            self.truth.as_ref().map(|truth| truth.load(dataset, Coverage::Some)).transpose()?;
        let (mut answer, mut rows) = (Answer::default(), Vec::new());
        let named = if self.methods.is_empty() { &Method::ALL[..] } else { &self.methods };
        for &method in [Method::Auto].iter().chain(named.iter().filter(|&&m| m != Method::Auto)) {
            options.method = method;
            let takes_start =
                options.init.is_none() && !matches!(method, Method::Auto | Method::Leiden);
            options.start = takes_start.then_some(self.start.unwrap_or(Start::Own));
            let start = Instant::now();
            let found = match method {
                Method::Leiden => {
                    cluster(&dataset.graph, &ClusterOptions { k: None, ..options.clone() })?
                }
                _ => cluster(&dataset.graph, &options)?,
            };
            let seconds = start.elapsed().as_secs_f64();
            let k = *options.k.get_or_insert(found.k);
            answer.key("laplacian", found.laplacian).key("k", k);
            if rows.iter().all(|row: &Row| found.normalized_cut < row.normalized_cut) {
                answer.findings.headline = format!(
                    "The method {method} has the least normalised cut, {}, with these clusters.",
                    number(found.normalized_cut)
                );
                let plain =
                    || Values::labels("cluster", found.labels.clone()).with_names(names.clone());
                answer.findings.parts = Some(
                    super::cluster::drawn(&found.labels, found.k, &names).unwrap_or_else(plain),
                );
            }
            rows.push(Row {
                method,
                energy: found.energy_history.last().copied(),
                cut: found.cut,
                normalized_cut: found.normalized_cut,
                dirichlet_energy: dirichlet::eigenvalues(
                    &dataset.graph,
                    found.laplacian,
                    &found.labels,
                    monitor,
                )?
                .iter()
                .sum(),
                agreement: truth
                    .as_ref()
                    .map(|truth| Agreement::new(&found.labels, &truth.indices))
                    .transpose()?,
                start: found.start,
                moved: found.moved,
                objective: found.objective,
                energy_graph: found.energy_graph,
                seconds,
            });
        }
        answer.row("clusters", options.k.unwrap_or_default());
        let line = |[method, cells @ .., objective]: [&str; 8]| {
            format!("{method:<19}{}  {objective}", cells.map(|cell| format!("{cell:>13}")).concat())
        };
        answer.line(line([
            "method",
            "normal. cut",
            "Dirichlet",
            "accuracy",
            "seconds",
            "moved",
            "own energy",
            "which is; start",
        ]));
        for row in &rows {
            answer.line(line([
                &row.method.to_string(),
                &number(row.normalized_cut),
                &number(row.dirichlet_energy),
                &row.agreement
                    .map_or("-".into(), |agreement| format!("{:.2}%", 100.0 * agreement.accuracy)),
                &format!("{:.3}", row.seconds),
                &row.moved.to_string(),
                &row.energy.map_or("-".into(), number),
                &format!("{}; from {}", row.objective, row.start),
            ]));
        }
        let cuts = rows.iter().map(|row| (row.method.to_string(), row.normalized_cut));
        answer.findings.detail = Detail::Comparison(cuts.collect());
        answer.key("methods", rows);
        Ok(answer)
    }
}
