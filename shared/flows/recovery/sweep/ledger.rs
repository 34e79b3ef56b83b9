//! What this machine's sweeps made of each transcript, so that an unchanged one is not read again.
//!
//! The file is a header and then one JSON line for each change; a path's last line holds. A line
//! torn by a kill costs only itself. The ledger is a hint: without it a sweep reads everything
//! again, and the logs themselves tell what is saved.

use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::error::{IoContext, if_present};
use crate::base::files;
use crate::document::FORMAT;
use crate::transcript::Found;
use crate::{Env, Error, Result};

pub const MAX_ATTEMPTS: u32 = 3;
const MAX_BYTES: u64 = 1 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Recovered,
    SkippedSaved,
    SkippedTrivial,
    Error,
}

/// A transcript's size, and its modification time in nanoseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(u64, i64);

impl Stamp {
    pub fn of(found: &Found) -> Self {
        Self(found.len, found.modified.timestamp_nanos_opt().unwrap_or_default())
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    /// The transcript, or the log that was made from orphaned checkpoints.
    pub path: String,
    pub stamp: Stamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    /// Where a session with no verdict began, which tells its project without a read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cwd: Option<PathBuf>,
    /// Set before a log is written, and until it is pushed if it must be.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub pending: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub log: Option<PathBuf>,
    /// Failures in a row.
    #[serde(skip_serializing_if = "is_zero")]
    pub attempts: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

impl Entry {
    pub fn new(path: &Path) -> Self {
        Self { path: path.to_string_lossy().into_owned(), ..Self::default() }
    }

    /// A sweep began to write this session's log, and did not see it through.
    pub fn is_half_done(&self) -> bool {
        self.pending && self.log.is_none()
    }

    /// Whether reading the transcript again could tell nothing new.
    pub fn settles(&self, stamp: Stamp) -> bool {
        self.stamp == stamp
            && match self.verdict {
                Some(Verdict::Error) => self.attempts >= MAX_ATTEMPTS,
                Some(_) => true,
                None => self.log.is_some(),
            }
    }
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    /// A hash of the settings that verdicts depend on.
    #[serde(default)]
    rules: String,
}

pub struct Ledger {
    path: PathBuf,
    rules: String,
    entries: HashMap<String, Entry>,
    /// How many entries the file holds, or `None` if it must be written anew.
    lines: Option<usize>,
    appender: Option<File>,
}

impl Ledger {
    pub fn path(env: &Env) -> PathBuf {
        env.state_dir.join("sweep-ledger.jsonl")
    }

    /// Under other `rules`, only the logs that wait for a push are remembered.
    pub fn load(env: &Env, rules: String) -> Result<Self> {
        let path = Self::path(env);
        let bytes = if_present(files::read(&path, MAX_BYTES))?.unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let mut lines = text.lines();
        let header = lines.next().and_then(|line| serde_json::from_str::<Header>(line).ok());
        if let Some(header) = header.as_ref().filter(|header| header.format > FORMAT) {
            return Err(Error::newer_format(&path, header.format));
        }
        let (mut entries, mut count) = (HashMap::with_capacity(bytes.len() / 160), 0);
        for entry in lines.filter_map(|line| serde_json::from_str::<Entry>(line).ok()) {
            entries.insert(entry.path.clone(), entry);
            count += 1;
        }
        let current = header.is_some_and(|header| header.rules == rules);
        if !current {
            entries.retain(|_, entry| entry.pending);
        }
        let lines = (current && bytes.ends_with(b"\n")).then_some(count);
        Ok(Self { path, rules, entries, lines, appender: None })
    }

    pub fn get(&self, path: &Path) -> Option<&Entry> {
        self.entries.get(path.to_string_lossy().as_ref())
    }

    /// The entry for a transcript as it is now: no verdict, but still owing what it owed.
    pub fn reopen(&self, found: &Found) -> Entry {
        let (old, stamp) = (self.get(&found.path).cloned().unwrap_or_default(), Stamp::of(found));
        let attempts = if old.stamp == stamp { old.attempts } else { 0 };
        let log = old.log.filter(|_| old.pending);
        Entry { stamp, attempts, pending: old.pending, log, ..Entry::new(&found.path) }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values()
    }

    pub fn record(&mut self, entry: Entry) -> Result<()> {
        let line = json_line(&entry);
        self.entries.insert(entry.path.clone(), entry);
        let Some(lines) = &mut self.lines else { return self.rewrite() };
        *lines += 1;
        let file = match &mut self.appender {
            Some(file) => file,
            none => none.insert(files::open_private(&self.path, OpenOptions::new().append(true))?),
        };
        file.write_all(line.as_bytes()).at("write", &self.path)
    }

    /// Drops replaced lines and deleted transcripts, once they are many.
    pub fn tidy(&mut self, transcripts: usize) -> Result<()> {
        if self.lines.is_none_or(|lines| lines <= transcripts + transcripts / 4 + 50) {
            return Ok(());
        }
        let is_transcript =
            |entry: &Entry| entry.stamp != Stamp::default() && Path::new(&entry.path).exists();
        self.entries.retain(|_, entry| entry.pending || is_transcript(entry));
        self.rewrite()
    }

    fn rewrite(&mut self) -> Result<()> {
        let mut text = json_line(&Header { format: FORMAT, rules: self.rules.clone() });
        text.extend(self.entries.values().map(json_line));
        (self.lines, self.appender) = (Some(self.entries.len()), None);
        files::write_hint(&self.path, text.as_bytes())
    }
}

/// A path that is not UTF-8 gives an empty line, and so is not remembered.
fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default() + "\n"
}
