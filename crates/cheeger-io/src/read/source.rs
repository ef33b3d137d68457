//! The bytes of a file or of standard input, unzipped on the way.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use flate2::bufread::MultiGzDecoder;
use sync_file::SyncFile;

use crate::error::refuse;
use crate::{Error, Result};

/// Compressed data may expand this many times, or to [`FREE_EXPANSION`] bytes if that is more.
/// Real graphs stay under 30, and deflate reaches 1,000 on endless repetition.
const MAX_EXPANSION: u64 = 300;
const FREE_EXPANSION: u64 = 64 << 20;

/// Refuses compressed data that has grown beyond the limit.
pub fn check_expansion(packed: u64, unpacked: u64) -> Result<()> {
    if unpacked > FREE_EXPANSION.max(packed.saturating_mul(MAX_EXPANSION)) {
        refuse!(
            "the compressed data expands more than {MAX_EXPANSION} times, which is the limit; \
             if the file is sound, decompress it first"
        );
    }
    Ok(())
}

/// A stream whose first bytes can be looked at.
pub struct Source<'a> {
    start: io::Cursor<Vec<u8>>,
    rest: Box<dyn Read + Send + 'a>,
    /// The number of bytes in the whole stream, where that is known.
    pub length: Option<u64>,
    /// The same bytes for reading at any place, if they are those of an ordinary file.
    pub file: Option<SyncFile>,
}

impl<'a> Source<'a> {
    pub fn open(path: &Path) -> Result<Self> {
        if path == "-" {
            return Self::new(io::stdin(), None);
        }
        let file = File::open(path)?;
        let Some(length) = file.metadata().ok().filter(|m| m.is_file()).map(|m| m.len()) else {
            return Self::new(file, None);
        };
        let file = SyncFile::from(file);
        let source = Self::new(file.clone(), Some(length))?;
        Ok(Self { file: source.length.map(|_| file), ..source })
    }

    pub fn new(reader: impl Read + Send + 'a, length: Option<u64>) -> Result<Self> {
        let mut source = Self::peeked(reader, length)?;
        if source.start().starts_with(&[0x1f, 0x8b]) {
            let packed = BufReader::with_capacity(1 << 16, source.take(u64::MAX));
            source = Self::peeked(Unzip { decoder: MultiGzDecoder::new(packed), given: 0 }, None)?;
        }
        let others: [(&[u8], _); 4] = [
            (b"BZh91AY", "bzip2"),
            (b"\xfd7zXZ", "xz"),
            (b"\x28\xb5\x2f\xfd", "zstd"),
            (b"\x1f\x8b", "gzip twice"),
        ];
        if let Some((_, tool)) = others.iter().find(|(magic, _)| source.start().starts_with(magic))
        {
            refuse!("the file is compressed with {tool}; decompress it first");
        }
        Ok(source)
    }

    fn peeked(mut reader: impl Read + Send + 'a, length: Option<u64>) -> Result<Self> {
        let mut start = Vec::new();
        reader.by_ref().take(512).read_to_end(&mut start)?;
        Ok(Self { start: io::Cursor::new(start), rest: Box::new(reader), length, file: None })
    }

    /// The whole stream.
    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = self.start.into_inner();
        bytes
            .try_reserve_exact(self.length.unwrap_or(0) as usize)
            .map_err(|_| io::Error::from(io::ErrorKind::OutOfMemory))?;
        self.rest.read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The first bytes.
    pub fn start(&self) -> &[u8] {
        self.start.get_ref()
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.start.read(buffer)? {
            0 => self.rest.read(buffer),
            count => Ok(count),
        }
    }
}

struct Unzip<'a> {
    decoder: MultiGzDecoder<BufReader<io::Take<Source<'a>>>>,
    given: u64,
}

impl Read for Unzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.given += count as u64;
        let taken = u64::MAX - self.decoder.get_ref().get_ref().limit();
        check_expansion(taken, self.given).map_err(io::Error::other::<Error>)?;
        Ok(count)
    }
}
