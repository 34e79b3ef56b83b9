//! Writes a session's checkpoints: each is filled up to a threshold, and then the next is opened.

use std::collections::HashSet;

use chrono::{DateTime, Local, TimeDelta, Utc};

use super::Session;
use super::describe::describe;
use crate::Result;
use crate::base::encoding::Encoding;
use crate::base::files;
use crate::facts::model::{SessionState, Turn};
use crate::log::{Document, Frontmatter, evidence, state};
use crate::session::fold::Unwritten;
use crate::store::names::CheckpointName;
use crate::store::state::process::Liveness;
use crate::store::state::sessions::LastCheckpoint;
use crate::store::{CheckpointFile, Stored};

/// Every Stop rewrites the open checkpoint, so its size bounds a Stop's cost.
const MAX_BYTES: usize = 96 << 10;
const MAX_BULK_BYTES: usize = 4 << 20;
/// After a wrap-up or a reset, no note is asked for during this time.
const QUIET: TimeDelta = TimeDelta::seconds(60);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    Live,
    /// For a transcript that is folded at once, and so needs no small checkpoints.
    Bulk,
    /// The same, but the checkpoints are handed back and not written.
    Unwritten,
}

pub(super) struct Writer<'s, 'a> {
    session: &'s Session<'a>,
    /// The keys that each new checkpoint starts with.
    identity: Frontmatter,
    open: Option<Open>,
    mode: Mode,
    has_note: bool,
    written: Written,
}

/// What a writer did, for the session's record.
#[derive(Default)]
pub(super) struct Written {
    last: Option<LastCheckpoint>,
    closed: bool,
    pub unwritten: Vec<Unwritten>,
}

struct Open {
    stored: Stored,
    opened_at: DateTime<Utc>,
    closed: bool,
    turns: HashSet<String>,
    bytes: usize,
    /// Merged in all at once, when the checkpoint is written.
    additions: Vec<Document>,
    dirty: bool,
}

impl<'s, 'a> Writer<'s, 'a> {
    pub(crate) fn new(session: &'s Session<'a>, identity: Frontmatter, mode: Mode) -> Self {
        Self { session, identity, open: None, mode, has_note: false, written: Written::default() }
    }

    /// `rendered` is [`evidence::of_turn`], if the caller has it already.
    pub(crate) fn add_turn(&mut self, turn: &Turn, rendered: Option<Document>) -> Result<()> {
        self.load_last();
        if self.open.as_ref().is_some_and(|open| {
            (open.closed || self.is_due(open)) && !open.turns.contains(&turn.id)
        }) {
            self.written.closed |= self.open.as_ref().is_some_and(|open| !open.closed);
            self.flush()?;
        }
        // A transcript without times gives its turns the epoch.
        let known_at = Some(turn.at).filter(|at| at.timestamp() > 0);
        let now = self.session.space.env.now;
        let at = known_at.map_or(now, |at| at.with_timezone(&Local));
        let open = self.open_or_create(at)?;
        let (added, bytes) = match rendered {
            Some(added) => {
                let bytes = added.all_items().map(|item| item.text.len()).sum();
                (added, bytes)
            }
            // Thousands of small documents would be slow to keep and to free.
            None => {
                let mut added = open.additions.pop().unwrap_or_default();
                let bytes = evidence::add_turn(&mut added, turn);
                (added, bytes)
            }
        };
        open.additions.push(added);
        if open.turns.insert(turn.id.clone()) {
            open.bytes += bytes;
        }
        open.touch(at, turn.changed);
        Ok(())
    }

    /// Records where the session stands, in the checkpoint that has its latest turn.
    pub(crate) fn describe(&mut self, now: &SessionState, last: Option<&Turn>) -> Result<()> {
        self.load_last();
        if let Some(open) = &mut self.open {
            describe(&mut open.stored.document.front, now);
            open.additions.extend(last.map(|last| state::of_session(now, last)));
            open.dirty = true;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> Result<Written> {
        let is_due = self.open.as_ref().is_some_and(|open| !open.closed && self.is_due(open));
        self.open.iter_mut().for_each(|open| open.closed |= is_due);
        self.written.closed |= is_due;
        self.flush()?;
        Ok(self.written)
    }

    fn is_due(&self, open: &Open) -> bool {
        let (env, limits) = (self.session.space.env, &self.session.space.config.checkpoint);
        if self.mode != Mode::Live {
            return open.bytes >= MAX_BULK_BYTES;
        }
        open.turns.len() >= limits.messages.get() as usize
            || (env.now.to_utc() - open.opened_at).num_minutes() >= limits.minutes.get().into()
            || open.bytes >= MAX_BYTES
    }

    /// Reads the checkpoint last written. One that cannot be read is left alone.
    fn load_last(&mut self) {
        let Some(last) = self
            .session
            .record
            .checkpoint
            .as_ref()
            .filter(|_| self.open.is_none() && self.written.last.is_none())
        else {
            return;
        };
        let Ok(stored) =
            Stored::read_own(&self.session.space.store.checkpoint_dir().join(&last.file_name))
        else {
            return;
        };
        let turns =
            stored.document.turns().filter_map(|turn| Some(turn.id()?.to_owned())).collect();
        let bytes = stored.bytes.len();
        self.open = Some(Open {
            stored,
            opened_at: last.opened_at,
            closed: last.closed,
            turns,
            bytes,
            additions: Vec::new(),
            dirty: false,
        });
    }

    fn open_or_create(&mut self, first_at: DateTime<Local>) -> Result<&mut Open> {
        let open = match self.open.take() {
            Some(open) => open,
            None => self.create(first_at)?,
        };
        Ok(self.open.insert(open))
    }

    fn create(&self, first_at: DateTime<Local>) -> Result<Open> {
        let Session { space, record, .. } = self.session;
        // What is recovered later is filed under the day when it happened.
        let is_live = self.mode == Mode::Live
            && self.session.listed
            && (record.left.is_some() || record.liveness() != Liveness::Dead);
        let date =
            if is_live { space.env.today() } else { first_at.date_naive().min(space.env.today()) };
        // Names give the fold its order, so they never go back, whatever the clock or the zone does.
        let last = self.written.last.as_ref().or(record.checkpoint.as_ref());
        let last = last.and_then(|last| CheckpointName::parse(&last.file_name));
        let date = last.map_or(date, |last| last.date.max(date));
        // A listing would not show this run's earlier checkpoints if they were never written.
        let previous = self
            .written
            .last
            .as_ref()
            .and_then(|last| CheckpointName::parse(&last.file_name))
            .filter(|name| name.date == date);
        let CheckpointFile { name, path } = match previous {
            Some(name) => {
                space.store.checkpoint_at(CheckpointName { number: name.number + 1, ..name })
            }
            None => space.store.next_checkpoint(&record.token, date)?,
        };
        let front = Frontmatter::of_checkpoint(&record.token, date, name.number);
        let mut document = Document { front, ..Document::default() };
        document.describe_as(&self.identity);
        let stored = Stored { path, document, encoding: Encoding::default(), bytes: Vec::new() };
        Ok(Open {
            stored,
            opened_at: space.env.now.to_utc(),
            closed: false,
            turns: HashSet::new(),
            bytes: 0,
            additions: Vec::new(),
            dirty: false,
        })
    }

    fn flush(&mut self) -> Result<()> {
        let Some(Open { mut stored, opened_at, closed, additions, dirty, .. }) = self.open.take()
        else {
            return Ok(());
        };
        let file_name = files::name_of(&stored.path);
        if dirty && self.mode == Mode::Unwritten {
            self.written.unwritten.push(Unwritten::new(stored.path, stored.document, additions));
        } else if dirty {
            stored.document.merge(additions);
            self.session.space.project.clone().register()?;
            if stored.bytes.is_empty() {
                self.session.space.project.ignore_checkpoints()?;
            }
            // Turns can be read from the transcript again, but a note cannot.
            stored.save_by(if self.has_note { files::write } else { files::write_repeatable })?;
        }
        self.written.last = Some(LastCheckpoint { file_name, opened_at, closed });
        Ok(())
    }
}

impl Open {
    fn touch(&mut self, at: DateTime<Local>, changed: bool) {
        let front = &mut self.stored.document.front;
        // Turns that are read again may be older than a note that was restored before them.
        if front.started().is_none_or(|started| at < started) {
            front.set_started(at);
        }
        front.set_changed(changed || front.changed() == Some(true));
        self.dirty = true;
    }
}

impl Session<'_> {
    /// Stores something that a person or a model wrote, which must be redacted already.
    /// With `is_change`, the session then owes a wrap-up as if it had changed a file.
    pub fn add(&mut self, written: Document, is_change: bool) -> Result<()> {
        self.add_at(written, is_change, self.space.env.now)
    }

    pub(super) fn add_at(
        &mut self,
        written: Document,
        is_change: bool,
        at: DateTime<Local>,
    ) -> Result<()> {
        let mut writer = Writer::new(self, self.identity_front(), Mode::Live);
        writer.has_note = true;
        writer.load_last();
        let open = writer.open_or_create(at)?;
        open.touch(at, is_change);
        open.additions.push(written);
        if is_change {
            open.stored.document.front.set_ended(at);
        }
        writer.flush()?;
        let written = writer.written;
        self.note_written(written)?;
        self.spare_notes();
        Ok(())
    }

    /// Closes the open checkpoint, so that the next turn opens another with fresh counters.
    /// Returns its name, if one was open.
    pub fn reset_checkpoint(&mut self) -> Option<String> {
        self.record.quiet_until = Some(self.space.env.now.to_utc() + QUIET);
        let last = self.record.checkpoint.as_mut().filter(|last| !last.closed)?;
        last.closed = true;
        Some(last.file_name.clone())
    }

    /// Takes note of what a writer did, and says whether it closed a checkpoint.
    pub(super) fn note_written(&mut self, written: Written) -> Result<bool> {
        if written.last.is_some() {
            self.record.checkpoint = written.last;
            self.record.captured_at = Some(self.space.env.now.to_utc());
            self.space.project.register()?;
        }
        Ok(written.closed)
    }
}
