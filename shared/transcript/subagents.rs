//! Merges the files of a session's subagents into the main stream by time, so that their work
//! lands in the turn during which it was done.
//!
//! A file that cannot be read must not stop the session's own capture. The listener is told of it,
//! and the next reading tries it again.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::event::{Author, Event, Row, Time};
use super::folders::{self, ListedFile, Listing};
use super::format::Format;
use super::lines::Lines;
use super::listener::{Listener, Progress};
use super::source::Source;
use crate::base::client::Client;
use crate::base::error::{IoContext, or_missed};
use crate::{Error, Result};

const REMEMBERED_FILES: usize = 32;
/// So that even the smallest budget makes progress.
const LEAST_ALLOWANCE: u64 = 1 << 20;

/// How far each file was read. Only the newest are named; a time stands for the rest.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Offsets {
    read: BTreeMap<String, u64>,
    /// What the format remembered at that offset, for the clients whose rows need it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    formats: BTreeMap<String, Format>,
    /// A file that is not named, and was last changed by this time, was read to its end.
    settled_files: Option<Time>,
    /// If such a file grows again, its rows up to this time were heard.
    settled_rows: Option<Time>,
    latest_row: Option<Time>,
}

pub(super) struct Subagents<'a> {
    client: Client,
    transcript: &'a Path,
    offsets: &'a mut Offsets,
    files: Vec<ListedFile>,
    /// The files with a row to hear, the one with the earliest row last.
    unread: Vec<Reader>,
    started: bool,
    allowance: u64,
    pub missed: Vec<Error>,
}

struct Reader {
    name: String,
    path: PathBuf,
    /// Open only once the file's time has come, since a session can have thousands.
    lines: Option<Lines<Source>>,
    format: Format,
    rows: Vec<Row>,
    at: Time,
    /// Where `rows` start and end.
    span: (u64, u64),
    heard_until: Option<Time>,
}

/// Claude Code keeps them in a folder named after the transcript.
pub(super) fn of_claude(transcript: &Path) -> Listing {
    let mut listing = Listing::default();
    let is_agent = |name: &str| name.starts_with("agent-") && name.ends_with(".jsonl");
    listing.walk(&transcript.with_extension("").join("subagents"), 0..=3, &is_agent);
    listing
}

impl<'a> Subagents<'a> {
    pub(crate) fn new(
        transcript: &'a Path,
        client: Client,
        Listing { files, missed }: Listing,
        offsets: &'a mut Offsets,
        allowance: u64,
    ) -> Self {
        let (unread, allowance) = (Vec::new(), allowance.max(LEAST_ALLOWANCE));
        Self { client, transcript, offsets, files, unread, started: false, allowance, missed }
    }

    /// Hears the rows written up to `until`. Returns false if the allowance ran out first.
    pub(crate) fn hear_until(
        &mut self,
        until: Time,
        listener: &mut dyn Listener,
        progress: &mut Progress,
    ) -> bool {
        if !std::mem::replace(&mut self.started, true) {
            for index in 0..self.files.len() {
                self.start(self.files[index].clone(), progress);
            }
        }
        while let Some(mut reader) = self.unread.pop_if(|reader| reader.at <= until) {
            if self.allowance == 0 {
                return false;
            }
            let (start, end) = reader.span;
            self.allowance = self.allowance.saturating_sub(end - start);
            self.offsets.note(&reader);
            self.offsets.latest_row = self.offsets.latest_row.max(Some(reader.at));
            for row in reader.rows.drain(..) {
                listener.hear(Row { author: Author::Subagent, ..row });
            }
            self.queue(reader, true, progress);
        }
        true
    }

    pub(crate) fn hear_rest(
        &mut self,
        listener: &mut dyn Listener,
        progress: &mut Progress,
    ) -> bool {
        let done = self.hear_until(Time::MAX_UTC, listener, progress);
        if done && self.missed.is_empty() {
            self.settle();
        }
        done
    }

    /// Hands on a row of the main file, unless a subagent's own file has it too.
    pub(crate) fn pass_on(
        &mut self,
        row: Row,
        listener: &mut dyn Listener,
        progress: &mut Progress,
    ) {
        if let Author::Relayed(agent) = &row.author
            && self.has_file(&file_name(agent))
        {
            return;
        }
        // Claude Code 2.0 kept the file beside the transcript, among those of all other sessions.
        for event in &row.events {
            if let Event::Returned(returned) = event
                && let Some(agent) = returned.agent.as_deref().filter(|id| folders::is_plain_id(id))
                && !self.has_file(&file_name(agent))
            {
                let path = self.transcript.with_file_name(file_name(agent));
                let metadata = or_missed(fs::metadata(&path).at("read", &path), &mut self.missed);
                if let Some(file) =
                    metadata.and_then(|it| ListedFile::new(file_name(agent), path, &it))
                {
                    self.files.push(file.clone());
                    self.start(file, progress);
                    self.allowance = self.allowance.max(LEAST_ALLOWANCE);
                    self.hear_until(row.at.unwrap_or(Time::MAX_UTC), listener, progress);
                }
            }
        }
        listener.hear(row);
    }

    fn has_file(&self, name: &str) -> bool {
        self.files.iter().any(|file| file.name == name)
    }

    fn start(&mut self, file: ListedFile, progress: &mut Progress) {
        let known = self.offsets.read.get(&file.name).copied();
        let settled = known.is_none() && Some(file.modified) <= self.offsets.settled_files;
        let offset = known.unwrap_or(0);
        if settled || offset >= file.len {
            return;
        }
        let format = self.offsets.formats.get(&file.name).cloned();
        let reader = Reader {
            format: format.unwrap_or_else(|| Format::new(self.client)),
            name: file.name,
            path: file.path,
            lines: None,
            rows: Vec::new(),
            at: Time::MIN_UTC,
            span: (offset, offset),
            heard_until: self.offsets.settled_rows.filter(|_| known.is_none()),
        };
        self.queue(reader, false, progress);
    }

    /// Reads the file's next rows, and puts it in its place in the queue if it has any.
    fn queue(&mut self, mut reader: Reader, keep_open: bool, progress: &mut Progress) {
        if or_missed(reader.read_next(progress), &mut self.missed).is_none() {
            return;
        }
        if reader.rows.is_empty() {
            self.offsets.note(&reader);
            return;
        }
        // A compressed file cannot be opened again in its middle.
        reader.lines.take_if(|_| !keep_open && reader.path.extension() != Some("zst".as_ref()));
        let later = |other: &Reader| (other.at, &other.name) > (reader.at, &reader.name);
        self.unread.insert(self.unread.partition_point(later), reader);
    }

    /// Forgets the oldest files by name, now that all were read to their ends.
    fn settle(&mut self) {
        if self.offsets.read.len() <= REMEMBERED_FILES {
            return;
        }
        self.files.sort_by_key(|file| std::cmp::Reverse(file.modified));
        let (newest, older) = self.files.split_at(self.files.len().min(REMEMBERED_FILES / 2));
        self.offsets.read.retain(|name, _| newest.iter().any(|file| file.name == *name));
        self.offsets.formats.retain(|name, _| self.offsets.read.contains_key(name));
        let forgotten = older.first().map(|file| file.modified);
        self.offsets.settled_files = self.offsets.settled_files.max(forgotten);
        self.offsets.settled_rows = self.offsets.latest_row;
    }
}

impl Offsets {
    fn note(&mut self, reader: &Reader) {
        self.read.insert(reader.name.clone(), reader.span.1);
        if reader.format != Format::Claude {
            self.formats.insert(reader.name.clone(), reader.format.clone());
        }
    }
}

impl Reader {
    fn read_next(&mut self, progress: &mut Progress) -> Result<()> {
        self.span.0 = self.span.1;
        let path = &self.path;
        let lines = match &mut self.lines {
            Some(lines) => lines,
            closed => closed.insert(Lines::new(Source::open_at(path, self.span.1)?, self.span.1)),
        };
        while self.rows.is_empty()
            && progress.read(lines, &mut self.format, &mut self.rows).at("read", path)?
        {
            self.rows.retain(|row| self.heard_until.is_none() || row.at > self.heard_until);
            self.span.1 = lines.offset();
        }
        self.at = self.rows.iter().find_map(|row| row.at).unwrap_or(self.at);
        Ok(())
    }
}

fn file_name(agent: &str) -> String {
    format!("agent-{agent}.jsonl")
}
