//! The fold of a session that has only its transcript, cut in steps so that many such folds can
//! wait for the disk together.
//!
//! The session's lock is let go between the steps, so the last must ask again whether the store
//! still has nothing of the session. A kill leaves a temporary, which its next fold removes.

use super::compose::{self, Target};
use super::{Fold, Sorted, Unwritten, publish};
use crate::Result;
use crate::base::files::{Staged, Unsynced};
use crate::store::names::LogName;
use crate::store::state::recent::Entry;
use crate::store::{Lock, LogIndex};

/// A log that has its number, has been read back and checked, and has no name yet.
pub(crate) struct FirstLog<File> {
    file: File,
    name: LogName,
    entry: Entry,
}

impl Fold<'_> {
    /// Gives nothing if there is nothing to say, or another process has taken the next number.
    pub(in crate::session) fn stage_first(
        &self,
        index: &LogIndex,
        unwritten: Vec<Unwritten>,
    ) -> Result<Option<FirstLog<Unsynced>>> {
        let nothing = Sorted::new(self.lock, Vec::new(), [])?;
        let Some(mut draft) = compose::draft(self, &nothing, &[], unwritten) else {
            return Ok(None);
        };
        let Target::New(date) = draft.target else { return Ok(None) };
        let (name, path, staged) = publish::stage_new(self, index, &nothing, &mut draft, date)?;
        let Some((file, log)) = staged else {
            // The whole fold must meet that file too, and see whether it is this session's.
            index.return_number(name);
            return Ok(None);
        };
        Ok(Some(FirstLog { file, name, entry: Entry::of(&path, &log.document) }))
    }
}

impl FirstLog<Unsynced> {
    pub fn start_sync(&self) {
        self.file.start_sync();
    }

    pub fn sync(self) -> Result<FirstLog<Staged>> {
        Ok(FirstLog { file: self.file.sync()?, name: self.name, entry: self.entry })
    }
}

impl FirstLog<Staged> {
    pub fn withdraw(self, index: &LogIndex) {
        index.return_number(self.name);
    }

    /// Gives the log its name, which is durable once its folder is synced. Gives nothing if
    /// another process took that name, or removed the temporary.
    pub fn publish(self, _lock: &Lock, index: &LogIndex) -> Result<Option<Entry>> {
        let Self { file, entry, .. } = self;
        match file.take_free_name(&entry.path) {
            Ok(true) => {
                index.add_log(&entry.token, entry.root.as_deref(), &entry.path);
                Ok(Some(entry.restamped()))
            }
            Err(error) if !error.is_not_found() => Err(error),
            _ => Ok(None),
        }
    }
}
