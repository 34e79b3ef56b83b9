//! Whole lines from a file that may be in mid-append.
//!
//! Invariant: the offset is never inside a line that can be read. Memory grows with the longest
//! line, up to [`MAX_LINE`], and not with the file.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use crate::base::error::IoContext;
use crate::{Error, Result};

pub const MAX_LINE: usize = 20 << 20;
/// A line that goes on after this much is skipped in parts, so that a hook can stop between them.
const LONGEST_SKIP: u64 = 64 << 20;
/// Lines up to this size share one buffer, since fresh pages cost more than reading does.
const LARGEST_KEPT: usize = 8 << 20;
/// Most reads are of a first row or one short turn, which should not pay for a large buffer.
const FIRST_CHUNK: usize = 4 << 10;
const LARGEST_CHUNK: usize = 128 << 10;

pub enum Line<'a> {
    FullRead(&'a [u8]),
    /// Longer than [`MAX_LINE`], and skipped.
    Oversize,
}

pub struct Lines<R> {
    source: R,
    /// Its length grows with the lines, so that it is zeroed once.
    buffer: Vec<u8>,
    /// The part of the buffer that was read and is not handed out yet. A line starts with it.
    unread: Range<usize>,
    chunk: usize,
    offset: u64,
}

/// Opens a regular file, and gives its length. A pipe would wait for its writer.
pub fn open(path: &Path) -> Result<(File, u64)> {
    let metadata = fs::metadata(path).at("read", path)?;
    if !metadata.is_file() {
        return Err(Error::bad_file(path, "it is not a regular file", "name a transcript"));
    }
    Ok((File::open(path).at("read", path)?, metadata.len()))
}

impl<R: Read + Seek> Lines<R> {
    pub fn at(mut source: R, offset: u64) -> io::Result<Self> {
        source.seek(SeekFrom::Start(offset))?;
        Ok(Self::new(source, offset))
    }
}

impl<R: Read> Lines<R> {
    pub fn new(source: R, offset: u64) -> Self {
        Self { source, buffer: Vec::new(), unread: 0..0, chunk: FIRST_CHUNK, offset }
    }

    /// For a reader that will go on for so many bytes.
    pub fn expecting(self, bytes: u64) -> Self {
        let bytes = usize::try_from(bytes).unwrap_or(usize::MAX);
        Self { chunk: (bytes / 4).clamp(FIRST_CHUNK, LARGEST_CHUNK), ..self }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// The next line that has its line end.
    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        let (mut searched, mut skipped) = (self.unread.start, 0);
        loop {
            if let Some(found) = memchr::memchr(b'\n', &self.buffer[searched..self.unread.end]) {
                let line = &self.buffer[self.unread.start..searched + found];
                self.unread.start += line.len() + 1;
                self.offset += skipped + line.len() as u64 + 1;
                let whole = skipped == 0 && line.len() <= MAX_LINE;
                return Ok(Some(if whole { Line::FullRead(line) } else { Line::Oversize }));
            }
            if skipped > 0 || self.unread.len() > MAX_LINE {
                skipped += self.unread.len() as u64;
                self.unread = 0..0;
                if skipped >= LONGEST_SKIP {
                    self.offset += skipped;
                    return Ok(Some(Line::Oversize));
                }
            }
            searched = self.unread.len();
            if self.fill()? == 0 {
                return Ok(None);
            }
        }
    }

    /// Frees the room that a very long line took.
    pub fn shrink(&mut self) {
        if self.buffer.len() > LARGEST_KEPT {
            self.buffer = self.buffer[self.unread.clone()].to_vec();
            self.unread = 0..self.buffer.len();
        }
    }

    /// What follows the last line end, once [`Self::next`] has found no more.
    pub fn unfinished(&self) -> &[u8] {
        &self.buffer[self.unread.clone()]
    }

    /// Moves what is unread to the buffer's start, and reads more behind it.
    fn fill(&mut self) -> io::Result<usize> {
        let kept = self.unread.len();
        if self.unread.start > 0 {
            self.buffer.copy_within(self.unread.clone(), 0);
        }
        self.unread = 0..kept;
        self.buffer.resize(self.buffer.len().max(kept + self.chunk), 0);
        let read = loop {
            match self.source.read(&mut self.buffer[kept..kept + self.chunk]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                other => break other?,
            }
        };
        self.unread.end += read;
        self.chunk = (self.chunk + read / 4).min(LARGEST_CHUNK);
        Ok(read)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shrinking_frees_a_very_long_line_and_keeps_what_follows_it() {
        let lengths = [3, LARGEST_KEPT + 1, 0, 5, LARGEST_KEPT + 1, LARGEST_CHUNK * 2, 7];
        let written: Vec<_> = (b'a'..).zip(lengths).map(|(byte, len)| vec![byte; len]).collect();
        let text = [written.join(&b'\n'), b"\ntorn".to_vec()].concat();
        let mut lines = Lines::new(&text[..], 0);
        for expected in &written {
            assert!(
                matches!(lines.next().unwrap(), Some(Line::FullRead(line)) if line == expected)
            );
            lines.shrink();
            assert!(lines.buffer.capacity() < LARGEST_KEPT / 2);
        }
        assert!(lines.next().unwrap().is_none());
        assert_eq!((lines.offset(), lines.unfinished()), (text.len() as u64 - 4, &b"torn"[..]));
    }
}
