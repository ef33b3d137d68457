//! A rank's lines of a text file.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use cheeger::distributed::Team;

use super::share::agree;
use crate::Result;
use crate::error::refuse;
use crate::read::text::Block;

const BLOCK: usize = 1 << 20;

/// A file whose head every rank reads, and whose other lines the ranks share.
pub struct Range {
    file: BufReader<File>,
    /// Where the lines that have not been read start, and the number of the first.
    at: u64,
    line: u64,
    length: u64,
}

impl Range {
    pub fn open(path: &Path) -> Result<Self> {
        if path == "-" || !path.metadata()?.is_file() {
            refuse!("each rank reads its own bytes, which a pipe does not allow; give a file");
        }
        let mut file = BufReader::with_capacity(BLOCK, File::open(path)?);
        let head = file.fill_buf()?;
        if head.starts_with(&[0x1f, 0x8b]) || head.iter().take(1000).any(|&byte| byte == 0) {
            refuse!(
                "each rank reads its own bytes, so the file must be plain UTF-8 text; unpack or convert it"
            );
        }
        let at = if head.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
        file.consume(at);
        Ok(Self { length: file.get_ref().metadata()?.len(), file, at: at as u64, line: 1 })
    }

    pub fn is_matrix_market(&self) -> bool {
        self.file
            .buffer()
            .get(..14)
            .is_some_and(|head| head.eq_ignore_ascii_case(b"%%MatrixMarket"))
    }

    /// The next line that is not blank and does not start with one of `comments`, with its
    /// number.
    pub fn head(&mut self, comments: &[u8]) -> Result<(Vec<u8>, u64)> {
        loop {
            let mut line = Vec::new();
            let length = self.file.by_ref().take(BLOCK as u64).read_until(b'\n', &mut line)?;
            let is_content =
                line.trim_ascii().first().is_some_and(|first| !comments.contains(first));
            if length == 0 || length == BLOCK {
                refuse!(
                    "the file ends before its graph begins, or has no line feeds; check that it is whole"
                );
            }
            let number = self.line;
            (self.at, self.line) = (self.at + length as u64, number + 1);
            if is_content {
                line.push(b'\n');
                return Ok((line, number));
            }
        }
    }

    /// Passes over the first bytes of the text, up to this line.
    pub fn skip(&mut self, length: usize, line: u64) -> Result<()> {
        let head = self.file.buffer();
        if !head.contains(&b'\n') && head.contains(&b'\r') {
            refuse!(
                "the lines end with bare carriage returns; convert the file with `cheeger convert`"
            );
        }
        (self.at, self.line) = (self.at + length as u64, line);
        Ok(())
    }

    /// Passes this rank's lines to `parse`, in blocks. A line belongs to the
    /// rank in whose range it starts.
    pub fn parse(
        &mut self,
        team: Team<'_>,
        mut parse: impl FnMut(&[u8], u64) -> Result<()>,
    ) -> Result<()> {
        let mut lines = 0;
        let counted = self.blocks(team, &mut |bytes| {
            lines += memchr::memchr_iter(b'\n', bytes).count();
            Ok(())
        });
        agree(team, counted)?;
        let mut line = self.line + team.starts(lines)[team.rank()];
        let parsed = self.blocks(team, &mut |bytes| {
            parse(bytes, line)?;
            line += memchr::memchr_iter(b'\n', bytes).count() as u64;
            Ok(())
        });
        agree(team, parsed)
    }

    fn blocks(&mut self, team: Team<'_>, visit: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let body = u128::from(self.length.saturating_sub(self.at));
        let border = |rank: usize| self.at + (body * rank as u128 / team.ranks() as u128) as u64;
        let (mut at, end, mut bytes) = (border(team.rank()), border(team.rank() + 1), Vec::new());
        if at > self.at {
            self.file.seek(SeekFrom::Start(at - 1))?;
            at += self.file.skip_until(b'\n')? as u64 - 1;
        } else {
            self.file.seek(SeekFrom::Start(at))?;
        }
        while at < end {
            bytes.clear();
            self.file.by_ref().take((end - at).min(BLOCK as u64)).read_to_end(&mut bytes)?;
            if bytes.last() != Some(&b'\n') {
                self.file.read_until(b'\n', &mut bytes)?;
            }
            if bytes.is_empty() {
                refuse!("the file shrank while it was read; run again");
            }
            at += bytes.len() as u64;
            if bytes.last() != Some(&b'\n') {
                bytes.push(b'\n');
            }
            visit(&bytes)?;
        }
        Ok(())
    }
}

pub fn block(bytes: &[u8], first_line: u64) -> Block<'_> {
    Block { bytes, first_line }
}
