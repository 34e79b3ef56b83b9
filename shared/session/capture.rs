//! Reads what is new in a session's transcript, and hands it on as Markdown.
//!
//! Invariant: the cursor is saved only after the checkpoints are durable. A kill in between makes
//! the next run read the same rows again, and merging by id absorbs them.

use std::path::{Path, PathBuf};

use super::checkpoints::{Mode, Writer, Written};
use super::describe::state_of;
use super::{Session, private, stored_turns};
use crate::base::hash;
use crate::facts::model::{Ending, SessionState, Turn};
use crate::facts::{self, Cursor, FullRead, Rules};
use crate::kept_out::{KeptOut, Markers};
use crate::log::session_log::Status;
use crate::log::{Document, evidence};
use crate::store::state::errors;
use crate::store::state::sessions::Progress;
use crate::{Error, Result, transcript};

/// Turns are held in memory for one slice of the transcript at a time.
const SLICE_BYTES: u64 = 2 << 20;

/// How much of a transcript one run reads. What is left waits for the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReadLimit {
    Hook,
    All,
}

impl ReadLimit {
    const HOOK_BYTES: u64 = 64 << 20;
}

/// What the caller knows of the latest turn that the transcript may not show yet.
#[derive(Debug, Clone, Copy)]
pub enum TurnEnd<'a> {
    Unknown,
    Ended(Ending, Option<&'a str>),
    /// The turn is saving the session now.
    Saving,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct CaughtUp {
    /// Nothing is left to read.
    pub at_end: bool,
    /// A checkpoint reached one of its thresholds.
    pub closed_checkpoint: bool,
}

/// The state of one reading of a transcript.
struct Reading {
    progress: Progress,
    kept_out: KeptOut,
    /// The latest turn that was handed on.
    last: Option<Turn>,
    skipped_lines: u32,
    /// Why some subagents' rows were not heard, in the latest slice that lacked any.
    missed: Vec<Error>,
}

impl Session<'_> {
    /// Adds to the checkpoints whatever the transcript has that they lack.
    pub fn catch_up(&mut self, limit: ReadLimit, end: TurnEnd<'_>) -> Result<CaughtUp> {
        self.restore_notes()?;
        let Some(path) = self.find_transcript() else {
            return Ok(CaughtUp { at_end: true, ..CaughtUp::default() });
        };
        let rules = self.space.rules();
        let mut reading = self.start_reading(&path)?;
        let withholds = !self.record.attended
            && self.record.captured_at.is_none()
            && !matches!(end, TurnEnd::Saving);
        if withholds && !reading.progress.cursor.state().is_worth_a_log() {
            let at_end = reading.read(&path, &rules, limit, end, &mut |_, _| Ok(()))?;
            if reading.progress.cursor.is_private() {
                return private::discard(self).and(Err(private::refusal()));
            }
            reading.progress.withheld = true;
            if !reading.progress.cursor.state().is_worth_a_log() {
                self.progress = Some(reading.progress);
                self.report_missed(&reading.missed)?;
                return Ok(CaughtUp { at_end, closed_checkpoint: false });
            }
        }
        self.record.attended =
            self.record.attended || reading.progress.cursor.state().is_conversation();
        if reading.progress.withheld {
            reading = self.read_afresh(&path)?;
        }

        let Progress { cursor, known, .. } = &reading.progress;
        let root =
            cursor.root().map_or_else(|| root_of(&path), |root| Ok(Some(root.to_owned())))?;
        let mut writer = Writer::new(self, self.facts_front(root.as_deref(), known), Mode::Live);
        let (has_log, mut is_first) = (known.until > 0, true);
        let at_end = reading.read(&path, &rules, limit, end, &mut |turn, added| {
            let edited =
                std::mem::take(&mut is_first).then(|| self.edited_turn(&path, turn, has_log));
            writer.add_turn(turn, edited.transpose()?.flatten().or(Some(added)))
        })?;
        if reading.progress.cursor.is_private() {
            return private::discard(self).and(Err(private::refusal()));
        }
        let Reading { mut progress, last, skipped_lines, missed, .. } = reading;
        let now = progress.cursor.state();
        let has_news =
            last.is_some() || (now.title != progress.title && self.record.checkpoint.is_some());
        if has_news {
            writer.describe(&now, last.as_ref())?;
            progress.title = now.title;
        }
        let written = writer.finish()?;
        let before = self.record.checkpoint.as_ref().map(|last| last.file_name.clone());
        let closed_checkpoint = self.note_written(written)?;
        if has_news {
            self.note_files(&mut progress, before, now.through)?;
        }
        self.progress = Some(progress);
        self.report_missed(&missed)?;
        if skipped_lines > 0 {
            let message = format!(
                "skipped {skipped_lines} line(s) past the size limit in {}",
                path.display()
            );
            errors::record(self.space.env, &message)?;
        }
        Ok(CaughtUp { at_end, closed_checkpoint })
    }

    /// Notes the checkpoints that were just written, from the one that was open `before`.
    fn note_files(
        &self,
        progress: &mut Progress,
        before: Option<String>,
        through: Option<String>,
    ) -> Result<()> {
        let Some(last) = &self.record.checkpoint else { return Ok(()) };
        let path = self.space.store.checkpoint_dir().join(&last.file_name);
        if before.as_ref() != Some(&last.file_name) {
            for file in self.checkpoints()? {
                progress.known.files.note(&file.path, None)?;
            }
        }
        progress.known.files.note(&path, through)
    }

    fn report_missed(&mut self, missed: &[Error]) -> Result<()> {
        self.has_more_to_read = missed.iter().any(Error::is_passing);
        let record = |cause| errors::record(self.space.env, &facts::without_subagent(cause));
        missed.first().map_or(Ok(()), record)
    }

    /// Stores the turns of a transcript that was read whole, as far as the store lacks them.
    pub fn take_in(&mut self, path: &Path, whole: &FullRead) -> Result<()> {
        self.restore_notes()?;
        let written = self.write_whole(path, whole, Mode::Bulk)?;
        self.note_written(written).map(drop)
    }

    pub(super) fn write_whole(&self, path: &Path, whole: &FullRead, mode: Mode) -> Result<Written> {
        let root = whole.state.root.as_deref();
        let known = stored_turns::find(self, path, root)?;
        let mut writer = Writer::new(self, self.facts_front(root, &known), mode);
        let mut last = None;
        for turn in whole.turns.iter().filter(|turn| !turn.housekeeping) {
            if !known.has(turn) && !known.was_deleted(turn) {
                let edited = last.is_none().then(|| self.edited_turn(path, turn, known.until > 0));
                writer.add_turn(turn, edited.transpose()?.flatten())?;
                last = Some(turn);
            }
        }
        if last.is_some() {
            writer.describe(&whole.state, last)?;
        }
        writer.finish()
    }

    /// All that is stored of the session, as one log.
    pub fn stored(&self) -> Result<Document> {
        let (logs, checkpoints) = self.with_index(|index| stored_turns::own_files(self, index))?;
        let [mut logs, checkpoints] = [logs, checkpoints]
            .map(|files| files.into_iter().map(|file| file.document).collect::<Vec<_>>());
        let date = checkpoints
            .first()
            .and_then(|first| first.front.day())
            .unwrap_or(self.space.env.today());
        let mut log =
            logs.pop().unwrap_or_else(|| Document::new_log(self.token(), date, Status::AutoSaved));
        logs.iter_mut().for_each(|earlier| earlier.preamble.clear());
        log.absorb([logs, checkpoints].concat());
        Ok(log)
    }

    /// Like [`Self::stored`], with what the transcript has beyond that. This writes nothing.
    pub fn preview(&mut self) -> Result<Document> {
        let mut log = self.stored()?;
        let Some(path) = self.find_transcript() else { return Ok(log) };
        let (mut reading, mut fresh) = (self.start_reading(&path)?, Vec::new());
        reading.read(
            &path,
            &self.space.rules(),
            ReadLimit::All,
            TurnEnd::Unknown,
            &mut |_, added| {
                fresh.push(added);
                Ok(())
            },
        )?;
        if reading.progress.cursor.is_private() {
            return Err(private::refusal());
        }
        fresh.extend(
            reading.last.map(|last| {
                state_of(&self.identity_front(), &reading.progress.cursor.state(), &last)
            }),
        );
        log.absorb(fresh);
        Ok(log)
    }

    /// Where the session stands after the last catch-up.
    pub fn state(&self) -> Option<SessionState> {
        self.progress.as_ref().map(|progress| progress.cursor.state())
    }

    fn find_transcript(&mut self) -> Option<PathBuf> {
        let record = &mut self.record;
        let found = transcript::locate(
            self.space.env,
            record.client,
            record.session_id.as_ref()?,
            record.transcript.as_deref(),
        )?;
        record.transcript = Some(found.clone());
        Some(found)
    }

    /// Goes on from the cursor, unless the transcript or the store is no longer what it describes.
    fn start_reading(&mut self, path: &Path) -> Result<Reading> {
        let dir = self.space.store.checkpoint_dir();
        let is_gone =
            self.record.checkpoint.take_if(|last| !dir.join(&last.file_name).is_file()).is_some();
        if let Some(mut progress) = self.progress.clone()
            && !is_gone
            && progress.cursor.fits(path)?
            && progress.known.files.are_intact(self.record.log.as_deref())?
        {
            return self.reading(path, progress);
        }
        self.progress = None;
        self.read_afresh(path)
    }

    fn read_afresh(&self, path: &Path) -> Result<Reading> {
        let known = stored_turns::find(self, path, root_of(path)?.as_deref())?;
        let cursor = Cursor::new(self.record.client);
        self.reading(
            path,
            Progress { cursor, known, last_added: None, title: None, withheld: false },
        )
    }

    fn reading(&self, path: &Path, progress: Progress) -> Result<Reading> {
        let markers = Markers::new(self.space.env);
        let kept_out = match self.record.listed_at_birth {
            true => markers.of_session(self.token(), self.record.client)?,
            false => markers.of_transcript(path)?,
        };
        Ok(Reading { progress, kept_out, last: None, skipped_lines: 0, missed: Vec::new() })
    }
}

/// Without it, a fork would repeat its parent's turns.
fn root_of(transcript: &Path) -> Result<Option<String>> {
    Ok(transcript::opening(transcript)?.and_then(|opening| opening.root))
}

type Sink<'s> = dyn FnMut(&Turn, Document) -> Result<()> + 's;

impl Reading {
    /// Hands on each turn that is new or has changed, and says whether the end was reached.
    fn read(
        &mut self,
        path: &Path,
        rules: &Rules,
        limit: ReadLimit,
        end: TurnEnd<'_>,
        sink: &mut Sink<'_>,
    ) -> Result<bool> {
        let limit = if limit == ReadLimit::Hook {
            self.progress.cursor.offset().saturating_add(ReadLimit::HOOK_BYTES)
        } else {
            u64::MAX
        };
        let mut slices = (limit - self.progress.cursor.offset()).div_ceil(SLICE_BYTES);
        let at_end = loop {
            let (offset, stored_until) = (self.progress.cursor.offset(), self.progress.known.until);
            let replaying = offset < stored_until;
            let until = (offset + SLICE_BYTES).min(if replaying { stored_until } else { u64::MAX });
            let mut closed = Vec::new();
            let keep = &mut |turn| closed.push(turn);
            let (advanced, missed) =
                self.progress.cursor.advance(path, rules, &self.kept_out, until, keep)?;
            if !missed.is_empty() {
                self.missed = missed;
            }
            if replaying && self.progress.cursor.offset() >= stored_until {
                // The log's last turn is still open here, and a person may have deleted it.
                let Progress { cursor, known, .. } = &mut self.progress;
                if let Some(last) = cursor.open_turn() {
                    known.turns.entry(last.id).or_insert((known.until_rev, String::new()));
                }
            } else if !replaying {
                self.skipped_lines += advanced.oversize_lines;
                closed.into_iter().try_for_each(|turn| self.offer(turn, sink))?;
            }
            slices -= 1;
            if advanced.at_end || slices == 0 || self.progress.cursor.offset() >= limit {
                break advanced.at_end;
            }
        };
        let cursor = &mut self.progress.cursor;
        match end {
            TurnEnd::Ended(ending, reply) if at_end => cursor.end_turn(ending, reply, rules),
            TurnEnd::Saving => cursor.mark_wrapped(),
            _ => {}
        }
        let open =
            cursor.open_turn().filter(|_| at_end || cursor.offset() > self.progress.known.until);
        let open_id = open.as_ref().map(|turn| turn.id.clone());
        open.into_iter().try_for_each(|turn| self.offer(turn, sink))?;
        if at_end {
            self.progress.known.turns.retain(|id, _| Some(id) == open_id.as_ref());
        }
        Ok(at_end)
    }

    fn offer(&mut self, turn: Turn, sink: &mut Sink<'_>) -> Result<()> {
        if turn.housekeeping {
            return Ok(());
        }
        let added = evidence::of_turn(&turn);
        let digest =
            Some(hash::prefix(format!("{} {:?}\n{}", turn.id, turn.ending, added.readable()), 12));
        if self.progress.last_added != digest && !self.progress.known.has(&turn) {
            sink(&turn, added)?;
            (self.progress.last_added, self.last) = (digest, Some(turn));
        }
        Ok(())
    }
}
