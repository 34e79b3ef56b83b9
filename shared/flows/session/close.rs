//! Closes a session: catches up, snapshots its thread, folds, and takes it off the list once nothing is left.

use std::path::Path;

use super::checkpoints::Mode;
use super::{Session, Share, TurnEnd};
use crate::Result;
use crate::document::log::Status;
use crate::facts::Whole;
use crate::flows::fold::{Closing, Fold, Folded, Reason};
use crate::flows::threads::finalize;
use crate::store::state::process::Liveness;
use crate::store::state::sessions::{Left, Record};
use crate::store::{Patience, Stored};

pub enum Closed {
    Folded(Box<Folded>),
    /// The transcript is longer than this run's share. A later one goes on.
    Later,
}

impl Session<'_> {
    /// Closes a session that its client has ended, or has died under.
    pub fn close(&mut self, share: Share) -> Result<Closed> {
        let was_ended =
            self.record.left == Some(Left::Ended) || self.record.liveness() == Liveness::Alive;
        let caught_up = self.catch_up(share, TurnEnd::Unknown);
        if caught_up.as_ref().is_ok_and(|caught_up| !caught_up.at_end) {
            return self.save().map(|()| Closed::Later);
        }
        let patience = if share == Share::Hook { Patience::Hook } else { Patience::Command };
        let finalized = finalize::run(self, patience);
        let status = if was_ended { Status::AutoSaved } else { Status::Recovered };
        // A transcript that cannot be read must not keep the checkpoints from their log.
        let folded = self.fold(Closing { can_wait: share == Share::Hook, ..Closing::new(status) });
        let is_done =
            |folded: &Folded| folded.left.iter().all(|(_, reason)| *reason == Reason::Unread);
        if caught_up.is_ok()
            && folded.as_ref().is_ok_and(is_done)
            && self.record.liveness() != Liveness::Alive
        {
            Record::unlist(self.space.env, &self.lock, self.token())?;
            self.listed = false;
        }
        let saved = self.save();
        let mut folded = caught_up.and(folded)?;
        folded.warnings.extend(finalized.as_ref().err().map(finalize::warning));
        saved.map(|()| Closed::Folded(Box::new(folded)))
    }

    /// The session's logs that can be read, oldest first.
    pub fn logs(&self) -> Result<Vec<Stored>> {
        self.with_index(|index| Stored::read_all(index.logs_of(self.token())))
    }

    /// Folds the session's checkpoints into its log.
    pub fn fold(&mut self, closing: Closing) -> Result<Folded> {
        self.fold_with(closing, Vec::new())
    }

    /// Folds a transcript that was read whole. Since it stays on disk, a session that has no
    /// checkpoints is spared writing one only to delete it.
    pub(crate) fn fold_whole(
        &mut self,
        path: &Path,
        whole: &Whole,
        closing: Closing,
    ) -> Result<Folded> {
        if self.listed || !self.checkpoints()?.is_empty() {
            self.take_in(path, whole)?;
            return self.fold(closing);
        }
        let unwritten = self.write_whole(path, whole, Mode::Unwritten)?.unwritten;
        self.space.project.register()?;
        self.fold_with(closing, unwritten)
    }

    fn fold_with(&mut self, closing: Closing, unwritten: Vec<Stored>) -> Result<Folded> {
        let closed_by = self.record.last_owner.clone();
        let fold = Fold {
            space: &self.space,
            lock: &self.lock,
            token: &self.record.token,
            closing,
            closed_by,
            in_a_crowd: self.in_a_crowd,
        };
        let checkpoints = self.checkpoints()?;
        if checkpoints.is_empty()
            && unwritten.is_empty()
            && fold.closing.snapshots.is_empty()
            && fold.closing.status != Status::Wrapped
        {
            return Ok(Folded::default());
        }
        let folded = self.with_index(|index| fold.run_with(index, checkpoints, unwritten))?;
        if let Some(log) = &folded.log {
            self.record.log = Some(log.clone());
            self.record.checkpoint = None;
        }
        Ok(folded)
    }
}
