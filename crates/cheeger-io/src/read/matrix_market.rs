//! Matrix Market files: sparse or dense, of any field and symmetry.

use cheeger::Points;
use cheeger::graph::{Entries, Listing};

use super::dense;
use super::listed::{self, Listed, Run};
use super::nets;
use super::scan::Cursor;
use super::text::{Block, Text};
use crate::error::refuse;
use crate::{Error, Ids, Input, ReadOptions, Result, Role};

/// The banner of a Matrix Market file.
#[derive(Clone, Copy, Debug)]
pub struct MatrixHeader {
    /// Whether every value is listed, column by column, with no indices.
    pub dense: bool,
    /// The numbers in each value: 0 for a pattern, 1 for a real and 2 for a complex one.
    pub parts: usize,
    /// Whether only one triangle is listed.
    pub triangle: bool,
    /// Whether the other triangle has the opposite sign.
    pub skew: bool,
}

impl MatrixHeader {
    /// Parses the first line.
    pub fn parse(mut line: Cursor) -> Result<Self> {
        let mut choose = |what: &str, words: &[&str]| {
            let word = line.word();
            let found = words.iter().position(|w| w.as_bytes().eq_ignore_ascii_case(word));
            found.ok_or_else(|| line.unexpected(word, &format!("{what} ({})", words.join(", "))))
        };
        choose("the banner", &["%%MatrixMarket", "%MatrixMarket"])?;
        choose("the object", &["matrix"])?;
        let dense = choose("the layout", &["coordinate", "array"])? == 1;
        let fields = ["pattern", "complex", "real", "double", "integer", "unsigned-integer"];
        let parts = [0, 2, 1][choose("the field", &fields)?.min(2)];
        let symmetry =
            choose("the symmetry", &["general", "symmetric", "hermitian", "skew-symmetric"])?;
        if dense && parts == 0 {
            return Err(line.error("an array cannot be a pattern; use the layout \"coordinate\""));
        }
        Ok(Self { dense, parts, triangle: symmetry > 0, skew: symmetry == 3 })
    }

    /// Parses a block of the entries of a sparse matrix with these numbers of rows and columns.
    pub fn parse_entries(&self, block: Block, size: [usize; 2]) -> Result<Run> {
        let (mut run, mut cursor) = (Run::for_lines(block.bytes), Cursor::new(block));
        while cursor.find_content(b"%#") {
            let (row, column) =
                (cursor.index("the row", size[0])?, cursor.index("the column", size[1])?);
            run.push(row, column, self.value(&mut cursor)?, cursor.line);
            cursor.end_line()?;
        }
        Ok(run)
    }

    /// What kind of matrix this is, if its entries are no weights.
    pub fn special(&self) -> Option<&'static str> {
        let kinds = [(self.parts == 2, "complex"), (self.skew, "skew-symmetric")];
        kinds.into_iter().find(|kind| kind.0).map(|kind| kind.1)
    }

    /// The next value. Only the pattern of a complex matrix is used, so its size serves.
    #[inline(always)]
    pub fn value(&self, cursor: &mut Cursor) -> Result<f64> {
        Ok(match self.parts {
            0 => 1.0,
            1 => cursor.real("the value")?,
            _ => cursor.real("the real part")?.hypot(cursor.real("the imaginary part")?),
        })
    }

    /// The values of a dense matrix, row by row.
    fn parse_dense(&self, text: Text, [rows, columns]: [usize; 2], line: u64) -> Result<Vec<f64>> {
        let blocks = text.parse(|block| {
            let (mut values, mut cursor) = (Vec::new(), Cursor::new(block));
            while cursor.find_content(b"%#") {
                values.push(self.value(&mut cursor)?);
            }
            Ok(values)
        })?;
        let skipped = usize::from(self.skew);
        let expected =
            if self.triangle { rows * (rows + 1) / 2 - skipped * rows } else { rows * columns };
        check_count(expected as u64, blocks.iter().map(Vec::len).sum(), line)?;
        let top = |column: usize| if self.triangle { column + skipped } else { 0 };
        let places =
            (0..columns).flat_map(|column| (top(column)..rows).map(move |row| (row, column)));
        let mut matrix = vec![0.0; rows * columns];
        for (value, (row, column)) in blocks.into_iter().flatten().zip(places) {
            if self.triangle {
                matrix[column * columns + row] = if self.skew { -value } else { value };
            }
            matrix[row * columns + column] = value;
        }
        Ok(matrix)
    }
}

pub fn check_count(declared: u64, found: usize, line: u64) -> Result<()> {
    if declared == found as u64 {
        return Ok(());
    }
    let cause =
        if declared > found as u64 { "the file is cut short, so copy it again or " } else { "" };
    let problem = format!(
        "the header gives {declared} entries, but there are {found}; {cause}correct the header"
    );
    Err(Error::refused(problem).at_line(line))
}

pub fn read(mut text: Text, options: &ReadOptions) -> Result<Input<'static>> {
    let (banner, line) = text.next_content(b"")?.unwrap_or((Vec::new(), 1));
    let header = MatrixHeader::parse(Cursor::at(&banner, line))?;
    let Some((sizes, line)) = text.next_content(b"%#")? else {
        refuse!("the file ends before the line with the matrix's size; copy it again");
    };
    let mut cursor = Cursor::at(&sizes, line);
    let mut count =
        |what| listed::check_vertex_count(cursor.integer(what)?).map_err(|e| e.at_line(line));
    let size @ [rows, columns] = [count("the number of rows")?, count("the number of columns")?];
    let declared = if header.dense { 0 } else { cursor.integer("the number of entries")? };
    cursor.end_line()?;
    let as_points = options.role == Some(Role::Points)
        || (header.dense
            && options.role != Some(Role::Matrix)
            && rows != columns
            && !options.two_mode);
    let as_nets = nets::is_incidence(options);
    if rows != columns && (header.triangle || !(as_points || as_nets || options.two_mode)) {
        return Err(dense::not_square(rows, columns).at_line(line));
    }
    let entries = |text: Text| {
        let runs = text.parse(|block| header.parse_entries(block, size))?;
        check_count(declared, listed::count(&runs), line)?;
        listed::check_declared(rows, declared as usize).map_err(|error| error.at_line(line))?;
        Ok::<_, Error>(runs)
    };
    let mirrored = |text: Text| {
        let mut runs = entries(text)?;
        if header.triangle {
            let sign = if header.skew { -1.0 } else { 1.0 };
            let listed = runs.iter().flat_map(|run| run.entries.iter()).filter(|e| e.0 != e.1);
            runs.push(listed.map(|(u, v, x)| (v, u, sign * x)).collect::<Entries>().into());
        }
        Ok::<_, Error>(runs)
    };
    if as_nets {
        let runs = match header.dense {
            true => dense::nonzeros(&header.parse_dense(text, size, line)?, columns),
            false => mirrored(text)?,
        };
        return nets::incidence_input(&runs, size, ("a Matrix Market matrix", 1), options);
    }
    if as_points {
        dense::check_real(header.parts == 2)?;
        let input = if header.dense {
            let points = Points::new(header.parse_dense(text, size, line)?, columns)?;
            dense::points_input(points, "a Matrix Market array", options)?
        } else {
            let runs = mirrored(text)?;
            dense::sparse_points_input(&runs, size, "a Matrix Market matrix", options)?
        };
        return Ok(Input { ids: Ids::from_one(rows), ..input });
    }

    let (options, note) =
        dense::pattern_options(header.special(), options).map_err(|e| e.at_line(1))?;
    let (runs, listing) = if header.dense {
        (dense::nonzeros(&header.parse_dense(text, size, line)?, columns), Listing::Matrix)
    } else if options.two_mode {
        (mirrored(text)?, Listing::Matrix)
    } else {
        (entries(text)?, if header.triangle { Listing::Triangle } else { Listing::Matrix })
    };
    let (source, weighted) = ("a Matrix Market matrix", header.parts > 0);
    let mut input = match options.two_mode {
        true => super::two_mode::matrix(runs, size, 1, (source, weighted), &options)?,
        false => Listed { runs, ids: Ids::from_one(rows), listing, weighted }
            .into_input(source, &options)?,
    };
    input.notes.extend(note);
    Ok(input)
}
