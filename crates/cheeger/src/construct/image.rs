//! Images, as graphs of pixels.

use crate::error::ensure;
use crate::graph::{Entries, Listing, Rules};
use crate::parallel::{self, CHUNK, Share};
use crate::points::with_values;
use crate::{Graph, Points, Result};

/// The weight across the sharpest edge. Much less would let single noisy pixels split off.
const FLOOR: f64 = 1e-3;

/// Pixels, row after row from the top, each a point whose coordinates are its channels.
#[derive(Clone, Debug, PartialEq)]
pub struct Image<'a> {
    width: usize,
    pixels: Points<'a>,
}

impl<'a> Image<'a> {
    /// An image with rows of `width` pixels.
    pub fn new(pixels: Points<'a>, width: usize) -> Result<Self> {
        let count = pixels.count();
        ensure!(
            count > 0 && count.is_multiple_of(width),
            Input,
            "{count} pixels do not make rows of {width}; give whole rows"
        );
        Ok(Self {
            width,
            pixels: if pixels.is_sparse() { pixels.to_dense().into_owned() } else { pixels },
        })
    }

    /// The pixels in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.pixels.count() / self.width
    }

    /// The pixels.
    pub fn pixels(&self) -> &Points<'a> {
        &self.pixels
    }

    /// The graph that joins each pixel to its four neighbours, with the weight
    /// `0.001 + 0.999 exp(−d² / 2σ²)`. Here `d` is the distance between their colours, and `σ²`
    /// the mean of `d²` over the image, so that contrast and bit depth do not matter.
    pub fn graph(&self) -> Result<Graph> {
        with_values!(self.pixels.coordinates(), values => self.graph_of(values))
    }

    fn graph_of<T: Copy + Into<f64> + Sync>(&self, values: &[T]) -> Result<Graph> {
        let (n, width, channels) = (self.pixels.count(), self.width, self.pixels.dimension());
        let colour =
            |pixel: usize| values[pixel * channels..][..channels].iter().map(|&value| value.into());
        let distance = |u, v| colour(u).zip(colour(v)).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
        let later = |u: usize| {
            (!(u + 1).is_multiple_of(width))
                .then_some(u + 1)
                .into_iter()
                .chain((u + width < n).then_some(u + width))
        };
        let total = parallel::sum(n, |u| later(u).map(|v| distance(u, v)).sum());
        let edges = 2 * n - width - self.height();
        let rate = if total > 0.0 { edges as f64 / (2.0 * total) } else { 0.0 };
        let edge =
            |u, v| (u as u32, v as u32, FLOOR + (1.0 - FLOOR) * (-rate * distance(u, v)).exp());
        let runs: Vec<Entries> = parallel::spans(n, 8 * CHUNK)
            .par_map(|pixels| pixels.flat_map(|u| later(u).map(move |v| edge(u, v))).collect());
        Ok(Rules::default().read(n, &runs, Listing::Edges, true)?.0)
    }
}
