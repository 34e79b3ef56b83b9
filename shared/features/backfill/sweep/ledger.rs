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
use crate::log::FORMAT;
use crate::transcript::Found;
use crate::{Env, Error, Result};

pub(crate) const MAX_ATTEMPTS: u32 = 3;
const MAX_BYTES: u64 = 1 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Verdict {
    Recovered,
    SkippedSaved,
    SkippedTrivial,
    Error,
}

/// A transcript's size, and its modification time in nanoseconds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp(u64, i64);

impl Stamp {
    pub(crate) fn of(found: &Found) -> Self {
        Self(found.len, found.modified.timestamp_nanos_opt().unwrap_or_default())
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LedgerEntry {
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

impl LedgerEntry {
    pub(crate) fn new(path: &Path) -> Self {
        Self { path: path.to_string_lossy().into_owned(), ..Self::default() }
    }

    /// A sweep began to write this session's log, and did not see it through.
    pub(crate) fn is_half_done(&self) -> bool {
        self.pending && self.log.is_none()
    }

    pub(crate) fn is_on_its_last_try(&self) -> bool {
        self.attempts + 1 >= MAX_ATTEMPTS
    }
}

/// Why reading a transcript again could tell nothing new.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Settled {
    Unchanged,
    GivenUp,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    /// A hash of the settings that verdicts depend on.
    #[serde(default)]
    rules: String,
}

pub(crate) struct Ledger {
    path: PathBuf,
    rules: String,
    latest: HashMap<String, LedgerEntry>,
    /// How many entries the file holds, or `None` if it must be written anew.
    lines: Option<usize>,
    appender: Option<File>,
}

impl Ledger {
    pub(crate) fn path(env: &Env) -> PathBuf {
        env.state_dir.join("sweep-ledger.jsonl")
    }

    /// Under other `rules`, only the logs that wait for a push are remembered.
    pub(crate) fn load(env: &Env, rules: String) -> Result<Self> {
        let path = Self::path(env);
        let bytes = if_present(files::read(&path, MAX_BYTES))?.unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let header = text.lines().next().and_then(|line| serde_json::from_str::<Header>(line).ok());
        if let Some(header) = header.as_ref().filter(|header| header.format > FORMAT) {
            return Err(Error::newer_format(&path, header.format));
        }
        let current = header.is_some_and(|header| header.rules == rules);
        let entries: Vec<LedgerEntry> =
            text.lines().skip(1).filter_map(|line| serde_json::from_str(line).ok()).collect();
        let lines = (current && text.ends_with('\n')).then_some(entries.len());
        let mut latest: HashMap<_, _> =
            entries.into_iter().map(|entry| (entry.path.clone(), entry)).collect();
        latest.retain(|_, entry| current || entry.pending);
        Ok(Self { path, rules, latest, lines, appender: None })
    }

    pub(crate) fn get(&self, path: &Path) -> Option<&LedgerEntry> {
        self.latest.get(&*path.to_string_lossy())
    }

    pub(crate) fn settled(&self, found: &Found) -> Option<Settled> {
        let entry = self.get(&found.path).filter(|entry| entry.stamp == Stamp::of(found))?;
        match entry.verdict {
            Some(Verdict::Error) => (entry.attempts >= MAX_ATTEMPTS).then_some(Settled::GivenUp),
            Some(_) => Some(Settled::Unchanged),
            None => entry.log.as_ref().map(|_| Settled::Unchanged),
        }
    }

    /// The entry for a transcript as it is now: no verdict, but still owing what it owed.
    pub(crate) fn reopen(&self, found: &Found) -> LedgerEntry {
        let (old, stamp) = (self.get(&found.path).cloned().unwrap_or_default(), Stamp::of(found));
        let attempts = if old.stamp == stamp { old.attempts } else { 0 };
        let log = old.log.filter(|_| old.pending);
        LedgerEntry { stamp, attempts, pending: old.pending, log, ..LedgerEntry::new(&found.path) }
    }

    pub(crate) fn pending(&self) -> impl Iterator<Item = LedgerEntry> {
        self.latest.values().filter(|entry| entry.pending).cloned()
    }

    pub(crate) fn record(&mut self, entry: LedgerEntry) -> Result<()> {
        let line = json_line(&entry);
        self.latest.insert(entry.path.clone(), entry);
        let Some(lines) = &mut self.lines else { return self.rewrite() };
        *lines += 1;
        let file = match &mut self.appender {
            Some(file) => file,
            none => none.insert(files::open_private(&self.path, OpenOptions::new().append(true))?),
        };
        file.write_all(line.as_bytes()).at("write", &self.path)
    }

    /// Drops replaced lines and deleted transcripts, once they are many.
    pub(crate) fn tidy(&mut self, transcripts: usize) -> Result<()> {
        if self.lines.is_none_or(|lines| lines <= transcripts + transcripts / 4 + 50) {
            return Ok(());
        }
        self.latest.retain(|path, entry| {
            entry.pending || entry.stamp != Stamp::default() && Path::new(path).exists()
        });
        self.rewrite()
    }

    fn rewrite(&mut self) -> Result<()> {
        let mut text = json_line(&Header { format: FORMAT, rules: self.rules.clone() });
        text.extend(self.latest.values().map(json_line));
        (self.lines, self.appender) = (Some(self.latest.len()), None);
        files::write_hint(&self.path, text.as_bytes())
    }
}

/// A path that is not UTF-8 gives an empty line, and so is not remembered.
fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default() + "\n"
}
