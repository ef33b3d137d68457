//! Which Laplacian: the choice of vertex masses.

use std::fmt;
use std::str::FromStr;

use serde::{Serialize, Serializer};

use crate::error::ensure;
use crate::parallel::Share;
use crate::{Error, Graph, Result};

/// The vertex masses `M` in `L x = λ M x`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Laplacian {
    /// Every vertex has mass 1.
    Combinatorial,
    /// The mass is the degree.
    Normalized,
    /// The mass is the degree to this power, from 0 to 1.
    Power(f64),
    /// The mass is the vertex's [area](Graph::areas), which gives Laplace–Beltrami.
    Area,
    /// The masses are those that the graph [was given](Graph::with_masses).
    Given,
}

impl Laplacian {
    /// What a job uses: the user's choice, else the graph's own masses or areas, else the job's
    /// `default`. Given masses take the place of areas.
    pub(crate) fn choose(choice: Option<Self>, graph: &Graph, default: Self) -> Self {
        match choice.unwrap_or(if graph.areas().is_some() { Self::Area } else { default }) {
            _ if graph.masses().is_some() && matches!(choice, None | Some(Self::Area)) => {
                Self::Given
            }
            chosen => chosen,
        }
    }

    /// The mass of each vertex. An isolated vertex counts with the least degree of the others,
    /// so that every mass is positive. A degree includes the vertex's [ground](Graph::ground).
    pub fn masses(self, graph: &Graph) -> Result<Vec<f64>> {
        let power = match self {
            Self::Combinatorial => return Ok(vec![1.0; graph.vertex_count()]),
            Self::Normalized => 1.0,
            Self::Power(power) => checked(power)?,
            Self::Area => {
                let remedy = "the area Laplacian needs a surface, a mesh or points; choose combinatorial or normalized";
                return graph.areas().map(<[f64]>::to_vec).ok_or(Error::Option(remedy.into()));
            }
            Self::Given => {
                let remedy =
                    "the graph was given no masses; give some, or choose another Laplacian";
                return graph.masses().map(<[f64]>::to_vec).ok_or(Error::Option(remedy.into()));
            }
        };
        let mut masses = graph.degrees();
        masses
            .iter_mut()
            .zip(graph.ground().unwrap_or_default())
            .for_each(|(mass, tie)| *mass += tie);
        if graph.team().any(masses.contains(&0.0)) {
            let least = -graph
                .team()
                .max(-masses.iter().copied().filter(|&d| d > 0.0).fold(f64::MAX, f64::min));
            let least = if least < f64::MAX { least } else { 1.0 };
            masses.iter_mut().for_each(|degree| *degree = degree.max(least));
        }
        if power != 1.0 {
            masses = crate::parallel::tabulate(masses.len(), |v| masses[v].powf(power));
        }
        Ok(masses)
    }
}

/// The greatest degree over mass, `δ`. No eigenvalue is above twice this.
pub fn max_degree(graph: &Graph, masses: &[f64]) -> f64 {
    let most = |span: std::ops::Range<usize>| {
        span.map(|v| graph.degree(v) / masses[v]).fold(0.0, f64::max)
    };
    graph.team().max(
        crate::parallel::spans(masses.len(), 8 * graph.chunk())
            .par_map(most)
            .into_iter()
            .fold(0.0, f64::max),
    )
}

fn checked(power: f64) -> Result<f64> {
    ensure!(
        (0.0..=1.0).contains(&power),
        Option,
        "the Laplacian's power of the degree is {power}; give a number from 0 to 1"
    );
    Ok(power)
}

impl FromStr for Laplacian {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match (text.to_ascii_lowercase().as_str(), text.parse()) {
            ("combinatorial", _) | (_, Ok(0.0)) => Ok(Self::Combinatorial),
            ("normalized" | "normalised", _) | (_, Ok(1.0)) => Ok(Self::Normalized),
            ("area", _) => Ok(Self::Area),
            (_, Ok(power)) => checked(power).map(Self::Power),
            _ => Err(Error::Option(format!(
                "there is no Laplacian called {text:?}; choose combinatorial, normalized, area \
                 or a power of the degree from 0 to 1"
            ))),
        }
    }
}

impl fmt::Display for Laplacian {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Combinatorial => formatter.write_str("combinatorial"),
            Self::Normalized => formatter.write_str("normalized"),
            Self::Area => formatter.write_str("area"),
            Self::Given => formatter.write_str("given"),
            Self::Power(power) => write!(formatter, "{power}"),
        }
    }
}

impl Serialize for Laplacian {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Laplacian {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
