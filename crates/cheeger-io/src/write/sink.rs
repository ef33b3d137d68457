//! Output files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use flate2::write::GzEncoder;
use rayon::prelude::*;
use tempfile::NamedTempFile;

use crate::{Error, ErrorKind, Result};

/// The flags through which a program's signal handler keeps a half-written file from staying.
#[derive(Debug)]
pub struct Interrupt {
    /// True while no file is being written, so that the process may end at once.
    pub idle: Arc<AtomicBool>,
    /// Set by the handler. The write then removes its file and ends as cancelled.
    pub raised: Arc<AtomicBool>,
}

/// The flags of this process.
pub static INTERRUPT: LazyLock<Interrupt> =
    LazyLock::new(|| Interrupt { idle: Arc::new(true.into()), raised: Arc::default() });

/// Runs `work`, during which an interrupt waits for the temporary file to be removed.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    INTERRUPT.idle.store(false, Ordering::SeqCst);
    let outcome = work();
    INTERRUPT.idle.store(true, Ordering::SeqCst);
    check_interrupt().and(outcome)
}

fn check_interrupt() -> Result<()> {
    if INTERRUPT.raised.load(Ordering::SeqCst) {
        return Err(Error::new(ErrorKind::Cancelled, "interrupted"));
    }
    Ok(())
}

struct Interruptible<W>(W);

impl<W: Write> Write for Interruptible<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        check_interrupt().map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Whether a path is a pipe or a device, which cannot be replaced and is written directly.
fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || path == "/dev/stdout"
        || path == "/dev/stderr"
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// A hidden file beside the file that `path` leads to, and that file.
fn temporary(path: &Path) -> Result<(NamedTempFile, PathBuf)> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    if path.to_string_lossy().ends_with(std::path::is_separator) {
        return Err(io::Error::from(io::ErrorKind::IsADirectory).into());
    }
    let existing = match File::options().append(true).open(&target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        opened => Some(opened?.metadata()?.permissions()),
    };
    let folder = target.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    // Opened as any new file is, so that it gets the usual permissions.
    let file = tempfile::Builder::new()
        .prefix(".cheeger-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = existing {
        file.as_file().set_permissions(permissions)?;
    }
    Ok((file, target))
}

/// Fails if a file cannot be written, so that a job is not run for nothing.
pub fn check_output(path: &Path) -> Result<()> {
    if path == "-" || is_stream(path) {
        return Ok(());
    }
    guarded(|| temporary(path).map(drop)).map_err(|error| error.in_file(path.display()))
}

/// Writes a file, or standard output for `-`, gzipped if the name ends in `.gz`. An existing file
/// is replaced only once `write` has succeeded.
pub fn write_whole(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let through = |sink: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 16, Interruptible(sink));
        if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz")) {
            let mut packed = BufWriter::new(GzEncoder::new(&mut out, flate2::Compression::new(3)));
            write(&mut packed)?;
            packed.into_inner().map_err(io::IntoInnerError::into_error)?.finish()?;
        } else {
            write(&mut out)?;
        }
        Ok(out.flush()?)
    };
    let outcome = if path == "-" {
        through(&mut io::stdout()).map_err(|error: Error| error.in_file("standard output"))
    } else if is_stream(path) {
        File::options()
            .append(true)
            .open(path)
            .map_err(Error::from)
            .and_then(|mut file| through(&mut file))
    } else {
        guarded(|| {
            let (mut file, target) = temporary(path)?;
            through(file.as_file_mut())?;
            file.persist(target).map(drop).map_err(|failure| failure.error.into())
        })
    };
    outcome.map_err(|error| error.in_file(path.display()))
}

/// Writes `count` rows in order, formatting them on all threads.
pub fn write_rows(
    out: &mut dyn Write,
    count: usize,
    row: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> Result<()> {
    const ROWS: usize = 2048;
    let mut pieces = vec![Vec::new(); 4 * rayon::current_num_threads()];
    for batch in (0..count).step_by(ROWS * pieces.len()) {
        pieces.par_iter_mut().enumerate().for_each(|(piece, bytes)| {
            bytes.clear();
            let first = batch + piece * ROWS;
            (first..count.min(first + ROWS)).for_each(|index| row(index, bytes));
        });
        pieces.iter().try_for_each(|bytes| out.write_all(bytes))?;
    }
    Ok(())
}
