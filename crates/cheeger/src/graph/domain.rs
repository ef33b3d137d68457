//! What makes a graph the discretisation of a domain: its walls, masses and negative weights.

use std::sync::Arc;

use super::Graph;
use crate::error::ensure;
use crate::{Error, NONE, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Domain {
    /// The same vertices with the weights of the stiffness matrix, if some of those are negative.
    signed: Option<Arc<Graph>>,
    ground: Option<Vec<f64>>,
    masses: Option<Vec<f64>>,
    held: Option<Vec<bool>>,
}

/// What holds at the edge of a domain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Boundary {
    /// It is free, and the constant has the eigenvalue 0.
    Neumann,
    /// It is held at zero.
    Dirichlet,
}

/// A symmetric matrix in compressed sparse rows, each of which is sorted and has its diagonal.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stiffness {
    /// Where each row starts, and where the last ends.
    pub offsets: Vec<usize>,
    /// The column of each entry.
    pub columns: Vec<u32>,
    /// The value of each entry.
    pub values: Vec<f64>,
}

impl Graph {
    fn with_domain(mut self, change: impl FnOnce(&mut Domain)) -> Self {
        change(Arc::make_mut(self.domain.get_or_insert_default()));
        self
    }

    /// Refuses values that are not one for each vertex, finite, and positive or, if `may_be_zero`, 0.
    pub(super) fn check_each(&self, values: &[f64], name: &str, may_be_zero: bool) -> Result<()> {
        let (n, count) = (self.vertex_count(), values.len());
        ensure!(
            count == n,
            Input,
            "there are {count} values of {name} for {n} vertices; give one for each vertex"
        );
        let is_sound =
            |value: &f64| value.is_finite() && (*value > 0.0 || (may_be_zero && *value == 0.0));
        let Some(vertex) = values.iter().position(|value| !is_sound(value)) else { return Ok(()) };
        let kind = if may_be_zero { "nonnegative" } else { "positive" };
        let problem = format!("has {name} {}; give it a {kind}, finite {name}", values[vertex]);
        Err(Error::Vertex { vertex, problem })
    }

    /// Gives the vertices masses of the caller's own, which jobs then use by default.
    pub fn with_masses(self, masses: Vec<f64>) -> Result<Self> {
        self.check_each(&masses, "mass", false)?;
        ensure!(
            masses.iter().sum::<f64>().is_finite(),
            Input,
            "the masses add up to more than 1e308; divide them all by one factor"
        );
        Ok(self.with_domain(|domain| domain.masses = Some(masses)))
    }

    /// Adds a nonnegative diagonal to the Laplacian: each vertex's tie to the value 0.
    pub fn with_ground(self, ground: Vec<f64>) -> Result<Self> {
        self.check_each(&ground, "ground", true)?;
        Ok(self.with_any_ground(ground))
    }

    pub(super) fn with_any_ground(self, ground: Vec<f64>) -> Self {
        let ground = ground.iter().any(|&tie| tie != 0.0).then_some(ground);
        self.with_domain(|domain| {
            let grounded = |signed: Arc<Graph>| {
                Arc::unwrap_or_clone(signed)
                    .with_domain(|twin| twin.ground.clone_from(&ground))
                    .into()
            };
            domain.signed = domain.signed.take().map(grounded);
            domain.ground = ground;
        })
    }

    /// Holds these vertices at zero, which is a Dirichlet boundary for eigenpairs, scores and
    /// Dirichlet partitions.
    ///
    /// ```
    /// let path = cheeger::generate::path(5)?.with_held(&[0, 4])?;
    /// let spectrum = cheeger::spectrum(&path, &Default::default())?;
    /// assert!((spectrum.eigenvalues[0] - (2.0 - 2f64.sqrt())).abs() < 1e-9);
    /// # Ok::<(), cheeger::Error>(())
    /// ```
    pub fn with_held(self, vertices: &[u32]) -> Result<Self> {
        ensure!(self.halo().is_none(), Option, "a boundary needs the whole graph on one machine");
        let mut held = vec![false; self.vertex_count()];
        for &vertex in vertices {
            ensure!(
                (vertex as usize) < held.len(),
                Input,
                "vertex {vertex} is not in the graph; vertices count from 0"
            );
            held[vertex as usize] = true;
        }
        ensure!(
            held.contains(&false),
            Input,
            "every vertex is on the boundary; refine the mesh, or hold fewer vertices"
        );
        Ok(self.with_domain(|domain| domain.held = (!vertices.is_empty()).then_some(held)))
    }

    /// The masses of [`with_masses`](Self::with_masses).
    pub fn masses(&self) -> Option<&[f64]> {
        self.domain.as_ref()?.masses.as_deref()
    }

    /// The diagonal that is added to the Laplacian, unless it is all 0.
    pub fn ground(&self) -> Option<&[f64]> {
        self.domain.as_ref()?.ground.as_deref()
    }

    /// Whether each vertex is held at zero, if any is.
    pub fn held(&self) -> Option<&[bool]> {
        self.domain.as_ref()?.held.as_deref()
    }

    /// Whether anything ties the graph to zero, so that the constant is no eigenvector.
    pub fn has_wall(&self) -> bool {
        self.ground().is_some() || self.held().is_some()
    }

    /// [`Boundary::Dirichlet`] if the graph [has a wall](Self::has_wall).
    pub fn boundary(&self) -> Boundary {
        if self.has_wall() { Boundary::Dirichlet } else { Boundary::Neumann }
    }

    /// The number of vertices that are held at zero.
    pub fn held_count(&self) -> usize {
        self.held().map_or(0, |held| held.iter().filter(|&&held| held).count())
    }

    /// The number of negative weights in the stiffness matrix. They are no edges of the graph.
    pub fn negative_weights(&self) -> usize {
        self.signed().edge_count() - self.edge_count()
    }

    /// The graph whose Laplacian and ground are the stiffness matrix. Only the eigensolver can
    /// take it, as its weights may be negative.
    pub(crate) fn signed(&self) -> &Self {
        self.domain.as_ref().and_then(|domain| domain.signed.as_deref()).unwrap_or(self)
    }

    /// The graph of the positive weights of a stiffness matrix, which remembers the others.
    pub(crate) fn from_signed(signed: Self) -> Self {
        if signed.weights.iter().flatten().all(|&weight| weight > 0.0) {
            return signed;
        }
        signed.positive_part().with_domain(|domain| domain.signed = Some(signed.into()))
    }

    pub(crate) fn positive_part(&self) -> Self {
        let (mut offsets, mut neighbors, mut weights) = (vec![0], Vec::new(), Vec::new());
        for vertex in 0..self.vertex_count() {
            for (u, weight) in self.edges_of(vertex).filter(|&(_, weight)| weight > 0.0) {
                neighbors.push(u as u32);
                weights.push(weight);
            }
            offsets.push(neighbors.len() as u32);
        }
        Self::from_rows(offsets, neighbors, Some(weights))
    }

    /// The domain of a subgraph, whose vertices have these `places`.
    pub(crate) fn with_domain_of(self, whole: &Self, vertices: &[u32], places: &[u32]) -> Self {
        fn pick<T: Copy>(values: &Option<Vec<T>>, vertices: &[u32]) -> Option<Vec<T>> {
            values.as_ref().map(|values| vertices.iter().map(|&v| values[v as usize]).collect())
        }
        let among = |signed: &Arc<Graph>| {
            signed.induced(vertices, |v| places[v]).with_domain_of(signed, vertices, places).into()
        };
        let domain = whole.domain.as_ref().map(|domain| Domain {
            signed: domain.signed.as_ref().map(among),
            ground: pick(&domain.ground, vertices)
                .filter(|ties| ties.iter().any(|&tie| tie != 0.0)),
            masses: pick(&domain.masses, vertices),
            held: pick(&domain.held, vertices).filter(|held| held.contains(&true)),
        });
        Self { domain: domain.map(Arc::new), ..self }
    }

    /// If some vertices are held: the others, and their graph, in which the edges to held vertices
    /// have become ground.
    pub(crate) fn interior(&self) -> Result<Option<(Self, Vec<u32>)>> {
        let Some(held) = self.held() else { return Ok(None) };
        let free: Vec<u32> = (0..held.len() as u32).filter(|&v| !held[v as usize]).collect();
        let ground = |graph: &Self| {
            let tie = |v: usize| {
                let own = graph.ground().map_or(0.0, |ground| ground[v]);
                graph.edges_of(v).filter(|&(u, _)| held[u]).fold(own, |sum, (_, w)| sum + w)
            };
            Some(crate::parallel::tabulate(free.len(), |at| tie(free[at] as usize)))
        };
        let inner = self.subgraph(&free)?.with_domain(|domain| {
            domain.ground = ground(self);
            if let Some(signed) = domain.signed.take().map(Arc::unwrap_or_clone) {
                domain.signed =
                    Some(signed.with_domain(|twin| twin.ground = ground(self.signed())).into());
            }
        });
        Ok(Some((inner, free)))
    }

    /// `labels`, with [`NONE`] at the held vertices.
    pub(crate) fn unlabel_held(&self, labels: &[u32]) -> Option<Vec<u32>> {
        let free = |(&label, &held): (&u32, &bool)| if held { NONE } else { label };
        Some(labels.iter().zip(self.held()?).map(free).collect())
    }

    /// The matrix `L` of `L x = λ M x`: the Laplacian with its ground and any negative weights. The
    /// row and column of a held vertex keep only their diagonal entry.
    pub fn stiffness(&self) -> Stiffness {
        let (graph, is_held) = (self.signed(), |v: usize| self.held().is_some_and(|held| held[v]));
        let (mut offsets, mut entries) = (vec![0], Vec::new());
        for v in 0..graph.vertex_count() {
            let start = entries.len();
            entries.push((v as u32, graph.degree(v) + graph.ground().map_or(0.0, |ties| ties[v])));
            let free = graph.edges_of(v).filter(|&(u, _)| !is_held(u) && !is_held(v));
            entries.extend(free.map(|(u, weight)| (u as u32, -weight)));
            entries[start..].sort_unstable_by_key(|&(column, _)| column);
            offsets.push(entries.len());
        }
        let (columns, values) = entries.into_iter().unzip();
        Stiffness { offsets, columns, values }
    }
}
