//! What can be learned of a transcript without reading all of it.

use std::io::{self, Read};
use std::path::Path;

use super::codex::files::{Name, Relatives};
use super::event::{Author, Event, Row, Time};
use super::format::{self, Format};
use super::gemini;
use super::lines::{Line, Lines, MAX_LINE};
use super::source::Source;
use crate::Result;
use crate::base::client::Client;
use crate::base::error::{IoContext, if_readable};

/// How far a file is searched for its client and first rows.
const OPENING_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Opening {
    pub client: Client,
    pub session_id: Option<String>,
    /// The id of the first row, which a fork shares.
    pub root: Option<String>,
    pub cwd: Option<String>,
    pub at: Option<Time>,
}

/// What the first rows say. `None` for a file that is missing, empty, no transcript or not ours
/// to read. A failing disk is an error.
pub fn opening(path: &Path) -> Result<Option<Opening>> {
    if_readable(Source::open(path))?.map_or(Ok(None), |source| opening_of(source, path))
}

pub(super) fn opening_of(source: Source, path: &Path) -> Result<Option<Opening>> {
    let Some(client) = detect(source).at("read", path)? else { return Ok(None) };
    let name = path.file_name().and_then(|name| Name::of(name.to_str()?));
    let goes_on = name.is_some_and(|name| !name.file.is_empty());
    let first = goes_on.then(|| Relatives::of(path).earlier.into_iter().next()).flatten();
    let cwd = (client == Client::Gemini).then(|| gemini::project_root(path)).flatten();
    let mut opening = Opening { client, cwd, ..Opening::default() };
    find_row(first.as_deref().unwrap_or(path), client, |row, offset| {
        if row.author == Author::Main {
            opening.session_id = row.session_id.or(opening.session_id.take());
            opening.root = opening.root.take().or(row.id);
            opening.cwd = opening.cwd.take().or(row.cwd);
            opening.at = opening.at.or(row.at);
        }
        let placed = opening.cwd.is_some() || client == Client::Gemini;
        opening.root.is_some() && placed || offset > OPENING_BYTES
    })?;
    Ok(Some(opening))
}

/// Where the main thread's row with this id ends.
pub fn offset_after_row(path: &Path, row_id: &str) -> Result<Option<u64>> {
    let source = Source::open(path)?;
    let (len, is_converted) = (source.len, source.is_converted());
    let Some(client) = detect(source).at("read", path)? else { return Ok(None) };
    if !is_converted {
        let is_it = |row: Row, _| row.author == Author::Main && row.id.as_deref() == Some(row_id);
        return find_row(path, client, is_it);
    }
    // It is read in one go, so only its last row has an end.
    let mut last = None;
    find_row(path, client, |row, _| {
        last = row.id.or(last.take());
        false
    })?;
    Ok((last.as_deref() == Some(row_id)).then_some(len))
}

/// Whether the model ever spoke or acted.
pub(super) fn has_work(path: &Path, client: Client) -> Result<bool> {
    let is_work = |event: &Event| matches!(event, Event::Said { .. } | Event::Called { .. });
    Ok(find_row(path, client, |row, _| row.events.iter().any(is_work))?.is_some())
}

/// The offset after the first row that `is_it` accepts.
fn find_row(
    path: &Path,
    client: Client,
    mut is_it: impl FnMut(Row, u64) -> bool,
) -> Result<Option<u64>> {
    let mut lines = Lines::new(Source::open(path)?, 0);
    let (mut format, mut rows) = (Format::new(client), Vec::new());
    while let Some(line) = lines.next().at("read", path)? {
        if let Line::Complete(line) = line {
            format.read(line, &mut rows);
        }
        if rows.drain(..).any(|row| is_it(row, lines.offset())) {
            return Ok(Some(lines.offset()));
        }
    }
    Ok(None)
}

pub(super) fn detect(source: Source) -> io::Result<Option<Client>> {
    // A file with no line end in reach is refused without being read to its end.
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
