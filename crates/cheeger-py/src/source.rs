//! The forms in which the package hands over an input. See `python/cheeger/_inputs.py`.

use std::path::PathBuf;

use cheeger::graph::{Listing, Refusal, Rules, Tally};
use cheeger::{Graph, Hypergraph, NONE};
use cheeger_io::{Content, Error, Ids, Input, ReadOptions, Result, Role, read_bytes};
use cheeger_run::Origin;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::arrays::{Array, Reals};

/// An input. Exactly one of `path`, `file`, `rows`, `nets` and `points` is given.
#[derive(FromPyObject)]
pub struct Source {
    pub path: Option<PathBuf>,
    /// The name and content of a file in memory.
    file: Option<(String, Array<u8>)>,
    rows: Option<Rows>,
    nets: Option<Nets>,
    points: Option<Reals>,
    /// The names of their coordinates, if they have any.
    columns: Vec<String>,
    /// What the user gave, such as "a NetworkX graph".
    description: String,
    /// The distinct ids as text, unless they count from 0 or come from a file.
    texts: Option<Vec<String>>,
    pub masses: Option<Array<f64>>,
    vertex_weights: Option<(Array<f64>, usize)>,
    net_weights: Option<Array<f64>>,
    /// Whether it is a dense array, which must be a graph's matrix even for `partition`.
    dense: bool,
}

/// Compressed sparse rows.
#[derive(FromPyObject)]
struct Rows {
    offsets: Indices,
    neighbors: Indices,
    weights: Option<Array<f64>>,
    listing: String,
}

/// The cells of each net, in compressed rows.
#[derive(FromPyObject)]
struct Nets {
    offsets: Indices,
    pins: Indices,
    cells: usize,
}

impl Nets {
    fn read(&self) -> Result<Hypergraph> {
        let (offsets, pins) = (self.offsets.to_vec(), self.pins.to_vec());
        let nets: Option<Vec<_>> =
            offsets.windows(2).map(|net| pins.get(net[0] as usize..net[1] as usize)).collect();
        let damaged =
            || Error::refused("the arrays of the nets do not fit one another; build them again");
        Ok(Hypergraph::new(self.cells, nets.ok_or_else(damaged)?)?)
    }
}

#[derive(FromPyObject)]
enum Indices {
    Narrow(Array<i32>),
    Wide(Array<i64>),
}

impl Indices {
    /// An index that does not fit becomes one that is refused.
    fn to_vec(&self) -> Vec<u32> {
        match self {
            Self::Narrow(array) => array.values().par_iter().map(|&i| i as u32).collect(),
            Self::Wide(array) => {
                array.values().par_iter().map(|&i| i.try_into().unwrap_or(NONE)).collect()
            }
        }
    }
}

impl Rows {
    fn read(&self, mut rules: Rules) -> Result<(Graph, Tally), Refusal> {
        let listing = match &*self.listing {
            "edges" => Listing::Edges,
            "summed" => Listing::Summed,
            "adjacency" => Listing::Adjacency,
            _ => Listing::Matrix,
        };
        // An undirected graph has no directions to combine.
        rules.symmetrize.take_if(|_| listing == Listing::Adjacency);
        let read = |weights| {
            rules.read_csr(self.offsets.to_vec(), self.neighbors.to_vec(), weights, listing)
        };
        let Some(weights) = self.weights.as_ref().map(Array::values) else { return read(None) };
        // Weights of 1 are two thirds of the bytes, and a clean matrix needs no copy of them.
        let ones = |block: &[f64]| block.iter().fold(true, |all, &weight| all & (weight == 1.0));
        if listing == Listing::Matrix
            && rules.symmetrize.is_none()
            && weights.par_chunks(1 << 14).all(ones)
            && let Ok((graph, tally)) = read(None)
            && tally == Tally::default()
            && 2 * graph.edge_count() == weights.len()
        {
            return Ok((graph, tally));
        }
        read(Some(weights.par_iter().copied().collect()))
    }
}

impl Source {
    pub fn has_bulky_points(&self) -> bool {
        self.points.as_ref().is_some_and(Reals::is_bulky)
    }

    /// The input as `cheeger_run::run` takes it.
    pub fn origin(&self, options: &ReadOptions) -> Result<Origin<'_, '_>> {
        if let Some(path) = &self.path {
            return Ok(Origin::File(path));
        }
        let points = self.points.as_ref().map(Reals::points).transpose()?;
        let mut input = match points {
            Some(points) => Input::from_points(points),
            None => self.read(options)?,
        };
        if !self.columns.is_empty() {
            input.columns.clone_from(&self.columns);
        }
        if let Some(ids) = self.ids() {
            input.ids = ids;
            if let Some((start, _)) = input.description.split_once(", with ids from") {
                input.description = format!("{start}, with ids from the index");
            }
        }
        if let Some((weights, constraints)) = &self.vertex_weights {
            let weights = weights.values().to_vec();
            input.content = match input.content {
                Content::Graph(graph) => {
                    Content::Graph(graph.with_vertex_weights(weights, *constraints)?)
                }
                Content::Netlist(nets) => {
                    Content::Netlist(nets.with_cell_weights(weights, *constraints)?)
                }
                _ => {
                    return Err(Error::usage(
                        "only a graph takes vertex_weights; convert it first",
                    ));
                }
            };
        }
        if let Some(weights) = &self.net_weights
            && let Content::Netlist(nets) = input.content
        {
            input.content = Content::Netlist(nets.with_net_weights(weights.values().to_vec())?);
        }
        Ok(Origin::Memory(Box::new(input)))
    }

    fn ids(&self) -> Option<Ids> {
        self.texts.as_ref().map(|texts| Ids::from_texts(texts.iter().collect()))
    }

    /// Reads any form but `points`.
    pub fn read(&self, options: &ReadOptions) -> Result<Input<'static>> {
        if let Some(nets) = &self.nets {
            return Ok(Input::from_netlist(nets.read()?, Ids::from_zero(nets.cells)));
        }
        if let Some(rows) = &self.rows {
            let name = |v: u32| {
                let text = self.texts.as_ref().and_then(|texts| texts.get(v as usize));
                text.map_or_else(|| v.to_string(), String::clone)
            };
            let read =
                rows.read(options.rules()).map_err(|why| Error::refused(why.describe(name)))?;
            let ids = Ids::from_zero(read.0.vertex_count());
            return Ok(Input::from_tallied(&self.description, read, ids));
        }
        let Some((name, content)) = &self.file else {
            return cheeger_io::read(self.path.as_deref().unwrap_or("".as_ref()), options);
        };
        let mut options = options.clone();
        options.pattern_if_needed &= !self.dense;
        let mut input = read_bytes(name, content.values(), &options).map_err(|error| {
            let message = error.to_string().replacen(name, &self.description, 1);
            let hint = if self.dense { "; if its rows are points, pass it as points=" } else { "" };
            Error::refused(message + hint)
        })?;
        input.name.clear();
        if name.starts_with("a.np")
            && options.role != Some(Role::Distances)
            && matches!(input.content, Content::Graph(_))
        {
            input.description.clone_from(&self.description);
        }
        Ok(input)
    }
}
