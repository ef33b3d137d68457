//! Products of row-major blocks.

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};

use crate::Matrix;

/// `sum += aᵀ b`, for blocks with as many columns as `sum` has rows and columns.
pub fn add_gram(a: &[f64], b: &[f64], sum: &mut Matrix) {
    let (a, b) = (view(a, sum.rows()), view(b, sum.columns()));
    let columns = sum.columns();
    matmul(view_mut(sum.values_mut(), columns), Accum::Add, a.transpose(), b, 1.0, Par::Seq);
}

/// `out = a b`, for a block `a` with as many columns as `b` has rows.
pub fn multiply(a: &[f64], b: &Matrix, out: &mut [f64]) {
    let (a, out) = (view(a, b.rows()), view_mut(out, b.columns()));
    matmul(out, Accum::Replace, a, view(b.values(), b.columns()), 1.0, Par::Seq);
}

/// `out = a bᵀ`: the dot product of each row of `a` with each row of `b`, all `width` long.
pub fn multiply_transposed(a: &[f32], b: &[f32], width: usize, out: &mut [f32]) {
    let (a, b) = (view(a, width), view(b, width));
    matmul(view_mut(out, b.nrows()), Accum::Replace, a, b.transpose(), 1.0, Par::Seq);
}

/// `out += a bᵀ` on a rectangle of `rows` by `columns`. All three are stored column after column,
/// `stride` apart, and `a` and `b` have `depth` columns.
pub fn add_outer(
    out: &mut [f64],
    [a, b]: [&[f64]; 2],
    [rows, columns, depth]: [usize; 3],
    stride: usize,
) {
    let a = MatRef::from_column_major_slice_with_stride(a, rows, depth, stride);
    let b = MatRef::from_column_major_slice_with_stride(b, columns, depth, stride);
    let out = MatMut::from_column_major_slice_with_stride_mut(out, rows, columns, stride);
    matmul(out, Accum::Add, a, b.transpose(), 1.0, Par::Seq);
}

pub(crate) fn view<T>(values: &[T], columns: usize) -> MatRef<'_, T> {
    MatRef::from_row_major_slice(values, values.len() / columns.max(1), columns)
}

fn view_mut<T>(values: &mut [T], columns: usize) -> MatMut<'_, T> {
    let rows = values.len() / columns.max(1);
    MatMut::from_row_major_slice_mut(values, rows, columns)
}
