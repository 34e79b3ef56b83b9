//! The fold of a session that has only its transcript, cut in steps so that many such folds can
//! wait for the disk together.
//!
//! The session's lock is let go between the steps, so the last must ask again whether the store
//! still has nothing of the session. A kill leaves a temporary, which its next fold removes.

use super::compose::{self, Target};
use super::{Fold, Sorted, Unwritten, publish};
use crate::Result;
use crate::base::encoding::Encoding;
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
    pub(in crate::flows) fn stage_first(
        &self,
        index: &LogIndex,
        unwritten: Vec<Unwritten>,
    ) -> Result<Option<FirstLog<Unsynced>>> {
        let nothing = Sorted::new(self.lock, Vec::new(), [])?;
        let Some(mut draft) = compose::draft(self, &nothing, &[], unwritten) else {
            return Ok(None);
        };
        let Target::New(date) = draft.target else { return Ok(None) };
        let folder = self.space.store.month_dir(date);
        index.clear_temporaries(self.lock, &folder, self.token)?;
        let name = index.take_number(&self.space.store, date)?;
        let path = folder.join(name.to_string());
        if path.exists() {
            index.return_number(name);
            return Ok(None);
        }
        draft.document.set_number(date, name.number);
        let (file, log) = publish::stage(self, &nothing, &draft, &path, Encoding::default())
            .inspect_err(|_| index.return_number(name))?;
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
