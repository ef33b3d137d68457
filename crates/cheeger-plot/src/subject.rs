//! What is drawn.

use std::sync::OnceLock;

use cheeger::layout::{FactorPattern, Layout};
use cheeger::{Laplacian, NONE};
use cheeger_io::{Dataset, Error, MeshGraph, Result, Values};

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
    /// Nested labellings from fine to coarse, if the job has several.
    pub levels: Vec<Vec<u32>>,
    /// The layout of an input without coordinates, once a picture has needed it.
    pub layout: OnceLock<Layout>,
}

/// What is worked out for a picture alone.
#[derive(Clone, Debug, Default)]
pub struct Evidence<'a> {
    /// Where the vertices lie, if the input has no [positions of its own](crate::own_positions).
    pub layout: Option<&'a Layout>,
    /// For a bisection, the ratio of each cut along the Fiedler vector.
    pub sweep: Vec<f64>,
    /// For an ordering, its matrix and its fill.
    pub factor: Option<FactorPattern>,
    /// How far from the best the answer can be, for a job that does not say so itself.
    pub verdict: Option<String>,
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
        /// The sum of each cluster's cut over its mass.
        normalized_cut: f64,
        /// The vertex that stands for each cluster.
        representatives: Vec<usize>,
        /// What the method lowered.
        objective: String,
        /// Its value after each step.
        energies: Vec<f64>,
    },
    /// Balanced parts, with their cut.
    Partition(f64),
    /// An order of elimination, as the position of each vertex.
    Ordering(Vec<u32>),
    /// The name and normalised cut of each method.
    Comparison(Vec<(String, f64)>),
}

/// A dataset with what a job found on it.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub(crate) dataset: &'a Dataset<'a>,
    pub(crate) values: &'a Values,
    pub(crate) findings: &'a Findings,
    pub(crate) evidence: &'a Evidence<'a>,
}

impl<'a> Subject<'a> {
    /// Joins the four, and refuses a result that is not one of this dataset.
    pub fn new(
        dataset: &'a Dataset<'a>,
        values: Option<&'a Values>,
        findings: &'a Findings,
        evidence: &'a Evidence<'a>,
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
            .map(|values| Self { dataset, values, findings, evidence })
            .filter(|_| findings.levels.iter().all(|level| level.len() == n))
            .filter(|_| evidence.layout.is_none_or(|layout| layout.positions.len() == n))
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

    /// The label of a vertex on the finest level.
    pub(crate) fn finest_label(&self, vertex: usize) -> u32 {
        self.findings.levels.first().map_or(self.label(vertex), |level| level[vertex])
    }

    /// A vertex's value in a real column, or 0 if it has none.
    pub(crate) fn entry(&self, vertex: usize, column: usize) -> f64 {
        self.values.reals.get(vertex * self.values.columns.len() + column).copied().unwrap_or(0.0)
    }

    /// The largest size of an entry of a real column, which gets the strongest colour.
    pub(crate) fn peak(&self, column: usize) -> f64 {
        self.vertices()
            .map(|vertex| self.entry(vertex, column).abs())
            .fold(f64::MIN_POSITIVE, f64::max)
    }

    /// The real column that says most of a vertex: its confidence, its Fiedler entry or, where a
    /// boundary is held at 0, its entry in the first eigenvector.
    pub(crate) fn main_column(&self) -> usize {
        let is_held =
            matches!(&self.findings.detail, Detail::Spectrum(all) if all.first() > Some(&0.0));
        usize::from(self.labels().is_none() && self.values.columns.len() > 1 && !is_held)
    }

    /// What the main column of a result without parts is.
    pub(crate) fn vector_name(&self) -> &'static str {
        ["first eigenvector", "Fiedler vector"][self.main_column()]
    }

    pub(crate) fn real(&self, vertex: usize) -> f64 {
        self.entry(vertex, self.main_column())
    }

    fn has_confidence(&self) -> bool {
        matches!(self.findings.detail, Detail::Clustering { .. })
    }

    /// How typical a vertex is of its part, from 0 to 1.
    pub(crate) fn score(&self, vertex: usize) -> f64 {
        if self.has_confidence() {
            return self.real(vertex);
        }
        let (own, mut inside, mut all) = (self.label(vertex), 0.0, 0.0);
        for (other, weight) in self.dataset.graph.edges_of(vertex) {
            (inside, all) = (inside + weight * f64::from(self.label(other) == own), all + weight);
        }
        if all > 0.0 { inside / all } else { 1.0 }
    }

    /// The name of that score, and what it means.
    pub(crate) fn score_name(&self) -> [String; 2] {
        let ([one, _], part) = (self.noun(), &self.values.title);
        match self.has_confidence() {
            true => [
                "confidence".into(),
                format!(
                    "Confidence is how deep each {one} lies in its {part}, from 0 to 1. It is not a probability."
                ),
            ],
            false => [
                "share inside".into(),
                format!(
                    "The share inside is how much of the weight of each {one}'s links stays in its {part}."
                ),
            ],
        }
    }

    /// What the user calls one vertex, and several.
    pub(crate) fn noun(&self) -> [&'static str; 2] {
        let Dataset { geometry, points, netlist, .. } = self.dataset;
        match geometry.elements.as_ref().map(|elements| elements.graph) {
            Some(MeshGraph::Elements) => ["element", "elements"],
            Some(MeshGraph::Nodes) => ["node", "nodes"],
            None if geometry.image.is_some() => ["pixel", "pixels"],
            None if netlist.is_some() => ["cell", "cells"],
            None if points.is_some() => ["row", "rows"],
            None => ["vertex", "vertices"],
        }
    }

    /// A job's sentence, which speaks of vertices, in the user's words.
    pub(crate) fn reworded(&self, sentence: &str) -> String {
        let [one, many] = self.noun();
        sentence.replace(" vertices", &format!(" {many}")).replace(" vertex", &format!(" {one}"))
    }

    /// The name of a coordinate of the points.
    pub(crate) fn column_name(&self, column: usize) -> String {
        let named = self.dataset.geometry.columns.get(column).cloned();
        named.unwrap_or_else(|| format!("coordinate {}", column + 1))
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
