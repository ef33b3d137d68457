//! `cheeger bisect`.

use cheeger::{BisectOptions, Bisection, Laplacian, Monitor, bisect};
use cheeger_plot::Detail;

use crate::answer::sizes;
use crate::{Answer, Dataset, Domain, DomainArgs, Error, Job, Result, Values, number};

/// Command lines for the help.
pub const EXAMPLES: &str = "\
Examples:
  cheeger bisect roads.mtx -o sides.csv
  cheeger bisect mesh.graph --rounding median --prove
  cheeger bisect network.csv --around ann,bob -o community.csv";

/// The options of `bisect`.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct Args {
    /// Find the community round these vertices instead, in time that depends on its size. Ids have
    /// commas between them, or are on lines of their own.
    #[arg(long, value_name = "IDS", conflicts_with_all = ["rounding", "no_refine", "prove", "laplacian", "mass", "tolerance"])]
    pub around: Vec<String>,
    /// How to cut.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: BisectOptions,
    /// The boundary and the masses.
    #[command(flatten)]
    #[serde(flatten)]
    pub domain: DomainArgs,
}

impl Job for Args {
    fn domain(&self) -> Option<Domain<'_>> {
        Some(Domain { laplacian: self.options.laplacian, args: &self.domain })
    }

    fn check(&self) -> Result<()> {
        if self.domain.asks_for_wall() {
            return Err(Error::usage(
                "a bisection has a free boundary; leave out `boundary` and `held`",
            ));
        }
        if !self.around.is_empty() && self.domain.given_masses.is_some() {
            return Err(Error::usage("`around` and `mass` conflict; give one"));
        }
        Ok(())
    }

    fn run(&self, dataset: &Dataset, monitor: &Monitor) -> Result<Answer> {
        if !self.around.is_empty() {
            return super::around::run(dataset, &self.around, monitor);
        }
        let mut found = bisect(
            &dataset.graph,
            &BisectOptions { monitor: monitor.clone(), ..self.options.clone() },
        )?;
        if dataset.netlist.is_some() {
            found.sizes.copy_from_slice(&sizes(dataset, &found.labels, 2));
        }
        Ok(answer(found, &self.options))
    }
}

/// The summary and the sides of a bisection.
pub fn answer(found: Bisection, options: &BisectOptions) -> Answer {
    let mut answer = Answer::default();
    answer.keys_of(&found).row("laplacian", found.laplacian);
    answer.row(
        "cut",
        format!(
            "{}, between {} and {} vertices",
            number(found.cut),
            found.sizes[0],
            found.sizes[1]
        ),
    );
    let per = match found.laplacian {
        Laplacian::Combinatorial => "vertex",
        Laplacian::Normalized => "unit of degree",
        Laplacian::Area => "unit of area",
        Laplacian::Power(_) | Laplacian::Given => "unit of mass",
    };
    answer
        .row("ratio", format!("{} of cut for each {per} on the smaller side", number(found.ratio)));
    answer.row("algebraic connectivity", number(found.algebraic_connectivity));
    answer.findings.headline = format!(
        "A cut of weight {} divides the graph into {} and {} vertices.",
        number(found.cut),
        found.sizes[0],
        found.sizes[1]
    );
    let bounds = [found.bounds.lower, found.bounds.upper];
    answer.findings.detail =
        Detail::Bisection { laplacian: found.laplacian, ratio: found.ratio, bounds };
    explain_bounds(&found, per, options.prove, &mut answer);
    answer.notes = found.notes;
    answer.values =
        Some(Values::labels("side", found.labels).with_column("fiedler", &found.fiedler_vector));
    answer
}

fn explain_bounds(found: &Bisection, per: &str, tried_to_prove: bool, answer: &mut Answer) {
    let bounds = found.bounds;
    if found.ratio == 0.0 {
        answer.row("how good", "the graph is already in pieces, so no cut is better");
        answer.findings.verdict = "The graph is already in pieces, so no cut is better.".into();
        return;
    }
    let factor = if bounds.lower > 0.0 {
        format!(
            ", so this one is within a factor of {:.1} of the best",
            (10.0 * found.ratio / bounds.lower).ceil() / 10.0
        )
    } else {
        String::new()
    };
    answer.findings.verdict = format!(
        "Its ratio is {} of cut for each {per} on the smaller side. No cut has a ratio under {}{factor}. That bound is {}.",
        number(found.ratio),
        number(bounds.lower),
        if bounds.proven { "proven" } else { "an estimate" }
    );
    answer.row("how good", format!("no cut has a ratio under {}{factor}", number(bounds.lower)));
    answer
        .row("", format!("no cut with sides like these weighs under {}", number(bounds.cut_lower)));
    answer.row(
        "",
        format!("Cheeger's inequality promises a ratio of at most {}", number(bounds.upper)),
    );
    answer.row(
        "",
        match (bounds.proven, tried_to_prove) {
            (true, _) => "the lower bounds are proven, rounding errors included",
            (false, true) => "the lower bounds are estimates",
            (false, false) => "the lower bounds are estimates; `prove` verifies them",
        },
    );
}
