//! The one way in: open a source, tell its format, and hand it to that format's reader.

mod archive;
mod coding;
mod columnar;
mod dense;
mod distances;
mod geometry;
mod label_file;
mod listed;
mod matrix_market;
mod metis;
mod nets;
mod network;
mod npy;
mod npz;
mod numbering;
mod scan;
mod shard;
mod source;
mod table;
mod text;
mod two_mode;
mod vertex_file;
mod xlsx;

use std::io::Cursor;
use std::path::Path;

pub(crate) use self::scan::{lossless_text, parse_real};
pub use self::shard::{Shard, agree, read_shard};
use self::source::Source;
use self::text::Text;
use crate::error::refuse;
use crate::format::Foreign;
use crate::{Content, Error, Format, Input, ReadOptions, Result, Role};

/// Reads a file, gzipped or not, or standard input for `-`.
pub fn read(path: &Path, options: &ReadOptions) -> Result<Input<'static>> {
    let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
    named(Source::open(path).and_then(|source| dispatch(source, path, options)), name, options)
}

/// Reads the content of a file of this name from memory.
pub fn read_bytes(name: &str, bytes: &[u8], options: &ReadOptions) -> Result<Input<'static>> {
    let source = Source::new(bytes, Some(bytes.len() as u64));
    named(
        source.and_then(|source| dispatch(source, Path::new(name), options)),
        name.into(),
        options,
    )
}

fn named(
    input: Result<Input<'static>>,
    name: String,
    options: &ReadOptions,
) -> Result<Input<'static>> {
    match input {
        Ok(input)
            if options.role == Some(Role::Distances)
                && !input.description.starts_with("distances") =>
        {
            Err(Error::usage(
                "only a full table or array is read as distances; save it as .csv or .npy",
            )
            .in_file(name))
        }
        Ok(input)
            if (options.role == Some(Role::Pins) || nets::is_incidence(options))
                && !matches!(input.content, Content::Netlist(_)) =>
        {
            Err(nets::not_nets().in_file(name))
        }
        Ok(input) if options.two_mode && !input.description.contains(two_mode::DESCRIPTION) => {
            Err(Error::usage(
                "only a table of edges or a matrix is read as two-mode; leave out `two_mode`",
            )
            .in_file(name))
        }
        Ok(input) if options.directed && !matches!(input.content, crate::Content::Graph(_)) => {
            Err(Error::usage("only a network has directions; leave out `directed`").in_file(name))
        }
        Ok(input) => Ok(Input { name, unweighted: options.unweighted, ..input }),
        Err(error) => Err(error.in_file(name)),
    }
}

fn dispatch(source: Source, path: &Path, options: &ReadOptions) -> Result<Input<'static>> {
    use {geometry::*, network::*};
    let by_name = Format::of_path(path);
    let known = options.format.or(Format::of_magic(source.start())).or(by_name);
    let start = source.start();
    if options.format.is_none()
        && Format::of_magic(start).or(Format::of_banner(start)).is_none()
        && let Some(Foreign { name, instead, .. }) =
            Foreign::of_path(path).or(Foreign::of_magic(start))
    {
        refuse!(
            "the format is {name}, which is not read; save it as {instead}, or give `format` if it is another"
        );
    }
    let has_mark =
        [&b"\xef\xbb\xbf"[..], b"\xff\xfe", b"\xfe\xff"].iter().any(|mark| start.starts_with(mark));
    // A byte order mark shows that a format which may be binary is text.
    let bytes = |source: Source| {
        if has_mark { Text::new(source)?.into_bytes() } else { source.into_bytes() }
    };
    match known {
        Some(Format::Npy) => return npy::read(source, options),
        Some(Format::Npz | Format::Xlsx) => return read_archive(source, options),
        Some(format @ (Format::Parquet | Format::Arrow)) => {
            return columnar::read(source.into_bytes()?, format, options);
        }
        Some(Format::Png | Format::Jpeg) => return image::read(&source.into_bytes()?, options),
        Some(Format::Ply) => return ply::read(&bytes(source)?, options),
        Some(Format::Gmsh) => return gmsh::read(&bytes(source)?, options),
        Some(Format::Stl) if stl::is_binary(start) => return stl::read_binary(source, options),
        Some(Format::Vtu | Format::Pvtu) => return vtu::read(&bytes(source)?, options),
        Some(Format::Vtk) => return vtk::read(&bytes(source)?, options),
        _ => {}
    }
    let text = Text::new(source)?;
    let format = options.format.or(Format::of_banner(text.head())).or(by_name);
    match format.or_else(|| Format::of_text(text.head())).unwrap_or(Format::Table) {
        Format::Metis => metis::read(text, options),
        Format::Mtx => matrix_market::read(text, options),
        Format::Gml => gml::read(text, options),
        Format::Graphml | Format::Gexf => xml::read(text, options),
        Format::Pajek => pajek::read(text, options),
        Format::Dimacs => dimacs::read(text, options),
        Format::Hgr => nets::read_hmetis(text),
        Format::Patoh => nets::read_patoh(text),
        Format::Obj => obj::read(text, options),
        Format::Off => off::read(text, options),
        Format::Stl => stl::read_text(text, options),
        Format::Mesh => metis_mesh::read(text, options),
        format => table::read(text, format, options),
    }
}

/// Reads a zip archive as arrays or as a workbook, whichever its members are.
fn read_archive(mut source: Source, options: &ReadOptions) -> Result<Input<'static>> {
    fn read(
        mut bytes: impl archive::Bytes,
        length: u64,
        options: &ReadOptions,
    ) -> Result<Input<'static>> {
        let (archive, names) = archive::open(bytes.clone(), length)?;
        let arrays: Vec<_> =
            names.iter().filter_map(|name| Some(name.strip_suffix(".npy")?.to_owned())).collect();
        if !arrays.is_empty() {
            return npz::read(&archive, &arrays, options);
        }
        let mut whole = Vec::new();
        bytes.read_to_end(&mut whole)?;
        xlsx::read(&whole, options)
    }
    match source.file.take().zip(source.length) {
        Some((file, length)) => read(file, length, options),
        None => {
            let bytes = source.into_bytes()?;
            read(Cursor::new(&bytes[..]), bytes.len() as u64, options)
        }
    }
}
