//! Tables, which hold edges, points or a matrix.
//!
//! One rule runs through every step. What the user or the file declares wins. Otherwise a reading
//! is chosen only if the others are impossible, and if not, the error gives the flag for each.
//!
//! 1. [`sniff`]: the separator and the decimal mark.
//! 2. [`header`]: titles and names, which with the first rows make a [`Layout`].
//! 3. [`role`]: what the rows are.
//! 4. [`edges`] or [`points`]: what each column is.
//! 5. A [`Body`] gives those columns of all rows.
//!
//! Parquet and Arrow declare their layout, and start at step 3. A new reading is a [`Role`], with
//! its step 4 and an arm in [`interpret`].

pub mod cells;
pub mod dialect;
pub mod edges;
pub mod header;
pub mod layout;
pub mod names;
mod pins;
mod points;
pub mod records;
pub mod role;
mod sniff;

use self::cells::{Cells, Wanted};
use self::edges::Edges;
use self::layout::Layout;
use super::nets;
use super::numbering::Piece;
use super::text::Text;
use crate::options::select_columns;
use crate::{Format, Input, ReadOptions, Result, Role};

/// The rows of a table.
pub trait Body {
    fn edges(self, edges: &Edges) -> Result<Vec<Piece>>;
    fn cells(self, wanted: &Wanted) -> Result<Cells>;
}

impl Body for Text<'_> {
    fn edges(self, edges: &Edges) -> Result<Vec<Piece>> {
        let cut = |bytes: &[u8]| records::whole_records(bytes, edges.layout.dialect);
        self.parse_cut(cut, |block| edges.parse(block))
    }

    fn cells(self, wanted: &Wanted) -> Result<Cells> {
        wanted.read(self)
    }
}

pub fn read(mut text: Text, format: Format, options: &ReadOptions) -> Result<Input<'static>> {
    let (layout, banner) =
        (header::layout(&text, format, options)?, Format::konect_banner(text.head()));
    let chosen = select_columns(&options.columns, &layout.header, layout.width)?;
    text.skip(layout.start);
    interpret(text, &layout, &chosen, (format, &banner), options)
}

/// Steps 3 to 5, for the `chosen` columns or else all.
pub fn interpret(
    body: impl Body,
    layout: &Layout,
    chosen: &[usize],
    (format, banner): (Format, &str),
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let mut input = match role::choose(layout, chosen, format, options)? {
        Some(Role::Points) => points::read(|wanted| body.cells(wanted), layout, chosen, options)?,
        Some(Role::Matrix | Role::Distances) => {
            points::read_matrix(|wanted| body.cells(wanted), layout, chosen, options)?
        }
        Some(Role::Pins) => pins::read(|edges| body.edges(edges), layout, chosen, options)?,
        Some(Role::RowNets | Role::ColumnNets) => return Err(nets::not_nets()),
        role @ (Some(Role::Edges) | None) => {
            let edges = Edges::choose(layout, chosen, (format, banner), options)?;
            let pieces = body.edges(&edges)?;
            edges.into_input(pieces, role.is_none())?
        }
    };
    input.notes.extend_from_slice(&layout.notes);
    Ok(input)
}
