//! Real values for each vertex.

/// A matrix with one row for each vertex, such as a set of eigenvectors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Block {
    pub(crate) values: Vec<f64>,
    pub(crate) width: usize,
}

impl Block {
    pub(crate) fn zeros(rows: usize, width: usize) -> Self {
        Self { values: vec![0.0; rows * width], width }
    }

    /// The block whose rows `fill(vertex, row)` writes, in parallel.
    pub(crate) fn from_rows(
        rows: usize,
        width: usize,
        fill: impl Fn(usize, &mut [f64]) + Sync,
    ) -> Self {
        let mut block = Self::zeros(rows, width);
        let width = width.max(1);
        crate::parallel::fill_chunks(
            &mut block.values,
            crate::parallel::CHUNK * width,
            &|first, rows| {
                (first / width..)
                    .zip(rows.chunks_mut(width))
                    .for_each(|(vertex, row)| fill(vertex, row));
            },
        );
        block
    }

    /// A block of `count` rows, with these at `places` and zeros elsewhere.
    pub(crate) fn spread(&self, places: &[u32], count: usize) -> Self {
        let mut all = Self::zeros(count, self.width);
        for (at, &place) in places.iter().enumerate() {
            all.row_mut(place as usize).copy_from_slice(self.row(at));
        }
        all
    }

    /// The number of vertices.
    pub fn rows(&self) -> usize {
        self.values.len() / self.width.max(1)
    }

    /// The number of values for each vertex.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The values of one vertex.
    #[inline]
    pub fn row(&self, vertex: usize) -> &[f64] {
        &self.values[vertex * self.width..][..self.width]
    }

    #[inline]
    pub(crate) fn row_mut(&mut self, vertex: usize) -> &mut [f64] {
        &mut self.values[vertex * self.width..][..self.width]
    }

    /// A copy of one column.
    pub fn column(&self, column: usize) -> Vec<f64> {
        self.values.chunks(self.width).map(|row| row[column]).collect()
    }

    /// Every value, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Every value, row after row.
    pub fn into_values(self) -> Vec<f64> {
        self.values
    }
}
