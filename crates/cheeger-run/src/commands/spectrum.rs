//! `cheeger spectrum`.

use std::path::{Path, PathBuf};

use cheeger::{Boundary, Monitor, Spectrum, SpectrumOptions, spectrum};
use cheeger_io::Format;
use cheeger_plot::Detail;

use crate::{Answer, Dataset, Domain, DomainArgs, Error, Job, Result, Values, list, number};

/// Command lines for the help.
pub const EXAMPLES: &str = "\
Examples:
  cheeger spectrum mesh.graph
  cheeger spectrum network.csv -k 10 --laplacian normalized -o embedding.npy
  cheeger spectrum drum.msh -k 100 --laplacian area --boundary dirichlet -o modes.vtu";

/// The options of `spectrum`.
#[derive(Clone, Debug, Default, clap::Args, serde::Deserialize)]
#[serde(default)]
pub struct Args {
    /// What to find.
    #[command(flatten)]
    #[serde(flatten)]
    pub options: SpectrumOptions,
    /// The boundary and the masses.
    #[command(flatten)]
    #[serde(flatten)]
    pub domain: DomainArgs,
    /// Also write the matrix L that was used, in Matrix Market's format.
    #[arg(long, value_name = "FILE.mtx")]
    pub stiffness_output: Option<PathBuf>,
    /// Also write the masses that were used, under which the vectors are orthonormal.
    #[arg(long, value_name = "FILE")]
    pub mass_output: Option<PathBuf>,
}

impl Job for Args {
    fn domain(&self) -> Option<Domain<'_>> {
        Some(Domain { laplacian: self.options.laplacian, args: &self.domain })
    }

    fn stiffness_path(&self) -> Option<&Path> {
        self.stiffness_output.as_deref()
    }

    fn side_paths(&self) -> Vec<&Path> {
        self.mass_output.as_deref().into_iter().collect()
    }

    fn check(&self) -> Result<()> {
        match self.stiffness_path().map(Format::of_path) {
            None | Some(Some(Format::Mtx)) => Ok(()),
            _ => Err(Error::usage(
                "`stiffness_output` is a Matrix Market file; end its name in .mtx",
            )),
        }
    }

    fn run(&self, dataset: &Dataset, monitor: &Monitor) -> Result<Answer> {
        let mut found = spectrum(
            &dataset.graph,
            &SpectrumOptions { monitor: monitor.clone(), ..self.options.clone() },
        )?;
        let masses = dataset.shared_among_welded(std::mem::take(&mut found.masses));
        let mut answer = answer(found);
        let output = |path: PathBuf| {
            let mut values = Values::matrix("mass", 1, masses);
            values.columns = vec!["mass".into()];
            (path, values)
        };
        answer.side_outputs.extend(self.mass_output.clone().map(output));
        Ok(answer)
    }
}

/// The summary and the vectors of a spectrum.
pub fn answer(found: Spectrum) -> Answer {
    let mut answer = Answer::default();
    answer.keys_of(&found).row("laplacian", found.laplacian);
    answer.boundary(found.boundary, found.held);
    answer.row("eigenvalues", list(found.eigenvalues.iter().copied().map(number)));
    let is_free = found.boundary == Boundary::Neumann;
    if is_free {
        answer.row("algebraic connectivity", number(found.algebraic_connectivity));
    }
    if let Some(largest) = found.largest_eigenvalue {
        answer.row("largest eigenvalue", number(largest));
    }
    let relative =
        found.residuals.iter().zip(&found.eigenvalues).map(|(residual, value)| residual / value);
    let worst = format!("{:.1e} of its eigenvalue", relative.fold(0.0, f64::max));
    answer.row("worst residual", &worst);
    answer.findings.headline = match found.algebraic_connectivity {
        _ if !is_free => format!("The least eigenvalue is {}.", number(found.eigenvalues[0])),
        0.0 => "The graph is in pieces, so its algebraic connectivity is 0.".into(),
        value => format!("The algebraic connectivity is {}.", number(value)),
    };
    let bound = if is_free { "No cut has a ratio under half of that. " } else { "" };
    answer.findings.verdict = format!("{bound}The worst residual of an eigenpair is {worst}.");
    answer.findings.detail = Detail::Spectrum(found.eigenvalues.clone());
    answer.notes = found.notes;
    answer.values =
        Some(Values::matrix("x", found.eigenvalues.len(), found.eigenvectors.into_values()));
    answer
}
