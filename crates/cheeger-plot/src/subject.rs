//! What is drawn.

use cheeger::{Laplacian, NONE};
use cheeger_io::{Dataset, Error, Result, Values};

/// What a job found, beyond its value for each vertex.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The answer in a sentence.
    pub headline: String,
    /// How far from the best the answer can be, where the job knows.
    pub verdict: String,
    /// The parts to draw, for a job whose result has none.
    pub parts: Option<Values>,
    /// What only this kind of job has.
    pub detail: Detail,
}

/// The evidence of each kind of job.
#[derive(Clone, Debug, Default)]
pub enum Detail {
    /// There is none.
    #[default]
    None,
    /// The smallest eigenvalues, ascending.
    Spectrum(Vec<f64>),
    /// A cut in two, whose first real column is the Fiedler vector.
    Bisection {
        /// The masses that were used.
        laplacian: Laplacian,
        /// The ratio of the cut.
        ratio: f64,
        /// Cheeger's lower and upper bound.
        bounds: [f64; 2],
    },
    /// Clusters, whose first real column is the confidence.
    Clustering {
        /// The masses that were used.
        laplacian: Laplacian,
        /// The vertex that stands for each cluster.
        representatives: Vec<usize>,
        /// What the method lowered.
        objective: String,
        /// Its value after each step.
        energies: Vec<f64>,
    },
    /// Balanced parts.
    Partition,
    /// The name and normalised cut of each method.
    Comparison(Vec<(String, f64)>),
}

/// A dataset with what a job found on it.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub(crate) dataset: &'a Dataset<'a>,
    pub(crate) values: &'a Values,
    pub(crate) findings: &'a Findings,
}

impl<'a> Subject<'a> {
    /// Joins the three, and refuses a result that is not one of this dataset.
    pub fn new(
        dataset: &'a Dataset<'a>,
        values: Option<&'a Values>,
        findings: &'a Findings,
    ) -> Result<Self> {
        let n = dataset.graph.vertex_count();
        let fits = |values: &&Values| {
            values.reals.len() == n * values.columns.len()
                && values.labels.as_ref().map_or(!values.columns.is_empty(), |labels| {
                    labels.len() == n && !labels.contains(&NONE)
                })
        };
        let values = findings.parts.as_ref().or(values).filter(fits);
        values
            .map(|values| Self { dataset, values, findings })
            .filter(|subject| subject.representatives().iter().all(|&vertex| vertex < n))
            .ok_or_else(|| Error::refused("there is nothing to draw; give a value for each vertex"))
    }

    pub(crate) fn labels(&self) -> Option<&'a [u32]> {
        self.values.labels.as_deref()
    }

    /// The label of a vertex, which is 0 everywhere in a result without parts.
    pub(crate) fn label(&self, vertex: usize) -> u32 {
        self.labels().map_or(0, |labels| labels[vertex])
    }

    pub(crate) fn name(&self, label: usize) -> String {
        self.values.names.get(label).cloned().unwrap_or_else(|| label.to_string())
    }

    /// The real value that says most of a vertex: its confidence or its Fiedler entry.
    pub(crate) fn real(&self, vertex: usize) -> f64 {
        let width = self.values.columns.len();
        let column = usize::from(self.labels().is_none() && width > 1);
        self.values.reals.get(vertex * width + column).copied().unwrap_or(0.0)
    }

    pub(crate) fn representatives(&self) -> &'a [usize] {
        match &self.findings.detail {
            Detail::Clustering { representatives, .. } => representatives,
            _ => &[],
        }
    }

    /// The vertices that the user knows, which leaves out the centres of nets.
    pub(crate) fn vertices(&self) -> impl Iterator<Item = usize> + use<'a> {
        let dataset = self.dataset;
        (0..dataset.graph.vertex_count()).filter(|&vertex| dataset.row(vertex).is_some())
    }
}
