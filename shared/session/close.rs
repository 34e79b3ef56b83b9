//! Closes a session: catches up, snapshots its thread, folds, and takes it off the list once nothing is left.

use std::path::Path;

use super::checkpoints::Mode;
use super::{ReadLimit, Session, TurnEnd};
use crate::Result;
use crate::facts::FullRead;
use crate::log::session_log::Status;
use crate::session::fold::{Closing, Fold, Folded, Reason};
use crate::store::state::process::Liveness;
use crate::store::state::recent::RecentLog;
use crate::store::state::sessions::{Left, Record};
use crate::store::{LockWait, Stored};

/// What the features do with a closing session while its checkpoints still exist. It returns a
/// warning if that failed, and the close goes on.
pub type BeforeFold = fn(&Session<'_>, LockWait) -> Option<String>;

pub enum Closed {
    Folded(Box<Folded>),
    /// The transcript is longer than this run may read. A later one goes on.
    Later,
}

impl Session<'_> {
    /// Closes a session that its client is ending now, so that git can say how it leaves things.
    pub fn end(&mut self, before_fold: BeforeFold) -> Result<Closed> {
        self.finish(ReadLimit::Hook, true, before_fold)
    }

    /// Closes a session that its client ended earlier, or has died under.
    pub fn close(&mut self, limit: ReadLimit, before_fold: BeforeFold) -> Result<Closed> {
        self.finish(limit, false, before_fold)
    }

    fn finish(
        &mut self,
        limit: ReadLimit,
        asks_git: bool,
        before_fold: BeforeFold,
    ) -> Result<Closed> {
        let status = self.closing_status();
        let caught_up = self.catch_up(limit, TurnEnd::Unknown);
        if caught_up.as_ref().is_ok_and(|caught_up| !caught_up.at_end) {
            return self.save().map(|()| Closed::Later);
        }
        let recorded =
            if asks_git && caught_up.is_ok() { self.record_repository() } else { Ok(()) };
        let wait = if limit == ReadLimit::Hook { LockWait::Hook } else { LockWait::Command };
        let warning = before_fold(self, wait);
        // A transcript that cannot be read must not keep the checkpoints from their log.
        let folded =
            self.fold(Closing { can_wait: limit == ReadLimit::Hook, ..Closing::new(status) });
        let is_done =
            |folded: &Folded| folded.left.iter().all(|(_, reason)| *reason == Reason::Unread);
        // A second close that adds nothing gives up, or a bad disk would be tried at every start.
        let is_worth_a_try =
            self.has_more_to_read && folded.as_ref().is_ok_and(|folded| folded.published.is_some());
        if caught_up.is_ok()
            && !is_worth_a_try
            && folded.as_ref().is_ok_and(is_done)
            && self.record.liveness() != Liveness::Alive
        {
            Record::unlist(self.space.env, &self.lock, self.token())?;
            self.listed = false;
        }
        let saved = self.save();
        let mut folded = caught_up.and(folded)?;
        folded.warnings.extend(warning);
        folded
            .warnings
            .extend(recorded.err().map(|it| format!("git's answer is not in the log: {it}")));
        saved.map(|()| Closed::Folded(Box::new(folded)))
    }

    /// The session's logs that can be read, oldest first.
    pub fn logs(&self) -> Result<Vec<Stored>> {
        self.with_index(|index| Stored::read_all(index.logs_of(self.token())))
    }

    /// Folds the session's checkpoints into its log.
    pub fn fold(&mut self, closing: Closing) -> Result<Folded> {
        self.restore_notes()?;
        let checkpoints = self.checkpoints()?;
        if checkpoints.is_empty()
            && closing.snapshots.is_empty()
            && closing.status != Status::Wrapped
        {
            return Ok(Folded::default());
        }
        let folded = self.with_index(|index| self.new_fold(closing).run(index, checkpoints))?;
        Ok(self.note_folded(folded))
    }

    /// Folds a transcript that was read whole. Since it stays on disk, a session that has no
    /// checkpoints is spared writing one only to delete it. Its log's entry for the list of recent
    /// ones is then left to the caller, who may have many.
    pub(crate) fn fold_whole(
        &mut self,
        path: &Path,
        whole: &FullRead,
        closing: Closing,
    ) -> Result<(Folded, Option<RecentLog>)> {
        if self.is_under_capture()? {
            self.take_in(path, whole)?;
            return Ok((self.fold(closing)?, None));
        }
        self.space.project.register()?;
        let fold = self.new_fold(closing);
        let rebuild = || Ok(self.write_whole(path, whole, Mode::Unwritten)?.unwritten);
        let folded = self.with_index(|index| fold.run_with(index, Vec::new(), &rebuild))?;
        let entry = fold.recent_entry(&folded);
        Ok((self.note_folded(folded), entry))
    }

    fn is_under_capture(&self) -> Result<bool> {
        Ok(self.listed || !self.checkpoints()?.is_empty())
    }

    pub(super) fn closing_status(&self) -> Status {
        let was_ended =
            self.record.left == Some(Left::Ended) || self.record.liveness() == Liveness::Alive;
        if was_ended { Status::AutoSaved } else { Status::Recovered }
    }

    pub(super) fn new_fold(&self, closing: Closing) -> Fold<'_> {
        Fold {
            space: &self.space,
            lock: &self.lock,
            token: &self.record.token,
            closing,
            closed_by: self.record.last_owner.clone(),
        }
    }

    fn note_folded(&mut self, folded: Folded) -> Folded {
        if let Some(log) = &folded.log {
            self.record.log = Some(log.clone());
            self.record.checkpoint = None;
            self.drop_spent_spares();
        }
        folded
    }
}
