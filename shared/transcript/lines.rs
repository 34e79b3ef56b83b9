//! Complete lines from a file that may be in mid-append.
//!
//! Invariant: the offset is never inside a line that can be read. Memory grows with the longest
//! line, up to [`MAX_LINE`], and not with the file.

use std::io::{self, BufRead, BufReader, Read};

pub(super) const MAX_LINE: usize = 20 << 20;
/// A line that goes on after this much is skipped in parts, so that a hook can stop between them.
const LONGEST_SKIP: u64 = 64 << 20;
const BUFFER: usize = 64 << 10;

pub(super) enum Line<'a> {
    Complete(&'a [u8]),
    /// Longer than [`MAX_LINE`], and skipped.
    Oversize,
}

pub(super) struct Lines<R> {
    source: BufReader<R>,
    line: Vec<u8>,
    offset: u64,
}

impl<R: Read> Lines<R> {
    /// `offset` is where `source` stands in its file.
    pub(crate) fn new(source: R, offset: u64) -> Self {
        Self { source: BufReader::with_capacity(BUFFER, source), line: Vec::new(), offset }
    }

    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    /// The next line that has its line end. After `None`, the caller must not ask again.
    pub(crate) fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        let mut len = 0;
        loop {
            self.line.clear();
            let mut part = (&mut self.source).take(MAX_LINE as u64 + 1);
            len += part.read_until(b'\n', &mut self.line)? as u64;
            let ended = self.line.pop_if(|byte| *byte == b'\n').is_some();
            if ended || len >= LONGEST_SKIP {
                self.offset += len;
                let fits = len <= MAX_LINE as u64 + 1;
                return Ok(Some(if fits { Line::Complete(&self.line) } else { Line::Oversize }));
            }
            if self.line.len() <= MAX_LINE {
                return Ok(None);
            }
        }
    }

    /// Frees the memory of a long line, since redacting its text may take as much again.
    pub(crate) fn release(&mut self) {
        self.line.clear();
        self.line.shrink_to(MAX_LINE / 8);
    }

    /// What follows the last line end, once [`Self::next`] has found no more.
    pub(crate) fn unfinished(&self) -> &[u8] {
        &self.line
    }
}
