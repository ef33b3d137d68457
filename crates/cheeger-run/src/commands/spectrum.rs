//! `cheeger spectrum`.

use cheeger::{Monitor, Spectrum, SpectrumOptions, spectrum};
use cheeger_plot::Detail;

use crate::{Answer, Dataset, Job, Result, Values, list, number};

/// Command lines for the help.
pub const EXAMPLES: &str = "\
Examples:
  cheeger spectrum mesh.graph
  cheeger spectrum network.csv -k 10 --laplacian normalized -o embedding.npy";

/// The options of `spectrum`.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct Args {
    /// What to find.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: SpectrumOptions,
}

impl Job for Args {
    fn run(&self, dataset: &Dataset, monitor: &Monitor) -> Result<Answer> {
        let found = spectrum(
            &dataset.graph,
            &SpectrumOptions { monitor: monitor.clone(), ..self.options.clone() },
        )?;
        Ok(answer(found))
    }
}

/// The summary and the vectors of a spectrum.
pub fn answer(found: Spectrum) -> Answer {
    let mut answer = Answer::default();
    answer.keys_of(&found).row("laplacian", found.laplacian);
    answer.row("eigenvalues", list(found.eigenvalues.iter().copied().map(number)));
    answer.row("algebraic connectivity", number(found.algebraic_connectivity));
    if let Some(largest) = found.largest_eigenvalue {
        answer.row("largest eigenvalue", number(largest));
    }
    let relative =
        found.residuals.iter().zip(&found.eigenvalues).map(|(residual, value)| residual / value);
    let worst = format!("{:.1e} of its eigenvalue", relative.fold(0.0, f64::max));
    answer.row("worst residual", &worst);
    answer.findings.headline = match found.algebraic_connectivity {
        0.0 => "The graph is in pieces, so its algebraic connectivity is 0.".into(),
        value => format!("The algebraic connectivity is {}.", number(value)),
    };
    answer.findings.verdict = format!(
        "No cut has a ratio under half of that. The worst residual of an eigenpair is {worst}."
    );
    answer.findings.detail = Detail::Spectrum(found.eigenvalues.clone());
    answer.notes = found.notes;
    answer.values =
        Some(Values::matrix("x", found.eigenvalues.len(), found.eigenvectors.into_values()));
    answer
}
