//! What this machine's sweeps made of each transcript, so that an unchanged one is not read again.
//!
//! The file is a header and then one JSON line for each change; a path's last line holds. A line
//! torn by a kill costs only itself. The ledger is a hint: without it a sweep reads everything
//! again, and the logs themselves tell what is saved.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::base::error::{IoContext, if_present};
use crate::base::{files, text};
use crate::log::FORMAT;
use crate::transcript::Found;
use crate::{Env, Error, Result};

pub const MAX_ATTEMPTS: u32 = 3;
const USUAL_LINE_BYTES: usize = 300;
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

    pub fn is_on_its_last_try(&self) -> bool {
        self.attempts + 1 >= MAX_ATTEMPTS
    }
}

/// The part of an entry that every sweep needs, which is read without copying a path.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Gist<'a> {
    #[serde(borrow)]
    path: Cow<'a, str>,
    stamp: Stamp,
    verdict: Option<Verdict>,
    pending: bool,
    log: Option<IgnoredAny>,
    attempts: u32,
}

impl<'a> Gist<'a> {
    fn of(line: &'a str) -> Option<Self> {
        Self::of_usual(line).or_else(|| serde_json::from_str(line).ok())
    }

    /// Nearly all lines are of a finished session, and a sweep with nothing new does little else
    /// than read them. This takes one that is spelled as [`json_line`] spells it.
    fn of_usual(line: &'a str) -> Option<Self> {
        let until = |text: &'a str, end: u8| {
            Some(text.split_at(memchr::memchr2(end, b'\\', text.as_bytes())?))
        };
        let (path, rest) = until(line.strip_prefix(r#"{"path":""#)?, b'"')?;
        let (len, rest) = until(rest.strip_prefix(r#"","stamp":["#)?, b',')?;
        let (time, rest) = until(rest.strip_prefix(',')?, b']')?;
        let verdict = match rest.strip_prefix(r#"],"verdict":"#)? {
            r#""skipped-saved"}"# => Verdict::SkippedSaved,
            r#""skipped-trivial"}"# => Verdict::SkippedTrivial,
            rest => {
                let (_, end) = until(rest.strip_prefix(r#""recovered","log":""#)?, b'"')?;
                (end == r#""}"#).then_some(Verdict::Recovered)?
            }
        };
        let stamp = Stamp(len.parse().ok()?, time.parse().ok()?);
        Some(Self { path: path.into(), stamp, verdict: Some(verdict), ..Self::default() })
    }
}

/// Why reading a transcript again could tell nothing new.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Settled {
    Unchanged,
    GivenUp,
}

/// A path's last line.
struct Line {
    span: Range<usize>,
    stamp: Stamp,
    settled: Option<Settled>,
    pending: bool,
}

impl Line {
    fn of(gist: &Gist, span: Range<usize>) -> Self {
        let settled = match gist.verdict {
            Some(Verdict::Error) => (gist.attempts >= MAX_ATTEMPTS).then_some(Settled::GivenUp),
            Some(_) => Some(Settled::Unchanged),
            None => gist.log.map(|_| Settled::Unchanged),
        };
        Self { span, stamp: gist.stamp, settled, pending: gist.pending }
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
    /// The file, and what was recorded since.
    text: String,
    latest: HashMap<Box<str>, Line>,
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
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|torn| String::from_utf8_lossy(torn.as_bytes()).into_owned());
        let header = text.lines().next().and_then(|line| serde_json::from_str::<Header>(line).ok());
        if let Some(header) = header.as_ref().filter(|header| header.format > FORMAT) {
            return Err(Error::newer_format(&path, header.format));
        }
        let current = header.is_some_and(|header| header.rules == rules);
        let can_append = current && text.ends_with('\n');
        let latest = HashMap::with_capacity(text.len() / USUAL_LINE_BYTES);
        let mut ledger = Self { path, rules, text, latest, lines: None, appender: None };
        if !ledger.text.ends_with('\n') {
            ledger.text.push('\n');
        }
        let count = ledger.take_in(ledger.text.find('\n').map_or(0, |header| header + 1));
        ledger.latest.retain(|_, line| current || line.pending);
        ledger.lines = can_append.then_some(count);
        Ok(ledger)
    }

    /// Notes the lines of the text from an offset on, and counts them.
    fn take_in(&mut self, mut start: usize) -> usize {
        let mut count = 0;
        for line in text::lines(&self.text[start..]) {
            let span = start..start + line.len() + 1;
            start = span.end;
            if let Some(gist) = Gist::of(line) {
                self.latest.insert(gist.path.as_ref().into(), Line::of(&gist, span));
                count += 1;
            }
        }
        count
    }

    fn line(&self, path: &Path) -> Option<&Line> {
        self.latest.get(&*path.to_str().map_or_else(|| path.to_string_lossy(), Cow::Borrowed))
    }

    fn entry(&self, line: &Line) -> Option<Entry> {
        serde_json::from_str(&self.text[line.span.clone()]).ok()
    }

    pub fn get(&self, path: &Path) -> Option<Entry> {
        self.entry(self.line(path)?)
    }

    pub fn settled(&self, found: &Found) -> Option<Settled> {
        self.line(&found.path).filter(|line| line.stamp == Stamp::of(found))?.settled
    }

    /// The entry for a transcript as it is now: no verdict, but still owing what it owed.
    pub fn reopen(&self, found: &Found) -> Entry {
        let (old, stamp) = (self.get(&found.path).unwrap_or_default(), Stamp::of(found));
        let attempts = if old.stamp == stamp { old.attempts } else { 0 };
        let log = old.log.filter(|_| old.pending);
        Entry { stamp, attempts, pending: old.pending, log, ..Entry::new(&found.path) }
    }

    pub fn pending(&self) -> impl Iterator<Item = Entry> {
        self.latest.values().filter(|line| line.pending).filter_map(|line| self.entry(line))
    }

    pub fn record(&mut self, entry: Entry) -> Result<()> {
        let (line, start) = (json_line(&entry), self.text.len());
        self.text.push_str(&line);
        self.take_in(start);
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
        self.latest.retain(|path, line| {
            line.pending || line.stamp != Stamp::default() && Path::new(&**path).exists()
        });
        self.rewrite()
    }

    fn rewrite(&mut self) -> Result<()> {
        let mut text = json_line(&Header { format: FORMAT, rules: self.rules.clone() });
        text.extend(self.latest.values().map(|line| &self.text[line.span.clone()]));
        (self.lines, self.appender) = (Some(self.latest.len()), None);
        files::write_hint(&self.path, text.as_bytes())
    }
}

/// A path that is not UTF-8 gives an empty line, and so is not remembered.
fn json_line(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap_or_default() + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_finished_session_is_read_the_quick_way_unless_its_line_is_torn_or_escaped() {
        let logged = (Verdict::Recovered, Some(PathBuf::from("/logs/é}.md")));
        for (verdict, log) in
            [logged, (Verdict::SkippedSaved, None), (Verdict::SkippedTrivial, None)]
        {
            let (stamp, verdict) = (Stamp(12, -34), Some(verdict));
            let entry = Entry { stamp, verdict, log, ..Entry::new(Path::new("/a,b].jsonl")) };
            let written = json_line(&entry);
            let line = written.trim_end();
            let gist = Gist::of_usual(line).unwrap();
            assert_eq!((&*gist.path, gist.stamp, gist.verdict), ("/a,b].jsonl", stamp, verdict));
            assert!(line.char_indices().all(|(cut, _)| Gist::of(&line[..cut]).is_none()));

            let escaped = json_line(&Entry { path: r"C:\a".into(), ..entry.clone() });
            assert_eq!(Gist::of(escaped.trim_end()).unwrap().path, r"C:\a");
            let pending = json_line(&Entry { pending: true, ..entry });
            assert!(Gist::of(pending.trim_end()).unwrap().pending);
        }
    }
}
