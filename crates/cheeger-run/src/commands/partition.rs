//! `cheeger partition`.

use std::path::{Path, PathBuf};

use cheeger::Monitor;
use cheeger::partition::{Effort, Partition, PartitionOptions, partition, partition_hypergraph};
use cheeger_io::Decomposition;
use cheeger_plot::Detail;

use crate::answer::counted;
use crate::{Answer, Coverage, Dataset, Job, LabelSource, Result, Values, list, number};

/// Command lines for the help.
pub const EXAMPLES: &str = "\
Examples:
  cheeger partition mesh.graph -k 8 -o mesh.part
  cheeger partition mesh.graph -k 3 --targets 2,1,1 --connected -o mesh.part
  cheeger partition wing.msh -k 8x16 -o parts.msh -o parts.pvtu --halo halo.csv
  cheeger partition refined.graph -k 8 --init mesh.part -o refined.part
  cheeger partition circuit.hgr -k 2 --effort best --time-limit 60 -o circuit.csv
  cheeger partition matrix.mtx --as column-nets -k 8 --objective volume -o rows.part";

/// The options of `partition`.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct Args {
    /// The library's options.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: PartitionOptions,
    /// Vertices that must be in given parts: id,part rows, or one part a line with -1 for free.
    #[arg(long, value_name = "FILE")]
    pub fixed: Option<LabelSource>,
    /// An old partition to rebalance while moving little. Vertices that it lacks are new.
    #[arg(long, value_name = "FILE")]
    pub init: Option<LabelSource>,
    /// Also write the owner of each node of a mesh: a part that holds one of its elements.
    #[arg(long, value_name = "FILE")]
    pub node_parts: Option<PathBuf>,
    /// Also write what each part sends to each neighbour, as a table of part, neighbor, kind and id.
    #[arg(long, value_name = "FILE")]
    pub halo: Option<PathBuf>,
}

impl Job for Args {
    const READS_PATTERNS: bool = true;
    const KNOWS_NETS: bool = true;

    fn check(&self) -> Result<()> {
        Ok(self.options.validate()?)
    }

    fn side_paths(&self) -> Vec<&Path> {
        [&self.node_parts, &self.halo].into_iter().filter_map(Option::as_deref).collect()
    }

    fn run(&self, dataset: &Dataset, monitor: &Monitor) -> Result<Answer> {
        let files =
            Decomposition { node_parts: self.node_parts.as_deref(), halo: self.halo.as_deref() };
        files.check(dataset)?;
        let load = |source: &Option<LabelSource>| {
            source.as_ref().map(|source| source.load_numbers(dataset, Coverage::Some)).transpose()
        };
        let mut options = PartitionOptions {
            fixed: load(&self.fixed)?,
            init: load(&self.init)?,
            monitor: monitor.clone(),
            ..self.options.clone()
        };
        let Some(netlist) = dataset.kept_netlist()? else {
            let found = partition(&dataset.graph, &options)?;
            files.write(dataset, &found.labels)?;
            return Ok(answer(found, &options));
        };
        for labels in [&mut options.fixed, &mut options.init].into_iter().flatten() {
            labels.truncate(netlist.cell_count());
        }
        let mut found = partition_hypergraph(&netlist, &options)?;
        found.labels = dataset.with_net_centres(found.labels);
        Ok(answer(found, &options))
    }
}

/// The summary and the parts of a partition.
pub fn answer(found: Partition, options: &PartitionOptions) -> Answer {
    if options.objective == cheeger::partition::Objective::Separator {
        return super::order::separator(found);
    }
    let mut answer = Answer::default();
    answer.keys_of(&found);
    describe(&mut answer, &found);
    answer.findings.headline = format!(
        "{} with a cut of {} and an imbalance of {:.2}%.",
        counted(found.k, "part", "parts"),
        number(found.cut),
        100.0 * found.imbalance
    );
    answer.findings.detail = Detail::Partition(found.cut);
    for depth in (1..=options.hierarchy.len()).rev().filter(|_| options.hierarchy.len() > 1) {
        let each = options.hierarchy[depth..].iter().product::<usize>() as u32;
        answer.findings.levels.push(found.labels.iter().map(|part| part / each).collect());
    }
    if options.time_limit.is_some() && options.effort != Effort::Best {
        answer.note("only `effort=best` goes on searching until the time limit");
    }
    answer.values = Some(Values::labels("part", found.labels));
    answer
}

fn describe(answer: &mut Answer, found: &Partition) {
    answer.row("parts", found.k).row("cut", number(found.cut));
    if let Some(cuts) = &found.level_cuts {
        answer.row("cut by level", list(cuts.iter().map(|&cut| number(cut))));
    }
    match &found.constraint_weights {
        None => {
            answer.row("part weights", list(found.part_weights.iter().map(|&w| number(w))));
        }
        Some(parts) => {
            for c in 0..parts[0].len() {
                let weights = list(parts.iter().map(|weights| number(weights[c])));
                answer.row(&format!("part weights {}", c + 1), weights);
            }
        }
    }
    let neighbors = || found.neighboring_parts.iter();
    let (least, most) = (neighbors().min().unwrap_or(&0), neighbors().max().unwrap_or(&0));
    let mean = neighbors().sum::<usize>() as f64 / found.k as f64;
    answer.row("imbalance", format_args!("{:.2}%", 100.0 * found.imbalance));
    if found.nets.is_none() {
        answer.row("communication volume", found.communication_volume);
    }
    answer
        .row("neighbouring parts", format_args!("{least} to {most}, mean {mean:.1}"))
        .row("disconnected parts", found.disconnected_parts);
    if let Some(moved) = found.moved {
        let share = 100.0 * moved.fraction;
        answer.row("moved", format_args!("{} vertices, {share:.2}% of the weight", moved.vertices));
    }
}
