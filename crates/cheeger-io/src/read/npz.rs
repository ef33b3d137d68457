//! NumPy archives: a SciPy sparse matrix of any layout, or named arrays.

use cheeger::graph::{Entries, Listing};
use zip::ZipArchive;

use super::archive::{self, Bytes, damaged};
use super::dense;
use super::listed::{Listed, check_declared, check_vertex_count};
use super::nets;
use super::npy::Array;
use crate::error::{refuse, shown};
use crate::{Error, Ids, Input, ReadOptions, Result, Role};

/// Opens an array of the archive for `read`.
fn with_array<T>(
    archive: &ZipArchive<impl Bytes>,
    name: &str,
    read: impl FnOnce(Array<&mut dyn std::io::Read>) -> Result<T>,
) -> Result<T> {
    let mut archive = archive.clone();
    let mut member = archive
        .by_name(&format!("{name}.npy"))
        .map_err(|error| damaged(format!("{name}: {error}")))?;
    let size = member.size();
    let value = read(Array::open(&mut member as _, Some(size))?)?;
    // The checksum is compared when the end is reached.
    std::io::Read::read(&mut member, &mut [0])?;
    Ok(value)
}

fn indices(archive: &ZipArchive<impl Bytes>, name: &str) -> Result<Vec<u32>> {
    with_array(archive, name, |mut array| {
        array.numbers(|index| if index >= 0.0 { index as u32 } else { u32::MAX })
    })
}

pub fn read(
    archive: &ZipArchive<impl Bytes>,
    names: &[String],
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let has = |name: &str| names.iter().any(|known| known == name);
    if has("format") && has("shape") && has("data") && options.sheet.is_none() {
        return read_sparse(archive, has("coords"), options);
    }
    let name = match &options.sheet {
        Some(wanted) => archive::named(wanted, names)?,
        None => main_array(archive, names)?,
    };
    let mut options = options.clone();
    match &*name.to_lowercase() {
        "edges" | "edge_index" | "edgelist" | "edge_list" => {
            _ = options.role.get_or_insert(Role::Edges)
        }
        "adjacency" | "adj" => _ = options.role.get_or_insert(Role::Matrix),
        _ => {}
    }
    let rows = with_array(archive, name, |array| array.rows())?;
    let source = format!("the array {}", shown(name.as_bytes()));
    if options.role != Some(Role::Edges) {
        return dense::interpret(rows, &source, &options);
    }
    let mut stored =
        dense::Stored { by_column: name.eq_ignore_ascii_case("edge_index"), weights: None };
    let known = ["edge_weight", "edge_weights", "weight", "weights"];
    if let Some(own) = known.into_iter().find(|own| has(own) && !options.unweighted) {
        let weights = with_array(archive, own, |mut array| array.numbers(|weight| weight))?;
        stored.weights = Some((shown(own.as_bytes()), weights));
    }
    let mut input = dense::edges_input(&rows, &stored, &source, &options)?;
    if has("edge_attr") && stored.weights.is_none() && !options.unweighted {
        input.notes.push("ignored \"edge_attr\"; weights are read from \"edge_weight\"".into());
    }
    Ok(input)
}

/// The only array, or the only one with rows and columns.
fn main_array<'a>(archive: &ZipArchive<impl Bytes>, names: &'a [String]) -> Result<&'a String> {
    let is_table = |name: &&String| {
        with_array(archive, name, |array| {
            Ok(array.shape.len() > 1 && array.count() > array.shape[0])
        })
        .unwrap_or(false)
    };
    match (names, &names.iter().filter(is_table).collect::<Vec<_>>()[..]) {
        ([name], _) | (_, &[name]) => Ok(name),
        _ => refuse!(
            "the archive holds the arrays {}; choose one with `array`",
            archive::listed(names)
        ),
    }
}

fn read_sparse(
    archive: &ZipArchive<impl Bytes>,
    has_coords: bool,
    options: &ReadOptions,
) -> Result<Input<'static>> {
    let layout = with_array(archive, "format", |mut array| array.texts())?.concat();
    let &[rows, columns] =
        &with_array(archive, "shape", |mut array| array.numbers(|size| size as u64))?[..]
    else {
        refuse!("the sparse array does not have two axes; save a matrix");
    };
    let (n, columns) = (check_vertex_count(rows)?, check_vertex_count(columns)?);
    let as_points = options.role == Some(Role::Points);
    let is_graph = !as_points && !nets::is_incidence(options) && !options.two_mode;
    if n != columns && is_graph {
        return Err(dense::not_square(n, columns));
    }
    let index_arrays = || match &*layout {
        "csr" | "csc" | "bsr" => Ok((indices(archive, "indptr")?, indices(archive, "indices")?)),
        "coo" if has_coords => indices(archive, "coords")
            .map(|mut both| (both.drain(..both.len() / 2).collect(), both)),
        "coo" => Ok((indices(archive, "row")?, indices(archive, "col")?)),
        "dia" => Ok(Default::default()),
        _ => refuse!("the sparse layout is {}; save the matrix as CSR", shown(layout.as_bytes())),
    };
    let data = || {
        with_array(archive, "data", |mut array| {
            Ok((array.is_complex(), array.magnitudes()?, array.shape))
        })
    };
    let (index_arrays, data) = rayon::join(index_arrays, data);
    let ((first, second), (complex, values, shape)) = (index_arrays?, data?);
    dense::check_real(complex && as_points)?;
    let (options, note) =
        dense::pattern_options((complex && is_graph).then_some("complex"), options)?;
    check_declared(n, values.len().max(first.len()))?;
    let unfit =
        || Error::refused("the arrays of the sparse matrix do not fit one another; save it again");
    let spans = || first.iter().zip(&first[1..]).map(|(&start, &end)| start as usize..end as usize);
    let compressed = first.first() == Some(&0)
        && first.is_sorted()
        && first.last() == Some(&(second.len() as u32));
    let (ids, description) = (Ids::from_zero(n), "a SciPy sparse matrix");
    let entries: Entries = match (&*layout, &shape[..]) {
        // A symmetric matrix has the same arrays by column as by row.
        ("csr" | "csc", _) if first.len() == n + 1 && is_graph => {
            let read = options.rules().read_csr(first, second, Some(values), Listing::Matrix);
            let mut input =
                Input::from_tallied(description, read.map_err(cheeger::Error::from)?, ids);
            input.notes.extend(note);
            return Ok(input);
        }
        ("csr" | "csc", _) if compressed && !is_graph && second.len() == values.len() => {
            let cells = (0..).zip(spans()).flat_map(|(line, span)| span.map(move |at| (line, at)));
            let entry = |(line, at): (u32, usize)| match &*layout {
                "csr" => (line, second[at], values[at]),
                _ => (second[at], line, values[at]),
            };
            cells.map(entry).collect()
        }
        ("coo", _) if first.len() == values.len() && second.len() == values.len() => first
            .iter()
            .zip(&second)
            .zip(&values)
            .map(|((&u, &v), &weight)| (u, v, weight))
            .collect(),
        ("bsr", &[blocks, height, width]) if compressed && blocks == second.len() => {
            let cells =
                spans().enumerate().flat_map(|(row, span)| span.map(move |block| (row, block)));
            let place = |block: usize, size: usize, offset: usize| {
                u32::try_from(block * size + offset).unwrap_or(u32::MAX)
            };
            let entries = cells.flat_map(|(row, block)| {
                let (column, values) =
                    (second[block] as usize, &values[block * height * width..][..height * width]);
                values.iter().enumerate().map(move |(at, &weight)| {
                    (place(row, height, at / width), place(column, width, at % width), weight)
                })
            });
            entries.filter(|entry| entry.2 != 0.0).collect()
        }
        ("dia", &[_, length]) => {
            let offsets =
                with_array(archive, "offsets", |mut array| array.numbers(|offset| offset as i32))?;
            let entries =
                values.chunks(length.max(1)).zip(offsets).flat_map(|(diagonal, offset)| {
                    let cells = diagonal.iter().zip(0..columns as u32);
                    cells.filter_map(move |(&weight, column)| {
                        Some((column.checked_sub_signed(offset)?, column, weight))
                    })
                });
            entries.filter(|entry| entry.2 != 0.0 && (entry.0 as usize) < n).collect()
        }
        _ => return Err(unfit()),
    };
    let runs = vec![entries.into()];
    if as_points {
        return dense::sparse_points_input(&runs, [n, columns], description, &options);
    }
    if nets::is_incidence(&options) {
        return nets::incidence_input(&runs, [n, columns], (description, 0), &options);
    }
    let mut input = match options.two_mode {
        true => super::two_mode::matrix(runs, [n, columns], 0, (description, true), &options)?,
        false => Listed { runs, ids, listing: Listing::Matrix, weighted: true }
            .into_input(description, &options)?,
    };
    input.notes.extend(note);
    Ok(input)
}
