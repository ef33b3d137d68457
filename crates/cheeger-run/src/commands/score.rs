//! `cheeger score`.

use cheeger::{Agreement, Monitor, ScoreOptions, score, score_hypergraph};

use crate::answer::{counted, sizes};
use crate::{
    Answer, Coverage, Dataset, Domain, DomainArgs, Job, LabelSource, Result, Values, list, number,
};

/// Command lines for the help.
pub const EXAMPLES: &str = "\
Examples:
  cheeger score mesh.graph mesh.part
  cheeger score points.npy clusters.npy --truth classes.npy";

/// The options of `score`.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct Args {
    /// The partition: an .npy vector, one part a line, or rows of id and part.
    pub parts: LabelSource,
    /// The true classes to compare with, in the same forms; -1 or a missing row is unknown.
    #[arg(long, value_name = "FILE")]
    pub truth: Option<LabelSource>,
    /// Read PARTS as each vertex's position in an ordering, and rate its factor. This is implied
    /// by over 100 labels that all differ.
    #[arg(long, conflicts_with = "truth")]
    pub ordering: bool,
    /// How to measure.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: ScoreOptions,
    /// The boundary and the masses.
    #[command(flatten)]
    #[serde(flatten)]
    pub domain: DomainArgs,
}

impl Job for Args {
    const HAS_VALUES: bool = false;
    const KNOWS_NETS: bool = true;

    fn keeps_links(&self) -> bool {
        true
    }

    fn domain(&self) -> Option<Domain<'_>> {
        Some(Domain { laplacian: self.options.laplacian, args: &self.domain })
    }

    fn run(&self, dataset: &Dataset, monitor: &Monitor) -> Result<Answer> {
        let parts = self.parts.load(dataset, Coverage::All)?;
        if self.ordering || (self.truth.is_none() && super::order::is_ordering(&parts)) {
            return super::order::score(dataset, &parts);
        }
        let truth =
            self.truth.as_ref().map(|truth| truth.load(dataset, Coverage::Some)).transpose()?;
        let options = ScoreOptions {
            truth: truth.map(|truth| truth.indices),
            monitor: monitor.clone(),
            ..self.options.clone()
        };
        let mut found = score(&dataset.graph, &parts.indices, &options)?;
        let mut nets_weight = None;
        if let Some(netlist) = dataset.kept_netlist()? {
            let nets = score_hypergraph(&netlist, &parts.indices[..netlist.cell_count()])?;
            found.sizes = sizes(dataset, &parts.indices, found.sizes.len());
            found.communication_volume = nets.nets.connectivity.round() as usize;
            (found.neighboring_parts, found.disconnected_parts) =
                (nets.neighboring_parts, nets.disconnected_parts);
            nets_weight = Some(nets.nets.cut);
        }
        let bounds = &found.bounds;
        let at_least = |value: f64, bound: f64, among: &str| {
            format!("{}; {among} has under {}", number(value), number(bound))
        };
        let mut answer = Answer::default();
        answer.keys_of(&found).key("parts", &parts.names).row("laplacian", found.laplacian);
        answer.boundary(found.boundary, found.held).notes.clone_from(&found.notes);
        answer.row("parts", format!("{}, of {} vertices", found.k, list(&found.sizes)));
        if dataset.graph.is_signed() {
            answer.note("only the modularity counts the negative weights; the other measures are of the positive ones");
        }
        answer.row("imbalance", number(found.imbalance));
        if let Some(weight) = nets_weight {
            answer
                .key("cut", weight)
                .key("expansion_cut", found.cut)
                .nets_cut(dataset, &parts.indices);
            answer.note("the expansion's cut, the ratios, the energy, the modularity and the bounds are those of a graph of cliques and stars that stands in for the nets");
        }
        let name = if nets_weight.is_some() { "cut of the expansion" } else { "cut" };
        answer.row(name, at_least(found.cut, bounds.cut_lower, "no partition with these masses"));
        answer.row(
            "normalised cut",
            at_least(found.normalized_cut, bounds.normalized_cut_lower, "no partition"),
        );
        answer.row(
            "Dirichlet energy",
            at_least(found.dirichlet_energy, bounds.energy_lower, "no partition"),
        );
        answer.row(
            "worst ratio",
            format!("{}; no cut in two has under {}", number(found.ratio), number(bounds.lower)),
        );
        answer.row("modularity", number(found.modularity));
        answer.row("communication volume", found.communication_volume);
        answer.row(
            "neighbouring parts",
            format!("up to {}", found.neighboring_parts.iter().max().unwrap_or(&0)),
        );
        answer.row("disconnected parts", found.disconnected_parts);
        if let Some(Agreement { accuracy, purity, adjusted_rand, nmi, .. }) = found.agreement {
            answer.row(
                "accuracy",
                format!("{:.2}%, and purity {:.2}%", 100.0 * accuracy, 100.0 * purity),
            );
            answer
                .row("adjusted Rand index", format!("{adjusted_rand:.4}"))
                .row("mutual information", format!("{nmi:.4}, normalised"));
        }
        answer.findings.headline = format!(
            "{} with a cut of {}{} and a normalised cut of {}.",
            counted(found.k, "part", "parts"),
            nets_weight.map_or(String::new(), |weight| number(weight)
                + " in the nets, whose expansion has a cut of "),
            number(found.cut),
            number(found.normalized_cut)
        );
        answer.findings.verdict = format!(
            "No partition with these masses has a cut under {}, and none into as many parts has a \
             normalised cut under {}.",
            number(bounds.cut_lower),
            number(bounds.normalized_cut_lower)
        );
        answer.findings.parts = Some(Values::labels("part", parts.indices).with_names(parts.names));
        Ok(answer)
    }
}
