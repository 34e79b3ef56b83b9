//! Writes a past session's log.

use std::path::PathBuf;

use serde::Serialize;

use super::{PastSession, State};
use crate::base::files;
use crate::base::hash;
use crate::log::session_log::Status;
use crate::log::{Document, Kind, body};
use crate::session::Session;
use crate::session::fold::Closing;
use crate::store::LockWait;
use crate::{Error, Result};

#[derive(Debug, Serialize)]
pub struct Rebuilt {
    pub log: PathBuf,
    pub title: Option<String>,
    /// False when the log had all of the session already.
    pub written: bool,
    pub unverified: bool,
    pub warnings: Vec<String>,
}

impl PastSession<'_> {
    /// Writes the session's log, or adds what is new to the one it has. With `reviewed` prose, the
    /// log counts as wrapped up by a person. There is no log if it has no turn of its own.
    pub(super) fn rebuild(&self, reviewed: Option<&str>) -> Result<Option<Rebuilt>> {
        let rebuilt = self.rebuild_unnoted(reviewed);
        self.project.note_recent();
        rebuilt
    }

    /// The same for one of many sessions, after which [`super::ProjectCache::note_recent`] is due.
    pub(super) fn rebuild_unnoted(&self, reviewed: Option<&str>) -> Result<Option<Rebuilt>> {
        let mut session = self.take_session()?.ok_or_else(|| {
            Error::failed(
                "this session is excluded or forgotten, so it gets no log",
                "see `exclude` in `wrapup config`",
            )
        })?;
        let closing = self.closing(session.record.captured_at.is_none() && reviewed.is_none());
        let (mut folded, entry) = session.fold_whole(&self.path, &self.full, closing.clone())?;
        // A review's fold notes the log itself.
        entry
            .filter(|_| reviewed.is_none())
            .into_iter()
            .for_each(|log| self.project.note_soon(log));
        if let Some(text) = reviewed {
            // Folded second, so that the log is dated the day of the session and not of its review.
            let prose = self.project.rules.redactor.redact(text);
            session.add(body::parse(&prose, Kind::Wrap, session.space.env.now), false)?;
            folded = session.fold(Closing { status: Status::Wrapped, ..closing })?;
        }
        session.save()?;
        if folded.was_overtaken() {
            return Err(Error::failed("its files changed while they were folded", "try again"));
        }
        let log = folded.log.or_else(|| self.index.logs_of(session.token()).pop());
        if let Some(log) = log.as_ref().filter(|_| folded.published.is_none()) {
            // The sweep that named it may have died before it made the name durable.
            files::sync_dir(files::parent_of(log))?;
        }
        let unverified = folded.published.as_ref().is_some_and(Document::is_unverified);
        let (title, written) = (self.full.state.title.clone(), folded.published.is_some());
        Ok(log.map(|log| Rebuilt { log, title, written, unverified, warnings: folded.warnings }))
    }

    /// The session under its lock, unless it is excluded or forgotten.
    fn take_session(&self) -> Result<Option<Session<'_>>> {
        if matches!(self.state, State::Excluded | State::Forgotten) {
            return Ok(None);
        }
        let token = hash::token(&self.session_id);
        let mut session =
            Session::of_token(&self.project.for_writing()?, &token, LockWait::Command)?;
        // It may have been forgotten since it was read.
        if session.space.is_forgotten(&token) {
            return Ok(None);
        }
        if session.record.captured_at.is_none() {
            session.space.store = self.store.clone();
        }
        if session.space.store == self.store {
            session.share_index(&self.index);
        }
        session.record.session_id = Some(self.session_id.clone());
        (session.record.client, session.record.attended) =
            (self.full.client, !self.full.state.unattended);
        Ok(Some(session))
    }

    fn closing(&self, unverified: bool) -> Closing {
        let scope = Some(self.scope.clone());
        Closing { can_wait: true, unverified, scope, ..Closing::new(Status::Recovered) }
    }
}
