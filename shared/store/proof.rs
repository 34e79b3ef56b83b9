//! The one way to delete a checkpoint or a pause snapshot.
//!
//! Invariant: a file goes only if a log on disk lists its name and the hash of its bytes. A kill
//! leaves at most that file under a name ending in `.aside`, and the next fold takes it up.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::names::{self, ASIDE_SUFFIX};
use super::{Lock, Stored};
use crate::Result;
use crate::base::error::{IoContext, if_present};
use crate::base::files::{self, MAX_DOCUMENT_BYTES};
use crate::log::session_log::{Consumed, Malformed};

/// What some logs, as read from disk, vouch for. The borrow keeps the session locked from the
/// reading to the delete.
#[must_use]
pub struct Proof<'a> {
    _lock: &'a Lock,
    entries: HashSet<Consumed>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Swept {
    Gone,
    /// The file is not what the log holds, so it stays.
    Differs,
}

impl<'a> Proof<'a> {
    /// What a token's logs prove, and those among them whose list is malformed. One such list
    /// voids them all, except a log that was made again because of it.
    pub fn from_logs<'b>(
        lock: &'a Lock,
        logs: impl IntoIterator<Item = &'b Stored>,
    ) -> (Self, Vec<PathBuf>) {
        let lists: Vec<_> = logs.into_iter().map(|log| (log, log.document.consumed())).collect();
        let malformed: Vec<_> = lists
            .iter()
            .filter(|(_, list)| *list == Err(Malformed))
            .map(|(log, _)| log.path.clone())
            .collect();
        let trusted = lists
            .into_iter()
            .filter(|(log, _)| malformed.is_empty() || log.document.front.is_reproved());
        (
            Self {
                _lock: lock,
                entries: trusted.flat_map(|(_, list)| list.unwrap_or_default()).collect(),
            },
            malformed,
        )
    }

    pub fn covers(&self, path: &Path, bytes: &[u8]) -> bool {
        self.entries.contains(&entry_for(path, bytes))
    }

    /// Moves the file aside, so that no writer can reach it by name, hashes it again, and only
    /// then unlinks it. Whatever goes wrong, the file gets its name back if that is still free.
    pub fn delete(&self, path: &Path) -> Result<Swept> {
        let name = names::original(&files::name_of(path)).to_owned();
        let mut candidates =
            (1..).map(|number| path.with_file_name(format!("{name}.{number}{ASIDE_SUFFIX}")));
        let aside = candidates.find(|aside| aside.symlink_metadata().is_err()).unwrap_or_default();
        if if_present(std::fs::rename(path, &aside).at("delete", path))?.is_none() {
            return Ok(Swept::Gone);
        }
        let swept = files::read(&aside, MAX_DOCUMENT_BYTES).and_then(|bytes| {
            if self.covers(path, &bytes) {
                unlink(&aside).at("delete", path).map(|()| Swept::Gone)
            } else {
                Ok(Swept::Differs)
            }
        });
        if !matches!(swept, Ok(Swept::Gone)) {
            files::rename_unless_taken(&aside, &path.with_file_name(name));
        }
        swept
    }
}

/// The `consumed:` entry for a file with these bytes.
pub fn entry_for(path: &Path, bytes: &[u8]) -> Consumed {
    Consumed::of(names::original(&files::name_of(path)), bytes)
}

#[expect(clippy::disallowed_methods, reason = "the one place where session content is deleted")]
fn unlink(path: &Path) -> std::io::Result<()> {
    std::fs::remove_file(path)
}
