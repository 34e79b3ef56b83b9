//! Reads a transcript and its subagents' files as one stream, from a saved position.
//!
//! Invariant: a position lies at the start of a line, and every row before it was heard once. A last
//! line with no line end waits for the next read, since the client may be in mid-append.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::codex::files::Relatives;
use super::event::{Event, Row};
use super::format::Format;
use super::lines::Lines;
use super::listener::{Listener, Progress};
use super::opening::detect;
use super::source::{Source, bytes_at, open_file};
use super::subagents::{self, Offsets, Subagents};
use super::{codex, gemini};
use crate::base::client::Client;
use crate::base::error::IoContext;
use crate::base::hash;
use crate::{Error, Result};

/// How many bytes at the start, and before the offset, identify a file.
const SEAL_BYTES: u64 = 512;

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
        let (file, len) = open_file(path)?;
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
        let start = self.offset;
        let progress = self.read(path, Until::Offset(until), listener);
        if self.offset != start {
            self.seal = seal(&open_file(path)?.0, self.offset).at("read", path)?;
        }
        progress
    }

    fn read(&mut self, path: &Path, until: Until, listener: &mut dyn Listener) -> Result<Progress> {
        let (client, source) = (self.format.client(), Source::open_at(path, self.offset)?);
        let (len, is_converted) = (source.len, source.is_converted());
        let until = if is_converted { Until::End } else { until };
        let (earlier, listing) = match client {
            Client::Codex => {
                let Relatives { earlier, subagents } = Relatives::of(path);
                (earlier, subagents)
            }
            Client::Claude => (Vec::new(), subagents::of_claude(path)),
            Client::Gemini => (Vec::new(), gemini::subagent_files(path)),
        };
        let allowance = match until {
            Until::Offset(until) if self.offset > 0 || earlier.is_empty() => {
                until.saturating_sub(self.offset)
            }
            _ => u64::MAX,
        };
        let subagents = Subagents::new(path, client, listing, &mut self.subagents, allowance);
        let mut reading = Reading {
            format: &mut self.format,
            subagents,
            listener,
            progress: Progress::default(),
        };
        if self.offset == 0 && len > 0 {
            reading.begin(path, &earlier)?;
        }
        let at_end = reading.lines(source, &mut self.offset, until).at("read", path)?;
        if is_converted {
            self.offset = len;
        }
        Ok(reading.finish(path, at_end))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Until {
    Offset(u64),
    /// Nobody writes the file, so a last line needs no line end.
    End,
}

/// One pass over a session's files.
struct Reading<'a> {
    format: &'a mut Format,
    subagents: Subagents<'a>,
    listener: &'a mut dyn Listener,
    progress: Progress,
}

impl Reading<'_> {
    /// Hears what the session has before the first row of this file.
    fn begin(&mut self, path: &Path, earlier: &[PathBuf]) -> Result<()> {
        if self.format.client() == Client::Gemini {
            self.listener.hear(Row { cwd: gemini::project_root(path), ..Row::default() });
        }
        for path in earlier {
            self.lines(Source::open(path)?, &mut 0, Until::End).at("read", path)?;
            if let Format::Codex(memory) = self.format {
                memory.next_file();
            }
        }
        Ok(())
    }

    /// Returns whether no whole line is left.
    fn lines(&mut self, source: Source, offset: &mut u64, until: Until) -> io::Result<bool> {
        let len = source.len;
        let (mut lines, mut rows) = (Lines::new(source, *offset), Vec::new());
        while !matches!(until, Until::Offset(until) if (until..len).contains(offset)) {
            let before = self.format.clone();
            let more = self.progress.read(&mut lines, self.format, &mut rows)?;
            if !more && until == Until::End {
                self.format.read(lines.unfinished(), &mut rows);
            }
            if let Some(at) = rows.iter().find_map(|row| row.at)
                && !self.subagents.hear_until(at, self.listener, &mut self.progress)
            {
                // The next reading parses this line again.
                *self.format = before;
                return Ok(false);
            }
            for row in rows.drain(..) {
                self.subagents.pass_on(row, self.listener, &mut self.progress);
            }
            *offset = lines.offset();
            if !more {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn finish(mut self, path: &Path, at_end: bool) -> Progress {
        self.progress.at_end =
            at_end && self.subagents.hear_rest(self.listener, &mut self.progress);
        if at_end
            && self.format.client() == Client::Codex
            && let Some(title) = codex::files::title(path)
        {
            self.listener.hear(Row { events: vec![Event::CustomTitle(title)], ..Row::default() });
        }
        self.subagents.missed.into_iter().for_each(|cause| self.listener.miss(cause));
        self.progress
    }
}

/// Reads a whole transcript of any client, however it was saved.
pub fn read_all(path: &Path, listener: &mut dyn Listener) -> Result<(Client, Progress)> {
    let source = Source::open(path)?;
    let cause = match source.len {
        0 => "it is empty",
        _ => "it is not a transcript of Claude Code, Codex or Gemini",
    };
    let client = detect(source).at("read", path)?.ok_or_else(|| {
        Error::bad_file(path, cause, "`wrapup recover --list` shows the transcripts here")
    })?;
    Ok((client, Position::new(client).read(path, Until::End, listener)?))
}

fn seal(file: &File, offset: u64) -> io::Result<String> {
    let len = offset.min(SEAL_BYTES);
    Ok(hash::prefix([bytes_at(file, 0, len)?, bytes_at(file, offset - len, len)?].concat(), 16))
}
