//! Reads a transcript and its subagents' files as one stream, from a saved position.
//!
//! Invariant: a position lies at the start of a line, and every row before it was heard once. A last
//! line with no line end waits for the next read, since the client may be in mid-append.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::event::{Author, Row, Time};
use super::format::{self, Format};
use super::gemini;
use super::lines::{self, Line, Lines, MAX_LINE};
use super::listener::{Listener, Progress};
use super::subagents::{Offsets, Subagents};
use crate::base::client::Client;
use crate::base::encoding::Encoding;
use crate::base::error::{IoContext, if_readable};
use crate::base::{files, hash};
use crate::{Error, Result};

/// How many bytes at the start, and before the offset, identify a file.
const SEAL_BYTES: u64 = 512;
/// How far a file is searched for its client and first rows.
const OPENING_BYTES: u64 = 1 << 20;
/// The largest file that is read in one piece: UTF-16, or one JSON document.
const MAX_DOCUMENT: u64 = 32 << 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Position {
    format: Format,
    offset: u64,
    seal: String,
    subagents: Offsets,
}

impl Position {
    pub fn new(client: Client) -> Self {
        let format = Format::new(client);
        Self { format, offset: 0, seal: String::new(), subagents: Offsets::default() }
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Whether the file still holds what was read.
    pub fn fits(&self, path: &Path) -> Result<bool> {
        let (file, len) = lines::open(path)?;
        Ok(self.offset == 0
            || len >= self.offset && seal(&file, self.offset).at("read", path)? == self.seal)
    }

    /// Reads whole lines until the offset is at least `until`. Subagents' files get as many bytes
    /// again, and the read stops early when they have used them up.
    pub fn advance(
        &mut self,
        path: &Path,
        until: u64,
        listener: &mut dyn Listener,
    ) -> Result<Progress> {
        let (file, len) = lines::open(path)?;
        let start = self.offset;
        let progress = if start == 0 && is_document(&head(&file).at("read", path)?) {
            let line = as_lines(path)?;
            let progress = self.read(path, io::Cursor::new(line), len, u64::MAX, true, listener);
            self.offset = len;
            progress
        } else {
            self.read(path, &file, len, until, false, listener)
        };
        if self.offset != start {
            self.seal = seal(&file, self.offset).at("read", path)?;
        }
        progress.at("read", path)
    }

    /// `finished` says that nobody writes the file, so a last line needs no line end.
    fn read(
        &mut self,
        path: &Path,
        source: impl Read + Seek,
        len: u64,
        until: u64,
        finished: bool,
        listener: &mut dyn Listener,
    ) -> io::Result<Progress> {
        if self.offset == 0 && self.format.client() == Client::Gemini {
            listener.hear(Row { cwd: gemini::project_root(path), ..Row::default() });
        }
        let allowance = until.saturating_sub(self.offset);
        let mut subagents =
            Subagents::beside(path, self.format.client(), &mut self.subagents, allowance);
        let mut lines = Lines::at(source, self.offset)?;
        let (mut progress, mut rows) = (Progress::default(), Vec::new());
        let mut more = true;
        while more && (self.offset < until || self.offset >= len) {
            more = progress.read(&mut lines, &mut self.format, &mut rows)?;
            if !more && finished {
                self.format.read(lines.unfinished(), &mut rows);
            }
            if let Some(at) = rows.iter().find_map(|row| row.at)
                && !subagents.hear_until(at, listener, &mut progress)
            {
                more = true;
                break;
            }
            for row in rows.drain(..) {
                subagents.pass_on(row, listener, &mut progress);
            }
            self.offset = lines.offset();
        }
        progress.at_end = !more && subagents.hear_rest(listener, &mut progress);
        subagents.missed.into_iter().for_each(|cause| listener.miss(cause));
        Ok(progress)
    }
}

/// Reads a whole transcript of any client, however it was saved.
pub fn read_all(path: &Path, listener: &mut dyn Listener) -> Result<(Client, Progress)> {
    let (mut source, len) = source(path)?;
    let client = detect(&mut source).at("read", path)?.ok_or_else(|| {
        let cause = match len {
            0 => "it is empty",
            _ => "it is not a transcript of Claude Code, Codex or Gemini",
        };
        Error::bad_file(path, cause, "`wrapup recover --list` shows the transcripts here")
    })?;
    let progress = Position::new(client).read(path, source, len, u64::MAX, true, listener);
    Ok((client, progress.at("read", path)?))
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Opening {
    pub client: Client,
    pub session_id: Option<String>,
    /// The id of the first row, which a fork shares.
    pub root: Option<String>,
    pub cwd: Option<String>,
    pub at: Option<Time>,
}

/// What the first rows say. `None` for a file that is missing, empty, no transcript or unreadable.
pub fn opening(path: &Path) -> Option<Opening> {
    opening_or_fail(path).ok()?
}

/// The same, but a failing disk is an error.
pub(crate) fn opening_or_fail(path: &Path) -> Result<Option<Opening>> {
    if_readable(source(path))?.map_or(Ok(None), |(source, _)| opening_in(source, path))
}

/// The same, but so is a file that cannot be opened.
pub(super) fn read_opening(path: &Path) -> Result<Option<Opening>> {
    opening_in(source(path)?.0, path)
}

fn opening_in(mut source: impl Read + Seek, path: &Path) -> Result<Option<Opening>> {
    let Some(client) = detect(&mut source).at("read", path)? else { return Ok(None) };
    let cwd = (client == Client::Gemini).then(|| gemini::project_root(path)).flatten();
    let mut opening = Opening { client, cwd, ..Opening::default() };
    let found = find_row(source, client, |row, offset| {
        if row.author == Author::Main {
            opening.session_id = row.session_id.or(opening.session_id.take());
            opening.root = opening.root.take().or(row.id);
            opening.cwd = opening.cwd.take().or(row.cwd);
            opening.at = opening.at.or(row.at);
        }
        let placed = opening.cwd.is_some() || client == Client::Gemini;
        opening.root.is_some() && placed || offset > OPENING_BYTES
    });
    found.at("read", path).map(|_| Some(opening))
}

/// Where the main thread's row with this id ends.
pub fn offset_after_row(path: &Path, row_id: &str) -> Result<Option<u64>> {
    let (mut file, len) = lines::open(path)?;
    if is_document(&head(&file).at("read", path)?) {
        // It has no lines to stop between, so only its last row has an end.
        let mut last = None;
        let remember = |row: Row, _| {
            last = row.id.or(last.take());
            false
        };
        find_row(source(path)?.0, Client::Gemini, remember).at("read", path)?;
        return Ok((last.as_deref() == Some(row_id)).then_some(len));
    }
    let Some(client) = detect(&mut file).at("read", path)? else { return Ok(None) };
    let is_it = |row: Row, _| row.author == Author::Main && row.id.as_deref() == Some(row_id);
    find_row(file, client, is_it).at("read", path)
}

/// The offset after the first row that `is_it` accepts.
fn find_row(
    source: impl Read + Seek,
    client: Client,
    mut is_it: impl FnMut(Row, u64) -> bool,
) -> io::Result<Option<u64>> {
    let (mut lines, mut format, mut rows) =
        (Lines::at(source, 0)?, Format::new(client), Vec::new());
    while let Some(line) = lines.next()? {
        if let Line::Complete(line) = line {
            format.read(line, &mut rows);
        }
        if rows.drain(..).any(|row| is_it(row, lines.offset())) {
            return Ok(Some(lines.offset()));
        }
    }
    Ok(None)
}

trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

/// The file as lines of UTF-8, and its length.
fn source(path: &Path) -> Result<(Box<dyn Source>, u64)> {
    let (file, len) = lines::open(path)?;
    let head = head(&file).at("read", path)?;
    if matches!(head[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) || is_document(&head) {
        return Ok((Box::new(io::Cursor::new(as_lines(path)?)), len));
    }
    Ok((Box::new(file), len))
}

fn as_lines(path: &Path) -> Result<Vec<u8>> {
    let (text, _) = Encoding::decode_verbatim(&files::read(path, MAX_DOCUMENT)?)
        .map_err(|cause| Error::bad_file(path, cause.to_string(), "save it as UTF-8"))?;
    let document = is_document(text.as_bytes());
    if document && let Err(cause) = serde_json::from_str::<serde::de::IgnoredAny>(&text) {
        let cause = format!("it is neither one JSON document nor a row on each line: {cause}");
        return Err(Error::bad_file(path, cause, "use the file as the client wrote it"));
    }
    let mut bytes = text.into_bytes();
    if document {
        if bytes.len() > MAX_LINE {
            return Err(files::too_large(path, MAX_LINE as u64));
        }
        bytes.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b' ');
        bytes.push(b'\n');
    }
    Ok(bytes)
}

/// Whether a file that starts so is one indented JSON object, as older Gemini sessions are.
fn is_document(head: &[u8]) -> bool {
    let head = head.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(head);
    matches!(head.trim_ascii_start(), [b'{', b'\n' | b'\r', ..])
}

fn detect(source: &mut (impl Read + Seek)) -> io::Result<Option<Client>> {
    // A file with no line end in reach is refused without being read to its end.
    source.rewind()?;
    let mut lines = Lines::new(source.take(OPENING_BYTES + MAX_LINE as u64), 0);
    while lines.offset() < OPENING_BYTES {
        let client = match lines.next()? {
            Some(Line::Complete(line)) => format::detect(line),
            Some(Line::Oversize) => None,
            None => return Ok(format::detect(lines.unfinished())),
        };
        if client.is_some() {
            return Ok(client);
        }
    }
    Ok(None)
}

fn head(file: &File) -> io::Result<Vec<u8>> {
    bytes_at(file, 0, 16)
}

fn seal(file: &File, offset: u64) -> io::Result<String> {
    let len = offset.min(SEAL_BYTES);
    Ok(hash::prefix([bytes_at(file, 0, len)?, bytes_at(file, offset - len, len)?].concat(), 16))
}

fn bytes_at(mut file: &File, offset: u64, len: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(len as usize);
    file.seek(SeekFrom::Start(offset))?;
    file.take(len).read_to_end(&mut bytes)?;
    Ok(bytes)
}
