//! From a table's cells to points: categories as coordinates, empty cells, and a row of totals.

use cheeger::{Coordinates, Points};

use crate::error::{counted, refuse};
use crate::ids::Interner;
use crate::{Ids, Input, Missing, Result};

/// The most categories in a column. More are names, which would each take a dimension.
const MAX_CATEGORIES: usize = 1000;

/// Rows of numbers, with NaN in the empty cells.
pub struct Rows {
    values: Coordinates<'static>,
    width: usize,
    notes: Vec<String>,
}

impl Rows {
    pub fn new(values: Coordinates<'static>, width: usize) -> Self {
        Self { values, width, notes: Vec::new() }
    }

    fn doubles(&mut self) -> &mut Vec<f64> {
        if let Coordinates::F32(singles) = &self.values {
            self.values = singles.iter().map(|&x| x.into()).collect::<Vec<f64>>().into();
        }
        match &mut self.values {
            Coordinates::F64(values) => values.to_mut(),
            _ => unreachable!("tables are read in single or double precision"),
        }
    }

    /// Removes the last row, which is called a total, if it is the sum of the others.
    pub fn leave_out_total(&mut self, name: &str) {
        let width = self.width;
        let values = self.doubles();
        let (above, last) = values.split_at(values.len() - width);
        // The cells may have been rounded after they were added.
        let is_sum = |(column, total): (usize, &f64)| {
            let cells = || above.iter().skip(column).step_by(width).filter(|x| !x.is_nan());
            (cells().sum::<f64>() - total).abs() <= 0.01 * cells().map(|x| x.abs()).sum::<f64>()
        };
        let note = if last.iter().enumerate().any(is_sum) {
            values.truncate(values.len() - width);
            format!("left out the last row, {name}, which sums the others")
        } else {
            format!("the last row, {name}, is not the sum of the others, and was read as a point")
        };
        self.notes.push(note);
    }

    /// Adds a coordinate for each category, which is 1 in its rows and 0 in the others, and gives
    /// the categories.
    pub fn add_one_hot<'a>(
        &mut self,
        cells: impl Iterator<Item = &'a [u8]>,
        title: &str,
        missing: Option<Missing>,
    ) -> Result<crate::Texts> {
        let (width, mut known) = (self.width, Interner::default());
        let values = self.doubles();
        let cells = cells.take(values.len().checked_div(width).unwrap_or(usize::MAX));
        let codes: Vec<_> =
            cells.map(|cell| (!cell.is_empty()).then(|| known.intern(cell))).collect();
        let count = known.texts.count();
        if let (Some(row), None) = (codes.iter().position(Option::is_none), missing) {
            refuse!(
                "{title} is empty in row {row} (from 0); fill it in, or pass `missing=drop` or `missing=mean`"
            );
        }
        if count > MAX_CATEGORIES {
            refuse!(
                "{title} has {count} different texts, above the limit of {MAX_CATEGORIES} categories; leave it out of `columns`"
            );
        }
        let mut wider = Vec::with_capacity(codes.len() * (width + count));
        for (row, code) in codes.iter().enumerate() {
            wider.extend(&values[row * width..][..width]);
            wider.extend(
                (0..count as u32).map(|own| code.map_or(f64::NAN, |code| f64::from(code == own))),
            );
        }
        (self.values, self.width) = (wider.into(), width + count);
        self.notes.push(format!("coded {title} one-hot, as {}", counted(count, "coordinate")));
        Ok(known.texts)
    }

    /// Gives each empty cell the mean of its column.
    fn fill_with_means(&mut self) -> Result<()> {
        let (width, mut filled) = (self.width, 0);
        let (values, mut totals) = (self.doubles(), vec![(0.0, 0.0); width]);
        for (at, value) in values.iter().enumerate().filter(|(_, value)| !value.is_nan()) {
            let (sum, count) = &mut totals[at % width];
            (*sum, *count) = (*sum + value, *count + 1.0);
        }
        if let Some(column) = totals.iter().position(|total| total.1 == 0.0) {
            refuse!("coordinate {} is empty in every row; leave it out with `columns`", column + 1);
        }
        for (at, value) in values.iter_mut().enumerate().filter(|(_, value)| value.is_nan()) {
            (*value, filled) = (totals[at % width].0 / totals[at % width].1, filled + 1);
        }
        self.notes.extend(
            (filled > 0).then(|| {
                format!("filled {} with the column's mean", counted(filled, "empty cell"))
            }),
        );
        Ok(())
    }

    /// Removes the rows with an empty cell, and gives those that stay and the number of all.
    fn drop_incomplete(&mut self) -> Result<(Vec<u32>, usize)> {
        let (width, mut kept) = (self.width, Vec::new());
        let values = self.doubles();
        let count = values.len() / width;
        for row in 0..count {
            if !values[row * width..][..width].iter().any(|value| value.is_nan()) {
                values.copy_within(row * width..(row + 1) * width, kept.len() * width);
                kept.push(row as u32);
            }
        }
        values.truncate(kept.len() * width);
        if kept.is_empty() {
            refuse!("every row has an empty cell; pass `missing=mean`, or fewer `columns`");
        }
        Ok((kept, count))
    }

    /// The points, and the number of rows, which counts those that were left out.
    pub fn into_input(mut self, missing: Option<Missing>) -> Result<(Input<'static>, usize)> {
        let kept = match missing.filter(|_| self.width > 0) {
            Some(Missing::Drop) => Some(self.drop_incomplete()?),
            Some(Missing::Mean) => self.fill_with_means().map(|()| None)?,
            None => None,
        };
        let mut input = Input::from_points(Points::new(self.values, self.width)?);
        if let Some((kept, count)) = kept.filter(|(kept, count)| kept.len() < *count) {
            let rows = counted(count - kept.len(), "row");
            self.notes
                .push(format!("left out {rows} with an empty cell; results have -1 or NaN there"));
            (input.ids, input.kept) = (Ids::from_zero(count), Some(kept));
        }
        let count = input.ids.count();
        Ok((Input { notes: self.notes, ..input }, count))
    }
}
