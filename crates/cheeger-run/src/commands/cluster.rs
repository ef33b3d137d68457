//! `cheeger cluster`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use cheeger::cluster::Candidate;
use cheeger::{ClusterOptions, Clustering, Method, Monitor, NONE, cluster};
use cheeger_plot::Detail;
use serde_json::Value;

use crate::answer::{counted, sizes};
use crate::{
    Answer, Coverage, Dataset, Domain, DomainArgs, Error, Job, LabelSource, Labels, Result, Values,
    id_json, list, number,
};

/// Command lines for the help.
pub const EXAMPLES: &str = "\
Examples:
  cheeger cluster points.npy -k 10 -o clusters.csv
  cheeger cluster network.csv
  cheeger cluster network.csv --method leiden --resolution 2 --hierarchy levels.csv
  cheeger cluster points.csv --labels known.csv -o classes.csv
  cheeger cluster mesh.obj -k 25 --method dirichlet -o cells.ply";

/// The options of `cluster`.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct Args {
    /// What is known beforehand.
    #[command(flatten)]
    #[serde(flatten)]
    pub guidance: Guidance,
    /// Write the method's k values for each vertex: the embedding of spectral, the factor of
    /// nmf, the densities of reaction-diffusion and particles, or the fields of the others.
    #[arg(long, value_name = "FILE", visible_aliases = ["embedding", "factor", "densities"])]
    pub fields: Option<PathBuf>,
    /// auto, leiden: write nested clusterings from fine to coarse, a column each.
    #[arg(long, value_name = "FILE")]
    pub hierarchy: Option<PathBuf>,
    /// For particles, the vertices that absorb walkers: 1 for each, and 0, -1 or no row for the others.
    #[arg(long, value_name = "FILE")]
    pub absorbing: Option<LabelSource>,
    /// How to cluster.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: ClusterOptions,
    /// The boundary and the masses.
    #[command(flatten)]
    #[serde(flatten)]
    pub domain: DomainArgs,
}

/// Known classes and a starting partition.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct Guidance {
    /// Known classes, which set k and are kept: rows of id and class, or a vector with -1 for unknown.
    #[arg(long, value_name = "FILE")]
    pub labels: Option<LabelSource>,
    /// A partition to start from, in the same forms.
    #[arg(long, value_name = "FILE")]
    pub init: Option<LabelSource>,
}

impl Guidance {
    /// Fills in the options, and returns the user's names of the first clusters.
    pub(crate) fn load(
        &self,
        dataset: &Dataset,
        options: &mut ClusterOptions,
    ) -> Result<Vec<String>> {
        let load = |source: &Option<LabelSource>| {
            source.as_ref().map(|source| source.load(dataset, Coverage::Some)).transpose()
        };
        let (known, init) = (load(&self.labels)?, load(&self.init)?);
        let mut names = Vec::new();
        if let Some(known) = known {
            (options.labels, names) = (Some(known.indices), known.names);
        }
        if let Some(init) = init {
            let places =
                place_start(&init, options.labels.as_deref().unwrap_or_default(), &mut names);
            options.init = Some(
                init.indices
                    .iter()
                    .map(|&index| places.get(index as usize).copied().unwrap_or(NONE))
                    .collect(),
            );
        }
        Ok(names)
    }
}

/// The cluster that each part of a start becomes. A part has the class of its own name, if the
/// start uses every class's name, and otherwise the class that its known vertices vote for.
fn place_start(init: &Labels, known: &[u32], names: &mut Vec<String>) -> Vec<u32> {
    let mut places: Vec<u32> = if names.iter().all(|name| init.names.contains(name)) {
        init.names
            .iter()
            .map(|name| names.iter().position(|class| class == name).map_or(NONE, |at| at as u32))
            .collect()
    } else {
        cheeger::match_labels(&init.indices, known)
    };
    places.resize(init.names.len(), NONE);
    let mut unmatched: Vec<u32> =
        (0..names.len() as u32).rev().filter(|class| !places.contains(class)).collect();
    for (place, name) in places.iter_mut().zip(&init.names).filter(|(place, _)| **place == NONE) {
        *place = unmatched.pop().unwrap_or_else(|| {
            names.push(if names.contains(name) { unused_name(names) } else { name.clone() });
            names.len() as u32 - 1
        });
    }
    places
}

fn unused_name(names: &[String]) -> String {
    (0..=names.len())
        .map(|number| number.to_string())
        .find(|name| !names.contains(name))
        .unwrap_or_default()
}

impl Job for Args {
    fn domain(&self) -> Option<Domain<'_>> {
        Some(Domain { laplacian: self.options.laplacian, args: &self.domain })
    }

    fn check(&self) -> Result<()> {
        if self.domain.asks_for_wall() && self.options.method != Method::Dirichlet {
            return Err(Error::usage(
                "only `method=dirichlet` holds a boundary at zero; choose it, or leave out `boundary` and `held`",
            ));
        }
        if self.fields.is_some()
            && matches!(self.options.method, Method::Auto | Method::Leiden | Method::CurvatureFlow)
        {
            let method = self.options.method;
            return Err(Error::usage(format!(
                "the method {method} has no fields to write; for an embedding use `method=spectral`"
            )));
        }
        Ok(ClusterOptions { keep_hierarchy: self.hierarchy.is_some(), ..self.options.clone() }
            .validate_parameters()?)
    }

    fn keeps_links(&self) -> bool {
        self.options.method == Method::Leiden
    }

    fn side_paths(&self) -> Vec<&Path> {
        self.fields.iter().chain(&self.hierarchy).map(PathBuf::as_path).collect()
    }

    fn run(&self, dataset: &Dataset, monitor: &Monitor) -> Result<Answer> {
        let mut options = ClusterOptions { monitor: monitor.clone(), ..self.options.clone() };
        options.keep_fields |= self.fields.is_some();
        options.keep_hierarchy = self.hierarchy.is_some();
        let mut names = self.guidance.load(dataset, &mut options)?;
        if let Some(absorbing) = &self.absorbing {
            let flags = absorbing.load_numbers(dataset, Coverage::Some)?;
            options.flow.absorbing =
                Some(flags.into_iter().map(|flag| flag != 0 && flag != NONE).collect());
        }
        let mut found = cluster(&dataset.graph, &options)?;
        if dataset.netlist.is_some() {
            leave_out_net_centres(&mut found, dataset);
        }
        if options.method == Method::Leiden {
            // The parts of a start merge and split, so only known classes keep their names.
            let classes = options.labels.iter().flatten().filter(|&&class| class != NONE).max();
            names.truncate(classes.map_or(0, |&top| top as usize + 1));
        }
        let taken: HashSet<String> = names.iter().cloned().collect();
        let unused =
            (0usize..).map(|number| number.to_string()).filter(|name| !taken.contains(name));
        names.extend(unused.take(if taken.is_empty() {
            0
        } else {
            found.k.saturating_sub(names.len())
        }));

        let id = |vertex| dataset.row(vertex).map_or(Value::Null, |_| id_json(dataset, vertex));
        let levels = std::mem::take(&mut found.hierarchy);
        let mut answer = answer(found, names, self.fields.as_deref(), id);
        if let Some(path) = &self.hierarchy {
            let count = |level: &Vec<u32>| {
                level.iter().filter(|&&label| label != NONE).collect::<HashSet<_>>().len()
            };
            let counts: Vec<usize> = levels.iter().map(count).collect();
            answer.key("levels", &counts).row("hierarchy", format!("{} clusters", list(&counts)));
            let columns = counts.iter().map(|count| format!("k{count}")).collect();
            answer.side_outputs.push((path.clone(), Values::label_columns(columns, &levels)));
            answer.findings.levels = levels;
        }
        Ok(answer)
    }
}

/// Counts only cells, and lets the surest cell stand in for a net that represents its cluster.
fn leave_out_net_centres(found: &mut Clustering, dataset: &Dataset) {
    found.sizes = sizes(dataset, &found.labels, found.k);
    let Clustering { labels, confidence, representatives, .. } = found;
    let centres: Vec<bool> = representatives.iter().map(|&v| dataset.row(v).is_none()).collect();
    for cell in (0..labels.len()).filter(|&v| dataset.row(v).is_some() && labels[v] != NONE) {
        let best = &mut representatives[labels[cell] as usize];
        if centres[labels[cell] as usize]
            && (dataset.row(*best).is_none() || confidence[cell] > confidence[*best])
        {
            *best = cell;
        }
    }
}

/// The summary and the clusters of a clustering. `id` gives the user's id of a vertex.
pub fn answer(
    found: Clustering,
    names: Vec<String>,
    fields_path: Option<&Path>,
    id: impl Fn(usize) -> Value,
) -> Answer {
    let mut answer = Answer::default();
    let representatives: Vec<_> = found.representatives.iter().map(|&v| id(v)).collect();
    answer
        .keys_of(&found)
        .boundary(found.boundary, found.held)
        .key("representatives", &representatives);
    if !names.is_empty() {
        answer.key("classes", &names);
    }
    describe(&found, &names, &representatives, &mut answer);
    let (least, most) = (found.sizes.iter().min(), found.sizes.iter().max());
    answer.findings.headline = format!(
        "{} of {}{}, with a normalised cut of {}.",
        counted(found.k, "cluster", "clusters"),
        least.filter(|_| least != most).map_or(String::new(), |size| format!("{size} to ")),
        counted(most.copied().unwrap_or(0), "vertex", "vertices"),
        number(found.normalized_cut)
    );
    answer.findings.detail = Detail::Clustering {
        laplacian: found.laplacian,
        normalized_cut: found.normalized_cut,
        representatives: found.representatives,
        objective: found.objective,
        energies: found.energy_history,
    };
    answer.key("warnings", &found.notes);
    answer.notes = found.notes;
    answer.findings.parts = drawn(&found.labels, found.k, &names)
        .map(|parts| parts.with_column("confidence", &found.confidence));
    answer.values = Some(
        Values::labels("cluster", found.labels)
            .with_names(names)
            .with_column("confidence", &found.confidence),
    );
    if let Some(fields) = found.fields {
        let values = Values::matrix("field", found.k, fields.into_values());
        answer.side_outputs.push((fields_path.map(PathBuf::from).unwrap_or_default(), values));
    }
    answer
}

/// If some vertices have no cluster, the parts of a picture, in which they are one more.
pub(crate) fn drawn(labels: &[u32], k: usize, names: &[String]) -> Option<Values> {
    labels.contains(&NONE).then(|| {
        let name = |label: usize| names.get(label).cloned().unwrap_or(label.to_string());
        let labels = labels.iter().map(|&label| label.min(k as u32)).collect();
        Values::labels("cluster", labels)
            .with_names((0..k).map(name).chain(["-1".into()]).collect())
    })
}

fn describe(found: &Clustering, names: &[String], representatives: &[Value], answer: &mut Answer) {
    let parameters =
        found.parameters.iter().map(|(name, &value)| format!(", {name} {}", number(value)));
    answer.row("method", format!("{}{}", found.method, parameters.collect::<String>()));
    if found.method == Method::Auto {
        answer.row(
            "boundaries",
            "kept where they are bottlenecks beyond chance; the key plan has every setting",
        );
    }
    let moved = counted(found.moved, "vertex", "vertices");
    answer.row("start", format!("{}; {moved} moved", found.start));
    answer.row("lowers", format!("{}, on {}", found.objective, found.energy_graph.kind));
    answer.row("clusters", format!("{}, of {} vertices", found.k, list(&found.sizes)));
    if let [best, others @ ..] = &found.k_candidates[..] {
        let chosen = match best.k {
            1 => "no boundary is clearer than chance".into(),
            _ => format!(
                "the next boundary to go is {:.1} times clearer than chance",
                best.separation
            ),
        };
        answer.row("k was found", chosen);
        if !others.is_empty() {
            let level =
                |other: &Candidate| format!("k = {} ({:.1} times)", other.k, other.separation);
            answer.row("clear coarser levels", list(others.iter().map(level)));
        }
    }
    if let Some(modularity) = found.modularity {
        answer.row("modularity", number(modularity));
    }
    if !names.is_empty() {
        answer.row("classes", list(names));
    }
    answer.row(
        "representatives",
        list(representatives.iter().map(|id| id.as_str().map_or(id.to_string(), String::from))),
    );
    answer.row("cut", number(found.cut)).row("normalised cut", number(found.normalized_cut));
    if let Some(energy) = found.dirichlet_energy {
        answer.row("Dirichlet energy", number(energy));
    }
    if let [first, .., last] = found.energy_history[..] {
        answer.row(
            "energy history",
            format!(
                "{} to {} in {} steps",
                number(first),
                number(last),
                found.energy_history.len()
            ),
        );
    }
}
