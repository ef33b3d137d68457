//! `cheeger spectrum`.

use cheeger::{Monitor, Spectrum, SpectrumOptions, spectrum};

use crate::{Answer, Dataset, Job, Result, Values, list, number};

pub(crate) const EXAMPLES: &str = "\
Examples:
  cheeger spectrum mesh.graph
  cheeger spectrum network.csv -k 10 --laplacian normalized -o embedding.npy";

/// The flags of `spectrum`.
#[derive(Clone, Debug, clap::Args)]
pub struct Args {
    /// What to find.
    #[command(flatten)]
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
    answer.row("worst residual", format!("{:.1e} of its eigenvalue", relative.fold(0.0, f64::max)));
    answer.notes = found.notes;
    answer.values =
        Some(Values::matrix("x", found.eigenvalues.len(), found.eigenvectors.into_values()));
    answer
}
