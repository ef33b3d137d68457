//! Text as a stream of blocks of whole lines, which threads parse side by side.

use std::io::Read;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr_iter, memrchr};
use rayon::prelude::*;

use super::source::Source;
use crate::error::refuse;
use crate::{Error, Result};

/// Small enough to be parsed while it is in the cache.
const BLOCK: usize = 1 << 18;
/// The longest line. A vertex with ten million neighbours fits.
const MAX_LINE: usize = 128 << 20;

/// Whole lines of a file.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// The text, ending with a line feed.
    pub bytes: &'a [u8],
    /// The number of its first line in the file, from 1.
    pub first_line: u64,
}

/// UTF-8 text whose lines all end with a line feed.
pub struct Text<'a> {
    reader: Box<dyn Read + Send + 'a>,
    /// What has been read; `buffer[at..]` has not been handed out.
    buffer: Vec<u8>,
    at: usize,
    ended: bool,
    /// Whether lines end with a bare carriage return, as Excel for Mac writes them.
    bare_returns: Option<bool>,
    /// The number of the next line.
    pub line: u64,
}

impl<'a> Text<'a> {
    pub fn new(source: Source<'a>) -> Result<Self> {
        let reader =
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(source);
        let reader = Box::new(reader);
        let mut text =
            Self { reader, buffer: Vec::new(), at: 0, ended: false, bare_returns: None, line: 1 };
        text.fill()?;
        if memchr(0, &text.buffer).is_some() {
            refuse!(
                "the file is neither text nor a known binary format; save it as UTF-8 text, or \
                 see the manual for the formats"
            );
        }
        // Telling a table's layout takes a few rows, however long they are.
        while !text.ended
            && text.buffer.len() < 16 * BLOCK
            && memchr_iter(b'\n', &text.buffer).count() < 32
        {
            text.fill()?;
        }
        text.fill_line()?;
        Ok(text)
    }

    fn fill(&mut self) -> Result<()> {
        self.buffer.drain(..std::mem::take(&mut self.at));
        let old = self.buffer.len();
        if old > MAX_LINE {
            let problem = format!(
                "the line is longer than {} MB, which is the limit; check the format and that \
                 every quote is closed",
                MAX_LINE >> 20
            );
            return Err(Error::refused(problem).at_line(self.line));
        }
        // Doubling keeps the search for the end of a long line linear.
        let wanted = BLOCK.max(old).min(MAX_LINE + BLOCK - old);
        self.buffer.reserve_exact(wanted + 1);
        self.ended =
            self.reader.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)? < wanted;
        let new = &mut self.buffer[old..];
        let bare = || {
            let returns = memchr_iter(b'\r', new).count();
            returns > 0 && memchr_iter(b'\n', new).count() * 2 < returns - usize::from(!self.ended)
        };
        if *self.bare_returns.get_or_insert_with(bare) {
            new.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
        }
        if self.ended && self.buffer.last().is_some_and(|&last| last != b'\n') {
            self.buffer.push(b'\n');
        }
        Ok(())
    }

    fn fill_line(&mut self) -> Result<()> {
        while !self.ended && memchr(b'\n', &self.buffer[self.at..]).is_none() {
            self.fill()?;
        }
        Ok(())
    }

    /// The next lines, as many as are at hand.
    pub fn head(&self) -> &[u8] {
        let rest = &self.buffer[self.at..];
        &rest[..whole_lines(rest)]
    }

    /// Whether the [`head`](Self::head) is all that is left.
    pub fn is_whole(&self) -> bool {
        self.ended
    }

    /// Passes over the first `length` bytes of the head.
    pub fn skip(&mut self, length: usize) {
        self.line += memchr_iter(b'\n', &self.buffer[self.at..][..length]).count() as u64;
        self.at += length;
    }

    /// The next line.
    pub fn next_line(&mut self) -> Result<Option<Block<'_>>> {
        self.fill_line()?;
        let Some(last) = memchr(b'\n', &self.buffer[self.at..]) else { return Ok(None) };
        let (start, first_line) = (self.at, self.line);
        (self.at, self.line) = (start + last + 1, first_line + 1);
        Ok(Some(Block { bytes: &self.buffer[start..self.at], first_line }))
    }

    /// The next line that is not blank and does not start with one of `comments`.
    pub fn next_content(&mut self, comments: &[u8]) -> Result<Option<(Vec<u8>, u64)>> {
        while let Some(line) = self.next_line()? {
            if line.bytes.trim_ascii().first().is_some_and(|first| !comments.contains(first)) {
                return Ok(Some((line.bytes.to_vec(), line.first_line)));
            }
        }
        Ok(None)
    }

    /// All that is left, for a format that cannot be cut into blocks.
    pub fn into_bytes(mut self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        while !self.ended {
            bytes.extend_from_slice(&self.buffer[self.at..]);
            self.at = self.buffer.len();
            self.fill()?;
        }
        bytes.extend_from_slice(&self.buffer[self.at..]);
        Ok(bytes)
    }

    /// Moves the next block into `block`, and gives the number of its first line.
    fn next_block(
        &mut self,
        block: &mut Vec<u8>,
        cut: impl Fn(&[u8]) -> usize,
    ) -> Result<Option<u64>> {
        let length = loop {
            let rest = &self.buffer[self.at..];
            if self.ended {
                break rest.len();
            }
            match if rest.len() < BLOCK { 0 } else { cut(rest) } {
                0 => self.fill()?,
                length => break length,
            }
        };
        let first_line = self.line;
        self.buffer.drain(..std::mem::take(&mut self.at));
        self.skip(length);
        block.clear();
        block.extend_from_slice(&self.buffer[std::mem::take(&mut self.at)..]);
        self.buffer.truncate(length);
        std::mem::swap(block, &mut self.buffer);
        Ok((length > 0).then_some(first_line))
    }

    /// Parses the rest in blocks of whole lines. The first error in the file is the one given.
    pub fn parse<T: Send>(self, parse: impl Fn(Block) -> Result<T> + Sync) -> Result<Vec<T>> {
        self.parse_cut(whole_lines, parse)
    }

    /// [`parse`](Self::parse) for records that span lines. `cut` gives the length of the whole
    /// records that some bytes start with.
    pub fn parse_cut<T: Send>(
        self,
        cut: impl Fn(&[u8]) -> usize + Sync,
        parse: impl Fn(Block) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let workers = if self.ended { 1 } else { rayon::current_num_threads() };
        let (text, failed) = (Mutex::new((self, 0usize)), AtomicBool::new(false));
        let work = |_| {
            let (mut bytes, mut parsed) = (Vec::new(), Vec::new());
            while !failed.load(Ordering::Relaxed) {
                let Ok(mut shared) = text.lock() else { break };
                shared.1 += 1;
                let (order, next) = (shared.1, shared.0.next_block(&mut bytes, &cut));
                drop(shared);
                let Some(first_line) = next.transpose() else { break };
                let outcome =
                    first_line.and_then(|first_line| parse(Block { bytes: &bytes, first_line }));
                failed.fetch_or(outcome.is_err(), Ordering::Relaxed);
                parsed.push((order, outcome));
            }
            parsed
        };
        let mut parsed: Vec<_> = (0..workers).into_par_iter().flat_map_iter(work).collect();
        parsed.sort_unstable_by_key(|(order, _)| *order);
        parsed.into_iter().map(|(_, outcome)| outcome).collect()
    }
}

/// The length of the whole lines that `bytes` starts with.
pub fn whole_lines(bytes: &[u8]) -> usize {
    memrchr(b'\n', bytes).map_or(0, |last| last + 1)
}
