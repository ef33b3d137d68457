//! Zip archives: NumPy's `.npz` and Excel's `.xlsx`.

use std::io::{self, Cursor, Read, Seek};

use zip::ZipArchive;

use super::source::check_expansion;
use crate::error::shown;
use crate::{Error, Result};

/// Bytes that several threads can read, each at its own place.
pub trait Bytes: Read + Seek + Clone + Send + Sync {}

impl<R: Read + Seek + Clone + Send + Sync> Bytes for R {}

pub fn damaged(error: impl std::fmt::Display) -> Error {
    Error::refused(format!(
        "the file is not a sound .npz or .xlsx archive ({error}); save it again"
    ))
}

/// The member that `--sheet` or `--array` names.
pub fn named<'a>(wanted: &str, names: &'a [String]) -> Result<&'a String> {
    let found = names
        .iter()
        .find(|name| *name == wanted)
        .or_else(|| names.iter().find(|name| name.eq_ignore_ascii_case(wanted)));
    found.ok_or_else(|| {
        Error::usage(format!(
            "nothing in the file is named {}; choose from {}",
            shown(wanted.as_bytes()),
            listed(names)
        ))
    })
}

pub fn listed(names: &[String]) -> String {
    names.iter().take(20).map(|name| shown(name.as_bytes())).collect::<Vec<_>>().join(", ")
}

/// The archive with the names of its members, unless it would expand too far.
pub fn open<R: Bytes>(bytes: R, length: u64) -> Result<(ZipArchive<R>, Vec<String>)> {
    let mut archive = ZipArchive::new(bytes).map_err(damaged)?;
    let (mut names, mut unpacked) = (Vec::new(), 0u64);
    for index in 0..archive.len() {
        let member = archive.by_index_raw(index).map_err(damaged)?;
        unpacked = unpacked.saturating_add(member.size());
        names.push(member.name().map_err(damaged)?.into_owned());
    }
    check_expansion(length, unpacked)?;
    Ok((archive, names))
}

/// Refuses bytes that are not those of a workbook of bounded size.
pub fn check_workbook(bytes: &[u8]) -> Result<()> {
    let (mut archive, names) = open(Cursor::new(bytes), bytes.len() as u64)?;
    if !names.iter().any(|name| name.to_lowercase().ends_with("workbook.xml")) {
        crate::error::refuse!(
            "the zip archive is neither .npz nor .xlsx; unpack it, or save a spreadsheet as .xlsx or .csv"
        );
    }
    // The workbook's reader takes no limit, so the sizes that were checked must prove true.
    for index in 0..archive.len() {
        let member = archive.by_index(index).map_err(damaged)?;
        let size = member.size();
        if io::copy(&mut member.take(size + 1), &mut io::sink())? > size {
            return Err(damaged("a member is larger than it says"));
        }
    }
    Ok(())
}
